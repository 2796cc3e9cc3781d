//! Data.

use balas_vm::args::keyword_error;
use balas_vm::error::arity_error;
use balas_vm::prelude::*;

use super::{Layout, announce, pick_keys, set_up, struct_to_hash};

#[method(Data, singleton)]
pub fn define(vm: &mut Vm, parent: RClass, members: &[Value], block: Block) -> Result<RClass> {
    let class = RClass::new_class(Some(parent));
    set_up(vm, class, members, Value::NIL)?;
    announce(vm, parent, class, block)
}

#[method(Balas::DataClass, "new", "[]")]
pub fn new(vm: &mut Vm, class: RClass, args: Args) -> Result<Value> {
    let (members, values) = (Layout::of(class)?.members, args.values());
    if args.has_keywords {
        return if values.len() == 1 { class.new_instance(vm, &args) } else { Err(arity_error(values.len(), 0, 0)) };
    }
    if values.len() > members.len() {
        return Err(arity_error(values.len(), 0, members.len()));
    }
    if values.len() == members.len() && class.has_builtin(id!("initialize")) {
        let row = RStruct::new(class, values.len())?;
        values.iter().enumerate().for_each(|(index, value)| row.set(index, *value));
        return Ok(row.freeze());
    }
    let named = RHash::with_capacity(values.len())?;
    members.iter().zip(values).try_for_each(|(name, value)| named.insert_immediate(name, *value))?;
    class.new_instance(vm, &Args::new(&[named.value()]).with_keywords(true).with_block(args.block))
}

/// A key as a Symbol or String, and the position of the member that it names.
fn position(vm: &mut Vm, layout: &Layout, key: Value) -> Result<(Value, Option<usize>)> {
    let name = if key.is::<Symbol>() { Some(key) } else { key.try_string(vm)?.map(Value::from) };
    match name {
        Some(name) => Ok((name, layout.position(name))),
        None => raise!(TypeError, "{} is not a symbol nor a string", vm.inspect(key)?),
    }
}

#[method(Data, private)]
pub fn initialize(vm: &mut Vm, row: RStruct, arguments: &[Value]) -> Result<()> {
    row.check_frozen(vm)?;
    let (layout, mut unknown) = (Layout::of(row.class())?, Values::new());
    let named = match arguments {
        [] => RHash::new(),
        [only] if let Some(named) = only.cast() => named,
        _ => return Err(arity_error(arguments.len(), layout.members.len(), layout.members.len())),
    };
    let mut is_given = smallvec::SmallVec::<[bool; 32]>::from_elem(false, row.member_count());
    named.each(vm, |vm, key, value| {
        match position(vm, layout, key)? {
            (_, Some(at)) if at < is_given.len() => {
                is_given[at] = true;
                row.set(at, value);
            }
            (name, _) => unknown.push(name),
        }
        Ok(())
    })?;
    if is_given.contains(&false) {
        let missing = layout.members.iter().zip(is_given).filter(|(_, is_given)| !is_given);
        return keyword_error(vm, "missing", &missing.map(|(name, _)| name).collect::<Values>());
    }
    row.freeze();
    if unknown.is_empty() { Ok(()) } else { keyword_error(vm, "unknown", &unknown) }
}

#[method(Data)]
fn with(vm: &mut Vm, row: RStruct, changes: Keywords) -> Result<Value> {
    let Some(changes) = changes.0 else { return Ok(row.value()) };
    let named = crate::hash::merge_into(vm, struct_to_hash(row)?, changes)?;
    row.class().new_instance(vm, &Args::new(&[named.value()]).with_keywords(true))
}

#[method(Data)]
fn deconstruct_keys(vm: &mut Vm, row: RStruct, keys: Value) -> Result<RHash> {
    let layout = Layout::of(row.class())?;
    pick_keys(vm, row, keys, |vm, key| position(vm, layout, key))
}
