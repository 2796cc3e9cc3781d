//! One step of a conversion, a character at a time.
//!
//! Invariant: a codec writes output and changes state only when it answers `Converted`, so after any other answer the
//! same input can be offered again with more after it.

use super::decorator::Filter;
use super::gb18030;
use super::iso2022::{self, Dialect};
use super::path::{CONVERSIONS, Step};
use super::trie::Trie;
use super::unicode::{Composer, Recoder};
use crate::{Encoding, ascii_prefix_len};

/// What a codec made of the start of its input, and how many bytes it read to find out.
#[derive(Clone, Copy)]
pub(super) enum Read {
    Converted(usize),
    Undefined(usize),
    Invalid(usize),
    Incomplete,
}

pub(super) enum Codec {
    Table(Trie),
    Unicode(Recoder),
    FromUtf8Mac(Composer),
    FromGb18030(Trie, Encoding),
    ToGb18030(Trie),
    FromIso2022(iso2022::Decoder),
    ToIso2022(iso2022::Encoder),
    Decorator(Filter),
}

fn iso2022_dialect(encoding: Encoding) -> Option<Dialect> {
    match encoding.name() {
        "ISO-2022-JP" | "ISO-2022-JP-KDDI" => Some(Dialect::Standard),
        "CP50220" => Some(Dialect::Cp50220),
        "CP50221" => Some(Dialect::Cp50221),
        _ => None,
    }
}

impl Codec {
    pub(super) fn new(step: Step) -> Option<Self> {
        let (from, to) = match step {
            Step::Decorate(decorator) => return Some(Self::Decorator(Filter::new(decorator))),
            Step::Convert(from, to) => (from, to),
        };
        Some(match CONVERSIONS.find(&[from.index(), to.index()])? {
            [] => match (iso2022_dialect(from), iso2022_dialect(to)) {
                (Some(dialect), _) => Self::FromIso2022(iso2022::Decoder::new(dialect)),
                (_, Some(dialect)) => Self::ToIso2022(iso2022::Encoder::new(dialect)),
                _ if from == Encoding::UTF8_MAC => Self::FromUtf8Mac(Composer::default()),
                _ => Self::Unicode(Recoder::new(from, to)),
            },
            entry if from.name() == "GB18030" => Self::FromGb18030(Trie::new(entry), from),
            entry if to.name() == "GB18030" => Self::ToGb18030(Trie::new(entry)),
            entry => Self::Table(Trie::new(entry)),
        })
    }

    /// Converts the first character of `input`, which is not empty.
    #[inline]
    pub(super) fn convert(&mut self, input: &[u8], out: &mut Vec<u8>) -> Read {
        let (Ok(read) | Err(read)) = match self {
            Self::Table(trie) => Ok(trie.convert(input, out)),
            Self::Unicode(recoder) => recoder.convert(input, out),
            Self::FromUtf8Mac(composer) => composer.convert(input, out),
            Self::FromGb18030(trie, encoding) => gb18030::decode(*trie, *encoding, input, out),
            Self::ToGb18030(trie) => gb18030::encode(*trie, input, out),
            Self::FromIso2022(decoder) => decoder.convert(input, out),
            Self::ToIso2022(encoder) => encoder.convert(input, out),
            Self::Decorator(filter) => {
                filter.convert(input[0], out);
                Ok(Read::Converted(1))
            }
        };
        read
    }

    /// How many bytes at the start of `input` are known to pass through as they are, with no change of state.
    #[inline]
    pub(super) fn unchanged_prefix_len(&self, input: &[u8]) -> usize {
        match self {
            Self::Table(trie) | Self::FromGb18030(trie, _) | Self::ToGb18030(trie)
                if trie.keeps_ascii && input.first().is_some_and(u8::is_ascii) =>
            {
                ascii_prefix_len(input)
            }
            Self::Decorator(filter) => filter.unchanged_prefix_len(input),
            _ => 0,
        }
    }

    /// Whether its state has a say in a character's output, or with `at_end` in what `finish` writes.
    pub(super) fn is_stateful(&self, at_end: bool) -> bool {
        match self {
            Self::FromUtf8Mac(_) | Self::ToIso2022(_) => true,
            Self::FromIso2022(_) => !at_end,
            Self::Decorator(filter) => filter.is_stateful(),
            _ => false,
        }
    }

    /// Writes what the end of the input calls for.
    pub(super) fn finish(&mut self, out: &mut Vec<u8>) {
        match self {
            Self::FromUtf8Mac(composer) => composer.finish(out),
            Self::ToIso2022(encoder) => encoder.finish(out),
            Self::Decorator(filter) => filter.finish(out),
            _ => {}
        }
    }
}
