//! Bodies as bytes. Most methods that a program defines never run, and in this form they take a fraction of the room.
//!
//! The bytes hold names by number, so they mean nothing to another process. Programs never see them.

use serde::{Deserialize, Serialize};

use crate::Code;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackedCode {
    #[serde(with = "serde_bytes")]
    bytes: Box<[u8]>,
    /// As [`Code::uses_block`].
    pub uses_block: bool,
    /// As [`Code::has_regexp`].
    pub has_regexp: bool,
}

impl PackedCode {
    pub fn of(code: &Code) -> Self {
        let room = Vec::with_capacity(64 + 16 * code.ops.len());
        let bytes = postcard::to_extend(code, room).expect("every list in a body has a known length");
        Self { bytes: bytes.as_slice().into(), uses_block: code.uses_block, has_regexp: code.has_regexp() }
    }

    pub fn unpack(&self) -> Code {
        postcard::from_bytes(&self.bytes).expect("these bytes were a body")
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}
