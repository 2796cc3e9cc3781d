//! Why a pattern is refused, and what is merely odd about it.

/// A malformed pattern. The message may quote the pattern, so it is in the pattern's encoding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: Vec<u8>,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn quoting(before: &str, name: &[u8], after: &str) -> Self {
        Self { message: [before.as_bytes(), name, after.as_bytes()].concat() }
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self { message: message.into() }
    }
}

pub(crate) fn refuse<T>(message: &str) -> Result<T> {
    Err(message.into())
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub message: String,
    /// Whether it is shown only when `$VERBOSE` is true.
    pub verbose_only: bool,
}
