//! The groups of one match, wherever their offsets are stored.

use balas_vm::object::string::MAX_INLINE;
use balas_vm::prelude::*;

use super::RRegexp;
use crate::string::position::{is_boundary, slice_chars};

#[derive(Clone, Copy)]
pub struct Captures<'a> {
    pub subject: RString,
    /// `None` after a search for a String.
    pub regexp: Option<RRegexp>,
    starts: &'a [usize],
    ends: &'a [usize],
    /// How far apart two groups are in those slices.
    stride: usize,
}

impl<'a> Captures<'a> {
    /// From the start and the end of each group in turn, as the engine gives them.
    #[inline]
    pub fn interleaved(subject: RString, regexp: Option<RRegexp>, offsets: &'a [usize]) -> Self {
        Self { subject, regexp, starts: offsets, ends: offsets.get(1..).unwrap_or_default(), stride: 2 }
    }

    /// From a list of starts and a list of ends, as C has them.
    #[inline]
    pub fn separate(subject: RString, regexp: Option<RRegexp>, starts: &'a [usize], ends: &'a [usize]) -> Self {
        Self { subject, regexp, starts, ends, stride: 1 }
    }

    /// The number of groups, the whole match included.
    #[inline]
    pub fn count(self) -> usize {
        self.starts.len() >> (self.stride - 1)
    }

    /// The byte offsets of a group, if there is such a group and it matched.
    #[inline]
    pub fn span(self, group: usize) -> Option<(usize, usize)> {
        let index = group.checked_mul(self.stride)?;
        let (start, end) = (*self.starts.get(index)?, *self.ends.get(index)?);
        // An unset group's -1 fails this too.
        (start <= end && end <= self.subject.len()).then_some((start, end))
    }

    #[inline]
    pub fn text(self, group: usize) -> Result<Option<RString>> {
        self.slice(self.span(group))
    }

    #[inline]
    pub fn slice(self, span: Option<(usize, usize)>) -> Result<Option<RString>> {
        let Some((start, end)) = span else { return Ok(None) };
        // A long tail is shared, and scanning it for its code range would make consuming a string quadratic.
        if end - start > MAX_INLINE && is_boundary(self.subject, start) && is_boundary(self.subject, end) {
            return slice_chars(self.subject, start, end - start).map(Some);
        }
        self.subject.byte_slice(start, end - start).map(Some)
    }

    /// The group that `index` names, counting from the back when it is negative. That never reaches group 0.
    #[inline]
    pub fn group_at(self, index: i64) -> Option<usize> {
        let group = if index < 0 { index + self.count() as i64 } else { index };
        (group >= i64::from(index < 0) && (group as usize) < self.count()).then_some(group as usize)
    }

    pub fn before(self) -> Option<(usize, usize)> {
        self.span(0).map(|(start, _)| (0, start))
    }

    pub fn after(self) -> Option<(usize, usize)> {
        self.span(0).map(|(_, end)| (end, self.subject.len()))
    }

    /// The span of `$+`: the last group that matched.
    pub fn last(self) -> Option<(usize, usize)> {
        (1..self.count()).rev().find_map(|group| self.span(group))
    }

    /// The groups from `first` on, as Strings and nils.
    pub fn to_array(self, first: usize) -> Result<RArray> {
        let array = RArray::with_capacity(self.count().saturating_sub(first))?;
        (first..self.count()).try_for_each(|group| array.builder().push(self.text(group)?))?;
        Ok(array)
    }

    /// Of several groups with one name, the last that matched; or the last, if none did.
    pub fn pick(self, groups: &[u32]) -> Option<usize> {
        let mut groups = groups.iter().rev().map(|&group| group as usize);
        groups.clone().find(|&group| self.span(group).is_some()).or(groups.next())
    }

    pub fn find_named(self, name: &[u8]) -> Option<usize> {
        self.pick(self.regexp?.regex().ok()?.groups_named(name))
    }

    pub fn named(self, name: &[u8]) -> Result<usize> {
        let undefined = || err!(IndexError, "undefined group name reference: {}", String::from_utf8_lossy(name));
        self.find_named(name).ok_or_else(undefined)
    }

    /// The group that a String or a Symbol names; `None` for any other value.
    #[inline]
    pub fn group_named_by(self, key: Value) -> Result<Option<usize>> {
        let name = key.cast::<Symbol>().map(Named::name).or(key.cast::<RString>());
        name.map(|name| self.named(name.bytes())).transpose()
    }

    /// The number that `key` is or names. It may be out of range.
    #[inline]
    pub fn index_of(self, vm: &mut Vm, key: Value) -> Result<i64> {
        match self.group_named_by(key)? {
            Some(group) => Ok(group as i64),
            None => key.to::<i32>(vm).map(i64::from),
        }
    }

    /// `match[key]` for a number or a name.
    #[inline]
    pub fn text_of(self, vm: &mut Vm, key: Value) -> Result<Option<RString>> {
        self.slice(self.group_at(self.index_of(vm, key)?).and_then(|group| self.span(group)))
    }
}
