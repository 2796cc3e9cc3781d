//! Warnings.

use balas_core::exception::warning;
use balas_vm::call::VERBOSE;

use crate::exception::rb_syserr_new_str;
use crate::format::format;
use crate::prelude::*;
use crate::util::rb_errno;

/// `rb_warning_category_t`.
pub type WarningCategory = c_int;

const NO_CATEGORY: WarningCategory = 0;

/// Nothing is said while `$VERBOSE` is nil.
#[derive(PartialEq)]
enum When {
    Always,
    Verbose,
}

fn warn(position: Option<(Text, c_int)>, category: WarningCategory, when: When, message: Text, rest: &mut VaList) {
    from_c(|vm| {
        let categories =
            [Value::NIL, sym!("deprecated"), sym!("experimental"), sym!("performance"), sym!("strict_unused_block")];
        let category = categories.get(category as usize).copied().unwrap_or_default();
        let is_enabled = category.is_nil() || warning::is_enabled(Value::NIL, category)?;
        if !is_enabled || VERBOSE.get().is_nil() || (when == When::Verbose && !VERBOSE.get().is_truthy()) {
            return Ok(());
        }
        let position = position
            .map_or_else(|| vm.source_position(), |(file, line)| Some((RString::binary(file.optional()?), line)));
        let message = format(vm, message, rest)?.bytes().to_vec();
        vm.warn_in(position, &message, category)
    })
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_warn(format: Text, rest: Ellipsis) {
    variadic!(1, warn_plainly)
}

extern "C" fn warn_plainly(message: Text, rest: &mut VaList) {
    warn(None, NO_CATEGORY, When::Always, message, rest)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_warning(format: Text, rest: Ellipsis) {
    variadic!(1, warn_if_verbose)
}

extern "C" fn warn_if_verbose(message: Text, rest: &mut VaList) {
    warn(None, NO_CATEGORY, When::Verbose, message, rest)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_category_warn(category: WarningCategory, format: Text, rest: Ellipsis) {
    variadic!(2, warn_in_category)
}

extern "C" fn warn_in_category(category: WarningCategory, message: Text, rest: &mut VaList) {
    warn(None, category, When::Always, message, rest)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_category_warning(category: WarningCategory, format: Text, rest: Ellipsis) {
    variadic!(2, warn_in_category_if_verbose)
}

extern "C" fn warn_in_category_if_verbose(category: WarningCategory, message: Text, rest: &mut VaList) {
    warn(None, category, When::Verbose, message, rest)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_compile_warn(file: Text, line: c_int, format: Text, rest: Ellipsis) {
    variadic!(3, warn_at)
}

extern "C" fn warn_at(file: Text, line: c_int, message: Text, rest: &mut VaList) {
    warn(Some((file, line)), NO_CATEGORY, When::Always, message, rest)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_category_compile_warn(
    category: WarningCategory,
    file: Text,
    line: c_int,
    format: Text,
    rest: Ellipsis,
) {
    variadic!(4, warn_in_category_at)
}

extern "C" fn warn_in_category_at(category: WarningCategory, file: Text, line: c_int, text: Text, rest: &mut VaList) {
    warn(Some((file, line)), category, When::Always, text, rest)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_compile_warning(file: Text, line: c_int, format: Text, rest: Ellipsis) {
    variadic!(3, warn_at_if_verbose)
}

extern "C" fn warn_at_if_verbose(file: Text, line: c_int, message: Text, rest: &mut VaList) {
    warn(Some((file, line)), NO_CATEGORY, When::Verbose, message, rest)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_sys_warning(format: Text, rest: Ellipsis) {
    variadic!(1, warn_of_errno)
}

extern "C" fn warn_of_errno(message: Text, rest: &mut VaList) {
    let number = rb_errno();
    let reason = send(rb_syserr_new_str(number, Value::NIL), id!("message"), &[]);
    from_c(|vm| {
        let message = format!("{}: {}", format(vm, message, rest)?, vm.to_s(reason)?);
        vm.warn_verbose(&message)
    });
    crate::util::rb_errno_set(number);
}
