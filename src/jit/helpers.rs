//! The functions that compiled code calls.
//!
//! One that returns an [`Outcome`] is a real call: the frame is on record, and it may run any Ruby code. The others are
//! leaves. A leaf runs no Ruby code, and the current frame is not on record for it, so it must not capture a backtrace.

use balas_gc::{Kind, SizeClass};
use balas_vm::caches::IvarCache;
use balas_vm::code::RCode;
use balas_vm::env::Env;
use balas_vm::execution::CURRENT;
use balas_vm::heap::{expect_memory, out_of_memory};
use balas_vm::interpreter::{operators, send, unwind, variables};
use balas_vm::object::hash::DEFAULT_IS_PROC;
use balas_vm::object::string::NOT_WRITABLE;
use balas_vm::prelude::*;

fn vm<'a>() -> &'a mut Vm {
    // SAFETY: compiled code runs under the lock.
    unsafe { Vm::assume_locked() }
}

/// The VM for a leaf whose work can fail for lack of memory: that error gets an empty backtrace, and is dropped.
fn frameless_vm<'a>() -> &'a mut Vm {
    CURRENT.frame.set(std::ptr::null());
    vm()
}

/// # Safety
/// Compiled code has stored that many values there.
unsafe fn row<'a>(start: *const Value, count: usize) -> &'a [Value] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(start, count) }
}

/// # Safety
/// `values` holds the site's argument registers.
pub unsafe extern "C" fn call_site(
    code: RCode,
    site: u32,
    receiver: Value,
    block: Value,
    values: *const Value,
) -> Outcome {
    // SAFETY: the caller's promise.
    let values = unsafe { row(values, code.call_caches[site as usize].argument_count.into()) };
    crate::reporting::slow_call(code, site);
    send::convert_block(vm(), block).and_then(|block| send::call_site(vm(), code, site, receiver, values, block)).into()
}

/// # Safety
/// `values` holds the site's argument registers.
pub unsafe extern "C" fn call_super(
    code: RCode,
    site: u32,
    context: Context,
    receiver: Value,
    block: Value,
    values: *const Value,
) -> Outcome {
    let site = &code.bytecode.call_sites[site as usize];
    // SAFETY: the caller's promise.
    let values = unsafe { row(values, site.argument_count()) };
    Block::convert(vm(), block).and_then(|block| send::call_super(vm(), site, context, receiver, values, block)).into()
}

/// # Safety
/// `values` holds `count` values.
pub unsafe extern "C" fn new_hash(count: usize, values: *const Value) -> Outcome {
    // SAFETY: the caller's promise.
    RHash::from_flat_pairs(vm(), unsafe { row(values, count) }).into_result().into()
}

/// # Safety
/// `values` holds `count` values.
pub unsafe extern "C" fn interpolate(count: usize, values: *const Value) -> Outcome {
    // SAFETY: the caller's promise.
    operators::interpolate(unsafe { row(values, count) }).into_result().into()
}

pub extern "C" fn stringify(code: RCode, site: u32, value: Value) -> Outcome {
    send::stringify(vm(), code, site, value).into()
}

pub extern "C" fn return_from_block(block: RProc, value: Value) -> Outcome {
    Err(unwind::return_through(vm(), block.code.expect("it is running"), block.scope(), value)).into()
}

pub extern "C" fn break_from_block(block: RProc, value: Value) -> Outcome {
    Err(unwind::break_to(vm(), block.code.expect("it is running"), block.scope(), value)).into()
}

/// If the pending error is a `break` from `block` to `scope`, or with nil a `return` from it, ends it and gives its value.
/// Otherwise undefined.
pub extern "C" fn take_jump(scope: Env, block: Value) -> Value {
    unwind::take_pending_jump(scope, block.cast()).unwrap_or(Value::UNDEF)
}

pub extern "C" fn fail_again() -> Outcome {
    Outcome::FAILED
}

pub extern "C" fn to_destructure(value: Value) -> Outcome {
    operators::to_destructure(vm(), value).into_result().into()
}

pub extern "C" fn get_constant(code: RCode, site: u32, context: Context) -> Outcome {
    variables::get_constant(vm(), code, site, context).into()
}

pub extern "C" fn write_ivar(cache: &IvarCache, name: Id, object: Value, value: Value) -> Outcome {
    cache.write(vm(), &name, object, value).map(|()| value).into()
}

pub extern "C" fn read_ivar(cache: &IvarCache, name: Id, object: Value) -> Value {
    cache.read(&name, object)
}

pub extern "C" fn allocate(size: usize) -> *mut u8 {
    balas_gc::allocate(Kind::Object, SizeClass::holding(size)).unwrap_or_else(|| out_of_memory()).as_ptr()
}

pub extern "C" fn box_float(float: f64) -> Value {
    float.into()
}

pub extern "C" fn barrier(owner: Value, value: Value) {
    owner.wrote_element(value, owner.cast().map_or(0, RArray::len));
}

/// The method for a call with `count` arguments, if it may be called and is bytecode that takes them as they are.
pub extern "C" fn direct_method(receiver: Value, name: Value, count: usize, allows_private: bool) -> Option<Context> {
    let found = callable_method(receiver, name, allows_private)?;
    found.code?.takes_directly(count, true).then_some(found)
}

#[inline(always)]
fn callable_method(receiver: Value, name: Value, allows_private: bool) -> Option<Context> {
    let spelled = name.cast::<RString>().and_then(|text| Symbol::find(text.bytes(), text.encoding()));
    let found = method_for(receiver, spelled.map_or(name, Value::from))?;
    (allows_private || found.method().visibility == Visibility::Public).then_some(found)
}

pub extern "C" fn method_for(receiver: Value, name: Value) -> Option<Context> {
    receiver.dispatch_class().lookup(name.cast::<Symbol>()?.existing_id()?)
}

/// What an attribute's reader answers, and undefined if the method is anything else.
pub extern "C" fn read_attribute(receiver: Value, name: Value, allows_private: bool) -> Value {
    match callable_method(receiver, name, allows_private).map(|found| (found, found.method().body)) {
        Some((found, Body::IvarReader(variable))) => found.ivar_cache.read(&variable, receiver),
        _ => Value::UNDEF,
    }
}

pub extern "C" fn has_ivar(object: Value, name: Id) -> Value {
    balas_vm::ivar::find(object, name).is_some().into()
}

pub extern "C" fn class_of(value: Value) -> RClass {
    value.class()
}

/// Undefined if the answer needs more than a look-up.
pub extern "C" fn responds_to(receiver: Value, name: Value) -> Value {
    match method_for(receiver, name).map(Context::method) {
        Some(method) if method.visibility == Visibility::Public && !matches!(method.body, Body::C(_)) => Value::TRUE,
        None if name.is::<Symbol>() && receiver.dispatch_class().has_builtin(id!("respond_to_missing?")) => {
            Value::FALSE
        }
        _ => Value::UNDEF,
    }
}

pub extern "C" fn home_block(env: Env) -> Value {
    env.home().block().value()
}

pub extern "C" fn is_block(value: Value) -> Value {
    (value.is_nil() || value.is::<RProc>()).into()
}

pub extern "C" fn is_a(value: Value, module: RClass) -> Value {
    value.is_a(module).into()
}

pub extern "C" fn array_with_capacity(capacity: usize) -> RArray {
    frameless_vm();
    expect_memory(move || RArray::with_capacity(capacity))
}

/// Whether there is now room for one more element.
pub extern "C" fn reserve_element(array: RArray) -> usize {
    frameless_vm();
    array.builder().reserve(1).is_ok().into()
}

pub extern "C" fn array_at(array: RArray, index: Value) -> Value {
    index.as_fixnum().map_or(Value::NIL, |index| array.at(index))
}

/// One element for each target of a multiple assignment that has a splat.
pub extern "C" fn split_around_rest(array: RArray, before: usize, after: usize) -> RArray {
    operators::spread(array, before, true, after).collect()
}

pub extern "C" fn new_string(literal: Value, chilled: usize) -> Value {
    operators::new_string(literal, chilled != 0)
}

pub extern "C" fn strings_equal(a: RString, b: RString) -> Value {
    a.equals(b).into()
}

/// Undefined unless it has appended.
pub extern "C" fn string_append(string: RString, other: Value) -> Value {
    if other.cast().is_some_and(|other| string.concat_in_place(other, NOT_WRITABLE)) {
        return string.value();
    }
    append_slowly(string, other)
}

#[inline(never)]
extern "C" fn append_slowly(string: RString, other: Value) -> Value {
    frameless_vm();
    let other = other.cast::<RString>().filter(|_| !string.has_flag(NOT_WRITABLE));
    other.and_then(|other| string.builder().concat(other).ok()).map_or(Value::UNDEF, |()| string.value())
}

pub extern "C" fn hash_with_capacity(capacity: usize) -> RHash {
    frameless_vm();
    expect_memory(move || RHash::with_capacity(capacity))
}

/// The Hash has room for it.
pub extern "C" fn add_keyword(hash: RHash, name: Value, value: Value) -> RHash {
    expect_memory(move || hash.insert_immediate(name, value));
    hash
}

/// Whether finding `key` runs no Ruby code.
fn is_plain_key(hash: RHash, key: Value) -> bool {
    key.is_immediate()
        || hash.is_by_identity()
        || (key.is::<RString>() && key.dispatch_class() == classes::String.get())
}

fn plain_default(hash: RHash) -> Option<Value> {
    (!hash.has_flag(DEFAULT_IS_PROC)).then(|| hash.default_slot())
}

/// The value under `key`; `None` if finding it would run Ruby code.
#[inline(always)]
fn plain_lookup(hash: RHash, key: Value) -> Option<Option<Value>> {
    if key.is_immediate() {
        Some(hash.get_immediate(key))
    } else {
        is_plain_key(hash, key).then(|| hash.get(vm(), key).ok())?
    }
}

/// Undefined if the answer needs Ruby code.
pub extern "C" fn hash_at(hash: RHash, key: Value) -> Value {
    plain_lookup(hash, key).and_then(|found| found.or_else(|| plain_default(hash))).unwrap_or(Value::UNDEF)
}

/// As `hash_at`, for a String whose hash is known.
pub extern "C" fn hash_at_string(hash: RHash, key: RString, code: u64) -> Value {
    if hash.is_by_identity() {
        return hash_at(hash, key.value());
    }
    hash.get_string(key, code).or_else(|| plain_default(hash)).unwrap_or(Value::UNDEF)
}

/// Undefined if the answer needs Ruby code.
pub extern "C" fn hash_has_key(hash: RHash, key: Value) -> Value {
    plain_lookup(hash, key).map_or(Value::UNDEF, |found| found.is_some().into())
}

/// Undefined unless it has stored.
pub extern "C" fn hash_store(hash: RHash, key: Value, value: Value) -> Value {
    let is_stored = !hash.is_frozen() && is_plain_key(hash, key) && hash.insert(frameless_vm(), key, value).is_ok();
    if is_stored { Value::NIL } else { Value::UNDEF }
}

pub extern "C" fn when_index(subject: Value, table: RHash) -> Value {
    operators::when_index(vm(), subject, table).unwrap_or(Value::UNDEF)
}

pub extern "C" fn hash_next(hash: RHash, start: Value) -> Value {
    let found = start.as_fixnum().and_then(|start| hash.pair_from(start as usize));
    Value::fixnum(found.map_or(-1, |(position, ..)| position as i64))
}

pub extern "C" fn hash_count_iteration(hash: RHash, change: Value) {
    hash.count_iteration(change.as_fixnum().unwrap_or(0) as i32);
}

macro_rules! float_functions {
    ($($name:ident),*) => {$(
        pub extern "C" fn $name(float: f64) -> f64 {
            float.$name()
        }
    )*};
}

float_functions!(sin, cos, exp, floor, ceil);

pub extern "C" fn power(base: f64, exponent: f64) -> f64 {
    base.powf(exponent)
}
