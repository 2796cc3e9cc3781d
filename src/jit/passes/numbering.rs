//! Value numbering, load and guard elimination, and hoisting out of loops, in one walk.
//!
//! Each region of memory has a version, which changes at a write, at a merge of different versions, and at the head of
//! a loop that writes it. Two nodes are equal if their operations, operands and the versions that they read are.

use balas_vm::heap::Map;
use smallvec::SmallVec;

use super::{Flow, Replacements, fold, phis};
use crate::ir::{BlockId, Graph, Hoisting, Op, Operands, Ref, Regions, Ty};

type Versions = [u32; 64];
/// An operation, its operands, and the version of the memory that it reads.
type Key = (Op, Operands, u32);

struct Numbering<'a> {
    graph: &'a mut Graph,
    flow: &'a Flow,
    replacements: Replacements,
    /// The nodes known to compute something, each with the block from which it is known.
    known: Map<Key, SmallVec<[(Ref, BlockId); 1]>>,
    homes: Vec<Option<BlockId>>,
    versions: Versions,
    last_version: u32,
}

pub fn number_values(graph: &mut Graph, flow: &Flow) {
    let (homes, mut at_ends) = (vec![None; graph.nodes.len()], vec![[0; 64]; graph.blocks.len()]);
    let (replacements, known) = (Replacements::default(), Map::default());
    let mut numbering = Numbering { graph, flow, replacements, known, homes, versions: [0; 64], last_version: 0 };
    for block in numbering.graph.order.clone() {
        numbering.enter(block, &at_ends);
        for node in std::mem::take(&mut numbering.graph[block].nodes) {
            numbering.visit(node, block);
        }
        at_ends[block.index()] = numbering.versions;
    }
    numbering.replacements.apply(graph);
}

impl Numbering<'_> {
    fn overwrite(&mut self, regions: Regions) {
        self.last_version += 1;
        regions.bits().for_each(|region| self.versions[region] = self.last_version);
    }

    fn enter(&mut self, block: BlockId, at_ends: &[Versions]) {
        self.graph[block].phis.iter().for_each(|phi| self.homes[phi.index()] = Some(block));
        let earlier = self.graph[block].predecessors.iter().filter(|from| !self.flow.is_back_edge(**from, block));
        let mut incoming = earlier.map(|from| &at_ends[from.index()]);
        self.versions = incoming.next().copied().unwrap_or([0; 64]);
        let differences = incoming.flat_map(|other| (0..64).filter(|region| other[*region] != self.versions[*region]));
        let differing = Regions(differences.fold(0, |bits, region| bits | 1 << region));
        self.overwrite(self.flow.loop_at(block).map_or(differing, |found| found.writes.with(differing)));
    }

    /// What a result is does not depend on the checks in front of it; but a check's own operand stays as it is, so
    /// that whatever relies on the check keeps relying on the earlier ones too. So does that of an untagged
    /// index, which is all that keeps a load of a byte behind its bounds check.
    fn key(&self, op: Op, args: &[Ref], reads: Regions) -> Key {
        let kept = usize::from(matches!(op, Op::Guard(..) | Op::Untag));
        let args = args.iter().enumerate().map(|(at, arg)| if at < kept { *arg } else { self.graph.root(*arg) });
        (op, args.collect(), reads.bits().map(|region| self.versions[region]).max().unwrap_or(0))
    }

    fn visit(&mut self, node: Ref, block: BlockId) {
        let args: Operands = self.graph[node].args.iter().map(|arg| self.replacements.resolve(*arg)).collect();
        self.graph[node].args.clone_from(&args);
        self.graph[node].ty = phis::derived_type(self.graph, node).unwrap_or(self.graph[node].ty);
        let op = self.graph[node].op;
        if let Some(equal) = fold::simplify(self.graph, op, &args) {
            return self.replacements.insert(node, equal);
        }
        let mut home = block;
        match (op, op.reads()) {
            (Op::Barrier, _) if !self.graph[args[1]].ty.may_be(Ty::HEAP) => return,
            (_, Some(reads)) => {
                if op == Op::UnboxFloat && self.graph[args[0]].ty.is(Ty::FLOAT) {
                    self.graph[node].exit = None;
                }
                let key = self.key(op, &args, reads);
                let mut candidates = self.known.get(&key).into_iter().flatten();
                if let Some((equal, _)) = candidates.find(|(_, from)| self.flow.dominates(*from, block)) {
                    return self.replacements.insert(node, *equal);
                }
                home = self.hoist(node, block, reads);
                self.known.entry(key).or_default().push((node, home));
            }
            _ => {}
        }
        self.homes[node.index()] = Some(home);
        self.graph[home].nodes.push(node);
        self.overwrite(op.writes());
        if let (Op::Store(access), Some((value, address))) = (op, args.split_last())
            && access.width == 8
        {
            let key = self.key(Op::Load(access), address, access.region);
            self.known.entry(key).or_default().push((*value, block));
        }
    }

    /// The outermost block in which the node may be computed. A check that moves takes the exit of its new place.
    fn hoist(&mut self, node: Ref, mut block: BlockId, reads: Regions) -> BlockId {
        while let Some(around) = self.flow.loop_of[block.index()].map(|index| &self.flow.loops[index])
            && let Some(head) = self.graph[around.head].loop_head
        {
            let is_inside = |arg: &Ref| {
                self.homes.get(arg.index()).copied().flatten().is_some_and(|home| around.blocks.contains(home.index()))
            };
            let is_certain = || self.flow.is_on_every_turn(self.graph, block, around);
            let may_move = match (self.graph[node].op, self.graph[node].exit, head.hoisting) {
                // Boxing is often needed by states alone, and a helper may rely on more than its operands show.
                (Op::BoxFloat | Op::Answer(..), ..) => is_certain(),
                (Op::Leaf(leaf), ..) => leaf.reads == Some(Regions::NONE) && is_certain(),
                (_, None, _) | (.., Hoisting::All) => true,
                (.., hoisting) => hoisting == Hoisting::Unconditional && is_certain(),
            };
            if !may_move || around.writes.overlaps(reads) || self.graph[node].args.iter().any(is_inside) {
                break;
            }
            self.graph[node].exit = self.graph[node].exit.map(|_| head.entry);
            block = self.graph[around.head].predecessors[0];
        }
        block
    }
}
