//! What the collector asks of the VM: the roots, and how to trace, prune and free each type.

use super::cell::InternalCell;
use super::roots::{PRUNERS, ROOT_MARKERS, ROOTS};
use super::{GC_PAYLOAD, Trace, is_major_collection};
use crate::execution::CURRENT;
use crate::object::{array, data, hash, number, string, structure};
use crate::value::flags;
use crate::{Locked, Type, Value, class, env, ivar, symbol};
use balas_gc::{self as gc};
use std::cell::Cell;

/// How to trace and free a type whose layout lives in the core library.
#[derive(Clone, Copy)]
pub struct Layout {
    pub trace: fn(Value),
    /// Runs only for objects passed to [`request_finalizer`].
    pub finalize: fn(Value),
}

static LAYOUTS: Locked<[Cell<Option<Layout>>; 32]> = Locked::new([const { Cell::new(None) }; 32]);

pub fn register_layout(of: Type, layout: Layout) {
    LAYOUTS[of as usize].set(Some(layout));
}

pub(crate) fn start_collecting() {
    crate::shortage::start();
    gc::set_client(gc::Client { mark_roots, trace: trace_object, prune, finalize, fault_in, describe });
}

fn mark_roots() {
    // SAFETY: the part of the running stack that is in use.
    balas_machine::with_spilled_registers(|top| unsafe { mark_stack(top as usize, CURRENT.stack_end.get()) });
    CURRENT.errinfo.trace();
    crate::error::PENDING.trace();
    ROOTS.borrow().iter().for_each(|root| root.trace());
    ROOT_MARKERS.borrow().iter().for_each(|mark| mark());
    if is_major_collection() {
        class::builtin::trace_all();
        crate::global::trace_all();
    }
}

/// Marks whatever the words of a stack, or of any other untyped memory, may refer to.
///
/// # Safety
/// The range is readable and aligned.
pub unsafe fn mark_stack(start: usize, end: usize) {
    // SAFETY: the caller's promise.
    unsafe { gc::mark_conservatively(start as *const usize, end as *const usize) };
    if is_major_collection() {
        // SAFETY: likewise.
        for word in (start..end).step_by(8).map(|at| unsafe { (at as *const u64).read_volatile() }) {
            symbol::mark_word(word);
            crate::compiled::mark_address(word as usize);
        }
    }
}

fn listed(trace: impl FnOnce()) -> Vec<Value> {
    // SAFETY: what marking reaches is live.
    gc::list_marked(trace).into_iter().map(|address| unsafe { Value::from_bits(address as u64) }).collect()
}

/// The cells that an object refers to, internal ones included. The list does not keep them alive.
pub fn references(object: Value) -> Vec<Value> {
    if object.is_immediate() { Vec::new() } else { listed(|| trace_object(object.bits() as usize)) }
}

/// Likewise for the roots.
pub fn roots() -> Vec<Value> {
    listed(mark_roots)
}

fn trace_object(address: usize) {
    // SAFETY: the collector passes live objects.
    let object = unsafe { Value::from_bits(address as u64) };
    let bits = object.flags();
    let of = object.value_type();
    if of == Type::Internal {
        // SAFETY: every internal cell but an environment starts like this.
        return env::trace(object).unwrap_or_else(|| unsafe {
            let cell = &*(address as *const InternalCell<()>);
            (cell.cell_type.trace)((address + GC_PAYLOAD) as *const ());
        });
    }
    object.header().and_then(|header| header.class.get()).trace();
    if bits >> flags::SHAPE_SHIFT != 0 || bits & flags::SIDE_IVARS != 0 {
        ivar::trace(object);
    }
    match of {
        Type::Object | Type::Float | Type::Bignum => {}
        Type::String => string::trace(object),
        Type::Array => array::trace(object),
        Type::Hash => hash::trace(object),
        Type::Struct => structure::trace(object),
        Type::Class | Type::Module => class::trace(object),
        Type::Data => data::trace(object),
        Type::Rational | Type::Complex => number::trace_pair(object),
        _ => LAYOUTS[of as usize].get().iter().for_each(|layout| (layout.trace)(object)),
    }
}

fn prune() {
    crate::caches::prune();
    PRUNERS.borrow().iter().for_each(|prune| prune());
    if is_major_collection() {
        symbol::prune();
    }
    string::interned::prune();
    ivar::prune();
    crate::sampling::end_if_idle();
    class::prune();
}

fn finalize(address: usize) {
    // SAFETY: the object is dead but still intact.
    let object = unsafe { Value::from_bits(address as u64) };
    match object.value_type() {
        // SAFETY: environments ask for no finalizer, and other internal cells start like this.
        Type::Internal => unsafe {
            ((*(address as *const InternalCell<()>)).cell_type.drop)((address + GC_PAYLOAD) as *mut ());
        },
        Type::Class | Type::Module => class::finalize(object),
        Type::Data => data::finalize(object),
        Type::Bignum => number::finalize_bignum(object),
        of => LAYOUTS[of as usize].get().iter().for_each(|layout| (layout.finalize)(object)),
    }
}

fn fault_in(address: usize) -> Option<&'static str> {
    // SAFETY: the verifier passes live objects.
    unsafe { Value::from_bits(address as u64) }.cast().and_then(string::fault_in)
}

fn describe(address: usize) -> String {
    // SAFETY: the verifier passes intact objects.
    let object = unsafe { Value::from_bits(address as u64) };
    match object.value_type() {
        Type::Internal if object.has_flag(env::IS_ENV) => "scope".into(),
        // SAFETY: every internal cell but an environment starts like this.
        Type::Internal => (unsafe { &*(address as *const InternalCell<()>) }.cell_type.name)().into(),
        of => format!("{of:?} object"),
    }
}
