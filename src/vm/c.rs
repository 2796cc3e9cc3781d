//! Calls into C, and the way out of them when an export fails.
//!
//! Invariant: every call from Rust or compiled code into C that may raise records a landing point, so a jump to the
//! innermost one skips only C frames.

use balas_machine::{MAX_C_ARGUMENTS, call_with_landing, land};

use crate::error::{PENDING, arity_error};
use crate::execution::CURRENT;
use crate::{Args, Error, Outcome, RArray, Result, Trace, Value, Vm};

/// The address of `rb_f_notimplement`.
pub static NOT_IMPLEMENTED: crate::Locked<std::cell::Cell<*const ()>> =
    crate::Locked::new(std::cell::Cell::new(std::ptr::null()));

/// Whether the program has loaded an extension.
pub static HAS_EXTENSIONS: crate::Locked<std::cell::Cell<bool>> = crate::Locked::new(std::cell::Cell::new(false));

/// A method that an extension defined, with `rb_define_method`'s arity.
#[derive(Clone, Copy, PartialEq, Eq, Trace)]
pub struct CMethod {
    #[untraced]
    function: *const (),
    arity: i8,
}

impl CMethod {
    /// # Safety
    /// `function` has the signature that `arity` (-2 to 15) stands for, and stays loaded.
    pub unsafe fn new(function: *const (), arity: i8) -> Self {
        Self { function, arity }
    }

    pub fn function(self) -> *const () {
        self.function
    }

    pub fn arity(self) -> i8 {
        self.arity
    }

    #[inline]
    pub(crate) fn call(self, vm: &mut Vm, receiver: Value, args: &Args) -> Result<Value> {
        let values = args.values();
        let mut words = [std::mem::MaybeUninit::<usize>::uninit(); MAX_C_ARGUMENTS];
        let mut count = 0;
        let mut push = |word: usize| {
            words[count % MAX_C_ARGUMENTS].write(word);
            count += 1;
        };
        let mut few = [std::mem::MaybeUninit::<Value>::uninit(); MAX_C_ARGUMENTS];
        match self.arity {
            -1 => {
                // C may assign to `argv`, and the values may be the caller's own variables.
                let argv = match few.get_mut(..values.len()) {
                    Some(room) => room.write_copy_of_slice(values).as_mut_ptr(),
                    None => crate::Values::from_slice(values).into_array().as_ptr(),
                };
                [values.len(), argv as usize, receiver.bits() as usize].into_iter().for_each(push);
            }
            -2 => [receiver, RArray::from_slice(values).value()].iter().for_each(|value| push(value.bits() as usize)),
            arity if values.len() != arity as usize => {
                return Err(arity_error(values.len(), arity as usize, arity as usize));
            }
            _ => std::iter::once(&receiver).chain(values).for_each(|value| push(value.bits() as usize)),
        }
        // SAFETY: the promise made to `new`; a method returns a value.
        unsafe { call_words(vm, self.function, words.as_ptr().cast(), count).map(|word| Value::from_bits(word as u64)) }
    }
}

/// Calls a C function that takes up to 16 words, and catches what it raises.
///
/// # Safety
/// `function` takes these arguments.
#[inline]
pub unsafe fn call<const N: usize>(vm: &mut Vm, function: *const (), arguments: [usize; N]) -> Result<usize> {
    let mut words = [0; MAX_C_ARGUMENTS];
    words[..N].copy_from_slice(&arguments);
    // SAFETY: the caller's promise.
    unsafe { call_words(vm, function, words.as_ptr(), N) }
}

/// # Safety
/// `function` takes the first `count` of `words`, which has room for 16.
#[inline(always)]
unsafe fn call_words(_: &mut Vm, function: *const (), words: *const usize, count: usize) -> Result<usize> {
    // SAFETY: the caller's promise.
    let word = unsafe { call_with_landing(function, words, count, CURRENT.landing.as_ptr()) };
    // A function that returns a plain integer may return these bits too, but then no error is pending.
    if word as u64 == Outcome::FAILED.0 && !PENDING.get().is_nil() {
        return Outcome::FAILED.result().map(|_| word);
    }
    Ok(word)
}

/// Makes the innermost call into C fail with `error`. Returns only if there is no such call.
///
/// # Safety
/// No Rust frame between here and that call has anything left to do or to drop.
#[inline]
pub unsafe fn unwind(error: Error) {
    let landing = CURRENT.landing.get();
    if !landing.is_null() {
        // SAFETY: the module's invariant and the caller's promise.
        unsafe { land(landing, Outcome::from(Err(error)).0 as usize) }
    }
}
