//! Blocks and Procs: yielding to Ruby's, and making ones out of C functions.

use std::cell::Cell;

use balas_bytecode::BlockArgument;
use balas_vm::call::main_object;
use balas_vm::class::builtin::Builtin;
use balas_vm::class::constant::Cref;
use balas_vm::error::{Jump, local_jump_error};
use balas_vm::object::proc::NativeBlock;

use crate::call::arguments;
use crate::prelude::*;

pub type BlockFunction = extern "C" fn(Value, Opaque, c_int, *const Value, Value) -> Value;
pub type OptionalBlockFunction = Option<BlockFunction>;

/// The block of the running C method.
#[inline]
pub(crate) fn current(vm: &Vm) -> Block {
    c_frame(vm).map_or(Block::NONE, |frame| frame.args.block)
}

#[inline]
pub(crate) fn yielded_to(vm: &Vm) -> Result<RProc> {
    current(vm).proc().ok_or_else(|| local_jump_error("no block given", id!("noreason"), Value::NIL))
}

/// [`forward`], passing the C method's block along.
pub(crate) fn forward_with_block(class: &Builtin, name: Id, receiver: Value, values: &[Value]) -> Value {
    from_c(|vm| call_builtin_with(vm, class, name, receiver, &Args::new(values).with_block(current(vm))))
}

/// The scope of every C block, by which its frames are told from those of C methods.
fn c_block_scope() -> Cref {
    static SCOPE: Root<Option<Cref>> = Root::new(None);
    SCOPE.get_or_init(Cref::top_level)
}

/// A C function as a block. It runs as part of the method that made it: with its `self`, its block and its `super`.
#[derive(Trace)]
struct CBlock {
    #[untraced]
    function: BlockFunction,
    data: Opaque,
    context: Context,
    receiver: Value,
    home_block: Block,
    /// Whether a call is waiting for `rb_iter_break`, under the token of `context`.
    can_break: bool,
}

impl CBlock {
    fn new(vm: &Vm, function: BlockFunction, data: Opaque, can_break: bool) -> CBlock {
        let home = c_frame(vm);
        let context = Context::create(c_block_scope(), home.and_then(|frame| frame.context.found));
        let receiver = home.map_or_else(main_object, |frame| frame.receiver);
        CBlock { function, data, context, receiver, home_block: current(vm), can_break }
    }
}

impl NativeBlock for CBlock {
    fn call(&self, vm: &mut Vm, receiver: Option<Value>, args: &Args) -> Result<Value> {
        let values = args.values();
        let first = values.first().copied().unwrap_or_default();
        let c_arguments = (first, self.data, values.len() as c_int, values.as_ptr(), args.block.value());
        let (receiver, args) = (receiver.unwrap_or(self.receiver), args.with_block(self.home_block));
        let result = vm.in_native_frame(self.context, receiver, &args, |vm| self.function.run(vm, c_arguments));
        match result.map_err(|error| stopped(error, self.context)) {
            Err(Some(value)) if !self.can_break => {
                Err(local_jump_error("break from proc-closure", id!("break"), value))
            }
            _ => result,
        }
    }
}

/// The value, if `error` is a break out of the C block of `context`.
fn stopped(error: Error, context: Context) -> Option<Value> {
    match error.as_jump()? {
        Jump::Stop { token, value } if token == context.value() => Some(value),
        _ => None,
    }
}

/// Runs `body` with a C function as a block, or with the C method's own block if there is none.
fn with_c_block(
    vm: &mut Vm,
    function: Option<BlockFunction>,
    data: Opaque,
    body: impl FnOnce(&mut Vm, Block) -> Result<Value>,
) -> Result<Value> {
    let Some(function) = function else { return body(vm, current(vm)) };
    let block = CBlock::new(vm, function, data, true);
    let context = block.context;
    body(vm, RProc::from_native(block).into()).or_else(|error| stopped(error, context).ok_or(error))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_block_call(
    receiver: Value,
    name: CId,
    argc: c_int,
    argv: Items<Value>,
    function: OptionalBlockFunction,
    data: Opaque,
) -> Value {
    rb_block_call_kw(receiver, name, argc, argv, function, data, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_block_call_kw(
    receiver: Value,
    name: CId,
    argc: c_int,
    argv: Items<Value>,
    function: OptionalBlockFunction,
    data: Opaque,
    has_keywords: c_int,
) -> Value {
    from_c(|vm| {
        let args = arguments(vm, argv.first(argc), has_keywords)?;
        with_c_block(vm, function, data, |vm, block| vm.call_with(receiver, name.get(), &args.with_block(block)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_each(receiver: Value) -> Value {
    crate::call::rb_funcallv(receiver, id!("each").into(), 0, Items::NONE)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_iter_break() -> ! {
    rb_iter_break_value(Value::NIL)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_iter_break_value(value: Value) -> ! {
    fail(|vm| {
        if let Some(frame) = c_frame(vm).filter(|frame| frame.context.cref == c_block_scope()) {
            return Ok(Error::jump(Jump::Stop { token: frame.context.value(), value }));
        }
        // A C method breaks out of the Ruby block that called it.
        let caller = vm.caller_frame().and_then(|frame| Some((frame.code()?, frame.env()?.parent()?)));
        Ok(match caller {
            Some((block, scope)) => Error::jump(Jump::Break { scope, block, value }),
            None => local_jump_error("break from proc-closure", id!("break"), value),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_block_given_p() -> c_int {
    from_c(|vm| Ok(current(vm).is_given())).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_need_block() {
    from_c(|vm| yielded_to(vm));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_yield(value: Value) -> Value {
    from_c(|vm| yielded_to(vm)?.call(vm, value.defined().as_slice()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_yield_values2(argc: c_int, argv: Items<Value>) -> Value {
    from_c(|vm| yielded_to(vm)?.call(vm, argv.first(argc)))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_yield_values(argc: c_int, rest: Ellipsis) -> Value {
    variadic!(1, yield_list)
}

extern "C" fn yield_list(argc: c_int, rest: &mut VaList) -> Value {
    from_c(|vm| rest.with_values(argc, |values| yielded_to(vm)?.call(vm, values)))
}

fn yield_with(vm: &mut Vm, values: &[Value], has_keywords: c_int, block: Block) -> Result<Value> {
    let args = arguments(vm, values, has_keywords)?.with_block(block);
    yielded_to(vm)?.call_with(vm, &args)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_yield_values_kw(argc: c_int, argv: Items<Value>, has_keywords: c_int) -> Value {
    from_c(|vm| yield_with(vm, argv.first(argc), has_keywords, Block::NONE))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_yield_splat(values: Value) -> Value {
    rb_yield_splat_kw(values, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_yield_splat_kw(values: Value, has_keywords: c_int) -> Value {
    from_c(|vm| match values.try_array(vm)? {
        Some(values) => yield_with(vm, &values.to_values()?, has_keywords, Block::NONE),
        None => raise!(ArgumentError, "not an array"),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_yield_block(_first: Value, _data: Opaque, argc: c_int, argv: Items<Value>, block: Value) -> Value {
    from_c(|vm| {
        Block::convert(vm, block)
            .and_then(|block| yield_with(vm, argv.first(argc), crate::call::rb_keyword_given_p(), block))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_block_proc() -> Value {
    value_from_c(|vm| {
        current(vm).proc().ok_or_else(|| err!(ArgumentError, "tried to create Proc object without a block"))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_block_lambda() -> Value {
    from_c(|vm| {
        let proc = rb_block_proc().to::<RProc>(vm)?;
        let site = vm.frames().nth(1).and_then(|caller| caller.call_site());
        let is_literal = site.is_some_and(|site| matches!(site.block, BlockArgument::Literal(_)));
        Ok(if is_literal { proc.copy(classes::Proc.get()).marked_lambda(true) } else { proc }.value())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_proc_new(function: BlockFunction, data: Opaque) -> Value {
    value_from_c(|vm| Ok(RProc::from_native(CBlock::new(vm, function, data, false))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_is_proc(value: Value) -> Value {
    value.is::<RProc>().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_proc_lambda_p(proc: Value) -> Value {
    proc.cast().is_some_and(RProc::is_lambda).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_proc_arity(proc: Value) -> c_int {
    forward(&classes::Proc, id!("arity"), proc, &[]).as_fixnum().unwrap_or(-1) as c_int
}

/// Calls a Proc or a Method.
fn call_callable(class: &Builtin, callable: Value, values: &[Value], block: Value, has_keywords: c_int) -> Value {
    from_c(|vm| {
        let args = arguments(vm, values, has_keywords)?.with_block(Block::convert(vm, block)?);
        match callable.cast::<RProc>() {
            Some(proc) => proc.call_with(vm, &args),
            None => call_builtin_with(vm, class, id!("call"), callable, &args),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_proc_call(proc: Value, values: RArray) -> Value {
    rb_proc_call_kw(proc, values, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_proc_call_kw(proc: Value, values: RArray, has_keywords: c_int) -> Value {
    call_callable(&classes::Proc, proc, &from_c(|_| values.to_values()), Value::NIL, has_keywords)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_proc_call_with_block(proc: Value, argc: c_int, argv: Items<Value>, block: Value) -> Value {
    rb_proc_call_with_block_kw(proc, argc, argv, block, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_proc_call_with_block_kw(
    proc: Value,
    argc: c_int,
    argv: Items<Value>,
    block: Value,
    has_keywords: c_int,
) -> Value {
    call_callable(&classes::Proc, proc, argv.first(argc), block, has_keywords)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_method_call(argc: c_int, argv: Items<Value>, method: Value) -> Value {
    rb_method_call_kw(argc, argv, method, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_method_call_kw(argc: c_int, argv: Items<Value>, method: Value, has_keywords: c_int) -> Value {
    rb_method_call_with_block_kw(argc, argv, method, from_c(|vm| Ok(current(vm).value())), has_keywords)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_method_call_with_block(argc: c_int, argv: Items<Value>, method: Value, block: Value) -> Value {
    rb_method_call_with_block_kw(argc, argv, method, block, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_method_call_with_block_kw(
    argc: c_int,
    argv: Items<Value>,
    method: Value,
    block: Value,
    has_keywords: c_int,
) -> Value {
    if !crate::method::rb_obj_is_method(method).is_truthy() {
        fail(|_| Ok(crate::data::wrong_data_type(method, "method")));
    }
    call_callable(&classes::Method, method, argv.first(argc), block, has_keywords)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_binding_new() -> Value {
    value_from_c(|vm| Ok(crate::load::caller_binding(vm)))
}

/// A Rust closure as a block, with the value that it keeps alive.
#[derive(Trace)]
struct Thunk<F> {
    #[untraced]
    body: F,
    held: Opaque,
}

impl<F: Fn(&mut Vm, &Args) -> Result<Value> + 'static> NativeBlock for Thunk<F> {
    fn call(&self, vm: &mut Vm, _: Option<Value>, args: &Args) -> Result<Value> {
        (self.body)(vm, args)
    }
}

/// A block that may outlive the export that makes it. `held` is the one value that `body` may have captured.
pub(crate) fn thunk(held: impl Into<Opaque>, body: impl Fn(&mut Vm, &Args) -> Result<Value> + 'static) -> Block {
    RProc::from_native(Thunk { body, held: held.into() }).into()
}

/// The block of `rb_iterate`, for the next method that C calls. The frame of `rb_iterate` keeps it alive.
static PASSED: Locked<Cell<Block>> = Locked::new(Cell::new(Block::NONE));

#[inline(always)]
pub(crate) fn take_passed() -> Block {
    PASSED.replace(Block::NONE)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_iterate(
    body: crate::control::BodyFunction,
    data: Opaque,
    function: OptionalBlockFunction,
    block_data: Opaque,
) -> Value {
    from_c(|vm| {
        with_c_block(vm, function, block_data, |vm, block| {
            PASSED.set(block);
            let result = body.run(vm, (data,));
            PASSED.set(Block::NONE);
            std::hint::black_box(block);
            result
        })
    })
}
