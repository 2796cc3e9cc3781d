//! Telling a profiler what the collector does, and listing what an object refers to.
//!
//! Allocation pays nothing for this: while it is watched, every run is one cell long, so each object comes through the
//! slow path. The object is not initialized by then, so it is reported at the next [`report_allocation`].

use crate::Collection;
use crate::heap::heap;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Event {
    Allocated(usize),
    Started,
    Marked,
    /// The object is dead, and still intact.
    Freed(usize),
    Swept,
}

#[derive(Clone, Copy)]
pub struct Watcher {
    /// No collection starts while it runs. It may allocate only for [`Event::Allocated`], and that goes unreported.
    pub notify: fn(Event),
    pub wants_allocations: bool,
    pub wants_frees: bool,
}

pub(crate) struct Watch {
    watcher: Option<Watcher>,
    is_notifying: bool,
    /// The newest object.
    unreported: Option<usize>,
    /// While this is there, marking adds to it instead.
    pub listed: Option<Vec<usize>>,
}

impl Watch {
    pub const NONE: Self = Self { watcher: None, is_notifying: false, unreported: None, listed: None };

    pub fn wants_allocations(&self) -> bool {
        self.watcher.is_some_and(|watcher| watcher.wants_allocations)
    }

    pub fn wants_frees(&self) -> bool {
        self.watcher.is_some_and(|watcher| watcher.wants_frees)
    }

    pub fn is_notifying(&self) -> bool {
        self.is_notifying
    }

    pub fn note_allocation(&mut self, object: usize) {
        if self.wants_allocations() && !self.is_notifying {
            self.unreported = Some(object);
        }
    }
}

pub fn set_watcher(watcher: Option<Watcher>) {
    heap().retire_runs();
    heap().watch.watcher = watcher;
}

pub(crate) fn notify(event: Event) {
    let Some(watcher) = heap().watch.watcher else { return };
    let was_notifying = std::mem::replace(&mut heap().watch.is_notifying, true);
    (watcher.notify)(event);
    heap().watch.is_notifying = was_notifying;
}

/// Reports the newest object, unless that has been done. The next allocation or collection does it too.
pub fn report_allocation() {
    if let Some(object) = heap().watch.unreported.take() {
        notify(Event::Allocated(object));
    }
}

/// The objects that `trace` would mark in a major collection, in its order and with repetitions.
pub fn list_marked(trace: impl FnOnce()) -> Vec<usize> {
    heap().retire_runs();
    let running = heap().running.replace(Collection::Major);
    heap().watch.listed = Some(Vec::new());
    trace();
    heap().running = running;
    heap().watch.listed.take().unwrap_or_default()
}

/// Whether the marking in progress is only for [`list_marked`].
#[inline(always)]
pub fn is_listing() -> bool {
    heap().watch.listed.is_some()
}

#[cold]
#[inline(never)]
pub(crate) fn list(object: usize) {
    heap().watch.listed.iter_mut().for_each(|listed| listed.push(object));
}
