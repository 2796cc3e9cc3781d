//! String: making, converting and changing one.

use balas_core::string;
use balas_core::string::slice::{char_span, replace_chars};
use balas_vm::class::builtin::String as StringClass;
use balas_vm::object::string::{LOCKED, StringMut};

use crate::prelude::*;

pub(crate) fn size(length: c_long) -> Result<usize> {
    usize::try_from(length).map_err(|_| err!(ArgumentError, "negative string size (or size too big)"))
}

/// A copy of `length` bytes; for a null pointer, that many zeros.
#[inline]
pub(crate) fn new(bytes: Chars<c_char>, length: c_long, encoding: Encoding) -> Result<RString> {
    let length = size(length)?;
    let string = RString::with_capacity(length, encoding)?;
    if bytes.is_null() {
        string.builder().resize(length)?
    } else {
        string.builder().append(bytes.first(length))?
    }
    string.set_code_range(CodeRange::Unknown);
    Ok(string)
}

pub(crate) fn from_text(text: Text, encoding: Encoding) -> RString {
    from_c(|_| RString::try_new(text.required()?, encoding))
}

/// A String over a C literal, which is copied only if it has no terminator at `length`.
pub(crate) fn from_literal(bytes: Chars<c_char>, length: c_long, encoding: Encoding) -> RString {
    if length >= 0 && encoding.min_len() == 1 && bytes.first(length + 1).last() == Some(&0) {
        // SAFETY: C vouches that the bytes are never freed or written, and the terminator is there.
        return unsafe { RString::from_static(bytes.as_ptr(), length as usize, encoding) };
    }
    from_c(|_| new(bytes, length, encoding))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_new(bytes: Chars<c_char>, length: c_long) -> RString {
    from_c(|_| new(bytes, length, Encoding::BINARY))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_usascii_str_new(bytes: Chars<c_char>, length: c_long) -> RString {
    from_c(|_| new(bytes, length, Encoding::US_ASCII))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_utf8_str_new(bytes: Chars<c_char>, length: c_long) -> RString {
    from_c(|_| new(bytes, length, Encoding::UTF_8))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_new_cstr(text: Text) -> RString {
    from_text(text, Encoding::BINARY)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_usascii_str_new_cstr(text: Text) -> RString {
    from_text(text, Encoding::US_ASCII)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_utf8_str_new_cstr(text: Text) -> RString {
    from_text(text, Encoding::UTF_8)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_buf_new_cstr(text: Text) -> RString {
    from_text(text, Encoding::BINARY)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_new_static(bytes: Chars<c_char>, length: c_long) -> RString {
    from_literal(bytes, length, Encoding::BINARY)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_usascii_str_new_static(bytes: Chars<c_char>, length: c_long) -> RString {
    from_literal(bytes, length, Encoding::US_ASCII)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_utf8_str_new_static(bytes: Chars<c_char>, length: c_long) -> RString {
    from_literal(bytes, length, Encoding::UTF_8)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_new_with_class(model: Value, bytes: Chars<c_char>, length: c_long) -> RString {
    let encoding = model.cast().map_or(Encoding::BINARY, RString::encoding);
    from_c(|_| new(bytes, length, encoding)).with_class(model.class())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_buf_new(capacity: c_long) -> RString {
    from_c(|_| RString::with_capacity(capacity.max(0) as usize, Encoding::BINARY))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_tmp_new(length: c_long) -> RString {
    let string = rb_str_resize(rb_str_buf_new(length), length);
    string.builder().bytes_mut().fill(0);
    string.set_class(None);
    string
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_dup(string: RString) -> RString {
    string.dup().with_class(class_of(string))
}

/// The class that a copy gets: String for a hidden one.
pub(crate) fn class_of(string: RString) -> RClass {
    if string.is_hidden() { StringClass.get() } else { string.class() }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_new_shared(string: RString) -> RString {
    rb_str_dup(string)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_resurrect(string: RString) -> RString {
    string.dup()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_new_frozen(string: RString) -> RString {
    string.frozen_copy()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_dup_frozen(string: RString) -> RString {
    string.frozen_copy()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_tmp_frozen_acquire(string: RString) -> RString {
    string.frozen_copy()
}

/// The collector reclaims the copy.
#[unsafe(no_mangle)]
pub extern "C" fn rb_str_tmp_frozen_release(_original: RString, _copy: RString) {}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_to_interned_str(string: Value) -> RString {
    let string = from_c(|_| string.cast::<RString>().ok_or_else(|| balas_vm::error::wrong_type(string, "String")));
    if class_of(string) != StringClass.get() {
        string.frozen_copy()
    } else {
        RString::interned(string.bytes(), string.encoding())
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_interned_str(bytes: Chars<c_char>, length: c_long) -> RString {
    interned(bytes.first(length))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_interned_str_cstr(text: Text) -> RString {
    interned(text.bytes())
}

fn interned(bytes: &[u8]) -> RString {
    RString::interned(bytes, if bytes.is_ascii() { Encoding::US_ASCII } else { Encoding::BINARY })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_to_str(value: Value) -> RString {
    from_c(|vm| value.to(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_string_type(value: Value) -> Value {
    value_from_c(|vm| value.try_string(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_as_string(value: Value) -> RString {
    from_c(|vm| vm.to_s(value))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_String(value: Value) -> Value {
    value_from_c(|vm| balas_core::kernel::conversions::to_string(vm, Value::NIL, value))
}

/// `volatile VALUE *`: a variable whose value an export converts in place.
pub type Variable = Out<Value>;

#[unsafe(no_mangle)]
pub extern "C" fn rb_string_value(variable: Variable) -> RString {
    let string = rb_str_to_str(variable.get().unwrap_or_default());
    variable.set(string.value());
    string
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_string_value_ptr(variable: Variable) -> *mut c_char {
    rb_string_value(variable).as_ptr().cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_string_value_cstr(variable: Variable) -> *mut c_char {
    let string = rb_string_value(variable);
    from_c(|_| match string.encoding().min_len() {
        1 if memchr::memchr(0, string.bytes()).is_some() => raise!(ArgumentError, "string contains null byte"),
        width @ 2.. if string.bytes().chunks_exact(width).any(|unit| unit.iter().all(|&byte| byte == 0)) => {
            raise!(ArgumentError, "string contains null char")
        }
        _ => Ok(string.as_ptr().cast()),
    })
}

/// Makes room for `extra` more bytes. C may have filled the spare room already, so that is carried over too.
#[inline]
fn reserve_keeping_spare(writer: StringMut, extra: usize) -> Result<()> {
    let string = writer.string();
    let (old, length, capacity) = (string.as_ptr(), string.len(), string.capacity());
    writer.reserve(extra)?;
    if string.as_ptr() != old {
        // SAFETY: the new buffer is no smaller, and nothing has been collected since the string let go of the old one.
        unsafe { string.as_ptr().add(length).copy_from_nonoverlapping(old.add(length), capacity - length) };
    }
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_modify(string: RString) {
    rb_str_modify_expand(string, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_modify_expand(string: RString, extra: c_long) {
    from_c(|vm| {
        let Ok(extra) = usize::try_from(extra) else { raise!(ArgumentError, "negative expanding string size") };
        reserve_keeping_spare(string.modify(vm)?, extra)
    });
    string.set_code_range(CodeRange::Unknown);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_capacity(string: RString) -> usize {
    string.capacity() + 1 - string.encoding().min_len().min(string.capacity() - string.len() + 1)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_set_len(string: RString, length: c_long) {
    from_c(|vm| {
        string.check_modifiable(vm)?;
        match usize::try_from(length) {
            // SAFETY: it is within the capacity, and C has written the bytes.
            Ok(length) if length <= string.capacity() => unsafe { string.builder().set_len(length) },
            _ => crate::bug::bug(&format!("probable buffer overflow: {length} for {}", string.capacity())),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_resize(string: RString, length: c_long) -> RString {
    from_c(|vm| {
        let length = size(length)?;
        string.check_modifiable(vm)?;
        let capacity = string.capacity();
        if length > capacity {
            reserve_keeping_spare(string.builder(), length - string.len())?;
            // SAFETY: the room is reserved.
            unsafe { string.as_ptr().add(capacity).write_bytes(0, length - capacity) };
        }
        // SAFETY: it is within the capacity. What C has not written, it does not read.
        unsafe { string.builder().set_len(length) }
    });
    string
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_cat(string: RString, bytes: Chars<c_char>, length: c_long) -> RString {
    from_c(|vm| match size(length)? {
        0 => Ok(()),
        length if bytes.is_null() => string.modify(vm)?.resize(string.len().saturating_add(length)),
        length => string.modify(vm)?.append(bytes.first(length)),
    });
    string
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_buf_cat(string: RString, bytes: Chars<c_char>, length: c_long) -> RString {
    rb_str_cat(string, bytes, length)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_cat_cstr(string: RString, text: Text) -> RString {
    from_c(|vm| match text.required()? {
        [] => Ok(()),
        bytes => string.modify(vm)?.append(bytes),
    });
    string
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_cat2(string: RString, text: Text) -> RString {
    rb_str_cat_cstr(string, text)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_buf_cat2(string: RString, text: Text) -> RString {
    rb_str_cat_cstr(string, text)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_buf_cat_ascii(string: RString, text: Text) -> RString {
    from_c(|vm| {
        let (writer, encoding, mut unit) = (string.modify(vm)?, string.encoding(), [0; 8]);
        if encoding.is_ascii_compatible() {
            return writer.append(text.required()?);
        }
        text.required()?.iter().try_for_each(|&byte| {
            let length = encoding.encode(byte.into(), &mut unit).unwrap_or(0);
            writer.append(&unit[..length])
        })
    });
    string
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_buf_append(string: RString, other: RString) -> RString {
    from_c(|vm| string.modify(vm)?.concat(other));
    string
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_append(string: RString, other: Value) -> RString {
    rb_str_buf_append(string, rb_str_to_str(other))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_concat(string: RString, other: Value) -> Value {
    forward(&StringClass, id!("<<"), string, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_replace(string: RString, other: Value) -> RString {
    rb_str_shared_replace(string, rb_str_to_str(other));
    string
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_shared_replace(string: RString, other: RString) {
    from_c(|vm| string.replace(vm, other))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_drop_bytes(string: RString, count: c_long) -> RString {
    from_c(|vm| string.remove_prefix(vm, count.max(0) as usize));
    string
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_update(string: RString, start: c_long, length: c_long, other: Value) {
    from_c(|vm| replace_chars(vm, string, start, length, other))
}

/// Lets go of the bytes ahead of the collector.
#[unsafe(no_mangle)]
pub extern "C" fn rb_str_free(string: RString) {
    if !string.is_frozen() {
        rb_str_resize(string, 0);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_freeze(string: RString) -> Value {
    string.freeze()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_locktmp(string: RString) -> RString {
    from_c(|vm| set_locked(vm, string, true))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_unlocktmp(string: RString) -> RString {
    from_c(|vm| set_locked(vm, string, false))
}

fn set_locked(vm: &mut Vm, string: RString, lock: bool) -> Result<RString> {
    string.check_frozen(vm)?;
    match (string.has_flag(LOCKED), lock) {
        (true, true) => raise!(RuntimeError, "temporal locking already locked string"),
        (false, false) => raise!(RuntimeError, "temporal unlocking already unlocked string"),
        _ => string.set_flag(LOCKED, lock),
    }
    Ok(string)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_subseq(string: RString, start: c_long, length: c_long) -> RString {
    let start = (start.max(0) as usize).min(string.len());
    from_c(|_| string.byte_slice(start, (length.max(0) as usize).min(string.len() - start)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_substr(string: RString, start: c_long, length: c_long) -> Value {
    from_c(|_| string::substring(string, start, length)).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_subpos(string: RString, start: c_long, length: &mut c_long) -> *mut c_char {
    let Some(span) = char_span(string, start, *length) else { return std::ptr::null_mut() };
    *length = span.len() as c_long;
    string.as_ptr().wrapping_add(span.start).cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_offset(string: RString, chars: c_long) -> c_long {
    string::byte_offset(string, chars.max(0) as usize).unwrap_or(string.len()) as c_long
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_sublen(string: RString, bytes: c_long) -> c_long {
    usize::try_from(bytes).map_or(bytes, |bytes| string::char_index(string, bytes) as c_long)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_strlen(string: RString) -> c_long {
    string::char_len(string) as c_long
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_length(string: RString) -> Value {
    rb_str_strlen(string).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_hash(string: RString) -> crate::st::StData {
    let encoding = if string.is_empty() || string.is_ascii_only() { 0 } else { string.encoding().index() };
    balas_vm::object::hash::hash_bytes(string.bytes()) as usize ^ usize::from(encoding)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_hash_cmp(string: RString, other: RString) -> c_int {
    (!string.equals(other)).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_comparable(string: RString, other: RString) -> c_int {
    string.is_comparable_with(other).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_cmp(string: RString, other: RString) -> c_int {
    string::compare(string, other) as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_equal(string: RString, other: Value) -> Value {
    value_from_c(|vm| string::compare::equal(vm, string, other))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_plus(string: RString, other: Value) -> Value {
    forward(&StringClass, id!("+"), string, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_times(string: RString, count: Value) -> Value {
    forward(&StringClass, id!("*"), string, &[count])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_inspect(string: RString) -> Value {
    forward(&StringClass, id!("inspect"), string, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_dump(string: RString) -> Value {
    forward(&StringClass, id!("dump"), string, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_succ(string: RString) -> Value {
    forward(&StringClass, id!("succ"), string, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_split(string: Value, separator: Text) -> Value {
    forward(&StringClass, id!("split"), rb_str_to_str(string), &[rb_str_new_cstr(separator).value()])
}

/// Nil when there is nothing to replace.
#[unsafe(no_mangle)]
pub extern "C" fn rb_str_scrub(string: RString, replacement: Value) -> Value {
    let is_broken = string.code_range() == CodeRange::Broken;
    is_broken
        .then(|| crate::block::forward_with_block(&StringClass, id!("scrub"), string.value(), &[replacement]))
        .into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memsearch(
    needle: Chars<c_void>,
    needle_length: c_long,
    haystack: Chars<c_void>,
    length: c_long,
    encoding: CEncoding,
) -> c_long {
    let (needle, haystack, unit) = (needle.first(needle_length), haystack.first(length), encoding.get().min_len());
    let found = match unit {
        1 => memchr::memmem::find(haystack, needle),
        _ => (0..=haystack.len()).step_by(unit).find(|&at| haystack[at..].starts_with(needle)),
    };
    found.map_or(-1, |at| at as c_long)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_ellipsize(string: RString, length: c_long) -> RString {
    let length = from_c(|_| usize::try_from(length).map_err(|_| err!(IndexError, "negative length {length}")));
    if string::char_len(string) <= length {
        return string;
    }
    let shortened = rb_str_subseq(string, 0, rb_str_offset(string, length.saturating_sub(3) as c_long));
    rb_str_buf_cat_ascii(shortened, Text::from(&c"..."[3 - length.min(3)..]))
}

/// CRuby's `RSTRING_PTR` calls it for a String with no bytes at all, which Balas never has. Vim looks it up.
#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_rstring_null_ptr(function: Text) {
    crate::bug::bug(&format!("{} is returning NULL", function.lossy()))
}
