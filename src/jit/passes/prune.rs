//! Removes what is not needed: decided branches, unreachable blocks, aliases and unused nodes.

use balas_vm::value::flags;
use balas_vm::{Type, env};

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

/// The nodes that must be computed. Where `spares_objects`, a state needs an allocation's words but not the object.
fn needed_nodes(graph: &Graph, spares_objects: bool) -> BitSet {
    let is_required = |node: &Ref| {
        graph[*node].op.is_required() || (graph[*node].op == Op::UnboxFloat && graph[*node].exit.is_some())
    };
    let (mut pending, mut in_states) = (Vec::new(), Vec::<Ref>::new());
    for block in graph.order.iter().map(|block| &graph[*block]) {
        pending.extend(block.nodes.iter().copied().filter(is_required).chain(block.end.args().iter().copied()));
        in_states.extend(graph.exit_values(block.end.exit()));
    }
    let (mut needed, mut spared) = (BitSet::new(graph.nodes.len()), BitSet::new(graph.nodes.len()));
    let mut seen_states = BitSet::new(graph.states.len());
    while !pending.is_empty() || !in_states.is_empty() {
        while let Some(value) = in_states.pop() {
            if !(spares_objects && can_be_virtual(graph, value)) {
                pending.push(value)
            } else if spared.insert(value.index()) {
                in_states.extend(&graph[value].args)
            }
        }
        while let Some(node) = pending.pop() {
            if needed.insert(node.index()) {
                // The words of a virtual object are in the states that have it.
                pending.extend(graph[node].args.iter().filter(|_| graph.is_computed(node)));
                in_states
                    .extend(graph.exit_values(graph[node].exit.filter(|exit| seen_states.insert(exit.state as usize))));
            }
        }
    }
    needed
}

/// An environment must be real: the runtime writes to it without telling compiled code.
fn can_be_virtual(graph: &Graph, node: Ref) -> bool {
    let is_env = |flags: u64| flags & flags::TYPE == Type::Internal as u64 && flags & env::IS_ENV != 0;
    matches!(graph[node].op, Op::Allocate { .. })
        && graph.bits_of(graph[node].args[0]).is_some_and(|flags| !is_env(flags))
}

/// Leaves the allocations that only states use to the exits, which make them from their words.
pub fn remove_allocations(graph: &mut Graph) {
    let needed = needed_nodes(graph, true);
    for node in (0..graph.nodes.len() as u32).map(Ref).filter(|node| !needed.contains(node.index())) {
        if let (Op::Allocate { class, self_pointer }, true) = (graph[node].op, can_be_virtual(graph, node)) {
            graph[node].op = Op::VirtualObject { class, self_pointer };
        }
    }
    let is_virtual = |node: &Ref| matches!(graph.nodes[node.index()].op, Op::VirtualObject { .. });
    graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|node| !is_virtual(node)));
    for state in &mut graph.states {
        let mut next = 0;
        while let Some(value) = state.values.get(next).copied() {
            if is_virtual(&value) && !state.objects.contains(&value) {
                state.objects.push(value);
                state.values.extend(&graph.nodes[value.index()].args);
            }
            next += 1;
        }
    }
}

pub fn remove_dead_nodes(graph: &mut Graph) {
    // An exit boxes floats itself.
    for state in &mut graph.states {
        let boxed = state.values.iter_mut().map(|value| (&graph.nodes[value.index()], value));
        boxed.filter(|(node, _)| node.op == Op::BoxFloat).for_each(|(node, value)| *value = node.args[0]);
    }
    let live = needed_nodes(graph, false);
    for block in &mut graph.blocks {
        block.phis.retain(|phi| live.contains(phi.index()));
        block.nodes.retain(|node| live.contains(node.index()));
    }
}
