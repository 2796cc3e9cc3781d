//! Making paths absolute.

use std::io;
use std::os::unix::ffi::OsStringExt;

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use super::path::os_path;
use super::{FilePath, system_string};
use crate::io::sys::{self, OrRaise};
use crate::process::users;

pub fn current_directory(vm: &mut Vm) -> Result<RString> {
    Ok(system_string(&std::env::current_dir().or_raise_about(vm, "getcwd")?.into_os_string().into_vec()))
}

/// The home of the named user, or of the current one if the name is empty.
pub fn home_directory(user: &[u8]) -> Result<RString> {
    let home = match user {
        [] => std::env::var_os("HOME").map(OsStringExt::into_vec).or_else(users::own_home),
        name => users::find_user(name).map(|user| user.home),
    };
    match home {
        Some(home) => Ok(system_string(&home)),
        None if user.is_empty() => raise!(ArgumentError, "couldn't find HOME environment -- expanding '~'"),
        None => raise!(ArgumentError, "user {} doesn't exist", String::from_utf8_lossy(user)),
    }
}

/// Appends the components of `relative` to the absolute path `base`, resolving `.` and `..` as text.
pub fn append_components(base: &mut Vec<u8>, relative: &[u8]) {
    for component in relative.split(|byte| *byte == b'/') {
        match component {
            b"" | b"." => {}
            b".." => {
                let root = base.iter().take_while(|byte| **byte == b'/').count();
                base.truncate(memchr::memrchr(b'/', base).unwrap_or(0).max(root));
            }
            name if base.ends_with(b"/") => base.extend(name),
            name => base.extend(b"/".iter().chain(name)),
        }
    }
}

/// `path` from `folder`, or from the current directory. A leading `~` is a home only if `expands_home`.
pub fn expand(vm: &mut Vm, path: FilePath, folder: Value, expands_home: bool) -> Result<RString> {
    let (base, rest) = match path.bytes() {
        [b'~', rest @ ..] if expands_home => {
            let (user, rest) = rest.split_at(memchr::memchr(b'/', rest).unwrap_or(rest.len()));
            match home_directory(user)? {
                home if home.bytes().starts_with(b"/") => (home, rest),
                _ if user.is_empty() => raise!(ArgumentError, "non-absolute home"),
                _ => raise!(ArgumentError, "non-absolute home of {}", String::from_utf8_lossy(user)),
            }
        }
        whole @ [b'/', ..] => (path.like(&whole[..whole.iter().take_while(|byte| **byte == b'/').count()]), whole),
        whole if folder.is_nil() => (current_directory(vm)?, whole),
        whole => {
            let folder = folder.to(vm)?;
            (expand(vm, folder, Value::NIL, expands_home)?, whole)
        }
    };
    let mut bytes = base.bytes()[..base.bytes().iter().take_while(|byte| **byte == b'/').count()].to_vec();
    append_components(&mut bytes, base.bytes());
    append_components(&mut bytes, rest);
    // The C locale says nothing of what the bytes of a folder's name mean, so the path's own encoding stands.
    let is_locale_ascii = folder.is_nil() && crate::encoding::default_external() == Encoding::US_ASCII;
    let says_nothing = is_locale_ascii || base.encoding() == Encoding::US_ASCII;
    let encoding = if path.bytes().is_empty() && base.is_ascii_only() || says_nothing && path.string().is_ascii_only() {
        path.string().encoding()
    } else if folder.is_nil() {
        path.string().check_encoding(base)?
    } else {
        // The error names the folder's encoding first.
        path.string().check_encoding(base).or_else(|_| base.check_encoding(path.string()))?
    };
    Ok(RString::new(&bytes, encoding))
}

#[method(File, singleton)]
pub fn expand_path(vm: &mut Vm, _: Value, path: FilePath, folder: Option<Value>) -> Result<RString> {
    expand(vm, path, folder.unwrap_or_default(), true)
}

#[method(File, singleton)]
pub fn absolute_path(vm: &mut Vm, _: Value, path: FilePath, folder: Option<Value>) -> Result<RString> {
    expand(vm, path, folder.unwrap_or_default(), false)
}

pub fn resolve(path: &[u8]) -> io::Result<Vec<u8>> {
    os_path(path).canonicalize().map(|real| real.into_os_string().into_vec())
}

/// Follows `path` from the real folder `real`, a name at a time. On failure `real` is the name at fault.
fn follow(real: &mut Vec<u8>, path: &[u8], needs_last: bool, links_left: &mut u32) -> io::Result<()> {
    if path.starts_with(b"/") {
        real.truncate(1);
    }
    let mut names = path.split(|byte| *byte == b'/').filter(|name| !name.is_empty()).peekable();
    while let Some(name) = names.next() {
        let is_needed = needs_last || names.peek().is_some();
        append_components(real, name);
        match os_path(real).read_link() {
            Ok(target) => {
                *links_left = links_left.checked_sub(1).ok_or_else(|| io::Error::from_raw_os_error(libc::ELOOP))?;
                let link = real.clone();
                append_components(real, b"..");
                match follow(real, &target.into_os_string().into_vec(), is_needed, links_left) {
                    // A link under /proc to a pipe or a socket leads somewhere, though its text names no file.
                    Err(error) if sys::errno_of(&error) == libc::ENOENT && os_path(&link).exists() => *real = link,
                    followed => followed?,
                }
            }
            Err(error)
                if sys::errno_of(&error) == libc::EINVAL || (sys::errno_of(&error) == libc::ENOENT && !is_needed) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn real(vm: &mut Vm, path: FilePath, folder: Option<FilePath>, needs_last: bool) -> Result<RString> {
    const MOST_LINKS: u32 = 40;
    let whole = match folder.filter(|_| !path.bytes().starts_with(b"/")) {
        Some(folder) => super::path::join(vm, Value::NIL, &[folder.into(), path.into()])?,
        None => path.string(),
    };
    let mut found =
        if whole.bytes().starts_with(b"/") { b"/".to_vec() } else { current_directory(vm)?.bytes().to_vec() };
    let followed = match whole.is_empty() && needs_last {
        true => Err(io::Error::from_raw_os_error(libc::ENOENT)),
        false => follow(&mut found, whole.bytes(), needs_last, &mut { MOST_LINKS }),
    };
    followed.or_raise_in(
        vm,
        if needs_last { "rb_check_realpath_internal" } else { "realpath_rec" },
        if needs_last { whole } else { path.like(&found) },
    )?;
    let real = RString::new(&found, if needs_last { path.string() } else { whole }.encoding());
    Ok(match real.code_range() {
        CodeRange::Broken if system_string(&found).code_range() == CodeRange::Broken => RString::binary(found),
        CodeRange::Broken => system_string(&found),
        _ => real,
    })
}

#[method(File, singleton)]
pub fn realpath(vm: &mut Vm, _: Value, path: FilePath, folder: Option<Nilable<FilePath>>) -> Result<RString> {
    real(vm, path, folder.and_then(|folder| folder.0), true)
}

#[method(File, singleton)]
fn realdirpath(vm: &mut Vm, _: Value, path: FilePath, folder: Option<Nilable<FilePath>>) -> Result<RString> {
    real(vm, path, folder.and_then(|folder| folder.0), false)
}
