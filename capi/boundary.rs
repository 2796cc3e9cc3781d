//! Crossing between C and Rust, in both directions.
//!
//! Invariant: a raise skips no Rust destructor. An error leaves an export only through [`from_c`] or [`fail`], after
//! the closure given to them has returned. Nothing to drop is held across those, across another export, or across a
//! direct call of C; [`Callback`] calls C with a landing point, and gives back what it raises as an `Err`.
//!
//! Exports are private to this crate and only C calls them, having the lock unless the C API says otherwise. Their
//! parameter types state the rest of the contract: an `RString` is a live String, and see [`crate::pointers`].

use std::convert::Infallible;
use std::ffi::c_int;
use std::ptr;

use balas_vm::class::builtin::Builtin;
use balas_vm::frame::{FrameRef, Native};
use balas_vm::prelude::*;

/// Runs the body of an export, and raises its error in C.
#[inline(always)]
pub(crate) fn from_c<T>(body: impl FnOnce(&mut Vm) -> Result<T>) -> T {
    // SAFETY: C calls an export with the lock.
    match body(unsafe { Vm::assume_locked() }) {
        Ok(result) => result,
        Err(error) => leave(error),
    }
}

/// [`from_c`] for a body whose result converts to a VALUE.
#[inline(always)]
pub(crate) fn value_from_c<T: Into<Value>>(body: impl FnOnce(&mut Vm) -> Result<T>) -> Value {
    from_c(|vm| body(vm).map(Into::into))
}

/// [`from_c`] for an export that always raises: the error that `body` builds, or one that it meets on the way.
pub(crate) fn fail(body: impl FnOnce(&mut Vm) -> Result<Error>) -> ! {
    match from_c(|vm| Err::<Infallible, _>(body(vm)?)) {}
}

#[cold]
#[inline(never)]
fn leave(error: Error) -> ! {
    // SAFETY: C calls an export with the lock.
    crate::control::set_stopped(unsafe { Vm::assume_locked() }, Value::NIL);
    // SAFETY: the module's invariant.
    unsafe { balas_vm::c::unwind(error) };
    // An embedder called us with no `rb_protect` around the call.
    std::process::exit(crate::embedding::finish(Err(error)))
}

/// The method `name` as the core library gave it to `class`, whatever the program has made of it since.
#[inline]
pub(crate) fn call_builtin_with(vm: &mut Vm, class: &Builtin, name: Id, receiver: Value, args: &Args) -> Result<Value> {
    match class.get().lookup_builtin(name) {
        Some(context) => vm.invoke(context, receiver, args),
        None => vm.call_with(receiver, name, args),
    }
}

#[inline]
pub(crate) fn call_builtin(
    vm: &mut Vm,
    class: &Builtin,
    name: Id,
    receiver: impl Into<Value>,
    values: &[Value],
) -> Result<Value> {
    call_builtin_with(vm, class, name, receiver.into(), &Args::new(values))
}

/// Calls the core library's singleton method of `class`, even if the program has replaced it.
pub(crate) fn call_class(vm: &mut Vm, class: &Builtin, name: Id, values: &[Value]) -> Result<Value> {
    match class.get().dispatch_class().lookup_builtin(name) {
        Some(context) => vm.invoke(context, class.get().value(), &Args::new(values)),
        None => vm.call(class.get(), name, values),
    }
}

/// The whole body of an export that is a built-in singleton method under another name.
pub(crate) fn forward_to_class(class: &Builtin, name: Id, values: &[Value]) -> Value {
    from_c(|vm| call_class(vm, class, name, values))
}

/// Calls one of Kernel's functions, such as `Integer` or `load`.
pub(crate) fn call_kernel(vm: &mut Vm, name: Id, values: &[Value]) -> Result<Value> {
    call_class(vm, &classes::Kernel, name, values)
}

/// The whole body of an export that is a built-in method under another name.
#[inline]
pub(crate) fn forward(class: &Builtin, name: Id, receiver: impl Into<Value>, values: &[Value]) -> Value {
    from_c(|vm| call_builtin(vm, class, name, receiver, values))
}

/// The whole body of an export that sends a message.
#[inline]
pub(crate) fn send(receiver: impl Into<Value>, name: Id, values: &[Value]) -> Value {
    from_c(|vm| vm.call(receiver, name, values))
}

/// `receiver.name(*values, **keywords)`.
pub(crate) fn send_with_keywords(
    vm: &mut Vm,
    receiver: impl Into<Value>,
    name: Id,
    values: &[Value],
    keywords: &[(Id, Value)],
) -> Result<Value> {
    let hash = RHash::new();
    keywords.iter().try_for_each(|(name, value)| hash.insert_immediate(name.value(), *value))?;
    vm.call_with(receiver.into(), name, &Args::new(&Values::joined(&[values, &[hash.value()]])?).with_keywords(true))
}

/// The frame of the C method or C block that is running. An embedder's own code has none.
#[inline]
pub(crate) fn c_frame<'a>(vm: &Vm) -> Option<&'a Native<'a>> {
    match vm.frame()? {
        FrameRef::Native(frame) => Some(frame),
        _ => None,
    }
}

/// C's usual result: 0 for success, and -1 for failure.
pub(crate) fn zero_or_minus_one(has_succeeded: bool) -> c_int {
    if has_succeeded { 0 } else { -1 }
}

/// C's `ID`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct CId(u64);

impl CId {
    pub(crate) const NONE: Self = Self(0);

    #[inline]
    pub(crate) fn get(self) -> Id {
        Id(self.0 as u32)
    }

    pub(crate) fn optional(self) -> Option<Id> {
        (self.0 != 0).then(|| self.get())
    }

    pub(crate) fn value(self) -> Value {
        self.get().value()
    }
}

impl From<Id> for CId {
    #[inline]
    fn from(id: Id) -> Self {
        Self(id.0.into())
    }
}

impl From<Option<Id>> for CId {
    fn from(id: Option<Id>) -> Self {
        id.map_or(Self::NONE, Self::from)
    }
}

/// A C function whose parameters and result are integers or pointers.
pub(crate) trait Callback<Arguments> {
    type Output;

    /// Calls it, and catches what it raises.
    fn run(self, vm: &mut Vm, arguments: Arguments) -> Result<Self::Output>;
}

#[inline(always)]
fn to_word<T: Copy>(item: T) -> usize {
    const { assert!(size_of::<T>() <= size_of::<usize>()) };
    let mut word = 0usize;
    // SAFETY: it fits, and on a little-endian machine a register holds a narrow value in its first bytes.
    unsafe { ptr::from_mut(&mut word).cast::<T>().write(item) };
    word
}

macro_rules! callbacks {
    ($(($($argument:ident: $parameter:ident),*))*) => {$(
        impl<$($parameter: Copy,)* R: Copy> Callback<($($parameter,)*)> for extern "C" fn($($parameter),*) -> R {
            type Output = R;

            #[inline(always)]
            fn run(self, vm: &mut Vm, ($($argument,)*): ($($parameter,)*)) -> Result<R> {
                const { assert!(size_of::<R>() <= size_of::<usize>()) };
                // SAFETY: the function takes these arguments, and the first bytes of the word are its result.
                unsafe {
                    let word = balas_vm::c::call(vm, self as *const (), [$(to_word($argument)),*])?;
                    Ok(ptr::from_ref(&word).cast::<R>().read())
                }
            }
        }
    )*};
}

callbacks! {
    (a: A) (a: A, b: B) (a: A, b: B, c: C) (a: A, b: B, c: C, d: D) (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, f: F)
}

/// A word that C wants handed back to a callback. It is often a VALUE and often not, so it is marked conservatively.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Opaque(pub(crate) usize);

impl Trace for Opaque {
    fn trace(&self) {
        let start = ptr::from_ref(self) as usize;
        // SAFETY: the range is this word.
        unsafe { balas_vm::heap::mark_stack(start, start + size_of::<Self>()) }
    }
}

impl From<Value> for Opaque {
    fn from(value: Value) -> Self {
        Self(value.bits() as usize)
    }
}
