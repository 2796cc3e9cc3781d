//! What an extension builds a generator of its own from.

use balas_core::random::{self, foreign};

use crate::prelude::*;

/// `rb_random_t`.
#[repr(C)]
pub struct GeneratorHead {
    seed: Value,
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_random_base_init(generator: Out<GeneratorHead>) {
    generator.set(GeneratorHead { seed: Value::fixnum(0) })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_random_mark(generator: Out<c_void>) {
    // SAFETY: C vouches for an `rb_random_t`.
    unsafe { foreign::mark_seed(generator.as_ptr()) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_int_pair_to_real(high: u32, low: u32, excludes_one: c_int) -> f64 {
    random::fraction_of(high, low, excludes_one != 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_rand_bytes_int32(
    word: extern "C" fn(*mut GeneratorHead) -> c_uint,
    generator: *mut GeneratorHead,
    out: Out<c_void>,
    size: usize,
) {
    out.cast().fill(std::iter::repeat_with(|| word(generator).to_le_bytes()).flatten().take(size));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reset_random_seed() {
    random::forget_default_seed()
}
