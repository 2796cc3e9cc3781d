//! The backtracking interpreter.
//!
//! Invariant: a failed run leaves the stack as it found it, with every logged register restored.
//! Every step that can be repeated without bound burns fuel, so a long match keeps calling `Meter::refuel`.

use crate::Stop;
use crate::memo::Memo;
use crate::program::{Layout, Op, Pc, Program, Register, TRY_FIRST, TRY_SECOND};
use crate::text::Text;
use crate::x86_64::StackEntry;

/// The value of the registers of a group that has not matched. As a signed number it is -1.
pub const UNSET: usize = usize::MAX;

/// Steps between two polls.
pub(crate) const TANK: isize = 1 << 14;
/// Absence operators recurse on the machine stack.
const MAX_ABSENT_DEPTH: u32 = 64;

/// The memory that matching needs. Reusing one makes a match allocate nothing.
#[derive(Default)]
pub struct Scratch {
    pub(crate) registers: Vec<usize>,
    stack: Vec<Entry>,
    pub(crate) native_stack: Vec<StackEntry>,
    /// For each call: where to return, the caller's frame, the depth, and the caller's registers.
    frames: Vec<usize>,
}

impl Scratch {
    /// The start and the end of each group of the last successful match, or `UNSET`.
    #[inline]
    pub fn captures(&self, group_count: usize) -> &[usize] {
        &self.registers[..group_count * 2]
    }

    /// Gives back the memory of an unusually large match.
    #[inline]
    pub fn trim(&mut self) {
        if self.stack.capacity().max(self.native_stack.capacity()) > 1 << 16 {
            (self.stack, self.native_stack, self.frames) = Default::default();
        }
    }
}

#[derive(Clone, Copy)]
enum Entry {
    /// Choices.
    Resume {
        pc: Pc,
        at: usize,
    },
    /// The op before `pc` consumed up to `at`, and may give back down to `floor`.
    Retreat {
        pc: Pc,
        floor: usize,
        at: usize,
    },
    /// Popped when everything after a `Memo` op has failed.
    Attempted {
        key: usize,
        notes_success: bool,
    },
    /// The log, which outlives a cut.
    Restore {
        register: Register,
        value: usize,
    },
    RestoreGroup {
        group: u32,
        start: usize,
        end: usize,
    },
    Recorded {
        group: u16,
        depth: u32,
        start: usize,
        end: usize,
    },
}

/// Why a run ended without an answer.
pub(crate) enum Halt {
    Stop(Stop),
    /// The search has used up its patience, and should find a faster way.
    Slow,
}

impl<T: Into<Stop>> From<T> for Halt {
    fn from(stop: T) -> Self {
        Self::Stop(stop.into())
    }
}

pub(crate) struct Meter<'a> {
    pub fuel: isize,
    /// Steps left before `Halt::Slow`.
    pub patience: usize,
    poll: &'a mut dyn FnMut() -> bool,
}

impl<'a> Meter<'a> {
    pub fn new(patience: usize, poll: &'a mut dyn FnMut() -> bool) -> Self {
        Self { fuel: TANK.min(patience as isize), patience, poll }
    }

    /// Allows this many steps from now. Less than a tank runs out at the first refuelling.
    pub fn allow(&mut self, patience: usize) {
        (self.fuel, self.patience) = (patience.min(TANK as usize) as isize, patience);
    }

    #[inline(always)]
    fn burn(&mut self, steps: usize) -> Result<(), Halt> {
        self.fuel -= steps as isize;
        if self.fuel < 0 { self.refuel() } else { Ok(()) }
    }

    #[cold]
    pub fn refuel(&mut self) -> Result<(), Halt> {
        let burnt = TANK - std::mem::replace(&mut self.fuel, TANK);
        if !(self.poll)() {
            return Err(Stop::Interrupted.into());
        }
        self.patience = self.patience.checked_sub(burnt as usize).ok_or(Halt::Slow)?;
        Ok(())
    }
}

pub(crate) struct Matcher<'a, 'p> {
    pub program: &'a Program,
    pub text: Text<'a>,
    pub scratch: &'a mut Scratch,
    pub meter: Meter<'p>,
    memo: Option<Memo>,
    absent_depth: u32,
}

impl<'a, 'p> Matcher<'a, 'p> {
    #[inline]
    pub fn new(program: &'a Program, text: Text<'a>, scratch: &'a mut Scratch, meter: Meter<'p>) -> Self {
        let mut matcher = Self { program, text, scratch, meter, memo: None, absent_depth: 0 };
        matcher.reset();
        matcher
    }

    /// Goes on with a memoizing program of the same pattern.
    pub fn memoize(&mut self, program: &'a Program) -> Result<(), Stop> {
        self.memo = Some(Memo::new(program.memo_slots, self.text.bytes.len())?);
        self.program = program;
        Ok(())
    }

    pub fn is_memoizing(&self) -> bool {
        self.memo.is_some()
    }

    #[inline]
    pub fn reset(&mut self) {
        let Scratch { registers, stack, .. } = &mut *self.scratch;
        stack.clear();
        if registers.len() < self.program.registers + 2 {
            registers.resize(self.program.registers + 2, UNSET);
        }
        registers[2..self.program.capture_registers].fill(UNSET);
    }

    /// The registers after the program's own: the current call's frame, and the first free word of `frames`.
    fn frame_registers(&self) -> (Register, Register) {
        (self.program.registers as Register, self.program.registers as Register + 1)
    }

    /// Whether a match starts at `at`. If so, the registers hold its captures.
    pub fn attempt(&mut self, at: usize) -> Result<bool, Halt> {
        let (frame, free) = self.frame_registers();
        let registers = &mut self.scratch.registers;
        (registers[0], registers[frame as usize], registers[free as usize]) = (at, UNSET, 0);
        let Some(end) = self.run(0, at)? else { return Ok(false) };

        let registers = &mut self.scratch.registers;
        // `\K` in a look-ahead can put the start after the end.
        (registers[0], registers[1]) = (registers[0].min(end), end);
        Ok(true)
    }

    #[inline(always)]
    fn register(&mut self, register: Register) -> &mut usize {
        &mut self.scratch.registers[register as usize]
    }

    #[inline(always)]
    fn push(&mut self, entry: Entry) -> Result<(), Halt> {
        self.scratch.stack.try_reserve(1)?;
        self.scratch.stack.push(entry);
        Ok(())
    }

    #[inline(always)]
    fn assign(&mut self, register: Register, value: usize) -> Result<(), Halt> {
        let value = std::mem::replace(self.register(register), value);
        self.push(Entry::Restore { register, value })
    }

    #[inline(always)]
    fn group(&self, group: u32) -> (usize, usize) {
        (self.scratch.registers[group as usize * 2], self.scratch.registers[group as usize * 2 + 1])
    }

    #[inline(always)]
    fn set_group(&mut self, group: u32, start: usize, end: usize) {
        (*self.register(group * 2), *self.register(group * 2 + 1)) = (start, end);
    }

    /// Runs to a `Match` op, and returns the position there.
    fn run(&mut self, mut pc: Pc, mut at: usize) -> Result<Option<usize>, Halt> {
        let (program, text) = (self.program, self.text);
        let base = self.scratch.stack.len();
        loop {
            let op = &program.ops[pc as usize];
            pc += 1;
            let next = match *op {
                Op::Match => return Ok(Some(at)),
                Op::Fail => None,
                Op::Byte(byte) => (text.bytes.get(at) == Some(&byte)).then_some(at + 1),
                Op::Literal(index) => {
                    let (literal, rest) = (&program.literals[index as usize], &text.bytes[at..]);
                    let is_there = literal.len() <= rest.len() && literal.iter().zip(rest).all(|(a, b)| a == b);
                    is_there.then_some(at + literal.len())
                }
                Op::Folded(list) => text.folded(at, &program.code_lists[list as usize]),
                Op::Set(set) => text.member(&program.sets[set as usize], at),
                Op::Run { set, min, max, retreat } => match text.run(&program.sets[set as usize], at, min, max) {
                    Some((floor, end)) => {
                        self.meter.fuel -= (end - at) as isize;
                        if retreat.is_some() && end > floor {
                            self.push(Entry::Retreat { pc, floor, at: end })?;
                        }
                        Some(end)
                    }
                    None => None,
                },
                Op::Grapheme => text.grapheme(at),
                Op::Assert(assertion) => text.holds(assertion, at).then_some(at),
                Op::Back(chars) => text.back(at, chars),
                Op::Jump(to) => {
                    pc = to;
                    continue;
                }
                Op::Branch { first, second, table } => {
                    self.meter.burn(1)?;
                    let viable = program.tables[table as usize][text.lookahead(at)];
                    if viable == TRY_FIRST | TRY_SECOND {
                        self.push(Entry::Resume { pc: second, at })?;
                    }
                    pc = if viable == TRY_SECOND { second } else { first };
                    (viable != 0).then_some(at)
                }
                Op::Open { group, undo } => {
                    if undo {
                        let (start, end) = self.group(group);
                        self.push(Entry::RestoreGroup { group, start, end })?;
                    }
                    self.set_group(group, at, UNSET);
                    continue;
                }
                Op::Close(group) => {
                    *self.register(group * 2 + 1) = at;
                    continue;
                }
                Op::SavePosition(register) => {
                    self.assign(register, at)?;
                    continue;
                }
                Op::Enter { mark, .. } => {
                    (*self.register(mark), *self.register(mark + 1)) = (self.scratch.stack.len(), at);
                    continue;
                }
                Op::Cut { mark, rewind } => {
                    self.cut(mark, at)?;
                    Some(if rewind { *self.register(mark + 1) } else { at })
                }
                Op::Memo { slot, cut } => self.recall(slot, cut, &mut pc, at)?,
                Op::ExitIfEmpty { start, .. } if *self.register(start) != at => continue,
                _ => self.rare_op(*op, &mut pc, at)?,
            };
            (pc, at) = match next {
                Some(next) => (pc, next),
                None => match self.backtrack(base)? {
                    Some(choice) => choice,
                    None => return Ok(None),
                },
            };
        }
    }

    /// Goes where this choice is known to lead from here, or else notes that it is being tried.
    #[inline(always)]
    fn recall(&mut self, slot: u32, cut: Option<Pc>, pc: &mut Pc, at: usize) -> Result<Option<usize>, Halt> {
        let Some(memo) = &self.memo else { return Ok(Some(at)) };
        let key = memo.key(slot, at);
        if memo.has_failed(key) {
            return Ok(None);
        }
        if let Some(cut) = cut
            && let Some(end) = memo.reached(key)
        {
            *pc = cut;
            return Ok(Some(end));
        }
        self.push(Entry::Attempted { key, notes_success: cut.is_some() })?;
        Ok(Some(at))
    }

    #[inline(never)]
    fn rare_op(&mut self, op: Op, pc: &mut Pc, at: usize) -> Result<Option<usize>, Halt> {
        match op {
            Op::CloseRecursive { group, start } => {
                let start = *self.register(start);
                self.assign(group * 2, start)?;
                self.assign(group * 2 + 1, at)?;
            }
            Op::Record(group) => {
                let (start, end) = self.group(group);
                self.push(Entry::Recorded { group: group as u16, depth: self.call_depth() as u32, start, end })?;
            }
            Op::Backref { groups, ignore_case, level } => {
                let end = self.backref(groups, ignore_case, level, at);
                self.meter.fuel -= end.map_or(0, |end| end - at) as isize;
                return Ok(end);
            }
            Op::JumpIfUnset { group, to } if self.group(group).1 == UNSET => *pc = to,
            Op::JumpIfBelow { count, limit, to } if *self.register(count) < limit as usize => *pc = to,
            Op::ExitIfEmpty { start, exit, captures } if *self.register(start) == at => {
                match if captures { self.empty_turn(start, at) } else { EmptyTurn::Exit } {
                    EmptyTurn::Exit => *pc = exit,
                    EmptyTurn::Again => {}
                    EmptyTurn::Fail => return Ok(None),
                }
            }
            Op::ResetCount(count) => self.assign(count, 0)?,
            Op::Increment(count) => {
                self.meter.burn(1)?;
                let value = *self.register(count);
                self.assign(count, value + 1)?;
            }
            Op::Absent { end } => return self.absent(std::mem::replace(pc, end), end, at),
            Op::Call(entry) => self.call(std::mem::replace(pc, entry))?,
            Op::Return => *pc = self.leave()?,
            _ => {}
        }
        Ok(Some(at))
    }

    /// Pops to the latest choice above `base`, and returns where it resumes.
    #[inline(always)]
    fn backtrack(&mut self, base: usize) -> Result<Option<(Pc, usize)>, Halt> {
        self.meter.burn(1)?;
        while self.scratch.stack.len() > base
            && let Some(entry) = self.scratch.stack.pop()
        {
            match entry {
                Entry::Resume { pc, at } => return Ok(Some((pc, at))),
                Entry::Retreat { pc, floor, at } => {
                    if let Some(at) = self.retreat(pc, floor, at) {
                        self.scratch.stack.push(Entry::Retreat { pc, floor, at });
                        return Ok(Some((pc, at)));
                    }
                }
                Entry::Attempted { key, .. } => self.memo.iter_mut().for_each(|memo| memo.note_failure(key)),
                logged => self.undo(logged),
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn undo(&mut self, entry: Entry) {
        match entry {
            Entry::Restore { register, value } => *self.register(register) = value,
            Entry::RestoreGroup { group, start, end } => self.set_group(group, start, end),
            _ => {}
        }
    }

    /// The last position in `floor..at` from which it is worth resuming at `pc`.
    #[inline(always)]
    fn retreat(&self, pc: Pc, floor: usize, at: usize) -> Option<usize> {
        match self.program.ops[pc as usize - 1] {
            Op::Run { retreat: Some(table), .. } if self.text.layout != Layout::Multibyte => {
                let table = &self.program.tables[table as usize];
                Some(floor + self.text.bytes[floor..at].iter().rposition(|&byte| table[usize::from(byte)] != 0)?)
            }
            _ => self.text.previous(at).filter(|&previous| previous >= floor),
        }
    }

    fn cut(&mut self, mark: Register, at: usize) -> Result<(), Stop> {
        let mark = *self.register(mark);
        let mut kept = mark;
        let stack = &mut self.scratch.stack;
        for index in mark..stack.len() {
            match (stack[index], &mut self.memo) {
                (Entry::Attempted { key, notes_success: true }, Some(memo)) => memo.note_reached(key, at)?,
                (Entry::Resume { .. } | Entry::Retreat { .. } | Entry::Attempted { .. }, _) => {}
                (logged, _) => {
                    stack[kept] = logged;
                    kept += 1;
                }
            }
        }
        stack.truncate(kept);
        Ok(())
    }

    /// Judges a turn that consumed nothing by what its groups held before it.
    fn empty_turn(&self, turn_start: Register, at: usize) -> EmptyTurn {
        let mut verdict = EmptyTurn::Exit;
        for &entry in self.scratch.stack.iter().rev() {
            match entry {
                Entry::Restore { register, .. } if register == turn_start => break,
                Entry::RestoreGroup { group, start, end } if group > 0 && self.group(group) != (start, end) => {
                    if start != end || end == UNSET {
                        return EmptyTurn::Again;
                    }
                    if end != at {
                        verdict = EmptyTurn::Fail;
                    }
                }
                _ => {}
            }
        }
        verdict
    }

    fn backref(&self, groups: u32, ignore_case: bool, level: Option<i32>, at: usize) -> Option<usize> {
        let groups = &self.program.code_lists[groups as usize];
        let Some(level) = level else { return self.text.backref(groups, &self.scratch.registers, at, ignore_case) };
        let wanted = self.call_depth().checked_add_signed(level as isize)?;
        let (start, end) = self.scratch.stack.iter().rev().find_map(|entry| match *entry {
            Entry::Recorded { group, depth, start, end } if depth as usize == wanted => {
                groups.contains(&group.into()).then_some((start, end))
            }
            _ => None,
        })?;
        self.text.repetition(start, end, at, ignore_case)
    }

    /// Consumes the longest stretch from `start` in which the program at `body` finds no match.
    fn absent(&mut self, body: Pc, after: Pc, start: usize) -> Result<Option<usize>, Halt> {
        if self.absent_depth == MAX_ABSENT_DEPTH {
            return Err(Stop::OutOfMemory.into());
        }
        let (whole, base) = (self.text, self.scratch.stack.len());
        let (mut at, mut limit) = (start, Some(whole.bytes.len()));
        self.absent_depth += 1;
        while let Some(end) = limit.filter(|&end| at < end) {
            self.text.bytes = &whole.bytes[..end];
            if let Some(found_end) = self.run(body, at)? {
                limit = whole.previous(found_end).filter(|&end| end >= start);
                while self.scratch.stack.len() > base
                    && let Some(entry) = self.scratch.stack.pop()
                {
                    self.undo(entry);
                }
            }
            at = whole.next(at);
        }
        self.absent_depth -= 1;
        self.text = whole;
        if let Some(end) = limit {
            self.push(Entry::Retreat { pc: after, floor: start, at: end })?;
        }
        Ok(limit)
    }

    fn call_depth(&self) -> usize {
        match self.scratch.registers[self.frame_registers().0 as usize] {
            UNSET => 0,
            frame => self.scratch.frames[frame + 2],
        }
    }

    fn call(&mut self, return_to: Pc) -> Result<(), Halt> {
        let (frame, free) = self.frame_registers();
        let locals = self.program.capture_registers..self.program.registers;
        self.meter.burn(1 + locals.len())?;
        let header = [return_to as usize, *self.register(frame), self.call_depth() + 1];
        let start = *self.register(free);
        let Scratch { frames, registers, .. } = &mut *self.scratch;
        frames.truncate(start);
        frames.try_reserve(header.len() + locals.len())?;
        frames.extend(header.iter().chain(&registers[locals.clone()]));
        // The callee changes marks without logging them.
        for local in locals {
            self.assign(local as Register, self.scratch.registers[local])?;
        }
        self.assign(frame, start)?;
        self.assign(free, self.scratch.frames.len())
    }

    fn leave(&mut self) -> Result<Pc, Halt> {
        let frame_register = self.frame_registers().0;
        let frame = *self.register(frame_register);
        for (index, local) in (self.program.capture_registers..self.program.registers).enumerate() {
            let saved = self.scratch.frames[frame + 3 + index];
            if self.scratch.registers[local] != saved {
                self.assign(local as Register, saved)?;
            }
        }
        self.assign(frame_register, self.scratch.frames[frame + 1])?;
        Ok(self.scratch.frames[frame] as Pc)
    }
}

enum EmptyTurn {
    Exit,
    /// It captured something new, which a backreference may be waiting for.
    Again,
    Fail,
}
