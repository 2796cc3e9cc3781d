//! Classes that an extension has Marshal store in an older form, by `rb_marshal_define_compat`.

use balas_vm::prelude::*;

#[derive(Clone, Copy, Trace)]
pub(super) struct Compat {
    class: RClass,
    pub old_class: RClass,
    #[untraced]
    dumper: extern "C" fn(Value) -> Value,
    #[untraced]
    loader: extern "C" fn(Value, Value) -> Value,
}

static ALL: Root<Vec<Compat>> = Root::new(Vec::new());

pub fn define(
    class: RClass,
    old_class: RClass,
    dumper: extern "C" fn(Value) -> Value,
    loader: extern "C" fn(Value, Value) -> Value,
) -> Result<()> {
    if matches!(class.allocator(), Allocator::None) {
        raise!(TypeError, "no allocator");
    }
    ALL.with(|all| all.push(Compat { class, old_class, dumper, loader }));
    Ok(())
}

impl Compat {
    pub fn of(class: RClass) -> Option<Self> {
        ALL.with(|all| all.iter().rev().find(|compat| class.inherits_from(compat.class)).copied())
    }

    pub fn to_old(self, vm: &mut Vm, object: Value) -> Result<Value> {
        // SAFETY: the function takes a VALUE and returns one.
        unsafe { Ok(Value::from_bits(balas_vm::c::call(vm, self.dumper as _, [object.bits() as usize])? as u64)) }
    }

    /// Fills `object`, which has only been allocated.
    pub fn restore(self, vm: &mut Vm, object: Value, old: Value) -> Result<Value> {
        // SAFETY: the function takes two VALUEs.
        unsafe { balas_vm::c::call(vm, self.loader as _, [object, old].map(|it| it.bits() as usize)) }.map(|_| object)
    }
}
