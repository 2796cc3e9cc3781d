//! For profilers: sampling a stack, describing its frames, and watching the global lock.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use balas_bytecode::CodeKind;
use balas_core::thread::{self, RThread, events};
use balas_vm::backtrace::block_prefix;
use balas_vm::code::RCode;
use balas_vm::sampling::{self, Subject};

use crate::prelude::*;

/// Safe in a signal handler.
#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frames(start: c_int, limit: c_int, frames: Out<Value>, lines: Out<c_int>) -> c_int {
    rb_profile_thread_frames(Value::NIL, start, limit, frames, lines)
}

/// Safe in a signal handler. Another thread has no frames for a caller that lacks the lock, since it may be running.
#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_thread_frames(
    thread: Value,
    start: c_int,
    limit: c_int,
    frames: Out<Value>,
    lines: Out<c_int>,
) -> c_int {
    let thread = thread.non_nil().map(|thread| thread.cast().unwrap_or_else(|| from_c(|vm| thread.to(vm))));
    let Some(stack) = thread::stack_to_sample(thread) else { return 0 };
    // SAFETY: what `stack_to_sample` returns cannot go on before this thread does.
    let wanted = unsafe { sampling::frames(stack) }.skip(start.max(0) as usize).take(limit.max(0) as usize);
    let store = |(index, (subject, line)): (usize, (Subject, i32))| {
        frames.item(index).set(subject.value());
        lines.item(index).set(line);
    };
    wanted.enumerate().map(store).count() as c_int
}

fn code_of(frame: Value) -> Option<RCode> {
    frame.cast::<Subject>()?.code()
}

fn method_of(frame: Value) -> Option<Method> {
    frame.cast::<Subject>()?.method()
}

fn method_name(frame: Value) -> Option<RString> {
    let Some(code) = code_of(frame) else { return method_of(frame).map(|method| method.original_name.name()) };
    let home = std::iter::successors(Some(code), |code| code.parent.get()).find(|code| !code.is_nested())?;
    (home.bytecode.kind == CodeKind::Method).then(|| home.bytecode.name.name())
}

fn class_path(frame: Value) -> Option<RString> {
    let owner = method_of(frame)?.original_owner;
    let module = match owner.attached().map(|object| object.cast::<RClass>().ok_or(object)) {
        Some(Err(object)) => return Some(RString::utf8(format!("#<{}:{:#018x}>", object.class(), object.bits()))),
        Some(Ok(module)) => module,
        None => owner,
    };
    Some(module.name().unwrap_or_else(|| RString::utf8(module.default_description())))
}

fn is_singleton_method(frame: Value) -> bool {
    method_of(frame).is_some_and(|method| method.original_owner.is_singleton())
}

fn qualified_name(frame: Value) -> Option<RString> {
    let (name, separator) = (method_name(frame)?, if is_singleton_method(frame) { b"." } else { b"#" });
    Some(class_path(frame).map_or(name, |path| RString::utf8([path.bytes(), separator, name.bytes()].concat())))
}

/// `name` as the label of a frame that runs `code`.
fn labelled(code: RCode, name: RString) -> RString {
    RString::utf8([block_prefix(code.bytecode.block_depth).as_bytes(), name.bytes()].concat())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frame_path(frame: Value) -> Value {
    code_of(frame).map(|code| code.source.path).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frame_absolute_path(frame: Value) -> Value {
    match code_of(frame) {
        Some(code) => code.source.real_path,
        None => method_of(frame).map(|_| RString::interned(b"<cfunc>", Encoding::BINARY)),
    }
    .into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frame_label(frame: Value) -> Value {
    code_of(frame).map(|code| labelled(code, code.bytecode.name.name())).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frame_base_label(frame: Value) -> Value {
    code_of(frame).map(|code| code.bytecode.name.name()).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frame_full_label(frame: Value) -> Value {
    let name = qualified_name(frame);
    code_of(frame).map(|code| labelled(code, name.unwrap_or_else(|| code.bytecode.name.name()))).or(name).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frame_first_lineno(frame: Value) -> Value {
    let is_file = |code: RCode| code.bytecode.kind == CodeKind::Script;
    code_of(frame).map(|code| if is_file(code) { 0 } else { code.bytecode.span.first_line }).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frame_classpath(frame: Value) -> Value {
    class_path(frame).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frame_singleton_method_p(frame: Value) -> Value {
    is_singleton_method(frame).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frame_method_name(frame: Value) -> Value {
    method_name(frame).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_profile_frame_qualified_method_name(frame: Value) -> Value {
    qualified_name(frame).into()
}

pub type ThreadHookFunction = events::Function;

/// `rb_internal_thread_event_hook_t *`, which C never reads through.
pub type ThreadHook = usize;

#[unsafe(no_mangle)]
pub extern "C" fn rb_internal_thread_add_event_hook(
    function: ThreadHookFunction,
    events: u32,
    data: *mut c_void,
) -> ThreadHook {
    events::add_hook(function, events, data)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_internal_thread_remove_event_hook(hook: ThreadHook) -> bool {
    events::remove_hook(hook)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_internal_thread_specific_key_create() -> c_int {
    static KEY_COUNT: AtomicUsize = AtomicUsize::new(0);
    let key = KEY_COUNT.fetch_update(SeqCst, SeqCst, |count| (count < events::SLOT_COUNT).then_some(count + 1));
    from_c(|_| key.map_err(|count| err!(ThreadError, "The number of specific keys exceeded the limit ({count})")))
        as c_int
}

/// Safe in a signal handler.
#[unsafe(no_mangle)]
pub extern "C" fn rb_internal_thread_specific_get(thread: RThread, key: c_int) -> *mut c_void {
    thread.slots.get(key as usize).map_or(std::ptr::null_mut(), |slot| slot.load(SeqCst))
}

/// Safe in a signal handler.
#[unsafe(no_mangle)]
pub extern "C" fn rb_internal_thread_specific_set(thread: RThread, key: c_int, data: *mut c_void) {
    thread.slots.get(key as usize).into_iter().for_each(|slot| slot.store(data, SeqCst));
}
