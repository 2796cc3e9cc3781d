//! The text operations behind `builtins/pathname.rb`.

use balas_vm::prelude::*;

use super::path::{last_component, parent, without_trailing_slashes};

/// The standard library and Marshal know a Pathname's text as `@path`.
#[primitive]
fn pathname_text(pathname: Value) -> Value {
    pathname.ivar(id!("@path"))
}

#[primitive]
fn set_pathname_text(vm: &mut Vm, pathname: Value, text: RString) -> Result<()> {
    pathname.set_ivar(vm, id!("@path"), text)
}

fn components(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|byte| *byte == b'/').filter(|name| !name.is_empty())
}

/// What precedes the last name, with its slashes, and that name.
fn split_last(path: &[u8]) -> Option<(&[u8], &[u8])> {
    let (path, name) = (without_trailing_slashes(path), last_component(path));
    (!path.is_empty()).then(|| (&path[..path.len() - name.len()], name))
}

#[primitive]
fn path_components(path: RString) -> RArray {
    components(path.bytes()).map(|name| RString::new(name, path.encoding())).collect()
}

/// The folders that lead to a path, innermost first.
#[primitive]
fn path_ancestors(path: RString) -> RArray {
    let outer = |path: &&'static [u8]| split_last(path).map(|(folder, _)| folder).filter(|folder| !folder.is_empty());
    let shown = |folder| {
        RString::new(
            Some(without_trailing_slashes(folder)).filter(|it| !it.is_empty()).unwrap_or(b"/"),
            path.encoding(),
        )
    };
    std::iter::successors(outer(&path.bytes()), outer).map(shown).collect()
}

/// Drops needless dots and slashes. With `keeps_links`, only those that no symbolic link could give a meaning.
#[primitive]
fn clean_path(path: RString, keeps_links: bool) -> RString {
    let (bytes, mut names) = (path.bytes(), Vec::<&[u8]>::new());
    let is_absolute = bytes.starts_with(b"/");
    for name in components(bytes).filter(|name| *name != b".") {
        match (name, names.last()) {
            (b"..", None) if is_absolute => {}
            (b"..", Some(&last)) if !keeps_links && last != b".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    if keeps_links && names.last().is_some_and(|last| *last != b"..") {
        names.extend(if last_component(bytes) == b"." {
            Some(&b"."[..])
        } else {
            bytes.ends_with(b"/").then_some(&b""[..])
        });
    }
    let start: &[u8] = if is_absolute {
        b"/"
    } else if names.is_empty() {
        b"."
    } else {
        b""
    };
    RString::new(&[start, &names.join(&b'/')].concat(), path.encoding())
}

/// `second` as seen from `first`. Only its leading dots are resolved.
#[primitive]
fn add_paths(first: RString, second: RString) -> Result<RString> {
    let (mut base, mut rest) = (first.bytes(), second.bytes());
    if rest.starts_with(b"/") {
        return Ok(second);
    }
    let skip = |rest: &mut &[u8], name: &[u8]| {
        let is_next = components(rest).next() == Some(name);
        if is_next {
            *rest = &rest[name.len()..];
            *rest = &rest[rest.iter().take_while(|byte| **byte == b'/').count()..];
        }
        is_next
    };
    loop {
        while skip(&mut rest, b".") {}
        match split_last(base) {
            Some((folder, name)) if name == b"." || (name != b".." && skip(&mut rest, b"..")) => base = folder,
            None if !base.is_empty() && skip(&mut rest, b"..") => {}
            _ => break,
        }
    }
    let joined = match (without_trailing_slashes(base), rest) {
        ([], []) if base.is_empty() => parent(base).to_vec(),
        ([], _) => [base, rest].concat(),
        (base, []) => base.to_vec(),
        (base, _) => [base, rest].join(&b'/'),
    };
    Ok(RString::new(&joined, first.check_encoding(second)?))
}
