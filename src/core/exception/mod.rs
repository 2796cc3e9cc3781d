//! Exceptions and warnings.
//!
//! An exception is a plain object whose state is in hidden instance variables; see [`Error::new`].

pub mod backtrace;
pub mod errno;
pub mod raise;
mod report;
pub mod subclasses;
pub mod warning;

use balas_vm::prelude::*;

pub use self::backtrace::blame_caller;
pub use self::report::*;

pub fn is_exception(value: Value) -> bool {
    value.is_a(classes::Exception.get())
}

/// `$stderr`.
pub fn stderr(vm: &mut Vm) -> Result<Value> {
    balas_vm::global::get(vm, id!("$stderr"))
}

#[init]
fn define_constructor(_: &mut Vm) -> Result<()> {
    let singleton = classes::Exception.get().singleton_class()?;
    singleton.insert_method(Method::create(singleton, id!("exception"), Body::New, Visibility::Public, true));
    Ok(())
}

/// With hooks of its own, an exception can be raised from a `method_missing` on Object without calling it again.
#[init]
fn shield_from_object(_: &mut Vm) -> Result<()> {
    let exception = classes::Exception.get();
    for native in balas_vm::native::METHODS.iter().filter(|native| matches!(native.owner, "Kernel" | "BasicObject")) {
        let visibility = match native.names {
            ["respond_to?"] => Visibility::Public,
            ["respond_to_missing?" | "method_missing"] => Visibility::Private,
            _ => continue,
        };
        let name = balas_vm::symbol::intern(native.names[0]);
        exception.insert_method(Method::create(exception, name, Body::Native(native), visibility, true));
    }
    Ok(())
}

#[method(Exception, private)]
pub fn initialize(vm: &mut Vm, exception: Value, values: &[Value]) -> Result<Value> {
    if values.len() > 1 {
        return Err(balas_vm::error::arity_error(values.len(), 0, 1));
    }
    exception.set_ivar(vm, id!("%message"), values.first().copied())?;
    exception.set_ivar(vm, id!("%backtrace"), ()).map(|()| exception)
}

#[method(Exception)]
fn exception(vm: &mut Vm, this: Value, message: Option<Value>) -> Result<Value> {
    let Some(message) = message.filter(|message| *message != this) else { return Ok(this) };
    let copy = crate::kernel::copy::clone(vm, this, Keywords::default())?;
    copy.set_ivar(vm, id!("%message"), message).map(|()| copy)
}

#[method(Exception)]
pub fn to_s(vm: &mut Vm, exception: Value) -> Result<RString> {
    match exception.ivar(id!("%message")).non_nil() {
        Some(message) => crate::kernel::conversions::to_string(vm, exception, message),
        None => crate::module::names::to_s(vm, exception.class()),
    }
}

#[method(Exception)]
fn message(vm: &mut Vm, exception: Value) -> Result<RString> {
    let text = vm.call(exception, id!("to_s"), &[])?;
    vm.to_s(text)
}

#[method(Exception)]
fn inspect(vm: &mut Vm, exception: Value) -> Result<RString> {
    let (class, text) = (exception.class(), vm.to_s(exception)?);
    if text.is_empty() {
        return crate::module::names::to_s(vm, class);
    }
    let shown = RString::utf8(format!("#<{class}:")).builder();
    if text.bytes().contains(&b'\n') {
        shown.concat(vm.inspect(text)?)?;
    } else {
        shown.append(b" ")?;
        shown.concat(text)?;
    }
    shown.append(b">").map(|()| shown.string())
}

#[method(Exception)]
fn cause(exception: Value) -> Value {
    exception.ivar(id!("%cause"))
}

#[method(Exception, "==")]
fn equal(vm: &mut Vm, exception: Value, other: Value) -> Result<bool> {
    if exception == other {
        return Ok(true);
    }
    let (message, lines) = if exception.class() == other.class() {
        (other.ivar(id!("%message")), backtrace::backtrace(other))
    } else {
        let other = vm.try_call(other, id!("exception"), &[]).ok().flatten();
        let Some(other) = other.filter(|other| other.class() == exception.class()) else { return Ok(false) };
        (vm.call(other, id!("message"), &[])?, vm.call(other, id!("backtrace"), &[])?)
    };
    Ok(vm.equal(exception.ivar(id!("%message")), message)? && vm.equal(backtrace::backtrace(exception), lines)?)
}
