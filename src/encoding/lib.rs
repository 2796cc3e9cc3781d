//! Ruby's encodings, code ranges and transcoding. This crate knows no VM.
