//! Operators on any values, as a program's own code would run them.

use balas_bytecode::Operator;
use balas_vm::class::method::REDEFINED_OPERATORS;
use balas_vm::interpreter::operators;
use balas_vm::prelude::*;

#[inline(always)]
fn apply(vm: &mut Vm, operator: Operator, name: Id, left: Value, right: Value) -> Result<Value> {
    if REDEFINED_OPERATORS.get() & 1 << operator as u32 == 0
        && let Some((result, _)) = operators::apply(operator, left, right)
    {
        return Ok(result);
    }
    vm.call(left, name, &[right])
}

pub fn add(vm: &mut Vm, left: Value, right: Value) -> Result<Value> {
    apply(vm, Operator::Add, id!("+"), left, right)
}

pub fn sub(vm: &mut Vm, left: Value, right: Value) -> Result<Value> {
    apply(vm, Operator::Sub, id!("-"), left, right)
}

pub fn mul(vm: &mut Vm, left: Value, right: Value) -> Result<Value> {
    apply(vm, Operator::Mul, id!("*"), left, right)
}

pub fn div(vm: &mut Vm, left: Value, right: Value) -> Result<Value> {
    apply(vm, Operator::Div, id!("/"), left, right)
}

pub fn is_less(vm: &mut Vm, left: Value, right: Value) -> Result<bool> {
    apply(vm, Operator::Lt, id!("<"), left, right).map(Value::is_truthy)
}

pub fn is_greater(vm: &mut Vm, left: Value, right: Value) -> Result<bool> {
    apply(vm, Operator::Gt, id!(">"), left, right).map(Value::is_truthy)
}

pub fn negate(vm: &mut Vm, number: Value) -> Result<Value> {
    vm.call(number, id!("-@"), &[])
}
