//! Ways to skip start positions without running the matcher. Each may let a hopeless position through, but never
//! drops one at which a match starts.

use std::cell::OnceCell;

use memchr::memmem::Finder;

use crate::facts::Facts;
use crate::flow::folded_first;
use crate::program::{ByteSet, END, Layout, Op, Pc, Program};
use crate::tree::{Assertion, Node, NodeId, Tree, UNBOUNDED};

const SHORT_SUBJECT: usize = 128;

pub(crate) struct Prefilter {
    /// An assertion that holds at the start of every match.
    pub anchor: Option<Assertion>,
    /// If every match ends at the end of the subject, the most bytes before it at which one can start.
    pub reach_from_end: Option<usize>,
    pub required: Option<Required>,
    /// Built when the pattern meets a long subject or becomes hot.
    starts: OnceCell<Starts>,
    /// The set of a run that opens the pattern. When an attempt fails, so would one from inside the run it began with.
    pub leading_run: Option<u32>,
}

impl Prefilter {
    pub fn new(tree: &Tree, facts: &Facts, program: &Program) -> Self {
        let extent = facts.extent(tree.root());
        let last = edge_assertion(tree, tree.root(), <[_]>::last);
        let is_at_end = matches!(last, Some(Assertion::TextEnd | Assertion::LastLineEnd)) && extent.max != UNBOUNDED;
        // Under `/i` one character as written may match three, and `\Z` may leave a newline.
        let reach = (extent.max as usize * 3 + 1) * tree.encoding.max_len();
        let first_test = program.ops.iter().find(|op| !matches!(op, Op::Open { .. }));
        Self {
            anchor: edge_assertion(tree, tree.root(), <[_]>::first),
            reach_from_end: is_at_end.then_some(reach),
            required: Required::find(program),
            starts: OnceCell::new(),
            leading_run: match first_test {
                Some(&Op::Run { set, max: UNBOUNDED, .. }) if facts.is_memoizable => Some(set),
                _ => None,
            },
        }
    }

    pub fn starts(&self, program: &Program) -> &Starts {
        self.starts.get_or_init(|| Starts::new(program))
    }

    /// What to use on a stretch of `len` bytes.
    #[inline]
    pub fn starts_for(&self, program: &Program, len: usize) -> &Starts {
        if len < SHORT_SUBJECT { self.starts.get().unwrap_or(&Starts::Anywhere) } else { self.starts(program) }
    }

    /// How many positions are worth trying on the strength of their first byte alone, before turning to the rest.
    pub fn blind_attempts(&self) -> u32 {
        let has_inner_literal =
            self.required.as_ref().is_some_and(|required| required.before != ByteSet::EMPTY && !required.is_common);
        if self.anchor.is_some() || self.reach_from_end.is_some() {
            0
        } else if has_inner_literal || self.leading_run.is_some() {
            1
        } else {
            8
        }
    }
}

/// The assertion that every path through the node has at the edge that `pick` selects.
fn edge_assertion(tree: &Tree, node: NodeId, pick: fn(&[NodeId]) -> Option<&NodeId>) -> Option<Assertion> {
    match tree[node] {
        Node::Assert(assertion) => Some(assertion),
        Node::Alternatives(ref branches) => {
            branches.iter().map(|&branch| edge_assertion(tree, branch, pick)).reduce(|a, b| a.filter(|_| a == b))?
        }
        Node::Sequence(_) | Node::Capture { .. } | Node::Scope(_) | Node::Atomic(_) => {
            edge_assertion(tree, *pick(tree[node].children())?, pick)
        }
        _ => None,
    }
}

/// A literal that is part of every match.
pub(crate) struct Required {
    finder: Finder<'static>,
    /// The bytes that a match can hold before the literal.
    before: ByteSet,
    /// Stopping at each occurrence would not pay, so only the first is looked for.
    is_common: bool,
}

impl Required {
    fn find(program: &Program) -> Option<Self> {
        if program.layout == Layout::Multibyte {
            return None;
        }
        let non_ascii: ByteSet = (0x80..END).collect();
        let mut best: Option<(Vec<u8>, ByteSet)> = None;
        let mut before = ByteSet::EMPTY;
        // The furthest op that an earlier one can jump to: those before it can be skipped.
        let mut skippable_until = 0;
        for (pc, op) in program.ops.iter().enumerate() {
            let is_mandatory = pc as Pc >= skippable_until;
            let literal = match *op {
                Op::Byte(byte) => vec![byte],
                Op::Literal(index) => program.literals[index as usize].to_vec(),
                Op::Set(set) | Op::Run { set, min: 1.., .. }
                    if program.sets[set as usize].first.iter().count() == 1 =>
                {
                    program.sets[set as usize].first.iter().map(|byte| byte as u8).collect()
                }
                _ => Vec::new(),
            };
            if is_mandatory
                && rarity(&literal, before) > best.as_ref().map_or(0, |(literal, before)| rarity(literal, *before))
            {
                best = Some((literal.clone(), before));
            }
            before = before | literal.iter().map(|&byte| usize::from(byte)).collect();
            match *op {
                Op::Set(set) | Op::Run { set, .. } => {
                    let set = &program.sets[set as usize];
                    before = before | set.first | if set.is_bytewise { ByteSet::EMPTY } else { non_ascii };
                }
                Op::Folded(_) | Op::Grapheme | Op::Backref { .. } | Op::Call(_) => before = ByteSet::ALL,
                // The choice of a `+` loop is jumped over until the body has matched once.
                Op::Branch { .. } if pc > 0 && program.ops[pc - 1] == Op::Jump(pc as Pc + 1) => {}
                Op::Branch { first, second, .. } => skippable_until = skippable_until.max(first).max(second),
                Op::Jump(to) | Op::JumpIfUnset { to, .. } | Op::JumpIfBelow { to, .. } | Op::Enter { end: to, .. } => {
                    skippable_until = skippable_until.max(to);
                }
                Op::ExitIfEmpty { exit, .. } => skippable_until = skippable_until.max(exit),
                Op::Absent { end } => (before, skippable_until) = (ByteSet::ALL, skippable_until.max(end)),
                Op::Match if is_mandatory => break,
                _ => {}
            }
        }
        best.map(|(literal, before)| Self {
            finder: Finder::new(&literal).into_owned(),
            before,
            is_common: rarity(&literal, before) == 1,
        })
    }

    /// The first stretch of positions from `from` on at which a match can start, both ends included.
    pub fn window(&self, text: &[u8], from: usize) -> Option<(usize, usize)> {
        let found = self.finder.find(&text[from..])?;
        if self.is_common {
            return Some((from, text.len()));
        }
        let lead_in = text[from..from + found].iter().rev().take_while(|&&byte| self.before.contains(byte.into()));
        Some((from + found - lead_in.count(), from + found))
    }
}

/// How well searching for `literal` is likely to pay: zero if not at all, and one if only its absence tells much.
fn rarity(literal: &[u8], before: ByteSet) -> usize {
    match literal {
        [] => 0,
        _ if before == ByteSet::EMPTY => literal.len() * 2 + 1,
        [b' ' | b'a'..=b'z'] => 1,
        _ => literal.len() * 2,
    }
}

/// Finds positions whose next few bytes could begin a match.
pub(crate) enum Starts {
    Anywhere,
    /// At most three bytes can start a match, and none of them is common.
    Few([u8; 3]),
    Window(Box<Window>),
}

const WINDOW: usize = 8;

/// Bit `k` of an entry is about the byte at offset `k` of a match.
pub(crate) struct Window {
    allowed: [u8; 256],
    /// Whether the window knows no more after that byte.
    last: [u8; 256],
}

impl Starts {
    fn new(program: &Program) -> Self {
        if program.first.contains(END) || program.layout == Layout::Multibyte {
            return Self::Anywhere;
        }
        let first: Vec<u8> = program.first.iter().take(4).map(|byte| byte as u8).collect();
        if (1..=3).contains(&first.len()) && !first.iter().any(u8::is_ascii_lowercase) {
            return Self::Few(std::array::from_fn(|index| first[index % first.len()]));
        }
        Self::Window(Box::new(Window::new(program)))
    }

    /// The first candidate in `from..=last`.
    #[inline]
    pub fn next(&self, text: &[u8], from: usize, last: usize) -> Option<usize> {
        match self {
            Self::Anywhere => (from <= last).then_some(from),
            &Self::Few([a, b, c]) => Some(from + memchr::memchr3(a, b, c, text.get(from..text.len().min(last + 1))?)?),
            Self::Window(window) => window.next(text, from, last),
        }
    }
}

/// A point in the program, and how many bytes or characters of its op are done.
type Thread = (Pc, u32);

impl Window {
    fn new(program: &Program) -> Self {
        let mut window = Self { allowed: [0; 256], last: [0; 256] };
        let mut threads: Vec<Thread> = vec![(0, 0)];
        let mut previous = ByteSet::EMPTY;
        for offset in 0..=WINDOW {
            let steps = if offset < WINDOW { steps(program, threads) } else { None };
            let Some(steps) = steps else {
                if offset == 0 {
                    previous = program.first;
                    previous.iter().for_each(|byte| window.allowed[byte] = 1);
                }
                previous.iter().for_each(|byte| window.last[byte] |= 1 << offset.saturating_sub(1));
                break;
            };
            previous = steps.iter().fold(ByteSet::EMPTY, |all, step| all | step.0);
            previous.iter().for_each(|byte| window.allowed[byte] |= 1 << offset);
            // After the first byte of a character of unknown width, the offsets are lost.
            let loose = steps.iter().filter(|step| !step.2 && program.layout == Layout::Utf8);
            let loose = loose.fold(ByteSet::EMPTY, |all, step| all | step.0);
            loose.iter().filter(|byte| *byte >= 0x80).for_each(|byte| window.last[byte] |= 1 << offset);
            threads = steps.into_iter().map(|step| step.1).collect();
        }
        if program.layout == Layout::Utf8 {
            window.allowed[0x80..0xc0].iter_mut().for_each(|allowed| *allowed &= !1);
        }
        window
    }

    #[inline]
    fn next(&self, text: &[u8], from: usize, last: usize) -> Option<usize> {
        let mut live = 0u8;
        for (index, &byte) in text.get(from..text.len().min(last + WINDOW))?.iter().enumerate() {
            live = (live << 1 | 1) & self.allowed[usize::from(byte)];
            if live & self.last[usize::from(byte)] != 0 {
                return Some(from + index - live.ilog2() as usize).filter(|&start| start <= last);
            }
        }
        None
    }
}

/// Each way in which `threads` can consume one byte, or `None` if one of them needs no more or cannot be followed.
/// The flag says that the step is over one byte, not over a whole character.
fn steps(program: &Program, mut threads: Vec<Thread>) -> Option<Vec<(ByteSet, Thread, bool)>> {
    let has_two_byte_chars = |set: u32| {
        let is_lead = |byte: usize| (0xc0..0xe0).contains(&byte);
        program.layout == Layout::Utf8 && program.sets[set as usize].first.iter().all(is_lead)
    };
    let mut seen = std::collections::HashSet::new();
    let mut steps = Vec::new();
    while let Some(thread @ (pc, done)) = threads.pop() {
        if !seen.insert(thread) {
            continue;
        }
        let only = |byte: u8| ByteSet::from_iter([byte.into()]);
        let (after, further) = ((pc + 1, 0), (pc, done + 1));
        match program.ops[pc as usize] {
            Op::Fail => {}
            Op::Byte(byte) => steps.push((only(byte), after, true)),
            Op::Set(_) if done > 0 => steps.push(((0x80..0xc0).collect(), after, true)),
            Op::Set(set) if has_two_byte_chars(set) => steps.push((program.sets[set as usize].first, further, true)),
            Op::Set(set) => steps.push((program.sets[set as usize].first, after, false)),
            Op::Literal(index) => match program.literals[index as usize].get(done as usize) {
                Some(&byte) => steps.push((only(byte), further, true)),
                None => threads.push(after),
            },
            Op::Folded(list) if program.layout == Layout::Utf8 => {
                match program.code_lists[list as usize].get(done as usize) {
                    Some(&code) => steps.push((folded_first(code), further, false)),
                    None => threads.push(after),
                }
            }
            Op::Run { set, min, max, .. } => {
                threads.extend((done >= min).then_some(after));
                steps.extend((done < max).then_some((program.sets[set as usize].first, further, false)));
            }
            Op::Branch { first, second, .. } => threads.extend([(first, 0), (second, 0)]),
            Op::Jump(to) | Op::Enter { end: to, consumes_ahead: false, .. } => threads.push((to, 0)),
            Op::JumpIfUnset { to, .. } | Op::JumpIfBelow { to, .. } | Op::ExitIfEmpty { exit: to, .. } => {
                threads.extend([(to, 0), after]);
            }
            Op::Assert(_) | Op::Open { .. } | Op::Close(_) | Op::Enter { .. } | Op::Cut { rewind: false, .. } => {
                threads.push(after);
            }
            Op::SavePosition(_) | Op::ResetCount(_) | Op::Increment(_) => threads.push(after),
            _ => return None,
        }
    }
    Some(steps)
}
