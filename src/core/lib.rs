//! Ruby's core library, boot and command line.

pub mod binding;
pub mod boot;
pub mod cli;
pub mod encoding;
pub mod file;
pub mod io;
pub mod language;
pub mod load;
pub mod regexp;
pub mod thread;
