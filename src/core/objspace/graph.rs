//! What objects refer to, the VM's own cells included.

use balas_vm::heap::{self, OrderedMap, without_collection};
use balas_vm::prelude::*;

use crate::gc::object_space::select_cells;

/// A cell that a program must not get hold of.
#[derive(Trace)]
struct Wrapper(Value);

data_type!(Wrapper, "ObjectSpace::InternalObjectWrapper");

fn is_internal(cell: Value) -> bool {
    cell.has_type(Type::Internal) || cell.header().is_some_and(|header| header.class.get().is_none())
}

/// The cell that a wrapper stands for, or the object itself.
pub(super) fn unwrapped(object: Value) -> Value {
    object.cast::<Data<Wrapper>>().map_or(object, |wrapper| wrapper.0)
}

/// Each of the cells once, with the internal ones wrapped in instances of `wrapper`.
fn presented(wrapper: RClass, cells: impl FnOnce() -> Vec<Value>) -> RArray {
    without_collection(|| {
        let distinct: OrderedMap<Value, ()> = cells().into_iter().map(|cell| (cell, ())).collect();
        let present = |cell| if is_internal(cell) { Data::new(wrapper, Wrapper(cell)).value() } else { cell };
        distinct.into_keys().map(present).collect()
    })
}

/// Nil for an immediate.
#[primitive]
fn object_references(object: Value, wrapper: RClass) -> Option<RArray> {
    (!object.is_immediate()).then(|| presented(wrapper, || heap::references(unwrapped(object))))
}

#[primitive]
fn root_references(wrapper: RClass) -> RArray {
    presented(wrapper, heap::roots)
}

/// Every live cell.
#[primitive]
fn all_cells(wrapper: RClass) -> RArray {
    let cells = select_cells(|_| true);
    presented(wrapper, || cells.to_vec())
}
