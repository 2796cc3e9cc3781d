//! The shared library that stands in for libruby.
