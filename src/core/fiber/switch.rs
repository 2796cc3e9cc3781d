//! Passing control from one fiber to another.

use std::cell::Cell;

use balas_vm::error::Jump;
use balas_vm::execution::{CURRENT, Execution};
use balas_vm::prelude::*;
use balas_vm::trace::{self, event};

use super::stack::PooledStack;
use super::{Fiber, RFiber, Status, current, storage};
use crate::thread;

/// What a fiber finds when it gets control.
#[derive(Clone, Copy)]
pub enum Message<'a> {
    /// The sender's stack keeps the values in place.
    Arguments(Args<'a>),
    Result(Result<Value>),
    /// An exception that gets its backtrace where it arrives.
    Raise(Value),
}

/// Nothing allocates between a store and the load that follows the switch.
static MESSAGE: Locked<Cell<Message>> = Locked::new(Cell::new(Message::Result(Ok(Value::NIL))));

impl Message<'_> {
    #[inline]
    fn open(self, vm: &mut Vm) -> Result<Value> {
        match self {
            Self::Arguments(args) => Ok(match args.values() {
                [] => Value::NIL,
                [only] => *only,
                values => RArray::from_slice(values).value(),
            }),
            Self::Result(result) => result,
            Self::Raise(exception) => Err(crate::exception::raise::start(vm, exception, 0)),
        }
    }
}

/// A fiber of the current thread that will run `body`.
pub fn new(body: RProc) -> RFiber {
    let fiber = Data::new(classes::Fiber.get(), Fiber::default());
    initialize(fiber, body);
    fiber
}

pub(super) fn initialize(fiber: RFiber, body: RProc) {
    fiber.thread.set(Some(thread::current()));
    fiber.body.set(Some(body));
    storage::inherit(fiber);
}

/// Checks that `target` can run, and gives it a stack if this is its first time.
#[inline]
fn prepare(target: RFiber) -> Result<()> {
    if target.thread()? != thread::current() {
        raise!(FiberError, "fiber called across threads");
    }
    match target.status.get() {
        Status::Terminated => raise!(FiberError, "dead fiber called"),
        Status::Created => {
            let mut stack = PooledStack::take()?;
            target.saved.execution.copy_from(&Execution::for_stack(stack.memory().bounds()));
            target.saved.top.set(stack.memory().prepare(entry));
            target.stack.set(Some(stack));
        }
        _ => {}
    }
    Ok(())
}

/// Makes a prepared fiber the running one, and leaves this stack's pointer in `top`.
#[inline]
fn jump(top: &Cell<usize>, target: RFiber, message: Message) {
    // SAFETY: only the lifetime changes, and the sender cannot return before the target has read it.
    MESSAGE.set(unsafe { std::mem::transmute::<Message, Message<'static>>(message) });
    let thread = thread::current();
    thread.previous_fiber.set(Some(thread.fiber.replace(target)));
    target.status.set(Status::Resumed);
    target.saved.execution.install();
    // SAFETY: the target is suspended, and no longer counts as such.
    unsafe { balas_machine::switch_stack(top.as_ptr(), target.saved.top.replace(0)) };
}

#[inline]
fn switch(vm: &mut Vm, this: RFiber, target: RFiber, message: Message) -> Result<Value> {
    this.status.set(Status::Suspended);
    this.saved.execution.copy_from(&CURRENT);
    this.value().remember();
    jump(&this.saved.top, target, message);
    let received = MESSAGE.get().open(vm);
    thread::current().previous_fiber.take();
    trace::fire(vm, event::FIBER_SWITCH, Value::NIL).and(received)
}

extern "C" fn entry() -> ! {
    // SAFETY: a fiber runs only in the thread that holds the lock.
    let (vm, this) = (unsafe { Vm::assume_locked() }, current());
    let result = match (MESSAGE.get(), this.body.get()) {
        // The sender may run again while these are in use.
        (Message::Arguments(args), Some(body)) => {
            let values = Values::from_slice(args.values());
            thread::current().previous_fiber.take();
            trace::fire(vm, event::FIBER_SWITCH, Value::NIL)
                .and_then(|()| super::run_body(vm, body, &args.with_values(&values)))
        }
        (other, _) => other.open(vm),
    };
    let is_own_kill = this.is_killed.get() && matches!(result.map_err(Error::as_jump), Err(Some(Jump::Kill)));
    let target = take_resumer(this).unwrap_or_else(|| {
        let thread = thread::current();
        let is_waiting = |fiber: &RFiber| fiber.status.get() == Status::Suspended && !fiber.is_yielding.get();
        let root = thread.forking_fiber.get().filter(is_waiting).unwrap_or(thread.root_fiber);
        std::iter::successors(Some(root), |fiber| fiber.resumed.get()).last().unwrap_or(root)
    });
    this.abandon();
    drop(this.stack.take());
    jump(&Cell::new(0), target, Message::Result(if is_own_kill { Ok(Value::NIL) } else { result }));
    unreachable!("nothing switches to a fiber that has ended")
}

#[inline]
fn take_resumer(fiber: RFiber) -> Option<RFiber> {
    fiber.resumer.take().inspect(|resumer| resumer.resumed.set(None))
}

#[inline]
fn resume_with(vm: &mut Vm, target: RFiber, message: Message) -> Result<Value> {
    let this = current();
    match target.status.get() {
        Status::Terminated => raise!(FiberError, "attempt to resume a terminated fiber"),
        _ if target == this => raise!(FiberError, "attempt to resume the current fiber"),
        _ if target.resumer.get().is_some() => raise!(FiberError, "attempt to resume a resumed fiber (double resume)"),
        _ if target.resumed.get().is_some() => raise!(FiberError, "attempt to resume a resuming fiber"),
        Status::Suspended if !target.is_yielding.get() => raise!(FiberError, "attempt to resume a transferring fiber"),
        _ => prepare(target)?,
    }
    this.resumed.set(Some(target));
    target.resumer.set(Some(this));
    target.value().wrote(this.value());
    target.is_yielding.set(false);
    switch(vm, this, target, message)
}

#[method(Fiber)]
pub fn resume(vm: &mut Vm, fiber: RFiber, args: Args) -> Result<Value> {
    resume_with(vm, fiber, Message::Arguments(args.with_block(Block::NONE)))
}

/// `Fiber.yield(value)`.
pub fn suspend(vm: &mut Vm, value: Value) -> Result<Value> {
    yield_values(vm, Value::NIL, &[value])
}

#[method(Fiber, "yield", singleton)]
pub fn yield_values(vm: &mut Vm, _: Value, values: &[Value]) -> Result<Value> {
    let this = current();
    this.check_unpinned()?;
    let Some(target) = take_resumer(this) else { raise!(FiberError, "attempt to yield on a not resumed fiber") };
    this.is_yielding.set(true);
    switch(vm, this, target, Message::Arguments(Args::new(values)))
}

fn transfer_with(vm: &mut Vm, target: RFiber, message: Message) -> Result<Value> {
    if target.resumed.get().is_some() {
        raise!(FiberError, "attempt to transfer to a resuming fiber");
    } else if target.is_yielding.get() {
        raise!(FiberError, "attempt to transfer to a yielding fiber");
    } else if target == current() {
        return message.open(vm);
    }
    current().check_unpinned()?;
    if super::foreign::is_in_moved_callback() {
        return Err(super::foreign::crossing_error());
    }
    prepare(target)?;
    switch(vm, current(), target, message)
}

#[method(Fiber)]
pub fn transfer(vm: &mut Vm, fiber: RFiber, args: Args) -> Result<Value> {
    transfer_with(vm, fiber, Message::Arguments(args.with_block(Block::NONE)))
}

/// Makes the fiber fail where it is waiting.
fn interrupt(vm: &mut Vm, fiber: RFiber, message: Message) -> Result<Value> {
    if fiber.thread()? != thread::current() {
        raise!(FiberError, "fiber called across threads");
    }
    let target = std::iter::successors(Some(fiber), |fiber| fiber.resumed.get()).last().unwrap_or(fiber);
    match target.status.get() {
        Status::Created => raise!(FiberError, "cannot raise exception on unborn fiber"),
        Status::Terminated => raise!(FiberError, "dead fiber called"),
        _ if target.is_yielding.get() => resume_with(vm, target, message),
        _ => transfer_with(vm, target, message),
    }
}

#[method(Fiber)]
pub fn raise(vm: &mut Vm, fiber: RFiber, args: Args) -> Result<Value> {
    let exception = crate::exception::raise::for_another_stack(vm, args)?;
    interrupt(vm, fiber, Message::Raise(exception))
}

#[method(Fiber)]
pub fn kill(vm: &mut Vm, fiber: RFiber) -> Result<RFiber> {
    if fiber.is_alive() && fiber.thread()? != thread::current() {
        raise!(FiberError, "Attempt to kill a fiber belonging to another thread");
    }
    match fiber.status.get() {
        Status::Created => fiber.abandon(),
        Status::Terminated => {}
        _ if fiber.is_killed.replace(true) => {}
        _ => _ = interrupt(vm, fiber, Message::Result(Err(Error::jump(Jump::Kill))))?,
    }
    Ok(fiber)
}
