//! Interned names. A [`Symbol`] is an immediate that a major collection frees when nothing holds it; an [`Id`] is
//! the same number made permanent, so that tables, bytecode and C statics can keep it untraced.
//!
//! Each ASCII character is the name of its own code, as C extensions expect.

use std::cell::{Cell, UnsafeCell};
use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use balas_bytecode::Name as Id;
use hashbrown::HashTable;

use crate::heap::{is_major_collection, retain};
use crate::object::hash::hash_bytes;
use crate::{Cast, Encoding, Locked, RClass, RString, Trace, Value};

/// It keeps its tagged form, so that a stack scan recognises it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Symbol(Value);

/// What the VM knows about one name.
#[derive(Default)]
pub struct Entry {
    name: Cell<Option<RString>>,
    permanent: Cell<bool>,
    marked: Cell<bool>,
    /// Compiled code depends on a method or constant of this name.
    pub watched: Cell<bool>,
    /// Some refinement has a method of this name.
    pub is_refined: Cell<bool>,
    /// Grows whenever some class's answer for a method of this name may have changed.
    pub method_epoch: Cell<u32>,
    /// Likewise for constants.
    pub constant_epoch: Cell<u32>,
    /// The last classes whose instances were given to this Symbol as a block: a profile, which holds them weakly.
    pub receivers: [Cell<Option<RClass>>; 2],
}

struct Table {
    entries: Vec<Entry>,
    index: HashTable<u32>,
    free: Vec<u32>,
}

static TABLE: Locked<UnsafeCell<Table>> =
    Locked::new(UnsafeCell::new(Table { entries: Vec::new(), index: HashTable::new(), free: Vec::new() }));

/// The borrow must end before anything allocates or interns.
#[inline(always)]
fn table<'a>() -> &'a mut Table {
    // SAFETY: only the lock's holder gets here.
    unsafe { &mut *TABLE.get() }
}

/// The reference must not be held while a new name is interned.
#[inline(always)]
pub fn entry<'a>(id: Id) -> &'a Entry {
    &table().entries[id.0 as usize]
}

impl Entry {
    #[inline]
    pub(crate) fn record_receiver(&self, class: RClass) {
        if self.receivers.iter().all(|seen| seen.get() != Some(class)) {
            retain(class);
            self.receivers[1].set(self.receivers[0].replace(Some(class)));
        }
    }
}

pub(crate) fn intern_first(names: &[&[u8]]) {
    // The methods that are written in Rust bring about as many again.
    table().entries.reserve(2 * names.len());
    table().index = HashTable::with_capacity(2 * names.len());
    for (number, name) in (0..).zip(names) {
        assert_eq!(Symbol::new(name, Encoding::UTF_8).id(), Id(number), "nothing was interned before");
    }
}

fn canonical_encoding(bytes: &[u8], encoding: Encoding) -> Encoding {
    if bytes.is_empty() || encoding.is_ascii_compatible() && bytes.is_ascii() { Encoding::US_ASCII } else { encoding }
}

impl Symbol {
    /// The caller has checked that the bytes are valid in the encoding.
    pub fn new(bytes: &[u8], encoding: Encoding) -> Self {
        Self::find(bytes, encoding).unwrap_or_else(|| {
            let name = RString::new(bytes, canonical_encoding(bytes, encoding));
            name.set_flag(crate::value::flags::FROZEN, true);
            retain(name);
            let Table { entries, index, free } = table();
            let number = free.pop().unwrap_or_else(|| {
                entries.push(Entry::default());
                entries.len() as u32 - 1
            });
            entries[number as usize].name.set(Some(name));
            let rehash = |other: &u32| entries[*other as usize].name.get().map_or(0, |name| hash_bytes(name.bytes()));
            index.insert_unique(hash_bytes(bytes), number, rehash);
            Id(number).symbol()
        })
    }

    /// The symbol, only if it exists already.
    pub fn find(bytes: &[u8], encoding: Encoding) -> Option<Self> {
        let encoding = canonical_encoding(bytes, encoding);
        let Table { entries, index, .. } = table();
        let is_it =
            |name: RString| crate::object::string::same_bytes(name.bytes(), bytes) && name.encoding() == encoding;
        let found = index.find(hash_bytes(bytes), |number| entries[*number as usize].name.get().is_some_and(is_it));
        found.map(|number| Id(*number).symbol())
    }

    /// The symbol with this ID number, if there is one.
    pub fn from_number(number: u64) -> Option<Self> {
        table().entries.get(number as usize)?.name.get().map(|_| Id(number as u32).symbol())
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (1..table().entries.len() as u64).filter_map(Self::from_number)
    }

    #[inline(always)]
    fn number(self) -> Id {
        Id((self.0.bits() >> 8) as u32)
    }

    /// Makes the symbol permanent.
    #[inline]
    pub fn id(self) -> Id {
        entry(self.number()).permanent.set(true);
        self.number()
    }

    /// The ID, if the symbol has one already. Without one, nothing is defined under its name.
    #[inline]
    pub fn existing_id(self) -> Option<Id> {
        entry(self.number()).permanent.get().then_some(self.number())
    }

    pub(crate) fn is_marked(self) -> bool {
        let entry = entry(self.number());
        !is_major_collection() || entry.permanent.get() || entry.marked.get()
    }
}

/// What [`Id`] and [`Symbol`] have in common.
pub trait Named: Copy {
    /// The Symbol, which is also what to format in a message.
    fn symbol(self) -> Symbol;

    #[inline(always)]
    fn value(self) -> Value {
        self.symbol().0
    }

    /// The one frozen String that holds the name.
    #[inline]
    fn name(self) -> RString {
        entry(self.symbol().number()).name.get().unwrap_or_else(|| RString::ascii(""))
    }

    #[inline]
    fn bytes<'a>(self) -> &'a [u8] {
        self.name().bytes()
    }
}

impl Named for Symbol {
    #[inline(always)]
    fn symbol(self) -> Symbol {
        self
    }
}

impl Named for Id {
    #[inline(always)]
    fn symbol(self) -> Symbol {
        // SAFETY: an immediate.
        Symbol(unsafe { Value::from_bits(u64::from(self.0) << 8 | Value::SYMBOL_TAG) })
    }
}

pub fn intern(name: &str) -> Id {
    Symbol::new(name.as_bytes(), Encoding::UTF_8).id()
}

/// The [`Id`] of a literal name, interned on first use.
#[macro_export]
macro_rules! id {
    ($name:expr) => {{
        static NUMBER: ::std::sync::atomic::AtomicU32 = ::std::sync::atomic::AtomicU32::new(0);
        $crate::symbol::cached(&NUMBER, const { $name })
    }};
}

/// The Symbol of a literal name, as a [`Value`].
#[macro_export]
macro_rules! sym {
    ($name:expr) => {
        $crate::Named::value($crate::id!($name))
    };
}

#[doc(hidden)]
#[inline]
pub fn cached(number: &AtomicU32, name: &str) -> Id {
    if number.load(Relaxed) == 0 {
        number.store(intern(name).0, Relaxed);
    }
    Id(number.load(Relaxed))
}

impl Cast for Symbol {
    #[inline(always)]
    fn cast_from(value: Value) -> Option<Self> {
        if value.bits() & 0xff == Value::SYMBOL_TAG { Some(Self(value)) } else { None }
    }
}

impl From<Symbol> for Value {
    #[inline(always)]
    fn from(symbol: Symbol) -> Self {
        symbol.value()
    }
}

impl From<Id> for Value {
    #[inline(always)]
    fn from(id: Id) -> Self {
        id.value()
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.name().fmt(out)
    }
}

impl Trace for Symbol {
    #[inline]
    fn trace(&self) {
        if is_major_collection() {
            mark_word(self.0.bits());
        }
    }
}

/// Marks the symbol that an untyped word may be.
pub(crate) fn mark_word(word: u64) {
    if word & 0xff == Value::SYMBOL_TAG
        && let Some(entry) = table().entries.get((word >> 8) as usize)
    {
        entry.marked.set(true);
    }
}

/// Frees unmarked symbols, and keeps the names of the rest.
pub(crate) fn prune() {
    let Table { entries, index, free } = table();
    index.retain(|number| {
        let entry = &entries[*number as usize];
        entry.receivers.iter().for_each(|class| class.set(class.get().filter(|class| class.is_marked())));
        let keep = entry.permanent.get() | entry.marked.replace(false);
        if keep {
            entry.name.get().trace();
        } else {
            entry.name.set(None);
            free.push(*number);
        }
        keep
    });
    balas_gc::drain();
}
