//! Making Enumerators. Their methods are in `builtins/enumerator.rb`, and their state is in hidden instance variables.

mod sequence;

use balas_vm::convert::Nilable;
use balas_vm::execution::CURRENT;
use balas_vm::ivar;
use balas_vm::prelude::*;

pub use self::sequence::*;

/// What makes an Enumerator, or one of its parts, a `T_DATA` as in CRuby.
#[derive(Trace)]
struct Opaque;

data_type!(Opaque, "enumerator");

static LAZY: Root<Option<RClass>> = Root::new(None);

#[init]
fn init(_: &mut Vm) -> Result<()> {
    let enumerator = classes::Enumerator.get();
    let parts = ["Generator", "Yielder", "Producer"].map(|name| enumerator.define_class(name, classes::Object.get()));
    for class in parts.into_iter().chain([enumerator]) {
        class.set_allocator(Allocator::Native(|_, class| Ok(Data::new(class, Opaque).value())));
    }
    LAZY.set(Some(enumerator.define_class("Lazy", enumerator)));
    Ok(())
}

fn build(class: RClass, receiver: Value, name: Id, arguments: RArray, keywords: Option<RHash>, size: Value) -> Value {
    let enumerator = Data::new(class, Opaque).value();
    let state = [
        (id!("%receiver"), receiver),
        (id!("%name"), name.value()),
        (id!("%arguments"), arguments.value()),
        (id!("%keywords"), keywords.into()),
        (id!("%size"), size),
    ];
    ivar::add_all(enumerator, &state);
    enumerator
}

/// An Enumerator over `receiver.name(*arguments, **keywords)`, which is lazy if the receiver is. `size` is the size, or
/// something to call with the arguments, or a Symbol: the primitive to call with the receiver.
#[primitive]
fn enumerator_with(receiver: Value, name: Id, arguments: RArray, keywords: Nilable<RHash>, size: Value) -> Value {
    let class = LAZY.get().filter(|lazy| receiver.is_a(*lazy)).unwrap_or_else(|| classes::Enumerator.get());
    build(class, receiver, name, arguments, keywords.0.filter(|keywords| !keywords.is_empty()), size)
}

/// Makes a new Enumerator lazy. `shown` is the receiver, name and arguments for `inspect`, and `stage` is the last of
/// its pipeline, or nil.
#[primitive]
fn enumerator_make_lazy(enumerator: Value, shown: RArray, stage: Value) -> Value {
    enumerator.set_class(LAZY.get());
    ivar::add_all(enumerator, &[(id!("%shown"), shown.value()), (id!("%stage"), stage)]);
    enumerator
}

/// An Enumerator over `receiver.name(...)`. `size` is the size, or something to call with the arguments.
pub fn new(receiver: Value, name: Id, args: &Args, size: Value) -> Value {
    let (arguments, keywords) = args.split_keywords();
    enumerator_with(receiver, name, RArray::from_slice(arguments), Nilable(keywords.0.map(RHash::dup)), size)
}

/// A last Proc, which is how a block arrives, gives the size. Undefined arguments are left out.
#[primitive]
fn enumerator(receiver: Value, name: Id, values: &[Value]) -> Value {
    let (arguments, size) = match values {
        [arguments @ .., size] if size.is::<RProc>() => (arguments, *size),
        _ => (values, Value::NIL),
    };
    enumerator_with(receiver, name, arguments.iter().filter_map(|value| value.defined()).collect(), Nilable(None), size)
}

/// The Enumerator of a builtin that was called without a block, sized by the primitive `size`. That needs no block, so
/// the builtin has no variables to capture.
fn sized(receiver: Value, mut name: Id, arguments: &[Value], size: Value) -> Value {
    if !receiver.dispatch_class().has_builtin(name) {
        // The builtin may have been called by another of its names, which the program has not overridden.
        // SAFETY: `CURRENT` is the running stack, whose frames outlive this call.
        let called = unsafe { CURRENT.frames() }.next().and_then(|frame| frame.method());
        name = called.filter(|method| method.is_builtin).map_or(name, |method| method.original_name);
    }
    new(receiver, name, &Args::new(arguments), size)
}

#[primitive]
fn array_enumerator(array: Value, name: Id) -> Value {
    sized(array, name, &[], sym!("array_length"))
}

#[primitive]
fn hash_enumerator(hash: Value, name: Id) -> Value {
    sized(hash, name, &[], sym!("hash_length"))
}

#[primitive]
fn range_enumerator(range: Value, name: Id) -> Value {
    sized(range, name, &[], sym!("range_size"))
}

#[primitive]
fn enumerable_enumerator(source: Value, name: Id, arguments: &[Value]) -> Value {
    sized(source, name, arguments, sym!("enumerable_size"))
}

#[primitive]
fn enumerable_enumerator_with(source: Value, name: Id, arguments: RArray) -> Value {
    enumerator_with(source, name, arguments, Nilable(None), sym!("enumerable_size"))
}

/// The size of an Enumerator whose `size` names a primitive.
#[primitive]
fn enumerator_measure(vm: &mut Vm, size: Id, receiver: Value) -> Result<Value> {
    vm.primitive(size, &[receiver])
}

#[method(Kernel, "to_enum", "enum_for")]
pub fn to_enum(vm: &mut Vm, receiver: Value, args: Args) -> Result<Value> {
    let name = args.split_keywords().0.first().map(|name| name.to(vm)).transpose()?;
    Ok(new(receiver, name.unwrap_or(id!("each")), &args.skip(usize::from(name.is_some())), args.block.value()))
}

/// The exception that ends external iteration.
#[primitive]
fn enumerator_raise_end(result: Value) -> Result<()> {
    Err(err!(StopIteration, "iteration reached an end").with(id!("%result"), result))
}

/// Runs the call that an Enumerator stands for.
#[primitive]
fn enumerator_run(vm: &mut Vm, enumerator: Value, block: RProc) -> Result<Value> {
    let (name, keywords) = (enumerator.ivar(id!("%name")).to(vm)?, enumerator.ivar(id!("%keywords")).non_nil());
    let mut values = enumerator.ivar(id!("%arguments")).to::<RArray>(vm)?.to_values()?;
    values.extend_from_slice(keywords.as_slice());
    let args = Args::new(&values).with_keywords(keywords.is_some()).with_block(block);
    vm.call_with(enumerator.ivar(id!("%receiver")), name, &args)
}

fn hidden(name: Id) -> Id {
    balas_vm::symbol::intern(&format!("%{}", name.symbol()))
}

/// Reads `@name` of another object.
#[primitive]
fn enumerator_state(object: Value, name: Id) -> Value {
    object.ivar(hidden(name))
}

#[primitive]
fn enumerator_set_state(vm: &mut Vm, object: Value, name: Id, value: Value) -> Result<()> {
    object.set_ivar(vm, hidden(name), value)
}

#[primitive]
fn enumerator_copy_state(copy: Value, source: Value) {
    let names = ivar::names(source).into_iter().filter(|name| !ivar::is_visible(*name));
    names.for_each(|name| ivar::store(copy, name, source.ivar(name)));
}

/// The checks that every `initialize_copy` starts with.
#[primitive]
fn check_copy(vm: &mut Vm, copy: Value, source: Value) -> Result<Value> {
    crate::kernel::copy::initialize_copy(vm, copy, source)
}

/// Calls `rewind` if there is such a method.
#[primitive]
fn enumerator_rewind(vm: &mut Vm, source: Value) -> Result<Option<Value>> {
    vm.try_call(source, id!("rewind"), &[])
}

/// Calls the block, unless `object` is being inspected already.
#[primitive]
fn enumerator_guard_inspect(vm: &mut Vm, object: Value, block: RProc) -> Result<Option<Value>> {
    crate::kernel::object::guard_inspect(vm, object, |vm| block.call(vm, &[]))
}
