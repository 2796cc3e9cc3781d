//! File: paths, and what the file system knows of them.

use balas_vm::prelude::*;

/// A String of bytes that came from the operating system, such as a path or an argument.
pub fn system_string(bytes: &[u8]) -> RString {
    let encoding = crate::encoding::default_external();
    RString::new(bytes, if encoding == Encoding::US_ASCII && !bytes.is_ascii() { Encoding::BINARY } else { encoding })
}
