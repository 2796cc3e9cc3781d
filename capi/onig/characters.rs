//! `onigenc_*`: walking over the characters of C's text.

use balas_encoding::CaseOptions;

use super::symbols::Setting;
use super::tables::map_case_with;
use crate::encoding::{EncodingRecord, char_head, precise_len};
use crate::prelude::*;

const DEFAULT_ENCODING: Setting<OptionalEncoding> = Setting::new(c"OnigEncDefaultCharEncoding");

pub extern "C" fn onigenc_init() -> c_int {
    0
}

pub extern "C" fn onigenc_get_default_encoding() -> OptionalEncoding {
    DEFAULT_ENCODING.get().unwrap_or(None.into())
}

pub extern "C" fn onigenc_set_default_encoding(encoding: OptionalEncoding) -> c_int {
    DEFAULT_ENCODING.set(encoding)
}

pub extern "C" fn onig_copy_encoding(copy: Out<EncodingRecord>, encoding: CEncoding) {
    copy.set(encoding.record())
}

pub extern "C" fn onigenc_get_left_adjust_char_head(
    encoding: CEncoding,
    start: Chars<u8>,
    at: Chars<u8>,
    end: Chars<u8>,
) -> *mut u8 {
    char_head(start, at, end, encoding)
}

pub extern "C" fn onigenc_get_right_adjust_char_head(
    encoding: CEncoding,
    start: Chars<u8>,
    at: Chars<u8>,
    end: Chars<u8>,
) -> *mut u8 {
    let head = start.skip(char_head(start, at, end, encoding) as usize - start.as_ptr() as usize);
    if head.distance_to(at) > 0 { head.at(encoding.get().char_len(head.until(end))) } else { at.at(0) }
}

pub extern "C" fn onigenc_get_prev_char_head(
    encoding: CEncoding,
    start: Chars<u8>,
    at: Chars<u8>,
    end: Chars<u8>,
) -> *mut u8 {
    onigenc_step_back(encoding, start, at, end, 1)
}

pub extern "C" fn onigenc_step_back(
    encoding: CEncoding,
    start: Chars<u8>,
    at: Chars<u8>,
    end: Chars<u8>,
    count: c_int,
) -> *mut u8 {
    let step = |offset: usize, _| Some(encoding.get().char_head(start.until(end), offset.checked_sub(1)?));
    (0..count).try_fold(start.until(at).len(), step).map_or(std::ptr::null_mut(), |offset| start.at(offset))
}

pub extern "C" fn onigenc_mbclen(at: Chars<u8>, end: Chars<u8>, encoding: CEncoding) -> c_int {
    match precise_len(at, end, encoding) {
        length @ 1.. => length,
        -1 => 1,
        // The rest of the bytes, if they are the start of a character.
        _ => at.until(end).len() as c_int,
    }
}

/// Also gives the start of the character that `at` is inside, or null if it is at a start.
pub extern "C" fn onigenc_get_right_adjust_char_head_with_prev(
    encoding: CEncoding,
    start: Chars<u8>,
    at: Chars<u8>,
    end: Chars<u8>,
    previous: Out<*const u8>,
) -> *mut u8 {
    let head = char_head(start, at, end, encoding).cast_const();
    previous.set(if head < at.as_ptr() { head } else { std::ptr::null() });
    onigenc_get_right_adjust_char_head(encoding, start, at, end)
}

pub extern "C" fn onigenc_strlen(encoding: CEncoding, start: Chars<u8>, end: Chars<u8>) -> c_int {
    encoding.get().chars(start.until(end)).count() as c_int
}

/// The terminator is as wide as the encoding's narrowest character.
pub extern "C" fn onigenc_str_bytelen_null(encoding: CEncoding, text: Chars<u8>) -> c_int {
    let unit = encoding.get().min_len();
    let is_end = |at: &usize| text.skip(*at).first(unit).iter().all(|&byte| byte == 0);
    (0..).step_by(unit).find(is_end).unwrap_or(0) as c_int
}

pub extern "C" fn onigenc_strlen_null(encoding: CEncoding, text: Chars<u8>) -> c_int {
    onigenc_strlen(encoding, text, text.skip(onigenc_str_bytelen_null(encoding, text) as usize))
}

/// Changes the case of ASCII letters until the text or the room ends, and returns the bytes written.
pub extern "C" fn onigenc_ascii_only_case_map(
    how: Out<c_uint>,
    cursor: Out<Chars<u8>>,
    end: Chars<u8>,
    out: Out<u8>,
    out_end: *mut u8,
    encoding: CEncoding,
) -> c_int {
    map_case_with(CaseOptions { ascii: true, turkic: false }, how, cursor, end, (out, out_end), encoding)
}
