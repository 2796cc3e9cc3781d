//! Onigmo's C interface. Ruby's syntax runs on our own engine; any other, and the options that Ruby has no way to ask
//! for, run on Oniguruma.
//!
//! Oniguruma's functions have the same names, so none here is `no_mangle`: [`symbols`] exports them.

pub(crate) mod characters;
pub(crate) mod errors;
mod oniguruma;
pub(crate) mod pattern;
pub(crate) mod region;
pub(crate) mod search;
pub(crate) mod settings;
mod symbols;
pub(crate) mod syntax;
pub(crate) mod tables;

pub(crate) use pattern::CRegex;
pub(crate) use region::{ReadOnlyRegion, Region};
pub(crate) use search::with_known_subject;
