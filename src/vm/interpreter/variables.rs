//! Instance variables and constants, through their inline caches. Compiled code comes here too.

use balas_bytecode::ConstantPath;

use crate::caches::{CachedConstant, IvarAccess, IvarCache};
use crate::class::constant::Reach;
use crate::code::RCode;
use crate::ivar;
use crate::shape::ShapeId;
use crate::{Context, Id, RClass, Result, Value, Vm, classes, raise, symbol};

impl IvarAccess {
    /// How to read `name`; `None` if objects of this shape keep their variables in a table.
    pub fn for_read(shape: ShapeId, name: Id) -> Option<Self> {
        shape.has_slots().then(|| Self { shape, slot: shape.slot_of(name), next: shape })
    }

    /// How to write `name`, if that needs no new storage.
    pub fn for_write(shape: ShapeId, name: Id) -> Option<Self> {
        let present = Self::for_read(shape, name)?;
        if present.slot.is_some() {
            return Some(present);
        }
        let next = shape.with(name).filter(|next| next.count() <= shape.room())?;
        Some(Self { shape, slot: next.slot_of(name), next })
    }
}

impl IvarCache {
    #[inline(always)]
    pub fn read(&self, name: &Id, object: Value) -> Value {
        let access = self.access.get();
        if access.shape != ShapeId::of(object) {
            self.refill(*name, object, IvarAccess::for_read);
            return object.ivar(*name);
        }
        // SAFETY: the object has the shape that the slot was found in.
        access.slot.map_or(Value::NIL, |slot| unsafe { slot.of(object) }.get())
    }

    #[inline(always)]
    pub fn write(&self, vm: &mut Vm, name: &Id, object: Value, value: Value) -> Result<()> {
        match self.access.get() {
            IvarAccess { shape, slot: Some(slot), next } if shape == ShapeId::of(object) && !object.is_frozen() => {
                // SAFETY: objects of this shape have room for the slot.
                unsafe { slot.of(object) }.set(value);
                ivar::set_shape(object, next);
                object.wrote(value);
                Ok(())
            }
            _ => {
                self.refill(*name, object, IvarAccess::for_write);
                object.set_ivar(vm, *name, value)
            }
        }
    }

    #[inline(never)]
    fn refill(&self, name: Id, object: Value, plan: fn(ShapeId, Id) -> Option<IvarAccess>) {
        self.shapes.record(ShapeId::of(object));
        plan(ShapeId::of(object), name).into_iter().for_each(|access| self.access.set(access));
    }
}

#[inline(always)]
pub fn get_ivar(code: RCode, site: u32, object: Value) -> Value {
    code.ivar_caches[site as usize].read(&code.bytecode.ivar_sites[site as usize], object)
}

#[inline(always)]
pub fn set_ivar(vm: &mut Vm, code: RCode, site: u32, object: Value, value: Value) -> Result<()> {
    code.ivar_caches[site as usize].write(vm, &code.bytecode.ivar_sites[site as usize], object, value)
}

#[inline(always)]
fn epoch_of(path: &ConstantPath) -> u32 {
    path.names.iter().fold(0, |sum, name| sum.wrapping_add(symbol::entry(*name).constant_epoch.get()))
}

/// The site's cached constant, unless a name on its path has changed since.
#[inline(always)]
pub fn cached_constant(code: RCode, site: u32) -> Option<CachedConstant> {
    let path = &code.bytecode.constant_sites[site as usize];
    code.constant_caches[site as usize].get().filter(|cached| cached.epoch == epoch_of(path))
}

#[inline(always)]
pub fn get_constant(vm: &mut Vm, code: RCode, site: u32, context: Context) -> Result<Value> {
    match cached_constant(code, site) {
        Some(cached) if cached.scope == context.constant_scope => Ok(cached.value),
        _ => look_up_constant(vm, code, site, context),
    }
}

#[inline(never)]
fn look_up_constant(vm: &mut Vm, code: RCode, site: u32, context: Context) -> Result<Value> {
    let (path, scope) = (&code.bytecode.constant_sites[site as usize], context.constant_scope);
    let (mut value, mut is_cacheable) = (classes::Object.get().value(), true);
    // Taken first, so that a change made by an autoload or a hook leaves the cache stale rather than wrong.
    let epoch = epoch_of(path);
    for (index, name) in path.names.iter().copied().enumerate() {
        let (next, is_stable) = if index == 0 && !path.from_root {
            let found = scope.find_constant(vm, name, true)?;
            scope.module().use_constant(vm, name, found)?
        } else {
            // The modules that builtins share are private to everyone else.
            let is_helper = code.source.is_builtin && value == classes::Balas.get().value();
            as_namespace(vm, value)?.resolve_constant(
                vm,
                name,
                if is_helper { Reach::Own } else { Reach::Qualified },
            )?
        };
        (value, is_cacheable) = (next, is_cacheable && is_stable);
    }
    // A singleton class that does not exist yet may come to hold the name.
    if is_cacheable && scope.lexical().all(|level| !level.is_singleton_of_subject) {
        code.constant_caches[site as usize].set(Some(CachedConstant { value, scope, epoch }));
        code.value().remember();
    }
    Ok(value)
}

/// The left side of `::`.
pub fn as_namespace(vm: &mut Vm, value: Value) -> Result<RClass> {
    match value.cast() {
        Some(module) => Ok(module),
        None => raise!(TypeError, "{} is not a class/module", vm.inspect(value)?),
    }
}
