//! Running a pattern over a String: encodings, timeouts and interrupts.

use std::cell::Cell;
use std::time::{Duration, Instant};

use balas_regexp::{Regex, Scratch, Search, Stop};
use balas_vm::env::{Env, Special};
use balas_vm::error::no_memory;
use balas_vm::prelude::*;
use smallvec::SmallVec;

use super::{Captures, Pattern, RMatch, RRegexp, set_last_match};
use crate::string::{find_bytes, invalid_bytes, is_broken, rfind_bytes};

/// `Regexp.timeout`
pub(super) static GLOBAL_TIMEOUT: Locked<Cell<Option<Duration>>> = Locked::new(Cell::new(None));

/// Empty while a search has it; one that starts meanwhile, from an interrupt, makes its own.
static SCRATCH: Locked<Cell<Option<Box<Scratch>>>> = Locked::new(Cell::new(None));

/// Runs one search, and gives `on_match` where the pattern matched from, and the start and end of each group.
#[inline(always)]
pub fn run_search<R>(
    vm: &mut Vm,
    regex: &Regex,
    timeout: Option<Duration>,
    search: Search,
    on_match: impl FnOnce(usize, &[usize]) -> R,
) -> Result<Option<R>> {
    let mut scratch = SCRATCH.take().unwrap_or_default();
    let (mut started, mut error) = (None, None);
    let outcome = regex.search(search, &mut scratch, &mut || {
        error = poll(vm, timeout, &mut started).err();
        error.is_none()
    });
    let result = match outcome {
        Ok(found) => Ok(found.map(|from| on_match(from, scratch.captures(regex.group_count())))),
        Err(Stop::Interrupted | Stop::OutOfMemory) => Err(error.unwrap_or_else(no_memory)),
    };
    scratch.trim();
    SCRATCH.set(Some(scratch));
    result
}

/// The clock starts at the first poll, so a short search never reads it.
#[cold]
fn poll(vm: &mut Vm, timeout: Option<Duration>, started: &mut Option<Instant>) -> Result<()> {
    if let Some(limit) = timeout.or(GLOBAL_TIMEOUT.get())
        && started.get_or_insert_with(Instant::now).elapsed() > limit
    {
        raise!(RegexpTimeoutError, "regexp match timeout");
    }
    vm.poll()
}

pub(super) fn check_not_broken(string: RString) -> Result<()> {
    if is_broken(string) { Err(invalid_bytes(string.encoding())) } else { Ok(()) }
}

/// What a method such as `gsub` looks for.
#[derive(Clone, Copy)]
pub(super) enum Needle {
    Regexp(RRegexp),
    Text(RString),
}

impl FromValue for Needle {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        if let Some(regexp) = value.cast() {
            return Ok(Self::Regexp(regexp));
        }
        value.try_string(vm)?.map(Self::Text).ok_or_else(|| balas_vm::error::wrong_type(value, "Regexp"))
    }
}

#[derive(Clone, Copy)]
enum Engine {
    Regexp(RRegexp, Gc<Pattern>),
    Text(RString),
}

/// Finds a pattern in one String, once or many times, and allocates only when asked for a MatchData.
///
/// Ruby code that may change the String must not run between its calls, unless it is `detached`.
pub struct Searcher {
    engine: Engine,
    subject: RString,
    /// The start and end of each group of the last match; empty before the first.
    captures: SmallVec<[usize; 16]>,
}

impl Searcher {
    #[inline]
    pub fn new(vm: &mut Vm, regexp: RRegexp, subject: RString) -> Result<Self> {
        let engine = Engine::Regexp(regexp, Pattern::for_subject(vm, regexp.pattern()?, subject)?);
        Ok(Self { engine, subject, captures: SmallVec::new() })
    }

    #[inline]
    pub(super) fn for_needle(vm: &mut Vm, needle: Needle, subject: RString) -> Result<Self> {
        match needle {
            Needle::Regexp(regexp) => Self::new(vm, regexp, subject),
            Needle::Text(text) => {
                subject.check_encoding(text)?;
                Ok(Self { engine: Engine::Text(text), subject, captures: SmallVec::new() })
            }
        }
    }

    /// Goes on with frozen copies of the strings, so that Ruby code may run between searches.
    pub(super) fn detach(&mut self) {
        self.subject = self.subject.frozen_copy();
        if let Engine::Text(text) = &mut self.engine {
            *text = text.frozen_copy();
        }
    }

    #[inline]
    pub fn subject(&self) -> RString {
        self.subject
    }

    /// The position from which the first match at or after byte `from` matched.
    #[inline]
    pub fn forward(&mut self, vm: &mut Vm, from: usize) -> Result<Option<usize>> {
        self.search(vm, Search::forward(self.subject.bytes(), self.subject.is_ascii_only(), from))
    }

    pub fn backward(&mut self, vm: &mut Vm, from: usize) -> Result<Option<usize>> {
        self.search(vm, Search::backward(self.subject.bytes(), self.subject.is_ascii_only(), from))
    }

    pub fn anchored(&mut self, vm: &mut Vm, at: usize) -> Result<Option<usize>> {
        self.search(vm, Search::anchored(self.subject.bytes(), self.subject.is_ascii_only(), at))
    }

    #[inline(always)]
    fn search(&mut self, vm: &mut Vm, search: Search) -> Result<Option<usize>> {
        let captures = &mut self.captures;
        let mut keep = |from: usize, found: &[usize]| {
            match (&mut captures[..], found) {
                ([start, end], &[found_start, found_end]) => (*start, *end) = (found_start, found_end),
                (kept, _) if kept.len() == found.len() => kept.copy_from_slice(found),
                _ => *captures = SmallVec::from_slice(found),
            }
            from
        };
        match self.engine {
            Engine::Text(text) => Ok(find_text(self.subject, text, search).map(|at| keep(at, &[at, at + text.len()]))),
            Engine::Regexp(regexp, pattern) => {
                let found = run_search(vm, &pattern.payload().regex, regexp.timeout(), search, keep)?;
                // Another thread or a signal handler may have run during a long search.
                if self.subject.len() != search.text.len() {
                    raise!(RuntimeError, "string modified");
                }
                Ok(found)
            }
        }
    }

    /// Where to look after the last match: at its end, or a character later if it was empty or consumed nothing.
    /// (`\K` can make either true without the other.)
    #[inline]
    pub(super) fn resume_position(&self, matched_from: usize) -> usize {
        let (start, end) = self.span();
        if start.max(matched_from) < end { end } else { self.next_char(end) }
    }

    /// The start of the character after the one at `at`; past the end if `at` is the end.
    #[inline]
    pub(super) fn next_char(&self, at: usize) -> usize {
        at + self.subject.encoding().char_len(&self.subject.bytes()[at..]).max(1)
    }

    #[inline]
    pub fn group_count(&self) -> usize {
        self.captures.len() / 2
    }

    /// The start and end of the whole of the last match.
    #[inline]
    pub fn span(&self) -> (usize, usize) {
        (self.captures[0], self.captures[1])
    }

    #[inline]
    pub fn captures(&self) -> Captures<'_> {
        let regexp = if let Engine::Regexp(regexp, _) = self.engine { Some(regexp) } else { None };
        Captures::interleaved(self.subject, regexp, &self.captures)
    }

    /// The last match.
    #[inline]
    pub fn match_data(&self) -> Result<RMatch> {
        let pattern = match self.engine {
            Engine::Regexp(regexp, _) => regexp.value(),
            Engine::Text(text) => text.frozen_copy().value(),
        };
        RMatch::new(self.subject.frozen_copy(), pattern, &self.captures)
    }

    /// As `publish`, for a loop: `scope` keeps where `$~` lives from one call to the next.
    #[inline]
    pub(super) fn publish_in(&self, vm: &mut Vm, scope: &mut Option<Env>) -> Result<()> {
        let found = self.match_data()?;
        *scope = scope.or_else(|| vm.special_scope());
        scope.iter().for_each(|scope| scope.set_special(Special::LastMatch, found.value()));
        Ok(())
    }

    /// Sets `$~` to the last match that this searcher found, or to nil.
    #[inline]
    pub fn publish(&self, vm: &mut Vm) -> Result<Option<RMatch>> {
        let found = (!self.captures.is_empty()).then(|| self.match_data()).transpose()?;
        set_last_match(vm, found);
        Ok(found)
    }
}

/// Finds `text` in the direction of `search`. Nothing contains broken text.
#[inline]
fn find_text(subject: RString, text: RString, search: Search) -> Option<usize> {
    match text.code_range() {
        CodeRange::Broken => None,
        _ if search.last < search.first => rfind_bytes(subject, text, search.first),
        _ => find_bytes(subject, text, search.first),
    }
}
