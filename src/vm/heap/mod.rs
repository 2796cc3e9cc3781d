//! The VM's side of the collector: allocation and write barriers.
//!
//! Invariant: a value is on a machine stack, or in a place that is traced. A store into a traced place is followed by
//! a barrier: [`Field`] does it for one word, [`Value::remember`] for anything in an object, and [`retain`] for
//! tables that only a major collection traces. A `Vec<Value>` in a local variable is none of these: use
//! [`Values`](crate::Values).
//!
//! Checked by running the tests with `BALAS_GC_STRESS` and `BALAS_GC_VERIFY`.

mod cell;
mod client;
mod roots;
mod trace;

pub use cell::*;
pub use client::*;
pub use roots::*;
pub use trace::Trace;

use std::cell::Cell;
use std::ptr::NonNull;

use balas_gc::{self as gc, Collection, Kind, SizeClass};

use crate::value::{Header, flags};
use crate::{RClass, Symbol, Type, Value};

pub type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::FixedState>;

pub const fn new_map<K, V>() -> Map<K, V> {
    Map::with_hasher(foldhash::fast::FixedState::with_seed(0))
}

impl Value {
    /// The write barrier: call it after storing `child` anywhere in this object.
    #[inline(always)]
    pub fn wrote(self, child: Value) {
        if child.is_young() {
            self.remember();
        }
    }

    /// The write barrier for any number of stores into this object, or for a new buffer.
    #[inline(always)]
    pub fn remember(self) {
        if !self.is_immediate() {
            // SAFETY: a live object.
            unsafe { gc::remember(self.bits() as usize) }
        }
    }

    /// The write barrier for a collection of `len` values. A large one keeps the child, to avoid being scanned again.
    #[inline(always)]
    pub fn wrote_element(self, child: Value, len: usize) {
        if child.is_young() && self.has_flag(flags::CLEAN) {
            if len > 512 { retain(child) } else { self.remember() }
        }
    }

    /// From now on, stores into this object need no barrier.
    #[inline]
    pub fn unprotect(self) {
        self.set_flag(flags::UNPROTECTED, true);
        self.remember();
    }

    #[inline(always)]
    fn is_young(self) -> bool {
        !self.is_immediate() && !self.has_flag(flags::CLEAN)
    }

    /// For weak tables, while they are pruned: whether the value survives this collection.
    pub fn is_marked(self) -> bool {
        match self.cast::<Symbol>() {
            Some(symbol) => symbol.is_marked(),
            // SAFETY: the table's entries were live when the collection began.
            None => self.is_immediate() || unsafe { gc::is_marked(self.bits() as usize) },
        }
    }
}

/// Keeps something alive until the next major collection: the barrier for tables that only those trace.
#[inline]
pub fn retain(held: impl Trace) {
    held.trace();
}

#[inline]
pub fn is_major_collection() -> bool {
    gc::running() == Some(Collection::Major)
}

/// A mutable, traced field that does its own write barrier.
#[derive(Default)]
#[repr(transparent)]
pub struct Field<T>(Cell<T>);

impl<T: Copy + Trace> Field<T> {
    pub const fn new(value: T) -> Self {
        Self(Cell::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        self.0.get()
    }

    #[inline]
    pub fn set(&self, value: T) {
        self.0.set(value);
        match gc::object_around(self as *const Self as usize) {
            // SAFETY: just found.
            Some(owner) => unsafe { gc::remember(owner) },
            None => retain(value),
        }
    }
}

impl<T: Copy + Trace> Trace for Field<T> {
    #[inline(always)]
    fn trace(&self) {
        self.0.trace();
    }
}

impl<T: Copy + Trace> Clone for Field<T> {
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}

#[inline]
pub fn request_finalizer(object: Value) {
    assert!(!object.is_immediate());
    // SAFETY: a live object.
    unsafe { gc::request_finalizer(object.bits() as usize) }
}

impl Header {
    #[inline(always)]
    pub fn new(of: Type, extra_flags: u64, class: impl Into<Option<RClass>>) -> Self {
        Self { flags: Cell::new(of as u64 | extra_flags), class: Cell::new(class.into()) }
    }
}

/// Puts a cell, which starts with a [`Header`], in the heap, with room for `size` bytes in all.
/// `cell` gets its address, and must not allocate.
#[inline(always)]
pub fn allocate_sized<T>(size: usize, cell: impl FnOnce(NonNull<T>) -> T) -> NonNull<T> {
    const { assert!(align_of::<T>() <= 16) };
    let place = gc::allocate(Kind::Object, SizeClass::holding(size.max(size_of::<T>())));
    let place = place.unwrap_or_else(|| out_of_memory()).cast();
    // SAFETY: a fresh cell of that size.
    unsafe { place.write(cell(place)) };
    place
}

/// Moves `cell`, which starts with a [`Header`], into the heap.
#[inline(always)]
pub fn allocate<T>(cell: T) -> NonNull<T> {
    allocate_sized(size_of::<T>(), |_| cell)
}

/// Runs `body` with no collection, for building a structure whose values are on the Rust heap until it has a cell.
pub fn without_collection<R>(body: impl FnOnce() -> R) -> R {
    let was_disabled = gc::set_disabled(true);
    let result = body();
    gc::set_disabled(was_disabled);
    result
}

/// For a copy of something that exists already, whose size no program chose. A failed `attempt` has no effect.
#[inline(always)]
pub fn expect_memory<T>(attempt: impl Fn() -> crate::Result<T>) -> T {
    #[cold]
    #[inline(never)]
    fn insist<T>(attempt: impl Fn() -> crate::Result<T>) -> T {
        gc::insisting(attempt).unwrap_or_else(|_| out_of_memory())
    }
    attempt().unwrap_or_else(|_| insist(attempt))
}

/// For an allocation that cannot report failure, once the reserve has not been enough.
#[cold]
pub fn out_of_memory() -> ! {
    eprintln!("[FATAL] failed to allocate memory");
    std::process::exit(1)
}
