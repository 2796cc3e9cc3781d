//! Values, classes, frames and the interpreter.
