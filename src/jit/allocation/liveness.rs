//! Where each value is live, and how soon an instruction next needs it.

use std::ops::Range;

use smallvec::SmallVec;

use crate::bits::BitSet;
use crate::ir::{BlockId, Graph, Ref};
use crate::passes::Flow;

/// Added to a distance for each loop that must end before the use.
const LOOP_DISTANCE: u32 = 10_000;

pub struct Liveness {
    /// Without the block's own phis.
    pub live_in: Vec<BitSet>,
    /// With the operands of the successors' phis.
    pub live_out: Vec<BitSet>,
    /// The positions of each block: its phis, then its nodes, then its end.
    pub spans: Vec<Range<u32>>,
    pub loop_spans: Vec<Range<u32>>,
    pub defined_at: Vec<u32>,
    /// The positions at which an instruction wants the value in a register. A state is content with any place.
    uses: Vec<SmallVec<[u32; 4]>>,
}

/// The operands that the phis of `from`'s successor take from it.
pub fn phi_inputs(graph: &Graph, from: BlockId) -> impl Iterator<Item = (Ref, Ref)> {
    graph[from].end.successors().into_iter().flat_map(move |to| {
        let at = graph[to].predecessors.iter().position(|block| *block == from).unwrap_or(0);
        graph[to].phis.iter().map(move |phi| (*phi, graph[*phi].args[at]))
    })
}

/// Every computed value that a node reads, through its state too.
pub fn needed_by(graph: &Graph, node: Ref) -> impl Iterator<Item = Ref> {
    graph[node].args.iter().chain(graph.exit_values(graph[node].exit)).copied().filter(|arg| graph.is_computed(*arg))
}

pub fn needed_at_end(graph: &Graph, block: BlockId) -> impl Iterator<Item = Ref> {
    let end = &graph[block].end;
    end.args().iter().chain(graph.exit_values(end.exit())).copied().filter(|arg| graph.is_computed(*arg))
}

impl Liveness {
    pub fn of(graph: &Graph, flow: &Flow) -> Self {
        let empty = vec![BitSet::new(graph.nodes.len()); graph.blocks.len()];
        let mut this = Self {
            live_in: empty.clone(),
            live_out: empty,
            spans: vec![0..0; graph.blocks.len()],
            loop_spans: Vec::new(),
            defined_at: vec![0; graph.nodes.len()],
            uses: vec![SmallVec::new(); graph.nodes.len()],
        };
        this.number(graph, flow);
        for block in graph.order.iter().rev() {
            let mut live = this.live_out[block.index()].clone();
            graph[*block].end.successors().into_iter().for_each(|next| live.add_all(&this.live_in[next.index()]));
            phi_inputs(graph, *block)
                .filter(|(_, input)| graph.is_computed(*input))
                .for_each(|(_, input)| _ = live.insert(input.index()));
            this.live_out[block.index()] = live.clone();
            needed_at_end(graph, *block).for_each(|value| _ = live.insert(value.index()));
            for node in graph[*block].nodes.iter().rev() {
                live.remove(node.index());
                needed_by(graph, *node).for_each(|value| _ = live.insert(value.index()));
            }
            graph[*block].phis.iter().for_each(|phi| live.remove(phi.index()));
            this.live_in[block.index()] = live;
        }
        // In SSA, what is live on entry to a loop is live all through it.
        for around in &flow.loops {
            let live = this.live_in[around.head.index()].clone();
            for block in around.blocks.iter() {
                this.live_in[block].add_all(&live);
                this.live_out[block].add_all(&live);
            }
        }
        this
    }

    fn number(&mut self, graph: &Graph, flow: &Flow) {
        let mut position = 0;
        for id in &graph.order {
            let (block, start) = (&graph[*id], position);
            block.phis.iter().for_each(|phi| self.defined_at[phi.index()] = start);
            for node in &block.nodes {
                position += 1;
                self.defined_at[node.index()] = position;
                graph[*node].args.iter().for_each(|arg| self.uses[arg.index()].push(position));
            }
            block.end.args().iter().for_each(|arg| self.uses[arg.index()].push(position + 1));
            position += 2;
            self.spans[id.index()] = start..position;
        }
        // A phi's operand is wanted in a register only if the phi is.
        for id in graph.order.iter().rev() {
            for (phi, input) in phi_inputs(graph, *id) {
                if self.is_used(phi) {
                    let (uses, at) = (&mut self.uses[input.index()], self.spans[id.index()].end - 1);
                    uses.insert(uses.partition_point(|other| *other < at), at);
                }
            }
        }
        let end_of = |blocks: &BitSet| blocks.iter().map(|block| self.spans[block].end).max().unwrap_or(0);
        self.loop_spans = flow.loops.iter().map(|it| self.spans[it.head.index()].start..end_of(&it.blocks)).collect();
    }

    pub fn is_used(&self, value: Ref) -> bool {
        !self.uses[value.index()].is_empty()
    }

    pub fn first_use_in(&self, value: Ref, span: Range<u32>) -> Option<u32> {
        let uses = &self.uses[value.index()];
        uses.get(uses.partition_point(|at| *at < span.start)).copied().filter(|at| *at < span.end)
    }

    /// How far it is from `position`, in the loop `around`, to the value's next use.
    pub fn distance(&self, flow: &Flow, value: Ref, position: u32, mut around: Option<usize>) -> u32 {
        let mut penalty = 0;
        while let Some(index) = around {
            let span = &self.loop_spans[index];
            if let Some(ahead) = self.first_use_in(value, position..span.end) {
                return penalty + ahead - position;
            }
            if self.defined_at[value.index()] < span.start
                && let Some(next_turn) = self.first_use_in(value, span.clone())
            {
                return penalty + span.end.saturating_sub(position) + next_turn - span.start;
            }
            (around, penalty) = (flow.loops[index].parent, penalty + LOOP_DISTANCE);
        }
        self.first_use_in(value, position..u32::MAX).map_or(u32::MAX, |ahead| penalty + ahead - position)
    }
}
