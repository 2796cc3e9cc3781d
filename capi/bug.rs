//! Ending the process over a broken promise of C's, with the report of any other crash.

use crate::prelude::*;
use crate::printf::print_without_lock;

pub(crate) fn bug(message: &str) -> ! {
    balas_core::boot::crash::report(format_args!("{message}"))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_bug(format: Text, rest: Ellipsis) -> ! {
    variadic!(1, report_bug)
}

extern "C" fn report_bug(message: Text, rest: &mut VaList) -> ! {
    bug(&String::from_utf8_lossy(&print_without_lock(message, rest)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_bug_errno(message: Text, number: c_int) -> ! {
    let name = balas_core::exception::errno::name_of(number).map_or_else(|| number.to_string(), str::to_owned);
    let reason = std::io::Error::from_raw_os_error(number).to_string();
    bug(&format!("{}: {} ({name})", message.lossy(), reason.split(" (os error").next().unwrap_or_default()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_assert_failure(file: Text, line: c_int, function: Text, condition: Text) -> ! {
    bug(&format!("{}:{line}: Assertion Failed: {}:{}", file.lossy(), function.lossy(), condition.lossy()))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_assert_failure_detail(
    file: Text,
    line: c_int,
    function: Text,
    condition: Text,
    format: Text,
    rest: Ellipsis,
) -> ! {
    variadic!(5, report_assertion)
}

extern "C" fn report_assertion(
    file: Text,
    line: c_int,
    function: Text,
    condition: Text,
    format: Text,
    rest: &mut VaList,
) -> ! {
    let detail = print_without_lock(format, rest);
    let (place, detail) = (format!("{}:{line}:{}", file.lossy(), function.lossy()), String::from_utf8_lossy(&detail));
    bug(&format!("{place}: Assertion Failed: {}\n{detail}", condition.lossy()))
}
