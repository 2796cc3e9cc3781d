//! The `coerce` protocol, by which an operator handles an operand of a class that it does not know.

use balas_vm::prelude::*;

/// Asks `right.coerce(left)`. `None` means that it has no such method or, if `may_decline`, that it answered nil.
fn ask(vm: &mut Vm, left: Value, right: Value, may_decline: bool) -> Result<Option<(Value, Value)>> {
    let Some(answer) = vm.try_call(right, id!("coerce"), &[left])? else { return Ok(None) };
    match answer.cast::<RArray>() {
        Some(pair) if pair.len() == 2 => Ok(Some((pair.at(0), pair.at(1)))),
        None if may_decline && answer.is_nil() => Ok(None),
        _ => raise!(TypeError, "coerce must return [x, y]"),
    }
}

/// How an error names an operand: by value if that is short, and otherwise by class.
fn describe(vm: &mut Vm, operand: Value) -> Result<String> {
    if operand.is_immediate() || operand.is::<f64>() || operand.is::<Symbol>() {
        return Ok(vm.inspect(operand)?.to_string());
    }
    Ok(operand.class().to_string())
}

#[cold]
pub fn coercion_failed(vm: &mut Vm, left: Value, right: Value) -> Error {
    describe(vm, right).map_or_else(|error| error, |it| err!(TypeError, "{it} can't be coerced into {}", left.class()))
}

#[cold]
pub fn comparison_failed(vm: &mut Vm, left: Value, right: Value) -> Error {
    let failure = |shown| err!(ArgumentError, "comparison of {} with {shown} failed", left.class());
    describe(vm, right).map_or_else(|error| error, failure)
}

pub fn pair(vm: &mut Vm, left: Value, right: Value) -> Result<(Value, Value)> {
    ask(vm, left, right, false)?.ok_or_else(|| coercion_failed(vm, left, right))
}

/// An arithmetic operator.
pub fn binary(vm: &mut Vm, left: impl Into<Value>, operator: Id, right: Value) -> Result<Value> {
    let (left, right) = pair(vm, left.into(), right)?;
    vm.call(left, operator, &[right])
}

/// `<=>`, which is nil for operands that cannot be coerced.
pub fn compare(vm: &mut Vm, left: impl Into<Value>, operator: Id, right: Value) -> Result<Value> {
    match ask(vm, left.into(), right, true)? {
        Some((left, right)) => vm.call(left, operator, &[right]),
        None => Ok(Value::NIL),
    }
}

/// `<` and its kin.
pub fn relation(vm: &mut Vm, left: impl Into<Value>, operator: Id, right: Value) -> Result<Value> {
    let left = left.into();
    compare(vm, left, operator, right)?.non_nil().ok_or_else(|| comparison_failed(vm, left, right))
}

/// `&` and its kin.
pub fn bitwise(vm: &mut Vm, left: impl Into<Value>, operator: Id, right: Value) -> Result<Value> {
    let left = left.into();
    let (a, b) = pair(vm, left, right)?;
    let Some(answer) = vm.guard_recursion(operator, a, b, |vm| vm.try_call(a, operator, &[b]))? else {
        let error = err!(NameError, "{} {} {}", vm.to_s(a)?, operator.symbol(), vm.to_s(b)?);
        return Err(error.about(a, operator));
    };
    answer.and_then(Value::non_nil).ok_or_else(|| coercion_failed(vm, left, right))
}

/// `right == left`, which is how a number compares itself with an object that it does not know.
pub fn reversed_equal(vm: &mut Vm, left: impl Into<Value>, right: Value) -> Result<bool> {
    Ok(vm.call(right, id!("=="), &[left.into()])?.is_truthy())
}
