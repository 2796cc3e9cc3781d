//! Arrays and Ranges, inline.

use std::mem::offset_of;

use balas_bytecode::Reg;
use balas_gc::SizeClass;
use balas_vm::object::array::{ArrayCell, MAX_INLINE, NOT_WRITABLE, inline_size_class};
use balas_vm::object::structure::{IS_RANGE, StructCell};
use balas_vm::prelude::*;
use balas_vm::shape::ShapeId;
use balas_vm::value::flags;

use super::{Builder, Step};
use crate::helpers;
use crate::ir::{Access, Condition, IntOp, Op, Ref, Regions, Test, Ty};

const LENGTH: Access = Access::word(offset_of!(ArrayCell, len), Regions::ARRAY_LENGTH);
const STORAGE: Access = Access::word(offset_of!(ArrayCell, ptr), Regions::ARRAY_STORAGE);
const IN_RANGE: Test = Test::Words(Condition::Below);

impl Builder<'_> {
    /// The type of a new instance of `class`.
    pub(super) fn fresh_type(&mut self, class: RClass) -> Ty {
        self.class_test(class).narrow(Ty::OBJECT, true)
    }

    pub(super) fn new_array(&mut self, elements: &[Ref]) -> Ref {
        let (ty, count) = (self.fresh_type(classes::Array.get()), self.word(elements.len()));
        if elements.len() > MAX_INLINE {
            let array = self.leaf(helpers::array_with_capacity as _, None, &[count], ty);
            elements.iter().for_each(|element| self.append_with_room(array, *element));
            return array;
        }
        let class = inline_size_class(elements.len());
        let header = [
            self.word(Type::Array as usize),
            self.constant(classes::Array.get()),
            count,
            self.word((class.size() - size_of::<ArrayCell>()) / 8),
            self.word(size_of::<ArrayCell>()),
        ];
        let self_pointer = Some((offset_of!(ArrayCell, ptr) / 8) as u8);
        self.allocate(class, self_pointer, &[&header[..], elements].concat(), ty)
    }

    /// As a Fixnum.
    pub(super) fn array_length(&mut self, array: Ref) -> Ref {
        let length = self.load(array, LENGTH, Ty::WORD);
        self.pure(Op::Tag, &[length], Ty::FIXNUM)
    }

    /// `index` must be the alias that its bounds check returned.
    fn element(&mut self, array: Ref, index: Ref) -> Ref {
        if let Some(known) =
            self.graph.fixnum_of(index).and_then(|at| self.known_elements(array)?.get(at as usize).copied())
        {
            return known;
        }
        let storage = self.load(array, STORAGE, Ty::WORD);
        self.emit(Op::Load(Access::ELEMENT), &[storage, index], Ty::ANY)
    }

    /// A negative constant counts from the end.
    fn counted_from_start(&mut self, index: Ref, length: Ref) -> Step {
        let index = self.require_fixnum(index)?;
        let is_negative = self.graph.fixnum_of(index).is_some_and(|index| index < 0);
        Some(if is_negative { self.pure(Op::Int(IntOp::Add), &[length, index], Ty::FIXNUM) } else { index })
    }

    /// `array[index]`. With `may_miss`, an index out of range is expected, and costs no exit.
    pub(super) fn array_at(&mut self, array: Ref, index: Ref, may_miss: bool) -> Step {
        let length = self.array_length(array);
        let at = self.counted_from_start(index, length)?;
        if !may_miss && !self.fallback.is_cautious {
            let at = self.require(IN_RANGE, &[at, length], "bounds")?;
            return Some(self.element(array, at));
        }
        let reads = Some(Regions::ARRAY_LENGTH.with(Regions::ARRAY_STORAGE).with(Regions::ELEMENTS));
        let outside = |this: &mut Self, _| match this.graph.fixnum_of(index) {
            Some(_) => Some(this.constant(Value::NIL)),
            None => Some(this.leaf(helpers::array_at as _, reads, &[array, index], Ty::ANY)),
        };
        self.either(IN_RANGE, &[at, length], |this, at| Some(this.element(array, at)), outside)
    }

    fn require_writable(&mut self, array: Ref) -> Step {
        self.require(Test::Flags { mask: NOT_WRITABLE, bits: 0 }, &[array], "frozen or shared")
    }

    /// With `may_append`, an index just past the end is expected, and costs no exit.
    pub(super) fn array_store(&mut self, array: Ref, index: Ref, value: Ref, may_append: bool) -> Step {
        let length = self.array_length(array);
        let at = self.counted_from_start(index, length)?;
        self.require_writable(array)?;
        let overwrite = |this: &mut Self, at| {
            let storage = this.load(array, STORAGE, Ty::WORD);
            this.store(array, &[storage, at], Access::ELEMENT, value);
            Some(value)
        };
        if !may_append && !self.fallback.is_cautious {
            return self.require(IN_RANGE, &[at, length], "bounds").and_then(|at| overwrite(self, at));
        }
        self.either(IN_RANGE, &[at, length], overwrite, |this, _| {
            this.require(Test::Words(Condition::Equal), &[at, length], "bounds")?;
            this.array_push(array, value).map(|_| value)
        })
    }

    /// Appends to a fresh Array by allocating it longer.
    pub(super) fn extend_fresh(&mut self, array: Ref, more: &[Ref]) -> Option<Ref> {
        let elements = [&self.known_elements(array)?[..], more].concat();
        let is_possible =
            elements.len() <= MAX_INLINE && more.iter().all(|value| self.latest(*value) != self.latest(array));
        is_possible.then(|| self.renew(array, |this| this.new_array(&elements)))?
    }

    /// `min` or `max` of a short literal of Floats, if one is known to be so, and otherwise of Fixnums.
    fn extreme(&mut self, array: Ref, wants_least: bool) -> Option<Step> {
        let elements = self.known_elements(array).filter(|elements| (2..=4).contains(&elements.len()))?;
        let are_floats = elements.iter().any(|element| self.ty(*element).is(Ty::FLOAT));
        let (class, kind) = if are_floats { (&classes::Float, Ty::FLOAT) } else { (&classes::Integer, Ty::FIXNUM) };
        if elements.iter().any(|element| !self.ty(*element).may_be(kind)) || !self.has_builtin(class.get(), id!("<=>"))
        {
            return None;
        }
        let check =
            |element| if are_floats { self.require_ordered_float(element) } else { self.require_fixnum(element) };
        let numbers: Option<Vec<_>> = elements.into_iter().map(check).collect();
        Some(numbers.and_then(|numbers| {
            numbers[1..].iter().try_fold(numbers[0], |best, &next| {
                let pair = if wants_least { [next, best] } else { [best, next] };
                let (test, pair) = match are_floats {
                    true => (Test::Floats(Condition::Less), pair.map(|number| self.unbox(number))),
                    false => (Test::Words(Condition::Less), pair),
                };
                self.either(test, &pair, |_, _| Some(next), |_, _| Some(best))
            })
        }))
    }

    pub(super) fn array_push(&mut self, array: Ref, value: Ref) -> Step {
        if let Some(longer) = self.extend_fresh(array, &[value]) {
            return Some(longer);
        }
        self.require_writable(array)?;
        // It fails only when memory has run out, which the interpreter then reports.
        self.emit_with_exit(Op::ReserveElement, &[array], Ty::NOTHING, Some(balas_vm::compiled::ExitKind::Planned));
        self.append_with_room(array, value);
        Some(array)
    }

    fn append_with_room(&mut self, array: Ref, value: Ref) {
        let (length, one, storage) = (self.array_length(array), self.constant(1), self.load(array, STORAGE, Ty::WORD));
        let longer = self.emit(Op::Int(IntOp::Add), &[length, one], Ty::FIXNUM);
        self.set_length(array, longer);
        self.store(array, &[storage, length], Access::ELEMENT, value);
    }

    fn set_length(&mut self, array: Ref, length: Ref) {
        let raw = self.emit(Op::Untag, &[length], Ty::WORD);
        self.emit(Op::Store(LENGTH), &[array, raw], Ty::NOTHING);
    }

    fn array_pop(&mut self, array: Ref) -> Step {
        self.require(Test::Flags { mask: flags::FROZEN, bits: 0 }, &[array], "frozen")?;
        let (length, last) = (self.array_length(array), self.constant(-1));
        let at = self.counted_from_start(last, length)?;
        let take = |this: &mut Self, at| {
            this.set_length(array, at);
            Some(this.element(array, at))
        };
        self.either(IN_RANGE, &[at, length], take, |this, _| Some(this.constant(Value::NIL)))
    }

    pub(super) fn array_intrinsic(&mut self, name: &[u8], array: Ref, args: &[Ref], seen: Option<u8>) -> Option<Step> {
        use balas_vm::caches::operands::{ARRAY_FIXNUM, DISPATCHED};
        let (zero, last) = (self.constant(0), self.constant(-1));
        if let (b"[]" | b"[]=", Some(seen)) = (name, seen) {
            if seen & (ARRAY_FIXNUM | DISPATCHED) == DISPATCHED
                && args.first().is_some_and(|index| !self.ty(*index).may_be(Ty::FIXNUM))
            {
                return None;
            }
            self.fallback.is_cautious |= seen & DISPATCHED != 0;
        }
        Some(match (name, args) {
            (b"[]" | b"at", &[index]) => self.array_at(array, index, false),
            (b"[]=", &[index, value]) => self.array_store(array, index, value, false),
            (b"<<" | b"push" | b"append", &[value]) => self.array_push(array, value),
            (b"pop", []) => self.array_pop(array),
            (b"min" | b"max", []) => self.extreme(array, name == b"min")?,
            (b"deconstruct" | b"to_ary", []) => Some(array),
            (b"first", []) => self.array_at(array, zero, true),
            (b"last", []) => self.array_at(array, last, true),
            (b"length" | b"size", []) => Some(self.array_length(array)),
            (b"empty?", []) => {
                let length = self.array_length(array);
                Some(self.answer(Test::Words(Condition::Equal), &[length, zero], true))
            }
            _ => return None,
        })
    }

    /// The first `count` elements of a value that must be an Array; nil for those that it lacks.
    pub(super) fn leading_elements(&mut self, value: Ref, count: usize) -> Step<Vec<Ref>> {
        let array = self.require_type(value, Type::Array)?;
        let element = |index: usize| {
            let index = self.constant(index);
            self.array_at(array, index, false)
        };
        (0..count).map(element).collect()
    }

    /// Calls `to_ary`. If that returns to retired code, the interpreter spreads the result itself.
    fn array_to_spread(&mut self, src: Reg) -> Step {
        let value = self.get(src);
        self.attempt(
            |this| this.require_type(value, Type::Array),
            |this| Some(this.call_runtime(helpers::to_destructure as _, &[value], &[])),
        )
    }

    pub(super) fn destructure(&mut self, src: Reg, first: Reg, [before, after]: [u16; 2], rest: bool) -> Step<()> {
        let mut array = self.array_to_spread(src)?;
        if rest {
            let args = [array, self.word(before.into()), self.word(after.into())];
            array = self.leaf(helpers::split_around_rest as _, None, &args, Ty::OBJECT);
        }
        // Nothing below may exit, since `to_ary` must not be called twice.
        let (length, count) = (self.array_length(array), before + u16::from(rest) + after);
        let element = |index: u16| {
            let index = self.constant(index);
            self.either(
                IN_RANGE,
                &[index, length],
                |this, at| Some(this.element(array, at)),
                |this, _| Some(this.constant(Value::NIL)),
            )
        };
        let elements = (0..count).map(element).collect::<Step<Vec<_>>>()?;
        (first..).zip(elements).for_each(|(register, element)| self.set(register, element));
        Some(())
    }

    pub(super) fn new_range(&mut self, first: Ref, last: Ref, exclusive: Ref) -> Step {
        let bits = Type::Struct as u64 | IS_RANGE | flags::FROZEN | ShapeId::NO_INLINE_ROOT.as_flags();
        let words = [
            self.word(bits as usize),
            self.constant(classes::Range.get()),
            self.word(0),
            self.word(3),
            self.require_fixnum(first)?,
            if self.ty(last).is(Ty::NIL) { last } else { self.require_fixnum(last)? },
            self.answer(Test::Is(Ty::FALSY), &[exclusive], false),
        ];
        let ty = self.fresh_type(classes::Range.get());
        Some(self.allocate(SizeClass::holding(8 * words.len()), None, &words, ty))
    }

    /// The first value, the last, or whether that is excluded. An initialized Range never changes.
    pub(super) fn range_member(&mut self, range: Ref, index: usize) -> Step {
        let is_range = Test::Flags { mask: flags::TYPE | IS_RANGE, bits: Type::Struct as u64 | IS_RANGE };
        let is_known = self.known_class(range).is_some_and(|class| class.inherits_from(classes::Range.get()));
        let range = if is_known { range } else { self.require(is_range, &[range], "type")? };
        let member = self.load(range, Access::word(size_of::<StructCell>() + 8 * index, Regions::NONE), Ty::ANY);
        Some(if index == 2 { self.answer(Test::Is(Ty::FALSY), &[member], false) } else { member })
    }
}
