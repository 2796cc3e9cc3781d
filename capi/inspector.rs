//! The debug inspector: the frames of the stack, for a debugger.

use std::ptr;

use balas_core::supplied::debugger;

use crate::prelude::*;

/// `rb_debug_inspector_t`: the stack as it was when the inspector was opened.
pub struct Inspector {
    /// For each frame, an Array of its [`Part`]s.
    frames: RArray,
}

enum Part {
    Location,
    Receiver,
    Class,
    Binding,
    Code,
}

impl Inspector {
    fn detail(&self, frame: c_long, part: Part) -> Value {
        let details = usize::try_from(frame).ok().and_then(|frame| self.frames.get(frame)?.cast::<RArray>());
        from_c(|_| details.map(|details| details.at(part as i64)).ok_or_else(|| err!(ArgumentError, "no such frame")))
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
    (0..inspector.frames.len() as c_long)
        .map(|frame| inspector.detail(frame, Part::Location))
        .collect::<RArray>()
        .value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_frame_self_get(inspector: &Inspector, frame: c_long) -> Value {
    inspector.detail(frame, Part::Receiver)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_frame_class_get(inspector: &Inspector, frame: c_long) -> Value {
    inspector.detail(frame, Part::Class)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_frame_binding_get(inspector: &Inspector, frame: c_long) -> Value {
    inspector.detail(frame, Part::Binding)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_frame_iseq_get(inspector: &Inspector, frame: c_long) -> Value {
    inspector.detail(frame, Part::Code)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_frame_depth(inspector: &Inspector, frame: c_long) -> Value {
    (inspector.frames.len() as c_long - frame).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_debug_inspector_current_depth() -> Value {
    value_from_c(|vm| Ok(debugger::backtrace_depth(vm)))
}
