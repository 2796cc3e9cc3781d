//! Walking the heap.

use balas_gc::Collection;
use balas_vm::heap::{OrderedMap, without_collection};
use balas_vm::prelude::*;

fn is_private(value: Value) -> bool {
    value.is_undef() || value.has_type(Type::Internal) || value.is_hidden()
}

/// The VM keeps some of its own cells in plain Arrays and Hashes.
fn holds_private(object: Value) -> bool {
    object.cast::<RArray>().is_some_and(|array| array.iter().any(is_private))
        || object
            .cast::<RHash>()
            .is_some_and(|hash| hash.iter().any(|(key, value)| is_private(key) || is_private(value)))
}

fn is_visible(object: Value) -> bool {
    // The singleton class of a class gets one of its own when a program first sees it.
    let is_unseen = |class: RClass| {
        class.attached().is_some_and(|it| it.has_type(Type::Class)) && class.existing_singleton_class().is_none()
    };
    !is_private(object)
        && !holds_private(object)
        && !object.cast().is_some_and(|module| is_unseen(module) || balas_vm::backtrace::is_helper_module(module))
}

/// The live objects that a program may see and that pass `test`, which must not allocate.
fn select(test: impl Fn(Value) -> bool) -> Values {
    select_cells(|object| !is_private(object) && test(object) && is_visible(object))
}

/// The live cells that pass a test, the VM's own included.
pub fn select_cells(test: impl Fn(Value) -> bool) -> Values {
    // A profiler disables the collector in order to find its garbage here. All that a dead object refers to is intact,
    // as it must be for a stale word on a stack.
    let lists_garbage = balas_gc::is_disabled();
    if !lists_garbage {
        balas_gc::collect(Collection::Major);
    }
    let mut found = Vec::new();
    balas_gc::each_object(|address| {
        // SAFETY: an allocated object.
        let object = unsafe { Value::from_bits(address as u64) };
        found.extend(((lists_garbage || object.is_marked()) && test(object)).then_some(object));
    });
    without_collection(|| found.into_iter().collect())
}

#[primitive]
fn live_objects(module: Value) -> Result<Values> {
    if module.is_undef() {
        return Ok(select(|_| true));
    }
    let module: RClass = module.cast().ok_or_else(|| err!(TypeError, "class or module required"))?;
    if module.inherits_from(classes::Module.get()) {
        return Ok(balas_vm::class::select(|found| is_visible(found.value()) && found.is_a(module)));
    }
    Ok(select(|object| object.is_a(module)))
}

#[method(ObjectSpace, module_function)]
fn count_objects(vm: &mut Vm, _: Value, result: Option<Value>) -> Result<RHash> {
    let result =
        result.map_or(Ok(RHash::new()), |given| given.cast().ok_or_else(|| err!(TypeError, "non-hash given")))?;
    result.each(vm, |vm, key, _| result.insert(vm, key, Value::fixnum(0)))?;
    let mut counts = OrderedMap::<u8, (Type, usize)>::default();
    balas_gc::each_object(|address| {
        // SAFETY: an allocated object, of which only the flags are read.
        let of = unsafe { Value::from_bits(address as u64) }.value_type();
        counts.entry(of as u8).or_insert((of, 0)).1 += 1;
    });
    counts.sort_keys();
    result.insert(vm, sym!("TOTAL"), counts.values().map(|(_, count)| count).sum::<usize>().into())?;
    result.insert(vm, sym!("FREE"), Value::fixnum(0))?;
    for (of, count) in counts.into_values() {
        let name = if of == Type::Internal { "T_IMEMO".into() } else { format!("T_{of:?}").to_uppercase() };
        result.insert(vm, balas_vm::symbol::intern(&name).value(), count.into())?;
    }
    Ok(result)
}
