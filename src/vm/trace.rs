//! Events for TracePoint.
//!
//! Invariant: while any event is wanted, nothing is compiled and no compiled code is entered, so only the interpreter
//! has to report. With none wanted, it pays one test for each call.

use std::cell::Cell;

use balas_bytecode::{CodeKind, Op};

use crate::frame::Interpreted;
use crate::{Body, Locked, Result, Value, Vm, id};

/// The bits of `rb_event_flag_t`.
pub mod event {
    pub const LINE: u32 = 0x1;
    pub const CLASS: u32 = 0x2;
    pub const END: u32 = 0x4;
    pub const CALL: u32 = 0x8;
    pub const RETURN: u32 = 0x10;
    pub const C_CALL: u32 = 0x20;
    pub const C_RETURN: u32 = 0x40;
    pub const RAISE: u32 = 0x80;
    pub const B_CALL: u32 = 0x100;
    pub const B_RETURN: u32 = 0x200;
    pub const THREAD_BEGIN: u32 = 0x400;
    pub const THREAD_END: u32 = 0x800;
    pub const FIBER_SWITCH: u32 = 0x1000;
    pub const SCRIPT_COMPILED: u32 = 0x2000;
    pub const RESCUE: u32 = 0x4000;
    /// Those that only C can listen to.
    pub const INTERNAL: u32 = 0xffff_0000;
    pub const SWITCH: u32 = 0x4_0000;
    pub const NEW_OBJECT: u32 = 0x10_0000;
    pub const FREE_OBJECT: u32 = 0x20_0000;
    pub const GC_START: u32 = 0x40_0000;
    pub const GC_END_MARK: u32 = 0x80_0000;
    pub const GC_END_SWEEP: u32 = 0x100_0000;
    pub const GC_ENTER: u32 = 0x200_0000;
    pub const GC_EXIT: u32 = 0x400_0000;
}

static WANTED: Locked<Cell<u32>> = Locked::new(Cell::new(0));

/// The bits of the exception that is unwinding and has been reported. They are only compared.
static REPORTED: Locked<Cell<u64>> = Locked::new(Cell::new(0));

#[inline(always)]
pub fn is_active() -> bool {
    WANTED.get() != 0
}

/// Sets the events that anything listens to, of those that need the interpreter.
pub fn want(events: u32) {
    if WANTED.replace(events) == 0 && events != 0 {
        crate::compiled::discard_all(crate::compiled::Cause::Tracing);
    }
}

/// Reports the newest object, while the innermost frame is still where it made it.
#[inline(always)]
pub fn report_allocation() {
    if WANTED.get() & event::NEW_OBJECT != 0 {
        balas_gc::report_allocation();
    }
}

/// Reports an event of the innermost frame. `value` is what is returned, raised or compiled.
#[inline]
pub fn fire(vm: &mut Vm, event: u32, value: Value) -> Result<()> {
    if WANTED.get() & (event | event::NEW_OBJECT) == 0 { Ok(()) } else { deliver(vm, event, value) }
}

#[cold]
#[inline(never)]
fn deliver(vm: &mut Vm, event: u32, value: Value) -> Result<()> {
    if event == event::C_CALL {
        vm.without_own_frame(|_| report_allocation())
    } else {
        report_allocation()
    }
    if WANTED.get() & event == 0 {
        return Ok(());
    }
    vm.primitive(id!("run_trace_points"), &[event.into(), value]).map(drop)
}

/// Reports that the innermost frame is left with `result`.
#[cold]
pub(crate) fn fire_exit(vm: &mut Vm, event: u32, result: Result<Value>) -> Result<Value> {
    let value = match result.map_err(|error| error.as_jump()) {
        Ok(value) | Err(Some(crate::error::Jump::Return { value, .. } | crate::error::Jump::Break { value, .. })) => {
            value
        }
        Err(_) => Value::NIL,
    };
    fire(vm, event, value).and(result)
}

/// Runs the body of the native method whose frame is innermost.
#[inline(always)]
pub(crate) fn around_native(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Result<Value>) -> Result<Value> {
    fire(vm, event::C_CALL, Value::NIL)?;
    let result = body(vm);
    if is_active() { fire_exit(vm, event::C_RETURN, result) } else { result }
}

impl Interpreted<'_> {
    /// The events of entering and of leaving this frame.
    fn boundary_events(&self) -> (u32, u32) {
        let is_method = |body| matches!(body, Body::Proc(proc) if proc.code == Some(self.code));
        match (self.code.bytecode.kind, self.code.source.is_builtin) {
            (CodeKind::Method, true) if !crate::backtrace::is_helper(self.activation.context.method()) => {
                (event::C_CALL, event::C_RETURN)
            }
            (CodeKind::Method, false) => (event::CALL, event::RETURN),
            (CodeKind::Block, false)
                if self.activation.context.found.is_some_and(|found| is_method(found.method.body)) =>
            {
                (event::CALL | event::B_CALL, event::RETURN | event::B_RETURN)
            }
            (CodeKind::Block, false) => (event::B_CALL, event::B_RETURN),
            (CodeKind::Module, false) => (event::CLASS, event::END),
            _ => (0, 0),
        }
    }

    /// Runs a new frame, and reports its events.
    #[cold]
    #[inline(never)]
    pub(crate) fn start_traced(&self, vm: &mut Vm) -> Result<Value> {
        let entry = self.boundary_events().0;
        vm.without_own_frame(|_| report_allocation());
        fire(vm, entry & !event::B_CALL, Value::NIL)?;
        fire(vm, entry & event::B_CALL, Value::NIL)?;
        self.set_pc(0);
        self.resume_traced(vm)
    }

    /// Runs the rest of a frame, and reports its events.
    #[cold]
    #[inline(never)]
    pub(crate) fn resume_traced(&self, vm: &mut Vm) -> Result<Value> {
        let result = loop {
            let error = match self.dispatch::<true>(vm) {
                Ok(value) => break Ok(value),
                Err(error) => self.report_raise(vm, error),
            };
            match self.unwind(vm, error) {
                Some(result) => break result,
                None => REPORTED.set(0),
            }
        };
        let exit = self.boundary_events().1;
        let result = fire_exit(vm, exit & event::B_RETURN, result);
        fire_exit(vm, exit & !event::B_RETURN, result)
    }

    fn report_raise(&self, vm: &mut Vm, error: crate::Error) -> crate::Error {
        let is_rethrow = self.pc().is_some_and(|pc| matches!(self.code.bytecode.ops[pc as usize], Op::Rethrow { .. }));
        match error.exception().filter(|_| !self.code.source.is_builtin) {
            Some(exception) if REPORTED.replace(exception.bits()) != exception.bits() && !is_rethrow => {
                fire(vm, event::RAISE, exception).err().unwrap_or(error)
            }
            _ => error,
        }
    }

    /// Called before each instruction of a traced frame.
    pub(crate) fn report_line(&self, vm: &mut Vm) -> Result<()> {
        let starts_line = || self.pc().is_some_and(|pc| self.code.bytecode.line_starts.binary_search(&pc).is_ok());
        if WANTED.get() & event::LINE != 0 && !self.code.source.is_builtin && starts_line() {
            fire(vm, event::LINE, Value::NIL)?;
        }
        Ok(())
    }
}
