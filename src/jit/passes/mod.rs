//! The optimizer: a fixed sequence of passes over the graph.

mod flow;
pub mod fold;
mod numbering;
mod phis;
mod prune;

pub use flow::Flow;

use crate::ir::{Graph, Ref, verify};

/// Nodes that others stand in for.
#[derive(Default)]
struct Replacements(Vec<Ref>);

impl Replacements {
    fn insert(&mut self, old: Ref, new: Ref) {
        self.0.resize(self.0.len().max(old.index() + 1), Ref::NONE);
        self.0[old.index()] = new;
    }

    fn resolve(&self, mut node: Ref) -> Ref {
        while let Some(next) = self.0.get(node.index()).filter(|next| **next != Ref::NONE) {
            node = *next;
        }
        node
    }

    /// Rewrites all uses, and takes the replaced nodes out of their blocks. Says whether there were any.
    fn apply(self, graph: &mut Graph) -> bool {
        if !self.0.is_empty() {
            graph.map_uses(|node| self.resolve(node));
            for block in &mut graph.blocks {
                block.phis.retain(|phi| self.resolve(*phi) == *phi);
                block.nodes.retain(|node| self.resolve(*node) == *node);
            }
        }
        !self.0.is_empty()
    }
}

fn check(graph: &Graph, after: &str) {
    if cfg!(debug_assertions)
        && let Err(fault) = verify(graph)
    {
        panic!("after {after}: {fault}\n{graph}");
    }
}

/// Returns the final control flow, or `None` for a graph that the back end cannot take.
pub fn optimize(graph: &mut Graph) -> Option<Flow> {
    Flow::of(graph)?;
    check(graph, "building");
    phis::remove_trivial(graph);
    phis::infer_types(graph);
    if phis::check_loop_entries(graph) {
        phis::infer_types(graph);
    }
    while prune::fold_branches(graph) {
        phis::remove_trivial(graph);
        phis::infer_types(graph);
    }
    check(graph, "typing");
    phis::unbox_floats(graph, phis::Floats::Plain);
    numbering::number_values(graph, &Flow::of(graph)?);
    check(graph, "numbering");
    prune::fold_branches(graph);
    prune::strip_aliases(graph);
    phis::remove_trivial(graph);
    prune::remove_allocations(graph);
    prune::remove_dead_nodes(graph);
    if phis::unbox_floats(graph, phis::Floats::OnlyInStates) {
        prune::remove_dead_nodes(graph);
    }
    check(graph, "pruning");
    Flow::of(graph)
}
