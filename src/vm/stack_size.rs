//! The environment variables with which a program asks CRuby for deeper stacks.

/// The bytes to add to each stack of `kind`, which is `THREAD` or `FIBER`.
pub fn requested_for(kind: &str) -> usize {
    /// Frames are larger than CRuby's, and its two stacks are one here.
    const FACTOR: usize = 8;
    const MOST: usize = 8 << 30;
    let asked = |stack| std::env::var(format!("RUBY_{kind}_{stack}_STACK_SIZE")).ok()?.trim().parse::<usize>().ok();
    let sizes = ["VM", "MACHINE"].into_iter().filter_map(asked);
    sizes.map(|size| size.saturating_mul(FACTOR)).fold(0, usize::saturating_add).min(MOST).next_multiple_of(64 << 10)
}
