//! Finds the inline form of a core method or primitive by its owner and name, and holds those of Kernel and its kin.
//!
//! Each returns `None`, having emitted nothing that matters, to decline.

use balas_vm::prelude::*;
use balas_vm::value::flags;

use super::calls::Call;
use super::{Builder, Step};
use crate::helpers;
use crate::ir::{Condition, Ref, Regions, Test, Ty};

const IDENTICAL: Test = Test::Words(Condition::Equal);

impl Builder<'_> {
    pub(super) fn intrinsic(&mut self, class: RClass, method: Method, call: Call) -> Option<Step> {
        let (owner, name) = (method.original_owner, method.original_name);
        let Call { receiver, positional: args, .. } = call;
        let is = |builtin: &classes::Builtin| owner == builtin.get();
        let is_number = self.ty(receiver).is(Ty::FIXNUM) || self.ty(receiver).is(Ty::FLOAT);
        if let (b"==" | b"!=" | b"===", &[other]) = (name.bytes(), args)
            && (is_number || class == classes::String.get())
            && self.is_inert(other)
            && self.has_builtin(class, id!("=="))
        {
            return Some(Some(self.constant(name == id!("!="))));
        }
        let compares_numbers = name == id!("!=") && self.has_builtin(class, id!("=="));
        if is_number
            && (owner == class || compares_numbers)
            && let Some(result) = self.arithmetic(class, name, call)
        {
            return Some(result);
        }
        match name.bytes() {
            name if is(&classes::Integer) && is_number => self.integer_intrinsic(name, receiver, args),
            name if (is(&classes::Numeric) || is(&classes::Comparable)) && self.ty(receiver).is(Ty::FIXNUM) => {
                self.integer_comparison(name, receiver, args)
            }
            name if is(&classes::Float) && is_number => self.float_intrinsic(name, receiver, args),
            b"min" | b"max" if !self.ty(call.block).is(Ty::NIL) => None,
            name if is(&classes::Array) => self.array_intrinsic(name, receiver, args, call.operands),
            name if is(&classes::String) => self.string_intrinsic(name, receiver, args),
            name if is(&classes::Hash) => self.hash_intrinsic(class, name, receiver, args),
            name if is(&classes::Math) || owner.attached() == Some(classes::Math.get().value()) => {
                self.math_intrinsic(name, args)
            }
            b"begin" if is(&classes::Range) && args.is_empty() => Some(self.range_member(receiver, 0)),
            b"end" if is(&classes::Range) && args.is_empty() => Some(self.range_member(receiver, 1)),
            b"nil?" if args.is_empty() && (is(&classes::Kernel) || is(&classes::NilClass)) => {
                Some(Some(self.constant(is(&classes::NilClass))))
            }
            b"===" if is(&classes::Module) && args.len() == 1 => self.is_a(args[0], receiver),
            name if is(&classes::BasicObject)
                || is(&classes::Kernel)
                || Ty::kind_for(owner).is_some() && !is_number && !is(&classes::Integer) =>
            {
                self.object_intrinsic(class, name, call)
            }
            _ => None,
        }
    }

    fn identical(&mut self, a: Ref, b: Ref) -> Ref {
        let kind_of = |node| self.graph.value_of(node).map(Ty::of).filter(|ty| ty.singleton_value().is_some());
        match (kind_of(a), kind_of(b)) {
            (Some(kind), _) => self.answer(Test::Is(kind), &[b], true),
            (_, Some(kind)) => self.answer(Test::Is(kind), &[a], true),
            _ => self.answer(IDENTICAL, &[a, b], true),
        }
    }

    fn object_intrinsic(&mut self, class: RClass, name: &[u8], call: Call) -> Option<Step> {
        let receiver = call.receiver;
        Some(Some(match (name, call.positional) {
            (b"!", []) => self.answer(Test::Is(Ty::FALSY), &[receiver], true),
            (b"==" | b"equal?" | b"eql?", &[other]) => self.identical(receiver, other),
            (b"===", &[other]) if self.compares_by_identity(class) => self.identical(receiver, other),
            (b"!=", &[other]) => {
                let equal = match self.lookup(class, id!("=="))?.method() {
                    _ if self.compares_by_identity(class) => Some(self.identical(receiver, other)),
                    method if method.is_stock() && method.owner == classes::String.get() => {
                        self.string_intrinsic(b"==", receiver, &[other])?
                    }
                    _ => return None,
                };
                return Some(equal.map(|equal| self.answer(Test::Is(Ty::FALSY), &[equal], true)));
            }
            (b"initialize", []) => self.constant(Value::NIL),
            (b"itself", []) => receiver,
            (b"class", []) => self.constant(class.real()),
            (b"frozen?", []) => self.answer(Test::Flags { mask: flags::FROZEN, bits: 0 }, &[receiver], false),
            (b"is_a?" | b"kind_of?", &[module]) => return self.is_a(receiver, module),
            (b"instance_of?", &[module]) => {
                let module = self.graph.value_of(module)?.cast::<RClass>()?;
                self.constant(class.real() == module)
            }
            (b"block_given?", []) if !self.code().source.is_builtin => {
                let block = self.home_block();
                self.answer(Test::Is(Ty::NIL), &[block], false)
            }
            (b"respond_to?", &[name]) => {
                let name = self.graph.value_of(name)?.cast::<Symbol>()?.id();
                if self.may_be_refined(name) {
                    return None;
                }
                match self.lookup(class, name) {
                    Some(found)
                        if found.method().visibility == Visibility::Public
                            && !matches!(found.method().body, Body::C(_)) =>
                    {
                        self.constant(true)
                    }
                    None if self.has_builtin(class, id!("respond_to_missing?")) => self.constant(false),
                    _ => return None,
                }
            }
            _ => return None,
        }))
    }

    /// One of Object's own methods, for a receiver of any class that has not replaced it.
    pub(super) fn universal_intrinsic(&mut self, name: Id, call: Call) -> Option<Step> {
        let receiver = call.receiver;
        let class = |this: &mut Self| this.leaf(helpers::class_of as _, Some(Regions::NONE), &[receiver], Ty::OBJECT);
        Some(Some(match (name.bytes(), call.positional) {
            (b"nil?", []) => self.constant(false),
            (b"!", []) => self.answer(Test::Is(Ty::FALSY), &[receiver], true),
            (b"class", []) => class(self),
            (b"equal?" | b"==", &[other]) => self.identical(receiver, other),
            (b"is_a?" | b"kind_of?", &[module]) => return self.is_a(receiver, module),
            (b"instance_of?", &[module]) if self.graph.value_of(module)?.is::<RClass>() => {
                let class = class(self);
                self.identical(class, module)
            }
            (b"respond_to?", &[name]) if !self.is_refined() => {
                return Some(self.try_leaf(
                    helpers::responds_to as _,
                    Some(Regions::HEADER),
                    Regions::NONE,
                    &[receiver, name],
                ));
            }
            _ => return None,
        }))
    }

    /// Whether `value` is nil, a boolean or a Symbol that would neither convert to a String nor claim to equal another.
    fn is_inert(&mut self, value: Ref) -> bool {
        let class = self.ty(value).exact_class().filter(|_| !self.ty(value).may_be(Ty::HEAP.join(Ty::FIXNUM)));
        class.is_some_and(|class| {
            self.compares_by_identity(class)
                && self.lookup(class, id!("to_str")).is_none()
                && [id!("respond_to?"), id!("respond_to_missing?")]
                    .into_iter()
                    .all(|name| self.has_builtin(class, name))
        })
    }

    fn compares_by_identity(&mut self, class: RClass) -> bool {
        let owners = [classes::BasicObject.get(), classes::Symbol.get(), classes::Module.get()];
        self.lookup(class, id!("=="))
            .is_some_and(|found| found.method().is_stock() && owners.contains(&found.method().original_owner))
    }

    pub(super) fn is_a(&mut self, value: Ref, module: Ref) -> Option<Step> {
        let target = self.graph.value_of(module)?.cast::<RClass>()?;
        // A class's superclasses never change, and it never loses a module.
        let known = self.lasting_class(value).map(|class| class.inherits_from(target));
        if let Some(answer) = known.filter(|answer| *answer || (target.is_class() && !target.is_singleton())) {
            return Some(Some(self.constant(answer)));
        }
        let by_type = [(&classes::String, Type::String), (&classes::Array, Type::Array), (&classes::Hash, Type::Hash)];
        let by_type = by_type.iter().find(|(class, _)| class.get() == target).map(|(_, of)| Test::has_type(*of));
        let yes = self.constant(true);
        let search = |this: &mut Self, value| {
            Some(this.leaf(helpers::is_a as _, Some(Regions::HEADER), &[value, module], Ty::BOOL))
        };
        Some(match (Ty::kind_for(target), by_type) {
            (Some(Ty::FIXNUM), _) => {
                let is_bignum =
                    |this: &mut Self, value| Some(this.answer(Test::has_type(Type::Bignum), &[value], true));
                self.either(Test::Is(Ty::FIXNUM), &[value], |_, _| Some(yes), is_bignum)
            }
            (Some(kind), _) => Some(self.answer(Test::Is(kind), &[value], true)),
            (_, Some(test)) => Some(self.answer(test, &[value], true)),
            _ if target.is_class() => {
                self.either(Test::Class { class: target, is_stable: false }, &[value], |_, _| Some(yes), search)
            }
            _ => search(self, value),
        })
    }

    /// The primitives that hot code uses.
    pub(super) fn primitive_intrinsic(&mut self, name: Id, args: &[Ref]) -> Option<Step> {
        let on_array = |this: &mut Self, array, then: &dyn Fn(&mut Self, Ref) -> Step| {
            this.require_type(array, Type::Array).and_then(|array| then(this, array))
        };
        let mut test = |test, value| Some(self.answer(test, &[value], true));
        Some(match (name.bytes(), args) {
            (b"is_undefined", &[value]) => test(Test::Is(Ty::UNDEF), value),
            (b"is_nil", &[value]) => test(Test::Is(Ty::NIL), value),
            (b"is_fixnum", &[value]) => test(Test::Is(Ty::FIXNUM), value),
            (b"is_float", &[value]) => test(Test::Is(Ty::FLOAT), value),
            (b"is_array", &[value]) => test(Test::has_type(Type::Array), value),
            (b"is_hash", &[value]) => test(Test::has_type(Type::Hash), value),
            (b"is_string", &[value]) => test(Test::has_type(Type::String), value),
            (b"undefined", []) => Some(self.constant(Value::UNDEF)),
            (b"identical", &[a, b]) => Some(self.identical(a, b)),
            (b"is_a", &[value, module]) => self.is_a(value, module)?,
            (b"has_builtin", &[value, name]) => {
                let (class, name) = (self.ty(value).exact_class()?, self.graph.value_of(name)?.cast::<Symbol>()?);
                let answer = self.has_builtin(class, name.id());
                Some(self.constant(answer))
            }
            (b"check_frozen", &[value]) => {
                self.require(Test::Flags { mask: flags::FROZEN, bits: 0 }, &[value], "frozen").map(|_| value)
            }
            (b"splat" | b"pattern_check_array", &[value]) => self.require_type(value, Type::Array),
            (b"array_concat", &[array, other]) => Some(self.extend_fresh(array, &self.known_elements(other)?)?),
            (b"defined_ivar", &[object, name]) => {
                let args = [object, self.word(self.graph.value_of(name)?.cast::<Symbol>()?.id().0 as usize)];
                Some(self.leaf(helpers::has_ivar as _, Some(Regions::ALL), &args, Ty::BOOL))
            }
            (b"read_global", &[name]) => self.access_global(name, None)?,
            (b"assign_global", &[name, value]) => self.access_global(name, Some(value))?,
            (b"block_takes_several", &[block]) => {
                let parameters = &self.known_block(block)?.code.payload().bytecode.parameters;
                Some(self.constant(parameters.required > 1 && parameters.spreads))
            }
            // A literal block is never a lambda.
            (b"lambda_takes_several", &[_, block]) => self.known_block(block).map(|_| Some(self.constant(false)))?,
            (b"array_length", &[array]) => on_array(self, array, &|this, array| Some(this.array_length(array))),
            (b"array_at", &[array, index]) => on_array(self, array, &|this, array| this.array_at(array, index, false)),
            (b"array_store", &[array, index, value]) => {
                on_array(self, array, &|this, array| this.array_store(array, index, value, true))
            }
            (b"array_push", &[array, value]) => on_array(self, array, &|this, array| this.array_push(array, value)),
            (b"range_new", &[first, last, exclusive]) => self.new_range(first, last, exclusive),
            (b"range_first", &[range]) => self.range_member(range, 0),
            (b"range_last", &[range]) => self.range_member(range, 1),
            (b"range_is_exclusive", &[range]) => self.range_member(range, 2),
            (name, _) => self.hash_primitive(name, args)?,
        })
    }
}
