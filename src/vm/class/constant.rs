//! Constants, and the lexical nesting that they are looked up in.
//!
//! Invariant: whoever changes what some look-up answers for a name calls [`changed`].

use std::cell::Cell;

use super::RClass;
use crate::execution::CURRENT;
use crate::{Field, Gc, Id, Named, RString, Result, Root, Trace, Value, Visibility, Vm, classes, err, id, symbol};

#[derive(Clone, Copy, Trace)]
pub struct Constant {
    /// Undefined while it waits for its autoload.
    pub value: Value,
    pub is_private: bool,
    pub is_deprecated: bool,
    pub location: Option<(RString, i32)>,
    /// What the primitive `run_autoload` needs, or nil.
    pub autoload: Value,
}

impl Constant {
    pub fn new(value: Value) -> Self {
        Self { value, is_private: false, is_deprecated: false, location: None, autoload: Value::NIL }
    }
}

/// Once a second Ractor has started, the primitive `check_constant_access` sees every look-up.
pub static HAS_RACTORS: crate::Locked<Cell<bool>> = crate::Locked::new(Cell::new(false));

/// Says that some look-up of `name` may now find something else.
pub fn changed(name: Id) {
    let entry = symbol::entry(name);
    entry.constant_epoch.set(entry.constant_epoch.get().wrapping_add(1));
    if entry.watched.get() {
        crate::compiled::name_changed(name);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Trace)]
pub enum ScopeKind {
    /// A `class` body, a script, or the string form of an `eval` method.
    Lexical,
    /// The block of `class_eval` or `instance_eval`: it changes where `def` goes, but not what constants mean.
    Evaluated,
}

/// One level of lexical nesting.
#[derive(Clone, Trace)]
pub struct Scope {
    pub parent: Option<Cref>,
    /// A module, or the object whose singleton class `def` should create when it first needs one.
    pub subject: Value,
    pub is_singleton_of_subject: bool,
    pub kind: ScopeKind,
    /// What `private`, `module_function` and their kin set when called without arguments.
    pub visibility: Cell<Visibility>,
    pub is_module_function: Cell<bool>,
    /// What `using` has activated, for the primitive `find_refined_method`; nil if nothing.
    pub refinements: Field<Value>,
}

pub type Cref = Gc<Scope>;

impl Cref {
    fn create(parent: Option<Self>, subject: Value, is_singleton_of_subject: bool, kind: ScopeKind) -> Self {
        Self::new(Scope {
            parent,
            subject,
            is_singleton_of_subject,
            kind,
            visibility: Cell::new(if parent.is_some() { Visibility::Public } else { Visibility::Private }),
            is_module_function: Cell::new(false),
            refinements: Field::new(parent.map_or(Value::NIL, |parent| parent.refinements.get())),
        })
    }

    /// The scope of a new script.
    pub fn top_level() -> Self {
        Self::create(None, classes::Object.get().value(), false, ScopeKind::Lexical)
    }

    /// The scope of methods that have none of their own.
    pub fn root() -> Self {
        static ROOT: Root<Option<Cref>> = Root::new(None);
        ROOT.get_or_init(Self::top_level)
    }

    pub fn nested(self, module: RClass, kind: ScopeKind) -> Self {
        Self::create(Some(self), module.value(), false, kind)
    }

    pub fn nested_in_singleton(self, object: Value, kind: ScopeKind) -> Self {
        Self::create(Some(self), object, true, kind)
    }

    /// The same level of nesting, with a visibility and refinements that change on their own.
    pub fn copy(self) -> Self {
        Self::new(Scope::clone(&self))
    }

    /// Where `def` goes.
    pub fn definee(self) -> Result<RClass> {
        if self.is_singleton_of_subject { self.subject.singleton_class() } else { Ok(self.module()) }
    }

    /// The module, without creating a singleton class.
    pub fn module(self) -> RClass {
        self.subject.cast().filter(|_| !self.is_singleton_of_subject).unwrap_or_else(|| self.subject.dispatch_class())
    }

    /// The scopes that count for constants and class variables, from the innermost to the top level.
    pub fn lexical(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |scope| scope.parent).filter(|scope| scope.kind == ScopeKind::Lexical)
    }

    pub fn constant_scope(self) -> Self {
        self.lexical().next().unwrap_or(self)
    }

    /// The constant that a bare `name` means here, with its owner.
    pub fn find_constant(self, vm: &mut Vm, name: Id, autoload: bool) -> Result<Option<(RClass, Constant)>> {
        let nesting = self.lexical().filter(|scope| scope.parent.is_some()).map(Self::module);
        match first_among(vm, nesting, name, autoload)? {
            None => self.constant_scope().module().find_constant(vm, name, Reach::Everywhere, autoload),
            found => Ok(found),
        }
    }
}

/// With `autoload` false, a constant that still waits for its file is returned as it is.
#[inline(always)]
fn first_among(
    vm: &mut Vm,
    modules: impl IntoIterator<Item = RClass>,
    name: Id,
    autoload: bool,
) -> Result<Option<(RClass, Constant)>> {
    for module in modules {
        let Some(constant) = module.own_constant(name) else { continue };
        if !constant.value.is_undef() || !autoload {
            return Ok(Some((module, constant)));
        }
        // The primitive loads the file, and returns undefined if that did not define the constant.
        if let Some(value) = vm.primitive(id!("run_autoload"), &[module.value(), name.into()])?.defined() {
            return Ok(Some((module, Constant { value, ..module.own_constant(name).unwrap_or(constant) })));
        }
    }
    Ok(None)
}

/// How far a look-up in a module goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The module's own table.
    Own,
    /// `Module::Name`: its ancestors, but not Object's constants.
    Qualified,
    /// `const_get`: its ancestors, and Object's if it is not a class.
    Everywhere,
}

/// A module, a name with its epoch and a reach; and the answer, which the module keeps alive for that epoch.
type Recent = (Option<(RClass, Id, u32, Reach)>, Value);

/// The latest look-ups that have no site to cache them, until the next major collection.
static RECENT: crate::Locked<[Cell<Recent>; 128]> = crate::Locked::new([const { Cell::new((None, Value::NIL)) }; _]);

pub(super) fn forget_recent() {
    RECENT.iter().for_each(|recent| recent.set((None, Value::NIL)));
}

impl RClass {
    #[inline]
    pub fn own_constant(self, name: Id) -> Option<Constant> {
        self.tables().constants.borrow().get(&name).copied()
    }

    pub fn own_constant_names(self) -> Vec<Id> {
        self.tables().constants.borrow().keys().copied().collect()
    }

    #[inline(always)]
    pub fn find_constant(
        self,
        vm: &mut Vm,
        name: Id,
        reach: Reach,
        autoload: bool,
    ) -> Result<Option<(Self, Constant)>> {
        match self.own_constant(name) {
            Some(constant) if !constant.value.is_undef() => Ok(Some((self, constant))),
            _ => self.search_constant(vm, name, reach, autoload),
        }
    }

    fn search_constant(self, vm: &mut Vm, name: Id, reach: Reach, autoload: bool) -> Result<Option<(Self, Constant)>> {
        if reach == Reach::Own {
            return first_among(vm, [self], name, autoload);
        }
        let object = classes::Object.get();
        let counts = |module: &Self| *module != object || self == object || reach != Reach::Qualified;
        for class in self.chain() {
            // Only where the search starts do a module's own constants come before those of what is prepended to it.
            let others = class.segment();
            let others = others.iter().copied().filter(|module| *module != self && counts(module));
            if let Some(found) =
                first_among(vm, (class == self).then_some(self).into_iter().chain(others), name, autoload)?
            {
                return Ok(Some(found));
            }
        }
        if reach == Reach::Everywhere && !self.is_class() {
            first_among(vm, object.ancestors(), name, autoload)
        } else {
            Ok(None)
        }
    }

    /// `self::Name` with `Qualified`, which also refuses a private constant; a miss calls `const_missing`.
    /// It also says whether the answer may be cached.
    #[inline]
    pub fn resolve_constant(self, vm: &mut Vm, name: Id, reach: Reach) -> Result<(Value, bool)> {
        let question = Some((self, name, crate::symbol::entry(name).constant_epoch.get(), reach));
        let recent = &RECENT[self.slot_for(name) % RECENT.len()];
        if recent.get().0 == question && !HAS_RACTORS.get() {
            return Ok((recent.get().1, true));
        }
        let (value, is_stable) = self.resolve_afresh(vm, name, reach)?;
        if is_stable && self.pin_address() {
            recent.set((question, value));
        }
        Ok((value, is_stable))
    }

    #[inline(never)]
    fn resolve_afresh(self, vm: &mut Vm, name: Id, reach: Reach) -> Result<(Value, bool)> {
        match self.find_constant(vm, name, reach, true)? {
            Some((owner, constant)) if constant.is_private && reach == Reach::Qualified => {
                if self.dispatch_class().has_builtin(id!("const_missing")) {
                    let error = err!(NameError, "private constant {owner}::{} referenced", name.symbol());
                    return Err(error.about(owner, name));
                }
                self.use_constant(vm, name, None)
            }
            found => self.use_constant(vm, name, found),
        }
    }

    /// Ends a look-up that started in this module: warns of a deprecated constant, or calls `const_missing`.
    pub fn use_constant(self, vm: &mut Vm, name: Id, found: Option<(Self, Constant)>) -> Result<(Value, bool)> {
        let Some((owner, constant)) = found else {
            return Ok((vm.call(self, id!("const_missing"), &[name.into()])?, false));
        };
        if constant.is_deprecated {
            let path = if owner == classes::Object.get() { String::new() } else { owner.to_string() };
            vm.warn_deprecated(&format!("constant {path}::{} is deprecated", name.symbol()))?;
        }
        let is_common = !HAS_RACTORS.get()
            || vm.primitive(id!("check_constant_access"), &[owner.value(), name.into(), constant.value])?.is_truthy();
        Ok((constant.value, is_common && !constant.is_deprecated && constant.autoload.is_nil()))
    }

    /// `const_get(name)`.
    pub fn constant(self, vm: &mut Vm, name: Id) -> Result<Value> {
        Ok(self.resolve_constant(vm, name, Reach::Everywhere)?.0)
    }

    /// Sets a constant, with no checks and no hooks.
    pub fn insert_constant(self, name: Id, value: impl Into<Value>) {
        self.store_constant(name, Constant::new(value.into()));
    }

    /// Stores an entry, with no checks and no hooks. A module that has no permanent name gets one from it.
    pub fn store_constant(self, name: Id, constant: Constant) {
        self.tables().constants.borrow_mut().insert(name, constant);
        crate::heap::retain(constant);
        changed(name);
        if let Some(module) = constant.value.cast::<Self>() {
            module.adopt_name(self, name);
        }
    }

    fn adopt_name(self, outer: Self, name: Id) {
        let is_top = outer == classes::Object.get();
        let is_permanent = is_top || outer.has_permanent_name();
        if self.has_permanent_name() || (!is_permanent && self.name().is_some()) {
            return;
        }
        let outer_name = || outer.name().map_or_else(|| outer.to_string().into_bytes(), |name| name.bytes().to_vec());
        let path = if is_top { name.bytes().to_vec() } else { [&outer_name(), &b"::"[..], name.bytes()].concat() };
        let encoding = outer.name().filter(|_| name.name().is_ascii_only()).unwrap_or(name.name()).encoding();
        self.set_name(Some(RString::new(&path, encoding)), is_permanent);
        for inner_name in self.own_constant_names().into_iter().filter(|_| is_permanent) {
            let inner = self.own_constant(inner_name).and_then(|constant| constant.value.cast::<Self>());
            inner.iter().for_each(|inner| inner.adopt_name(self, inner_name));
        }
    }

    /// Removes an entry, with no checks and no hooks.
    pub fn delete_constant(self, name: Id) -> Option<Constant> {
        let removed = self.tables().constants.borrow_mut().swap_remove(&name);
        changed(name);
        removed
    }

    /// Assigns a constant as a program does: it checks for frozen, warns of a redefinition and calls `const_added`.
    pub fn set_constant(self, vm: &mut Vm, name: Id, value: Value) -> Result<()> {
        self.set_constant_silently(vm, name, value)?;
        if vm.is_booting() { Ok(()) } else { vm.call(self, id!("const_added"), &[name.into()]).map(drop) }
    }

    /// As [`set_constant`](Self::set_constant), without `const_added`.
    pub fn set_constant_silently(self, vm: &mut Vm, name: Id, value: Value) -> Result<()> {
        self.check_frozen(vm)?;
        let previous = self.own_constant(name);
        if let Some(previous) = previous.filter(|previous| !previous.value.is_undef()) {
            let path = if self == classes::Object.get() { String::new() } else { format!("{self}::") };
            vm.warn(&format!("already initialized constant {path}{}", name.symbol()))?;
            if previous.location.is_some() {
                vm.warn_at(previous.location, &format!("previous definition of {} was here", name.symbol()))?;
            }
        }
        let (location, autoload) = (vm.defining_position().filter(|_| !vm.is_booting()), Value::NIL);
        self.store_constant(name, Constant { value, location, autoload, ..previous.unwrap_or(Constant::new(value)) });
        match previous.and_then(|previous| previous.autoload.non_nil()) {
            Some(record) => vm.primitive(id!("autoload_assigned"), &[self.value(), name.into(), record]).map(drop),
            None => Ok(()),
        }
    }
}

/// The extensions whose `Init_` function is running, each with the frame that loads it.
static INITIALIZING: Root<Vec<(usize, RString)>> = Root::new(Vec::new());

impl Vm {
    /// Runs `initialize`, and gives `path` as the location of the constants that it defines.
    pub fn defining_in<R>(&mut self, path: RString, initialize: impl FnOnce(&mut Self) -> R) -> R {
        let frame = CURRENT.frame.get() as usize;
        INITIALIZING.with(|all| all.push((frame, path)));
        let result = initialize(self);
        INITIALIZING.with(|all| all.iter().rposition(|(other, _)| *other == frame).map(|at| all.remove(at)));
        result
    }

    fn defining_position(&self) -> Option<(RString, i32)> {
        let frame = CURRENT.frame.get() as usize;
        let extension = INITIALIZING.with(|all| all.iter().rfind(|(other, _)| *other == frame).map(|it| (it.1, 0)));
        extension.or_else(|| self.source_position())
    }
}
