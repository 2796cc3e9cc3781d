//! What Struct and Data share: a class with named members, and instances that are rows of values.

pub mod data;
pub mod mutable;

use balas_vm::ivar;
use balas_vm::object::hash::mix;
use balas_vm::object::structure::Layout;
use balas_vm::prelude::*;

use crate::hash::{element_hash, recursive_hash};
use crate::module::spelling::is_identifier;

#[init]
fn init(_: &mut Vm) -> Result<()> {
    // These hold the singleton methods that each new class gets a copy of.
    for name in ["StructClass", "DataClass"] {
        classes::Balas.get().define_module(name);
    }
    classes::Struct.get().set_allocator(Allocator::None);
    crate::kernel::forbid_new(classes::Data.get())
}

pub fn members(class: RClass) -> Result<RArray> {
    Layout::of(class).map(|layout| layout.members)
}

/// Makes the instances of a new class rows of these members.
pub fn set_layout(vm: &mut Vm, class: RClass, names: &[Value], keyword_init: Value) -> Result<()> {
    let is_data = class.inherits_from(classes::Data.get());
    let (members, positions) = (RArray::new(), RHash::hidden_identity());
    for (index, name) in names.iter().enumerate() {
        let name: Symbol = name.to(vm)?;
        let stem = name.bytes().strip_suffix(b"=").map(|stem| RString::new(stem, name.name().encoding()));
        if stem.is_some_and(is_identifier) {
            raise!(ArgumentError, "invalid {} member: {name}", if is_data { "data" } else { "struct" });
        }
        if !positions.add_key(vm, name.into(), index.into())? {
            raise!(ArgumentError, "duplicate member: {name}");
        }
        members.builder().push(name)?;
    }
    members.freeze();
    ivar::store(class.value(), id!("%layout"), Gc::new(Layout { members, positions, keyword_init }).value());
    class.set_allocator(Allocator::Row { len: names.len(), is_positional: !is_data && !keyword_init.is_truthy() });
    Ok(())
}

/// Gives a new subclass of Struct or Data its members, their accessors and its singleton methods.
pub fn set_up(vm: &mut Vm, class: RClass, names: &[Value], keyword_init: Value) -> Result<()> {
    let is_data = class.inherits_from(classes::Data.get());
    set_layout(vm, class, names, keyword_init)?;
    for (index, name) in Layout::of(class)?.members.iter().filter_map(Value::cast::<Symbol>).enumerate() {
        let mut define = |name: Id, body| {
            class.insert_method(Method::create(class, name, body, Visibility::Public, false));
            class.call_method_hook(vm, [id!("method_added"), id!("singleton_method_added")], name)
        };
        define(name.id(), Body::MemberReader(index))?;
        if !is_data {
            define(
                Symbol::new(&[name.bytes(), b"="].concat(), name.name().encoding()).id(),
                Body::MemberWriter(index),
            )?;
        }
    }
    let singleton = class.singleton_class()?;
    let holder = classes::Balas.get().constant(vm, if is_data { id!("DataClass") } else { id!("StructClass") })?;
    for method in holder.to::<RClass>(vm)?.own_methods() {
        singleton.insert_method(Method::create(singleton, method.name, method.body, Visibility::Public, true));
    }
    if is_data {
        singleton.undefine(id!("define"));
    } else {
        for name in [id!("new"), id!("[]")] {
            singleton.insert_method(Method::create(singleton, name, Body::New, Visibility::Public, true));
        }
    }
    Ok(())
}

/// Calls `inherited`, and runs the block as the class's body.
fn announce(vm: &mut Vm, parent: RClass, class: RClass, block: Block) -> Result<RClass> {
    vm.call(parent, id!("inherited"), &[class.value()])?;
    crate::module::initialize(vm, class, block).map(|()| class)
}

#[method(Balas::StructClass, "members")]
#[method(Balas::DataClass, "members")]
fn class_members(class: RClass) -> Result<RArray> {
    members(class).map(RArray::dup)
}

#[method(Balas::StructClass, "inspect")]
#[method(Balas::DataClass, "inspect")]
fn class_inspect(vm: &mut Vm, class: RClass) -> Result<RString> {
    let text = crate::module::names::to_s(vm, class)?.dup();
    let suffix = if Layout::of(class)?.keyword_init.is_truthy() { "(keyword_init: true)" } else { "" };
    text.builder().append(suffix.as_bytes()).map(|()| text)
}

#[primitive]
#[method(Struct, "members")]
#[method(Data, "members")]
fn struct_members(row: RStruct) -> Result<RArray> {
    class_members(row.class())
}

#[method(Struct, private)]
#[method(Data, private)]
fn initialize_copy(vm: &mut Vm, row: RStruct, source: Value) -> Result<RStruct> {
    crate::kernel::copy::initialize_copy(vm, row.value(), source)?;
    source.to::<RStruct>(vm)?.iter().enumerate().for_each(|(index, value)| row.set(index, value));
    if row.is_a(classes::Data.get()) {
        row.freeze();
    }
    Ok(row)
}

#[method(Struct, "to_a", "values", "deconstruct")]
#[method(Data, "deconstruct")]
pub fn to_a(row: RStruct) -> RArray {
    row.iter().collect()
}

#[primitive]
pub fn struct_to_hash(row: RStruct) -> Result<RHash> {
    let hash = RHash::with_capacity(row.member_count())?;
    members(row.class())?.iter().zip(row.iter()).try_for_each(|(name, value)| hash.insert_immediate(name, value))?;
    Ok(hash)
}

/// The position that a name or an index stands for, if there is such a member.
pub fn find_position(vm: &mut Vm, row: RStruct, key: Value) -> Result<Option<usize>> {
    if key.is::<Symbol>() || key.is::<RString>() {
        return Ok(Layout::of(row.class())?.position(key));
    }
    Ok(crate::array::position(key.to(vm)?, row.member_count()).filter(|at| *at < row.member_count()))
}

/// `deconstruct_keys`, which stops at the first key that `position` does not find.
fn pick_keys(
    vm: &mut Vm,
    row: RStruct,
    keys: Value,
    position: impl Fn(&mut Vm, Value) -> Result<(Value, Option<usize>)>,
) -> Result<RHash> {
    if keys.is_nil() {
        return struct_to_hash(row);
    }
    let keys = keys
        .cast::<RArray>()
        .ok_or_else(|| err!(TypeError, "wrong argument type {} (expected Array or nil)", keys.class()))?;
    let picked = RHash::new();
    for key in keys.iter().take_while(|_| keys.len() <= row.member_count()) {
        let (key, Some(at)) = position(vm, key)? else { break };
        picked.insert(vm, key, row.get(at).unwrap_or_default())?;
    }
    Ok(picked)
}

fn is_same(
    vm: &mut Vm,
    kind: Id,
    row: RStruct,
    other: Value,
    same: fn(&mut Vm, Value, Value) -> Result<bool>,
) -> Result<bool> {
    let Some(other) = other.cast::<RStruct>().filter(|other| other.class() == row.class()) else { return Ok(false) };
    let answer = vm.guard_recursion(kind, row.value(), other.value(), |vm| {
        row.iter().zip(other.iter()).map(|(a, b)| same(vm, a, b)).find(|same| *same != Ok(true)).unwrap_or(Ok(true))
    })?;
    Ok(answer.unwrap_or(true))
}

#[method(Struct, "==")]
#[method(Data, "==")]
pub fn equal(vm: &mut Vm, row: RStruct, other: Value) -> Result<bool> {
    is_same(vm, id!("=="), row, other, Vm::equal)
}

#[method(Struct, "eql?")]
#[method(Data, "eql?")]
pub fn eql(vm: &mut Vm, row: RStruct, other: Value) -> Result<bool> {
    is_same(vm, id!("eql?"), row, other, Vm::eql)
}

#[method(Struct)]
#[method(Data)]
pub fn hash(vm: &mut Vm, row: RStruct) -> Result<Value> {
    recursive_hash(vm, row.value(), |vm| {
        row.iter().try_fold(row.class().bits(), |state, value| Ok(mix(state, element_hash(vm, value)?)))
    })
}

#[method(Struct, "inspect", "to_s")]
#[method(Data, "inspect", "to_s")]
pub fn inspect(vm: &mut Vm, row: RStruct) -> Result<RString> {
    let class = row.class();
    let text = RString::utf8(if row.is_a(classes::Data.get()) { "#<data " } else { "#<struct " });
    let add = |part: &str| text.builder().append(part.as_bytes());
    let listed = crate::kernel::object::guard_inspect(vm, row.value(), |vm| {
        let name = class.name().filter(|name| !name.bytes().starts_with(b"#"));
        name.map_or(Ok(()), |name| text.builder().concat(name))?;
        let mut separator = if name.is_some() { " " } else { "" };
        members(class)?.iter().filter_map(Value::cast::<Symbol>).zip(row.iter()).try_for_each(|(member, value)| {
            add(std::mem::replace(&mut separator, ", "))?;
            text.builder().concat(if is_identifier(member.name()) {
                member.name()
            } else {
                crate::symbol::inspect(member)
            })?;
            add("=")?;
            text.builder().concat(crate::array::inspect_element(vm, value)?)
        })
    })?;
    if listed.is_none() {
        add(&format!("{class}:..."))?;
    }
    add(">").map(|()| text)
}
