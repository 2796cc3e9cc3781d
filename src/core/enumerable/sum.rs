//! `sum`: exact until it meets a Float, and from there compensated (Kahan-Babuska) while the values are real numbers.

use std::cell::Cell;

use balas_vm::prelude::*;

use crate::integer::Int;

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
    if let Some(sum) = total.cast::<Data<FloatSum>>() {
        if let Some(term) = real_number(vm, term)? {
            sum.payload().0.update(|sum| sum.add(term));
            return Ok(total);
        }
    } else if let Some(term) = term.as_float()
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

/// `sum` without a block.
#[primitive]
pub fn array_sum(vm: &mut Vm, array: RArray, initial: Value) -> Result<Value> {
    let (mut total, mut done) = (initial, 0);
    if let Some(start) = initial.as_fixnum() {
        let fixnums = array.as_slice(vm).iter().map_while(|item| item.as_fixnum());
        total = fixnums.inspect(|_| done += 1).fold(i128::from(start), |sum, term| sum + i128::from(term)).into();
    }
    while let Some(term) = array.get(done) {
        total = sum_add(vm, total, term)?;
        done += 1;
        if let Some(sum) = total.cast::<Data<FloatSum>>() {
            let floats = array.as_slice(vm).iter().skip(done).map_while(|item| item.as_float());
            sum.payload().0.set(floats.inspect(|_| done += 1).fold(sum.payload().0.get(), Compensated::add));
        }
    }
    Ok(sum_finish(total))
}
