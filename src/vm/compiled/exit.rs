//! The tables that describe compiled frames, and deoptimization.
//!
//! Invariant: at every call and every guard, an [`Exit`] says where each Ruby variable of each inlined scope is. Before
//! a call, compiled code stores that exit's number in its frame, and keeps nothing in registers. So the runtime can
//! walk a compiled frame as a row of Ruby frames, or turn it into interpreted ones.

use std::cell::Cell;
use std::rc::Rc;

use balas_bytecode::{Pc, Reg};
use balas_gc::{Kind, SizeClass};

use super::table::exit_numbered;
use super::{HOOKS, RESUME};
use crate::code::RCode;
use crate::env::Env;
use crate::error::{Jump, PENDING};
use crate::frame::{Activation, Frame, Interpreted, publish};
use crate::interpreter::{unwind::handlers_at, with_frame};
use crate::{Block, Cast, Context, Error, Outcome, RArray, RProc, Result, Value, Vm};

/// Offsets from a compiled frame: the number of the exit of its call in progress, with [`WAS_CAPTURED`] ...
pub const EXIT_SLOT: i32 = -8;
/// ... and, if that bit is set, an Array of the environments and Procs that the runtime has made for it.
pub const CAPTURES_SLOT: i32 = -16;
const WAS_CAPTURED: u64 = 1 << 32;

/// A NaN that stands for nil in an unboxed float, so that a local first assigned inside a loop is never boxed.
/// Arithmetic never gives a signalling NaN such as this, and unboxing turns it, with either sign, into its neighbour.
pub const UNBOXED_NIL: u64 = 0x7ff4_ba1a_5000_0004;

fn boxed(bits: u64) -> Value {
    if bits == UNBOXED_NIL { Value::NIL } else { f64::from_bits(bits).into() }
}

/// Where a value is. Exits outweigh the machine code, so this is small: 64 bits are an index of [`UnitFacts::words`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Place {
    /// A value, or within a virtual object any bits.
    Constant(u16),
    FloatConstant(u16),
    /// One of the exit's virtual objects.
    Object(u16),
    Register(u8),
    FloatRegister(u8),
    /// An offset from the frame.
    Slot(i16),
    FloatSlot(i16),
    /// A block that was never allocated: a child of the code of an enclosing inlined scope.
    Block {
        scope: u8,
        child: u16,
    },
}

const _: () = assert!(size_of::<Place>() == 4);

/// What the exits of one unit share.
#[derive(Default)]
pub struct UnitFacts {
    /// Where its code starts.
    pub address: usize,
    pub words: Box<[u64]>,
}

/// An object that compiled code did not allocate.
pub struct VirtualObject {
    pub class: SizeClass,
    /// The word that is an offset from the object's own address.
    pub self_pointer: Option<u8>,
    pub words: Box<[Place]>,
}

/// No virtual object has more.
const MAX_OBJECT_WORDS: usize = 64;

/// One Ruby frame within a compiled one.
#[derive(PartialEq, Eq, Hash)]
pub struct ScopeState {
    pub code: RCode,
    pub pc: Pc,
    pub context: Place,
    pub block: Place,
    /// The Proc that is being called, which leads to the outer scope unless that is `parent`.
    pub closure: Option<Place>,
    /// The inlined scope that this block is written in.
    pub parent: Option<u16>,
    /// With an environment, the locals are in it.
    pub env: Option<Place>,
    /// `self` first, then every local that is not in an environment, then the live temporaries.
    pub registers: Box<[(Reg, Place)]>,
    /// The call in progress is `initialize`, and this object is the result of the instruction.
    pub constructing: Option<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ExitKind {
    /// A speculation failed, and the interpreter redoes the instruction.
    Failed(&'static str),
    /// The interpreter does the instruction, which is too rare to compile.
    Planned,
    /// The stack is full, or an interrupt is waiting.
    Poll,
    /// The instruction's call has failed, or has returned to code that was retired meanwhile.
    AfterCall,
}

pub struct Exit {
    pub unit: Rc<UnitFacts>,
    pub kind: ExitKind,
    /// Outermost first. A unit's exits share those that are the same.
    pub scopes: Box<[Rc<ScopeState>]>,
    pub objects: Box<[VirtualObject]>,
    /// For a loop that took over from an interpreted frame, the address of that frame.
    pub replaced_frame: Option<Place>,
    pub hits: Cell<u32>,
    /// In code that a profiler may sample between its calls, the context that the unit was compiled for.
    pub sampled_as: Option<Context>,
}

/// The registers at the moment of an exit, by their numbers.
#[repr(C)]
pub struct SavedRegisters {
    pub floats: [u64; 16],
    pub words: [u64; 16],
}

/// One of the scopes of a compiled frame that is making a call, or leaving through an exit.
#[derive(Clone, Copy)]
pub struct CompiledScope<'a> {
    frame: &'a Frame,
    exit: &'a Exit,
    index: usize,
    saved: Option<&'a SavedRegisters>,
}

impl<'a> CompiledScope<'a> {
    /// # Safety
    /// `frame` is a compiled frame that is making a call.
    #[inline(always)]
    pub(crate) unsafe fn innermost(frame: &'a Frame) -> Self {
        let exit = exit_numbered(slot(frame, EXIT_SLOT).get() as u32);
        Self { frame, exit, index: exit.scopes.len() - 1, saved: None }
    }

    #[inline(always)]
    fn at(self, index: impl Into<usize>) -> Self {
        Self { index: index.into(), ..self }
    }

    pub(crate) fn link(self) -> &'a Frame {
        self.frame
    }

    #[inline(always)]
    pub(crate) fn inlined_into(self) -> Option<Self> {
        self.index.checked_sub(1).map(|index| self.at(index))
    }

    /// The outermost scope of this compiled frame whose environment is `env`. A jump asks it of each frame on its way.
    #[inline(always)]
    pub(crate) fn holder_of(self, env: Env) -> Option<Self> {
        let captures = self.captures();
        for (index, state) in self.exit.scopes.iter().enumerate() {
            let held = match state.env {
                Some(place) => Some(self.read(place)),
                None => captures.and_then(|captures| captures.get(index)),
            };
            if held == Some(env.value()) {
                return Some(self.at(index));
            }
        }
        None
    }

    /// The outermost scope around this block that is in the same compiled frame.
    #[inline(always)]
    pub(crate) fn outermost(mut self) -> Self {
        while let Some(parent) = self.state().parent {
            self = self.at(parent);
        }
        self
    }

    #[inline(always)]
    pub(crate) fn state(self) -> &'a ScopeState {
        &self.exit.scopes[self.index]
    }

    #[inline(never)]
    fn word(self, place: Place) -> u64 {
        let saved = || self.saved.expect("nothing is in a register during a call");
        match place {
            Place::Constant(index) => self.exit.unit.words[usize::from(index)],
            Place::Object(index) => self.object(index.into()).bits(),
            Place::FloatConstant(index) => boxed(self.exit.unit.words[usize::from(index)]).bits(),
            Place::Register(number) => saved().words[usize::from(number)],
            Place::Slot(offset) => slot(self.frame, offset.into()).get(),
            Place::FloatRegister(number) => boxed(saved().floats[usize::from(number)]).bits(),
            Place::FloatSlot(offset) => boxed(slot(self.frame, offset.into()).get()).bits(),
            Place::Block { scope, child } => self.at(scope).block_proc(child.into()).value().bits(),
        }
    }

    #[inline(always)]
    fn read(self, place: Place) -> Value {
        let word = match place {
            Place::Constant(index) => self.exit.unit.words[usize::from(index)],
            Place::Slot(offset) => slot(self.frame, offset.into()).get(),
            _ => self.word(place),
        };
        // SAFETY: the module's invariant.
        unsafe { Value::from_bits(word) }
    }

    #[inline(always)]
    fn read_as<T: Cast>(self, place: Place) -> T {
        self.read(place).cast().expect("an exit describes its frame")
    }

    pub(crate) fn context(self) -> Context {
        self.read_as(self.state().context)
    }

    /// The context, as far as a signal handler can tell. The innermost frame may be past its exit, and its slots reused.
    pub(crate) fn sampled_context(self, is_innermost: bool) -> Option<Context> {
        match (self.state().context, self.state().parent) {
            (Place::Constant(_), _) => Some(self.context()),
            (Place::Slot(_), _) if !is_innermost || self.exit.sampled_as.is_none() => Some(self.context()),
            (_, Some(parent)) => self.at(parent).sampled_context(is_innermost),
            (_, None) => self.exit.sampled_as.filter(|_| self.index == 0),
        }
    }

    pub(crate) fn receiver(self) -> Value {
        self.read(self.state().registers[0].1)
    }

    /// The scope of the Proc that is being called.
    #[inline(always)]
    pub(crate) fn outer_env(self) -> Option<Env> {
        self.state().closure.and_then(|closure| self.read_as::<RProc>(closure).scope())
    }

    pub(crate) fn has_block(self) -> bool {
        let home = self.outermost();
        match (home.outer_env(), home.state().block) {
            (Some(outer), _) => outer.home().block().is_given(),
            (None, block) => matches!(block, Place::Block { .. }) || !home.read(block).is_nil(),
        }
    }

    /// The innermost of this frame's scopes, from this one out, that is the program's own code.
    #[inline(always)]
    pub(crate) fn program_scope(self) -> Option<Self> {
        self.exit.scopes[..=self.index]
            .iter()
            .rposition(|state| !state.code.source.is_builtin)
            .map(|index| self.at(index))
    }

    /// An environment for each scope and then each virtual object (nil if not made yet), followed by the Procs that were made.
    #[inline(always)]
    fn captures(self) -> Option<RArray> {
        let is_valid = slot(self.frame, EXIT_SLOT).get() & WAS_CAPTURED != 0;
        is_valid.then(|| self.read_as(Place::Slot(CAPTURES_SLOT as i16)))
    }

    fn captures_for_writing(self) -> RArray {
        self.captures().unwrap_or_else(|| {
            let captures: RArray =
                std::iter::repeat_n(Value::NIL, self.exit.scopes.len() + self.exit.objects.len()).collect();
            captures.set_class(None);
            slot(self.frame, CAPTURES_SLOT).set(captures.bits());
            slot(self.frame, EXIT_SLOT).update(|number| number | WAS_CAPTURED);
            captures
        })
    }

    fn add_capture(self, index: usize, value: Value) {
        let captures = self.captures_for_writing().builder();
        crate::heap::expect_memory(|| captures.store(index, value));
    }

    #[inline(always)]
    pub(crate) fn existing_env(self) -> Option<Env> {
        match self.state().env {
            Some(place) => Some(self.read_as(place)),
            None => self.captures()?.get(self.index)?.cast(),
        }
    }

    fn activation(self) -> Activation {
        let state = self.state();
        Activation {
            context: self.context(),
            receiver: self.receiver(),
            block: Block::from(self.read(state.block).cast::<RProc>()),
            closure: state.closure.map(|closure| self.read_as(closure)),
            outer: state.parent.map(|parent| self.at(parent).capture()).or_else(|| self.outer_env()),
        }
    }

    /// Moves the scope's locals to an environment, after which the compiled code must not continue.
    pub(crate) fn capture(self) -> Env {
        if let Some(env) = self.existing_env() {
            return env;
        }
        let (state, activation) = (self.state(), self.activation());
        // Making the activation captures outer scopes, whose locals may hold a block of this one.
        if let Some(env) = self.existing_env() {
            return env;
        }
        let env = activation.new_env(state.code);
        self.add_capture(self.index, env.value());
        let locals =
            state.registers.iter().filter(|(register, _)| usize::from(*register) < state.code.variable_count());
        locals.for_each(|(register, place)| env.set(*register, self.read(*place)));
        if self.saved.is_none() {
            HOOKS.get().iter().for_each(|hooks| (hooks.scope_captured)(self.exit, state.code));
        }
        env
    }

    /// Makes a virtual object, once.
    fn object(self, index: usize) -> Value {
        let (at, object) = (self.exit.scopes.len() + index, &self.exit.objects[index]);
        if let Some(made) = self.captures_for_writing().get(at).and_then(Value::non_nil) {
            return made;
        }
        // Reading a word may allocate, so they wait on the stack.
        let mut words = [0; MAX_OBJECT_WORDS];
        object.words.iter().enumerate().for_each(|(index, place)| words[index] = self.word(*place));
        let cell = balas_gc::allocate(Kind::Object, object.class)
            .unwrap_or_else(|| crate::heap::out_of_memory())
            .cast::<u64>();
        object.self_pointer.into_iter().for_each(|index| words[usize::from(index)] += cell.as_ptr() as u64);
        // SAFETY: these are the words with which compiled code would have made a valid object in such a cell.
        let made = unsafe {
            cell.as_ptr().copy_from_nonoverlapping(words.as_ptr(), object.words.len());
            Value::from_bits(cell.as_ptr() as u64)
        };
        self.add_capture(at, made);
        made
    }

    /// The one Proc for a block of this scope that compiled code did not allocate.
    fn block_proc(self, child: u32) -> RProc {
        let (code, env) = (self.state().code.children[child as usize], self.capture());
        let captures = self.captures_for_writing();
        let mut made = captures.iter().filter_map(Value::cast::<RProc>);
        made.find(|proc| proc.code == Some(code) && proc.scope() == Some(env)).unwrap_or_else(|| {
            let proc = RProc::from_bytecode(code, env, self.receiver(), self.context());
            self.add_capture(captures.len(), proc.value());
            proc
        })
    }

    /// Puts this scope's state into `frame`.
    fn restore(self, frame: &Interpreted) {
        let (state, env) = (self.state(), self.existing_env());
        env.into_iter().for_each(|env| frame.adopt(env));
        let first = if env.is_some() { state.code.variable_count() } else { 0 };
        for (register, place) in state.registers.iter().filter(|(register, _)| usize::from(*register) >= first) {
            frame.set(*register, self.read(*place));
        }
        frame.set_pc(state.pc);
    }

    /// Ends the call that `frame` is making, by interpreting the scopes that were inlined into it.
    fn finish_call(self, vm: &mut Vm, frame: &Interpreted, returned: Option<Result<Value>>) -> Option<Result<Value>> {
        let constructed = self.state().constructing.map(|object| self.read(object));
        let result = match returned {
            _ if self.index + 1 < self.exit.scopes.len() => self.at(self.index + 1).interpret(vm, returned),
            None if self.exit.kind == ExitKind::Poll => Err(vm.poll().err()?),
            _ => returned?,
        };
        frame.finish(vm, result.map(|value| constructed.unwrap_or(value)))
    }

    fn interpret(self, vm: &mut Vm, returned: Option<Result<Value>>) -> Result<Value> {
        with_frame(vm, self.state().code, &self.activation(), |vm, frame| {
            self.restore(frame);
            self.finish_call(vm, frame, returned).unwrap_or_else(|| frame.resume(vm))
        })
    }
}

#[inline(always)]
fn slot(frame: &Frame, offset: i32) -> &Cell<u64> {
    // SAFETY: callers pass offsets within the compiled frame, which lies below its link.
    unsafe { &*((std::ptr::from_ref(frame) as usize).wrapping_add_signed(offset as isize) as *const Cell<u64>) }
}

/// Leaves compiled code through exit `number`, and returns what the compiled function is to return.
///
/// # Safety
/// `frame` and `saved` are the state at that exit, with the outcome of a call in register 0.
pub unsafe extern "C" fn take_exit(number: u32, frame: &Frame, saved: &SavedRegisters) -> Outcome {
    let exit = exit_numbered(number);
    // No return address leads into the unit any more, so this word on the stack is what keeps it.
    let unit = exit.unit.address;
    std::hint::black_box(&unit);
    // SAFETY: compiled code runs under the lock.
    let outcome = leave_through(unsafe { Vm::assume_locked() }, number, exit, frame, saved);
    std::hint::black_box(&unit);
    outcome
}

fn leave_through(vm: &mut Vm, number: u32, exit: &Exit, frame: &Frame, saved: &SavedRegisters) -> Outcome {
    let root = CompiledScope { frame, exit, index: 0, saved: Some(saved) };
    let is_after_call = exit.kind == ExitKind::AfterCall;
    if !is_after_call {
        slot(frame, EXIT_SLOT).set(number.into());
    }
    let failed = is_after_call && saved.words[0] == Outcome::FAILED.0;
    if failed
        && exit.replaced_frame.is_none()
        && exit.scopes.iter().all(|scope| handlers_at(scope.code, scope.pc).next().is_none())
    {
        match Error::from_value(PENDING.get()).as_jump() {
            Some(Jump::Return { scope, value }) if root.existing_env() == Some(scope) => {
                PENDING.set(Value::NIL);
                publish(frame.caller);
                return Ok(value).into();
            }
            Some(Jump::Break { scope, .. } | Jump::Return { scope, .. }) if root.holder_of(scope).is_some() => {}
            _ => {
                publish(frame.caller);
                return Outcome::FAILED;
            }
        }
    }
    let returned = is_after_call.then(|| Outcome(saved.words[0]).result());
    if matches!(exit.kind, ExitKind::Failed(_)) {
        exit.hits.set(exit.hits.get().saturating_add(1));
        HOOKS.get().iter().for_each(|hooks| (hooks.speculation_failed)(exit));
    }
    // Every environment must exist before any frame is rebuilt, or a frame would keep a private copy of its locals.
    for state in &exit.scopes {
        let places = state.registers.iter().map(|(_, place)| *place).chain([state.block]);
        places.filter(|place| matches!(place, Place::Block { .. })).for_each(|block| _ = root.read(block));
        state.parent.into_iter().for_each(|parent| _ = root.at(parent).capture());
    }
    let words = exit.objects.iter().flat_map(|object| &object.words);
    words.filter(|place| matches!(place, Place::Block { .. })).for_each(|block| _ = root.read(*block));
    publish(frame.caller);
    let Some(place) = exit.replaced_frame else { return root.interpret(vm, returned).into() };
    // SAFETY: that frame is waiting for this compiled loop.
    let replaced = unsafe { &*(root.word(place) as *const Interpreted) };
    publish(std::ptr::from_ref(replaced).cast());
    root.restore(replaced);
    root.finish_call(vm, replaced, returned).map_or(RESUME, Outcome::from)
}
