//! `Array#pack`.

use balas_vm::convert::Integer;
use balas_vm::{prelude::*, shortage::before_using};
use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};

use super::{Count, Directive, Kind, Layout, Template, pointees, transfer};

struct Packer {
    items: RArray,
    taken: usize,
    out: RString,
}

/// The integer modulo 2**64.
#[inline]
fn low_word(Integer(integer): Integer) -> u64 {
    let of_bignum = || u64::try_from(integer.cast::<RBignum>()?.get() & IBig::from(u64::MAX)).ok();
    integer.as_fixnum().map(|fixnum| fixnum as u64).or_else(of_bignum).unwrap_or(0)
}

impl Packer {
    #[inline]
    fn take(&mut self) -> Result<Value> {
        self.taken += 1;
        self.items.get(self.taken - 1).ok_or_else(|| err!(ArgumentError, "too few arguments"))
    }

    /// The bytes of the next item, for which nil will do.
    fn take_text(&mut self, vm: &mut Vm) -> Result<&'static [u8]> {
        Ok(self.take()?.non_nil().map(|item| item.to(vm)).transpose()?.map_or(b"", RString::bytes))
    }

    #[inline]
    fn write(&self, vm: &mut Vm, bytes: &[u8]) -> Result<()> {
        self.out.modify(vm)?.append(bytes)
    }

    fn pad(&self, vm: &mut Vm, count: usize, filler: u8) -> Result<()> {
        let (out, start) = (self.out.modify(vm)?, self.out.len());
        out.resize(start.saturating_add(count))?;
        out.bytes_mut()[start..].fill(filler);
        Ok(())
    }

    fn number(&mut self, vm: &mut Vm, Layout { size, is_big_endian, kind }: Layout) -> Result<()> {
        let item = self.take()?;
        let bits = if kind == Kind::Float {
            let float = crate::float::convert::numeric_to_float(vm, item)?;
            match size {
                8 => float.to_bits(),
                _ if float.abs() > f32::MAX.into() => f32::INFINITY.copysign(float as f32).to_bits().into(),
                _ => (float as f32).to_bits().into(),
            }
        } else {
            low_word(item.to(vm)?)
        };
        let bits = if is_big_endian { bits.swap_bytes() >> (64 - 8 * size) } else { bits };
        self.write(vm, &bits.to_le_bytes()[..size])
    }

    /// `b`, `B`, `h` and `H`: each character gives `width` bits.
    fn digits(&mut self, vm: &mut Vm, directive: Directive, width: usize) -> Result<()> {
        let text = self.take_text(vm)?;
        let (count, per_byte) = (directive.count_or(text.len()), 8 / width);
        let digit = |byte: u8| match width {
            1 => byte & 1,
            _ if byte.is_ascii_alphabetic() => ((byte & 15) + 9) & 15,
            _ => byte & 15,
        };
        let shift =
            |index: usize| if directive.letter.is_ascii_lowercase() { index * width } else { 8 - (index + 1) * width };
        let pack = |digits: &[u8]| digits.iter().enumerate().map(|(index, byte)| digit(*byte) << shift(index)).sum();
        before_using(count.min(text.len()) / per_byte)?;
        self.write(vm, &text[..count.min(text.len())].chunks(per_byte).map(pack).collect::<Vec<u8>>())?;
        let padding = match width {
            1 => count.saturating_sub(text.len()).div_ceil(2),
            _ => count.div_ceil(2).saturating_sub(text.len().div_ceil(2)),
        };
        self.pad(vm, padding, 0)
    }

    /// UTF-8 as first defined, up to six bytes.
    fn utf8(&mut self, vm: &mut Vm) -> Result<()> {
        let code: i64 = self.take()?.to::<Integer>(vm)?.0.to(vm)?;
        let len = match code {
            0..0x80 => return self.write(vm, &[code as u8]),
            0x80..0x8000_0000 => (code.ilog2() as usize).div_ceil(5),
            _ => raise!(RangeError, "pack(U): value out of range"),
        };
        let mut bytes: [u8; 6] = std::array::from_fn(|index| 0x80 | (code >> (6 * (5 - index))) as u8 & 0x3f);
        bytes[6 - len] |= 0xff << (8 - len);
        self.write(vm, &bytes[6 - len..])
    }

    /// Seven bits to a byte, the most significant first.
    fn compressed(&mut self, vm: &mut Vm) -> Result<()> {
        let number = self.take()?.to::<Integer>(vm)?.0.as_integer().and_then(|number| UBig::try_from(number).ok());
        let number = number.ok_or_else(|| err!(ArgumentError, "can't compress negative numbers"))?;
        let group = |index: usize| {
            (0..7).map(|bit| u8::from(number.bit(index * 7 + bit)) << bit).sum::<u8>() | u8::from(index > 0) << 7
        };
        self.write(vm, &(0..number.bit_len().div_ceil(7).max(1)).rev().map(group).collect::<Vec<_>>())
    }

    fn pointer(&mut self, vm: &mut Vm, directive: Directive) -> Result<()> {
        let Some(item) = self.take()?.non_nil() else { return self.pad(vm, size_of::<usize>(), 0) };
        let (text, needed) = (item.to::<RString>(vm)?, directive.count_or(1));
        if directive.letter == b'P' && text.len() < needed {
            raise!(ArgumentError, "too short buffer for P({} for {needed})", text.len());
        }
        if !text.is_frozen() {
            // The other side of the pointer may write.
            text.builder().reserve(0)?;
        }
        self.write(vm, &(text.as_ptr() as usize).to_ne_bytes())?;
        let kept = self.out.ivar(pointees()).cast::<RArray>().unwrap_or_default();
        balas_vm::ivar::store(self.out.value(), pointees(), kept.value());
        kept.builder().push(text)
    }

    fn run(&mut self, vm: &mut Vm, directive: Directive, template: &Template) -> Result<()> {
        let mut each_item = 0..directive.count_or(self.items.len().saturating_sub(self.taken));
        if let Some(layout) = directive.layout() {
            return each_item.try_for_each(|_| self.number(vm, layout));
        }
        match directive.letter {
            b'a' | b'A' | b'Z' => {
                let text = self.take_text(vm)?;
                let width = directive.count_or(text.len() + usize::from(directive.letter == b'Z'));
                self.write(vm, &text[..width.min(text.len())])?;
                self.pad(vm, width.saturating_sub(text.len()), if directive.letter == b'A' { b' ' } else { 0 })
            }
            b'b' | b'B' => self.digits(vm, directive, 1),
            b'h' | b'H' => self.digits(vm, directive, 4),
            b'U' => each_item.try_for_each(|_| self.utf8(vm)),
            b'w' => each_item.try_for_each(|_| self.compressed(vm)),
            b'p' => each_item.try_for_each(|_| self.pointer(vm, directive)),
            b'P' => self.pointer(vm, directive),
            b'x' => self.pad(vm, directive.count_or(0), 0),
            b'X' => match self.out.len().checked_sub(directive.count_or(0)) {
                Some(len) => self.out.modify(vm)?.resize(len),
                None => raise!(ArgumentError, "X outside of string"),
            },
            b'@' => self.out.modify(vm)?.resize(directive.count_or(0)),
            b'm' | b'u' => {
                let text = self.take()?.to::<RString>(vm)?.bytes();
                // The shortest lines double the text, and a growing `Vec` needs half as much again.
                before_using(3 * text.len())?;
                let encoded = match (directive.letter, directive.count) {
                    (b'm', Count::Exactly(0)) => transfer::encode_base64(text, None),
                    (b'm', _) => transfer::encode_base64(text, Some(directive.count_or(0))),
                    _ => transfer::uuencode(text, directive.count_or(0)),
                };
                self.write(vm, &encoded)
            }
            b'M' => {
                let text = self.take().and_then(|item| vm.to_s(item))?;
                before_using(8 * text.len())?;
                self.write(vm, &transfer::encode_quoted(text.bytes(), directive.count_or(0)))
            }
            unknown => Err(template.unknown("pack", unknown)),
        }
    }
}

/// Packs into `buffer`, or else into a new String.
pub fn pack(vm: &mut Vm, items: RArray, template: RString, buffer: Option<RString>) -> Result<RString> {
    let mut template = Template::new(template)?;
    let out = buffer.map_or_else(|| RString::with_capacity(31, Encoding::BINARY), Ok)?;
    let (mut packer, mut encoding) = (Packer { items, taken: 0, out }, Encoding::US_ASCII);
    while let Some(directive) = template.next_directive()? {
        encoding = match directive.letter {
            b'U' if encoding != Encoding::BINARY => Encoding::UTF_8,
            b'm' | b'M' | b'u' => encoding,
            _ => Encoding::BINARY,
        };
        packer.run(vm, directive, &template)?;
    }
    if encoding != Encoding::BINARY {
        out.modify(vm)?.set_encoding(encoding)?;
    }
    Ok(out)
}

#[method(Array, "pack", counts_required)]
fn pack_method(vm: &mut Vm, items: RArray, template: RString, keywords: Keywords) -> Result<RString> {
    let check =
        |buffer: Value| buffer.cast().ok_or_else(|| err!(TypeError, "buffer must be String, not {}", buffer.class()));
    let buffer = keywords.only(vm, [id!("buffer")])?[0].and_then(Value::non_nil).map(check).transpose()?;
    pack(vm, items, template, buffer)
}
