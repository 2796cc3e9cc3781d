//! Cutting a string into bytes, characters, code points, graphemes and lines. The hottest loops are in
//! `builtins/string.rb`. A loop that yields walks a copy, so the block cannot move the text under it.

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use super::invalid_bytes;
use super::position::{char_len, is_bytewise, slice_chars};
use super::search::find_bytes;
use super::slice::getbyte;
use super::trim::{before_newline, is_newline, separator_or_default};

/// Where the items go: to the block if there is one, or else into an Array.
struct Items {
    block: Block,
    array: RArray,
}

impl Items {
    fn new(block: Block, expected: usize) -> Result<Self> {
        Ok(Self { block, array: RArray::with_capacity(if block.is_given() { 0 } else { expected })? })
    }

    #[inline]
    fn add(&self, vm: &mut Vm, item: impl Into<Value>) -> Result<()> {
        match self.block.proc() {
            Some(block) => block.call(vm, &[item.into()]).map(drop),
            None => self.array.builder().push(item),
        }
    }

    fn text(&self, string: RString) -> RString {
        if self.block.is_given() { string.dup() } else { string }
    }

    fn finish(self, string: RString) -> Value {
        if self.block.is_given() { string.value() } else { self.array.value() }
    }
}

#[primitive]
fn string_getbyte(string: RString, index: i64) -> Option<u8> {
    getbyte(string, index)
}

#[primitive]
fn string_bytesize(string: RString) -> usize {
    string.len()
}

#[primitive]
fn string_length(string: RString) -> usize {
    char_len(string)
}

#[primitive]
fn string_dup(string: RString) -> RString {
    string.code_range();
    string.dup()
}

/// How many bytes the character at a byte offset has; zero at the end.
#[primitive]
fn string_char_width(string: RString, at: i64) -> usize {
    let rest = string.bytes().get(at as usize..).unwrap_or_default();
    if is_bytewise(string) { rest.len().min(1) } else { string.encoding().char_len(rest) }
}

#[primitive]
fn string_char_at(string: RString, at: i64, width: i64) -> Result<RString> {
    slice_chars(string, at as usize, width as usize)
}

/// The code of the character at a byte offset inside the string.
#[primitive]
fn string_code_at(string: RString, at: i64) -> Result<u32> {
    let (rest, encoding) = (&string.bytes()[at as usize..], string.encoding());
    if is_bytewise(string) {
        return Ok(rest[0].into());
    }
    encoding.decode(rest).map(|(code, _)| code).ok_or_else(|| invalid_bytes(encoding))
}

#[primitive]
fn string_grapheme_count(vm: &mut Vm, string: RString) -> Result<usize> {
    Ok(grapheme_clusters(vm, string, Block::NONE)?.cast().map_or(0, RArray::len))
}

#[method(String)]
pub fn bytes(vm: &mut Vm, string: RString, block: Block) -> Result<Value> {
    let (items, mut at) = (Items::new(block, string.len())?, 0);
    while let Some(byte) = string.bytes().get(at) {
        items.add(vm, *byte)?;
        at += 1;
    }
    Ok(items.finish(string))
}

/// Cuts the string into parts of `width` bytes, and adds `item` of each.
#[inline]
fn cut_up<T: Into<Value>>(
    vm: &mut Vm,
    string: RString,
    block: Block,
    width: impl Fn(RString, usize) -> usize,
    item: impl Fn(RString, usize, usize) -> Result<T>,
) -> Result<Value> {
    let items = Items::new(block, char_len(string))?;
    let (text, mut at) = (items.text(string), 0);
    while at < text.len() {
        let len = width(text, at);
        items.add(vm, item(text, at, len)?)?;
        at += len;
    }
    Ok(items.finish(string))
}

#[method(String)]
pub fn chars(vm: &mut Vm, string: RString, block: Block) -> Result<Value> {
    let width = |text, at| string_char_width(text, at as i64);
    cut_up(vm, string, block, width, slice_chars)
}

#[method(String)]
pub fn codepoints(vm: &mut Vm, string: RString, block: Block) -> Result<Value> {
    let width = |text, at| string_char_width(text, at as i64);
    cut_up(vm, string, block, width, |text, at, _| string_code_at(text, at as i64))
}

#[method(String)]
pub fn grapheme_clusters(vm: &mut Vm, string: RString, block: Block) -> Result<Value> {
    let width = |text: RString, at| match text.encoding() {
        encoding if encoding.is_unicode() => encoding.grapheme_len(&text.bytes()[at..]),
        encoding => encoding.char_len(&text.bytes()[at..]),
    };
    cut_up(vm, string, block, width, slice_chars)
}

#[primitive]
fn string_each_grapheme(vm: &mut Vm, string: RString, block: Value) -> Result<Value> {
    let block = Block::convert(vm, block)?;
    grapheme_clusters(vm, string, block)
}

#[method(String)]
fn each_line(vm: &mut Vm, string: RString, args: Args) -> Result<Value> {
    if !args.block.is_given() {
        let values = Values::joined(&[&[sym!("each_line")], args.values()])?;
        return vm.call_with(string.value(), id!("to_enum"), &args.with_values(&values));
    }
    match args.split_keywords() {
        (given @ [_, _, ..], _) => Err(balas_vm::error::arity_error(given.len(), 0, 1)),
        (given, keywords) => {
            let separator = given.first().map(|separator| separator.to(vm)).transpose()?;
            lines(vm, string, separator, keywords, args.block)
        }
    }
}

#[method(String)]
pub fn lines(
    vm: &mut Vm,
    string: RString,
    separator: Option<Nilable<RString>>,
    keywords: Keywords,
    block: Block,
) -> Result<Value> {
    let chomp = keywords.only(vm, [id!("chomp")])?[0].is_some_and(Value::is_truthy);
    let is_default = separator.is_none();
    let items = Items::new(block, 0)?;
    let Some(separator) = separator_or_default(separator) else {
        return items.add(vm, string).map(|()| items.finish(string));
    };
    if string.is_empty() {
        return Ok(items.finish(string));
    }
    string.code_range();
    let (text, encoding) = (items.text(string), string.encoding());
    let is_paragraphs = separator.is_empty();
    let separator = if is_paragraphs || is_default && separator.bytes() == b"\n" {
        let newline = RString::ascii("\n");
        if encoding.is_ascii_compatible() {
            newline
        } else {
            crate::encoding::transcode::encode(vm, newline, encoding)?
        }
    } else {
        text.check_encoding(separator)?;
        separator.dup()
    };
    let (ends_in_newline, mut at) = (is_newline(separator), 0);
    while at < text.len() {
        let (bare_end, end, next) = match find_bytes(text, separator, at) {
            None => (text.len(), text.len(), text.len()),
            Some(found) if is_paragraphs => paragraph_end(text, separator, found),
            Some(found) => {
                let end = found + separator.len();
                (if ends_in_newline { before_newline(text, end).unwrap_or(found).max(at) } else { found }, end, end)
            }
        };
        items.add(vm, slice_chars(text, at, if chomp { bare_end } else { end } - at)?)?;
        at = next;
    }
    Ok(items.finish(string))
}

/// Given the first newline of a paragraph: where its text ends, where the blank line after it ends, and where the
/// next paragraph starts.
fn paragraph_end(text: RString, newline: RString, mut found: usize) -> (usize, usize, usize) {
    let unit = newline.len();
    let after_blank_line = |start: usize| {
        [start + unit, start + 2 * unit]
            .into_iter()
            .find(|end| *end <= text.len() && before_newline(text, *end) == Some(start))
    };
    loop {
        if let Some(end) = after_blank_line(found + unit) {
            let next = std::iter::successors(Some(end), |start| after_blank_line(*start)).last().unwrap_or(end);
            return (before_newline(text, found + unit).unwrap_or(found), end, next);
        }
        match find_bytes(text, newline, found + unit) {
            Some(next) => found = next,
            None => return (text.len(), text.len(), text.len()),
        }
    }
}
