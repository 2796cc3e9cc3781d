//! `include` and `prepend`.

use std::ops::Range;

use smallvec::SmallVec;

use super::{RClass, constant, method};
use crate::{Result, Vm, raise};

impl RClass {
    /// What is prepended, the module itself, and what is included.
    #[inline]
    pub fn segment(self) -> SmallVec<[Self; 2]> {
        match self.tables().segment.borrow()[..] {
            [only] => SmallVec::from_buf_and_len([only; 2], 1),
            ref several => SmallVec::from_slice(several),
        }
    }

    /// The index of the module itself in its segment.
    pub(super) fn origin(self) -> usize {
        self.tables().segment.borrow().iter().position(|module| *module == self).unwrap_or(0)
    }

    /// The module keeps all of them alive.
    pub fn ancestors(self) -> Vec<Self> {
        let mut all = Vec::with_capacity(16);
        self.chain().for_each(|class| all.extend(class.tables().segment.borrow().iter()));
        all
    }

    /// `self <= other`.
    #[inline]
    pub fn inherits_from(self, other: Self) -> bool {
        self == other
            || if other.is_class() {
                self.chain().any(|class| class == other)
            } else {
                self.chain().any(|class| class.tables().segment.borrow().contains(&other))
            }
    }

    /// `append_features`, or with `prepend` `prepend_features`.
    pub fn mix_in(self, vm: &mut Vm, module: Self, prepend: bool) -> Result<()> {
        self.check_modifiable(vm)?;
        if module.inherits_from(self) {
            raise!(ArgumentError, "cyclic {} detected", if prepend { "prepend" } else { "include" });
        }
        self.add_to_ancestry(module, prepend);
        Ok(())
    }

    /// As [`mix_in`](Self::mix_in), with no checks.
    pub fn add_to_ancestry(self, module: Self, prepend: bool) {
        let (added, origin) = (module.segment(), self.origin());
        let prepended = &self.segment()[..origin];
        self.splice(0..origin, &added, prepend);
        if !self.is_class() && self.tables().is_inherited.get() {
            let hosts = super::select(|host| host != self && host.tables().segment.borrow().contains(&self));
            // Newest first, so that a subclass does not find the module already in its superclass.
            for host in hosts.iter().rev().filter_map(|host| host.cast::<Self>()) {
                host.follow_change(self, prepended, module, prepend);
            }
        }
        for module in added {
            module.tables().is_inherited.set(true);
            if self.has_been_searched() {
                module.own_methods().iter().for_each(|method| method::changed(method.name));
            }
            module
                .own_constant_names()
                .into_iter()
                .chain(module.own_class_variable_names())
                .for_each(constant::changed);
        }
    }

    /// Mixes `module` in wherever this segment has `anchor`, to which `prepended` were prepended before.
    fn follow_change(self, anchor: Self, prepended: &[Self], module: Self, prepend: bool) {
        let before = self.segment();
        // From the end, so that the earlier places stay where they are.
        for at in (0..before.len()).rev().filter(|at| before[*at] == anchor) {
            let run = before[..at].iter().rev().take(prepended.len()).take_while(|module| prepended.contains(module));
            let front = at - run.count();
            if prepend || !(self.segment()[front..].contains(&module) || self.superclass_has(module)) {
                self.splice(front..at, &module.segment(), prepend);
            }
        }
    }

    fn superclass_has(self, module: Self) -> bool {
        self.superclass().is_some_and(|superclass| superclass.inherits_from(module))
    }

    /// Mixes `added` into the module at `prepended.end` of this segment, leaving out those that it has already.
    fn splice(self, prepended: Range<usize>, added: &[Self], prepend: bool) {
        let (mut segment, front) = (self.segment(), prepended.start);
        let (mut cursor, mut end) = if prepend { (front, prepended.end) } else { (prepended.end + 1, segment.len()) };
        for module in added {
            match segment[front..end].iter().position(|present| present == module) {
                Some(at) => cursor = cursor.max(front + at + 1),
                None if !prepend && self.superclass_has(*module) => {}
                None => {
                    segment.insert(cursor, *module);
                    (cursor, end) = (cursor + 1, end + 1);
                }
            }
        }
        self.tables().segment.replace(segment);
        self.remember();
    }

    /// Raises FrozenError with the wording that fits a class, a module or the object of a singleton class.
    pub fn check_modifiable(self, vm: &mut Vm) -> Result<()> {
        if !self.is_frozen() && !self.attached().is_some_and(|object| object.is_frozen()) {
            return Ok(());
        }
        let object = self.attached().unwrap_or(self.value());
        let kind = object.class();
        let shown = vm.to_s(object)?;
        Err(crate::err!(FrozenError, "can't modify frozen {kind}: {shown}").with(crate::id!("%receiver"), object))
    }
}
