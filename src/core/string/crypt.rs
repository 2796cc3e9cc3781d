//! `String#crypt`, through the system's library, which is loaded on first use.

use std::ffi::{CStr, c_char};
use std::sync::LazyLock;

use balas_vm::prelude::*;
use libloading::Library;

// SAFETY: loading the system's password hashing library has no side effects.
static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| unsafe { Library::new("libcrypt.so.1") }.ok());

type Crypt = unsafe extern "C" fn(*const c_char, *const c_char) -> *const c_char;

#[method(String)]
fn crypt(vm: &mut Vm, key: RString, salt: RString) -> Result<RString> {
    if let Some(wide) = [key, salt].iter().find(|string| string.encoding().min_len() > 1) {
        raise!(ArgumentError, "wide char encoding: {}", wide.encoding().name());
    }
    if !matches!(salt.bytes(), [1..=255, 1..=255, ..]) {
        raise!(ArgumentError, "salt too short (need >=2 bytes)");
    }
    if key.bytes().contains(&0) {
        raise!(ArgumentError, "string contains null byte");
    }
    // SAFETY: that is the signature of crypt(3).
    let Some(crypt) = LIBRARY.as_ref().and_then(|library| unsafe { library.get::<Crypt>(b"crypt") }.ok()) else {
        raise!(NotImplementedError, "crypt() function is unimplemented on this machine");
    };
    // SAFETY: both strings are terminated, and the lock keeps other threads from the static result.
    let hashed =
        unsafe { crypt(key.as_ptr().cast(), salt.as_ptr().cast()).as_ref().map(|start| CStr::from_ptr(start)) };
    let errno = std::io::Error::last_os_error().raw_os_error().unwrap_or(libc::EINVAL);
    // libxcrypt reports a bad salt with a result that starts with `*`, which no hash does.
    hashed
        .filter(|hashed| !hashed.to_bytes().starts_with(b"*"))
        .map(|hashed| RString::binary(hashed.to_bytes()))
        .ok_or_else(|| balas_vm::error::errno_error(vm, errno, b"crypt"))
}
