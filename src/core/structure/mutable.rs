//! Struct.

use balas_vm::error::arity_error;
use balas_vm::prelude::*;

use super::{Layout, announce, find_position, pick_keys, set_up, to_a};
use crate::module::spelling::is_constant_name;

/// Makes `class` the constant `name` of `parent`, in place of any that it has.
fn name_class(vm: &mut Vm, parent: RClass, name: RString, class: RClass) -> Result<()> {
    if !is_constant_name(name) {
        return Err(err!(NameError, "identifier {name} needs to be constant").about(parent, name));
    }
    let id = name.value().to(vm)?;
    if parent.own_constant(id).is_some() {
        vm.warn(&format!("redefining constant {parent}::{name}"))?;
        parent.delete_constant(id);
    }
    parent.set_constant(vm, id, class.value())
}

#[method(Struct, "new", singleton)]
pub fn define(vm: &mut Vm, parent: RClass, arguments: &[Value], keywords: Keywords, block: Block) -> Result<RClass> {
    let [keyword_init] = keywords.only(vm, [id!("keyword_init")])?;
    let (name, members) = match arguments {
        [name, members @ ..] if !name.is::<Symbol>() => (name.non_nil(), members),
        _ => (None, arguments),
    };
    let class = RClass::new_class(Some(parent));
    set_up(vm, class, members, keyword_init.and_then(Value::non_nil).map(Value::is_truthy).into())?;
    if let Some(name) = name {
        let name = name.to(vm)?;
        name_class(vm, parent, name, class)?;
    }
    announce(vm, parent, class, block)
}

#[method(Balas::StructClass, "keyword_init?")]
fn takes_keywords(class: RClass) -> Result<Value> {
    Ok(Layout::of(class)?.keyword_init)
}

#[method(Struct, private)]
pub fn initialize(vm: &mut Vm, row: RStruct, args: Args) -> Result<()> {
    row.check_frozen(vm)?;
    let (layout, mut values) = (Layout::of(row.class())?, args.values());
    let by_name = layout.keyword_init.non_nil().map_or(args.has_keywords && values.len() == 1, Value::is_truthy);
    let named = match values {
        [only] if by_name && only.is::<RHash>() => std::mem::take(&mut values)[0].cast::<RHash>(),
        [_, ..] if by_name => return Err(arity_error(values.len(), 0, 0)),
        _ if values.len() > row.member_count() => raise!(ArgumentError, "struct size differs"),
        _ => None,
    };
    (0..row.member_count()).for_each(|index| row.set(index, values.get(index).copied().unwrap_or_default()));
    named.map_or(Ok(()), |named| assign_by_name(vm, row, named))
}

fn assign_by_name(vm: &mut Vm, row: RStruct, named: RHash) -> Result<()> {
    let mut unknown = Vec::new();
    named.each(vm, |vm, key, value| {
        match find_position(vm, row, key)? {
            Some(at) => row.set(at, value),
            None => unknown.push(vm.to_s(key)?.to_string()),
        }
        Ok(())
    })?;
    if unknown.is_empty() { Ok(()) } else { Err(err!(ArgumentError, "unknown keywords: {}", unknown.join(", "))) }
}

fn offset(row: RStruct, index: i64) -> Result<usize> {
    let count = row.member_count();
    let direction = if index < 0 { "small" } else { "large" };
    let at = crate::array::position(index, count).filter(|at| *at < count);
    at.ok_or_else(|| err!(IndexError, "offset {index} too {direction} for struct(size:{count})"))
}

fn position(vm: &mut Vm, row: RStruct, key: Value) -> Result<usize> {
    if !key.is::<Symbol>() && !key.is::<RString>() {
        return offset(row, key.to(vm)?);
    }
    match Layout::of(row.class())?.position(key) {
        Some(at) => Ok(at),
        None => Err(err!(NameError, "no member '{}' in struct", vm.to_s(key)?).about(row, key)),
    }
}

#[primitive]
#[method(Struct, "[]")]
fn struct_at(vm: &mut Vm, row: RStruct, key: Value) -> Result<Value> {
    Ok(row.get(position(vm, row, key)?).unwrap_or_default())
}

#[method(Struct, "[]=")]
pub fn assign(vm: &mut Vm, row: RStruct, key: Value, value: Value) -> Result<Value> {
    let at = position(vm, row, key)?;
    row.check_frozen(vm)?;
    row.set(at, value);
    Ok(value)
}

#[primitive]
#[method(Struct, "size", "length")]
fn struct_length(row: RStruct) -> usize {
    row.member_count()
}

#[method(Struct)]
fn values_at(vm: &mut Vm, row: RStruct, selectors: &[Value]) -> Result<RArray> {
    crate::array::select_positions(vm, to_a(row), selectors, |vm, index| {
        Ok(row.get(offset(row, index.to(vm)?)?).into())
    })
}

#[method(Struct)]
fn dig(vm: &mut Vm, row: RStruct, key: Value, path: &[Value]) -> Result<Value> {
    let value = find_position(vm, row, key)?.and_then(|at| row.get(at));
    crate::array::dig(vm, value.into(), path)
}

#[method(Struct)]
fn deconstruct_keys(vm: &mut Vm, row: RStruct, keys: Value) -> Result<RHash> {
    pick_keys(vm, row, keys, |vm, key| Ok((key, find_position(vm, row, key)?)))
}
