//! GC::Profiler, and `GC.latest_gc_info`.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use balas_vm::prelude::*;

#[derive(Clone, Copy)]
struct Record {
    /// The collector's total time before this collection, until [`settle`] makes it this one's own.
    time: Duration,
    /// The bytes and objects that survived, once it is settled.
    survivors: Option<(usize, usize)>,
}

static IS_ENABLED: Locked<Cell<bool>> = Locked::new(Cell::new(false));
static WAS_MAJOR: Locked<Cell<bool>> = Locked::new(Cell::new(false));
static RECORDS: Locked<RefCell<Vec<Record>>> = Locked::new(RefCell::new(Vec::new()));

/// Completes the record of the last collection, whose time was not known while it ran.
fn settle() {
    if let Some(last) = RECORDS.borrow_mut().last_mut().filter(|last| last.survivors.is_none()) {
        let statistics = balas_gc::statistics();
        *last = Record {
            time: statistics.time - last.time,
            survivors: Some((statistics.old_bytes, statistics.old_objects)),
        };
    }
}

#[init]
fn watch_collections(_: &mut Vm) -> Result<()> {
    classes::GC.get().define_module("Profiler");
    balas_vm::heap::add_root_marker(|| {
        if balas_gc::is_listing() {
            return;
        }
        settle();
        WAS_MAJOR.set(balas_vm::heap::is_major_collection());
        RECORDS
            .borrow_mut()
            .extend(IS_ENABLED.get().then(|| Record { time: balas_gc::statistics().time, survivors: None }));
    });
    Ok(())
}

#[primitive]
fn was_major_collection() -> bool {
    WAS_MAJOR.get()
}

#[method(GC::Profiler, "enabled?", singleton)]
fn is_enabled(_: Value) -> bool {
    IS_ENABLED.get()
}

#[method(GC::Profiler, singleton)]
fn enable(_: Value) {
    IS_ENABLED.set(true);
}

#[method(GC::Profiler, singleton)]
fn disable(_: Value) {
    IS_ENABLED.set(false);
}

#[method(GC::Profiler, singleton)]
fn clear(_: Value) {
    RECORDS.take();
}

#[method(GC::Profiler, singleton)]
fn raw_data(vm: &mut Vm, _: Value) -> Result<Option<RArray>> {
    settle();
    let records = RECORDS.borrow().clone();
    let describe = |record: Record| {
        let ((bytes, objects), seconds) = (record.survivors.unwrap_or_default(), record.time.as_secs_f64());
        let pairs = [
            sym!("GC_TIME"),
            seconds.into(),
            sym!("HEAP_USE_SIZE"),
            bytes.into(),
            sym!("HEAP_TOTAL_OBJECTS"),
            objects.into(),
        ];
        RHash::from_flat_pairs(vm, &pairs)
    };
    IS_ENABLED.get().then(|| records.into_iter().map(describe).collect()).transpose()
}

#[method(GC::Profiler, singleton)]
fn total_time(_: Value) -> f64 {
    settle();
    RECORDS.borrow().iter().map(|record| record.time).sum::<Duration>().as_secs_f64()
}
