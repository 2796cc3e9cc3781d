//! Global variables.

use std::cell::{Cell, RefCell};

use crate::heap::{OrderedMap, retain};
use crate::{Field, Gc, Id, Locked, Named, RArray, Result, Trace, Value, Vm, err, id};

/// Both accessors get the name that the program used.
pub type Getter = fn(&mut Vm, Id) -> Result<Value>;
pub type Setter = fn(&mut Vm, Global, Id, Value) -> Result<()>;

#[derive(Default, Trace)]
pub struct Variable {
    /// Undefined until assigned. A special variable may keep anything here.
    pub stored: Field<Value>,
    /// How a special variable is read and written. Without a setter it is read-only.
    #[untraced]
    pub accessors: Cell<Option<(Getter, Option<Setter>)>>,
    /// The commands of `trace_var`, which the primitive `run_variable_traces` runs.
    pub traces: Field<Option<RArray>>,
}

/// One variable, which may have several names.
pub type Global = Gc<Variable>;

static GLOBALS: Locked<RefCell<Option<OrderedMap<Id, Global>>>> = Locked::new(RefCell::new(None));

pub(crate) fn trace_all() {
    GLOBALS.trace();
}

pub fn find(name: Id) -> Option<Global> {
    GLOBALS.borrow().as_ref()?.get(&name).copied()
}

pub fn find_or_create(name: Id) -> Global {
    find(name).unwrap_or_else(|| {
        let global = Gc::new(Variable { stored: Field::new(Value::UNDEF), ..Variable::default() });
        bind(name, global);
        global
    })
}

/// Makes `name` a name of `global`.
pub fn bind(name: Id, global: Global) {
    retain(global);
    GLOBALS.borrow_mut().get_or_insert_default().insert(name, global);
    crate::compiled::name_changed(name);
}

pub fn names() -> Vec<Id> {
    GLOBALS.borrow().iter().flat_map(|globals| globals.keys().copied()).collect()
}

/// Defines a special variable.
pub fn define(name: &str, get: Getter, set: Option<Setter>) -> Global {
    let name = crate::symbol::intern(name);
    let global = find_or_create(name);
    global.accessors.set(Some((get, set)));
    crate::compiled::name_changed(name);
    global
}

/// A getter that returns the stored value.
pub fn stored(_: &mut Vm, name: Id) -> Result<Value> {
    Ok(find(name).and_then(|global| global.stored.get().defined()).unwrap_or_default())
}

pub fn is_defined(name: Id) -> bool {
    find(name).is_some_and(|global| global.accessors.get().is_some() || !global.stored.get().is_undef())
}

pub fn get(vm: &mut Vm, name: Id) -> Result<Value> {
    let Some(global) = find(name) else { return Ok(Value::NIL) };
    match global.accessors.get() {
        Some((get, _)) => get(vm, name),
        None => Ok(global.stored.get().defined().unwrap_or_default()),
    }
}

pub fn set(vm: &mut Vm, name: Id, value: Value) -> Result<()> {
    let global = find_or_create(name);
    match global.accessors.get() {
        None => global.stored.set(value),
        Some((_, Some(set))) => set(vm, global, name, value)?,
        Some(_) => return Err(err!(NameError, "{} is a read-only variable", name.symbol()).with(id!("%name"), name)),
    }
    match global.traces.get() {
        Some(traces) => vm.primitive(id!("run_variable_traces"), &[traces.value(), value]).map(drop),
        None => Ok(()),
    }
}
