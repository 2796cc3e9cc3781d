//! For debuggers and profilers: TracePoint, the debug inspector, and jobs put off from a signal handler.

use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicPtr, AtomicU32};

use balas_core::supplied::debugger;
use balas_core::trace_point::{self, Observer, Occurrence, TracePoint, occurrence};
use balas_vm::trace::event;

use crate::block::thunk;
use crate::prelude::*;

/// `rb_trace_arg_t *`, which is the TracePoint itself.
pub type TraceArgument = Value;

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracepoint_new(
    _thread: Value,
    events: u32,
    handler: extern "C" fn(Value, *mut c_void),
    data: *mut c_void,
) -> Value {
    value_from_c(|_| listener(events, Listener::Point(handler, Opaque(data as usize))))
}

/// A C function that listens to events, with its data.
#[derive(Clone, Copy, Trace)]
enum Listener {
    Point(#[untraced] extern "C" fn(Value, *mut c_void), Opaque),
    Hook(#[untraced] EventHook, Value),
    RawHook(#[untraced] extern "C" fn(Value, TraceArgument), Value),
}

/// What an [`EventHook`] is told of the event in progress.
fn hook_arguments(data: Value) -> Result<(u32, Value, Value, CId, Value)> {
    let occurrence = occurrence::any()?;
    let method = occurrence.method();
    let class = method.map_or(Value::FALSE, |method| method.original_owner.value());
    Ok((occurrence.event, data, occurrence::receiver(data)?, method.map(|method| method.original_name).into(), class))
}

impl Listener {
    fn data(self) -> Opaque {
        match self {
            Self::Point(_, data) => data,
            Self::Hook(_, data) | Self::RawHook(_, data) => data.into(),
        }
    }

    fn call(self, vm: &mut Vm, point: Value) -> Result<()> {
        match self {
            Self::Point(function, data) => function.run(vm, (point, data.0 as *mut c_void)),
            Self::Hook(function, data) => function.run(vm, hook_arguments(data)?),
            Self::RawHook(function, data) => function.run(vm, (data, point)),
        }
    }
}

impl Observer for Listener {
    fn observe(&self, point: TracePoint, _: &Occurrence) {
        // SAFETY: events come under the lock.
        let vm = unsafe { Vm::assume_locked() };
        // An allocation cannot fail here, so what the function raises is dropped.
        _ = self.call(vm, point.value());
    }
}

fn listener(events: u32, listener: Listener) -> Result<TracePoint> {
    if events & event::INTERNAL == 0 {
        let run = move |vm: &mut Vm, args: &Args| {
            listener.call(vm, args.values().first().copied().unwrap_or_default()).map(Value::from)
        };
        Ok(trace_point::create(trace_point::class(), events, thunk(listener.data(), run).required()?))
    } else if events & !event::INTERNAL == 0 {
        Ok(trace_point::observer(events, listener))
    } else {
        raise!(TypeError, "Can not specify normal event and internal event simultaneously.")
    }
}

fn set_enabled(point: Value, is_enabled: bool) -> Value {
    trace_point::set_enabled(from_c(|vm| point.to(vm)), is_enabled, None);
    Value::UNDEF
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracepoint_enable(point: Value) -> Value {
    set_enabled(point, true)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracepoint_disable(point: Value) -> Value {
    set_enabled(point, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracepoint_enabled_p(point: Value) -> Value {
    value_from_c(|vm| point.to(vm).map(trace_point::is_enabled))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_from_tracepoint(point: Value) -> TraceArgument {
    point
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_event(event: TraceArgument) -> Value {
    value_from_c(|_| occurrence::event_name(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_event_flag(_event: TraceArgument) -> u32 {
    from_c(|_| occurrence::any()).event
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_object(_event: TraceArgument) -> Value {
    from_c(|_| occurrence::object())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_lineno(event: TraceArgument) -> Value {
    value_from_c(|_| occurrence::lineno(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_path(event: TraceArgument) -> Value {
    value_from_c(|_| occurrence::path(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_parameters(event: TraceArgument) -> Value {
    value_from_c(|vm| occurrence::parameters(vm, event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_method_id(event: TraceArgument) -> Value {
    value_from_c(|_| occurrence::method_id(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_callee_id(event: TraceArgument) -> Value {
    value_from_c(|_| occurrence::callee_id(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_defined_class(event: TraceArgument) -> Value {
    value_from_c(|_| occurrence::defined_class(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_binding(event: TraceArgument) -> Value {
    value_from_c(|vm| occurrence::binding(vm, event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_self(event: TraceArgument) -> Value {
    value_from_c(|_| occurrence::receiver(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_return_value(event: TraceArgument) -> Value {
    value_from_c(|_| occurrence::return_value(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_raised_exception(event: TraceArgument) -> Value {
    value_from_c(|_| occurrence::raised_exception(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_eval_script(event: TraceArgument) -> Value {
    value_from_c(|vm| occurrence::eval_script(vm, event))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_instruction_sequence(event: TraceArgument) -> Value {
    value_from_c(|vm| occurrence::instruction_sequence(vm, event))
}

/// `rb_debug_inspector_t`: the stack as it was when the inspector was opened.
pub struct Inspector {
    /// For each frame: its location, `self`, class, Binding and code.
    frames: RArray,
}

impl Inspector {
    fn detail(&self, frame: c_long, part: i64) -> Value {
        let details = usize::try_from(frame).ok().and_then(|frame| self.frames.get(frame)?.cast::<RArray>());
        from_c(|_| details.map(|details| details.at(part)).ok_or_else(|| err!(ArgumentError, "no such frame")))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_open(
    inspect: extern "C" fn(*const Inspector, *mut c_void) -> Value,
    data: *mut c_void,
) -> Value {
    from_c(|vm| {
        let inspector = Inspector { frames: debugger::inspected_frames(vm)? };
        inspect.run(vm, (ptr::from_ref(&inspector), data))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_backtrace_locations(inspector: &Inspector) -> Value {
    (0..inspector.frames.len() as c_long).map(|frame| inspector.detail(frame, 0)).collect::<RArray>().value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_frame_self_get(inspector: &Inspector, frame: c_long) -> Value {
    inspector.detail(frame, 1)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_frame_class_get(inspector: &Inspector, frame: c_long) -> Value {
    inspector.detail(frame, 2)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_frame_binding_get(inspector: &Inspector, frame: c_long) -> Value {
    inspector.detail(frame, 3)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_frame_iseq_get(inspector: &Inspector, frame: c_long) -> Value {
    inspector.detail(frame, 4)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_frame_depth(inspector: &Inspector, frame: c_long) -> Value {
    (inspector.frames.len() as c_long - frame).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_current_depth() -> Value {
    value_from_c(|vm| Ok(debugger::backtrace_depth(vm)))
}

pub type JobFunction = extern "C" fn(*mut c_void);

/// The function and data of each job. All of this is used from signal handlers and from any thread.
static JOBS: [[AtomicPtr<c_void>; 2]; 32] = [const { [const { AtomicPtr::new(ptr::null_mut()) }; 2] }; 32];
static TRIGGERED: AtomicU32 = AtomicU32::new(0);

/// The job's handle, or `UINT_MAX` if the table is full. A function has one job, whose data this replaces.
#[unsafe(no_mangle)]
pub extern "C" fn rb_postponed_job_preregister(_flags: c_uint, function: JobFunction, data: *mut c_void) -> c_uint {
    let function = function as *mut c_void;
    let claim = |slot: &AtomicPtr<c_void>| {
        slot.compare_exchange(ptr::null_mut(), function, SeqCst, SeqCst).err().is_none_or(|held| held == function)
    };
    let Some(handle) = JOBS.iter().position(|[slot, _]| claim(slot)) else { return c_uint::MAX };
    JOBS[handle][1].store(data, SeqCst);
    handle as c_uint
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_postponed_job_trigger(handle: c_uint) {
    TRIGGERED.fetch_or(1u32.checked_shl(handle).unwrap_or(0), SeqCst);
    balas_vm::execution::request_interrupt();
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_postponed_job_register(flags: c_uint, function: JobFunction, data: *mut c_void) -> c_int {
    let handle = rb_postponed_job_preregister(flags, function, data);
    rb_postponed_job_trigger(handle);
    (handle != c_uint::MAX).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_postponed_job_register_one(flags: c_uint, function: JobFunction, data: *mut c_void) -> c_int {
    rb_postponed_job_register(flags, function, data)
}

/// Called at each interrupt. As in CRuby, what a job raises is dropped.
#[primitive]
fn run_postponed_jobs(vm: &mut Vm) {
    let triggered = TRIGGERED.swap(0, SeqCst);
    for (_, [function, data]) in JOBS.iter().enumerate().filter(|(handle, _)| triggered >> handle & 1 != 0) {
        // SAFETY: a slot holds null or a job's function.
        let function = unsafe { std::mem::transmute::<*mut c_void, Option<JobFunction>>(function.load(SeqCst)) };
        _ = function.map(|function| function.run(vm, (data.load(SeqCst),)));
    }
}

pub type EventHook = extern "C" fn(u32, Value, Value, CId, Value);

#[derive(Trace)]
struct Hook {
    function: usize,
    data: Value,
    /// Nil for all threads.
    thread: Value,
    point: TracePoint,
}

static HOOKS: Root<Vec<Hook>> = Root::new(Vec::new());

#[unsafe(no_mangle)]
pub extern "C" fn rb_add_event_hook(hook: EventHook, events: u32, data: Value) {
    rb_thread_add_event_hook(Value::NIL, hook, events, data)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_add_event_hook(thread: Value, hook: EventHook, events: u32, data: Value) {
    rb_thread_add_event_hook2(thread, hook, events, data, 0)
}

/// `rb_event_hook_flag_t`.
pub type HookFlags = c_uint;

/// The function takes its data and a [`TraceArgument`] instead.
const RAW_ARGUMENT: HookFlags = 4;

#[unsafe(no_mangle)]
pub extern "C" fn rb_add_event_hook2(hook: EventHook, events: u32, data: Value, flags: HookFlags) {
    rb_thread_add_event_hook2(Value::NIL, hook, events, data, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_add_event_hook2(
    thread: Value,
    hook: EventHook,
    events: u32,
    data: Value,
    flags: HookFlags,
) {
    // SAFETY: with the flag, C has cast a function of this type.
    let raw = || unsafe { std::mem::transmute::<EventHook, extern "C" fn(Value, TraceArgument)>(hook) };
    let function = if flags & RAW_ARGUMENT == 0 { Listener::Hook(hook, data) } else { Listener::RawHook(raw(), data) };
    let point = from_c(|_| listener(events, function));
    HOOKS.with(|hooks| hooks.push(Hook { function: hook as usize, data, thread, point }));
    trace_point::set_enabled(point, true, thread.non_nil());
}

/// Undefined `data` matches any. Returns how many hooks it removed.
#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_remove_event_hook_with_data(thread: Value, hook: EventHook, data: Value) -> c_int {
    let is_it = |known: &Hook| {
        known.function == hook as usize && known.thread == thread && (data.is_undef() || known.data == data)
    };
    let next = || HOOKS.with(|hooks| hooks.iter().position(is_it).map(|at| hooks.remove(at).point));
    std::iter::from_fn(next).inspect(|point| trace_point::set_enabled(*point, false, None)).count() as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_remove_event_hook(thread: Value, hook: EventHook) -> c_int {
    rb_thread_remove_event_hook_with_data(thread, hook, Value::UNDEF)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_remove_event_hook_with_data(hook: EventHook, data: Value) -> c_int {
    rb_thread_remove_event_hook_with_data(Value::NIL, hook, data)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_remove_event_hook(hook: EventHook) -> c_int {
    rb_remove_event_hook_with_data(hook, Value::UNDEF)
}
