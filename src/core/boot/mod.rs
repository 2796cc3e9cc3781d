//! Starting the VM.

pub mod builtins;
mod sources;
