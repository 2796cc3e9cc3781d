//! Compiled units: what they assume about the VM, and how they are installed and retired.
//!
//! Invariant: compiled code never relies on a fact that has stopped being true. A fact can change only during a real
//! call. Retiring a unit unlinks it and patches the instruction after each of its calls, so every frame of it that is
//! on some stack continues in the interpreter.

use std::cell::RefCell;

use balas_bytecode::{CodeKind, Op};
use balas_machine::code_memory::CodeMemory;
use balas_vm::code::{EntryPoint, RCode};
use balas_vm::compiled::{self, Exit, ExitKind, Hooks};
use balas_vm::frame::Interpreted;
use balas_vm::global::{self, Global};
use balas_vm::heap::{self, Map, new_map};
use balas_vm::prelude::*;
use balas_vm::symbol;

use crate::build::{self, Request, UNREACHED, WRONG_CLASS, WRONG_SHAPE};
use crate::notes::{DISTRUSTED, Notes};
use crate::x86_64::{self, Destination, Patch};
use crate::{allocation, passes, reporting};

/// When this much code has been made, whatever is not compiled stays interpreted.
const CODE_LIMIT: usize = 128 << 20;
const MAX_INSTRUCTIONS: usize = 20_000;
/// An exit may be taken this often before its unit is compiled again.
const TOLERATED_EXITS: u32 = 8;
/// After this many compilations a body is compiled whole and cautiously, and after the second number not at all.
const EAGER_AFTER: u32 = 24;
const MAX_COMPILATIONS: u32 = 48;

#[derive(Clone, Copy, PartialEq, Trace)]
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
    /// No instance gets a singleton class.
    StableClass(RClass),
    PlainAllocator(RClass),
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
            Self::Method { name, .. } | Self::Constant { name, .. } | Self::PlainGlobal { name, .. } => name,
            Self::Super { context, .. } => context.method().original_name,
            Self::StableClass(_) => id!("singleton_class"),
            Self::PlainAllocator(_) => id!("new"),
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
            Self::PlainAllocator(class) => matches!(class.allocator(), Allocator::Object),
        }
    }
}

#[derive(Trace)]
struct Unit {
    code: RCode,
    loop_index: Option<u32>,
    address: usize,
    assumptions: Vec<Assumption>,
    /// What the machine code and its exits refer to.
    constants: Vec<Value>,
    #[untraced]
    patches: Vec<Patch>,
    is_retired: bool,
}

struct Units {
    /// With the address of the exit stub. `None` until first needed, and if the system refuses executable memory.
    memory: Option<(CodeMemory, usize)>,
    all: Vec<Unit>,
    /// For each watched name, the assumptions about it with the units that make them.
    dependents: Map<Id, Vec<(Assumption, Vec<u32>)>>,
}

static UNITS: Locked<RefCell<Units>> =
    Locked::new(RefCell::new(Units { memory: None, all: Vec::new(), dependents: new_map() }));

pub fn install() {
    heap::add_root_marker(|| {
        if heap::is_major_collection() {
            // SAFETY: nothing collects while the table is borrowed.
            unsafe { &*UNITS.as_ptr() }.all.trace();
        }
    });
    compiled::install_hooks(Hooks { compile_body, compile_loop, name_changed, speculation_failed, scope_captured });
}

pub fn is_compilable(code: RCode) -> bool {
    code.bytecode.kind != CodeKind::Eval
        && code.bytecode.ops.len() <= MAX_INSTRUCTIONS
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
            let stub = memory.as_mut().and_then(|memory| memory.append(&x86_64::exit_stub(memory.next_address())?));
            self.memory = memory.zip(stub);
            compiled::set_enabled(self.memory.is_some());
        }
        self.memory.as_mut()
    }

    fn add(&mut self, request: Request, loop_index: Option<u32>) -> Option<()> {
        let unit = self.all.len() as u32;
        let (memory, exit_stub) = self.memory()?;
        let build::Built { mut graph, assumptions, uses_env } = build::build(request);
        let flow = passes::optimize(&mut graph)?;
        let allocation = allocation::allocate(&graph, &flow, &x86_64::MACHINE);
        let (address, first_exit) = (memory.next_address(), compiled::next_exit_number());
        let destination =
            Destination { address, unit, first_exit, exit_stub: *exit_stub, replaces_frame: loop_index.is_some() };
        let output = x86_64::emit(&graph, &allocation, destination)?;
        memory.append(&output.bytes)?;
        reporting::compiled(request, &graph, address, &output.bytes);

        let mut constants: Vec<_> = graph.constant_values().chain(graph.tested_classes().map(RClass::value)).collect();
        constants.extend(graph.states.iter().flat_map(|state| &state.scopes).map(|scope| scope.code.value()));
        constants.sort_unstable_by_key(|value| value.bits());
        constants.dedup();
        compiled::register_exits(output.exits);
        assumptions.iter().for_each(|assumption| self.depend(unit, *assumption));
        let unit = Unit {
            code: request.code,
            loop_index,
            address,
            assumptions,
            constants,
            patches: output.patches,
            is_retired: false,
        };
        unit.trace();
        self.all.push(unit);

        let entry = entry_point(request.code, loop_index);
        entry.address.set(address);
        entry.uses_env.set(uses_env);
        entry.is_compiled.set(true);
        Some(())
    }

    fn depend(&mut self, unit: u32, assumption: Assumption) {
        symbol::entry(assumption.name()).watched.set(true);
        let known = self.dependents.entry(assumption.name()).or_default();
        match known.iter_mut().find(|(other, _)| *other == assumption) {
            Some((_, units)) => units.push(unit),
            None => known.push((assumption, vec![unit])),
        }
    }

    fn retire(&mut self, numbers: impl IntoIterator<Item = u32>, reason: &str) {
        let mut patches = Vec::new();
        for number in numbers {
            let unit = &mut self.all[number as usize];
            if std::mem::replace(&mut unit.is_retired, true) {
                continue;
            }
            reporting::retired(unit.code, reason);
            patches.extend(
                std::mem::take(&mut unit.patches).into_iter().map(|(offset, bytes)| (unit.address + offset, bytes)),
            );
            let entry = entry_point(unit.code, unit.loop_index);
            if entry.address.get() == unit.address {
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
        if name == id!("%tracing") {
            return units.retire(0..units.all.len() as u32, "tracing");
        }
        let Some(known) = units.dependents.get_mut(&name) else { return };
        let broken: Vec<_> =
            known.extract_if(.., |(assumption, _)| !assumption.holds()).flat_map(|(_, units)| units).collect();
        if !broken.is_empty() {
            units.retire(broken, &format!("{} changed", name.symbol()));
        }
    });
}

fn speculation_failed(exit: &Exit) {
    let (ExitKind::Failed(reason), Some(scope)) = (exit.kind, exit.scopes.last()) else { return };
    reporting::exited(scope.code, scope.pc, reason);
    let mut units = UNITS.borrow_mut();
    if exit.hits.get() >= TOLERATED_EXITS.min(compiled::threshold().calls) && !units.all[exit.unit as usize].is_retired
    {
        // The interpreter has extended the profile meanwhile, which may be cure enough.
        let weight = match reason {
            UNREACHED => 1,
            WRONG_CLASS | WRONG_SHAPE => DISTRUSTED / 2,
            _ => DISTRUSTED,
        };
        Notes::of(scope.code).record_failure(scope.pc, weight);
        units.retire([exit.unit], reason);
    }
}

fn scope_captured(exit: &Exit, code: RCode) {
    Notes::of(code).needs_env.set(true);
    UNITS.borrow_mut().retire([exit.unit], "scope captured");
}
