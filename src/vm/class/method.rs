//! Methods, their look-up, and the context that a body runs in.
//!
//! Invariant: whoever changes what some class answers for a name calls [`changed`], which raises that name's epoch.
//! Every cache stores the epoch with its answer. There is no global version.

use std::cell::Cell;

use super::RClass;
use super::constant::Cref;
use crate::c::CMethod;
use crate::caches::IvarCache;
use crate::code::{MethodCode, RCode};
use crate::interpreter::operators;
use crate::native::NativeMethod;
use crate::{Field, Gc, Id, Locked, RArray, RProc, Result, Root, Trace, Value, Vm, classes, id, symbol};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Trace)]
pub enum Visibility {
    Public,
    Protected,
    Private,
}

#[derive(Clone, Copy, Trace)]
pub enum Body {
    Bytecode(MethodCode, Cref),
    Native(#[untraced] &'static NativeMethod),
    C(CMethod),
    /// `define_method`, with a lambda.
    Proc(RProc),
    IvarReader(Id),
    IvarWriter(Id),
    MemberReader(usize),
    MemberWriter(usize),
    /// `Class#new`, `send` and `Proc#call`, which make no frame and which the JIT sees through.
    New,
    Send,
    CallProc,
    /// `undef_method`: look-up stops here and finds nothing.
    Undefined,
    /// Only changes the visibility of an inherited method.
    Inherited,
}

/// An entry of a method table. It never changes: to change one, insert a copy.
#[derive(Clone, Trace)]
pub struct Definition {
    pub name: Id,
    /// The module whose table holds it.
    pub owner: RClass,
    pub body: Body,
    pub visibility: Visibility,
    /// Where it was first defined, and as what. They differ for an alias, whose `super` starts from there.
    pub original_name: Id,
    pub original_owner: RClass,
    /// Part of the core library, so it passes for a C method.
    pub is_builtin: bool,
    /// A program has given the body another name than its own.
    is_renamed: bool,
    /// The module that has made an inherited method protected.
    protected_by: Option<RClass>,
    /// `[path, line]` for a body that has no source of its own, or nil.
    pub location: Value,
    /// Another entry has the same body, so replacing this one loses nothing.
    pub is_shared: Cell<bool>,
}

pub type Method = Gc<Definition>;

impl Method {
    /// The body of a method that `def` made.
    pub fn def_code(self) -> Option<RCode> {
        if let Body::Bytecode(code, _) = self.body { Some(code.get()) } else { None }
    }

    /// The body of a method that `def` made, or the block that `define_method` was given.
    pub fn code(self) -> Option<RCode> {
        if let Body::Proc(proc) = self.body { proc.code } else { self.def_code() }
    }

    /// Whether it is a program's own method that can never use its block.
    pub fn ignores_block(self) -> bool {
        matches!(self.body, Body::Bytecode(code, _) if !code.uses_block && !code.source.is_builtin)
    }

    /// Whether it does what the core library's method of its name does. A program's alias of another one does not.
    #[inline]
    pub fn is_stock(self) -> bool {
        self.is_builtin && !self.is_renamed
    }

    /// The module of which a caller must be an instance, if the method is protected.
    pub fn kin(self) -> RClass {
        let module = self.protected_by.unwrap_or(self.original_owner);
        module.ivar(id!("%refined")).cast().unwrap_or(module)
    }

    fn is_core_definition_of(self, owner: RClass, name: Id) -> bool {
        self.is_stock()
            && (self.owner, self.name) == (owner, name)
            && !matches!(self.body, Body::Undefined | Body::Inherited)
    }

    pub fn create(owner: RClass, name: Id, body: Body, visibility: Visibility, is_builtin: bool) -> Self {
        let (original_name, original_owner, location) = (name, owner, Value::NIL);
        let is_shared = Cell::new(false);
        Self::new(Definition {
            name,
            owner,
            body,
            visibility,
            original_name,
            original_owner,
            is_builtin,
            is_renamed: false,
            protected_by: None,
            location,
            is_shared,
        })
    }

    /// Whether `respond_to?` admits to it. An extension marks a method that the system lacks by a function's address.
    pub fn answers(self, include_private: bool) -> bool {
        let is_absent = matches!(self.body, Body::C(method) if method.function() == crate::c::NOT_IMPLEMENTED.get());
        !is_absent && (include_private || self.visibility == Visibility::Public)
    }

    /// Whether this is the entry that `undef` leaves.
    pub fn is_undefined(self) -> bool {
        matches!(self.body, Body::Undefined)
    }

    /// A copy with some fields changed.
    pub fn edited(self, edit: impl FnOnce(&mut Definition)) -> Self {
        let mut definition = Definition::clone(&self);
        edit(&mut definition);
        Self::new(definition)
    }
}

/// A method as look-up found it.
#[derive(Clone, Copy, PartialEq, Eq, Trace)]
pub struct Found {
    pub method: Method,
    /// The class whose segment of the ancestry it was in.
    pub host: RClass,
    /// How many times its owner comes earlier in that segment: a module can be mixed in along several paths.
    pub occurrence: usize,
}

/// Everything about running code that does not change from call to call: its lexical nesting and its method.
#[derive(Trace)]
#[repr(C)]
pub struct ContextData {
    /// The innermost scope that counts for constants, which keys their caches.
    pub constant_scope: Cref,
    pub cref: Cref,
    /// `None` outside any method.
    pub found: Option<Found>,
    /// The method's body if it is bytecode, where compiled code can load it.
    pub code: Option<RCode>,
    super_cache: Field<Option<(u32, Option<Context>)>>,
    /// For an attribute's reader or writer.
    #[untraced]
    pub ivar_cache: IvarCache,
}

pub type Context = Gc<ContextData>;

impl Context {
    pub fn create(cref: Cref, found: Option<Found>) -> Self {
        let code = found.and_then(|found| found.method.def_code());
        Self::new(ContextData {
            code,
            constant_scope: cref.constant_scope(),
            cref,
            found,
            super_cache: Field::new(None),
            ivar_cache: IvarCache::default(),
        })
    }

    /// The context in which a method runs.
    pub fn of(found: Found) -> Self {
        let cref = match found.method.body {
            Body::Bytecode(_, cref) => Some(cref),
            Body::Proc(proc) => proc.context.map(|context| context.cref),
            _ => None,
        };
        Self::create(cref.unwrap_or_else(Cref::root), Some(found))
    }

    pub fn with_cref(self, cref: Cref) -> Self {
        Self::create(cref, self.found)
    }

    /// The method of a context that look-up returned.
    #[inline(always)]
    pub fn method(self) -> Method {
        self.found.expect("the context is a method's").method
    }

    /// What `super` calls.
    pub fn super_method(self) -> Option<Self> {
        let Found { method, host, occurrence } = self.found?;
        let epoch = symbol::entry(method.original_name).method_epoch.get();
        let cached = self.super_cache.get();
        if let Some((_, next)) = cached.filter(|(cached_at, _)| *cached_at == epoch) {
            return next;
        }
        let places = host.segment().into_iter().enumerate().filter(|(_, module)| *module == method.owner);
        let own_place = places.map(|(at, _)| at).nth(occurrence).unwrap_or(0);
        let after = |owner: RClass, start: usize| {
            host.chain().find_map(|class| {
                let skipped = if class == host { start } else { 0 };
                class.segment()[skipped..]
                    .iter()
                    .position(|module| *module == owner)
                    .map(|at| (class, skipped + at + 1))
            })
        };
        let (class, from) = after(method.original_owner, own_place)
            // An alias may stand for the method of a prepended module.
            .or_else(|| after(method.original_owner, 0))
            .or_else(|| after(method.owner, own_place))
            // A module's method that was bound to an unrelated object is in no segment.
            .unwrap_or((host, 0));
        host.tables().is_inherited.set(true);
        let next = refreshed(cached.and_then(|(_, next)| next), class.search(from, method.original_name));
        self.super_cache.set(Some((epoch, next)));
        next
    }
}

/// Keeps the old context when the answer is the same, so that compiled code which relies on it survives.
fn refreshed(old: Option<Context>, found: Option<Found>) -> Option<Context> {
    old.filter(|old| old.found == found).or_else(|| found.map(Context::of))
}

/// One bit for each [`Operator`](balas_bytecode::Operator), and [`SET_INDEX`], that a program has redefined or
/// refined on a class that the interpreter answers for itself.
pub static REDEFINED_OPERATORS: Locked<Cell<u32>> = Locked::new(Cell::new(0));
pub const SET_INDEX: u32 = 1 << 31;

/// Whether the program has activated any refinement.
pub static USES_REFINEMENTS: Locked<Cell<bool>> = Locked::new(Cell::new(false));

/// A class, a name with its epoch, and the answer.
type Recent = (Option<RClass>, (Id, u32), Option<Context>);

/// The latest look-ups, in front of each class's own cache. It holds only what survives until the next major collection.
static RECENT: Locked<[Cell<Recent>; 2048]> = Locked::new([const { Cell::new((None, (Id(0), 0), None)) }; _]);

pub(super) fn forget_recent() {
    RECENT.iter().for_each(|recent| recent.set((None, (Id(0), 0), None)));
}

/// The core methods that a program has replaced or removed, which the C API still reaches.
static DISPLACED: Root<Option<RArray>> = Root::new(None);

fn keep_if_builtin(method: Option<Method>) {
    let Some(method) = method.filter(|method| method.is_stock() && method.owner == method.original_owner) else {
        return;
    };
    let kept = DISPLACED.get_or_init(RArray::new);
    // A program may restore a method and replace it again, any number of times.
    if !kept.iter().filter_map(Value::cast::<Method>).any(|old| old.is_core_definition_of(method.owner, method.name)) {
        crate::heap::expect_memory(|| kept.builder().append(method.value()));
    }
}

/// Says that some class's answer for `name` may have changed.
pub fn changed(name: Id) {
    let entry = symbol::entry(name);
    entry.method_epoch.set(entry.method_epoch.get().wrapping_add(1));
    if entry.watched.get() {
        crate::compiled::name_changed(name);
    }
    operators::note_change(name);
}

impl RClass {
    /// The method that an instance would call.
    #[inline]
    pub fn lookup(self, name: Id) -> Option<Context> {
        let epoch = symbol::entry(name).method_epoch.get();
        let recent = &RECENT[self.slot_for(name) % RECENT.len()];
        match recent.get() {
            (Some(class), key, context) if class == self && key == (name, epoch) => context,
            _ => self.lookup_in_class(name, epoch, recent),
        }
    }

    #[inline(never)]
    fn lookup_in_class(self, name: Id, epoch: u32, recent: &Cell<Recent>) -> Option<Context> {
        let cached = self.tables().method_cache.borrow().get(&name).copied();
        let context = match cached {
            Some((cached_at, context)) if cached_at == epoch => context,
            _ => self.fill_cache(name, epoch, cached.and_then(|(_, context)| context)),
        };
        if self.pin_address() {
            recent.set((Some(self), (name, epoch), context));
        }
        context
    }

    #[inline(never)]
    fn fill_cache(self, name: Id, epoch: u32, old: Option<Context>) -> Option<Context> {
        let context = match self.superclass() {
            Some(superclass) if self.segment().iter().all(|module| module.own_method(name).is_none()) => {
                superclass.lookup(name)
            }
            _ => refreshed(old, self.search(0, name)),
        };
        self.tables().method_cache.borrow_mut().insert(name, (epoch, context));
        crate::heap::retain(context);
        context
    }

    /// Searches the ancestry from position `from` of this class's segment.
    fn search(self, mut from: usize, name: Id) -> Option<Found> {
        // The first entry that only changes the visibility, with its module.
        let mut changed: Option<(Visibility, RClass)> = None;
        let as_changed = |method: Method, (visibility, module)| {
            method.edited(|copy| (copy.visibility, copy.protected_by) = (visibility, Some(module)))
        };
        for host in self.chain() {
            let segment = host.segment();
            for (at, &module) in segment.iter().enumerate().skip(std::mem::take(&mut from)) {
                let Some(method) = module.own_method(name) else { continue };
                match method.body {
                    Body::Undefined => return None,
                    Body::Inherited => changed = changed.or(Some((method.visibility, module))),
                    _ => {
                        let method = changed.map_or(method, |change| as_changed(method, change));
                        let occurrence = segment[..at].iter().filter(|earlier| **earlier == module).count();
                        return Some(Found { method, host, occurrence });
                    }
                }
            }
        }
        // A module may change the visibility of a method of Object.
        let change = changed.filter(|_| !self.is_class())?;
        let found = classes::Object.get().search(0, name)?;
        Some(Found { method: as_changed(found.method, change), ..found })
    }

    /// Whether `name` is still the core library's method for instances of this class.
    #[inline]
    pub fn has_builtin(self, name: Id) -> bool {
        self.lookup(name).is_some_and(|context| context.method().is_stock())
    }

    /// The core library's method of this name, even if the program has since overridden, replaced or removed it.
    #[inline]
    pub fn lookup_builtin(self, name: Id) -> Option<Context> {
        self.lookup(name).filter(|context| context.method().is_stock()).or_else(|| self.search_builtin(name))
    }

    #[cold]
    fn search_builtin(self, name: Id) -> Option<Context> {
        self.chain().find_map(|host| {
            let method = host.segment().into_iter().find_map(|module| {
                let displaced = DISPLACED.get().into_iter().flat_map(RArray::iter).filter_map(Value::cast::<Method>);
                displaced.chain(module.own_method(name)).find(|method| method.is_core_definition_of(module, name))
            })?;
            Some(Context::of(Found { method, host, occurrence: 0 }))
        })
    }

    /// Whether any cache can hold an answer that this module's table took part in.
    pub(super) fn has_been_searched(self) -> bool {
        self.tables().is_inherited.get() || !self.tables().method_cache.borrow().is_empty()
    }

    /// The entry in this module's own table, which may be `Undefined` or `Inherited`.
    pub fn own_method(self, name: Id) -> Option<Method> {
        self.tables().methods.borrow().get(&name).copied()
    }

    /// The module keeps them alive until its table changes.
    pub fn own_methods(self) -> Vec<Method> {
        self.tables().methods.borrow().values().copied().collect()
    }

    /// Adds or replaces an entry, with no checks and no hooks.
    pub fn insert_method(self, method: Method) {
        let old = self.tables().methods.borrow_mut().insert(method.name, method);
        keep_if_builtin(old.filter(|_| !method.is_stock()));
        if !method.is_builtin
            && self.dispatch_class().real() == classes::Refinement.get()
            && !symbol::entry(method.name).is_refined.replace(true)
        {
            changed(method.name);
        }
        crate::heap::retain(method);
        if self.has_been_searched() {
            changed(method.name);
        }
    }

    /// Removes an entry, with no checks and no hooks.
    pub fn delete_method(self, name: Id) -> Option<Method> {
        let removed = self.tables().methods.borrow_mut().swap_remove(&name);
        keep_if_builtin(removed);
        if removed.is_some_and(Method::is_stock) && operators::is_answered(self, name) {
            operators::stop_answering(name);
        }
        changed(name);
        removed
    }

    /// Makes `name` undefined for instances, with no checks and no hooks.
    pub fn undefine(self, name: Id) {
        self.insert_method(Method::create(self, name, Body::Undefined, Visibility::Public, false));
    }

    /// Defines a method as a program does: it checks for frozen, makes `initialize` and its kin private, and calls
    /// `method_added`.
    pub fn add_method(self, vm: &mut Vm, mut method: Method) -> Result<()> {
        self.check_modifiable(vm)?;
        let always_private = [
            id!("initialize"),
            id!("initialize_copy"),
            id!("initialize_clone"),
            id!("initialize_dup"),
            id!("respond_to_missing?"),
        ];
        if always_private.contains(&method.name) && !self.is_singleton() {
            method = method.edited(|copy| copy.visibility = Visibility::Private);
        }
        if !vm.is_booting() {
            self.warn_of_redefinition(vm, method)?;
            let is_renamed = method.name != method.original_name;
            if is_renamed != method.is_renamed {
                method = method.edited(|copy| copy.is_renamed = is_renamed);
            }
        }
        self.insert_method(method);
        if method.is_builtin && method.name == method.original_name {
            return Ok(());
        }
        self.call_method_hook(vm, [id!("method_added"), id!("singleton_method_added")], method.name)
    }

    fn warn_of_redefinition(self, vm: &mut Vm, method: Method) -> Result<()> {
        let (name, shown) = (method.name, crate::Named::symbol(method.name));
        let is_vital = [id!("object_id"), id!("__id__"), id!("__send__")].contains(&name)
            || (name == id!("initialize") && self == classes::Object.get());
        if is_vital && matches!(method.body, Body::Bytecode(..)) && self.has_builtin(name) {
            vm.warn(&format!("redefining '{shown}' may cause serious problems"))?;
        }
        let Some(old) = self.own_method(name).filter(|old| !matches!(old.body, Body::Undefined | Body::Inherited))
        else {
            return Ok(());
        };
        if old.is_builtin && !method.is_builtin && operators::is_answered(self, name) {
            let message = format!("Redefining '{self}#{shown}' disables interpreter and JIT optimizations");
            vm.warn_in(vm.source_position(), &message, crate::sym!("performance"))?;
        }
        if old.is_shared.get() || !crate::call::VERBOSE.get().is_truthy() {
            return Ok(());
        }
        vm.warn(&format!("method redefined; discarding old {shown}"))?;
        let place = old.code().filter(|_| !old.is_builtin).map(|code| (code.source.path, code.line_at(None)));
        place.map_or(Ok(()), |place| vm.warn_at(Some(place), &format!("previous definition of {shown} was here")))
    }

    /// Calls the first hook on this module, or the second on the object of a singleton class.
    pub fn call_method_hook(self, vm: &mut Vm, [plain, singleton]: [Id; 2], name: Id) -> Result<()> {
        let (receiver, hook) = self.attached().map_or((self.value(), plain), |object| (object, singleton));
        if vm.is_booting() { Ok(()) } else { vm.call(receiver, hook, &[name.into()]).map(drop) }
    }
}
