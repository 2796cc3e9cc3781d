//! Passes about phis: which are needed, what types they have, and which can hold an unboxed float.

use balas_vm::compiled::UNBOXED_NIL;

use super::{Replacements, fold};
use crate::bits::BitSet;
use crate::ir::{BlockId, Graph, Hoisting, Op, Operands, Ref, Test, Ty};

fn all_phis(graph: &Graph) -> Vec<(BlockId, Ref)> {
    graph.order.iter().flat_map(|block| graph[*block].phis.iter().map(|phi| (*block, *phi))).collect()
}

/// Removes the phis that merge only one value with themselves.
pub fn remove_trivial(graph: &mut Graph) {
    loop {
        let mut replacements = Replacements::default();
        for (_, phi) in all_phis(graph).into_iter().rev() {
            let args = graph[phi].args.iter().map(|arg| replacements.resolve(*arg));
            let others: Operands = args.filter(|arg| replacements.resolve(graph.root(*arg)) != phi).collect();
            graph.common_alias(others.iter().copied()).into_iter().for_each(|only| replacements.insert(phi, only));
        }
        if !replacements.apply(graph) {
            return;
        }
    }
}

/// The type that a phi or an alias has, given those of its operands.
pub fn derived_type(graph: &Graph, node: Ref) -> Option<Ty> {
    let args = &graph[node].args;
    match graph[node].op {
        Op::Phi => Some(args.iter().fold(Ty::NOTHING, |ty, arg| ty.join(graph[*arg].ty))),
        Op::Guard(test, answer) | Op::Refine(test, answer) => Some(test.narrow(graph[args[0]].ty, answer)),
        _ => None,
    }
}

/// Gives each phi the least type that covers its operands.
pub fn infer_types(graph: &mut Graph) {
    let nodes = graph.order.iter().flat_map(|block| graph[*block].phis.iter().chain(&graph[*block].nodes));
    let derived: Vec<_> = nodes.copied().filter(|node| derived_type(graph, *node).is_some()).collect();
    derived.iter().for_each(|node| graph[*node].ty = Ty::NOTHING);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for node in &derived {
            let ty = graph[*node].ty.join(derived_type(graph, *node).unwrap_or(Ty::NOTHING));
            has_changed |= std::mem::replace(&mut graph[*node].ty, ty) != ty;
        }
    }
}

/// Where a loop keeps a number in a variable whose first value is unknown, checks that value before the loop.
/// Says whether it has added any check.
pub fn check_loop_entries(graph: &mut Graph) -> bool {
    let mut demanded = vec![None; graph.nodes.len()];
    for node in graph.order.iter().flat_map(|block| &graph[*block].nodes) {
        let kind = match graph[*node].op {
            Op::Guard(Test::Is(Ty::FIXNUM), true) => Ty::FIXNUM,
            Op::UnboxFloat if graph[*node].exit.is_some() => Ty::FLOAT,
            _ => continue,
        };
        demanded[graph.root(graph[*node].args[0]).index()] = Some(kind);
    }
    let mut has_added = false;
    // From the last to the first, so that what an inner loop demands of a phi is passed on to the outer one.
    for (block, phi) in all_phis(graph).into_iter().rev() {
        let Some(kind) = demanded[phi.index()] else { continue };
        let args = graph[phi].args.clone();
        args.iter().for_each(|arg| demanded[graph.root(*arg).index()] = Some(kind));
        let Some(head) = graph[block].loop_head.filter(|head| head.hoisting != Hoisting::Never) else { continue };
        let keeps_kind = |arg: &Ref| graph[*arg].ty.is(kind) || graph[graph.root(*arg)].op == Op::Phi;
        if fold::decide(graph, Test::Is(kind), &args[..1]).is_some() || !args[1..].iter().all(keeps_kind) {
            continue;
        }
        let (before, exit) = (graph[block].predecessors[0], Some(head.entry));
        graph[phi].args[0] = if kind == Ty::FIXNUM {
            graph.append(before, Op::Guard(Test::Is(kind), true), &args[..1], kind, exit)
        } else {
            let raw = graph.append(before, Op::UnboxFloat, &args[..1], Ty::F64, exit);
            graph.append(before, Op::BoxFloat, &[raw], kind, None)
        };
        has_added = true;
    }
    has_added
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Floats {
    /// Phis that are always Floats, and that some path would have to box.
    Plain,
    /// Phis that may also be nil, and that only states use: locals that a loop assigns before it reads them.
    OnlyInStates,
}

/// Says whether it has unboxed any phi.
pub fn unbox_floats(graph: &mut Graph, which: Floats) -> bool {
    let allowed = if which == Floats::Plain { Ty::FLOAT } else { Ty::FLOAT.join(Ty::NIL) };
    let mut phis = all_phis(graph);
    phis.retain(|(_, phi)| graph[*phi].ty.is(allowed) && graph[*phi].ty.may_be(Ty::FLOAT));
    let mut chosen = BitSet::new(graph.nodes.len());
    let is_boxed = |chosen: &BitSet, arg: &Ref| {
        graph[graph.root(*arg)].op == Op::BoxFloat || chosen.contains(graph.root(*arg).index())
    };
    while let Some((_, phi)) = phis
        .iter()
        .find(|(_, phi)| !chosen.contains(phi.index()) && graph[*phi].args.iter().any(|arg| is_boxed(&chosen, arg)))
    {
        chosen.insert(phi.index());
    }
    if which == Floats::OnlyInStates {
        keep_unused(graph, &mut chosen);
    }
    phis.retain(|(_, phi)| chosen.contains(phi.index()));

    // Each old phi turns into the boxing of a new one.
    let mut unboxed = Vec::new();
    for (block, phi) in &phis {
        let raw = graph.new_node(Op::Phi, &[], Ty::F64, None);
        graph[*block].phis.iter_mut().filter(|old| **old == *phi).for_each(|old| *old = raw);
        graph[*block].nodes.insert(0, *phi);
        graph[*phi].op = Op::BoxFloat;
        unboxed.push((*block, raw, std::mem::replace(&mut graph[*phi].args, [raw][..].into())));
    }
    for (block, raw, args) in unboxed {
        for (arg, from) in args.into_iter().zip(graph[block].predecessors.clone()) {
            let known = match graph[arg].ty {
                Ty::NIL => Some(graph.float(f64::from_bits(UNBOXED_NIL))),
                _ => fold::simplify(graph, Op::UnboxFloat, &[arg]),
            };
            let input = known.unwrap_or_else(|| graph.append(from, Op::UnboxFloat, &[arg], Ty::F64, None));
            graph[raw].args.push(input);
        }
    }
    !phis.is_empty()
}

/// Narrows `chosen` to the phis that no instruction uses, and whose operands are boxings, constants or such phis.
fn keep_unused(graph: &Graph, chosen: &mut BitSet) {
    for block in graph.order.iter().map(|block| &graph[*block]) {
        let used = block.nodes.iter().flat_map(|node| &graph[*node].args).chain(block.end.args());
        used.for_each(|used| chosen.remove(used.index()));
    }
    let (phis, mut before) = (all_phis(graph), None);
    while before.replace(chosen.clone()).is_none_or(|before| before != *chosen) {
        for (_, phi) in &phis {
            let is_free =
                |arg: &Ref| chosen.contains(arg.index()) || matches!(graph[*arg].op, Op::BoxFloat | Op::Constant(_));
            if !chosen.contains(phi.index()) || !graph[*phi].args.iter().all(is_free) {
                graph[*phi].args.iter().chain([phi]).for_each(|node| chosen.remove(node.index()));
            }
        }
    }
}
