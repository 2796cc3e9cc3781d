//! Calls made from a call site: its inline cache, visibility, splats and keywords. Compiled code comes here too.

use balas_bytecode::{BlockArgument, CallSite, Keywords, Target};

use super::{Arguments, Given};
use crate::caches::operands;
use crate::call::{Miss, string_or_description};
use crate::code::RCode;
use crate::frame::{Activation, FrameRef};
use crate::object::hash::RUBY2_KEYWORDS;
use crate::{Args, Block, Body, Context, Id, RArray, RHash, RProc, RString, Result, Value, Values, Visibility, Vm};
use crate::{id, raise, symbol};

/// Makes the call of site `index` with the contents of its argument registers. For `yield`, `block` is what to call.
#[inline(always)]
pub fn call_site(
    vm: &mut Vm,
    code: RCode,
    index: u32,
    receiver: Value,
    values: &[Value],
    block: Block,
) -> Result<Value> {
    let (site, cache) = (&code.bytecode.call_sites[index as usize], &code.call_caches[index as usize]);
    if let Target::Method(name) = site.target
        && cache.is_plain
        && let Some(context) = cached_target(code, index, name, receiver)
    {
        if let Some(body) = context.code
            && body.takes_directly(values.len(), true)
        {
            return super::run_bound(vm, body, &Activation::plain(context, receiver, block), values);
        }
        return vm.invoke(context, receiver, &Args::new(values).with_block(block));
    }
    if site.target == Target::Yield
        && cache.is_plain
        && let Some(proc) = block.proc()
    {
        return proc.call(vm, values);
    }
    call_uncached(vm, code, index, receiver, values, block)
}

#[inline(never)]
pub(super) fn call_operator(vm: &mut Vm, code: RCode, index: u32, lhs: Value, rhs: Value) -> Result<Value> {
    call_site(vm, code, index, lhs, &[rhs], Block::NONE)
}

#[inline(always)]
fn cached_target(code: RCode, index: u32, name: Id, receiver: Value) -> Option<Context> {
    let cache = &code.call_caches[index as usize];
    let is_current = cache.classes.keys[0].get() == Some(receiver.dispatch_class())
        && cache.epoch.get() == symbol::entry(name).method_epoch.get();
    if is_current { cache.target.get() } else { None }
}

#[inline(never)]
fn call_uncached(
    vm: &mut Vm,
    code: RCode,
    index: u32,
    receiver: Value,
    values: &[Value],
    block: Block,
) -> Result<Value> {
    let (site, cache) = (&code.bytecode.call_sites[index as usize], &code.call_caches[index as usize]);
    cache.operands.set(cache.operands.get() | operands::DISPATCHED);
    if site.splat {
        cache.record_splat(values[usize::from(site.positional) - 1].cast().map_or(usize::MAX, RArray::len));
    }
    let (found, name) = match site.target {
        Target::Yield => {
            let proc = block.required()?;
            return with_args(site, values, Block::NONE, |args| call_proc(vm, site, proc, args));
        }
        Target::Method(name) => match cached_target(code, index, name, receiver) {
            Some(context) => (Ok(context), name),
            None => (resolve(vm, code, index, name, receiver)?, name),
        },
        Target::Super { implicit } => {
            let context = super_context(vm, receiver, implicit)?;
            if cache.target.replace(Some(context)).is_none_or(|previous| previous != context) {
                cache.epoch.set(cache.epoch.get().saturating_add(1));
                code.value().remember();
            }
            (super_target(vm, context)?.ok_or(Miss::Super), context.method().original_name)
        }
    };
    deliver(vm, site, (found, name), receiver, values, block)
}

/// `super` directly in the method of `context`, where no refinement is in effect. It needs no look at the frame.
pub fn call_super(
    vm: &mut Vm,
    site: &CallSite,
    context: Context,
    receiver: Value,
    values: &[Value],
    block: Block,
) -> Result<Value> {
    deliver(
        vm,
        site,
        (context.super_method().ok_or(Miss::Super), context.method().original_name),
        receiver,
        values,
        block,
    )
}

#[inline(always)]
fn deliver(
    vm: &mut Vm,
    site: &CallSite,
    (found, name): (Result<Context, Miss>, Id),
    receiver: Value,
    values: &[Value],
    block: Block,
) -> Result<Value> {
    if let Ok(context) = found
        && let Some(body) = context.code
        && let Some(arguments) = unflattened(site, values)
    {
        return super::run(vm, body, &Activation::plain(context, receiver, block), &arguments);
    }
    with_args(site, values, block, |args| match found {
        Ok(context) if let (Body::CallProc, Some(proc)) = (context.method().body, receiver.cast()) => {
            call_proc(vm, site, proc, args)
        }
        Ok(context) => vm.invoke(context, receiver, args),
        Err(miss) => vm.call_missing(receiver, name, args, miss),
    })
}

/// After a `**` that turns out empty, only a block with nothing but required parameters spreads a lone Array.
#[inline(always)]
fn call_proc(vm: &mut Vm, site: &CallSite, proc: RProc, args: &Args) -> Result<Value> {
    let would_spread = |code: RCode| code.bytecode.parameters.spreads && !code.is_simple && !proc.is_lambda();
    match args.values() {
        lone @ [_] if site.keywords == Keywords::Hash && !args.has_keywords && proc.code.is_some_and(would_spread) => {
            // The block spreads this wrapper instead.
            proc.call_with(vm, &args.with_values(&[RArray::from_slice(lone).value()]))
        }
        _ => proc.call_with(vm, args),
    }
}

/// The arguments for bytecode, if they need no copy. It takes its parameters before any Ruby code can change a splat.
#[inline(always)]
fn unflattened<'a>(site: &'a CallSite, values: &'a [Value]) -> Option<Arguments<'a>> {
    let (mut positional, named) = values.split_at(site.positional.into());
    if site.splat {
        let [array] = positional else { return None };
        positional = array.cast::<RArray>()?.elements();
        positional.last().is_none_or(|last| !last.is::<RHash>()).then_some(())?;
    }
    let keywords = match &site.keywords {
        Keywords::None => Given::None,
        Keywords::Named(names) => Given::Named(names, named),
        Keywords::Hash => named[0].cast::<RHash>().filter(|hash| !hash.is_empty()).map_or(Given::None, Given::Hash),
    };
    Some(Arguments { positional, keywords })
}

/// Looks the method up, checks its visibility, and fills the cache.
fn resolve(vm: &mut Vm, code: RCode, index: u32, name: Id, receiver: Value) -> Result<Result<Context, Miss>> {
    let (site, cache) = (&code.bytecode.call_sites[index as usize], &code.call_caches[index as usize]);
    let class = receiver.dispatch_class();
    if vm.has_refinements() {
        code.is_refined.set(true);
    }
    if cache.classes.overflowed.get()
        && !code.is_refined.get()
        && let Some(found) = class.lookup(name)
        && (site.private || found.method().visibility == Visibility::Public)
    {
        // Refilling the cache of a megamorphic site would only cost time.
        return Ok(Ok(found));
    }
    let refined = if code.is_refined.get() { vm.refined_method(class, name)? } else { None };
    let found = refined.or_else(|| class.lookup(name)).filter(|found| !found.method().is_undefined());
    let visibility = found.filter(|_| !site.private).map_or(Visibility::Public, |found| found.method().visibility);
    cache.classes.record(class);
    cache.epoch.set(symbol::entry(name).method_epoch.get());
    // Whether a protected method may be called depends on the caller, so it is checked every time.
    cache.target.set(found.filter(|_| visibility == Visibility::Public));
    code.value().remember();
    if let (BlockArgument::Literal(block), Some(method)) = (site.block, found.map(Context::method))
        && method.ignores_block()
    {
        vm.primitive(id!("warn_unused_block"), &[code.children[block as usize].value(), method.value()])?;
    }
    Ok(match (found, visibility) {
        (None, _) if site.variable_like => Err(Miss::Variable),
        (None, _) => Err(if site.private { Miss::Function } else { Miss::Undefined }),
        (_, Visibility::Private) => Err(Miss::Private),
        (Some(found), Visibility::Protected) if !vm.may_call_protected(found) => Err(Miss::Protected),
        (Some(found), _) => Ok(found),
    })
}

fn super_target(vm: &mut Vm, context: Context) -> Result<Option<Context>> {
    if vm.has_refinements()
        && let Some(refined) = vm.primitive(id!("find_refined_super"), &[])?.cast()
    {
        return Ok(Some(refined));
    }
    Ok(context.super_method())
}

/// The context of the method in which the running frame says `super`.
fn super_context(vm: &mut Vm, receiver: Value, implicit: bool) -> Result<Context> {
    let context = vm.frame().map(FrameRef::context);
    let Some((context, found)) = context.and_then(|context| Some((context, context.found?))) else {
        raise!(RuntimeError, "super called outside of method");
    };
    if implicit && matches!(found.method.body, Body::Proc(_)) {
        raise!(
            RuntimeError,
            "implicit argument passing of super from method defined by define_method() is not supported. \
             Specify all arguments explicitly."
        );
    }
    if found.method.owner.is_class() && !receiver.is_a(found.method.owner) {
        let (class, owner) = (receiver.class(), found.method.owner);
        raise!(TypeError, "self has wrong type to call super in this context: {class} (expected {owner})");
    }
    Ok(context)
}

/// Flattens a site's splat and keywords.
#[inline(always)]
fn with_args(
    site: &CallSite,
    values: &[Value],
    block: Block,
    call: impl FnOnce(&Args) -> Result<Value>,
) -> Result<Value> {
    if !site.splat && site.keywords == Keywords::None {
        return call(&Args::new(values).with_block(block));
    }
    if site.keywords == Keywords::None
        && let Some(Arguments { positional, .. }) = unflattened(site, values)
        && positional.len() <= 3
    {
        let short = match *positional {
            [a] => [a; 3],
            [a, b] => [a, b, b],
            [a, b, c] => [a, b, c],
            _ => [Value::NIL; 3],
        };
        return call(&Args::new(&short[..positional.len()]).with_block(block));
    }
    let (flat, has_keywords) = flatten(site, values)?;
    call(&Args::new(&flat).with_keywords(has_keywords).with_block(block))
}

fn flatten(site: &CallSite, values: &[Value]) -> Result<(Values, bool)> {
    let (positional, named) = values.split_at(site.positional.into());
    let (lead, spread) = match positional.split_last() {
        Some((last, lead)) if site.splat => (lead, last.cast().map_or(&[][..], RArray::elements)),
        _ => (positional, &[][..]),
    };
    let keywords = match &site.keywords {
        Keywords::None => None,
        Keywords::Named(names) => Some(Given::Named(names, named).to_hash()?.value()),
        Keywords::Hash => named.first().copied(),
    };
    let mut flat = Values::joined(&[lead, spread, keywords.as_slice()])?;
    let collected = spread.last().and_then(|last| last.cast::<RHash>()).filter(|hash| hash.has_flag(RUBY2_KEYWORDS));
    if let (Some(hash), None) = (collected, keywords) {
        flat.set(flat.len() - 1, hash.dup().value());
        return Ok((flat, true));
    }
    Ok((flat, keywords.is_some()))
}

/// What `&value` passes from the running frame.
#[inline(always)]
pub fn convert_block(vm: &mut Vm, value: Value) -> Result<Block> {
    if value.is_nil() || value.is::<RProc>() {
        return Ok(value.cast::<RProc>().into());
    }
    if vm.has_refinements() {
        let proc = vm.primitive(id!("refined_block"), &[value])?;
        return Block::convert(vm, proc);
    }
    Block::convert(vm, value)
}

/// One part of an interpolation, as a String or a Fixnum.
pub fn stringify(vm: &mut Vm, code: RCode, index: u32, value: Value) -> Result<Value> {
    let is_plain_fixnum = || {
        let found = cached_target(code, index, id!("to_s"), value);
        value.is_fixnum() && found.is_some_and(|found| found.method().is_stock())
    };
    if value.is::<RString>() || is_plain_fixnum() {
        return Ok(value);
    }
    Ok(string_or_description(call_site(vm, code, index, value, &[], Block::NONE)?, value).value())
}
