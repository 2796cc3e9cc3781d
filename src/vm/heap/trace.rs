//! [`Trace`], and how it reaches through the standard collections.

use super::{Map, OrderedMap};
use crate::{Id, Symbol, Value};
use balas_gc::{self as gc};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};

/// Marks the values that something holds. Derive it.
pub trait Trace {
    fn trace(&self);
}

impl Trace for Value {
    #[inline(always)]
    fn trace(&self) {
        if !self.is_immediate() {
            // SAFETY: a value that is not immediate is a live object.
            unsafe { gc::mark(self.bits() as usize) }
        } else if let Some(symbol) = self.cast::<Symbol>() {
            symbol.trace();
        }
    }
}

macro_rules! holds_no_values {
    ($($name:ty),*) => { $(impl Trace for $name { fn trace(&self) {} })* };
}

holds_no_values!((), bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, i128, isize, f64, String, &'static str, Id);
holds_no_values!(balas_encoding::Encoding, dashu_int::IBig);

macro_rules! traces_items {
    ($(impl[$($generics:tt)*] $collection:ty;)*) => {$(
        impl<$($generics)*> Trace for $collection {
            #[inline]
            fn trace(&self) {
                self.iter().for_each(|item| item.trace());
            }
        }
    )*};
}

traces_items! {
    impl[T: Trace] Option<T>;
    impl[T: Trace] [T];
    impl[T: Trace, const N: usize] [T; N];
    impl[T: Trace] Vec<T>;
    impl[T: Trace] std::collections::VecDeque<T>;
    impl[A: smallvec::Array<Item: Trace>] SmallVec<A>;
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self) {
        T::trace(self);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    #[inline]
    fn trace(&self) {
        self.0.trace();
        self.1.trace();
    }
}

impl<K: Trace, V: Trace> Trace for Map<K, V> {
    fn trace(&self) {
        self.keys().for_each(K::trace);
        self.values().for_each(V::trace);
    }
}

impl<K: Trace, V: Trace> Trace for OrderedMap<K, V> {
    fn trace(&self) {
        self.keys().for_each(K::trace);
        self.values().for_each(V::trace);
    }
}

impl<T: Trace + Copy> Trace for Cell<T> {
    #[inline(always)]
    fn trace(&self) {
        self.get().trace();
    }
}

impl<T: Trace> Trace for RefCell<T> {
    fn trace(&self) {
        // SAFETY: a collection starts only inside an allocation, where a borrower is between two of its operations.
        unsafe { &*self.as_ptr() }.trace();
    }
}
