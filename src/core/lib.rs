//! Ruby's core library, boot and command line.

pub mod boot;
pub mod thread;
