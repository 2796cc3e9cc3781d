//! Loads RubyGems and the error-message gems when a program first needs them, which spares short scripts their cost.

use std::cell::Cell;

use balas_vm::call::main_object;
use balas_vm::class::constant::Constant;
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

/// The constants that loading RubyGems defines.
const CONSTANTS: [&str; 5] = ["Gem", "RbConfig", "CROSS_COMPILING", "Monitor", "MonitorMixin"];

/// Each gem that improves error messages: its constant, and the feature to require.
const MESSAGE_GEMS: [(&str, &str); 3] =
    [("ErrorHighlight", "error_highlight"), ("DidYouMean", "did_you_mean"), ("SyntaxSuggest", "syntax_suggest/core_ext")];

/// Which of [`MESSAGE_GEMS`] are wanted, while loading is still to come.
static DEFERRED: Locked<Cell<Option<[bool; 3]>>> = Locked::new(Cell::new(None));

pub fn is_deferred() -> bool {
    DEFERRED.get().is_some()
}

fn constants(wanted: [bool; 3]) -> impl Iterator<Item = Id> {
    let others = MESSAGE_GEMS.into_iter().zip(wanted).filter(|(_, is_wanted)| *is_wanted).map(|((name, _), _)| name);
    CONSTANTS.into_iter().chain(others).map(intern)
}

/// Arranges for RubyGems to load on demand, with error_highlight, did_you_mean and syntax_suggest as `wanted`.
pub fn defer(vm: &mut Vm, wanted: [bool; 3]) -> Result<()> {
    if super::prefix::find().is_none() {
        return Ok(());
    }
    DEFERRED.set(Some(wanted));
    let placeholder = Constant { autoload: Value::TRUE, ..Constant::new(Value::UNDEF) };
    constants(wanted).for_each(|name| classes::Object.get().store_constant(name, placeholder));
    let source = b"module Kernel; private def gem(...) = (Primitive.load_gems; gem(...)); end";
    crate::boot::run_builtin(vm, "gem_prelude", source)
}

/// Whether requiring `name` should load RubyGems first.
pub fn is_needed_for(name: Value) -> bool {
    is_deferred() && name.cast::<RString>().is_none_or(|name| !super::is_explicit(name.bytes()))
}

/// Loads RubyGems if that is still to come, and says whether it was.
pub fn load(vm: &mut Vm) -> Result<bool> {
    let Some(wanted) = DEFERRED.take() else { return Ok(false) };
    let object = classes::Object.get();
    for name in constants(wanted).filter(|name| object.own_constant(*name).is_some_and(|it| it.value.is_undef())) {
        object.delete_constant(name);
    }
    classes::Kernel.get().delete_method(id!("gem"));
    // At start-up these would have run with no exception in flight and before the program could ask for warnings.
    let (errinfo, verbose) = (vm.errinfo(), balas_vm::call::VERBOSE.replace(Value::FALSE));
    vm.set_errinfo(Value::NIL);
    let loaded = require_all(vm, wanted);
    vm.set_errinfo(errinfo);
    balas_vm::call::VERBOSE.set(verbose);
    loaded.map(|()| true)
}

fn require_all(vm: &mut Vm, wanted: [bool; 3]) -> Result<()> {
    let others = MESSAGE_GEMS.into_iter().zip(wanted).filter(|(_, is_wanted)| *is_wanted).map(|(gem, _)| gem);
    super::require(vm, "rubygems".into())?;
    for (name, feature) in [("Gem::BUNDLED_GEMS", "bundled_gems")].into_iter().chain(others) {
        match vm.call(main_object(), id!("require"), &[feature.into()]) {
            Err(error) if error.is_a(classes::LoadError.get()) => vm.warn_at(None, &format!("'{name}' was not loaded."))?,
            required => drop(required?),
        }
    }
    Ok(())
}

#[primitive]
fn load_gems(vm: &mut Vm) -> Result<bool> {
    load(vm)
}

/// Loads the gems that would add to the message of an error that is about to be reported.
pub fn prepare_to_report(vm: &mut Vm, error: Error) {
    use classes::{ArgumentError, KeyError, LoadError, NameError, NoMatchingPatternKeyError, SyntaxError, TypeError};
    let improved = [&NameError, &KeyError, &LoadError, &NoMatchingPatternKeyError, &TypeError, &ArgumentError, &SyntaxError];
    if improved.iter().any(|class| error.is_a(class.get())) {
        // The program's own error matters more than a failure here.
        let _ = load(vm);
    }
}
