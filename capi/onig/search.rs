//! Searching with a compiled pattern.

use std::cell::Cell;
use std::time::Duration;

use balas_core::regexp::{RRegexp, run_search};
use balas_core::thread;
use balas_regexp::Search;

use super::errors::MISMATCH;
use super::pattern::CRegex;
use super::region::{Region, onig_region_clear};
use super::syntax::SEARCH_OPTIONS;
use crate::prelude::*;

/// What `rb_reg_onig_match` knows and the pointers that its callback passes on do not say.
#[derive(Clone, Copy)]
struct Known {
    /// The addresses of the subject's first byte and of its end, if it is all ASCII.
    ascii: Option<(usize, usize)>,
    timeout: Option<Duration>,
}

static KNOWN: Locked<Cell<Option<Known>>> = Locked::new(Cell::new(None));

/// Tells the first search that `body` makes about its subject and its Regexp.
#[inline]
pub(crate) fn with_known_subject<R>(regexp: RRegexp, subject: RString, body: impl FnOnce() -> R) -> R {
    let start = subject.as_ptr() as usize;
    let ascii = subject.is_ascii_only().then_some((start, start + subject.len()));
    KNOWN.set(Some(Known { ascii, timeout: regexp.timeout() }));
    let result = body();
    KNOWN.set(None);
    result
}

/// Tries the positions `first` to `last` of `text`, and fills `region`. Gives where the match starts and ends.
#[inline]
fn search(
    regex: CRegex,
    text: &[u8],
    [search_start, first, last]: [isize; 3],
    region: Region,
    options: c_uint,
) -> Result<(isize, isize), isize> {
    let (first, last, search_start) = (first as usize, last.max(0) as usize, search_start as usize);
    let search = Search { text, is_ascii: false, first, last, search_start };
    let keep = |from: usize, offsets: &[usize]| match region.store(offsets) {
        0 => Ok((from as isize, offsets[1] as isize)),
        status => Err(status as isize),
    };
    // Our engine compiles itself as it runs, which takes the lock. Only C's own patterns are used without it.
    let may_run_ours = options & SEARCH_OPTIONS == 0 && (regex.of_regexp().is_some() || thread::has_lock());
    let found = match regex.ours().filter(|_| may_run_ours) {
        Some(ours) => {
            let (known, bounds) = (KNOWN.take(), text.as_ptr_range());
            let covers = |(start, end)| start <= bounds.start as usize && bounds.end as usize <= end;
            let is_ascii = known.and_then(|known| known.ascii).is_some_and(covers);
            let timeout = known.and_then(|known| known.timeout);
            from_c(|vm| run_search(vm, ours, timeout, Search { is_ascii, ..search }, keep))
        }
        None => match regex.search_with_oniguruma(search, options) {
            Ok(found) => found.map(|(from, offsets)| keep(from, &offsets)),
            Err(status) => Some(Err(status as isize)),
        },
    };
    found.unwrap_or_else(|| {
        onig_region_clear(region);
        Err(MISMATCH as isize)
    })
}

/// Returns the length of the match at `at`.
pub extern "C" fn onig_match(
    regex: CRegex,
    text: Chars<u8>,
    end: Chars<u8>,
    at: Chars<u8>,
    region: Region,
    options: c_uint,
) -> isize {
    let at = text.distance_to(at);
    search(regex, text.until(end), [at; 3], region, options).map_or_else(|status| status, |(_, end)| end - at)
}

pub extern "C" fn onig_search(
    regex: CRegex,
    text: Chars<u8>,
    end: Chars<u8>,
    first: Chars<u8>,
    last: Chars<u8>,
    region: Region,
    options: c_uint,
) -> isize {
    onig_search_gpos(regex, text, end, first, first, last, region, options)
}

pub extern "C" fn onig_search_gpos(
    regex: CRegex,
    text: Chars<u8>,
    end: Chars<u8>,
    search_start: Chars<u8>,
    first: Chars<u8>,
    last: Chars<u8>,
    region: Region,
    options: c_uint,
) -> isize {
    let positions = [search_start, first, last].map(|position| text.distance_to(position));
    search(regex, text.until(end), positions, region, options).map_or_else(|status| status, |(from, _)| from)
}

/// Calls `visit` for each match, with its number and its offset, until that returns other than 0. Counts the matches.
pub extern "C" fn onig_scan(
    regex: CRegex,
    text: Chars<u8>,
    end: Chars<u8>,
    region: Region,
    options: c_uint,
    visit: extern "C" fn(isize, isize, Region, *mut c_void) -> c_int,
    argument: *mut c_void,
) -> isize {
    let (bytes, mut at, mut count) = (text.until(end), 0, 0);
    while at <= bytes.len() {
        let (from, to) = match search(regex, bytes, [at, at, bytes.len()].map(|it| it as isize), region, options) {
            Ok(span) => span,
            Err(status) if status == MISMATCH as isize => break,
            Err(status) => return status,
        };
        // This frame holds nothing to drop, so the callback may raise.
        match visit(count, from, region, argument) {
            0 => count += 1,
            status => return status as isize,
        }
        at = match &bytes[at..] {
            _ if to as usize > at => to as usize,
            [] => break,
            rest => at + regex.request().encoding.char_len(rest),
        };
    }
    count
}
