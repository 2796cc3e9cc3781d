//! Calling a method by name, and asking whether that would work.

use balas_vm::call::Miss;
use balas_vm::prelude::*;

use crate::language::refinements;

#[method(Kernel)]
fn public_send(vm: &mut Vm, object: Value, args: Args) -> Result<Value> {
    let Some(name) = args.values().first() else { raise!(ArgumentError, "no method name given") };
    let symbol: Symbol = name.to(vm)?;
    let Some(name) = symbol.existing_id() else {
        return vm.call_missing(object, symbol, &args.skip(1), Miss::Undefined);
    };
    match refinements::find_for_caller(vm, object.dispatch_class(), name) {
        Some(refined) => match refined.method().visibility {
            Visibility::Public => vm.invoke(refined, object, &args.skip(1)),
            Visibility::Protected => vm.call_missing(object, name, &args.skip(1), Miss::Protected),
            Visibility::Private => vm.call_missing(object, name, &args.skip(1), Miss::Private),
        },
        None => vm.call_public(object, name, &args.skip(1)),
    }
}

pub fn ask_respond_to_missing(vm: &mut Vm, object: Value, name: Symbol, include_private: bool) -> Result<bool> {
    match object.dispatch_class().lookup(id!("respond_to_missing?")).filter(|found| !found.method().is_builtin) {
        Some(found) => Ok(vm.invoke(found, object, &Args::new(&[name.into(), include_private.into()]))?.is_truthy()),
        None => Ok(false),
    }
}

#[method(Kernel, "respond_to?")]
fn responds_to(vm: &mut Vm, object: Value, name: Symbol, include_private: Option<bool>) -> Result<bool> {
    let (class, include_private) = (object.dispatch_class(), include_private.unwrap_or(false));
    let is_callable = |found: Context| found.method().answers(include_private);
    let is_refined = |name| refinements::find_for_caller(vm, class, name).is_some_and(is_callable);
    Ok(name.existing_id().is_some_and(|name| class.lookup(name).is_some_and(is_callable) || is_refined(name))
        || ask_respond_to_missing(vm, object, name, include_private)?)
}

#[method(Kernel, "respond_to_missing?", private)]
fn responds_to_missing(_: Value, _: Value, _: Value) -> bool {
    false
}
