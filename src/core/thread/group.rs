//! ThreadGroup.

use balas_vm::prelude::*;

use super::RThread;

#[init]
fn define_class(_: &mut Vm) -> Result<()> {
    let class = classes::Object.get().define_class("ThreadGroup", classes::Object.get());
    let default = balas_vm::object::new_object(class);
    class.insert_constant(id!("Default"), default);
    super::current().group.set(default);
    Ok(())
}

#[method(Thread, "group")]
pub fn of(thread: RThread) -> Value {
    thread.group.get()
}

#[method(ThreadGroup)]
fn list(group: Value) -> RArray {
    super::living().iter().copied().filter(|thread| thread.cast().map(of) == Some(group)).collect()
}

#[method(ThreadGroup)]
fn enclose(group: Value) -> Value {
    balas_vm::ivar::store(group, id!("%enclosed"), Value::TRUE);
    group
}

#[method(ThreadGroup, "enclosed?")]
fn is_enclosed(group: Value) -> bool {
    group.ivar(id!("%enclosed")).is_truthy()
}

#[method(ThreadGroup)]
fn add(group: Value, thread: RThread) -> Result<Value> {
    for (direction, involved) in [("to", group), ("from", of(thread))] {
        if involved.is_frozen() {
            raise!(ThreadError, "can't move {direction} the frozen thread group");
        } else if is_enclosed(involved) {
            raise!(ThreadError, "can't move {direction} the enclosed thread group");
        }
    }
    thread.group.set(group);
    Ok(group)
}
