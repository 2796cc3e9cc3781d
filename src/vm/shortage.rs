//! Running out of memory.
//!
//! A large allocation whose size a program chose fails with NoMemoryError. Any other draws on the reserve, and the
//! error comes at the next poll, unless a collection has freed enough or another NoMemoryError has come by then. Native
//! code that builds a long Array does not poll, so `push` asks too.

use balas_machine::reserve;

use crate::error::no_memory;
use crate::execution::request_interrupt;
use crate::symbol::Named;
use crate::{RArray, RString, Result, Symbol, Value, heap};

pub(crate) fn start() {
    reserve::start(request_interrupt);
    heap::add_pruner(|| {
        if heap::is_major_collection() && !reserve::is_full() {
            request_interrupt();
        }
    });
}

/// Raises if the reserve has been used, and memory is still short.
#[inline(always)]
pub(crate) fn check() -> Result<()> {
    #[cold]
    fn recover() -> Result<()> {
        balas_gc::make_room();
        if reserve::refill() { Ok(()) } else { Err(no_memory()) }
    }
    if reserve::is_tapped() { recover() } else { Ok(()) }
}

/// As [`check`]; and takes back the reserve once the program has let go of enough.
pub(crate) fn poll() -> Result<()> {
    if !reserve::is_tapped() && !reserve::is_full() {
        balas_gc::unmap_free_memory();
        reserve::refill();
    }
    check()
}

/// Raises unless `size` bytes are free. It comes before code that would abort for want of more than the reserve holds,
/// or that does not allocate through Rust. It may collect.
pub fn require_room(size: usize) -> Result<()> {
    let has_room = reserve::has_room(size) || {
        balas_gc::make_room();
        reserve::has_room(size)
    };
    if has_room { Ok(()) } else { Err(no_memory()) }
}

/// As [`require_room`], but free of cost for a size that the reserve covers.
#[inline(always)]
pub fn before_using(size: usize) -> Result<()> {
    if size < reserve::SMALL { Ok(()) } else { require_room(size) }
}

/// Before a method copies its receiver or arguments by means that cannot fail.
#[inline]
pub fn before_copying(receiver: Value, arguments: &[Value]) -> Result<()> {
    /// A growing `Vec`, and the object that is made of it.
    const COPIES: usize = 3;
    let size_of = |value: &Value| match (value.cast::<RString>(), value.cast::<RArray>()) {
        (Some(string), _) => string.len(),
        (_, Some(array)) => array.len() * size_of::<Value>(),
        _ => value.cast::<Symbol>().map_or(0, |symbol| symbol.bytes().len()),
    };
    before_using((size_of(&receiver) + arguments.iter().map(size_of).sum::<usize>()) * COPIES)
}
