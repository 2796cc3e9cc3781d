//! Compiled patterns: those of Regexps, which the collector owns, and those that C makes and frees.

use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use balas_core::regexp::Pattern;
use balas_core::thread;
use balas_regexp::{Name, Options, Regex, Search, UNSET, Warning, preprocess};

use super::errors::{
    CONFLICTING_OPTIONS, ErrorDetails, INVALID_ARGUMENT, NO_ENCODING, NO_MEMORY, Refusal, UNDEFINED_NAME,
};
use super::oniguruma::Oniguruma;
use super::region::ReadOnlyRegion;
use super::settings::{self, USUAL_FOLDING, WARNS, WARNS_VERBOSELY, onig_get_default_case_fold_flag};
use super::syntax::{self, CAPTURE_OPTIONS, EXTENDED, IGNORE_CASE, MULTILINE, NEGATE_SINGLE_LINE, SINGLE_LINE, Syntax};
use crate::prelude::*;

/// The size of `regex_t`.
const C_SIZE: usize = 456;
/// No object has these flags.
const OWNED_BY_C: u64 = u64::MAX;
const RUBY_OPTIONS: c_uint = IGNORE_CASE | EXTENDED | MULTILINE;

/// How a pattern is to be read.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub options: c_uint,
    /// Only to hand back: in libruby it does not change what matches.
    pub folding: c_uint,
    pub encoding: Encoding,
}

/// What we keep in a `regex_t` of C's.
#[repr(C)]
struct Owned {
    mark: u64,
    request: Request,
    /// Only to hand back, as C gave them.
    given: (CEncoding, *const Syntax),
    compiled: Option<Box<Compiled>>,
}

const _: () = assert!(size_of::<Owned>() <= C_SIZE);

struct Compiled {
    source: Box<[u8]>,
    syntax: Syntax,
    ours: Option<Regex>,
    /// Where `ours` exists, made for the first search that it cannot run.
    theirs: OnceLock<Result<Oniguruma, Refusal>>,
}

impl Compiled {
    fn new(source: &[u8], request: &Request, syntax: Syntax) -> Result<(Self, Vec<Warning>), Refusal> {
        let Request { options, encoding, .. } = *request;
        let compiled = Self { source: source.into(), syntax, ours: None, theirs: OnceLock::new() };
        let is_plain = options & !RUBY_OPTIONS == syntax::RUBY.options;
        if syntax != syntax::RUBY || !is_plain || !settings::has_usual_limits() {
            compiled.theirs(request)?;
            return Ok((compiled, Vec::new()));
        }
        let has = |option| options & option != 0;
        let options = Options { ignore_case: has(IGNORE_CASE), extended: has(EXTENDED), multiline: has(MULTILINE) };
        let (ours, warnings) = preprocess(source, encoding, options)
            .and_then(|ready| Regex::new(&ready.pattern, encoding, options))
            .map_err(|error| Refusal::from_message(&error.message, source))?;
        Ok((Self { ours: Some(ours), ..compiled }, warnings))
    }

    fn theirs(&self, request: &Request) -> Result<&Oniguruma, Refusal> {
        self.theirs.get_or_init(|| Oniguruma::new(&self.source, request, &self.syntax)).as_ref().map_err(Refusal::clone)
    }
}

/// `regex_t *`, whose fields C does not read. A Regexp's is valid while the Regexp is, or while it is on a stack.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct CRegex(NonNull<u64>);

pub type ReadOnlyRegex = CRegex;
/// A `regex_t *` that may be null, and whose memory need not hold a pattern yet.
pub type RegexPlace = Option<CRegex>;

impl From<Gc<Pattern>> for CRegex {
    fn from(pattern: Gc<Pattern>) -> Self {
        Self(NonNull::new(pattern.value().bits() as *mut u64).expect("an object has an address"))
    }
}

impl CRegex {
    #[inline]
    fn owned<'a>(self) -> Option<&'a Owned> {
        // SAFETY: C passed a pattern, and its first word says which kind.
        unsafe { (self.0.read() == OWNED_BY_C).then(|| self.0.cast().as_ref()) }
    }

    #[inline]
    pub(crate) fn of_regexp<'a>(self) -> Option<&'a Pattern> {
        // SAFETY: any other pattern is the address of a live object.
        let object = self.owned().is_none().then(|| unsafe { Value::from_bits(self.0.as_ptr() as u64) })?;
        object.cast::<Gc<Pattern>>().map(Gc::payload)
    }

    fn compiled<'a>(self) -> Option<&'a Compiled> {
        self.owned()?.compiled.as_deref()
    }

    #[inline]
    pub(super) fn ours<'a>(self) -> Option<&'a Regex> {
        self.of_regexp().map(|pattern| &*pattern.regex).or_else(|| self.compiled()?.ours.as_ref())
    }

    fn theirs<'a>(self) -> Option<&'a Oniguruma> {
        self.compiled()?.theirs.get()?.as_ref().ok()
    }

    pub(super) fn request(self) -> Request {
        self.owned().map(|owned| owned.request).unwrap_or_else(|| Request {
            options: self.of_regexp().map_or(0, |pattern| pattern.options) & RUBY_OPTIONS | syntax::RUBY.options,
            folding: USUAL_FOLDING,
            encoding: self.ours().map_or(Encoding::BINARY, Regex::encoding),
        })
    }

    fn source<'a>(self) -> Option<(&'a [u8], Syntax)> {
        let of_regexp = self.of_regexp().map(|pattern| (pattern.source.bytes(), syntax::RUBY));
        of_regexp.or_else(|| self.compiled().map(|compiled| (&*compiled.source, compiled.syntax)))
    }

    fn names<'a>(self) -> &'a [Name] {
        self.ours().map(Regex::names).or_else(|| Some(&self.theirs()?.names)).unwrap_or_default()
    }

    fn groups_named<'a>(self, name: &[u8]) -> &'a [u32] {
        self.names().iter().find(|entry| *entry.name == *name).map_or(&[], |entry| &entry.groups)
    }

    #[cold]
    pub(super) fn search_with_oniguruma(
        self,
        search: Search,
        options: c_uint,
    ) -> Result<Option<(usize, Vec<usize>)>, c_int> {
        let (request, (source, syntax)) = (self.request(), self.source().ok_or(INVALID_ARGUMENT)?);
        match self.compiled() {
            Some(compiled) => compiled.theirs(&request).map(|theirs| theirs.search(search, options)),
            None => Oniguruma::new(source, &request, &syntax).map(|theirs| theirs.search(search, options)),
        }
        .map_err(|refusal| refusal.code)?
    }

    /// Makes C's memory a pattern, without looking at what it held.
    fn write(self, request: Request, given: (CEncoding, *const Syntax), compiled: Option<Compiled>) {
        // SAFETY: C vouches for a `regex_t` that nothing else is using, and an `Owned` fits one.
        unsafe { self.0.cast().write(Owned { mark: OWNED_BY_C, request, given, compiled: compiled.map(Box::new) }) }
    }

    /// From `malloc`, which C may count on.
    fn allocate() -> RegexPlace {
        // SAFETY: it only allocates.
        NonNull::new(unsafe { libc::calloc(1, C_SIZE) }.cast()).map(Self)
    }
}

pub extern "C" fn onig_reg_init(
    regex: RegexPlace,
    asked: c_uint,
    folding: c_uint,
    encoding: OptionalEncoding,
    syntax: &Syntax,
) -> c_int {
    let Some(regex) = regex else { return INVALID_ARGUMENT };
    let cleared = if asked & NEGATE_SINGLE_LINE != 0 { SINGLE_LINE } else { 0 };
    let request = Request { options: (asked | syntax.options) & !cleared, folding, encoding: encoding.or_binary() };
    regex.write(request, (encoding.record().unwrap_or(Encoding::BINARY.into()), syntax), None);
    match encoding.get() {
        None => NO_ENCODING,
        Some(_) if asked & CAPTURE_OPTIONS == CAPTURE_OPTIONS => CONFLICTING_OPTIONS,
        Some(_) => 0,
    }
}

pub extern "C" fn onig_new_without_alloc(
    regex: RegexPlace,
    source: Chars<u8>,
    end: Chars<u8>,
    options: c_uint,
    encoding: OptionalEncoding,
    syntax: &Syntax,
    details: Out<ErrorDetails>,
) -> c_int {
    let status = onig_reg_init(regex, options, onig_get_default_case_fold_flag(), encoding, syntax);
    let (0, Some(regex)) = (status, regex) else { return status };
    match Compiled::new(source.until(end), &regex.request(), *syntax) {
        Ok((compiled, warnings)) => {
            regex.write(regex.request(), (onig_get_encoding(regex), syntax), Some(compiled));
            if WARNS.load(Relaxed) && thread::has_lock() {
                from_c(|vm| warnings.into_iter().try_for_each(|warning| warn(vm, &warning, source.until(end))));
            }
            0
        }
        Err(Refusal { code, quoted }) => {
            details.set(ErrorDetails { encoding, start: source.skip(quoted.start), end: source.skip(quoted.end) });
            code
        }
    }
}

fn warn(vm: &mut Vm, warning: &Warning, source: &[u8]) -> Result<()> {
    let message = format!("{}: /{}/", warning.message, String::from_utf8_lossy(source));
    match warning.verbose_only {
        false => vm.warn(&message),
        true if WARNS_VERBOSELY.load(Relaxed) => vm.warn_verbose(&message),
        true => Ok(()),
    }
}

pub extern "C" fn onig_new(
    made: Out<RegexPlace>,
    source: Chars<u8>,
    end: Chars<u8>,
    options: c_uint,
    encoding: OptionalEncoding,
    syntax: &Syntax,
    details: Out<ErrorDetails>,
) -> c_int {
    let regex = CRegex::allocate();
    made.set(regex);
    let status =
        regex.map_or(NO_MEMORY, |_| onig_new_without_alloc(regex, source, end, options, encoding, syntax, details));
    if status != 0 {
        onig_free(regex);
        made.set(None);
    }
    status
}

pub extern "C" fn onig_reg_copy(made: Out<RegexPlace>, original: CRegex) -> c_int {
    let compiled = original.source().map(|(source, syntax)| Compiled::new(source, &original.request(), syntax));
    let compiled = match compiled.transpose() {
        Ok(compiled) => compiled.map(|(compiled, _)| compiled),
        Err(refusal) => return refusal.code,
    };
    let Some(copy) = CRegex::allocate() else { return NO_MEMORY };
    copy.write(original.request(), (onig_get_encoding(original), onig_get_syntax(original)), compiled);
    made.set(Some(copy));
    0
}

/// A Regexp's pattern is left to the collector.
pub extern "C" fn onig_free_body(regex: RegexPlace) {
    if let Some(regex) = regex.filter(|regex| regex.owned().is_some()) {
        // SAFETY: it is an `Owned`, and C is done with it.
        unsafe { regex.0.cast::<Owned>().as_mut() }.compiled = None;
    }
}

pub extern "C" fn onig_free(regex: RegexPlace) {
    onig_free_body(regex);
    if let Some(regex) = regex.filter(|regex| regex.owned().is_some()) {
        // SAFETY: C vouches that it came from `malloc`.
        unsafe { libc::free(regex.0.as_ptr().cast()) }
    }
}

pub extern "C" fn onig_get_encoding(regex: ReadOnlyRegex) -> CEncoding {
    regex.owned().map_or_else(|| regex.request().encoding.into(), |owned| owned.given.0)
}

pub extern "C" fn onig_get_syntax(regex: ReadOnlyRegex) -> *const Syntax {
    regex.owned().map_or_else(settings::ruby_syntax, |owned| owned.given.1)
}

pub extern "C" fn onig_get_options(regex: ReadOnlyRegex) -> c_uint {
    regex.request().options
}

pub extern "C" fn onig_get_case_fold_flag(regex: ReadOnlyRegex) -> c_uint {
    regex.request().folding
}

pub extern "C" fn onig_name_to_group_numbers(
    regex: CRegex,
    name: Chars<u8>,
    end: Chars<u8>,
    numbers: Out<*mut c_int>,
) -> c_int {
    let groups = regex.groups_named(name.until(end));
    numbers.set(groups.as_ptr().cast_mut().cast());
    if groups.is_empty() { UNDEFINED_NAME } else { groups.len() as c_int }
}

/// Of several groups with the name, the last that is set in `region`.
pub extern "C" fn onig_name_to_backref_number(
    regex: CRegex,
    name: Chars<u8>,
    end: Chars<u8>,
    region: ReadOnlyRegion,
) -> c_int {
    let groups = regex.groups_named(name.until(end));
    let is_set = |group: &&u32| region.span(**group as usize).is_some_and(|[start, _]| start != UNSET);
    groups.iter().rev().find(is_set).or(groups.last()).map_or(UNDEFINED_NAME, |&group| group as c_int)
}

pub extern "C" fn onig_foreach_name(
    regex: CRegex,
    visit: extern "C" fn(*const u8, *const u8, c_int, *mut c_int, CRegex, *mut c_void) -> c_int,
    argument: *mut c_void,
) -> c_int {
    // These frames hold nothing to drop, so the callback may raise.
    let statuses = regex.names().iter().map(|entry| {
        let (name, groups) = (entry.name.as_ptr_range(), entry.groups.as_ptr().cast_mut().cast());
        visit(name.start, name.end, entry.groups.len() as c_int, groups, regex, argument)
    });
    { statuses }.find(|&status| status != 0).unwrap_or(0)
}

pub extern "C" fn onig_number_of_names(regex: ReadOnlyRegex) -> c_int {
    regex.names().len() as c_int
}

pub extern "C" fn onig_number_of_captures(regex: ReadOnlyRegex) -> c_int {
    regex.ours().map(Regex::group_count).or_else(|| Some(regex.theirs()?.group_count())).unwrap_or(1) as c_int - 1
}

/// libruby is built without capture histories.
pub extern "C" fn onig_number_of_capture_histories(_regex: ReadOnlyRegex) -> c_int {
    0
}

pub extern "C" fn onig_noname_group_capture_is_active(regex: ReadOnlyRegex) -> c_int {
    const ONLY_NAMED_GROUPS: c_uint = 1 << 7;
    const NEVER: c_uint = 1 << 7;
    let behavior = regex.source().map_or(0, |(_, syntax)| syntax.behavior);
    match regex.request().options & CAPTURE_OPTIONS {
        0 => regex.names().is_empty() || behavior & ONLY_NAMED_GROUPS == 0,
        asked => asked & NEVER == 0,
    }
    .into()
}

pub extern "C" fn onig_check_linear_time(regex: CRegex) -> c_int {
    regex.ours().is_some_and(Regex::is_linear_time).into()
}
