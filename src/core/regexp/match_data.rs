//! MatchData's layout, which C reads: the subject, the Regexp, and an `re_registers`.
//!
//! Invariant: the registers point to `count` starts followed by as many ends. They are in the cell itself, or for very
//! many groups in a collected buffer. The subject is frozen.

use std::cell::Cell;
use std::ptr::NonNull;
use std::slice;

use balas_gc::Kind;
use balas_vm::error::no_memory;
use balas_vm::heap::{self, Layout};
use balas_vm::prelude::*;
use balas_vm::value::Header;

use super::{Captures, RRegexp, quote};

const MAX_INLINE_GROUPS: usize = 60;

/// C's `re_registers`. The offsets are in bytes, and -1 for a group that did not match.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Registers {
    pub allocated: i32,
    pub count: i32,
    pub starts: *mut usize,
    pub ends: *mut usize,
}

impl Registers {
    pub const EMPTY: Self = Self { allocated: 0, count: 0, starts: std::ptr::null_mut(), ends: std::ptr::null_mut() };

    fn over(offsets: *mut usize, count: usize) -> Self {
        Self { allocated: count as i32, count: count as i32, starts: offsets, ends: offsets.wrapping_add(count) }
    }

    /// # Safety
    /// The pointers lead to `count` offsets each, which stay as they are for `'a`.
    #[inline]
    pub unsafe fn captures<'a>(self, subject: RString, regexp: Option<RRegexp>) -> Captures<'a> {
        let list = |first| match self.count {
            ..=0 => &[][..],
            // SAFETY: the caller's promise.
            count => unsafe { slice::from_raw_parts(first, count as usize) },
        };
        Captures::separate(subject, regexp, list(self.starts), list(self.ends))
    }
}

#[repr(C)]
pub struct MatchCell {
    header: Header,
    /// `None` only between `allocate` and `initialize_copy`.
    subject: Cell<Option<RString>>,
    /// The Regexp; or the String that was searched for, until someone asks for the Regexp.
    pattern: Cell<Value>,
    registers: Cell<Registers>,
}

balas_vm::object_handle!(RMatch(MatchCell) if |value| value.has_type(Type::Match));
balas_vm::exact_parameter!(RMatch, "MatchData");

impl RMatch {
    /// `offsets` has the start and the end of each group in turn.
    #[inline]
    pub(super) fn new(subject: RString, pattern: Value, offsets: &[usize]) -> Result<Self> {
        let count = offsets.len() / 2;
        let buffer = (count > MAX_INLINE_GROUPS).then(|| offset_buffer(count)).transpose()?;
        let size = size_of::<MatchCell>() + if buffer.is_some() { 0 } else { size_of_val(offsets) };
        let found = Self(heap::allocate_sized(size, |cell: NonNull<MatchCell>| MatchCell {
            header: Header::new(Type::Match, 0, classes::MatchData.get()),
            subject: Cell::new(Some(subject)),
            pattern: Cell::new(pattern),
            registers: Cell::new(Registers::over(buffer.unwrap_or(cell.as_ptr().wrapping_add(1).cast()), count)),
        }));
        let Registers { starts, ends, .. } = found.cell().registers.get();
        for (group, &[start, end]) in offsets.as_chunks().0.iter().enumerate() {
            // SAFETY: there is room for `count` of each.
            unsafe { (starts.add(group).write(start), ends.add(group).write(end)) };
        }
        Ok(found)
    }

    fn uninitialized(class: RClass) -> Self {
        let (header, registers) = (Header::new(Type::Match, 0, class), Cell::new(Registers::EMPTY));
        Self(heap::allocate(MatchCell { header, subject: Cell::new(None), pattern: Cell::new(Value::NIL), registers }))
    }

    pub(super) fn copy_from(self, other: Self) -> Result<()> {
        let (cell, theirs) = (self.cell(), other.cell().registers.get());
        let registers = Registers::over(offset_buffer(theirs.count as usize)?, theirs.count as usize);
        if theirs.count > 0 {
            // SAFETY: the module's invariant, and a new buffer of that size.
            unsafe { registers.starts.copy_from_nonoverlapping(theirs.starts, theirs.count as usize * 2) };
        }
        cell.registers.set(registers);
        cell.subject.set(other.cell().subject.get());
        cell.pattern.set(other.cell().pattern.get());
        self.remember();
        Ok(())
    }

    #[inline]
    pub fn captures<'a>(self) -> Result<Captures<'a>> {
        let cell = self.cell();
        let subject = cell.subject.get().ok_or_else(|| err!(TypeError, "uninitialized MatchData"))?;
        // SAFETY: the module's invariant. Offsets are never overwritten, and the slices keep their storage alive.
        Ok(unsafe { cell.registers.get().captures(subject, cell.pattern.get().cast()) })
    }

    pub fn regexp(self, vm: &mut Vm) -> Result<RRegexp> {
        let pattern = &self.cell().pattern;
        if let Some(text) = pattern.get().cast() {
            pattern.set(RRegexp::new(vm, quote(text), 0)?.value());
            self.remember();
        }
        pattern.get().cast().ok_or_else(|| err!(TypeError, "uninitialized MatchData"))
    }
}

fn offset_buffer(count: usize) -> Result<*mut usize> {
    let buffer = balas_gc::allocate_buffer(Kind::Bytes, count.max(1) * 2 * size_of::<usize>());
    Ok(buffer.ok_or_else(no_memory)?.0.as_ptr().cast())
}

fn trace(found: Value) {
    let Some(found) = found.cast::<RMatch>() else { return };
    let cell = found.cell();
    (cell.subject.get(), cell.pattern.get()).trace();
    let offsets = cell.registers.get().starts;
    if !offsets.is_null() && offsets != found.0.as_ptr().wrapping_add(1).cast() {
        balas_gc::mark_buffer(offsets as usize);
    }
}

#[init]
fn define_match_data(_: &mut Vm) -> Result<()> {
    heap::register_layout(Type::Match, Layout { trace, finalize: drop });
    let class = classes::MatchData.get();
    class.set_allocator(Allocator::Native(|_, class| Ok(RMatch::uninitialized(class).value())));
    class.singleton_class()?.undefine(id!("new"));
    class.singleton_class()?.undefine(id!("allocate"));
    Ok(())
}
