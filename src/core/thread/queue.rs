//! Queue and SizedQueue.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use balas_vm::prelude::*;

use super::mutex::define_class;
use super::wait::{Until, WaitList};

#[derive(Default, Trace)]
pub struct Queue {
    items: RefCell<VecDeque<Value>>,
    /// Only a SizedQueue has one.
    limit: Cell<Option<usize>>,
    is_closed: Cell<bool>,
    poppers: WaitList,
    pushers: WaitList,
}

data_type!(Queue, "queue");

pub type RQueue = Data<Queue>;

#[init]
fn define_classes(_: &mut Vm) -> Result<()> {
    let queue = define_class::<Queue>("Queue", classes::Object.get());
    queue.undefine(id!("initialize_copy"));
    define_class::<Queue>("SizedQueue", queue);
    Ok(())
}

fn append(queue: RQueue, item: Value) -> Result<()> {
    queue.items.borrow_mut().try_reserve(1).map_err(|_| balas_vm::error::no_memory())?;
    queue.items.borrow_mut().push_back(item);
    queue.value().wrote_element(item, length(queue));
    Ok(())
}

#[method(Thread::Queue, private)]
fn initialize(vm: &mut Vm, queue: RQueue, initial: Option<Value>) -> Result<()> {
    let initial = initial.map(|initial| initial.convert::<RArray>(vm, "Array", id!("to_a"))).transpose()?;
    queue.items.take();
    initial.into_iter().flat_map(RArray::iter).try_for_each(|item| append(queue, item))
}

#[method(Thread::Queue, "length", "size")]
fn length(queue: RQueue) -> usize {
    queue.items.borrow().len()
}

#[method(Thread::Queue, "empty?")]
fn is_empty(queue: RQueue) -> bool {
    length(queue) == 0
}

#[method(Thread::Queue, "closed?")]
fn is_closed(queue: RQueue) -> bool {
    queue.is_closed.get()
}

#[method(Thread::Queue)]
#[method(Thread::SizedQueue)]
fn num_waiting(queue: RQueue) -> usize {
    queue.poppers.count() + queue.pushers.count()
}

#[method(Thread::Queue)]
#[method(Thread::SizedQueue)]
fn close(vm: &mut Vm, queue: RQueue) -> Result<RQueue> {
    queue.is_closed.set(true);
    queue.poppers.wake_all(vm, queue.value())?;
    queue.pushers.wake_all(vm, queue.value()).map(|()| queue)
}

#[method(Thread::Queue)]
#[method(Thread::SizedQueue)]
fn clear(vm: &mut Vm, queue: RQueue) -> Result<RQueue> {
    queue.items.take();
    queue.pushers.wake_all(vm, queue.value()).map(|()| queue)
}

#[method(Thread::Queue)]
fn freeze(vm: &mut Vm, queue: Value) -> Result<Value> {
    raise!(TypeError, "cannot freeze {}", vm.inspect(queue)?)
}

#[method(Thread::Queue, "push", "<<", "enq")]
fn push(vm: &mut Vm, queue: RQueue, item: Value) -> Result<RQueue> {
    if is_closed(queue) {
        raise!(ClosedQueueError, "queue closed");
    }
    append(queue, item)?;
    queue.poppers.wake_one(vm, queue.value()).map(|()| queue)
}

/// How long an operation may wait; `None` if it must fail instead.
fn patience(vm: &mut Vm, non_block: Option<bool>, keywords: Keywords) -> Result<Option<Until>> {
    let [timeout] = keywords.only(vm, [id!("timeout")])?;
    match non_block {
        Some(true) if timeout.is_some_and(Value::is_truthy) => {
            raise!(ArgumentError, "can't set a timeout if non_block is enabled")
        }
        Some(true) => Ok(None),
        _ => Ok(Some(Until::after_seconds(timeout.and_then(Value::non_nil).map(|it| it.to(vm)).transpose()?))),
    }
}

#[method(Thread::Queue, "pop", "shift", "deq")]
#[method(Thread::SizedQueue, "pop", "shift", "deq")]
fn pop(vm: &mut Vm, queue: RQueue, non_block: Option<bool>, keywords: Keywords) -> Result<Option<Value>> {
    // A poll need not read the clock.
    if non_block.is_none() && is_empty(queue) && keywords.only(vm, [id!("timeout")])? == [Some(Value::fixnum(0))] {
        return Ok(None);
    }
    let patience = patience(vm, non_block, keywords)?;
    while is_empty(queue) {
        match patience {
            None => raise!(ThreadError, "queue empty"),
            Some(until) if is_closed(queue) || until.has_passed() => return Ok(None),
            Some(until) => queue.poppers.wait(vm, queue.value(), until)?,
        }
    }
    let item = queue.items.borrow_mut().pop_front();
    queue.pushers.wake_one(vm, queue.value()).map(|()| item)
}

#[method(Thread::SizedQueue, "initialize", private)]
#[method(Thread::SizedQueue, "max=")]
fn set_max(vm: &mut Vm, queue: RQueue, max: i64) -> Result<i64> {
    if max <= 0 {
        raise!(ArgumentError, "queue size must be positive");
    }
    queue.limit.set(Some(max as usize));
    queue.pushers.wake_all(vm, queue.value()).map(|()| max)
}

#[method(Thread::SizedQueue)]
fn max(queue: RQueue) -> Option<usize> {
    queue.limit.get()
}

#[method(Thread::SizedQueue, "push", "<<", "enq", counts_required)]
fn push_when_room(
    vm: &mut Vm,
    queue: RQueue,
    item: Value,
    non_block: Option<bool>,
    keywords: Keywords,
) -> Result<Option<RQueue>> {
    let patience = patience(vm, non_block, keywords)?;
    while !is_closed(queue) && max(queue).is_some_and(|max| length(queue) >= max) {
        match patience {
            None => raise!(ThreadError, "queue full"),
            Some(until) if until.has_passed() => return Ok(None),
            Some(until) => queue.pushers.wait(vm, queue.value(), until)?,
        }
    }
    push(vm, queue, item).map(Some)
}
