//! Proc.

pub mod combinators;
pub mod signature;

use balas_bytecode::BlockArgument;
use balas_vm::code::RCode;
use balas_vm::object::hash::hash_word;
use balas_vm::object::proc::ProcBody;
use balas_vm::prelude::*;

use self::signature::Signature;
use crate::method::MethodProc;

/// The block of a method that makes a Proc of it.
pub fn required(block: Block) -> Result<RProc> {
    block.proc().ok_or_else(|| err!(ArgumentError, "tried to create Proc object without a block"))
}

/// The block of a method that calls it.
pub fn needed(block: Block) -> Result<RProc> {
    block.proc().ok_or_else(|| balas_vm::error::local_jump_error("no block given", id!("noreason"), Value::NIL))
}

/// The Proc that `proc` comes down to, if it was made of a method that was defined by one, and so on to any depth.
fn innermost(mut proc: RProc) -> RProc {
    while let Some(MethodProc(bound)) = proc.native()
        && let Body::Proc(inner) = bound.context.method().body
    {
        proc = inner;
    }
    proc
}

#[method(Proc, singleton)]
fn new(vm: &mut Vm, class: RClass, args: Args) -> Result<RProc> {
    let given = required(args.block)?;
    let proc = if given.value().class() == class { given } else { given.copy(class) };
    vm.call_with(proc.value(), id!("initialize"), &args).map(|_| proc)
}

#[method(Kernel, "proc", module_function)]
fn kernel_proc(_: Value, block: Block) -> Result<RProc> {
    required(block)
}

#[method(Kernel, module_function)]
fn lambda(vm: &mut Vm, _: Value, block: Block) -> Result<RProc> {
    let proc = required(block)?;
    let site = vm.frames().nth(1).and_then(|caller| caller.call_site());
    match site.map(|site| site.block) {
        _ if proc.is_lambda() => Ok(proc),
        Some(BlockArgument::Literal(_)) => Ok(proc.marked_lambda(true)),
        _ => raise!(ArgumentError, "the lambda method requires a literal block"),
    }
}

#[method(Proc)]
fn to_proc(proc: Value) -> Value {
    proc
}

#[method(Proc, "lambda?")]
fn is_lambda(proc: RProc) -> bool {
    proc.is_lambda()
}

#[method(Proc)]
pub fn arity(proc: RProc) -> i64 {
    Signature::of_proc(proc).arity(proc.is_lambda())
}

#[method(Proc)]
fn parameters(vm: &mut Vm, proc: RProc, keywords: Keywords) -> Result<RArray> {
    let [as_lambda] = keywords.only(vm, [id!("lambda")])?;
    let is_strict = as_lambda.and_then(Value::non_nil).map_or(proc.is_lambda(), Value::is_truthy);
    Ok(Signature::of_proc(proc).to_array(is_strict))
}

/// Where a program defined `code`; `None` for the core library's own.
pub fn code_location(code: RCode) -> Option<(RString, i32)> {
    (!code.source.is_builtin).then(|| (code.source.path, code.line_at(None)))
}

#[method(Proc)]
pub fn source_location(proc: RProc) -> Option<(RString, i32)> {
    let proc = innermost(proc);
    match proc.native::<MethodProc>() {
        Some(MethodProc(method)) => crate::method::source_location(*method),
        None => proc.code.and_then(code_location),
    }
}

#[method(Proc, "inspect", "to_s")]
fn inspect(vm: &mut Vm, proc: RProc) -> Result<RString> {
    let mut text = format!("#<{}:{:#018x}", proc.value().class(), proc.value().bits()).into_bytes();
    if let ProcBody::Symbol(symbol) = proc.body() {
        text.extend([b"(&", vm.inspect(symbol)?.bytes(), b")"].concat());
    } else if let Some((path, line)) = proc.code.and_then(code_location) {
        text.extend([b" ", path.bytes(), format!(":{line}").as_bytes()].concat());
    }
    text.extend(if proc.is_lambda() { &b" (lambda)>"[..] } else { b">" });
    Ok(RString::binary(text))
}

/// Whether the two run the same code over the same variables.
fn has_same_body(a: RProc, b: RProc) -> bool {
    a.code == b.code && a.captured == b.captured
}

#[method(Proc, "==", "eql?")]
fn equal(proc: RProc, other: Value) -> bool {
    other.cast::<RProc>().is_some_and(|other| {
        has_same_body(proc, other)
            && proc.is_lambda() == other.is_lambda()
            && proc.value().class() == other.value().class()
    })
}

#[method(Proc)]
pub fn hash(proc: RProc) -> i64 {
    hash_word(proc.captured.bits() ^ Value::from(proc.code).bits().rotate_left(32)) as i64 >> 2
}

#[method(Proc)]
fn dup(vm: &mut Vm, proc: RProc) -> Result<Value> {
    crate::kernel::copy::finish_dup(vm, proc.value(), proc.copy(proc.value().class()).value())
}

#[method(Proc)]
fn clone(vm: &mut Vm, proc: RProc) -> Result<Value> {
    crate::kernel::copy::finish_clone(vm, proc.value(), proc.copy(proc.value().class()).value(), None)
}

/// Makes `code` flag the keywords that its splat collects, or says why it cannot. `kind` is "method" or "proc".
pub fn mark_ruby2_keywords(code: RCode, kind: &str) -> Option<String> {
    let parameters = &code.bytecode.parameters;
    if parameters.rest && parameters.post == 0 && !parameters.takes_keywords() {
        code.flag_keywords();
        return None;
    }
    Some(format!("{kind} accepts keywords or post arguments or {kind} does not accept argument splat"))
}

#[method(Proc)]
fn ruby2_keywords(vm: &mut Vm, proc: RProc) -> Result<RProc> {
    proc.value().check_frozen(vm)?;
    let problem = match proc.code {
        Some(code) => mark_ruby2_keywords(code, "proc"),
        None if proc.native::<MethodProc>().is_some() => Some("proc created from method".into()),
        None => Some("proc not defined in Ruby".into()),
    };
    if let Some(problem) = problem {
        vm.warn(&format!("Skipping set of ruby2_keywords flag for proc ({problem})"))?;
    }
    Ok(proc)
}
