//! Noticing that a walk over objects, as `inspect` makes, has come back to one that it is already in.

use std::cell::RefCell;

use crate::execution::CURRENT;
use crate::heap::{Map, new_map};
use crate::{Id, Locked, Result, Value, Vm};

type Key = (Id, u64, u64);

/// One [`Vm::guard_recursion`] in progress.
pub struct Recursion {
    outer: *const Recursion,
    /// The innermost of the first [`SHALLOW`] guards around this one.
    shallow: *const Recursion,
    depth: usize,
    key: Key,
}

const SHALLOW: usize = 32;

/// How many of the deeper guards, on all stacks together, have each key. It spares a deep walk a search at every level.
/// A count that an abandoned fiber has left only costs that search.
static DEEP: Locked<RefCell<Map<Key, usize>>> = Locked::new(RefCell::new(new_map()));

fn contains(innermost: *const Recursion, key: Key) -> bool {
    // SAFETY: the list links frames of `guard_recursion` that are still running.
    let follow = |entry: *const Recursion| unsafe { entry.as_ref() };
    std::iter::successors(follow(innermost), |entry| follow(entry.outer)).any(|entry| entry.key == key)
}

/// Counts a deep guard, and says whether it is the only one with its key.
#[cold]
fn enter_deep(key: Key) -> bool {
    *DEEP.borrow_mut().entry(key).and_modify(|count| *count += 1).or_insert(1) == 1
}

#[cold]
fn leave_deep(key: Key) {
    let mut deep = DEEP.borrow_mut();
    deep.entry(key).and_replace_entry_with(|_, count| Some(count - 1).filter(|left| *left > 0));
}

impl Vm {
    /// Runs `body`, unless this stack is already inside a call with the same `kind` and objects: then it gives `None`.
    pub fn guard_recursion<R>(
        &mut self,
        kind: Id,
        object: Value,
        paired: Value,
        body: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<Option<R>> {
        self.check_stack(0)?;
        let (outer, key) = (CURRENT.recursion.get(), (kind, object.bits(), paired.bits()));
        // SAFETY: as in `contains`.
        let (depth, shallow) = unsafe { outer.as_ref() }.map_or((0, outer), |entry| (entry.depth + 1, entry.shallow));
        let is_deep = depth >= SHALLOW;
        let this = Recursion { outer, shallow: if depth <= SHALLOW { outer } else { shallow }, depth, key };
        let result = if contains(if is_deep && enter_deep(key) { this.shallow } else { outer }, key) {
            Ok(None)
        } else {
            CURRENT.recursion.set(&this);
            body(self).map(Some)
        };
        CURRENT.recursion.set(outer);
        if is_deep {
            leave_deep(key);
        }
        result
    }
}
