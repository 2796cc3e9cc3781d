//! The scopes of a unit: their registers, environments and blocks, and the states that describe them.

use std::hash::BuildHasher;
use std::mem::offset_of;

use balas_bytecode::{BlockArgument, CodeKind, Pc, Reg};
use balas_gc::SizeClass;
use balas_vm::code::RCode;
use balas_vm::compiled::ExitKind;
use balas_vm::env::{self, EnvCell};
use balas_vm::frame::Interpreted;
use balas_vm::object::data::{EMBEDDED, PAYLOAD};
use balas_vm::object::proc::{Closure, LAMBDA};
use balas_vm::prelude::*;
use balas_vm::shape::ShapeId;
use balas_vm::value::flags;

use super::flow::{Edge, Frame};
use super::{Builder, Step};
use crate::bits::BitSet;
use crate::helpers;
use crate::ir::{Access, Exit, Input, Op, Ref, Regions, ScopeLayout, State, Test, Ty};
use crate::notes::Notes;

/// What a scope is entered with, apart from its parameters.
#[derive(Clone, Copy)]
pub struct Entry {
    pub code: RCode,
    pub context: Ref,
    pub receiver: Ref,
    pub block: Ref,
    /// The Proc of a block whose outer scope is not in the unit.
    pub closure: Option<Ref>,
    /// The index of the outer scope, if it is in the unit.
    pub parent: Option<usize>,
}

pub struct Scope {
    pub id: u32,
    pub entry: Entry,
    pub notes: &'static Notes,
    /// Where its registers start in the frame's values.
    pub base: usize,
    pub env: Option<Ref>,
    pub pc: Pc,
    /// The temporaries that outlive the call into which the next scope is inlined.
    live_during_call: Option<BitSet>,
    pub constructing: Option<Ref>,
    pub returns: Vec<Edge>,
    /// Paths on which a block has left the call that this scope is making.
    pub breaks: Vec<Edge>,
}

/// Where a scope was, while some other part of it is built.
pub struct Suspended(Pc, Option<BitSet>, Option<Ref>, Vec<Edge>);

impl Scope {
    /// The literal block of the call that it is making.
    pub fn passed_block(&self) -> Option<RCode> {
        let code = self.entry.code;
        let site = code.bytecode.ops[self.pc as usize].call_site()?;
        let BlockArgument::Literal(child) = code.bytecode.call_sites[site as usize].block else { return None };
        Some(code.children[child as usize])
    }

    pub fn suspend(&mut self) -> Suspended {
        Suspended(self.pc, self.live_during_call.take(), self.constructing.take(), std::mem::take(&mut self.breaks))
    }

    pub fn resume(&mut self, suspended: Suspended) {
        Suspended(self.pc, self.live_during_call, self.constructing, self.breaks) = suspended;
    }
}

pub const IS_LAMBDA: Test = Test::Flags { mask: LAMBDA, bits: LAMBDA };

pub fn closure_field(offset: usize) -> Access {
    Access::word(PAYLOAD + offset, Regions::NONE)
}

impl Builder<'_> {
    pub(super) fn scope(&self) -> &Scope {
        &self.scopes[self.scopes.len() - 1]
    }

    pub(super) fn scope_mut(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("a unit has a scope")
    }

    pub(super) fn code(&self) -> RCode {
        self.scope().entry.code
    }

    /// How much speculation has failed at the current instruction.
    pub(super) fn failures(&self) -> u8 {
        self.scope().notes.failures_at(self.scope().pc)
    }

    /// Builds the whole unit, and says whether its outermost scope has an environment.
    pub(super) fn build_unit(&mut self) -> bool {
        let (code, block) = (self.request.code, self.graph.new_block());
        self.enter(Edge { block, frame: Frame::default(), value: Ref::NONE });
        let loop_head = self.request.loop_head;
        let mut input = |input, ty| self.emit(Op::Input(input), &[], ty);
        let entry = Entry {
            code,
            context: input(Input::Context, Ty::OBJECT),
            receiver: input(Input::Receiver, Ty::ANY),
            block: input(Input::Block, Ty::OBJECT.join(Ty::NIL)),
            closure: code.is_nested().then(|| input(Input::Closure, Ty::OBJECT)),
            parent: None,
        };
        match loop_head {
            Some(head) => self.take_over(entry, head),
            None => {
                let parameters = 0..code.bytecode.parameters.slot_count() as u8;
                let parameters: Vec<_> = parameters.map(|index| input(Input::Parameter(index), Ty::ANY)).collect();
                self.push_scope(entry, &parameters);
                self.emit_with_exit(Op::Poll, &[], Ty::NOTHING, Some(ExitKind::Poll));
            }
        }
        self.build_body(self.request.loop_head.unwrap_or(0));
        self.scope().env.is_some()
    }

    /// Starts from the registers of an interpreted frame.
    fn take_over(&mut self, entry: Entry, head: Pc) {
        let frame = self.emit(Op::Input(Input::Parameter(0)), &[], Ty::WORD);
        self.replaced_frame = Some(frame);
        let read = |offset| Access::word(offset, Regions::ALL);
        let needs_env = self.open_scope(entry) || self.request.has_env;
        self.scope_mut().env = needs_env.then(|| self.load(frame, read(offset_of!(Interpreted, env)), Ty::OBJECT));
        let registers = self.load(frame, read(offset_of!(Interpreted, registers)), Ty::WORD);
        let (variables, live) = (entry.code.variable_count(), self.scope().notes.live_before(head));
        for index in (1..variables).filter(|_| !needs_env).chain(live.iter().filter(|index| *index >= variables)) {
            self.frame.values[index] = self.load(registers, read(8 * index), Ty::ANY);
        }
    }

    /// Adds a scope that has only `self` so far, and says whether it needs an environment.
    fn open_scope(&mut self, entry: Entry) -> bool {
        let caller = self.scopes.last().map(|scope| (self.keys[scope.id as usize], scope.pc));
        let key = foldhash::fast::FixedState::default().hash_one((caller, entry.code));
        if let Some(caller) = self.scopes.last_mut() {
            caller.live_during_call = Some(caller.notes.live_during(caller.entry.code, caller.pc));
        }
        let (id, base, notes) = (self.keys.len() as u32, self.frame.values.len(), Notes::of(entry.code));
        self.keys.push(key);
        self.frame.values.push(entry.receiver);
        self.frame.values.resize(base + usize::from(entry.code.bytecode.register_count), Ref::NONE);
        self.frame.state = None;
        let (returns, breaks) = (Vec::new(), Vec::new());
        self.scopes.push(Scope {
            id,
            entry,
            notes,
            base,
            env: None,
            pc: 0,
            live_during_call: None,
            constructing: None,
            returns,
            breaks,
        });
        notes.needs_env.get() || self.with_env.is_none_or(|keys| keys.contains(&key))
    }

    fn push_scope(&mut self, entry: Entry, parameters: &[Ref]) {
        let nil = self.constant(Value::NIL);
        let locals = parameters.iter().copied().chain(std::iter::repeat(nil)).take(entry.code.bytecode.locals.len());
        if self.open_scope(entry) {
            let env = self.new_env(entry, locals);
            self.scope_mut().env = Some(env);
        } else {
            let base = self.scope().base;
            self.frame.values[base + 1..].iter_mut().zip(locals).for_each(|(slot, local)| *slot = local);
        }
    }

    /// Builds a call by building its body in place.
    pub(super) fn inline(&mut self, entry: Entry, parameters: &[Ref]) -> Step {
        self.push_scope(entry, parameters);
        self.build_body(0);
        let returns = self.scopes.pop()?.returns;
        self.merge(returns)
    }

    fn new_env(&mut self, entry: Entry, locals: impl Iterator<Item = Ref>) -> Ref {
        let plain = self.word((Type::Internal as u64 | env::IS_ENV) as usize);
        let lambda = self.word((Type::Internal as u64 | env::IS_ENV | env::IS_LAMBDA) as usize);
        let bits =
            entry.closure.and_then(|proc| self.either(IS_LAMBDA, &[proc], |_, _| Some(lambda), |_, _| Some(plain)));
        let parent = match (entry.parent, entry.closure) {
            (Some(parent), _) => self.env_of(parent),
            (_, Some(proc)) => self.load(proc, closure_field(offset_of!(Closure, captured)), Ty::OBJECT),
            _ => self.word(0),
        };
        let (code, nil, registers) =
            (self.constant(entry.code), self.constant(Value::NIL), self.word(size_of::<EnvCell>()));
        let header =
            [bits.unwrap_or(plain), code, parent, entry.context, entry.block, nil, nil, registers, entry.receiver];
        const _: () = assert!(offset_of!(EnvCell, block) == 32 && offset_of!(EnvCell, registers) == 56);
        let class = SizeClass::holding(env::inline_size(entry.code).expect("larger bodies are not compiled"));
        let words: Vec<_> = header.into_iter().chain(locals).collect();
        self.emit(Op::Allocate { class, self_pointer: Some(7) }, &words, Ty::OBJECT)
    }

    /// The environment of an active scope. If it has none, this attempt is void and the result is a placeholder.
    fn env_of(&mut self, scope: usize) -> Ref {
        self.scopes[scope].env.unwrap_or_else(|| {
            self.escaped.push(self.keys[self.scopes[scope].id as usize]);
            self.emit(Op::Input(Input::Closure), &[], Ty::OBJECT)
        })
    }

    /// A child block of the current scope.
    pub(super) fn literal_block(&mut self, child: u32, is_lambda: bool) -> Ref {
        let (id, entry) = (self.scope().id, self.scope().entry);
        let block = if self.scope().env.is_none() && !is_lambda {
            self.graph.new_node(Op::VirtualBlock { scope: id, child }, &[], Ty::OBJECT, None)
        } else {
            let bits = Type::Data as u64 | flags::TYPED_DATA | ShapeId::NO_INLINE_ROOT.as_flags();
            let words = [
                self.word((bits | if is_lambda { LAMBDA } else { 0 }) as usize),
                self.constant(classes::Proc.get()),
                self.word(0),
                self.word(std::ptr::from_ref(Closure::descriptor()) as usize | EMBEDDED),
                self.constant(entry.code.children[child as usize]),
                self.env_of(self.scopes.len() - 1),
                self.get(0),
                entry.context,
            ];
            self.allocate(SizeClass::holding(8 * words.len()), None, &words, Ty::OBJECT)
        };
        if !is_lambda {
            self.known_blocks.insert(block, (id, child));
        }
        block
    }

    /// How to enter a literal block whose scope is still active.
    pub(super) fn known_block(&mut self, block: Ref) -> Option<Entry> {
        let (id, child) = *self.known_blocks.get(&self.graph.root(block))?;
        let parent = self.scopes.iter().position(|scope| scope.id == id)?;
        let Scope { entry, base, .. } = self.scopes[parent];
        let (code, receiver) = (entry.code.children[child as usize], self.frame.values[base]);
        Some(Entry {
            code,
            context: entry.context,
            receiver,
            block: self.constant(Value::NIL),
            closure: None,
            parent: Some(parent),
        })
    }

    /// The active scope `depth` levels out, or the outermost one with the levels that are left.
    pub(super) fn scope_at(&self, mut depth: u16) -> (usize, u16) {
        let mut index = self.scopes.len() - 1;
        while depth > 0
            && let Some(parent) = self.scopes[index].entry.parent
        {
            (index, depth) = (parent, depth - 1);
        }
        (index, depth)
    }

    /// An environment outside the unit, `depth` levels out from an active scope, and its code if that is known.
    fn outside_env(&mut self, scope: usize, depth: u16) -> (Ref, Option<RCode>) {
        let entry = self.scopes[scope].entry;
        let closure = entry.closure.expect("a block has an outer scope");
        let mut env = self.load(closure, closure_field(offset_of!(Closure, captured)), Ty::OBJECT);
        let mut code = entry.code.parent.get();
        for _ in 1..depth {
            env = self.load(env, Access::word(offset_of!(EnvCell, parent), Regions::NONE), Ty::OBJECT);
            code = code.and_then(|code| code.parent.get());
        }
        (env, code)
    }

    /// Where a variable is: in the frame's values, or at a base within an environment.
    fn locate(&mut self, depth: u16, slot: Reg) -> Result<usize, (Ref, Ref, Access)> {
        let ((index, depth), slot) = (self.scope_at(depth), usize::from(slot));
        let Scope { entry, env, base, .. } = self.scopes[index];
        let (env, code) = match env {
            _ if depth > 0 => self.outside_env(index, depth),
            Some(env) if (1..entry.code.variable_count()).contains(&slot) => (env, Some(entry.code)),
            _ => return Ok(base + slot),
        };
        let (base, start) = match code.and_then(env::inline_size) {
            Some(_) => (env, size_of::<EnvCell>()),
            None => (self.load(env, Access::word(offset_of!(EnvCell, registers), Regions::NONE), Ty::WORD), 0),
        };
        Err((env, base, Access::word(start + 8 * slot, Regions::variable(slot))))
    }

    pub(super) fn get_variable(&mut self, depth: u16, slot: Reg) -> Ref {
        match self.locate(depth, slot) {
            Ok(index) => self.latest(self.frame.values[index]),
            Err((_, base, access)) => self.load(base, access, Ty::ANY),
        }
    }

    pub(super) fn set_variable(&mut self, depth: u16, slot: Reg, value: Ref) {
        self.frame.state = None;
        match self.locate(depth, slot) {
            Ok(index) => self.frame.values[index] = value,
            Err((env, base, access)) => self.store(env, &[base], access, value),
        }
    }

    pub(super) fn get(&mut self, register: Reg) -> Ref {
        self.get_variable(0, register)
    }

    pub(super) fn set(&mut self, register: Reg, value: Ref) {
        self.set_variable(0, register, value);
    }

    /// The block that `yield` calls.
    pub(super) fn home_block(&mut self) -> Ref {
        let (index, ty) = (self.scope_at(u16::MAX).0, Ty::OBJECT.join(Ty::NIL));
        let entry = self.scopes[index].entry;
        if !entry.code.is_nested() {
            return entry.block;
        }
        let outward = std::iter::successors(Some(entry.code), |code| code.parent.get());
        let depth = outward.take_while(|code| code.bytecode.kind == CodeKind::Block).count();
        match self.outside_env(index, depth as u16) {
            (env, Some(home)) if !home.is_nested() => {
                self.load(env, Access::word(offset_of!(EnvCell, block), Regions::NONE), ty)
            }
            (env, _) => self.leaf(helpers::home_block as _, Some(Regions::NONE), &[env], ty),
        }
    }

    /// A way back to the interpreter, before the current instruction or after its call.
    pub(super) fn exit(&mut self, kind: ExitKind) -> Exit {
        let is_after_call = kind == ExitKind::AfterCall;
        let state = self.frame.state.filter(|_| !is_after_call).unwrap_or_else(|| self.capture_state(is_after_call));
        self.frame.state = (!is_after_call).then_some(state);
        Exit { state, kind }
    }

    fn capture_state(&mut self, is_after_call: bool) -> u32 {
        let mut state = State {
            scopes: Vec::with_capacity(self.scopes.len()),
            values: Vec::with_capacity(32),
            objects: Vec::new(),
        };
        for (index, scope) in self.scopes.iter().enumerate() {
            let Scope { id, entry, notes, base, env, pc, constructing, .. } = *scope;
            let during_call;
            let live = match &scope.live_during_call {
                Some(live) if index + 1 < self.scopes.len() => live,
                _ if is_after_call => {
                    during_call = notes.live_during(entry.code, pc);
                    &during_call
                }
                _ => notes.live_before(pc),
            };
            let constructing = constructing.filter(|_| is_after_call || index + 1 < self.scopes.len());
            let variables = entry.code.variable_count();
            let registers =
                (0..if env.is_some() { 1 } else { variables }).chain(live.iter().filter(|at| *at >= variables));
            let registers = registers.filter(|at| self.frame.values[base + at] != Ref::NONE).map(|at| at as Reg);
            let layout = ScopeLayout {
                id,
                code: entry.code,
                pc,
                parent: entry.parent.map(|parent| parent as u16),
                has_closure: entry.closure.is_some(),
                has_env: env.is_some(),
                is_constructing: constructing.is_some(),
                registers: registers.collect(),
            };
            state.values.extend(
                [Some(entry.context), Some(entry.block), entry.closure, env, constructing].into_iter().flatten(),
            );
            state
                .values
                .extend(layout.registers.iter().map(|register| self.frame.values[base + usize::from(*register)]));
            state.scopes.push(layout);
        }
        state.values.extend(self.replaced_frame);
        state.values.iter_mut().for_each(|value| *value = self.latest(*value));
        for value in &state.values {
            // A block that has outlived its scope cannot be rebuilt from it.
            if matches!(self.graph[*value].op, Op::VirtualBlock { scope, .. } if self.scopes.iter().all(|active| active.id != scope))
            {
                self.note_use(*value);
            }
        }
        self.graph.states.push(state);
        self.graph.states.len() as u32 - 1
    }
}
