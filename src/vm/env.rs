//! Environments: the registers of a scope, moved to the heap because a block or a Binding has captured them.
//!
//! Invariant: while the interpreter runs a scope, it writes the registers with no barrier, and the environment is
//! unprotected. At any other time only `self` and the locals are traced, and stores need the barrier.

use std::cell::Cell;
use std::ptr::NonNull;

use balas_bytecode::Reg;
use balas_gc::Kind;

use crate::code::RCode;
use crate::value::flags;
use crate::{Block, Context, Trace, Type, Value, heap};

pub const IS_ENV: u64 = 1 << 12;
pub const IS_LAMBDA: u64 = 1 << 13;

#[repr(C)]
pub struct EnvCell {
    flags: Cell<u64>,
    pub code: RCode,
    pub parent: Option<Env>,
    pub context: Context,
    /// The block that this very scope was called with.
    pub block: Block,
    /// `$~` and `$_`, which count only in a scope that has no parent.
    pub specials: [Cell<Value>; 2],
    /// They follow this field, unless there are too many for a cell.
    pub registers: *mut Value,
}

#[derive(Clone, Copy)]
pub enum Special {
    LastMatch,
    LastLine,
}

crate::object_handle!(Env(EnvCell) if |value| value.flags() & (flags::TYPE | IS_ENV) == Type::Internal as u64 | IS_ENV);

/// The size of the cell for a scope of this code, if the registers fit in it.
pub fn inline_size(code: RCode) -> Option<usize> {
    Some(size_of::<EnvCell>() + 8 * usize::from(code.bytecode.register_count))
        .filter(|size| *size <= balas_gc::MAX_CELL)
}

/// Traces `value` if it is an environment.
#[inline]
pub(crate) fn trace(value: Value) -> Option<()> {
    let env = value.cast::<Env>()?;
    let cell = env.cell();
    (cell.code, cell.parent).trace();
    (cell.context, cell.block).trace();
    cell.specials.trace();
    env.variables().trace();
    if inline_size(cell.code).is_none() {
        balas_gc::mark_buffer(cell.registers as usize);
    }
    if env.has_flag(flags::UNPROTECTED) {
        let at = |index: usize| cell.registers as usize + 8 * index;
        // SAFETY: the temporaries, which may not have been written yet.
        unsafe { heap::mark_stack(at(cell.code.variable_count()), at(cell.code.bytecode.register_count.into())) };
    }
    Some(())
}

impl Env {
    /// A scope of `code` whose locals are all nil.
    #[inline]
    pub fn new(code: RCode, parent: Option<Self>, context: Context, receiver: Value, block: Block) -> Self {
        let size = inline_size(code);
        let buffer = size.is_none().then(|| {
            let buffer = balas_gc::allocate_buffer(Kind::Words, 8 * usize::from(code.bytecode.register_count));
            buffer.unwrap_or_else(|| heap::out_of_memory()).0.cast()
        });
        let env = Self(heap::allocate_sized(size.unwrap_or(0), |cell: NonNull<EnvCell>| EnvCell {
            flags: Cell::new(Type::Internal as u64 | IS_ENV),
            code,
            parent,
            context,
            block,
            specials: Default::default(),
            registers: buffer.map_or(cell.as_ptr().wrapping_add(1).cast(), NonNull::as_ptr),
        }));
        env.variables().iter().for_each(|variable| variable.set(Value::NIL));
        env.variables()[0].set(receiver);
        env
    }

    #[inline(always)]
    fn variables<'a>(self) -> &'a [Cell<Value>] {
        // SAFETY: there is room for every register.
        unsafe { std::slice::from_raw_parts(self.registers().cast(), self.code().variable_count()) }
    }

    #[inline(always)]
    pub(crate) fn registers(self) -> *mut Value {
        self.cell().registers
    }

    #[inline(always)]
    pub fn code(self) -> RCode {
        self.cell().code
    }

    #[inline(always)]
    pub fn parent(self) -> Option<Self> {
        self.cell().parent
    }

    pub fn context(self) -> Context {
        self.cell().context
    }

    pub fn block(self) -> Block {
        self.cell().block
    }

    pub fn receiver(self) -> Value {
        self.get(0)
    }

    pub fn is_lambda(self) -> bool {
        self.has_flag(IS_LAMBDA)
    }

    /// This scope and those around it.
    #[inline]
    pub fn outward(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |env| env.parent())
    }

    /// The outermost scope: a method, a class body or a script.
    #[inline]
    pub fn home(self) -> Self {
        self.outward().last().unwrap_or(self)
    }

    /// `self` or a local. A parameter whose default has not been computed yet is undefined.
    #[inline(always)]
    pub fn get(self, slot: Reg) -> Value {
        self.variables()[usize::from(slot)].get()
    }

    #[inline(always)]
    pub fn set(self, slot: Reg, value: Value) {
        self.variables()[usize::from(slot)].set(value);
        self.wrote(value);
    }

    pub fn special(self, which: Special) -> Value {
        self.home().cell().specials[which as usize].get()
    }

    pub fn set_special(self, which: Special, value: Value) {
        let home = self.home();
        home.cell().specials[which as usize].set(value);
        home.wrote(value);
    }
}
