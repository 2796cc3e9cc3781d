//! What every object can say about itself.

use balas_vm::ivar;
use balas_vm::object::hash::{builtin_hash, hash_code, hash_word};
use balas_vm::prelude::*;

#[method(BasicObject, private)]
fn initialize(_: Value) {}

#[method(BasicObject, "singleton_method_added", "singleton_method_removed", "singleton_method_undefined", private)]
fn ignore_hook(_: Value, _: Value) {}

#[method(BasicObject, "==", "equal?")]
fn is_identical(object: Value, other: Value) -> bool {
    object == other
}

#[method(BasicObject, "!")]
fn not(object: Value) -> bool {
    !object.is_truthy()
}

#[method(BasicObject, "!=")]
fn not_equal(vm: &mut Vm, object: Value, other: Value) -> Result<bool> {
    Ok(!vm.call(object, id!("=="), &[other])?.is_truthy())
}

#[method(Kernel, "!~")]
fn not_match(vm: &mut Vm, object: Value, other: Value) -> Result<bool> {
    Ok(!vm.call(object, id!("=~"), &[other])?.is_truthy())
}

#[method(Kernel, "===")]
fn case_equal(vm: &mut Vm, object: Value, other: Value) -> Result<bool> {
    vm.equal(object, other)
}

#[method(Kernel, "eql?")]
fn is_eql(object: Value, other: Value) -> bool {
    object == other
}

#[method(Kernel, "<=>")]
fn compare(vm: &mut Vm, object: Value, other: Value) -> Result<Option<i64>> {
    Ok(vm.equal(object, other)?.then_some(0))
}

#[method(Kernel)]
pub fn hash(object: Value) -> Value {
    let by_value = matches!(object.value_type(), Type::Float | Type::Bignum) || object.is_immediate();
    hash_code(by_value.then(|| builtin_hash(object)).flatten().unwrap_or_else(|| hash_word(object.bits())))
}

#[method(Kernel)]
fn itself(object: Value) -> Value {
    object
}

#[method(Kernel, "nil?")]
fn is_nil(_: Value) -> bool {
    false
}

#[method(Kernel)]
fn class(object: Value) -> RClass {
    object.class()
}

#[method(Kernel)]
fn singleton_class(vm: &mut Vm, object: Value) -> Result<RClass> {
    if let Some(string) = object.cast::<RString>().filter(|_| object.has_flag(balas_vm::object::string::CHILLED)) {
        string.check_modifiable(vm)?;
    }
    object.singleton_class()
}

#[method(Kernel)]
fn freeze(object: Value) -> Value {
    object.freeze()
}

#[method(Kernel, "frozen?")]
fn is_frozen(object: Value) -> bool {
    object.is_frozen()
}

#[inline]
fn expect_module(value: Value) -> Result<RClass> {
    value.cast().ok_or_else(|| err!(TypeError, "class or module required"))
}

#[method(Kernel, "is_a?", "kind_of?")]
fn is_kind_of(object: Value, module: Value) -> Result<bool> {
    Ok(object.is_a(expect_module(module)?))
}

#[method(Kernel, "instance_of?")]
fn is_instance_of(object: Value, module: Value) -> Result<bool> {
    Ok(object.class() == expect_module(module)?)
}

#[method(Kernel)]
pub fn to_s(object: Value) -> RString {
    object.default_string()
}

/// The variables that `inspect` shows.
fn shown_variables(vm: &mut Vm, object: Value) -> Result<Vec<Id>> {
    let chosen = vm.try_call(object, id!("instance_variables_to_inspect"), &[])?.and_then(Value::non_nil);
    let mut names: Vec<Id> = ivar::names(object).into_iter().filter(|name| ivar::is_visible(*name)).collect();
    if let Some(chosen) = chosen {
        let Some(chosen) = chosen.cast::<RArray>() else {
            let class = chosen.class();
            raise!(
                TypeError,
                "Expected #instance_variables_to_inspect to return an Array or nil, but it returned {class}"
            );
        };
        names.retain(|name| chosen.iter().any(|wanted| wanted == name.value()));
    }
    Ok(names)
}

#[method(Kernel, private)]
fn instance_variables_to_inspect(_: Value) {}

#[method(Kernel)]
pub fn inspect(vm: &mut Vm, object: Value) -> Result<RString> {
    let names = shown_variables(vm, object)?;
    if names.is_empty() {
        return Ok(object.default_string());
    }
    let description = object.default_description();
    let text = RString::utf8(description.strip_suffix('>').unwrap_or(&description)).builder();
    let finished = guard_inspect(vm, object, |vm| {
        for (index, name) in names.into_iter().enumerate() {
            text.append(if index == 0 { b" " } else { b", " })?;
            text.concat(name.name())?;
            text.append(b"=")?;
            text.concat(vm.inspect(object.ivar(name))?)?;
        }
        Ok(())
    })?;
    text.append(if finished.is_some() { b">" } else { b" ...>" }).map(|()| text.string())
}

/// Runs `body`, unless `object` is being inspected further up. `pp` lists what it is printing in a fiber-local table.
pub fn guard_inspect<R>(vm: &mut Vm, object: Value, body: impl FnOnce(&mut Vm) -> Result<R>) -> Result<Option<R>> {
    let table = |outer: RHash, key| outer.get_immediate(key)?.cast::<RHash>();
    let printing = crate::fiber::current().locals.get().and_then(|locals| table(locals, sym!("__recursive_key__")));
    if let Some(printing) = printing.and_then(|tables| table(tables, sym!("inspect")))
        && printing.get(vm, object)?.is_some()
    {
        return Ok(None);
    }
    vm.guard_recursion(id!("inspect"), object, Value::NIL, body)
}
