//! Which objects Ractors may share, and the copies that they send each other of the rest.

use balas_vm::ivar;
use balas_vm::object::data::{Descriptor, RData};
use balas_vm::prelude::*;
use balas_vm::value::flags::SHAREABLE;

use super::{RThread, current};
use crate::set::RSet;

fn is_known_shareable(object: Value) -> bool {
    object.is_immediate() || object.has_flag(SHAREABLE) || object.is::<RClass>() || object.has_type(Type::Internal)
}

fn is_declared_shareable(data: RData) -> bool {
    data.descriptor().is_some_and(|descriptor| descriptor.flags & Descriptor::FROZEN_SHAREABLE != 0)
}

/// Whether freezing it is enough: it has no state that only one thread at a time may use.
fn can_be_shared(object: Value) -> bool {
    let values =
        [&classes::Time, &classes::Encoding, &classes::Set, &classes::Proc, &classes::Method, &classes::UnboundMethod];
    match object.cast::<RData>() {
        Some(data) => is_declared_shareable(data) || values.iter().any(|class| object.is_a(class.get())),
        None => !object.has_type(Type::File),
    }
}

fn push_children(object: Value, list: &mut Values) {
    ivar::names(object).into_iter().for_each(|name| list.push(object.ivar(name)));
    if let Some(array) = object.cast::<RArray>() {
        array.iter().for_each(|element| list.push(element));
    } else if let Some(hash) = object.cast::<RHash>() {
        hash.iter().for_each(|(key, value)| list.extend_from_slice(&[key, value]));
        list.push(hash.default_slot());
    } else if let Some(range) = object.cast::<RRange>() {
        list.extend_from_slice(&[range.first(), range.last()]);
    } else if let Some(members) = object.cast::<RStruct>() {
        members.iter().for_each(|member| list.push(member));
    } else if object.cast().is_some_and(is_declared_shareable) || object.is_a(classes::Set.get()) {
        // Only its marking function knows what it holds. Each of those stays alive through the object meanwhile.
        list.extend_from_slice(&balas_vm::heap::references(object));
    }
}

/// Offers `accept` everything reachable that is not known to be shareable. If it takes them all, they now are.
fn certify(root: Value, mut accept: impl FnMut(Value) -> Result<bool>) -> Result<bool> {
    let (seen, mut pending) = (RHash::hidden_identity(), Values::from_slice(&[root]));
    while let Some(object) = pending.pop() {
        if !is_known_shareable(object) && seen.get_immediate(object).is_none() {
            let is_hidden = object.header().is_some_and(|header| header.class.get().is_none());
            if !is_hidden && !accept(object)? {
                return Ok(false);
            }
            seen.insert_immediate(object, object)?;
            push_children(object, &mut pending);
        }
    }
    seen.iter().for_each(|(object, _)| object.set_flag(SHAREABLE, true));
    Ok(true)
}

#[primitive]
pub fn is_shareable(object: Value) -> Result<bool> {
    if is_known_shareable(object) {
        return Ok(true);
    }
    certify(object, |object| Ok(object.is_frozen() && can_be_shared(object) && !object.is::<RProc>()))
}

#[primitive]
pub fn make_shareable(vm: &mut Vm, root: Value) -> Result<Value> {
    let freeze = |object: Value| {
        if !can_be_shared(object) {
            raise!(RactorError, "can not make shareable object for {}", vm.inspect(object)?);
        } else if let Some(proc) = object.cast::<RProc>()
            && !is_shareable(proc.receiver)?
        {
            raise!(RactorIsolationError, "Proc's self is not shareable: {}", vm.inspect(object)?);
        }
        if !object.is_frozen() {
            vm.call(object, id!("freeze"), &[])?;
        }
        if !object.is_frozen() {
            raise!(RactorError, "#freeze does not freeze object correctly");
        }
        Ok(true)
    };
    certify(root, freeze).map(|_| root)
}

/// A copy of everything reachable that is not shareable.
#[primitive]
pub fn unshared_copy(vm: &mut Vm, root: Value) -> Result<Value> {
    copy_into(vm, root, RHash::hidden_identity(), false)
}

/// As [`unshared_copy`], but the originals answer no method afterwards.
#[primitive]
fn moved_copy(vm: &mut Vm, root: Value) -> Result<Value> {
    let copies = RHash::hidden_identity();
    let copy = copy_into(vm, root, copies, true)?;
    for (object, _) in copies.iter() {
        if object.has_type(Type::File) {
            vm.call(object, id!("close"), &[])?;
        }
        object.change_class(classes::RactorMovedObject.get());
    }
    Ok(copy)
}

#[method(
    Ractor::MovedObject,
    "!",
    "!=",
    "==",
    "__id__",
    "__send__",
    "equal?",
    "instance_eval",
    "instance_exec",
    "method_missing"
)]
fn refuse_moved(_: Value, _: Args) -> Result<()> {
    raise!(RactorMovedError, "can not send any methods to a moved object")
}

/// The entries of a Hash or a Set.
fn table_of(object: Value) -> Option<RHash> {
    object.cast().or_else(|| object.cast::<RSet>().map(|set| set.table))
}

fn copy_into(vm: &mut Vm, object: Value, copies: RHash, is_move: bool) -> Result<Value> {
    if let Some(copy) = copies.get_immediate(object).or(is_shareable(object)?.then_some(object)) {
        return Ok(copy);
    }
    vm.check_stack(0)?;
    if is_move && object.is::<RData>() {
        raise!(RactorError, "can not move {} object.", object.class());
    } else if object.is::<RProc>() {
        raise!(TypeError, "allocator undefined for Proc");
    }
    let copy = crate::kernel::copy::dup(vm, object)?;
    copies.insert_immediate(object, copy)?;
    for name in ivar::names(object).into_iter().filter(|name| ivar::is_visible(*name) || *name == id!("%message")) {
        ivar::store(copy, name, copy_into(vm, object.ivar(name), copies, is_move)?);
    }
    if let Some(array) = copy.cast::<RArray>() {
        for (index, element) in array.iter().enumerate() {
            let element = copy_into(vm, element, copies, is_move)?;
            array.modify(vm)?.store(index, element)?;
        }
    } else if let Some((hash, source)) = table_of(copy).zip(table_of(object)) {
        if !source.default_slot().is::<RProc>() {
            hash.set_default(copy_into(vm, source.default_slot(), copies, is_move)?, false);
        }
        hash.clear();
        source.each(vm, |vm, key, value| {
            let (key, value) = (copy_into(vm, key, copies, is_move)?, copy_into(vm, value, copies, is_move)?);
            hash.insert(vm, key, value)
        })?;
    } else if let Some(range) = copy.cast::<RRange>().filter(|range| range.is_initialized()) {
        let (first, last) =
            (copy_into(vm, range.first(), copies, is_move)?, copy_into(vm, range.last(), copies, is_move)?);
        range.fill(first, last, range.is_exclusive());
    } else if let Some(members) = copy.cast::<RStruct>() {
        for (index, member) in members.iter().enumerate() {
            members.set(index, copy_into(vm, member, copies, is_move)?);
        }
    }
    Ok(if object.is_frozen() { copy.freeze() } else { copy })
}

/// For a Ractor or a Port, whose own methods guard their state.
#[primitive]
fn declare_shareable(object: Value) -> Value {
    object.set_flag(SHAREABLE, true);
    object
}

/// A shareable Proc with the body of `proc` and another `self`.
#[primitive]
fn shareable_proc(vm: &mut Vm, block: Value, receiver: Value, is_lambda: bool) -> Result<Value> {
    let proc = crate::proc::required(Block::convert(vm, block)?)?;
    let copy = RProc::new(classes::Proc.get(), balas_vm::object::proc::Closure { receiver, ..*proc });
    make_shareable(vm, copy.marked_lambda(is_lambda || proc.is_lambda()).value())
}

/// Nil in the main Ractor.
#[primitive]
fn current_ractor() -> Value {
    current().ractor.get()
}

/// Runs `body` with the rights of the main Ractor, to which loading a library belongs.
pub fn as_main_ractor<R>(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> R) -> R {
    let thread = current();
    let own = thread.ractor.replace(Value::NIL);
    let result = body(vm);
    thread.ractor.set(own);
    thread.value().remember();
    result
}

#[primitive]
fn call_as_main_ractor(vm: &mut Vm, body: RProc) -> Result<Value> {
    as_main_ractor(vm, |vm| body.call(vm, &[]))
}

/// Starts the main thread of `ractor`.
#[primitive]
fn start_ractor(ractor: Value, body: RProc) -> Result<RThread> {
    // A new thread is in the Ractor of the one that makes it.
    let own = current().ractor.replace(ractor);
    let started = super::spawn(classes::Thread.get(), body, &Args::new(&[]));
    current().ractor.set(own);
    started
}

#[primitive]
fn run_ractor_body(vm: &mut Vm, ractor: Value, body: RProc, arguments: RArray) -> Result<Value> {
    body.call_as(vm, ractor, None, &Args::new(&arguments.to_values()?))
}
