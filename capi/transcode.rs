//! `rb_econv_t`: converting text between encodings, piece by piece.

use balas_core::encoding as registry;
use balas_core::encoding::converter::options_from_flags;
use balas_core::encoding::transcode::{self, ConversionOptions, conversion_error};
use balas_encoding::transcode::{
    Converter, Decorator, ErrorKind, Flags, Outcome, ascii_compatible_counterpart, search_path,
};

use crate::prelude::*;
use crate::string::class_of;

/// `rb_econv_result_t`.
type ConversionResult = c_int;

pub(crate) const REPLACE_INVALID: c_int = 0x02;
pub(crate) const REPLACE_UNDEFINED: c_int = 0x20;
const UNDEFINED_AS_REFERENCE: c_int = 0x30;
const UNDEFINED_MASK: c_int = 0xf0;
const DECORATOR_BITS: std::ops::Range<u32> = 8..21;
const PARTIAL_INPUT: c_int = 0x2_0000;
const AFTER_OUTPUT: c_int = 0x4_0000;

/// The options of `flags`, with the replacement and fallback of a Hash that `rb_econv_prepare_options` made.
pub(crate) fn options(vm: &mut Vm, flags: c_int, prepared: Value) -> Result<ConversionOptions> {
    Ok(ConversionOptions { options: options_from_flags(flags), ..ConversionOptions::parse(vm, prepared.cast())? })
}

/// Two empty names ask only for decorators. The outer `None` is an unknown name.
fn encodings(from: Text, to: Text) -> Option<Option<(Encoding, Encoding)>> {
    if from.bytes().is_empty() && to.bytes().is_empty() {
        Some(None)
    } else {
        registry::named(from.bytes()).zip(registry::named(to.bytes())).map(Some)
    }
}

/// Adds the flags that a Hash of `encode`'s options stands for, and stores what flags cannot say, or nil.
#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_prepare_options(hash: Value, prepared: Out<Value>, flags: c_int) -> c_int {
    let (flags, rest) = prepare_options(hash, flags);
    prepared.set(rest);
    flags
}

pub(crate) fn prepare_options(hash: Value, flags: c_int) -> (c_int, Value) {
    from_c(|vm| {
        let (parsed, rest) = (ConversionOptions::parse(vm, hash.cast())?, RHash::new());
        for (key, value) in
            [(sym!("replace"), parsed.replacement.map(RString::value)), (sym!("fallback"), parsed.fallback)]
        {
            value.map_or(Ok(()), |value| rest.insert_immediate(key, value))?;
        }
        Ok((flags | flags_of(&parsed.options), (!rest.is_empty()).then(|| rest.freeze()).into()))
    })
}

pub(crate) fn flags_of(wanted: &balas_encoding::transcode::Options) -> c_int {
    let usual = balas_encoding::transcode::Options::default();
    if wanted.decorators.is_empty() && !wanted.replace_invalid && wanted.undefined == usual.undefined {
        return 0;
    }
    let is_wanted = |bits: &c_int| {
        let single = options_from_flags(*bits);
        (single.replace_invalid && wanted.replace_invalid)
            || (bits & UNDEFINED_MASK != 0 && single.undefined == wanted.undefined)
            || single.decorators.iter().any(|decorator| wanted.decorators.contains(decorator))
    };
    [REPLACE_INVALID, REPLACE_UNDEFINED, UNDEFINED_AS_REFERENCE]
        .into_iter()
        .chain(DECORATOR_BITS.map(|bit| 1 << bit))
        .filter(is_wanted)
        .fold(0, |flags, bits| flags | bits)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_prepare_opts(hash: Value, prepared: Out<Value>) -> c_int {
    rb_econv_prepare_options(hash, prepared, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_encode(string: RString, to: Value, flags: c_int, prepared: Value) -> RString {
    from_c(|vm| {
        let how = options(vm, flags, prepared)?;
        match registry::try_find(vm, to)? {
            Ok(to) => Ok(transcode::convert(vm, string, string.encoding(), to, &how)?.with_class(class_of(string))),
            Err(name) => Err(how.not_found(string.encoding().name(), &name.to_string())),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_has_convpath_p(from: Text, to: Text) -> c_int {
    encodings(from, to).and_then(|pair| search_path(pair, &[])).is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_asciicompat_encoding(name: Text) -> *const c_char {
    registry::named(name.bytes())
        .and_then(ascii_compatible_counterpart)
        .map_or(std::ptr::null(), |encoding| encoding.c_name().as_ptr())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_open(from: Text, to: Text, flags: c_int) -> Option<Box<Converter>> {
    rb_econv_open_opts(from, to, flags, Value::NIL)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_open_opts(from: Text, to: Text, flags: c_int, prepared: Value) -> Option<Box<Converter>> {
    from_c(|vm| options(vm, flags, prepared)).open(encodings(from, to)?).ok().map(Box::new)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_open_exc(from: Text, to: Text, flags: c_int) -> Value {
    from_c(|vm| options(vm, flags, Value::NIL)).not_found(&from.lossy(), &to.lossy()).value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_close(converter: Option<Box<Converter>>) {
    drop(converter)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_convert(
    converter: &mut Converter,
    source: Out<Chars<u8>>,
    source_end: Chars<u8>,
    destination: Out<Out<u8>>,
    destination_end: *mut u8,
    flags: c_int,
) -> ConversionResult {
    let (start, room) = (source.get().unwrap_or(source_end), destination.get().unwrap_or(Out::NONE));
    let (mut input, mut output) = (start.until(source_end), Vec::new());
    let limit = (destination_end as usize).saturating_sub(room.as_ptr() as usize);
    let outcome = converter.convert(&mut input, &mut output, Some(limit), step_flags(flags));
    source.set(start.skip(start.until(source_end).len() - input.len()));
    destination.set(room.item(room.fill(output)));
    match outcome {
        Outcome::Error(ErrorKind::InvalidByteSequence) => 0,
        Outcome::Error(ErrorKind::UndefinedConversion) => 1,
        Outcome::DestinationBufferFull => 2,
        Outcome::SourceBufferEmpty => 3,
        Outcome::Finished => 4,
        Outcome::AfterOutput => 5,
        Outcome::Error(ErrorKind::IncompleteInput) => 6,
    }
}

fn step_flags(flags: c_int) -> Flags {
    Flags { partial_input: flags & PARTIAL_INPUT != 0, after_output: flags & AFTER_OUTPUT != 0 }
}

fn last_error(converter: &Converter) -> Option<Error> {
    converter.last_error().map(|error| conversion_error(converter, error))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_make_exception(converter: &mut Converter) -> Value {
    last_error(converter).map(Error::value).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_check_error(converter: &mut Converter) {
    from_c(|_| last_error(converter).map_or(Ok(()), Err))
}

fn append(converter: &mut Converter, mut input: &[u8], destination: Value, flags: c_int) -> RString {
    from_c(|vm| {
        let (destination, mut output) = (destination.cast().unwrap_or_else(|| RString::binary("")), Vec::new());
        converter.convert(&mut input, &mut output, None, step_flags(flags));
        destination.modify(vm)?.append(&output)?;
        last_error(converter).map_or(Ok(destination), Err)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_append(
    converter: &mut Converter,
    bytes: Chars<c_char>,
    length: c_long,
    destination: Value,
    flags: c_int,
) -> RString {
    append(converter, bytes.first(length), destination, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_str_append(
    converter: &mut Converter,
    source: RString,
    destination: Value,
    flags: c_int,
) -> RString {
    append(converter, source.bytes(), destination, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_str_convert(converter: &mut Converter, source: RString, flags: c_int) -> RString {
    append(converter, source.bytes(), Value::NIL, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_substr_append(
    converter: &mut Converter,
    source: RString,
    start: c_long,
    length: c_long,
    destination: Value,
    flags: c_int,
) -> RString {
    append(converter, crate::string::rb_str_subseq(source, start, length).bytes(), destination, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_substr_convert(
    converter: &mut Converter,
    source: RString,
    start: c_long,
    length: c_long,
    flags: c_int,
) -> RString {
    rb_econv_substr_append(converter, source, start, length, Value::NIL, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_set_replacement(
    converter: &mut Converter,
    bytes: Chars<u8>,
    length: usize,
    encoding: Text,
) -> c_int {
    let encoding = registry::named(encoding.bytes());
    zero_or_minus_one(encoding.is_some_and(|encoding| converter.set_replacement(bytes.first(length), encoding)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_insert_output(
    converter: &mut Converter,
    bytes: Chars<u8>,
    length: usize,
    encoding: Text,
) -> c_int {
    let encoding = registry::named(encoding.bytes());
    zero_or_minus_one(encoding.is_some_and(|encoding| converter.insert_output(bytes.first(length), encoding)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_encoding_to_insert_output(converter: &mut Converter) -> *const c_char {
    converter.insertion_encoding().map_or(c"", Encoding::c_name).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_putbackable(converter: &mut Converter) -> c_int {
    converter.putbackable() as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_putback(converter: &mut Converter, out: Out<u8>, count: c_int) {
    out.fill(converter.putback(count.max(0) as usize));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_binmode(converter: &mut Converter) {
    converter.remove_newline_decorators()
}

fn decorate(converter: &mut Converter, name: Text, at_end: bool) -> c_int {
    zero_or_minus_one(Decorator::find(name.bytes()).is_some_and(|decorator| converter.decorate(decorator, at_end)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_decorate_at_first(converter: &mut Converter, name: Text) -> c_int {
    decorate(converter, name, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_econv_decorate_at_last(converter: &mut Converter, name: Text) -> c_int {
    decorate(converter, name, true)
}
