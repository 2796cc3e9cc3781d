//! Dominators and loops.

use crate::bits::BitSet;
use crate::ir::{BlockId, Graph, Regions};

pub struct Loop {
    pub head: BlockId,
    pub parent: Option<usize>,
    pub blocks: BitSet,
    pub writes: Regions,
}

pub struct Flow {
    /// Each block's index in the graph's order.
    pub rank: Vec<usize>,
    dominator: Vec<BlockId>,
    /// An outer loop comes before those inside it.
    pub loops: Vec<Loop>,
    /// Each block's innermost loop.
    pub loop_of: Vec<Option<usize>>,
}

impl Flow {
    /// `None` if some loop can be entered other than through its head.
    pub fn of(graph: &Graph) -> Option<Self> {
        let count = graph.blocks.len();
        let mut flow = Self {
            rank: vec![usize::MAX; count],
            dominator: vec![graph.order[0]; count],
            loops: Vec::new(),
            loop_of: vec![None; count],
        };
        graph.order.iter().enumerate().for_each(|(rank, block)| flow.rank[block.index()] = rank);
        for block in &graph.order[1..] {
            let forward = graph[*block].predecessors.iter().copied().filter(|from| !flow.is_back_edge(*from, *block));
            flow.dominator[block.index()] = forward.reduce(|a, b| flow.common_dominator(a, b))?;
        }
        for head in &graph.order {
            let mut pending: Vec<_> = flow.latches(graph, *head).collect();
            if pending.is_empty() {
                continue;
            }
            if !pending.iter().all(|latch| flow.dominates(*head, *latch)) {
                return None;
            }
            let mut blocks = BitSet::new(count);
            blocks.insert(head.index());
            while let Some(block) = pending.pop() {
                if blocks.insert(block.index()) {
                    pending.extend(&graph[block].predecessors);
                }
            }
            let nodes = blocks.iter().flat_map(|block| &graph.blocks[block].nodes);
            let writes = nodes.fold(Regions::NONE, |writes, node| writes.with(graph[*node].op.writes()));
            let parent = flow.loop_of[head.index()];
            blocks.iter().for_each(|block| flow.loop_of[block] = Some(flow.loops.len()));
            flow.loops.push(Loop { head: *head, parent, blocks, writes });
        }
        Some(flow)
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.rank[from.index()] >= self.rank[to.index()]
    }

    /// The blocks that jump back to `head`.
    pub fn latches(&self, graph: &Graph, head: BlockId) -> impl Iterator<Item = BlockId> {
        graph[head].predecessors.iter().copied().filter(move |from| self.is_back_edge(*from, head))
    }

    /// The loop that `block` is the head of.
    pub fn loop_at(&self, block: BlockId) -> Option<&Loop> {
        self.loop_of[block.index()].map(|index| &self.loops[index]).filter(|found| found.head == block)
    }

    /// Whether every complete turn of the loop passes through `block`.
    pub fn is_on_every_turn(&self, graph: &Graph, block: BlockId, of: &Loop) -> bool {
        self.latches(graph, of.head).all(|latch| self.dominates(block, latch))
    }

    fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let later = if self.rank[a.index()] > self.rank[b.index()] { &mut a } else { &mut b };
            *later = self.dominator[later.index()];
        }
        a
    }

    pub fn dominates(&self, earlier: BlockId, mut later: BlockId) -> bool {
        while self.rank[later.index()] > self.rank[earlier.index()] {
            later = self.dominator[later.index()];
        }
        later == earlier
    }
}
