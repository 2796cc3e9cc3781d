//! Regexp, MatchData, `$~`, and the methods of String and Symbol that take a pattern.
//!
//! This file has Regexp's layout, which C reads: the handle that `onig_*` functions take, then the source.

mod backref;
mod captures;
mod combine;
mod match_data;
mod match_methods;
mod methods;
mod pattern;
mod search;
mod source;
mod split;
pub mod string;
mod substitute;

use std::cell::Cell;
use std::time::Duration;

use balas_regexp::Regex;
use balas_vm::heap::{self, Layout};
use balas_vm::object::string::{ENCODING, ENCODING_SHIFT};
use balas_vm::prelude::*;
use balas_vm::value::Header;

pub use backref::{last_match, match_last_line, set_last_match};
pub use captures::Captures;
pub use match_data::{RMatch, Registers};
pub use methods::match_position;
pub use pattern::Pattern;
pub use search::{Searcher, run_search};
pub use source::quote;
pub use split::split;
pub use substitute::expand_template;

/// The bits of `Regexp#options`.
pub mod options {
    pub const IGNORE_CASE: u32 = 1;
    pub const EXTENDED: u32 = 2;
    pub const MULTILINE: u32 = 4;
    pub const FIXED_ENCODING: u32 = 16;
    pub const NO_ENCODING: u32 = 32;
    /// Those that change what the pattern's text means.
    pub const SYNTAX: u32 = IGNORE_CASE | EXTENDED | MULTILINE;
    pub const ALL: u32 = SYNTAX | FIXED_ENCODING | NO_ENCODING;
}

#[repr(C)]
pub struct RegexpCell {
    header: Header,
    /// `None` until the Regexp is initialized.
    pattern: Cell<Option<Gc<Pattern>>>,
    source: Cell<Option<RString>>,
    /// C may count its uses here; nothing depends on it.
    use_count: usize,
    timeout: Cell<Option<Duration>>,
}

balas_vm::object_handle!(RRegexp(RegexpCell) if |value| value.has_type(Type::Regexp));
balas_vm::exact_parameter!(RRegexp, "Regexp");

impl RRegexp {
    pub fn uninitialized(class: RClass) -> Self {
        let (pattern, source, timeout) = Default::default();
        let header = Header::new(Type::Regexp, 0, class);
        Self(heap::allocate(RegexpCell { header, pattern, source, use_count: 0, timeout }))
    }

    pub fn new(vm: &mut Vm, source: RString, options: u32) -> Result<Self> {
        let regexp = Self::uninitialized(classes::Regexp.get());
        regexp.initialize(vm, source, options).map(|()| regexp)
    }

    pub fn initialize(self, vm: &mut Vm, source: RString, options: u32) -> Result<()> {
        self.check_frozen(vm)?;
        if self.is_initialized() {
            raise!(TypeError, "already initialized regexp");
        }
        let pattern = Pattern::compile(vm, source, options & options::ALL)?;
        self.cell().pattern.set(Some(pattern));
        self.cell().source.set(Some(pattern.source));
        self.set_flag(ENCODING, false);
        self.set_flag(u64::from(pattern.encoding().index()) << ENCODING_SHIFT, true);
        self.remember();
        Ok(())
    }

    pub fn is_initialized(self) -> bool {
        self.cell().pattern.get().is_some()
    }

    #[inline]
    pub fn pattern(self) -> Result<Gc<Pattern>> {
        self.cell().pattern.get().ok_or_else(|| err!(TypeError, "uninitialized Regexp"))
    }

    fn regex<'a>(self) -> Result<&'a Regex> {
        Ok(&self.pattern()?.payload().regex)
    }

    pub fn source(self) -> Result<RString> {
        Ok(self.pattern()?.source)
    }

    pub fn options(self) -> Result<u32> {
        Ok(self.pattern()?.options)
    }

    pub fn encoding(self) -> Encoding {
        self.cell().pattern.get().map_or(Encoding::BINARY, |pattern| pattern.encoding())
    }

    pub fn timeout(self) -> Option<Duration> {
        self.cell().timeout.get()
    }
}

fn trace(regexp: Value) {
    regexp.cast::<RRegexp>().and_then(|regexp| regexp.cell().pattern.get()).trace();
}

#[init]
fn define_regexp(_: &mut Vm) -> Result<()> {
    heap::register_layout(Type::Regexp, Layout { trace, finalize: drop });
    let class = classes::Regexp.get();
    class.set_allocator(Allocator::Native(|_, class| Ok(RRegexp::uninitialized(class).value())));
    class.insert_constant(id!("IGNORECASE"), options::IGNORE_CASE);
    class.insert_constant(id!("EXTENDED"), options::EXTENDED);
    class.insert_constant(id!("MULTILINE"), options::MULTILINE);
    class.insert_constant(id!("FIXEDENCODING"), options::FIXED_ENCODING);
    class.insert_constant(id!("NOENCODING"), options::NO_ENCODING);
    Ok(())
}
