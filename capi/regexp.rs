//! Regexp and MatchData.

use balas_core::regexp::{self, Captures, Pattern, RMatch, RRegexp, Searcher};

use crate::onig::{self, CRegex, ReadOnlyRegion, Region};
use crate::prelude::*;

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_alloc() -> Value {
    RRegexp::uninitialized(classes::Regexp.get()).value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_init_str(regexp: Value, source: RString, options: c_int) -> Value {
    from_c(|vm| regexp.to::<RRegexp>(vm)?.initialize(vm, source, options as u32).map(|()| regexp))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_new_str(source: RString, options: c_int) -> Value {
    value_from_c(|vm| RRegexp::new(vm, source, options as u32))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_new(source: Chars<c_char>, length: c_long, options: c_int) -> Value {
    rb_reg_new_str(RString::binary(source.first(length)), options)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_reg_new(source: Chars<c_char>, length: c_long, encoding: CEncoding, options: c_int) -> Value {
    rb_reg_new_str(RString::new(source.first(length), encoding.get()), options)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_regcomp(source: RString) -> Value {
    rb_reg_new_str(source, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_options(regexp: Value) -> c_int {
    from_c(|vm| Ok(regexp.to::<RRegexp>(vm)?.options()? as c_int))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_quote(text: RString) -> Value {
    regexp::quote(text).value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_match(regexp: Value, subject: Value) -> Value {
    value_from_c(|vm| regexp.to(vm).and_then(|regexp| regexp::match_position(vm, regexp, subject)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_match2(regexp: Value) -> Value {
    value_from_c(|vm| regexp.to(vm).and_then(|regexp| regexp::match_last_line(vm, regexp)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_search(regexp: Value, subject: RString, from: c_long, backward: c_int) -> c_long {
    from_c(|vm| {
        let Some(from) = usize::try_from(from).ok().filter(|&from| from <= subject.len()) else {
            regexp::set_last_match(vm, None);
            return Ok(-1);
        };
        let mut searcher = regexp.to(vm).and_then(|regexp| Searcher::new(vm, regexp, subject))?;
        let found = if backward != 0 { searcher.backward(vm, from)? } else { searcher.forward(vm, from)? };
        searcher.publish(vm)?;
        Ok(found.map_or(-1, |at| at as c_long))
    })
}

/// Moves a position inside a character to its edge in the direction of the search.
#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_adjust_startpos(regexp: Value, subject: RString, from: c_long, backward: c_int) -> c_long {
    let (bytes, encoding) = (subject.bytes(), subject.encoding());
    rb_reg_prepare_re(regexp, subject);
    let Some(at) = usize::try_from(from).ok().filter(|&at| at < bytes.len()) else { return from };
    let head = encoding.char_head(bytes, at);
    (if head == at || backward != 0 { head } else { head + encoding.char_len(&bytes[head..]) }) as c_long
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_prepare_re(regexp: Value, subject: RString) -> CRegex {
    from_c(|vm| regexp.to::<RRegexp>(vm)?.pattern().and_then(|pattern| Pattern::for_subject(vm, pattern, subject)))
        .into()
}

/// Calls `run`, which is to call `onig_match` or `onig_search`, with the form of `regexp` that fits `subject`.
#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_onig_match(
    regexp: Value,
    subject: RString,
    run: extern "C" fn(CRegex, Value, Region, *mut c_void) -> isize,
    argument: *mut c_void,
    region: Region,
) -> isize {
    from_c(|vm| {
        let regexp: RRegexp = regexp.to(vm)?;
        let regex = Pattern::for_subject(vm, regexp.pattern()?, subject)?.into();
        onig::with_known_subject(regexp, subject, || run.run(vm, (regex, subject.value(), region, argument)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_region_copy(to: Region, from: ReadOnlyRegion) -> c_int {
    to.copy(from)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_regsub(template: RString, subject: RString, region: Region, regexp: Value) -> Value {
    value_from_c(|_| regexp::expand_template(template, region.captures(subject, regexp.cast())))
}

/// A MatchData is never reused for another match, so there is nothing to prevent.
#[unsafe(no_mangle)]
pub extern "C" fn rb_match_busy(_found: Value) {}

/// What `pick` makes of a MatchData; nil for nil.
fn from_match<T: Into<Value>>(found: Value, pick: impl FnOnce(Captures) -> T) -> Value {
    value_from_c(|vm| found.non_nil().map(|found| found.to::<RMatch>(vm)?.captures().map(pick)).transpose())
}

fn part_of(found: Value, pick: impl FnOnce(Captures) -> Option<(usize, usize)>) -> Value {
    from_match(found, |captures| from_c(|_| captures.slice(pick(captures))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_nth_match(index: c_int, found: Value) -> Value {
    part_of(found, |captures| captures.span(captures.group_at(index.into())?))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_nth_defined(index: c_int, found: Value) -> Value {
    from_match(found, |captures| captures.group_at(index.into()).map(|group| captures.span(group).is_some()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_last_match(found: Value) -> Value {
    rb_reg_nth_match(0, found)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_match_pre(found: Value) -> Value {
    part_of(found, |captures| captures.before())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_match_post(found: Value) -> Value {
    part_of(found, |captures| captures.after())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_match_last(found: Value) -> Value {
    part_of(found, |captures| captures.last())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_reg_backref_number(found: Value, key: Value) -> c_int {
    from_c(|vm| Ok(found.to::<RMatch>(vm)?.captures()?.index_of(vm, key)? as c_int))
}

/// Reads a letter that may follow a regexp literal: its option, and the index of its encoding or -1.
#[unsafe(no_mangle)]
pub extern "C" fn rb_char_to_option_kcode(letter: c_int, option: Out<c_int>, encoding: Out<c_int>) -> c_int {
    use balas_core::regexp::options::{EXTENDED, FIXED_ENCODING, IGNORE_CASE, MULTILINE, NO_ENCODING};
    let (bit, name) = match u8::try_from(letter).unwrap_or(0) {
        b'n' => (NO_ENCODING, "BINARY"),
        b'e' => (FIXED_ENCODING, "EUC-JP"),
        b's' => (FIXED_ENCODING, "Windows-31J"),
        b'u' => (FIXED_ENCODING, "UTF-8"),
        b'i' => (IGNORE_CASE, ""),
        b'x' => (EXTENDED, ""),
        b'm' => (MULTILINE, ""),
        _ => (0, ""),
    };
    option.set(bit as c_int);
    encoding.set(crate::encoding::index_of(Encoding::find(name.as_bytes())));
    if bit == FIXED_ENCODING { 1 } else { bit as c_int }
}
