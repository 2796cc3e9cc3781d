//! Reads the generated tables in place, with no parsing. `tables/archive.rb` writes them and gives the layout.

use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub(crate) struct Archive(pub &'static [u8]);

/// The little-endian number at position `index` of an array of them.
#[inline]
pub(crate) fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}

impl Archive {
    #[inline]
    fn span(self, at: usize) -> &'static [u8] {
        &self.0[word(self.0, at) as usize..word(self.0, at + 1) as usize]
    }

    #[inline]
    pub(crate) fn at(self, index: usize) -> &'static [u8] {
        self.span(3 + 4 * index)
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'static [u8]> {
        (0..word(self.0, 0) as usize).map(move |index| self.span(1 + 4 * index))
    }

    /// The archive must be sorted by name.
    pub(crate) fn find(self, name: &[u8]) -> Option<&'static [u8]> {
        let (mut low, mut high) = (0, word(self.0, 0) as usize);
        while low < high {
            let middle = low.midpoint(high);
            match self.span(1 + 4 * middle).cmp(name) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return Some(self.at(middle)),
            }
        }
        None
    }
}
