//! `ObjectSpace.define_finalizer`.

use std::cell::Cell;
use std::collections::VecDeque;

use balas_vm::call::VERBOSE;
use balas_vm::heap;
use balas_vm::prelude::*;

use super::identity::object_id;
use super::weak_table::WeakTable;
use crate::exception::report_uncaught;
use crate::method::MethodObject;

/// For each object, an Array of its id and then its finalizers.
static WATCHED: Locked<WeakTable<RArray>> = WeakTable::new();
static DUE: Root<VecDeque<RArray>> = Root::new(VecDeque::new());
static IS_RUNNING: Locked<Cell<bool>> = Locked::new(Cell::new(false));

#[init]
fn watch_collections(_: &mut Vm) -> Result<()> {
    // A root may not be first used during a collection.
    DUE.set(VecDeque::new());
    heap::add_root_marker(|| {
        WATCHED.entries.borrow().values().take_while(|_| heap::is_major_collection()).for_each(Trace::trace)
    });
    heap::add_pruner(|| {
        WATCHED.prune(|entry| {
            DUE.with(|due| due.push_back(entry));
            balas_vm::execution::request_interrupt();
        });
    });
    Ok(())
}

#[inline]
fn entry_of(object: Value) -> Option<RArray> {
    WATCHED.entries.borrow().get(&object).copied()
}

fn watch(object: Value, finalizers: &[Value]) {
    let entry = std::iter::once(object_id(object)).chain(finalizers.iter().copied()).collect::<RArray>();
    heap::retain(entry);
    WATCHED.insert(object, entry);
}

/// Gives `copy` the finalizers of `original`.
#[inline]
pub fn copy(original: Value, copy: Value) {
    entry_of(original).into_iter().for_each(|entry| watch(copy, &entry.iter().skip(1).collect::<Values>()));
}

#[method(ObjectSpace, module_function)]
pub fn define_finalizer(
    vm: &mut Vm,
    _: Value,
    object: Value,
    finalizer: Option<Value>,
    block: Block,
) -> Result<(i64, Value)> {
    if !super::is_collectable(object) {
        raise!(ArgumentError, "cannot define finalizer for {}", object.class());
    }
    object.check_frozen(vm)?;
    let finalizer = finalizer.map_or_else(|| crate::proc::required(block).map(RProc::value), Ok)?;
    if !vm.responds_to(finalizer, id!("call"), true)? {
        raise!(ArgumentError, "wrong type argument {} (should be callable)", finalizer.class());
    }
    let receiver =
        finalizer.cast::<RProc>().map(|proc| proc.receiver).or(finalizer.cast::<MethodObject>().map(|it| it.receiver));
    if receiver.unwrap_or(finalizer) == object {
        vm.warn("finalizer references object to be finalized")?;
    }
    let Some(entry) = entry_of(object) else {
        watch(object, &[finalizer]);
        return Ok((0, finalizer));
    };
    for present in entry.iter().skip(1) {
        if vm.equal(present, finalizer)? {
            return Ok((0, present));
        }
    }
    entry.builder().push(finalizer).map(|()| (0, finalizer))
}

#[method(ObjectSpace, module_function)]
pub fn undefine_finalizer(vm: &mut Vm, _: Value, object: Value) -> Result<Value> {
    object.check_frozen(vm)?;
    WATCHED.entries.borrow_mut().remove(&object);
    Ok(object)
}

/// Runs the finalizers of the objects that have died.
pub fn run_due(vm: &mut Vm) {
    if DUE.with(|due| due.is_empty()) || IS_RUNNING.replace(true) {
        return;
    }
    _ = crate::thread::uninterrupted(vm, |vm| {
        while let Some(entry) = DUE.with(VecDeque::pop_front) {
            for finalizer in entry.iter().skip(1) {
                if let Some(error) =
                    vm.call(finalizer, id!("call"), &[entry.at(0)]).err().filter(|_| !VERBOSE.get().is_nil())
                {
                    _ = vm.inspect(finalizer).and_then(|shown| vm.warn(&format!("Exception in finalizer {shown}")));
                    report_uncaught(vm, error);
                }
            }
        }
        Ok(())
    });
    IS_RUNNING.set(false);
}

/// Runs every finalizer, at the end of the program.
pub fn run_all(vm: &mut Vm) {
    IS_RUNNING.set(false);
    while !WATCHED.entries.borrow().is_empty() || DUE.with(|due| !due.is_empty()) {
        DUE.with(|due| due.extend(WATCHED.entries.borrow_mut().drain().map(|(_, entry)| entry)));
        run_due(vm);
    }
}
