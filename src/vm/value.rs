//! `VALUE`: one word that is an immediate or the address of an object, with CRuby's bit patterns.

use std::cell::Cell;
use std::fmt;

use crate::{RClass, Result, Symbol, Vm, classes};

/// Any Ruby value. The collector finds it on the stack; anywhere else it must be traced (see [`crate::heap`]).
/// `==` is identity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

/// The bits of an object's first word. The upper half is its shape.
pub mod flags {
    pub use balas_gc::{CLEAN, UNPROTECTED};

    pub const TYPE: u64 = 0x1f;
    pub const TYPED_DATA: u64 = 1 << 6;
    pub const SHAREABLE: u64 = 1 << 8;
    /// The object has no shape, and has instance variables in the side table.
    pub const SIDE_IVARS: u64 = 1 << 10;
    pub const FROZEN: u64 = 1 << 11;
    /// A String or Array whose buffer another one may be reading.
    pub const SHARED: u64 = 1 << 12;
    pub const SHAPE_SHIFT: u32 = 32;
}

/// The start of every object.
#[repr(C)]
pub struct Header {
    pub flags: Cell<u64>,
    /// The singleton class once there is one; `None` when the object is hidden.
    pub class: Cell<Option<RClass>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum Type {
    Object = 0x01,
    Class = 0x02,
    Module = 0x03,
    Float = 0x04,
    String = 0x05,
    Regexp = 0x06,
    Array = 0x07,
    Hash = 0x08,
    Struct = 0x09,
    Bignum = 0x0a,
    File = 0x0b,
    Data = 0x0c,
    Match = 0x0d,
    Complex = 0x0e,
    Rational = 0x0f,
    Nil = 0x11,
    True = 0x12,
    False = 0x13,
    Symbol = 0x14,
    Fixnum = 0x15,
    Undef = 0x16,
    /// A cell of the VM's own, which has no class. Programs never see one.
    Internal = 0x1a,
}

/// A typed view of a value, such as [`RString`](crate::RString).
pub trait Cast: Copy {
    /// The value as this type, if it is one. Never converts.
    fn cast_from(value: Value) -> Option<Self>;
}

impl Value {
    pub const FALSE: Self = Self(0x00);
    pub const NIL: Self = Self(0x04);
    pub const TRUE: Self = Self(0x14);
    /// "No value". Programs never see it.
    pub const UNDEF: Self = Self(0x24);
    pub const FLONUM_ZERO: u64 = 0x8000_0000_0000_0002;
    pub const SYMBOL_TAG: u64 = 0x0c;

    /// # Safety
    /// `bits` is an immediate or the address of a live object.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// `n` must lie within the Fixnum range; `Value::from` takes any integer.
    #[inline(always)]
    pub const fn fixnum(n: i64) -> Self {
        Self((n as u64) << 1 | 1)
    }

    #[inline(always)]
    pub const fn checked_fixnum(n: i64) -> Option<Self> {
        if n << 1 >> 1 == n { Some(Self::fixnum(n)) } else { None }
    }

    #[inline(always)]
    pub const fn is_fixnum(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    pub const fn as_fixnum(self) -> Option<i64> {
        if self.is_fixnum() { Some(self.0 as i64 >> 1) } else { None }
    }

    /// The immediate form of a float, for +0.0 and magnitudes between 2^-255 and 2^257.
    #[inline(always)]
    pub const fn flonum(float: f64) -> Option<Self> {
        let bits = float.to_bits();
        if ((bits >> 60 & 7).wrapping_sub(3) < 2) && bits != 0x3000_0000_0000_0000 {
            Some(Self(bits.rotate_left(3) & !3 | 2))
        } else if bits == 0 {
            Some(Self(Self::FLONUM_ZERO))
        } else {
            None
        }
    }

    #[inline(always)]
    pub const fn is_flonum(self) -> bool {
        self.0 & 3 == 2
    }

    #[inline(always)]
    pub const fn as_flonum(self) -> Option<f64> {
        if !self.is_flonum() {
            None
        } else if self.0 == Self::FLONUM_ZERO {
            Some(0.0)
        } else {
            Some(f64::from_bits((self.0 - (self.0 >> 63)).rotate_right(3)))
        }
    }

    #[inline(always)]
    pub const fn is_nil(self) -> bool {
        self.0 == Self::NIL.0
    }

    #[inline(always)]
    pub const fn is_undef(self) -> bool {
        self.0 == Self::UNDEF.0
    }

    #[inline(always)]
    pub const fn is_truthy(self) -> bool {
        self.0 & !Self::NIL.0 != 0
    }

    #[inline(always)]
    pub fn non_nil(self) -> Option<Self> {
        (!self.is_nil()).then_some(self)
    }

    #[inline(always)]
    pub fn defined(self) -> Option<Self> {
        (!self.is_undef()).then_some(self)
    }

    #[inline(always)]
    pub const fn is_immediate(self) -> bool {
        self.0 & 7 != 0 || self.0 == 0
    }

    #[inline(always)]
    pub fn header<'a>(self) -> Option<&'a Header> {
        // SAFETY: any other value is the address of a live object, which this reference keeps alive.
        if self.is_immediate() { None } else { Some(unsafe { &*(self.0 as *const Header) }) }
    }

    /// An object's flags; an immediate has none.
    #[inline(always)]
    pub fn flags(self) -> u64 {
        match self.header() {
            Some(header) => header.flags.get(),
            None => 0,
        }
    }

    #[inline(always)]
    pub fn has_flag(self, mask: u64) -> bool {
        self.flags() & mask != 0
    }

    #[inline(always)]
    pub fn set_flag(self, mask: u64, on: bool) {
        if let Some(Header { flags, .. }) = self.header() {
            flags.set(if on { flags.get() | mask } else { flags.get() & !mask });
        }
    }

    /// True for a heap object of this type.
    #[inline(always)]
    pub fn has_type(self, wanted: Type) -> bool {
        self.flags() & flags::TYPE == wanted as u64
    }

    #[inline]
    pub fn value_type(self) -> Type {
        match self {
            // SAFETY: objects are only ever allocated with one of these types.
            _ if !self.is_immediate() => unsafe { std::mem::transmute::<u8, Type>((self.flags() & flags::TYPE) as u8) },
            _ if self.is_fixnum() => Type::Fixnum,
            _ if self.is_flonum() => Type::Float,
            Self::NIL => Type::Nil,
            Self::TRUE => Type::True,
            Self::FALSE => Type::False,
            Self::UNDEF => Type::Undef,
            _ => Type::Symbol,
        }
    }

    #[inline(always)]
    pub fn cast<T: Cast>(self) -> Option<T> {
        T::cast_from(self)
    }

    #[inline(always)]
    pub fn is<T: Cast>(self) -> bool {
        T::cast_from(self).is_some()
    }

    /// Where method lookup starts: the singleton class if there is one.
    #[inline(always)]
    pub fn dispatch_class(self) -> RClass {
        match self.header() {
            Some(header) => {
                debug_assert!(!self.has_type(Type::Internal), "an internal cell reached a program");
                header.class.get().unwrap_or_else(|| classes::BasicObject.get())
            }
            None if self.is_fixnum() => classes::Integer.get(),
            None if self.is_flonum() => classes::Float.get(),
            None if self.is::<Symbol>() => classes::Symbol.get(),
            None if self == Self::TRUE => classes::TrueClass.get(),
            None if self == Self::FALSE => classes::FalseClass.get(),
            None => classes::NilClass.get(),
        }
    }

    /// What `Kernel#class` returns.
    #[inline]
    pub fn class(self) -> RClass {
        self.dispatch_class().real()
    }

    /// Replaces the class of a new object; `None` hides it. For any other, use [`change_class`](Self::change_class).
    pub fn set_class(self, class: Option<RClass>) {
        if let Some(header) = self.header() {
            header.class.set(class);
            self.remember();
        }
    }

    #[inline]
    pub fn is_a(self, module: RClass) -> bool {
        self.dispatch_class().inherits_from(module)
    }

    #[inline(always)]
    pub fn is_frozen(self) -> bool {
        self.is_immediate() || self.has_flag(flags::FROZEN)
    }

    pub fn freeze(self) -> Self {
        self.set_flag(flags::FROZEN, true);
        if self.has_type(Type::String) {
            self.set_flag(crate::object::string::CHILLED, false);
        }
        if let Some(singleton) = self.existing_singleton_class() {
            singleton.set_flag(flags::FROZEN, true);
        }
        self
    }

    #[inline(always)]
    pub fn check_frozen(self, vm: &mut Vm) -> Result<()> {
        if self.is_frozen() { Err(crate::error::frozen_error(vm, self)) } else { Ok(()) }
    }
}

impl Default for Value {
    #[inline(always)]
    fn default() -> Self {
        Self::NIL
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.as_fixnum(), self.cast::<Symbol>(), self.cast::<crate::RString>(), self.cast::<RClass>()) {
            (Some(n), ..) => write!(out, "{n}"),
            (_, Some(symbol), ..) => write!(out, ":{symbol}"),
            (.., Some(string), _) => write!(out, "\"{string}\""),
            (.., Some(module)) => write!(out, "{module}"),
            _ => write!(out, "{:?}", self.value_type()),
        }
    }
}

/// Declares `$name`, a `Copy` handle to a `#[repr(C)]` cell that starts with a [`Header`], for values that pass `$test`.
/// It dereferences to [`Value`], and its private `cell()` gives the layout.
#[macro_export]
macro_rules! object_handle {
    ($(#[$attribute:meta])* $name:ident($cell:ty) if |$value:ident| $test:expr) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(::std::ptr::NonNull<$cell>);

        impl $name {
            #[inline(always)]
            #[allow(dead_code)]
            fn cell<'a>(self) -> &'a $cell {
                // SAFETY: a handle is the address of a live cell, which this reference keeps alive.
                unsafe { self.0.as_ref() }
            }

            #[inline(always)]
            pub fn value(self) -> $crate::Value {
                // SAFETY: a handle is the address of a live cell.
                unsafe { $crate::Value::from_bits(self.0.as_ptr() as u64) }
            }
        }

        impl $crate::Cast for $name {
            #[inline(always)]
            fn cast_from($value: $crate::Value) -> Option<Self> {
                if $test { ::std::ptr::NonNull::new($value.bits() as *mut $cell).map(Self) } else { None }
            }
        }

        impl From<$name> for $crate::Value {
            #[inline(always)]
            fn from(handle: $name) -> Self {
                handle.value()
            }
        }

        impl ::std::ops::Deref for $name {
            type Target = $crate::Value;

            #[inline(always)]
            fn deref(&self) -> &$crate::Value {
                // SAFETY: both are one word holding the cell's address.
                unsafe { &*(self as *const Self).cast() }
            }
        }

        impl $crate::Trace for $name {
            #[inline(always)]
            fn trace(&self) {
                $crate::Trace::trace(&self.value());
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, out: &mut ::std::fmt::Formatter) -> ::std::fmt::Result {
                ::std::fmt::Debug::fmt(&self.value(), out)
            }
        }
    };
}
