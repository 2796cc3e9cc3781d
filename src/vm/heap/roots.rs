//! What keeps values alive from outside the heap, and the hooks of weak tables.

use super::Trace;
use crate::Locked;
use std::cell::{Cell, RefCell};

/// A static that every collection traces, so it should be small: hold a large table in an `RHash` or `RArray`.
pub struct Root<T> {
    value: RefCell<T>,
    registered: Cell<bool>,
}

// SAFETY: only the lock's holder touches VM state.
unsafe impl<T> Sync for Root<T> {}

impl<T: Trace> Root<T> {
    pub const fn new(value: T) -> Self {
        Self { value: RefCell::new(value), registered: Cell::new(false) }
    }

    /// `body` must not run Ruby code.
    #[inline]
    pub fn with<R>(&'static self, body: impl FnOnce(&mut T) -> R) -> R {
        if !self.registered.get() {
            self.register();
        }
        body(&mut self.value.borrow_mut())
    }

    #[cold]
    fn register(&'static self) {
        self.registered.set(true);
        ROOTS.borrow_mut().push(&self.value);
    }

    pub fn set(&'static self, value: T) {
        self.with(|slot| *slot = value);
    }

    #[inline]
    pub fn get(&self) -> T
    where
        T: Copy,
    {
        *self.value.borrow()
    }
}

impl<T: Trace + Copy> Root<Option<T>> {
    pub fn get_or_init(&'static self, make: impl FnOnce() -> T) -> T {
        self.get().unwrap_or_else(|| {
            let made = make();
            self.set(Some(made));
            made
        })
    }
}

type Callbacks = Locked<RefCell<Vec<fn()>>>;

pub(super) static ROOTS: Locked<RefCell<Vec<&'static dyn Trace>>> = Locked::new(RefCell::new(Vec::new()));
pub(super) static ROOT_MARKERS: Callbacks = Locked::new(RefCell::new(Vec::new()));
pub(super) static PRUNERS: Callbacks = Locked::new(RefCell::new(Vec::new()));

/// Has every collection call `mark`, which traces further roots.
pub fn add_root_marker(mark: fn()) {
    ROOT_MARKERS.borrow_mut().push(mark);
}

/// Has every collection call `prune` after marking, to drop the entries of a weak table. It must not allocate objects.
pub fn add_pruner(prune: fn()) {
    PRUNERS.borrow_mut().push(prune);
}
