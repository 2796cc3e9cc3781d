//! `object_id`. An id is never used again, so it cannot be an address.

use std::cell::Cell;

use balas_vm::prelude::*;

use super::weak_table::WeakTable;

/// Ids are multiples of this, as no immediate's is but false's.
const STEP: u64 = 8;

static IDS: Locked<WeakTable<u64>> = WeakTable::new();
static LAST: Locked<Cell<u64>> = Locked::new(Cell::new(STEP));

#[init]
fn forget_dead_objects(_: &mut Vm) -> Result<()> {
    balas_vm::heap::add_pruner(|| IDS.prune(drop));
    Ok(())
}

#[method(Kernel)]
#[method(BasicObject, "__id__")]
pub fn object_id(object: Value) -> Value {
    if object.is_immediate() {
        return (object.bits() as i64).into();
    }
    let known = IDS.entries.borrow().get(&object).copied();
    Value::from(known.unwrap_or_else(|| {
        LAST.set(LAST.get() + STEP);
        IDS.insert(object, LAST.get());
        LAST.get()
    }))
}

#[method(ObjectSpace, "_id2ref", module_function)]
fn object_with_id(vm: &mut Vm, _: Value, id: balas_vm::convert::Integer) -> Result<Value> {
    vm.warn_deprecated("ObjectSpace._id2ref is deprecated")?;
    let bits = id.0.as_integer().and_then(|id| i64::try_from(id).ok()).map_or(STEP, |id| id as u64);
    // SAFETY: it is used only if its tag makes it an immediate that exists.
    let immediate = unsafe { Value::from_bits(bits) };
    let found = if bits & 3 != 0 || matches!(immediate, Value::NIL | Value::TRUE | Value::FALSE) {
        Some(immediate)
    } else if bits & 0xff == Value::SYMBOL_TAG {
        Symbol::from_number(bits >> 8).map(Value::from)
    } else {
        IDS.entries.borrow().iter().find(|(_, known)| **known == bits).map(|(object, _)| *object)
    };
    let problem =
        if bits.is_multiple_of(STEP) && bits <= LAST.get() { "is recycled object" } else { "is not an id value" };
    let shown = vm.inspect(id)?;
    found.ok_or_else(|| err!(RangeError, "\"{shown}\" {problem}"))
}
