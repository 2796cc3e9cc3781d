//! Ruby's core library, boot and command line.

pub mod binding;
pub mod boot;
pub mod language;
pub mod encoding;
pub mod thread;
