//! Reading a stack from a signal handler, at any instruction, with no allocation and no lock.
//!
//! Ordinary compiled code leaves `CURRENT.frame` stale between its calls to the runtime. The first sample that could meet
//! such a value is empty, and asks for the *exact* mode. The next poll then discards all compiled code, and what is
//! compiled afterwards keeps its frame and position on record. The mode ends once samples have stopped.
//!
//! Invariant: in the exact mode, `CURRENT.frame` is at every instruction null or the start of a chain of complete frames.
//!
//! Checked by `ext-tests/api/profile_storm.rb`.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, compiler_fence};
use std::time::{Duration, Instant};

use balas_bytecode::CodeKind;

use crate::backtrace::is_helper;
use crate::code::RCode;
use crate::execution::{CURRENT, Execution, request_interrupt};
use crate::frame::{Frame, FrameRef, Native};
use crate::{Cast, Locked, Method, Value, compiled, trace};

/// After this long without a sample, a collection ends the exact mode.
const PATIENCE: Duration = Duration::from_secs(10);

static IS_EXACT: AtomicBool = AtomicBool::new(false);
static WANTS_EXACT: AtomicBool = AtomicBool::new(false);
static WAS_SAMPLED: AtomicBool = AtomicBool::new(false);
static LAST_BUSY: Locked<Cell<Option<Instant>>> = Locked::new(Cell::new(None));

/// In the exact mode, the innermost frame while compiled code is in a leaf helper, which may clear `CURRENT.frame`.
pub static LEAF_CALLER: Locked<Cell<*const Frame>> = Locked::new(Cell::new(ptr::null()));

pub fn is_exact() -> bool {
    IS_EXACT.load(SeqCst)
}

/// Enters or leaves the exact mode, if that was asked for. Every compiled frame is making a call.
pub(crate) fn adjust() {
    let wanted = WANTS_EXACT.load(SeqCst);
    if wanted != is_exact() {
        compiled::discard_all(compiled::Cause::Sampling);
        IS_EXACT.store(wanted, SeqCst);
    }
}

/// Called in each collection.
pub(crate) fn end_if_idle() {
    if !is_exact() {
        return;
    }
    if WAS_SAMPLED.swap(false, SeqCst) {
        LAST_BUSY.set(Some(Instant::now()));
    } else if LAST_BUSY.get().is_some_and(|last| last.elapsed() > PATIENCE) {
        WANTS_EXACT.store(false, SeqCst);
        request_interrupt();
    }
}

/// What a frame runs. As in CRuby, a block counts as the method that it is written in.
#[derive(Clone, Copy)]
pub enum Subject {
    Method(Method),
    Code(RCode),
}

impl Subject {
    pub fn value(self) -> Value {
        match self {
            Self::Method(method) => method.value(),
            Self::Code(code) => code.value(),
        }
    }

    pub fn method(self) -> Option<Method> {
        if let Self::Method(method) = self { Some(method) } else { None }
    }

    /// `None` for a method that is, or passes for, one in C.
    pub fn code(self) -> Option<RCode> {
        match self {
            Self::Method(method) => method.def_code(),
            Self::Code(code) => Some(code),
        }
        .filter(|code| !code.source.is_builtin)
    }
}

impl Cast for Subject {
    fn cast_from(value: Value) -> Option<Self> {
        value.cast().map(Self::Method).or_else(|| value.cast().map(Self::Code))
    }
}

/// The running stack's innermost frame, or null if it is not known.
fn running_frame() -> *const Frame {
    let (frame, landing) = (CURRENT.frame.get(), CURRENT.landing.get() as usize);
    // Whoever calls C has put a frame on record first, and that one lies above the landing point or right below it.
    let is_caller_of_c =
        landing != 0 && frame as usize + size_of::<Native>() >= landing && balas_gc::running().is_none();
    if is_exact() {
        WAS_SAMPLED.store(true, SeqCst);
        Some(LEAF_CALLER.get()).filter(|caller| !caller.is_null()).unwrap_or(frame)
    } else if is_caller_of_c || trace::is_active() || !compiled::has_exits() {
        frame
    } else {
        WAS_SAMPLED.store(true, SeqCst);
        WANTS_EXACT.store(true, SeqCst);
        request_interrupt();
        ptr::null()
    }
}

/// The frames that a backtrace would show, innermost first, each with its line or 0.
///
/// # Safety
/// `stack` is suspended, or it is `CURRENT` and this thread has the lock. It does not go on while the frames are read.
pub unsafe fn frames<'a>(stack: &Execution) -> impl Iterator<Item = (Subject, i32)> + use<'a> {
    compiler_fence(SeqCst);
    let top = if ptr::eq(stack, &*CURRENT) { running_frame() } else { stack.frame.get() };
    // SAFETY: the caller's promise and the module's invariant.
    let all = std::iter::successors(unsafe { FrameRef::<'a>::at(top) }, |frame| frame.caller());
    all.filter_map(move |frame| {
        let context = match frame {
            FrameRef::Compiled(scope) => scope.sampled_context(ptr::eq(scope.link(), top)),
            _ => Some(frame.context()),
        };
        let method = context.and_then(|context| context.found).map(|found| found.method);
        match frame.code() {
            Some(code) if !code.source.is_builtin => {
                let is_own = context.and_then(|context| context.code).is_some_and(|code| !code.source.is_builtin);
                Some((method.filter(|_| is_own).map_or(Subject::Code(code), Subject::Method), code.line_at(frame.pc())))
            }
            Some(code) if code.bytecode.kind != CodeKind::Method => None,
            _ => method.filter(|method| !is_helper(*method)).map(|method| (Subject::Method(method), 0)),
        }
    })
}
