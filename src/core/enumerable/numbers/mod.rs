//! The arithmetic that collections need.
pub mod int;
pub mod ops;
pub mod step;
