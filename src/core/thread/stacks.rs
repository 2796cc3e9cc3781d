//! The stacks of threads, which are kept for reuse.

use std::cell::RefCell;
use std::sync::LazyLock;

use balas_machine::StackMemory;
use balas_machine::thread::NativeThread;
use balas_vm::prelude::*;
use balas_vm::{heap, shortage, stack_size};

/// Enough for any recursion to get as deep as in CRuby. Only the part that is used takes memory.
pub static STACK_SIZE: LazyLock<usize> = LazyLock::new(|| (20 << 20) + stack_size::requested_for("THREAD"));
const MOST_SPARE: usize = 16;

static SPARE: Locked<RefCell<Vec<StackMemory>>> = Locked::new(RefCell::new(Vec::new()));
/// Threads that are done with Ruby, and may not have left their stacks yet.
static ENDING: Locked<RefCell<Vec<NativeThread>>> = Locked::new(RefCell::new(Vec::new()));

fn reclaim() {
    for thread in ENDING.take() {
        match thread.reclaim() {
            Ok(stack) if SPARE.borrow().len() < MOST_SPARE => SPARE.borrow_mut().push(stack),
            Ok(_) => {}
            Err(thread) => ENDING.borrow_mut().push(thread),
        }
    }
}

pub fn take() -> Result<StackMemory> {
    reclaim();
    // A new thread that cannot allocate ends the process before it runs any code of ours.
    shortage::require_room(16 << 10)?;
    if let Some(stack) = SPARE.borrow_mut().pop() {
        return Ok(stack);
    }
    shortage::require_room(*STACK_SIZE + (1 << 20))?;
    StackMemory::new(*STACK_SIZE).map_err(cannot_create)
}

pub fn cannot_create(error: std::io::Error) -> Error {
    err!(ThreadError, "can't create Thread: {error}")
}

pub fn give_back(thread: NativeThread) {
    reclaim();
    ENDING.borrow_mut().push(thread);
}

#[init]
fn release_in_collections(_: &mut Vm) -> Result<()> {
    // As in CRuby, what the program later puts in `ENV` is for its children.
    LazyLock::force(&STACK_SIZE);
    heap::add_pruner(|| {
        reclaim();
        if heap::is_major_collection() {
            SPARE.take();
        }
    });
    Ok(())
}
