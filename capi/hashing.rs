//! Hash functions for C's own keys. They need no lock.

use std::ffi::c_void;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::fast::{FixedState, RandomState};

use crate::pointers::Chars;
use crate::st::StData;

pub(crate) static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_hash(bytes: Chars<c_void>, length: usize, seed: StData) -> StData {
    FixedState::with_seed(seed as u64).hash_one(bytes.first(length)) as StData
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memhash(bytes: Chars<c_void>, length: isize) -> StData {
    SEED.hash_one(bytes.first(length)) as StData
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_hash_start(hash: StData) -> StData {
    hash
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_start(hash: StData) -> StData {
    SEED.hash_one(hash) as StData
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_hash_uint(hash: StData, word: StData) -> StData {
    FixedState::default().hash_one((hash, word)) as StData
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_hash_uint32(hash: StData, word: u32) -> StData {
    rb_st_hash_uint(hash, word as StData)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_hash_end(hash: StData) -> StData {
    FixedState::default().hash_one(hash) as StData
}
