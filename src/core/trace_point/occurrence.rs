//! The event that a thread is handling, and the methods of TracePoint that describe it.

use balas_vm::backtrace::is_shown;
use balas_vm::code::RCode;
use balas_vm::frame::FrameRef;
use balas_vm::prelude::*;
use balas_vm::trace::event;

use super::{NAMES, TracePoint, current_thread, internal};
use crate::binding::Binding;
use crate::proc::signature::Signature;

const NATIVE: u32 = event::C_CALL | event::C_RETURN;
const RETURNS: u32 = event::RETURN | event::B_RETURN | event::C_RETURN;
const CALLS: u32 = event::CALL | event::B_CALL | event::C_CALL;

#[derive(Clone, Copy, Trace)]
pub struct Occurrence {
    pub event: u32,
    /// What is returned, raised, compiled, allocated or freed.
    pub value: Value,
    receiver: Value,
    context: Option<Context>,
    code: Option<RCode>,
    pub path: Option<RString>,
    pub line: i32,
    /// How many frames the stack has, up to and including the event's own.
    depth: usize,
}

/// The threads that are inside a handler. Their own events go unreported.
static HANDLING: Root<Vec<(Value, Option<Occurrence>)>> = Root::new(Vec::new());

pub(super) fn current(thread: Value) -> Option<Occurrence> {
    internal::IN_PROGRESS.get().or_else(|| HANDLING.with(|all| all.iter().rfind(|(other, _)| *other == thread)?.1))
}

pub(super) fn during<R>(thread: Value, occurrence: Option<Occurrence>, body: impl FnOnce() -> R) -> R {
    HANDLING.with(|all| all.push((thread, occurrence)));
    let result = body();
    HANDLING.with(|all| all.iter().rposition(|(other, _)| *other == thread).map(|at| all.remove(at)));
    result
}

impl Occurrence {
    /// `None` for the calls of TracePoint's own methods.
    pub(super) fn here(vm: &mut Vm, event: u32, value: Value) -> Option<Self> {
        let frame = if event & NATIVE != 0 { vm.frame() } else { vm.caller_frame() };
        let receiver = frame.map_or(Value::NIL, FrameRef::receiver);
        if event & NATIVE != 0 && receiver.is::<TracePoint>() {
            return None;
        }
        let (position, context) = (vm.source_position(), frame.map(FrameRef::context));
        Some(Self {
            event,
            value,
            receiver: if event & (event::THREAD_BEGIN | event::THREAD_END) != 0 { value } else { receiver },
            context,
            code: frame.and_then(FrameRef::code),
            path: position.map(|(path, _)| path),
            line: position.map_or(0, |(_, line)| line),
            depth: std::iter::successors(frame, |frame| frame.caller()).count(),
        })
    }

    /// A collection may begin where the frames cannot be read, so its events have none.
    pub(super) fn internal(event: u32, value: Value) -> Self {
        let mut occurrence =
            Self { event, value, receiver: Value::NIL, context: None, code: None, path: None, line: 0, depth: 0 };
        if balas_gc::running().is_none() {
            // SAFETY: only the lock's holder allocates.
            let vm = unsafe { Vm::assume_locked() };
            if let Some(frame) = vm.frames().find(|frame| is_shown(*frame)) {
                (occurrence.receiver, occurrence.context) = (frame.receiver(), Some(frame.context()));
            }
            if let Some((path, line)) = vm.source_position() {
                (occurrence.path, occurrence.line) = (Some(path), line);
            }
        }
        occurrence
    }

    pub fn method(self) -> Option<Method> {
        Some(self.context?.found?.method)
    }

    fn name(self) -> &'static str {
        NAMES.iter().find(|(_, bits)| *bits == self.event).map_or("unknown", |(name, _)| name)
    }
}

/// The event in progress, which must be one of `events`.
fn one_of(events: u32) -> Result<Occurrence> {
    match current(current_thread()) {
        Some(occurrence) if occurrence.event & events != 0 => Ok(occurrence),
        Some(_) => raise!(RuntimeError, "not supported by this event"),
        None => raise!(RuntimeError, "access from outside"),
    }
}

/// The event that the current thread is handling.
pub fn any() -> Result<Occurrence> {
    one_of(u32::MAX)
}

/// The object of an internal event.
pub fn object() -> Result<Value> {
    Ok(one_of(event::NEW_OBJECT | event::FREE_OBJECT)?.value)
}

#[method(TracePoint, "event")]
pub fn event_name(_: Value) -> Result<Id> {
    Ok(balas_vm::symbol::intern(any()?.name()))
}

#[method(TracePoint)]
pub fn lineno(_: Value) -> Result<i32> {
    Ok(any()?.line)
}

#[method(TracePoint)]
pub fn path(_: Value) -> Result<Option<RString>> {
    Ok(any()?.path)
}

#[method(TracePoint, "self")]
pub fn receiver(_: Value) -> Result<Value> {
    Ok(any()?.receiver)
}

#[method(TracePoint)]
pub fn method_id(_: Value) -> Result<Option<Id>> {
    Ok(any()?.method().map(|method| method.original_name))
}

#[method(TracePoint)]
pub fn callee_id(_: Value) -> Result<Option<Id>> {
    Ok(any()?.method().map(|method| method.name))
}

#[method(TracePoint)]
pub fn defined_class(_: Value) -> Result<Option<RClass>> {
    Ok(any()?.method().map(|method| method.original_owner))
}

fn event_frame<'a>(vm: &Vm, occurrence: Occurrence) -> Option<FrameRef<'a>> {
    let frame = vm.frames().nth(vm.frames().count().checked_sub(occurrence.depth)?)?;
    (frame.code() == occurrence.code).then_some(frame)
}

#[method(TracePoint)]
pub fn binding(vm: &mut Vm, _: Value) -> Result<Option<Binding>> {
    let occurrence = any()?;
    Ok(event_frame(vm, occurrence).filter(|_| occurrence.event & NATIVE == 0).and_then(Binding::of_frame))
}

#[method(TracePoint)]
pub fn return_value(_: Value) -> Result<Value> {
    Ok(one_of(RETURNS)?.value)
}

#[method(TracePoint)]
pub fn raised_exception(_: Value) -> Result<Value> {
    Ok(one_of(event::RAISE | event::RESCUE)?.value)
}

/// A `script_compiled` event carries the source, or nil for a file, and the code.
fn compiled_script(vm: &mut Vm, index: i64) -> Result<Value> {
    Ok(one_of(event::SCRIPT_COMPILED)?.value.to::<RArray>(vm)?.at(index))
}

#[method(TracePoint)]
pub fn eval_script(vm: &mut Vm, _: Value) -> Result<Value> {
    compiled_script(vm, 0)
}

#[method(TracePoint)]
pub fn instruction_sequence(vm: &mut Vm, _: Value) -> Result<Value> {
    compiled_script(vm, 1)
}

#[method(TracePoint)]
pub fn parameters(vm: &mut Vm, _: Value) -> Result<Value> {
    let occurrence = one_of(CALLS | RETURNS)?;
    let closure = match event_frame(vm, occurrence) {
        Some(FrameRef::Interpreted(frame)) => frame.activation.closure,
        _ => None,
    };
    let list = match (closure, occurrence.method()) {
        (Some(block), _) => Signature::of_proc(block).to_array(block.is_lambda()),
        (_, Some(method)) => Signature::of_method(method).to_array(true),
        _ => RArray::new(),
    };
    Ok(list.value())
}

#[method(TracePoint)]
fn inspect(vm: &mut Vm, point: TracePoint) -> Result<String> {
    let Some(occurrence) = current(current_thread()) else {
        return Ok(format!("#<TracePoint:{}>", if super::is_enabled(point) { "enabled" } else { "disabled" }));
    };
    let place = format!("{}:{}", occurrence.path.map_or_else(String::new, |path| path.to_string()), occurrence.line);
    let detail = match occurrence.method().map(|method| method.original_name.symbol()) {
        _ if occurrence.event & (event::THREAD_BEGIN | event::THREAD_END) != 0 => {
            vm.inspect(occurrence.receiver)?.to_string()
        }
        Some(name) if occurrence.event == event::LINE => format!("{place} in '{name}'"),
        Some(name) if occurrence.event & (event::CALL | event::RETURN | NATIVE) != 0 => format!("'{name}' {place}"),
        _ => place,
    };
    Ok(format!("#<TracePoint:{} {detail}>", occurrence.name()))
}
