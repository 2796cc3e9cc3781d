//! `Dir.glob`. One walk serves a whole pattern: each directory is read at most once, for every position in the pattern
//! that can have been reached there.

use std::os::unix::ffi::OsStringExt;

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use super::Directory;
use crate::file::braces::Braces;
use crate::file::pattern::{CASE_FOLD, DOT_MATCH, Matcher};
use crate::file::{FilePath, os_path};
use crate::io::sys;

enum Step {
    /// A name to append without listing the directory.
    Plain(Vec<u8>),
    /// A name to look for in the directory's listing.
    Pattern(Braces),
    /// `**/`.
    Descend,
    /// The end of a pattern that matches any file.
    Accept,
    /// The end of a pattern that ends in a slash.
    AcceptDirectory,
}

struct Walk {
    matcher: Matcher,
    is_sorted: bool,
    /// Empty, or a folder and a slash. It is left out of the results.
    base: Vec<u8>,
    steps: Vec<Step>,
    found: RArray,
}

/// A file that a walk has come to.
struct Place {
    path: Vec<u8>,
    /// Whether a slash must come between the path and a name within it.
    needs_slash: bool,
    /// Whether a listing showed it as a folder. `None` if it comes from the pattern, and so may not exist.
    is_listed_folder: Option<bool>,
    /// Only the first listing of a walk may give `.`.
    includes_dot: bool,
}

fn is_balanced(pattern: &[u8]) -> bool {
    memchr::memchr_iter(b'{', pattern).count() == memchr::memchr_iter(b'}', pattern).count()
}

impl Walk {
    fn step(&self, component: &[u8]) -> Step {
        let (mut rest, mut name) = (component, Vec::new());
        while let Some(first) = rest.first() {
            if b"*?[{".contains(first) {
                return Step::Pattern(Braces::parse(self.matcher, component));
            }
            name.extend(self.matcher.next_literal(&mut rest).unwrap_or_default());
        }
        Step::Plain(name)
    }

    /// Matches a pattern with no braces left to expand, from `folder` if one has been matched already.
    fn search(&mut self, vm: &mut Vm, folder: &[u8], pattern: &[u8]) -> Result<()> {
        let root = pattern.iter().take_while(|byte| **byte == b'/').count();
        let components = self.matcher.components(&pattern[root..]);
        self.steps.clear();
        for (index, component) in components.iter().enumerate() {
            let (is_last, is_descending) =
                (index + 1 == components.len(), matches!(self.steps.last(), Some(Step::Descend)));
            match *component {
                b"" if pattern.is_empty() => {}
                b"" if is_last => self.steps.push(Step::AcceptDirectory),
                b"**" | b"" if is_descending && !is_last => {}
                b"**" if !is_last => self.steps.push(Step::Descend),
                _ => self.steps.push(self.step(component)),
            }
        }
        self.steps.push(Step::Accept);
        let base = if root > 0 && folder.is_empty() { std::mem::take(&mut self.base) } else { self.base.clone() };
        let path = [&self.base, folder, &pattern[..root]].concat();
        let start = Place { path, needs_slash: false, is_listed_folder: None, includes_dot: folder.is_empty() };
        let walked = self.visit(vm, start, &[0]);
        self.base = base;
        walked
    }

    /// Braces give separate walks, in their order, from each folder that the pattern before them matches. Below `**/`
    /// one walk tries every choice.
    fn add(&mut self, vm: &mut Vm, pattern: &[u8]) -> Result<()> {
        let before_braces = &pattern[..memchr::memchr(b'{', pattern).unwrap_or(0)];
        let (leading, rest) = pattern.split_at(memchr::memrchr(b'/', before_braces).map_or(0, |slash| slash + 1));
        if !leading.iter().any(|byte| b"*?[".contains(byte)) || memchr::memmem::find(leading, b"**/").is_some() {
            return self.add_from(vm, b"", pattern);
        }
        let found = std::mem::take(&mut self.found);
        self.search(vm, b"", leading)?;
        let folders = std::mem::replace(&mut self.found, found);
        let base = if leading.starts_with(b"/") { std::mem::take(&mut self.base) } else { self.base.clone() };
        let added = folders
            .iter()
            .filter_map(Value::cast::<RString>)
            .try_for_each(|folder| self.add_from(vm, folder.bytes(), rest));
        self.base = base;
        added
    }

    fn add_from(&mut self, vm: &mut Vm, folder: &[u8], pattern: &[u8]) -> Result<()> {
        let matcher = self.matcher;
        let is_local = |at: &usize| {
            is_balanced(&pattern[..*at]) && matcher.components(&pattern[*at..]).into_iter().all(is_balanced)
        };
        let (head, tail) =
            pattern.split_at(memchr::memmem::find(pattern, b"**/").filter(is_local).unwrap_or(pattern.len()));
        let search = |vm: &mut Vm, head: &[u8]| self.search(vm, folder, &[head, tail].concat()).map(|()| false);
        Braces::parse(matcher, head).any(vm, search).map(drop)
    }

    fn accept(&self, path: &[u8]) -> Result<()> {
        self.found.builder().push(crate::file::path::string_in(&path[self.base.len()..], self.matcher.encoding))
    }

    /// Each name in a folder, and whether it is itself a folder and no link.
    fn entries(&self, vm: &mut Vm, folder: &[u8], includes_dot: bool) -> Result<Vec<(Vec<u8>, bool)>> {
        let folder = if folder.is_empty() { b"." } else { folder };
        let listing = match sys::with_room(|| os_path(folder).read_dir()).map_err(|error| sys::errno_of(&error)) {
            Ok(listing) => listing,
            // An empty answer would hide files that are there.
            Err(errno @ (libc::EMFILE | libc::ENFILE | libc::ENOMEM | libc::EIO)) => {
                return Err(balas_vm::error::errno_error(vm, errno, folder));
            }
            Err(_) => return Ok(Vec::new()),
        };
        let describe = |entry: std::fs::DirEntry| {
            (entry.file_name().into_vec(), entry.file_type().is_ok_and(|kind| kind.is_dir()))
        };
        let mut entries: Vec<_> =
            includes_dot.then(|| (b".".to_vec(), true)).into_iter().chain(listing.flatten().map(describe)).collect();
        if self.is_sorted {
            entries.sort_unstable();
        }
        Ok(entries)
    }

    /// Goes on from `place`, which the steps before each of `positions` match.
    fn visit(&self, vm: &mut Vm, place: Place, positions: &[usize]) -> Result<()> {
        vm.poll()?;
        let Place { path, needs_slash, is_listed_folder, includes_dot } = place;
        let is_descending = |at: usize| matches!(self.steps[at], Step::Descend);
        let next = || positions.iter().map(|&at| at + usize::from(is_descending(at)));
        let folder = [&path[..], if needs_slash { b"/" } else { b"" }].concat();
        if !path.is_empty() {
            if next().any(|at| matches!(self.steps[at], Step::Accept))
                && (is_listed_folder.is_some() || os_path(&path).symlink_metadata().is_ok())
            {
                self.accept(&path)?;
            }
            if next().any(|at| matches!(self.steps[at], Step::AcceptDirectory))
                && (is_listed_folder == Some(true) || os_path(&path).is_dir())
            {
                self.accept(&if folder == self.base { [&folder[..], b"/"].concat() } else { folder.clone() })?;
            }
        }
        // The system finds nothing in there, and this bounds the recursion.
        if folder.len() >= libc::PATH_MAX as usize {
            return Ok(());
        }
        let inside = |name: &[u8], is_listed_folder, includes_dot| Place {
            path: [&folder[..], name].concat(),
            needs_slash: true,
            is_listed_folder,
            includes_dot,
        };
        if !positions.iter().any(|&at| matches!(self.steps[at], Step::Descend | Step::Pattern(_))) {
            for &at in positions {
                if let Step::Plain(name) = &self.steps[at] {
                    self.visit(vm, inside(name, None, includes_dot), &[at + 1])?;
                }
            }
            return Ok(());
        }
        let matches_dots = self.matcher.flags & DOT_MATCH != 0;
        let includes_dot = includes_dot && (matches_dots || !positions.iter().any(|at| is_descending(*at)));
        for (name, is_folder) in self.entries(vm, &folder, includes_dot)? {
            let is_entered = is_folder && name != b"." && (name[0] != b'.' || matches_dots);
            let mut reached: Vec<_> = positions.iter().copied().filter(|at| is_entered && is_descending(*at)).collect();
            for at in next() {
                reached.extend(self.matches(vm, at, &name)?.then_some(at + 1));
            }
            reached.sort_unstable();
            reached.dedup();
            if !reached.is_empty() {
                self.visit(vm, inside(&name, Some(is_folder), false), &reached)?;
            }
        }
        Ok(())
    }

    fn matches(&self, vm: &mut Vm, position: usize, name: &[u8]) -> Result<bool> {
        match &self.steps[position] {
            Step::Plain(wanted) => Ok(wanted == name),
            Step::Pattern(choices) => choices.any(vm, |_, choice| Ok(self.matcher.matches_name(choice, name))),
            _ => Ok(false),
        }
    }
}

fn base_folder(vm: &mut Vm, base: Value) -> Result<Vec<u8>> {
    // An open Dir may have no path, or one that leads elsewhere by now.
    if let Some(directory) = base.cast::<Data<Directory>>() {
        return Ok(format!("/proc/self/fd/{}/", super::fileno(directory)?).into_bytes());
    }
    Ok(match base.to::<Nilable<FilePath>>(vm)?.0.map_or(&[][..], FilePath::bytes) {
        [] => Vec::new(),
        folder => [folder, b"/"].concat(),
    })
}

fn find_all(vm: &mut Vm, patterns: Value, flags: i32, base: Option<Value>, sort: Option<Value>) -> Result<RArray> {
    let is_sorted = match sort.unwrap_or(Value::TRUE) {
        sort @ (Value::TRUE | Value::FALSE) => sort.is_truthy(),
        other => raise!(ArgumentError, "expected true or false as sort: {}", vm.inspect(other)?),
    };
    let (base, matcher) =
        (base_folder(vm, base.unwrap_or_default())?, Matcher { flags: flags & !CASE_FOLD, encoding: Encoding::BINARY });
    let mut walk = Walk { matcher, is_sorted, base, steps: Vec::new(), found: RArray::new() };
    if patterns.cast::<RString>().is_some_and(|text| text.encoding().is_ascii_compatible() && text.bytes().contains(&0))
    {
        raise!(ArgumentError, "nul-separated glob pattern is deprecated");
    }
    for pattern in patterns.try_array(vm)?.unwrap_or_else(|| RArray::from_slice(&[patterns])).iter() {
        let pattern: FilePath = pattern.to(vm)?;
        let encoding = pattern.string().encoding();
        walk.matcher.encoding =
            if encoding == Encoding::US_ASCII { crate::encoding::default_external() } else { encoding };
        walk.add(vm, pattern.bytes())?;
    }
    Ok(walk.found)
}

#[method(Dir, singleton, counts_required)]
pub fn glob(
    vm: &mut Vm,
    _: Value,
    patterns: Value,
    flags: Option<Value>,
    keywords: Keywords,
    block: Block,
) -> Result<Option<RArray>> {
    let [named_flags, base, sort] = keywords.only(vm, [id!("flags"), id!("base"), id!("sort")])?;
    let flags = named_flags.or(flags).map_or(Ok(0), |flags| flags.to(vm))?;
    let found = find_all(vm, patterns, flags, base, sort)?;
    match block.proc() {
        Some(block) => found.iter().try_for_each(|path| block.call(vm, &[path]).map(drop)).map(|()| None),
        None => Ok(Some(found)),
    }
}

#[method(Dir, "[]", singleton)]
fn glob_each(vm: &mut Vm, _: Value, patterns: &[Value], keywords: Keywords) -> Result<RArray> {
    let [base, sort] = keywords.only(vm, [id!("base"), id!("sort")])?;
    find_all(vm, if let [only] = patterns { *only } else { RArray::from_slice(patterns).value() }, 0, base, sort)
}
