//! What is known about a value: a set of kinds, and perhaps the class of the objects among them.

use std::fmt;

use balas_vm::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty {
    kinds: u16,
    /// The dispatch class of any [`Ty::OBJECT`] in the set.
    class: Option<RClass>,
}

const NAMES: [&str; 11] =
    ["Fixnum", "Flonum", "HeapFloat", "nil", "true", "false", "Symbol", "undef", "Object", "word", "f64"];

impl Ty {
    pub const NOTHING: Self = Self::of_kinds(0);
    pub const FIXNUM: Self = Self::of_kinds(1);
    pub const FLOAT: Self = Self::of_kinds(2 | 4);
    pub const NIL: Self = Self::of_kinds(8);
    pub const TRUE: Self = Self::of_kinds(16);
    pub const FALSE: Self = Self::of_kinds(32);
    pub const SYMBOL: Self = Self::of_kinds(64);
    pub const UNDEF: Self = Self::of_kinds(128);
    /// Anything on the heap but a Float.
    pub const OBJECT: Self = Self::of_kinds(256);
    /// An integer or an address that is not a value.
    pub const WORD: Self = Self::of_kinds(512);
    pub const F64: Self = Self::of_kinds(1024);
    pub const BOOL: Self = Self::of_kinds(16 | 32);
    pub const FALSY: Self = Self::of_kinds(8 | 32);
    pub const HEAP: Self = Self::of_kinds(4 | 256);
    pub const ANY: Self = Self::of_kinds(511);

    const fn of_kinds(kinds: u16) -> Self {
        Self { kinds, class: None }
    }

    pub fn instance_of(class: RClass) -> Self {
        Self { class: Some(class), ..Self::OBJECT }
    }

    /// The kind of a constant. An object's class is left out, since it may yet get a singleton class.
    pub fn of(value: Value) -> Self {
        match value.value_type() {
            Type::Fixnum => Self::FIXNUM,
            Type::Float => Self::of_kinds(if value.is_flonum() { 2 } else { 4 }),
            Type::Nil => Self::NIL,
            Type::True => Self::TRUE,
            Type::False => Self::FALSE,
            Type::Symbol => Self::SYMBOL,
            Type::Undef => Self::UNDEF,
            _ => Self::OBJECT,
        }
    }

    fn immediates() -> [(Self, RClass); 6] {
        [
            (Self::FIXNUM, classes::Integer.get()),
            (Self::FLOAT, classes::Float.get()),
            (Self::SYMBOL, classes::Symbol.get()),
            (Self::NIL, classes::NilClass.get()),
            (Self::TRUE, classes::TrueClass.get()),
            (Self::FALSE, classes::FalseClass.get()),
        ]
    }

    /// The kind that stands for `class`, if its instances are told by their tag. A Bignum is not of Integer's kind.
    pub fn kind_for(class: RClass) -> Option<Self> {
        Self::immediates().into_iter().find(|(_, other)| *other == class).map(|(kind, _)| kind)
    }

    /// The one class that every value of this type has.
    pub fn exact_class(self) -> Option<RClass> {
        let by_tag = || Self::immediates().into_iter().find(|(kind, _)| self.is(*kind)).map(|(_, class)| class);
        if self.kinds == Self::OBJECT.kinds { self.class } else { by_tag().filter(|_| self.kinds != 0) }
    }

    fn has_objects(self) -> bool {
        self.kinds & Self::OBJECT.kinds != 0
    }

    pub fn is(self, other: Self) -> bool {
        self.kinds & !other.kinds == 0 && (!self.has_objects() || other.class.is_none() || other.class == self.class)
    }

    pub fn may_be(self, other: Self) -> bool {
        self.meet(other).kinds != 0
    }

    pub fn meet(self, other: Self) -> Self {
        let clash = self.class.zip(other.class).is_some_and(|(mine, theirs)| mine != theirs);
        let kinds = Self::of_kinds(self.kinds & other.kinds & if clash { !Self::OBJECT.kinds } else { !0 });
        Self { class: self.class.or(other.class).filter(|_| kinds.has_objects()), ..kinds }
    }

    pub fn join(self, other: Self) -> Self {
        let class = match (self.has_objects(), other.has_objects()) {
            (true, true) => self.class.filter(|_| self.class == other.class),
            _ => self.class.or(other.class),
        };
        Self { kinds: self.kinds | other.kinds, class }
    }

    /// `other` must name no class.
    pub fn without(self, other: Self) -> Self {
        self.meet(Self::of_kinds(!other.kinds))
    }

    /// The value, if there is only one of this type.
    pub fn singleton_value(self) -> Option<Value> {
        [Value::NIL, Value::TRUE, Value::FALSE, Value::UNDEF].into_iter().find(|value| Self::of(*value) == self)
    }
}

impl fmt::Debug for Ty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = NAMES.iter().enumerate().filter(|(bit, _)| self.kinds >> bit & 1 != 0);
        match self.exact_class() {
            _ if Self::ANY.without(Self::UNDEF).is(*self) => out.write_str("Any"),
            Some(class) if !self.is(Self::FIXNUM) => write!(out, "{class}"),
            _ => out.write_str(&names.map(|(_, name)| *name).collect::<Vec<_>>().join("|")),
        }
    }
}
