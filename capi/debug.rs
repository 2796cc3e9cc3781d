//! For debuggers and profilers: TracePoint, the debug inspector, and jobs put off from a signal handler.

use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicPtr, AtomicU32};

use balas_core::supplied::debugger;
use balas_core::trace_point;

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
    let run = move |vm: &mut Vm, args: &Args| {
        handler.run(vm, (args.values().first().copied().unwrap_or_default(), data)).map(Value::from)
    };
    value_from_c(|_| {
        Ok(trace_point::create(trace_point::class(), events, thunk(Opaque(data as usize), run).required()?))
    })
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
    send(event, id!("event"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_lineno(event: TraceArgument) -> Value {
    send(event, id!("lineno"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_path(event: TraceArgument) -> Value {
    send(event, id!("path"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_parameters(event: TraceArgument) -> Value {
    send(event, id!("parameters"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_method_id(event: TraceArgument) -> Value {
    send(event, id!("method_id"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_callee_id(event: TraceArgument) -> Value {
    send(event, id!("callee_id"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_defined_class(event: TraceArgument) -> Value {
    send(event, id!("defined_class"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_binding(event: TraceArgument) -> Value {
    send(event, id!("binding"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_self(event: TraceArgument) -> Value {
    send(event, id!("self"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_return_value(event: TraceArgument) -> Value {
    send(event, id!("return_value"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_raised_exception(event: TraceArgument) -> Value {
    send(event, id!("raised_exception"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_eval_script(event: TraceArgument) -> Value {
    send(event, id!("eval_script"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_instruction_sequence(event: TraceArgument) -> Value {
    send(event, id!("instruction_sequence"), &[])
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
    points: RArray,
}

static HOOKS: Root<Vec<Hook>> = Root::new(Vec::new());

#[unsafe(no_mangle)]
pub extern "C" fn rb_add_event_hook(hook: EventHook, events: u32, data: Value) {
    rb_thread_add_event_hook(Value::NIL, hook, events, data)
}

/// Each event has a TracePoint of its own, which so knows the flag to pass.
#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_add_event_hook(thread: Value, hook: EventHook, events: u32, data: Value) {
    let points = RArray::new();
    for event in (0..15).map(|bit| 1 << bit).filter(|event| events & event != 0) {
        let handler = thunk(data, move |vm, args| {
            let mut detail = |name| vm.call(args.values().first().copied(), name, &[]);
            let (receiver, name, class) =
                (detail(id!("self"))?, detail(id!("method_id"))?, detail(id!("defined_class"))?);
            let name = CId::from(name.cast::<Symbol>().map(Symbol::id));
            hook.run(vm, (event, data, receiver, name, class.non_nil().unwrap_or(Value::FALSE))).map(Value::from)
        });
        let point = trace_point::create(trace_point::class(), event, from_c(|_| handler.required()));
        from_c(|_| points.builder().push(point));
        trace_point::set_enabled(point, true, thread.non_nil());
    }
    HOOKS.with(|hooks| hooks.push(Hook { function: hook as usize, data, thread, points }));
}

/// Undefined `data` matches any. Returns how many hooks it removed.
#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_remove_event_hook_with_data(thread: Value, hook: EventHook, data: Value) -> c_int {
    let is_it = |known: &Hook| {
        known.function == hook as usize && known.thread == thread && (data.is_undef() || known.data == data)
    };
    let next = || HOOKS.with(|hooks| hooks.iter().position(is_it).map(|at| hooks.remove(at).points));
    std::iter::from_fn(next).inspect(|points| points.iter().for_each(|point| _ = set_enabled(point, false))).count()
        as c_int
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

#[unsafe(no_mangle)]
pub extern "C" fn rb_tracearg_event_flag(event: TraceArgument) -> u32 {
    const NAMES: [&str; 15] = [
        "line",
        "class",
        "end",
        "call",
        "return",
        "c_call",
        "c_return",
        "raise",
        "b_call",
        "b_return",
        "thread_begin",
        "thread_end",
        "fiber_switch",
        "script_compiled",
        "rescue",
    ];
    let name = rb_tracearg_event(event).cast::<Symbol>().map(Symbol::bytes);
    NAMES.iter().position(|known| name == Some(known.as_bytes())).map_or(0, |bit| 1 << bit)
}
