//! Listening to events: through a TracePoint, or with an event hook.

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
    from_c(|_| occurrence::any());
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
