//! `String#unpack` and `unpack1`.

use std::ops::ControlFlow::{self, Break, Continue};

use balas_vm::prelude::*;
use dashu_int::{IBig, UBig};

use super::{Count, Directive, Kind, Layout, Template, pointees, transfer};

struct Unpacker<'a> {
    source: RString,
    bytes: &'a [u8],
    at: usize,
}

#[inline]
fn number(bytes: &[u8], Layout { size, is_big_endian, kind }: Layout) -> Value {
    let unused = 64 - 8 * size;
    let high = bytes.iter().fold(0u64, |bits, byte| bits << 8 | u64::from(*byte));
    let high = if is_big_endian { high << unused } else { high.swap_bytes() };
    match kind {
        Kind::Unsigned => (high >> unused).into(),
        Kind::Signed => (high as i64 >> unused).into(),
        Kind::Float if size == 8 => f64::from_bits(high).into(),
        Kind::Float => f64::from(f32::from_bits((high >> unused) as u32)).into(),
    }
}

impl<'a> Unpacker<'a> {
    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    /// Takes `count` bytes, or as many as there are.
    #[inline]
    fn take(&mut self, count: usize) -> &'a [u8] {
        let taken = &self.rest()[..count.min(self.rest().len())];
        self.at += taken.len();
        taken
    }

    fn text(&mut self, directive: Directive) -> Result<RString> {
        let field = self.take(directive.count_or(usize::MAX));
        let len = match directive.letter {
            b'A' => field.iter().rposition(|byte| !matches!(byte, b' ' | 0)).map_or(0, |last| last + 1),
            b'Z' => memchr::memchr(0, field).unwrap_or(field.len()),
            _ => field.len(),
        };
        if directive.letter == b'Z' && directive.count == Count::All {
            self.at -= field.len().saturating_sub(len + 1);
        }
        RString::try_new(&field[..len], Encoding::BINARY)
    }

    /// `b`, `B`, `h` and `H`: each `width` bits give a character.
    fn digits(&mut self, directive: Directive, width: usize) -> Result<RString> {
        let per_byte = 8 / width;
        let count = directive.count_or(usize::MAX).min(self.rest().len() * per_byte);
        let bytes = self.take(count.div_ceil(per_byte));
        let is_low_first = directive.letter.is_ascii_lowercase();
        let digits = RString::ascii("").builder();
        digits.resize(bytes.len() * per_byte)?;
        let text = digits.bytes_mut();
        if width == 4 {
            for (pair, byte) in text.as_chunks_mut().0.iter_mut().zip(bytes) {
                let byte = if is_low_first { byte.rotate_left(4) } else { *byte };
                *pair = [byte >> 4, byte & 15].map(|digit| digit + if digit < 10 { b'0' } else { b'a' - 10 });
            }
        } else {
            for (eight, byte) in text.as_chunks_mut().0.iter_mut().zip(bytes) {
                // The product has the byte's highest bit at the top of its lowest byte, and so on.
                let bits = u64::from(*byte).wrapping_mul(0x8040_2010_0804_0201) >> 7 & 0x0101_0101_0101_0101;
                let digits = bits | u64::from_ne_bytes([b'0'; 8]);
                *eight = if is_low_first { digits.to_be_bytes() } else { digits.to_le_bytes() };
            }
        }
        digits.resize(count).map(|()| digits.string())
    }

    /// UTF-8 as first defined, up to six bytes. Some bytes are left.
    fn utf8(&mut self) -> Result<Value> {
        let (first, available) = (self.rest()[0], self.rest().len());
        let len = match first.leading_ones() as usize {
            0 => return Ok(self.take(1)[0].into()),
            len @ 2..=6 if len <= available => len,
            len @ 2..=6 => {
                raise!(ArgumentError, "malformed UTF-8 character (expected {len} bytes, given {available} bytes)")
            }
            _ => raise!(ArgumentError, "malformed UTF-8 character"),
        };
        let extend = |code: u32, byte: &u8| (byte & 0xc0 == 0x80).then(|| code << 6 | u32::from(byte & 0x3f));
        match self.take(len)[1..].iter().try_fold(u32::from(first) & 0x7f >> len, extend) {
            None => raise!(ArgumentError, "malformed UTF-8 character"),
            Some(code) if code < 0x80.max(1 << (5 * len - 4)) => raise!(ArgumentError, "redundant UTF-8 sequence"),
            Some(code) => Ok(code.into()),
        }
    }

    fn compressed(&mut self) -> Option<Value> {
        let groups = self.take(self.rest().iter().position(u8::is_ascii).map_or(usize::MAX, |last| last + 1));
        groups.last().filter(|last| last.is_ascii())?;
        // Eight groups make seven whole bytes.
        let word = |groups: &[u8]| groups.iter().fold(0u64, |word, group| word << 7 | u64::from(group & 0x7f));
        if groups.len() <= 8 {
            return Some(word(groups).into());
        }
        let bytes: Vec<u8> =
            groups.rchunks(8).flat_map(|groups| word(groups).to_le_bytes().into_iter().take(7)).collect();
        Some(IBig::from(UBig::from_le_bytes(&bytes)).into())
    }

    /// Follows only a pointer that `pack` wrote into this string.
    fn pointer(&mut self, directive: Directive) -> Result<Option<Value>> {
        let Some(address) = self.rest().first_chunk().map(|bytes| usize::from_ne_bytes(*bytes)) else {
            return Ok(None);
        };
        let wanted = directive.count_or(self.rest().len());
        self.at += size_of::<usize>();
        if address == 0 {
            return Ok(Some(Value::NIL));
        }
        let Some(kept) = self.source.ivar(pointees()).cast::<RArray>() else {
            raise!(ArgumentError, "no associated pointer");
        };
        let Some(text) = kept.iter().filter_map(Value::cast::<RString>).find(|text| text.as_ptr() as usize == address)
        else {
            raise!(ArgumentError, "non associated pointer");
        };
        let is_cut = directive.letter == b'P' && wanted < text.len();
        Ok(Some(if is_cut { RString::binary(&text.bytes()[..wanted]) } else { text }.value()))
    }

    /// A directive that gives at most one value.
    fn single(&mut self, directive: Directive, template: &Template) -> Result<Option<Value>> {
        if matches!(directive.letter, b'u' | b'm' | b'M') {
            balas_vm::shortage::before_using(2 * self.rest().len())?;
        }
        let mut decode = |decoder: fn(&[u8]) -> (Vec<u8>, usize)| {
            let (decoded, used) = decoder(self.rest());
            self.at += used;
            RString::binary(decoded)
        };
        let text = match directive.letter {
            b'u' => decode(transfer::uudecode),
            b'm' if directive.count != Count::Exactly(0) => decode(transfer::decode_base64),
            b'M' => decode(transfer::decode_quoted),
            b'm' => {
                let decoded = transfer::decode_strict_base64(self.take(usize::MAX));
                RString::binary(decoded.ok_or_else(|| err!(ArgumentError, "invalid base64"))?)
            }
            b'a' | b'A' | b'Z' => self.text(directive)?,
            b'b' | b'B' => self.digits(directive, 1)?,
            b'h' | b'H' => self.digits(directive, 4)?,
            b'P' => return self.pointer(directive),
            letter @ (b'@' | b'x' | b'X') => {
                let count = directive.count_or(self.rest().len());
                let target = match letter {
                    // Without a count it means the start, except as the last character of the template.
                    b'@' if directive.count == Count::Omitted => Some(usize::from(template.rest.is_empty())),
                    b'@' => Some(count),
                    b'x' => self.at.checked_add(count),
                    _ => self.at.checked_sub(count),
                };
                let target = target.filter(|target| *target <= self.bytes.len());
                self.at = target.ok_or_else(|| err!(ArgumentError, "{} outside of string", char::from(letter)))?;
                return Ok(None);
            }
            unknown => return Err(template.unknown("unpack", unknown)),
        };
        Ok(Some(text.value()))
    }
}

/// Gives `emit` each value until it breaks. The numbers that the string is too short for are added to `padded` as nil.
#[inline]
fn each_value(
    source: RString,
    template: RString,
    offset: i64,
    padded: Option<RArray>,
    mut emit: impl FnMut(Value) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut template = Template::new(template)?;
    let at = usize::try_from(offset).map_err(|_| err!(ArgumentError, "offset can't be negative"))?;
    if at > source.len() {
        raise!(ArgumentError, "offset outside of string");
    }
    let mut unpacker = Unpacker { source, bytes: source.bytes(), at };
    while let Some(directive) = template.next_directive()? {
        let layout = directive.layout();
        let repeats = layout.is_some() || matches!(directive.letter, b'U' | b'w' | b'p');
        let count = if repeats { directive.count_or(usize::MAX) } else { 1 };
        for done in 0..count {
            let value = match (layout, directive.letter) {
                (Some(layout), _) if unpacker.rest().len() >= layout.size => {
                    Some(number(unpacker.take(layout.size), layout))
                }
                (Some(_), _) => {
                    if let Some(array) = padded.filter(|_| directive.count != Count::All) {
                        array.builder().resize(array.len().saturating_add(count - done), Value::NIL)?;
                    }
                    None
                }
                (_, b'U') => (!unpacker.rest().is_empty()).then(|| unpacker.utf8()).transpose()?,
                (_, b'w') => unpacker.compressed(),
                (_, b'p') => unpacker.pointer(directive)?,
                _ => unpacker.single(directive, &template)?,
            };
            match value.map(&mut emit).transpose()? {
                Some(Continue(())) => {}
                Some(Break(())) => return Ok(()),
                None => break,
            }
        }
    }
    Ok(())
}

fn offset(vm: &mut Vm, keywords: Keywords) -> Result<i64> {
    keywords.only(vm, [id!("offset")])?[0].map_or(Ok(0), |offset| offset.to(vm))
}

#[method(String, counts_required)]
pub fn unpack(vm: &mut Vm, source: RString, template: RString, keywords: Keywords, block: Block) -> Result<Value> {
    let offset = offset(vm, keywords)?;
    if block.is_given() {
        let emit = |value| block.call(vm, &[value]).map(|_| Continue(()));
        return each_value(source, template, offset, None, emit).map(|()| Value::NIL);
    }
    let values = RArray::new();
    each_value(source, template, offset, Some(values), |value| values.builder().push(value).map(Continue))?;
    Ok(values.value())
}

#[method(String, counts_required)]
pub fn unpack1(vm: &mut Vm, source: RString, template: RString, keywords: Keywords) -> Result<Value> {
    let mut first = Value::NIL;
    each_value(source, template, offset(vm, keywords)?, None, |value| {
        first = value;
        Ok(Break(()))
    })?;
    Ok(first)
}
