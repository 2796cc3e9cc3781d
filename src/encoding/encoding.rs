//! The identity of an encoding: its index, its names and its fixed traits.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock};

use crate::registry::ENTRIES;
use crate::scheme::Scheme;

/// One of Ruby's built-in encodings, or a dummy one that an extension defined. Its index is its position in `Encoding.list`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Encoding(u8);

pub(crate) struct Entry {
    name: &'static str,
    c_name: &'static CStr,
    aliases: &'static [&'static str],
    scheme: Scheme,
    dummy: bool,
}

pub(crate) const fn entry(c_name: &'static CStr, scheme: Scheme, aliases: &'static [&'static str]) -> Entry {
    let Ok(name) = c_name.to_str() else { panic!("encoding names are ASCII") };
    Entry { name, c_name, aliases, scheme, dummy: false }
}

pub(crate) const fn dummy(c_name: &'static CStr, scheme: Scheme, aliases: &'static [&'static str]) -> Entry {
    Entry { dummy: true, ..entry(c_name, scheme, aliases) }
}

static NAMES: [Entry; Encoding::COUNT] = ENTRIES;

/// The encodings that extensions have defined, which follow the built-in ones.
static ADDED: [OnceLock<Entry>; Encoding::LIMIT - Encoding::COUNT] = [const { OnceLock::new() }; _];
static ADDED_ALIASES: RwLock<Vec<(Box<[u8]>, Encoding)>> = RwLock::new(Vec::new());
static TOTAL: AtomicU8 = AtomicU8::new(Encoding::COUNT as u8);

#[derive(Clone, Copy)]
struct Traits {
    scheme: Scheme,
    min_len: u8,
    max_len: u8,
    ascii_compatible: bool,
}

/// What hot paths ask, packed. It has a row for every `u8` so that indexing needs no bounds check.
static TRAITS: [Traits; 256] = {
    let mut table = [Traits { scheme: Scheme::Byte, min_len: 1, max_len: 1, ascii_compatible: false }; 256];
    let mut index = 0;
    while index < Encoding::COUNT {
        let Entry { scheme, dummy, .. } = ENTRIES[index];
        let (min_len, max_len) = scheme.len_bounds();
        table[index] = Traits { scheme, min_len, max_len, ascii_compatible: min_len == 1 && !dummy };
        index += 1;
    }
    table
};

impl Encoding {
    pub const BINARY: Self = Self(0);
    pub const UTF_8: Self = Self(1);
    pub const US_ASCII: Self = Self(2);
    pub const UTF_16BE: Self = Self(3);
    pub const UTF_16LE: Self = Self(4);
    pub const UTF_32BE: Self = Self(5);
    pub const UTF_32LE: Self = Self(6);
    pub const UTF_16: Self = Self(7);
    pub const UTF_32: Self = Self(8);
    pub const UTF8_MAC: Self = Self(9);

    /// How many are built in.
    pub const COUNT: usize = ENTRIES.len();
    /// How many there can be: an index must fit the flags of a String.
    pub const LIMIT: usize = 127;

    /// Defines a dummy encoding. `None` when there is no room, or the name is not ASCII.
    pub fn define_dummy(name: &CStr) -> Option<Self> {
        let index = TOTAL.load(Ordering::Acquire);
        let slot = ADDED.get(usize::from(index) - Self::COUNT).filter(|_| name.to_bytes().is_ascii())?;
        slot.set(dummy(Box::leak(name.into()), Scheme::Byte, &[])).ok()?;
        TOTAL.store(index + 1, Ordering::Release);
        Some(Self(index))
    }

    /// Makes [`find`](Self::find) know it by one more name.
    pub fn add_alias(self, name: &[u8]) {
        ADDED_ALIASES.write().unwrap_or_else(PoisonError::into_inner).push((name.into(), self));
    }

    /// Its row in the tables of characters. An added encoding has those of binary.
    #[inline]
    pub(crate) fn table_row(self) -> usize {
        Some(usize::from(self.0)).filter(|row| *row < Self::COUNT).unwrap_or(0)
    }

    #[inline]
    pub const fn index(self) -> u8 {
        self.0
    }

    #[inline]
    pub fn from_index(index: u8) -> Option<Self> {
        if index < TOTAL.load(Ordering::Relaxed) { Some(Self(index)) } else { None }
    }

    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..TOTAL.load(Ordering::Acquire)).map(Self)
    }

    /// Looks up a name or an alias, ignoring case. "locale", "external" and the like are the VM's to resolve.
    pub fn find(name: &[u8]) -> Option<Self> {
        let matches = |candidate: &str| candidate.as_bytes().eq_ignore_ascii_case(name);
        let is_named =
            |encoding: &Self| matches(encoding.name()) || encoding.aliases().iter().any(|alias| matches(alias));
        Self::all().find(is_named).or_else(|| {
            let added = ADDED_ALIASES.read().unwrap_or_else(PoisonError::into_inner);
            added.iter().rfind(|(alias, _)| alias.eq_ignore_ascii_case(name)).map(|(_, encoding)| *encoding)
        })
    }

    pub fn name(self) -> &'static str {
        self.entry().name
    }

    pub fn c_name(self) -> &'static CStr {
        self.entry().c_name
    }

    /// The other names, in the order of `Encoding#names`.
    pub fn aliases(self) -> &'static [&'static str] {
        self.entry().aliases
    }

    pub fn is_dummy(self) -> bool {
        self.entry().dummy
    }

    #[inline]
    pub fn is_ascii_compatible(self) -> bool {
        self.traits().ascii_compatible
    }

    /// Whether character codes are Unicode code points.
    #[inline]
    pub fn is_unicode(self) -> bool {
        self.scheme().is_unicode()
    }

    /// Whether this is UTF-8 or one of the variants that share its byte sequences.
    #[inline]
    pub fn is_utf8_like(self) -> bool {
        self.scheme() == Scheme::Utf8
    }

    #[inline]
    pub fn min_len(self) -> usize {
        self.traits().min_len.into()
    }

    #[inline]
    pub fn max_len(self) -> usize {
        self.traits().max_len.into()
    }

    #[inline]
    pub fn is_single_byte(self) -> bool {
        self.max_len() == 1
    }

    #[inline]
    pub(crate) fn scheme(self) -> Scheme {
        self.traits().scheme
    }

    #[inline]
    fn traits(self) -> Traits {
        TRAITS[usize::from(self.0)]
    }

    fn entry(self) -> &'static Entry {
        let added = || ADDED[usize::from(self.0) - Self::COUNT].wait();
        NAMES.get(usize::from(self.0)).unwrap_or_else(added)
    }
}
