//! Reading a float from text.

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
        (!whole.is_empty() || !fraction.is_empty()).then_some(literal)
    }

    pub fn is_zero(&self) -> bool {
        self.whole.iter().chain(self.fraction).all(|byte| matches!(byte, b'0' | b'_'))
    }
}

/// The float that the text starts with or, if `is_strict`, consists of. Only strict text may be hexadecimal.
pub fn parse(vm: &mut Vm, text: &[u8], is_strict: bool) -> Result<Option<f64>> {
    let (is_negative, unsigned) = split_sign(skip_space(text));
    let is_hex = is_strict && matches!(unsigned, [b'0', b'x' | b'X', ..]);
    let literal = if is_hex { Literal::scan(&unsigned[2..], 16) } else { Literal::scan(unsigned, 10) };
    let Some(literal) = literal.filter(|it| !is_strict || skip_space(it.rest).is_empty()) else { return Ok(None) };

    let source = &unsigned[..unsigned.len() - literal.rest.len()];
    let mut clean = String::from_utf8_lossy(source);
    if source.contains(&b'_') {
        clean = clean.replace('_', "").into();
    }
    let magnitude = if is_hex {
        let terminated = std::ffi::CString::new(clean.as_bytes()).unwrap_or_default();
        // SAFETY: the text ends in a NUL, and the end pointer may be null.
        unsafe { libc::strtod(terminated.as_ptr(), std::ptr::null_mut()) }
    } else {
        clean.parse().unwrap_or_default()
    };
    if magnitude.is_infinite() || (magnitude == 0.0 && !literal.is_zero()) {
        let shown = format!("{}{clean}", if is_negative { "-" } else { "" });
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
