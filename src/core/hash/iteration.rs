//! Walking a Hash by position, for the methods that are written in Ruby.

use balas_vm::object::hash::Entry;
use balas_vm::prelude::*;

/// While the count is above zero, new keys are refused and so positions hold still.
#[primitive]
fn hash_count_iteration(hash: RHash, change: i32) {
    hash.count_iteration(change);
}

/// The first position from `start` on that holds a pair, or -1.
#[primitive]
fn hash_next(hash: RHash, start: i64) -> i64 {
    hash.pair_from(start as usize).map_or(-1, |(position, ..)| position as i64)
}

fn live_entry(hash: RHash, position: i64) -> Option<Entry> {
    hash.entry(position as usize).filter(|entry| !entry.key.is_undef())
}

#[primitive]
fn hash_key_at(hash: RHash, position: i64) -> Option<Value> {
    live_entry(hash, position).map(|entry| entry.key)
}

#[primitive]
fn hash_value_at(hash: RHash, position: i64) -> Option<Value> {
    live_entry(hash, position).map(|entry| entry.value)
}

#[primitive]
fn hash_store_at(vm: &mut Vm, hash: RHash, position: i64, value: Value) -> Result<()> {
    hash.check_frozen(vm).and_then(|()| hash.set_value_at(position as usize, value))
}

#[primitive]
fn hash_remove_at(vm: &mut Vm, hash: RHash, position: i64) -> Result<Option<Value>> {
    hash.check_frozen(vm).and_then(|()| hash.remove_at(position as usize))
}

#[primitive]
fn hash_shrink(hash: RHash) -> RHash {
    hash.shrink();
    hash
}
