//! ObjectSpace::WeakMap, and how weak collections lose their dead entries.

use std::cell::RefCell;

use balas_vm::heap::{OrderedMap, is_major_collection, without_collection};
use balas_vm::prelude::*;

use super::weak_key_map::WeakKeyMap;

/// Every weak collection that has had an entry, and whether it has gained one since the last collection.
static COLLECTIONS: Locked<RefCell<Option<OrderedMap<Value, bool>>>> = Locked::new(RefCell::new(None));

pub(super) fn note_insertion(collection: Value) {
    let mut collections = COLLECTIONS.borrow_mut();
    let collections = collections.get_or_insert_default();
    if collections.last() != Some((&collection, &true)) {
        collections.insert(collection, true);
    }
}

fn prune() {
    COLLECTIONS.borrow_mut().get_or_insert_default().retain(|collection, has_grown| {
        if collection.is_marked() && (std::mem::take(has_grown) || is_major_collection()) {
            collection.cast::<Data<WeakKeyMap>>().into_iter().for_each(|map| map.prune());
            collection
                .cast::<Data<WeakMap>>()
                .into_iter()
                .for_each(|map| map.0.borrow_mut().retain(|key, value| key.is_marked() && value.is_marked()));
        }
        collection.is_marked()
    });
}

#[derive(Default, Trace)]
struct WeakMap(#[untraced] RefCell<OrderedMap<Value, Value>>);

data_type!(WeakMap, "weakmap");

#[init]
fn define_class(_: &mut Vm) -> Result<()> {
    let class = classes::ObjectSpace.get().define_class("WeakMap", classes::Object.get());
    class.add_to_ancestry(classes::Enumerable.get(), false);
    class.set_allocator(Allocator::Native(|_, class| Ok(Data::new(class, WeakMap::default()).value())));
    balas_vm::heap::add_pruner(prune);
    Ok(())
}

#[method(ObjectSpace::WeakMap, "[]")]
fn get(map: Data<WeakMap>, key: Value) -> Option<Value> {
    map.0.borrow().get(&key).copied()
}

#[method(ObjectSpace::WeakMap, "[]=")]
fn set(map: Data<WeakMap>, key: Value, value: Value) -> Value {
    let mut entries = map.0.borrow_mut();
    if entries.capacity() == 0 {
        entries.reserve(8);
    }
    entries.insert(key, value);
    note_insertion(map.value());
    value
}

#[method(ObjectSpace::WeakMap, "key?", "include?", "member?")]
fn has_key(map: Data<WeakMap>, key: Value) -> bool {
    get(map, key).is_some()
}

#[method(ObjectSpace::WeakMap)]
fn delete(vm: &mut Vm, map: Data<WeakMap>, key: Value, block: Block) -> Result<Option<Value>> {
    let removed = map.0.borrow_mut().swap_remove(&key);
    if removed.is_none() && block.is_given() { block.call(vm, &[key]).map(Some) } else { Ok(removed) }
}

#[method(ObjectSpace::WeakMap, "size", "length")]
fn size(map: Data<WeakMap>) -> usize {
    map.0.borrow().len()
}

#[method(ObjectSpace::WeakMap)]
fn keys(map: Data<WeakMap>) -> RArray {
    without_collection(|| map.0.borrow().keys().copied().collect())
}

#[method(ObjectSpace::WeakMap)]
fn values(map: Data<WeakMap>) -> RArray {
    without_collection(|| map.0.borrow().values().copied().collect())
}

/// The pairs that are there now, and still there when their turn comes.
fn pairs(map: Data<WeakMap>) -> impl Iterator<Item = [Value; 2]> {
    keys(map).iter().filter_map(move |key| Some([key, get(map, key)?]))
}

#[method(ObjectSpace::WeakMap, "each", "each_pair")]
fn each(vm: &mut Vm, map: Data<WeakMap>, block: Block) -> Result<Data<WeakMap>> {
    pairs(map).try_for_each(|pair| block.call(vm, &pair).map(drop)).map(|()| map)
}

#[method(ObjectSpace::WeakMap)]
fn each_key(vm: &mut Vm, map: Data<WeakMap>, block: Block) -> Result<Data<WeakMap>> {
    pairs(map).try_for_each(|[key, _]| block.call(vm, &[key]).map(drop)).map(|()| map)
}

#[method(ObjectSpace::WeakMap)]
fn each_value(vm: &mut Vm, map: Data<WeakMap>, block: Block) -> Result<Data<WeakMap>> {
    pairs(map).try_for_each(|[_, value]| block.call(vm, &[value]).map(drop)).map(|()| map)
}

#[method(ObjectSpace::WeakMap)]
fn inspect(vm: &mut Vm, map: Data<WeakMap>) -> Result<String> {
    let mut show =
        |it: Value| Ok(if it.is_immediate() { vm.inspect(it)?.to_string() } else { it.default_description() });
    let shown =
        pairs(map).map(|[key, value]| Ok(format!("{} => {}", show(key)?, show(value)?))).collect::<Result<Vec<_>>>()?;
    let separator = if shown.is_empty() { "" } else { ": " };
    Ok(format!("#<{}:{:#018x}{separator}{}>", map.value().class(), map.value().bits(), shown.join(", ")))
}
