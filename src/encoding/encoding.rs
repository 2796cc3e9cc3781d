//! The identity of an encoding: its index, its names and its fixed traits.

use std::ffi::CStr;

use crate::registry::ENTRIES;
use crate::scheme::Scheme;

/// One of Ruby's built-in encodings. Its index is its position in `Encoding.list`.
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
    pub const EUC_JP: Self = Self(10);
    pub const WINDOWS_31J: Self = Self(11);

    pub const COUNT: usize = ENTRIES.len();

    #[inline]
    pub const fn index(self) -> u8 {
        self.0
    }

    #[inline]
    pub const fn from_index(index: u8) -> Option<Self> {
        if (index as usize) < Self::COUNT { Some(Self(index)) } else { None }
    }

    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    /// Looks up a name or an alias, ignoring case. "locale", "external" and the like are the VM's to resolve.
    pub fn find(name: &[u8]) -> Option<Self> {
        let matches = |candidate: &str| candidate.as_bytes().eq_ignore_ascii_case(name);
        Self::all().find(|encoding| matches(encoding.name()) || encoding.aliases().iter().any(|alias| matches(alias)))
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
        &NAMES[usize::from(self.0)]
    }
}
