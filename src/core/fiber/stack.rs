//! The pool of fiber stacks.

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;

use balas_gc::Collection;
use balas_machine::{StackMemory, reserve};
use balas_vm::prelude::*;

/// Enough for any recursion to get as deep as in CRuby. Only the part that is used takes memory.
static SIZE: LazyLock<usize> = LazyLock::new(|| (2560 << 10) + balas_vm::stack_size::requested_for("FIBER"));
/// About what a fiber touches, which is what it counts as towards the next collection.
const TYPICAL_USE: usize = 16 << 10;
/// Beyond this many, each major collection halves the pool.
const KEPT: usize = 256;
/// A process may have about 65,000 mappings, and a stack takes two.
const COLLECTION_STEP: usize = 4096;

static POOL: Locked<RefCell<Vec<StackMemory>>> = Locked::new(RefCell::new(Vec::new()));
static IN_USE: Locked<Cell<usize>> = Locked::new(Cell::new(0));
/// With this many in use, abandoned fibers must give theirs back before another is mapped.
static COLLECT_AT: Locked<Cell<usize>> = Locked::new(Cell::new(COLLECTION_STEP));

/// A stack that returns to the pool when dropped. It stays mapped while it is the last one there, so its own fiber may drop it.
pub struct PooledStack(Option<StackMemory>);

impl PooledStack {
    pub fn take() -> Result<Self> {
        if IN_USE.get() >= COLLECT_AT.get() {
            balas_gc::collect(Collection::Major);
            COLLECT_AT.set(IN_USE.get() + COLLECTION_STEP);
        }
        let pooled = POOL.borrow_mut().pop();
        let memory =
            pooled.map_or_else(|| StackMemory::new(*SIZE).inspect(|_| balas_gc::note_external(TYPICAL_USE)), Ok);
        let memory = memory.or_else(|error| {
            balas_gc::collect(Collection::Major);
            POOL.borrow_mut().pop().ok_or(error)
        });
        let memory = memory.map_err(|error| err!(FiberError, "can't allocate fiber stack: {error}"))?;
        IN_USE.set(IN_USE.get() + 1);
        Ok(Self(Some(memory)))
    }

    pub fn memory(&mut self) -> &mut StackMemory {
        self.0.as_mut().expect("only dropping takes it")
    }
}

impl Drop for PooledStack {
    fn drop(&mut self) {
        let mut pool = POOL.borrow_mut();
        if reserve::is_tapped() {
            pool.clear();
        }
        pool.extend(self.0.take());
        IN_USE.set(IN_USE.get() - 1);
    }
}

/// The last stack may still be running, so the pool keeps that one even when memory is short.
#[init]
fn shrink_in_collections(_: &mut Vm) -> Result<()> {
    LazyLock::force(&SIZE);
    balas_vm::heap::add_pruner(|| {
        let mut pool = POOL.borrow_mut();
        let surplus = match pool.len() {
            count if reserve::is_tapped() => count.saturating_sub(1),
            count if balas_vm::heap::is_major_collection() => count.saturating_sub(KEPT).div_ceil(2),
            _ => 0,
        };
        pool.drain(..surplus);
    });
    Ok(())
}
