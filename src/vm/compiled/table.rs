//! The exits by number.
//!
//! Invariant: an entry never moves, so a signal handler may look up the exit of a live frame while others are added.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use super::Exit;
use crate::Locked;

const CHUNK: usize = 1 << 14;

type Entry = Cell<Option<NonNull<Exit>>>;

static CHUNKS: Locked<[Cell<Option<&[Entry; CHUNK]>>; (1 << 32) / CHUNK]> = Locked::new([const { Cell::new(None) }; _]);
static COUNT: Locked<Cell<u32>> = Locked::new(Cell::new(0));
static FREE: Locked<RefCell<Vec<u32>>> = Locked::new(RefCell::new(Vec::new()));

#[inline(always)]
fn entry(number: u32) -> &'static Entry {
    &CHUNKS[number as usize / CHUNK].get().expect("a reserved number")[number as usize % CHUNK]
}

/// Whether anything was ever compiled.
pub(crate) fn has_exits() -> bool {
    COUNT.get() != 0
}

pub fn reserve_exit_number() -> u32 {
    FREE.borrow_mut().pop().unwrap_or_else(|| {
        let number = COUNT.replace(COUNT.get() + 1);
        if (number as usize).is_multiple_of(CHUNK) {
            let entries: &[Entry] = vec![Cell::new(None); CHUNK].leak();
            CHUNKS[number as usize / CHUNK].set(entries.first_chunk());
        }
        number
    })
}

/// The JIT keeps the values in it alive.
pub fn register_exit(number: u32, exit: Exit) {
    entry(number).set(Some(Box::leak(Box::new(exit)).into()));
}

/// # Safety
/// No frame of the exit's unit is on any stack, and there will be no more.
pub unsafe fn remove_exit(number: u32) {
    // SAFETY: it was boxed, and the caller promises that nothing uses it.
    drop(entry(number).take().map(|exit| unsafe { Box::from_raw(exit.as_ptr()) }));
    FREE.borrow_mut().push(number);
}

/// The exit lives as long as the frame that names it.
#[inline(always)]
pub(super) fn exit_numbered<'a>(number: u32) -> &'a Exit {
    // SAFETY: it is removed only when no frame needs it.
    unsafe { entry(number).get().expect("a running unit's exit").as_ref() }
}
