//! Paths and files.

use balas_vm::class::builtin::{Dir, File};

use crate::prelude::*;

#[unsafe(no_mangle)]
pub extern "C" fn rb_get_path(value: Value) -> Value {
    send(File.get(), id!("path"), &[value]).freeze()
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
    send(File.get(), id!("expand_path"), &[path, base])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_absolute_path(path: Value, base: Value) -> Value {
    send(File.get(), id!("absolute_path"), &[path, base])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_s_expand_path(argc: c_int, argv: Items<Value>) -> Value {
    send(File.get(), id!("expand_path"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_s_absolute_path(argc: c_int, argv: Items<Value>) -> Value {
    send(File.get(), id!("absolute_path"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_dirname(path: Value) -> Value {
    send(File.get(), id!("dirname"), &[path])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_directory_p(_receiver: Value, path: Value) -> Value {
    send(File.get(), id!("directory?"), &[path])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_file_size(file: Value) -> c_long {
    crate::numeric::rb_num2long(send(file, id!("size"), &[]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_dir_getwd() -> Value {
    send(Dir.get(), id!("pwd"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_getcwd() -> *mut c_char {
    crate::memory::duplicate(crate::string::rb_str_to_str(rb_dir_getwd()).bytes())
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
