//! `sub` and `gsub`, and the backslash escapes of their replacement strings.

use balas_vm::error::arity_error;
use balas_vm::object::string::{StringMut, incompatible_encodings};
use balas_vm::prelude::*;

use super::search::Needle;
use super::source::as_ascii;
use super::string::check_same_length;
use super::{Captures, Searcher};

#[derive(Clone, Copy)]
enum Replacement {
    /// A String without backslashes.
    Plain(RString),
    Template(RString),
    Table(RHash),
    Block(Block),
}

impl Replacement {
    #[inline]
    fn new(vm: &mut Vm, argument: Option<Value>, block: Block) -> Result<Self> {
        let Some(argument) = argument else { return Ok(Self::Block(block)) };
        if !argument.is::<RString>()
            && let Some(table) = argument.try_hash(vm)?
        {
            return Ok(Self::Table(table));
        }
        let text: RString = argument.to(vm)?;
        Ok(if text.bytes().contains(&b'\\') { Self::Template(text) } else { Self::Plain(text) })
    }
}

#[method(String)]
fn sub(vm: &mut Vm, string: RString, pattern: Value, replacement: Option<Value>, block: Block) -> Result<RString> {
    if replacement.is_none() && !block.is_given() {
        return Err(arity_error(1, 2, 2));
    }
    let replacement = Replacement::new(vm, replacement, block)?;
    Ok(substitute(vm, string, pattern, replacement, false)?.unwrap_or_else(|| string.dup()))
}

#[method(String, "sub!")]
fn sub_in_place(
    vm: &mut Vm,
    string: RString,
    pattern: Value,
    replacement: Option<Value>,
    block: Block,
) -> Result<Option<RString>> {
    if replacement.is_none() && !block.is_given() {
        return Err(arity_error(1, 2, 2));
    }
    substitute_in_place(vm, string, pattern, replacement, block, false)
}

#[method(String)]
fn gsub(vm: &mut Vm, string: RString, pattern: Value, replacement: Option<Value>, block: Block) -> Result<Value> {
    if replacement.is_none() && !block.is_given() {
        return vm.primitive(id!("enumerator"), &[string.value(), sym!("gsub"), pattern]);
    }
    let replacement = Replacement::new(vm, replacement, block)?;
    Ok(substitute(vm, string, pattern, replacement, true)?.unwrap_or_else(|| string.dup()).value())
}

#[method(String, "gsub!")]
fn gsub_in_place(
    vm: &mut Vm,
    string: RString,
    pattern: Value,
    replacement: Option<Value>,
    block: Block,
) -> Result<Value> {
    if replacement.is_none() && !block.is_given() {
        string.check_modifiable(vm)?;
        return vm.primitive(id!("enumerator"), &[string.value(), sym!("gsub!"), pattern]);
    }
    substitute_in_place(vm, string, pattern, replacement, block, true).map(Value::from)
}

fn substitute_in_place(
    vm: &mut Vm,
    string: RString,
    pattern: Value,
    replacement: Option<Value>,
    block: Block,
    is_global: bool,
) -> Result<Option<RString>> {
    string.check_modifiable(vm)?;
    let replacement = Replacement::new(vm, replacement, block)?;
    let result = substitute(vm, string, pattern, replacement, is_global)?;
    result.map(|result| string.replace(vm, result).map(|()| string)).transpose()
}

/// A new String with the first or every match replaced; `None` if nothing matches. Sets `$~`.
fn substitute(
    vm: &mut Vm,
    string: RString,
    pattern: Value,
    replacement: Replacement,
    is_global: bool,
) -> Result<Option<RString>> {
    let pattern = pattern.to::<Needle>(vm)?.checked(vm)?;
    let mut searcher = Searcher::for_needle(vm, pattern, string)?;
    let Some(mut matched_from) = searcher.forward(vm, 0)? else {
        searcher.publish(vm)?;
        return Ok(None);
    };
    searcher.detach();
    let subject = searcher.subject();
    if let (Replacement::Plain(text), (0, end), false) = (replacement, searcher.span(), is_global)
        && text.is_empty()
    {
        // Removing a prefix shares the rest.
        searcher.publish(vm)?;
        return searcher.captures().slice(Some((end, subject.len())));
    }
    let out = RString::with_capacity(subject.len() + subject.len() / 4 + 8, subject.encoding())?.builder();
    let (mut copied, mut scope) = (0, None);
    loop {
        let (start, end) = searcher.span();
        // `\K` in a look-behind can start a match inside the previous one.
        append_part(out, subject, (copied, start.max(copied)))?;
        let value = match replacement {
            Replacement::Plain(text) => out.concat(text).map(|()| None)?,
            Replacement::Template(template) => append_template(out, template, searcher.captures()).map(|()| None)?,
            Replacement::Table(table) => Some(look_up(vm, table, &searcher)?),
            Replacement::Block(block) => {
                searcher.publish_in(vm, &mut scope)?;
                Some(block.call(vm, &[subject.byte_slice(start, end - start)?.value()])?)
            }
        };
        if let Some(value) = value {
            out.concat(vm.to_s(value)?)?;
            check_same_length(string, subject)?;
        }
        copied = end;
        let next = if is_global { searcher.forward(vm, searcher.resume_position(matched_from))? } else { None };
        let Some(next) = next else { break };
        matched_from = next;
    }
    let rest = append_part(out, subject, (copied, subject.len()));
    // `sub` names the subject's encoding first, wherever the clash is.
    rest.map_err(|error| {
        if is_global || !error.is_a(classes::EncodingCompatibilityError.get()) {
            error
        } else {
            incompatible_encodings(subject.encoding(), out.string().encoding())
        }
    })?;
    searcher.publish(vm)?;
    Ok(Some(out.string()))
}

/// What `table` has for the text of the last match. Only a default can see `$~`, so only then is it set.
#[inline]
fn look_up(vm: &mut Vm, table: RHash, searcher: &Searcher) -> Result<Value> {
    let key = Value::from(searcher.captures().slice(Some(searcher.span()))?);
    match table.get(vm, key)? {
        Some(value) => Ok(value),
        None => searcher.publish(vm).and_then(|_| table.default_for(vm, key)),
    }
}

/// Appends bytes `start..end` of `source`, as `<<` would append them as a String.
#[inline]
fn append_part(out: StringMut, source: RString, (start, end): (usize, usize)) -> Result<()> {
    let bytes = &source.bytes()[start..end];
    let (mine, theirs) = (out.string().encoding(), source.encoding());
    match source.known_code_range() {
        _ if bytes.is_empty() => Ok(()),
        CodeRange::SevenBit if mine == theirs || mine.is_ascii_compatible() => {
            out.append_known(bytes, CodeRange::SevenBit)
        }
        _ if mine == theirs => out.append(bytes),
        _ => out.concat(source.byte_slice(start, end - start)?),
    }
}

/// A replacement string with its escapes, such as `\1`, filled in.
pub fn expand_template(template: RString, captures: Captures) -> Result<RString> {
    let out = RString::with_capacity(template.len(), template.encoding())?;
    append_template(out.builder(), template, captures).map(|()| out)
}

fn append_template(out: StringMut, template: RString, captures: Captures) -> Result<()> {
    let (bytes, encoding) = (template.bytes(), template.encoding());
    let is_ascii = template.is_ascii_only();
    // Takes the character at `at`, and gives it if it is ASCII.
    let take = |at: &mut usize| {
        let len = if is_ascii { usize::from(*at < bytes.len()) } else { encoding.char_len(&bytes[*at..]) };
        *at += len;
        as_ascii(&bytes[*at - len..*at], encoding)
    };
    let (mut at, mut copied) = (0, 0);
    while at < bytes.len() {
        let escape = at;
        if take(&mut at) != Some(b'\\') {
            continue;
        }
        let after_backslash = at;
        let span = match take(&mut at) {
            Some(b'0' | b'&') => captures.span(0),
            Some(digit @ b'1'..=b'9') => {
                let has_names =
                    captures.regexp.is_some_and(|regexp| regexp.regex().is_ok_and(|regex| !regex.names().is_empty()));
                captures.span(usize::from(digit - b'0')).filter(|_| !has_names)
            }
            Some(b'`') => captures.before(),
            Some(b'\'') => captures.after(),
            Some(b'+') => captures.last(),
            Some(b'k') if take(&mut { at }) == Some(b'<') => {
                take(&mut at);
                let (name_start, mut name_end) = (at, at);
                while take(&mut at) != Some(b'>') {
                    name_end = at;
                    if at == bytes.len() {
                        raise!(RuntimeError, "invalid group name reference format");
                    }
                }
                captures.span(captures.named(&bytes[name_start..name_end])?)
            }
            Some(b'\\') => {
                append_part(out, template, (copied, after_backslash))?;
                copied = at;
                continue;
            }
            _ => continue,
        };
        append_part(out, template, (copied, escape))?;
        span.map_or(Ok(()), |span| append_part(out, captures.subject, span))?;
        copied = at;
    }
    append_part(out, template, (copied, bytes.len()))
}
