//! Instance variables, members, constants and `new`.

use std::mem::offset_of;

use balas_gc::SizeClass;
use balas_vm::caches::{IvarAccess, IvarCache};
use balas_vm::class::method::ContextData;
use balas_vm::global;
use balas_vm::heap::GC_PAYLOAD;
use balas_vm::interpreter::variables::cached_constant;
use balas_vm::ivar::Slot;
use balas_vm::object::structure::{IS_RANGE, StructCell};
use balas_vm::prelude::*;
use balas_vm::shape::{SLOTS, ShapeId};
use balas_vm::value::flags;
use smallvec::SmallVec;

use super::calls::Call;
use super::flow::{WRONG_CLASS, WRONG_SHAPE};
use super::{Builder, Step};
use crate::helpers;
use crate::ir::{Access, Condition, Op, Ref, Regions, Test, Ty};
use crate::units::Assumption;

const MAX_INLINE_MEMBERS: usize = 32;
const NOT_FROZEN: Test = Test::Flags { mask: flags::FROZEN, bits: 0 };

type Plan = fn(ShapeId, Id) -> Option<IvarAccess>;

impl Builder<'_> {
    fn learn_shape(&mut self, object: Ref, shape: ShapeId) {
        let root = self.graph.root(self.latest(object));
        self.frame.shapes.retain(|(known, _)| *known != root);
        self.frame.shapes.push((root, shape));
    }

    /// Builds `access` for each shape that the object may have.
    fn for_shapes(
        &mut self,
        object: Ref,
        name: Id,
        cache: &IvarCache,
        plan: Plan,
        access: &dyn Fn(&mut Self, Ref, IvarAccess) -> Step,
    ) -> Step {
        if let Some(flags) = self.fresh_words(object).and_then(|words| self.graph.bits_of(words[0])) {
            let planned = plan(ShapeId((flags >> flags::SHAPE_SHIFT) as u32), name);
            return planned.or_else(|| self.give_up()).and_then(|planned| access(self, object, planned));
        }
        let known = self.frame.shapes.iter().find(|(known, _)| *known == self.graph.root(self.latest(object)));
        if let Some(&(_, shape)) = known {
            // The load must still come after the check that established the shape, so it uses a pinned alias.
            let pinned = self.emit(Op::Refine(shape_test(shape), true), &[object], self.ty(object).meet(Ty::HEAP));
            return plan(shape, name).or_else(|| self.give_up()).and_then(|planned| access(self, pinned, planned));
        }
        let plans: SmallVec<[_; 4]> = cache.shapes.iter().filter_map(|shape| plan(shape, name)).collect();
        if cache.shapes.iter().next().is_none() {
            return self.never_reached();
        }
        self.fallback.is_cautious |= cache.shapes.overflowed.get() || plans.len() < cache.shapes.iter().count();
        let object = self.require(Test::Is(Ty::HEAP), &[object], WRONG_SHAPE)?;
        self.among_shapes(object, &plans, access)
    }

    fn among_shapes(
        &mut self,
        object: Ref,
        plans: &[IvarAccess],
        access: &dyn Fn(&mut Self, Ref, IvarAccess) -> Step,
    ) -> Step {
        let Some((planned, others)) = plans.split_first() else { return self.give_up() };
        let matched = |this: &mut Self, object| access(this, object, *planned);
        if others.is_empty() {
            let object = self.require(shape_test(planned.shape), &[object], WRONG_SHAPE)?;
            return matched(self, object);
        }
        self.either(shape_test(planned.shape), &[object], matched, |this, _| this.among_shapes(object, others, access))
    }

    fn slot_address(&mut self, object: Ref, slot: Slot) -> (Ref, Access) {
        let (index, pointer) = (usize::from(slot.index), Access::word(SLOTS, Regions::SHAPE));
        let (base, start) =
            if slot.is_out_of_line { (self.load(object, pointer, Ty::WORD), 0) } else { (object, SLOTS) };
        (base, Access::word(start + 8 * index, Regions::field(index)))
    }

    pub(super) fn read_ivar(&mut self, object: Ref, name: Id, cache: &IvarCache) -> Step {
        let read = |this: &mut Self, object, planned: IvarAccess| {
            let Some(slot) = planned.slot else { return Some(this.constant(Value::NIL)) };
            let (base, access) = this.slot_address(object, slot);
            Some(this.load(base, access, Ty::ANY))
        };
        self.attempt(
            |this| this.for_shapes(object, name, cache, IvarAccess::for_read, &read),
            |this| {
                let args = [this.word(std::ptr::from_ref(cache) as usize), this.word(name.0 as usize), object];
                Some(this.leaf(helpers::read_ivar as _, Some(Regions::ALL), &args, Ty::ANY))
            },
        )
    }

    pub(super) fn write_ivar(&mut self, object: Ref, name: Id, cache: &IvarCache, value: Ref) -> Step {
        let write = |this: &mut Self, checked, IvarAccess { shape, slot, next }| {
            this.require(NOT_FROZEN, &[object], "frozen")?;
            let (base, access) = this.slot_address(checked, slot?);
            this.store(object, &[base], access, value);
            if next != shape {
                let (id, access) = (this.word(next.0 as usize), Access::half(4, Regions::SHAPE));
                this.store_in_fresh(object, access, id)
                    .unwrap_or_else(|| this.emit(Op::Store(access), &[object, id], Ty::NOTHING));
                // Another name for the same object would be out of date.
                this.frame.shapes.retain(|(_, known)| *known != shape);
                this.learn_shape(object, next);
            }
            Some(value)
        };
        self.attempt(
            |this| this.for_shapes(object, name, cache, IvarAccess::for_write, &write),
            |this| {
                let args = [this.word(std::ptr::from_ref(cache) as usize), this.word(name.0 as usize), object, value];
                Some(this.call_runtime(helpers::write_ivar as _, &args, &[]))
            },
        )
    }

    /// Reads a Struct's member, or with `value` writes it.
    pub(super) fn access_member(&mut self, object: Ref, index: usize, value: Option<Ref>) -> Step {
        let is_struct = Test::Flags { mask: flags::TYPE | IS_RANGE, bits: Type::Struct as u64 };
        let object = self.require(is_struct, &[object], "type")?;
        let (count, at) =
            (self.load(object, Access::word(offset_of!(StructCell, len), Regions::NONE), Ty::WORD), self.word(index));
        self.require(Test::Words(Condition::Below), &[at, count], "bounds")?;
        let access = Access::word(size_of::<StructCell>() + 8 * index, Regions::field(index));
        let Some(value) = value else { return Some(self.load(object, access, Ty::ANY)) };
        self.require(NOT_FROZEN, &[object], "frozen")?;
        self.store(object, &[object], access, value);
        Some(value)
    }

    pub(super) fn get_constant(&mut self, site: u32) -> Step {
        let (code, context) = (self.code(), self.scope().entry.context);
        let fast = |this: &mut Self| {
            let Some(cached) = cached_constant(code, site) else { return this.never_reached() };
            let field = Access::word(GC_PAYLOAD + offset_of!(ContextData, constant_scope), Regions::NONE);
            let scopes = [this.load(context, field, Ty::OBJECT), this.constant(cached.scope)];
            this.require(Test::Words(Condition::Equal), &scopes, "lexical scope")?;
            code.bytecode.constant_sites[site as usize]
                .names
                .iter()
                .for_each(|name| this.assume(Assumption::constant(*name)));
            Some(this.constant(cached.value))
        };
        self.attempt(fast, |this| {
            let args = [this.constant(code), this.word(site as usize), context];
            Some(this.call_runtime(helpers::get_constant as _, &args, &[]))
        })
    }

    /// Reads an ordinary global variable, or with `value` writes it.
    pub(super) fn access_global(&mut self, name: Ref, value: Option<Ref>) -> Option<Step> {
        if balas_vm::class::constant::HAS_RACTORS.get() {
            return None;
        }
        let name = self.graph.value_of(name)?.cast::<Symbol>()?.id();
        let global =
            global::find(name).filter(|global| global.accessors.get().is_none() && global::is_defined(name))?;
        self.assume(Assumption::PlainGlobal { name, global });
        let (variable, none) = (self.constant(global), self.word(0));
        let field = |offset| Access::word(GC_PAYLOAD + offset, Regions::GLOBALS);
        let stored = field(offset_of!(global::Variable, stored));
        let Some(value) = value else { return Some(Some(self.load(variable, stored, Ty::ANY))) };
        let traces = self.load(variable, field(offset_of!(global::Variable, traces)), Ty::WORD);
        Some(self.require(Test::Words(Condition::Equal), &[traces, none], "traced").map(|_| {
            self.store(variable, &[variable], stored, value);
            self.constant(Value::NIL)
        }))
    }

    pub(super) fn new_instance(&mut self, call: Call) -> Step {
        let by_metaclass = || self.ty(call.receiver).exact_class()?.attached();
        let class = self.graph.value_of(call.receiver).or_else(by_metaclass).and_then(Value::cast::<RClass>);
        let Some(class) = class.filter(|class| class.is_class() && !class.is_singleton()) else {
            return self.give_up();
        };
        if self.graph.value_of(call.receiver).is_none() {
            // The singleton class of an instance has the same dispatch class, until it needs one of its own.
            let operands = [call.receiver, self.constant(class)];
            self.require(Test::Words(Condition::Equal), &operands, WRONG_CLASS)?;
        }
        let object = match class.allocator() {
            Allocator::Object => {
                self.assume(Assumption::Allocation { class, members: None });
                let (shape, ty) = (class.root_shape(), self.fresh_type(class));
                let words = [self.word((Type::Object as u64 | shape.as_flags()) as usize), self.constant(class)];
                let object = self.allocate(SizeClass::holding(shape.object_size()), None, &words, ty);
                self.learn_shape(object, shape);
                object
            }
            Allocator::Row { len, is_positional } if len <= MAX_INLINE_MEMBERS => {
                self.assume(Assumption::Allocation { class, members: Some(len) });
                let is_complete = is_positional
                    && call.is_plain()
                    && call.positional.len() <= len
                    && self.has_builtin(class, id!("initialize"));
                let (given, nil) = (if is_complete { call.positional } else { &[] }, self.constant(Value::NIL));
                let header = [
                    self.word((Type::Struct as u64 | ShapeId::NO_INLINE_ROOT.as_flags()) as usize),
                    self.constant(class),
                    self.word(0),
                    self.word(len),
                ];
                let words: Vec<_> = header
                    .into_iter()
                    .chain(given.iter().copied())
                    .chain(std::iter::repeat_n(nil, len - given.len()))
                    .collect();
                let ty = self.fresh_type(class);
                let row = self.allocate(SizeClass::holding(8 * words.len()), None, &words, ty);
                if is_complete {
                    return Some(row);
                }
                row
            }
            _ if class == classes::Array.get() => self.new_array(&[]),
            _ => return self.give_up(),
        };
        let Some(initializer) = self.lookup(class, id!("initialize")) else { return self.give_up() };
        self.scope_mut().constructing = Some(object);
        let result = self.call_method(class, initializer, Call { receiver: object, ..call });
        self.scope_mut().constructing = None;
        result.map(|_| object)
    }
}

fn shape_test(shape: ShapeId) -> Test {
    Test::Flags { mask: Test::SHAPE_MASK, bits: shape.as_flags() }
}
