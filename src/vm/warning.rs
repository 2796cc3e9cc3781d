//! Warnings, and the switches that silence them.

use std::cell::Cell;

use crate::{Locked, RString, Result, Value, Vm, id, sym};

/// `$VERBOSE`.
pub static VERBOSE: Locked<Cell<Value>> = Locked::new(Cell::new(Value::FALSE));
/// `Warning[:deprecated]`.
pub static WARN_DEPRECATED: Locked<Cell<bool>> = Locked::new(Cell::new(false));

impl Vm {
    /// Prints "file:line: warning: message" through `Warning.warn`, unless `$VERBOSE` is nil.
    pub fn warn(&mut self, message: &str) -> Result<()> {
        self.warn_at(self.source_position(), message)
    }

    /// As [`warn`](Self::warn), only when `$VERBOSE` is true.
    pub fn warn_verbose(&mut self, message: &str) -> Result<()> {
        if VERBOSE.get().is_truthy() { self.warn(message) } else { Ok(()) }
    }

    pub fn warn_deprecated(&mut self, message: &str) -> Result<()> {
        let position = self.source_position();
        if WARN_DEPRECATED.get() { self.warn_in(position, message, sym!("deprecated")) } else { Ok(()) }
    }

    pub fn warn_at(&mut self, position: Option<(RString, i32)>, message: &str) -> Result<()> {
        self.warn_in(position, message, Value::NIL)
    }

    /// `category` is a Symbol or nil.
    pub fn warn_in(
        &mut self,
        position: Option<(RString, i32)>,
        message: impl AsRef<[u8]>,
        category: Value,
    ) -> Result<()> {
        if VERBOSE.get().is_nil() {
            return Ok(());
        }
        let place = position.map(|(path, line)| match line {
            0 => [path.bytes(), b": "].concat(),
            _ => [path.bytes(), format!(":{line}: ").as_bytes()].concat(),
        });
        let text = RString::utf8([&place.unwrap_or_default(), &b"warning: "[..], message.as_ref(), b"\n"].concat());
        self.primitive(id!("emit_warning"), &[text.value(), category]).map(drop)
    }
}
