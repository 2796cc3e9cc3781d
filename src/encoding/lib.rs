//! Ruby's encodings, code ranges and transcoding. This crate knows no VM.
//!
//! Every table is static data, so there is nothing to set up at start. The tables under `tables/` record what the
//! reference Ruby answers; `tests/reference.rs` compares the two again.

mod archive;
mod case;
mod chars;
mod ctype;
mod encoding;
mod grapheme;
#[path = "tables/registry.rs"]
mod registry;
mod scheme;
pub mod transcode;

pub use case::{Case, CaseOptions, Codes};
pub use chars::{Chars, CodeRange, ascii_prefix_len, starts_utf8_char};
pub use ctype::{CType, CodeSet};
pub use encoding::Encoding;
pub use scheme::CharLen;

/// The version that properties, case mapping and grapheme clusters follow.
pub const UNICODE_VERSION: &str = "17.0.0";
