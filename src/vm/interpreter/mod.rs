//! The interpreter. A Ruby call is a Rust call, and a frame's registers lie on the machine stack.

mod dispatch;
pub mod operators;
pub mod send;
pub mod unwind;
pub mod variables;

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr;

use balas_bytecode::Reg;

pub use crate::bind::{Arguments, Given};
use crate::code::RCode;
use crate::execution::CURRENT;
use crate::frame::{Activation, Frame, INTERPRETED, Interpreted, publish};
use crate::{RArray, Result, Value, Vm, compiled};

/// A frame with no more registers than this needs no variable-sized stack allocation.
const SMALL_FRAME: usize = 16;

/// Runs a script, an `eval` string or a class body.
pub fn run_body(vm: &mut Vm, code: RCode, activation: &Activation) -> Result<Value> {
    run(vm, code, activation, &Arguments { positional: &[], keywords: Given::None })
}

/// Runs a script or an `eval` string whose locals a Binding keeps. `keep` gets their scope first.
pub fn run_captured(
    vm: &mut Vm,
    code: RCode,
    activation: &Activation,
    keep: impl FnOnce(crate::env::Env),
) -> Result<Value> {
    with_frame(vm, code, activation, |vm, frame| {
        keep(frame.capture());
        frame.start(vm)
    })
}

/// Calls a body, compiled or not.
#[inline]
pub fn run(vm: &mut Vm, code: RCode, activation: &Activation, arguments: &Arguments) -> Result<Value> {
    let (values, is_strict) = (arguments.positional, activation.outer.is_none() || activation.is_lambda());
    if matches!(arguments.keywords, Given::None) && code.takes_directly(values.len(), is_strict) {
        run_bound(vm, code, activation, &values[..code.bytecode.parameters.required.into()])
    } else {
        bind_and_run(vm, code, activation, is_strict, arguments)
    }
}

#[inline(never)]
fn bind_and_run(
    vm: &mut Vm,
    code: RCode,
    activation: &Activation,
    strict: bool,
    arguments: &Arguments,
) -> Result<Value> {
    let parameters = &code.bytecode.parameters;
    let (required, count) = (usize::from(parameters.required), parameters.slot_count());
    match (arguments.keywords, arguments.positional) {
        (Given::None, values) if parameters.packs => {
            return run_bound(vm, code, activation, &crate::bind::packed(values)[..required]);
        }
        // The body copies its parameters before it runs anything that could change the Array.
        (Given::None, [only])
            if !strict
                && parameters.spreads
                && code.is_simple
                && let Some(leading) = only.cast::<RArray>().and_then(|array| array.elements().get(..required)) =>
        {
            return run_bound(vm, code, activation, leading);
        }
        _ => {}
    }
    with_registers(vm, count, |vm, start| {
        // SAFETY: that many words, which are initialized before the slice is made.
        let slots = unsafe {
            (0..count).for_each(|index| start.add(index).write(Value::NIL));
            std::slice::from_raw_parts_mut(start, count)
        };
        match crate::bind::bind(vm, code, strict, arguments, slots) {
            Ok(()) => run_bound(vm, code, activation, slots),
            Err(error) => Err(unwind::blame_callee(error, code, activation.context)),
        }
    })
}

/// Calls a body with one value for each of its parameters.
#[inline(always)]
fn run_bound(vm: &mut Vm, code: RCode, activation: &Activation, parameters: &[Value]) -> Result<Value> {
    if code.entry.is_compiled.get() {
        return compiled::call(vm, code, activation, parameters);
    }
    interpret(vm, code, activation, parameters)
}

#[inline(always)]
pub(crate) fn interpret(vm: &mut Vm, code: RCode, activation: &Activation, parameters: &[Value]) -> Result<Value> {
    if code.entry.tick() && compiled::compile_body(code, activation.context) {
        return compiled::call(vm, code, activation, parameters);
    }
    if usize::from(code.bytecode.register_count) <= SMALL_FRAME {
        return interpret_in(vm, code, activation, parameters, None);
    }
    with_many_registers(vm, code.bytecode.register_count.into(), |vm, registers| {
        interpret_in(vm, code, activation, parameters, Some(registers))
    })
}

/// The one copy of the main loop that calls run in. A frame that is not small brings its own `registers`.
#[inline(never)]
fn interpret_in(
    vm: &mut Vm,
    code: RCode,
    activation: &Activation,
    parameters: &[Value],
    registers: Option<*mut Value>,
) -> Result<Value> {
    let mut small = [MaybeUninit::<Value>::uninit(); SMALL_FRAME];
    let frame = Interpreted::new(code, activation, parameters, registers.unwrap_or(small.as_mut_ptr().cast()));
    publish((&raw const frame).cast());
    let result = frame.start(vm);
    frame.leave();
    result
}

#[inline(always)]
fn with_registers(vm: &mut Vm, count: usize, body: impl FnOnce(&mut Vm, *mut Value) -> Result<Value>) -> Result<Value> {
    if count <= SMALL_FRAME {
        let mut small = [MaybeUninit::<Value>::uninit(); SMALL_FRAME];
        return body(vm, small.as_mut_ptr().cast());
    }
    with_many_registers(vm, count, body)
}

#[inline(never)]
fn with_many_registers(
    vm: &mut Vm,
    count: usize,
    body: impl FnOnce(&mut Vm, *mut Value) -> Result<Value>,
) -> Result<Value> {
    // A few fit in the stack's reserve, and their frame is then the one that reports the overflow.
    if count > 512 {
        vm.check_stack(count * 8)?;
    }
    // SAFETY: the words fit in the reserve, or in the room that was just checked.
    unsafe { balas_machine::with_stack_words(count, |words| body(vm, words.cast())) }
}

/// Runs `body` with a new frame on top, whose locals are nil.
#[inline(always)]
pub(crate) fn with_frame(
    vm: &mut Vm,
    code: RCode,
    activation: &Activation,
    body: impl FnOnce(&mut Vm, &Interpreted) -> Result<Value>,
) -> Result<Value> {
    with_registers(vm, code.bytecode.register_count.into(), |vm, registers| {
        let frame = Interpreted::new(code, activation, &[], registers);
        publish((&raw const frame).cast());
        let result = body(vm, &frame);
        frame.leave();
        result
    })
}

impl<'a> Interpreted<'a> {
    /// A frame over room for every register, whose first locals are `parameters` and whose others are nil.
    #[inline(always)]
    fn new(code: RCode, activation: &'a Activation, parameters: &[Value], registers: *mut Value) -> Self {
        // SAFETY: `self` and the locals are among the registers. Volatile, because setting up a vector loop costs
        // more than these few stores.
        unsafe {
            registers.write(activation.receiver);
            for index in 1..code.variable_count() {
                registers.add(index).write_volatile(parameters.get(index - 1).copied().unwrap_or_default());
            }
        }
        Self {
            link: Frame { caller: CURRENT.frame.get(), kind: INTERPRETED },
            code,
            activation,
            position: Cell::new(ptr::null()),
            registers: Cell::new(registers),
            env: Cell::new(None),
        }
    }

    /// A register that the bytecode has written.
    #[inline(always)]
    pub(crate) fn get(&self, register: Reg) -> Value {
        debug_assert!(register < self.code.bytecode.register_count);
        // SAFETY: the compiler uses only the registers that it asks for.
        unsafe { self.registers.get().add(register.into()).read() }
    }

    #[inline(always)]
    pub(crate) fn set(&self, register: Reg, value: Value) {
        debug_assert!(register < self.code.bytecode.register_count);
        // SAFETY: as above.
        unsafe { self.registers.get().add(register.into()).write(value) }
    }

    /// Consecutive temporaries, which nothing changes while the instruction that takes them runs.
    #[inline(always)]
    fn row<'b>(&self, first: Reg, count: u16) -> &'b [Value] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts(self.registers.get().add(first.into()), count.into()) }
    }

    /// Runs from the current instruction until the frame is left.
    #[inline(always)]
    pub(crate) fn resume(&self, vm: &mut Vm) -> Result<Value> {
        if crate::trace::is_active() {
            return self.resume_traced(vm);
        }
        self.run_untraced(vm)
    }

    /// Runs a new frame.
    #[inline(always)]
    fn start(&self, vm: &mut Vm) -> Result<Value> {
        vm.poll()?;
        if crate::trace::is_active() {
            return self.start_traced(vm);
        }
        self.set_pc(0);
        self.run_untraced(vm)
    }

    #[inline(always)]
    fn run_untraced(&self, vm: &mut Vm) -> Result<Value> {
        loop {
            match self.dispatch::<false>(vm) {
                Ok(value) => return Ok(value),
                Err(error) => {
                    if let Some(result) = self.unwind(vm, error) {
                        return result;
                    }
                }
            }
        }
    }
}
