//! The events that only native code can listen to: allocation, collection and thread switches.
//!
//! Invariant: these may come in the middle of any allocation, so nothing here runs Ruby code, and nothing that this
//! module borrows is borrowed across an allocation.

use std::cell::Cell;

use balas_gc::{Event, Watcher};
use balas_vm::prelude::*;
use balas_vm::trace::event;

use super::{ENABLED, Handler, Occurrence, TracePoint, current_thread};

/// Listens without running Ruby code or raising. During a collection it must not allocate either.
pub trait Observer: Trace {
    fn observe(&self, point: TracePoint, occurrence: &Occurrence);
}

/// A copy of those in [`ENABLED`], which keeps them alive and may be borrowed when an event comes.
static OBSERVING: Root<Vec<TracePoint>> = Root::new(Vec::new());
static WANTED: Locked<Cell<u32>> = Locked::new(Cell::new(0));

/// The stack of the observer that is running keeps its values alive.
pub(super) static IN_PROGRESS: Locked<Cell<Option<Occurrence>>> = Locked::new(Cell::new(None));

/// Takes note of a change to [`ENABLED`].
pub(super) fn refresh() {
    let is_internal = |point: &TracePoint| point.events & event::INTERNAL != 0;
    let points: Vec<_> = ENABLED.with(|all| all.iter().copied().filter(is_internal).collect());
    let events = points.iter().fold(0, |events, point| events | point.events);
    OBSERVING.set(points);
    if WANTED.replace(events) != events {
        let (wants_allocations, wants_frees) = (events & event::NEW_OBJECT != 0, events & event::FREE_OBJECT != 0);
        balas_gc::set_watcher((events != 0).then_some(Watcher { notify, wants_allocations, wants_frees }));
    }
}

fn notify(event: Event) {
    let with_object = |event, address: usize| {
        // SAFETY: the collector reports intact objects.
        let object = unsafe { Value::from_bits(address as u64) };
        if !object.has_type(Type::Internal) {
            fire(event, object);
        }
    };
    let in_turn = |events: &[u32]| events.iter().for_each(|event| fire(*event, Value::NIL));
    match event {
        Event::Allocated(address) => with_object(event::NEW_OBJECT, address),
        Event::Freed(address) => with_object(event::FREE_OBJECT, address),
        Event::Started => in_turn(&[event::GC_ENTER, event::GC_START]),
        Event::Marked => in_turn(&[event::GC_END_MARK]),
        Event::Swept => in_turn(&[event::GC_END_SWEEP, event::GC_EXIT]),
    }
}

/// Tells the observers, the newest first.
pub fn fire(event: u32, object: Value) {
    if WANTED.get() & event == 0 || IN_PROGRESS.get().is_some() {
        return;
    }
    let occurrence = Occurrence::internal(event, object);
    IN_PROGRESS.set(Some(occurrence));
    for index in (0..OBSERVING.with(|all| all.len())).rev() {
        if let Some(point) = OBSERVING.with(|all| all.get(index).copied())
            && let Handler::Observer(observer) = &point.handler
            && point.events & event != 0
            && point.thread.get().is_none_or(|only| only == current_thread())
        {
            observer.observe(point, &occurrence);
        }
    }
    IN_PROGRESS.set(None);
}
