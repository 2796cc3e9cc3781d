//! The pass that Ruby runs before parsing: it turns escapes for non-ASCII characters into the characters themselves,
//! and so learns whether the pattern is tied to one encoding.

use balas_encoding::{CharLen, Encoding};

use crate::Options;
use crate::error::{Result, refuse};

pub struct Preprocessed {
    /// What to give to `Regex::new`.
    pub pattern: Vec<u8>,
    /// The only encoding in which the pattern makes sense, if there is one.
    pub fixed_encoding: Option<Encoding>,
}

/// Resolves the escapes of `source`, which is text in `encoding`.
pub fn preprocess(source: &[u8], encoding: Encoding, options: Options) -> Result<Preprocessed> {
    let mut pass = Pass {
        rest: source,
        encoding,
        out: Vec::with_capacity(source.len()),
        fixed: (!encoding.is_ascii_compatible()).then_some(encoding),
        has_property: false,
    };
    pass.run(options.extended)?;
    Ok(Preprocessed { pattern: pass.out, fixed_encoding: pass.fixed.or(pass.has_property.then_some(encoding)) })
}

struct Pass<'a> {
    rest: &'a [u8],
    encoding: Encoding,
    out: Vec<u8>,
    fixed: Option<Encoding>,
    has_property: bool,
}

impl Pass<'_> {
    fn run(&mut self, mut extended: bool) -> Result<()> {
        let mut class_depth = 0usize;
        let mut enclosing_extended = Vec::new();
        while !self.rest.is_empty() {
            let Some(byte) = self.take_ascii()? else { continue };
            match byte {
                b'\\' => {
                    self.escape()?;
                    continue;
                }
                b'#' if extended && class_depth == 0 => {
                    let len = memchr::memchr(b'\n', self.rest).map_or(self.rest.len(), |at| at + 1);
                    self.skip_comment(len);
                    continue;
                }
                b'[' => class_depth += 1,
                b']' => class_depth = class_depth.saturating_sub(1),
                b'(' if class_depth == 0 => {
                    if let Some(len) = self.group_comment_len() {
                        if self.encoding.valid_prefix_len(&self.rest[..len]) < len {
                            return refuse("invalid multibyte character");
                        }
                        self.skip_comment(len);
                        self.out.extend(b"(?#)");
                        continue;
                    }
                    let (extended_after, end) = self.inline_options(extended);
                    // `(?x)` holds to the end of the enclosing group, so its own `)` must restore nothing.
                    enclosing_extended.push(if end == Some(b')') { extended_after } else { extended });
                    extended = extended_after;
                }
                b')' if class_depth == 0 => extended = enclosing_extended.pop().unwrap_or(extended),
                _ => {}
            }
            self.out.push(byte);
        }
        Ok(())
    }

    /// Takes one character. Any but an ASCII one is copied here, and fixes the encoding.
    fn take_ascii(&mut self) -> Result<Option<u8>> {
        let Some((_, len)) = self.encoding.decode(self.rest) else { return refuse("invalid multibyte character") };
        let (char, rest) = self.rest.split_at(len);
        self.rest = rest;
        if let [byte @ ..0x80] = char {
            return Ok(Some(*byte));
        }
        self.out.extend(char);
        self.fix(self.encoding, "non ASCII character in UTF-8 regexp").map(|()| None)
    }

    fn next_byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn fix(&mut self, encoding: Encoding, conflict: &str) -> Result<()> {
        if *self.fixed.get_or_insert(encoding) == encoding { Ok(()) } else { refuse(conflict) }
    }

    fn skip_comment(&mut self, len: usize) {
        if self.encoding == Encoding::UTF_8 && !self.rest[..len].is_ascii() {
            self.fixed.get_or_insert(self.encoding);
        }
        self.rest = &self.rest[len..];
    }

    /// The length of `?#...)`, if that is what follows.
    fn group_comment_len(&self) -> Option<usize> {
        self.rest.strip_prefix(b"?#")?;
        let (mut len, mut escaped) = (0, false);
        for char in self.encoding.chars(self.rest) {
            len += char.len();
            if char == b")" && !escaped {
                return Some(len);
            }
            escaped = !escaped && char == b"\\";
        }
        None
    }

    /// Looks past a `(` for options. Returns whether extended mode holds after them, and the `:` or `)` that ends them.
    fn inline_options(&self, extended: bool) -> (bool, Option<u8>) {
        let (mut after, mut enable) = (extended, true);
        for &byte in self.rest.strip_prefix(b"?").unwrap_or_default() {
            match byte {
                b'x' => after = enable,
                b'-' => enable = false,
                b'i' | b'm' | b'a' | b'd' | b'u' => {}
                b':' | b')' => return (after, Some(byte)),
                _ => break,
            }
        }
        (extended, None)
    }

    fn escape(&mut self) -> Result<()> {
        let start = self.rest;
        match start.first() {
            None => refuse("too short escape sequence"),
            Some(b'1'..=b'7') if number(&mut &start[..], 8, 3) > Some(0x7f) => self.byte_escapes(),
            Some(b'0' | b'x' | b'C' | b'c' | b'M') => self.byte_escapes(),
            Some(b'u') => {
                self.next_byte();
                self.unicode_escape()
            }
            Some(letter) => {
                self.has_property |= matches!(letter, b'p' | b'P') && self.fixed.is_none();
                self.out.push(b'\\');
                // In Ruby, no character of one byte fixes the encoding when it is escaped.
                let is_one_byte = self.encoding.precise_len(start) == CharLen::Valid(1);
                let byte = if is_one_byte { self.next_byte() } else { self.take_ascii()? };
                self.out.extend(byte);
                Ok(())
            }
        }
    }

    /// Reads as many escaped bytes as make one character.
    fn byte_escapes(&mut self) -> Result<()> {
        let mut char = vec![self.escaped_byte(false, false)?];
        if self.encoding == Encoding::US_ASCII || char[0] < 0x80 {
            self.push_hex(char[0].into());
            return Ok(());
        }
        while let CharLen::Incomplete(_) = self.encoding.precise_len(&char) {
            if self.next_byte() != Some(b'\\') {
                return refuse("too short escaped multibyte character");
            }
            char.push(self.escaped_byte(false, false)?);
        }
        if self.encoding.decode(&char).is_none() {
            return refuse("invalid multibyte escape");
        }
        self.out.extend(char);
        self.fix(self.encoding, "escaped non ASCII character in UTF-8 regexp")
    }

    /// Reads what follows a backslash, inside `\M-` and `\C-` as the flags say.
    fn escaped_byte(&mut self, meta: bool, control: bool) -> Result<u8> {
        if let Some(code) = number(&mut self.rest, 8, 3) {
            return u8::try_from(code).or(refuse("invalid escape code"));
        }
        let Some(letter) = self.next_byte() else { return refuse("too short escape sequence") };
        match letter {
            b'\\' => Ok(letter),
            b'x' => number(&mut self.rest, 16, 2).map(|code| code as u8).ok_or("invalid hex escape".into()),
            b'M' if meta => refuse("duplicate meta escape"),
            b'M' if self.next_byte() == Some(b'-') => Ok(self.modified(true, control, "too short meta escape")? | 0x80),
            b'M' => refuse("too short meta escape"),
            b'C' if self.next_byte() != Some(b'-') => refuse("too short control escape"),
            b'C' | b'c' if control => refuse("duplicate control escape"),
            b'C' | b'c' => Ok(self.modified(meta, true, "too short control escape")? & 0x9f),
            _ => control_char(letter).ok_or("unexpected escape sequence".into()),
        }
    }

    fn modified(&mut self, meta: bool, control: bool, missing: &str) -> Result<u8> {
        match self.next_byte() {
            Some(b'\\') => self.escaped_byte(meta, control),
            Some(byte @ ..0x80) => Ok(byte),
            _ => refuse(missing),
        }
    }

    fn unicode_escape(&mut self) -> Result<()> {
        if self.rest.is_empty() {
            return refuse("too short escape sequence");
        }
        let Some(list) = self.rest.strip_prefix(b"{") else {
            let before = self.rest.len();
            return match number(&mut self.rest, 16, 4) {
                Some(code) if before - self.rest.len() == 4 => self.push_unicode(code),
                _ => refuse("invalid Unicode escape"),
            };
        };
        self.rest = list;
        let mut is_empty = true;
        loop {
            self.rest = self.rest.trim_ascii_start();
            let before = self.rest.len();
            let Some(code) = number(&mut self.rest, 16, 7) else { break };
            if before - self.rest.len() > 6 {
                return refuse("invalid Unicode range");
            }
            self.push_unicode(code)?;
            is_empty = false;
        }
        if is_empty || self.next_byte() != Some(b'}') { refuse("invalid Unicode list") } else { Ok(()) }
    }

    fn push_unicode(&mut self, code: u32) -> Result<()> {
        let Some(char) = char::from_u32(code) else { return refuse("invalid Unicode range") };
        if char.is_ascii() {
            self.push_hex(code);
            return Ok(());
        }
        self.out.extend(char.encode_utf8(&mut [0; 4]).as_bytes());
        self.fix(Encoding::UTF_8, "UTF-8 character in non UTF-8 regexp")
    }

    fn push_hex(&mut self, code: u32) {
        self.out.extend(format!("\\x{code:02X}").as_bytes());
    }
}

/// Takes up to `max_digits` digits from the front of `bytes`.
fn number(bytes: &mut &[u8], radix: u32, max_digits: usize) -> Option<u32> {
    let digits = bytes.iter().take(max_digits).map_while(|&byte| char::from(byte).to_digit(radix));
    let (count, value) = digits.fold((0, 0), |(count, value), digit| (count + 1, value * radix + digit));
    *bytes = &bytes[count..];
    (count > 0).then_some(value)
}

/// What `\n` and its kin stand for.
pub(crate) fn control_char(letter: u8) -> Option<u8> {
    b"ntrfvae".iter().position(|&known| known == letter).map(|at| b"\n\t\r\x0c\x0b\x07\x1b"[at])
}
