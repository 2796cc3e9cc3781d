//! The steps that the collections' Ruby methods share. Enumerable itself is in `builtins/enumerable.rb`.

mod sum;

use std::cmp::Ordering;

use balas_bytecode::Operator;
use balas_vm::class::method::REDEFINED_OPERATORS;
use balas_vm::convert::Integer;
use balas_vm::env::{Env, Special};
use balas_vm::interpreter::operators;
use balas_vm::prelude::*;

use crate::array::count_of;
use crate::integer::Int;

#[primitive]
fn collection_long(long: i64) -> i64 {
    long
}

#[primitive]
fn collection_integer(integer: Integer) -> Integer {
    integer
}

#[primitive]
fn collection_count(count: i64, complaint: RString) -> Result<usize> {
    count_of(count, str::from_utf8(complaint.bytes()).unwrap_or_default())
}

#[primitive]
fn collection_class(value: Value) -> RClass {
    value.class()
}

#[primitive]
fn is_same_or_equal(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
    vm.equal(a, b)
}

#[primitive]
fn warn_block_unused(vm: &mut Vm) -> Result<()> {
    vm.warn("given block not used")
}

#[primitive]
fn warn_default_unused(vm: &mut Vm) -> Result<()> {
    vm.warn("block supersedes default value argument")
}

/// Whether the block would spread a yielded Array anyway, so that its elements can be yielded instead.
#[primitive]
fn block_takes_several(block: RProc) -> bool {
    !block.is_lambda()
        && block.code.is_some_and(|code| code.bytecode.parameters.required > 1 && code.bytecode.parameters.spreads)
}

/// Whether the block is a lambda of several parameters, which Enumerable lets a pair from a Hash or Enumerator fill.
#[primitive]
fn lambda_takes_several(source: Value, block: RProc) -> bool {
    block.is_lambda() && !source.is::<RArray>() && crate::proc::arity(block) > 1
}

/// Runs the calling builtin again, without dispatch, on other arguments. The last of `values` is its new block.
#[primitive]
fn rerun(vm: &mut Vm, values: &[Value]) -> Result<Value> {
    let (Some(frame), [arguments @ .., block]) = (vm.frame(), values) else { return Ok(Value::NIL) };
    let (context, receiver, block) = (frame.context(), frame.receiver(), block.to::<RProc>(vm)?);
    vm.invoke(context, receiver, &Args::new(arguments).with_block(block))
}

/// `pattern === value`, where a Regexp leaves `$~` alone.
#[primitive]
fn matches_quietly(vm: &mut Vm, pattern: Value, value: Value) -> Result<Value> {
    if pattern.class() != classes::Regexp.get() || !pattern.dispatch_class().has_builtin(id!("===")) {
        return vm.call(pattern, id!("==="), &[value]);
    }
    let text = if value.is::<Symbol>() { value } else { value.try_string(vm)?.into() };
    vm.call(pattern, id!("match?"), &[text])
}

/// The scope that holds the caller's `$~`.
#[primitive]
fn match_scope(vm: &mut Vm) -> Option<Env> {
    vm.special_scope()
}

/// `regexp === value`, which sets the `$~` of `scope` and not that of the program's innermost frame.
#[primitive]
fn matches_in(vm: &mut Vm, scope: Value, regexp: Value, value: Value) -> Result<Value> {
    let innermost = vm.special(Special::LastMatch);
    let answer = vm.call(regexp, id!("==="), &[value])?;
    if let Some(scope) = scope.cast::<Env>() {
        let found = vm.special(Special::LastMatch);
        vm.set_special(Special::LastMatch, innermost);
        scope.set_special(Special::LastMatch, found);
    }
    Ok(answer)
}

/// The sign of an answer to `bsearch` that is neither true nor falsy.
#[primitive]
fn bsearch_direction(vm: &mut Vm, answer: Value) -> Result<Ordering> {
    if !answer.is_a(classes::Numeric.get()) {
        raise!(TypeError, "wrong argument type {} (must be numeric, true, false or nil)", answer.class());
    }
    crate::comparable::compare(vm, answer, Value::fixnum(0))
}

/// What `size` answers, if there is such a method.
#[primitive]
pub fn enumerable_size(vm: &mut Vm, source: Value) -> Result<Option<Value>> {
    vm.try_call(source, id!("size"), &[])
}

#[primitive]
fn enumerable_check_each(vm: &mut Vm, source: Value) -> Result<()> {
    if !vm.responds_to(source, id!("each"), false)? {
        raise!(TypeError, "wrong argument type {} (must respond to :each)", source.class());
    }
    Ok(())
}

/// One step of `flat_map`.
#[primitive]
fn array_add_flat(vm: &mut Vm, result: RArray, value: Value) -> Result<()> {
    match value.try_array(vm)? {
        Some(items) => result.builder().concat(items),
        None => result.builder().push(value),
    }
}

/// One step of `group_by`.
#[primitive]
fn group_add(vm: &mut Vm, groups: RHash, key: Value, item: Value) -> Result<()> {
    match groups.get(vm, key)?.and_then(Value::cast::<RArray>) {
        Some(group) => group.builder().push(item),
        None => groups.insert(vm, key, RArray::from_slice(&[item]).value()),
    }
}

/// One step of `tally`.
#[primitive]
fn tally_add(vm: &mut Vm, counts: RHash, item: Value) -> Result<()> {
    counts.update(vm, item, |count| {
        let count = count.unwrap_or(Int::ZERO.value());
        Ok((count.cast::<Int>().ok_or_else(|| balas_vm::error::wrong_type(count, "Integer"))? + Int::ONE).value())
    })
}

/// One step of `each_cons`. Returns a copy of the window once it is full.
#[primitive]
fn window_slide(vm: &mut Vm, window: RArray, width: i64, item: Value) -> Result<Option<RArray>> {
    if window.len() as i64 == width {
        window.builder().remove_prefix(1);
    }
    window.builder().push(item)?;
    (window.len() as i64 == width).then(|| RArray::try_from_slice(window.as_slice(vm))).transpose()
}

/// The name of the method that `inject` was given.
#[primitive]
fn inject_operator(vm: &mut Vm, name: Value, has_block: bool) -> Result<Symbol> {
    if name.is_undef() {
        return Err(balas_vm::error::arity_error(0, 1, 2));
    }
    if has_block {
        vm.warn_verbose("given block not used")?;
    }
    name.to(vm)
}

/// `total.public_send(name, item)`, or `item` while `total` is undefined.
#[primitive]
#[inline]
fn inject_step(vm: &mut Vm, total: Value, name: Id, item: Value) -> Result<Value> {
    let operator = [(id!("+"), Operator::Add), (id!("*"), Operator::Mul)].into_iter().find(|known| known.0 == name);
    match operator.filter(|_| REDEFINED_OPERATORS.get() == 0).and_then(|known| operators::apply(known.1, total, item)) {
        Some((result, _)) => Ok(result),
        None if total.is_undef() => Ok(item),
        None => vm.call_public(total, name, &Args::new(&[item])),
    }
}

#[primitive]
fn array_inject(vm: &mut Vm, array: RArray, initial: Value, name: Id) -> Result<Option<Value>> {
    if name == id!("+")
        && REDEFINED_OPERATORS.get() == 0
        && let Some(start) = initial.defined().map_or(Some(0), Value::as_fixnum)
        && let (sum, count @ 1..) = sum::leading_fixnum_sum(array.as_slice(vm))
        && count == array.len()
    {
        return Ok(Some((sum + i128::from(start)).into()));
    }
    array.iter().try_fold(initial, |total, item| inject_step(vm, total, name, item)).map(Value::defined)
}

#[primitive]
fn collection_responds(vm: &mut Vm, value: Value, name: Id) -> Result<bool> {
    vm.responds_to(value, name, false)
}

#[primitive]
fn refuse_keywords(vm: &mut Vm, keywords: RHash) -> Result<()> {
    if keywords.is_empty() {
        return Ok(());
    }
    let shown = keywords.iter().map(|(key, _)| Ok(vm.inspect(key)?.to_string())).collect::<Result<Vec<_>>>()?;
    raise!(ArgumentError, "unknown keywords: {}", shown.join(", "))
}
