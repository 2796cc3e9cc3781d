//! Code memory, trampolines and stack switches.
