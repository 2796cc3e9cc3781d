//! Checks the invariants of [`op`](crate::op) on a finished body: operands are in range, backward jumps reach a loop
//! header that nothing bypasses, and every temporary is written before it is read.

use crate::{Code, Op, Pc};

impl Code {
    /// Returns the first broken invariant in this body or its children.
    pub fn verify(&self) -> Result<(), String> {
        let complain =
            |pc: usize, what: &str| Err(format!("line {}, {:?} at {pc}: {what}", self.lines[pc], self.ops[pc]));
        let jumps: Vec<(usize, usize)> =
            (self.ops.iter().enumerate()).filter_map(|(pc, op)| Some((pc, op.jump_target()? as usize))).collect();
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
            let (mut reads, writes) = (Vec::new(), Vec::from_iter(self.ops[pc].written()));
            self.each_read(self.ops[pc], |reg| reads.push(reg));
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
            pending.extend(self.ops[pc].successors(pc as Pc).map(|next| (next as usize, state.clone())));
        }
        self.methods.iter().try_for_each(|method| method.unpack().verify())?;
        self.children.iter().try_for_each(Code::verify)
    }
}
