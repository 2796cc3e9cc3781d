//! Stepping through floats, where each value is computed afresh so that errors do not add up.

use balas_vm::prelude::*;

use crate::integer::Int;

#[derive(Clone, Copy)]
pub struct Steps {
    first: f64,
    last: f64,
    step: f64,
    is_exclusive: bool,
}

impl Steps {
    pub fn new(first: f64, last: f64, step: f64, is_exclusive: bool) -> Self {
        Self { first, last, step, is_exclusive }
    }

    /// A whole number, or infinity.
    pub fn count(self) -> f64 {
        let Self { first, last, step, is_exclusive } = self;
        let is_before = |a: f64, b: f64| if step > 0.0 { a < b } else { a > b };
        if step == 0.0 {
            return f64::INFINITY;
        }
        if step.is_infinite() {
            return f64::from(u8::from(first == last || is_before(first, last)));
        }
        let steps = (last - first) / step;
        let slack = ((first.abs() + last.abs() + (last - first).abs()) / step.abs() * f64::EPSILON).min(0.5);
        let final_index = match is_exclusive {
            _ if steps < 0.0 || steps.is_nan() || (is_exclusive && steps == 0.0) => return 0.0,
            true if steps < 1.0 => 0.0,
            true => (steps - slack).floor(),
            false => (steps + slack).floor(),
        };
        let next = (final_index + 1.0) * step + first;
        let takes_next = first != last && (is_before(next, last) || (next == last && !is_exclusive));
        final_index + 1.0 + f64::from(u8::from(takes_next))
    }

    #[inline]
    pub fn at(self, index: f64) -> f64 {
        let value = if self.step.is_infinite() { self.first } else { index * self.step + self.first };
        let overshoots = if self.step >= 0.0 { self.last < value } else { value < self.last };
        if overshoots && !self.is_exclusive { self.last } else { value }
    }
}

/// An Integer, or infinity.
#[primitive]
pub fn float_step_count(first: f64, last: f64, step: f64, is_exclusive: bool) -> Result<Value> {
    let count = Steps::new(first, last, step, is_exclusive).count();
    if count.is_infinite() { Ok(count.into()) } else { Int::from_f64(count).map(Int::value) }
}

#[primitive]
fn float_step_at(first: f64, last: f64, step: f64, is_exclusive: bool, index: f64) -> f64 {
    Steps::new(first, last, step, is_exclusive).at(index)
}
