//! Running a pattern on Oniguruma, from which Onigmo was forked. Their bits and codes mostly agree; this maps the rest.

use std::ptr;
use std::sync::{Mutex, PoisonError};

use balas_regexp::{Name, Search};
use onig_sys as sys;

use super::errors::{self, INVALID_ARGUMENT, MISMATCH, Refusal, STACK_LIMIT, UNDEFINED_OPTION, UNSUPPORTED_ENCODING};
use super::pattern::Request;
use super::settings::{onig_get_match_stack_limit_size, onig_get_parse_depth_limit};
use super::syntax::Syntax;
use crate::prelude::*;

/// Oniguruma's settings are global, and so is the table that it fills on first use of an encoding.
static COMPILING: Mutex<()> = Mutex::new(());

/// Keeps the bits of `same`, and moves each bit of `moved` from Onigmo's place to Oniguruma's.
fn translate(bits: c_uint, same: c_uint, moved: &[(u32, u32)]) -> c_uint {
    moved.iter().fold(bits & same, |result, (from, to)| result | (bits >> from & 1) << to)
}

fn options(bits: c_uint) -> c_uint {
    const ASCII_RANGE: c_uint = 1 << 13;
    const UNICODE_BRACKETS: c_uint = 1 << 14;
    let ascii_brackets = if bits & (ASCII_RANGE | UNICODE_BRACKETS) == ASCII_RANGE { 1 << 19 } else { 0 };
    // NOTBOS, NOTEOS; and ASCII_RANGE for each of `\w`, `\d` and `\s`.
    translate(bits, 0x7ff, &[(11, 22), (12, 23), (13, 16), (13, 17), (13, 18)]) | ascii_brackets
}

fn syntax(syntax: &Syntax) -> sys::OnigSyntaxType {
    let [esc, anychar, anytime, zero_or_one_time, one_or_more_time, anychar_anytime] = syntax.meta_characters;
    // `\R`, `\X`, `\K`, `(?1)`, `(?(1)...)`, `(?P<name>...)` and `(?~...)`.
    let moved = [(21, 23), (22, 26), (25, 22), (27, 27), (29, 21), (30, 31), (31, 25)];
    sys::OnigSyntaxType {
        op: syntax.operators,
        op2: translate(syntax.more_operators, 0x1f_ffff, &moved),
        behavior: syntax.behavior & 0x83f0_03ff,
        options: 0,
        meta_char_table: sys::OnigMetaCharTableType {
            esc,
            anychar,
            anytime,
            zero_or_one_time,
            one_or_more_time,
            anychar_anytime,
        },
    }
}

fn encoding(encoding: Encoding) -> Option<sys::OnigEncoding> {
    Some(match encoding.name() {
        "UTF-8" | "UTF8-MAC" => &raw mut sys::OnigEncodingUTF8,
        "UTF-16BE" => &raw mut sys::OnigEncodingUTF16_BE,
        "UTF-16LE" => &raw mut sys::OnigEncodingUTF16_LE,
        "UTF-32BE" => &raw mut sys::OnigEncodingUTF32_BE,
        "UTF-32LE" => &raw mut sys::OnigEncodingUTF32_LE,
        "EUC-JP" | "eucJP-ms" | "CP51932" => &raw mut sys::OnigEncodingEUC_JP,
        "Shift_JIS" | "Windows-31J" => &raw mut sys::OnigEncodingSJIS,
        "EUC-KR" => &raw mut sys::OnigEncodingEUC_KR,
        "EUC-TW" => &raw mut sys::OnigEncodingEUC_TW,
        "GB2312" => &raw mut sys::OnigEncodingEUC_CN,
        "GB18030" => &raw mut sys::OnigEncodingGB18030,
        "Big5" => &raw mut sys::OnigEncodingBIG5,
        "KOI8-R" => &raw mut sys::OnigEncodingKOI8_R,
        "Windows-1251" => &raw mut sys::OnigEncodingCP1251,
        "ISO-8859-1" => &raw mut sys::OnigEncodingISO_8859_1,
        "ISO-8859-2" => &raw mut sys::OnigEncodingISO_8859_2,
        "ISO-8859-5" => &raw mut sys::OnigEncodingISO_8859_5,
        "ISO-8859-7" => &raw mut sys::OnigEncodingISO_8859_7,
        "ISO-8859-9" => &raw mut sys::OnigEncodingISO_8859_9,
        "ISO-8859-15" => &raw mut sys::OnigEncodingISO_8859_15,
        _ if encoding.is_single_byte() => &raw mut sys::OnigEncodingASCII,
        _ => return None,
    })
}

fn status(code: c_int) -> c_int {
    match code {
        -19..=-17 => STACK_LIMIT,
        -224 => -124,
        _ if errors::is_known(code) => code,
        _ => UNDEFINED_OPTION,
    }
}

pub(super) struct Oniguruma {
    regex: sys::OnigRegex,
    encoding: Encoding,
    /// The pattern points at it.
    _syntax: Box<sys::OnigSyntaxType>,
    pub names: Vec<Name>,
}

impl Oniguruma {
    pub fn new(source: &[u8], request: &Request, written_in: &Syntax) -> Result<Self, Refusal> {
        let mut encoding = encoding(request.encoding).ok_or(UNSUPPORTED_ENCODING)?;
        if request.encoding.min_len() > 1 && request.encoding.scan(source) == CodeRange::Broken {
            return Err(errors::INVALID_CODE_POINT.into());
        }
        let (mut syntax, mut regex, bounds) = (Box::new(syntax(written_in)), ptr::null_mut(), source.as_ptr_range());
        let mut details = sys::OnigErrorInfo { enc: encoding, par: ptr::null_mut(), par_end: ptr::null_mut() };
        let _alone = COMPILING.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the pointers are those of live values, and the lock guards the library's globals.
        let code = unsafe {
            sys::onig_initialize(&raw mut encoding, 0);
            sys::onig_initialize_encoding(encoding);
            sys::onig_set_parse_depth_limit(onig_get_parse_depth_limit());
            let options = options(request.options);
            sys::onig_new(
                &raw mut regex,
                bounds.start,
                bounds.end,
                options,
                encoding,
                &raw mut *syntax,
                &raw mut details,
            )
        };
        if code != 0 {
            let [start, end] = [details.par, details.par_end].map(|at| at.addr().wrapping_sub(bounds.start.addr()));
            return Err(Refusal { code: status(code), quoted: source.get(start..end).map_or(0..0, |_| start..end) });
        }
        let mut names = Vec::<Name>::new();
        // SAFETY: the pattern was just compiled, and `add_name` takes this argument.
        unsafe { sys::onig_foreach_name(regex, Some(add_name), (&raw mut names).cast()) };
        names.sort_by_key(|entry| entry.groups.first().copied());
        Ok(Self { regex, encoding: request.encoding, _syntax: syntax, names })
    }

    /// The whole match included.
    pub fn group_count(&self) -> usize {
        // SAFETY: the pattern is live.
        unsafe { sys::onig_number_of_captures(self.regex) as usize + 1 }
    }

    /// Where the match starts, and the offsets of its groups; or a status.
    pub fn search(&self, search: Search, how: c_uint) -> Result<Option<(usize, Vec<usize>)>, c_int> {
        let Search { text, first, last, .. } = search;
        if text.len() > c_int::MAX as usize {
            return Err(INVALID_ARGUMENT);
        }
        // Oniguruma takes a character's length from its first byte, and would read past a cut one.
        let last_head = text.len().checked_sub(1).map(|at| self.encoding.char_head(text, at));
        let is_cut = |head: &usize| !self.encoding.is_single_byte() && self.encoding.decode(&text[*head..]).is_none();
        let padded = last_head.filter(is_cut).map(|_| [text, &[0; 8]].concat());
        if first > text.len() {
            return Ok(None);
        }
        let base = padded.as_deref().unwrap_or(text).as_ptr();
        let [end, start, range] = [text.len(), first, last.min(text.len())].map(|offset| base.wrapping_add(offset));
        // SAFETY: the positions are within the text, and the region and the parameters are freed after their last use.
        unsafe {
            let (region, limits) = (sys::onig_region_new(), sys::onig_new_match_param());
            if region.is_null() || limits.is_null() {
                std::alloc::handle_alloc_error(std::alloc::Layout::new::<sys::OnigRegion>());
            }
            sys::onig_set_match_stack_limit_size_of_match_param(limits, onig_get_match_stack_limit_size());
            let from = if first == last {
                let length = sys::onig_match_with_param(self.regex, base, end, start, region, options(how), limits);
                if length < 0 { length } else { first as c_int }
            } else {
                // Given the end of a forward range, it would also end the match there.
                let range = if first < last { end } else { range };
                sys::onig_search_with_param(self.regex, base, end, start, range, region, options(how), limits)
            };
            let sys::OnigRegion { num_regs, beg, end, .. } = *region;
            let offsets = (0..num_regs as usize).flat_map(|group| [*beg.add(group) as usize, *end.add(group) as usize]);
            let found = match usize::try_from(from) {
                Ok(from) => Ok((from <= first.max(last)).then(|| (from, offsets.collect()))),
                Err(_) if from == MISMATCH => Ok(None),
                Err(_) => Err(status(from)),
            };
            sys::onig_free_match_param(limits);
            sys::onig_region_free(region, 1);
            found
        }
    }
}

unsafe extern "C" fn add_name(
    name: *const u8,
    end: *const u8,
    count: c_int,
    groups: *mut c_int,
    _: sys::OnigRegex,
    names: *mut c_void,
) -> c_int {
    // SAFETY: Oniguruma passes a name and its groups, and `Oniguruma::new` the list.
    unsafe {
        let name = std::slice::from_raw_parts(name, end.offset_from_unsigned(name)).into();
        let groups = std::slice::from_raw_parts(groups.cast(), count as usize).to_vec();
        (*names.cast::<Vec<Name>>()).push(Name { name, groups });
    }
    0
}

impl Drop for Oniguruma {
    fn drop(&mut self) {
        // SAFETY: it is ours, and not used again.
        unsafe { sys::onig_free(self.regex) }
    }
}
