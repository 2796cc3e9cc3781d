//! Exact quantities of time, which are Integers except for the rare Rational.

use std::cmp::Ordering;
use std::ops;

use balas_vm::prelude::*;

use crate::integer::Int;
use crate::integer::convert::try_to_int;
use crate::numeric::rounding::Rounding;
use crate::rational::{self, Parts};

/// A fraction in lowest terms. As a parameter it takes any real number, but no String.
#[derive(Clone, Copy, PartialEq, Eq, Trace)]
pub struct Exact(pub Parts);

impl Exact {
    pub const ZERO: Self = Self((Int::ZERO, Int::ONE));

    pub fn whole(integer: impl Into<Int>) -> Self {
        Self((integer.into(), Int::ONE))
    }

    #[inline(always)]
    pub fn is_whole(self) -> bool {
        self.0.1.fixnum() == Some(1)
    }

    /// The number, if it is a Fixnum.
    #[inline(always)]
    pub fn small(self) -> Option<i64> {
        self.0.0.fixnum().filter(|_| self.is_whole())
    }

    pub fn times(self, factor: impl Into<Int>) -> Self {
        let factor = factor.into();
        if self.is_whole() {
            Self::whole(self.0.0 * factor)
        } else {
            Self(rational::product(self.0, (factor, Int::ONE)))
        }
    }

    /// `divisor` is positive.
    pub fn over(self, divisor: impl Into<Int>) -> Self {
        Self(rational::product(self.0, (Int::ONE, divisor.into())))
    }

    pub fn round(self, mode: Rounding) -> Int {
        if self.is_whole() { self.0.0 } else { mode.divide(self.0.0, self.0.1) }
    }

    /// How many whole units this is, rounded down, and the rest.
    #[inline(always)]
    pub fn split(self, unit: i32) -> (Int, Self) {
        if let Some(small) = self.small() {
            return (small.div_euclid(unit.into()).into(), Self::whole(small.rem_euclid(unit.into())));
        }
        let (count, rest) = self.0.0.div_mod_floor(self.0.1 * Int::small(unit));
        (count, Self((rest, self.0.1)))
    }

    /// `self / unit` as a float, rounded as the reference rounds it.
    pub fn to_f64_in(self, unit: i32) -> f64 {
        if let Some(count) = self.0.0.fixnum().filter(|count| self.is_whole() && count % i64::from(unit) != 0) {
            return count as f64 / f64::from(unit);
        }
        self.0.0.fdiv(self.0.1 * Int::small(unit))
    }
}

impl ops::Add for Exact {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if self.is_whole() && other.is_whole() {
            Self::whole(self.0.0 + other.0.0)
        } else {
            Self(rational::sum(self.0, other.0))
        }
    }
}

impl ops::Sub for Exact {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + Self((-other.0.0, other.0.1))
    }
}

impl Ord for Exact {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0.0 * other.0.1).cmp(&(other.0.0 * self.0.1))
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<Exact> for Value {
    fn from(exact: Exact) -> Self {
        rational::simplest(exact.0)
    }
}

impl FromValue for Exact {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let parts = match rational::exact_parts(value) {
            None if value.is_nil() || value.is::<RString>() => None,
            // Having `to_int` too tells a number from, say, a Time.
            None => match vm.try_call(value, id!("to_r"), &[])? {
                Some(converted) if vm.responds_to(value, id!("to_int"), false)? => rational::exact_parts(converted),
                Some(_) => None,
                None => try_to_int(vm, value)?.map(|integer| (integer, Int::ONE)),
            },
            known => known,
        };
        parts.map(Self).ok_or_else(|| err!(TypeError, "can't convert {} into an exact number", value.class()))
    }
}
