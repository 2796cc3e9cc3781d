//! Comparing Hashes, and hashing anything that may contain itself.

use balas_vm::error::Jump;
use balas_vm::object::hash::{builtin_hash, hash_code, hash_word, mix};
use balas_vm::prelude::*;

use super::find_pair;

/// The `#hash` of a container, from `compute`. A cycle anywhere inside gives the outermost container one fixed hash,
/// so that structures which are `eql?` agree however far each is unrolled.
pub fn recursive_hash(vm: &mut Vm, object: Value, compute: impl Fn(&mut Vm) -> Result<u64>) -> Result<Value> {
    guarded_hash(vm, id!("hash"), object, compute).map(hash_code)
}

fn guarded_hash(vm: &mut Vm, guard: Id, object: Value, compute: impl Fn(&mut Vm) -> Result<u64>) -> Result<u64> {
    let token = sym!("%hash");
    let guarded = |vm: &mut Vm| {
        let state = vm.guard_recursion(guard, object, Value::NIL, &compute)?;
        state.ok_or_else(|| Error::jump(Jump::Stop { token, value: Value::NIL }))
    };
    Ok(match vm.guard_recursion(id!("%hash"), Value::NIL, Value::NIL, guarded) {
        Ok(Some(state)) => state,
        Ok(None) => guarded(vm)?,
        Err(error) if matches!(error.as_jump(), Some(Jump::Stop { token: thrown, .. }) if thrown == token) => {
            hash_word(!(object.value_type() as u64))
        }
        Err(error) => return Err(error),
    })
}

/// The hash of an element. A cycle may pass only through objects whose `hash` builds a new container each time.
#[inline]
pub fn element_hash(vm: &mut Vm, element: Value) -> Result<u64> {
    if let Some(hash) = builtin_hash(element) {
        return Ok(hash);
    }
    if element.dispatch_class().has_builtin(id!("hash")) {
        return vm.hash_of(element);
    }
    guarded_hash(vm, id!("%element_hash"), element, |vm| vm.hash_of(element))
}

#[method(Hash)]
pub fn hash(vm: &mut Vm, hash: RHash) -> Result<Value> {
    recursive_hash(vm, hash.value(), |vm| {
        // A sum, because the order of the pairs does not count.
        let mut sum = Type::Hash as u64;
        hash.each(vm, |vm, key, value| {
            sum = sum.wrapping_add(mix(element_hash(vm, key)?, element_hash(vm, value)?));
            Ok(())
        })?;
        Ok(mix(sum, hash.len() as u64))
    })
}

type Sameness = fn(&mut Vm, Value, Value) -> Result<bool>;

fn is_within(vm: &mut Vm, part: RHash, whole: RHash, same: Sameness) -> Result<bool> {
    let differs = |vm: &mut Vm, key, value| whole.get(vm, key)?.map_or(Ok(true), |other| Ok(!same(vm, value, other)?));
    Ok(part.len() <= whole.len() && find_pair(vm, part, differs)?.is_none())
}

fn is_same(vm: &mut Vm, kind: Id, hash: RHash, other: Value, same: Sameness) -> Result<bool> {
    let Some(other) = other.cast::<RHash>() else {
        return Ok(vm.responds_to(other, id!("to_hash"), false)? && same(vm, other, hash.value())?);
    };
    if hash == other || (hash.is_empty() && other.is_empty()) {
        return Ok(true);
    }
    Ok(hash.len() == other.len()
        && hash.is_by_identity() == other.is_by_identity()
        && vm.guard_recursion(kind, hash.value(), other.value(), |vm| is_within(vm, hash, other, same))? != Some(false))
}

#[method(Hash, "==")]
pub fn equal(vm: &mut Vm, hash: RHash, other: Value) -> Result<bool> {
    is_same(vm, id!("=="), hash, other, Vm::equal)
}

#[method(Hash, "eql?")]
pub fn eql(vm: &mut Vm, hash: RHash, other: Value) -> Result<bool> {
    is_same(vm, id!("eql?"), hash, other, Vm::eql)
}

#[method(Hash, "<=")]
fn is_subset(vm: &mut Vm, hash: RHash, other: RHash) -> Result<bool> {
    is_within(vm, hash, other, Vm::equal)
}

#[method(Hash, "<")]
fn is_proper_subset(vm: &mut Vm, hash: RHash, other: RHash) -> Result<bool> {
    Ok(hash.len() < other.len() && is_subset(vm, hash, other)?)
}

#[method(Hash, ">=")]
fn is_superset(vm: &mut Vm, hash: RHash, other: RHash) -> Result<bool> {
    is_subset(vm, other, hash)
}

#[method(Hash, ">")]
fn is_proper_superset(vm: &mut Vm, hash: RHash, other: RHash) -> Result<bool> {
    is_proper_subset(vm, other, hash)
}
