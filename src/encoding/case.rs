//! Case mapping for String's methods, and case folding for regexps.

use std::ops::Deref;

use crate::archive::{Archive, word};
use crate::{Encoding, ascii_prefix_len};

static TABLES: Archive = Archive(include_bytes!("tables/case.bin"));

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Case {
    Upper,
    Lower,
    /// `capitalize`: the first character in title case, the rest in lower case.
    Title,
    Swap,
    /// `downcase(:fold)`.
    Fold,
}

/// Ruby accepts `:lithuanian` and maps as without it, so there is no field for it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct CaseOptions {
    pub ascii: bool,
    pub turkic: bool,
}

/// Up to three codes.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Codes {
    codes: [u32; 3],
    len: u8,
}

impl Codes {
    fn one(code: u32) -> Self {
        Self { codes: [code, 0, 0], len: 1 }
    }
}

impl Deref for Codes {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.codes[..self.len.into()]
    }
}

impl IntoIterator for Codes {
    type Item = u32;
    type IntoIter = std::iter::Take<std::array::IntoIter<u32, 3>>;

    fn into_iter(self) -> Self::IntoIter {
        self.codes.into_iter().take(self.len.into())
    }
}

/// The tables that each encoding has, in the order stored.
#[derive(Clone, Copy)]
enum Table {
    Mapping(Case),
    /// Only the rows that differ from `Mapping`. There is none for `Case::Fold`.
    Turkic(Case),
    RegexpFold,
    Variants,
}
const TABLES_PER_ENCODING: usize = 11;

/// Sorted rows of a code and what it maps to, padded with zeros.
#[derive(Clone, Copy)]
struct Rows(&'static [[u8; 16]]);

impl Rows {
    fn read(row: &[u8; 16]) -> (u32, Codes) {
        let codes = [1, 2, 3].map(|index| word(row, index));
        (word(row, 0), Codes { codes, len: 1 + u8::from(codes[1] != 0) + u8::from(codes[2] != 0) })
    }

    fn get(self, code: u32) -> Option<Codes> {
        self.0.binary_search_by_key(&code, |row| word(row, 0)).ok().map(|at| Self::read(&self.0[at]).1)
    }
}

impl Case {
    #[inline]
    fn map_ascii(self, byte: u8) -> u8 {
        match self {
            Case::Upper | Case::Title => byte.to_ascii_uppercase(),
            Case::Lower | Case::Fold => byte.to_ascii_lowercase(),
            Case::Swap => byte ^ (u8::from(byte.is_ascii_alphabetic()) << 5),
        }
    }

    fn after_first(self) -> Self {
        if self == Case::Title { Case::Lower } else { self }
    }
}

impl Encoding {
    fn rows(self, table: Table) -> Rows {
        let index = match table {
            Table::Mapping(case) => case as usize,
            Table::Turkic(Case::Fold) => return Rows(&[]),
            Table::Turkic(case) => 5 + case as usize,
            Table::RegexpFold => 9,
            Table::Variants => 10,
        };
        Rows(TABLES.at(self.table_row() * TABLES_PER_ENCODING + index).as_chunks().0)
    }

    /// What `code` stands for under `/i`: `ß` gives `ss`.
    pub fn fold(self, code: u32) -> Codes {
        self.rows(Table::RegexpFold).get(code).unwrap_or(Codes::one(code))
    }

    /// The other single characters that match `code` under `/i`.
    pub fn case_variants(self, code: u32) -> Codes {
        self.rows(Table::Variants).get(code).unwrap_or_default()
    }

    /// Every code that has `case_variants`, in order, with them.
    pub fn cased_codes(self) -> impl Iterator<Item = (u32, Codes)> + Clone {
        self.rows(Table::Variants).0.iter().map(Rows::read)
    }

    /// Every code whose `fold` is several characters, in order, with them.
    pub fn multi_char_folds(self) -> impl Iterator<Item = (u32, Codes)> + Clone {
        self.rows(Table::RegexpFold).0.iter().map(Rows::read).filter(|(_, folded)| folded.len() > 1)
    }

    /// Maps a whole string. `None` means that it is broken where Ruby raises "input string invalid".
    pub fn map_case(self, bytes: &[u8], mut case: Case, options: CaseOptions) -> Option<Vec<u8>> {
        // These are the cases in which Ruby does not check the string.
        let bytewise = self == Encoding::UTF_8 && matches!(case, Case::Upper | Case::Lower);
        let only_ascii = options.ascii && bytewise
            || self == Encoding::US_ASCII && !(options.ascii && matches!(case, Case::Title | Case::Swap));
        let turkic = options.turkic && !options.ascii;
        let mut out = Vec::with_capacity(bytes.len());
        let mut rest = bytes;
        while let Some(&first) = rest.first() {
            let run = match () {
                _ if only_ascii => rest.len(),
                _ if self.min_len() == 1 && !turkic && first.is_ascii() => ascii_prefix_len(rest),
                _ => 0,
            };
            if run > 0 {
                out.push(case.map_ascii(first));
                case = case.after_first();
                match &rest[1..run] {
                    // Most runs between other characters are too short for a vector loop to pay.
                    short if run < 16 => short.iter().for_each(|&byte| out.push(case.map_ascii(byte))),
                    long => out.extend(long.iter().map(|&byte| case.map_ascii(byte))),
                }
                rest = &rest[run..];
                continue;
            }
            let (code, len) = self.decode(rest)?;
            let special = if turkic { self.rows(Table::Turkic(case)).get(code) } else { None };
            let usual = || (code < 0x80 || !options.ascii).then(|| self.rows(Table::Mapping(case)).get(code))?;
            match special.or_else(usual) {
                None => out.extend_from_slice(&rest[..len]),
                Some(codes) => {
                    for &code in codes.iter() {
                        let mut buffer = [0; 8];
                        let len = self.encode(code, &mut buffer)?;
                        out.extend_from_slice(&buffer[..len]);
                    }
                }
            }
            case = case.after_first();
            rest = &rest[len..];
        }
        Some(out)
    }
}
