//! Finding and loading libraries.

pub mod extension;
pub mod prefix;
pub mod search_path;

use std::cell::Cell;

use balas_vm::prelude::*;

/// What `--enable=frozen-string-literal` or its opposite said, for files without a magic comment.
pub static FROZEN_STRING_LITERAL: Locked<Cell<Option<bool>>> = Locked::new(Cell::new(None));

/// The LoadError for a file that is there to be run and cannot be read.
pub fn unreadable(error: &std::io::Error, path: &[u8]) -> Error {
    let reason = error.to_string();
    let reason = reason.split(" (os error").next().unwrap_or_default();
    let message = crate::file::system_string(&[reason.as_bytes(), b" -- ", path].concat());
    Error::new(classes::LoadError.get(), message).with(id!("%path"), crate::file::system_string(path))
}
