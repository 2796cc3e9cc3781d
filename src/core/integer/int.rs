//! [`Int`]: an Integer of any size with Rust's operators, which allocate nothing while the result is a Fixnum.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::{fmt, ops};

use balas_vm::convert::Integer;
use balas_vm::error::no_memory;
use balas_vm::interpreter::operators::{floor_div, floor_mod};
use balas_vm::prelude::*;
use balas_vm::shortage;
use dashu_int::ops::{BitTest, DivRem, Gcd, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};

/// A Fixnum or a Bignum. As a parameter it converts with `to_int`.
#[derive(Clone, Copy, Trace)]
pub struct Int(Value);

/// The reference refuses powers beyond this size; anything else that large would exhaust memory.
pub const MAX_BITS: u128 = 1 << 34;
/// The reserve of memory covers work on anything smaller.
const LARGE_BITS: u128 = 1 << 26;

/// Fails unless there is memory for a result of this size, because the big-integer library aborts when there is none.
/// It asks for several times as much: sums and masks of the result make copies without asking.
pub fn reserve_bits(bits: u128) -> Result<()> {
    const COPIES: usize = 6;
    match bits {
        ..LARGE_BITS => Ok(()),
        _ if bits > 2 * MAX_BITS => Err(no_memory()),
        _ => shortage::require_room((bits / 8) as usize * COPIES),
    }
}

impl Int {
    pub const ZERO: Self = Self::small(0);
    pub const ONE: Self = Self::small(1);

    pub const fn small(n: i32) -> Self {
        Self(Value::fixnum(n as i64))
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        self.0
    }

    #[inline(always)]
    pub fn fixnum(self) -> Option<i64> {
        self.0.as_fixnum()
    }

    /// Use the result before anything else allocates an object: borrowed digits do not keep their Bignum alive.
    #[inline]
    pub fn big<'a>(self) -> Cow<'a, IBig> {
        match self.0.cast::<RBignum>() {
            Some(bignum) => Cow::Borrowed(bignum.get()),
            None => Cow::Owned(self.fixnum().unwrap_or_default().into()),
        }
    }

    /// Fails unless there is memory for arithmetic on this number.
    #[inline(always)]
    pub fn with_room(self) -> Result<Self> {
        if self.0.is_fixnum() { Ok(self) } else { reserve_bits(self.bits() as u128).map(|()| self) }
    }

    pub fn magnitude(self) -> UBig {
        self.big().into_owned().unsigned_abs()
    }

    /// The nearest float, which may be infinite.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.fixnum().map_or_else(|| self.big().to_f64().value(), |n| n as f64)
    }

    /// Drops the fraction.
    #[inline]
    pub fn from_f64(float: f64) -> Result<Self> {
        if float.abs() < i64::MAX as f64 {
            return Ok((float as i64).into());
        }
        let (mantissa, exponent) = crate::float::decode(float)?;
        Ok((IBig::from(mantissa) << exponent as usize).into())
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.0 == Self::ZERO.0
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.fixnum().map_or_else(|| self.big().sign() == Sign::Negative, |n| n < 0)
    }

    #[inline]
    pub fn is_odd(self) -> bool {
        self.fixnum().map_or_else(|| self.big().as_sign_words().1[0] & 1 != 0, |n| n & 1 != 0)
    }

    #[inline]
    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    /// The number of bits in the absolute value.
    #[inline]
    pub fn bits(self) -> usize {
        self.fixnum().map_or_else(|| self.big().bit_len(), |n| 64 - n.unsigned_abs().leading_zeros() as usize)
    }

    /// `divisor` is not zero.
    #[inline]
    pub fn div_mod_floor(self, divisor: Self) -> (Self, Self) {
        if let (Some(a), Some(b)) = (self.fixnum(), divisor.fixnum()) {
            return (floor_div(a, b).into(), floor_mod(a, b).into());
        }
        let (mut quotient, mut rest) = (&*self.big()).div_rem(&*divisor.big());
        if !rest.is_zero() && self.is_negative() != divisor.is_negative() {
            quotient -= 1;
            rest += &*divisor.big();
        }
        (quotient.into(), rest.into())
    }

    /// `divisor` is not zero.
    #[inline]
    pub fn div_floor(self, divisor: Self) -> Self {
        match (self.fixnum(), divisor.fixnum()) {
            // The usual common factor of a Rational's parts.
            (_, Some(1)) => self,
            (Some(a), Some(b)) => floor_div(a, b).into(),
            _ if self.is_negative() == divisor.is_negative() => (&*self.big() / &*divisor.big()).into(),
            _ => self.div_mod_floor(divisor).0,
        }
    }

    /// `divisor` is not zero.
    #[inline]
    pub fn mod_floor(self, divisor: Self) -> Self {
        if let (Some(a), Some(b)) = (self.fixnum(), divisor.fixnum()) {
            return floor_mod(a, b).into();
        }
        let rest = &*self.big() % &*divisor.big();
        let wraps = !rest.is_zero() && self.is_negative() != divisor.is_negative();
        if wraps { rest + &*divisor.big() } else { rest }.into()
    }

    #[inline]
    pub fn gcd(self, other: Self) -> Self {
        match (self.fixnum(), other.fixnum()) {
            (Some(1), _) | (_, Some(1)) => Self::ONE,
            (Some(0), _) => other.abs(),
            (Some(a), Some(b)) => a.unsigned_abs().gcd(b.unsigned_abs()).into(),
            _ => (&*self.big()).gcd(&*other.big()).into(),
        }
    }

    /// `exponent` is not negative.
    pub fn pow(self, exponent: Self) -> Result<Self> {
        let small = self.fixnum().zip(exponent.fixnum().and_then(|n| u32::try_from(n).ok()));
        if let Some(power) = small.and_then(|(base, exponent)| base.checked_pow(exponent)) {
            return Ok(power.into());
        }
        if self.bits() <= 1 {
            return Ok(if exponent.is_odd() { self } else { self.abs() });
        }
        match exponent.fixnum().map(|count| (count, count as u128 * self.bits() as u128)) {
            Some((count, bits)) if bits <= MAX_BITS => {
                reserve_bits(bits).map(|()| self.big().pow(count as usize).into())
            }
            _ => raise!(ArgumentError, "exponent is too large"),
        }
    }

    pub fn power_of_ten(exponent: impl Into<Self>) -> Result<Self> {
        Self::small(10).pow(exponent.into())
    }

    /// `self * 2**count`, rounded down.
    pub fn shift(self, count: i64) -> Result<Self> {
        Ok(match (self.fixnum(), count) {
            (Some(0), _) => self,
            (Some(n), ..=0) => (n >> count.unsigned_abs().min(63)).into(),
            (Some(n), ..64) => (i128::from(n) << count).into(),
            (None, ..=0) => (&*self.big() >> (count.unsigned_abs() as usize).min(self.bits())).into(),
            _ => {
                reserve_bits(self.bits() as u128 + count as u128)?;
                (&*self.big() << count as usize).into()
            }
        })
    }

    /// Compares exactly, though the integer may have no float.
    pub fn compare_float(self, float: f64) -> Option<Ordering> {
        match self.fixnum() {
            Some(n) if n.unsigned_abs() <= 1 << 53 => (n as f64).partial_cmp(&float),
            _ if !float.is_finite() => 0.0.partial_cmp(&float),
            // A float with a fraction is smaller in magnitude than this integer, so the fraction cannot matter.
            _ => Some(self.cmp(&Self::from_f64(float).ok()?)),
        }
    }

    /// `self / divisor` as a float. As on the reference, if the lowest terms have a small denominator, both are first
    /// rounded to floats themselves.
    pub fn fdiv(self, divisor: Self) -> f64 {
        if self.bits() > 53 && !divisor.is_zero() && divisor.bits() <= 128 {
            let common = self.gcd(divisor);
            let (numerator, denominator) = (self.div_floor(common), divisor.div_floor(common));
            let is_small = if numerator.0.is_fixnum() { denominator.bits() <= 53 } else { denominator.0.is_fixnum() };
            if is_small && numerator.to_f64().is_finite() {
                return numerator.to_f64() / denominator.to_f64();
            }
        }
        if self.bits().max(divisor.bits()) <= 53 || self.is_zero() || divisor.is_zero() {
            return self.to_f64() / divisor.to_f64();
        }
        let (numerator, denominator) = (self.magnitude(), divisor.magnitude());
        let scaled = |by: i64| (&numerator << (-by).max(0) as usize, &denominator << by.max(0) as usize);
        let estimate = self.bits() as i64 - divisor.bits() as i64;
        let (high, low) = scaled(estimate);
        let last_place = (estimate - i64::from(high < low) - 52).max(-1074);
        let (high, low) = scaled(last_place);
        let (quotient, rest) = high.div_rem(&low);
        let goes_up = (rest << 1).cmp(&low).then(quotient.bit(0).cmp(&false)).is_gt();
        let mantissa = quotient.to_f64().value() + f64::from(u8::from(goes_up));
        let magnitude = crate::math::c::ldexp(mantissa, last_place.min(2000) as i32);
        if self.is_negative() == divisor.is_negative() { magnitude } else { -magnitude }
    }

    /// `radix` is between 2 and 36.
    pub fn to_string_in(self, radix: u32) -> String {
        self.big().in_radix(radix as u8).to_string()
    }
}

impl fmt::Display for Int {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.fixnum() {
            Some(n) => n.fmt(out),
            None => self.big().fmt(out),
        }
    }
}

impl Cast for Int {
    #[inline(always)]
    fn cast_from(value: Value) -> Option<Self> {
        value.is::<Integer>().then_some(Self(value))
    }
}

impl FromValue for Int {
    #[inline(always)]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        value.to(vm).and_then(|Integer(value)| Self(value).with_room())
    }
}

impl From<Int> for Value {
    #[inline(always)]
    fn from(integer: Int) -> Self {
        integer.0
    }
}

macro_rules! from_integers {
    ($($name:ty),*) => {$(
        impl From<$name> for Int {
            #[inline(always)]
            fn from(integer: $name) -> Self {
                Self(integer.into())
            }
        }
    )*};
}

from_integers!(i32, u32, i64, u64, usize, i128, IBig);

impl From<UBig> for Int {
    fn from(integer: UBig) -> Self {
        IBig::from(integer).into()
    }
}

macro_rules! operators {
    ($($name:ident $method:ident in $wide:ty;)*) => {$(
        impl ops::$name for Int {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                match (self.fixnum(), other.fixnum()) {
                    (Some(a), Some(b)) => <$wide>::from(a).$method(<$wide>::from(b)).into(),
                    _ => (&*self.big()).$method(&*other.big()).into(),
                }
            }
        }
    )*};
}

operators! {
    Add add in i64;
    Sub sub in i64;
    Mul mul in i128;
    BitAnd bitand in i64;
    BitOr bitor in i64;
    BitXor bitxor in i64;
}

impl ops::Neg for Int {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.fixnum(), other.fixnum()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => self.big().cmp(&other.big()),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Int {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (!self.0.is_fixnum() && self.big() == other.big())
    }
}

impl Eq for Int {}
