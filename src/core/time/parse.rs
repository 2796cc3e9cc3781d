//! The text that `Time.new` reads: `2024-12-25 00:00:00.5 +09:00`.

use balas_vm::prelude::*;

use super::Exact;
use crate::integer::Int;
use crate::integer::parse::from_digits;
use crate::numeric::{is_space, skip_space, split_sign};

struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn digits(&mut self) -> &'a [u8] {
        let start = self.at;
        self.at += self.text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        &self.text[start..self.at]
    }

    fn excerpt(&self, start: usize, end: usize) -> std::borrow::Cow<'a, str> {
        String::from_utf8_lossy(&self.text[start..end.min(self.text.len())])
    }

    /// Reads a separator and the two digits after it.
    fn field(&mut self, name: &str) -> Result<Int> {
        let start = self.at;
        self.at += 1;
        let digits = self.digits();
        if digits.len() != 2 {
            let separator = char::from(self.text[start]);
            let after = if "-:".contains(separator) { format!(" after '{separator}'") } else { String::new() };
            raise!(ArgumentError, "two digits {name} is expected{after}: {}", self.excerpt(start, start + 11));
        }
        Ok(from_digits(digits, 10))
    }

    /// The hour, minute and second, with at most `places` digits of fraction.
    fn clock(&mut self, places: usize) -> Result<[Value; 3]> {
        let start = self.at + 1;
        let mut leading = |name: &str, next: &str| {
            let number = self.field(name)?;
            let seen = self.excerpt(start, self.at + 1);
            match self.peek() {
                Some(b':') => Ok(number.value()),
                Some(b'.') => raise!(ArgumentError, "fraction {name} is not supported: {seen}"),
                _ => raise!(ArgumentError, "missing {next} part: {seen}"),
            }
        };
        let (hour, minute) = (leading("hour", "min")?, leading("min", "sec")?);
        let mut seconds = Exact::whole(self.field("sec")?);
        if self.peek() == Some(b'.') {
            self.at += 1;
            let (after_dot, digits) = (self.at, self.digits());
            let kept = &digits[..digits.len().min(places)];
            if kept.is_empty() {
                raise!(ArgumentError, "subsecond expected after dot: {}", self.excerpt(start, after_dot + 1));
            }
            seconds = seconds + Exact::whole(from_digits(kept, 10)).over(Int::power_of_ten(kept.len())?);
        }
        Ok([hour, minute, seconds.into()])
    }
}

/// The seven positional arguments of `Time.new` that the text stands for.
pub fn parse(vm: &mut Vm, string: RString, places: usize) -> Result<[Value; 7]> {
    if !string.encoding().is_ascii_compatible() {
        raise!(ArgumentError, "time string should have ASCII compatible encoding");
    }
    let text = string.bytes();
    let (is_negative, unsigned) = split_sign(text);
    let mut cursor = Cursor { text, at: text.len() - unsigned.len() };
    let year = cursor.digits();
    if year.is_empty() || text.last().copied().is_some_and(is_space) {
        raise!(ArgumentError, "can't parse: {}", vm.inspect(string)?);
    }
    if year.len() < 4 {
        raise!(ArgumentError, "year must be 4 or more digits: {}", cursor.excerpt(0, cursor.at));
    }
    let mut fields = [Value::NIL; 7];
    fields[0] = if is_negative { -from_digits(year, 10) } else { from_digits(year, 10) }.value();
    if cursor.peek().is_none() {
        return Ok(fields);
    }
    for (index, name) in [(1, "mon"), (2, "mday")] {
        if cursor.peek() == Some(b'-') {
            fields[index] = cursor.field(name)?.value();
        }
    }
    if !fields[2].is_nil() && matches!(text[cursor.at..], [b' ' | b'T', b'0'..=b'9', ..]) {
        fields[3..6].copy_from_slice(&cursor.clock(places)?);
    }
    match skip_space(&text[cursor.at..]) {
        [] if fields[3].is_nil() => raise!(ArgumentError, "no time information"),
        [] => {}
        zone => match zone.iter().position(|byte| is_space(*byte)) {
            Some(end) => raise!(ArgumentError, "can't parse at: {}", String::from_utf8_lossy(skip_space(&zone[end..]))),
            None => fields[6] = RString::new(zone, string.encoding()).value(),
        },
    }
    Ok(fields)
}
