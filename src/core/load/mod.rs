//! Loading files.

pub mod extension;
