//! The text of an error message. An operand that is a String keeps its bytes and its encoding there, however long it is.

use std::cell::Cell;
use std::fmt;

use crate::error::no_memory;
use crate::{Encoding, Locked, RString, Result};

/// A formatter carries only UTF-8, so any other String is laid here and announced by an empty write.
static OFFERED: Locked<Cell<Option<RString>>> = Locked::new(Cell::new(None));

struct Message {
    text: RString,
    /// Of the last operand that is not ASCII.
    encoding: Encoding,
}

impl fmt::Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let offered = OFFERED.take().inspect(|operand| self.encoding = operand.encoding());
        self.text.builder().append(offered.map_or(text.as_bytes(), RString::bytes)).map_err(|_| fmt::Error)
    }
}

pub(crate) fn build(parts: fmt::Arguments) -> Result<RString> {
    let mut message = Message { text: RString::utf8(""), encoding: Encoding::UTF_8 };
    fmt::write(&mut message, parts).map_err(|_| no_memory())?;
    let encoding = if message.text.is_ascii_only() { Encoding::US_ASCII } else { message.encoding };
    message.text.builder().set_encoding(encoding).map(|()| message.text)
}

/// Outside an error message, invalid bytes are replaced.
impl fmt::Display for RString {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Ok(text) = str::from_utf8(self.bytes())
            && (text.is_ascii() || self.encoding() == Encoding::UTF_8)
        {
            return out.pad(text);
        }
        if self.encoding().is_ascii_compatible() {
            OFFERED.set(Some(*self));
            let written = out.write_str("");
            if OFFERED.take().is_none() {
                return written;
            }
        }
        out.pad(&String::from_utf8_lossy(self.bytes()))
    }
}
