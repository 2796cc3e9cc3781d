//! The pool of fiber stacks.

use std::cell::{Cell, RefCell};

use balas_gc::Collection;
use balas_machine::{StackMemory, reserve};
use balas_vm::prelude::*;

/// Enough for any recursion to get as deep as in CRuby. Only the part that is used takes memory.
const SIZE: usize = 2560 << 10;
/// About what a fiber touches, which is what it counts as towards the next collection.
const TYPICAL_USE: usize = 16 << 10;
const POOL_LIMIT: usize = 256;
/// A process may have about 65,000 mappings, and a stack takes two.
const COLLECTION_STEP: usize = 4096;

static POOL: Locked<RefCell<Vec<StackMemory>>> = Locked::new(RefCell::new(Vec::new()));
static IN_USE: Locked<Cell<usize>> = Locked::new(Cell::new(0));
/// With this many in use, abandoned fibers must give theirs back before another is mapped.
static COLLECT_AT: Locked<Cell<usize>> = Locked::new(Cell::new(COLLECTION_STEP));

/// A stack that returns to the pool when dropped. It stays mapped until another one does, so its own fiber may drop it.
pub struct PooledStack(Option<StackMemory>);

impl PooledStack {
    pub fn take() -> Result<Self> {
        if IN_USE.get() >= COLLECT_AT.get() {
            balas_gc::collect(Collection::Major);
            COLLECT_AT.set(IN_USE.get() + COLLECTION_STEP);
        }
        let pooled = POOL.borrow_mut().pop();
        let memory =
            pooled.map_or_else(|| StackMemory::new(SIZE).inspect(|_| balas_gc::note_external(TYPICAL_USE)), Ok);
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
        pool.truncate(if reserve::is_tapped() { 0 } else { POOL_LIMIT - 1 });
        pool.extend(self.0.take());
        IN_USE.set(IN_USE.get() - 1);
    }
}

/// When memory is short, the pool keeps only the stack that may still be running.
#[init]
fn yield_to_shortage(_: &mut Vm) -> Result<()> {
    balas_vm::heap::add_pruner(|| {
        if reserve::is_tapped() {
            let mut pool = POOL.borrow_mut();
            *pool = pool.pop().into_iter().collect();
        }
    });
    Ok(())
}
