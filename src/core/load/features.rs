//! `$LOADED_FEATURES`, with an index by file name.
//!
//! Invariant: the index describes exactly the strings of `SNAPSHOT`. Programs change the array freely, so each look-up
//! first compares it with the snapshot; strings are frozen as they are indexed.

use std::cell::RefCell;

use balas_vm::heap::{Map, new_map};
use balas_vm::prelude::*;

use super::search_path::Folder;
use crate::file::expand::resolve;
use crate::file::path::last_component;
use crate::io::globals::define_stored;

/// What the core library has built in.
const PROVIDED: [&str; 8] = [
    "enumerator.so",
    "thread.rb",
    "fiber.so",
    "rational.so",
    "complex.so",
    "pathname.so",
    "ruby2_keywords.rb",
    "set.rb",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Ruby,
    Extension,
    /// An entry with neither suffix.
    Bare,
}

impl Kind {
    /// The kind that a name's suffix shows, and the name without that.
    pub fn split(name: &[u8]) -> (Self, &[u8]) {
        match name {
            [stem @ .., b'.', b'r', b'b'] => (Self::Ruby, stem),
            [stem @ .., b'.', b's', b'o'] | [stem @ .., b'.', b'o'] => (Self::Extension, stem),
            _ => (Self::Bare, name),
        }
    }
}

struct Index {
    by_name: Map<Vec<u8>, Vec<Vec<u8>>>,
    real_paths: Map<Vec<u8>, ()>,
    /// The real path of each feature that has ever been indexed, since finding one takes many system calls.
    resolved: Map<Vec<u8>, Vec<u8>>,
}

static FEATURES: Root<Option<RArray>> = Root::new(None);
static SNAPSHOT: Root<Option<RArray>> = Root::new(None);
static INDEX: Locked<RefCell<Index>> =
    Locked::new(RefCell::new(Index { by_name: new_map(), real_paths: new_map(), resolved: new_map() }));

pub fn loaded_features() -> RArray {
    FEATURES.get_or_init(|| PROVIDED.iter().map(|name| RString::ascii(name).freeze()).collect())
}

#[init]
fn define(_: &mut Vm) -> Result<()> {
    define_stored(&["$\"", "$LOADED_FEATURES"], loaded_features(), None);
    Ok(())
}

fn refresh(vm: &mut Vm) -> Result<()> {
    let (features, snapshot) = (loaded_features(), SNAPSHOT.get_or_init(RArray::new));
    if !features.as_slice(vm).starts_with(snapshot.as_slice(vm)) {
        snapshot.builder().truncate(0);
        INDEX.borrow_mut().by_name.clear();
        INDEX.borrow_mut().real_paths.clear();
    }
    while let Some(entry) = features.get(snapshot.len()) {
        let feature = entry.to::<RString>(vm)?;
        feature.freeze();
        snapshot.builder().push(entry)?;
        let (index, path) = (&mut *INDEX.borrow_mut(), feature.bytes());
        index.by_name.entry_ref(last_component(Kind::split(path).1)).or_default().push(path.to_vec());
        if path.starts_with(b"/") {
            let real =
                index.resolved.entry_ref(path).or_insert_with(|| resolve(path).unwrap_or_else(|_| path.to_vec()));
            index.real_paths.insert(real.clone(), ());
        }
    }
    Ok(())
}

/// Whether the feature `entry` is what `stem` names: as it stands, or within one of `folders`.
pub fn is_named(entry: &[u8], stem: &[u8], folders: &[Folder]) -> bool {
    match Kind::split(entry).1.strip_suffix(stem) {
        Some([]) => true,
        Some([folder @ .., b'/']) => folders.iter().any(|known| **known == *folder),
        _ => false,
    }
}

/// The kind of a loaded feature that `name` stands for. Without a suffix it may be any, and Ruby source comes first.
pub fn find(vm: &mut Vm, name: &[u8], folders: &[Folder]) -> Result<Option<Kind>> {
    refresh(vm)?;
    let ((wanted, stem), index) = (Kind::split(name), INDEX.borrow());
    let entries = index.by_name.get(last_component(stem)).into_iter().flatten();
    let kinds = entries.filter(|entry| is_named(entry, stem, folders)).map(|entry| Kind::split(entry).0);
    Ok(kinds.filter(|kind| wanted == Kind::Bare || *kind == wanted).min_by_key(|kind| *kind as u8))
}

pub fn has_real_path(vm: &mut Vm, real_path: &[u8]) -> Result<bool> {
    refresh(vm).map(|()| INDEX.borrow().real_paths.contains_key(real_path))
}

/// Records a feature as loaded.
pub fn provide(vm: &mut Vm, feature: RString, real_path: Option<&[u8]>) -> Result<()> {
    if loaded_features().is_frozen() {
        raise!(RuntimeError, "$LOADED_FEATURES is frozen; cannot append feature");
    }
    if let Some(real_path) = real_path {
        INDEX.borrow_mut().resolved.insert(feature.bytes().to_vec(), real_path.to_vec());
    }
    loaded_features().modify(vm)?.push(RString::interned(feature.bytes(), feature.encoding()))
}
