//! Enumerators over a C method.

use crate::block::{rb_block_given_p, thunk};
use crate::prelude::*;

pub type SizeFunction = Option<extern "C" fn(Value, Value, Value) -> Value>;

/// What `RETURN_ENUMERATOR` returns from the running C method, if that has no block.
pub(crate) fn enumerator_unless_block(receiver: Value) -> Option<Value> {
    let name = || crate::call::rb_frame_this_func().value();
    (rb_block_given_p() == 0).then(|| rb_enumeratorize(receiver, name(), 0, Items::NONE))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enumeratorize(receiver: Value, name: Value, argc: c_int, argv: Items<Value>) -> Value {
    rb_enumeratorize_with_size(receiver, name, argc, argv, None)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enumeratorize_with_size(
    receiver: Value,
    name: Value,
    argc: c_int,
    argv: Items<Value>,
    size: SizeFunction,
) -> Value {
    rb_enumeratorize_with_size_kw(receiver, name, argc, argv, size, crate::call::rb_keyword_given_p())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enumeratorize_with_size_kw(
    receiver: Value,
    name: Value,
    argc: c_int,
    argv: Items<Value>,
    size: SizeFunction,
    has_keywords: c_int,
) -> Value {
    // The receiver, then the enumerator once there is one.
    let state = RArray::from_slice(&[receiver]);
    let sizer = size.map_or(Block::NONE, |size| {
        thunk(state.value(), move |vm, args| {
            let given = if args.values().is_empty() { Value::FALSE } else { RArray::from_slice(args.values()).value() };
            size.run(vm, (state.at(0), given, state.at(1)))
        })
    });
    from_c(|vm| {
        let args = Args::new(argv.first(argc)).with_keywords(has_keywords != 0);
        let enumerator = balas_core::enumerator::new(receiver, name.to(vm)?, &args, sizer.value());
        state.builder().push(enumerator).map(|()| enumerator)
    })
}
