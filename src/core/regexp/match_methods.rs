//! The methods of MatchData.

use balas_regexp::Name;
use balas_vm::call::string_or_description;
use balas_vm::object::hash::{hash_bytes, hash_word};
use balas_vm::prelude::*;

use super::methods::{regexp_hash, same_regexp};
use super::{Captures, RMatch};
use crate::string::char_index;

#[method(MatchData, private)]
fn initialize_copy(vm: &mut Vm, found: RMatch, original: Value) -> Result<RMatch> {
    if found.value() != original {
        found.check_frozen(vm)?;
        let original = original.cast::<RMatch>().filter(|original| original.class() == found.class());
        found.copy_from(original.ok_or_else(|| err!(TypeError, "initialize_copy should take same class object"))?)?;
    }
    Ok(found)
}

#[method(MatchData)]
fn regexp(vm: &mut Vm, found: RMatch) -> Result<super::RRegexp> {
    found.regexp(vm)
}

#[method(MatchData)]
fn string(found: RMatch) -> Result<RString> {
    Ok(found.captures()?.subject)
}

#[method(MatchData, "size", "length")]
fn size(found: RMatch) -> Result<usize> {
    Ok(found.captures()?.count())
}

#[method(MatchData)]
fn to_s(found: RMatch) -> Result<RString> {
    Ok(found.captures()?.text(0)?.unwrap_or_else(|| RString::binary("")))
}

#[method(MatchData)]
fn pre_match(found: RMatch) -> Result<Option<RString>> {
    found.captures().and_then(|captures| captures.slice(captures.before()))
}

#[method(MatchData)]
fn post_match(found: RMatch) -> Result<Option<RString>> {
    found.captures().and_then(|captures| captures.slice(captures.after()))
}

#[method(MatchData)]
fn to_a(found: RMatch) -> Result<RArray> {
    found.captures()?.to_array(0)
}

#[method(MatchData, "captures", "deconstruct")]
fn captures(found: RMatch) -> Result<RArray> {
    found.captures()?.to_array(1)
}

#[method(MatchData, "[]")]
fn at(vm: &mut Vm, found: RMatch, key: Value, length: Option<Value>) -> Result<Value> {
    let captures = found.captures()?;
    let length = length.and_then(Value::non_nil);
    if length.is_none() && (key.is_fixnum() || key.is::<Symbol>() || key.is::<RString>()) {
        return captures.text_of(vm, key).map(Value::from);
    }
    let all = captures.to_array(0)?;
    let span = match (length, key.cast::<RRange>()) {
        (None, Some(range)) => range.span(vm, all.len())?,
        (None, None) => return Ok(all.at(key.to(vm)?)),
        (Some(length), _) => {
            let (start, length, len) = (key.to::<i64>(vm)?, length.to::<i64>(vm)?, all.len() as i64);
            let start = if start < 0 { start + len } else { start };
            ((0..=len).contains(&start) && length >= 0).then(|| (start as usize, length.min(len - start) as usize))
        }
    };
    Ok(span.map(|(start, len)| all.subsequence(start, len)).into())
}

#[method(MatchData)]
fn values_at(vm: &mut Vm, found: RMatch, keys: &[Value]) -> Result<RArray> {
    let (captures, values) = (found.captures()?, RArray::new().builder());
    for &key in keys {
        let Some(range) = key.cast::<RRange>() else {
            values.push(captures.text_of(vm, key)?)?;
            continue;
        };
        let Some((start, len)) = range.unclamped_span(vm, captures.count())? else {
            raise!(RangeError, "{} out of range", vm.inspect(key)?);
        };
        values.reserve(len)?;
        (start..start + len).try_for_each(|group| values.push(captures.text(group)?))?;
    }
    Ok(values.array())
}

/// The byte offsets of the group that `key` names, which must exist.
fn byte_span(vm: &mut Vm, found: RMatch, key: Value) -> Result<Option<(usize, usize)>> {
    let captures = found.captures()?;
    match captures.index_of(vm, key)? {
        index if (0..captures.count() as i64).contains(&index) => Ok(captures.span(index as usize)),
        index => raise!(IndexError, "index {index} out of matches"),
    }
}

/// The character offsets of the group that `key` names, which must exist.
fn char_span(vm: &mut Vm, found: RMatch, key: Value) -> Result<Option<(usize, usize)>> {
    let subject = found.captures()?.subject;
    Ok(byte_span(vm, found, key)?.map(|(start, end)| (char_index(subject, start), char_index(subject, end))))
}

#[method(MatchData)]
fn byteoffset(vm: &mut Vm, found: RMatch, key: Value) -> Result<(Option<usize>, Option<usize>)> {
    Ok(byte_span(vm, found, key)?.unzip())
}

#[method(MatchData)]
fn bytebegin(vm: &mut Vm, found: RMatch, key: Value) -> Result<Option<usize>> {
    Ok(byte_span(vm, found, key)?.map(|(start, _)| start))
}

#[method(MatchData)]
fn byteend(vm: &mut Vm, found: RMatch, key: Value) -> Result<Option<usize>> {
    Ok(byte_span(vm, found, key)?.map(|(_, end)| end))
}

#[method(MatchData)]
fn offset(vm: &mut Vm, found: RMatch, key: Value) -> Result<(Option<usize>, Option<usize>)> {
    Ok(char_span(vm, found, key)?.unzip())
}

#[method(MatchData)]
fn begin(vm: &mut Vm, found: RMatch, key: Value) -> Result<Option<usize>> {
    let subject = found.captures()?.subject;
    Ok(bytebegin(vm, found, key)?.map(|start| char_index(subject, start)))
}

#[method(MatchData)]
fn end(vm: &mut Vm, found: RMatch, key: Value) -> Result<Option<usize>> {
    let subject = found.captures()?.subject;
    Ok(byteend(vm, found, key)?.map(|end| char_index(subject, end)))
}

#[method(MatchData, "match")]
fn group_text(vm: &mut Vm, found: RMatch, key: Value) -> Result<Option<RString>> {
    let captures = found.captures()?;
    captures.slice(byte_span(vm, found, key)?)
}

#[method(MatchData)]
fn match_length(vm: &mut Vm, found: RMatch, key: Value) -> Result<Option<usize>> {
    Ok(char_span(vm, found, key)?.map(|(start, end)| end - start))
}

/// The names of the groups, and their encoding.
fn group_names<'a>(captures: Captures) -> Result<(&'a [Name], Encoding)> {
    match captures.regexp {
        Some(regexp) => Ok((regexp.regex()?.names(), regexp.encoding())),
        None => Ok((&[], Encoding::US_ASCII)),
    }
}

#[method(MatchData)]
fn names(found: RMatch) -> Result<RArray> {
    found.captures()?.regexp.map_or(Ok(RArray::new()), super::methods::names)
}

fn named_texts(vm: &mut Vm, captures: Captures, symbolize: bool) -> Result<RHash> {
    let (hash, (names, encoding)) = (RHash::new(), group_names(captures)?);
    for Name { name, groups } in names {
        let key =
            if symbolize { Symbol::new(name, encoding).value() } else { RString::interned(name, encoding).value() };
        hash.insert(vm, key, captures.slice(captures.pick(groups).and_then(|group| captures.span(group)))?.into())?;
    }
    Ok(hash)
}

#[method(MatchData)]
fn named_captures(vm: &mut Vm, found: RMatch, keywords: Keywords) -> Result<RHash> {
    let [symbolize] = keywords.only(vm, [id!("symbolize_names")])?;
    named_texts(vm, found.captures()?, symbolize.is_some_and(Value::is_truthy))
}

#[method(MatchData)]
fn deconstruct_keys(vm: &mut Vm, found: RMatch, keys: Value) -> Result<RHash> {
    let captures = found.captures()?;
    if keys.is_nil() {
        return named_texts(vm, captures, true);
    }
    let keys = keys.cast::<RArray>().ok_or_else(|| balas_vm::error::wrong_type(keys, "Array"))?;
    let hash = RHash::new();
    if keys.len() > group_names(captures)?.0.len() {
        return Ok(hash);
    }
    for key in keys.iter() {
        let name = key.cast::<Symbol>().ok_or_else(|| balas_vm::error::wrong_type(key, "Symbol"))?;
        let Some(group) = captures.find_named(name.bytes()) else { break };
        hash.insert(vm, key, captures.text(group)?.into())?;
    }
    Ok(hash)
}

#[method(MatchData)]
fn inspect(vm: &mut Vm, found: RMatch) -> Result<RString> {
    let Ok(captures) = found.captures() else { return Ok(string_or_description(Value::NIL, found.value())) };
    let out = RString::utf8(format!("#<{}", found.class())).builder();
    if captures.regexp.is_none() {
        out.append(b": ")?;
        out.concat(to_s(found)?)?;
    }
    let (names, _) = group_names(captures)?;
    for group in (0..captures.count()).filter(|_| captures.regexp.is_some()) {
        match names.iter().find(|name| name.groups.contains(&(group as u32))) {
            Some(name) => out.append(&[b" ", &*name.name, b":"].concat())?,
            None if group > 0 => out.append(format!(" {group}:").as_bytes())?,
            None => out.append(b" ")?,
        }
        out.concat(vm.inspect(captures.text(group)?)?)?;
    }
    out.append(b">")?;
    Ok(out.string())
}

#[method(MatchData, "==", "eql?")]
fn equals(vm: &mut Vm, found: RMatch, other: Value) -> Result<bool> {
    let Some(other) = other.cast::<RMatch>() else { return Ok(false) };
    let (Ok(mine), Ok(theirs)) = (found.captures(), other.captures()) else { return Ok(found == other) };
    Ok(mine.subject.equals(theirs.subject)
        && same_regexp(found.regexp(vm)?, other.regexp(vm)?.value())?
        && (0..mine.count()).all(|group| mine.span(group) == theirs.span(group)))
}

#[method(MatchData)]
fn hash(vm: &mut Vm, found: RMatch) -> Result<Value> {
    let captures = found.captures()?;
    let seed = hash_bytes(captures.subject.bytes()) ^ regexp_hash(found.regexp(vm)?)? as u64;
    let offsets = (0..captures.count()).filter_map(|group| captures.span(group)).flat_map(<[usize; 2]>::from);
    Ok(Value::fixnum(offsets.fold(seed, |hash, offset| hash_word(hash ^ offset as u64)) as i64 >> 1))
}
