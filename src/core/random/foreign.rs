//! Generators that an extension implements, through `<ruby/random.h>`.

use std::ffi::{c_int, c_void};

use balas_vm::c;
use balas_vm::object::data::{Descriptor, RData};
use balas_vm::prelude::*;
use dashu_int::UBig;

use super::{fill_from_os, words_of};
use crate::integer::Int;

/// The parent of each such generator's type.
#[unsafe(export_name = "rb_random_data_type_1_0")]
static BASE_TYPE: Descriptor = Descriptor::foreign(c"random", mark_seed);

/// # Safety
/// `generator` is an `rb_random_t`, which starts with its seed.
pub unsafe extern "C" fn mark_seed(generator: *mut c_void) {
    // SAFETY: the caller's promise.
    unsafe { generator.cast::<Value>().read() }.trace()
}

/// `rb_random_interface_t`.
#[repr(C)]
struct Interface {
    default_seed_bits: usize,
    version: [u8; 2],
    flags: u16,
    init: *const (),
    init_word: *const (),
    word: *const (),
    bytes: *const (),
    fraction: Option<FractionFunction>,
}

type FractionFunction = extern "C" fn(*mut c_void, c_int) -> f64;

/// Invariant: its type descends from `BASE_TYPE` and has an interface, and its struct exists.
#[derive(Clone, Copy)]
pub struct Foreign(RData);

impl Foreign {
    pub fn of(value: Value) -> Option<Self> {
        let data = value.cast::<RData>().filter(|data| !data.pointer().is_null())?;
        let own = data.descriptor().filter(|own| !own.data.is_null());
        // SAFETY: a descriptor's parent is null or a descriptor.
        let mut types = std::iter::successors(own, |child| unsafe { child.parent.as_ref() });
        types.any(|ancestor| std::ptr::eq(ancestor, &BASE_TYPE)).then_some(Self(data))
    }

    fn interface<'a>(self) -> &'a Interface {
        // SAFETY: `of` has seen a descriptor with an interface, and an extension's descriptors are static.
        unsafe { &*self.0.descriptor().unwrap_unchecked().data.cast() }
    }

    /// # Safety
    /// `function` takes the generator and at most these two words.
    unsafe fn call(self, vm: &mut Vm, function: *const (), [first, second]: [usize; 2]) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { c::call(vm, function, [self.0.pointer() as usize, first, second]) }
    }

    pub fn seed(self) -> Value {
        // SAFETY: by the type's invariant the pointer is to an `rb_random_t`, which starts with the seed.
        unsafe { self.0.pointer().cast::<Value>().read() }
    }

    pub fn sow(self, vm: &mut Vm, seed: Option<Int>) -> Result<()> {
        let interface = self.interface();
        if let [major @ (0 | 2..), minor] = interface.version {
            raise!(TypeError, "Random interface version 1.0 expected: {major}.{minor}");
        }
        let seed = seed.map_or_else(|| fresh_seed(interface.default_seed_bits), Ok)?;
        // SAFETY: by the type's invariant the pointer is to an `rb_random_t`, which starts with the seed.
        unsafe { self.0.pointer().cast::<Value>().write(seed.value()) };
        self.0.remember();
        let words = words_of(seed);
        let (function, arguments) = match &words[..] {
            word @ ([] | [_]) => (interface.init_word, [word.first().map_or(0, |it| *it as usize), 0]),
            // A highest word of 1 only keeps leading zeros.
            [words @ .., 1] | words => (interface.init, [words.as_ptr() as usize, words.len()]),
        };
        // SAFETY: those are the function's parameters.
        unsafe { self.call(vm, function, arguments) }.map(drop)
    }

    pub fn word(self, vm: &mut Vm) -> Result<u32> {
        // SAFETY: it takes only the generator.
        unsafe { self.call(vm, self.interface().word, [0; 2]) }.map(|word| word as u32)
    }

    pub fn fill(self, vm: &mut Vm, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: it takes a buffer and its size.
        unsafe { self.call(vm, self.interface().bytes, [bytes.as_mut_ptr() as usize, bytes.len()]) }.map(drop)
    }

    /// `None` if the generator has no way of its own.
    pub fn fraction(self, vm: &mut Vm, excludes_one: bool) -> Result<Option<f64>> {
        extern "C" fn bits(generator: *mut c_void, function: FractionFunction, excludes_one: c_int) -> u64 {
            function(generator, excludes_one).to_bits()
        }
        let Some(function) = self.interface().fraction else { return Ok(None) };
        // SAFETY: those are its parameters.
        let bits = unsafe { self.call(vm, bits as _, [function as usize, excludes_one.into()]) }?;
        Ok(Some(f64::from_bits(bits as u64)))
    }
}

/// Whole words, under a guard so that none is dropped as a leading zero.
fn fresh_seed(bits: usize) -> Result<Int> {
    let mut bytes = vec![0; bits.div_ceil(32).max(1) * 4];
    fill_from_os(&mut bytes)?;
    if bytes.last_chunk().is_some_and(|highest| u32::from_le_bytes(*highest) <= 1) {
        bytes.push(1);
    }
    Ok(UBig::from_le_bytes(&bytes).into())
}
