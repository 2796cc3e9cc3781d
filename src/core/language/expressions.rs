//! Support for literals, `rescue`, `when`, `for` and `END`.

use balas_vm::prelude::*;
use balas_vm::trace;

#[primitive]
fn double_splat(vm: &mut Vm, hash: RHash, value: Value) -> Result<RHash> {
    if value.is_nil() {
        return Ok(hash);
    }
    let other: RHash = value.to(vm)?;
    if hash.is_empty() && !other.is_by_identity() {
        hash.copy_pairs_from(other);
    } else {
        other.each(vm, |vm, key, value| hash.insert(vm, key, value))?;
    }
    Ok(hash)
}

/// An empty Hash passes nothing, so it needs no copy.
#[primitive]
fn copy_keywords(vm: &mut Vm, value: Value) -> Result<RHash> {
    let Some(value) = value.non_nil() else { return Ok(RHash::new()) };
    let hash: RHash = value.to(vm)?;
    Ok(if hash.is_empty() { hash } else { hash.dup() })
}

#[primitive]
fn dynamic_symbol(vm: &mut Vm, text: Value) -> Result<Symbol> {
    text.to(vm)
}

/// Threads that arrive while another runs the body wait for its result.
#[primitive]
fn run_once(vm: &mut Vm, body: RProc) -> Result<Value> {
    let Some(code) = body.code else { return body.call(vm, &[]) };
    let state = &code.payload().attachment;
    while let Some(held) = state.get().defined() {
        if !held.is_a(classes::Thread.get()) {
            return Ok(held);
        } else if held == crate::thread::current().value() {
            return body.call(vm, &[]);
        }
        vm.call(classes::Thread.get(), id!("pass"), &[])?;
    }
    state.set(crate::thread::current().value());
    let result = body.call(vm, &[]);
    state.set(result.unwrap_or(Value::UNDEF));
    result
}

#[primitive]
fn register_end_block(vm: &mut Vm, body: RProc) -> Result<()> {
    vm.call_with(classes::Kernel.get().value(), id!("at_exit"), &Args::new(&[]).with_block(body)).map(drop)
}

#[primitive]
fn restore_error(vm: &mut Vm, previous: Value) {
    vm.set_errinfo(previous);
}

#[primitive]
fn rescue_standard(vm: &mut Vm, error: Value) -> Result<bool> {
    rescue_matches(vm, error, classes::StandardError.get().value())
}

#[primitive]
fn rescue_matches(vm: &mut Vm, error: Value, module: Value) -> Result<bool> {
    let Some(module) = module.cast::<RClass>() else { raise!(TypeError, "class or module required for rescue clause") };
    let matches = match module.dispatch_class().lookup(id!("===")).map(Context::method) {
        // This needs no frame, so it works when the stack is nearly used up.
        Some(method) if method.is_builtin && method.owner == classes::Module.get() => error.is_a(module),
        _ => vm.call(module, id!("==="), &[error])?.is_truthy(),
    };
    if matches {
        trace::fire(vm, trace::event::RESCUE, error)?;
    }
    Ok(matches)
}

fn any_element(array: RArray, mut test: impl FnMut(Value) -> Result<bool>) -> Result<bool> {
    Ok(array.iter().map(&mut test).find(|answer| *answer != Ok(false)).transpose()?.is_some())
}

#[primitive]
fn rescue_matches_any(vm: &mut Vm, error: Value, modules: RArray) -> Result<bool> {
    any_element(modules, |module| rescue_matches(vm, error, module))
}

#[primitive]
fn when_matches_any(vm: &mut Vm, patterns: RArray, subject: Option<Value>) -> Result<bool> {
    any_element(patterns, |pattern| {
        Ok(subject.map_or(Ok(pattern), |subject| vm.call(pattern, id!("==="), &[subject]))?.is_truthy())
    })
}

#[primitive]
fn for_values(arguments: RArray) -> Value {
    if arguments.len() == 1 { arguments.at(0) } else { arguments.value() }
}
