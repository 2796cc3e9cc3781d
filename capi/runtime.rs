//! Facts about the running library, and the steps of starting and stopping that libruby exposes one by one.

use std::cell::Cell;

use balas_core::boot::identity::{PLATFORM, RELEASE_DATE, RUBY_VERSION};
use balas_vm::execution::CURRENT;

use crate::embedding::{VmHandle, ruby_init, run_exit_functions};
use crate::prelude::*;

/// A program that links libruby has a copy of each string, of CRuby's size. So ours must fit that.
const fn padded<const SIZE: usize>(parts: &[&str]) -> [u8; SIZE] {
    let (mut text, mut length, mut part) = ([0; SIZE], 0, 0);
    while part < parts.len() {
        let bytes = parts[part].as_bytes();
        text.split_at_mut(length).1.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        (length, part) = (length + bytes.len(), part + 1);
    }
    assert!(length < SIZE);
    text
}

#[unsafe(no_mangle)]
pub static ruby_description: [u8; 59] =
    padded(&["ruby ", RUBY_VERSION, " (", RELEASE_DATE, ") +BALAS [", PLATFORM, "]"]);
#[unsafe(no_mangle)]
pub static ruby_copyright: [u8; 50] = padded(&["ruby - Copyright (C) 1993-2026 Yukihiro Matsumoto"]);
#[unsafe(no_mangle)]
pub static ruby_release_date: [u8; 11] = padded(&[RELEASE_DATE]);

#[unsafe(export_name = "rb_argv0")]
static EXECUTABLE: Locked<Cell<Value>> = Locked::new(Cell::new(Value::FALSE));

pub(crate) fn name_executable(name: Text) {
    EXECUTABLE.set(balas_core::file::system_string(name.bytes()).freeze());
    crate::gc::rb_gc_register_mark_object(EXECUTABLE.get());
}

/// `ruby_init` defines the variables of the command line with all the others.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_prog_init() {
    ruby_init()
}

/// Runs what `ruby_vm_at_exit` has left to run. The heap stays until the process ends.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_vm_destruct(vm: *mut VmHandle) -> c_int {
    if vm.is_null() { 0 } else { run_exit_functions(0) }
}

/// The words of this fiber's stack that are in use, and the lowest of them.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_stack_length(lowest: Out<*mut Value>) -> usize {
    let top = balas_machine::stack_pointer();
    lowest.set(top as *mut Value);
    CURRENT.stack_end.get().saturating_sub(top) / size_of::<Value>()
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
    let detail = crate::printf::print_without_lock(format, rest);
    let (place, detail) = (format!("{}:{line}:{}", file.lossy(), function.lossy()), String::from_utf8_lossy(&detail));
    crate::exception::bug(&format!("{place}: Assertion Failed: {}\n{detail}", condition.lossy()))
}

/// string.h declares it.
/// cbindgen:ignore
#[unsafe(no_mangle)]
pub extern "C" fn explicit_bzero(start: Out<u8>, size: usize) {
    start.fill(std::iter::repeat_n(0, size));
    std::hint::black_box(start.as_ptr());
}
