//! Register allocation, in one forward walk that evicts the value whose next use is farthest.
//!
//! Invariant: a value that is ever out of a register while live is stored to its slot where it is defined, so eviction
//! costs no code. The back end can take any operand from a slot, so every choice here is only a matter of speed.
//! No register survives a real call. This module knows no CPU beyond the lists in [`Machine`].

mod liveness;

use smallvec::SmallVec;

pub use self::liveness::phi_inputs;
use self::liveness::{Liveness, needed_at_end, needed_by};
use crate::bits::BitSet;
use crate::ir::{BlockId, Graph, Input, Op, Ref, Ty};
use crate::passes::Flow;

pub const REGISTER_COUNT: usize = 32;

/// What each register holds.
pub type Registers = [Ref; REGISTER_COUNT];

const EMPTY: Registers = [Ref::NONE; REGISTER_COUNT];

/// Registers that a loop leaves free for its temporaries.
const SPARE: usize = 2;

pub struct Machine {
    /// In order of preference.
    pub words: &'static [u8],
    pub floats: &'static [u8],
    /// The register that an input arrives in, if it is one of the above.
    pub input_register: fn(Input) -> Option<u8>,
}

#[derive(Clone)]
pub struct Placement {
    /// Loads from slots that come first.
    pub reloads: SmallVec<[(Ref, u8); 2]>,
    /// After those loads, and before the instruction.
    pub registers: Registers,
    /// The registers whose values outlive the instruction, as bits.
    pub survivors: u32,
    /// It may hold an operand, so the back end writes it last.
    pub result: Option<u8>,
}

pub struct Allocation {
    /// For each block: one for each node, then one for its end.
    pub placements: Vec<Vec<Placement>>,
    pub at_start: Vec<Registers>,
    pub slots: Vec<Option<u32>>,
    pub slot_count: u32,
}

pub fn register_of(registers: &Registers, value: Ref) -> Option<u8> {
    registers.iter().position(|held| *held == value).map(|register| register as u8)
}

struct Allocator<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    machine: &'a Machine,
    liveness: Liveness,
    registers: Registers,
    at_start: Vec<Registers>,
    at_end: Vec<Registers>,
    spilled: BitSet,
    /// The register that a value had last, which it should get again.
    home: Vec<Option<u8>>,
    /// The phi that a value flows into.
    feeds: Vec<Ref>,
    block: BlockId,
    position: u32,
}

pub fn allocate(graph: &Graph, flow: &Flow, machine: &Machine) -> Allocation {
    let mut allocator = Allocator {
        graph,
        flow,
        machine,
        liveness: Liveness::of(graph, flow),
        registers: EMPTY,
        at_start: vec![EMPTY; graph.blocks.len()],
        at_end: vec![EMPTY; graph.blocks.len()],
        spilled: BitSet::new(graph.nodes.len()),
        home: vec![None; graph.nodes.len()],
        feeds: vec![Ref::NONE; graph.nodes.len()],
        block: graph.order[0],
        position: 0,
    };
    graph
        .order
        .iter()
        .flat_map(|block| phi_inputs(graph, *block))
        .for_each(|(phi, input)| allocator.feeds[input.index()] = phi);
    let (mut placements, mut last_use) = (vec![Vec::new(); graph.blocks.len()], vec![0; graph.nodes.len()]);
    let mut extents: Vec<_> = allocator.liveness.defined_at.iter().map(|at| (*at, *at)).collect();
    for block in &graph.order {
        placements[block.index()] = allocator.allocate_block(*block, &mut last_use, &mut extents);
    }
    let (slots, slot_count) = assign_slots(&allocator.spilled, &extents);
    Allocation { placements, at_start: allocator.at_start, slots, slot_count }
}

/// Values whose extents do not overlap share a slot.
fn assign_slots(spilled: &BitSet, extents: &[(u32, u32)]) -> (Vec<Option<u32>>, u32) {
    let mut values: Vec<_> = spilled.iter().collect();
    values.sort_by_key(|value| extents[*value].0);
    let (mut slots, mut busy_until) = (vec![None; extents.len()], Vec::new());
    for value in values {
        let (start, end) = extents[value];
        let slot = busy_until.iter().position(|until| *until < start).unwrap_or(busy_until.len());
        busy_until.resize(busy_until.len().max(slot + 1), 0);
        (busy_until[slot], slots[value]) = (end, Some(slot as u32));
    }
    (slots, busy_until.len() as u32)
}

impl Allocator<'_> {
    fn bank(&self, value: Ref) -> &'static [u8] {
        if self.graph[value].ty == Ty::F64 { self.machine.floats } else { self.machine.words }
    }

    fn is_free(&self, register: u8) -> bool {
        self.registers[usize::from(register)] == Ref::NONE
    }

    fn distance(&self, value: Ref, from: u32) -> u32 {
        self.liveness.distance(self.flow, value, from, self.flow.loop_of[self.block.index()])
    }

    fn assign(&mut self, value: Ref, register: u8) {
        let evicted = std::mem::replace(&mut self.registers[usize::from(register)], value);
        if evicted != Ref::NONE {
            self.spilled.insert(evicted.index());
        }
        self.home[value.index()] = Some(register);
    }

    /// A free register, by preference one that saves a move later.
    fn free_register(&self, value: Ref, hint: Option<u8>) -> Option<u8> {
        let bank = self.bank(value);
        let fed = self.home.get(self.feeds[value.index()].index()).copied().flatten();
        let head =
            self.flow.loop_of[self.block.index()].map(|index| &self.at_start[self.flow.loops[index].head.index()]);
        let unclaimed =
            bank.iter().copied().filter(|register| head.is_none_or(|head| head[usize::from(*register)] == Ref::NONE));
        let wishes =
            [self.home[value.index()], fed, hint].into_iter().flatten().filter(|register| bank.contains(register));
        wishes.chain(unclaimed).chain(bank.iter().copied()).find(|register| self.is_free(*register))
    }

    /// The occupied register whose value is needed last, and how far off that is.
    fn victim(&self, value: Ref, from: u32) -> (u32, u8) {
        let occupants = self
            .bank(value)
            .iter()
            .map(|register| (self.distance(self.registers[usize::from(*register)], from), *register));
        occupants.max().unwrap_or_default()
    }

    /// Brings operands back from their slots, unless that would evict something that is needed sooner.
    fn reload(&mut self, args: &[Ref]) -> SmallVec<[(Ref, u8); 2]> {
        let mut reloads = SmallVec::new();
        for arg in args.iter().copied().filter(|arg| self.graph.is_computed(*arg)) {
            let again = self.distance(arg, self.position + 1);
            if register_of(&self.registers, arg).is_some() || again == u32::MAX {
                continue;
            }
            let evict = || {
                Some(self.victim(arg, self.position))
                    .filter(|(distance, _)| *distance > again + 1)
                    .map(|(_, register)| register)
            };
            if let Some(register) = self.free_register(arg, None).or_else(evict) {
                self.assign(arg, register);
                reloads.push((arg, register));
            }
        }
        reloads
    }

    fn allocate_block(&mut self, block: BlockId, last_use: &mut [u32], extents: &mut [(u32, u32)]) -> Vec<Placement> {
        let (graph, span) = (self.graph, self.liveness.spans[block.index()].clone());
        (self.block, self.position) = (block, span.start);
        self.start_block();
        self.at_start[block.index()] = self.registers;
        let (live_in, phis) = (&self.liveness.live_in[block.index()], &graph[block].phis);
        for value in live_in.iter().chain(phis.iter().map(|phi| phi.index())) {
            if register_of(&self.registers, Ref(value as u32)).is_none() {
                self.spilled.insert(value);
            }
        }

        let mut needed_until = |value: usize, position: u32| {
            last_use[value] = position;
            extents[value] = (extents[value].0.min(position), extents[value].1.max(position));
        };
        for (node, position) in graph[block].nodes.iter().zip(span.start + 1..) {
            needed_by(graph, *node).for_each(|value| needed_until(value.index(), position));
        }
        needed_at_end(graph, block).for_each(|value| needed_until(value.index(), span.end - 1));
        self.liveness.live_out[block.index()].iter().for_each(|value| needed_until(value, span.end));
        // The jump at the end writes the slots of the next block's phis.
        for (phi, _) in phi_inputs(graph, block) {
            extents[phi.index()] = (extents[phi.index()].0.min(span.end - 1), extents[phi.index()].1.max(span.end));
        }
        let mut placements = Vec::with_capacity(graph[block].nodes.len() + 1);
        for node in &graph[block].nodes {
            self.position += 1;
            placements.push(self.place(*node, last_use));
        }
        self.position += 1;
        let reloads = self.reload(graph[block].end.args());
        placements.push(Placement { reloads, registers: self.registers, survivors: 0, result: None });
        self.at_end[block.index()] = self.registers;
        placements
    }

    fn place(&mut self, node: Ref, last_use: &[u32]) -> Placement {
        let crate::ir::Node { op, args, ty, exit, .. } = &self.graph[node];
        let takes_any_place = matches!(op, Op::Call(..) | Op::Leaf(_) | Op::Allocate { .. });
        let reloads = if takes_any_place { SmallVec::new() } else { self.reload(args) };
        let registers = self.registers;
        let hint = args.first().and_then(|first| register_of(&registers, *first));
        let mut survivors = 0;
        for (register, held) in self.registers.iter_mut().enumerate().filter(|(_, held)| **held != Ref::NONE) {
            let is_needed_later =
                last_use[held.index()] > self.position || self.liveness.defined_at[held.index()] >= self.position;
            if matches!(op, Op::Call(..)) && (is_needed_later || self.graph.exit_values(*exit).contains(held)) {
                self.spilled.insert(held.index());
            }
            if is_needed_later && !matches!(op, Op::Call(..)) { survivors |= 1 << register } else { *held = Ref::NONE }
        }
        let has_result = *ty != Ty::NOTHING && !op.is_alias() && last_use[node.index()] > self.position;
        let result = match op {
            Op::Input(input) if (self.machine.input_register)(*input).is_some() => None,
            // An unboxing that only checks still needs somewhere to write.
            _ if has_result || matches!(op, Op::UnboxFloat) => {
                let register = self.free_register(node, hint).unwrap_or_else(|| self.victim(node, self.position + 1).1);
                self.assign(node, register);
                Some(register)
            }
            _ => None,
        };
        Placement { reloads, registers, survivors, result }
    }

    fn start_block(&mut self) {
        let (graph, block) = (self.graph, self.block);
        let live_in = &self.liveness.live_in[block.index()];
        let kept = |from: BlockId| {
            self.at_end[from.index()]
                .map(|held| if held != Ref::NONE && live_in.contains(held.index()) { held } else { Ref::NONE })
        };
        let earlier = graph[block].predecessors.iter().copied().filter(|from| !self.flow.is_back_edge(*from, block));
        // The path that has kept most is the one that made no call, and so probably the fast one.
        let Some(from) = earlier.rev().max_by_key(|from| kept(*from).iter().filter(|held| **held != Ref::NONE).count())
        else {
            for node in &graph[block].nodes {
                if let Op::Input(input) = graph[*node].op {
                    (self.machine.input_register)(input).into_iter().for_each(|register| self.assign(*node, register));
                }
            }
            return;
        };
        self.registers = kept(from);
        let inputs: SmallVec<[_; 8]> =
            phi_inputs(graph, from).map(|(phi, input)| (phi, register_of(&self.at_end[from.index()], input))).collect();
        let mut wanted: Vec<_> = match self.flow.loop_at(block) {
            Some(_) => self.wanted_in_loop(),
            None => graph[block].phis.iter().copied().filter(|phi| self.liveness.is_used(*phi)).collect(),
        };
        let hint = |value: Ref| inputs.iter().find(|(phi, _)| *phi == value).and_then(|(_, register)| *register);
        wanted.sort_by_key(|value| hint(*value).is_none());
        for value in wanted {
            let hint = hint(value).filter(|register| self.is_free(*register));
            if register_of(&self.registers, value).is_none()
                && let Some(register) = hint.or_else(|| self.free_register(value, None))
            {
                self.assign(value, register);
            }
        }
    }

    /// Chooses the values that a loop keeps in registers, and evicts the others.
    fn wanted_in_loop(&mut self) -> Vec<Ref> {
        let (graph, liveness, index) = (self.graph, &self.liveness, self.flow.loop_of[self.block.index()].unwrap_or(0));
        let around = &self.flow.loops[index];
        let certain = around
            .blocks
            .iter()
            .map(|block| BlockId(block as u32))
            .filter(|block| self.flow.is_on_every_turn(graph, *block, around));
        let calls =
            certain.flat_map(|block| &graph[block].nodes).filter(|node| matches!(graph[**node].op, Op::Call(..)));
        let mut span = liveness.loop_spans[index].clone();
        span.end = calls.map(|call| liveness.defined_at[call.index()]).min().unwrap_or(span.end);

        let values = liveness.live_in[self.block.index()].iter().map(|value| Ref(value as u32));
        let values = graph[self.block].phis.iter().copied().chain(values);
        let mut wanted: Vec<_> =
            values.filter_map(|value| Some((liveness.first_use_in(value, span.clone())?, value))).collect();
        // A phi that loses its register costs a store as well as a load on every turn.
        wanted.sort_by_key(|(first_use, value)| (!graph[self.block].phis.contains(value), *first_use));
        let mut room = [self.machine.words.len() - SPARE, self.machine.floats.len() - SPARE];
        wanted.retain(|(_, value)| {
            let room = &mut room[usize::from(graph[*value].ty == Ty::F64)];
            room.checked_sub(1).map(|left| *room = left).is_some()
        });
        let wanted: Vec<_> = wanted.into_iter().map(|(_, value)| value).collect();
        self.registers.iter_mut().filter(|held| !wanted.contains(held)).for_each(|held| *held = Ref::NONE);
        wanted
    }
}
