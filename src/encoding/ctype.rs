//! Character types and named properties, as sets of codes.

use crate::Encoding;
use crate::archive::{Archive, word};

static CTYPES: Archive = Archive(include_bytes!("tables/ctype.bin"));
static PROPERTIES: Archive = Archive(include_bytes!("tables/properties.bin"));

/// Onigmo's character types, with its numbers. Each is what the POSIX bracket of that name matches.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum CType {
    Newline,
    Alpha,
    Blank,
    Cntrl,
    Digit,
    Graph,
    Lower,
    Print,
    Punct,
    Space,
    Upper,
    XDigit,
    Word,
    Alnum,
    Ascii,
}
use CType::*;

impl CType {
    pub const ALL: [Self; 15] =
        [Newline, Alpha, Blank, Cntrl, Digit, Graph, Lower, Print, Punct, Space, Upper, XDigit, Word, Alnum, Ascii];

    /// The type of a POSIX bracket, such as `alpha`.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let names = "alpha blank cntrl digit graph lower print punct space upper xdigit word alnum ascii";
        names.split(' ').position(|known| known.as_bytes() == name).map(|index| Self::ALL[index + 1])
    }

    /// Whether `byte` is ASCII and of this type.
    #[inline]
    pub const fn matches_ascii(self, byte: u8) -> bool {
        match self {
            Newline => byte == b'\n',
            Alpha => byte.is_ascii_alphabetic(),
            Blank => matches!(byte, b' ' | b'\t'),
            Cntrl => byte.is_ascii_control(),
            Digit => byte.is_ascii_digit(),
            Graph => byte.is_ascii_graphic(),
            Lower => byte.is_ascii_lowercase(),
            Print => matches!(byte, b' '..=b'~'),
            Punct => byte.is_ascii_punctuation(),
            Space => matches!(byte, b' ' | b'\t'..=b'\r'),
            Upper => byte.is_ascii_uppercase(),
            XDigit => byte.is_ascii_hexdigit(),
            Word => byte.is_ascii_alphanumeric() || byte == b'_',
            Alnum => byte.is_ascii_alphanumeric(),
            Ascii => byte.is_ascii(),
        }
    }
}

/// Sorted, disjoint ranges of codes. A range may span codes that are no character.
#[derive(Clone, Copy)]
pub struct CodeSet(&'static [[u8; 8]]);

impl CodeSet {
    fn new(bytes: &'static [u8]) -> Self {
        Self(bytes.as_chunks().0)
    }

    pub fn contains(self, code: u32) -> bool {
        let at = self.0.partition_point(|range| word(range, 1) < code);
        self.0.get(at).is_some_and(|range| word(range, 0) <= code)
    }

    /// The first and the last code of each range.
    pub fn ranges(self) -> impl ExactSizeIterator<Item = (u32, u32)> + Clone {
        self.0.iter().map(|range| (word(range, 0), word(range, 1)))
    }
}

impl Encoding {
    #[inline]
    pub fn is_ctype(self, code: u32, ctype: CType) -> bool {
        // Some code pages have their own idea of an ASCII control character.
        if code < 0x80 && (self.is_unicode() || self.index() <= Self::US_ASCII.index()) {
            ctype.matches_ascii(code as u8)
        } else {
            self.ctype_set(ctype).contains(code)
        }
    }

    pub fn ctype_set(self, ctype: CType) -> CodeSet {
        CodeSet::new(CTYPES.at(self.table_row() * CType::ALL.len() + ctype as usize))
    }

    /// What `\p{name}` matches. Case is ignored, and in Unicode so are spaces, hyphens and underscores.
    pub fn property(self, name: &[u8]) -> Option<CodeSet> {
        let mut name = name.to_ascii_lowercase();
        if self.is_unicode() {
            name.retain(|byte| !matches!(byte, b' ' | b'-' | b'_'));
        } else if let Some(ctype) = CType::from_name(&name) {
            return Some(self.ctype_set(ctype));
        } else {
            name = [self.name().as_bytes(), b"/", &name].concat();
        }
        PROPERTIES.find(&name).map(CodeSet::new)
    }
}
