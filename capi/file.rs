//! Paths and files.

use balas_core::file::{path, status};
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

/// `length` is the path's on the way in, or null if the path is terminated.
fn measured<'a>(path: Text, length: Out<c_long>) -> &'a [u8] {
    path.up_to(length.get().and_then(|length| length.try_into().ok()).unwrap_or(isize::MAX as usize))
        .unwrap_or_default()
}

/// Finds the last component, and gives its length without and with its extension. The second is -1 for the root.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_enc_find_basename(
    whole: Text,
    stem_length: Out<c_long>,
    length: Out<c_long>,
    _encoding: CEncoding,
) -> *const c_char {
    let bytes = measured(whole, length);
    let name = path::last_component(bytes);
    stem_length.set((name.len() - path::extension(name).len()) as c_long);
    if name == b"/" {
        length.set(-1);
        return within(whole, bytes.len() - 1);
    }
    length.set(name.len() as c_long);
    name.as_ptr().cast()
}

/// Null if there is no extension.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_enc_find_extname(whole: Text, length: Out<c_long>, _encoding: CEncoding) -> *const c_char {
    let extension = path::extension(path::last_component(measured(whole, length)));
    length.set(extension.len() as c_long);
    if extension.is_empty() { std::ptr::null() } else { extension.as_ptr().cast() }
}

/// A null pointer gives an uninitialized File::Stat.
#[unsafe(no_mangle)]
pub extern "C" fn rb_stat_new(known: Option<&libc::stat>) -> Value {
    let Some(known) = known else { return from_c(|vm| classes::FileStat.get().allocate(vm)) };
    // SAFETY: it holds only integers.
    let mut wide: libc::statx = unsafe { std::mem::zeroed() };
    wide.stx_mask = libc::STATX_BASIC_STATS;
    (wide.stx_dev_major, wide.stx_dev_minor) = (libc::major(known.st_dev), libc::minor(known.st_dev));
    (wide.stx_rdev_major, wide.stx_rdev_minor) = (libc::major(known.st_rdev), libc::minor(known.st_rdev));
    (wide.stx_ino, wide.stx_mode, wide.stx_nlink) = (known.st_ino, known.st_mode as u16, known.st_nlink as u32);
    (wide.stx_uid, wide.stx_gid, wide.stx_size) = (known.st_uid, known.st_gid, known.st_size as u64);
    (wide.stx_blksize, wide.stx_blocks) = (known.st_blksize as u32, known.st_blocks as u64);
    (wide.stx_atime.tv_sec, wide.stx_atime.tv_nsec) = (known.st_atime, known.st_atime_nsec as u32);
    (wide.stx_mtime.tv_sec, wide.stx_mtime.tv_nsec) = (known.st_mtime, known.st_mtime_nsec as u32);
    (wide.stx_ctime.tv_sec, wide.stx_ctime.tv_nsec) = (known.st_ctime, known.st_ctime_nsec as u32);
    status::new(wide)
}

/// Visits the paths that match, with their encoding, until an answer is not 0. Returns that answer.
fn each_match(
    pattern: Text,
    flags: c_int,
    visit: impl Fn(&mut Vm, *const c_char, *mut c_void) -> Result<c_int>,
) -> c_int {
    from_c(|vm| {
        let paths: RArray = vm.call(Dir.get(), id!("glob"), &[pattern.string().value(), flags.into()])?.to(vm)?;
        let encoding = CEncoding::from(Encoding::BINARY).as_ptr().cast_mut();
        for path in paths.iter().filter_map(Value::cast::<RString>) {
            let answer = visit(vm, path.as_ptr().cast_const().cast(), encoding)?;
            if answer != 0 {
                return Ok(answer);
            }
        }
        Ok(0)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_glob(pattern: Text, visit: extern "C" fn(*const c_char, Value, *mut c_void), data: Value) {
    each_match(pattern, 0, |vm, path, encoding| visit.run(vm, (path, data, encoding)).map(|()| 0));
}

/// `ruby_glob_func *`.
type GlobFunction = extern "C" fn(*const c_char, Opaque, *mut c_void) -> c_int;

#[unsafe(no_mangle)]
pub extern "C" fn ruby_glob(pattern: Text, flags: c_int, visit: GlobFunction, data: Opaque) -> c_int {
    each_match(pattern, flags, |vm, path, encoding| visit.run(vm, (path, data, encoding)))
}

/// `ruby_glob` expands braces too.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_brace_glob(pattern: Text, flags: c_int, visit: GlobFunction, data: Opaque) -> c_int {
    ruby_glob(pattern, flags, visit, data)
}
