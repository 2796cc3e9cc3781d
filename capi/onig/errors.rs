//! Onigmo's status codes and their messages.

use memchr::memmem;

use crate::prelude::*;

pub(super) const MISMATCH: c_int = -1;
pub(super) const NO_MEMORY: c_int = -5;
pub(super) const STACK_LIMIT: c_int = -15;
pub(super) const NO_ENCODING: c_int = -21;
pub(super) const INVALID_ARGUMENT: c_int = -30;
pub(super) const UNDEFINED_OPTION: c_int = -119;
pub(super) const UNDEFINED_NAME: c_int = -217;
pub(super) const INVALID_CODE_POINT: c_int = -400;
pub(super) const UNSUPPORTED_ENCODING: c_int = -402;
pub(super) const CONFLICTING_OPTIONS: c_int = -403;

/// The most bytes of a pattern that a message quotes, so that it fits `ONIG_MAX_ERROR_MESSAGE_LEN`.
const LONGEST_QUOTE: usize = 47;

/// `%` stands for a part of the pattern.
const MESSAGES: &[(c_int, &str)] = &[
    (0, ""),
    (-1, "mismatch"),
    (-2, "no support in this configuration"),
    (-5, "failed to allocate memory"),
    (-6, "undefined type (bug)"),
    (-11, "internal parser error (bug)"),
    (-12, "stack error (bug)"),
    (-13, "undefined bytecode (bug)"),
    (-14, "unexpected bytecode (bug)"),
    (-15, "match-stack limit over"),
    (-16, "parse depth limit over"),
    (-21, "default multibyte-encoding is not set"),
    (-22, "can't convert to wide-char on specified multibyte-encoding"),
    (-30, "invalid argument"),
    (-100, "end pattern at left brace"),
    (-101, "end pattern at left bracket"),
    (-102, "empty char-class"),
    (-103, "premature end of char-class"),
    (-104, "end pattern at escape"),
    (-105, "end pattern at meta"),
    (-106, "end pattern at control"),
    (-108, "invalid meta-code syntax"),
    (-109, "invalid control-code syntax"),
    (-110, "char-class value at end of range"),
    (-111, "char-class value at start of range"),
    (-112, "unmatched range specifier in char-class"),
    (-113, "target of repeat operator is not specified"),
    (-114, "target of repeat operator is invalid"),
    (-115, "nested repeat operator"),
    (-116, "unmatched close parenthesis"),
    (-117, "end pattern with unmatched parenthesis"),
    (-118, "end pattern in group"),
    (-119, "undefined group option"),
    (-121, "invalid POSIX bracket type"),
    (-122, "invalid pattern in look-behind"),
    (-123, "invalid repeat range {lower,upper}"),
    (-124, "invalid conditional pattern"),
    (-200, "too big number"),
    (-201, "too big number for repeat range"),
    (-202, "upper is smaller than lower in repeat range"),
    (-203, "empty range in char class"),
    (-204, "mismatch multibyte code length in char-class range"),
    (-205, "too many multibyte code ranges are specified"),
    (-206, "too short multibyte code string"),
    (-207, "too big backref number"),
    (-208, "invalid backref number/name"),
    (-209, "numbered backref/call is not allowed. (use name)"),
    (-210, "too many capture groups are specified"),
    (-211, "too short digits"),
    (-212, "too long wide-char value"),
    (-214, "group name is empty"),
    (-215, "invalid group name <%>"),
    (-216, "invalid char in group name <%>"),
    (-217, "undefined name <%> reference"),
    (-218, "undefined group <%> reference"),
    (-219, "multiplex defined name <%>"),
    (-220, "multiplex definition name <%> call"),
    (-221, "never ending recursion"),
    (-222, "group number is too big for capture history"),
    (-223, "invalid character property name {%}"),
    (-400, "invalid code point value"),
    (-401, "too big wide-char value"),
    (-402, "not supported encoding combination"),
    (-403, "invalid combination of options"),
];

/// Ruby checks these escapes before Onigmo would, and words the errors differently.
const ESCAPE_MESSAGES: &[(c_int, &str)] = &[
    (-104, "too short escape sequence"),
    (-105, "too short meta escape"),
    (-106, "too short control escape"),
    (-206, "too short escaped multibyte character"),
];

/// Why a pattern is refused, and the part of it to quote.
#[derive(Clone)]
pub(super) struct Refusal {
    pub code: c_int,
    pub quoted: std::ops::Range<usize>,
}

impl From<c_int> for Refusal {
    fn from(code: c_int) -> Self {
        Self { code, quoted: 0..0 }
    }
}

impl Refusal {
    /// From what our engine said of `source`.
    pub fn from_message(message: &[u8], source: &[u8]) -> Self {
        let matching = |&(code, template): &(c_int, &str)| {
            let Some((before, after)) = template.split_once('%') else {
                return (template.as_bytes() == message).then(|| code.into());
            };
            let name = message.strip_prefix(before.as_bytes())?.strip_suffix(after.as_bytes())?;
            Some(Self { code, quoted: memmem::find(source, name).map_or(0..0, |at| at..at + name.len()) })
        };
        MESSAGES.iter().chain(ESCAPE_MESSAGES).find_map(matching).unwrap_or(INVALID_CODE_POINT.into())
    }
}

pub(super) fn is_known(code: c_int) -> bool {
    MESSAGES.iter().any(|(known, _)| *known == code)
}

/// `OnigErrorInfo`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ErrorDetails {
    pub(super) encoding: OptionalEncoding,
    pub(super) start: Chars<u8>,
    pub(super) end: Chars<u8>,
}

#[unsafe(naked)]
pub extern "C" fn onig_error_code_to_str(out: Out<u8>, code: isize, rest: Ellipsis) -> c_int {
    variadic!(2, write_message)
}

extern "C" fn write_message(out: Out<u8>, code: isize, rest: &mut VaList) -> c_int {
    let known = MESSAGES.iter().find(|(known, _)| *known as isize == code.min(0));
    let template = known.map_or("undefined error code", |(_, template)| template);
    let message = match template.split_once('%') {
        None => template.into(),
        Some((before, after)) => {
            let name = rest.out::<ErrorDetails>().get().map_or(&[][..], |details| details.start.until(details.end));
            let cut: &[u8] = if name.len() > LONGEST_QUOTE { b"..." } else { b"" };
            [before.as_bytes(), &name[..name.len().min(LONGEST_QUOTE)], cut, after.as_bytes()].concat()
        }
    };
    out.fill(message.into_iter().chain([0])) as c_int - 1
}
