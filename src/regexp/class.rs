//! Sets of character codes.

use balas_encoding::{CodeSet, Encoding};

/// Invariant: the ranges are sorted, and no two overlap or touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Class {
    ranges: Vec<(u32, u32)>,
}

impl Class {
    pub fn range(first: u32, last: u32) -> Self {
        Self { ranges: vec![(first, last)] }
    }

    pub fn ascii() -> Self {
        Self::range(0, 0x7f)
    }

    pub fn from_ranges(ranges: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().collect();
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1.saturating_add(1);
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        Self { ranges }
    }

    pub fn from_codes(codes: impl IntoIterator<Item = u32>) -> Self {
        Self::from_ranges(codes.into_iter().map(|code| (code, code)))
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.ranges
    }

    pub fn contains(&self, code: u32) -> bool {
        self.overlaps(code, code)
    }

    pub fn overlaps(&self, first: u32, last: u32) -> bool {
        self.first_reaching(first).is_some_and(|range| range.0 <= last)
    }

    pub fn covers(&self, first: u32, last: u32) -> bool {
        self.first_reaching(first).is_some_and(|range| range.0 <= first && last <= range.1)
    }

    fn first_reaching(&self, code: u32) -> Option<(u32, u32)> {
        self.ranges.get(self.ranges.partition_point(|range| range.1 < code)).copied()
    }

    pub fn add(&mut self, other: &Self) {
        let &[(first, last)] = other.ranges() else {
            *self = Self::from_ranges(self.ranges.iter().chain(&other.ranges).copied());
            return;
        };
        let from = self.ranges.partition_point(|range| range.1.saturating_add(1) < first);
        let to = self.ranges.partition_point(|range| range.0 <= last.saturating_add(1));
        let joined =
            self.ranges[from..to].iter().fold((first, last), |all, range| (all.0.min(range.0), all.1.max(range.1)));
        self.ranges.splice(from..to, [joined]);
    }

    pub fn negated(&self) -> Self {
        let mut ranges = Vec::with_capacity(self.ranges.len() + 1);
        let mut next = Some(0);
        for &(first, last) in &self.ranges {
            ranges.extend(next.filter(|&next| next < first).map(|next| (next, first - 1)));
            next = last.checked_add(1);
        }
        ranges.extend(next.map(|next| (next, u32::MAX)));
        Self { ranges }
    }

    pub fn negated_if(self, negate: bool) -> Self {
        if negate { self.negated() } else { self }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let mut outside = self.negated();
        outside.add(&other.negated());
        outside.negated()
    }

    /// Adds the other cases of every member. Only members that are also in `crossing` bring in variants from the other
    /// side of the ASCII boundary, so that `[\w]` does not match the Kelvin sign although `[a-z]` does.
    pub fn add_case_variants(&mut self, crossing: &Self, encoding: Encoding) {
        let members = encoding.cased_codes().filter(|&(code, _)| self.contains(code));
        let variants = members.flat_map(|(code, variants)| {
            variants.into_iter().filter(move |&variant| (code < 0x80) == (variant < 0x80) || crossing.contains(code))
        });
        self.add(&Self::from_codes(variants));
    }
}

impl From<CodeSet> for Class {
    fn from(set: CodeSet) -> Self {
        Self::from_ranges(set.ranges())
    }
}
