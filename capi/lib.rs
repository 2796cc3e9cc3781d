//! The C API of libruby.
