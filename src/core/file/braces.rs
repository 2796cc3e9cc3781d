//! The braces of a shell pattern, as in `*.{c,h}`.
//!
//! Invariant: memory is linear in the pattern and nothing recurses, however deep the braces or many their expansions.

use std::ops::Range;

use balas_vm::prelude::*;

use super::pattern::Matcher;

enum Step {
    /// These bytes of the pattern.
    Text(Range<usize>),
    /// The start of an alternative, with the step at which the next one starts.
    Alternative(Option<usize>),
    /// The end of an alternative, with the step that follows its closing brace.
    Jump(usize),
}

/// A brace that is still open.
struct Group {
    last_alternative: usize,
    jumps: Vec<usize>,
}

pub struct Braces {
    pattern: Vec<u8>,
    /// Empty if a brace is never closed: such a pattern stands for nothing.
    steps: Vec<Step>,
}

impl Braces {
    pub fn parse(matcher: Matcher, pattern: &[u8]) -> Self {
        let (mut steps, mut open) = (Vec::new(), Vec::<Group>::new());
        let (mut rest, mut text_start) = (pattern, 0);
        while let Some(&byte) = rest.first() {
            let at = pattern.len() - rest.len();
            matcher.next_literal(&mut rest);
            let is_syntax = byte == b'{' || (matches!(byte, b',' | b'}') && !open.is_empty());
            if !is_syntax {
                continue;
            }
            steps.push(Step::Text(text_start..at));
            text_start = at + 1;
            let here = steps.len();
            match (byte, open.last_mut()) {
                (b',', Some(group)) => {
                    steps.extend([Step::Jump(0), Step::Alternative(None)]);
                    steps[group.last_alternative] = Step::Alternative(Some(here + 1));
                    group.last_alternative = here + 1;
                    group.jumps.push(here);
                }
                (b'}', Some(group)) => {
                    group.jumps.iter().for_each(|jump| steps[*jump] = Step::Jump(here));
                    open.pop();
                }
                _ => {
                    steps.push(Step::Alternative(None));
                    open.push(Group { last_alternative: here, jumps: Vec::new() });
                }
            }
        }
        steps.push(Step::Text(text_start..pattern.len()));
        Self { pattern: pattern.to_vec(), steps: if open.is_empty() { steps } else { Vec::new() } }
    }

    /// Calls `visit` with each pattern that this stands for, in order, until it returns true.
    pub fn any(&self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, &[u8]) -> Result<bool>) -> Result<bool> {
        match self.steps[..] {
            [] => return Ok(false),
            [_] => return visit(vm, &self.pattern),
            _ => {}
        }
        // Each alternative that is still to be tried, with the length of the text before it.
        let (mut untried, mut text) = (vec![(0, 0)], Vec::with_capacity(self.pattern.len()));
        while let Some((mut next, len)) = untried.pop() {
            text.truncate(len);
            while let Some(step) = self.steps.get(next) {
                next += 1;
                match step {
                    Step::Text(range) => text.extend_from_slice(&self.pattern[range.clone()]),
                    Step::Alternative(other) => untried.extend(other.map(|other| (other, text.len()))),
                    Step::Jump(target) => next = *target,
                }
            }
            vm.poll()?;
            if visit(vm, &text)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
