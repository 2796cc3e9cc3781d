//! TracePoint: who listens to which events of [`balas_vm::trace`].

mod function;
pub mod internal;
pub mod occurrence;

use std::cell::Cell;

use balas_bytecode::CodeKind;
use balas_vm::code::RCode;
use balas_vm::prelude::*;
use balas_vm::trace::{self, event};

pub use self::internal::Observer;
pub use self::occurrence::Occurrence;

const NAMES: [(&str, u32); 17] = [
    ("line", event::LINE),
    ("class", event::CLASS),
    ("end", event::END),
    ("call", event::CALL),
    ("return", event::RETURN),
    ("c_call", event::C_CALL),
    ("c_return", event::C_RETURN),
    ("raise", event::RAISE),
    ("b_call", event::B_CALL),
    ("b_return", event::B_RETURN),
    ("thread_begin", event::THREAD_BEGIN),
    ("thread_end", event::THREAD_END),
    ("fiber_switch", event::FIBER_SWITCH),
    ("script_compiled", event::SCRIPT_COMPILED),
    ("rescue", event::RESCUE),
    ("a_call", event::CALL | event::B_CALL | event::C_CALL),
    ("a_return", event::RETURN | event::B_RETURN | event::C_RETURN),
];

#[derive(Trace)]
enum Handler {
    Block(RProc),
    /// For the internal events, and no others.
    Observer(Box<dyn Observer>),
}

#[derive(Trace)]
pub struct Listener {
    events: u32,
    handler: Handler,
    is_enabled: Cell<bool>,
    thread: Field<Option<Value>>,
    /// Only this body and those inside it are watched.
    target: Field<Option<RCode>>,
    line: Cell<Option<i32>>,
}

data_type!(Listener, "tracepoint");

pub type TracePoint = Data<Listener>;

/// Oldest first.
static ENABLED: Root<Vec<TracePoint>> = Root::new(Vec::new());

#[init]
fn define_trace_point(_: &mut Vm) -> Result<()> {
    class().set_allocator(Allocator::None);
    Ok(())
}

pub fn class() -> RClass {
    static CLASS: Root<Option<RClass>> = Root::new(None);
    CLASS.get_or_init(|| classes::Object.get().define_class("TracePoint", classes::Object.get()))
}

/// A disabled TracePoint that calls `handler` with itself.
pub fn create(class: RClass, events: u32, handler: RProc) -> TracePoint {
    with_handler(class, events, Handler::Block(handler))
}

/// A disabled TracePoint for internal events.
pub fn observer(events: u32, observer: impl Observer + 'static) -> TracePoint {
    with_handler(class(), events, Handler::Observer(Box::new(observer)))
}

fn with_handler(class: RClass, events: u32, handler: Handler) -> TracePoint {
    let (is_enabled, thread, target, line) = Default::default();
    Data::new(class, Listener { events, handler, is_enabled, thread, target, line })
}

/// Turns it on or off, for one thread or for all.
pub fn set_enabled(point: TracePoint, is_enabled: bool, thread: Option<Value>) {
    trace::report_allocation();
    point.thread.set(thread);
    if !is_enabled {
        point.target.set(None);
        point.line.set(None);
    }
    if point.is_enabled.replace(is_enabled) != is_enabled {
        let events = ENABLED.with(|all| {
            if is_enabled {
                all.push(point)
            } else {
                all.retain(|other| *other != point)
            }
            all.iter().fold(0, |events, point| events | point.events)
        });
        trace::want(events & (!event::INTERNAL | event::NEW_OBJECT));
        internal::refresh();
    }
}

fn current_thread() -> Value {
    crate::thread::current().into()
}

#[primitive]
fn run_trace_points(vm: &mut Vm, event: i32, value: Value) -> Result<()> {
    let thread = current_thread();
    if occurrence::current(thread).is_some() {
        return Ok(());
    }
    let Some(occurrence) = Occurrence::here(vm, event as u32, value) else { return Ok(()) };
    let listeners: Values = balas_vm::heap::without_collection(|| {
        ENABLED.with(|all| {
            // The newest first, but those with a target after all others.
            let group = |targeted| all.iter().rev().filter(move |point| point.target.get().is_some() == targeted);
            group(false).chain(group(true)).copied().collect()
        })
    });
    let code = vm.frame().and_then(|frame| frame.code());
    for point in listeners.iter().filter_map(|point| point.cast::<TracePoint>()) {
        let is_inside = |target| code.is_some_and(|code| code.is_within(target));
        if let Handler::Block(handler) = point.handler
            && point.is_enabled.get()
            && point.events & event as u32 != 0
            && point.thread.get().is_none_or(|only| only == thread)
            && point.target.get().is_none_or(is_inside)
            && point.line.get().is_none_or(|line| event as u32 != event::LINE || line == occurrence.line)
        {
            let errinfo = vm.errinfo();
            let run = |vm: &mut Vm| occurrence::during(thread, Some(occurrence), || handler.call(vm, &[point.value()]));
            // CRuby reports these outside the method's frame, which power_assert counts on.
            if event as u32 & (event::C_CALL | event::C_RETURN) != 0 { vm.without_own_frame(run) } else { run(vm) }?;
            vm.set_errinfo(errinfo);
        }
    }
    Ok(())
}

#[method(TracePoint, singleton)]
fn new(vm: &mut Vm, class: RClass, names: &[Value], block: Block) -> Result<TracePoint> {
    let mut events = if names.is_empty() { NAMES.iter().fold(0, |all, (_, bits)| all | bits) } else { 0 };
    for name in names {
        let name: Symbol = name.convert(vm, "Symbol", id!("to_sym"))?;
        match NAMES.iter().find(|(known, _)| known.as_bytes() == name.bytes()) {
            Some((_, bits)) => events |= bits,
            None => raise!(ArgumentError, "unknown event: {name}"),
        }
    }
    Ok(create(class, events, block.proc().ok_or_else(|| err!(ArgumentError, "must be called with a block"))?))
}

#[method(TracePoint, "trace", singleton)]
fn new_enabled(vm: &mut Vm, class: RClass, names: &[Value], block: Block) -> Result<TracePoint> {
    new(vm, class, names, block).inspect(|point| set_enabled(*point, true, None))
}

#[method(TracePoint, singleton)]
fn allow_reentry(vm: &mut Vm, _: Value, block: Block) -> Result<Value> {
    let (thread, Some(block)) = (current_thread(), block.proc()) else { raise!(ArgumentError, "no block given") };
    if occurrence::current(thread).is_none() {
        raise!(RuntimeError, "No need to allow reentrance.");
    }
    occurrence::during(thread, None, || block.call(vm, &[]))
}

/// Whether `code`, or a body inside it, can have one of the events.
fn can_report(code: RCode, events: u32, line: Option<i32>, is_method: bool) -> bool {
    let bytecode = &code.bytecode;
    let has_line = bytecode.line_starts.iter().any(|pc| line.is_none_or(|line| bytecode.lines[*pc as usize] == line));
    let own = match bytecode.kind {
        CodeKind::Method => event::CALL | event::RETURN,
        CodeKind::Block if is_method => event::CALL | event::RETURN | event::B_CALL | event::B_RETURN,
        CodeKind::Block => event::B_CALL | event::B_RETURN,
        CodeKind::Module => event::CLASS | event::END,
        CodeKind::Script | CodeKind::Eval => 0,
    };
    let rescues = if bytecode.handlers.is_empty() { 0 } else { event::RESCUE };
    let lines = if has_line { event::LINE } else { 0 };
    events & (own | rescues | lines) != 0 || code.inner_bodies().any(|inner| can_report(inner, events, line, false))
}

#[method(TracePoint)]
fn enable(vm: &mut Vm, point: TracePoint, keywords: Keywords, block: Block) -> Result<Value> {
    let [target, line, thread] = keywords.only(vm, [id!("target"), id!("target_line"), id!("target_thread")])?;
    let (target, line, was_enabled) =
        (target.and_then(Value::non_nil), line.and_then(Value::non_nil), point.is_enabled.get());
    if point.target.get().is_some() || (was_enabled && target.is_some()) {
        raise!(ArgumentError, "can't nest-enable a targeting TracePoint");
    }
    let thread = match thread.filter(|thread| *thread != sym!("default")) {
        Some(thread) if !thread.is_nil() && !thread.is_a(classes::Thread.get()) => {
            return Err(balas_vm::error::wrong_type(thread, "VM/thread"));
        }
        Some(thread) => thread.non_nil(),
        None => (block.is_given() && target.is_none() && line.is_none()).then_some(current_thread()),
    };
    if let Some(target) = target {
        let Some(code) = crate::language::code_of(target) else {
            raise!(ArgumentError, "specified target is not supported")
        };
        if line.is_some() && point.events & event::LINE == 0 {
            raise!(ArgumentError, "target_line is specified, but line event is not specified");
        }
        let line = line.map(|line| line.to(vm)).transpose()?;
        if !can_report(code, point.events, line, !target.is::<RProc>()) {
            raise!(ArgumentError, "can not enable any hooks");
        }
        point.target.set(Some(code));
        point.line.set(line);
    } else if line.is_some() {
        raise!(ArgumentError, "only target_line is specified");
    }
    let previous_thread = point.thread.get();
    set_enabled(point, true, thread);
    let Some(block) = block.proc() else { return Ok(was_enabled.into()) };
    let result = block.call(vm, &[]);
    set_enabled(point, was_enabled, previous_thread);
    result
}

#[method(TracePoint)]
fn disable(vm: &mut Vm, point: TracePoint, block: Block) -> Result<Value> {
    let (was_enabled, thread) = (point.is_enabled.get(), point.thread.get());
    if block.is_given() && point.target.get().is_some() {
        raise!(ArgumentError, "can't disable a targeting TracePoint in a block");
    }
    set_enabled(point, false, None);
    let Some(block) = block.proc() else { return Ok(was_enabled.into()) };
    let result = block.call(vm, &[]);
    set_enabled(point, was_enabled, thread);
    result
}

#[method(TracePoint, "enabled?")]
pub fn is_enabled(point: TracePoint) -> bool {
    point.is_enabled.get()
}
