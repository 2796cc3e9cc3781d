//! Attributes that declare Ruby methods and primitives.
