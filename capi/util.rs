//! `ruby/util.h` and the like: replacements for parts of libc that do not depend on the locale or on the VM.

use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::ptr;
use std::sync::LazyLock;

use crate::pointers::{Chars, Out, Text};

#[unsafe(no_mangle)]
pub static ruby_hexdigits: [u8; 33] = *b"0123456789abcdef0123456789ABCDEF\0";

#[unsafe(no_mangle)]
pub static ruby_digit36_to_number_table: [i8; 256] = {
    let (mut table, mut byte) = ([-1; 256], 0);
    while byte < 128 {
        if let Some(digit) = (byte as u8 as char).to_digit(36) {
            table[byte] = digit as i8;
        }
        byte += 1;
    }
    table
};

/// The number at the start of `text`, how many digits it has, and whether it wrapped around.
fn scan_number(text: impl Iterator<Item = u8>, base: u32) -> (c_ulong, usize, bool) {
    let digits = text.map_while(|byte| char::from(byte).to_digit(base.clamp(2, 36)));
    digits.fold((0, 0, false), |(number, count, has_wrapped), digit| {
        let wide = u128::from(number) * u128::from(base) + u128::from(digit);
        (wide as c_ulong, count + 1, has_wrapped || wide > c_ulong::MAX.into())
    })
}

/// A negative `limit` is none.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_scan_digits(
    text: Text,
    limit: isize,
    base: c_int,
    used: Out<usize>,
    wrapped: Out<c_int>,
) -> c_ulong {
    let (number, count, has_wrapped) = scan_number(text.scan().take(limit as usize), base as u32);
    used.set(count);
    wrapped.set(has_wrapped.into());
    number
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_scan_oct(text: Text, limit: usize, used: Out<usize>) -> c_ulong {
    ruby_scan_digits(text, limit as isize, 8, used, Out::NONE)
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_scan_hex(text: Text, limit: usize, used: Out<usize>) -> c_ulong {
    ruby_scan_digits(text, limit as isize, 16, used, Out::NONE)
}

static C_LOCALE: LazyLock<usize> = LazyLock::new(|| {
    // SAFETY: the name is a C string, and a null base asks for a new locale.
    unsafe { libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), ptr::null_mut()) as usize }
});

unsafe extern "C" {
    fn strtod_l(text: Text, end: Out<*mut c_char>, locale: usize) -> f64;
    fn strtoul_l(text: Text, end: Out<*mut c_char>, base: c_int, locale: usize) -> c_ulong;
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_strtoul(text: Text, end: Out<*mut c_char>, base: c_int) -> c_ulong {
    // SAFETY: C vouches for the pointers, and the locale is never freed.
    unsafe { strtoul_l(text, end, base, *C_LOCALE) }
}

/// Unlike libc's, it reads no "inf" or "nan".
#[unsafe(no_mangle)]
pub extern "C" fn ruby_strtod(text: Text, end: Out<*mut c_char>) -> f64 {
    let mut rest = text.scan().skip_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).peekable();
    rest.next_if(|byte| b"+-".contains(byte));
    rest.next_if_eq(&b'.');
    if !rest.peek().is_some_and(u8::is_ascii_digit) {
        end.set(text.as_ptr().cast_mut());
        return 0.0;
    }
    // SAFETY: as in `ruby_strtoul`.
    unsafe { strtod_l(text, end, *C_LOCALE) }
}

fn compare_caseless(left: impl Iterator<Item = u8>, right: impl Iterator<Item = u8>) -> c_int {
    let lower = |byte: u8| byte.to_ascii_lowercase() as c_char;
    left.map(lower).cmp(right.map(lower)) as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_locale_insensitive_strcasecmp(left: Text, right: Text) -> c_int {
    compare_caseless(left.scan(), right.scan())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_locale_insensitive_strncasecmp(left: Text, right: Text, limit: usize) -> c_int {
    compare_caseless(left.scan().take(limit), right.scan().take(limit))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memcicmp(left: Chars<c_void>, right: Chars<c_void>, length: isize) -> c_int {
    let lower = |byte: &u8| c_int::from(byte.to_ascii_lowercase());
    let pairs = left.first(length).iter().zip(right.first(length));
    pairs.map(|(left, right)| lower(left) - lower(right)).find(|&difference| difference != 0).unwrap_or(0)
}

#[unsafe(no_mangle)]
pub extern "C" fn strlcpy(to: Out<c_char>, from: Text, size: usize) -> usize {
    to.copy_terminated(from.bytes(), size);
    from.bytes().len()
}

#[unsafe(no_mangle)]
pub extern "C" fn strlcat(to: Out<c_char>, from: Text, size: usize) -> usize {
    // SAFETY: C vouches for `size` bytes.
    let used = unsafe { Text::from_address(to.as_ptr() as usize) }.up_to(size).map_or(0, <[u8]>::len);
    used + strlcpy(to.item(used), from, size - used)
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_each_words(
    text: Text,
    visit: extern "C" fn(*const c_char, c_int, *mut c_void),
    data: *mut c_void,
) {
    let words = text.bytes().split(|&byte| byte == b',' || byte == b'\x0b' || byte.is_ascii_whitespace());
    words.filter(|word| !word.is_empty()).for_each(|word| visit(word.as_ptr().cast(), word.len() as c_int, data));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_errno_ptr() -> *mut c_int {
    // SAFETY: it has no precondition.
    unsafe { libc::__errno_location() }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_errno() -> c_int {
    // SAFETY: a thread's errno is always there.
    unsafe { *rb_errno_ptr() }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_errno_set(number: c_int) {
    // SAFETY: a thread's errno is always there.
    unsafe { *rb_errno_ptr() = number }
}

/// string.h declares it.
/// cbindgen:ignore
#[unsafe(no_mangle)]
pub extern "C" fn explicit_bzero(start: Out<u8>, size: usize) {
    start.fill(std::iter::repeat_n(0, size));
    std::hint::black_box(start.as_ptr());
}
