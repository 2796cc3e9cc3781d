//! Onigmo's settings for the whole process. They apply to the patterns that C compiles, not to a Regexp.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::symbols::{Setting, address_of};
use super::syntax::Syntax;
use crate::prelude::*;

/// One character may match several, as `ß` does `ss`.
pub(super) const USUAL_FOLDING: c_uint = 1 << 30;
const USUAL_DEPTH: c_uint = 4096;

const DEFAULT_SYNTAX: Setting<*const Syntax> = Setting::new(c"OnigDefaultSyntax");
const DEFAULT_FOLDING: Setting<c_uint> = Setting::new(c"OnigDefaultCaseFoldFlag");

static DEPTH_LIMIT: AtomicU32 = AtomicU32::new(USUAL_DEPTH);
static STACK_LIMIT: AtomicU32 = AtomicU32::new(0);
pub(super) static WARNS: AtomicBool = AtomicBool::new(true);
pub(super) static WARNS_VERBOSELY: AtomicBool = AtomicBool::new(true);

/// Our engine's limits are fixed, so others take Oniguruma.
pub(super) fn has_usual_limits() -> bool {
    DEPTH_LIMIT.load(Relaxed) == USUAL_DEPTH && STACK_LIMIT.load(Relaxed) == 0
}

pub(super) fn ruby_syntax() -> *const Syntax {
    address_of(c"OnigSyntaxRuby").cast()
}

/// Each engine sets itself up on first use.
pub extern "C" fn onig_init() -> c_int {
    0
}

pub extern "C" fn onig_initialize(_encodings: Out<CEncoding>, _count: c_int) -> c_int {
    0
}

pub extern "C" fn onig_end() -> c_int {
    0
}

/// Null stands for Ruby's.
pub extern "C" fn onig_set_default_syntax(syntax: *const Syntax) -> c_int {
    DEFAULT_SYNTAX.set(if syntax.is_null() { ruby_syntax() } else { syntax })
}

pub extern "C" fn onig_get_default_case_fold_flag() -> c_uint {
    DEFAULT_FOLDING.get().unwrap_or(USUAL_FOLDING)
}

pub extern "C" fn onig_set_default_case_fold_flag(folding: c_uint) -> c_int {
    DEFAULT_FOLDING.set(folding)
}

pub extern "C" fn onig_get_match_stack_limit_size() -> c_uint {
    STACK_LIMIT.load(Relaxed)
}

pub extern "C" fn onig_set_match_stack_limit_size(limit: c_uint) -> c_int {
    STACK_LIMIT.store(limit, Relaxed);
    0
}

pub extern "C" fn onig_get_parse_depth_limit() -> c_uint {
    DEPTH_LIMIT.load(Relaxed)
}

/// 0 restores the usual limit.
pub extern "C" fn onig_set_parse_depth_limit(limit: c_uint) -> c_int {
    DEPTH_LIMIT.store(if limit == 0 { USUAL_DEPTH } else { limit }, Relaxed);
    0
}

pub extern "C" fn onig_null_warn(_message: Text) {}

fn is_audible(function: extern "C" fn(Text)) -> bool {
    function as *mut c_void != address_of(c"onig_null_warn")
}

/// As in CRuby, warnings go through `Warning.warn` whatever the function, unless it is `onig_null_warn`.
pub extern "C" fn onig_set_warn_func(function: extern "C" fn(Text)) {
    WARNS.store(is_audible(function), Relaxed)
}

pub extern "C" fn onig_set_verb_warn_func(function: extern "C" fn(Text)) {
    WARNS_VERBOSELY.store(is_audible(function), Relaxed)
}
