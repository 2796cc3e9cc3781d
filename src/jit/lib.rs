//! The optimizing compiler: bytecode and its profile become SSA, and SSA becomes machine code.

mod allocation;
mod bits;
mod build;
mod helpers;
mod ir;
mod notes;
mod passes;
mod reporting;
mod units;
mod x86_64;

use balas_vm::compiled::{self, Threshold};
pub use reporting::{Statistics, report, statistics};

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
    /// `--jit-stress`.
    pub stress: bool,
}

/// Applies the options. Until then nothing is compiled.
pub fn configure(options: Options) {
    if reporting::OPTIONS.replace(Some(options)).is_none() {
        units::install();
    }
    if let Some(calls) = options.threshold.map(|calls| calls.max(1)) {
        compiled::set_threshold(Threshold { calls, iterations: calls });
    }
    compiled::set_enabled(!options.disabled);
}
