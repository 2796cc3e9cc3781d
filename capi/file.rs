//! Paths and files.

use balas_vm::class::builtin::{Dir, File};

use crate::prelude::*;

#[unsafe(no_mangle)]
pub extern "C" fn rb_get_path(value: Value) -> Value {
    forward_to_class(&File, id!("path"), &[value]).freeze()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_get_path_no_checksafe(value: Value) -> Value {
    rb_get_path(value)
}

/// Paths are bytes on this system.
#[unsafe(no_mangle)]
pub extern "C" fn rb_str_encode_ospath(path: Value) -> Value {
    path
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_is_absolute_path(path: Text) -> c_int {
    path.bytes().starts_with(b"/").into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_open(path: Text, access: Text) -> Value {
    rb_file_open_str(balas_core::file::system_string(path.bytes()).value(), access)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_open_str(path: Value, access: Text) -> Value {
    from_c(|vm| match access.optional() {
        Some(access) => File.get().new_instance(vm, &Args::new(&[rb_get_path(path), RString::ascii(access).value()])),
        None => raise!(ArgumentError, "mode not specified"),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_expand_path(path: Value, base: Value) -> Value {
    forward_to_class(&File, id!("expand_path"), &[path, base])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_absolute_path(path: Value, base: Value) -> Value {
    forward_to_class(&File, id!("absolute_path"), &[path, base])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_s_expand_path(argc: c_int, argv: Items<Value>) -> Value {
    forward_to_class(&File, id!("expand_path"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_s_absolute_path(argc: c_int, argv: Items<Value>) -> Value {
    forward_to_class(&File, id!("absolute_path"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_dirname(path: Value) -> Value {
    forward_to_class(&File, id!("dirname"), &[path])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_directory_p(_receiver: Value, path: Value) -> Value {
    forward_to_class(&File, id!("directory?"), &[path])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_size(file: Value) -> c_long {
    crate::numeric::rb_num2long(send(file, id!("size"), &[]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_dir_getwd() -> Value {
    forward_to_class(&Dir, id!("pwd"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_getcwd() -> *mut c_char {
    crate::memory::duplicate(crate::string::rb_str_to_str(rb_dir_getwd()).bytes())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_path_next(start: Text, end: Text, _encoding: CEncoding) -> *mut c_char {
    let path = between(start, end);
    within(start, path.iter().position(|byte| *byte == b'/').unwrap_or(path.len()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_path_skip_prefix(start: Text, _end: Text, _encoding: CEncoding) -> *mut c_char {
    within(start, 0)
}

/// The start of the last run of separators that a name follows, or null.
#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_path_last_separator(start: Text, end: Text, _encoding: CEncoding) -> *mut c_char {
    let path = without_last_separators(between(start, end));
    let last = path.iter().rposition(|byte| *byte == b'/');
    last.map_or(std::ptr::null_mut(), |last| within(start, without_last_separators(&path[..last]).len()))
}

/// Where the separators at the end start. The root's does not count.
#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_path_end(start: Text, end: Text, _encoding: CEncoding) -> *mut c_char {
    let path = between(start, end);
    within(start, without_last_separators(path).len().max(path.len().min(1)))
}

/// No encoding that a path may have uses the byte of `/` inside a character.
fn between<'a>(start: Text, end: Text) -> &'a [u8] {
    start.up_to(end.as_ptr().addr().saturating_sub(start.as_ptr().addr())).unwrap_or_default()
}

fn within(start: Text, offset: usize) -> *mut c_char {
    start.as_ptr().wrapping_add(offset).cast_mut()
}

fn without_last_separators(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|byte| *byte != b'/').map_or(0, |last| last + 1)]
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_glob(pattern: Text, visit: extern "C" fn(*const c_char, Value, *mut c_void), data: Value) {
    from_c(|vm| {
        let paths: RArray = vm.call(Dir.get(), id!("glob"), &[pattern.string().value()])?.to(vm)?;
        let encoding = CEncoding::from(Encoding::BINARY).as_ptr().cast_mut();
        paths
            .iter()
            .filter_map(Value::cast::<RString>)
            .try_for_each(|path| visit.run(vm, (path.as_ptr().cast_const().cast(), data, encoding)))
    })
}
