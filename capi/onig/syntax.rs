//! Syntaxes: the bits that say which constructs a dialect has, and the options of a pattern.

use super::errors::INVALID_ARGUMENT;
use crate::prelude::*;

pub(super) const IGNORE_CASE: c_uint = 1;
pub(super) const EXTENDED: c_uint = 1 << 1;
pub(super) const MULTILINE: c_uint = 1 << 2;
pub(super) const SINGLE_LINE: c_uint = 1 << 3;
pub(super) const NEGATE_SINGLE_LINE: c_uint = 1 << 6;
/// `DONT_CAPTURE_GROUP` and `CAPTURE_GROUP`.
pub(super) const CAPTURE_OPTIONS: c_uint = 3 << 7;
/// `NOTBOL`, `NOTEOL`, `NOTBOS` and `NOTEOS`.
pub(super) const SEARCH_OPTIONS: c_uint = 0xf << 9;

/// `OnigSyntaxType`.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Syntax {
    pub(super) operators: c_uint,
    pub(super) more_operators: c_uint,
    pub(super) behavior: c_uint,
    pub(super) options: c_uint,
    /// The escape character, then those for `.`, `*`, `?`, `+` and `.*`.
    pub(super) meta_characters: [c_uint; 6],
}

const fn syntax(operators: c_uint, more_operators: c_uint, behavior: c_uint, options: c_uint) -> Syntax {
    Syntax { operators, more_operators, behavior, options, meta_characters: [b'\\' as c_uint, 0, 0, 0, 0, 0] }
}

// include/ruby/balas/onig_syntax.h names the bits.
pub(super) const AS_IS: Syntax = syntax(0, 0x10_0000, 0, 0);
pub(super) const POSIX_BASIC: Syntax = syntax(0x583_2206, 0, 0, 0xc);
pub(super) const POSIX_EXTENDED: Syntax = syntax(0x583_1556, 0, 0x8080_0007, 0xc);
pub(super) const EMACS: Syntax = syntax(0x483_2a56, 0x8000, 0x40_0000, 0);
pub(super) const GREP: Syntax = syntax(0x19f_2aa6, 0, 0x50_0000, 0);
pub(super) const GNU_REGEX: Syntax = syntax(0x1ff_d556, 0, 0x80a0_000b, 0);
pub(super) const JAVA: Syntax = syntax(0x3ff7_d556, 0x1_6077, 0x80a0_004b, 0xa008);
pub(super) const PERL_58: Syntax = syntax(0x7ff7_d556, 0x2043_0007, 0x80a0_000b, 0x8);
pub(super) const PERL_58_NAMED: Syntax = syntax(0x7ff7_d556, 0x2043_0387, 0x80a0_018b, 0x8);
pub(super) const PERL: Syntax = syntax(0xfff7_d556, 0x6e63_01b7, 0x80a0_0d0b, 0x108);
pub(super) const PYTHON: Syntax = syntax(0x7ff7_d556, 0x6003_6016, 0x80a0_001b, 0x2008);
pub(super) const RUBY: Syntax = syntax(0x7ff7_d556, 0xa26b_3bda, 0x87a0_03db, 0xe000);

pub extern "C" fn onig_copy_syntax(copy: Out<Syntax>, syntax: &Syntax) {
    copy.set(*syntax)
}

pub extern "C" fn onig_get_syntax_op(syntax: &Syntax) -> c_uint {
    syntax.operators
}

pub extern "C" fn onig_get_syntax_op2(syntax: &Syntax) -> c_uint {
    syntax.more_operators
}

pub extern "C" fn onig_get_syntax_behavior(syntax: &Syntax) -> c_uint {
    syntax.behavior
}

pub extern "C" fn onig_get_syntax_options(syntax: &Syntax) -> c_uint {
    syntax.options
}

pub extern "C" fn onig_set_syntax_op(syntax: &mut Syntax, bits: c_uint) {
    syntax.operators = bits
}

pub extern "C" fn onig_set_syntax_op2(syntax: &mut Syntax, bits: c_uint) {
    syntax.more_operators = bits
}

pub extern "C" fn onig_set_syntax_behavior(syntax: &mut Syntax, bits: c_uint) {
    syntax.behavior = bits
}

pub extern "C" fn onig_set_syntax_options(syntax: &mut Syntax, bits: c_uint) {
    syntax.options = bits
}

pub extern "C" fn onig_set_meta_char(syntax: &mut Syntax, which: c_uint, code: c_uint) -> c_int {
    let Some(place) = syntax.meta_characters.get_mut(which as usize) else { return INVALID_ARGUMENT };
    *place = code;
    0
}
