//! `GC.stat` and its kin. They have the keys of CRuby's that mean something for this collector.

use balas_vm::prelude::*;
use balas_vm::symbol::intern;

#[method(GC, singleton)]
pub fn count(_: Value) -> u64 {
    balas_gc::collection_count()
}

#[method(GC, singleton)]
fn total_time(_: Value) -> u64 {
    balas_gc::statistics().time.as_nanos() as u64
}

/// One of the figures for a Symbol; otherwise all of them, in the given Hash or a new one.
fn report(vm: &mut Vm, figures: &[(&str, u64)], wanted: Option<Value>) -> Result<Value> {
    let wanted = wanted.and_then(Value::non_nil).unwrap_or_else(|| RHash::new().value());
    if let Some(key) = wanted.cast::<Symbol>() {
        let figure = figures.iter().find(|(name, _)| name.as_bytes() == key.bytes());
        return figure.map(|(_, number)| Value::from(*number)).ok_or_else(|| err!(ArgumentError, "unknown key: {key}"));
    }
    let Some(hash) = wanted.cast::<RHash>() else { raise!(TypeError, "non-hash or symbol given") };
    figures
        .iter()
        .try_for_each(|(name, number)| hash.insert(vm, intern(name).value(), (*number).into()))
        .map(|()| wanted)
}

#[method(GC, singleton)]
pub fn stat(vm: &mut Vm, this: Value, wanted: Option<Value>) -> Result<Value> {
    let statistics = balas_gc::statistics();
    let (survivors, pages) = (statistics.old_objects as u64, statistics.pages as u64);
    // Counting cells walks the heap, which a request for one other figure, as instrumentation makes, must not pay for.
    let key = wanted.and_then(Value::cast::<Symbol>).map(Symbol::bytes);
    let wants = |suffix: &[u8]| key.is_none_or(|key| key.ends_with(suffix));
    let allocated = if wants(b"_objects") { balas_gc::allocated_objects() } else { 0 };
    let (live, free) = if wants(b"_slots") || wants(b"freed_objects") { balas_gc::count_cells() } else { (0, 0) };
    let figures = [
        ("count", count(this)),
        ("time", statistics.time.as_millis() as u64),
        ("heap_allocated_pages", pages),
        ("heap_empty_pages", statistics.empty_pages as u64),
        ("heap_available_slots", live + free),
        ("heap_live_slots", live),
        ("heap_free_slots", free),
        ("heap_marked_slots", survivors),
        ("heap_eden_pages", pages),
        ("total_allocated_pages", pages + statistics.empty_pages as u64),
        ("total_allocated_objects", allocated),
        ("total_freed_objects", allocated.saturating_sub(live)),
        ("malloc_increase_bytes", statistics.external_bytes as u64),
        ("minor_gc_count", statistics.minor_count),
        ("major_gc_count", statistics.major_count),
        ("compact_count", 0),
        ("total_moved_objects", 0),
        ("remembered_wb_unprotected_objects", statistics.unprotected_objects as u64),
        ("old_objects", survivors),
        ("oldmalloc_increase_bytes", statistics.external_bytes as u64),
    ];
    report(vm, &figures, wanted)
}

#[primitive]
fn needs_major_collection() -> bool {
    balas_gc::statistics().needs_major
}

#[primitive]
fn allows_major_collections(allowed: Option<bool>) -> bool {
    balas_gc::allows_major(allowed)
}
