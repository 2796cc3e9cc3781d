//! Decides which method a call reaches: by the classes in its profile, by a look-up at run time, or through `super`.

use std::mem::offset_of;

use balas_bytecode::{BlockArgument, CodeKind};
use balas_vm::caches::{CallCache, operands};
use balas_vm::call::{LAST_MISS, Miss};
use balas_vm::class::method::ContextData;
use balas_vm::class::{ASSUMED_STABLE, UNSTABLE};
use balas_vm::compiled::MAX_PARAMETERS;
use balas_vm::heap::GC_PAYLOAD;
use balas_vm::prelude::*;
use balas_vm::symbol;
use smallvec::SmallVec;

use super::calls::Call;
use super::flow::WRONG_CLASS;
use super::{Builder, Step};
use crate::helpers;
use crate::ir::{Access, Callee, Condition, Op, Ref, Regions, Test, Ty};
use crate::notes::DISTRUSTED;
use crate::units::Assumption;

/// The classes that a site has had as its receiver.
fn profiled_classes(cache: &CallCache) -> SmallVec<[RClass; 4]> {
    let answered = [
        (operands::FIXNUMS | operands::FIXNUM_FLOAT, &classes::Integer),
        (operands::FLOATS | operands::FLOAT_FIXNUM, &classes::Float),
        (operands::ARRAY_FIXNUM, &classes::Array),
        (operands::SYMBOL, &classes::Symbol),
    ];
    let answered = answered.iter().filter(|(bits, _)| cache.operands.get() & bits != 0).map(|(_, class)| class.get());
    let mut classes: SmallVec<[RClass; 4]> = answered.collect();
    for class in cache.classes.iter().filter(|_| !cache.classes.overflowed.get()) {
        if !classes.contains(&class) {
            classes.push(class);
        }
    }
    classes
}

impl Builder<'_> {
    /// Whether `using` has ever been in effect for the current body, whose calls then go through their sites.
    pub(super) fn is_refined(&mut self) -> bool {
        let scope = self.known_context().unwrap_or(self.request.context).cref;
        let is_refined = self.code().is_refined.get() || !scope.refinements.get().is_nil();
        if !is_refined {
            self.assume(Assumption::Unrefined(scope));
        }
        is_refined
    }

    /// Whether a call of `name` from here may find a refinement.
    pub(super) fn may_be_refined(&mut self, name: Id) -> bool {
        if symbol::entry(name).is_refined.get() {
            return self.is_refined();
        }
        self.assume(Assumption::NeverRefined(name));
        false
    }

    /// The test for a dispatch class.
    pub(super) fn class_test(&mut self, class: RClass) -> Test {
        if let Some(kind) = Ty::kind_for(class) {
            return Test::Is(kind);
        }
        let is_stable = !class.has_flag(UNSTABLE);
        if is_stable {
            class.set_flag(ASSUMED_STABLE, true);
            self.assume(Assumption::StableClass(class));
        }
        Test::Class { class, is_stable }
    }

    /// The class that a value has now. A constant may have another by the time the code runs.
    pub(super) fn known_class(&self, value: Ref) -> Option<RClass> {
        let constant = self.graph.value_of(value).filter(|constant| !constant.is::<RBignum>());
        constant.map(Value::dispatch_class).or_else(|| self.ty(value).exact_class())
    }

    /// As [`known_class`](Self::known_class), if the unit can rely on it with no test.
    pub(super) fn lasting_class(&mut self, value: Ref) -> Option<RClass> {
        self.known_class(value).filter(|class| !matches!(self.class_test(*class), Test::Class { is_stable: false, .. }))
    }

    /// The context of the current scope, if that is a constant.
    fn known_context(&self) -> Option<Context> {
        self.graph.value_of(self.scope().entry.context)?.cast()
    }

    pub(super) fn dispatch(&mut self, index: u32, name: Id, call: Call) -> Step {
        let code = self.code();
        let (site, cache) = (&code.bytecode.call_sites[index as usize], &code.call_caches[index as usize]);
        let has_run = cache.operands.get() != 0;
        let mut classes =
            self.known_class(call.receiver).map_or_else(|| profiled_classes(cache), |class| [class][..].into());
        if self.may_be_refined(name) {
            return self.give_up();
        }
        if !has_run && !self.fallback.is_cautious && self.failures() == 0 {
            return self.never_reached();
        }
        // The warning about an ignored block comes from filling the site's cache.
        if !has_run
            && matches!(site.block, BlockArgument::Literal(_))
            && classes.iter().all(|&class| self.lookup(class, name).is_some_and(|found| found.method().ignores_block()))
        {
            return self.give_up();
        }
        if classes.is_empty() && !has_run && call.operands.is_some() {
            classes.extend([classes::Integer.get(), classes::Float.get(), classes::Array.get()]);
        }
        self.fallback.is_cautious |= !has_run || cache.classes.overflowed.get();
        if classes.is_empty() && call.is_plain() && call.positional.len() <= MAX_PARAMETERS {
            let reads = |class: RClass| {
                class.lookup(name).is_some_and(|found| matches!(found.method().body, Body::IvarReader(_)))
            };
            if call.positional.is_empty() && cache.classes.iter().any(reads) {
                return self.read_any_attribute(name, site.private, call);
            }
            return self.call_on_any_class(name, site.private, call);
        }
        self.dispatch_among(
            &classes,
            name,
            if site.private { Visibility::Private } else { Visibility::Protected },
            call,
        )
    }

    /// A megamorphic call that has reached an attribute's reader before.
    fn read_any_attribute(&mut self, name: Id, allows_private: bool, call: Call) -> Step {
        let args = [call.receiver, self.constant(name), self.word(allows_private.into())];
        let value = self.leaf(helpers::read_attribute as _, Some(Regions::ALL), &args, Ty::ANY);
        let otherwise = |this: &mut Self, _| this.call_megamorphic(args[1], allows_private, call);
        self.either(Test::Is(Ty::UNDEF), &[value], otherwise, |_, value| Some(value))
    }

    /// A megamorphic call. Most objects answer a few common methods with Object's own, which are inline for any class.
    fn call_on_any_class(&mut self, name: Id, allows_private: bool, call: Call) -> Step {
        let symbol = self.constant(name);
        let general = |this: &mut Self, _| this.call_megamorphic(symbol, allows_private, call);
        let is_universal = matches!(
            (name.bytes(), call.positional.len()),
            (b"nil?" | b"!" | b"class", 0)
                | (b"is_a?" | b"kind_of?" | b"instance_of?" | b"respond_to?" | b"equal?" | b"==", 1)
        );
        let usual = is_universal
            .then(|| self.lookup(classes::Object.get(), name))
            .flatten()
            .filter(|found| found.method().is_stock() && found.method().visibility == Visibility::Public);
        let Some(usual) = usual else { return general(self, symbol) };
        let operands = [
            self.leaf(helpers::method_for as _, Some(Regions::HEADER), &[call.receiver, symbol], Ty::WORD),
            self.constant(usual),
        ];
        self.either(
            Test::Words(Condition::Equal),
            &operands,
            |this, _| this.universal_intrinsic(name, call).unwrap_or_else(|| this.call_body(usual, call)),
            general,
        )
    }

    /// Looks the method up at run time, and calls it directly if it is bytecode that takes the arguments as they are.
    pub(super) fn call_megamorphic(&mut self, name: Ref, allows_private: bool, call: Call) -> Step {
        let args = [call.receiver, name, self.word(call.positional.len()), self.word(allows_private.into())];
        // A name that is not a constant may be a String.
        let reads = if self.ty(name).is(Ty::SYMBOL) { Regions::HEADER } else { Regions::ALL };
        let (found, none) = (self.leaf(helpers::direct_method as _, Some(reads), &args, Ty::WORD), self.word(0));
        let context = self.require_answer(Test::Words(Condition::Equal), &[found, none], false, "not direct")?;
        let code =
            self.load(context, Access::word(GC_PAYLOAD + offset_of!(ContextData, code), Regions::NONE), Ty::WORD);
        Some(
            self.emit_call(
                Callee::Body,
                &[&[code, call.receiver, call.block, context, none], call.positional].concat(),
            ),
        )
    }

    fn call_method_missing(&mut self, class: RClass, name: Id, miss: Miss, call: Call) -> Step {
        let handler =
            self.lookup(class, id!("method_missing")).filter(|found| matches!(found.method().body, Body::Bytecode(..)));
        let Some(handler) = handler.filter(|found| !found.method().is_builtin) else { return self.give_up() };
        let operands = [self.word(LAST_MISS.as_ptr() as usize), self.word(miss as usize)];
        self.emit(
            Op::Store(Access { offset: 0, width: 1, scale: 0, region: Regions::GLOBALS }),
            &operands,
            Ty::NOTHING,
        );
        let positional = &[&[self.constant(name)], call.positional].concat();
        self.call_body(handler, Call { positional, ..call })
    }

    /// `&:name`, for the classes that have been given to a block of that Symbol.
    pub(super) fn call_symbol(&mut self, name: Id, call: Call) -> Step {
        let Some((receiver, positional)) = call.positional.split_first().filter(|_| !call.splat) else {
            return self.give_up();
        };
        let seen = || symbol::entry(name).receivers.iter().filter_map(|class| class.get()).collect();
        let classes: Vec<_> = self.known_class(*receiver).map_or_else(seen, |class| vec![class]);
        self.dispatch_among(&classes, name, Visibility::Public, Call { receiver: *receiver, positional, ..call })
    }

    /// `reach` is the most hidden kind of method that the call may find.
    fn dispatch_among(&mut self, classes: &[RClass], name: Id, reach: Visibility, call: Call) -> Step {
        let allows_private = reach == Visibility::Private;
        let Some((class, others)) = classes.split_first() else { return self.give_up() };
        let call_for_class = |this: &mut Self, receiver| {
            let call = Call { receiver, ..call };
            // The core library's arithmetic does not see redefinitions.
            if call.operands.is_some()
                && this.code().source.is_builtin
                && let Some(result) = this.arithmetic(*class, name, call)
            {
                return result;
            }
            match this.lookup(*class, name) {
                Some(found) if allows_private || found.method().visibility == Visibility::Public => {
                    this.call_method(*class, found, call)
                }
                Some(found) if reach == Visibility::Protected && found.method().visibility == reach => {
                    let (caller, owner) = (this.get(0), this.constant(found.method().kin()));
                    let is_kin = this.is_a(caller, owner).unwrap_or_else(|| this.give_up())?;
                    this.require_answer(Test::Is(Ty::FALSY), &[is_kin], false, "protected")?;
                    this.call_method(*class, found, call)
                }
                None if !allows_private => this.call_method_missing(*class, name, Miss::Undefined, call),
                _ => this.give_up(),
            }
        };
        match self.class_test(*class) {
            Test::Is(Ty::FLOAT) if others.is_empty() => {
                let receiver = self.require_float(call.receiver)?;
                call_for_class(self, receiver)
            }
            test @ Test::Is(Ty::FIXNUM) if self.failures() >= DISTRUSTED && !self.code().source.is_builtin => {
                let for_bignum = |this: &mut Self, _| match this.lookup(*class, name) {
                    Some(found)
                        if found.method().is_builtin
                            && found.method().visibility == Visibility::Public
                            && matches!(found.method().body, Body::Native(_)) =>
                    {
                        this.call_body(found, call)
                    }
                    _ => this.give_up(),
                };
                self.either(test, &[call.receiver], call_for_class, |this, receiver| {
                    this.either(Test::has_type(Type::Bignum), &[receiver], for_bignum, |this, _| {
                        this.dispatch_among(others, name, reach, Call { receiver, ..call })
                    })
                })
            }
            test if others.is_empty() => {
                let receiver = self.require(test, &[call.receiver], WRONG_CLASS)?;
                call_for_class(self, receiver)
            }
            test => self.either(test, &[call.receiver], call_for_class, |this, receiver| {
                this.dispatch_among(others, name, reach, Call { receiver, ..call })
            }),
        }
    }

    /// Elsewhere than directly in a method, `super` must check `self` and its arguments.
    pub(super) fn has_plain_super(&mut self) -> bool {
        self.code().bytecode.kind == CodeKind::Method && !self.is_refined() && !self.scope_is_refinement()
    }

    fn scope_is_refinement(&self) -> bool {
        let found = self.known_context().unwrap_or(self.request.context).found;
        found.is_some_and(|found| found.method.owner.is_a(classes::Refinement.get()))
    }

    pub(super) fn call_super(&mut self, index: u32, call: Call) -> Step {
        let (entry, cache) = (self.scope().entry, &self.code().payload().call_caches[index as usize]);
        if cache.operands.get() == 0 {
            return self.never_reached();
        }
        let only_seen = cache.target.get().filter(|_| cache.epoch.get() == 1);
        let context = self.known_context().or(only_seen).filter(|_| self.has_plain_super());
        let Some((context, target)) = context.and_then(|context| Some((context, context.super_method()?))) else {
            return self.give_up();
        };
        let expected = self.constant(context);
        self.require(Test::Words(Condition::Equal), &[entry.context, expected], WRONG_CLASS)?;
        self.assume(Assumption::Super { context, target });
        match self.lasting_class(call.receiver) {
            Some(class) => self.call_method(class, target, call),
            None => self.call_body(target, call),
        }
    }
}
