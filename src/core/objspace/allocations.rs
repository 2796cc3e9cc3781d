//! `trace_object_allocations`: where each object was made.

use std::cell::Cell;

use balas_vm::heap::{Map, add_pruner, new_map};
use balas_vm::prelude::*;
use balas_vm::trace::event;

use crate::gc::weak_table::WeakTable;
use crate::trace_point::{self, Observer, Occurrence, TracePoint};

#[derive(Clone, Copy)]
struct Origin {
    path: Option<RString>,
    line: i32,
    class_path: Option<RString>,
    method: Option<Id>,
    generation: u64,
}

static ORIGINS: Locked<WeakTable<Origin>> = WeakTable::new();
/// Keeps the Strings of every origin alive. There are few, since each stands for a file or a class.
static NAMES: Root<Map<Value, ()>> = Root::new(new_map());
/// How many more starts than stops there have been.
static DEPTH: Locked<Cell<usize>> = Locked::new(Cell::new(0));

#[derive(Trace)]
struct Recorder;

impl Observer for Recorder {
    fn observe(&self, _: TracePoint, occurrence: &Occurrence) {
        let Occurrence { value, path, line, .. } = *occurrence;
        let method = occurrence.method();
        let class_path = method.and_then(|method| method.original_owner.name());
        NAMES.with(|names| names.extend(path.into_iter().chain(class_path).map(|name| (name.value(), ()))));
        let (method, generation) = (method.map(|method| method.original_name), balas_gc::collection_count());
        ORIGINS.insert(value, Origin { path, line, class_path, method, generation });
    }
}

fn set_depth(depth: usize) {
    static POINT: Root<Option<TracePoint>> = Root::new(None);
    let point = POINT.get_or_init(|| {
        add_pruner(|| ORIGINS.prune(drop));
        trace_point::observer(event::NEW_OBJECT, Recorder)
    });
    DEPTH.set(depth);
    trace_point::set_enabled(point, depth > 0, None);
}

#[primitive]
fn start_tracing_allocations() {
    set_depth(DEPTH.get() + 1);
}

#[primitive]
fn stop_tracing_allocations() {
    set_depth(DEPTH.get().saturating_sub(1));
}

#[primitive]
fn forget_allocations() {
    ORIGINS.entries.take();
    NAMES.set(new_map());
}

/// The field of the object's [`Origin`] that has this name.
#[primitive]
fn allocation_detail(object: Value, name: Id) -> Option<Value> {
    let origin = *ORIGINS.entries.borrow().get(&object)?;
    Some(match name.bytes() {
        b"path" => origin.path.into(),
        b"line" => origin.line.into(),
        b"class_path" => origin.class_path.into(),
        b"method" => origin.method.into(),
        _ => origin.generation.into(),
    })
}
