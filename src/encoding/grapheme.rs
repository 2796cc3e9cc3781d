//! Extended grapheme clusters in any encoding.

use unicode_segmentation::UnicodeSegmentation;

use crate::Encoding;

impl Encoding {
    /// The length of what `\X` matches at the start. A broken character stands alone, and outside Unicode only CR LF
    /// joins. Zero only for empty input.
    pub fn grapheme_len(self, bytes: &[u8]) -> usize {
        if self.min_len() == 1 {
            match bytes {
                [b'\r', b'\n', ..] => return 2,
                [0..0x80] | [0..0x80, 0..0x80, ..] => return 1,
                _ => {}
            }
        }
        if !self.is_unicode() || self.decode(bytes).is_none() {
            return self.char_len(bytes);
        }
        // Decode a window that doubles until the cluster ends inside it, so that the cost follows the cluster's length.
        let mut window = String::with_capacity(16);
        let (mut end, mut limit) = (0, 4);
        loop {
            while let Some((code, len)) = self.decode(&bytes[end..]).filter(|_| end < limit) {
                window.extend(char::from_u32(code));
                end += len;
            }
            let cluster = window.graphemes(true).next().unwrap_or_default();
            if cluster.len() < window.len() || end < limit {
                return self.chars(bytes).take(cluster.chars().count()).map(<[u8]>::len).sum();
            }
            limit *= 2;
        }
    }
}
