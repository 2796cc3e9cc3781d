//! What a frame does when an instruction fails, and how `break` and `return` leave a block.

use balas_bytecode::{BlockArgument, CodeKind, Handler, HandlerKind, Pc};

use crate::backtrace::{Backtrace, Location};
use crate::code::RCode;
use crate::env::Env;
use crate::error::{Jump, PENDING, local_jump_error};
use crate::frame::{FrameRef, Interpreted};
use crate::{Context, Error, Gc, Result, Value, Vm, id, ivar};

/// The handlers around an instruction, innermost first.
pub fn handlers_at(code: RCode, pc: Pc) -> impl Iterator<Item = Handler> {
    code.payload().bytecode.handlers.iter().copied().filter(move |handler| (handler.start..handler.end).contains(&pc))
}

/// Whether the frame is in the call that it gave `block` to.
fn is_passing(frame: FrameRef, block: RCode) -> bool {
    matches!((frame.code(), frame.call_site().map(|site| site.block)),
        (Some(code), Some(BlockArgument::Literal(child))) if code.children[child as usize] == block)
}

impl Interpreted<'_> {
    /// Ends the instruction in progress with `result`. Returns the frame's own result if that leaves the frame.
    pub(crate) fn finish(&self, vm: &mut Vm, result: Result<Value>) -> Option<Result<Value>> {
        match result {
            Ok(value) => {
                let pc = self.pc()?;
                self.complete(&self.code.bytecode.ops[pc as usize], value);
                self.set_pc(pc + 1);
                None
            }
            Err(error) => self.unwind(vm, error),
        }
    }

    #[inline(never)]
    pub(crate) fn unwind(&self, vm: &mut Vm, error: Error) -> Option<Result<Value>> {
        let jump = error.as_jump();
        if let Some(Jump::Break { scope, block, value }) = jump
            && self.env.get() == Some(scope)
            && is_passing(FrameRef::Interpreted(self), block)
        {
            return self.finish(vm, Ok(value));
        }
        let takes_it = |handler: &Handler| jump.is_none() || handler.kind == HandlerKind::Ensure;
        if let Some(handler) = self.pc().and_then(|pc| handlers_at(self.code, pc).find(takes_it)) {
            self.set(handler.error, error.value());
            self.set(handler.error + 1, vm.errinfo());
            error.exception().into_iter().for_each(|exception| vm.set_errinfo(exception));
            self.set_pc(handler.target);
            return None;
        }
        match jump {
            Some(Jump::Return { scope, value }) if self.env.get() == Some(scope) => Some(Ok(value)),
            _ => Some(Err(error)),
        }
    }
}

/// The jump of `return` in a block, or the error if what it would leave has already returned.
pub(super) fn start_return(vm: &mut Vm, frame: &Interpreted, value: Value) -> Error {
    let is_module_body = |frame: &FrameRef| frame.code().is_some_and(|code| code.bytecode.kind == CodeKind::Module);
    let innermost = match frame.code.bytecode.kind {
        // `class << object` is transparent to `return`.
        CodeKind::Module => vm.frames().find(|frame| !is_module_body(frame)).and_then(FrameRef::env),
        _ if frame.activation.is_lambda() => Some(frame.capture()),
        _ => frame.activation.outer,
    };
    return_through(vm, frame.code, innermost, value)
}

/// As [`start_return`], for `return` in `code`, which leaves the nearest method or lambda from `innermost` out.
pub fn return_through(vm: &mut Vm, code: RCode, innermost: Option<Env>, value: Value) -> Error {
    let target = innermost.and_then(|env| env.outward().find(|env| env.is_lambda() || env.parent().is_none()));
    let can_leave = |scope: Env| match scope.code().bytecode.kind {
        CodeKind::Module => false,
        CodeKind::Script => {
            std::iter::successors(Some(code), |code| code.parent.get()).all(|code| code.bytecode.kind != CodeKind::Eval)
        }
        _ => true,
    };
    match target.filter(|scope| can_leave(*scope) && vm.is_running(*scope, |_| true)) {
        Some(scope) => {
            scope.code().was_returned_from.set(true);
            Error::jump(Jump::Return { scope, value })
        }
        None => local_jump_error("unexpected return", id!("return"), value),
    }
}

/// The jump of `break`, or the error if the call that it would end has already returned.
pub(super) fn start_break(vm: &mut Vm, frame: &Interpreted, value: Value) -> Error {
    if frame.activation.is_lambda() {
        return Error::jump(Jump::Return { scope: frame.capture(), value });
    }
    break_to(vm, frame.code, frame.activation.outer, value)
}

/// As [`start_break`], for a `block` that is written in `scope` and is not a lambda.
pub fn break_to(vm: &mut Vm, block: RCode, scope: Option<Env>, value: Value) -> Error {
    block.has_broken.set(true);
    match scope.filter(|scope| vm.is_running(*scope, |frame| is_passing(frame, block))) {
        Some(scope) => Error::jump(Jump::Break { scope, block, value }),
        None => local_jump_error("break from proc-closure", id!("break"), value),
    }
}

/// Ends the pending error if it is a `break` from `block` to `scope`, or with no block a `return` from that.
pub fn take_pending_jump(scope: Env, block: Option<RCode>) -> Option<Value> {
    let value = match Error::from_value(PENDING.get()).as_jump()? {
        Jump::Break { scope: target, block: from, value } if (target, Some(from)) == (scope, block) => value,
        Jump::Return { scope: target, value } if (target, None) == (scope, block) => value,
        _ => return None,
    };
    PENDING.set(Value::NIL);
    Some(value)
}

/// Puts the callee on top of the backtrace of an error in binding its arguments, which happens before it has a frame.
#[cold]
pub(super) fn blame_callee(error: Error, code: RCode, context: Context) -> Error {
    let recorded = error.exception().and_then(|exception| exception.ivar(id!("%backtrace")).cast::<Gc<Backtrace>>());
    let Some(recorded) = recorded.filter(|recorded| recorded.0.len() == Backtrace::capture(0, usize::MAX).0.len())
    else {
        return error;
    };
    let method = context.found.map(|found| found.method);
    let callee = match recorded.0.first() {
        Some(caller) if code.source.is_builtin => Location { method, is_builtin: true, ..*caller },
        _ => Location { code: Some(code), pc: None, method, is_builtin: false },
    };
    let locations = std::iter::once(callee).chain(recorded.0.iter().copied()).collect();
    ivar::store(error.value(), id!("%backtrace"), Gc::new(Backtrace(locations)).value());
    error
}
