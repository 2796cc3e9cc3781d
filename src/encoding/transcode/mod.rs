//! Conversion between encodings, with the behaviour of `Encoding::Converter`.
//!
//! A conversion is a chain of steps (`path`). Each step has a codec that converts one character (`codec`), and
//! `Converter` drives the chain over a stream.

mod codec;
mod converter;
mod decorator;
mod gb18030;
mod iso2022;
mod path;
mod trie;
mod unicode;

pub use converter::{ConvertError, Converter, ErrorKind, Flags, OnUndefined, Options, Outcome, convert};
pub use decorator::Decorator;
pub use path::{Step, ascii_compatible_counterpart, search_path};

use crate::archive::Archive;

/// The small tables of the conversions that are not tries.
static STATEFUL: Archive = Archive(include_bytes!("../tables/stateful.bin"));
const COMPOSITIONS: usize = 0;
const FULL_WIDTH_KATAKANA: usize = 1;
const GB18030_BY_CODE: usize = 2;
const GB18030_BY_POSITION: usize = 3;
