//! ObjectSpace::WeakKeyMap, whose keys compare with `eql?` and whose values are strong.

use std::cell::RefCell;

use balas_vm::heap::Map;
use balas_vm::prelude::*;
use smallvec::SmallVec;

#[derive(Clone, Copy, Trace)]
struct Pair {
    #[untraced]
    key: Value,
    value: Value,
}

/// The pairs by the hash of their keys.
#[derive(Default, Trace)]
pub(super) struct WeakKeyMap(RefCell<Map<u64, SmallVec<[Pair; 1]>>>);

data_type!(WeakKeyMap, "weakkeymap");

impl WeakKeyMap {
    pub fn prune(&self) {
        self.0.borrow_mut().retain(|_, pairs| {
            pairs.retain(|pair| pair.key.is_marked());
            !pairs.is_empty()
        });
    }

    /// The hash of `key`, and the pair whose key equals it.
    fn find(&self, vm: &mut Vm, key: Value) -> Result<(u64, Option<Pair>)> {
        let hash = vm.hash_of(key)?;
        let candidate = |at: usize| self.0.borrow().get(&hash)?.get(at).copied();
        for pair in (0..).map_while(candidate) {
            if vm.eql(key, pair.key)? {
                return Ok((hash, Some(pair)));
            }
        }
        Ok((hash, None))
    }

    fn remove(&self, vm: &mut Vm, key: Value) -> Result<(u64, Option<Pair>)> {
        let (hash, found) = self.find(vm, key)?;
        if let Some((pairs, found)) = self.0.borrow_mut().get_mut(&hash).zip(found) {
            pairs.retain(|pair| pair.key != found.key);
        }
        Ok((hash, found))
    }
}

#[init]
fn define_class(_: &mut Vm) -> Result<()> {
    let class = classes::ObjectSpace.get().define_class("WeakKeyMap", classes::Object.get());
    class.set_allocator(Allocator::Native(|_, class| Ok(Data::new(class, WeakKeyMap::default()).value())));
    Ok(())
}

#[method(ObjectSpace::WeakKeyMap, "[]")]
fn get(vm: &mut Vm, map: Data<WeakKeyMap>, key: Value) -> Result<Option<Value>> {
    Ok(map.find(vm, key)?.1.map(|pair| pair.value))
}

#[method(ObjectSpace::WeakKeyMap)]
fn getkey(vm: &mut Vm, map: Data<WeakKeyMap>, key: Value) -> Result<Option<Value>> {
    Ok(map.find(vm, key)?.1.map(|pair| pair.key))
}

#[method(ObjectSpace::WeakKeyMap, "key?")]
fn has_key(vm: &mut Vm, map: Data<WeakKeyMap>, key: Value) -> Result<bool> {
    Ok(map.find(vm, key)?.1.is_some())
}

#[method(ObjectSpace::WeakKeyMap, "[]=")]
fn set(vm: &mut Vm, map: Data<WeakKeyMap>, key: Value, value: Value) -> Result<Value> {
    if !super::is_collectable(key) {
        raise!(ArgumentError, "WeakKeyMap keys must be garbage collectable");
    }
    let (hash, old) = map.remove(vm, key)?;
    map.0.borrow_mut().entry(hash).or_default().push(Pair { key: old.map_or(key, |old| old.key), value });
    map.value().wrote_element(value, map.0.borrow().len());
    super::weak_map::note_insertion(map.value());
    Ok(value)
}

#[method(ObjectSpace::WeakKeyMap)]
fn delete(vm: &mut Vm, map: Data<WeakKeyMap>, key: Value, block: Block) -> Result<Option<Value>> {
    match map.remove(vm, key)?.1 {
        None if block.is_given() => block.call(vm, &[key]).map(Some),
        removed => Ok(removed.map(|pair| pair.value)),
    }
}

#[method(ObjectSpace::WeakKeyMap)]
fn clear(map: Data<WeakKeyMap>) -> Data<WeakKeyMap> {
    map.0.take();
    map
}

#[method(ObjectSpace::WeakKeyMap)]
fn inspect(map: Data<WeakKeyMap>) -> String {
    let size: usize = map.0.borrow().values().map(SmallVec::len).sum();
    format!("#<{}:{:#018x} size={size}>", map.value().class(), map.value().bits())
}
