//! Making a Fiber, and asking about one.

use balas_vm::prelude::*;

use super::{Fiber, RFiber, Status, current, storage, switch};
use crate::exception::backtrace::{Form, Selection};

#[init]
fn define_allocator(_: &mut Vm) -> Result<()> {
    classes::Fiber.get().set_allocator(Allocator::Native(|_, class| Ok(Data::new(class, Fiber::default()).value())));
    Ok(())
}

#[method(Fiber, private)]
fn initialize(vm: &mut Vm, fiber: RFiber, extra: &[Value], keywords: Keywords, block: Block) -> Result<()> {
    let [blocking, given] = keywords.only(vm, [id!("blocking"), id!("storage")])?;
    // CRuby looks at the other arguments only when there are keywords, and programs pass some as to Thread.new.
    if !extra.is_empty() && blocking.or(given).is_some() {
        return Err(balas_vm::error::arity_error(extra.len(), 0, 0));
    }
    if fiber.thread.get().is_some() {
        raise!(RuntimeError, "cannot initialize twice");
    }
    switch::initialize(fiber, crate::proc::required(block)?);
    fiber.is_blocking.set(blocking.is_some_and(Value::is_truthy));
    given.filter(|given| *given != Value::TRUE).map_or(Ok(()), |given| storage::replace(fiber, given))
}

#[method(Fiber, "current", singleton)]
fn current_fiber(_: Value) -> RFiber {
    current()
}

#[method(Fiber, "alive?")]
fn is_alive(fiber: RFiber) -> Result<bool> {
    fiber.thread().map(|_| fiber.is_alive())
}

#[method(Fiber, "blocking?")]
fn is_blocking(fiber: RFiber) -> bool {
    fiber.is_blocking.get()
}

#[method(Fiber, "blocking?", singleton)]
fn blocking_level(_: Value) -> Value {
    if current().is_blocking.get() { Value::fixnum(1) } else { Value::FALSE }
}

#[method(Fiber, singleton)]
fn blocking(vm: &mut Vm, _: Value, block: Block) -> Result<Value> {
    let fiber = current();
    let was_blocking = fiber.is_blocking.replace(true);
    let result = block.call(vm, &[fiber.value()]);
    fiber.is_blocking.set(was_blocking);
    result
}

#[method(Fiber, "inspect", "to_s")]
fn inspect(fiber: RFiber) -> String {
    let status = match fiber.status.get() {
        Status::Created => "created",
        Status::Resumed => "resumed",
        Status::Suspended if fiber.resumed.get().is_some() => "suspended by resuming",
        Status::Suspended => "suspended",
        Status::Terminated => "terminated",
    };
    let place = fiber.body.get().and_then(crate::proc::source_location).map(|(path, line)| format!(" {path}:{line}"));
    format!("#<{}:{:#018x}{} ({status})>", fiber.value().class(), fiber.value().bits(), place.unwrap_or_default())
}

fn frames(
    vm: &mut Vm,
    fiber: RFiber,
    form: Form,
    start: Option<Value>,
    length: Option<Value>,
) -> Result<Option<RArray>> {
    let selection = Selection::parse(vm, start.unwrap_or(Value::fixnum(0)), length)?;
    Ok(match super::execution(fiber) {
        // SAFETY: it is running or suspended, and nothing runs during the capture.
        Some(stack) => unsafe { selection.capture(stack, 0) }.map(|captured| form.present(captured)),
        None => fiber.is_alive().then(RArray::new),
    })
}

#[method(Fiber)]
fn backtrace(vm: &mut Vm, fiber: RFiber, start: Option<Value>, length: Option<Value>) -> Result<Option<RArray>> {
    frames(vm, fiber, Form::Lines, start, length)
}

#[method(Fiber)]
fn backtrace_locations(
    vm: &mut Vm,
    fiber: RFiber,
    start: Option<Value>,
    length: Option<Value>,
) -> Result<Option<RArray>> {
    frames(vm, fiber, Form::Locations, start, length)
}

#[method(Thread, "backtrace")]
fn thread_backtrace(
    vm: &mut Vm,
    thread: crate::thread::RThread,
    start: Option<Value>,
    length: Option<Value>,
) -> Result<Option<RArray>> {
    backtrace(vm, thread.fiber.get(), start, length)
}

#[method(Thread, "backtrace_locations")]
fn thread_locations(
    vm: &mut Vm,
    thread: crate::thread::RThread,
    start: Option<Value>,
    length: Option<Value>,
) -> Result<Option<RArray>> {
    backtrace_locations(vm, thread.fiber.get(), start, length)
}
