//! Turns a tree into a program for one layout of subject.
//!
//! A pattern has two kinds of program. The usual one is built for speed on ordinary input. The memoizing one, built
//! only when a search has run long, has no counters and no runs, so that an op and a position are its whole state.

use std::collections::HashMap;

use balas_encoding::Encoding;

use crate::class::Class;
use crate::facts::{Facts, UNROLL_LIMIT, look_behind_branches};
use crate::flow;
use crate::program::{ByteSet, Layout, Op, Pc, Program, Register, Set};
use crate::tree::{Node, NodeId, Quantifier, Tree, UNBOUNDED};

/// Past this many ops, nothing more is written out twice for the sake of speed.
const INLINE_BUDGET: usize = 4_000;
/// A memoizing program that would be longer is not built.
const MEMO_BUDGET: usize = 500_000;

pub(crate) fn compile(tree: &Tree, facts: &Facts, layout: Layout) -> Program {
    flow::specialized(Compiler::new(tree, facts, layout, false).finish())
}

pub(crate) fn compile_memoizing(tree: &Tree, facts: &Facts, layout: Layout) -> Option<Program> {
    let program = Compiler::new(tree, facts, layout, true).finish();
    (program.ops.len() <= MEMO_BUDGET).then(|| flow::specialized(program))
}

/// Where in the pattern a node stands.
#[derive(Clone, Copy, Default)]
struct Context {
    /// Whether a match can succeed without passing here (again), so that backtracking must undo captures.
    is_optional: bool,
    is_behind: bool,
}

impl Context {
    fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }
}

struct Compiler<'a> {
    tree: &'a Tree,
    facts: &'a Facts,
    memoizes: bool,
    /// Backreferences by level count calls, so with them every call must be a real one.
    inlines_calls: bool,
    program: Program,
    set_indexes: HashMap<(Class, bool), u32>,
    /// The `Call` ops whose group has no address yet.
    open_calls: Vec<(Pc, u32)>,
    /// The `Memo` ops not yet claimed by an enclosing cut.
    open_memos: Vec<Pc>,
    groups_opened: usize,
}

impl<'a> Compiler<'a> {
    fn new(tree: &'a Tree, facts: &'a Facts, layout: Layout, memoizes: bool) -> Self {
        let program = Program {
            encoding: tree.encoding,
            layout,
            ops: Vec::new(),
            literals: Vec::new(),
            code_lists: Vec::new(),
            sets: Vec::new(),
            tables: Vec::new(),
            capture_registers: tree.groups.len() * 2,
            registers: tree.groups.len() * 2,
            memo_slots: 0,
            first: ByteSet::ALL,
        };
        let inlines_calls = facts.groups.iter().all(|group| !group.is_read_by_level);
        let (set_indexes, open_calls, open_memos) = Default::default();
        Self { tree, facts, memoizes, inlines_calls, program, set_indexes, open_calls, open_memos, groups_opened: 0 }
    }

    fn finish(mut self) -> Program {
        self.node(self.tree.root(), Context::default());
        self.emit(Op::Match);
        let mut entries = vec![None; self.tree.groups.len()];
        while let Some((call, group)) = self.open_calls.pop() {
            let entry = *entries[group as usize].get_or_insert_with(|| self.subroutine(group));
            self.program.ops[call as usize] = Op::Call(entry);
        }
        self.program
    }

    fn subroutine(&mut self, group: u32) -> Pc {
        let (entry, context) = (self.here(), Context::default().optional());
        match self.tree[self.tree.groups[group as usize]] {
            Node::Capture { body, .. } if group > 0 => self.capture(group, body, context),
            _ => self.node(self.tree.root(), context),
        }
        self.emit(Op::Return);
        entry
    }

    fn encoding(&self) -> Encoding {
        self.tree.encoding
    }

    fn here(&self) -> Pc {
        self.program.ops.len() as Pc
    }

    fn emit(&mut self, op: Op) -> Pc {
        self.groups_opened += usize::from(matches!(op, Op::Open { .. }));
        self.program.ops.push(op);
        self.here() - 1
    }

    fn new_registers(&mut self, count: usize) -> Register {
        self.program.registers += count;
        (self.program.registers - count) as Register
    }

    /// Points the forward reference of each op at the next op to be emitted.
    fn land(&mut self, jumps: impl IntoIterator<Item = Pc>) {
        let here = self.here();
        for jump in jumps {
            match &mut self.program.ops[jump as usize] {
                Op::Branch { first: to @ 0, .. }
                | Op::Branch { second: to, .. }
                | Op::Jump(to)
                | Op::JumpIfUnset { to, .. }
                | Op::JumpIfBelow { to, .. }
                | Op::ExitIfEmpty { exit: to, .. }
                | Op::Enter { end: to, .. }
                | Op::Absent { end: to } => *to = here,
                op => unreachable!("{op:?} has no target"),
            }
        }
    }

    /// Emits a choice between going on and a target to `land` later.
    fn branch(&mut self, prefers_going_on: bool) -> Pc {
        if self.memoizes {
            let memo = self.emit(Op::Memo { slot: self.program.memo_slots as u32, cut: None });
            self.program.memo_slots += 1;
            self.open_memos.push(memo);
        }
        let next = self.here() + 1;
        let (first, second) = if prefers_going_on { (next, 0) } else { (0, next) };
        self.emit(Op::Branch { first, second, table: 0 })
    }

    fn choice<T>(&mut self, options: impl IntoIterator<Item = T>, mut emit: impl FnMut(&mut Self, T)) {
        let mut options = options.into_iter().peekable();
        let mut exits = Vec::new();
        while let Some(option) = options.next() {
            let branch = options.peek().map(|_| self.branch(true));
            emit(self, option);
            exits.extend(branch.map(|_| self.emit(Op::Jump(0))));
            self.land(branch);
        }
        self.land(exits);
    }

    fn node(&mut self, id: NodeId, context: Context) {
        let tree = self.tree;
        match tree[id] {
            Node::Char { .. } => self.sequence(&[id], context),
            Node::Sequence(ref items) => self.sequence(items, context),
            Node::Class { ref class, expands } => self.class(class, expands && !context.is_behind),
            Node::Scope(body) => self.node(body, context),
            Node::Alternatives(ref branches) => match self.single_char(id, context, false) {
                Some(class) => self.class(&class, false),
                None => self.choice(branches, |this, &branch| this.node(branch, context.optional())),
            },
            Node::Repeat(body, count) => self.repeat(body, count, context.optional()),
            Node::Capture { group, body } => match self.facts.groups[group as usize] {
                facts if facts.is_called && (facts.is_recursive || !self.inlines_calls) => self.call(group),
                _ => self.capture(group, body, context),
            },
            Node::Call(group) => {
                let is_inlined = self.inlines_calls && !self.facts.groups[group as usize].is_recursive;
                if is_inlined && self.program.ops.len() < INLINE_BUDGET {
                    self.node(tree.groups[group as usize], context.optional());
                } else {
                    self.call(group);
                }
            }
            Node::Atomic(body) => self.atomic(body, context),
            Node::Look { body, behind, negated } => self.look(body, behind, negated, context),
            Node::Absent(body) => {
                let absent = self.emit(Op::Absent { end: 0 });
                self.node(body, context.optional());
                self.emit(Op::Match);
                self.land([absent]);
            }
            Node::Conditional { group, branches: [yes, no] } => {
                let test = self.emit(Op::JumpIfUnset { group, to: 0 });
                self.node(yes, context.optional());
                let exit = self.emit(Op::Jump(0));
                self.land([test]);
                self.node(no, context.optional());
                self.land([exit]);
            }
            Node::Backref { ref groups, ignore_case, level } => {
                let groups = self.code_list(groups.clone());
                self.emit(Op::Backref { groups, ignore_case, level });
            }
            Node::Grapheme => _ = self.emit(Op::Grapheme),
            Node::Assert(assertion) => _ = self.emit(Op::Assert(assertion)),
            Node::Keep => _ = self.emit(Op::Open { group: 0, undo: true }),
        }
    }

    fn code_list(&mut self, codes: Vec<u32>) -> u32 {
        self.program.code_lists.push(codes.into());
        self.program.code_lists.len() as u32 - 1
    }

    fn call(&mut self, group: u32) {
        let call = self.emit(Op::Call(0));
        self.open_calls.push((call, group));
    }

    fn capture(&mut self, group: u32, body: NodeId, context: Context) {
        let facts = self.facts.groups[group as usize];
        self.emit(Op::Open { group, undo: context.is_optional || facts.is_read || facts.is_called });
        let start = facts.is_recursive.then(|| self.new_registers(1));
        self.program.ops.extend(start.map(Op::SavePosition));
        self.node(body, context);
        self.emit(start.map_or(Op::Close(group), |start| Op::CloseRecursive { group, start }));
        if facts.is_read_by_level {
            self.emit(Op::Record(group));
        }
    }

    fn sequence(&mut self, mut items: &[NodeId], context: Context) {
        let tree = self.tree;
        while let [first, rest @ ..] = items {
            let Node::Char { ignore_case, .. } = tree[*first] else {
                self.node(*first, context);
                items = rest;
                continue;
            };
            let same_kind = |&item: &NodeId| match tree[item] {
                Node::Char { code, ignore_case: other } if other == ignore_case => Some(code),
                _ => None,
            };
            let codes: Vec<u32> = items.iter().map_while(same_kind).collect();
            items = &items[codes.len()..];
            match (ignore_case, context.is_behind) {
                (false, _) => self.literal(&codes),
                (true, true) => self.caseless_chars(&codes),
                (true, false) => self.caseless_text(&codes),
            }
        }
    }

    fn literal(&mut self, codes: &[u32]) {
        let mut bytes = Vec::new();
        for &code in codes {
            let mut char = [0; 8];
            let can_occur = code < 0x80 || self.program.layout != Layout::Ascii;
            match self.encoding().encode(code, &mut char).filter(|_| can_occur) {
                Some(len) => bytes.extend(&char[..len]),
                None => {
                    self.emit(Op::Fail);
                    return;
                }
            }
        }
        match bytes[..] {
            [] => {}
            [byte] => _ = self.emit(Op::Byte(byte)),
            _ => {
                self.emit(Op::Literal(self.program.literals.len() as u32));
                self.program.literals.push(bytes.into());
            }
        }
    }

    /// Text under `/i`, where one character may stand for several on either side.
    fn caseless_text(&mut self, codes: &[u32]) {
        let encoding = self.encoding();
        let folded: Vec<u32> = codes.iter().flat_map(|&code| encoding.fold(code)).collect();
        if self.program.layout == Layout::Ascii {
            return self.caseless_chars(if folded.len() > codes.len() { &folded } else { codes });
        }
        // Only the stretches that a single character could fold to need the slow comparison.
        let mut is_joined = vec![false; folded.len()];
        for (_, fold) in encoding.multi_char_folds() {
            for (at, _) in folded.windows(fold.len()).enumerate().filter(|(_, window)| **window == fold[..]) {
                is_joined[at..at + fold.len()].fill(true);
            }
        }
        if !is_joined.contains(&true) {
            return self.caseless_chars(codes);
        }
        let mut rest = &folded[..];
        for stretch in is_joined.chunk_by(|a, b| a == b) {
            let part;
            (part, rest) = rest.split_at(stretch.len());
            if stretch[0] {
                let list = self.code_list(part.to_vec());
                self.emit(Op::Folded(list));
            } else {
                self.caseless_chars(part);
            }
        }
    }

    fn caseless_chars(&mut self, codes: &[u32]) {
        let encoding = self.encoding();
        let has_cases = |code: u32| !encoding.case_variants(code).is_empty();
        for stretch in codes.chunk_by(|&a, &b| !has_cases(a) && !has_cases(b)) {
            if has_cases(stretch[0]) {
                self.class(&self.all_cases(stretch[0]), false);
            } else {
                self.literal(stretch);
            }
        }
    }

    fn all_cases(&self, code: u32) -> Class {
        Class::from_codes(self.encoding().case_variants(code).into_iter().chain([code]))
    }

    fn set(&mut self, class: &Class, spans: bool) -> u32 {
        let Program { layout, encoding, ref mut sets, .. } = self.program;
        let class = if layout == Layout::Ascii { class.intersection(&Class::ascii()) } else { class.clone() };
        *self.set_indexes.entry((class, spans && layout == Layout::Utf8)).or_insert_with_key(|(class, spans)| {
            sets.push(Set::new(class.clone(), layout, encoding, *spans));
            sets.len() as u32 - 1
        })
    }

    fn class(&mut self, class: &Class, expands: bool) {
        let expansions = if expands { self.expansions(class) } else { Vec::new() };
        self.choice([None].into_iter().chain(expansions.iter().map(Some)), |this, expansion| match expansion {
            Some(codes) => this.caseless_chars(codes),
            None => {
                let set = this.set(class, false);
                this.emit(Op::Set(set));
            }
        });
    }

    /// The sequences of several characters that members of `class` fold to, and that the subject can hold.
    fn expansions(&self, class: &Class) -> Vec<Vec<u32>> {
        let can_occur = |fold: &[u32]| self.program.layout != Layout::Ascii || fold.iter().all(|&code| code < 0x80);
        let folds = self.encoding().multi_char_folds().filter(|(code, fold)| class.contains(*code) && can_occur(fold));
        let mut expansions: Vec<_> = folds.map(|(_, fold)| fold.to_vec()).collect();
        expansions.sort();
        expansions.dedup();
        expansions
    }

    /// The class of characters that the node matches, if it always matches exactly one. With `spans`, it is enough
    /// that a run of the node is a run of the class.
    fn single_char(&self, id: NodeId, context: Context, spans: bool) -> Option<Class> {
        match self.tree[id] {
            Node::Char { code, ignore_case: false } => Some(Class::range(code, code)),
            Node::Char { code, .. } => (self.encoding().fold(code).len() == 1).then(|| self.all_cases(code)),
            Node::Class { ref class, expands } => {
                let is_covered = |codes: &Vec<u32>| spans && codes.iter().all(|&code| class.contains(code));
                (!expands || context.is_behind || self.expansions(class).iter().all(is_covered)).then(|| class.clone())
            }
            Node::Scope(body) => self.single_char(body, context, spans),
            Node::Alternatives(ref branches) if self.facts.extent(id).max == 1 => {
                branches.iter().try_fold(Class::default(), |mut all, &branch| {
                    all.add(&self.single_char(branch, context, spans)?);
                    Some(all)
                })
            }
            _ => None,
        }
    }

    /// Emits a greedy repeat of one character as a single op, if `body` is one.
    fn run(&mut self, body: NodeId, count: Quantifier, context: Context, gives_back: bool) -> bool {
        let Quantifier { min, max, greedy } = count;
        let spans = min <= 1 && max == UNBOUNDED;
        let class = ((greedy || min == max) && !self.memoizes).then(|| self.single_char(body, context, spans));
        let Some(class) = class.flatten() else { return false };
        let set = self.set(&class, spans);
        self.emit(Op::Run { set, min, max, retreat: (gives_back && min < max).then_some(0) });
        true
    }

    fn repeat(&mut self, body: NodeId, count: Quantifier, context: Context) {
        let Quantifier { min, max, greedy } = count;
        if max == 0 || self.run(body, count, context, true) {
            return;
        }
        let extent = self.facts.extent(body);
        let is_small =
            |copies: u32, overhead: u32| extent.size.saturating_add(overhead).saturating_mul(copies) <= UNROLL_LIMIT;
        let mut exits = Vec::new();
        if max == UNBOUNDED && min == 1 && (extent.min > 0 || !is_small(1, 0)) {
            let entry = self.emit(Op::Jump(0));
            self.star(body, greedy, context, Some(entry));
        } else if max == UNBOUNDED && is_small(min, 0) {
            (0..min).for_each(|_| self.node(body, context));
            self.star(body, greedy, context, None);
        } else if max == 1 || (greedy && is_small(max, 5)) {
            for turn in 0..max {
                exits.extend((turn >= min).then(|| self.branch(greedy)));
                self.node(body, context);
            }
        } else if self.memoizes {
            for turn in 0..if max == UNBOUNDED { min } else { max } {
                if self.program.ops.len() > MEMO_BUDGET {
                    break;
                }
                exits.extend((turn >= min).then(|| self.branch(greedy)));
                exits.extend(self.turn(body, context));
            }
            if max == UNBOUNDED {
                self.star(body, greedy, context, None);
            }
        } else {
            self.counted_loop(body, count, context);
        }
        self.land(exits);
    }

    /// `entry` is a jump that takes the first turn without asking.
    fn star(&mut self, body: NodeId, greedy: bool, context: Context, entry: Option<Pc>) {
        let head = self.here();
        let branch = self.branch(greedy);
        self.land(entry);
        let empty_exit = self.turn(body, context);
        self.emit(Op::Jump(head));
        self.land(empty_exit.into_iter().chain([branch]));
    }

    fn counted_loop(&mut self, body: NodeId, Quantifier { min, max, greedy }: Quantifier, context: Context) {
        let count = self.new_registers(1);
        self.emit(Op::ResetCount(count));
        let head = self.emit(Op::JumpIfBelow { count, limit: min, to: 0 });
        let mut exits = Vec::new();
        if max != UNBOUNDED {
            self.emit(Op::JumpIfBelow { count, limit: max, to: self.here() + 2 });
            exits.push(self.emit(Op::Jump(0)));
        }
        exits.push(self.branch(greedy));
        self.land([head]);
        exits.extend(self.turn(body, context));
        self.emit(Op::Increment(count));
        self.emit(Op::Jump(head));
        self.land(exits);
    }

    /// One turn of a loop. Returns the op that leaves the loop after an empty turn, if there can be one.
    fn turn(&mut self, body: NodeId, context: Context) -> Option<Pc> {
        let extent = self.facts.extent(body);
        let start = (extent.min == 0).then(|| self.new_registers(1));
        self.program.ops.extend(start.map(Op::SavePosition));
        self.node(body, context);
        start.map(|start| self.emit(Op::ExitIfEmpty { start, exit: 0, captures: extent.has_captures }))
    }

    fn atomic(&mut self, body: NodeId, context: Context) {
        if let Node::Repeat(repeated, count) = self.tree[body]
            && self.run(repeated, count, context, false)
        {
            return;
        }
        let mark = self.new_registers(2);
        let enter = self.emit(Op::Enter { mark, end: 0, consumes_ahead: true });
        self.cut_after(mark, false, |this| this.node(body, context));
        self.land([enter]);
    }

    fn look(&mut self, body: NodeId, behind: bool, negated: bool, context: Context) {
        let mark = self.new_registers(2);
        let enter = self.emit(Op::Enter { mark, end: 0, consumes_ahead: !behind && !negated });
        // This choice lies inside the cut but continues outside it, so it is not memoized.
        let on_mismatch = negated.then(|| self.emit(Op::Branch { first: enter + 2, second: 0, table: 0 }));
        let context = Context { is_optional: context.is_optional || negated, is_behind: behind };
        self.cut_after(mark, true, |this| {
            if !behind {
                return this.node(body, context);
            }
            this.choice(look_behind_branches(this.tree, &body), |this, &branch| {
                this.emit(Op::Back(this.facts.extent(branch).min));
                this.node(branch, context.optional());
            });
        });
        if negated {
            self.emit(Op::Fail);
        }
        self.land(on_mismatch.into_iter().chain([enter]));
    }

    fn cut_after(&mut self, mark: Register, rewind: bool, body: impl FnOnce(&mut Self)) {
        let (opened, outer_memos) = (self.groups_opened, self.open_memos.len());
        body(self);
        let cut = self.emit(Op::Cut { mark, rewind });
        let memos = self.open_memos.split_off(outer_memos);
        // Skipping to the cut would skip the captures on the way.
        if self.groups_opened == opened {
            for memo in memos {
                if let Op::Memo { cut: target, .. } = &mut self.program.ops[memo as usize] {
                    *target = Some(cut);
                }
            }
        }
    }
}
