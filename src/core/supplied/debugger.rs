//! The stack as debuggers see it: for the debug inspector of the C API, and for the `debug` gem.

use balas_vm::backtrace::{Backtrace, is_shown};
use balas_vm::prelude::*;

use crate::binding::Binding;
use crate::exception::backtrace::Form;
use crate::language::instruction_sequence::wrap;

/// For each frame of the backtrace: its location, `self`, class, Binding and code.
#[primitive]
pub fn inspected_frames(vm: &mut Vm) -> Result<RArray> {
    let (frames, locations) = (RArray::new(), Form::Locations.present(Backtrace::unabridged(0)));
    for (frame, location) in vm.frames().filter(|frame| is_shown(*frame)).zip(locations.iter()) {
        let own = Some(frame).filter(|frame| !frame.is_builtin());
        frames.builder().push(RArray::from_slice(&[
            location,
            frame.receiver(),
            frame.method().map(|method| method.owner).into(),
            own.and_then(Binding::of_frame).into(),
            own.and_then(|frame| frame.code()).map(wrap).into(),
        ]))?;
    }
    Ok(frames)
}

#[primitive]
pub fn backtrace_depth(vm: &mut Vm) -> usize {
    vm.frames().filter(|frame| is_shown(*frame)).count()
}

#[primitive]
fn live_sequences() -> RArray {
    let bodies = crate::gc::object_space::select_cells(|cell| {
        cell.cast::<balas_vm::code::RCode>().is_some_and(|code| !code.source.is_builtin)
    });
    bodies.iter().filter_map(|body| Some(wrap(body.cast()?).value())).collect()
}
