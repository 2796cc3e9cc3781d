//! The VM's side of compiled code: when to compile, how to enter it, and how it calls the interpreter.
//!
//! A compiled body takes its parameters already bound. The first few travel in registers, and the others in
//! [`PARAMETERS`], which the callee reads before it does anything else.

mod exit;
mod table;
mod x86_64;

use std::cell::Cell;

use balas_bytecode::CodeKind;
pub use exit::*;
pub use table::*;
pub use x86_64::{PARAMETER_REGISTERS, interpreter_entry};

use crate::code::RCode;
use crate::execution::CURRENT;
use crate::frame::{Activation, Interpreted};
use crate::{Block, Context, Id, Locked, Outcome, RProc, Result, Value, Vm, interpreter};

/// A body with more parameters is neither compiled nor called directly.
pub const MAX_PARAMETERS: usize = 24;

pub static PARAMETERS: Locked<[Cell<Value>; MAX_PARAMETERS]> = Locked::new([const { Cell::new(Value::NIL) }; _]);

/// What the VM asks of the JIT. None of these runs Ruby code.
#[derive(Clone, Copy)]
pub struct Hooks {
    /// Fills `code.entry`, or leaves it for good.
    pub compile_body: fn(RCode, Context),
    /// Fills an entry of `frame.code.loops`, or leaves it for good.
    pub compile_loop: fn(&Interpreted, u32),
    /// A major collection found this word on a stack: if it is an address in some unit, that unit is still running.
    pub mark_address: fn(usize),
    /// A watched name's methods or constants may have changed.
    pub name_changed: fn(Id),
    /// No code that is compiled so far may run any more.
    pub discard_all: fn(Cause),
    /// An exit was taken because a speculation failed.
    pub speculation_failed: fn(&Exit),
    /// A scope that compiled code kept in registers was captured; its unit must be retired.
    pub scope_captured: fn(&Exit, RCode),
}

/// How often a body is called, or a loop turns, before it is compiled.
#[derive(Clone, Copy)]
pub struct Threshold {
    pub calls: u32,
    pub iterations: u32,
}

static HOOKS: Locked<Cell<Option<Hooks>>> = Locked::new(Cell::new(None));
static IS_ENABLED: Locked<Cell<bool>> = Locked::new(Cell::new(false));
static THRESHOLD: Locked<Cell<Threshold>> = Locked::new(Cell::new(Threshold { calls: 300, iterations: 1500 }));

pub fn threshold() -> Threshold {
    THRESHOLD.get()
}

/// Affects code that is loaded from now on.
pub fn set_threshold(threshold: Threshold) {
    THRESHOLD.set(threshold);
}

pub fn install_hooks(hooks: Hooks) {
    HOOKS.set(Some(hooks));
}

/// Allows or forbids compiling. What is compiled already keeps running.
pub fn set_enabled(enabled: bool) {
    IS_ENABLED.set(enabled);
}

pub fn is_enabled() -> bool {
    IS_ENABLED.get()
}

/// The hooks, if compiling is allowed. Otherwise `countdown` starts again, in case it is allowed later.
fn compiler(countdown: &Cell<u32>) -> Option<Hooks> {
    let is_allowed = IS_ENABLED.get() && !crate::trace::is_active();
    countdown.set(if is_allowed { 0 } else { 1 << 16 });
    HOOKS.get().filter(|_| is_allowed)
}

pub(crate) fn mark_address(word: usize) {
    HOOKS.get().iter().for_each(|hooks| (hooks.mark_address)(word));
}

/// Says that something known by this name has changed, which compiled code may rely on.
pub fn name_changed(name: Id) {
    HOOKS.get().iter().for_each(|hooks| (hooks.name_changed)(name));
}

/// Why all code is discarded.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cause {
    Tracing,
    Isolation,
    Sampling,
}

pub fn discard_all(cause: Cause) {
    HOOKS.get().iter().for_each(|hooks| (hooks.discard_all)(cause));
}

#[cold]
pub(crate) fn compile_body(code: RCode, context: Context) -> bool {
    if matches!(code.bytecode.kind, CodeKind::Method | CodeKind::Block)
        && code.bytecode.parameters.slot_count() <= MAX_PARAMETERS
        && let Some(hooks) = compiler(&code.entry.countdown)
    {
        (hooks.compile_body)(code, context);
    }
    code.entry.is_compiled.get()
}

#[inline(always)]
pub(crate) fn call(_: &mut Vm, code: RCode, activation: &Activation, parameters: &[Value]) -> Result<Value> {
    // SAFETY: a cell's own address. Volatile, because a call of `memcpy` costs more than these few stores.
    PARAMETERS.iter().zip(parameters).for_each(|(slot, value)| unsafe { slot.as_ptr().write_volatile(*value) });
    let Activation { context, receiver, block, closure, .. } = *activation;
    let caller = CURRENT.frame.get();
    // SAFETY: the entry of this body, with its parameters in place.
    let outcome = unsafe { x86_64::enter(receiver, block, context, closure, code.entry.address.get(), caller) };
    CURRENT.frame.set(caller);
    outcome.result()
}

pub(crate) enum LoopExit {
    Declined,
    /// Compiled code has put the frame in a new state, to be interpreted.
    Resume,
    Finished(Result<Value>),
}

/// What a compiled loop returns for [`LoopExit::Resume`]. Not the bits of any value.
const RESUME: Outcome = Outcome(0x44);

/// Continues `frame` in compiled code, from the head of a loop. The frame's address is the unit's one parameter.
#[inline(never)]
pub(crate) fn run_loop(_: &mut Vm, frame: &Interpreted, index: u32) -> LoopExit {
    let entry = &frame.code.loops[index as usize];
    let fits = || entry.is_compiled.get() && (entry.uses_env.get() || frame.env.get().is_none());
    if !fits() && frame.code.bytecode.kind != CodeKind::Eval {
        compiler(&entry.countdown).iter().for_each(|hooks| (hooks.compile_loop)(frame, index));
    }
    if !fits() {
        return LoopExit::Declined;
    }
    if entry.uses_env.get() {
        frame.capture();
    }
    let Activation { context, receiver, block, closure, outer } = *frame.activation;
    // A block that was inlined and then deoptimized has no Proc of its own, which is how compiled code finds its scope.
    let closure = closure.or_else(|| outer.map(|scope| RProc::from_bytecode(frame.code, scope, receiver, context)));
    // SAFETY: compiled code treats this parameter as an address. While it runs, it stands in for the frame.
    let outcome = unsafe {
        PARAMETERS[0].as_ptr().cast::<*const Interpreted>().write(frame);
        x86_64::enter(receiver, block, context, closure, entry.address.get(), frame.link.caller)
    };
    CURRENT.frame.set(std::ptr::from_ref(frame).cast());
    if outcome == RESUME { LoopExit::Resume } else { LoopExit::Finished(outcome.result()) }
}

/// Where compiled code lands when it calls a body that is not compiled. `closure` is `None` for a method.
extern "C" fn interpret_call(receiver: Value, block: Block, context: Context, closure: Option<RProc>) -> Outcome {
    let code = closure.map_or(context.code, |proc| proc.code).expect("only bytecode has an entry");
    let activation = Activation { context, receiver, block, closure, outer: closure.and_then(RProc::scope) };
    // Compiling may allocate, so the parameters move to where the collector sees them.
    let parameters: [Value; MAX_PARAMETERS] = std::array::from_fn(|index| PARAMETERS[index].get());
    // SAFETY: compiled code runs under the lock.
    let vm = unsafe { Vm::assume_locked() };
    interpreter::interpret(vm, code, &activation, &parameters[..code.bytecode.parameters.slot_count()]).into()
}
