//! The lists that `#[method]`, `#[primitive]` and `#[init]` fill at link time.

use std::cell::RefCell;

use linkme::distributed_slice;

use crate::heap::{Map, new_map};
use crate::symbol::intern;
use crate::{Args, Body, Id, Locked, Method, Named, Outcome, RClass, Result, Value, Visibility, Vm, classes, err};

pub type NativeFunction = extern "C" fn(Value, &Args) -> Outcome;

pub struct NativeMethod {
    pub owner: &'static str,
    pub names: &'static [&'static str],
    pub singleton: bool,
    pub module_function: bool,
    pub visibility: Visibility,
    pub arity: i8,
    pub function: NativeFunction,
}

pub struct Primitive {
    pub name: &'static str,
    pub function: NativeFunction,
}

pub struct Initializer {
    pub module: &'static str,
    pub run: fn(&mut Vm) -> Result<()>,
}

#[distributed_slice]
pub static METHODS: [NativeMethod];

#[distributed_slice]
pub static PRIMITIVES: [Primitive];

#[distributed_slice]
pub static INITIALIZERS: [Initializer];

static PRIMITIVES_BY_NAME: Locked<RefCell<Map<Id, NativeFunction>>> = Locked::new(RefCell::new(new_map()));

pub fn find_primitive(name: Id) -> Option<NativeFunction> {
    PRIMITIVES_BY_NAME.borrow().get(&name).copied()
}

pub fn required_primitive(name: Id) -> Result<NativeFunction> {
    find_primitive(name).ok_or_else(|| err!(NotImplementedError, "no primitive named {}", name.symbol()))
}

impl Vm {
    /// Calls a `#[primitive]` by name, which is how this crate reaches the core library.
    pub fn primitive(&mut self, name: Id, values: &[Value]) -> Result<Value> {
        required_primitive(name)?(Value::NIL, &Args::new(values)).result()
    }
}

fn module_at(path: &str) -> Result<RClass> {
    let inner = |outer: RClass, name| outer.own_constant(intern(name))?.value.cast::<RClass>();
    let found = path.split("::").try_fold(classes::Object.get(), inner);
    found.ok_or_else(|| err!(NameError, "a built-in method belongs to {path}, which nothing defines"))
}

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    for primitive in PRIMITIVES {
        let previous = PRIMITIVES_BY_NAME.borrow_mut().insert(intern(primitive.name), primitive.function);
        if cfg!(debug_assertions) && previous.is_some() {
            eprintln!("the primitive {} is defined twice", primitive.name);
        }
    }
    // Link order is arbitrary, so order by module: a parent's initializer runs before those of its children.
    let mut initializers: Vec<_> = INITIALIZERS.iter().collect();
    initializers.sort_by_key(|initializer| initializer.module);
    initializers.iter().try_for_each(|initializer| (initializer.run)(vm))?;
    for native in METHODS {
        let module = module_at(native.owner)?;
        for name in native.names.iter().map(|name| intern(name)) {
            let define = |owner: RClass, visibility| {
                owner.insert_method(Method::create(owner, name, Body::Native(native), visibility, true));
            };
            define(if native.singleton { module.singleton_class()? } else { module }, native.visibility);
            if native.module_function {
                define(module.singleton_class()?, Visibility::Public);
            }
        }
    }
    Ok(())
}
