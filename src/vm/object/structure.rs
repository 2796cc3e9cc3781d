//! Objects that are a fixed row of values: Struct, Data and Range.

use std::cell::Cell;

use crate::shape::ShapeId;
use crate::value::{Header, flags};
use crate::{
    Gc, RArray, RClass, RHash, RString, Result, Symbol, Trace, Type, Value, Vm, classes, err, heap, id, raise,
};

const MAX_INLINE_MEMBERS: usize = (balas_gc::MAX_CELL - size_of::<StructCell>()) / 8;

/// The members are a Range's first value, last value, and whether it excludes the last.
pub const IS_RANGE: u64 = 1 << 12;

/// The cell has a `len` of 0, so that compiled code leaves it alone, and is followed by an Array of the members.
const IS_WIDE: u64 = 1 << 13;

/// The members follow it.
#[repr(C)]
pub struct StructCell {
    header: Header,
    ivars: Cell<usize>,
    pub len: usize,
}

#[repr(C)]
struct WideCell {
    row: StructCell,
    members: RArray,
}

#[inline(always)]
fn is_row(value: Value, range: u64) -> bool {
    value.flags() & (flags::TYPE | IS_RANGE) == Type::Struct as u64 | range
}

crate::object_handle!(RStruct(StructCell) if |value| is_row(value, 0));
crate::exact_parameter!(RStruct, "Struct");

pub(crate) fn trace(object: Value) {
    std::ptr::NonNull::new(object.bits() as *mut StructCell).iter().for_each(|cell| RStruct(*cell).words().trace());
}

impl RStruct {
    /// An instance with `len` members, all nil.
    #[inline]
    pub fn new(class: RClass, len: usize) -> Result<Self> {
        Ok(if len > MAX_INLINE_MEMBERS { Self::wide(class, len) } else { Self::with_flags(class, len, 0) })
    }

    #[cold]
    fn wide(class: RClass, len: usize) -> Self {
        let members: RArray = std::iter::repeat_n(Value::NIL, len).collect();
        members.set_class(None);
        // Stores go straight into its elements.
        members.unprotect();
        let header = Header::new(Type::Struct, IS_WIDE | ShapeId::NO_INLINE_ROOT.as_flags(), class);
        Self(heap::allocate(WideCell { row: StructCell { header, ivars: Cell::new(0), len: 0 }, members }).cast())
    }

    #[inline(always)]
    fn with_flags(class: RClass, len: usize, bits: u64) -> Self {
        let header = Header::new(Type::Struct, bits | ShapeId::NO_INLINE_ROOT.as_flags(), class);
        let size = size_of::<StructCell>() + 8 * len;
        let this = Self(heap::allocate_sized(size, |_| StructCell { header, ivars: Cell::new(0), len }));
        this.members().iter().for_each(|member| member.set(Value::NIL));
        this
    }

    #[inline(always)]
    fn words<'a>(self) -> &'a [Cell<Value>] {
        let count = if self.has_flag(IS_WIDE) { 1 } else { self.cell().len };
        // SAFETY: the cell was allocated with room for them.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().add(1).cast(), count) }
    }

    #[inline(always)]
    fn members<'a>(self) -> &'a [Cell<Value>] {
        if !self.has_flag(IS_WIDE) {
            return self.words();
        }
        // SAFETY: that is what the flag means; and nothing else has the Array, so its storage stays.
        unsafe {
            let members = self.0.cast::<WideCell>().as_ref().members;
            std::slice::from_raw_parts(members.as_ptr().cast(), members.len())
        }
    }

    pub fn member_count(self) -> usize {
        self.members().len()
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Value> {
        self.members().get(index).map(Cell::get)
    }

    /// Does not check for frozen, and ignores an index out of range.
    #[inline]
    pub fn set(self, index: usize, value: Value) {
        self.members().get(index).iter().for_each(|member| member.set(value));
        self.wrote(value);
    }

    pub fn iter(self) -> impl Iterator<Item = Value> {
        self.members().iter().map(Cell::get)
    }
}

/// What a class that `Struct.new` or `Data.define` made knows, and its subclasses with it. It never changes.
#[derive(Trace)]
pub struct Layout {
    /// Frozen Symbols.
    pub members: RArray,
    /// Each member's position, by name.
    pub positions: RHash,
    /// nil, true or false.
    pub keyword_init: Value,
}

impl Layout {
    #[inline]
    pub fn of<'a>(class: RClass) -> Result<&'a Self> {
        let found = class.chain().find_map(|class| class.ivar(id!("%layout")).cast::<Gc<Self>>());
        found.map(Gc::payload).ok_or_else(|| err!(TypeError, "uninitialized struct"))
    }

    /// The position of the member that a Symbol or String names.
    pub fn position(&self, name: Value) -> Option<usize> {
        let name = name
            .cast::<RString>()
            .map_or(Some(name), |text| Symbol::find(text.bytes(), text.encoding()).map(Value::from))?;
        self.positions.get_immediate(name)?.as_fixnum().map(|at| at as usize)
    }
}

crate::object_handle!(RRange(StructCell) if |value| is_row(value, IS_RANGE));
crate::exact_parameter!(RRange, "Range");

impl RRange {
    /// A Range that `initialize` has not yet filled.
    #[inline]
    pub fn uninitialized(class: RClass) -> Self {
        Self(RStruct::with_flags(class, 3, IS_RANGE).0)
    }

    /// `first..last`, after checking that the ends can be compared.
    pub fn new(vm: &mut Vm, first: Value, last: Value, exclusive: bool) -> Result<Self> {
        let range = Self::uninitialized(classes::Range.get());
        range.initialize(vm, first, last, exclusive)?;
        Ok(range)
    }

    /// `first..last`, whether or not the ends can be compared.
    pub fn unchecked(first: Value, last: Value, exclusive: bool) -> Self {
        let range = Self::uninitialized(classes::Range.get());
        range.fill(first, last, exclusive);
        range
    }

    #[inline]
    pub fn initialize(self, vm: &mut Vm, first: Value, last: Value, exclusive: bool) -> Result<()> {
        let is_plain = (first.is_fixnum() && last.is_fixnum()) || first.is_nil() || last.is_nil();
        if !is_plain && vm.call(first, id!("<=>"), &[last])?.is_nil() {
            raise!(ArgumentError, "bad value for range");
        }
        self.fill(first, last, exclusive);
        Ok(())
    }

    /// Sets the members, and freezes the Range unless it is of a subclass.
    #[inline]
    pub fn fill(self, first: Value, last: Value, exclusive: bool) {
        [first, last, exclusive.into()].into_iter().enumerate().for_each(|(at, value)| RStruct(self.0).set(at, value));
        self.set_flag(flags::FROZEN, self.dispatch_class() == classes::Range.get() || self.is_frozen());
    }

    #[inline(always)]
    fn member(self, index: usize) -> Value {
        RStruct(self.0).get(index).unwrap_or_default()
    }

    pub fn is_initialized(self) -> bool {
        !self.member(2).is_nil()
    }

    #[inline]
    pub fn first(self) -> Value {
        self.member(0)
    }

    #[inline]
    pub fn last(self) -> Value {
        self.member(1)
    }

    #[inline]
    pub fn is_exclusive(self) -> bool {
        self.member(2).is_truthy()
    }

    /// The start and length that the range picks from a sequence of `len` items, counting negative ends from the back.
    /// `None` if it starts before the first item. Neither is clamped to `len`.
    pub fn unclamped_span(self, vm: &mut Vm, len: usize) -> Result<Option<(usize, usize)>> {
        let from_back = |index: i64| if index < 0 { index + len as i64 } else { index };
        let start = from_back(self.first().non_nil().map_or(Ok(0), |first| first.to(vm))?);
        let end = match self.last().non_nil() {
            Some(last) => from_back(last.to(vm)?).saturating_add(i64::from(!self.is_exclusive())),
            None => len as i64,
        };
        Ok((start >= 0).then(|| (start as usize, end.saturating_sub(start).max(0) as usize)))
    }

    /// The start and length that `sequence[range]` picks, or `None` if it starts out of range.
    /// Converting the ends may run Ruby code, so the sequence may be shorter than `len` afterwards.
    #[inline]
    pub fn span(self, vm: &mut Vm, len: usize) -> Result<Option<(usize, usize)>> {
        let span = self.unclamped_span(vm, len)?.filter(|(start, _)| *start <= len);
        Ok(span.map(|(start, count)| (start, count.min(len - start))))
    }
}
