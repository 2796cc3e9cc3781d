//! A non-moving generational collector.
