//! An Integer as an endless two's-complement string of bits, and as digits.

use balas_vm::prelude::*;
use dashu_int::ops::BitTest;

use super::Int;
use crate::numeric::coerce;

#[method(Integer, "&")]
pub fn and(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    other
        .cast()
        .map_or_else(|| coerce::bitwise(vm, integer, id!("&"), other), |it| Ok((integer & Int::with_room(it)?).value()))
}

#[method(Integer, "|")]
pub fn or(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    other
        .cast()
        .map_or_else(|| coerce::bitwise(vm, integer, id!("|"), other), |it| Ok((integer | Int::with_room(it)?).value()))
}

#[method(Integer, "^")]
pub fn xor(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    other
        .cast()
        .map_or_else(|| coerce::bitwise(vm, integer, id!("^"), other), |it| Ok((integer ^ Int::with_room(it)?).value()))
}

#[method(Integer, "~")]
pub fn not(integer: Int) -> Int {
    Int::small(-1) - integer
}

#[method(Integer, "<<")]
pub fn shift_left(integer: Int, count: Int) -> Result<Int> {
    match count.fixnum() {
        Some(count) if count < 1 << 35 => integer.shift(count),
        _ if count.is_negative() || integer.is_zero() => integer.shift(i64::MIN),
        _ => raise!(RangeError, "shift width too big"),
    }
}

#[method(Integer, ">>")]
pub fn shift_right(integer: Int, count: Int) -> Result<Int> {
    shift_left(integer, -count)
}

fn bit(integer: Int, index: Int) -> bool {
    match (integer.fixnum(), index.fixnum()) {
        _ if index.is_negative() => false,
        (Some(n), Some(index)) => n >> index.min(63) & 1 != 0,
        (None, Some(index)) => integer.big().bit(index as usize),
        (_, None) => integer.is_negative(),
    }
}

/// The lowest `count` bits; all of them if `count` is negative.
fn low_bits(integer: Int, count: Int) -> Result<Int> {
    if count.is_negative() || (!integer.is_negative() && count >= integer.bits().into()) {
        return Ok(integer);
    }
    Ok(integer & (shift_left(Int::ONE, count)? - Int::ONE))
}

fn bits_in_range(vm: &mut Vm, integer: Int, range: RRange) -> Result<Int> {
    let last = range.last().non_nil().map(|last| last.to::<Int>(vm)).transpose()?;
    let end = last.map(|last| if range.is_exclusive() { last } else { last + Int::ONE });
    if range.first().is_nil() {
        return match end {
            Some(end) if end.is_negative() || low_bits(integer, end)?.is_zero() => Ok(Int::ZERO),
            _ => raise!(ArgumentError, "The beginless range for Integer#[] results in infinity"),
        };
    }
    let first = range.first().to(vm)?;
    let shifted = shift_right(integer, first)?;
    match last.zip(end) {
        Some((last, end)) if last >= first => low_bits(shifted, end - first),
        _ => Ok(shifted),
    }
}

#[method(Integer, "[]")]
pub fn slice(vm: &mut Vm, integer: Int, index: Value, count: Option<Int>) -> Result<Int> {
    match (count, index.cast::<RRange>()) {
        (Some(count), _) => low_bits(shift_right(integer, index.to(vm)?)?, count),
        (None, Some(range)) => bits_in_range(vm, integer, range),
        (None, None) => Ok(Int::small(bit(integer, index.to(vm)?).into())),
    }
}

#[method(Integer, "allbits?")]
fn has_all_bits(integer: Int, mask: Int) -> bool {
    integer & mask == mask
}

#[method(Integer, "anybits?")]
fn has_any_bits(integer: Int, mask: Int) -> bool {
    !(integer & mask).is_zero()
}

#[method(Integer, "nobits?")]
fn has_no_bits(integer: Int, mask: Int) -> bool {
    (integer & mask).is_zero()
}

#[method(Integer)]
pub fn bit_length(integer: Int) -> usize {
    let bits = integer.bits();
    let is_lowest_of_its_width = integer.is_negative() && integer.big().trailing_zeros() == Some(bits - 1);
    bits - usize::from(is_lowest_of_its_width)
}

#[method(Integer)]
fn size(integer: Int) -> usize {
    if integer.value().is_fixnum() { 8 } else { integer.bits().div_ceil(8) }
}

#[method(Integer)]
fn digits(integer: Int, radix: Option<Int>) -> Result<RArray> {
    let radix = radix.unwrap_or(Int::small(10));
    if radix.is_negative() {
        raise!(ArgumentError, "negative radix");
    }
    if radix.bits() <= 1 {
        raise!(ArgumentError, "invalid radix {radix}");
    }
    if integer.is_negative() {
        raise!(MathDomainError, "out of domain");
    }
    let digits = RArray::new();
    append_digits(digits, integer, radix, 1).map(|()| digits)
}

/// Appends at least `min_count` digits, lowest first. Halving a large number keeps this from being quadratic.
fn append_digits(digits: RArray, mut rest: Int, radix: Int, min_count: usize) -> Result<()> {
    let half = rest.bits() / radix.bits() / 2;
    if half >= 16 {
        let (high, low) = rest.div_mod_floor(radix.pow(half.into())?);
        append_digits(digits, low, radix, half)?;
        return append_digits(digits, high, radix, min_count.saturating_sub(half));
    }
    let end = digits.len() + min_count;
    while !rest.is_zero() || digits.len() < end {
        let digit;
        (rest, digit) = rest.div_mod_floor(radix);
        digits.builder().push(digit)?;
    }
    Ok(())
}
