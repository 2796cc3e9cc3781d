//! Frames. All three kinds lie on the machine stack, in one chain.
//!
//! A frame starts with its caller's address and a word that tells its kind. That is also what a compiled function's
//! `rbp` points to (the saved `rbp` and a return address), so compiled code joins the chain at no cost.

use std::cell::Cell;
use std::sync::atomic::{Ordering, compiler_fence};

use balas_bytecode::{CallSite, Op, Pc};

use crate::code::RCode;
use crate::compiled::CompiledScope;
use crate::env::{Env, IS_LAMBDA, Special};
use crate::execution::{CURRENT, Execution};
use crate::value::flags;
use crate::{Args, Block, Context, Method, RProc, RString, Result, Value, Vm};

pub const INTERPRETED: usize = 1;
pub const NATIVE: usize = 2;

#[repr(C)]
pub struct Frame {
    pub caller: *const Frame,
    pub kind: usize,
}

/// Makes a frame the innermost. A signal handler may read the chain at any time, so the frame is written before this
/// store, and the one that it replaces is intact until after it.
#[inline(always)]
pub(crate) fn publish(frame: *const Frame) {
    compiler_fence(Ordering::SeqCst);
    CURRENT.frame.set(frame);
    compiler_fence(Ordering::SeqCst);
}

/// A call of a method written in Rust or C.
#[repr(C)]
pub struct Native<'a> {
    pub link: Frame,
    pub context: Context,
    pub receiver: Value,
    pub args: Args<'a>,
}

/// What a body of bytecode runs with, apart from its arguments.
#[derive(Clone, Copy)]
pub struct Activation {
    pub context: Context,
    pub receiver: Value,
    pub block: Block,
    /// The Proc that is being called. A block that was inlined may have none.
    pub closure: Option<RProc>,
    pub outer: Option<Env>,
}

impl Activation {
    /// For a method, a class body or a script.
    #[inline(always)]
    pub fn plain(context: Context, receiver: Value, block: Block) -> Self {
        Self { context, receiver, block, closure: None, outer: None }
    }

    #[inline(always)]
    pub fn is_lambda(&self) -> bool {
        self.closure.is_some_and(RProc::is_lambda)
    }

    /// The block that `yield` calls.
    #[inline(always)]
    pub fn home_block(&self) -> Block {
        self.outer.map_or(self.block, |outer| outer.home().block())
    }

    pub(crate) fn new_env(&self, code: RCode) -> Env {
        let env = Env::new(code, self.outer, self.context, self.receiver, self.block);
        env.set_flag(IS_LAMBDA, self.is_lambda());
        env
    }
}

#[repr(C)]
pub struct Interpreted<'a> {
    pub(crate) link: Frame,
    pub code: RCode,
    pub activation: &'a Activation,
    /// The instruction in progress, as of the last one that could call or raise. Null before the first.
    pub(crate) position: Cell<*const Op>,
    /// On the stack until the scope is captured, and then in its environment.
    pub registers: Cell<*mut Value>,
    pub env: Cell<Option<Env>>,
}

impl Interpreted<'_> {
    #[inline(always)]
    pub fn pc(&self) -> Option<Pc> {
        let (position, start) = (self.position.get() as usize, self.code.bytecode.ops.as_ptr() as usize);
        (position != 0).then(|| ((position - start) / size_of::<Op>()) as Pc)
    }

    #[inline(always)]
    pub(crate) fn set_pc(&self, pc: Pc) {
        self.position.set(&self.code.bytecode.ops[pc as usize]);
    }

    /// The scope's environment, which is made on first use.
    #[inline(always)]
    pub fn capture(&self) -> Env {
        self.env.get().unwrap_or_else(|| self.move_to_heap())
    }

    #[inline(never)]
    fn move_to_heap(&self) -> Env {
        let env = self.activation.new_env(self.code);
        // SAFETY: both hold every register.
        unsafe {
            env.registers().copy_from_nonoverlapping(self.registers.get(), self.code.bytecode.register_count.into())
        };
        self.adopt(env);
        env
    }

    /// Runs on in `env`.
    pub(crate) fn adopt(&self, env: Env) {
        env.unprotect();
        self.registers.set(env.registers());
        self.env.set(Some(env));
    }

    #[inline(always)]
    pub(crate) fn leave(&self) {
        publish(self.link.caller);
        self.env.get().iter().for_each(|env| env.set_flag(flags::UNPROTECTED, false));
    }
}

/// One Ruby-level frame. It must not be kept after that frame returns.
#[derive(Clone, Copy)]
pub enum FrameRef<'a> {
    Native(&'a Native<'a>),
    Interpreted(&'a Interpreted<'a>),
    Compiled(CompiledScope<'a>),
}

impl<'a> FrameRef<'a> {
    /// # Safety
    /// `frame` is null, or on a stack that outlives `'a`.
    #[inline(always)]
    pub(crate) unsafe fn at(frame: *const Frame) -> Option<Self> {
        // SAFETY: the caller's promise; `kind` tells what the link is the start of.
        unsafe {
            Some(match frame.as_ref()?.kind {
                INTERPRETED => Self::Interpreted(&*frame.cast()),
                NATIVE => Self::Native(&*frame.cast()),
                _ => Self::Compiled(CompiledScope::innermost(&*frame)),
            })
        }
    }

    #[inline]
    pub fn caller(self) -> Option<Self> {
        let link = match self {
            Self::Native(frame) => &frame.link,
            Self::Interpreted(frame) => &frame.link,
            Self::Compiled(scope) => match scope.inlined_into() {
                Some(outer) => return Some(Self::Compiled(outer)),
                None => scope.link(),
            },
        };
        // SAFETY: a caller outlives its callee.
        unsafe { Self::at(link.caller) }
    }

    /// `None` for a native frame.
    #[inline]
    pub fn code(self) -> Option<RCode> {
        match self {
            Self::Native(_) => None,
            Self::Interpreted(frame) => Some(frame.code),
            Self::Compiled(scope) => Some(scope.state().code),
        }
    }

    pub fn pc(self) -> Option<Pc> {
        match self {
            Self::Native(_) => None,
            Self::Interpreted(frame) => frame.pc(),
            Self::Compiled(scope) => Some(scope.state().pc),
        }
    }

    /// The call that the frame is making, if that is the instruction in progress.
    pub fn call_site(self) -> Option<&'a CallSite> {
        let bytecode = &self.code()?.payload().bytecode;
        match bytecode.ops[self.pc()? as usize] {
            Op::Call { site, .. } => Some(&bytecode.call_sites[site as usize]),
            _ => None,
        }
    }

    pub fn context(self) -> Context {
        match self {
            Self::Native(frame) => frame.context,
            Self::Interpreted(frame) => frame.activation.context,
            Self::Compiled(scope) => scope.context(),
        }
    }

    pub fn method(self) -> Option<Method> {
        self.context().found.map(|found| found.method)
    }

    pub fn receiver(self) -> Value {
        match self {
            Self::Native(frame) => frame.receiver,
            Self::Interpreted(frame) => frame.activation.receiver,
            Self::Compiled(scope) => scope.receiver(),
        }
    }

    /// Whether `yield` would find a block here.
    pub fn has_block(self) -> bool {
        match self {
            Self::Native(frame) => frame.args.block.is_given(),
            Self::Interpreted(frame) => frame.activation.home_block().is_given(),
            Self::Compiled(scope) => scope.has_block(),
        }
    }

    /// Native, or written in the core library's own Ruby.
    #[inline]
    pub fn is_builtin(self) -> bool {
        self.code().is_none_or(|code| code.source.is_builtin)
    }

    /// The environment, if the scope has been captured.
    #[inline(always)]
    pub fn existing_env(self) -> Option<Env> {
        match self {
            Self::Native(_) => None,
            Self::Interpreted(frame) => frame.env.get(),
            Self::Compiled(scope) => scope.existing_env(),
        }
    }

    /// Captures the scope, as `binding` does. A compiled frame that had no environment continues in the interpreter.
    pub fn env(self) -> Option<Env> {
        match self {
            Self::Native(_) => None,
            Self::Interpreted(frame) => Some(frame.capture()),
            Self::Compiled(scope) => Some(scope.capture()),
        }
    }

    /// A scope that shares this one's special variables, captured for the purpose only if `create`.
    #[inline(always)]
    fn specials(self, create: bool) -> Option<Env> {
        let (outermost, outer) = match self {
            Self::Native(_) => return None,
            Self::Interpreted(frame) => (self, frame.activation.outer),
            Self::Compiled(scope) => (Self::Compiled(scope.outermost()), scope.outermost().outer_env()),
        };
        let scope = outer.or_else(|| outermost.existing_env()).or_else(|| create.then(|| outermost.env())?)?;
        Some(CURRENT.own_specials.get().filter(|[shared, _]| *shared == scope.home()).map_or(scope, |[_, own]| own))
    }
}

impl Execution {
    /// The frames of this stack, innermost first.
    ///
    /// # Safety
    /// The stack is the running one or stays suspended, and none of its frames returns while they are used.
    #[inline]
    pub unsafe fn frames<'a>(&self) -> impl Iterator<Item = FrameRef<'a>> + use<'a> {
        // SAFETY: the caller's promise.
        std::iter::successors(unsafe { FrameRef::at(self.frame.get()) }, |frame| frame.caller())
    }
}

impl Vm {
    /// The frames of the running stack, innermost first. A primitive has none of its own, so the first is its caller's.
    #[inline]
    pub fn frames<'a>(&self) -> impl Iterator<Item = FrameRef<'a>> + use<'a> {
        // SAFETY: the frames of Rust's callers outlive it.
        unsafe { CURRENT.frames() }
    }

    /// Whether a running frame has `scope` as its environment and passes `test`.
    /// It follows the links itself, since copying each frame out of [`frames`](Self::frames) takes most of a deep walk.
    #[inline(always)]
    pub(crate) fn is_running(&self, scope: Env, test: impl Fn(FrameRef) -> bool) -> bool {
        let mut link = CURRENT.frame.get();
        // SAFETY: the frames of Rust's callers outlive it.
        while let Some(frame) = unsafe { FrameRef::at(link) } {
            let is_found = match frame {
                FrameRef::Native(_) => false,
                FrameRef::Interpreted(own) => own.env.get() == Some(scope) && test(FrameRef::Interpreted(own)),
                FrameRef::Compiled(own) => own.holder_of(scope).is_some_and(|holder| test(FrameRef::Compiled(holder))),
            };
            if is_found {
                return true;
            }
            // SAFETY: as above, and it is not null.
            link = unsafe { (*link).caller };
        }
        false
    }

    /// The innermost frame.
    #[inline]
    pub fn frame<'a>(&self) -> Option<FrameRef<'a>> {
        // SAFETY: as above.
        unsafe { FrameRef::at(CURRENT.frame.get()) }
    }

    /// The innermost frame of the program's own code: the one that `binding`, `$~` and `private` are about.
    #[inline(always)]
    pub fn caller_frame<'a>(&self) -> Option<FrameRef<'a>> {
        let mut link = CURRENT.frame.get();
        loop {
            // SAFETY: the frames of Rust's callers outlive it.
            let (frame, caller) = unsafe { (FrameRef::at(link)?, (*link).caller) };
            match frame {
                FrameRef::Interpreted(interpreted) if !interpreted.code.source.is_builtin => return Some(frame),
                FrameRef::Compiled(scope) if let Some(scope) = scope.program_scope() => {
                    return Some(FrameRef::Compiled(scope));
                }
                _ => link = caller,
            }
        }
    }

    /// The file and line that the program is at.
    pub fn source_position(&self) -> Option<(RString, i32)> {
        let frame = self.caller_frame()?;
        frame.code().map(|code| (code.source.path, code.line_at(frame.pc())))
    }

    /// `$~` or `$_` of the calling scope.
    pub fn special(&self, which: Special) -> Value {
        self.caller_specials(false).map_or(Value::NIL, |env| env.special(which))
    }

    /// With no frame of the program's, they are the stack's own.
    #[inline(always)]
    fn caller_specials(&self, create: bool) -> Option<Env> {
        match self.caller_frame() {
            Some(frame) => frame.specials(create),
            None => CURRENT.own_specials.get().map(|[_, own]| own),
        }
    }

    /// The scope that holds the caller's `$~` and `$_`, for a method that sets them many times.
    pub fn special_scope(&self) -> Option<Env> {
        self.caller_specials(true)
    }

    pub fn set_special(&self, which: Special, value: Value) {
        if let Some(env) = self.caller_specials(!value.is_nil()) {
            env.set_special(which, value);
        }
    }

    /// Runs `body` as if the running native method's caller did, so that backtraces leave that method out.
    pub fn without_own_frame<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        let own_frame = CURRENT.frame.get();
        // SAFETY: the running stack's innermost frame, if it has one.
        CURRENT.frame.set(unsafe { own_frame.as_ref() }.map_or(own_frame, |frame| frame.caller));
        let result = body(self);
        CURRENT.frame.set(own_frame);
        result
    }

    /// Runs `body` as a call of the native method of `context`.
    #[inline(always)]
    pub fn in_native_frame<R>(
        &mut self,
        context: Context,
        receiver: Value,
        args: &Args,
        body: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        self.check_stack(0)?;
        let frame =
            Native { link: Frame { caller: CURRENT.frame.get(), kind: NATIVE }, context, receiver, args: *args };
        publish((&raw const frame).cast());
        let result = body(self);
        publish(frame.link.caller);
        result
    }
}
