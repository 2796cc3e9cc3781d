//! Compiled patterns, which Regexps with the same source and options share through a bounded cache.

use balas_regexp::{Options, Regex, Warning, preprocess};
use balas_vm::object::hash::hash_bytes;
use balas_vm::prelude::*;

use super::options::{EXTENDED, FIXED_ENCODING, IGNORE_CASE, MULTILINE, NO_ENCODING};
use super::source;
use crate::encoding::shown;

const CACHE_SIZE: usize = 256;
/// About what the tree and the programs take for each byte of source.
const BYTES_PER_SOURCE_BYTE: usize = 200;

/// A pattern can be in either of two neighbouring places, so two in use never keep evicting each other.
static CACHE: Root<[[Option<Gc<Pattern>>; 2]; CACHE_SIZE / 2]> = Root::new([[None; 2]; CACHE_SIZE / 2]);

#[derive(Trace)]
pub struct Pattern {
    #[untraced]
    pub regex: Box<Regex>,
    /// Frozen, and in the Regexp's encoding.
    pub source: RString,
    /// What `Regexp#options` returns.
    pub options: u32,
    /// The encoding and the options that it was asked for with.
    request: (Encoding, u32),
    #[untraced]
    warnings: Vec<Warning>,
    /// The same source compiled for the last subject that needed another encoding.
    recompiled: Field<Option<Gc<Pattern>>>,
}

pub(super) fn syntax_options(bits: u32) -> Options {
    Options { ignore_case: bits & IGNORE_CASE != 0, extended: bits & EXTENDED != 0, multiline: bits & MULTILINE != 0 }
}

/// The encoding in which to read `source`, which `/n` overrides.
pub(super) fn reading_encoding(source: RString, options: u32) -> Result<Encoding, balas_regexp::Error> {
    match source.encoding() {
        encoding if options & NO_ENCODING == 0 => Ok(encoding),
        encoding if encoding == Encoding::BINARY || source.is_ascii_only() => Ok(Encoding::BINARY),
        _ => Err("/.../n has a non escaped non ASCII character in non ASCII-8BIT script".into()),
    }
}

impl Pattern {
    /// Compiles `source` and prints its warnings.
    pub fn compile(vm: &mut Vm, source: RString, options: u32) -> Result<Gc<Self>> {
        let pattern = Self::cached(source, options)?;
        for Warning { message, verbose_only } in &pattern.payload().warnings {
            let message = format!("{message}: /{}/", pattern.source);
            if *verbose_only { vm.warn_verbose(&message)? } else { vm.warn(&message)? }
        }
        Ok(pattern)
    }

    pub(super) fn cached(source: RString, options: u32) -> Result<Gc<Self>> {
        let request = (source.encoding(), options);
        let place = hash_bytes(source.bytes()) as usize % (CACHE_SIZE / 2);
        let pair = CACHE.with(|cache| cache[place]);
        let is_same = |known: &Gc<Self>| known.request == request && known.source.bytes() == source.bytes();
        if let Some(known) = pair.into_iter().flatten().find(is_same) {
            return Ok(known);
        }
        balas_vm::shortage::before_using(balas_regexp::room_to_compile(source.bytes()))?;
        let pattern = Self::build(source, options).map_err(|error| source::syntax_error(&error, source, options))?;
        CACHE.with(|cache| cache[place] = [Some(pattern), pair[0]]);
        Ok(pattern)
    }

    fn build(source: RString, asked: u32) -> Result<Gc<Self>, balas_regexp::Error> {
        let encoding = reading_encoding(source, asked)?;
        if encoding.is_dummy() {
            return Err("can't make regexp with dummy encoding".into());
        }
        let ready = preprocess(source.bytes(), encoding, syntax_options(asked))?;
        let (encoding, options) = match ready.fixed_encoding {
            Some(fixed) if fixed != encoding && asked & (FIXED_ENCODING | NO_ENCODING) != 0 => {
                return Err("incompatible character encoding".into());
            }
            Some(fixed) => (fixed, asked | FIXED_ENCODING),
            None if asked & FIXED_ENCODING != 0 => (encoding, asked),
            None => (Encoding::US_ASCII, asked),
        };
        let (regex, warnings) = Regex::new(&ready.pattern, encoding, syntax_options(asked))?;
        balas_gc::note_external(source.len() * BYTES_PER_SOURCE_BYTE);
        let (request, source) = ((source.encoding(), asked), RString::interned(source.bytes(), encoding));
        Ok(Gc::new(Self { regex: Box::new(regex), source, options, request, warnings, recompiled: Field::default() }))
    }

    pub fn encoding(&self) -> Encoding {
        self.regex.encoding()
    }

    pub fn is_fixed(&self) -> bool {
        self.options & FIXED_ENCODING != 0
    }

    /// The form of `pattern` that can search `subject`.
    #[inline]
    pub fn for_subject(vm: &mut Vm, pattern: Gc<Self>, subject: RString) -> Result<Gc<Self>> {
        if subject.is_ascii_only() && pattern.encoding().is_ascii_compatible() {
            return Ok(pattern);
        }
        Self::for_encoded_subject(vm, pattern, subject)
    }

    fn for_encoded_subject(vm: &mut Vm, pattern: Gc<Self>, subject: RString) -> Result<Gc<Self>> {
        let encoding = subject.encoding();
        super::search::check_not_broken(subject)?;
        if encoding == pattern.encoding() {
            return Ok(pattern);
        }
        if pattern.is_fixed() || !encoding.is_ascii_compatible() {
            let (own, other) = (shown(pattern.encoding()), shown(encoding));
            raise!(EncodingCompatibilityError, "incompatible encoding regexp match ({own} regexp with {other} string)");
        }
        if pattern.options & NO_ENCODING != 0 && encoding != Encoding::BINARY {
            vm.warn(&format!("historical binary regexp match /.../n against {} string", encoding.name()))?;
            // The warning ran Ruby code.
            super::search::check_not_broken(subject)?;
        }
        if let Some(recompiled) = pattern.recompiled.get().filter(|known| known.encoding() == encoding) {
            return Ok(recompiled);
        }
        let source = RString::new(pattern.source.bytes(), encoding);
        if let Err(error) = preprocess(source.bytes(), encoding, syntax_options(pattern.options)) {
            raise!(ArgumentError, "regexp preprocess failed: {}", String::from_utf8_lossy(&error.message));
        }
        let recompiled = Self::cached(source, pattern.options & !NO_ENCODING | FIXED_ENCODING)?;
        pattern.recompiled.set(Some(recompiled));
        Ok(recompiled)
    }
}
