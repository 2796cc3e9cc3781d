//! Removes what is not needed: decided branches, unreachable blocks, aliases and unused nodes.

use super::fold;
use crate::bits::BitSet;
use crate::ir::{BlockId, End, Graph, Op, Ref};

fn remove_edge(graph: &mut Graph, from: BlockId, to: BlockId) {
    if let Some(at) = graph[to].predecessors.iter().position(|block| *block == from) {
        graph[to].predecessors.remove(at);
        graph[to].phis.clone().into_iter().for_each(|phi| _ = graph[phi].args.remove(at));
    }
}

/// Turns each branch whose answer is known into a jump, and says whether there was any.
pub fn fold_branches(graph: &mut Graph) -> bool {
    let mut reached = BitSet::new(graph.blocks.len());
    reached.insert(graph.order[0].index());
    let mut has_folded = false;
    for block in graph.order.clone() {
        if !reached.contains(block.index()) {
            let successors = std::mem::replace(&mut graph[block].end, End::Open).successors();
            successors.into_iter().for_each(|successor| remove_edge(graph, block, successor));
            continue;
        }
        if let End::Branch { test, ref args, yes, no } = graph[block].end
            && let Some(answer) = fold::decide(graph, test, args)
        {
            graph[block].end = End::Jump(if answer { yes } else { no });
            has_folded = true;
        }
        graph[block].end.successors().into_iter().for_each(|successor| _ = reached.insert(successor.index()));
    }
    graph.order.retain(|block| reached.contains(block.index()));
    has_folded
}

/// Nothing moves after this, so uses no longer need to go through the checks that they rely on.
pub fn strip_aliases(graph: &mut Graph) {
    let roots: Vec<_> = (0..graph.nodes.len() as u32).map(|node| graph.root(Ref(node))).collect();
    for node in (0..roots.len() as u32).map(Ref) {
        // The back end leaves out the part of a test that the operand's type makes needless.
        let test = match graph[node].op {
            Op::Guard(..) | Op::Answer(..) | Op::Barrier => graph[node].args.last().map(|arg| graph[*arg].ty),
            _ => None,
        };
        graph[node].operand_type = test;
    }
    for block in 0..graph.blocks.len() {
        graph.blocks[block].tested_type = graph.blocks[block].end.args().last().map(|arg| graph[*arg].ty);
    }
    graph.map_uses(|node| roots[node.index()]);
}

pub fn remove_dead_nodes(graph: &mut Graph) {
    // An exit boxes floats itself.
    for state in &mut graph.states {
        let boxed = state.values.iter_mut().map(|value| (&graph.nodes[value.index()], value));
        boxed.filter(|(node, _)| node.op == Op::BoxFloat).for_each(|(node, value)| *value = node.args[0]);
    }
    let is_required = |node: &Ref| {
        graph[*node].op.is_required() || (graph[*node].op == Op::UnboxFloat && graph[*node].exit.is_some())
    };
    let mut pending = Vec::new();
    for block in graph.order.iter().map(|block| &graph[*block]) {
        pending.extend(block.nodes.iter().copied().filter(is_required));
        pending.extend(block.end.args().iter().chain(graph.exit_values(block.end.exit())));
    }
    let (mut live, mut live_states) = (BitSet::new(graph.nodes.len()), BitSet::new(graph.states.len()));
    while let Some(node) = pending.pop() {
        if live.insert(node.index()) {
            let exit = graph[node].exit.filter(|exit| live_states.insert(exit.state as usize));
            pending.extend(graph[node].args.iter().chain(graph.exit_values(exit)));
        }
    }
    for block in &mut graph.blocks {
        block.phis.retain(|phi| live.contains(phi.index()));
        block.nodes.retain(|node| live.contains(node.index()));
    }
}
