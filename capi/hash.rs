//! Hash.

use balas_vm::class::builtin::Hash;
use balas_vm::convert::Integer;
use balas_vm::object::hash::{BY_IDENTITY, DEFAULT_IS_PROC};

use crate::prelude::*;
use crate::st::{DELETE, STOP};

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_new() -> RHash {
    RHash::new()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_new_capa(capacity: c_long) -> RHash {
    from_c(|_| RHash::with_capacity(usize::try_from(capacity).map_err(|_| err!(RuntimeError, "st_table too big"))?))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ident_hash_new() -> RHash {
    let hash = RHash::new();
    hash.set_flag(BY_IDENTITY, true);
    hash
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_dup(hash: RHash) -> RHash {
    let copy = hash.dup();
    copy.set_class((!hash.is_hidden()).then(|| hash.class()));
    copy.set_default(hash.default_slot(), hash.has_flag(DEFAULT_IS_PROC));
    copy
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_hash_type(value: Value) -> Value {
    value_from_c(|vm| value.try_hash(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_Hash(value: Value) -> Value {
    value_from_c(|vm| balas_core::hash::wrap(vm, value))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash(value: Value) -> Value {
    from_c(|vm| {
        let Integer(hash) = vm.call(value, id!("hash"), &[])?.to(vm)?;
        Ok(if hash.is_fixnum() { hash } else { Value::fixnum(vm.hash_of(hash)? as i64 >> 1) })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_size(hash: RHash) -> Value {
    hash.len().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_size_num(hash: RHash) -> usize {
    hash.len()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_aref(hash: RHash, key: Value) -> Value {
    from_c(|vm| hash.fetch_or_default(vm, key))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_lookup(hash: RHash, key: Value) -> Value {
    rb_hash_lookup2(hash, key, Value::NIL)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_lookup2(hash: RHash, key: Value, default: Value) -> Value {
    from_c(|vm| hash.get(vm, key)).unwrap_or(default)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_fetch(hash: RHash, key: Value) -> Value {
    crate::block::forward_with_block(&Hash, id!("fetch"), hash.value(), &[key])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_aset(hash: RHash, key: Value, value: Value) -> Value {
    from_c(|vm| hash.insert(vm, key, value));
    value
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_bulk_insert(count: c_long, pairs: Items<Value>, hash: RHash) {
    from_c(|vm| pairs.first(count).chunks_exact(2).try_for_each(|pair| hash.insert(vm, pair[0], pair[1])))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_delete(hash: RHash, key: Value) -> Value {
    // CRuby does not check, and extensions take their options out of whatever Hash they are given.
    value_from_c(|vm| hash.remove_even_if_frozen(vm, key))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_delete_if(hash: RHash) -> Value {
    crate::enumerator::enumerator_unless_block(hash.value())
        .unwrap_or_else(|| crate::block::forward_with_block(&Hash, id!("delete_if"), hash.value(), &[]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_clear(hash: RHash) -> RHash {
    from_c(|vm| hash.check_frozen(vm));
    hash.clear();
    hash
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_freeze(hash: RHash) -> Value {
    hash.freeze()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_set_ifnone(hash: RHash, default: Value) -> RHash {
    hash.set_default(default, false);
    hash
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_foreach(hash: RHash, visit: extern "C" fn(Value, Value, Opaque) -> c_int, data: Opaque) {
    each_pair(hash, |vm, key, value| visit.run(vm, (key, value, data)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_update_by(
    hash: RHash,
    other: Value,
    merge: Option<extern "C" fn(Value, Value, Value) -> Value>,
) -> RHash {
    from_c(|vm| {
        hash.check_frozen(vm)?;
        other.to::<RHash>(vm)?.each(vm, |vm, key, value| {
            let value = match (merge, hash.get(vm, key)?) {
                (Some(merge), Some(old)) => merge.run(vm, (key, old, value))?,
                _ => value,
            };
            hash.insert(vm, key, value)
        })
    });
    hash
}

/// Visits the pairs, and obeys each answer as `st_foreach` does.
pub(crate) fn each_pair(hash: RHash, mut visit: impl FnMut(&mut Vm, Value, Value) -> Result<c_int>) {
    from_c(|vm| {
        hash.iterating(|| {
            let mut next = 0;
            while let Some((position, key, value)) = hash.pair_from(next) {
                match visit(vm, key, value)? {
                    STOP => break,
                    DELETE => _ = hash.remove_at(position),
                    _ => {}
                }
                next = position + 1;
            }
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_bulk_insert_into_st_table(count: c_long, pairs: Items<Value>, hash: RHash) {
    rb_hash_bulk_insert(count, pairs, hash)
}
