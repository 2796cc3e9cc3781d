//! File: paths, and what the file system knows of them.

pub mod braces;
pub mod expand;
pub mod path;
mod pathname;
pub mod pattern;
pub mod status;

use std::ffi::CStr;
use std::os::unix::ffi::OsStringExt;

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;
use balas_vm::symbol::intern;
pub use path::{FilePath, check_no_nul, external_string, os_path, system_string};

use crate::io::sys::{self, OrRaise};
use crate::io::{RIo, libc_constants};

#[init]
fn define(_: &mut Vm) -> Result<()> {
    use libc::*;
    let class = classes::File.get();
    let constants = class.define_module("Constants");
    classes::IO.get().add_to_ancestry(constants, false);
    libc_constants!(constants; LOCK_SH LOCK_EX LOCK_UN LOCK_NB);
    let numbers = [
        ("RDONLY", O_RDONLY),
        ("WRONLY", O_WRONLY),
        ("RDWR", O_RDWR),
        ("APPEND", O_APPEND),
        ("CREAT", O_CREAT),
        ("EXCL", O_EXCL),
        ("NONBLOCK", O_NONBLOCK),
        ("TRUNC", O_TRUNC),
        ("NOCTTY", O_NOCTTY),
        ("BINARY", 0),
        ("SHARE_DELETE", 0),
        ("SYNC", O_SYNC),
        ("DSYNC", O_DSYNC),
        ("RSYNC", O_RSYNC),
        ("NOFOLLOW", O_NOFOLLOW),
        ("NOATIME", O_NOATIME),
        ("DIRECT", O_DIRECT),
        ("TMPFILE", O_TMPFILE),
        ("FNM_NOESCAPE", pattern::NO_ESCAPE),
        ("FNM_PATHNAME", pattern::PATHNAME),
        ("FNM_DOTMATCH", pattern::DOT_MATCH),
        ("FNM_CASEFOLD", pattern::CASE_FOLD),
        ("FNM_EXTGLOB", pattern::BRACES),
        ("FNM_SYSCASE", 0),
        ("FNM_SHORTNAME", 0),
    ];
    numbers.into_iter().for_each(|(name, number)| constants.insert_constant(intern(name), number));
    let text = |text: &str| RString::interned(text.as_bytes(), Encoding::US_ASCII);
    constants.insert_constant(id!("NULL"), text("/dev/null"));
    class.insert_constant(id!("SEPARATOR"), text("/"));
    class.insert_constant(id!("Separator"), text("/"));
    class.insert_constant(id!("ALT_SEPARATOR"), Value::NIL);
    class.insert_constant(id!("PATH_SEPARATOR"), text(":"));
    Ok(())
}

/// Converts every path, then applies `call` to each. Returns their number.
fn apply(vm: &mut Vm, paths: &[Value], call: impl Fn(&CStr) -> std::io::Result<i32>) -> Result<usize> {
    let paths = paths.iter().map(|path| path.to::<FilePath>(vm)).collect::<Result<Values>>()?;
    for path in paths.iter() {
        call(path.to::<FilePath>(vm)?.c()).or_raise_in(vm, "apply2files", *path)?;
    }
    Ok(paths.len())
}

/// C's `NUM2UINT`: permissions, or a user's or group's number.
#[derive(Clone, Copy)]
pub struct Unsigned(pub u32);

impl FromValue for Unsigned {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        match value.to::<i64>(vm)? {
            number if number > u32::MAX.into() => {
                raise!(RangeError, "integer {number} too big to convert to 'unsigned int'")
            }
            number if number < i32::MIN.into() => {
                raise!(RangeError, "integer {number} too small to convert to 'unsigned int'")
            }
            number => Ok(Self(number as u32)),
        }
    }
}

/// Nil leaves the owner as it is.
fn owner(id: &Nilable<Unsigned>) -> u32 {
    id.0.map_or(u32::MAX, |id| id.0)
}

#[method(File, "delete", "unlink", singleton)]
fn delete(vm: &mut Vm, _: Value, paths: &[Value]) -> Result<usize> {
    apply(vm, paths, sys::unlink)
}

#[method(File, singleton)]
fn chmod(vm: &mut Vm, _: Value, mode: Unsigned, paths: &[Value]) -> Result<usize> {
    apply(vm, paths, |path| sys::chmod(path, mode.0))
}

#[method(File, singleton)]
fn lchmod(vm: &mut Vm, _: Value, mode: Unsigned, paths: &[Value]) -> Result<usize> {
    apply(vm, paths, |path| sys::fchmodat(libc::AT_FDCWD, path, mode.0, libc::AT_SYMLINK_NOFOLLOW))
}

#[method(File, singleton)]
fn chown(vm: &mut Vm, _: Value, user: Nilable<Unsigned>, group: Nilable<Unsigned>, paths: &[Value]) -> Result<usize> {
    apply(vm, paths, |path| sys::fchownat(libc::AT_FDCWD, path, owner(&user), owner(&group), 0))
}

#[method(File, singleton)]
fn lchown(vm: &mut Vm, _: Value, user: Nilable<Unsigned>, group: Nilable<Unsigned>, paths: &[Value]) -> Result<usize> {
    apply(vm, paths, |path| sys::fchownat(libc::AT_FDCWD, path, owner(&user), owner(&group), libc::AT_SYMLINK_NOFOLLOW))
}

fn set_times(vm: &mut Vm, times: [Value; 2], paths: &[Value], flags: i32) -> Result<usize> {
    let mut stamps = [libc::timespec { tv_sec: 0, tv_nsec: libc::UTIME_NOW }; 2];
    for (stamp, time) in stamps.iter_mut().zip(times).filter(|_| times != [Value::NIL; 2]) {
        *stamp = crate::time::to_timespec(vm, time)?;
    }
    apply(vm, paths, |path| sys::utimensat(libc::AT_FDCWD, path, &stamps, flags))
}

#[method(File, singleton)]
fn utime(vm: &mut Vm, _: Value, accessed: Value, modified: Value, paths: &[Value]) -> Result<usize> {
    set_times(vm, [accessed, modified], paths, 0)
}

#[method(File, singleton)]
fn lutime(vm: &mut Vm, _: Value, accessed: Value, modified: Value, paths: &[Value]) -> Result<usize> {
    set_times(vm, [accessed, modified], paths, libc::AT_SYMLINK_NOFOLLOW)
}

fn between(
    vm: &mut Vm,
    call: fn(&CStr, &CStr) -> std::io::Result<i32>,
    function: &str,
    paths: [FilePath; 2],
) -> Result<i32> {
    call(paths[0].c(), paths[1].c()).map_err(|error| {
        if sys::errno_of(&error) == libc::EEXIST {
            return sys::error(vm, libc::EEXIST, "syserr_fail2_in", paths[1]);
        }
        let both = paths[0].like(&[b"(", paths[0].bytes(), b", ", paths[1].bytes(), b")"].concat());
        sys::error(vm, sys::errno_of(&error), function, both)
    })
}

#[method(File, singleton)]
fn rename(vm: &mut Vm, _: Value, from: FilePath, to: FilePath) -> Result<i32> {
    between(vm, sys::rename, "rb_file_s_rename", [from, to])
}

#[method(File, singleton)]
fn link(vm: &mut Vm, _: Value, from: FilePath, to: FilePath) -> Result<i32> {
    between(vm, sys::link, "rb_file_s_link", [from, to])
}

#[method(File, singleton)]
fn symlink(vm: &mut Vm, _: Value, target: FilePath, path: FilePath) -> Result<i32> {
    between(vm, sys::symlink, "rb_file_s_symlink", [target, path])
}

#[method(File, singleton)]
fn readlink(vm: &mut Vm, _: Value, path: FilePath) -> Result<RString> {
    let target = os_path(path.bytes()).read_link().or_raise_in(vm, "rb_readlink", path)?;
    Ok(system_string(&target.into_os_string().into_vec()))
}

#[method(File, singleton)]
fn mkfifo(vm: &mut Vm, _: Value, path: FilePath, mode: Option<Unsigned>) -> Result<i32> {
    sys::mkfifo(path.c(), mode.map_or(0o666, |mode| mode.0)).or_raise_in(vm, "rb_file_s_mkfifo", path)
}

#[method(File, singleton)]
fn truncate(vm: &mut Vm, _: Value, path: FilePath, length: i64) -> Result<i32> {
    sys::truncate(path.c(), length).or_raise_in(vm, "rb_file_s_truncate", path)
}

#[method(File, singleton)]
fn umask(_: Value, mask: Option<Unsigned>) -> u32 {
    // SAFETY: it takes any number, and cannot fail.
    let exchange = |mask| unsafe { libc::umask(mask) };
    let previous = exchange(mask.map_or(0o777, |mask| mask.0));
    if mask.is_none() {
        exchange(previous);
    }
    previous
}

#[method(File, "chmod")]
fn chmod_file(vm: &mut Vm, io: RIo, mode: Unsigned) -> Result<i32> {
    let stream = io.open(vm)?;
    stream.checked(vm, sys::fchmod(stream.fd.get(), mode.0), "rb_file_chmod")
}

#[method(File, "chown")]
fn chown_file(vm: &mut Vm, io: RIo, user: Nilable<Unsigned>, group: Nilable<Unsigned>) -> Result<i32> {
    let stream = io.open(vm)?;
    stream.checked(vm, sys::fchown(stream.fd.get(), owner(&user), owner(&group)), "rb_file_chown")
}

#[method(File, "truncate")]
fn truncate_file(vm: &mut Vm, io: RIo, length: i64) -> Result<i32> {
    let stream = io.open(vm)?;
    stream.check_writable()?;
    stream.flush(vm)?;
    stream.checked(vm, sys::ftruncate(stream.descriptor()?, length), "rb_file_truncate")
}

#[method(File)]
fn flock(vm: &mut Vm, io: RIo, operation: i32) -> Result<Value> {
    let stream = io.open(vm)?;
    stream.flush(vm)?;
    let fd = stream.descriptor()?;
    match crate::thread::blocking(vm, || sys::flock(fd, operation))? {
        Err(error) if sys::errno_of(&error) == libc::EWOULDBLOCK => Ok(Value::FALSE),
        result => stream.checked(vm, result, "rb_file_flock").map(Value::from),
    }
}
