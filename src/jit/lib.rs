//! The optimizing compiler.

/// What the command line can set.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// `--disable-jit`.
    pub disabled: bool,
    /// `--jit-threshold=N`.
    pub threshold: Option<u32>,
    /// `--jit-stats`.
    pub stats: bool,
    /// `--jit-dump=ir`.
    pub dump_ir: bool,
    /// `--jit-dump=asm`.
    pub dump_asm: bool,
    /// `--jit-perf`.
    pub perf: bool,
}

/// Applies the options. Until then nothing is compiled.
pub fn configure(_options: Options) {}

/// Prints the statistics, if they were asked for.
pub fn report() {}
