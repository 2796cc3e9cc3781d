//! Classes and modules.
//!
//! There are no proxy classes. Each class holds its *segment* of the ancestry (what is prepended, itself, what is
//! included), and the whole ancestry is the segments of the superclass chain, one after another.

mod ancestry;
pub mod builtin;
pub mod constant;
pub mod method;

use std::cell::{Cell, RefCell};
use std::fmt;

use smallvec::SmallVec;

use self::constant::Constant;
use crate::heap::{self, Map, OrderedMap};
use crate::shape::ShapeId;
use crate::value::{Header, flags};
use crate::{Context, Field, Id, Locked, Method, RString, Result, Trace, Type, Value, Vm, classes, id, raise};

pub const SINGLETON: u64 = 1 << 13;
/// Compiled code assumes that an instance of this class never gets another, such as a singleton class.
pub const ASSUMED_STABLE: u64 = 1 << 30;
/// That assumption was once broken, and is not made again.
pub const UNSTABLE: u64 = 1 << 31;

/// How `allocate` makes an instance.
#[derive(Clone, Copy, Default)]
pub enum Allocator {
    #[default]
    Inherited,
    None,
    Object,
    /// A Struct or Data of `len` members. If `is_positional`, the built-in `initialize` takes them in order.
    Row {
        len: usize,
        is_positional: bool,
    },
    Native(fn(&mut Vm, RClass) -> Result<Value>),
    /// An extension's `VALUE (*)(VALUE)`.
    C(unsafe extern "C" fn(RClass) -> Value),
}

#[derive(Default, Trace)]
struct Tables {
    superclass: Field<Option<RClass>>,
    /// Oldest first, without singleton classes. It does not keep them alive.
    #[untraced]
    subclasses: RefCell<Vec<RClass>>,
    segment: RefCell<SmallVec<[RClass; 2]>>,
    methods: RefCell<OrderedMap<Id, Method>>,
    /// Answers of `lookup`, each with the epoch of its name at the time.
    method_cache: RefCell<Map<Id, (u32, Option<Context>)>>,
    constants: RefCell<OrderedMap<Id, Constant>>,
    /// Each with a number that orders them by age, so that removing one moves no other.
    class_variables: RefCell<Map<Id, (u64, Value)>>,
    /// Which ancestor has a class variable, as of an epoch of its name.
    class_variable_holders: RefCell<Map<Id, (u32, RClass)>>,
    name: Field<Option<RString>>,
    has_permanent_name: Cell<bool>,
    attached: Field<Value>,
    #[untraced]
    allocator: Cell<Allocator>,
    /// The shape of new plain instances, once one has been made.
    #[untraced]
    root_shape: Cell<ShapeId>,
    /// It is part of another module's ancestry, so a change to it may affect look-ups that start elsewhere.
    is_inherited: Cell<bool>,
}

#[repr(C)]
pub struct ClassCell {
    header: Header,
    ivars: Cell<usize>,
    tables: Tables,
}

crate::object_handle!(
    /// A class or a module.
    RClass(ClassCell) if |value| value.has_type(Type::Class) || value.has_type(Type::Module)
);

/// Every live class and module, oldest first, and how many of them survived the last collection.
static ALL: Locked<RefCell<(Vec<RClass>, usize)>> = Locked::new(RefCell::new((Vec::new(), 0)));

pub(crate) fn trace(module: Value) {
    module.cast::<RClass>().iter().for_each(|module| module.tables().trace());
}

pub(crate) fn finalize(module: Value) {
    // SAFETY: the collector calls this once, on a dead class.
    unsafe { (module.bits() as *mut ClassCell).drop_in_place() }
}

pub(crate) fn prune() {
    if heap::is_major_collection() {
        method::forget_recent();
        constant::forget_recent();
    }
    let (all, old_count) = &mut *ALL.borrow_mut();
    let unsure = all.split_off(if heap::is_major_collection() { 0 } else { *old_count });
    let dead = unsure.iter().filter(|module| !module.is_marked() && !module.is_singleton());
    for parent in dead.filter_map(|class| class.superclass()).collect::<hashbrown::HashSet<_>>() {
        parent.tables().subclasses.borrow_mut().retain(|class| class.is_marked());
    }
    all.extend(unsure.into_iter().filter(|module| module.is_marked()));
    *old_count = all.len();
}

/// The live classes and modules that pass `test`, which must not allocate; oldest first.
pub fn select(mut test: impl FnMut(RClass) -> bool) -> crate::Values {
    heap::without_collection(|| ALL.borrow().0.iter().copied().filter(|module| test(*module)).collect())
}

impl RClass {
    #[inline(always)]
    fn tables<'a>(self) -> &'a Tables {
        &self.cell().tables
    }

    /// Where a table of recent look-ups files one.
    #[inline(always)]
    fn slot_for(self, name: Id) -> usize {
        self.bits() as usize >> 4 ^ (name.0 as usize).wrapping_mul(0x9e37)
    }

    /// Keeps another class from getting this one's address before the next major collection. It declines for a young
    /// singleton class, which is likely to die soon.
    fn pin_address(self) -> bool {
        (self.has_flag(flags::CLEAN) || !self.is_singleton()).then(|| heap::retain(self)).is_some()
    }

    fn bare(is_class: bool, superclass: Option<Self>, class: Option<Self>) -> Self {
        let of = if is_class { Type::Class } else { Type::Module };
        let header = Header::new(of, ShapeId::NO_INLINE_ROOT.as_flags(), class);
        let tables = Tables { superclass: Field::new(superclass), ..Tables::default() };
        let this = Self(heap::allocate_owning(ClassCell { header, ivars: Cell::new(0), tables }));
        this.tables().segment.borrow_mut().push(this);
        superclass.iter().for_each(|superclass| superclass.tables().is_inherited.set(true));
        ALL.borrow_mut().0.push(this);
        this
    }

    /// An anonymous class. It neither checks the superclass nor calls `inherited`.
    /// With no superclass it is what `Class.allocate` returns, until [`set_superclass`](Self::set_superclass).
    pub fn new_class(superclass: Option<Self>) -> Self {
        let class = Self::bare(true, superclass, Some(classes::Class.get()));
        class.join_hierarchy();
        class
    }

    /// An anonymous module, which is an instance of `class`.
    pub fn new_module(class: Self) -> Self {
        Self::bare(false, None, Some(class))
    }

    /// Finishes an allocated class.
    pub fn set_superclass(self, superclass: Self) {
        self.superclass().iter().for_each(|old| old.tables().subclasses.borrow_mut().retain(|class| *class != self));
        self.tables().superclass.set(Some(superclass));
        superclass.tables().is_inherited.set(true);
        constant::forget_recent();
        if self.has_been_searched() {
            self.tables().method_cache.take();
            method::forget_recent();
        }
        self.join_hierarchy();
    }

    /// Defines the constant `name` in this module as a new class. For `#[init]`.
    pub fn define_class(self, name: &str, superclass: Self) -> Self {
        let class = Self::new_class(Some(superclass));
        self.insert_constant(crate::symbol::intern(name), class);
        class
    }

    /// Defines the constant `name` in this module as a new module. For `#[init]`.
    pub fn define_module(self, name: &str) -> Self {
        let module = Self::new_module(classes::Module.get());
        self.insert_constant(crate::symbol::intern(name), module);
        module
    }

    /// Completes an ordinary class whose superclass is set.
    fn join_hierarchy(self) {
        self.superclass().iter().for_each(|superclass| superclass.tables().subclasses.borrow_mut().push(self));
        self.create_metaclass();
    }

    /// The live classes that inherit directly from this one, oldest first.
    pub fn subclasses(self) -> crate::Values {
        heap::without_collection(|| self.tables().subclasses.borrow().iter().copied().collect())
    }

    fn create_metaclass(self) {
        if self.is_singleton() {
            // It stops borrowing that class.
            self.dispatch_class().lose_instance();
        }
        let superclass = self.superclass().map_or(classes::Class.get(), Self::metaclass);
        attach_singleton(self.value(), superclass);
    }

    /// A metaclass that a program can see needs one of its own, to inherit from those of its superclasses.
    fn exposed(self) -> Self {
        if self.attached().is_some_and(|object| object.has_type(Type::Class)) {
            self.metaclass();
        }
        self
    }

    fn metaclass(self) -> Self {
        self.existing_singleton_class().unwrap_or_else(|| {
            self.create_metaclass();
            self.dispatch_class()
        })
    }

    #[inline]
    pub fn is_class(self) -> bool {
        self.has_type(Type::Class)
    }

    #[inline(always)]
    pub fn is_singleton(self) -> bool {
        self.cell().header.flags.get() & (SINGLETON | flags::TYPE) == SINGLETON | Type::Class as u64
    }

    /// The object of a singleton class.
    pub fn attached(self) -> Option<Value> {
        self.is_singleton().then(|| self.tables().attached.get())
    }

    #[inline(always)]
    pub fn superclass(self) -> Option<Self> {
        self.tables().superclass.get()
    }

    /// The nearest class that is not a singleton class.
    #[inline]
    pub fn real(mut self) -> Self {
        while self.is_singleton()
            && let Some(superclass) = self.superclass()
        {
            self = superclass;
        }
        self
    }

    /// This class and its superclasses.
    #[inline]
    pub fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |class| class.superclass())
    }

    /// What `Module#name` returns.
    pub fn name(self) -> Option<RString> {
        self.tables().name.get()
    }

    /// Whether the name is a path from Object.
    pub fn has_permanent_name(self) -> bool {
        self.tables().has_permanent_name.get()
    }

    pub fn set_name(self, name: Option<RString>, is_permanent: bool) {
        self.tables().name.set(name.map(RString::frozen_copy));
        self.tables().has_permanent_name.set(is_permanent);
    }

    pub fn set_allocator(self, allocator: Allocator) {
        self.tables().allocator.set(allocator);
        if self.tables().is_inherited.get() || self.tables().root_shape.get() != ShapeId::NONE {
            method::changed(id!("new"));
        }
    }

    /// Never `Inherited`.
    #[inline]
    pub fn allocator(self) -> Allocator {
        let mut allocators = self.chain().map(|class| class.tables().allocator.get());
        allocators.find(|allocator| !matches!(allocator, Allocator::Inherited)).unwrap_or(Allocator::None)
    }

    /// A new instance that has not been initialized.
    pub fn allocate(self, vm: &mut Vm) -> Result<Value> {
        if self.is_singleton() {
            raise!(TypeError, "can't create instance of singleton class");
        }
        match self.allocator() {
            Allocator::Object => Ok(crate::object::new_object(self)),
            Allocator::Row { len, .. } => crate::RStruct::new(self, len).map(Value::from),
            Allocator::Native(allocate) => allocate(vm, self),
            // SAFETY: that is the function's type, and it returns a value.
            Allocator::C(allocate) => unsafe {
                Ok(Value::from_bits(crate::c::call(vm, allocate as *const (), [self.bits() as usize])? as u64))
            },
            _ if self.superclass().is_none() => raise!(TypeError, "can't instantiate uninitialized class"),
            _ => raise!(TypeError, "allocator undefined for {self}"),
        }
    }

    /// The shape of a new plain instance: roomy enough for what `initialize` sets, and for what earlier ones grew to.
    #[inline]
    pub fn root_shape(self) -> ShapeId {
        if self.tables().root_shape.get() == ShapeId::NONE {
            self.estimate_root_shape();
        }
        self.tables().root_shape.get()
    }

    #[cold]
    fn estimate_root_shape(self) {
        let initializers = self.ancestors().into_iter().filter_map(|module| module.own_method(id!("initialize")));
        let bodies = initializers.filter_map(Method::def_code);
        let names: hashbrown::HashSet<Id> = bodies.flat_map(|code| code.bytecode.ivar_sites.clone()).collect();
        let hidden = if self.inherits_from(classes::Exception.get()) { 4 } else { 0 };
        self.tables().root_shape.set(ShapeId::root_for(names.len() as u32 + hidden));
    }

    pub(crate) fn expect_ivars(self, count: u32) {
        let shape = ShapeId::root_for(count);
        if self != classes::Object.get() && shape.0 > self.root_shape().0 {
            self.tables().root_shape.set(shape);
        }
    }

    pub fn own_class_variable(self, name: Id) -> Option<Value> {
        self.tables().class_variables.borrow().get(&name).map(|(_, value)| *value)
    }

    pub fn own_class_variable_names(self) -> Vec<Id> {
        let variables = self.tables().class_variables.borrow();
        let mut names: Vec<_> = variables.keys().copied().collect();
        names.sort_by_cached_key(|name| variables[name].0);
        names
    }

    pub fn insert_class_variable(self, name: Id, value: Value) {
        static NEXT_NUMBER: crate::Locked<Cell<u64>> = crate::Locked::new(Cell::new(0));
        let known = self.tables().class_variables.borrow_mut().get_mut(&name).map(|entry| entry.1 = value);
        if known.is_none() {
            self.tables()
                .class_variables
                .borrow_mut()
                .insert(name, (NEXT_NUMBER.replace(NEXT_NUMBER.get() + 1), value));
            constant::changed(name);
        }
        self.wrote(value);
    }

    pub fn remove_class_variable(self, name: Id) -> Option<Value> {
        constant::changed(name);
        self.tables().class_variables.borrow_mut().remove(&name).map(|(_, value)| value)
    }

    #[inline]
    pub fn cached_class_variable_holder(self, name: Id) -> Option<Self> {
        let (epoch, holder) = *self.tables().class_variable_holders.borrow().get(&name)?;
        (epoch == crate::symbol::entry(name).constant_epoch.get()).then_some(holder)
    }

    pub fn cache_class_variable_holder(self, name: Id, holder: Self) {
        let epoch = crate::symbol::entry(name).constant_epoch.get();
        self.tables().class_variable_holders.borrow_mut().insert(name, (epoch, holder));
        self.wrote(holder.value());
    }
}

fn attach_singleton(object: Value, superclass: RClass) -> RClass {
    let singleton = RClass::new_singleton(superclass);
    singleton.set_flag(object.flags() & flags::FROZEN, true);
    singleton.set_attached(object);
    object.set_class(Some(singleton));
    singleton
}

impl RClass {
    /// A singleton class that has no object yet.
    pub fn new_singleton(superclass: Self) -> Self {
        // Until it needs one of its own, a singleton class borrows the class of its superclass.
        let class = superclass.header().and_then(|header| header.class.get()).unwrap_or(classes::Class.get());
        let singleton = RClass::bare(true, Some(superclass), Some(class));
        singleton.set_flag(SINGLETON, true);
        singleton
    }

    /// Records that `object` is the one instance of this singleton class.
    pub fn set_attached(self, object: Value) {
        self.tables().attached.set(object);
        self.superclass().filter(|_| !object.has_type(Type::Class)).into_iter().for_each(Self::lose_instance);
    }

    /// Tells compiled code that some object has this dispatch class no longer.
    fn lose_instance(self) {
        if self.has_flag(ASSUMED_STABLE) && !self.has_flag(UNSTABLE) {
            self.set_flag(UNSTABLE, true);
            crate::compiled::name_changed(id!("singleton_class"));
        }
    }
}

impl Value {
    pub fn existing_singleton_class(self) -> Option<RClass> {
        self.header()?.class.get().filter(|class| class.attached() == Some(self))
    }

    /// The singleton class, which is made on first use.
    pub fn singleton_class(self) -> Result<RClass> {
        if let Some(existing) = self.existing_singleton_class() {
            return Ok(existing.exposed());
        }
        match (self.value_type(), self.cast::<RClass>()) {
            (Type::Nil | Type::True | Type::False, _) => Ok(self.class()),
            (Type::Class, Some(class)) => Ok(class.metaclass().exposed()),
            (Type::Fixnum | Type::Bignum | Type::Float | Type::Symbol, _) => {
                raise!(TypeError, "can't define singleton")
            }
            (Type::String, _) if self.has_flag(crate::object::string::INTERNED) => {
                raise!(TypeError, "can't define singleton")
            }
            _ => Ok(attach_singleton(self, self.dispatch_class())),
        }
    }

    /// Replaces the class of an object that Ruby code may have seen.
    pub fn change_class(self, class: RClass) {
        if self.dispatch_class() != class {
            self.dispatch_class().lose_instance();
            self.set_class(Some(class));
        }
    }

    /// Whether it has no class, which keeps it from Ruby programs.
    pub fn is_hidden(self) -> bool {
        self.header().is_some_and(|header| header.class.get().is_none())
    }

    /// `#<Foo:0x000...>`, which runs no Ruby code.
    pub fn default_description(self) -> String {
        format!("#<{}:{:#018x}>", self.class(), self.bits())
    }

    /// That as a String, which is binary unless the name of the class needs an encoding.
    pub fn default_string(self) -> RString {
        let text = self.default_description();
        if text.is_ascii() { RString::binary(text) } else { RString::utf8(text) }
    }
}

/// The name as messages show it. It runs no Ruby code.
impl fmt::Display for RClass {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.name(), self.attached()) {
            (_, Some(object)) => match object.cast::<Self>() {
                Some(module) => write!(out, "#<Class:{module}>"),
                None => write!(out, "#<Class:{}>", object.default_description()),
            },
            (Some(name), _) => name.fmt(out),
            _ => out.write_str(&self.default_description()),
        }
    }
}
