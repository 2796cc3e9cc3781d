//! Tries start positions in turn, and moves to the memoizing program when that takes too long.

use crate::matcher::{Halt, Matcher, Meter, Scratch};
use crate::prefilter::Prefilter;
use crate::program::{END, Layout};
use crate::text::Text;
use crate::tree::{Assertion, UNBOUNDED};
use crate::x86_64::Quick;
use crate::{Regex, Stop, Variant};

/// The steps that a search may take before it is worth compiling anything more for it.
const FIRST_PATIENCE: usize = 50_000;

/// About how many interpreted steps take as long as compiling a pattern to machine code.
const COMPILING_COST: usize = 4096;

/// How many bytes could be scanned in the time that one stop at a required literal takes.
const STOP_COST: usize = 8;

/// A subject, and where in it to look.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The whole subject: `\A` and look-behind see its start. It must be in the regex's encoding.
    pub text: &'a [u8],
    /// Whether the encoding is ASCII-compatible and `text` is all ASCII.
    pub is_ascii: bool,
    /// The first and the last start position to try. The search runs backwards when `last` is the smaller.
    pub first: usize,
    pub last: usize,
    /// Where `\G` holds.
    pub search_start: usize,
}

impl<'a> Search<'a> {
    #[inline]
    pub fn forward(text: &'a [u8], is_ascii: bool, from: usize) -> Self {
        Self { text, is_ascii, first: from, last: text.len().max(from), search_start: from }
    }

    #[inline]
    pub fn backward(text: &'a [u8], is_ascii: bool, from: usize) -> Self {
        Self { last: 0, ..Self::forward(text, is_ascii, from) }
    }

    #[inline]
    pub fn anchored(text: &'a [u8], is_ascii: bool, at: usize) -> Self {
        Self { last: at, ..Self::forward(text, is_ascii, at) }
    }
}

impl Regex {
    /// Returns the position from which the pattern matched, and leaves the captures in `scratch`. (With `\K`, group 0
    /// starts elsewhere.) A long search calls `poll` now and then, and gives up when that returns false.
    #[inline(always)]
    pub fn search(
        &self,
        mut search: Search,
        scratch: &mut Scratch,
        poll: &mut dyn FnMut() -> bool,
    ) -> Result<Option<usize>, Stop> {
        let variant = self.variant(search.is_ascii);
        let next_byte = search.text.get(search.first).map_or(END, |&byte| byte.into());
        if search.first > search.text.len()
            || (search.first == search.last && !variant.program.first.contains(next_byte))
        {
            return Ok(None);
        }
        if let Some(code) = variant.code.get().filter(|_| search.first <= search.last) {
            // SAFETY: the variant's code and program, and the position was checked above.
            match unsafe { code.quick_search(&variant.program, &search, scratch) } {
                Quick::Done(found) => return Ok(found),
                Quick::Unfinished(from) => search.first = from,
            }
        }
        self.full_search(variant, search, scratch, poll)
    }

    #[inline(never)]
    fn full_search(
        &self,
        variant: &Variant,
        search: Search,
        scratch: &mut Scratch,
        poll: &mut dyn FnMut() -> bool,
    ) -> Result<Option<usize>, Stop> {
        Searcher::new(self, variant, search, scratch, poll).run(search)
    }

    /// For tests: the captures found by each way of running the pattern, which must all agree.
    #[doc(hidden)]
    pub fn search_in_every_way(&self, search: Search, scratch: &mut Scratch) -> Vec<Option<Vec<usize>>> {
        let mut answers = Vec::new();
        let ways = [(false, false), (true, false), (false, true)];
        for (is_ascii, (memoizes, compiles)) in
            [search.is_ascii, false].into_iter().flat_map(|is_ascii| ways.map(|way| (is_ascii, way)))
        {
            let variant = self.variant(is_ascii);
            if compiles {
                self.compile_to_machine_code(variant);
            }
            let mut poll = || true;
            let mut searcher = Searcher::new(self, variant, search, scratch, &mut poll);
            if memoizes && self.facts.is_memoizable {
                searcher.memoize().expect("the memo table fits in memory");
            }
            let found = searcher.run(search).expect("nothing stops the search");
            answers.push(found.map(|_| scratch.captures(self.group_count()).to_vec()));
            if compiles {
                let found =
                    self.search(Search { is_ascii, ..search }, scratch, &mut poll).expect("nothing stops the search");
                answers.push(found.map(|_| scratch.captures(self.group_count()).to_vec()));
            }
        }
        answers
    }
}

struct Searcher<'a, 'p> {
    regex: &'a Regex,
    variant: &'a Variant,
    matcher: Matcher<'a, 'p>,
    /// The patience that the matcher has been given in all.
    steps_allowed: usize,
}

impl<'a, 'p> Searcher<'a, 'p> {
    #[inline]
    fn new(
        regex: &'a Regex,
        variant: &'a Variant,
        search: Search<'a>,
        scratch: &'a mut Scratch,
        poll: &'p mut dyn FnMut() -> bool,
    ) -> Self {
        let (program, bytes) = (&variant.program, search.text);
        let text = Text::new(program, bytes, search.search_start);
        let states = program.ops.len().saturating_mul(bytes.len() + 1);
        let patience = match (variant.code.get(), variant.countdown.get()) {
            (Some(_), _) => FIRST_PATIENCE,
            // With no machine code to move to, a search gets no more steps than memoizing would take.
            (None, 0) => states.min(FIRST_PATIENCE),
            (None, _) => states.clamp(COMPILING_COST, FIRST_PATIENCE),
        };
        // Memoizing costs an interpreted search little, so a pattern that has needed it before starts sooner.
        let has_needed_it = variant.code.get().is_none() && variant.memoizing.get().is_some_and(Option::is_some);
        let meter = Meter::new(if has_needed_it { patience / 16 } else { patience }, poll);
        let matcher = Matcher::new(program, text, scratch, meter);
        Self { regex, variant, matcher, steps_allowed: patience }
    }

    #[inline]
    fn run(&mut self, Search { text, first, last, .. }: Search) -> Result<Option<usize>, Stop> {
        if first < last { self.forward(first, last.min(text.len())) } else { self.backward(first, last) }
    }

    #[inline]
    fn attempt(&mut self, at: usize) -> Result<bool, Stop> {
        loop {
            let outcome = match self.variant.code.get() {
                // SAFETY: unless it memoizes, the matcher has the variant's program; the bound is checked here.
                Some(code) if !self.matcher.is_memoizing() && at <= self.matcher.text.bytes.len() => unsafe {
                    code.attempt(&mut self.matcher, at)
                },
                _ => {
                    self.regex.count_attempt(self.variant);
                    self.matcher.attempt(at)
                }
            };
            match outcome {
                Ok(found) => return Ok(found),
                Err(Halt::Stop(stop)) => return Err(stop),
                Err(Halt::Slow) => self.lose_patience()?,
            }
        }
    }

    /// Moves to machine code; and starts to memoize once the table has no more bits than the search has taken steps, so
    /// that memoizing at most doubles the time. The current attempt then starts again.
    #[cold]
    fn lose_patience(&mut self) -> Result<(), Stop> {
        self.regex.compile_to_machine_code(self.variant);
        let states = |choices: usize| choices.saturating_mul(self.matcher.text.bytes.len());
        let allowed = match states(self.variant.program.ops.len()) {
            _ if !self.regex.facts.is_memoizable => usize::MAX,
            estimate if estimate > self.steps_allowed => estimate,
            _ => self.regex.memoizing_program(self.variant).map_or(usize::MAX, |program| states(program.memo_slots)),
        };
        if allowed <= self.steps_allowed {
            return self.memoize();
        }
        self.matcher.meter.allow(allowed - std::mem::replace(&mut self.steps_allowed, allowed));
        self.matcher.reset();
        Ok(())
    }

    fn memoize(&mut self) -> Result<(), Stop> {
        self.matcher.meter.patience = usize::MAX;
        if let Some(program) = self.regex.memoizing_program(self.variant) {
            self.matcher.memoize(program)?;
        }
        self.matcher.reset();
        Ok(())
    }

    fn backward(&mut self, first: usize, last: usize) -> Result<Option<usize>, Stop> {
        let text = self.matcher.text;
        let mut next = Some(first);
        while let Some(at) = next {
            if self.variant.program.first.contains(text.lookahead(at)) && self.attempt(at)? {
                return Ok(Some(at));
            }
            next = if at > last { text.previous(at) } else { None };
        }
        Ok(None)
    }

    fn forward(&mut self, mut first: usize, last: usize) -> Result<Option<usize>, Stop> {
        let text = self.matcher.text;
        let prefilter = self.regex.prefilter(self.variant);
        if let Some(anchor @ (Assertion::TextStart | Assertion::SearchStart)) = prefilter.anchor {
            let at = if anchor == Assertion::TextStart { 0 } else { text.search_start };
            return Ok(((first..=last).contains(&at) && self.attempt(at)?).then_some(at));
        }
        if let Some(reach) = prefilter.reach_from_end {
            first = first.max(text.head(text.bytes.len().saturating_sub(reach)));
        }
        let Some(required) = &prefilter.required else { return self.scan(prefilter, first, last) };
        let mut credit = 8 * STOP_COST;
        while first <= last
            && let Some((from, to)) = required.window(text.bytes, first)
        {
            // Where the literal is frequent, stopping at it costs more than the bytes that it lets the search skip.
            let Some(left) = (credit + from - first).checked_sub(STOP_COST) else {
                return self.scan(prefilter, text.head(from).max(first), last);
            };
            credit = left;
            let found = if from == to && to <= last {
                self.attempt(from)?.then_some(from)
            } else {
                self.scan(prefilter, text.head(from).max(first), to.min(last))?
            };
            if found.is_some() {
                return Ok(found);
            }
            first = text.next(to);
        }
        Ok(None)
    }

    /// Tries the likely positions in `from..=last`.
    #[inline]
    fn scan(&mut self, prefilter: &Prefilter, mut from: usize, last: usize) -> Result<Option<usize>, Stop> {
        let (text, program) = (self.matcher.text, &self.variant.program);
        let is_by_line = prefilter.anchor == Some(Assertion::LineStart) && text.layout != Layout::Multibyte;
        let starts = prefilter.starts_for(program, text.bytes.len());
        while let Some(at) = starts.next(text.bytes, from, last) {
            if program.first.contains(text.lookahead(at)) && self.attempt(at)? {
                return Ok(Some(at));
            }
            from = if is_by_line {
                memchr::memchr(b'\n', &text.bytes[at..last]).map_or(last + 1, |newline| at + newline + 1)
            } else if let Some(set) = prefilter.leading_run {
                let run = text.run(&program.sets[set as usize], at, 0, UNBOUNDED);
                text.next(run.map_or(at, |(_, end)| end))
            } else {
                text.next(at)
            };
        }
        Ok(None)
    }
}
