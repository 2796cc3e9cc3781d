//! Integers of any size, and their digits as C arrays.

use balas_vm::class::builtin::Integer;
use dashu_int::ops::{BitTest, PowerOfTwo, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};

use crate::numeric::{rb_float_value, rb_to_int};
use crate::prelude::*;

const MSWORD_FIRST: c_int = 0x01;
const LSWORD_FIRST: c_int = 0x02;
const MSBYTE_FIRST: c_int = 0x10;
const LSBYTE_FIRST: c_int = 0x20;
const NATIVE_BYTE_ORDER: c_int = 0x40;
const TWOS_COMPLEMENT: c_int = 0x80;
const NEGATIVE: c_int = 0x200;
/// Those, and two that only choose how CRuby does the work.
const KNOWN_FLAGS: c_int = 0x7f3;

/// The size of a digit, as the functions that count them have it.
const DIGIT_BITS: usize = 32;

fn integer(value: Value) -> IBig {
    rb_to_int(value).as_integer().unwrap_or_default()
}

/// How an integer lies in a C array: in words of `word_size` bytes, of which the low `word_bits` bits count.
struct Layout {
    words: usize,
    word_size: usize,
    word_bits: usize,
    flags: c_int,
}

impl Layout {
    fn new(words: usize, word_size: usize, nails: usize, flags: c_int) -> Result<Layout> {
        if flags & !KNOWN_FLAGS != 0 {
            raise!(ArgumentError, "unsupported flags specified");
        }
        if words > 1 && flags & (MSWORD_FIRST | LSWORD_FIRST) == 0 {
            raise!(ArgumentError, "word order not specified");
        }
        if words > 1 && !matches!(flags & (MSWORD_FIRST | LSWORD_FIRST), MSWORD_FIRST | LSWORD_FIRST) {
            raise!(ArgumentError, "unexpected word order");
        }
        if !matches!(
            flags & (MSBYTE_FIRST | LSBYTE_FIRST | NATIVE_BYTE_ORDER),
            MSBYTE_FIRST | LSBYTE_FIRST | NATIVE_BYTE_ORDER
        ) {
            raise!(ArgumentError, "unexpected byte order");
        }
        if word_size == 0 {
            raise!(ArgumentError, "invalid wordsize: 0");
        }
        if word_size <= nails / 8 {
            raise!(ArgumentError, "too big nails: {nails}");
        }
        if words.max(1).checked_mul(word_size).and_then(|bytes| bytes.checked_mul(8)).is_none() {
            raise!(ArgumentError, "too big numwords * wordsize: {words} * {word_size}");
        }
        Ok(Layout { words, word_size, word_bits: word_size * 8 - nails, flags })
    }

    fn bits(&self) -> usize {
        self.words * self.word_bits
    }

    /// For each byte of the array: its index, the first bit of the integer that it holds, and which of its bits count.
    fn bytes(&self) -> impl Iterator<Item = (usize, usize, u8)> {
        let place = |index, count, is_reversed: c_int| if is_reversed != 0 { count - 1 - index } else { index };
        (0..self.words).flat_map(move |word| {
            let start = place(word, self.words, self.flags & MSWORD_FIRST) * self.word_size;
            (0..self.word_size).map(move |byte| {
                let mask = (1u16 << self.word_bits.saturating_sub(byte * 8).min(8)) - 1;
                (
                    start + place(byte, self.word_size, self.flags & MSBYTE_FIRST),
                    word * self.word_bits + byte * 8,
                    mask as u8,
                )
            })
        })
    }

    /// Returns the sign, doubled if the integer does not fit.
    fn pack(&self, integer: IBig, out: Out<u8>) -> c_int {
        let (sign, magnitude) = integer.into_parts();
        let is_complemented = sign == Sign::Negative && self.flags & TWOS_COMPLEMENT != 0;
        let signum = if sign == Sign::Negative { -1 } else { c_int::from(!magnitude.is_zero()) };
        let (magnitude, inversion) = if is_complemented { (magnitude - 1u8, 0xff) } else { (magnitude, 0) };
        let digits = magnitude.to_le_bytes();
        let digit = |at: usize| u16::from(digits.get(at).copied().unwrap_or(0));
        for (index, bit, mask) in self.bytes() {
            let byte = ((digit(bit / 8) | digit(bit / 8 + 1) << 8) >> (bit % 8)) as u8;
            out.item(index).set((byte ^ inversion) & mask);
        }
        if magnitude.bit_len() > self.bits() { 2 * signum } else { signum }
    }

    fn unpack(&self, bytes: &[u8]) -> IBig {
        let mut digits = vec![0u8; bytes.len() + 2];
        for (index, bit, mask) in self.bytes() {
            let [low, high] = (u16::from(bytes[index] & mask) << (bit % 8)).to_le_bytes();
            digits[bit / 8] |= low;
            digits[bit / 8 + 1] |= high;
        }
        let magnitude = IBig::from(UBig::from_le_bytes(&digits));
        let has_sign_bit = self.bits() > 0 && magnitude.bit(self.bits() - 1);
        match (self.flags & TWOS_COMPLEMENT != 0, self.flags & NEGATIVE != 0) {
            (true, is_negative) if is_negative || has_sign_bit => magnitude - (IBig::ONE << self.bits()),
            (false, true) => -magnitude,
            _ => magnitude,
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_integer_pack(
    value: Value,
    out: Out<c_void>,
    words: usize,
    word_size: usize,
    nails: usize,
    flags: c_int,
) -> c_int {
    let value = rb_to_int(value);
    from_c(|_| Layout::new(words, word_size, nails, flags)).pack(integer(value), out.cast())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_integer_unpack(
    bytes: Chars<c_void>,
    words: usize,
    word_size: usize,
    nails: usize,
    flags: c_int,
) -> Value {
    from_c(|_| Layout::new(words, word_size, nails, flags)).unpack(bytes.first(words * word_size)).into()
}

const NATIVE_LONGS: c_int = LSWORD_FIRST | NATIVE_BYTE_ORDER | TWOS_COMPLEMENT;

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_pack(value: Value, out: Out<c_ulong>, count: c_long) {
    rb_integer_pack(value, out.cast(), count as usize, 8, 0, NATIVE_LONGS);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_unpack(longs: Chars<c_ulong>, count: c_long) -> Value {
    from_c(|_| Layout::new(count as usize, 8, 0, NATIVE_LONGS)).unpack(longs.first(count * 8)).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_absint_numwords(value: Value, word_bits: usize, leading_zeros: Out<usize>) -> usize {
    if word_bits == 0 {
        return usize::MAX;
    }
    let bits = integer(value).unsigned_abs().bit_len();
    leading_zeros.set(bits.next_multiple_of(word_bits) - bits);
    bits.div_ceil(word_bits)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_absint_size(value: Value, leading_zeros: Out<c_int>) -> usize {
    let bits = integer(value).unsigned_abs().bit_len();
    leading_zeros.set((bits.next_multiple_of(8) - bits) as c_int);
    bits.div_ceil(8)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_absint_singlebit_p(value: Value) -> c_int {
    integer(value).unsigned_abs().is_power_of_two().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_sign(value: Value) -> c_int {
    (integer(value).sign() == Sign::Positive).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_bigzero_p(value: Value) -> c_int {
    (rb_big_norm(value) == Value::fixnum(0)).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_norm(value: Value) -> Value {
    value.cast::<RBignum>().and_then(|big| Value::checked_fixnum(big.get().try_into().ok()?)).unwrap_or(value)
}

/// C has no way to write the digits, so they are zero.
#[unsafe(no_mangle)]
pub extern "C" fn rb_big_new(_digits: usize, _is_positive: c_int) -> Value {
    RBignum::unnormalized(IBig::ZERO).value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_clone(value: Value) -> Value {
    RBignum::unnormalized(integer(value)).value()
}

/// Replaces the magnitude by what `change` makes of it and of the number of bits in its digits.
fn change_magnitude(value: Value, change: impl FnOnce(UBig, usize) -> UBig) {
    let big: RBignum = from_c(|vm| value.to(vm));
    let (sign, magnitude) = big.get().clone().into_parts();
    let bits = magnitude.bit_len().next_multiple_of(DIGIT_BITS);
    // SAFETY: C is between two calls, and says by this one that the number is its own.
    unsafe { big.overwrite(IBig::from_parts(sign, change(magnitude, bits))) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_resize(value: Value, digits: usize) {
    change_magnitude(value, |magnitude, bits| magnitude.split_bits(bits.min(digits.saturating_mul(DIGIT_BITS))).0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_2comp(value: Value) {
    change_magnitude(value, |magnitude, bits| ((UBig::ONE << bits) - magnitude).split_bits(bits).0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big2str(value: Value, base: c_int) -> Value {
    forward(&Integer, id!("to_s"), value, &[base.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big2dbl(value: Value) -> f64 {
    rb_float_value(forward(&Integer, id!("to_f"), value, &[]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_dbl2big(float: f64) -> Value {
    forward(&classes::Float, id!("to_i"), float, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_cmp(value: Value, other: Value) -> Value {
    forward(&Integer, id!("<=>"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_eq(value: Value, other: Value) -> Value {
    forward(&Integer, id!("=="), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_eql(value: Value, other: Value) -> Value {
    forward(&Integer, id!("eql?"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_plus(value: Value, other: Value) -> Value {
    forward(&Integer, id!("+"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_minus(value: Value, other: Value) -> Value {
    forward(&Integer, id!("-"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_mul(value: Value, other: Value) -> Value {
    forward(&Integer, id!("*"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_div(value: Value, other: Value) -> Value {
    forward(&Integer, id!("/"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_idiv(value: Value, other: Value) -> Value {
    forward(&Integer, id!("div"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_modulo(value: Value, other: Value) -> Value {
    forward(&Integer, id!("%"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_divmod(value: Value, other: Value) -> Value {
    forward(&Integer, id!("divmod"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_pow(value: Value, other: Value) -> Value {
    forward(&Integer, id!("**"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_and(value: Value, other: Value) -> Value {
    forward(&Integer, id!("&"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_or(value: Value, other: Value) -> Value {
    forward(&Integer, id!("|"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_xor(value: Value, other: Value) -> Value {
    forward(&Integer, id!("^"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_lshift(value: Value, other: Value) -> Value {
    forward(&Integer, id!("<<"), value, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big_rshift(value: Value, other: Value) -> Value {
    forward(&Integer, id!(">>"), value, &[other])
}
