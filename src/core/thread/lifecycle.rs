//! How threads start and end.

use std::cell::Cell;

use balas_machine::thread::Running;
use balas_vm::error::Jump;
use balas_vm::execution::{CURRENT, Execution};
use balas_vm::prelude::*;
use balas_vm::trace::{self, event};

use super::methods::ABORT_ON_EXCEPTION;
use super::wait::{self, Until};
use super::{
    LIVING, RThread, Status, Thread, current, events, group, interrupts, lock, main, mutex, send, stacks, unlocked,
};
use crate::exception::{report_uncaught, write_error};
use crate::fiber;

static IS_SHUTTING_DOWN: Locked<Cell<bool>> = Locked::new(Cell::new(false));

/// What a new native thread starts with. It reads the values only once it has the lock.
struct Launch {
    thread: RThread,
    has_keywords: bool,
    ticket: std::sync::mpsc::Receiver<u32>,
}

// SAFETY: see above.
unsafe impl Send for Launch {}

/// Starts an allocated thread.
fn launch(thread: RThread, body: RProc, args: &Args) -> Result<RThread> {
    let parent = current();
    if parent.group.get().non_nil().is_some_and(Value::is_frozen) {
        raise!(ThreadError, "can't start a new thread (frozen thread group)");
    } else if IS_SHUTTING_DOWN.get() {
        raise!(ThreadError, "can't alloc thread");
    }
    let stack = stacks::take()?;
    thread.body.set(Some(body));
    // It holds the arguments until it has a result.
    thread.value.set(RArray::try_from_slice(args.values())?.value());
    thread.group.set(group::of(parent));
    thread.priority.set(parent.priority.get());
    thread.masks.replace(parent.masks.borrow().clone());
    thread.ractor.set(parent.ractor.get());
    fiber::storage::inherit(thread.root_fiber);
    // Its place in the line is taken here, so that threads begin in the order they were made.
    let (sender, ticket) = std::sync::mpsc::sync_channel(1);
    let launch = Launch { thread, has_keywords: args.has_keywords, ticket };
    balas_machine::thread::spawn(stack, move |native| launch.run(native)).map_err(stacks::cannot_create)?;
    events::fire(events::STARTED, thread);
    events::fire(events::READY, thread);
    _ = sender.send(lock::take_ticket());
    thread.status.set(Status::Runnable);
    LIVING.with(|living| living.push(thread));
    Ok(thread)
}

impl Launch {
    fn run(self, native: Running) {
        let Ok(ticket) = self.ticket.recv() else { return };
        lock::wait_for_turn(ticket);
        Execution::for_stack(native.bounds()).install();
        // SAFETY: it has just got the lock.
        let (vm, thread) = (unsafe { Vm::assume_locked() }, self.thread);
        thread.waker.attach();
        unlocked::take_over(thread);
        super::methods::show_name(thread);
        let arguments = Values::hide(thread.value.take().cast().unwrap_or_default());
        let args = Args::new(&arguments).with_keywords(self.has_keywords);
        let result = vm
            .primitive(id!("guard_c_stack"), &[])
            .and_then(|_| trace::fire(vm, event::THREAD_BEGIN, thread.value()))
            .and_then(|()| thread.body.get().map_or(Ok(Value::NIL), |body| fiber::run_body(vm, body, &args)));
        let result = trace::fire(vm, event::THREAD_END, thread.value()).and(result);
        // A scheduler looks at `$!` to tell whether it should finish its fibers or stop them.
        result.err().and_then(Error::exception).into_iter().for_each(|exception| vm.set_errinfo(exception));
        let result = fiber::scheduler::close(vm).and(result);
        if thread == main() {
            // It called `fork`, and this is the child.
            std::process::exit(crate::cli::cleanup(vm, result.map(drop)));
        }
        conclude(vm, thread, result);
        thread.waker.detach();
        events::fire(events::SUSPENDED, thread);
        events::fire(events::EXITED, thread);
        stacks::give_back(native.finish());
        unlocked::step_down(None);
    }
}

pub(super) fn conclude(vm: &mut Vm, thread: RThread, result: Result<Value>) {
    thread.is_dying.set(true);
    thread.pending.take();
    match result.map_err(Error::exception) {
        Ok(value) => thread.value.set(value),
        Err(Some(exception)) => {
            thread.exception.set(exception);
            let is_exit = exception.is_a(classes::SystemExit.get());
            if thread.reports_on_exception.get() && !is_exit {
                let heading = format!(
                    "{} terminated with exception (report_on_exception is true):\n",
                    super::describe(thread, "run")
                );
                _ = write_error(vm, RString::utf8(heading));
                report_uncaught(vm, Error::from_value(exception));
            }
            if is_exit
                || thread.aborts_on_exception.get()
                || ABORT_ON_EXCEPTION.get()
                || crate::kernel::globals::DEBUG.get().is_truthy()
            {
                let heir = Some(super::main_for(thread)).filter(|heir| *heir != thread);
                heir.into_iter().for_each(|heir| send(heir, Error::from_value(exception)));
            }
        }
        Err(None) => {}
    }
    // Waking a scheduler's fiber runs Ruby code, so this thread stays among the living until that is done.
    while mutex::release_one(vm, thread) {}
    thread.has_finished.set(true);
    _ = thread.joiners.wake_all(vm, thread.value());
    bury(thread);
    LIVING.with(|living| living.retain(|other| *other != thread));
    CURRENT.errinfo.take();
    wait::check_deadlock();
}

fn bury(thread: RThread) {
    thread.has_finished.set(true);
    thread.status.set(Status::Dead);
    thread.fiber.get().abandon();
    thread.root_fiber.abandon();
}

/// A new running thread, as `Thread.start` makes.
pub fn spawn(class: RClass, body: RProc, args: &Args) -> Result<RThread> {
    launch(Thread::allocate(class), body, args)
}

#[method(Thread, "start", "fork", singleton)]
fn start(class: RClass, args: Args) -> Result<RThread> {
    spawn(class, crate::proc::required(args.block)?, &args)
}

#[method(Thread, singleton)]
fn new(vm: &mut Vm, class: RClass, args: Args) -> Result<RThread> {
    let thread = Thread::allocate(class);
    vm.call_with(thread.value(), id!("initialize"), &args)?;
    if thread.status.get() == Status::New {
        raise!(ThreadError, "uninitialized thread - check '{class}#initialize'");
    }
    Ok(thread)
}

#[method(Thread, private)]
fn initialize(thread: RThread, args: Args) -> Result<RThread> {
    let Some(body) = args.block.proc() else { raise!(ThreadError, "must be called with a block") };
    if thread.status.get() != Status::New {
        let place =
            thread.body.get().and_then(crate::proc::source_location).map(|(path, line)| format!(" - {path}:{line}"));
        raise!(ThreadError, "already initialized thread{}", place.unwrap_or_default());
    }
    launch(thread, body, &args)
}

#[method(Thread, "kill", "terminate", "exit")]
pub fn kill(thread: RThread) -> Result<RThread> {
    match thread {
        _ if thread.is_dying.get() || !thread.is_alive() => {}
        _ if thread == main() && thread == current() => return Err(crate::kernel::exit::system_exit(0, "exit")),
        _ if thread == main() => send(thread, crate::kernel::exit::system_exit(0, "exit")),
        _ if thread == current() => return Err(interrupts::start_dying(thread)),
        _ => send(thread, Error::jump(Jump::Kill)),
    }
    Ok(thread)
}

#[method(Thread)]
pub fn join(vm: &mut Vm, thread: RThread, limit: Option<Value>) -> Result<Option<RThread>> {
    if thread == current() {
        raise!(ThreadError, "Target thread must not be current thread");
    } else if thread == main() {
        raise!(ThreadError, "Target thread must not be main thread");
    }
    let seconds = limit.and_then(Value::non_nil).map(|limit| limit.to(vm)).transpose()?;
    let until = Until::after_seconds(seconds);
    while !thread.has_finished.get() {
        if until.has_passed() {
            return Ok(None);
        }
        thread.joiners.wait(vm, thread.value(), until)?;
    }
    thread.exception.get().non_nil().map_or(Ok(Some(thread)), |exception| Err(Error::from_value(exception)))
}

#[method(Thread)]
fn value(vm: &mut Vm, thread: RThread) -> Result<Value> {
    join(vm, thread, None).map(|_| thread.value.get())
}

/// Makes the calling thread the only one, in the child of a `fork`.
pub fn after_fork(vm: &mut Vm) {
    let (this, threads) = (current(), super::living());
    lock::forget_waiters();
    events::forget_readers();
    super::become_only_thread(this);
    this.scheduler.take();
    this.forking_fiber.set(Some(this.fiber.get()));
    this.value().remember();
    let others = || threads.iter().filter_map(|thread| thread.cast::<RThread>()).filter(|thread| *thread != this);
    for thread in others() {
        bury(thread);
        thread.value.take();
    }
    others().for_each(|thread| while mutex::release_one(vm, thread) {});
}

/// Kills every other thread, and waits for it to run its `ensure` clauses.
pub fn shut_down(vm: &mut Vm) {
    IS_SHUTTING_DOWN.set(true);
    let others = super::living();
    let others = || others.iter().filter_map(|thread| thread.cast::<RThread>()).filter(|thread| *thread != current());
    others().for_each(|thread| send(thread, Error::jump(Jump::Kill)));
    for thread in others() {
        while thread.is_alive() {
            // An error here, such as Interrupt, is a reason to hurry them.
            if thread.joiners.wait(vm, thread.value(), Until::after_seconds(Some(1.0))).is_err() {
                others().for_each(|thread| send(thread, Error::jump(Jump::Kill)));
            }
        }
    }
    IS_SHUTTING_DOWN.set(false);
}
