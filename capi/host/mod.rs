//! The host API of `include/balas.h`, which is written by hand and is the reference for these functions.
//!
//! Invariant: a host holds no value, only a [`handles::Handle`], and never holds the lock. Every export runs through
//! [`attempt`], which takes the lock and turns any error into a record, so nothing here jumps.
//!
//! Checked by the `balas_h_*` programs of `ext-tests/embedding`.

mod callbacks;
mod calls;
mod failure;
mod handles;
mod lifecycle;
mod names;
mod values;

use balas_core::thread::guest;

use self::failure::Status;
use self::handles::Handle;
use self::names::symbol;
use crate::prelude::*;

/// Runs the body of an export with the lock.
#[inline(always)]
fn attempt(body: impl FnOnce(&mut Vm) -> Result<()>) -> Status {
    if let Some(reason) = lifecycle::obstacle() {
        return Status::refusal(reason);
    }
    let outcome = guest::visit(
        #[inline(always)]
        |vm| {
            // An error that the host is given has been handled, and is not the cause of the next.
            let errinfo = vm.errinfo();
            let status = body(vm).map_or_else(|error| Status::of(vm, error), |()| Status::OK);
            vm.set_errinfo(errinfo);
            status
        },
    );
    outcome.unwrap_or_else(|| Status::refusal(lifecycle::STOPPED))
}

/// [`attempt`] for a body whose result the host may want. It is zero after a failure.
#[inline(always)]
fn answer<T: Default>(result: Out<T>, body: impl FnOnce(&mut Vm) -> Result<T>) -> Status {
    let mut found = T::default();
    let status = attempt(
        #[inline(always)]
        |vm| body(vm).map(|answer| found = answer),
    );
    // Not before: the place may be one of the arguments.
    result.set(found);
    status
}

/// [`answer`] for a value, which gets a handle only if the host wants it.
#[inline(always)]
fn produce<T: Into<Value>>(result: Out<Handle>, body: impl FnOnce(&mut Vm) -> Result<T>) -> Status {
    let is_wanted = !result.is_null();
    answer(
        result,
        #[inline(always)]
        |vm| body(vm).and_then(|value| if is_wanted { Handle::hold(value.into()) } else { Ok(Handle::NONE) }),
    )
}

/// Refuses a pointer and a count that cannot describe an array of `T`.
fn check_extent<T>(is_null: bool, count: usize) -> Result<()> {
    if is_null && count > 0 {
        raise!(ArgumentError, "NULL pointer given");
    } else if count > isize::MAX as usize / size_of::<T>() {
        raise!(ArgumentError, "length too big: {count}");
    }
    Ok(())
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| err!(EncodingError, "invalid byte sequence in UTF-8"))
}
