//! The numbers that live on the heap. All are frozen, and a Bignum never holds what fits a Fixnum.

use dashu_int::IBig;

use crate::value::{Header, flags};
use crate::{RClass, Trace, Type, Value, classes, heap};

#[repr(C)]
pub struct FloatCell {
    header: Header,
    pub float: f64,
}

impl Value {
    /// The float, if this is a Float.
    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        // SAFETY: that is the layout of the type.
        let on_heap = || self.has_type(Type::Float).then(|| unsafe { (*(self.bits() as *const FloatCell)).float });
        self.as_flonum().or_else(on_heap)
    }

    /// The integer, if this is an Integer.
    pub fn as_integer(self) -> Option<IBig> {
        self.as_fixnum().map(IBig::from).or_else(|| self.cast::<RBignum>().map(|big| big.get().clone()))
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(float: f64) -> Self {
        Self::flonum(float).unwrap_or_else(|| heap_float(float))
    }
}

#[inline(never)]
fn heap_float(float: f64) -> Value {
    let header = Header::new(Type::Float, flags::FROZEN, classes::Float.get());
    // SAFETY: just allocated.
    unsafe { Value::from_bits(heap::allocate(FloatCell { header, float }).as_ptr() as u64) }
}

#[repr(C)]
pub struct BignumCell {
    header: Header,
    integer: IBig,
}

crate::object_handle!(RBignum(BignumCell) if |value| value.has_type(Type::Bignum));
crate::exact_parameter!(RBignum, "Integer");

impl RBignum {
    /// For the C API only, which builds a Bignum in steps and normalizes it last. So it may hold a small number.
    pub fn unnormalized(integer: IBig) -> Self {
        let header = Header::new(Type::Bignum, flags::FROZEN, classes::Integer.get());
        let bignum = Self(heap::allocate(BignumCell { header, integer }));
        heap::request_finalizer(bignum.value());
        bignum
    }

    /// # Safety
    /// Nothing holds a reference from [`get`](Self::get).
    pub unsafe fn overwrite(self, integer: IBig) {
        heap::request_finalizer(self.value());
        // SAFETY: the caller's promise.
        unsafe { (*self.0.as_ptr()).integer = integer }
    }

    /// The reference points into the cell and so keeps it alive. Its digits do not: to hold them across an
    /// allocation, use the handle afterwards.
    #[inline]
    pub fn get<'a>(self) -> &'a IBig {
        &self.cell().integer
    }
}

pub(crate) fn finalize_bignum(bignum: Value) {
    // SAFETY: the collector calls this once, on a dead Bignum.
    unsafe { (bignum.bits() as *mut BignumCell).drop_in_place() }
}

impl From<IBig> for Value {
    fn from(integer: IBig) -> Self {
        if let Some(fixnum) = i64::try_from(&integer).ok().and_then(Self::checked_fixnum) {
            return fixnum;
        }
        let words = integer.as_sign_words().1.len();
        let header = Header::new(Type::Bignum, flags::FROZEN, classes::Integer.get());
        let bignum = RBignum(heap::allocate(BignumCell { header, integer })).value();
        // An `IBig` keeps up to two words in place.
        if words > 2 {
            heap::request_finalizer(bignum);
            balas_gc::note_external(words * 8);
            balas_gc::collect_if_due();
        }
        bignum
    }
}

macro_rules! from_integers {
    ($($name:ty),*) => {$(
        impl From<$name> for Value {
            #[inline(always)]
            fn from(integer: $name) -> Self {
                let fixnum = i64::try_from(integer).ok().and_then(Self::checked_fixnum);
                fixnum.unwrap_or_else(|| IBig::from(integer).into())
            }
        }
    )*};
}

from_integers!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize, i128, u128);

#[repr(C)]
pub struct PairCell {
    header: Header,
    parts: [Value; 2],
}

fn new_pair(of: Type, class: RClass, parts: [Value; 2]) -> std::ptr::NonNull<PairCell> {
    heap::allocate(PairCell { header: Header::new(of, flags::FROZEN, class), parts })
}

pub(crate) fn trace_pair(pair: Value) {
    // SAFETY: the layout of Rational and Complex.
    unsafe { &*(pair.bits() as *const PairCell) }.parts.trace();
}

crate::object_handle!(RRational(PairCell) if |value| value.has_type(Type::Rational));
crate::exact_parameter!(RRational, "Rational");

impl RRational {
    /// Takes two Integers as they are, without reducing them.
    pub fn raw(numerator: Value, denominator: Value) -> Self {
        Self(new_pair(Type::Rational, classes::Rational.get(), [numerator, denominator]))
    }

    pub fn numerator(self) -> Value {
        self.cell().parts[0]
    }

    pub fn denominator(self) -> Value {
        self.cell().parts[1]
    }
}

crate::object_handle!(RComplex(PairCell) if |value| value.has_type(Type::Complex));
crate::exact_parameter!(RComplex, "Complex");

impl RComplex {
    pub fn raw(real: Value, imaginary: Value) -> Self {
        Self(new_pair(Type::Complex, classes::Complex.get(), [real, imaginary]))
    }

    pub fn real(self) -> Value {
        self.cell().parts[0]
    }

    pub fn imaginary(self) -> Value {
        self.cell().parts[1]
    }
}
