//! What the language does without a method call: the primitives behind its keywords, and running source.

pub mod class_variables;
mod defined;
mod eval;
mod expressions;
pub mod instruction_sequence;
mod isolation;
mod jit;
pub mod methods;
mod modules;
mod patterns;
mod program;
pub mod refinements;
mod sequence_array;
mod variables;

use balas_vm::class::constant::Cref;
use balas_vm::code::RCode;
use balas_vm::prelude::*;
pub use eval::{eval_string, eval_under};
pub use instruction_sequence::code_of;
pub use program::{Program, compile, main_options, run_file, run_main, run_program};

/// The context of the frame that runs a primitive.
fn context_here(vm: &Vm) -> Context {
    vm.frame().map_or_else(|| Context::create(Cref::root(), None), |frame| frame.context())
}

fn self_here(vm: &Vm) -> Value {
    vm.frame().map_or_else(balas_vm::call::main_object, |frame| frame.receiver())
}

/// Prism's number for the node that `code` is running.
fn node_at(code: RCode, pc: Option<balas_bytecode::Pc>) -> u32 {
    pc.map_or(code.bytecode.node_id, |pc| code.bytecode.node_ids[pc as usize])
}

/// An operand that only [`Op::LoadCode`](balas_bytecode::Op::LoadCode) produces.
fn code_operand(code: Value) -> Result<RCode> {
    code.cast().ok_or_else(|| err!(TypeError, "expected a compiled body"))
}
