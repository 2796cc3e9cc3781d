//! The template language of `Array#pack` and `String#unpack`.

pub mod read;
mod transfer;
pub mod write;

use balas_vm::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Count {
    Omitted,
    All,
    Exactly(usize),
}

#[derive(Clone, Copy)]
struct Directive {
    letter: u8,
    count: Count,
    is_native_size: bool,
    /// Set by `<` and `>`.
    is_big_endian: Option<bool>,
}

/// How a number lies in bytes.
#[derive(Clone, Copy)]
struct Layout {
    size: usize,
    is_big_endian: bool,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

impl Directive {
    /// The count, given what `*` means here.
    fn count_or(self, all: usize) -> usize {
        match self.count {
            Count::Omitted => 1,
            Count::All => all,
            Count::Exactly(count) => count,
        }
    }

    /// `None` unless the directive is for numbers of a fixed size.
    #[inline]
    fn layout(self) -> Option<Layout> {
        let chosen_order = self.is_big_endian.unwrap_or(cfg!(target_endian = "big"));
        let by_case = if self.letter.is_ascii_lowercase() { Kind::Signed } else { Kind::Unsigned };
        let (size, is_big_endian, kind) = match self.letter {
            b'c' | b'C' => (1, chosen_order, by_case),
            b's' | b'S' => (2, chosen_order, by_case),
            b'l' | b'L' if self.is_native_size => (size_of::<libc::c_long>(), chosen_order, by_case),
            b'i' | b'I' | b'l' | b'L' => (4, chosen_order, by_case),
            b'q' | b'Q' | b'j' | b'J' => (8, chosen_order, by_case),
            b'n' | b'v' => (2, self.letter == b'n', Kind::Unsigned),
            b'N' | b'V' => (4, self.letter == b'N', Kind::Unsigned),
            b'f' | b'F' => (4, chosen_order, Kind::Float),
            b'd' | b'D' => (8, chosen_order, Kind::Float),
            b'e' | b'g' => (4, self.letter == b'g', Kind::Float),
            b'E' | b'G' => (8, self.letter == b'G', Kind::Float),
            _ => return None,
        };
        Some(Layout { size, is_big_endian, kind })
    }
}

/// The directives that are still to come.
struct Template<'a> {
    whole: &'a [u8],
    rest: &'a [u8],
}

impl Template<'_> {
    fn new(text: RString) -> Result<Self> {
        crate::encoding::require_ascii_compatible(text.encoding())?;
        Ok(Self { whole: text.bytes(), rest: text.bytes() })
    }

    #[inline]
    fn next_directive(&mut self) -> Result<Option<Directive>> {
        let letter = loop {
            match self.rest.split_off_first() {
                None => return Ok(None),
                Some(b' ' | 9..=13) => {}
                Some(b'#') => self.rest = &self.rest[memchr::memchr(b'\n', self.rest).unwrap_or(self.rest.len())..],
                Some(letter) => break *letter,
            }
        };
        let mut directive = Directive { letter, count: Count::Omitted, is_native_size: false, is_big_endian: None };
        while let [modifier @ (b'_' | b'!' | b'<' | b'>'), rest @ ..] = self.rest {
            // As in CRuby, a NUL is refused only after its modifiers have been read.
            if !b"sSiIlLqQjJ\0".contains(&letter) {
                raise!(ArgumentError, "'{}' allowed only after types sSiIlLqQjJ", char::from(*modifier));
            } else if matches!(modifier, b'_' | b'!') {
                directive.is_native_size = true;
            } else if directive.is_big_endian.replace(*modifier == b'>').is_some() {
                raise!(RangeError, "Can't use both '<' and '>'");
            }
            self.rest = rest;
        }
        if let [b'*', rest @ ..] = self.rest {
            (directive.count, self.rest) = (Count::All, rest);
            return Ok(Some(directive));
        }
        let mut count = 0i64;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            let longer = count.checked_mul(10).and_then(|count| count.checked_add((digit - b'0').into()));
            count = longer.ok_or_else(|| err!(RangeError, "pack length too big"))?;
            (directive.count, self.rest) = (Count::Exactly(count as usize), rest);
        }
        Ok(Some(directive))
    }

    #[cold]
    fn unknown(&self, operation: &str, letter: u8) -> Error {
        let shown = |byte: &u8| match byte {
            b' '..=b'~' => char::from(*byte).to_string(),
            _ => format!("\\x{byte:02X}"),
        };
        if letter == b'%' {
            return err!(ArgumentError, "% is not supported");
        }
        let whole: String = self.whole.iter().map(shown).collect();
        err!(ArgumentError, "unknown {operation} directive '{}' in '{whole}'", shown(&letter))
    }
}

/// The hidden instance variable that keeps alive the strings whose addresses `p` and `P` have packed.
fn pointees() -> Id {
    id!("%pointees")
}
