//! Ruby's core library, boot and command line.

pub mod binding;
pub mod boot;
pub mod cli;
pub mod encoding;
pub mod exception;
pub mod fiber;
pub mod file;
pub mod gc;
pub mod io;
pub mod kernel;
pub mod language;
pub mod load;
pub mod method;
pub mod module;
pub mod pack;
pub mod proc;
pub mod regexp;
pub mod string;
pub mod symbol;
pub mod thread;
pub mod trace_point;
