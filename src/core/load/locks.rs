//! Keeps two fibers from loading the same thing at once.

use balas_vm::prelude::*;

use crate::thread::mutex::{self, RMutex};

#[derive(Clone, Copy, Trace)]
struct Held {
    name: RString,
    mutex: RMutex,
}

/// The names that are being loaded.
pub struct Locks(Root<Vec<Held>>);

impl Locks {
    pub const fn new() -> Self {
        Self(Root::new(Vec::new()))
    }

    fn find(&'static self, test: impl Fn(&[u8]) -> bool) -> Option<Held> {
        self.0.with(|all| all.iter().find(|held| test(held.name.bytes())).copied())
    }

    /// The first name being loaded that passes `test`.
    pub fn any(&'static self, test: impl Fn(&[u8]) -> bool) -> Option<RString> {
        self.find(test).map(|held| held.name)
    }

    /// Whether it is this fiber that is loading `name`, if any is.
    pub fn is_mine(&'static self, name: &[u8]) -> Option<bool> {
        self.find(|held| held == name).map(|held| mutex::is_owned(held.mutex))
    }

    /// Runs `body` once no other fiber holds `name`. This one must not hold it.
    pub fn holding<R>(&'static self, vm: &mut Vm, name: RString, body: impl FnOnce(&mut Vm) -> Result<R>) -> Result<R> {
        let release = |mutex| self.0.with(|all| all.retain(|held| held.mutex != mutex));
        while let Some(Held { mutex, .. }) = self.find(|held| held == name.bytes()) {
            mutex::acquire(vm, mutex)?;
            // The entry is still there only if its holder died, as threads do in the child of a fork.
            release(mutex);
            mutex::unlock(vm, mutex)?;
        }
        let mutex = mutex::new();
        mutex::try_lock(mutex);
        self.0.with(|all| all.push(Held { name, mutex }));
        let result = body(vm);
        release(mutex);
        mutex::unlock(vm, mutex).and(result)
    }
}
