//! Drawing uniform numbers from a generator, or from any object that stands in for one.

use balas_vm::prelude::*;
use dashu_int::UBig;

use super::foreign::Foreign;
use super::{Generator, default_generator, words_of};
use crate::float::convert::numeric_to_float;
use crate::integer::Int;
use crate::integer::convert::try_to_int;
use crate::numeric::{self, ops};

#[derive(Clone, Copy)]
pub enum Source {
    Generator(Data<Generator>),
    Foreign(Foreign),
    /// An object that answers `bytes`, for `Random::Formatter`, or `rand`, for the `random:` keyword.
    Object(Value),
}

/// What came of drawing from a range.
pub enum Draw {
    NotARange,
    Empty,
    Number(Value),
}

fn low_mask(limit: u64) -> u64 {
    u64::MAX.checked_shr(limit.leading_zeros()).unwrap_or(0)
}

/// Draws the high word first, and starts again as soon as the number is too large.
#[inline(always)]
fn draw_up_to<E>(limit: u64, mut word: impl FnMut() -> Result<u32, E>) -> Result<u64, E> {
    let mask = low_mask(limit);
    loop {
        let high = if mask >> 32 == 0 { 0 } else { u64::from(word()?) << 32 & mask };
        if high <= limit {
            let number = if mask == 0 { 0 } else { (high | u64::from(word()?)) & mask };
            if number <= limit {
                return Ok(number);
            }
        }
    }
}

impl Generator {
    /// A number from zero up to and including `limit`.
    #[inline]
    pub fn up_to(&self, limit: u64) -> u64 {
        let mut twister = self.twister.borrow_mut();
        let Ok(number) = draw_up_to::<std::convert::Infallible>(limit, || Ok(twister.word()));
        number
    }
}

/// The float from zero up to one that two random words make.
#[inline]
pub fn fraction_of(high: u32, low: u32, excludes_one: bool) -> f64 {
    let (high, low) = (u64::from(high), u64::from(low));
    let steps = match excludes_one {
        true => high >> 5 << 26 | low >> 6,
        false => ((u128::from(high << 32 | low) * (1 << 53 | 1)) >> 64) as u64,
    };
    steps as f64 / (1u64 << 53) as f64
}

fn finite(vm: &mut Vm, float: f64) -> Result<f64> {
    if float.is_finite() { Ok(float) } else { Err(out_of_domain(vm)) }
}

fn out_of_domain(vm: &mut Vm) -> Error {
    balas_vm::error::errno_error(vm, libc::EDOM, b"")
}

impl Source {
    /// The source that a `random:` keyword names; the default one without it.
    #[inline]
    pub fn new(object: Option<Value>) -> Result<Self> {
        match object.filter(|object| *object != classes::Random.get().value()) {
            Some(object) => Ok(object
                .cast()
                .map_or_else(|| Foreign::of(object).map_or(Self::Object(object), Self::Foreign), Self::Generator)),
            None => default_generator().map(Self::Generator),
        }
    }

    #[inline(always)]
    pub fn word(self, vm: &mut Vm) -> Result<u32> {
        match self {
            Self::Generator(generator) => Ok(generator.payload().twister.borrow_mut().word()),
            Self::Foreign(foreign) => foreign.word(vm),
            Self::Object(object) => {
                let bytes = vm.call_public(object, id!("bytes"), &Args::new(&[Value::fixnum(4)]))?;
                let bytes = bytes.cast::<RString>().ok_or_else(|| balas_vm::error::wrong_type(bytes, "String"))?;
                let problem = if bytes.len() < 4 { "short" } else { "long" };
                bytes
                    .bytes()
                    .try_into()
                    .map(u32::from_le_bytes)
                    .map_err(|_| err!(RangeError, "random data too {problem}"))
            }
        }
    }

    /// An index below `count`, as `Array#shuffle` draws it.
    #[inline]
    pub fn below(self, vm: &mut Vm, count: usize) -> Result<usize> {
        let Self::Object(object) = self else { return Ok(self.up_to(vm, count.saturating_sub(1) as u64)? as usize) };
        match vm.call_public(object, id!("rand"), &Args::new(&[count.into()]))?.to::<Int>(vm)?.value().to::<i64>(vm)? {
            index @ ..0 => raise!(RangeError, "random number too small {index}"),
            index if index as usize >= count => raise!(RangeError, "random number too big {index}"),
            index => Ok(index as usize),
        }
    }

    #[inline]
    pub fn up_to(self, vm: &mut Vm, limit: u64) -> Result<u64> {
        match self {
            Self::Generator(generator) => Ok(generator.up_to(limit)),
            Self::Foreign(_) | Self::Object(_) => draw_up_to(limit, || self.word(vm)),
        }
    }

    /// An Integer from zero up to and including `limit`; `None` if that is negative.
    #[inline]
    pub fn integer(self, vm: &mut Vm, limit: Int) -> Result<Option<Int>> {
        match limit.fixnum() {
            _ if limit.is_negative() => Ok(None),
            Some(limit) => Ok(Some(self.up_to(vm, limit as u64)?.into())),
            None => self.large_integer(vm, &words_of(limit)).map(Some),
        }
    }

    fn large_integer(self, vm: &mut Vm, limit: &[u32]) -> Result<Int> {
        'retry: loop {
            let (mut bytes, mut is_at_limit) = (Vec::with_capacity(4 * limit.len()), true);
            for bound in limit.iter().rev() {
                let word = self.word(vm)? & if bytes.is_empty() { low_mask((*bound).into()) as u32 } else { u32::MAX };
                if is_at_limit && word > *bound {
                    continue 'retry;
                }
                is_at_limit &= word == *bound;
                bytes.extend(word.to_be_bytes());
            }
            return Ok(UBig::from_be_bytes(&bytes).into());
        }
    }

    /// A float from zero up to one.
    #[inline]
    pub fn fraction(self, vm: &mut Vm, excludes_one: bool) -> Result<f64> {
        if let Self::Foreign(foreign) = self
            && let Some(fraction) = foreign.fraction(vm, excludes_one)?
        {
            return Ok(fraction);
        }
        Ok(fraction_of(self.word(vm)?, self.word(vm)?, excludes_one))
    }

    pub fn in_range(self, vm: &mut Vm, range: Value) -> Result<Draw> {
        let Some(ends) = crate::range::described_by(vm, range)? else { return Ok(Draw::NotARange) };
        let (first, last, is_exclusive) = (ends.first(), ends.last(), ends.is_exclusive());
        if first.is_nil() || last.is_nil() {
            return Err(out_of_domain(vm));
        }
        if !last.is_fixnum() && !vm.responds_to(last, id!("-"), false)? {
            return Ok(Draw::NotARange);
        }
        let width = ops::sub(vm, last, first)?;
        let offset = match if width.is::<f64>() { None } else { try_to_int(vm, width)? } {
            Some(width) => self.integer(vm, width - Int::small(is_exclusive.into()))?.map(Int::value),
            None if !numeric::is_numeric(width) => return Ok(Draw::NotARange),
            None => match numeric_to_float(vm, width)? {
                width if !width.is_finite() => {
                    let [low, high] = [numeric_to_float(vm, first)?, numeric_to_float(vm, last)?];
                    let (low, high) = (finite(vm, low)? / 2.0, finite(vm, high)? / 2.0);
                    if high < low {
                        return Ok(Draw::Empty);
                    }
                    let from_middle = (self.fraction(vm, is_exclusive)? - 0.5) * (high - low) * 2.0;
                    return Ok(Draw::Number((from_middle + (high + low)).into()));
                }
                0.0 => (!is_exclusive).then(|| 0.0.into()),
                ..0.0 => None,
                width => Some((self.fraction(vm, is_exclusive)? * width).into()),
            },
        };
        offset.map_or(Ok(Draw::Empty), |offset| ops::add(vm, first, offset).map(Draw::Number))
    }

    /// A number below a limit, or within a range.
    pub fn within(self, vm: &mut Vm, limit: Value) -> Result<Draw> {
        if let Some(float) = limit.as_float() {
            let is_positive = finite(vm, float)? > 0.0;
            return Ok(if is_positive { Draw::Number((self.fraction(vm, true)? * float).into()) } else { Draw::Empty });
        }
        match try_to_int(vm, limit)? {
            Some(count) => Ok(self.integer(vm, count - Int::ONE)?.map_or(Draw::Empty, |it| Draw::Number(it.value()))),
            None => self.in_range(vm, limit),
        }
    }
}
