//! Where `Marshal.load` gets its bytes. A length in the input is never trusted with more memory than the input could fill.

use balas_vm::prelude::*;

pub(super) enum Source {
    Bytes(&'static [u8]),
    /// Read exactly as far as needed, since another dump may follow.
    Stream(Value),
}

fn too_short() -> Error {
    err!(ArgumentError, "marshal data too short")
}

#[inline]
fn read_long(mut next_byte: impl FnMut() -> Result<u8>) -> Result<i64> {
    let first = i64::from(next_byte()? as i8);
    let mut bytes = [if first < 0 { 0xff } else { 0 }; 8];
    if !(-4..=4).contains(&first) {
        return Ok(first - 5 * first.signum());
    }
    for byte in &mut bytes[..first.unsigned_abs() as usize] {
        *byte = next_byte()?;
    }
    Ok(i64::from_le_bytes(bytes))
}

/// The number that the bytes start with, in Marshal's form for counts, and the rest.
pub fn split_long(mut bytes: &[u8]) -> Result<(i64, &[u8])> {
    let long = read_long(|| bytes.split_off_first().copied().ok_or_else(too_short))?;
    Ok((long, bytes))
}

impl Source {
    #[inline]
    pub(super) fn byte(&mut self, vm: &mut Vm) -> Result<u8> {
        match self {
            Self::Bytes(rest) => rest.split_off_first().copied().ok_or_else(too_short),
            Self::Stream(io) => match vm.call(*io, id!("getbyte"), &[])?.non_nil() {
                Some(byte) => Ok(byte.to::<i64>(vm)? as u8),
                None => raise!(EOFError, "end of file reached"),
            },
        }
    }

    pub(super) fn take(&mut self, vm: &mut Vm, len: usize) -> Result<&'static [u8]> {
        match self {
            Self::Bytes(rest) => rest.split_off(..len),
            Self::Stream(_) if len == 0 => Some(&[][..]),
            Self::Stream(io) => {
                let read = vm.call(*io, id!("read"), &[len.into()])?.non_nil().map(|text| text.to::<RString>(vm));
                read.transpose()?.map(|text| text.dup().bytes()).filter(|bytes| bytes.len() == len)
            }
        }
        .ok_or_else(too_short)
    }

    pub(super) fn long(&mut self, vm: &mut Vm) -> Result<i64> {
        read_long(|| self.byte(vm))
    }

    pub(super) fn count(&mut self, vm: &mut Vm) -> Result<usize> {
        usize::try_from(self.long(vm)?).map_err(|_| err!(ArgumentError, "negative length"))
    }

    pub(super) fn bytes(&mut self, vm: &mut Vm) -> Result<&'static [u8]> {
        self.count(vm).and_then(|len| self.take(vm, len))
    }

    /// How many of `count` items to make room for before they have been seen.
    pub(super) fn room_for(&self, count: usize) -> usize {
        count.min(if let Self::Bytes(rest) = self { rest.len() } else { count }).min(1 << 12)
    }
}
