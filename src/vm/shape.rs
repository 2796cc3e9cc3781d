//! Shapes: which instance variables an object has, and where.
//!
//! A shape is a root (the number of slots in the cell) and a sequence of names. While they fit, the values lie in the
//! cell from offset 16. Beyond that all of them move to a buffer, whose address takes the first slot. So a shape alone
//! tells where any variable is. Shapes are never freed, so their number is capped; past it, objects use a table.

use std::cell::{Cell, UnsafeCell};

use smallvec::SmallVec;

use crate::heap::Map;
use crate::ivar::Slot;
use crate::value::flags;
use crate::{Id, Locked, Value};

const MAX_SHAPES: usize = 1 << 19;
const MAX_IVARS: u32 = 256;
const ROOT_CAPACITIES: [u32; 14] = [0, 2, 4, 6, 8, 10, 12, 14, 18, 22, 30, 38, 46, 62];

/// The offset of the first slot, or of the pointer that replaces the slots.
pub const SLOTS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

struct Shape {
    parent: ShapeId,
    name: Id,
    count: u32,
    capacity: u32,
    transitions: Map<Id, ShapeId>,
    /// The transition that was taken last.
    recent: Option<(Id, ShapeId)>,
}

static SHAPES: Locked<UnsafeCell<Vec<Shape>>> = Locked::new(UnsafeCell::new(Vec::new()));

/// The borrow must end before a shape is added.
#[inline(always)]
fn shapes<'a>() -> &'a mut Vec<Shape> {
    // SAFETY: only the lock's holder gets here.
    unsafe { &mut *SHAPES.get() }
}

pub(crate) fn create_roots() {
    for capacity in [0, 0].into_iter().chain(ROOT_CAPACITIES) {
        shapes().push(Shape {
            parent: ShapeId::NONE,
            name: Id(0),
            count: 0,
            capacity,
            transitions: Map::default(),
            recent: None,
        });
    }
}

/// Which slot a name has in a shape, if any.
type Answer = (ShapeId, Id, Option<Slot>);

impl ShapeId {
    /// The object has no room for variables; they go in a side table.
    pub const NONE: Self = Self(0);
    /// The first slot holds an identity Hash of the variables.
    pub const TABLE: Self = Self(1);
    /// The root for objects that have only the pointer slot.
    pub const NO_INLINE_ROOT: Self = Self(2);

    /// The root of a plain object that expects this many variables.
    pub fn root_for(count: u32) -> Self {
        let index = ROOT_CAPACITIES.iter().position(|capacity| *capacity >= count.max(1));
        Self(Self::NO_INLINE_ROOT.0 + index.unwrap_or(ROOT_CAPACITIES.len() - 1) as u32)
    }

    #[inline(always)]
    pub fn of(object: Value) -> Self {
        Self((object.flags() >> flags::SHAPE_SHIFT) as u32)
    }

    #[inline(always)]
    pub const fn as_flags(self) -> u64 {
        (self.0 as u64) << flags::SHAPE_SHIFT
    }

    #[inline(always)]
    fn get<'a>(self) -> &'a mut Shape {
        &mut shapes()[self.0 as usize]
    }

    /// Whether variables are in slots, as opposed to either kind of table.
    #[inline(always)]
    pub fn has_slots(self) -> bool {
        self.0 >= Self::NO_INLINE_ROOT.0
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.get().count
    }

    #[inline(always)]
    pub fn is_out_of_line(self) -> bool {
        self.count() > self.get().capacity
    }

    /// How many variables the object's present storage holds.
    #[inline]
    pub fn room(self) -> u32 {
        if self.is_out_of_line() { self.count().next_power_of_two().max(4) } else { self.get().capacity }
    }

    /// The size of the cell of a plain object with this shape.
    #[inline(always)]
    pub fn object_size(self) -> usize {
        SLOTS + 8 * self.get().capacity as usize
    }

    /// The shape without `name`, if that is its last variable and the others stay where they are.
    pub fn without_last(self, name: Id) -> Option<Self> {
        let Shape { parent, name: last, count, .. } = *self.get();
        (count > 0 && last == name && parent.is_out_of_line() == self.is_out_of_line()).then_some(parent)
    }

    pub fn root(self) -> Self {
        self.lineage().last().map_or(self, |first| first.parent)
    }

    /// The shapes from this one back to, but without, its root.
    #[inline]
    fn lineage(self) -> impl Iterator<Item = &'static Shape> {
        let all = std::iter::successors(Some(&*self.get()), |shape| Some(&*shape.parent.get()));
        all.take_while(|shape| shape.count > 0)
    }

    pub fn names(self) -> SmallVec<[Id; 8]> {
        let mut names: SmallVec<[Id; 8]> = self.lineage().map(|shape| shape.name).collect();
        names.reverse();
        names
    }

    #[inline]
    pub fn slot_of(self, name: Id) -> Option<Slot> {
        // Shapes never change, so an answer stays true. Native code has no call sites to keep it in.
        static ANSWERS: Locked<[Cell<Answer>; 512]> =
            Locked::new([const { Cell::new((ShapeId(u32::MAX), Id(0), None)) }; 512]);
        let answer = &ANSWERS[(self.0.wrapping_mul(31).wrapping_add(name.0) % 512) as usize];
        match answer.get() {
            (shape, known, slot) if (shape, known) == (self, name) => slot,
            _ => self.search(name, answer),
        }
    }

    #[cold]
    fn search(self, name: Id, answer: &Cell<Answer>) -> Option<Slot> {
        // A name that has been added to this shape is not in it.
        let is_next = self.get().recent.is_some_and(|(added, _)| added == name);
        let found = if is_next { None } else { self.lineage().find(|shape| shape.name == name) };
        let slot = found.map(|shape| self.slot(shape.count - 1));
        answer.set((self, name, slot));
        slot
    }

    #[inline(always)]
    pub fn slot(self, index: u32) -> Slot {
        Slot { index: index as u16, is_out_of_line: self.is_out_of_line() }
    }

    /// The shape with one more variable, unless a limit is reached.
    #[inline]
    pub fn with(self, name: Id) -> Option<Self> {
        match self.get().recent {
            Some((recent, next)) if recent == name => Some(next),
            _ => self.transition(name).inspect(|next| self.get().recent = Some((name, *next))),
        }
    }

    fn transition(self, name: Id) -> Option<Self> {
        if let Some(known) = self.get().transitions.get(&name) {
            return Some(*known);
        }
        let (next, count, capacity) = (Self(shapes().len() as u32), self.count(), self.get().capacity);
        if next.0 as usize >= MAX_SHAPES || count >= MAX_IVARS {
            return None;
        }
        self.get().transitions.insert(name, next);
        shapes().push(Shape {
            parent: self,
            name,
            count: count + 1,
            capacity,
            transitions: Map::default(),
            recent: None,
        });
        Some(next)
    }
}
