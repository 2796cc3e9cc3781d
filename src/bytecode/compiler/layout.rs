//! Finishes a body: shortens jumps, drops what cannot run, and turns labels and regions into addresses.

use super::body::{Body, Instruction, RegionId};
use crate::{Code, Handler, HandlerKind, Op, Pc};

impl Body<'_> {
    pub(super) fn lay_out(mut self) -> Code {
        self.resolve_jumps();
        let kept = self.needed_instructions();
        let mut addresses = Vec::with_capacity(kept.len());
        let mut count = 0;
        for &keep in &kept {
            addresses.push(count);
            count += Pc::from(keep);
        }

        let mut regions = Vec::with_capacity(count as usize);
        self.code.ops.reserve_exact(count as usize);
        self.code.node_ids.reserve_exact(count as usize);
        self.code.lines.reserve_exact(count as usize);
        for (instruction, _) in self.instructions.iter().zip(&kept).filter(|(_, keep)| **keep) {
            let Instruction { mut op, line, node_id, region, starts_line } = *instruction;
            if let Some(target) = op.jump_target_mut() {
                *target = addresses[*target as usize];
            } else if let Op::Loop { index } = &mut op {
                *index = self.code.loop_count;
                self.code.loop_count += 1;
            }
            if starts_line {
                self.code.line_starts.push(self.code.ops.len() as Pc);
            }
            self.code.ops.push(op);
            self.code.lines.push(line);
            self.code.node_ids.push(node_id);
            regions.push(region);
        }

        let mut start = 0;
        for run in regions.chunk_by(|a, b| a == b) {
            let end = start + run.len() as Pc;
            for id in self.catchers(run[0]) {
                let region = &self.regions[id];
                let target = addresses[self.labels[region.target.0 as usize] as usize];
                self.code.handlers.push(Handler { kind: region.kind, start, end, target, error: region.error });
            }
            start = end;
        }
        // A program keeps thousands of bodies, most of them small.
        let Code {
            locals, line_starts, handlers, literals, call_sites, ivar_sites, constant_sites, primitives, ..
        } = &mut self.code;
        locals.shrink_to_fit();
        line_starts.shrink_to_fit();
        handlers.shrink_to_fit();
        literals.shrink_to_fit();
        call_sites.shrink_to_fit();
        ivar_sites.shrink_to_fit();
        constant_sites.shrink_to_fit();
        primitives.shrink_to_fit();
        self.code
    }

    /// The regions that can be first to catch a failure in `region`: itself, and an `ensure` behind a `rescue`.
    fn catchers(&self, region: RegionId) -> impl Iterator<Item = usize> + use<> {
        let inner = region.map(|id| &self.regions[id as usize]);
        let outer = inner.filter(|inner| inner.kind == HandlerKind::Rescue).and_then(|inner| inner.outer_ensure);
        region.into_iter().chain(outer).map(|id| id as usize)
    }

    /// Going backwards, a forward jump finds its target already shortened.
    fn resolve_jumps(&mut self) {
        for at in (0..self.instructions.len()).rev() {
            let mut op = self.instructions[at].op;
            let unconditional = matches!(op, Op::Jump { .. });
            let Some(target) = op.jump_target_mut() else { continue };
            *target = self.labels[*target as usize];
            let landing = self.instructions[*target as usize];
            if *target as usize > at && !landing.starts_line {
                match landing.op {
                    Op::Jump { target: next } if unconditional || next > *target => *target = next,
                    Op::Return { .. } if unconditional && !self.instructions[at].starts_line => {
                        self.instructions[at] = landing;
                        continue;
                    }
                    _ => {}
                }
            }
            self.instructions[at].op = op;
        }
    }

    fn needed_instructions(&self) -> Vec<bool> {
        let mut kept = vec![false; self.instructions.len()];
        let mut loops_back = kept.clone();
        let mut pending = vec![0];
        while let Some(at) = pending.pop() {
            if std::mem::replace(&mut kept[at], true) {
                continue;
            }
            let Instruction { op, region, .. } = self.instructions[at];
            pending.extend(self.catchers(region).map(|id| self.labels[self.regions[id].target.0 as usize] as usize));
            if let Some(target) = op.jump_target() {
                loops_back[target as usize] |= target as usize <= at;
                pending.push(target as usize);
            }
            if op.falls_through() {
                pending.push(at + 1);
            }
        }
        let mut next_kept = kept.len();
        for (at, instruction) in self.instructions.iter().enumerate().rev() {
            kept[at] &= match instruction.op {
                Op::Loop { .. } => loops_back[at],
                Op::Jump { target } => instruction.starts_line || !(at + 1..=next_kept).contains(&(target as usize)),
                _ => true,
            };
            if kept[at] {
                next_kept = at;
            }
        }
        kept
    }
}
