//! Regions: the offsets of the groups of a match.

use std::ptr;

use balas_core::regexp::{Captures, RRegexp, Registers};
use balas_regexp::UNSET;

use super::errors::{INVALID_ARGUMENT, NO_MEMORY};
use crate::prelude::*;

/// `OnigRegion *`, or null. Unless it is a MatchData's, which C only reads, its two lists come from `malloc`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Region(Out<Registers>);

pub type ReadOnlyRegion = Region;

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
    pub(super) fn span(self, group: usize) -> Option<[usize; 2]> {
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

    /// Takes the start and end of each group in turn. Returns Onigmo's status.
    #[inline]
    pub(super) fn store(self, offsets: &[usize]) -> c_int {
        let status = self.resize(offsets.len() as c_int / 2);
        offsets.as_chunks().0.iter().enumerate().for_each(|(group, &span)| self.set_span(group, span));
        status
    }

    pub(crate) fn copy(self, from: Self) -> c_int {
        let status = self.resize(from.get().count);
        (0..).map_while(|group| Some((group, from.span(group)?))).for_each(|(group, span)| self.set_span(group, span));
        status
    }
}

pub extern "C" fn onig_region_new() -> *mut Registers {
    // SAFETY: it only allocates. Zeros are an empty region.
    unsafe { libc::calloc(1, size_of::<Registers>()).cast() }
}

pub extern "C" fn onig_region_init(region: Region) {
    region.0.set(Registers::EMPTY);
}

pub extern "C" fn onig_region_free(region: Region, frees_itself: c_int) {
    let Registers { starts, ends, .. } = region.get();
    onig_region_init(region);
    let itself = if frees_itself != 0 { region.0.as_ptr() } else { ptr::null_mut() };
    for memory in [starts.cast(), ends.cast(), itself.cast()] {
        // SAFETY: each is null or came from `malloc`; C says so of the region itself.
        unsafe { libc::free(memory) };
    }
}

pub extern "C" fn onig_region_clear(region: Region) {
    (0..region.get().count).for_each(|group| region.set_span(group as usize, [UNSET; 2]));
}

pub extern "C" fn onig_region_resize(region: Region, count: c_int) -> c_int {
    region.resize(count.max(0))
}

pub extern "C" fn onig_region_copy(to: Region, from: ReadOnlyRegion) {
    to.copy(from);
}

pub extern "C" fn onig_region_set(region: Region, group: c_int, start: c_int, end: c_int) -> c_int {
    if !(0..c_int::MAX).contains(&group) {
        return INVALID_ARGUMENT;
    }
    let status = region.resize(region.get().count.max(group + 1));
    region.set_span(group as usize, [start as usize, end as usize]);
    status
}
