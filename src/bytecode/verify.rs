//! Checks the invariants of [`op`](crate::op) on a finished body: operands are in range, backward jumps reach a loop
//! header that nothing bypasses, and every temporary is written before it is read.

use crate::{BlockArgument, Code, Op, Pc, Reg};

impl Code {
    /// The registers that `op` reads, and those that it writes.
    fn operands(&self, op: Op) -> (Vec<Reg>, Vec<Reg>) {
        let run = |first: Reg, count: usize| (first..=Reg::MAX).take(count).collect::<Vec<_>>();
        match op {
            Op::LoadNil { dst }
            | Op::LoadBool { dst, .. }
            | Op::LoadInt { dst, .. }
            | Op::LoadLiteral { dst, .. }
            | Op::LoadCode { dst, .. }
            | Op::NewString { dst, .. }
            | Op::NewProc { dst, .. }
            | Op::GetOuter { dst, .. }
            | Op::GetIvar { dst, .. }
            | Op::GetConstant { dst, .. }
            | Op::OwnBlock { dst }
            | Op::HomeBlock { dst } => (vec![], vec![dst]),
            Op::Move { dst, src } | Op::Stringify { dst, src, .. } | Op::BinaryInt { dst, lhs: src, .. } => {
                (vec![src], vec![dst])
            }
            Op::NewArray { dst, first, count }
            | Op::NewHash { dst, first, count }
            | Op::Interpolate { dst, first, count }
            | Op::Primitive { dst, first, count, .. } => (run(first, count.into()), vec![dst]),
            Op::Destructure { src, first, before, rest, after } => {
                (vec![src], run(first, usize::from(before) + usize::from(rest) + usize::from(after)))
            }
            Op::Call { dst, site } => {
                let site = &self.call_sites[site as usize];
                let mut reads = run(site.first, site.argument_count());
                reads.push(site.receiver);
                if let BlockArgument::Pass(block) = site.block {
                    reads.push(block);
                }
                (reads, vec![dst])
            }
            Op::Binary { dst, lhs, rhs, .. } => (vec![lhs, rhs], vec![dst]),
            Op::SetIndex { receiver, index, value, .. } => (vec![receiver, index, value], vec![]),
            Op::SetOuter { src, .. }
            | Op::SetIvar { src, .. }
            | Op::JumpIf { condition: src, .. }
            | Op::JumpUnless { condition: src, .. }
            | Op::JumpIfNil { value: src, .. }
            | Op::JumpIfGiven { parameter: src, .. }
            | Op::Return { src }
            | Op::ReturnFromBlock { src }
            | Op::Break { src }
            | Op::Rethrow { src } => (vec![src], vec![]),
            Op::Jump { .. } | Op::Loop { .. } => (vec![], vec![]),
        }
    }

    /// Returns the first broken invariant in this body or its children.
    pub fn verify(&self) -> Result<(), String> {
        let complain =
            |pc: usize, what: &str| Err(format!("line {}, {:?} at {pc}: {what}", self.lines[pc], self.ops[pc]));
        let jumps: Vec<(usize, usize)> = (self.ops.iter().enumerate())
            .filter_map(|(pc, op)| Some((pc, *crate::compiler::target_of(&mut op.clone())? as usize)))
            .collect();
        for &(end, head) in jumps.iter().filter(|(pc, target)| target <= pc) {
            if !matches!(self.ops[head], Op::Loop { .. }) {
                return complain(end, "jumps back to no loop header");
            }
            if let Some(&(pc, _)) = jumps.iter().find(|&&(pc, target)| pc < head && (head + 1..=end).contains(&target))
            {
                return complain(pc, "jumps into a loop");
            }
        }

        let mut written: Vec<Option<Vec<bool>>> = vec![None; self.ops.len()];
        let mut pending = vec![(0, (0..self.register_count.into()).map(|reg| reg <= self.locals.len()).collect())];
        while let Some((pc, mut state)) = pending.pop() {
            if let Some(known) = &written[pc] {
                state = Iterator::zip(known.iter(), &state).map(|(a, b)| a & b).collect::<Vec<bool>>();
                if state == *known {
                    continue;
                }
            }
            written[pc] = Some(state.clone());
            let (reads, writes) = self.operands(self.ops[pc]);
            if reads.iter().chain(&writes).any(|&reg| reg >= self.register_count) {
                return complain(pc, "register out of range");
            }
            if reads.iter().any(|&reg| !state[usize::from(reg)]) {
                return complain(pc, "reads an unwritten temporary");
            }
            for handler in self.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&(pc as Pc))) {
                let mut state = state.clone();
                state[usize::from(handler.error)..][..2].fill(true);
                pending.push((handler.target as usize, state));
            }
            for reg in writes {
                state[usize::from(reg)] = true;
            }
            if let Some(&mut target) = crate::compiler::target_of(&mut self.ops[pc].clone()) {
                pending.push((target as usize, state.clone()));
            }
            if crate::compiler::falls_through(self.ops[pc]) {
                pending.push((pc + 1, state));
            }
        }
        self.children.iter().try_for_each(Code::verify)
    }
}
