//! Regexp's methods for construction, reflection and matching.

use std::time::Duration;

use balas_regexp::{Name, Search};
use balas_vm::object::hash::{hash_bytes, hash_word};
use balas_vm::prelude::*;

use super::search::GLOBAL_TIMEOUT;
use super::{Pattern, RRegexp, Searcher, options, run_search, set_last_match};
use crate::string::{byte_offset, char_index, char_len};

/// The Regexp of a literal without interpolation.
#[primitive]
pub(super) fn regexp_literal(vm: &mut Vm, source: RString, options: i32) -> Result<Value> {
    Ok(RRegexp::new(vm, source, options as u32)?.freeze())
}

#[method(Regexp, singleton)]
fn compile(vm: &mut Vm, class: RClass, args: Args) -> Result<Value> {
    class.new_instance(vm, &args)
}

#[method(Regexp, private)]
fn initialize(
    vm: &mut Vm,
    regexp: RRegexp,
    source: Value,
    flags: Option<Value>,
    keywords: Keywords,
) -> Result<RRegexp> {
    let [timeout] = keywords.only(vm, [id!("timeout")])?;
    let (source, options) = source_and_options(vm, source, flags)?;
    regexp.initialize(vm, source, options)?;
    regexp.cell().timeout.set(to_timeout(vm, timeout.unwrap_or_default())?);
    Ok(regexp)
}

#[method(Regexp, private)]
fn initialize_copy(vm: &mut Vm, regexp: RRegexp, original: Value) -> Result<RRegexp> {
    if regexp.value() != original {
        regexp.check_frozen(vm)?;
        let original = original.cast::<RRegexp>().filter(|original| original.class() == regexp.class());
        let original = original.ok_or_else(|| err!(TypeError, "initialize_copy should take same class object"))?;
        regexp.initialize(vm, original.source()?, original.options()?)?;
        regexp.cell().timeout.set(original.timeout());
    }
    Ok(regexp)
}

/// Reads the arguments of `Regexp.new`.
fn source_and_options(vm: &mut Vm, source: Value, flags: Option<Value>) -> Result<(RString, u32)> {
    let flags = flags.unwrap_or_default();
    if let Some(regexp) = source.cast::<RRegexp>() {
        if !flags.is_nil() {
            vm.warn("flags ignored")?;
        }
        return Ok((regexp.source()?, regexp.options()?));
    }
    let options = if flags.is_fixnum() {
        flags.to::<i32>(vm)? as u32 & options::ALL
    } else if let Some(letters) = flags.try_string(vm)? {
        let bits = letters.bytes().iter().try_fold(0, |bits, &letter| Some(bits | super::source::option_bit(letter)?));
        bits.ok_or_else(|| err!(ArgumentError, "unknown regexp option: {letters}"))?
    } else {
        if flags.is_truthy() && flags != Value::TRUE {
            let shown = vm.inspect(flags)?;
            vm.warn_verbose(&format!("expected true or false as ignorecase: {shown}"))?;
        }
        if flags.is_truthy() { options::IGNORE_CASE } else { 0 }
    };
    Ok((source.to(vm)?, options))
}

fn to_timeout(vm: &mut Vm, seconds: Value) -> Result<Option<Duration>> {
    let Some(number) = seconds.non_nil().map(|seconds| seconds.to::<f64>(vm)).transpose()? else { return Ok(None) };
    if number <= 0.0 {
        raise!(ArgumentError, "invalid timeout: {}", vm.to_s(seconds)?);
    }
    Ok(Some(Duration::from_nanos((number * 1e9) as u64)).filter(|timeout| !timeout.is_zero()))
}

fn to_seconds(timeout: Option<Duration>) -> Option<f64> {
    timeout.map(|timeout| timeout.as_nanos() as f64 / 1e9)
}

#[method(Regexp)]
fn timeout(regexp: RRegexp) -> Result<Option<f64>> {
    regexp.pattern().map(|_| to_seconds(regexp.timeout()))
}

#[method(Regexp, "timeout", singleton)]
fn global_timeout(_class: Value) -> Option<f64> {
    to_seconds(GLOBAL_TIMEOUT.get())
}

#[method(Regexp, "timeout=", singleton)]
fn set_global_timeout(vm: &mut Vm, _class: Value, seconds: Value) -> Result<Value> {
    GLOBAL_TIMEOUT.set(to_timeout(vm, seconds)?);
    Ok(seconds)
}

#[method(Regexp, "linear_time?", singleton)]
fn is_linear_time(vm: &mut Vm, _class: Value, source: Value, flags: Option<Value>, keywords: Keywords) -> Result<bool> {
    keywords.only(vm, [id!("timeout")])?;
    let (source, options) = source_and_options(vm, source, flags)?;
    Ok(Pattern::cached(source, options)?.regex.is_linear_time())
}

#[method(Regexp, singleton)]
pub(super) fn try_convert(vm: &mut Vm, _class: Value, value: Value) -> Result<Option<RRegexp>> {
    value.try_convert(vm, "Regexp", id!("to_regexp"))
}

#[method(Regexp)]
fn source(regexp: RRegexp) -> Result<RString> {
    regexp.source().map(RString::dup)
}

#[method(Regexp, "options")]
fn option_bits(regexp: RRegexp) -> Result<u32> {
    regexp.options()
}

#[method(Regexp, "casefold?")]
fn ignores_case(regexp: RRegexp) -> Result<bool> {
    Ok(regexp.options()? & options::IGNORE_CASE != 0)
}

#[method(Regexp, "fixed_encoding?")]
fn has_fixed_encoding(regexp: RRegexp) -> bool {
    regexp.is_initialized() && regexp.pattern().is_ok_and(|pattern| pattern.is_fixed())
}

#[method(Regexp)]
fn encoding(regexp: RRegexp) -> Value {
    // An extension may have changed the flags.
    crate::encoding::of(regexp.value()).map(crate::encoding::object).into()
}

#[method(Regexp)]
pub(super) fn names(regexp: RRegexp) -> Result<RArray> {
    let array = RArray::new().builder();
    regexp.regex()?.names().iter().try_for_each(|entry| array.push(RString::new(&entry.name, regexp.encoding())))?;
    Ok(array.array())
}

#[method(Regexp)]
fn named_captures(vm: &mut Vm, regexp: RRegexp) -> Result<RHash> {
    let hash = RHash::new();
    for Name { name, groups } in regexp.regex()?.names() {
        let numbers = RArray::new().builder();
        groups.iter().try_for_each(|&group| numbers.push(group))?;
        hash.insert(vm, RString::interned(name, regexp.encoding()).value(), numbers.array().value())?;
    }
    Ok(hash)
}

#[method(Regexp, "==", "eql?")]
pub(super) fn same_regexp(regexp: RRegexp, other: Value) -> Result<bool> {
    let Some(other) = other.cast::<RRegexp>().filter(|other| *other != regexp) else {
        return Ok(regexp.value() == other);
    };
    // Sources are interned together with their encoding.
    Ok(regexp.source()? == other.source()? && (regexp.options()? ^ other.options()?) & !options::NO_ENCODING == 0)
}

#[method(Regexp, "hash")]
pub(super) fn regexp_hash(regexp: RRegexp) -> Result<i64> {
    let bits = u64::from(regexp.options()? & options::SYNTAX);
    Ok(hash_word(hash_bytes(regexp.source()?.bytes()) ^ bits) as i64 >> 1)
}

/// What a Regexp matches against: nil for nothing, a Symbol's name, or a String.
#[inline]
fn to_subject(vm: &mut Vm, value: Value) -> Result<Option<RString>> {
    match value.cast::<Symbol>() {
        Some(symbol) => Ok(Some(symbol.name())),
        None => value.non_nil().map(|value| value.to(vm)).transpose(),
    }
}

/// The byte offset of character `index`, counted from the back if it is negative; `None` if that is outside.
#[inline]
fn start_offset(string: RString, index: i64) -> Option<usize> {
    match index {
        0 => Some(0),
        ..0 => byte_offset(string, char_len(string).checked_add_signed(index as isize)?),
        _ => byte_offset(string, index as usize),
    }
}

/// The character position of the first match. Sets `$~`.
#[method(Regexp, "=~")]
pub fn match_position(vm: &mut Vm, regexp: RRegexp, subject: Value) -> Result<Option<usize>> {
    let Some(subject) = to_subject(vm, subject)? else {
        set_last_match(vm, None);
        return Ok(None);
    };
    let mut searcher = Searcher::new(vm, regexp, subject)?;
    let found = searcher.forward(vm, 0)?;
    searcher.publish(vm)?;
    Ok(found.map(|at| char_index(subject, at)))
}

#[method(Regexp, "===")]
fn case_matches(vm: &mut Vm, regexp: RRegexp, value: Value) -> Result<bool> {
    let subject = if value.is::<Symbol>() { value } else { value.try_string(vm)?.into() };
    Ok(match_position(vm, regexp, subject)?.is_some())
}

#[method(Regexp, "match")]
pub(super) fn find_match(
    vm: &mut Vm,
    regexp: RRegexp,
    subject: Value,
    start: Option<Value>,
    block: Block,
) -> Result<Value> {
    let start = start.filter(|_| !subject.is_nil()).map_or(Ok(0), |start| start.to::<i64>(vm))?;
    let place = to_subject(vm, subject)?.and_then(|subject| {
        // A start past the end means the end.
        Some((subject, start_offset(subject, start).or((start > 0).then_some(subject.len()))?))
    });
    let Some((subject, from)) = place else {
        regexp.pattern()?;
        set_last_match(vm, None);
        return Ok(Value::NIL);
    };
    let mut searcher = Searcher::new(vm, regexp, subject)?;
    searcher.forward(vm, from)?;
    match searcher.publish(vm)? {
        Some(found) if block.is_given() => block.call(vm, &[found.value()]),
        found => Ok(found.into()),
    }
}

#[method(Regexp, "match?")]
pub(super) fn is_match(vm: &mut Vm, regexp: RRegexp, subject: Value, start: Option<i64>) -> Result<bool> {
    let Some(subject) = to_subject(vm, subject)? else { return Ok(false) };
    let Some(from) = start_offset(subject, start.unwrap_or(0)) else { return Ok(false) };
    let pattern = Pattern::for_subject(vm, regexp.pattern()?, subject)?;
    let search = Search::forward(subject.bytes(), subject.is_ascii_only(), from);
    Ok(run_search(vm, &pattern.payload().regex, regexp.timeout(), search, |_, _| ())?.is_some())
}
