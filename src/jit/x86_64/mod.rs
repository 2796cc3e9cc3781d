//! The x86-64 back end: lays out blocks and the frame, and records where values are at each exit.
//!
//! Below `rbp` lie the two words that `balas_vm::compiled` describes, then the slots, then the outgoing area at `rsp`.
// The assembler's macro converts every register number, whatever its type.
#![allow(clippy::useless_conversion)]

mod assembler;
mod calls;
mod memory;
mod numbers;
mod questions;
mod sampled;
mod stress;

use std::cell::Cell;
use std::rc::Rc;

use balas_vm::compiled::{
    self, CAPTURES_SLOT, ExitKind, PARAMETER_REGISTERS, PARAMETERS, Place, SavedRegisters, ScopeState, UnitFacts,
};
use balas_vm::execution::POLL_LIMIT;
use balas_vm::heap::{Map, OrderedMap};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use self::assembler::*;
pub use self::stress::CRAMPED_MACHINE;
use crate::allocation::{Allocation, Machine, Placement, Registers, phi_inputs, register_of};
use crate::ir::{BlockId, End, Exit, Graph, Input, Op, Ref, Ty};

pub const MACHINE: Machine = Machine {
    words: &[3, 12, 13, 14, 15, 6, 7, 8, 9, 10, 11, 2],
    floats: &[16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30],
    input_register: |input| match input {
        Input::Receiver => Some(7),
        Input::Block => Some(6),
        Input::Parameter(index) => PARAMETER_REGISTERS.get(usize::from(index)).copied(),
        Input::Context | Input::Closure => None,
    },
};

/// The check for stack overflow comes after the frame is made, so the frame must fit in the stack's reserve.
const MAX_FRAME: i32 = 16 << 10;

/// Five bytes that, written at an offset, make a call that returns there take its exit.
pub type Patch = (usize, [u8; 5]);

pub struct Output {
    pub code: Relocatable,
    /// Each with the number that was reserved for it.
    pub exits: Vec<(u32, compiled::Exit)>,
    /// The constants that the exits refer to.
    pub words: Box<[u64]>,
    pub patches: Vec<Patch>,
}

/// What a unit is emitted for.
#[derive(Clone, Copy)]
pub struct Destination {
    pub exit_stub: usize,
    pub replaces_frame: bool,
    pub is_stressed: bool,
    /// A profiler may read its frames at any instruction.
    pub is_sampled: bool,
}

type Deferred<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

struct Emitter<'a> {
    graph: &'a Graph,
    allocation: &'a Allocation,
    destination: Destination,
    out: Assembler,
    frame_size: i32,
    /// Of the instruction being emitted.
    placement: &'a Placement,
    labels: Vec<DynamicLabel>,
    /// Slow paths, which go after all blocks.
    deferred: Vec<Deferred<'a>>,
    exits: Vec<(u32, compiled::Exit, DynamicLabel)>,
    words: OrderedMap<u64, ()>,
    scopes: Map<Rc<ScopeState>, ()>,
    /// Stands in every exit until the unit has an address.
    unplaced: Rc<UnitFacts>,
    /// The last exit and the places of its values, for sharing it.
    last_exit: Option<(Exit, Vec<Place>)>,
    /// The offset of the check after each call, and the index of its exit.
    call_checks: Vec<(usize, usize)>,
}

pub fn disassemble(bytes: &[u8], address: usize) -> String {
    let decoder = iced_x86::Decoder::with_ip(64, bytes, address as u64, iced_x86::DecoderOptions::NONE);
    decoder.into_iter().map(|instruction| format!("{:x}  {instruction}\n", instruction.ip())).collect()
}

/// What every exit jumps to, with its number on the stack: saves the registers and returns what the VM says.
pub fn exit_stub() -> Option<Relocatable> {
    let (mut out, size) = (Assembler::new(), size_of::<SavedRegisters>() as i32);
    asm!(out; sub rsp, size + 8);
    for register in 0..16 {
        let offset = 8 * i32::from(register);
        out.store(
            RSP,
            offset + std::mem::offset_of!(SavedRegisters, floats) as i32,
            Operand::Register(FIRST_FLOAT + register),
            RAX,
        );
        out.store(RSP, offset + std::mem::offset_of!(SavedRegisters, words) as i32, Operand::Register(register), RAX);
    }
    asm!(out; mov edi, [rsp + size + 8]; mov rsi, rbp; mov rdx, rsp);
    out.call(compiled::take_exit as *const () as usize);
    asm!(out; leave; ret);
    out.finish()
}

pub fn emit(graph: &Graph, allocation: &Allocation, destination: Destination) -> Option<Output> {
    let nodes = graph.order.iter().flat_map(|block| &graph[*block].nodes);
    let outgoing = nodes.filter_map(|node| calls::outgoing_size(&graph[*node])).max();
    let frame_size =
        (8 * allocation.slot_count + CAPTURES_SLOT.unsigned_abs() + outgoing.unwrap_or(0)).next_multiple_of(16) as i32;
    let mut out = Assembler::new();
    let mut emitter = Emitter {
        graph,
        allocation,
        destination,
        labels: graph.blocks.iter().map(|_| out.label()).collect(),
        out,
        frame_size: Some(frame_size).filter(|size| *size <= MAX_FRAME)?,
        placement: &allocation.placements[graph.order[0].index()][0],
        deferred: Vec::new(),
        exits: Vec::new(),
        words: OrderedMap::default(),
        scopes: Map::default(),
        unplaced: Rc::default(),
        last_exit: None,
        call_checks: Vec::new(),
    };
    asm!(emitter.out; push rbp; mov rbp, rsp);
    alu!(emitter.out; sub RSP, Operand::Constant(frame_size.into()));
    let mut layout: Vec<_> = graph.order.iter().copied().filter(|block| emitter.skip_empty(*block) == *block).collect();
    layout[1..].sort_by_key(|block| matches!(graph[*block].end, End::Exit(_)));
    for (index, block) in layout.iter().enumerate() {
        emitter.block(*block, layout.get(index + 1).copied(), outgoing.is_some());
    }
    emitter.finish()
}

impl<'a> Emitter<'a> {
    fn finish(mut self) -> Option<Output> {
        while let Some(slow_path) = self.deferred.pop() {
            slow_path(&mut self);
        }
        if self.words.len() > usize::from(u16::MAX) {
            // SAFETY: the unit is never loaded.
            self.exits.iter().for_each(|(number, ..)| unsafe { compiled::remove_exit(*number) });
            return None;
        }
        let mut stubs = Vec::new();
        for (number, _, label) in &self.exits {
            stubs.push(self.out.offset());
            asm!(self.out; =>*label; push DWORD *number as i32);
            self.out.jump_to(self.destination.exit_stub);
        }
        let patch = |(at, exit): &(usize, usize)| {
            let [a, b, c, d] = ((stubs[*exit] - at - 5) as i32).to_le_bytes();
            (*at, [0xe9, a, b, c, d])
        };
        let (patches, exits) = (
            self.call_checks.iter().map(patch).collect(),
            self.exits.into_iter().map(|(number, exit, _)| (number, exit)).collect(),
        );
        Some(Output { code: self.out.finish()?, exits, words: self.words.into_keys().collect(), patches })
    }

    fn slot(&self, value: Ref) -> Option<i32> {
        self.allocation.slots[value.index()].map(|slot| CAPTURES_SLOT - 8 - 8 * slot as i32)
    }

    fn operand_among(&self, registers: &Registers, value: Ref) -> Operand {
        match (self.graph[value].op, register_of(registers, value)) {
            (Op::Constant(bits), _) => Operand::Constant(bits as i64),
            (_, Some(register)) => Operand::Register(register),
            _ => Operand::Slot(self.slot(value).expect("a live value that has no register has a slot")),
        }
    }

    fn operand(&self, value: Ref) -> Operand {
        self.operand_among(&self.placement.registers, value)
    }

    /// Every register that holds something before the instruction, as bits.
    fn occupied(&self) -> u32 {
        self.placement
            .registers
            .iter()
            .enumerate()
            .fold(0, |bits, (at, held)| bits | u32::from(*held != Ref::NONE) << at)
    }

    /// Emits `slow_path` after all blocks, and returns its label and the one that it jumps back to, for the caller to bind.
    fn defer(&mut self, slow_path: impl FnOnce(&mut Self, DynamicLabel) + 'a) -> (DynamicLabel, DynamicLabel) {
        let (start, back, placement) = (self.out.label(), self.out.label(), self.placement);
        self.deferred.push(Box::new(move |this| {
            this.placement = placement;
            this.out.bind(start);
            slow_path(this, back);
            this.out.jump(back);
        }));
        (start, back)
    }

    fn place(&mut self, value: Ref, exit: Exit) -> Place {
        let scopes = &self.graph.states[exit.state as usize].scopes;
        let is_float = self.graph[value].ty == Ty::F64;
        match self.graph[value].op {
            Op::VirtualBlock { scope, child } => Place::Block {
                scope: scopes.iter().position(|layout| layout.id == scope).expect("an active scope") as u8,
                child: child as u16,
            },
            Op::Constant(bits) => (if is_float { Place::FloatConstant } else { Place::Constant })(
                self.words.insert_full(bits, ()).0 as u16,
            ),
            Op::VirtualObject { .. } => {
                let objects = &self.graph.states[exit.state as usize].objects;
                Place::Object(
                    objects.iter().position(|object| *object == value).expect("a state lists its objects") as u16
                )
            }
            _ => match register_of(&self.placement.registers, value).filter(|_| exit.kind != ExitKind::AfterCall) {
                Some(register) if is_float => Place::FloatRegister(register - FIRST_FLOAT),
                Some(register) => Place::Register(register),
                None => (if is_float { Place::FloatSlot } else { Place::Slot })(
                    self.slot(value).expect("a spilled value") as i16,
                ),
            },
        }
    }

    /// Records an exit with the present places of its values, and returns its index and where to jump to take it.
    fn exit(&mut self, exit: Exit) -> (usize, DynamicLabel) {
        let state = &self.graph.states[exit.state as usize];
        let described = Some((exit, state.values.iter().map(|value| self.place(*value, exit)).collect::<Vec<_>>()));
        if self.last_exit != described {
            let mut places = described.iter().flat_map(|(_, places)| places.iter().copied());
            let mut next = || places.next().expect("a state has a value for everything in its layout");
            let scopes = state.scopes.iter().map(|layout| ScopeState {
                code: layout.code,
                pc: layout.pc,
                parent: layout.parent,
                context: next(),
                block: next(),
                closure: layout.has_closure.then(&mut next),
                env: layout.has_env.then(&mut next),
                constructing: layout.is_constructing.then(&mut next),
                registers: layout.registers.iter().map(|register| (*register, next())).collect(),
            });
            let scopes = scopes.map(|scope| self.scopes.entry(Rc::new(scope)).insert(()).key().clone());
            let (scopes, replaced_frame) = (scopes.collect(), self.destination.replaces_frame.then(&mut next));
            let objects = state.objects.iter().map(|object| match self.graph[*object].op {
                Op::VirtualObject { class, self_pointer } => compiled::VirtualObject {
                    class,
                    self_pointer,
                    words: self.graph[*object].args.iter().map(|_| next()).collect(),
                },
                _ => unreachable!("only virtual objects are listed"),
            });
            let recorded = compiled::Exit {
                unit: self.unplaced.clone(),
                kind: exit.kind,
                scopes,
                objects: objects.collect(),
                replaced_frame,
                hits: Cell::new(0),
                sampled_as: None,
            };
            self.exits.push((compiled::reserve_exit_number(), recorded, self.out.label()));
            self.last_exit = described;
        }
        (self.exits.len() - 1, self.exits[self.exits.len() - 1].2)
    }

    fn exit_label(&mut self, node: Ref) -> Option<DynamicLabel> {
        let exit = self.graph[node].exit?;
        self.force_exit(exit);
        Some(self.exit(exit).1)
    }

    /// The moves that a jump from `from` makes.
    fn edge_moves(&self, from: BlockId, to: BlockId) -> Vec<(Operand, Operand)> {
        let before = &self.allocation.placements[from.index()].last().expect("a block has an end").registers;
        let after = &self.allocation.at_start[to.index()];
        let kept = after.iter().copied().filter(|held| *held != Ref::NONE && !self.graph[to].phis.contains(held));
        let pairs = phi_inputs(self.graph, from).chain(kept.map(|held| (held, held)));
        let moves =
            pairs.map(|(target, source)| (self.operand_among(after, target), self.operand_among(before, source)));
        moves.filter(|(target, source)| target != source).collect()
    }

    /// The first block from `block` on that has any code.
    fn skip_empty(&self, mut block: BlockId) -> BlockId {
        while let End::Jump(next) = self.graph[block].end
            && self.graph[block].nodes.is_empty()
            && self.graph[block].phis.is_empty()
            && block != self.graph.order[0]
            && self.edge_moves(block, next).is_empty()
        {
            block = next;
        }
        block
    }

    fn spill(&mut self, value: Ref, register: u8) {
        self.slot(value).into_iter().for_each(|slot| self.out.store(RBP, slot, Operand::Register(register), RAX));
    }

    fn begin(&mut self, placement: &'a Placement) {
        self.placement = placement;
        placement
            .reloads
            .iter()
            .for_each(|(value, register)| self.out.load(*register, self.operand_among(&[Ref::NONE; _], *value)));
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>, makes_calls: bool) {
        let (graph, placements) = (self.graph, &self.allocation.placements[id.index()]);
        let (block, is_entry) = (&graph[id], id == graph.order[0]);
        self.out.bind(self.labels[id.index()]);
        for (register, held) in self.allocation.at_start[id.index()].iter().enumerate() {
            if *held != Ref::NONE && (is_entry || block.phis.contains(held)) {
                self.spill(*held, register as u8);
            }
        }
        let mut published = None;
        for (node, placement) in block.nodes.iter().zip(placements) {
            self.begin(placement);
            self.publish_position(*node, &mut published);
            // A unit that calls nothing can neither overflow the stack nor run for long, unless it loops.
            if makes_calls || !is_entry || graph[*node].op != Op::Poll {
                self.node(*node);
            }
            placement.result.into_iter().for_each(|register| self.spill(*node, register));
        }
        self.begin(&placements[block.nodes.len()]);
        match block.end {
            End::Jump(target) => {
                self.out.move_all(self.edge_moves(id, target));
                if Some(self.skip_empty(target)) != next {
                    self.out.jump(self.labels[self.skip_empty(target).index()]);
                }
            }
            End::Branch { test, ref args, yes, no } => {
                let targets = [yes, no].map(|target| self.skip_empty(target));
                let [yes, no] = targets.map(|target| self.labels[target.index()]);
                let follows = targets.iter().position(|target| Some(*target) == next).map(|at| at == 0);
                self.branch(test, args, block.tested_type.unwrap_or(Ty::ANY), questions::Targets { yes, no, follows });
            }
            End::Return(value) => {
                self.out.load(RAX, self.operand(value));
                self.withdraw_frame();
                asm!(self.out; leave; ret);
            }
            End::Exit(exit) => {
                let (_, label) = self.exit(exit);
                self.out.jump(label);
            }
            End::Open => unreachable!("the verifier checks ends"),
        }
    }

    fn node(&mut self, node: Ref) {
        let crate::ir::Node { op, ref args, ty, operand_type, .. } = self.graph[node];
        let operands: smallvec::SmallVec<[_; 4]> = args.iter().map(|arg| self.operand(*arg)).collect();
        let result = self.placement.result.unwrap_or(if ty == Ty::F64 { FLOAT_SCRATCH } else { RAX });
        let (exit, known) =
            (if let Op::Call(..) = op { None } else { self.exit_label(node) }, operand_type.unwrap_or(Ty::ANY));
        match (op, exit) {
            (Op::Input(Input::Context), _) => self.out.load(result, Operand::Register(RAX)),
            (Op::Input(Input::Closure), _) => self.out.load(result, Operand::Register(RCX)),
            (Op::Input(Input::Parameter(index)), _) if self.placement.result.is_some() => {
                asm!(self.out; mov Rq(result), QWORD [rip + 0]);
                self.out.refer_to(PARAMETERS[usize::from(index)].as_ptr() as usize);
            }
            (Op::Input(_), _) => {}
            (Op::Guard(test, wanted), Some(exit)) => self.guard(test, args, known, wanted, exit),
            (Op::Answer(test, wanted), _) => self.answer(test, args, known, wanted, result),
            (Op::Int(op), _) => self.int(op, result, operands[0], operands[1], exit),
            (Op::Tag, _) => {
                let raw = self.out.in_register(operands[0], RAX);
                asm!(self.out; lea Rq(result), [BYTE Rq(raw) + Rq(raw) + 1]);
            }
            (Op::Untag, _) => self.untag(result, operands[0]),
            (Op::Float(op), _) => self.float(op, result, &operands),
            (Op::BoxFloat, _) => self.box_float(result, operands[0]),
            (Op::UnboxFloat, _) => self.unbox_float(result, operands[0], exit),
            (Op::FixnumToFloat, _) => self.fixnum_to_float(result, operands[0]),
            (Op::FloatToFixnum, Some(exit)) => self.float_to_fixnum(result, operands[0], exit),
            (Op::Load(access), _) => self.load(access, result, &operands),
            (Op::Store(access), _) => self.store(access, &operands),
            (Op::Barrier, _) => self.barrier(operands[0], operands[1], known),
            (Op::Allocate { class, self_pointer }, _) => self.allocate(class, self_pointer, result, &operands),
            (Op::ReserveElement, Some(exit)) => self.reserve_element(operands[0], exit),
            (Op::Poll, Some(exit)) => {
                asm!(self.out; cmp rsp, QWORD [rip + 0]);
                self.out.refer_to(POLL_LIMIT.as_ptr() as usize);
                self.out.jump_if(Flag::BELOW, exit);
            }
            (Op::Leaf(leaf), _) => {
                let (words, floats) = if ty == Ty::F64 { (&[][..], &operands[..]) } else { (&operands[..], &[][..]) };
                self.call_leaf(leaf.function, words, floats, self.placement.survivors);
                self.out.load(result, Operand::Register(if ty == Ty::F64 { FLOAT_SCRATCH } else { RAX }));
            }
            (Op::Call(callee, on_failure), _) => self.call(node, callee, on_failure, result, &operands),
            _ => unreachable!("{op:?} is not an instruction, or lacks its exit"),
        }
    }
}
