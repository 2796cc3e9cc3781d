//! A non-moving, generational collector with conservative roots. This crate knows no Ruby type.
//!
//! Memory comes in three [`Kind`]s. An *object* is traced by the client. A *buffer* (of words or bytes) has no header
//! and is kept by any pointer into it, so a borrowed slice keeps its own storage alive and sharing needs no owner.
//!
//! Invariant: between collections, a marked object that refers to an unmarked cell is in the gray list, or in its
//! overflow. Marks are sticky: a minor collection traces only the gray list and the roots, and a major one clears the
//! marks first.
//! The first word of an object has two bits that belong to this crate, [`CLEAN`] and [`UNPROTECTED`].
//!
//! Checked by [`set_stress`], which collects every few allocations and poisons what it frees, and by [`verify`].
//! Every function here must be called under the one lock that guards the heap.

mod heap;
mod large;
mod mark;
mod page;
mod policy;
mod verify;
mod watch;

pub use heap::*;
pub use mark::*;
pub use page::{Kind, MAX_CELL, SizeClass};
pub use verify::{is_verifying, set_verify_period, verify};
pub use watch::*;

/// The object is old and has not been written since it was traced: a store into it needs the barrier.
pub const CLEAN: u64 = 1 << 5;

/// The object is written without barriers, so every collection traces it again.
pub const UNPROTECTED: u64 = 1 << 9;
