//! `$LOAD_PATH`.

use std::os::unix::ffi::OsStrExt;

use balas_vm::prelude::*;

use crate::file::system_string;
use crate::io::globals::define_stored;

static LOAD_PATH: Root<Option<RArray>> = Root::new(None);

pub fn load_path() -> RArray {
    LOAD_PATH.get_or_init(RArray::new)
}

#[init]
fn define(_: &mut Vm) -> Result<()> {
    define_stored(&["$:", "$-I", "$LOAD_PATH"], load_path(), None);
    Ok(())
}

/// Adds `first`, the folders of `RUBYLIB` and those of the standard library.
pub fn initialize(vm: &mut Vm, first: &[Vec<u8>]) -> Result<()> {
    let path = load_path().modify(vm)?;
    for folder in first {
        path.push(system_string(folder))?;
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
