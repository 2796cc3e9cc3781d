//! How values hash and compare as keys.

use super::RHash;
use crate::{RArray, RBignum, RString, Result, Trace, Value, Vm, classes, id};
use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

static SEED: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

/// The hash of bytes, seeded for this process.
#[inline]
pub fn hash_bytes(bytes: &[u8]) -> u64 {
    let mut hasher = SEED.build_hasher();
    hasher.write(bytes);
    hasher.finish() >> 1
}

/// The hash of a word, seeded for this process.
#[inline(always)]
pub fn hash_word(word: u64) -> u64 {
    SEED.hash_one(word) >> 1
}

/// The hash of a key whose class cannot change it: an immediate, a Float, a Bignum or a plain String.
#[inline]
pub fn builtin_hash(key: Value) -> Option<u64> {
    if key.is_immediate() {
        Some(hash_word(key.bits()))
    } else if let Some(string) = key.cast::<RString>() {
        (key.dispatch_class() == classes::String.get()).then(|| hash_bytes(string.bytes()))
    } else if let Some(float) = key.as_float() {
        Some(hash_word(if float == 0.0 { Value::FLONUM_ZERO } else { float.to_bits() }))
    } else {
        key.cast::<RBignum>().map(|big| SEED.hash_one(big.get()) >> 1)
    }
}

/// Folds the hash of one more part into that of a whole.
#[inline(always)]
pub fn mix(state: u64, part: u64) -> u64 {
    SEED.hash_one((state, part)) >> 1
}

// Hashes have 63 bits and match the Fixnums one to one, so a key whose `#hash` returns that of another object is filed
// with it. The match scrambles, because a program's own `#hash` may vary in few bits.
const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;
const UNSCRAMBLE: u64 = 0xf1de_83e1_9937_733d;
const _: () = assert!(SCRAMBLE.wrapping_mul(UNSCRAMBLE) == 1);

/// A hash as `#hash` returns it.
#[inline(always)]
pub fn hash_code(hash: u64) -> Value {
    Value::fixnum(((hash ^ hash >> 32).wrapping_mul(UNSCRAMBLE) << 1) as i64 >> 1)
}

/// The inverse of [`hash_code`].
#[inline(always)]
fn hash_from_code(code: i64) -> u64 {
    let product = (code as u64).wrapping_mul(SCRAMBLE) << 1 >> 1;
    product ^ product >> 32
}

/// The hash of an Array, if every element has a [`builtin_hash`].
#[inline]
pub fn flat_array_hash(array: RArray) -> Option<u64> {
    let mut parts = array.elements().iter().map(|item| builtin_hash(*item));
    parts.try_fold(hash_word(array.len() as u64), |state, part| Some(mix(state, part?)))
}

/// As keys, 0.0 and -0.0 are the same.
#[inline]
pub(super) fn are_zeros(a: Value, b: Value) -> bool {
    a.as_float() == Some(0.0) && b.as_float() == Some(0.0)
}

impl Vm {
    /// What a Hash files `key` under.
    #[inline]
    pub fn hash_of(&mut self, key: Value) -> Result<u64> {
        builtin_hash(key).map_or_else(|| self.dispatch_hash(key), Ok)
    }

    fn dispatch_hash(&mut self, key: Value) -> Result<u64> {
        match key.dispatch_class().lookup(id!("hash")).map(|found| found.method()) {
            Some(method) if method.is_builtin && method.owner == classes::Kernel.get() => Ok(hash_word(key.bits())),
            Some(method) if method.is_builtin && method.owner == classes::String.get() => {
                Ok(hash_bytes(key.to::<RString>(self)?.bytes()))
            }
            Some(method)
                if method.is_builtin
                    && method.owner == classes::Array.get()
                    && let Some(hash) = key.cast().and_then(flat_array_hash) =>
            {
                Ok(hash)
            }
            _ => {
                let crate::convert::Integer(code) = self.call(key, id!("hash"), &[])?.to(self)?;
                Ok(code.as_fixnum().map(hash_from_code).or_else(|| builtin_hash(code)).unwrap_or_default())
            }
        }
    }

    /// `a.eql?(b)`, as Hash asks it: identical values are equal.
    #[inline]
    pub fn eql(&mut self, a: Value, b: Value) -> Result<bool> {
        if a == b || a.is_immediate() {
            return Ok(a == b);
        }
        match (a.cast::<RString>(), b.cast::<RString>()) {
            (Some(a), Some(b)) if a.dispatch_class() == classes::String.get() => Ok(a.equals(b)),
            _ if let (Some(x), Some(y)) = (a.cast::<RArray>(), b.cast::<RArray>())
                && x.elements() == y.elements()
                && a.dispatch_class().has_builtin(id!("eql?")) =>
            {
                Ok(true)
            }
            _ => Ok(self.call(a, id!("eql?"), &[b])?.is_truthy()),
        }
    }
}

pub(crate) fn trace(hash: Value) {
    let Some(hash) = hash.cast::<RHash>() else { return };
    let cell = hash.cell();
    // With no inline entries, the pointer to them lies past the cell, and perhaps in a stranger's buffer.
    if cell.capacity.get() > 0 {
        balas_gc::mark_buffer(cell.entries.get() as usize);
        balas_gc::mark_buffer(cell.index.get() as usize);
    }
    cell.default.trace();
    hash.entries().iter().filter(|entry| !entry.key.is_undef()).for_each(|entry| (entry.key, entry.value).trace());
}
