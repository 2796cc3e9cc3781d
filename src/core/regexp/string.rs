//! The methods of String and Symbol that look for a pattern, and the Regexp branches of String's other methods.

use balas_vm::prelude::*;

use super::methods::{find_match, is_match};
use super::search::{Needle, check_not_broken};
use super::{RMatch, RRegexp, Searcher, match_position};

/// For `index` and `byteindex`: the byte offset of the first match at or after byte `from`. Sets `$~`.
pub fn find(vm: &mut Vm, string: RString, regexp: RRegexp, from: usize) -> Result<Option<usize>> {
    let mut searcher = Searcher::new(vm, regexp, string)?;
    let found = searcher.forward(vm, from)?;
    searcher.publish(vm)?;
    Ok(found.map(|_| searcher.span().0))
}

/// For `rindex` and `byterindex`: the byte offset of the last match that starts at or before byte `from`. Sets `$~`.
pub fn rfind(vm: &mut Vm, string: RString, regexp: RRegexp, from: usize) -> Result<Option<usize>> {
    let mut searcher = Searcher::new(vm, regexp, string)?;
    let found = searcher.backward(vm, from)?;
    searcher.publish(vm)?;
    Ok(found.map(|_| searcher.span().0))
}

/// For `start_with?`. Sets `$~`.
pub fn starts_with(vm: &mut Vm, string: RString, regexp: RRegexp) -> Result<bool> {
    let mut searcher = Searcher::new(vm, regexp, string)?;
    searcher.anchored(vm, 0)?;
    Ok(searcher.publish(vm)?.is_some())
}

/// Sets `$~` to the first match.
fn first_match(vm: &mut Vm, string: RString, regexp: RRegexp) -> Result<Option<RMatch>> {
    let mut searcher = Searcher::new(vm, regexp, string)?;
    searcher.forward(vm, 0)?;
    searcher.publish(vm)
}

/// `string[regexp, group]`. Sets `$~`.
pub fn slice(vm: &mut Vm, string: RString, regexp: RRegexp, group: Option<Value>) -> Result<Option<RString>> {
    let Some(found) = first_match(vm, string, regexp)? else { return Ok(None) };
    found.captures()?.text_of(vm, group.unwrap_or(Value::fixnum(0)))
}

/// For `slice!`: the start and the end in bytes of `string[regexp, group]`. Sets `$~`.
pub fn span(vm: &mut Vm, string: RString, regexp: RRegexp, group: Option<Value>) -> Result<Option<(usize, usize)>> {
    let Some(found) = first_match(vm, string, regexp)? else { return Ok(None) };
    let captures = found.captures()?;
    let index = captures.index_of(vm, group.unwrap_or(Value::fixnum(0)))?;
    check_same_length(string, captures.subject)?;
    // A group that took no part cuts nothing.
    Ok(captures.group_at(index).map(|group| captures.span(group).unwrap_or((0, 0))))
}

/// `string[regexp, group] = replacement`. Sets `$~`.
pub fn assign(vm: &mut Vm, string: RString, regexp: RRegexp, group: Option<Value>, replacement: Value) -> Result<()> {
    let captures =
        first_match(vm, string, regexp)?.ok_or_else(|| err!(IndexError, "regexp not matched"))?.captures()?;
    let index = captures.index_of(vm, group.unwrap_or(Value::fixnum(0)))?;
    let group = captures.group_at(index).ok_or_else(|| err!(IndexError, "index {index} out of regexp"))?;
    let (start, end) = captures.span(group).ok_or_else(|| err!(IndexError, "regexp group {group} not matched"))?;
    let replacement: RString = replacement.to(vm)?;
    let (encoding, target) = (string.check_encoding(replacement)?, string.modify(vm)?);
    check_same_length(string, captures.subject)?;
    target.splice(start, end - start, replacement.bytes())?;
    target.set_encoding(encoding)
}

/// Raises if Ruby code has resized `string` since `snapshot` was taken.
#[inline]
pub(super) fn check_same_length(string: RString, snapshot: RString) -> Result<()> {
    if string.len() == snapshot.len() { Ok(()) } else { Err(err!(RuntimeError, "string modified")) }
}

#[method(String, "=~")]
fn match_operator(vm: &mut Vm, string: RString, other: Value) -> Result<Value> {
    match other.cast::<RRegexp>() {
        Some(regexp) => match_position(vm, regexp, string.value()).map(Value::from),
        None if other.is::<RString>() => raise!(TypeError, "type mismatch: String given"),
        None => vm.call(other, id!("=~"), &[string.value()]),
    }
}

impl Needle {
    /// For `match`, where a String is a pattern's source.
    fn compiled(self, vm: &mut Vm) -> Result<RRegexp> {
        match self {
            Self::Regexp(regexp) => Ok(regexp),
            Self::Text(source) => RRegexp::new(vm, source, 0),
        }
    }

    /// Refuses broken text, as compiling it would.
    #[inline]
    pub(super) fn checked(self, vm: &mut Vm) -> Result<Self> {
        match self {
            Self::Text(text) if text.code_range() == CodeRange::Broken => self.compiled(vm).map(Self::Regexp),
            _ => Ok(self),
        }
    }
}

#[method(String, "match")]
fn string_match(vm: &mut Vm, string: RString, pattern: Needle, rest: &[Value], block: Block) -> Result<Value> {
    let regexp = pattern.compiled(vm)?;
    let found = if rest.len() <= 1 && regexp.dispatch_class().has_builtin(id!("match")) {
        find_match(vm, regexp, string.value(), rest.first().copied(), Block::NONE)?
    } else {
        vm.call(regexp, id!("match"), &Values::joined(&[&[string.value()], rest])?)?
    };
    if block.is_given() && !found.is_nil() { block.call(vm, &[found]) } else { Ok(found) }
}

#[method(String, "match?")]
fn string_matches(vm: &mut Vm, string: RString, pattern: Needle, start: Option<i64>) -> Result<bool> {
    let regexp = pattern.compiled(vm)?;
    is_match(vm, regexp, string.value(), start)
}

#[method(Symbol, "=~")]
fn symbol_match_operator(vm: &mut Vm, symbol: Symbol, other: Value) -> Result<Value> {
    match_operator(vm, symbol.name(), other)
}

#[method(Symbol, "match")]
fn symbol_match(vm: &mut Vm, symbol: Symbol, pattern: Needle, rest: &[Value], block: Block) -> Result<Value> {
    string_match(vm, symbol.name(), pattern, rest, block)
}

#[method(Symbol, "match?")]
fn symbol_matches(vm: &mut Vm, symbol: Symbol, pattern: Needle, start: Option<i64>) -> Result<bool> {
    string_matches(vm, symbol.name(), pattern, start)
}

#[method(String)]
fn scan(vm: &mut Vm, string: RString, pattern: Needle, block: Block) -> Result<Value> {
    let pattern = pattern.checked(vm)?;
    check_not_broken(string)?;
    let mut searcher = Searcher::for_needle(vm, pattern, string)?;
    searcher.detach();
    let (items, mut from, mut scope) = (RArray::new(), 0, None);
    while let Some(matched_from) = searcher.forward(vm, from)? {
        let captures = searcher.captures();
        let item = if captures.count() == 1 { captures.text(0)?.into() } else { captures.to_array(1)?.value() };
        if block.is_given() {
            searcher.publish_in(vm, &mut scope)?;
            block.call(vm, &[item])?;
            check_same_length(string, searcher.subject())?;
        } else {
            items.builder().push(item)?;
        }
        from = searcher.resume_position(matched_from);
    }
    searcher.publish(vm)?;
    Ok(if block.is_given() { string.value() } else { items.value() })
}

#[method(String)]
fn partition(vm: &mut Vm, string: RString, pattern: Needle) -> Result<RArray> {
    let mut searcher = Searcher::for_needle(vm, pattern, string)?;
    let found = searcher.forward(vm, 0)?.map(|_| searcher.span());
    three_parts(vm, &searcher, pattern, found, string.len())
}

#[method(String)]
fn rpartition(vm: &mut Vm, string: RString, pattern: Needle) -> Result<RArray> {
    let mut searcher = Searcher::for_needle(vm, pattern, string)?;
    let found = searcher.backward(vm, string.len())?.map(|_| searcher.span());
    three_parts(vm, &searcher, pattern, found, 0)
}

/// What comes before, in and after `found`; without a match, the string is cut at `otherwise`.
fn three_parts(
    vm: &mut Vm,
    searcher: &Searcher,
    pattern: Needle,
    found: Option<(usize, usize)>,
    otherwise: usize,
) -> Result<RArray> {
    let (string, (start, end)) = (searcher.subject(), found.unwrap_or((otherwise, otherwise)));
    let middle = match pattern {
        Needle::Text(text) if found.is_some() => text.dup(),
        _ => string.byte_slice(start, end - start)?,
    };
    if let Needle::Regexp(_) = pattern {
        searcher.publish(vm)?;
    }
    let parts = [string.byte_slice(0, start)?, middle, string.byte_slice(end, string.len() - end)?];
    Ok(RArray::from_slice(&parts.map(RString::value)))
}
