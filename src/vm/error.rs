//! Errors as values: exceptions, and the jumps (`break`, `return`, `throw`, a thread's death) that unwind like them.

use std::cell::Cell;

use crate::backtrace::Backtrace;
use crate::code::RCode;
use crate::env::Env;
use crate::execution::CURRENT;
use crate::{Encoding, Gc, Id, Locked, RClass, RProc, RString, Trace, Value, Vm, classes, id, ivar, object};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An exception object or a [`Jump`], on its way up the stack. `$!` changes only when something catches it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Trace)]
pub struct Error(Value);

/// A way of leaving frames that `rescue` does not see.
#[derive(Clone, Copy, Trace)]
pub enum Jump {
    /// Ends the call in `scope` that was given `block`.
    Break {
        scope: Env,
        block: RCode,
        value: Value,
    },
    /// Leaves the method or lambda whose scope this is.
    Return {
        scope: Env,
        value: Value,
    },
    Throw {
        tag: Value,
        value: Value,
    },
    /// Ends the native call that is waiting for `token`.
    Stop {
        token: Value,
        value: Value,
    },
    /// Ends a thread or fiber.
    Kill,
    /// Ends one with this exception, as C's `rb_fatal` does.
    Fatal(Value),
}

/// A `break` or `return` as compiled code describes it, which has no environment to name.
#[derive(Trace)]
#[repr(C)]
pub struct BlockJump {
    /// The block that breaks, or one that is written directly in the scope to return from.
    block: RProc,
    value: Value,
    is_break: Value,
}

impl BlockJump {
    fn resolved(&self) -> Option<Jump> {
        let (scope, block, value) = (self.block.scope()?, self.block.code?, self.value);
        Some(if self.is_break.is_truthy() {
            Jump::Break { scope, block, value }
        } else {
            Jump::Return { scope, value }
        })
    }
}

/// Builds an [`Error`] of a built-in class: `err!(TypeError, "no {} here", name)`.
#[macro_export]
macro_rules! err {
    ($class:ident, $($format:tt)+) => {
        $crate::Error::formatted(&$crate::classes::$class, format_args!($($format)+))
    };
}

/// Returns [`err!`] from the function.
#[macro_export]
macro_rules! raise {
    ($class:ident, $($format:tt)+) => {
        return Err($crate::Error::formatted(&$crate::classes::$class, format_args!($($format)+)))
    };
}

impl Error {
    /// A new exception, made without calling `initialize`. Its state is in hidden instance variables: `%message`,
    /// `%backtrace` (a `Gc<Backtrace>`, unless the program has set another) and `%cause`.
    #[cold]
    pub fn new(class: RClass, message: impl Into<Value>) -> Self {
        let message = message.into();
        let exception = object::new_object(class);
        ivar::store(exception, id!("%message"), message);
        Self::raised(exception)
    }

    #[cold]
    #[inline(never)]
    #[doc(hidden)]
    pub fn formatted(class: &'static classes::Builtin, message: std::fmt::Arguments) -> Self {
        crate::message::build(message).map_or_else(|error| error, |text| Self::new(class.get(), text))
    }

    /// Raises an exception object here: it gets a backtrace and a cause unless it has them.
    pub fn raised(exception: Value) -> Self {
        if !exception.is_frozen() {
            if exception.ivar(id!("%backtrace")).is_nil() {
                ivar::store(exception, id!("%backtrace"), Backtrace::capture(0, usize::MAX).value());
            }
            let cause = CURRENT.errinfo.get();
            if ivar::find(exception, id!("%cause")).is_none() && cause != exception {
                ivar::store(exception, id!("%cause"), cause);
            }
        }
        Self(exception)
    }

    pub fn jump(jump: Jump) -> Self {
        Self(Gc::new(jump).value())
    }

    /// Carries on with what [`value`](Self::value) returned, unchanged.
    pub fn from_value(value: Value) -> Self {
        Self(value)
    }

    /// The exception, or an internal cell.
    pub fn value(self) -> Value {
        self.0
    }

    pub fn as_jump(self) -> Option<Jump> {
        self.0.cast::<Gc<Jump>>().map(|jump| *jump).or_else(|| self.0.cast::<Gc<BlockJump>>()?.resolved())
    }

    /// What it is where a thread, a fiber or the program ends: a fatal jump becomes its exception.
    pub fn surfaced(self) -> Self {
        if let Some(Jump::Fatal(exception)) = self.as_jump() { Self(exception) } else { self }
    }

    pub fn exception(self) -> Option<Value> {
        (!self.0.has_type(crate::Type::Internal)).then_some(self.0)
    }

    /// True for an exception of this class.
    pub fn is_a(self, class: RClass) -> bool {
        self.exception().is_some_and(|exception| exception.is_a(class))
    }

    /// Sets a hidden instance variable of the exception, such as `%receiver`.
    pub fn with(self, name: Id, value: impl Into<Value>) -> Self {
        ivar::store(self.0, name, value.into());
        self
    }

    /// Makes a NameError, or one of its kin, say what was missing where.
    pub fn about(self, receiver: impl Into<Value>, name: impl Into<Value>) -> Self {
        self.with(id!("%name"), name).with(id!("%receiver"), receiver)
    }
}

/// A `Result<Value>` in one word, as entry points and compiled code return it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Outcome(pub(crate) u64);

/// The error that the last [`Outcome::FAILED`] stands for.
pub(crate) static PENDING: Locked<Cell<Value>> = Locked::new(Cell::new(Value::NIL));

impl Outcome {
    /// Not the bits of any value.
    pub const FAILED: Self = Self(0x34);

    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub fn result(self) -> Result<Value> {
        if self == Self::FAILED {
            return Err(Error(PENDING.replace(Value::NIL)));
        }
        // SAFETY: any other outcome is a value.
        Ok(unsafe { Value::from_bits(self.0) })
    }
}

impl From<Result<Value>> for Outcome {
    #[inline(always)]
    fn from(result: Result<Value>) -> Self {
        match result {
            Ok(value) => Self(value.bits()),
            Err(error) => {
                PENDING.set(error.0);
                Self::FAILED
            }
        }
    }
}

/// The message without its closing parenthesis. `max` is `usize::MAX` when there is no limit.
pub(crate) fn arity_message(given: usize, min: usize, max: usize) -> String {
    let expected = match max {
        _ if max == min => min.to_string(),
        usize::MAX => format!("{min}+"),
        _ => format!("{min}..{max}"),
    };
    format!("wrong number of arguments (given {given}, expected {expected}")
}

/// `max` is `usize::MAX` when there is no limit.
#[cold]
pub fn arity_error(given: usize, min: usize, max: usize) -> Error {
    err!(ArgumentError, "{})", arity_message(given, min, max))
}

#[cold]
pub fn no_memory() -> Error {
    balas_machine::reserve::write_off();
    err!(NoMemoryError, "failed to allocate memory")
}

#[cold]
pub fn frozen_error(vm: &mut Vm, object: Value) -> Error {
    match vm.guard_recursion(id!("%frozen"), object, Value::NIL, |vm| Ok(vm.inspect(object)?.to_string())) {
        Ok(shown) => {
            let (class, shown) = (object.class(), shown.unwrap_or_else(|| " ...".into()));
            let origin = object.ivar(id!("%created_at")).cast::<RString>().map(|at| format!(", created at {at}"));
            err!(FrozenError, "can't modify frozen {class}: {shown}{}", origin.unwrap_or_default())
                .with(id!("%receiver"), object)
        }
        Err(error) => error,
    }
}

/// "wrong argument type Integer (expected String)".
#[cold]
pub fn wrong_type(value: Value, expected: &str) -> Error {
    err!(TypeError, "wrong argument type {} (expected {expected})", crate::convert::type_name(value))
}

#[cold]
pub fn local_jump_error(message: &str, reason: Id, value: Value) -> Error {
    err!(LocalJumpError, "{message}").with(id!("%reason"), reason).with(id!("%exit_value"), value)
}

/// The `Errno` exception for an error number, through `SystemCallError.new`. An empty `detail` is left out.
#[cold]
pub fn errno_error(vm: &mut Vm, errno: i32, detail: &[u8]) -> Error {
    let detail = (!detail.is_empty()).then(|| RString::new(detail, Encoding::UTF_8));
    match vm.call(classes::SystemCallError.get(), id!("new"), &[detail.into(), errno.into()]) {
        Ok(exception) => Error::raised(exception),
        Err(error) => error,
    }
}
