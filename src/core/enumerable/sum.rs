//! `sum`: exact until it meets a Float, and from there compensated (Kahan-Babuska) while the values are real numbers.

use std::cell::Cell;

use balas_vm::prelude::*;

use crate::integer::Int;
use crate::rational;

#[derive(Clone, Copy)]
struct Compensated {
    total: f64,
    error: f64,
}

impl Compensated {
    #[inline]
    fn add(self, term: f64) -> Self {
        let total = self.total + term;
        let lost = if self.total.abs() >= term.abs() { self.total - total + term } else { term - total + self.total };
        Self { total, error: if self.total.is_finite() && term.is_finite() { self.error + lost } else { self.error } }
    }
}

/// Stands for the total while it is a compensated one.
#[derive(Trace)]
struct FloatSum(#[untraced] Cell<Compensated>);

data_type!(FloatSum, "sum");

#[inline]
fn real_number(vm: &mut Vm, value: Value) -> Result<Option<f64>> {
    let is_real = value.is::<f64>() || value.is::<Int>() || value.is::<RRational>();
    is_real.then(|| value.to(vm)).transpose()
}

/// Adds `term` to a total, which [`sum_finish`] must read in the end.
#[primitive]
#[inline]
fn sum_add(vm: &mut Vm, total: Value, term: Value) -> Result<Value> {
    if let Some((total, term)) = total.cast::<Int>().zip(term.cast::<Int>()) {
        return Ok((total + term).value());
    }
    if let Some((total, term)) = rational::exact_parts(total).zip(rational::exact_parts(term)) {
        return Ok(rational::from_parts(rational::sum(total, term)).value());
    }
    if let Some(sum) = total.cast::<Data<FloatSum>>() {
        if let Some(term) = real_number(vm, term)? {
            sum.payload().0.update(|sum| sum.add(term));
            return Ok(total);
        }
    } else if (term.is::<f64>() || total.is::<f64>())
        && let Some(term) = real_number(vm, term)?
        && let Some(total) = real_number(vm, total)?
    {
        let sum = Compensated { total, error: 0.0 }.add(term);
        return Ok(Data::new(classes::Object.get(), FloatSum(Cell::new(sum))).value());
    }
    vm.call(sum_finish(total), id!("+"), &[term])
}

#[primitive]
fn sum_finish(total: Value) -> Value {
    total.cast::<Data<FloatSum>>().map(|sum| sum.payload().0.get()).map_or(total, |sum| (sum.total + sum.error).into())
}

/// The sum of the Fixnums at the start of `values`, and their number.
pub(super) fn leading_fixnum_sum(values: &[Value]) -> (i128, usize) {
    const BLOCK: usize = 64;
    let (mut sum, mut count) = (0, 0);
    // Halves of the tagged words, made unsigned, add up without overflow or a branch.
    for block in values.as_chunks::<BLOCK>().0 {
        let words = block.iter().map(|value| value.bits() ^ 1 << 63);
        let (tags, high, low) = words
            .fold((1, 0, 0), |(tags, high, low), word| (tags & word, high + (word >> 32), low + (word & 0xffff_ffff)));
        if tags == 0 {
            break;
        }
        sum += ((i128::from(high) << 32) + i128::from(low) - BLOCK as i128 * ((1 << 63) + 1)) / 2;
        count += BLOCK;
    }
    let rest = values[count..].iter().map_while(|value| value.as_fixnum());
    rest.fold((sum, count), |(sum, count), term| (sum + i128::from(term), count + 1))
}

/// `sum` without a block.
#[primitive]
fn array_sum(vm: &mut Vm, array: RArray, initial: Value) -> Result<Value> {
    let (mut total, mut done) = (initial, 0);
    // As in CRuby, the Integers before the first Float are added exactly even to a Float.
    if let Some(start) = initial.as_float()
        && let (sum, count @ 1..) = leading_fixnum_sum(array.as_slice(vm))
    {
        (total, done) = ((start + sum as f64).into(), count);
    }
    while let Some(mut term) = array.get(done) {
        let mut count = 1;
        if term.is_fixnum() && rational::exact_parts(total).is_some() {
            let (sum, run) = leading_fixnum_sum(&array.as_slice(vm)[done..]);
            (term, count) = (sum.into(), run);
        }
        total = sum_add(vm, total, term)?;
        done += count;
        if let Some(sum) = total.cast::<Data<FloatSum>>() {
            let real = |item: &Value| item.as_float().or_else(|| item.as_fixnum().map(|n| n as f64));
            let floats = array.as_slice(vm).iter().skip(done).map_while(real);
            sum.payload().0.set(floats.inspect(|_| done += 1).fold(sum.payload().0.get(), Compensated::add));
        }
    }
    Ok(sum_finish(total))
}
