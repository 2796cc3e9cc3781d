//! Calls: their arguments, and the choice between an intrinsic, inlining and a direct call.

use std::mem::offset_of;

use balas_bytecode::{BlockArgument, Keywords, Target};
use balas_vm::code::{LoadedCode, PACKS, RCode};
use balas_vm::compiled::MAX_PARAMETERS;
use balas_vm::heap::GC_PAYLOAD;
use balas_vm::object::proc::{Closure, LAMBDA};
use balas_vm::prelude::*;
use balas_vm::symbol;

use super::scopes::{Entry, IS_LAMBDA, closure_field};
use super::{Builder, Step};
use crate::helpers;
use crate::ir::{Access, Callee, Condition, IntOp, Op, Ref, Regions, Test, Ty};
use crate::units::is_compilable;

/// Limits on inlining: the instructions of a callee, the scopes in a state, and the nodes of the unit so far.
const SMALL_BODY: usize = 12;
const MEDIUM_BODY: usize = 70;
const BODY_WITH_BLOCK: usize = 250;
const MAX_DEPTH: usize = 12;
const NODES_FOR_METHODS: usize = 700;
const NODES_FOR_SMALL_METHODS: usize = 2500;
const NODES_FOR_BLOCKS: usize = 4000;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub receiver: Ref,
    /// The last is an Array to spread if `splat`.
    pub positional: &'a [Ref],
    pub splat: bool,
    pub keyword_names: &'a [Id],
    pub keyword_values: &'a [Ref],
    /// A Proc or nil.
    pub block: Ref,
    /// What the interpreter has seen, if the instruction is an operator.
    pub operands: Option<u8>,
}

impl Call<'_> {
    pub fn is_plain(&self) -> bool {
        !self.splat && self.keyword_names.is_empty()
    }
}

impl Builder<'_> {
    pub(super) fn call_instruction(&mut self, index: u32) -> Step {
        let site = &self.code().payload().bytecode.call_sites[index as usize];
        let (receiver, values) = (self.get(site.receiver), self.row(site.first, site.argument_count()));
        let block = match site.block {
            BlockArgument::None if matches!(site.target, Target::Method(_)) => self.constant(Value::NIL),
            BlockArgument::None => self.home_block(),
            BlockArgument::Literal(child) => self.literal_block(child, false),
            BlockArgument::Pass(register) => self.get(register),
        };
        let (positional, keyword_values) = values.split_at(site.positional.into());
        let fast = |this: &mut Self| {
            let (keyword_names, keyword_values) = &this.spell_keywords(&site.keywords, keyword_values)?;
            let (positional, splat) = &this.spell_splat(index, positional)?;
            let block = if matches!(site.block, BlockArgument::Pass(_)) { this.convert_block(block)? } else { block };
            let call =
                Call { receiver, positional, splat: *splat, keyword_names, keyword_values, block, operands: None };
            match site.target {
                Target::Method(name) => this.dispatch(index, name, call),
                Target::Super { .. } => this.call_super(index, call),
                Target::Yield => {
                    let proc = this.require_answer(Test::Is(Ty::NIL), &[block], false, "no block")?;
                    let block = this.constant(Value::NIL);
                    this.call_block(proc, Call { block, ..call })
                }
            }
        };
        let slow = |this: &mut Self| {
            if matches!(site.target, Target::Super { .. }) && this.has_plain_super() {
                let fixed = [
                    this.constant(this.code()),
                    this.word(index as usize),
                    this.scope().entry.context,
                    receiver,
                    block,
                ];
                return Some(this.call_runtime(helpers::call_super as _, &fixed, &values));
            }
            Some(this.call_through_site(index, receiver, block, &values))
        };
        let result = self.attempt(fast, slow);
        let mut edges = std::mem::take(&mut self.scope_mut().breaks);
        edges.splice(..0, self.leave(result));
        self.merge(edges)
    }

    /// A call's keywords by name, which those of a fresh Hash can be too.
    fn spell_keywords(&mut self, keywords: &Keywords, values: &[Ref]) -> Step<(Vec<Id>, Vec<Ref>)> {
        let named = |(key, value): (Value, Ref)| Some((key.cast::<Symbol>()?.id(), value));
        match keywords {
            Keywords::None => Some(Default::default()),
            Keywords::Named(names) => Some((names.to_vec(), values.to_vec())),
            Keywords::Hash => self
                .known_pairs(values[0])
                .and_then(|pairs| pairs.into_iter().map(named).collect())
                .or_else(|| self.give_up()),
        }
    }

    /// A call's positional arguments, with a splat spread if it is fresh or has always had one length; and whether the
    /// last is still a splat.
    fn spell_splat(&mut self, index: u32, positional: &[Ref]) -> Step<(Vec<Ref>, bool)> {
        let code = self.code();
        let (site, cache) = (&code.bytecode.call_sites[index as usize], &code.call_caches[index as usize]);
        let Some((&array, lead)) = positional.split_last().filter(|_| site.splat) else {
            return Some((positional.to_vec(), false));
        };
        let elements = match (self.known_elements(array), cache.only_splat_length()) {
            (Some(elements), _) => elements,
            (None, Some(count)) => self.elements_of_length(array, count)?,
            (None, None) => return Some((positional.to_vec(), true)),
        };
        if site.keywords == Keywords::None {
            self.require_no_keywords(&elements)?;
        }
        Some(([lead, &elements].concat(), false))
    }

    /// `operands` starts with the receiver.
    pub(super) fn call_operator(&mut self, index: u32, operands: &[Ref]) -> Step {
        let (code, block) = (self.code(), self.constant(Value::NIL));
        let Target::Method(name) = code.bytecode.call_sites[index as usize].target else { unreachable!("an operator") };
        let (receiver, positional) = (operands[0], &operands[1..]);
        let seen = Some(code.call_caches[index as usize].operands.get());
        let call =
            Call { receiver, positional, splat: false, keyword_names: &[], keyword_values: &[], block, operands: seen };
        self.attempt(
            |this| this.dispatch(index, name, call),
            |this| Some(this.call_through_site(index, receiver, block, positional)),
        )
    }

    /// The slow path of any call, which is the interpreter's.
    fn call_through_site(&mut self, index: u32, receiver: Ref, block: Ref, values: &[Ref]) -> Ref {
        let fixed = [self.constant(self.code()), self.word(index as usize), receiver, block];
        self.call_runtime(helpers::call_site as _, &fixed, values)
    }

    fn convert_block(&mut self, value: Ref) -> Step {
        let root = self.graph.root(value);
        let is_block = self.ty(value).is(Ty::NIL)
            || self.graph.value_of(value).is_some_and(Value::is::<RProc>)
            || self.known_blocks.contains_key(&root)
            || self.scopes.iter().any(|scope| self.graph.root(scope.entry.block) == root);
        match self.graph.value_of(value).and_then(Value::cast::<Symbol>) {
            _ if is_block => Some(value),
            Some(symbol)
                if self.has_builtin(classes::Symbol.get(), id!("to_proc")) && !self.may_be_refined(symbol.id()) =>
            {
                Some(self.constant(RProc::from_symbol(symbol)))
            }
            _ if self.graph.value_of(value).is_some() => self.give_up(),
            _ => {
                let answer = self.leaf(helpers::is_block as _, Some(Regions::NONE), &[value], Ty::BOOL);
                self.require_answer(Test::Is(Ty::FALSY), &[answer], false, "to_proc")?;
                // What reads the Proc must stay behind that check.
                Some(self.emit(Op::Refine(Test::Is(Ty::UNDEF), false), &[value], self.ty(value)))
            }
        }
    }

    /// Calls a method that was found for a receiver of `class`.
    pub(super) fn call_method(&mut self, class: RClass, context: Context, call: Call) -> Step {
        let method = context.method();
        // Operands that miss these fast paths are common (text that is not ASCII, Bignums, objects as keys), so a miss
        // calls the method directly.
        let is = |builtin: &classes::Builtin| method.original_owner == builtin.get();
        let is_cautious = self.fallback.is_cautious;
        if method.is_builtin
            && call.is_plain()
            && matches!(method.body, Body::Native(_))
            && (is(&classes::String) || is(&classes::Hash) || (is(&classes::Integer) && !self.code().source.is_builtin))
        {
            let fast = |this: &mut Self| {
                this.fallback.is_cautious |= is_cautious;
                this.intrinsic(class, method, call).unwrap_or_else(|| this.give_up())
            };
            return self.attempt(fast, |this| this.call_body(context, call));
        }
        if method.is_builtin
            && call.is_plain()
            && let Some(result) = self.intrinsic(class, method, call)
        {
            return result;
        }
        match (method.body, call.positional) {
            (Body::New, _) => self.new_instance(call),
            (Body::Send, [name, rest @ ..])
                if self.graph.value_of(*name).is_none()
                    && call.is_plain()
                    && rest.len() <= MAX_PARAMETERS
                    && !self.is_refined() =>
            {
                self.fallback.is_cautious = true;
                self.call_megamorphic(*name, true, Call { positional: rest, ..call })
            }
            (Body::Send, [name, rest @ ..]) => {
                let name = self.graph.value_of(*name).and_then(Value::cast::<Symbol>).filter(|_| !self.is_refined());
                match name.and_then(|name| self.lookup(class, name.id())) {
                    Some(found) => self.call_method(class, found, Call { positional: rest, ..call }),
                    None => self.give_up(),
                }
            }
            (Body::CallProc, _) => self.call_block(call.receiver, call),
            _ => self.call_body(context, call),
        }
    }

    pub(super) fn call_body(&mut self, found: Context, call: Call) -> Step {
        let (context, Call { receiver, block, .. }) = (self.constant(found), call);
        let entry = |code, closure| Entry { code, context, receiver, block, closure, parent: None };
        let cache = &found.payload().ivar_cache;
        match (found.method().body, call.positional) {
            (Body::Bytecode(code, _), _) => self.call_bytecode(entry(code.get(), None), true, call),
            (Body::Proc(proc), _) if let Some(code) = proc.code => {
                let closure = self.constant(proc);
                self.call_bytecode(entry(code, Some(closure)), true, call)
            }
            _ if call.splat => self.give_up(),
            (Body::Native(native), _) => {
                let callee = Callee::Native { function: native.function as usize, has_keywords: !call.is_plain() };
                let keywords = (!call.is_plain()).then(|| self.keyword_hash(call.keyword_names, call.keyword_values));
                Some(
                    self.emit_call(
                        callee,
                        &[&[context, receiver, block], call.positional, keywords.as_slice()].concat(),
                    ),
                )
            }
            (Body::C(method), values) if method.arity() == -1 && !call.is_plain() => {
                let keywords = self.keyword_hash(call.keyword_names, call.keyword_values);
                let operands = [&[context, receiver, block], values, &[keywords]].concat();
                Some(self.emit_call(Callee::c_method(method, true), &operands))
            }
            _ if !call.is_plain() => self.give_up(),
            (Body::C(method), values)
                if method.arity() == -1 || (values.len() <= 5 && values.len() as i8 == method.arity()) =>
            {
                Some(self.emit_call(Callee::c_method(method, false), &[&[context, receiver, block], values].concat()))
            }
            (Body::IvarReader(name), []) => self.read_ivar(receiver, name, cache),
            (Body::IvarWriter(name), [value]) => self.write_ivar(receiver, name, cache, *value),
            (Body::MemberReader(index), []) => self.access_member(receiver, index, None),
            (Body::MemberWriter(index), [value]) => self.access_member(receiver, index, Some(*value)),
            _ => self.give_up(),
        }
    }

    fn should_inline(&mut self, entry: Entry) -> bool {
        let (size, nodes) = (entry.code.bytecode.ops.len(), self.graph.nodes.len());
        let recursion = self.scopes.iter().filter(|scope| scope.entry.code == entry.code).count();
        let is_worth_it = if entry.parent.is_some() {
            nodes < NODES_FOR_BLOCKS && recursion == 0
        } else if self.known_block(entry.block).is_some()
            || self.graph.value_of(entry.block).is_some_and(Value::is_truthy)
        {
            size <= BODY_WITH_BLOCK && nodes < NODES_FOR_BLOCKS && (entry.code.source.is_builtin || recursion == 0)
        } else if size <= SMALL_BODY && recursion == 0 {
            nodes < NODES_FOR_SMALL_METHODS
        } else {
            size <= MEDIUM_BODY
                && nodes < NODES_FOR_METHODS
                && recursion < 2
                && (recursion == 0 || size <= MEDIUM_BODY / 2)
        };
        is_worth_it && self.scopes.len() < MAX_DEPTH + usize::from(entry.parent.is_some()) && is_compilable(entry.code)
    }

    fn call_bytecode(&mut self, entry: Entry, is_strict: bool, call: Call) -> Step {
        if entry.code.bytecode.parameters.slot_count() > MAX_PARAMETERS {
            return self.give_up();
        }
        let parameters = self.bind(entry.code, is_strict, call)?;
        if entry.parent.is_some() || self.should_inline(entry) {
            return self.inline(entry, &parameters);
        }
        let (code, closure) = (self.constant(entry.code), entry.closure.unwrap_or_else(|| self.word(0)));
        Some(self.emit_call(
            Callee::Body,
            &[&[code, entry.receiver, entry.block, entry.context, closure], &parameters[..]].concat(),
        ))
    }

    fn call_block(&mut self, proc: Ref, call: Call) -> Step {
        if let Some(entry) = self.known_block(proc) {
            let entry = Entry { block: call.block, ..entry };
            let (closure, parent) = if self.should_inline(entry) { (None, entry.parent) } else { (Some(proc), None) };
            return self.call_bytecode(Entry { closure, parent, ..entry }, false, call);
        }
        let field = |this: &mut Self, proc, offset, ty| this.load(proc, closure_field(offset), ty);
        if let Some(symbol) =
            self.graph.value_of(proc).and_then(Value::cast::<RProc>).and_then(|known| known.captured.cast::<Symbol>())
        {
            // The profile is shared by every use of the Symbol, and the instruction by every caller of its method.
            self.fallback.is_cautious |= symbol::entry(symbol.id()).receivers.iter().all(|class| class.get().is_some());
            return self.call_symbol(symbol.id(), call);
        }
        if let Op::Allocate { .. } = self.graph[self.graph.root(proc)].op {
            let code = field(self, proc, offset_of!(Closure, code), Ty::OBJECT);
            let flags = self.graph.bits_of(self.graph[self.graph.root(proc)].args[0]);
            if let (Some(code), Some(flags)) = (self.graph.value_of(code).and_then(Value::cast), flags) {
                let receiver = field(self, proc, offset_of!(Closure, receiver), Ty::ANY);
                let context = field(self, proc, offset_of!(Closure, context), Ty::OBJECT);
                let entry = Entry { code, context, receiver, block: call.block, closure: Some(proc), parent: None };
                return self.call_bytecode(entry, flags & LAMBDA != 0, call);
            }
        }
        if let Some(known) = self.graph.value_of(proc).and_then(Value::cast::<RProc>)
            && let (Some(code), Some(context)) = (known.code, known.context)
        {
            let (context, receiver) = (self.constant(context), self.constant(known.receiver));
            let entry = Entry { code, context, receiver, block: call.block, closure: Some(proc), parent: None };
            return self.call_bytecode(entry, known.is_lambda(), call);
        }
        if !call.is_plain() || call.positional.len() > MAX_PARAMETERS {
            return self.give_up();
        }
        // Whether a block can take these arguments as they are varies from call to call, so it is never a guard.
        self.fallback.is_cautious = true;
        let (code, zero) = (field(self, proc, offset_of!(Closure, code), Ty::WORD), self.word(0));
        let code = self.require_answer(Test::Words(Condition::Equal), &[code, zero], false, "native block")?;
        let counts = |offset| {
            move |this: &mut Self, _| Some(this.load(code, Access::half(GC_PAYLOAD + offset, Regions::NONE), Ty::WORD))
        };
        let strict = counts(offset_of!(LoadedCode, direct_calls));
        let counts = self.either(IS_LAMBDA, &[proc], strict, counts(offset_of!(LoadedCode, direct_yields)))?;
        let enter = |this: &mut Self, values: &[Ref]| {
            let receiver = field(this, proc, offset_of!(Closure, receiver), Ty::ANY);
            let context = field(this, proc, offset_of!(Closure, context), Ty::OBJECT);
            Some(this.emit_call(Callee::Body, &[&[code, receiver, call.block, context, proc], values].concat()))
        };
        let masked = |this: &mut Self, bits: u32| {
            let bits = this.word(bits as usize);
            [this.emit(Op::Int(IntOp::And), &[counts, bits], Ty::WORD), zero]
        };
        // Enumerable hands pairs between blocks that pack their arguments and blocks that spread them.
        let is_builtin = self.code().source.is_builtin;
        let repack = |this: &mut Self, _| match *call.positional {
            [pair] if is_builtin => {
                let takes_two = masked(this, 1 << 2);
                this.require_answer(Test::Words(Condition::Equal), &takes_two, false, "arity")?;
                this.require_answer(IS_LAMBDA, &[proc], false, "arity")?;
                let values = this.leading_elements(pair, 2)?;
                enter(this, &values)
            }
            [_, _] if is_builtin => {
                let packs = masked(this, PACKS);
                this.require_answer(Test::Words(Condition::Equal), &packs, false, "arity")?;
                let values = [this.new_array(call.positional), this.constant(2)];
                enter(this, &values)
            }
            _ => this.give_up(),
        };
        let count = (call.positional.len() == 1).then(|| self.constant(1));
        let fits = masked(self, 1 << call.positional.len() | count.map_or(0, |_| PACKS));
        let direct = |this: &mut Self, _| enter(this, &[call.positional, count.as_slice()].concat());
        self.either(Test::Words(Condition::Equal), &fits, repack, direct)
    }

    pub(super) fn call_primitive(&mut self, site: u32, args: &[Ref]) -> Step {
        let code: RCode = self.code();
        let name = code.bytecode.primitives[site as usize];
        let Some(function) = balas_vm::native::find_primitive(name) else {
            return self.end_with_exit(balas_vm::compiled::ExitKind::Planned);
        };
        let fast = |this: &mut Self| this.primitive_intrinsic(name, args).unwrap_or_else(|| this.give_up());
        self.attempt(fast, |this| Some(this.emit_call(Callee::Primitive(function as usize), args)))
    }
}
