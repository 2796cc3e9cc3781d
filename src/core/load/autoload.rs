//! Constants that load their file when first used.
//!
//! Invariant: what an autoload's file assigns to a waiting constant is seen only by the loading fiber until the file
//! ends, so that no other thread uses a half-defined class.

use balas_vm::call::main_object;
use balas_vm::class::constant::Constant;
use balas_vm::prelude::*;

use super::locks::Locks;
use crate::file::FilePath;

#[derive(Trace)]
struct Autoload {
    feature: FilePath,
    /// Undefined until the file assigns the constant.
    assigned: Field<Value>,
    registered_at: Option<(RString, i32)>,
}

/// A constant's module and name.
type Slot = (RClass, Id);

/// The features that are being autoloaded.
static LOADING: Locks = Locks::new();

/// The constants whose values are being held back.
static WITHHELD: Root<Vec<(Slot, Gc<Autoload>)>> = Root::new(Vec::new());

fn waiting(module: RClass, name: Id) -> Option<Gc<Autoload>> {
    module.own_constant(name).filter(|constant| constant.value.is_undef())?.autoload.cast()
}

impl Autoload {
    fn loader(&self) -> Option<bool> {
        LOADING.is_mine(self.feature.bytes())
    }

    /// Whether using the constant here would load the file, or wait for it.
    fn is_due(&self, vm: &mut Vm) -> Result<bool> {
        match self.loader() {
            Some(is_mine) => Ok(!is_mine),
            None => Ok(!super::is_provided(vm, self.feature)? && super::being_loaded(vm, self.feature)?.is_none()),
        }
    }
}

/// Whether an entry counts as a defined constant. One that waits does, unless its file has had its chance.
#[inline(always)]
pub fn is_defined(vm: &mut Vm, constant: Constant) -> Result<bool> {
    match constant.autoload.cast::<Gc<Autoload>>().filter(|_| constant.value.is_undef()) {
        Some(autoload) => Ok(!autoload.assigned.get().is_undef() || autoload.is_due(vm)?),
        None => Ok(!constant.value.is_undef() || super::gems::is_pending()),
    }
}

/// Where the constant was defined, as far as this fiber can see.
pub fn location(constant: Constant) -> Option<(RString, i32)> {
    let autoload = constant.autoload.cast::<Gc<Autoload>>().filter(|autoload| autoload.loader() != Some(true));
    autoload.map_or(constant.location, |autoload| autoload.registered_at)
}

/// The VM calls this after it has assigned a constant that had an autoload.
#[primitive]
fn autoload_assigned(module: RClass, name: Id, record: Value) {
    let autoload = record.cast::<Gc<Autoload>>().filter(|autoload| autoload.loader() == Some(true));
    if let Some((autoload, constant)) = autoload.zip(module.own_constant(name)) {
        autoload.assigned.set(constant.value);
        module.store_constant(name, Constant { value: Value::UNDEF, autoload: record, ..constant });
        WITHHELD.with(|all| all.push(((module, name), autoload)));
    }
}

/// Ends the withholding of what `feature` assigned: everyone sees it if the file `succeeded`, and otherwise no one.
fn settle(feature: FilePath, succeeded: bool) {
    let is_settled = |(_, autoload): &(_, Gc<Autoload>)| autoload.feature.bytes() == feature.bytes();
    while let Some(((module, name), autoload)) =
        WITHHELD.with(|all| all.iter().position(is_settled).map(|at| all.remove(at)))
    {
        let constant = module.own_constant(name).filter(|_| succeeded && waiting(module, name) == Some(autoload));
        if let Some(constant) = constant {
            module.store_constant(name, Constant { value: autoload.assigned.get(), autoload: Value::NIL, ..constant });
        }
        autoload.assigned.set(Value::UNDEF);
    }
}

fn load(vm: &mut Vm, module: RClass, name: Id, autoload: Gc<Autoload>) -> Result<()> {
    if waiting(module, name) != Some(autoload) {
        return Ok(());
    }
    let feature = autoload.feature;
    let required = vm.call(main_object(), id!("require"), &[feature.into()]);
    settle(feature, required.is_ok());
    required?;
    if waiting(module, name).is_some() {
        module.delete_constant(name);
        let outer = if module == classes::Object.get() { String::new() } else { format!("{module}::") };
        vm.warn_verbose(&format!("Expected {} to define {outer}{} but it didn't", feature.string(), name.symbol()))?;
    }
    Ok(())
}

/// Loads a waiting constant's file. Returns the value, or undefined if there is none.
#[primitive]
pub fn run_autoload(vm: &mut Vm, module: RClass, name: Id) -> Result<Value> {
    match waiting(module, name) {
        None => drop(super::gems::load(vm)?),
        Some(autoload) if autoload.loader() == Some(true) => return Ok(autoload.assigned.get()),
        Some(autoload) => {
            let running = super::being_loaded(vm, autoload.feature)?;
            let is_mine = running.is_some_and(|path| super::LOADING.is_mine(path.bytes()) == Some(true));
            if !is_mine && (running.is_some() || autoload.is_due(vm)?) {
                LOADING.holding(vm, autoload.feature.string(), |vm| load(vm, module, name, autoload))?;
            }
        }
    }
    Ok(module.own_constant(name).map_or(Value::UNDEF, |constant| constant.value))
}

#[method(Module)]
pub fn autoload(vm: &mut Vm, module: RClass, name: Id, feature: FilePath) -> Result<()> {
    if !crate::module::spelling::is_constant_name(name.name()) {
        return Err(err!(NameError, "autoload must be constant name: {}", name.symbol()).about(module, name));
    }
    if feature.bytes().is_empty() {
        raise!(ArgumentError, "empty feature name");
    }
    let is_loading = waiting(module, name).is_some_and(|autoload| autoload.loader().is_some());
    if is_loading || module.own_constant(name).is_some_and(|constant| !constant.value.is_undef()) {
        return Ok(());
    }
    module.check_frozen(vm)?;
    let autoload =
        Gc::new(Autoload { feature, assigned: Field::new(Value::UNDEF), registered_at: vm.source_position() }).value();
    module.store_constant(name, Constant { autoload, location: vm.source_position(), ..Constant::new(Value::UNDEF) });
    if vm.is_booting() { Ok(()) } else { vm.call(module, id!("const_added"), &[name.into()]).map(drop) }
}

#[method(Module, "autoload?")]
pub fn pending_feature(vm: &mut Vm, module: RClass, name: Symbol, inherit: Option<bool>) -> Result<Option<RString>> {
    let Some(name) = name.existing_id() else { return Ok(None) };
    let owners = if inherit == Some(false) { vec![module] } else { module.ancestors() };
    match owners.into_iter().find_map(|owner| waiting(owner, name)) {
        Some(autoload) if autoload.is_due(vm)? => Ok(Some(autoload.feature.string())),
        _ => Ok(None),
    }
}

/// The module whose body the caller is in.
fn enclosing_module(vm: &Vm) -> RClass {
    vm.caller_frame().map_or(classes::Object.get(), |frame| frame.context().cref.module())
}

#[method(Kernel, "autoload", module_function)]
fn kernel_autoload(vm: &mut Vm, _: Value, name: Id, feature: FilePath) -> Result<()> {
    autoload(vm, enclosing_module(vm).real(), name, feature)
}

#[method(Kernel, "autoload?", module_function)]
fn kernel_pending_feature(vm: &mut Vm, _: Value, name: Symbol, inherit: Option<bool>) -> Result<Option<RString>> {
    pending_feature(vm, enclosing_module(vm), name, inherit)
}
