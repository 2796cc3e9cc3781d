//! Calling Ruby methods, and what a C method can ask about its own call.

use balas_vm::call::main_object;

use crate::block;
use crate::prelude::*;

/// C's arguments, where a nonzero `has_keywords` passes the last as keywords.
#[inline]
pub(crate) fn arguments<'a>(vm: &mut Vm, values: &'a [Value], has_keywords: c_int) -> Result<Args<'a>> {
    match values.split_last() {
        Some((last, positional)) if has_keywords != 0 && last.is_nil() => Ok(Args::new(positional)),
        Some((last, positional)) if has_keywords != 0 && !last.is::<RHash>() => {
            let converted = Values::joined(&[positional, &[last.to::<RHash>(vm)?.value()]])?;
            // SAFETY: nothing else can change the list, and a pointer into it keeps it alive.
            Ok(Args::new(unsafe { std::slice::from_raw_parts(converted.as_ptr(), converted.len()) })
                .with_keywords(true))
        }
        _ => Ok(Args::new(values).with_keywords(has_keywords != 0)),
    }
}

#[inline(always)]
fn call(receiver: Value, name: CId, values: &[Value]) -> Value {
    from_c(|vm| vm.call_with(receiver, name.get(), &Args::new(values).with_block(block::take_passed())))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_funcallv(receiver: Value, name: CId, argc: c_int, argv: Items<Value>) -> Value {
    call(receiver, name, argv.first(argc))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_funcall(receiver: Value, name: CId, argc: c_int, rest: Ellipsis) -> Value {
    variadic!(3, call_with_list)
}

extern "C" fn call_with_list(receiver: Value, name: CId, argc: c_int, rest: &mut VaList) -> Value {
    rest.with_values(argc, |values| call(receiver, name, values))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_funcallv_kw(
    receiver: Value,
    name: CId,
    argc: c_int,
    argv: Items<Value>,
    has_keywords: c_int,
) -> Value {
    from_c(|vm| {
        let args = arguments(vm, argv.first(argc), has_keywords)?.with_block(block::take_passed());
        vm.call_with(receiver, name.get(), &args)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_funcall_with_block_kw(
    receiver: Value,
    name: CId,
    argc: c_int,
    argv: Items<Value>,
    block: Value,
    has_keywords: c_int,
) -> Value {
    from_c(|vm| {
        let block = if block.is_nil() { block::take_passed() } else { Block::convert(vm, block)? };
        let args = arguments(vm, argv.first(argc), has_keywords)?.with_block(block);
        match receiver.dispatch_class().lookup(name.get()) {
            Some(found) if found.method().visibility == Visibility::Protected && vm.may_call_protected(found) => {
                vm.invoke(found, receiver, &args)
            }
            _ => vm.call_public(receiver, name.get(), &args),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_funcall_with_block(
    receiver: Value,
    name: CId,
    argc: c_int,
    argv: Items<Value>,
    block: Value,
) -> Value {
    rb_funcall_with_block_kw(receiver, name, argc, argv, block, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_funcallv_public(receiver: Value, name: CId, argc: c_int, argv: Items<Value>) -> Value {
    rb_funcall_with_block_kw(receiver, name, argc, argv, Value::NIL, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_funcallv_public_kw(
    receiver: Value,
    name: CId,
    argc: c_int,
    argv: Items<Value>,
    has_keywords: c_int,
) -> Value {
    rb_funcall_with_block_kw(receiver, name, argc, argv, Value::NIL, has_keywords)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_funcall_passing_block(receiver: Value, name: CId, argc: c_int, argv: Items<Value>) -> Value {
    rb_funcall_passing_block_kw(receiver, name, argc, argv, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_funcall_passing_block_kw(
    receiver: Value,
    name: CId,
    argc: c_int,
    argv: Items<Value>,
    has_keywords: c_int,
) -> Value {
    rb_funcall_with_block_kw(receiver, name, argc, argv, from_c(|vm| Ok(block::current(vm).value())), has_keywords)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_apply(receiver: Value, name: CId, values: RArray) -> Value {
    call(receiver, name, &from_c(|_| values.to_values()))
}

/// Undefined if the receiver has no such method.
#[unsafe(no_mangle)]
pub extern "C" fn rb_check_funcall(receiver: Value, name: CId, argc: c_int, argv: Items<Value>) -> Value {
    from_c(|vm| vm.try_call(receiver, name.get(), argv.first(argc))).unwrap_or(Value::UNDEF)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_funcall_kw(
    receiver: Value,
    name: CId,
    argc: c_int,
    argv: Items<Value>,
    has_keywords: c_int,
) -> Value {
    from_c(|vm| {
        let args = arguments(vm, argv.first(argc), has_keywords)?;
        Ok(vm.try_call_with(receiver, name.get(), &args)?.unwrap_or(Value::UNDEF))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_call_super(argc: c_int, argv: Items<Value>) -> Value {
    rb_call_super_kw(argc, argv, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_call_super_kw(argc: c_int, argv: Items<Value>, has_keywords: c_int) -> Value {
    from_c(|vm| {
        let Some(frame) = c_frame(vm) else { raise!(RuntimeError, "super called outside of method") };
        let args = arguments(vm, argv.first(argc), has_keywords)?.with_block(frame.args.block);
        vm.call_super(frame.context, frame.receiver, &args)
    })
}

fn current_method() -> Option<Method> {
    from_c(|vm| Ok(vm.frame().and_then(|frame| frame.method())))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_frame_this_func() -> CId {
    current_method().map(|method| method.original_name).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_frame_callee() -> CId {
    current_method().map(|method| method.name).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_frame_method_id_and_class(name: Out<CId>, owner: Out<Value>) -> c_int {
    let Some(method) = current_method() else { return 0 };
    name.set(method.original_name.into());
    owner.set(method.owner.value());
    1
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_current_receiver() -> Value {
    from_c(|vm| Ok(vm.frame().map_or_else(main_object, |frame| frame.receiver())))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_keyword_given_p() -> c_int {
    from_c(|vm| Ok(c_frame(vm).is_some_and(|frame| frame.args.has_keywords))).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_sourceline() -> c_int {
    from_c(|vm| Ok(vm.source_position().map_or(0, |(_, line)| line)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_sourcefile() -> *const c_char {
    let path = from_c(|vm| Ok(vm.source_position())).map(|(path, _)| path);
    path.unwrap_or_else(balas_core::cli::original_script_name).as_ptr().cast()
}
