//! `dup` and `clone`.

use balas_vm::ivar;
use balas_vm::prelude::*;

/// Its copy is itself.
fn is_unique(object: Value) -> bool {
    object.is_immediate() || matches!(object.value_type(), Type::Bignum | Type::Float | Type::Rational | Type::Complex)
}

fn copy_state(vm: &mut Vm, original: Value, copy: Value) -> Result<()> {
    match original.cast().zip(copy.cast()) {
        Some((original, copy)) => _ = crate::module::copy::initialize_copy(vm, copy, original)?,
        None => ivar::copy_all(original, copy),
    }
    crate::gc::finalizers::copy(original, copy);
    Ok(())
}

/// Makes a fresh object the `dup` of `original`.
pub fn finish_dup(vm: &mut Vm, original: Value, copy: Value) -> Result<Value> {
    copy_state(vm, original, copy)?;
    vm.call(copy, id!("initialize_dup"), &[original]).map(|_| copy)
}

/// Makes a fresh object the `clone` of `original`.
pub fn finish_clone(vm: &mut Vm, original: Value, copy: Value, freeze: Option<bool>) -> Result<Value> {
    // Even the `dup` of a module has its singleton methods.
    if !original.is::<RClass>() {
        crate::module::copy::copy_singleton_class(original, copy)?;
    }
    copy_state(vm, original, copy)?;
    match freeze {
        Some(freeze) => {
            let keywords = RHash::from_flat_pairs(vm, &[sym!("freeze"), freeze.into()])?;
            vm.call_with(copy, id!("initialize_clone"), &Args::new(&[original, keywords.value()]).with_keywords(true))?
        }
        None => vm.call(copy, id!("initialize_clone"), &[original])?,
    };
    if freeze.is_none() && original.has_type(Type::String) {
        copy.set_flag(original.flags() & balas_vm::object::string::CHILLED, true);
    }
    Ok(if freeze.unwrap_or(original.is_frozen()) { copy.freeze() } else { copy })
}

#[method(Kernel)]
pub fn dup(vm: &mut Vm, object: Value) -> Result<Value> {
    if is_unique(object) {
        return Ok(object);
    }
    let copy = object.class().allocate(vm)?;
    finish_dup(vm, object, copy)
}

/// The `freeze:` of `clone`.
fn freeze_option(vm: &mut Vm, keywords: Keywords) -> Result<Option<bool>> {
    match keywords.only(vm, [id!("freeze")])? {
        [None | Some(Value::NIL)] => Ok(None),
        [Some(freeze @ (Value::TRUE | Value::FALSE))] => Ok(Some(freeze.is_truthy())),
        [Some(other)] => raise!(ArgumentError, "unexpected value for freeze: {}", other.class()),
    }
}

#[method(Kernel)]
pub fn clone(vm: &mut Vm, object: Value, keywords: Keywords) -> Result<Value> {
    let freeze = freeze_option(vm, keywords)?;
    if is_unique(object) {
        return if freeze == Some(false) {
            Err(err!(ArgumentError, "can't unfreeze {}", object.class()))
        } else {
            Ok(object)
        };
    }
    let copy = object.class().allocate(vm)?;
    finish_clone(vm, object, copy, freeze)
}

#[method(Kernel, private)]
pub fn initialize_copy(vm: &mut Vm, copy: Value, original: Value) -> Result<Value> {
    if copy != original {
        copy.check_frozen(vm)?;
        if copy.value_type() != original.value_type() || copy.class() != original.class() {
            raise!(TypeError, "initialize_copy should take same class object");
        }
    }
    Ok(copy)
}

#[method(Kernel, private)]
fn initialize_dup(vm: &mut Vm, copy: Value, original: Value) -> Result<Value> {
    vm.call(copy, id!("initialize_copy"), &[original]).map(|_| copy)
}

#[method(Kernel, private)]
fn initialize_clone(vm: &mut Vm, copy: Value, original: Value, keywords: Keywords) -> Result<Value> {
    freeze_option(vm, keywords)?;
    initialize_dup(vm, copy, original)
}
