//! The environment's primitives. `builtins/env.rb` makes ENV of them.

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;

use balas_vm::prelude::*;

use crate::io::sys::{self, OrRaise};
use crate::load::gems;

fn string(bytes: &OsStr) -> Value {
    crate::file::external_string(bytes.as_bytes(), crate::encoding::locale()).freeze()
}

/// `role` is "name" or "value".
#[primitive]
fn env_text(text: RString, role: Symbol) -> Result<RString> {
    if !text.encoding().is_ascii_compatible() {
        raise!(
            ArgumentError,
            "bad environment variable {role}: ASCII incompatible encoding: {}",
            text.encoding().name()
        );
    }
    if text.bytes().contains(&0) {
        raise!(ArgumentError, "bad environment variable {role}: contains null byte");
    }
    Ok(text)
}

fn checked(text: RString, role: Id) -> Result<RString> {
    env_text(text, role.symbol())
}

/// Sets a variable, or with `None` removes it.
pub fn assign(name: &[u8], value: Option<&[u8]>) -> std::io::Result<()> {
    if name == b"TZ" {
        crate::time::system::forget_zone();
    }
    let (name, value) = (CString::new(name)?, value.map(CString::new).transpose()?);
    // SAFETY: C strings, which libc copies. Only the holder of the global lock changes the environment.
    sys::check(unsafe {
        match value {
            Some(value) => libc::setenv(name.as_ptr(), value.as_ptr(), 1),
            None => libc::unsetenv(name.as_ptr()),
        }
    })
    .map(drop)
}

#[primitive]
fn env_get(name: RString) -> Result<Option<Value>> {
    let name = OsStr::from_bytes(checked(name, id!("name"))?.bytes());
    Ok(std::env::var_os(name).map(|value| string(&value)))
}

#[primitive]
fn env_set(vm: &mut Vm, name: RString, value: RString) -> Result<()> {
    gems::prepare_to_change(vm, name.bytes())?;
    let assigned = assign(checked(name, id!("name"))?.bytes(), Some(checked(value, id!("value"))?.bytes()));
    assigned.or_raise_about(vm, format!("setenv({name})"))
}

/// Returns the old value.
#[primitive]
fn env_delete(vm: &mut Vm, name: RString) -> Result<Option<Value>> {
    gems::prepare_to_change(vm, name.bytes())?;
    Ok(env_get(name)?.filter(|_| assign(name.bytes(), None).is_ok()))
}

#[primitive]
fn env_pairs() -> RArray {
    std::env::vars_os().map(|(name, value)| (string(&name), string(&value))).collect()
}
