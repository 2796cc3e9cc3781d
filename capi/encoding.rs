//! `rb_encoding`: the C record of each encoding, finding one, and reading characters in it.

use std::ffi::CString;
use std::sync::OnceLock;

use balas_core::encoding as registry;
use balas_encoding::{CType, CharLen};

use crate::onig::tables;
use crate::prelude::*;

type Bytes = Chars<u8>;

const DUMMY: c_int = 1 << 24;
const SURROGATES: std::ops::Range<c_uint> = 0xd800..0xe000;
const INVALID_CODE_POINT: c_int = -400;
const TOO_BIG_CODE_POINT: c_int = -401;

/// `OnigEncodingType`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct EncodingRecord {
    precise_len: extern "C" fn(Bytes, Bytes, CEncoding) -> c_int,
    name: usize,
    max_len: c_int,
    min_len: c_int,
    is_newline: extern "C" fn(Bytes, Bytes, CEncoding) -> c_int,
    decode: extern "C" fn(Bytes, Bytes, CEncoding) -> c_uint,
    encoded_len: extern "C" fn(c_uint, CEncoding) -> c_int,
    encode: extern "C" fn(c_uint, Out<u8>, CEncoding) -> c_int,
    fold: extern "C" fn(c_uint, Out<Bytes>, Bytes, Out<u8>, CEncoding) -> c_int,
    each_fold: extern "C" fn(c_uint, tables::FoldVisitor, *mut c_void, CEncoding) -> c_int,
    case_variants: extern "C" fn(c_uint, Bytes, Bytes, Out<tables::Variant>, CEncoding) -> c_int,
    property_number: extern "C" fn(CEncoding, Bytes, Bytes) -> c_int,
    is_ctype: extern "C" fn(c_uint, c_uint, CEncoding) -> c_int,
    class_ranges: extern "C" fn(c_uint, Out<c_uint>, Out<*const c_uint>, CEncoding) -> c_int,
    char_head: extern "C" fn(Bytes, Bytes, Bytes, CEncoding) -> *mut u8,
    allows_reverse: extern "C" fn(Bytes, Bytes, CEncoding) -> c_int,
    map_case: extern "C" fn(Out<c_uint>, Out<Bytes>, Bytes, Out<u8>, *mut u8, CEncoding) -> c_int,
    index: c_int,
    is_unicode: c_uint,
}

const _: () = assert!(size_of::<EncodingRecord>() == 136);

static RECORDS: [OnceLock<EncodingRecord>; Encoding::LIMIT] = [const { OnceLock::new() }; _];

fn record(encoding: Encoding) -> EncodingRecord {
    EncodingRecord {
        precise_len,
        name: encoding.c_name().as_ptr() as usize,
        max_len: encoding.max_len() as c_int,
        min_len: encoding.min_len() as c_int,
        is_newline,
        decode,
        encoded_len,
        encode,
        fold,
        each_fold: tables::each_fold,
        case_variants: tables::case_variants,
        property_number: tables::property_number,
        is_ctype,
        class_ranges: tables::class_ranges,
        char_head,
        allows_reverse: tables::allows_reverse,
        map_case: tables::map_case,
        index: c_int::from(encoding.index()) | if encoding.is_dummy() { DUMMY } else { 0 },
        is_unicode: encoding.is_unicode().into(),
    }
}

/// `rb_encoding *`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct CEncoding(&'static EncodingRecord);

impl CEncoding {
    #[inline]
    pub(crate) fn get(self) -> Encoding {
        Encoding::from_index(self.0.index as u8).unwrap_or(Encoding::BINARY)
    }

    pub(crate) fn record(self) -> EncodingRecord {
        *self.0
    }

    pub(crate) fn as_ptr(self) -> *const c_void {
        std::ptr::from_ref(self.0).cast()
    }
}

impl From<Encoding> for CEncoding {
    #[inline]
    fn from(encoding: Encoding) -> Self {
        Self(RECORDS[usize::from(encoding.index())].get_or_init(|| record(encoding)))
    }
}

/// `rb_encoding *` that may be null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct OptionalEncoding(Option<CEncoding>);

impl OptionalEncoding {
    pub(crate) fn record(self) -> Option<CEncoding> {
        self.0
    }

    #[inline]
    pub(crate) fn get(self) -> Option<Encoding> {
        self.0.map(CEncoding::get)
    }

    #[inline]
    pub(crate) fn or_binary(self) -> Encoding {
        self.get().unwrap_or(Encoding::BINARY)
    }
}

impl From<Option<Encoding>> for OptionalEncoding {
    #[inline]
    fn from(encoding: Option<Encoding>) -> Self {
        Self(encoding.map(CEncoding::from))
    }
}

pub(crate) extern "C" fn precise_len(at: Bytes, end: Bytes, encoding: CEncoding) -> c_int {
    match at.until(end) {
        [] => -2,
        bytes => match encoding.get().precise_len(bytes) {
            CharLen::Valid(length) => length as c_int,
            CharLen::Incomplete(missing) => -1 - missing as c_int,
            CharLen::Invalid => -1,
        },
    }
}

pub(crate) extern "C" fn is_newline(at: Bytes, end: Bytes, encoding: CEncoding) -> c_int {
    (at.distance_to(end) > 0 && decode(at, end, encoding) == b'\n'.into()).into()
}

/// An invalid sequence gives its first byte.
pub(crate) extern "C" fn decode(at: Bytes, end: Bytes, encoding: CEncoding) -> c_uint {
    let bytes = at.until(end);
    bytes.first().map_or(0, |&first| encoding.get().decode(bytes).map_or(first.into(), |(code, _)| code))
}

pub(crate) extern "C" fn encoded_len(code: c_uint, encoding: CEncoding) -> c_int {
    if encoding.get().is_single_byte() { 1 } else { encode(code, Out::NONE, encoding) }
}

/// Like Onigmo's, it writes some codes that are no characters: any byte, and a surrogate.
pub(crate) extern "C" fn encode(code: c_uint, out: Out<u8>, encoding: CEncoding) -> c_int {
    let (encoding, mut bytes) = (encoding.get(), [0; 8]);
    match encoding.encode(code, &mut bytes) {
        Some(length) => out.fill(bytes[..length].iter().copied()) as c_int,
        None if encoding.is_single_byte() => {
            let byte = from_c(|_| u8::try_from(code).map_err(|_| err!(RangeError, "{code} out of char range")));
            out.fill([byte]) as c_int
        }
        None if encoding.is_unicode() && SURROGATES.contains(&code) => encode_surrogate(code, out, encoding),
        None if code > char::MAX.into() => TOO_BIG_CODE_POINT,
        None => INVALID_CODE_POINT,
    }
}

fn encode_surrogate(code: c_uint, out: Out<u8>, encoding: Encoding) -> c_int {
    match encoding.min_len() {
        1 => rb_uv_to_utf8(out.cast(), code.into()),
        unit if encoding.name().ends_with("LE") => out.fill(code.to_le_bytes().into_iter().take(unit)) as c_int,
        unit => out.fill(code.to_be_bytes().into_iter().skip(size_of::<c_uint>() - unit)) as c_int,
    }
}

pub(crate) extern "C" fn fold(
    _flags: c_uint,
    cursor: Out<Bytes>,
    end: Bytes,
    out: Out<u8>,
    encoding: CEncoding,
) -> c_int {
    let Some(at) = cursor.get().filter(|at| at.distance_to(end) > 0) else { return 0 };
    cursor.set(at.skip(encoding.get().char_len(at.until(end))));
    let folded = encoding.get().fold(decode(at, end, encoding));
    folded.iter().fold(0, |length, &code| length + encode(code, out.item(length as usize), encoding).max(0))
}

pub(crate) extern "C" fn is_ctype(code: c_uint, ctype: c_uint, encoding: CEncoding) -> c_int {
    match CType::ALL.get(ctype as usize) {
        Some(&standard) => encoding.get().is_ctype(code, standard),
        None => tables::property(ctype).is_some_and(|set| set.contains(code)),
    }
    .into()
}

pub(crate) extern "C" fn char_head(start: Bytes, at: Bytes, end: Bytes, encoding: CEncoding) -> *mut u8 {
    usize::try_from(start.distance_to(at))
        .map_or(at.at(0), |offset| start.at(encoding.get().char_head(start.until(end), offset)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_precise_mbclen(at: Chars<c_char>, end: Chars<c_char>, encoding: CEncoding) -> c_int {
    precise_len(at.cast(), end.cast(), encoding)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_mbclen(at: Chars<c_char>, end: Chars<c_char>, encoding: CEncoding) -> c_int {
    match at.until(end) {
        [] => 0,
        bytes => encoding.get().char_len(bytes) as c_int,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_fast_mbclen(at: Chars<c_char>, end: Chars<c_char>, encoding: CEncoding) -> c_int {
    crate::onig::characters::onigenc_mbclen(at.cast(), end.cast(), encoding)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_codepoint_len(
    at: Chars<c_char>,
    end: Chars<c_char>,
    length: Out<c_int>,
    encoding: CEncoding,
) -> c_uint {
    let (bytes, encoding) = (at.until(end), encoding.get());
    let (code, size) = from_c(|_| match bytes {
        [] => raise!(ArgumentError, "empty string"),
        _ => encoding.decode(bytes).ok_or_else(|| err!(ArgumentError, "invalid byte sequence in {}", encoding.name())),
    });
    length.set(size as c_int);
    code
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_ascget(
    at: Chars<c_char>,
    end: Chars<c_char>,
    length: Out<c_int>,
    encoding: CEncoding,
) -> c_int {
    let decoded = Some(at.until(end)).filter(|bytes| !bytes.is_empty()).and_then(|bytes| encoding.get().decode(bytes));
    let Some((code @ ..0x80, size)) = decoded else { return -1 };
    length.set(size as c_int);
    code as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_codelen(code: c_int, encoding: CEncoding) -> c_int {
    encoded_len(code as c_uint, encoding)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_toupper(code: c_int, _encoding: CEncoding) -> c_int {
    u8::try_from(code).map_or(code, |byte| byte.to_ascii_uppercase().into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_tolower(code: c_int, _encoding: CEncoding) -> c_int {
    u8::try_from(code).map_or(code, |byte| byte.to_ascii_lowercase().into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_strlen(start: Chars<c_char>, end: Chars<c_char>, encoding: CEncoding) -> c_long {
    let (bytes, encoding) = (start.until(end), encoding.get());
    encoding.count_chars(bytes, encoding.scan(bytes)) as c_long
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_nth(
    start: Chars<c_char>,
    end: Chars<c_char>,
    index: c_long,
    encoding: CEncoding,
) -> *mut c_char {
    let bytes = start.until(end);
    start.at(encoding.get().char_offset(bytes, CodeRange::Broken, index.max(0) as usize).unwrap_or(bytes.len()))
}

/// UTF-8 as first defined, with up to six bytes.
#[unsafe(no_mangle)]
pub extern "C" fn rb_uv_to_utf8(out: Out<c_char>, code: c_ulong) -> c_int {
    let Some(trailing) =
        [0x80, 0x800, 0x1_0000, 0x20_0000, 0x400_0000, 0x8000_0000].iter().position(|&limit| code < limit)
    else {
        fail(|_| Ok(err!(RangeError, "pack(U): value out of range")))
    };
    let lead = (code >> (6 * trailing)) as u8 | if trailing == 0 { 0 } else { 0xff << (7 - trailing) };
    out.cast().fill([lead].into_iter().chain((0..trailing).rev().map(|at| 0x80 | (code >> (6 * at)) as u8 & 0x3f)))
        as c_int
}

pub(crate) fn index_of(encoding: Option<Encoding>) -> c_int {
    encoding.map_or(-1, |encoding| encoding.index().into())
}

pub(crate) fn at_index(index: c_int) -> Option<Encoding> {
    Encoding::from_index(u8::try_from(index & !DUMMY).ok()?)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_from_index(index: c_int) -> OptionalEncoding {
    at_index(index).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_to_index(encoding: OptionalEncoding) -> c_int {
    encoding.or_binary().index().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_dummy_p(encoding: CEncoding) -> c_int {
    (encoding.0.index & DUMMY != 0).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_unicode_p(encoding: CEncoding) -> c_int {
    encoding.0.is_unicode as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_find_index(name: Text) -> c_int {
    index_of(registry::named(name.bytes()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_find(name: Text) -> CEncoding {
    registry::named(name.bytes()).unwrap_or(Encoding::BINARY).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_from_encoding(encoding: OptionalEncoding) -> Value {
    encoding.get().map(registry::object).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_to_encoding(value: Value) -> CEncoding {
    from_c(|vm| registry::find(vm, value)).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_find_encoding(value: Value) -> OptionalEncoding {
    from_c(|vm| registry::try_find(vm, value)).ok().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_to_encoding_index(value: Value) -> c_int {
    index_of(registry::from_object(value).or_else(|| registry::named(from_c(|vm| value.try_string(vm))?.bytes())))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_default_internal_encoding() -> OptionalEncoding {
    registry::default_internal().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_default_external_encoding() -> CEncoding {
    registry::default_external().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_default_internal() -> Value {
    registry::default_internal().map(registry::object).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_default_external() -> Value {
    registry::object(registry::default_external())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_set_default_external(encoding: Value) {
    let encoding = from_c(|_| encoding.non_nil().ok_or_else(|| err!(ArgumentError, "default external can not be nil")));
    registry::set_default_external(rb_to_encoding(encoding).get())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_set_default_internal(encoding: Value) {
    registry::set_default_internal(encoding.non_nil().map(|encoding| rb_to_encoding(encoding).get()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_locale_charmap(_class: Value) -> RString {
    registry::charmap()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ascii8bit_encoding() -> CEncoding {
    Encoding::BINARY.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ascii8bit_encindex() -> c_int {
    Encoding::BINARY.index().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_utf8_encoding() -> CEncoding {
    Encoding::UTF_8.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_utf8_encindex() -> c_int {
    Encoding::UTF_8.index().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_usascii_encoding() -> CEncoding {
    Encoding::US_ASCII.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_usascii_encindex() -> c_int {
    Encoding::US_ASCII.index().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_locale_encoding() -> CEncoding {
    registry::locale().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_locale_encindex() -> c_int {
    registry::locale().index().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_filesystem_encoding() -> CEncoding {
    registry::default_external().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_filesystem_encindex() -> c_int {
    registry::default_external().index().into()
}

fn unused_name(name: Text) -> Result<CString> {
    match name.optional().and_then(|name| CString::new(name).ok()) {
        Some(name) if registry::named(name.to_bytes()).is_some() => {
            raise!(ArgumentError, "encoding {} is already registered", name.to_string_lossy())
        }
        Some(name) if (1..=63).contains(&name.count_bytes()) && name.to_bytes().is_ascii() => Ok(name),
        _ => raise!(ArgumentError, "invalid encoding name: {}", name.lossy()),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_dummy_encoding(name: Text) -> c_int {
    let too_many = || err!(EncodingError, "too many encoding (> {})", Encoding::LIMIT);
    let encoding = from_c(|_| Encoding::define_dummy(&unused_name(name)?).ok_or_else(too_many));
    registry::publish(encoding);
    encoding.index().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_alias(alias: Text, original: Text) -> c_int {
    from_c(|_| unused_name(alias));
    let encoding = registry::named(original.bytes());
    if let Some(encoding) = encoding {
        encoding.add_alias(alias.bytes());
        registry::define_constants(&alias.lossy(), registry::object(encoding));
    }
    index_of(encoding)
}
