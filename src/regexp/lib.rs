//! Ruby's regexp syntax and matcher.
