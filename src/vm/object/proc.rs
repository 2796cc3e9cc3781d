//! Procs. Every block is one from the moment it is passed, so `&block` costs nothing more.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::ptr::NonNull;

use crate::bind::Arguments;
use crate::code::RCode;
use crate::env::Env;
use crate::error::Jump;
use crate::frame::Activation;
use crate::{Args, Block, Context, Data, Error, Gc, RClass, Result, Symbol, Trace, Value, Vm, classes, raise};

pub const LAMBDA: u64 = 1 << 12;

#[derive(Clone, Copy, Trace)]
#[repr(C)]
pub struct Closure {
    /// `None` unless the body is bytecode.
    pub code: Option<RCode>,
    /// The scope that the bytecode closes over; otherwise a Symbol or a boxed [`NativeBlock`].
    pub captured: Value,
    pub receiver: Value,
    pub context: Option<Context>,
}

crate::data_type!(Closure, "proc");

pub type RProc = Data<Closure>;

/// A block written in Rust or C.
pub trait NativeBlock: Trace + std::any::Any {
    /// `receiver` is the `self` that `instance_exec` or `define_method` gives the block.
    fn call(&self, vm: &mut Vm, receiver: Option<Value>, args: &Args) -> Result<Value>;

    fn arity(&self) -> i64 {
        -1
    }
}

pub enum ProcBody {
    Bytecode { code: RCode, scope: Env, context: Context },
    Symbol(Symbol),
    Native(Gc<Box<dyn NativeBlock>>),
}

impl RProc {
    #[inline]
    pub fn from_bytecode(code: RCode, scope: Env, receiver: Value, context: Context) -> Self {
        let closure = Closure { code: Some(code), captured: scope.value(), receiver, context: Some(context) };
        Self::new(classes::Proc.get(), closure)
    }

    fn capturing(captured: Value) -> Self {
        Self::new(classes::Proc.get(), Closure { code: None, captured, receiver: Value::NIL, context: None })
    }

    pub fn from_symbol(symbol: Symbol) -> Self {
        Self::capturing(symbol.into()).marked_lambda(true)
    }

    pub fn from_native(block: impl NativeBlock) -> Self {
        Self::capturing(Gc::<Box<dyn NativeBlock>>::new(Box::new(block)).value())
    }

    /// Only for a Proc that nothing else has seen yet.
    #[inline]
    pub fn marked_lambda(self, is_lambda: bool) -> Self {
        self.value().set_flag(LAMBDA, is_lambda);
        self
    }

    /// A new Proc of `class` with the same body.
    pub fn copy(self, class: RClass) -> Self {
        Self::new(class, *self).marked_lambda(self.is_lambda())
    }

    #[inline(always)]
    pub fn is_lambda(self) -> bool {
        self.value().has_flag(LAMBDA)
    }

    /// The scope that a bytecode block closes over.
    #[inline(always)]
    pub fn scope(self) -> Option<Env> {
        self.captured.cast()
    }

    #[inline(always)]
    pub fn body(self) -> ProcBody {
        match (self.code, self.scope(), self.context, self.captured.cast()) {
            (Some(code), Some(scope), Some(context), _) => ProcBody::Bytecode { code, scope, context },
            (.., Some(symbol)) => ProcBody::Symbol(symbol),
            // SAFETY: the only other thing that a Proc captures.
            _ => ProcBody::Native(unsafe { self.captured.cast().unwrap_unchecked() }),
        }
    }

    /// The native body, if it is a `T`.
    pub fn native<'a, T: NativeBlock>(self) -> Option<&'a T> {
        let block: &dyn std::any::Any = &**self.captured.cast::<Gc<Box<dyn NativeBlock>>>()?.payload();
        block.downcast_ref()
    }

    #[inline]
    pub fn call(self, vm: &mut Vm, values: &[Value]) -> Result<Value> {
        self.call_with(vm, &Args::new(values))
    }

    pub fn call_with(self, vm: &mut Vm, args: &Args) -> Result<Value> {
        self.run(vm, None, None, args)
    }

    /// Calls the block with another `self`, and for bytecode with another context if one is given.
    pub fn call_as(self, vm: &mut Vm, receiver: Value, context: Option<Context>, args: &Args) -> Result<Value> {
        self.run(vm, Some(receiver), context, args)
    }

    #[inline(always)]
    fn run(self, vm: &mut Vm, receiver: Option<Value>, other_context: Option<Context>, args: &Args) -> Result<Value> {
        match self.body() {
            ProcBody::Bytecode { code, scope, context } => {
                let activation = Activation {
                    context: other_context.unwrap_or(context),
                    receiver: receiver.unwrap_or(self.receiver),
                    block: args.block,
                    closure: Some(self),
                    outer: Some(scope),
                };
                crate::interpreter::run(vm, code, &activation, &Arguments::from(args))
            }
            ProcBody::Symbol(symbol) => match args.values().first() {
                Some(first) => {
                    crate::symbol::entry(symbol.id()).record_receiver(first.dispatch_class());
                    vm.call_public(*first, symbol.id(), &args.skip(1))
                }
                None => raise!(ArgumentError, "no receiver given"),
            },
            ProcBody::Native(block) => {
                vm.check_stack(0)?;
                let result = block.call(vm, receiver, args);
                // The box is reached through a pointer that does not keep its cell alive.
                std::hint::black_box(block);
                result
            }
        }
    }
}

type Callback<'a> = NonNull<dyn Fn(&mut Vm, &Args) -> Result<Value> + 'a>;

/// A closure that lives on the stack of the call that it was passed to.
#[derive(Trace)]
struct Borrowed(#[untraced] Cell<Option<Callback<'static>>>);

impl NativeBlock for Borrowed {
    fn call(&self, vm: &mut Vm, _: Option<Value>, args: &Args) -> Result<Value> {
        match self.0.get() {
            // SAFETY: `with_closure` clears the pointer before the closure goes away.
            Some(callback) => unsafe { callback.as_ref()(vm, args) },
            None => raise!(LocalJumpError, "the method that made this block has returned"),
        }
    }
}

impl Vm {
    /// Runs `body` with a block that calls `callback`. The block stops working when `body` returns.
    /// If `callback` breaks, `body` is abandoned and the break's value is the result.
    pub fn with_closure(
        &mut self,
        callback: impl Fn(&mut Vm, &Args) -> Result<ControlFlow<Value, Value>>,
        body: impl FnOnce(&mut Vm, Block) -> Result<Value>,
    ) -> Result<Value> {
        let proc = RProc::from_native(Borrowed(Cell::new(None)));
        let callback = |vm: &mut Vm, args: &Args| match callback(vm, args)? {
            ControlFlow::Continue(value) => Ok(value),
            ControlFlow::Break(value) => Err(Error::jump(Jump::Stop { token: proc.value(), value })),
        };
        // SAFETY: only the lifetime changes, and the pointer is cleared below.
        let pointer = unsafe { std::mem::transmute::<Callback, Callback<'static>>(NonNull::from(&callback)) };
        let point_to = |pointer| proc.native::<Borrowed>().iter().for_each(|borrowed| borrowed.0.set(pointer));
        point_to(Some(pointer));
        let result = body(self, proc.into());
        point_to(None);
        match result.map_err(Error::as_jump) {
            Err(Some(Jump::Stop { token, value })) if token == proc.value() => Ok(value),
            _ => result,
        }
    }
}
