//! Errors as the host sees them: records of plain text, which stay readable after Ruby has stopped.

use std::ffi::CString;

use balas_core::encoding::transcode::export;
use balas_core::exception::raise;
use balas_core::thread::guest;
use balas_vm::error::Jump;

use super::handles::Handle;
use super::lifecycle;
use crate::prelude::*;

/// `balas_error`, and after its public fields what they point into.
#[repr(C)]
pub struct Failure {
    texts: [*const c_char; 3],
    exception: Handle,
    /// The exception, or the jump that the host must not see.
    error: Handle,
    storage: [CString; 3],
}

// SAFETY: the pointers lead into `storage`, which never changes.
unsafe impl Send for Failure {}

/// `balas_error *`: null for success. Whoever has it owns it.
#[must_use]
#[repr(transparent)]
pub struct Status(Option<Box<Failure>>);

/// Valid UTF-8 with no NUL.
fn c_text(bytes: &[u8]) -> CString {
    CString::new(String::from_utf8_lossy(bytes).replace('\0', "\\0")).unwrap_or_default()
}

fn text_of(string: RString) -> Vec<u8> {
    export(string, Encoding::UTF_8).bytes().to_vec()
}

/// The program's own `message` and `backtrace` may fail, which leaves them empty.
fn describe(vm: &mut Vm, exception: Value) -> (Vec<u8>, Vec<u8>) {
    let message = vm.call(exception, id!("message"), &[]).ok().and_then(Value::cast).map(text_of);
    let frames = vm.call(exception, id!("backtrace"), &[]).ok().and_then(Value::cast::<RArray>);
    let lines: Vec<_> = frames.into_iter().flat_map(RArray::iter).filter_map(Value::cast).map(text_of).collect();
    (message.unwrap_or_default(), lines.join(&b'\n'))
}

impl Status {
    pub(super) const OK: Self = Self(None);

    fn new(texts: [&[u8]; 3], exception: Handle, error: Handle) -> Self {
        let storage = texts.map(c_text);
        Self(Some(Box::new(Failure { texts: storage.each_ref().map(|text| text.as_ptr()), exception, error, storage })))
    }

    /// An error that has no exception yet, and so needs no VM.
    pub(super) fn plain(class: &[u8], message: &[u8]) -> Self {
        Self::new([class, message, b""], Handle::NONE, Handle::NONE)
    }

    #[cold]
    pub(super) fn refusal(reason: &str) -> Self {
        Self::plain(b"RuntimeError", reason.as_bytes())
    }

    #[cold]
    pub(super) fn of(vm: &mut Vm, error: Error) -> Self {
        let handle = Handle::hold(error.value()).unwrap_or_default();
        let Some(exception) = error.surfaced().exception() else {
            let (class, message) = match error.as_jump() {
                Some(Jump::Kill) => ("ThreadError", "the thread was killed"),
                _ => ("LocalJumpError", "break, return or throw is leaving a callback"),
            };
            return Self::new([class.as_bytes(), message.as_bytes(), b""], Handle::NONE, handle);
        };
        let (message, backtrace) = describe(vm, exception);
        Self::new([exception.class().to_string().as_bytes(), &message, &backtrace], handle, handle)
    }

    pub(super) fn is_ok(&self) -> bool {
        self.0.is_none()
    }

    /// What a callback has returned, as an error to go on with.
    pub(super) fn into_result(self, vm: &mut Vm) -> Result<()> {
        let Some(failure) = self.0 else { return Ok(()) };
        if let Some(error) = failure.error.take() {
            return Err(Error::from_value(error));
        }
        let [class, message] = [0, 1].map(|at| RString::utf8(failure.storage[at].as_bytes()).value());
        let class = vm.call(classes::Object.get(), id!("const_get"), &[class])?;
        let exception = raise::make_exception(vm, Args::new(&[class, message]))?;
        Err(raise::start(vm, exception, 0))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_error_new(class_name: Text, message: Text) -> Status {
    Status::plain(class_name.optional().unwrap_or(b"RuntimeError"), message.bytes())
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_error_free(error: Status) {
    if let Some(failure) = error.0.filter(|failure| failure.error != Handle::NONE && lifecycle::obstacle().is_none()) {
        guest::visit(|_| _ = failure.error.take());
    }
}
