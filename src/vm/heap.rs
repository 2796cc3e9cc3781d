//! The VM's side of the collector: tracing, write barriers, roots, and Rust structs in cells.
//!
//! Invariant: a value is on a machine stack, or in a place that is traced. A store into a traced place is followed by
//! a barrier: [`Field`] does it for one word, [`Value::remember`] for anything in an object, and [`retain`] for
//! tables that only a major collection traces. A `Vec<Value>` in a local variable is none of these: use
//! [`Values`](crate::Values).
//!
//! Checked by running the tests with `BALAS_GC_STRESS` and `BALAS_GC_VERIFY`.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::ptr::NonNull;

use balas_gc::{self as gc, Collection, Kind, SizeClass};
use smallvec::SmallVec;

use crate::execution::CURRENT;
use crate::object::{array, data, hash, number, string, structure};
use crate::value::{Header, flags};
use crate::{Cast, Id, Locked, RClass, Symbol, Type, Value, class, env, ivar, symbol};

pub type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::FixedState>;

pub const fn new_map<K, V>() -> Map<K, V> {
    Map::with_hasher(foldhash::fast::FixedState::with_seed(0))
}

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

static ROOTS: Locked<RefCell<Vec<&'static dyn Trace>>> = Locked::new(RefCell::new(Vec::new()));
static ROOT_MARKERS: Callbacks = Locked::new(RefCell::new(Vec::new()));
static PRUNERS: Callbacks = Locked::new(RefCell::new(Vec::new()));

/// Has every collection call `mark`, which traces further roots.
pub fn add_root_marker(mark: fn()) {
    ROOT_MARKERS.borrow_mut().push(mark);
}

/// Has every collection call `prune` after marking, to drop the entries of a weak table. It must not allocate objects.
pub fn add_pruner(prune: fn()) {
    PRUNERS.borrow_mut().push(prune);
}

/// How to trace and free a type whose layout lives in the core library.
#[derive(Clone, Copy)]
pub struct Layout {
    pub trace: fn(Value),
    /// Runs only for objects passed to [`request_finalizer`].
    pub finalize: fn(Value),
}

static LAYOUTS: Locked<[Cell<Option<Layout>>; 32]> = Locked::new([const { Cell::new(None) }; 32]);

pub fn register_layout(of: Type, layout: Layout) {
    LAYOUTS[of as usize].set(Some(layout));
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

/// For an allocation that cannot report failure, once the reserve has not been enough.
#[cold]
pub fn out_of_memory() -> ! {
    eprintln!("[FATAL] failed to allocate memory");
    std::process::exit(1)
}

/// How to trace and drop the payload of an internal cell.
struct CellType {
    id: TypeId,
    name: fn() -> &'static str,
    trace: unsafe fn(*const ()),
    drop: unsafe fn(*mut ()),
}

#[repr(C)]
struct InternalCell<T> {
    flags: Cell<u64>,
    cell_type: &'static CellType,
    payload: T,
}

/// A Rust value that the collector owns. It converts to a `Value` for storage, but programs must never see it.
#[repr(transparent)]
pub struct Gc<T>(NonNull<InternalCell<T>>);

/// Where a [`Gc`]'s payload starts.
pub const GC_PAYLOAD: usize = 16;

impl<T: Trace + 'static> Gc<T> {
    const TYPE: &'static CellType = &CellType {
        id: TypeId::of::<T>(),
        name: std::any::type_name::<T>,
        // SAFETY: called with the payload of a cell of this type.
        trace: |payload| unsafe { (*payload.cast::<T>()).trace() },
        // SAFETY: likewise, and once.
        drop: |payload| unsafe { payload.cast::<T>().drop_in_place() },
    };

    /// The words before the payload, for compiled code that makes a cell itself.
    pub fn header_words() -> [usize; 2] {
        const { assert!(!std::mem::needs_drop::<T>()) };
        [Type::Internal as usize, std::ptr::from_ref(Self::TYPE) as usize]
    }

    /// No collection starts in here while `payload` may hold values on the Rust heap.
    #[inline]
    pub fn new(payload: T) -> Self {
        Self(allocate_owning(InternalCell { flags: Cell::new(Type::Internal as u64), cell_type: Self::TYPE, payload }))
    }
}

/// As [`allocate`], for a cell that may own Rust memory: it is dropped when it dies.
#[inline(always)]
pub(crate) fn allocate_owning<T>(cell: T) -> NonNull<T> {
    if !std::mem::needs_drop::<T>() {
        return allocate(cell);
    }
    let place = without_collection(|| allocate(cell));
    // SAFETY: just allocated.
    unsafe { gc::request_finalizer(place.as_ptr() as usize) };
    gc::collect_if_due();
    place
}

impl<T> Gc<T> {
    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: the address of a live cell.
        unsafe { Value::from_bits(self.0.as_ptr() as u64) }
    }

    /// The payload, for as long as the caller holds the reference: it points into the cell, and so keeps it alive.
    #[inline(always)]
    pub fn payload<'a>(self) -> &'a T {
        // SAFETY: see above.
        unsafe { &self.0.as_ref().payload }
    }
}

impl<T: Trace + 'static> Cast for Gc<T> {
    #[inline]
    fn cast_from(value: Value) -> Option<Self> {
        let cell = NonNull::new(value.bits() as *mut InternalCell<T>)?;
        let is_boxed = value.has_type(Type::Internal) && !value.has_flag(env::IS_ENV);
        // SAFETY: every internal cell but an environment starts like this.
        (is_boxed && unsafe { cell.cast::<InternalCell<()>>().as_ref() }.cell_type.id == TypeId::of::<T>())
            .then_some(Self(cell))
    }
}

/// Makes a typed pointer to a cell with a `payload()` and a `value()` behave as a handle.
macro_rules! payload_handle {
    ($name:ident) => {
        impl<T> Clone for $name<T> {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> std::hash::Hash for $name<T> {
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                self.0.hash(hasher);
            }
        }

        impl<T> Deref for $name<T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                self.payload()
            }
        }

        impl<T> Trace for $name<T> {
            #[inline(always)]
            fn trace(&self) {
                self.value().trace();
            }
        }

        impl<T> From<$name<T>> for Value {
            #[inline(always)]
            fn from(handle: $name<T>) -> Self {
                handle.value()
            }
        }
    };
}

payload_handle!(Gc);
pub(crate) use payload_handle;

pub(crate) fn start_collecting() {
    crate::shortage::start();
    gc::set_client(gc::Client { mark_roots, trace: trace_object, prune, finalize, fault_in, describe });
}

fn mark_roots() {
    // SAFETY: the part of the running stack that is in use.
    balas_machine::with_spilled_registers(|top| unsafe { mark_stack(top as usize, CURRENT.stack_end.get()) });
    CURRENT.errinfo.trace();
    crate::error::PENDING.trace();
    ROOTS.borrow().iter().for_each(|root| root.trace());
    ROOT_MARKERS.borrow().iter().for_each(|mark| mark());
    if is_major_collection() {
        class::builtin::trace_all();
        crate::global::trace_all();
    }
}

/// Marks whatever the words of a stack, or of any other untyped memory, may refer to.
///
/// # Safety
/// The range is readable and aligned.
pub unsafe fn mark_stack(start: usize, end: usize) {
    // SAFETY: the caller's promise.
    unsafe { gc::mark_conservatively(start as *const usize, end as *const usize) };
    if is_major_collection() {
        // SAFETY: likewise.
        for word in (start..end).step_by(8).map(|at| unsafe { (at as *const u64).read_volatile() }) {
            symbol::mark_word(word);
            crate::compiled::mark_address(word as usize);
        }
    }
}

fn listed(trace: impl FnOnce()) -> Vec<Value> {
    // SAFETY: what marking reaches is live.
    gc::list_marked(trace).into_iter().map(|address| unsafe { Value::from_bits(address as u64) }).collect()
}

/// The cells that an object refers to, internal ones included. The list does not keep them alive.
pub fn references(object: Value) -> Vec<Value> {
    if object.is_immediate() { Vec::new() } else { listed(|| trace_object(object.bits() as usize)) }
}

/// Likewise for the roots.
pub fn roots() -> Vec<Value> {
    listed(mark_roots)
}

fn trace_object(address: usize) {
    // SAFETY: the collector passes live objects.
    let object = unsafe { Value::from_bits(address as u64) };
    let bits = object.flags();
    let of = object.value_type();
    if of == Type::Internal {
        // SAFETY: every internal cell but an environment starts like this.
        return env::trace(object).unwrap_or_else(|| unsafe {
            let cell = &*(address as *const InternalCell<()>);
            (cell.cell_type.trace)((address + GC_PAYLOAD) as *const ());
        });
    }
    object.header().and_then(|header| header.class.get()).trace();
    if bits >> flags::SHAPE_SHIFT != 0 || bits & flags::SIDE_IVARS != 0 {
        ivar::trace(object);
    }
    match of {
        Type::Object | Type::Float | Type::Bignum => {}
        Type::String => string::trace(object),
        Type::Array => array::trace(object),
        Type::Hash => hash::trace(object),
        Type::Struct => structure::trace(object),
        Type::Class | Type::Module => class::trace(object),
        Type::Data => data::trace(object),
        Type::Rational | Type::Complex => number::trace_pair(object),
        _ => LAYOUTS[of as usize].get().iter().for_each(|layout| (layout.trace)(object)),
    }
}

fn prune() {
    PRUNERS.borrow().iter().for_each(|prune| prune());
    if is_major_collection() {
        symbol::prune();
        string::prune_interned();
    }
    ivar::prune();
    crate::sampling::end_if_idle();
    class::prune();
}

fn finalize(address: usize) {
    // SAFETY: the object is dead but still intact.
    let object = unsafe { Value::from_bits(address as u64) };
    match object.value_type() {
        // SAFETY: environments ask for no finalizer, and other internal cells start like this.
        Type::Internal => unsafe {
            ((*(address as *const InternalCell<()>)).cell_type.drop)((address + GC_PAYLOAD) as *mut ());
        },
        Type::Class | Type::Module => class::finalize(object),
        Type::Data => data::finalize(object),
        Type::Bignum => number::finalize_bignum(object),
        of => LAYOUTS[of as usize].get().iter().for_each(|layout| (layout.finalize)(object)),
    }
}

fn fault_in(address: usize) -> Option<&'static str> {
    // SAFETY: the verifier passes live objects.
    unsafe { Value::from_bits(address as u64) }.cast().and_then(string::fault_in)
}

fn describe(address: usize) -> String {
    // SAFETY: the verifier passes intact objects.
    let object = unsafe { Value::from_bits(address as u64) };
    match object.value_type() {
        Type::Internal if object.has_flag(env::IS_ENV) => "scope".into(),
        // SAFETY: every internal cell but an environment starts like this.
        Type::Internal => (unsafe { &*(address as *const InternalCell<()>) }.cell_type.name)().into(),
        of => format!("{of:?} object"),
    }
}
