//! Loads RubyGems and the error-message gems when a program first needs them, which spares short scripts their cost.

use std::cell::Cell;

use balas_vm::call::main_object;
use balas_vm::class::constant::Constant;
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use super::locks::Locks;
use super::search_path::load_path;

/// The constants that loading RubyGems defines.
const CONSTANTS: [&str; 5] = ["Gem", "RbConfig", "CROSS_COMPILING", "Monitor", "MonitorMixin"];

/// Each gem that improves error messages: its constant, and the feature to require.
const MESSAGE_GEMS: [(&str, &str); 3] = [
    ("ErrorHighlight", "error_highlight"),
    ("DidYouMean", "did_you_mean"),
    ("SyntaxSuggest", "syntax_suggest/core_ext"),
];

/// Which of [`MESSAGE_GEMS`] are wanted, while loading is still to come.
static DEFERRED: Locked<Cell<Option<[bool; 3]>>> = Locked::new(Cell::new(None));

/// `$LOAD_PATH` as it was at start-up.
static FIRST_LOAD_PATH: Root<Option<RArray>> = Root::new(None);
static LOADING: Locks = Locks::new();

/// Whether RubyGems is still to be loaded, or another fiber is loading it.
pub fn is_pending() -> bool {
    DEFERRED.get().is_some() && LOADING.is_mine(b"rubygems") != Some(true)
}

fn constants(wanted: [bool; 3]) -> impl Iterator<Item = Id> {
    let others = MESSAGE_GEMS.into_iter().zip(wanted).filter(|(_, is_wanted)| *is_wanted).map(|((name, _), _)| name);
    CONSTANTS.into_iter().chain(others).map(intern)
}

/// Arranges for RubyGems to load on demand, with error_highlight, did_you_mean and syntax_suggest as `wanted`.
pub fn defer(vm: &mut Vm, wanted: [bool; 3]) -> Result<()> {
    if super::prefix::find().is_none() || FIRST_LOAD_PATH.get().is_some() {
        return Ok(());
    }
    DEFERRED.set(Some(wanted));
    FIRST_LOAD_PATH.set(Some(load_path().dup()));
    let placeholder = Constant { autoload: Value::TRUE, ..Constant::new(Value::UNDEF) };
    constants(wanted).for_each(|name| classes::Object.get().store_constant(name, placeholder));
    let source = b"module Kernel; private def gem(...) = (Primitive.load_gems; gem(...)); end";
    crate::boot::run_builtin(vm, "gem_prelude", source)
}

/// Whether requiring `name` should load RubyGems first.
pub fn is_needed_for(name: Value) -> bool {
    is_pending() && name.cast::<RString>().is_none_or(|name| !super::is_explicit(name.bytes()))
}

/// Called before an environment variable changes: RubyGems finds its folders by those that the process started with.
pub fn prepare_to_change(vm: &mut Vm, variable: &[u8]) -> Result<()> {
    let is_read =
        ["GEM_", "RUBYGEMS_", "BUNDLER_", "XDG_", "HOME"].iter().any(|it| variable.starts_with(it.as_bytes()));
    if is_read { load(vm).map(drop) } else { Ok(()) }
}

/// Called before a module is frozen, since loading adds to these.
pub fn prepare_to_freeze(vm: &mut Vm, module: RClass) -> Result<()> {
    let is_extended = [&classes::Object, &classes::Kernel].iter().any(|it| it.get() == module)
        || module.inherits_from(classes::Exception.get());
    if is_extended { load(vm).map(drop) } else { Ok(()) }
}

/// Called before a method is copied or aliased: a copy of `require` must be the one that finds gems.
pub fn prepare_to_copy(vm: &mut Vm, method: Id) -> Result<()> {
    if method == id!("require") { load(vm).map(drop) } else { Ok(()) }
}

/// Loads RubyGems if that is still to come, and says whether it was.
pub fn load(vm: &mut Vm) -> Result<bool> {
    if !is_pending() {
        return Ok(false);
    }
    LOADING.holding(vm, RString::ascii("rubygems"), |vm| {
        let Some(wanted) = DEFERRED.get() else { return Ok(true) };
        classes::Kernel.get().delete_method(id!("gem"));
        let load = |vm: &mut Vm| as_at_start_up(vm, |vm| require_all(vm, wanted));
        let loaded = crate::thread::uninterrupted(vm, |vm| crate::thread::sharing::as_main_ractor(vm, load));
        DEFERRED.set(None);
        let object = classes::Object.get();
        for name in
            constants(wanted).filter(|name| object.own_constant(*name).is_some_and(|it| it.autoload == Value::TRUE))
        {
            object.delete_constant(name);
        }
        loaded.map(|()| true)
    })
}

/// Runs `body` out of reach of what the program has done to `$!`, `$VERBOSE` and `$LOAD_PATH`.
fn as_at_start_up(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Result<()>) -> Result<()> {
    let (first, own) = (FIRST_LOAD_PATH.get_or_init(RArray::new), load_path().dup());
    let (errinfo, verbose) = (vm.errinfo(), balas_vm::call::VERBOSE.replace(Value::FALSE));
    vm.set_errinfo(Value::NIL);
    load_path().builder().replace(first)?;
    let outcome = body(vm);
    let added: Values = load_path().iter().filter(|folder| first.iter().all(|old| old != *folder)).collect();
    let standard = own.iter().position(|folder| !folder.ivar(id!("@gem_prelude_index")).is_nil());
    own.builder().splice(standard.unwrap_or(own.len()), 0, &added)?;
    load_path().builder().replace(own)?;
    vm.set_errinfo(errinfo);
    balas_vm::call::VERBOSE.set(verbose);
    outcome
}

fn require_all(vm: &mut Vm, wanted: [bool; 3]) -> Result<()> {
    let others = MESSAGE_GEMS.into_iter().zip(wanted).filter(|(_, is_wanted)| *is_wanted).map(|(gem, _)| gem);
    super::require(vm, "rubygems".into())?;
    for (name, feature) in [("Gem::BUNDLED_GEMS", "bundled_gems")].into_iter().chain(others) {
        match vm.call(main_object(), id!("require"), &[feature.into()]) {
            Err(error) if error.is_a(classes::LoadError.get()) => {
                vm.warn_at(None, &format!("'{name}' was not loaded."))?
            }
            required => drop(required?),
        }
    }
    Ok(())
}

#[primitive]
fn load_gems(vm: &mut Vm) -> Result<bool> {
    load(vm)
}

/// Loads the gems that would add to the message of an error that is about to be reported, and says whether it did.
pub fn prepare_to_report(vm: &mut Vm, error: Error) -> bool {
    use classes::{ArgumentError, KeyError, LoadError, NameError, NoMatchingPatternKeyError, SyntaxError, TypeError};
    let improved =
        [&NameError, &KeyError, &LoadError, &NoMatchingPatternKeyError, &TypeError, &ArgumentError, &SyntaxError];
    // The program's own error matters more than a failure here.
    improved.iter().any(|class| error.is_a(class.get())) && load(vm).unwrap_or(false)
}
