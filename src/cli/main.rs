//! The balas executable.

fn main() {}
