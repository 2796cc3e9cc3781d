//! C's `printf` formats, with Ruby's `PRIsVALUE` conversion. It needs no lock: it hands each VALUE back.

use std::ffi::{c_char, c_int};
use std::iter;

use balas_core::format::number::write_magnitude;
use balas_vm::Value;

use crate::pointers::{Out, Text};
use crate::x86_64::{Ellipsis, VaList, variadic};

/// What follows the flags, width and precision in `PRIsVALUE`.
const VALUE_CONVERSION: &[u8] = b"li\x0b";

/// The flags, width and precision of a conversion.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spec {
    left: bool,
    zeros: bool,
    alternate: bool,
    pub plus: bool,
    pub space: bool,
    width: usize,
    precision: Option<usize>,
}

impl Spec {
    /// Writes `text`, cut to the precision and padded to the width.
    pub(crate) fn write_text(self, text: &[u8], out: &mut Vec<u8>) {
        self.pad(b"", 0, &text[..text.len().min(self.precision.unwrap_or(usize::MAX))], out);
    }

    fn pad(self, prefix: &[u8], mut zeros: usize, body: &[u8], out: &mut Vec<u8>) {
        let mut blanks = self.width.saturating_sub(prefix.len() + zeros + body.len());
        if self.zeros && !self.left {
            zeros += std::mem::take(&mut blanks);
        }
        out.extend(iter::repeat_n(b' ', if self.left { 0 } else { blanks }));
        out.extend_from_slice(prefix);
        out.extend(iter::repeat_n(b'0', zeros));
        out.extend_from_slice(body);
        out.extend(iter::repeat_n(b' ', if self.left { blanks } else { 0 }));
    }

    fn sign(self, is_negative: bool) -> &'static [u8] {
        match (is_negative, self.plus, self.space) {
            (true, ..) => b"-",
            (_, true, _) => b"+",
            (_, _, true) => b" ",
            _ => b"",
        }
    }

    fn write_integer(mut self, prefix: &[u8], mut magnitude: u64, conversion: u8, out: &mut Vec<u8>) {
        let alphabet = if conversion == b'X' { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        let (mut digits, mut start) = ([0; 22], 22);
        while magnitude != 0 {
            let (rest, digit) = match conversion {
                b'o' => (magnitude / 8, magnitude % 8),
                b'x' | b'X' => (magnitude / 16, magnitude % 16),
                _ => (magnitude / 10, magnitude % 10),
            };
            start -= 1;
            (digits[start], magnitude) = (alphabet[digit as usize], rest);
        }
        let zeros = self.precision.unwrap_or(1).saturating_sub(digits.len() - start);
        self.zeros &= self.precision.is_none();
        self.pad(prefix, zeros.max(usize::from(self.alternate && conversion == b'o')), &digits[start..], out);
    }

    fn write_float(mut self, number: f64, conversion: u8, out: &mut Vec<u8>) {
        let sign = self.sign(number.is_sign_negative() && !number.is_nan());
        if !number.is_finite() {
            self.zeros = false;
            return self.pad(sign, 0, if number.is_nan() { b"NaN" } else { b"Inf" }, out);
        }
        let mut digits = String::new();
        write_magnitude(&mut digits, number, conversion, self.precision, self.alternate);
        let radix: &[u8] = match conversion {
            b'a' => b"0x",
            b'A' => b"0X",
            _ => b"",
        };
        self.pad(&[sign, radix].concat(), 0, digits.as_bytes(), out);
    }
}

/// A format and its arguments, part of the way through.
pub(crate) struct Printer<'a> {
    format: &'a [u8],
    arguments: &'a mut VaList,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(format: &'a [u8], arguments: &'a mut VaList) -> Self {
        Printer { format, arguments }
    }

    /// Prints up to the next `PRIsVALUE` and returns its argument, or prints the rest.
    pub(crate) fn print_to_value(&mut self, out: &mut Vec<u8>) -> Option<(Spec, Value)> {
        while let Some(percent) = self.format.iter().position(|&byte| byte == b'%') {
            out.extend_from_slice(&self.format[..percent]);
            self.format = &self.format[percent + 1..];
            let spec = self.read_spec();
            if let Some(rest) = self.format.strip_prefix(VALUE_CONVERSION) {
                self.format = rest;
                return Some((spec, self.arguments.value()));
            }
            self.convert(spec, out);
        }
        out.extend_from_slice(std::mem::take(&mut self.format));
        None
    }

    fn next_if(&mut self, accept: impl Fn(u8) -> bool) -> Option<u8> {
        let (&byte, rest) = self.format.split_first().filter(|(byte, _)| accept(**byte))?;
        self.format = rest;
        Some(byte)
    }

    fn read_spec(&mut self) -> Spec {
        let mut spec = Spec::default();
        while let Some(flag) = self.next_if(|byte| matches!(byte, b'-' | b'0' | b'#' | b'+' | b' ')) {
            *match flag {
                b'-' => &mut spec.left,
                b'0' => &mut spec.zeros,
                b'#' => &mut spec.alternate,
                b'+' => &mut spec.plus,
                _ => &mut spec.space,
            } = true;
        }
        let width = self.read_number();
        spec.left |= width < 0;
        spec.width = width.unsigned_abs() as usize;
        if self.next_if(|byte| byte == b'.').is_some() {
            spec.precision = usize::try_from(self.read_number()).ok();
        }
        spec
    }

    fn read_number(&mut self) -> c_int {
        if self.next_if(|byte| byte == b'*').is_some() {
            return self.arguments.word() as c_int;
        }
        let digits = iter::from_fn(|| self.next_if(|byte| byte.is_ascii_digit()));
        digits.fold(0, |number: c_int, digit| number.saturating_mul(10).saturating_add(c_int::from(digit - b'0')))
    }

    fn convert(&mut self, spec: Spec, out: &mut Vec<u8>) {
        let mut bits = 32;
        while let Some(size) = self.next_if(|byte| matches!(byte, b'h' | b'l' | b'q' | b'j' | b'z' | b't')) {
            bits = if size == b'h' { (bits / 2).max(8) } else { 64 };
        }
        let junk = 64 - bits;
        match self.next_if(|_| true) {
            Some(b'd' | b'i') => {
                let number = (self.arguments.word() as i64) << junk >> junk;
                spec.write_integer(spec.sign(number < 0), number.unsigned_abs(), b'd', out);
            }
            Some(conversion @ (b'u' | b'o' | b'x' | b'X')) => {
                let number = (self.arguments.word() as u64) << junk >> junk;
                let has_prefix = spec.alternate && number != 0 && conversion | 0x20 == b'x';
                spec.write_integer(&[b'0', conversion][..if has_prefix { 2 } else { 0 }], number, conversion, out);
            }
            Some(b'p') => {
                Spec { precision: Some(16), ..spec }.write_integer(b"0x", self.arguments.word() as u64, b'x', out)
            }
            Some(b'c') => spec.pad(b"", 0, &[self.arguments.word() as u8], out),
            Some(b's') => {
                let text = self.arguments.text().up_to(spec.precision.unwrap_or(isize::MAX as usize));
                spec.write_text(text.unwrap_or(b"(null)"), out);
            }
            Some(conversion) if matches!(conversion | 0x20, b'a' | b'e' | b'f' | b'g') => {
                spec.write_float(self.arguments.double(), conversion, out);
            }
            other => out.extend(other),
        }
    }
}

pub(crate) fn print_without_lock(format: Text, arguments: &mut VaList) -> Vec<u8> {
    let (mut printer, mut out) = (Printer::new(format.bytes(), arguments), Vec::with_capacity(64));
    // Without the lock a VALUE is only a number.
    while let Some((spec, value)) = printer.print_to_value(&mut out) {
        spec.write_integer(b"", value.bits(), b'd', &mut out);
        out.push(b'\x0b');
    }
    out
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_vsnprintf(buffer: Out<c_char>, size: usize, format: Text, arguments: &mut VaList) -> c_int {
    let out = print_without_lock(format, arguments);
    buffer.copy_terminated(&out, size);
    out.len() as c_int
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn ruby_snprintf(buffer: Out<c_char>, size: usize, format: Text, rest: Ellipsis) -> c_int {
    variadic!(3, ruby_vsnprintf)
}
