//! Reading a float from text.

use std::borrow::Cow;

use balas_vm::prelude::*;

use crate::numeric::{ascii_compatible_bytes, skip_space, split_digits, split_sign};

/// The parts of a number without its sign. The digits may hold underscores.
pub struct Literal<'a> {
    pub whole: &'a [u8],
    pub fraction: &'a [u8],
    pub exponent: &'a [u8],
    pub exponent_is_negative: bool,
    pub rest: &'a [u8],
}

impl<'a> Literal<'a> {
    /// `radix` is 10 or 16.
    pub fn scan(text: &'a [u8], radix: u32) -> Option<Self> {
        Some(Self::split(text, radix)).filter(Self::has_digits)
    }

    fn has_digits(&self) -> bool {
        !self.whole.is_empty() || !self.fraction.is_empty()
    }

    fn split(text: &'a [u8], radix: u32) -> Self {
        let (whole, rest) = split_digits(text, radix);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), |rest| split_digits(rest, radix));
        let mut literal = Self { whole, fraction, exponent: &[], exponent_is_negative: false, rest };
        if rest.first().map(u8::to_ascii_lowercase) == Some(if radix == 16 { b'p' } else { b'e' }) {
            let (exponent_is_negative, unsigned) = split_sign(&rest[1..]);
            let (exponent, rest) = split_digits(unsigned, 10);
            if !exponent.is_empty() {
                literal = Self { exponent, exponent_is_negative, rest, ..literal };
            }
        }
        literal
    }

    /// A number after its `0x`.
    pub fn scan_hexadecimal(text: &'a [u8]) -> Option<Self> {
        let digits = text.strip_prefix(b"0x").or_else(|| text.strip_prefix(b"0X"))?;
        // CRuby takes a lone point, but no underscore after leading zeros.
        let literal = Some(Self::split(digits, 16)).filter(|it| it.has_digits() || digits.starts_with(b"."));
        literal.filter(|_| digits.iter().find(|byte| **byte != b'0') != Some(&b'_'))
    }

    /// The nearest float. `text` is what was scanned.
    pub fn magnitude(&self, text: &[u8]) -> f64 {
        let clean = self.without_underscores(text);
        if !matches!(clean.as_bytes(), [b'0', b'x' | b'X', ..]) {
            return clean.parse().unwrap_or_default();
        }
        let terminated = std::ffi::CString::new(clean.as_bytes()).unwrap_or_default();
        // SAFETY: the text ends in a NUL, and the end pointer may be null.
        unsafe { libc::strtod(terminated.as_ptr(), std::ptr::null_mut()) }
    }

    fn without_underscores<'t>(&self, text: &'t [u8]) -> Cow<'t, str> {
        let source = String::from_utf8_lossy(&text[..text.len() - self.rest.len()]);
        if source.contains('_') { source.replace('_', "").into() } else { source }
    }

    pub fn is_zero(&self) -> bool {
        self.whole.iter().chain(self.fraction).all(|byte| matches!(byte, b'0' | b'_'))
    }
}

/// The float that the text starts with or, if `is_strict`, consists of. Only strict text may be hexadecimal.
pub fn parse(vm: &mut Vm, text: &[u8], is_strict: bool) -> Result<Option<f64>> {
    let (is_negative, unsigned) = split_sign(skip_space(text));
    let hexadecimal = is_strict.then(|| Literal::scan_hexadecimal(unsigned)).flatten();
    let literal = hexadecimal.or_else(|| Literal::scan(unsigned, 10));
    let Some(literal) = literal.filter(|it| !is_strict || skip_space(it.rest).is_empty()) else { return Ok(None) };
    let magnitude = literal.magnitude(unsigned);
    if magnitude.is_infinite() || (magnitude == 0.0 && !literal.is_zero()) {
        let shown = format!("{}{}", if is_negative { "-" } else { "" }, literal.without_underscores(unsigned));
        vm.warn_verbose(&format!("Float {shown:.20}{} out of range", if shown.len() > 20 { "..." } else { "" }))?;
    }
    Ok(Some(if is_negative { -magnitude } else { magnitude }))
}

/// What `Float()` makes of a String.
pub fn parse_strictly(vm: &mut Vm, string: RString) -> Result<f64> {
    match parse(vm, ascii_compatible_bytes(string)?, true)? {
        Some(float) => Ok(float),
        None if string.bytes().contains(&0) => raise!(ArgumentError, "string for Float contains null byte"),
        None => raise!(ArgumentError, "invalid value for Float(): {}", vm.inspect(string)?),
    }
}

#[method(String)]
pub fn to_f(vm: &mut Vm, string: RString) -> Result<f64> {
    Ok(parse(vm, ascii_compatible_bytes(string)?, false)?.unwrap_or(0.0))
}
