//! Onigmo's entry points for matching with a Regexp's compiled pattern, and for the regions that hold the results.

use std::cell::Cell;
use std::ptr;
use std::time::Duration;

use balas_core::regexp::{Captures, Pattern, RRegexp, Registers, run_search};
use balas_regexp::{Search, UNSET};

use crate::prelude::*;

const MISMATCH: isize = -1;
const NO_MEMORY: c_int = -5;
const INVALID_ARGUMENT: c_int = -30;
const UNDEFINED_NAME: c_int = -217;

/// `regex_t *`, whose fields C does not read. It is valid while its Regexp is, or while it is on a stack.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct CRegex(Gc<Pattern>);

pub type ReadOnlyRegex = CRegex;
pub type ReadOnlyRegion = Region;

impl CRegex {
    pub(crate) fn pattern<'a>(self) -> &'a Pattern {
        self.0.payload()
    }
}

impl From<Gc<Pattern>> for CRegex {
    fn from(pattern: Gc<Pattern>) -> Self {
        Self(pattern)
    }
}

/// `OnigRegion *`, or null. Unless it is a MatchData's, which C only reads, its two lists come from `malloc`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Region(Out<Registers>);

impl Region {
    #[inline]
    fn get(self) -> Registers {
        self.0.get().unwrap_or(Registers::EMPTY)
    }

    pub(crate) fn captures<'a>(self, subject: RString, regexp: Option<RRegexp>) -> Captures<'a> {
        // SAFETY: C vouches for the region until the export returns.
        unsafe { self.get().captures(subject, regexp) }
    }

    #[inline]
    fn span(self, group: usize) -> Option<[usize; 2]> {
        let Registers { count, starts, ends, .. } = self.get();
        // SAFETY: both lists have `count` offsets.
        (group < count as usize).then(|| unsafe { [starts.add(group).read(), ends.add(group).read()] })
    }

    #[inline]
    fn set_span(self, group: usize, [start, end]: [usize; 2]) {
        let Registers { count, starts, ends, .. } = self.get();
        if group < count as usize {
            // SAFETY: both lists have `count` offsets.
            unsafe { (starts.add(group).write(start), ends.add(group).write(end)) };
        }
    }

    /// Makes it hold `count` groups, of which any new ones are unset. Returns Onigmo's status.
    #[inline]
    fn resize(self, count: c_int) -> c_int {
        let Some(mut registers) = self.0.get() else { return 0 };
        if registers.allocated < count {
            for list in [&raw mut registers.starts, &raw mut registers.ends] {
                // SAFETY: `list` is a field of the local, and holds null or memory from `malloc`.
                unsafe {
                    let grown = libc::realloc(list.read().cast(), count as usize * size_of::<usize>());
                    if grown.is_null() {
                        self.0.set(registers);
                        return NO_MEMORY;
                    }
                    list.write(grown.cast());
                }
            }
            registers.allocated = count;
        }
        self.0.set(Registers { count, ..registers });
        (registers.count..count).for_each(|group| self.set_span(group as usize, [UNSET; 2]));
        0
    }

    pub(crate) fn copy(self, from: Self) -> c_int {
        let status = self.resize(from.get().count);
        (0..).map_while(|group| Some((group, from.span(group)?))).for_each(|(group, span)| self.set_span(group, span));
        status
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_region_new() -> *mut Registers {
    // SAFETY: it only allocates. Zeros are an empty region.
    unsafe { libc::calloc(1, size_of::<Registers>()).cast() }
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_region_init(region: Region) {
    region.0.set(Registers::EMPTY);
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_region_free(region: Region, frees_itself: c_int) {
    let Registers { starts, ends, .. } = region.get();
    onig_region_init(region);
    let itself = if frees_itself != 0 { region.0.as_ptr() } else { ptr::null_mut() };
    for memory in [starts.cast(), ends.cast(), itself.cast()] {
        // SAFETY: each is null or came from `malloc`; C says so of the region itself.
        unsafe { libc::free(memory) };
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_region_clear(region: Region) {
    (0..region.get().count).for_each(|group| region.set_span(group as usize, [UNSET; 2]));
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_region_resize(region: Region, count: c_int) -> c_int {
    region.resize(count.max(0))
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_region_copy(to: Region, from: ReadOnlyRegion) {
    to.copy(from);
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_region_set(region: Region, group: c_int, start: c_int, end: c_int) -> c_int {
    if !(0..c_int::MAX).contains(&group) {
        return INVALID_ARGUMENT;
    }
    let status = region.resize(region.get().count.max(group + 1));
    region.set_span(group as usize, [start as usize, end as usize]);
    status
}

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
) -> Result<(isize, isize), isize> {
    let known = KNOWN.take();
    let bounds = text.as_ptr_range();
    let is_ascii = known
        .and_then(|known| known.ascii)
        .is_some_and(|(start, end)| start <= bounds.start as usize && bounds.end as usize <= end);
    let search = Search {
        text,
        is_ascii,
        first: first as usize,
        last: last.max(0) as usize,
        search_start: search_start as usize,
    };
    let keep = |from: usize, offsets: &[usize]| {
        let status = region.resize(offsets.len() as c_int / 2);
        offsets.as_chunks().0.iter().enumerate().for_each(|(group, &span)| region.set_span(group, span));
        if status == 0 { Ok((from as isize, offsets[1] as isize)) } else { Err(status as isize) }
    };
    let timeout = known.and_then(|known| known.timeout);
    from_c(|vm| run_search(vm, &regex.pattern().regex, timeout, search, keep)).unwrap_or_else(|| {
        onig_region_clear(region);
        Err(MISMATCH)
    })
}

/// Returns the length of the match at `at`.
#[unsafe(no_mangle)]
pub extern "C" fn onig_match(
    regex: CRegex,
    text: Chars<u8>,
    end: Chars<u8>,
    at: Chars<u8>,
    region: Region,
    _options: c_uint,
) -> isize {
    let at = text.distance_to(at);
    search(regex, text.until(end), [at; 3], region).map_or_else(|status| status, |(_, end)| end - at)
}

#[unsafe(no_mangle)]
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

#[unsafe(no_mangle)]
pub extern "C" fn onig_search_gpos(
    regex: CRegex,
    text: Chars<u8>,
    end: Chars<u8>,
    search_start: Chars<u8>,
    first: Chars<u8>,
    last: Chars<u8>,
    region: Region,
    _options: c_uint,
) -> isize {
    let positions = [search_start, first, last].map(|position| text.distance_to(position));
    search(regex, text.until(end), positions, region).map_or_else(|status| status, |(from, _)| from)
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_name_to_group_numbers(
    regex: CRegex,
    name: Chars<u8>,
    end: Chars<u8>,
    numbers: Out<*mut c_int>,
) -> c_int {
    let groups = regex.pattern().regex.groups_named(name.until(end));
    numbers.set(groups.as_ptr().cast_mut().cast());
    if groups.is_empty() { UNDEFINED_NAME } else { groups.len() as c_int }
}

/// Of several groups with the name, the last that is set in `region`.
#[unsafe(no_mangle)]
pub extern "C" fn onig_name_to_backref_number(
    regex: CRegex,
    name: Chars<u8>,
    end: Chars<u8>,
    region: ReadOnlyRegion,
) -> c_int {
    let groups = regex.pattern().regex.groups_named(name.until(end));
    let is_set = |group: &&u32| region.span(**group as usize).is_some_and(|[start, _]| start != UNSET);
    groups.iter().rev().find(is_set).or(groups.last()).map_or(UNDEFINED_NAME, |&group| group as c_int)
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_foreach_name(
    regex: CRegex,
    visit: extern "C" fn(*const u8, *const u8, c_int, *mut c_int, CRegex, *mut c_void) -> c_int,
    argument: *mut c_void,
) -> c_int {
    from_c(|vm| {
        for entry in regex.pattern().regex.names() {
            let (name, groups) = (entry.name.as_ptr_range(), entry.groups.as_ptr().cast_mut().cast());
            let status = visit.run(vm, (name.start, name.end, entry.groups.len() as c_int, groups, regex, argument))?;
            if status != 0 {
                return Ok(status);
            }
        }
        Ok(0)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_number_of_names(regex: ReadOnlyRegex) -> c_int {
    regex.pattern().regex.names().len() as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_number_of_captures(regex: ReadOnlyRegex) -> c_int {
    regex.pattern().regex.group_count() as c_int - 1
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_noname_group_capture_is_active(regex: ReadOnlyRegex) -> c_int {
    regex.pattern().regex.names().is_empty().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn onig_check_linear_time(regex: CRegex) -> c_int {
    regex.pattern().regex.is_linear_time().into()
}
