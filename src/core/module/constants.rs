//! Reading, setting and listing a module's constants by name.

use balas_vm::class::constant::{Constant, Reach};
use balas_vm::heap::OrderedMap;
use balas_vm::prelude::*;

use super::spelling::{is_constant_name, path_segments};

fn wrong_name(module: RClass, name: RString) -> Error {
    err!(NameError, "wrong constant name {name}").about(module, name)
}

fn constant_name(vm: &mut Vm, module: RClass, name: Value) -> Result<Symbol> {
    let symbol: Symbol = name.to(vm)?;
    if is_constant_name(symbol.name()) {
        Ok(symbol)
    } else {
        Err(wrong_name(module, symbol.name()).about(module, name))
    }
}

/// Follows a name, or a String such as `A::B`, and asks `last` about the final name. `step` finds the modules before
/// it, and the walk ends early if that gives `None`.
#[inline(always)]
fn walk<T>(
    vm: &mut Vm,
    mut module: RClass,
    path: Value,
    inherit: Option<bool>,
    step: fn(&mut Vm, RClass, Symbol, Reach) -> Result<Option<Value>>,
    last: fn(&mut Vm, RClass, Symbol, Reach) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let inherit = inherit.unwrap_or(true);
    let mut reach = if inherit { Reach::Everywhere } else { Reach::Own };
    if path.is::<Symbol>() {
        let name = constant_name(vm, module, path)?;
        return last(vm, module, name, reach);
    }
    let whole = path.to::<RString>(vm)?.frozen_copy();
    if !whole.encoding().is_ascii_compatible() {
        raise!(ArgumentError, "invalid class path encoding (non ASCII)");
    }
    let mut segments = path_segments(whole).peekable();
    if whole.len() > 2 && segments.next_if(|first| first.is_empty()).is_some() {
        module = classes::Object.get();
    }
    while let Some(segment) = segments.next() {
        if !is_constant_name(segment) {
            let is_malformed = segment.is_empty() || segment.bytes().contains(&b':');
            let error = wrong_name(module, if is_malformed { whole } else { segment });
            // As in CRuby, the error names a Symbol if there already is one.
            let known = Symbol::find(segment.bytes(), segment.encoding()).filter(|_| !is_malformed);
            return Err(known.map_or(error, |name| error.about(module, name)));
        }
        let name = segment.value().to(vm)?;
        if segments.peek().is_none() {
            return last(vm, module, name, reach);
        }
        let Some(found) = step(vm, module, name, reach)? else { break };
        let Some(inner) = found.cast() else { raise!(TypeError, "{whole} does not refer to class/module") };
        (module, reach) = (inner, if inherit { Reach::Qualified } else { Reach::Own });
    }
    Ok(None)
}

/// A miss goes to `const_missing`.
#[inline(always)]
fn value_or_missing(vm: &mut Vm, module: RClass, name: Symbol, reach: Reach) -> Result<Option<Value>> {
    let Some(name) = name.existing_id() else {
        return vm.call(module, id!("const_missing"), &[name.value()]).map(Some);
    };
    let found = module.find_constant(vm, name, reach, true)?;
    Ok(Some(module.use_constant(vm, name, found)?.0))
}

fn loaded_value(vm: &mut Vm, module: RClass, name: Symbol, reach: Reach) -> Result<Option<Value>> {
    let Some(name) = name.existing_id() else { return Ok(None) };
    Ok(module.find_constant(vm, name, reach, true)?.map(|(_, constant)| constant.value))
}

/// The entry, without running its autoload.
#[inline(always)]
fn entry(vm: &mut Vm, module: RClass, name: Symbol, reach: Reach) -> Result<Option<Constant>> {
    let Some(name) = name.existing_id() else { return Ok(None) };
    Ok(module.find_constant(vm, name, reach, false)?.map(|(_, constant)| constant))
}

#[method(Module, copies)]
pub fn const_get(vm: &mut Vm, module: RClass, path: Value, inherit: Option<bool>) -> Result<Option<Value>> {
    walk(vm, module, path, inherit, value_or_missing, value_or_missing)
}

#[method(Module, "const_defined?", copies)]
fn is_const_defined(vm: &mut Vm, module: RClass, path: Value, inherit: Option<bool>) -> Result<bool> {
    let constant = walk(vm, module, path, inherit, loaded_value, entry)?;
    constant.map_or(Ok(false), |constant| crate::load::autoload::is_defined(vm, constant))
}

#[method(Module, copies)]
fn const_source_location(vm: &mut Vm, module: RClass, path: Value, inherit: Option<bool>) -> Result<Option<Value>> {
    let constant = walk(vm, module, path, inherit, loaded_value, entry)?;
    Ok(constant
        .map(|constant| crate::load::autoload::location(constant).map_or_else(|| RArray::new().value(), Value::from)))
}

#[method(Module)]
fn const_set(vm: &mut Vm, module: RClass, name: Value, value: Value) -> Result<Value> {
    let name = constant_name(vm, module, name)?;
    module.set_constant(vm, name.id(), value).map(|()| value)
}

#[method(Module)]
pub fn const_missing(vm: &mut Vm, module: RClass, name: Symbol) -> Result<Value> {
    let error = if module == classes::Object.get() {
        err!(NameError, "uninitialized constant {name}")
    } else {
        let shown = match vm.try_call(module.value(), id!("name"), &[])?.and_then(Value::cast::<RString>) {
            Some(named) => named,
            None => vm.inspect(module)?,
        };
        err!(NameError, "uninitialized constant {shown}::{name}")
    };
    Err(crate::exception::blame_caller(error.about(module, name)))
}

#[method(Module, private)]
pub fn remove_const(vm: &mut Vm, module: RClass, name: Value) -> Result<Value> {
    let symbol: Symbol = name.to(vm)?;
    if !is_constant_name(symbol.name()) {
        return Err(err!(NameError, "'{symbol}' is not allowed as a constant variable name").about(module, name));
    }
    remove(vm, module, symbol)
}

/// Removes a constant of any name, and returns its value.
pub fn remove(vm: &mut Vm, module: RClass, symbol: Symbol) -> Result<Value> {
    module.check_frozen(vm)?;
    let Some(removed) = module.delete_constant(symbol.id()) else { return Err(not_defined(module, symbol)) };
    module.use_constant(vm, symbol.id(), Some((module, removed)))?;
    Ok(removed.value.defined().unwrap_or_default())
}

fn not_defined(module: RClass, name: Symbol) -> Error {
    err!(NameError, "constant {module}::{name} not defined").about(module, name)
}

/// The public ones among the constants of `modules`, where the first of a name decides.
fn public_names(modules: impl Iterator<Item = RClass>) -> RArray {
    let mut names = OrderedMap::default();
    for module in modules {
        let own = module.own_constant_names();
        names.reserve(own.len());
        for name in own.into_iter().filter(|name| is_constant_name(name.name())) {
            names.entry(name).or_insert_with(|| module.own_constant(name).is_some_and(|found| !found.is_private));
        }
    }
    names.into_iter().filter_map(|(name, is_public)| is_public.then_some(name)).collect()
}

#[method(Module)]
pub fn constants(module: RClass, inherit: Option<bool>) -> RArray {
    let object = classes::Object.get();
    let inherited = module.chain().take_while(|class| *class != object || module == object).flat_map(RClass::segment);
    public_names(std::iter::once(module).chain(inherited.filter(|_| inherit != Some(false))))
}

#[method(Module, "constants", singleton)]
fn visible_constants(vm: &mut Vm, module: RClass, inherit: Option<bool>) -> RArray {
    match vm.caller_frame().map(|frame| frame.context().cref) {
        Some(cref) if module == classes::Module.get() && inherit.is_none() => {
            public_names(cref.lexical().map(|scope| scope.module()).chain(cref.constant_scope().module().ancestors()))
        }
        _ => constants(module, inherit),
    }
}

fn edit_all(vm: &mut Vm, module: RClass, names: &[Value], edit: fn(&mut Constant)) -> Result<RClass> {
    module.check_modifiable(vm)?;
    if names.is_empty()
        && let Some(method) = vm.frame().and_then(|frame| frame.method())
    {
        vm.warn_verbose(&format!("{} with no argument is just ignored", method.name.symbol()))?;
    }
    for name in names {
        let name: Symbol = name.to(vm)?;
        let mut constant = module.own_constant(name.id()).ok_or_else(|| not_defined(module, name))?;
        edit(&mut constant);
        module.store_constant(name.id(), constant);
    }
    Ok(module)
}

#[method(Module)]
fn private_constant(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RClass> {
    edit_all(vm, module, names, |constant| constant.is_private = true)
}

#[method(Module)]
fn public_constant(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RClass> {
    edit_all(vm, module, names, |constant| constant.is_private = false)
}

#[method(Module)]
fn deprecate_constant(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RClass> {
    edit_all(vm, module, names, |constant| constant.is_deprecated = true)
}
