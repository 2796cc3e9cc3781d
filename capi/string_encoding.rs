//! The encoding of an object, and Strings made in one or converted to one.

use balas_core::encoding as registry;
use balas_core::encoding::transcode::{self, ConversionOptions};
use balas_vm::object::string::{CODE_RANGE_SHIFT, ENCODING, ENCODING_SHIFT, incompatible_encodings};

use crate::encoding::{at_index, index_of};
use crate::prelude::*;
use crate::string::{self, from_literal, from_text};
use crate::transcode::{REPLACE_INVALID, REPLACE_UNDEFINED};

fn encoding_of(value: Value) -> Option<Encoding> {
    match value.value_type() {
        Type::File => {
            let internal = send(value, id!("internal_encoding"), &[]).non_nil();
            registry::from_object(internal.unwrap_or_else(|| send(value, id!("external_encoding"), &[])))
        }
        _ => registry::of(value),
    }
}

fn associate(vm: &mut Vm, value: Value, encoding: Encoding) -> Result<()> {
    value.check_frozen(vm)?;
    match value.cast::<RString>() {
        Some(string) if string.encoding() == encoding => {}
        Some(string) => string.builder().set_encoding(encoding)?,
        None if value.has_type(Type::Regexp) => {
            value.set_flag(ENCODING, false);
            value.set_flag(u64::from(encoding.index()) << ENCODING_SHIFT, true);
        }
        None => raise!(ArgumentError, "cannot set encoding on non-encoding capable object"),
    }
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_get(value: Value) -> OptionalEncoding {
    encoding_of(value).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_get_index(value: Value) -> c_int {
    index_of(encoding_of(value))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_capable(value: Value) -> c_int {
    (value.has_type(Type::File) || registry::of(value).is_some()).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_encoding(value: Value) -> Value {
    from_c(|_| encoding_of(value).map(registry::object).ok_or_else(|| err!(TypeError, "unknown encoding")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_associate(value: Value, encoding: OptionalEncoding) -> Value {
    from_c(|vm| associate(vm, value, encoding.or_binary()));
    value
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_associate_index(value: Value, index: c_int) -> Value {
    let encoding =
        from_c(|_| at_index(index).ok_or_else(|| err!(EncodingError, "encoding index out of bound: {index}")));
    rb_enc_associate(value, Some(encoding).into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_set_index(value: Value, index: c_int) {
    rb_enc_associate_index(value, index);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_copy(to: Value, from: Value) {
    rb_enc_associate_index(to, rb_enc_get_index(from));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_compatible(first: Value, second: Value) -> OptionalEncoding {
    registry::compatible(first, second).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_check(first: Value, second: Value) -> CEncoding {
    let incompatible = || incompatible_encodings(rb_enc_get(first).or_binary(), rb_enc_get(second).or_binary());
    from_c(|_| registry::compatible(first, second).ok_or_else(incompatible)).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_must_asciicompat(string: Value) {
    from_c(|_| match registry::of(string) {
        Some(encoding) => balas_core::encoding::require_ascii_compatible(encoding),
        None => raise!(TypeError, "not encoding capable object"),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_str_coderange(string: RString) -> c_int {
    (string.code_range() as c_int) << CODE_RANGE_SHIFT
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_str_asciionly_p(string: RString) -> c_int {
    string.is_ascii_only().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_str_new(bytes: Chars<c_char>, length: c_long, encoding: OptionalEncoding) -> RString {
    from_c(|_| string::new(bytes, length, encoding.or_binary()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_str_new_static(bytes: Chars<c_char>, length: c_long, encoding: OptionalEncoding) -> RString {
    from_literal(bytes, length, encoding.or_binary())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_str_new_cstr(text: Text, encoding: OptionalEncoding) -> RString {
    if encoding.or_binary().min_len() > 1 {
        fail(|_| Ok(err!(ArgumentError, "wchar encoding given")));
    }
    from_text(text, encoding.or_binary())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_interned_str(bytes: Chars<c_char>, length: c_long, encoding: OptionalEncoding) -> RString {
    RString::interned(bytes.first(length), encoding.or_binary())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_interned_str_cstr(text: Text, encoding: OptionalEncoding) -> RString {
    RString::interned(text.bytes(), encoding.or_binary())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_uint_chr(code: c_uint, encoding: CEncoding) -> Value {
    forward(&classes::Integer, id!("chr"), code, &[registry::object(encoding.get())])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_str_buf_cat(
    string: RString,
    bytes: Chars<c_char>,
    length: c_long,
    encoding: OptionalEncoding,
) -> RString {
    from_c(|vm| {
        let bytes = bytes.first(string::size(length)?);
        match encoding.or_binary() {
            encoding if encoding == string.encoding() => string.modify(vm)?.append(bytes),
            encoding => string.modify(vm)?.concat(RString::try_new(bytes, encoding)?),
        }
    });
    string
}

/// The string in `to`, or itself if it cannot be converted.
fn convert(vm: &mut Vm, string: RString, from: Encoding, to: Encoding, how: &ConversionOptions) -> RString {
    if from == to {
        return string;
    }
    if to == Encoding::BINARY || (from.is_ascii_compatible() && to.is_ascii_compatible() && string.is_ascii_only()) {
        return if string.encoding() == to {
            string
        } else {
            RString::new(string.bytes(), to).with_class(string::class_of(string))
        };
    }
    transcode::convert(vm, RString::new(string.bytes(), from), from, to, how).unwrap_or(string)
}

pub(crate) fn convert_lossily(string: RString, to: Encoding) -> RString {
    rb_str_conv_enc_opts(string, None.into(), Some(to).into(), REPLACE_INVALID | REPLACE_UNDEFINED, Value::NIL)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_conv_enc(string: RString, from: OptionalEncoding, to: OptionalEncoding) -> RString {
    rb_str_conv_enc_opts(string, from, to, 0, Value::NIL)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_conv_enc_opts(
    string: RString,
    from: OptionalEncoding,
    to: OptionalEncoding,
    flags: c_int,
    prepared: Value,
) -> RString {
    let (from, Some(to)) = (from.get().unwrap_or(string.encoding()), to.get()) else { return string };
    from_c(|vm| crate::transcode::options(vm, flags, prepared).map(|how| convert(vm, string, from, to, &how)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_export_to_enc(string: RString, encoding: OptionalEncoding) -> RString {
    rb_str_conv_enc(string, None.into(), encoding)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_export(string: RString) -> RString {
    rb_str_export_to_enc(string, Some(registry::default_external()).into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_export_locale(string: RString) -> RString {
    rb_str_export_to_enc(string, Some(registry::locale()).into())
}

/// Text from outside the process, converted to the default internal encoding if there is one.
fn external(string: RString) -> RString {
    match string.encoding() {
        Encoding::US_ASCII if !string.is_ascii_only() => RString::binary(string.bytes()),
        Encoding::BINARY => string,
        _ => rb_str_export_to_enc(string, registry::default_internal().into()),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_external_str_new_with_enc(
    bytes: Chars<c_char>,
    length: c_long,
    encoding: OptionalEncoding,
) -> RString {
    external(rb_enc_str_new(bytes, length, encoding))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_external_str_new(bytes: Chars<c_char>, length: c_long) -> RString {
    rb_external_str_new_with_enc(bytes, length, Some(registry::default_external()).into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_external_str_new_cstr(text: Text) -> RString {
    external(from_text(text, registry::default_external()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_filesystem_str_new(bytes: Chars<c_char>, length: c_long) -> RString {
    rb_external_str_new(bytes, length)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_filesystem_str_new_cstr(text: Text) -> RString {
    rb_external_str_new_cstr(text)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_locale_str_new(bytes: Chars<c_char>, length: c_long) -> RString {
    rb_external_str_new_with_enc(bytes, length, Some(registry::locale()).into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_locale_str_new_cstr(text: Text) -> RString {
    external(from_text(text, registry::locale()))
}

/// Scans on from a code range that `range` holds for the bytes before, and returns how many bytes were whole characters.
#[unsafe(no_mangle)]
pub extern "C" fn rb_str_coderange_scan_restartable(
    start: Chars<c_char>,
    end: Chars<c_char>,
    encoding: CEncoding,
    range: &mut c_int,
) -> c_long {
    let (bytes, encoding, bits) =
        (start.until(end), encoding.get(), |range: CodeRange| (range as c_int) << CODE_RANGE_SHIFT);
    if *range == bits(CodeRange::Broken) {
        return bytes.len() as c_long;
    }
    let valid = encoding.valid_prefix_len(bytes);
    *range = match encoding.scan(bytes) {
        CodeRange::Broken if encoding.precise_len(&bytes[valid..]) != balas_encoding::CharLen::Invalid => {
            bits(CodeRange::Unknown)
        }
        CodeRange::SevenBit if *range == bits(CodeRange::Valid) => *range,
        found => bits(found),
    };
    valid as c_long
}
