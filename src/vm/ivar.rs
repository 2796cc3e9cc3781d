//! Instance variables of any object. Names that do not start with `@` are hidden from programs.

use std::cell::{Cell, RefCell};

use balas_gc::Kind;
use smallvec::SmallVec;

use crate::heap::{self, Map, new_map};
use crate::shape::{SLOTS, ShapeId};
use crate::value::flags;
use crate::{Id, Locked, Named, RHash, Result, Symbol, Trace, Type, Value, Vm};

/// The variables of objects that have no shape. An entry is traced through its object, and dies with it.
static SIDE_TABLES: Locked<RefCell<Map<Value, RHash>>> = Locked::new(RefCell::new(new_map()));
/// The objects that got an entry since the last collection: the only ones that a minor one can free.
static RECENT: Locked<RefCell<Vec<Value>>> = Locked::new(RefCell::new(Vec::new()));

/// The object must have a shape.
#[inline(always)]
fn first_slot<'a>(object: Value) -> &'a Cell<usize> {
    // SAFETY: every object with a shape has this word.
    unsafe { &*((object.bits() as usize + SLOTS) as *const Cell<usize>) }
}

/// Where a variable lies, for objects of one shape.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Slot {
    pub index: u16,
    pub is_out_of_line: bool,
}

impl Slot {
    /// # Safety
    /// The object has storage for this slot.
    #[inline(always)]
    pub unsafe fn of<'a>(self, object: Value) -> &'a Cell<Value> {
        let base = if self.is_out_of_line { first_slot(object).get() } else { object.bits() as usize + SLOTS };
        // SAFETY: the caller's promise.
        unsafe { &*(base as *const Cell<Value>).add(self.index.into()) }
    }
}

#[inline(always)]
fn slots<'a>(object: Value, shape: ShapeId) -> &'a [Cell<Value>] {
    // SAFETY: the object has that shape.
    unsafe { std::slice::from_raw_parts(shape.slot(0).of(object), shape.count() as usize) }
}

#[inline(always)]
pub(crate) fn set_shape(object: Value, shape: ShapeId) {
    if let Some(header) = object.header() {
        header.flags.set(header.flags.get() & u64::from(u32::MAX) | shape.as_flags());
    }
}

fn table(object: Value) -> Option<RHash> {
    match ShapeId::of(object) {
        // SAFETY: that is what the shape means.
        ShapeId::TABLE => unsafe { Value::from_bits(first_slot(object).get() as u64) }.cast(),
        _ if object.has_flag(flags::SIDE_IVARS) => SIDE_TABLES.borrow().get(&object).copied(),
        _ => None,
    }
}

#[inline]
pub(crate) fn trace(object: Value) {
    let shape = ShapeId::of(object);
    if !shape.has_slots() {
        return table(object).trace();
    }
    if shape.is_out_of_line() {
        balas_gc::mark_buffer(first_slot(object).get());
    }
    slots(object, shape).trace();
}

pub(crate) fn prune() {
    let (mut tables, recent) = (SIDE_TABLES.borrow_mut(), RECENT.take());
    if heap::is_major_collection() {
        tables.retain(|object, _| object.is_marked());
    } else {
        recent.iter().filter(|object| !object.is_marked()).for_each(|object| _ = tables.remove(object));
    }
}

/// The variable, if the object has it in a slot.
#[inline(always)]
fn in_slot<'a>(object: Value, name: Id) -> Option<&'a Cell<Value>> {
    // SAFETY: the object's own shape has this slot.
    ShapeId::of(object).slot_of(name).map(|slot| unsafe { slot.of(object) })
}

#[inline(always)]
pub fn find(object: Value, name: Id) -> Option<Value> {
    in_slot(object, name).map(Cell::get).or_else(|| table(object)?.get_immediate(name.value()))
}

/// Sets a variable that the object has in a slot, even on a frozen object. Says whether there is one.
#[inline(always)]
pub fn overwrite(object: Value, name: Id, value: Value) -> bool {
    let Some(slot) = in_slot(object, name) else { return false };
    slot.set(value);
    object.wrote(value);
    true
}

/// Sets a variable even on a frozen object. An immediate has none.
#[inline]
pub fn store(object: Value, name: Id, value: Value) {
    if !overwrite(object, name, value) {
        store_without_slot(object, ShapeId::of(object), name, value);
    }
}

#[inline(never)]
fn store_without_slot(object: Value, shape: ShapeId, name: Id, value: Value) {
    if shape.has_slots()
        && let Some(next) = shape.with(name)
    {
        let index = grow(object, shape, next);
        slots(object, next)[index as usize].set(value);
        return object.wrote(value);
    }
    if !object.is_immediate() {
        let table = table(object).unwrap_or_else(|| make_table(object));
        heap::expect_memory(|| table.insert_immediate(name.value(), value));
    }
}

/// Sets variables that the object does not have yet, with one change of shape.
#[inline]
pub fn add_all(object: Value, variables: &[(Id, Value)]) {
    let shape = ShapeId::of(object);
    match shape.has_slots().then(|| variables.iter().try_fold(shape, |shape, (name, _)| shape.with(*name))).flatten() {
        Some(next) => {
            let first = grow(object, shape, next) as usize;
            slots(object, next)[first..].iter().zip(variables).for_each(|(slot, (_, value))| slot.set(*value));
            object.remember();
        }
        None => variables.iter().for_each(|(name, value)| store(object, *name, *value)),
    }
}

/// Gives the object the further slots of `next`, and returns the index of the first. The caller fills them at once.
#[inline]
fn grow(object: Value, shape: ShapeId, next: ShapeId) -> u32 {
    if next.count() > shape.room() {
        let buffer = balas_gc::allocate_buffer(Kind::Words, next.room() as usize * 8);
        let buffer = buffer.unwrap_or_else(|| heap::out_of_memory()).0.cast::<Cell<Value>>().as_ptr();
        let old = slots(object, shape);
        // SAFETY: a new buffer with more room.
        unsafe { std::ptr::copy_nonoverlapping(old.as_ptr(), buffer, old.len()) };
        first_slot(object).set(buffer as usize);
        object.remember();
    }
    if next.is_out_of_line() && object.has_type(Type::Object) {
        object.class().expect_ivars(next.count());
    }
    set_shape(object, next);
    shape.count()
}

fn make_table(object: Value) -> RHash {
    let table = RHash::hidden_identity();
    let shape = ShapeId::of(object);
    let held = if shape.has_slots() { slots(object, shape) } else { &[] };
    for (name, slot) in shape.names().into_iter().zip(held) {
        heap::expect_memory(|| table.insert_immediate(name.value(), slot.get()));
    }
    if ShapeId::of(object) == ShapeId::NONE {
        SIDE_TABLES.borrow_mut().insert(object, table);
        RECENT.borrow_mut().push(object);
        object.set_flag(flags::SIDE_IVARS, true);
    } else {
        first_slot(object).set(table.bits() as usize);
        set_shape(object, ShapeId::TABLE);
    }
    object.remember();
    table
}

/// Does not check for frozen.
pub fn remove(object: Value, name: Id) -> Option<Value> {
    let (removed, shape) = (find(object, name)?, ShapeId::of(object));
    if !shape.has_slots() {
        return table(object)?.remove_immediate(name.value());
    }
    if let Some(smaller) = shape.without_last(name) {
        set_shape(object, smaller);
        return Some(removed);
    }
    let others = shape.names().into_iter().filter(|other| *other != name);
    let values: crate::Values = others.clone().map(|other| object.ivar(other)).collect();
    set_shape(object, shape.root());
    others.zip(values.iter()).for_each(|(other, value)| store(object, other, *value));
    Some(removed)
}

/// Every variable's name, hidden ones too, in the order they were set.
pub fn names(object: Value) -> SmallVec<[Id; 8]> {
    match table(object) {
        Some(table) => table.iter().filter_map(|(name, _)| name.cast().map(Symbol::id)).collect(),
        None => ShapeId::of(object).names(),
    }
}

pub fn is_visible(name: Id) -> bool {
    matches!(name.bytes(), [b'@', second, ..] if *second != b'@')
}

/// Copies every variable, hidden ones too.
pub fn copy_all(from: Value, to: Value) {
    let shape = ShapeId::of(from);
    if shape.has_slots() && ShapeId::of(to) == shape.root() {
        grow(to, ShapeId::of(to), shape);
        slots(to, shape).iter().zip(slots(from, shape)).for_each(|(slot, source)| slot.set(source.get()));
        return to.remember();
    }
    if let Some(source) = table(from).filter(|_| !to.is_immediate() && names(to).is_empty()) {
        return table(to).unwrap_or_else(|| make_table(to)).copy_pairs_from(source);
    }
    names(from).into_iter().for_each(|name| store(to, name, from.ivar(name)));
}

impl Value {
    /// The instance variable, or nil.
    #[inline]
    pub fn ivar(self, name: Id) -> Value {
        find(self, name).unwrap_or_default()
    }

    #[inline]
    pub fn set_ivar(self, vm: &mut Vm, name: Id, value: impl Into<Value>) -> Result<()> {
        match self.cast::<crate::RString>() {
            Some(string) if self.has_flag(crate::object::string::CHILLED) => string.check_modifiable(vm)?,
            _ => self.check_frozen(vm)?,
        }
        store(self, name, value.into());
        Ok(())
    }
}
