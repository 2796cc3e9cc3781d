//! Global variables, and the special ones of the calling scope.

use balas_vm::env::Special;
use balas_vm::global::{self, Global, Setter};

use crate::prelude::*;

pub type GlobalGetter = Option<extern "C" fn(CId, Out<Value>) -> Value>;
pub type GlobalSetter = Option<extern "C" fn(Value, CId, Out<Value>)>;

/// A global that C defined: over a variable of its own, through functions, or both.
#[derive(Trace)]
struct Hooks {
    #[untraced]
    variable: Out<Value>,
    #[untraced]
    get: GlobalGetter,
    #[untraced]
    set: GlobalSetter,
    /// What `rb_gvar_val_setter` last stored. It then passes for `variable`, too.
    value: Option<Value>,
}

impl Hooks {
    fn data(&self) -> Out<Value> {
        // SAFETY: it is only handed to C's accessors.
        self.value.map_or(self.variable, |value| unsafe { Out::from_raw(value.bits() as _) })
    }
}

fn hooks(global: Global) -> Result<Gc<Hooks>> {
    global.stored.get().cast().ok_or_else(|| err!(RuntimeError, "the global variable has been redefined"))
}

fn read(vm: &mut Vm, name: Id) -> Result<Value> {
    let hooks = hooks(global::find_or_create(name))?;
    match hooks.get {
        Some(get) => get.run(vm, (name.into(), hooks.data())),
        None => Ok(hooks.variable.get().unwrap_or_default()),
    }
}

fn write(vm: &mut Vm, global: Global, name: Id, value: Value) -> Result<()> {
    let hooks = hooks(global)?;
    match hooks.set {
        Some(set) => return set.run(vm, (value, name.into(), hooks.data())),
        None => hooks.variable.set(value),
    }
    Ok(())
}

/// The `$` is optional in C.
fn global_name(name: Text) -> Id {
    if name.bytes().starts_with(b"$") { name.id() } else { balas_vm::symbol::intern(&format!("${}", name.lossy())) }
}

fn define(name: Text, variable: Out<Value>, get: GlobalGetter, set: GlobalSetter, is_writable: bool) {
    if variable.get().is_some() {
        crate::gc::rb_gc_register_address(variable);
    }
    let name = global_name(name);
    let global = global::find_or_create(name);
    global.stored.set(Gc::new(Hooks { variable, get, set, value: None }).value());
    global.accessors.set(Some((read, is_writable.then_some(write as Setter))));
    global::bind(name, global);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_variable(name: Text, variable: Out<Value>) {
    define(name, variable, None, None, true)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_readonly_variable(name: Text, variable: ReadOnlyVariable) {
    define(name, variable, None, None, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_hooked_variable(name: Text, variable: Out<Value>, get: GlobalGetter, set: GlobalSetter) {
    define(name, variable, get, set, true)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_virtual_variable(name: Text, get: GlobalGetter, set: GlobalSetter) {
    define(name, Out::NONE, get.or(Some(rb_gvar_val_getter)), set, set.is_some())
}

/// `const VALUE *`.
pub type ReadOnlyVariable = Out<Value>;

#[unsafe(no_mangle)]
pub extern "C" fn rb_gvar_var_getter(_name: CId, variable: Out<Value>) -> Value {
    variable.get().unwrap_or_default()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gvar_var_setter(value: Value, _name: CId, variable: Out<Value>) {
    variable.set(value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gvar_readonly_setter(_value: Value, name: CId, _variable: Out<Value>) -> ! {
    fail(|_| Ok(err!(NameError, "{} is a read-only variable", name.get().symbol()).with(id!("%name"), name.get())))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gv_get(name: Text) -> Value {
    let name = global_name(name);
    match global::find(name) {
        Some(_) => from_c(|vm| global::get(vm, name)),
        None => rb_gvar_undef_getter(name.into(), Out::NONE),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gv_set(name: Text, value: Value) -> Value {
    from_c(|vm| global::set(vm, global_name(name), value));
    value
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_alias_variable(alias: CId, original: CId) {
    global::bind(alias.get(), global::find_or_create(original.get()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_global_variables() -> Value {
    from_c(|vm| call_kernel(vm, id!("global_variables"), &[]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_trace_var(argc: c_int, argv: Items<Value>) -> Value {
    crate::block::forward_with_block(&classes::Kernel, id!("trace_var"), Value::NIL, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_untrace_var(argc: c_int, argv: Items<Value>) -> Value {
    from_c(|vm| call_kernel(vm, id!("untrace_var"), argv.first(argc)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_backref_get() -> Value {
    from_c(|vm| Ok(vm.special(Special::LastMatch)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_backref_set(value: Value) {
    set_special(Special::LastMatch, value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_lastline_get() -> Value {
    from_c(|vm| Ok(vm.special(Special::LastLine)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_lastline_set(value: Value) {
    set_special(Special::LastLine, value)
}

fn set_special(which: Special, value: Value) {
    from_c(|vm| {
        vm.set_special(which, value);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ruby_verbose_ptr() -> *mut Value {
    balas_vm::call::VERBOSE.as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ruby_debug_ptr() -> *mut Value {
    balas_core::kernel::globals::DEBUG.as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_get_argv() -> Value {
    balas_core::cli::argv().value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_setter(value: Value, name: CId, variable: Out<Value>) {
    if !value.is_nil() && !value.is::<RString>() {
        fail(|_| Ok(err!(TypeError, "value of {} must be String", name.get().symbol())));
    }
    variable.set(value);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gvar_undef_getter(name: CId, _data: Out<Value>) -> Value {
    from_c(|vm| vm.warn_verbose(&format!("global variable '{}' not initialized", name.get().symbol())));
    Value::NIL
}

/// Makes it a plain variable.
#[unsafe(no_mangle)]
pub extern "C" fn rb_gvar_undef_setter(value: Value, name: CId, _data: Out<Value>) {
    let global = global::find_or_create(name.get());
    global.accessors.set(None);
    global.stored.set(value);
    global::bind(name.get(), global);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gvar_undef_marker(_data: Out<Value>) {}

/// For a variable whose data pointer is the value itself.
#[unsafe(no_mangle)]
pub extern "C" fn rb_gvar_val_getter(_name: CId, data: Out<Value>) -> Value {
    // SAFETY: choosing this getter is C's promise of that. A null pointer is false.
    unsafe { Value::from_bits(data.as_ptr() as u64) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gvar_val_setter(value: Value, name: CId, _data: Out<Value>) {
    let global = global::find_or_create(name.get());
    let Ok(old) = hooks(global) else { return global.stored.set(value) };
    global.stored.set(Gc::new(Hooks { value: Some(value), ..*old }).value());
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gvar_val_marker(data: Out<Value>) {
    Opaque(data.as_ptr() as usize).trace()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gvar_var_marker(variable: Out<Value>) {
    variable.cast::<Opaque>().get().trace()
}
