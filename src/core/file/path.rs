//! Paths as text: conversion of arguments, and the operations that never ask the file system.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;

use balas_vm::prelude::*;

/// A String of bytes that came from the operating system, such as a path or an argument.
pub fn system_string(bytes: &[u8]) -> RString {
    string_in(bytes, crate::encoding::default_external())
}

/// As [`system_string`] for a chosen encoding. US-ASCII gives way to binary when it cannot hold the bytes.
pub fn string_in(bytes: &[u8], encoding: Encoding) -> RString {
    RString::new(bytes, if encoding == Encoding::US_ASCII && !bytes.is_ascii() { Encoding::BINARY } else { encoding })
}

/// As [`string_in`], converted to the default internal encoding if there is one and that can be done.
pub fn external_string(bytes: &[u8], encoding: Encoding) -> RString {
    let string = string_in(bytes, encoding);
    crate::encoding::default_internal().map_or(string, |internal| crate::encoding::transcode::export(string, internal))
}

/// Raises unless C can take the whole of `text` as a string.
pub fn check_no_nul(text: RString) -> Result<RString> {
    if text.bytes().contains(&0) { Err(err!(ArgumentError, "string contains null byte")) } else { Ok(text) }
}

/// A frozen String with no NUL, in an ASCII-compatible encoding. As a parameter it converts with `to_path`.
#[derive(Clone, Copy, Trace)]
pub struct FilePath(RString);

impl FromValue for FilePath {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let converted = if value.is::<RString>() { None } else { vm.try_call(value, id!("to_path"), &[])? };
        let mut string: RString = converted.unwrap_or(value).to(vm)?;
        let encoding = string.encoding();
        if !encoding.is_ascii_compatible() {
            raise!(
                EncodingCompatibilityError,
                "path name must be ASCII-compatible ({}): {}",
                encoding.name(),
                vm.inspect(string)?
            );
        }
        balas_vm::shortage::before_copying(string.value(), &[])?;
        let is_raw = encoding == Encoding::BINARY || encoding == Encoding::US_ASCII;
        if crate::encoding::default_internal().is_some() && !is_raw && !string.is_ascii_only() {
            string = crate::encoding::transcode::export(string, crate::encoding::default_external());
        }
        Self::new(string)
    }
}

impl From<FilePath> for Value {
    fn from(path: FilePath) -> Self {
        path.0.value()
    }
}

impl FilePath {
    pub fn new(string: RString) -> Result<Self> {
        if memchr::memchr(0, string.bytes()).is_some() {
            raise!(ArgumentError, "path name contains null byte");
        }
        Ok(Self(string.frozen_copy()))
    }

    pub fn string(self) -> RString {
        self.0
    }

    pub fn bytes<'a>(self) -> &'a [u8] {
        self.0.bytes()
    }

    pub fn c<'a>(self) -> &'a CStr {
        // SAFETY: a String ends in a NUL, and this one is frozen and has no other.
        unsafe { CStr::from_ptr(self.0.as_ptr().cast()) }
    }

    /// Other bytes in this path's encoding.
    pub fn like(self, bytes: &[u8]) -> RString {
        RString::new(bytes, self.0.encoding())
    }
}

pub fn os_path(bytes: &[u8]) -> &std::path::Path {
    OsStr::from_bytes(bytes).as_ref()
}

pub fn without_trailing_slashes(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|byte| *byte != b'/').map_or(0, |last| last + 1)]
}

pub fn last_component(path: &[u8]) -> &[u8] {
    match without_trailing_slashes(path) {
        [] => &path[..path.len().min(1)],
        path => &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..],
    }
}

/// The last dot of a name and what follows it. Leading dots do not count.
pub fn extension(name: &[u8]) -> &[u8] {
    let name = &name[name.iter().take_while(|byte| **byte == b'.').count()..];
    memchr::memrchr(b'.', name).map_or(&[], |dot| &name[dot..])
}

pub fn parent(path: &[u8]) -> &[u8] {
    let path = &path[path.iter().take_while(|byte| **byte == b'/').count().saturating_sub(1)..];
    match memchr::memrchr(b'/', without_trailing_slashes(path)).map(|slash| without_trailing_slashes(&path[..slash])) {
        Some([]) => b"/",
        Some(folder) => folder,
        None if path.starts_with(b"/") => b"/",
        None => b".",
    }
}

#[method(File, singleton)]
pub fn basename(_: Value, path: FilePath, suffix: Option<RString>) -> Result<RString> {
    let name = last_component(path.bytes());
    let Some(suffix) = suffix else { return Ok(path.like(name)) };
    if !suffix.encoding().is_ascii_compatible() {
        raise!(EncodingCompatibilityError, "incompatible character encoding: {}", suffix.encoding().name());
    }
    check_no_nul(suffix)?;
    let stem = match suffix.bytes() {
        _ if path.0.compatible_encoding(suffix).is_none() => None,
        b".*" => name.strip_suffix(extension(name)),
        [mark, b'*'] => memchr::memrchr(*mark, name).map(|at| &name[..at]),
        suffix => name.strip_suffix(suffix).filter(|stem| path.0.encoding().char_head(name, stem.len()) == stem.len()),
    };
    Ok(path.like(stem.filter(|stem| !stem.is_empty()).unwrap_or(name)))
}

#[method(File, singleton)]
pub fn dirname(_: Value, path: FilePath, levels: Option<i32>) -> Result<RString> {
    let (mut folder, levels) = (path.bytes(), levels.unwrap_or(1));
    if levels < 0 {
        raise!(ArgumentError, "negative level: {levels}");
    }
    for _ in 0..(levels as usize).min(folder.len() + 1) {
        folder = parent(folder);
    }
    Ok(path.like(folder))
}

#[method(File, singleton)]
fn extname(_: Value, path: FilePath) -> RString {
    path.like(extension(last_component(path.bytes())))
}

#[method(File, singleton)]
fn split(_: Value, path: FilePath) -> (RString, RString) {
    (path.like(parent(path.bytes())), path.like(last_component(path.bytes())))
}

#[method(File, singleton)]
fn path(_: Value, path: FilePath) -> RString {
    path.0
}

#[method(File, "absolute_path?", singleton)]
fn is_absolute(_: Value, path: FilePath) -> bool {
    path.bytes().starts_with(b"/")
}

fn part_to_join(vm: &mut Vm, part: Value) -> Result<RString> {
    if let Some(parts) = part.cast::<RArray>() {
        vm.check_stack(0)?;
        let joined = vm.guard_recursion(id!("join"), part, Value::NIL, |vm| join(vm, part, &parts.to_values()?))?;
        return joined.ok_or_else(|| err!(ArgumentError, "recursive array"));
    }
    match part.cast::<RString>() {
        Some(text) if text.encoding().is_ascii_compatible() => check_no_nul(text),
        _ => part.to::<FilePath>(vm).map(FilePath::string),
    }
}

#[method(File, singleton)]
pub fn join(vm: &mut Vm, _: Value, parts: &[Value]) -> Result<RString> {
    let Some((first, rest)) = parts.split_first() else { return Ok(RString::binary("")) };
    let joined = part_to_join(vm, *first)?.dup();
    for part in rest {
        let part = part_to_join(vm, *part)?;
        if part.bytes().starts_with(b"/") {
            joined.builder().resize(without_trailing_slashes(joined.bytes()).len())?;
        } else if !joined.bytes().ends_with(b"/") {
            joined.builder().append(b"/")?;
        }
        joined.builder().concat(part)?;
    }
    Ok(joined)
}
