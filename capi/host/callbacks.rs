//! Methods and blocks that the host supplies.
//!
//! Invariant: a callback runs without the lock, so one that waits for a lock of the host's cannot deadlock with a host
//! thread that waits for Ruby.

use balas_core::thread::guest;
use balas_vm::call::main_object;
use balas_vm::error::{arity_error, wrong_type};
use balas_vm::object::proc::NativeBlock;

use super::failure::Status;
use super::handles::Handle;
use super::{attempt, produce, symbol};
use crate::prelude::*;

/// The stack that a callback can count on, beyond the VM's own reserve.
const STACK_ALLOWANCE: usize = 64 << 10;

type Function = extern "C" fn(*mut c_void, Handle, *const Handle, usize, Handle, &mut Handle) -> Status;

#[derive(Trace)]
struct HostBlock {
    #[untraced]
    function: Function,
    #[untraced]
    data: *mut c_void,
    arity: i32,
}

/// Handles that last for one callback.
struct Borrowed(Vec<Handle>);

impl Borrowed {
    fn lend(&mut self, value: Value) -> Result<Handle> {
        Handle::hold(value).inspect(|handle| self.0.push(*handle))
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        self.0.iter().for_each(|handle| _ = handle.take());
    }
}

impl NativeBlock for HostBlock {
    fn call(&self, vm: &mut Vm, receiver: Option<Value>, args: &Args) -> Result<Value> {
        let count = args.values().len();
        if let Some(arity) = usize::try_from(self.arity).ok().filter(|arity| *arity != count) {
            return Err(arity_error(count, arity, arity));
        }
        vm.check_stack(STACK_ALLOWANCE)?;
        let (mut lent, mut result) = (Borrowed(Vec::with_capacity(count + 2)), Handle::NONE);
        args.values().iter().try_for_each(|value| lent.lend(*value).map(drop))?;
        let receiver = lent.lend(receiver.unwrap_or_else(main_object))?;
        let block = args.block.proc().map_or(Ok(Handle::NONE), |block| lent.lend(block.value()))?;
        let (function, data) = (self.function, self.data);
        let (status, death) =
            guest::step_out(vm, || function(data, receiver, lent.0.as_ptr(), count, block, &mut result))?;
        let value = result.optional();
        result.take();
        let outcome = status.into_result(vm).and(value);
        death.map_or(outcome, Err).map(Option::unwrap_or_default)
    }

    fn arity(&self) -> i64 {
        self.arity.into()
    }
}

fn new_proc(function: Option<Function>, data: *mut c_void, arity: c_int) -> Result<RProc> {
    let function = function.ok_or_else(|| err!(ArgumentError, "NULL pointer given"))?;
    if arity < -1 {
        raise!(ArgumentError, "arity out of range: {arity}");
    }
    Ok(RProc::from_native(HostBlock { function, data, arity }))
}

fn define(vm: &mut Vm, owner: RClass, name: Text, body: RProc, visibility: Visibility) -> Result<()> {
    let method = Method::create(owner, symbol(name)?.id(), Body::Proc(body.marked_lambda(true)), visibility, false);
    owner.add_method(vm, method)
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_proc(function: Option<Function>, data: *mut c_void, result: Out<Handle>) -> Status {
    produce(result, |_| new_proc(function, data, -1))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_define_method(
    module: Handle,
    name: Text,
    function: Option<Function>,
    data: *mut c_void,
    arity: c_int,
) -> Status {
    attempt(|vm| {
        let module = module.get()?;
        let owner = module.cast().ok_or_else(|| wrong_type(module, "Module"))?;
        define(vm, owner, name, new_proc(function, data, arity)?, Visibility::Public)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_define_function(
    name: Text,
    function: Option<Function>,
    data: *mut c_void,
    arity: c_int,
) -> Status {
    attempt(|vm| define(vm, classes::Object.get(), name, new_proc(function, data, arity)?, Visibility::Private))
}
