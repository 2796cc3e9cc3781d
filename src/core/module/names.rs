//! The names of modules.

use balas_vm::prelude::*;

use super::spelling::{is_constant_name, path_segments};
use crate::language::refinements;

#[method(Module)]
fn name(module: RClass) -> Option<RString> {
    module.name()
}

#[method(Module, "to_s", "inspect")]
pub fn to_s(vm: &mut Vm, module: RClass) -> Result<RString> {
    if let Some((target, holder)) = refinements::target(module).zip(refinements::holder(module)) {
        return Ok(RString::utf8(format!("#<refinement:{}@{}>", vm.inspect(target)?, vm.inspect(holder)?)));
    } else if let Some(attached) = module.attached() {
        let shown = if attached.is::<RClass>() { vm.inspect(attached)? } else { attached.default_string() };
        return Ok(RString::new(&[b"#<Class:", shown.bytes(), b">"].concat(), shown.encoding()));
    }
    let described = |text: String| if text.is_ascii() { RString::ascii(text) } else { RString::utf8(text) };
    Ok(module.name().map_or_else(|| described(module.to_string()), RString::dup))
}

#[method(Module, copies)]
fn set_temporary_name(vm: &mut Vm, module: RClass, name: Value) -> Result<RClass> {
    if module.has_permanent_name() {
        raise!(RuntimeError, "can't change permanent name");
    }
    let name = name.non_nil().map(|name| name.to::<RString>(vm)).transpose()?;
    if let Some(name) = name {
        if name.is_empty() {
            raise!(ArgumentError, "empty class/module name");
        }
        let relative = if name.bytes().starts_with(b"::") { name.byte_slice(2, name.len() - 2)? } else { name };
        if path_segments(relative).all(is_constant_name) {
            raise!(ArgumentError, "the temporary name must not be a constant path to avoid confusion");
        }
    }
    rename_temporarily(vm, module, name).map(|()| module)
}

/// Also renames the modules nested in it, each after the first constant that leads to it.
fn rename_temporarily(vm: &mut Vm, outermost: RClass, name: Option<RString>) -> Result<()> {
    let (mut pending, seen) = (Values::from_slice(&[outermost.value()]), RHash::hidden_identity());
    seen.insert(vm, outermost.value(), Value::TRUE)?;
    outermost.set_name(name, false);
    while let Some(module) = pending.pop().and_then(Value::cast::<RClass>) {
        for inner_name in module.own_constant_names() {
            if let Some(inner) = module.own_constant(inner_name).and_then(|constant| constant.value.cast::<RClass>())
                && !inner.has_permanent_name()
                && seen.add_key(vm, inner.value(), Value::TRUE)?
            {
                let path =
                    |name: RString| RString::new(&[name.bytes(), b"::", inner_name.bytes()].concat(), name.encoding());
                inner.set_name(module.name().map(path), false);
                pending.push(inner);
            }
        }
    }
    Ok(())
}
