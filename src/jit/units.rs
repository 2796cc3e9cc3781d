//! Compiled units: what they assume about the VM, and how they are installed and retired.
//!
//! Invariant: compiled code never relies on a fact that has stopped being true. A fact can change only during a real
//! call. Retiring a unit unlinks it and patches the instruction after each of its calls, so every frame of it that is
//! on some stack continues in the interpreter.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use balas_bytecode::{CodeKind, Op};
use balas_machine::code_memory::CodeMemory;
use balas_vm::class::constant::Cref;
use balas_vm::code::{EntryPoint, RCode};
use balas_vm::compiled::{self, Cause, Exit, ExitKind, Hooks, UnitFacts};
use balas_vm::frame::Interpreted;
use balas_vm::global::{self, Global};
use balas_vm::heap::{self, Map, new_map};
use balas_vm::prelude::*;
use balas_vm::symbol;

use crate::build::{self, Request, UNREACHED, WRONG_CLASS, WRONG_SHAPE};
use crate::notes::{DISTRUSTED, Notes};
use crate::x86_64::{self, Destination, Patch};
use crate::{allocation, passes, reporting};

/// While this much code is alive, whatever is not compiled stays interpreted.
const CODE_LIMIT: usize = 128 << 20;
const MAX_INSTRUCTIONS: usize = 20_000;
/// An exit may be taken this often before its unit is compiled again.
const TOLERATED_EXITS: u32 = 8;
/// After this many compilations a body is compiled whole and cautiously, and after the second number not at all.
const EAGER_AFTER: u32 = 24;
const MAX_COMPILATIONS: u32 = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Trace)]
pub enum Assumption {
    Method {
        class: RClass,
        name: Id,
        found: Option<Context>,
    },
    Super {
        context: Context,
        target: Context,
    },
    Constant {
        name: Id,
        epoch: u32,
    },
    /// No instance gets another class, such as a singleton class.
    StableClass(RClass),
    /// Its allocator makes a plain object, or a row of this many members.
    Allocation {
        class: RClass,
        members: Option<usize>,
    },
    /// `using` has activated nothing in this scope.
    Unrefined(Cref),
    /// No refinement has a method of this name.
    NeverRefined(Id),
    /// `ruby2_keywords` has not been applied to this body.
    PlainSplat(RCode),
    /// The name stands for this variable, which has no accessors.
    PlainGlobal {
        name: Id,
        global: Global,
    },
}

impl Assumption {
    pub fn constant(name: Id) -> Self {
        Self::Constant { name, epoch: symbol::entry(name).constant_epoch.get() }
    }

    /// The name under which the VM reports what may break this.
    fn name(self) -> Id {
        match self {
            Self::Method { name, .. }
            | Self::Constant { name, .. }
            | Self::PlainGlobal { name, .. }
            | Self::NeverRefined(name) => name,
            Self::Super { context, .. } => context.method().original_name,
            Self::StableClass(_) => id!("singleton_class"),
            Self::Allocation { .. } => id!("new"),
            Self::Unrefined(_) => id!("using"),
            Self::PlainSplat(_) => id!("ruby2_keywords"),
        }
    }

    fn holds(self) -> bool {
        match self {
            Self::Method { class, name, found } => class.lookup(name) == found,
            Self::Super { context, target } => context.super_method() == Some(target),
            Self::Constant { name, .. } => Self::constant(name) == self,
            Self::StableClass(class) => !class.has_flag(balas_vm::class::UNSTABLE),
            Self::PlainGlobal { name, global } => {
                global::find(name) == Some(global) && global.accessors.get().is_none()
            }
            Self::Allocation { class, members } => match class.allocator() {
                Allocator::Object => members.is_none(),
                Allocator::Row { len, .. } => members == Some(len),
                _ => false,
            },
            Self::NeverRefined(name) => !symbol::entry(name).is_refined.get(),
            Self::Unrefined(scope) => scope.refinements.get().is_nil(),
            Self::PlainSplat(code) => !code.is_ruby2_keywords.get(),
        }
    }
}

/// It lives while its entry point leads to it, or a frame of it is on some stack.
#[derive(Trace)]
struct Unit {
    code: RCode,
    loop_index: Option<u32>,
    #[untraced]
    room: Range<usize>,
    exits: Box<[u32]>,
    assumptions: Box<[Assumption]>,
    /// What the machine code and its exits refer to.
    constants: Vec<Value>,
    #[untraced]
    patches: Vec<Patch>,
    is_retired: Cell<bool>,
}

type Dependents = smallvec::SmallVec<[Gc<Unit>; 2]>;

/// None of this keeps a unit alive.
struct Units {
    /// With the address of the exit stub. `None` until first needed, and if the system refuses executable memory.
    memory: Option<(CodeMemory, usize)>,
    by_address: BTreeMap<usize, Gc<Unit>>,
    /// For each watched name, the assumptions about it with the units that make them.
    dependents: Map<Id, Map<Assumption, Dependents>>,
}

/// Nothing collects while this is borrowed.
static UNITS: Locked<RefCell<Units>> =
    Locked::new(RefCell::new(Units { memory: None, by_address: BTreeMap::new(), dependents: new_map() }));

pub fn install() {
    heap::add_pruner(reclaim);
    compiled::install_hooks(Hooks {
        compile_body,
        compile_loop,
        mark_address,
        name_changed,
        discard_all,
        speculation_failed,
        scope_captured,
    });
}

fn mark_address(word: usize) {
    let units = UNITS.borrow();
    if units.memory.as_ref().is_some_and(|(memory, _)| memory.range().contains(&word)) {
        units
            .by_address
            .range(..=word)
            .next_back()
            .map(|(_, unit)| *unit)
            .filter(|unit| unit.room.contains(&word))
            .trace();
    }
}

/// Frees the code and exits of dead units. A new unit is retained, so only a major collection finds any.
fn reclaim() {
    let Units { memory: Some((memory, _)), by_address, dependents } = &mut *UNITS.borrow_mut() else { return };
    if !heap::is_major_collection() {
        return;
    }
    for (_, unit) in by_address.extract_if(.., |_, unit| !unit.value().is_marked()) {
        // SAFETY: neither an entry point nor a stack leads to the unit.
        unsafe {
            memory.remove(unit.room.clone());
            unit.exits.iter().for_each(|number| compiled::remove_exit(*number));
        }
    }
    for known in dependents.values_mut() {
        known.values_mut().for_each(|units| units.retain(|unit| unit.value().is_marked() && !unit.is_retired.get()));
        known.retain(|_, units| !units.is_empty());
    }
}

pub fn is_compilable(code: RCode) -> bool {
    code.bytecode.kind != CodeKind::Eval
        && code.bytecode.ops.len() <= MAX_INSTRUCTIONS
        && code.children.len() <= MAX_INSTRUCTIONS
        && balas_vm::env::inline_size(code).is_some()
}

fn entry_point<'a>(code: RCode, loop_index: Option<u32>) -> &'a EntryPoint {
    loop_index.map_or(&code.payload().entry, |index| &code.payload().loops[index as usize])
}

fn compile_body(code: RCode, context: Context) {
    compile(Request { code, context, loop_head: None, has_env: false, is_eager: false }, None);
}

fn compile_loop(frame: &Interpreted, index: u32) {
    let (code, context) = (frame.code, frame.activation.context);
    let loop_head = code.bytecode.ops.iter().position(|op| *op == Op::Loop { index }).map(|pc| pc as u32);
    // An entry that is there already did not fit this frame.
    code.loops[index as usize].is_compiled.set(false);
    compile(Request { code, context, loop_head, has_env: frame.env.get().is_some(), is_eager: false }, Some(index));
}

fn compile(mut request: Request, loop_index: Option<u32>) {
    let code = request.code;
    if !is_compilable(code) {
        return;
    }
    let attempts = Notes::of(code).compilations.replace(Notes::of(code).compilations.get().saturating_add(1));
    let allowance = 1 + code.bytecode.loop_count;
    request.is_eager = compiled::threshold().calls <= 1 || attempts >= EAGER_AFTER * allowance;
    if attempts < MAX_COMPILATIONS * allowance {
        heap::without_collection(|| reporting::timed(|| UNITS.borrow_mut().add(request, loop_index)));
    }
    // The scopes around something hot are worth compiling when they are next entered, to inline it.
    let around = std::iter::successors(Some(code), |code| code.parent.get().filter(|_| code.is_nested()));
    around.for_each(|code| code.entry.countdown.update(|left| left.min(1)));
}

impl Units {
    fn memory(&mut self) -> Option<&mut (CodeMemory, usize)> {
        if self.memory.is_none() {
            let mut memory = CodeMemory::reserve(CODE_LIMIT);
            let stub = memory.as_mut().and_then(|memory| Some(x86_64::exit_stub()?.load(memory)?.start));
            self.memory = memory.zip(stub);
            compiled::set_enabled(self.memory.is_some());
        }
        self.memory.as_mut()
    }

    fn add(&mut self, request: Request, loop_index: Option<u32>) -> Option<()> {
        let (memory, exit_stub) = self.memory()?;
        let build::Built { mut graph, assumptions, uses_env } = build::build(request);
        let flow = passes::optimize(&mut graph)?;
        let is_stressed = reporting::options().stress;
        let machine = if is_stressed { &x86_64::CRAMPED_MACHINE } else { &x86_64::MACHINE };
        let allocation = allocation::allocate(&graph, &flow, machine);
        let is_sampled = balas_vm::sampling::is_exact();
        let destination =
            Destination { exit_stub: *exit_stub, replaces_frame: loop_index.is_some(), is_stressed, is_sampled };
        let x86_64::Output { code, exits, words, patches } = x86_64::emit(&graph, &allocation, destination)?;
        let room = code.load(memory)?;
        // SAFETY: just loaded, and readable.
        reporting::compiled(request, &graph, room.start, unsafe {
            std::slice::from_raw_parts(room.start as *const u8, room.len())
        });

        let mut constants: Vec<_> = graph.constant_values().chain(graph.tested_classes().map(RClass::value)).collect();
        constants.extend(graph.states.iter().flat_map(|state| &state.scopes).map(|scope| scope.code.value()));
        let sampled_as = is_sampled.then_some(request.context);
        constants.extend(sampled_as.map(Context::value));
        constants.sort_unstable_by_key(|value| value.bits());
        constants.dedup();
        constants.shrink_to_fit();
        let facts = Rc::new(UnitFacts { address: room.start, words });
        let register = |(number, exit)| {
            compiled::register_exit(number, Exit { unit: facts.clone(), sampled_as, ..exit });
            number
        };
        let (exits, is_retired) =
            (exits.into_iter().map(register).collect::<Vec<_>>().as_slice().into(), Cell::new(false));
        balas_gc::note_external(room.len() * 8);
        let assumptions = assumptions.into();
        let unit =
            Gc::new(Unit { code: request.code, loop_index, room, exits, assumptions, constants, patches, is_retired });
        heap::retain(unit);
        self.by_address.insert(unit.room.start, unit);
        unit.assumptions.iter().for_each(|assumption| self.depend(unit, *assumption));

        let entry = entry_point(request.code, loop_index);
        entry.unit.set(unit.value());
        entry.address.set(unit.room.start);
        entry.uses_env.set(uses_env);
        entry.is_compiled.set(true);
        Some(())
    }

    fn depend(&mut self, unit: Gc<Unit>, assumption: Assumption) {
        symbol::entry(assumption.name()).watched.set(true);
        self.dependents.entry(assumption.name()).or_default().entry(assumption).or_default().push(unit);
    }

    fn retire(&mut self, units: impl IntoIterator<Item = Gc<Unit>>, reason: &str) {
        let mut patches = Vec::new();
        for unit in units.into_iter().filter(|unit| !unit.is_retired.replace(true)) {
            reporting::retired(unit.code, reason);
            patches.extend(unit.patches.iter().map(|(offset, bytes)| (unit.room.start + offset, *bytes)));
            let entry = entry_point(unit.code, unit.loop_index);
            if entry.unit.get() == unit.value() {
                entry.unit.set(Value::NIL);
                // Some more interpreting completes the profile; more each time, in case it never settles.
                let backoff = Notes::of(unit.code).compilations.get() / (1 + unit.code.bytecode.loop_count);
                entry.countdown.set(compiled::threshold().calls.div_ceil(8).saturating_mul(1 << (backoff / 2).min(12)));
                entry.address.set(compiled::interpreter_entry(unit.code.bytecode.kind));
                entry.is_compiled.set(false);
            }
        }
        let patches: Vec<_> = patches.iter().map(|(address, bytes)| (*address, &bytes[..])).collect();
        // SAFETY: each patch replaces the check at which a call returns with a jump to that check's own target.
        let patched = self.memory.as_mut().map(|(memory, _)| unsafe { memory.patch(&patches) });
        if patched == Some(None) {
            heap::out_of_memory();
        }
    }
}

fn name_changed(name: Id) {
    heap::without_collection(|| {
        let units = &mut *UNITS.borrow_mut();
        let Some(known) = units.dependents.get_mut(&name) else { return };
        let broken: Vec<_> =
            known.extract_if(|assumption, _| !assumption.holds()).flat_map(|(_, units)| units).collect();
        if !broken.is_empty() {
            units.retire(broken, &format!("{} changed", name.symbol()));
        }
    });
}

fn discard_all(cause: Cause) {
    heap::without_collection(|| {
        let units = &mut *UNITS.borrow_mut();
        let all: Vec<_> = units.by_address.values().copied().filter(|unit| !unit.is_retired.get()).collect();
        // Sampling starts and stops seldom, so it does not count towards giving up on a body.
        for unit in all.iter().filter(|_| cause == Cause::Sampling) {
            Notes::of(unit.code).compilations.update(|count| count.saturating_sub(1));
        }
        units.retire(all, &format!("{cause:?}").to_lowercase());
    });
}

fn speculation_failed(exit: &Exit) {
    let (ExitKind::Failed(reason), Some(scope)) = (exit.kind, exit.scopes.last()) else { return };
    reporting::exited(scope.code, scope.pc, reason);
    let unit = UNITS.borrow().by_address[&exit.unit.address];
    if exit.hits.get() >= TOLERATED_EXITS.min(compiled::threshold().calls) && !unit.is_retired.get() {
        // The interpreter has extended the profile meanwhile, which may be cure enough.
        let weight = match reason {
            UNREACHED => 1,
            WRONG_CLASS | WRONG_SHAPE => DISTRUSTED / 2,
            _ => DISTRUSTED,
        };
        Notes::of(scope.code).record_failure(scope.pc, weight);
        UNITS.borrow_mut().retire([unit], reason);
    }
}

fn scope_captured(exit: &Exit, code: RCode) {
    Notes::of(code).needs_env.set(true);
    let unit = UNITS.borrow().by_address[&exit.unit.address];
    UNITS.borrow_mut().retire([unit], "scope captured");
}
