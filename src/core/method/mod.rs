//! Method and UnboundMethod.

mod inspect;
pub mod lookup;
mod parameters;

use balas_vm::class::method::Found;
use balas_vm::object::hash::hash_word;
use balas_vm::object::proc::NativeBlock;
use balas_vm::prelude::*;

use crate::kernel::copy;
use crate::proc::signature::Signature;

#[derive(Clone, Copy, Trace)]
pub struct Reference {
    /// Undefined in an UnboundMethod.
    pub receiver: Value,
    /// The body is `Undefined` for a method that only `respond_to_missing?` knows of.
    pub context: Context,
    /// Where the look-up started.
    pub class: RClass,
    /// The module whose entry was found, even one that only changes the visibility.
    pub owner: RClass,
}

data_type!(Reference, "method");

/// A Method or an UnboundMethod.
pub type MethodObject = Data<Reference>;

impl Reference {
    pub fn wrap(self) -> MethodObject {
        Data::new(if self.receiver.is_undef() { &classes::UnboundMethod } else { &classes::Method }.get(), self)
    }

    /// The same method for `receiver`, whose ancestry is where its `super` goes.
    fn bound_to(self, receiver: Value) -> Result<Self> {
        let (class, owner) = (receiver.dispatch_class(), self.owner);
        if owner.is_class() && !class.inherits_from(owner) {
            if owner.is_singleton() {
                raise!(TypeError, "singleton method called for a different object");
            }
            raise!(TypeError, "bind argument must be an instance of {owner}");
        }
        let method = self.context.method();
        let is_placed = |found: Found| class.inherits_from(found.host) && found.host.is_class();
        let context = if self.context.found.is_some_and(is_placed) {
            self.context
        } else {
            let host = class.chain().find(|host| host.segment().contains(&method.owner)).unwrap_or(class);
            Context::of(Found { method, host, occurrence: 0 })
        };
        Ok(Self { receiver, context, class, owner })
    }
}

/// The body of `Method#to_proc`.
#[derive(Trace)]
pub struct MethodProc(pub MethodObject);

impl NativeBlock for MethodProc {
    fn call(&self, vm: &mut Vm, _: Option<Value>, args: &Args) -> Result<Value> {
        call(vm, self.0, *args)
    }

    fn arity(&self) -> i64 {
        arity(self.0)
    }
}

/// Method and UnboundMethod share their reflection, which is declared on the first.
#[init]
fn share_methods(_: &mut Vm) -> Result<()> {
    const SHARED: [&str; 14] = [
        "==",
        "eql?",
        "hash",
        "arity",
        "parameters",
        "source_location",
        "name",
        "original_name",
        "owner",
        "super_method",
        "inspect",
        "to_s",
        "dup",
        "clone",
    ];
    let unbound = classes::UnboundMethod.get();
    for native in balas_vm::native::METHODS.iter().filter(|native| native.owner == "Method") {
        for name in native.names.iter().filter(|name| SHARED.contains(name)) {
            let name = balas_vm::symbol::intern(name);
            unbound.insert_method(Method::create(unbound, name, Body::Native(native), Visibility::Public, true));
        }
    }
    crate::kernel::forbid_new(classes::Method.get())?;
    crate::kernel::forbid_new(unbound)
}

#[method(Method, "call", "[]", "===")]
pub fn call(vm: &mut Vm, bound: MethodObject, args: Args) -> Result<Value> {
    if bound.receiver.is_undef() {
        raise!(TypeError, "can't call unbound method; bind first");
    }
    vm.invoke(bound.context, bound.receiver, &args)
}

#[method(Method)]
pub fn to_proc(bound: MethodObject) -> RProc {
    RProc::from_native(MethodProc(bound)).marked_lambda(true)
}

#[method(Method)]
fn receiver(bound: MethodObject) -> Option<Value> {
    bound.receiver.defined()
}

#[method(Method)]
fn unbind(bound: MethodObject) -> MethodObject {
    Reference { receiver: Value::UNDEF, ..*bound }.wrap()
}

#[method(UnboundMethod)]
fn bind(unbound: MethodObject, receiver: Value) -> Result<MethodObject> {
    unbound.bound_to(receiver).map(Reference::wrap)
}

#[method(UnboundMethod)]
fn bind_call(vm: &mut Vm, unbound: MethodObject, receiver: Value, args: Args) -> Result<Value> {
    vm.invoke(unbound.bound_to(receiver)?.context, receiver, &args)
}

#[method(Method)]
pub fn arity(object: MethodObject) -> i64 {
    Signature::of_method(object.context.method()).arity(true)
}

/// Where a program defined the method.
fn definition_site(method: Method) -> Option<(RString, i32)> {
    match method.body {
        Body::Bytecode(code, _) => crate::proc::code_location(code.get()),
        Body::Proc(proc) => crate::proc::source_location(proc),
        _ => {
            let location = method.location.cast::<RArray>()?;
            Some((location.at(0).cast()?, location.at(1).as_fixnum()? as i32))
        }
    }
}

#[method(Method)]
pub fn source_location(object: MethodObject) -> Option<(RString, i32)> {
    definition_site(object.context.method())
}

#[method(Method)]
fn name(object: MethodObject) -> Id {
    object.context.method().name
}

#[method(Method)]
fn original_name(object: MethodObject) -> Id {
    object.context.method().original_name
}

#[method(Method)]
fn owner(object: MethodObject) -> RClass {
    object.owner
}

#[method(Method)]
fn super_method(object: MethodObject) -> Option<MethodObject> {
    let context = object.context.super_method()?;
    Some(Reference { context, owner: context.method().owner, ..*object }.wrap())
}

/// Equal for a method and its aliases.
fn identity(method: Method) -> [u64; 2] {
    match method.body {
        Body::Bytecode(code, _) => [0, code.value().bits()],
        Body::Native(native) => [1, std::ptr::from_ref(native) as u64],
        Body::C(function) => [2, function.function() as u64],
        Body::Proc(proc) => [Value::from(proc.code).bits() + 16, proc.captured.bits()],
        Body::IvarReader(name) => [3, name.value().bits()],
        Body::IvarWriter(name) => [4, name.value().bits()],
        Body::MemberReader(index) => [5, index as u64],
        Body::MemberWriter(index) => [6, index as u64],
        Body::New => [7, 0],
        Body::Send => [8, 0],
        Body::CallProc => [9, 0],
        Body::Undefined | Body::Inherited => [10, method.original_name.value().bits()],
    }
}

#[method(Method, "==", "eql?")]
fn equal(object: MethodObject, other: Value) -> bool {
    other.cast::<MethodObject>().is_some_and(|other| {
        let (this, that) = (object.context.method(), other.context.method());
        object.receiver == other.receiver
            && identity(this) == identity(that)
            && this.original_owner == that.original_owner
    })
}

#[method(Method)]
fn hash(object: MethodObject) -> i64 {
    let words = identity(object.context.method());
    words.into_iter().fold(object.receiver.bits(), |hash, word| hash_word(hash_word(hash) ^ word)) as i64 >> 2
}

#[method(Method)]
fn dup(vm: &mut Vm, object: MethodObject) -> Result<Value> {
    copy::finish_dup(vm, object.value(), object.wrap().value())
}

#[method(Method)]
fn clone(vm: &mut Vm, object: MethodObject) -> Result<Value> {
    copy::finish_clone(vm, object.value(), object.wrap().value(), None)
}
