//! What a call passes: arguments, keywords and a block.

use std::marker::PhantomData;

use crate::{Id, Named, RHash, RProc, Result, Symbol, Trace, Value, Values, Vm, error, id, raise};

/// The arguments of a call. The slice must not be one that the callee can change.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Args<'a> {
    start: *const Value,
    len: usize,
    pub block: Block,
    /// The last value is a non-empty Hash that was passed as keywords.
    pub has_keywords: bool,
    values: PhantomData<&'a [Value]>,
}

impl<'a> Args<'a> {
    #[inline(always)]
    pub fn new(values: &'a [Value]) -> Self {
        Self { start: values.as_ptr(), len: values.len(), block: Block::NONE, has_keywords: false, values: PhantomData }
    }

    #[inline(always)]
    pub fn with_block(self, block: impl Into<Block>) -> Self {
        Self { block: block.into(), ..self }
    }

    /// Passes the last value as keywords if `wanted` and it is a Hash. An empty one is dropped.
    #[inline]
    pub fn with_keywords(self, wanted: bool) -> Self {
        match self.values().last().filter(|_| wanted).and_then(|last| last.cast::<RHash>()) {
            Some(hash) if hash.is_empty() => Self { len: self.len - 1, has_keywords: false, ..self },
            hash => Self { has_keywords: hash.is_some(), ..self },
        }
    }

    /// Every argument, the keyword Hash included.
    #[inline(always)]
    pub fn values(&self) -> &'a [Value] {
        // SAFETY: taken from a slice that lives for 'a.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }

    #[inline(always)]
    pub fn split_keywords(&self) -> (&'a [Value], Keywords) {
        match self.values() {
            [positional @ .., last] if self.has_keywords => (positional, Keywords(last.cast())),
            values => (values, Keywords(None)),
        }
    }

    /// The same call without its first arguments.
    #[inline]
    pub fn skip(&self, count: usize) -> Self {
        self.with_values(self.values().get(count..).unwrap_or_default())
    }

    /// The same block and keyword flag over other values, which must end as these do.
    #[inline]
    pub fn with_values<'b>(&self, values: &'b [Value]) -> Args<'b> {
        Args { block: self.block, has_keywords: self.has_keywords && !values.is_empty(), ..Args::new(values) }
    }
}

/// The block of a call: a Proc, or nil.
#[derive(Clone, Copy, PartialEq, Eq, Trace)]
#[repr(transparent)]
pub struct Block(Value);

impl Block {
    pub const NONE: Self = Self(Value::NIL);

    /// What `&value` passes.
    #[inline]
    pub fn convert(vm: &mut Vm, value: Value) -> Result<Self> {
        if value.is_nil() || value.is::<RProc>() {
            return Ok(Self(value));
        }
        if let Some(symbol) = value.cast::<Symbol>()
            && value.dispatch_class().has_builtin(id!("to_proc"))
        {
            return Ok(RProc::from_symbol(symbol).into());
        }
        let converted = value.try_convert::<RProc>(vm, "Proc", id!("to_proc"))?;
        converted.map(Self::from).ok_or_else(|| crate::convert::no_conversion(value, "Proc", id!("to_proc")))
    }

    #[inline(always)]
    pub fn is_given(self) -> bool {
        !self.0.is_nil()
    }

    #[inline(always)]
    pub fn proc(self) -> Option<RProc> {
        // SAFETY: a block that is not nil is a Proc.
        if self.is_given() { Some(unsafe { std::mem::transmute::<Value, RProc>(self.0) }) } else { None }
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        self.0
    }

    /// The Proc, or the LocalJumpError that `yield` raises without one.
    #[inline(always)]
    pub fn required(self) -> Result<RProc> {
        self.proc().ok_or_else(|| error::local_jump_error("no block given (yield)", id!("noreason"), Value::NIL))
    }

    /// `yield(*values)`.
    #[inline]
    pub fn call(self, vm: &mut Vm, values: &[Value]) -> Result<Value> {
        self.required()?.call(vm, values)
    }
}

impl From<RProc> for Block {
    #[inline(always)]
    fn from(proc: RProc) -> Self {
        Self(proc.value())
    }
}

impl From<Option<RProc>> for Block {
    #[inline(always)]
    fn from(proc: Option<RProc>) -> Self {
        Self(proc.into())
    }
}

/// The keywords of a call, if it had any.
#[derive(Clone, Copy, Default)]
pub struct Keywords(pub Option<RHash>);

impl Keywords {
    pub fn get(self, name: Id) -> Option<Value> {
        self.0?.get_immediate(name.value())
    }

    /// The values of these keywords. Any other is an ArgumentError.
    pub fn only<const N: usize>(self, vm: &mut Vm, names: [Id; N]) -> Result<[Option<Value>; N]> {
        let found = names.map(|name| self.get(name));
        match self.0 {
            Some(hash) if hash.len() > found.iter().flatten().count() => {
                let is_unknown = |key: &Value| names.iter().all(|name| name.value() != *key);
                keyword_error(vm, "unknown", &hash.iter().map(|(key, _)| key).filter(is_unknown).collect::<Values>())
            }
            _ => Ok(found),
        }
    }
}

/// Raises "missing keyword: :a" or "unknown keywords: :a, :b".
#[cold]
pub fn keyword_error<T>(vm: &mut Vm, problem: &str, keys: &[Value]) -> Result<T> {
    let shown = keys.iter().map(|key| Ok(vm.inspect(*key)?.to_string())).collect::<Result<Vec<_>>>()?;
    raise!(ArgumentError, "{problem} keyword{}: {}", if keys.len() == 1 { "" } else { "s" }, shown.join(", "))
}
