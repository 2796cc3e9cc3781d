//! Set: a `T_DATA` around a hidden Hash whose keys are the members. See also `builtins/set.rb`.

use std::cmp::Ordering;

use balas_vm::object::hash::mix;
use balas_vm::prelude::*;

use crate::array::Listing;
use crate::hash::{find_pair, recursive_hash};

#[derive(Trace)]
#[repr(C)]
pub struct Members {
    pub table: RHash,
}

data_type!(Members, "set");

pub type RSet = Data<Members>;

#[init]
fn init(_: &mut Vm) -> Result<()> {
    classes::Set.get().set_allocator(Allocator::Native(|_, class| Ok(new(class).value())));
    Ok(())
}

pub fn new(class: RClass) -> RSet {
    let table = RHash::new();
    table.set_class(None);
    Data::new(class, Members { table })
}

#[method(Set, "[]", singleton)]
pub fn of(vm: &mut Vm, class: RClass, items: &[Value]) -> Result<RSet> {
    items.iter().try_fold(new(class), |set, item| set_add(vm, set, *item))
}

#[primitive]
fn set_table(set: RSet) -> RHash {
    set.table
}

/// An empty Set of the same class.
#[primitive]
fn set_empty_like(set: RSet) -> RSet {
    new(set.value().class())
}

#[primitive]
fn set_is_being_iterated(set: RSet) -> bool {
    set.table.is_being_iterated()
}

/// The table, once it is known that the Set may change and that nothing is walking it.
fn rebuildable(vm: &mut Vm, set: RSet, action: &str) -> Result<RHash> {
    set.value().check_frozen(vm)?;
    if set.table.is_being_iterated() {
        raise!(RuntimeError, "{action} during iteration");
    }
    Ok(set.table)
}

#[primitive]
#[method(Set, "initialize_copy", private)]
fn set_copy_from(vm: &mut Vm, set: RSet, source: RSet) -> Result<RSet> {
    rebuildable(vm, set, "cannot replace set")?.copy_pairs_from(source.table);
    Ok(set)
}

#[primitive]
#[method(Set, "add", "<<")]
fn set_add(vm: &mut Vm, set: RSet, item: Value) -> Result<RSet> {
    set.value().check_frozen(vm)?;
    if set.table.is_being_iterated() && !set_includes(vm, set, item)? {
        raise!(RuntimeError, "can't add a new item into set during iteration");
    }
    set.table.insert(vm, item, Value::TRUE).map(|()| set)
}

#[method(Set, "add?")]
pub fn add_if_new(vm: &mut Vm, set: RSet, item: Value) -> Result<Option<RSet>> {
    let count = set.table.len();
    set_add(vm, set, item).map(|set| (set.table.len() > count).then_some(set))
}

/// Adds the elements of an Array or a Set, and says whether `source` is one.
#[primitive]
fn set_add_known(vm: &mut Vm, set: RSet, source: Value) -> Result<bool> {
    match (source.cast::<RArray>(), source.cast::<RSet>()) {
        (Some(array), _) => array.iter().try_for_each(|item| set_add(vm, set, item).map(drop))?,
        (_, Some(other)) => crate::hash::merge_into(vm, set.table, other.table).map(drop)?,
        _ => return Ok(false),
    }
    Ok(true)
}

#[primitive]
#[method(Set, "delete?")]
pub fn set_delete(vm: &mut Vm, set: RSet, item: Value) -> Result<Option<RSet>> {
    set.value().check_frozen(vm)?;
    Ok(set.table.remove(vm, item)?.inspect(|_| set.table.shrink()).map(|_| set))
}

#[method(Set)]
pub fn delete(vm: &mut Vm, set: RSet, item: Value) -> Result<RSet> {
    set_delete(vm, set, item).map(|_| set)
}

#[primitive]
#[method(Set, "clear")]
pub fn set_clear(vm: &mut Vm, set: RSet) -> Result<RSet> {
    set.value().check_frozen(vm)?;
    set.table.clear();
    Ok(set)
}

#[primitive]
#[method(Set, "include?", "member?", "===")]
pub fn set_includes(vm: &mut Vm, set: RSet, item: Value) -> Result<bool> {
    Ok(set.table.get(vm, item)?.is_some())
}

#[primitive]
#[method(Set, "size", "length")]
pub fn set_length(set: RSet) -> usize {
    set.table.len()
}

#[method(Set, "empty?")]
fn is_empty(set: RSet) -> bool {
    set.table.is_empty()
}

#[method(Set)]
pub fn to_a(set: RSet) -> Result<RArray> {
    crate::hash::keys(set.table)
}

#[method(Set)]
fn join(vm: &mut Vm, set: RSet, separator: Option<Value>) -> Result<RString> {
    crate::array::join_with_default(vm, to_a(set)?, separator)
}

#[method(Set)]
fn compare_by_identity(vm: &mut Vm, set: RSet) -> Result<RSet> {
    if !set.table.is_by_identity() {
        rebuildable(vm, set, "compare_by_identity")?.rehash(vm, true)?;
    }
    Ok(set)
}

#[method(Set, "compare_by_identity?")]
fn is_by_identity(set: RSet) -> bool {
    set.table.is_by_identity()
}

#[method(Set)]
fn reset(vm: &mut Vm, set: RSet) -> Result<RSet> {
    rebuildable(vm, set, "reset")?.rehash(vm, set.table.is_by_identity()).map(|()| set)
}

fn is_within(vm: &mut Vm, part: RSet, whole: RSet) -> Result<bool> {
    Ok(part.table.len() <= whole.table.len()
        && find_pair(vm, part.table, |vm, item, _| Ok(!set_includes(vm, whole, item)?))?.is_none())
}

fn expect_set(value: Value) -> Result<RSet> {
    value.cast().ok_or_else(|| err!(ArgumentError, "value must be a set"))
}

#[method(Set, "subset?", "<=")]
fn is_subset(vm: &mut Vm, set: RSet, other: Value) -> Result<bool> {
    is_within(vm, set, expect_set(other)?)
}

#[method(Set, "proper_subset?", "<")]
fn is_proper_subset(vm: &mut Vm, set: RSet, other: Value) -> Result<bool> {
    Ok(set.table.len() < expect_set(other)?.table.len() && is_subset(vm, set, other)?)
}

#[method(Set, "superset?", ">=")]
fn is_superset(vm: &mut Vm, set: RSet, other: Value) -> Result<bool> {
    is_within(vm, expect_set(other)?, set)
}

#[method(Set, "proper_superset?", ">")]
fn is_proper_superset(vm: &mut Vm, set: RSet, other: Value) -> Result<bool> {
    is_proper_subset(vm, expect_set(other)?, set.value())
}

#[method(Set, "<=>")]
fn compare(vm: &mut Vm, set: RSet, other: Value) -> Result<Option<Ordering>> {
    let Some(other) = other.cast::<RSet>() else { return Ok(None) };
    let order = set.table.len().cmp(&other.table.len());
    let holds = match order {
        Ordering::Less => is_within(vm, set, other)?,
        Ordering::Equal => equal(vm, set, other.value())?,
        Ordering::Greater => is_within(vm, other, set)?,
    };
    Ok(holds.then_some(order))
}

#[method(Set, "==", "eql?")]
pub fn equal(vm: &mut Vm, set: RSet, other: Value) -> Result<bool> {
    other.cast::<RSet>().map_or(Ok(false), |other| crate::hash::equal(vm, set.table, other.table.value()))
}

#[method(Set)]
pub fn hash(vm: &mut Vm, set: RSet) -> Result<Value> {
    recursive_hash(vm, set.value(), |vm| {
        let mut sum = 0u64;
        set.table.each(vm, |vm, item, _| vm.hash_of(item).map(|hash| sum = sum.wrapping_add(hash)))?;
        Ok(mix(sum, set.table.len() as u64))
    })
}

#[method(Set, "inspect", "to_s")]
pub fn inspect(vm: &mut Vm, set: RSet) -> Result<RString> {
    let opening = format!("{}[", set.value().class());
    let mut listing = Listing::new("")?;
    if opening.is_ascii() {
        listing.punctuate(&opening)?
    } else {
        listing.add(RString::utf8(opening))?
    }
    let listed = crate::kernel::object::guard_inspect(vm, set.value(), |vm| {
        set.table.iterating(|| listing.inspect_all(vm, set.table.iter().map(|(item, _)| item)))
    })?;
    listing.finish(if listed.is_some() { "]" } else { "...]" })
}
