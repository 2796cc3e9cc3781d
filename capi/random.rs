//! Random numbers, and what an extension builds a generator of its own from.

use balas_core::random::{self, Source, foreign};
use balas_vm::class::builtin::Random;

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

#[unsafe(no_mangle)]
pub extern "C" fn rb_random_bytes(generator: Value, count: c_long) -> Value {
    send(generator, id!("bytes"), &[count.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_random_real(generator: Value) -> f64 {
    from_c(|vm| match Source::new(Some(generator))? {
        Source::Object(object) => match vm.call_public(object, id!("rand"), &Args::new(&[]))?.to(vm)? {
            fraction @ ..0.0 => raise!(RangeError, "random number too small {fraction}"),
            fraction @ 1.0.. => raise!(RangeError, "random number too big {fraction}"),
            fraction => Ok(fraction),
        },
        source => source.fraction(vm, true),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_random_ulong_limited(generator: Value, max: c_ulong) -> c_ulong {
    from_c(|vm| match Source::new(Some(generator))? {
        source @ Source::Object(_) => Ok(source.below(vm, (max as usize).saturating_add(1))? as c_ulong),
        source => source.up_to(vm, max),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_random_int32(generator: Value) -> c_uint {
    from_c(|vm| Source::new(Some(generator))?.word(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_genrand_real() -> f64 {
    rb_random_real(Random.get().value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_genrand_int32() -> c_uint {
    rb_random_int32(Random.get().value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_genrand_ulong_limited(max: c_ulong) -> c_ulong {
    rb_random_ulong_limited(Random.get().value(), max)
}
