//! Checks the invariants of the IR. A debug build runs it after every pass.

use super::{BlockId, End, Graph, Op, Ref, Ty};
use crate::passes::Flow;

/// Describes the first broken invariant.
pub fn verify(graph: &Graph) -> Result<(), String> {
    let flow = Flow::of(graph).ok_or("a loop has two entries")?;
    let mut places = vec![None; graph.nodes.len()];
    for id in &graph.order {
        let block = &graph[*id];
        block.phis.iter().chain(&block.nodes).enumerate().for_each(|(at, node)| places[node.index()] = Some((*id, at)));
    }
    let check_use = |used: Ref, block: BlockId, at: usize| match places.get(used.index()) {
        Some(Some((home, defined_at))) if flow.dominates(*home, block) && (*home != block || *defined_at < at) => {
            Ok(())
        }
        Some(None) if !graph.is_computed(used) => Ok(()),
        _ => Err(format!("v{} is not available in b{}", used.0, block.0)),
    };
    for id in &graph.order {
        let block = &graph[*id];
        for phi in &block.phis {
            let node = &graph[*phi];
            let is_alike = |arg: &Ref| (graph[*arg].ty == Ty::F64) == (node.ty == Ty::F64);
            if node.args.len() != block.predecessors.len() || !node.args.iter().all(is_alike) {
                return Err(format!("v{} does not fit its predecessors", phi.0));
            }
            node.args.iter().zip(&block.predecessors).try_for_each(|(arg, from)| check_use(*arg, *from, usize::MAX))?;
        }
        for (at, node) in block.nodes.iter().enumerate() {
            let (args, exit) = (&graph[*node].args, graph[*node].exit);
            args.iter()
                .chain(graph.exit_values(exit))
                .try_for_each(|arg| check_use(*arg, *id, block.phis.len() + at))?;
            // The object for a jump holds one, and is itself never allocated.
            let is_allocation = matches!(graph[*node].op, Op::Allocate { .. });
            if !is_allocation && args.iter().any(|arg| matches!(graph[*arg].op, Op::VirtualBlock { .. })) {
                return Err(format!("v{} uses a block that was not allocated", node.0));
            }
        }
        let used_at_end = block.end.args().iter().chain(graph.exit_values(block.end.exit()));
        used_at_end.into_iter().try_for_each(|arg| check_use(*arg, *id, usize::MAX))?;
        match block.end {
            End::Open => return Err(format!("b{} has no end", id.0)),
            End::Branch { yes, no, .. } if graph[yes].predecessors.len() + graph[no].predecessors.len() != 2 => {
                return Err(format!("b{} has a critical edge", id.0));
            }
            _ => {}
        }
    }
    Ok(())
}
