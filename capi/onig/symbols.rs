//! Exports Onigmo's names beside Oniguruma's symbols of the same names.
//!
//! Each is defined as `NAME@`, with an empty version. The linker keeps that apart from `NAME`, which our calls of
//! Oniguruma reach, and then exports it as plain `NAME`. This needs lld, which is Rust's default.

use std::ffi::CStr;
use std::marker::PhantomData;

use super::{characters, errors, pattern, region, search, settings, syntax, tables};
use crate::encoding;
use crate::prelude::*;

macro_rules! define {
    ($kind:literal, $name:expr, $($line:expr),*) => {
        concat!(
            ".balign 8; .globl \"", $name, "@\"; .type \"", $name, "@\", @", $kind, "\n",
            "\"", $name, "@\": .L", $name, ":\n",
            $($line, "\n",)*
            ".size \"", $name, "@\", . - .L", $name,
        )
    };
}

macro_rules! export {
    (functions { $($module:ident: $($function:ident)*;)* } syntaxes { $($name:ident = $syntax:ident,)* }) => {
        /// Never called: it makes the linker keep the definitions that follow it.
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        extern "C" fn balas_onig_symbols() {
            std::arch::naked_asm!(
                "ret",
                $($(define!("function", stringify!($function), "jmp {}"),)*)*
                ".pushsection .data.rel.ro.onig, \"aw\"",
                $(define!("object", stringify!($name), ".long {}, {}, {}, {}, 0x5c, 0, 0, 0, 0, 0"),)*
                // An `EncodingRecord` for BINARY.
                define!(
                    "object", "OnigEncodingASCII",
                    ".quad {precise_len}, .Lonig_ascii_name; .long 1, 1",
                    ".quad {is_newline}, {decode}, {encoded_len}, {encode}, {fold}",
                    ".quad {each_fold}, {case_variants}, {property_number}, {is_ctype}, {class_ranges}",
                    ".quad {char_head}, {allows_reverse}, {map_case}",
                    ".long 0, 0"
                ),
                ".Lonig_ascii_name: .asciz \"ASCII-8BIT\"",
                ".section .data.onig, \"aw\"",
                define!("object", "OnigDefaultSyntax", ".quad .LOnigSyntaxRuby"),
                define!("object", "OnigEncDefaultCharEncoding", ".quad .LOnigEncodingASCII"),
                define!("object", "OnigDefaultCaseFoldFlag", ".long {folding}"),
                ".popsection",
                $($(sym $module::$function,)*)*
                $(
                    const syntax::$syntax.operators,
                    const syntax::$syntax.more_operators,
                    const syntax::$syntax.behavior,
                    const syntax::$syntax.options,
                )*
                precise_len = sym encoding::precise_len,
                is_newline = sym encoding::is_newline,
                decode = sym encoding::decode,
                encoded_len = sym encoding::encoded_len,
                encode = sym encoding::encode,
                fold = sym encoding::fold,
                is_ctype = sym encoding::is_ctype,
                char_head = sym encoding::char_head,
                each_fold = sym tables::each_fold,
                case_variants = sym tables::case_variants,
                property_number = sym tables::property_number,
                class_ranges = sym tables::class_ranges,
                allows_reverse = sym tables::allows_reverse,
                map_case = sym tables::map_case,
                folding = const settings::USUAL_FOLDING,
            )
        }
    };
}

export! {
    functions {
        characters: onigenc_init onigenc_get_default_encoding onigenc_set_default_encoding onig_copy_encoding
            onigenc_get_left_adjust_char_head onigenc_get_right_adjust_char_head onigenc_get_prev_char_head
            onigenc_step_back onigenc_mbclen onigenc_get_right_adjust_char_head_with_prev onigenc_strlen
            onigenc_str_bytelen_null onigenc_strlen_null onigenc_ascii_only_case_map;
        errors: onig_error_code_to_str;
        pattern: onig_reg_init onig_new_without_alloc onig_new onig_reg_copy onig_free_body onig_free
            onig_get_encoding onig_get_syntax onig_get_options onig_get_case_fold_flag onig_name_to_group_numbers
            onig_name_to_backref_number onig_foreach_name onig_number_of_names onig_number_of_captures
            onig_number_of_capture_histories onig_noname_group_capture_is_active onig_check_linear_time;
        region: onig_region_new onig_region_init onig_region_free onig_region_clear onig_region_resize
            onig_region_copy onig_region_set;
        search: onig_match onig_search onig_search_gpos onig_scan;
        settings: onig_init onig_initialize onig_end onig_set_default_syntax onig_get_default_case_fold_flag
            onig_set_default_case_fold_flag onig_get_match_stack_limit_size onig_set_match_stack_limit_size
            onig_get_parse_depth_limit onig_set_parse_depth_limit onig_null_warn onig_set_warn_func
            onig_set_verb_warn_func;
        syntax: onig_copy_syntax onig_get_syntax_op onig_get_syntax_op2 onig_get_syntax_behavior
            onig_get_syntax_options onig_set_syntax_op onig_set_syntax_op2 onig_set_syntax_behavior
            onig_set_syntax_options onig_set_meta_char;
    }
    syntaxes {
        OnigSyntaxASIS = AS_IS,
        OnigSyntaxPosixBasic = POSIX_BASIC,
        OnigSyntaxPosixExtended = POSIX_EXTENDED,
        OnigSyntaxEmacs = EMACS,
        OnigSyntaxGrep = GREP,
        OnigSyntaxGnuRegex = GNU_REGEX,
        OnigSyntaxJava = JAVA,
        OnigSyntaxPerl58 = PERL_58,
        OnigSyntaxPerl58_NG = PERL_58_NAMED,
        OnigSyntaxPerl = PERL,
        OnigSyntaxPython = PYTHON,
        OnigSyntaxRuby = RUBY,
    }
}

/// Where C finds one of these symbols. An embedding program may hold its own copy, so the loader is asked.
pub(super) fn address_of(name: &CStr) -> *mut c_void {
    // SAFETY: the name is a C string.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }
}

/// An exported variable, which C may also assign.
pub(super) struct Setting<T>(&'static CStr, PhantomData<T>);

impl<T: Copy> Setting<T> {
    pub const fn new(name: &'static CStr) -> Self {
        Self(name, PhantomData)
    }

    pub fn get(&self) -> Option<T> {
        // SAFETY: it is null or a variable of this type.
        unsafe { address_of(self.0).cast::<T>().as_ref() }.copied()
    }

    /// Returns Onigmo's status.
    pub fn set(&self, value: T) -> c_int {
        // SAFETY: it is null or a variable of this type, and Onigmo's settings may not be changed while in use.
        let Some(place) = (unsafe { address_of(self.0).cast::<T>().as_mut() }) else { return errors::INVALID_ARGUMENT };
        *place = value;
        0
    }
}
