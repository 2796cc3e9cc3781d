//! `set_trace_func`, the interface from before TracePoint: one Proc that gets most events.

use balas_vm::convert::Nilable;
use balas_vm::object::proc::NativeBlock;
use balas_vm::prelude::*;
use balas_vm::trace::event;

use super::{TracePoint, create, set_enabled};

/// Every event up to `raise`; the later ones came with TracePoint.
const REPORTED: u32 = (event::RAISE << 1) - 1;

#[derive(Trace)]
struct Adapter(RProc);

impl NativeBlock for Adapter {
    fn call(&self, vm: &mut Vm, _: Option<Value>, args: &Args) -> Result<Value> {
        let point = args.values().first().copied().unwrap_or_default();
        let mut values = Values::new();
        for name in [id!("event"), id!("path"), id!("lineno"), id!("method_id"), id!("binding"), id!("defined_class")] {
            values.push(vm.call(point, name, &[])?);
        }
        values.set(0, vm.to_s(values[0])?.to_string().replace('_', "-").into());
        if let Some(object) = values[5].cast().and_then(RClass::attached) {
            values.set(5, object);
        }
        self.0.call(vm, &values)
    }
}

/// The TracePoints behind the functions of a Thread, or of the whole process.
fn points_of(thread: Option<Value>) -> RArray {
    let holder = thread.unwrap_or(classes::Kernel.get().value());
    let points = holder.ivar(id!("%trace_functions")).cast().unwrap_or_default();
    balas_vm::ivar::store(holder, id!("%trace_functions"), RArray::value(points));
    points
}

fn add(thread: Option<Value>, function: Value) -> Result<Value> {
    let Some(proc) = function.cast() else { raise!(TypeError, "trace_func needs to be Proc") };
    let point = create(super::class(), REPORTED, RProc::from_native(Adapter(proc)));
    points_of(thread).builder().push(point)?;
    set_enabled(point, true, thread);
    Ok(function)
}

fn replace(thread: Option<Value>, function: Option<Value>) -> Result<Value> {
    while let Some(point) = points_of(thread).builder().pop().and_then(Value::cast::<TracePoint>) {
        set_enabled(point, false, None);
    }
    function.map_or(Ok(Value::NIL), |function| add(thread, function))
}

#[method(Kernel, module_function)]
fn set_trace_func(_: Value, function: Nilable<Value>) -> Result<Value> {
    replace(None, function.0)
}

#[method(Thread, "set_trace_func")]
fn set_thread_trace_func(thread: Value, function: Nilable<Value>) -> Result<Value> {
    replace(Some(thread), function.0)
}

#[method(Thread)]
fn add_trace_func(thread: Value, function: Value) -> Result<Value> {
    add(Some(thread), function)
}
