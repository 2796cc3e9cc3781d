//! `$LOAD_PATH`, and the absolute folders that it stands for.

use std::cell::{Cell, RefCell};
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;

use balas_vm::heap::{Map, new_map};
use balas_vm::prelude::*;

use crate::file::expand::{expand, resolve};
use crate::file::{FilePath, system_string};
use crate::io::globals::define_stored;

/// An absolute path.
pub type Folder = Rc<[u8]>;

static LOAD_PATH: Root<Option<RArray>> = Root::new(None);
static IS_INITIALIZED: Locked<Cell<bool>> = Locked::new(Cell::new(false));

/// The real paths of absolute folders that have been seen to exist.
static RESOLVED: Locked<RefCell<Map<Vec<u8>, Folder>>> = Locked::new(RefCell::new(new_map()));

pub fn load_path() -> RArray {
    LOAD_PATH.get_or_init(RArray::new)
}

#[init]
fn define(_: &mut Vm) -> Result<()> {
    define_stored(&["$:", "$-I", "$LOAD_PATH"], load_path(), None);
    Ok(())
}

pub fn is_initialized() -> bool {
    IS_INITIALIZED.get()
}

/// Adds `first` and, once, the folders of `RUBYLIB` and those of the standard library.
pub fn initialize(vm: &mut Vm, first: &[Vec<u8>]) -> Result<()> {
    let path = load_path().modify(vm)?;
    for folder in first {
        let given = system_string(folder);
        // As in the reference, this spelling stays relative to whatever the current directory is.
        let is_relative = folder.starts_with(b"./");
        path.push(if is_relative { given } else { expand(vm, FilePath::new(given)?, Value::NIL, true)? })?;
    }
    if IS_INITIALIZED.replace(true) {
        return Ok(());
    }
    for folder in std::env::var_os("RUBYLIB").iter().flat_map(std::env::split_paths) {
        if !folder.as_os_str().is_empty() {
            path.push(system_string(folder.as_os_str().as_bytes()))?;
        }
    }
    for folder in super::prefix::library_folders() {
        let folder = system_string(folder.as_os_str().as_bytes());
        // RubyGems inserts its folders before the first that has this.
        folder.set_ivar(vm, id!("@gem_prelude_index"), folder)?;
        path.push(folder.freeze())?;
    }
    Ok(())
}

fn folder_of(vm: &mut Vm, entry: Value) -> Result<Folder> {
    let known = |path: RString| RESOLVED.borrow().get(path.bytes()).cloned();
    if let Some(folder) = entry.cast().and_then(known) {
        return Ok(folder);
    }
    let path = entry.to::<FilePath>(vm)?;
    let expanded = expand(vm, path, Value::NIL, true)?;
    let Ok(real) = resolve(expanded.bytes()).map(Rc::<[u8]>::from) else { return Ok(expanded.bytes().into()) };
    if path.bytes().starts_with(b"/") {
        RESOLVED.borrow_mut().insert(path.bytes().to_vec(), real.clone());
    }
    Ok(real)
}

/// The folders to search, in order.
pub fn folders(vm: &mut Vm) -> Result<Vec<Folder>> {
    load_path().iter().map(|entry| folder_of(vm, entry)).collect()
}
