//! The global variables about errors and warnings, and tracing any of them.

use std::cell::Cell;

use balas_vm::call::VERBOSE;
use balas_vm::global::{self, Global};
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

/// `$DEBUG`, which C also assigns through a pointer.
pub static DEBUG: Locked<Cell<Value>> = Locked::new(Cell::new(Value::FALSE));

fn set_verbose(_: &mut Vm, _: Global, _: Id, value: Value) -> Result<()> {
    VERBOSE.set(if value.is_truthy() { Value::TRUE } else { value });
    Ok(())
}

fn warning_level(_: &mut Vm, _: Id) -> Result<Value> {
    Ok(Value::fixnum(VERBOSE.get().non_nil().map_or(0, |verbose| 1 + i64::from(verbose.is_truthy()))))
}

fn set_debug(_: &mut Vm, _: Global, _: Id, value: Value) -> Result<()> {
    DEBUG.set(value);
    Ok(())
}

fn error_backtrace(vm: &mut Vm, _: Id) -> Result<Value> {
    vm.errinfo().non_nil().map_or(Ok(Value::NIL), |error| vm.call(error, id!("backtrace"), &[]))
}

fn set_error_backtrace(vm: &mut Vm, _: Global, _: Id, value: Value) -> Result<()> {
    let Some(error) = vm.errinfo().non_nil() else { raise!(ArgumentError, "$! not set") };
    vm.call(error, id!("set_backtrace"), &[value]).map(drop)
}

#[init]
fn define_globals(_: &mut Vm) -> Result<()> {
    let verbose = global::define("$VERBOSE", |_, _| Ok(VERBOSE.get()), Some(set_verbose));
    global::bind(intern("$-v"), verbose);
    global::bind(intern("$-w"), verbose);
    global::define("$-W", warning_level, None);
    balas_vm::heap::add_root_marker(|| DEBUG.get().trace());
    global::bind(intern("$-d"), global::define("$DEBUG", |_, _| Ok(DEBUG.get()), Some(set_debug)));
    global::define("$!", |vm, _| Ok(vm.errinfo()), None);
    global::define("$@", error_backtrace, Some(set_error_backtrace));
    Ok(())
}

#[method(Kernel, module_function)]
pub fn global_variables(_: Value) -> RArray {
    let mut names = global::names();
    let groups: Vec<_> =
        (1..=9).map(|group| intern(&format!("${group}"))).filter(|name| !names.contains(name)).collect();
    names.extend(groups);
    names.into_iter().collect()
}

#[method(Kernel, module_function)]
fn trace_var(vm: &mut Vm, this: Value, name: Id, command: Option<Value>, block: Block) -> Result<Option<RArray>> {
    let command = command.map_or_else(|| crate::proc::required(block).map(RProc::value), Ok)?;
    if command.is_nil() {
        return untrace_var(vm, this, name, None);
    }
    let variable = global::find_or_create(name);
    let older = variable.traces.get().into_iter().flat_map(RArray::iter);
    variable.traces.set(Some(std::iter::once(command).chain(older).collect()));
    Ok(None)
}

#[method(Kernel, module_function)]
fn untrace_var(_: &mut Vm, _: Value, name: Id, command: Option<Value>) -> Result<Option<RArray>> {
    let Some(variable) = global::find(name) else {
        return Err(err!(NameError, "undefined global variable {}", name.symbol()).with(id!("%name"), name));
    };
    let traces = variable.traces.get().unwrap_or_default();
    let Some(command) = command.and_then(Value::non_nil) else {
        variable.traces.set(None);
        return Ok(Some(traces));
    };
    let Some(newest) = traces.iter().position(|trace| trace == command) else { return Ok(None) };
    variable.traces.set(Some(traces.iter().take(newest).chain(traces.iter().skip(newest + 1)).collect()));
    Ok(Some(RArray::from_slice(&[command])))
}

#[primitive]
fn run_variable_traces(vm: &mut Vm, traces: RArray, value: Value) -> Result<Option<()>> {
    vm.guard_recursion(id!("%trace_var"), traces.value(), Value::NIL, |vm| {
        traces.iter().try_for_each(|command| match command.is::<RString>() {
            true => vm.call(balas_vm::call::main_object(), id!("eval"), &[command]).map(drop),
            false => vm.call(command, id!("call"), &[value]).map(drop),
        })
    })
}
