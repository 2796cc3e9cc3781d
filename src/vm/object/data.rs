//! `T_DATA`: objects that wrap a C struct or a Rust one. Both kinds carry a C descriptor, because extensions read it
//! inline from any such object.

use std::cell::{Cell, RefCell};
use std::ffi::{c_char, c_void};
use std::ops::Deref;
use std::ptr::{self, NonNull};

use crate::shape::ShapeId;
use crate::value::{Header, flags};
use crate::{Cast, FromValue, Locked, RClass, Result, Trace, Type, Value, Vm, error, heap};

pub type DataFunction = Option<unsafe extern "C" fn(*mut c_void)>;

/// `rb_data_type_t`.
#[repr(C)]
pub struct Descriptor {
    pub name: *const c_char,
    pub mark: DataFunction,
    pub free: DataFunction,
    pub size: Option<unsafe extern "C" fn(*const c_void) -> usize>,
    pub compact: DataFunction,
    pub reserved: *mut c_void,
    pub parent: *const Descriptor,
    pub data: *mut c_void,
    pub flags: usize,
}

// SAFETY: a descriptor is never written.
unsafe impl Sync for Descriptor {}

impl Descriptor {
    pub const FREE_IMMEDIATELY: usize = 0x1;
    pub const EMBEDDABLE: usize = 0x2;
    pub const WB_PROTECTED: usize = 0x20;
    pub const FROZEN_SHAREABLE: usize = 0x100;
    pub const DECLARATIVE: usize = 0x4000;
    /// Our own: the payload is a Rust struct.
    const BUILT_IN: usize = 1 << 63;

    /// For a C struct that nothing frees.
    pub const fn foreign(name: &'static std::ffi::CStr, mark: unsafe extern "C" fn(*mut c_void)) -> Self {
        Self { name: name.as_ptr(), mark: Some(mark), flags: Self::FREE_IMMEDIATELY, ..Self::of::<Value>("", false) }
    }

    #[doc(hidden)]
    pub const fn of<T: Trace>(name: &'static str, is_protected: bool) -> Self {
        unsafe extern "C" fn mark<T: Trace>(payload: *mut c_void) {
            // SAFETY: the payload of an object with this descriptor.
            unsafe { (*payload.cast::<T>()).trace() }
        }
        unsafe extern "C" fn free<T>(payload: *mut c_void) {
            // SAFETY: likewise, and it is dead.
            unsafe { payload.cast::<T>().drop_in_place() }
        }
        Self {
            name: name.as_ptr().cast(),
            mark: Some(mark::<T>),
            free: if std::mem::needs_drop::<T>() { Some(free::<T>) } else { None },
            size: None,
            compact: None,
            reserved: ptr::null_mut(),
            parent: ptr::null(),
            data: ptr::null_mut(),
            flags: Self::BUILT_IN
                | Self::FREE_IMMEDIATELY
                | Self::EMBEDDABLE
                | if is_protected { Self::WB_PROTECTED } else { 0 },
        }
    }
}

/// The value of `dfree` that means "just free the pointer".
const DEFAULT_FREE: usize = usize::MAX;
/// The low bit of the descriptor word: the payload is in the cell.
pub const EMBEDDED: usize = 1;
/// The most that an extension's struct may take in the cell.
const MAX_EMBEDDED: usize = 608;
/// Where the payload, or the pointer to it, lies.
pub const PAYLOAD: usize = 32;

/// `RTypedData`. In an untyped `RData`, the two words after the header are `dmark` and `dfree`.
#[repr(C)]
pub struct DataCell<T = Cell<*mut c_void>> {
    header: Header,
    ivars_or_mark: Cell<usize>,
    descriptor_or_free: Cell<usize>,
    payload: T,
}

crate::object_handle!(
    /// Any `T_DATA`, as C sees it.
    RData(DataCell) if |value| value.has_type(Type::Data)
);

#[inline(always)]
fn typed_cell<T>(class: Option<RClass>, descriptor: &Descriptor, embedded: usize, payload: T) -> DataCell<T> {
    let unprotected = if descriptor.flags & Descriptor::WB_PROTECTED == 0 { flags::UNPROTECTED } else { 0 };
    DataCell {
        header: Header::new(Type::Data, flags::TYPED_DATA | unprotected | ShapeId::NO_INLINE_ROOT.as_flags(), class),
        ivars_or_mark: Cell::new(0),
        descriptor_or_free: Cell::new(ptr::from_ref(descriptor) as usize | embedded),
        payload,
    }
}

impl RData {
    /// # Safety
    /// The descriptor's functions suit `pointer`, and it outlives the object.
    pub unsafe fn wrap(class: Option<RClass>, pointer: *mut c_void, descriptor: &Descriptor) -> Self {
        let object = Self(heap::allocate(typed_cell(class, descriptor, 0, Cell::new(pointer))));
        heap::request_finalizer(object.value());
        object
    }

    /// Wraps `size` zero bytes, in the cell if the descriptor allows.
    ///
    /// # Safety
    /// As for [`wrap`](Self::wrap).
    pub unsafe fn zeroed(class: Option<RClass>, size: usize, descriptor: &Descriptor) -> Result<Self> {
        if descriptor.flags & Descriptor::EMBEDDABLE == 0 || size > MAX_EMBEDDED {
            // SAFETY: the caller's promise.
            let object = unsafe { Self::wrap(class, ptr::null_mut(), descriptor) };
            // SAFETY: any size may be asked for.
            object.cell().payload.set(unsafe { libc::calloc(1, size.max(1)) });
            balas_gc::note_external(size);
            return if object.pointer().is_null() { Err(error::no_memory()) } else { Ok(object) };
        }
        let cell = typed_cell(class, descriptor, EMBEDDED, Cell::new(ptr::null_mut()));
        let object = Self(heap::allocate_sized(PAYLOAD + size, |_| cell));
        // SAFETY: the cell has that much room.
        unsafe { object.pointer().cast::<u8>().write_bytes(0, size) };
        if descriptor.free.is_some_and(|free| free as usize != DEFAULT_FREE) {
            heap::request_finalizer(object.value());
        }
        Ok(object)
    }

    /// # Safety
    /// The functions suit `pointer`.
    pub unsafe fn untyped(class: Option<RClass>, pointer: *mut c_void, mark: DataFunction, free: DataFunction) -> Self {
        let word = |function: DataFunction| Cell::new(function.map_or(0, |function| function as usize));
        let object = Self(heap::allocate(DataCell {
            header: Header::new(Type::Data, flags::UNPROTECTED, class),
            ivars_or_mark: word(mark),
            descriptor_or_free: word(free),
            payload: Cell::new(pointer),
        }));
        heap::request_finalizer(object.value());
        object
    }

    /// `None` for untyped data.
    #[inline(always)]
    pub fn descriptor<'a>(self) -> Option<&'a Descriptor> {
        let word = self.cell().descriptor_or_free.get() & !EMBEDDED;
        // SAFETY: typed data has a descriptor that outlives it.
        self.has_flag(flags::TYPED_DATA).then(|| unsafe { &*(word as *const Descriptor) })
    }

    #[inline(always)]
    fn is_embedded(self) -> bool {
        self.has_flag(flags::TYPED_DATA) && self.cell().descriptor_or_free.get() & EMBEDDED != 0
    }

    /// The address of the wrapped struct, which may be null.
    #[inline(always)]
    pub fn pointer(self) -> *mut c_void {
        if self.is_embedded() { self.0.as_ptr().wrapping_byte_add(PAYLOAD).cast() } else { self.cell().payload.get() }
    }
}

/// # Safety
/// `address` is zero or a function of this type.
unsafe fn data_function(address: usize) -> DataFunction {
    // SAFETY: the caller's promise.
    unsafe { std::mem::transmute(address) }
}

pub(crate) fn trace(object: Value) {
    let Some(object) = object.cast::<RData>().filter(|object| !object.pointer().is_null()) else { return };
    let (pointer, descriptor) = (object.pointer(), object.descriptor());
    // SAFETY: the promises made when the object was wrapped.
    unsafe {
        let mark = descriptor.map_or_else(|| data_function(object.cell().ivars_or_mark.get()), |typed| typed.mark);
        let Some(mark) = mark else { return };
        if descriptor.is_none_or(|descriptor| descriptor.flags & Descriptor::DECLARATIVE == 0) {
            return mark(pointer);
        }
        let offsets = (0..).map(|index| (mark as *const usize).add(index).read());
        for offset in offsets.take_while(|offset| *offset != usize::MAX) {
            (*pointer.byte_add(offset).cast::<Value>()).trace();
        }
    }
}

/// A dead object's struct, and what releases it.
struct Release {
    pointer: *mut c_void,
    free: DataFunction,
    then_free_pointer: bool,
}

impl Release {
    fn run(self) {
        // SAFETY: the promises made when the object was wrapped.
        unsafe {
            self.free.iter().for_each(|free| free(self.pointer));
            if self.then_free_pointer {
                libc::free(self.pointer);
            }
        }
    }
}

/// Releases that may call the API, and so wait for the collection to end.
static DEFERRED: Locked<RefCell<Vec<Release>>> = Locked::new(RefCell::new(Vec::new()));

pub fn run_deferred_frees() {
    DEFERRED.take().into_iter().for_each(Release::run);
}

/// Whether an extension has wrapped anything, so that [`free_all_wrapped`] has to search the heap.
pub static HAS_WRAPPED: Locked<Cell<bool>> = Locked::new(Cell::new(false));

/// Calls the `dfree` of every extension's object that is left, since it may have something to flush.
/// No Ruby code may run afterwards.
pub fn free_all_wrapped() {
    if !HAS_WRAPPED.replace(false) {
        return;
    }
    // A collection would mark through the freed structs, and free them again.
    balas_gc::set_stress(0);
    balas_gc::set_disabled(true);
    let mut wrapped = Vec::new();
    balas_gc::each_object(|address| {
        // SAFETY: an allocated object; a dead one is finalized before its cell is released.
        let data = unsafe { Value::from_bits(address as u64) }.cast::<RData>();
        wrapped.extend(data.filter(|data| data.descriptor().is_none_or(|it| it.flags & Descriptor::BUILT_IN == 0)));
    });
    wrapped.into_iter().for_each(|data| finalize(data.value()));
    run_deferred_frees();
}

pub(crate) fn finalize(object: Value) {
    let Some(object) = object.cast::<RData>().filter(|object| !object.pointer().is_null()) else { return };
    let descriptor = object.descriptor();
    let has_flag = |flag| descriptor.is_some_and(|descriptor| descriptor.flags & flag != 0);
    let free = descriptor.map_or(object.cell().descriptor_or_free.get(), |it| it.free.map_or(0, |free| free as usize));
    let release = Release {
        pointer: object.pointer(),
        // SAFETY: the promises made when the object was wrapped.
        free: if free == DEFAULT_FREE { None } else { unsafe { data_function(free) } },
        then_free_pointer: !object.is_embedded() && (free == DEFAULT_FREE || has_flag(Descriptor::EMBEDDABLE)),
    };
    if release.free.is_none() || has_flag(Descriptor::FREE_IMMEDIATELY) {
        release.run();
    } else {
        DEFERRED.borrow_mut().push(release);
        crate::execution::request_interrupt();
    }
}

/// A Rust struct that a Ruby object can hold. Implement it with [`data_type!`](crate::data_type).
pub trait DataType: Trace + 'static {
    const NAME: &'static str;

    fn descriptor() -> &'static Descriptor;
}

/// `data_type!(Mutex, "mutex")` lets `Data<Mutex>` exist. Its values must be immutable or in `Field`s, or be followed
/// by `remember()` when stored; with a last argument `unprotected` they need not be, and every collection traces it.
/// Its `Drop` runs inside the collector, and must not touch values.
#[macro_export]
macro_rules! data_type {
    ($payload:ty, $name:literal) => {
        $crate::data_type!($payload, $name, protected = true);
    };
    ($payload:ty, $name:literal, unprotected) => {
        $crate::data_type!($payload, $name, protected = false);
    };
    ($payload:ty, $name:literal, protected = $protected:literal) => {
        impl $crate::DataType for $payload {
            const NAME: &'static str = $name;

            #[inline]
            fn descriptor() -> &'static $crate::object::data::Descriptor {
                use $crate::object::data::Descriptor;
                static DESCRIPTOR: Descriptor = Descriptor::of::<$payload>(concat!($name, "\0"), $protected);
                &DESCRIPTOR
            }
        }
    };
}

/// A Ruby object that holds a `T`, and dereferences to it.
#[repr(transparent)]
pub struct Data<T>(NonNull<DataCell<T>>);

heap::payload_handle!(Data);

impl<T: DataType> Data<T> {
    #[inline]
    pub fn new(class: RClass, payload: T) -> Self {
        Self(heap::allocate_owning(typed_cell(Some(class), T::descriptor(), EMBEDDED, payload)))
    }
}

impl<T> Data<T> {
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

impl<T: DataType> Cast for Data<T> {
    #[inline(always)]
    fn cast_from(value: Value) -> Option<Self> {
        let object = value.cast::<RData>()?;
        let is_ours = object.cell().descriptor_or_free.get() == ptr::from_ref(T::descriptor()) as usize | EMBEDDED;
        is_ours.then_some(Self(object.0.cast()))
    }
}

impl<T: DataType> FromValue for Data<T> {
    #[inline(always)]
    fn from_value(_: &mut Vm, value: Value) -> Result<Self> {
        value.cast().ok_or_else(|| error::wrong_type(value, T::NAME))
    }
}
