//! Runs a String in the scope of a Binding or of the caller.

use balas_bytecode::{Options, SourceKind};
use balas_vm::class::constant::Cref;
use balas_vm::convert::Nilable;
use balas_vm::frame::Activation;
use balas_vm::interpreter;
use balas_vm::prelude::*;

use crate::binding::Binding;

/// `binding.eval(source, path, line)`. New locals stay in the Binding.
pub fn eval_string(
    vm: &mut Vm,
    source: RString,
    binding: Binding,
    path: Option<RString>,
    line: Option<i32>,
) -> Result<Value> {
    // `private` and `using` in the source end with it.
    let context = binding.context;
    let cref = context.cref.copy();
    if super::methods::is_in_method_body(context) {
        cref.visibility.set(Visibility::Public);
        cref.is_module_function.set(false);
    }
    run(vm, source, binding, Activation { context: context.with_cref(cref), ..binding.activation() }, path, line)
}

/// The String form of `instance_eval` and `class_eval`: `nest` adds their level to the caller's lexical scope.
pub fn eval_under(
    vm: &mut Vm,
    receiver: Value,
    nest: impl FnOnce(Cref) -> Cref,
    source: RString,
    path: Option<RString>,
    line: Option<i32>,
) -> Result<Value> {
    let binding = Binding::of_caller(vm);
    let context = binding.context.with_cref(nest(binding.context.cref));
    run(vm, source, binding, Activation { context, receiver, ..binding.activation() }, path, line)
}

fn run(
    vm: &mut Vm,
    source: RString,
    binding: Binding,
    activation: Activation,
    path: Option<RString>,
    line: Option<i32>,
) -> Result<Value> {
    if !source.encoding().is_ascii_compatible() {
        raise!(ArgumentError, "invalid source encoding");
    }
    let real_path = path.map(RString::frozen_copy);
    let path = path.unwrap_or_else(|| match vm.source_position() {
        Some((file, line)) => {
            RString::new(&[b"(eval at ", file.bytes(), format!(":{line})").as_bytes()].concat(), file.encoding())
        }
        None => RString::ascii("(eval)"),
    });
    let around = binding.scope.get().code();
    let options = Options {
        path_encoding: path.encoding(),
        line: line.unwrap_or(1),
        encoding: source.encoding(),
        outer_scopes: binding.outer_scopes(),
        label: Some((around.bytecode.name, around.bytecode.block_depth)),
        ..Options::new(path.bytes(), SourceKind::Eval)
    };
    // A warning can run Ruby code, which could change the source or the Binding.
    let (snapshot, outer) = (source.frozen_copy(), Some(binding.scope.get()));
    let code = super::compile(vm, snapshot.bytes(), &options, real_path)?.code;
    code.parent.set(Some(around));
    super::instruction_sequence::announce(vm, Some(snapshot), code)?;
    let activation = Activation { outer, ..activation };
    if code.bytecode.locals.is_empty() {
        return interpreter::run_body(vm, code, &activation);
    }
    interpreter::run_captured(vm, code, &activation, |scope| binding.scope.set(scope))
}

#[method(Kernel, "eval", module_function)]
fn kernel_eval(
    vm: &mut Vm,
    receiver: Value,
    source: RString,
    binding: Option<Value>,
    path: Option<Nilable<RString>>,
    line: Option<Nilable<i32>>,
) -> Result<Value> {
    let binding = match binding.and_then(Value::non_nil) {
        Some(binding) => binding.to(vm)?,
        None => Binding::of_caller(vm).with_receiver(receiver),
    };
    binding_eval(vm, binding, source, path, line)
}

#[method(Binding, "eval")]
fn binding_eval(
    vm: &mut Vm,
    binding: Binding,
    source: RString,
    path: Option<Nilable<RString>>,
    line: Option<Nilable<i32>>,
) -> Result<Value> {
    eval_string(vm, source, binding, path.and_then(|path| path.0), line.and_then(|line| line.0))
}

/// The directory of the calling file. Inside `eval`, it comes from the file name that was given.
#[method(Kernel, "__dir__", module_function)]
fn directory(vm: &mut Vm, _: Value) -> Result<Value> {
    let Some(code) = vm.caller_frame().and_then(|frame| frame.code()) else { return Ok(Value::NIL) };
    let path = code.source.anchor.map(RString::value);
    path.map_or(Ok(Value::NIL), |path| vm.call(classes::File.get(), id!("dirname"), &[path]))
}
