//! Reading by lines.

use balas_encoding::CharLen;
use balas_vm::error::arity_error;
use balas_vm::prelude::*;

use super::globals::{LAST_LINE_NUMBER, set_last_line};
use super::read::end_of_file;
use super::text::Amount;
use super::{RIo, Stream, default_record_separator, record_separator};

/// The arguments of `gets` and its kin.
#[derive(Clone, Copy)]
pub struct LineRule {
    /// Empty for paragraphs.
    separator: Option<RString>,
    limit: Option<usize>,
    chomp: bool,
}

/// How far past its limit a line may go to finish a character.
const LIMIT_GRACE: usize = 16;

/// ASCII text in an encoding that may be wide.
fn widened(ascii: &[u8], encoding: Encoding) -> RString {
    let (mut bytes, mut room) = (Vec::new(), [0; 8]);
    for &byte in ascii {
        let len = encoding.encode(byte.into(), &mut room).filter(|_| encoding.min_len() > 1);
        bytes.extend_from_slice(len.map_or(&[byte][..], |len| &room[..len]));
    }
    RString::new(&bytes, encoding)
}

fn ends_within_character(bytes: &[u8], encoding: Encoding) -> bool {
    (bytes.len().saturating_sub(encoding.max_len())..bytes.len()).any(|start| {
        matches!(encoding.precise_len(&bytes[start..]), CharLen::Incomplete(_))
            && encoding.char_head(bytes, start) == start
    })
}

impl LineRule {
    pub fn parse(vm: &mut Vm, values: &[Value], keywords: Keywords) -> Result<Self> {
        let (separator, limit) = match *values {
            [] => (record_separator(), Value::NIL),
            [Value::NIL] => (Value::NIL, Value::NIL),
            [only] => only.try_string(vm)?.map_or((record_separator(), only), |text| (text.value(), Value::NIL)),
            [separator, limit] => (separator, limit),
            _ => return Err(arity_error(values.len(), 0, 2)),
        };
        let separator = separator.non_nil().map(|separator| separator.to::<RString>(vm)).transpose()?;
        let limit =
            limit.non_nil().map(|limit| limit.to::<i64>(vm)).transpose()?.and_then(|limit| limit.try_into().ok());
        let chomp = keywords.get(id!("chomp")).is_some_and(Value::is_truthy);
        Ok(Self { separator: separator.map(RString::frozen_copy), limit, chomp })
    }

    /// For a method that reads until the end, which a limit of zero would never reach.
    pub fn for_repeating(self, method: &str) -> Result<Self> {
        if self.limit == Some(0) { Err(err!(ArgumentError, "invalid limit: 0 for {method}")) } else { Ok(self) }
    }

    /// The bytes that end a line in `encoding`.
    #[inline]
    fn terminator(separator: RString, encoding: Encoding) -> Result<RString> {
        if separator.is_empty() {
            Ok(widened(b"\n\n", encoding))
        } else if separator.encoding() == encoding || (separator.is_ascii_only() && encoding.is_ascii_compatible()) {
            Ok(separator)
        } else if separator == default_record_separator() {
            Ok(widened(b"\n", encoding))
        } else {
            raise!(ArgumentError, "encoding mismatch: {} IO with {} RS", encoding.name(), separator.encoding().name())
        }
    }

    /// How long a line that ends in `terminator` is, once any chomping is done.
    #[inline]
    fn kept_len(self, line: &[u8], terminator: &[u8]) -> usize {
        match line.strip_suffix(terminator) {
            Some([text @ .., b'\r']) if self.chomp && terminator == b"\n" => text.len(),
            Some(text) if self.chomp => text.len(),
            _ => line.len(),
        }
    }
}

impl Stream {
    fn skip_newlines(&self, vm: &mut Vm, encoding: Encoding) -> Result<()> {
        let newline = widened(b"\n", encoding);
        loop {
            while self.text().len() < newline.len() && self.fill_text(vm, Amount::Character)? {}
            if !self.text().with(|bytes| bytes.starts_with(newline.bytes())) {
                return Ok(());
            }
            self.text().consume(newline.len());
        }
    }

    /// Appends to `line` through the next `terminator`, or until it is as long as `limit`. True if the limit ended it.
    fn gather(&self, vm: &mut Vm, line: RString, terminator: &[u8], rule: LineRule) -> Result<bool> {
        let (encoding, last) = (line.encoding(), terminator.last().copied());
        let amount = match (last, rule.limit) {
            (Some(last), None) => Amount::Through(last),
            _ => Amount::Character,
        };
        let (mut limit, mut grace) = (rule.limit.unwrap_or(usize::MAX), LIMIT_GRACE);
        while !self.text().is_empty() || self.fill_text(vm, amount)? {
            let taken = self.text().with(|bytes| {
                let bytes = &bytes[..bytes.len().min(limit - line.len())];
                let end = last.and_then(|last| memchr::memchr(last, bytes)).map_or(bytes.len(), |at| at + 1);
                line.builder().append(&bytes[..end]).map(|()| end)
            })?;
            self.text().consume(taken);
            let (bytes, start) = (line.bytes(), line.len().wrapping_sub(terminator.len()));
            if last.is_some() && bytes.ends_with(terminator) && encoding.char_head(bytes, start) == start {
                return line.builder().resize(rule.kept_len(bytes, terminator)).map(|()| false);
            }
            if line.len() == limit {
                if grace == 0 || !ends_within_character(bytes, encoding) {
                    return Ok(true);
                }
                (limit, grace) = (limit + 1, grace - 1);
            }
            vm.poll()?;
        }
        Ok(false)
    }

    /// A whole line that is already in the buffer, which is nearly every line.
    #[inline]
    fn buffered_line(&self, rule: LineRule, encoding: Encoding) -> Option<RString> {
        let (line, len) = self.text().with(|bytes| {
            let line = &bytes[..=memchr::memchr(b'\n', bytes)?];
            Some((RString::new(&line[..rule.kept_len(line, b"\n")], encoding), line.len()))
        })?;
        self.text().consume(len);
        Some(line)
    }

    fn count_line(&self) {
        self.lineno.set(self.lineno.get().wrapping_add(1));
        LAST_LINE_NUMBER.set(self.lineno.get());
    }
}

/// The next line, which counts towards `lineno` and `$.`.
pub fn next_line(vm: &mut Vm, io: RIo, rule: LineRule) -> Result<Option<RString>> {
    let stream = io.readable(vm)?;
    let encoding = stream.read_encoding();
    let terminator = rule.separator.map(|separator| LineRule::terminator(separator, encoding)).transpose()?;
    let terminator = terminator.map_or(&[][..], RString::bytes);
    if terminator == b"\n"
        && rule.limit.is_none()
        && let Some(line) = stream.buffered_line(rule, encoding)
    {
        stream.count_line();
        return Ok(Some(line));
    }
    let (line, is_paragraph) = (RString::new(b"", encoding), rule.separator.is_some_and(RString::is_empty));
    if rule.limit == Some(0) {
        return Ok(Some(line));
    }
    if is_paragraph {
        stream.skip_newlines(vm, encoding)?;
    }
    if stream.text().is_empty() && !stream.fill_text(vm, Amount::Character)? {
        return Ok(None);
    }
    let is_cut = match (rule.separator, rule.limit) {
        (None, None) => stream.read_all(vm, line).map(|_| false)?,
        _ => stream.gather(vm, line, terminator, rule)?,
    };
    if is_paragraph {
        stream.skip_newlines(vm, encoding)?;
    }
    if !is_cut {
        stream.count_line();
    }
    Ok(Some(line))
}

#[method(IO)]
pub fn gets(vm: &mut Vm, io: RIo, values: &[Value], keywords: Keywords) -> Result<Value> {
    let rule = LineRule::parse(vm, values, keywords)?;
    let line = next_line(vm, io, rule)?;
    Ok(set_last_line(vm, line.into()))
}

#[method(IO)]
fn readline(vm: &mut Vm, io: RIo, values: &[Value], keywords: Keywords) -> Result<Value> {
    keywords.only(vm, [id!("chomp")])?;
    gets(vm, io, values, keywords)?.non_nil().ok_or_else(end_of_file)
}

pub fn all_lines(vm: &mut Vm, io: RIo, rule: LineRule) -> Result<RArray> {
    let (lines, rule) = (RArray::new(), rule.for_repeating("readlines")?);
    while let Some(line) = next_line(vm, io, rule)? {
        lines.builder().push(line)?;
    }
    Ok(lines)
}

#[method(IO)]
pub fn readlines(vm: &mut Vm, io: RIo, values: &[Value], keywords: Keywords) -> Result<RArray> {
    let rule = LineRule::parse(vm, values, keywords)?;
    all_lines(vm, io, rule)
}

#[method(IO, "each_line", "each")]
fn each_line(vm: &mut Vm, io: RIo, args: Args) -> Result<Value> {
    let Some(block) = args.block.proc() else { return Ok(super::enumerator(vm, io.value(), args)) };
    let (values, keywords) = args.split_keywords();
    let rule = LineRule::parse(vm, values, keywords)?.for_repeating("each_line")?;
    while let Some(line) = next_line(vm, io, rule)? {
        block.call(vm, &[line.value()])?;
    }
    Ok(io.value())
}

#[method(IO)]
fn lineno(vm: &mut Vm, io: RIo) -> Result<i32> {
    Ok(io.readable(vm)?.lineno.get())
}

#[method(IO, "lineno=")]
fn set_lineno(vm: &mut Vm, io: RIo, number: Value) -> Result<Value> {
    io.readable(vm)?.lineno.set(number.to(vm)?);
    Ok(number)
}
