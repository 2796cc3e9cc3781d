//! How many values a step through floats yields. The loop itself is `Balas::Floats.step`.

use balas_vm::prelude::*;

use crate::integer::Int;

/// A whole number, or infinity.
pub fn count(first: f64, last: f64, step: f64, is_exclusive: bool) -> f64 {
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

/// An Integer, or infinity.
#[primitive]
pub fn float_step_count(first: f64, last: f64, step: f64, is_exclusive: bool) -> Result<Value> {
    let count = count(first, last, step, is_exclusive);
    if count.is_infinite() { Ok(count.into()) } else { Int::from_f64(count).map(Int::value) }
}

#[primitive]
fn to_double(number: f64) -> f64 {
    number
}
