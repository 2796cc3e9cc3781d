//! Finds the Ruby installation whose standard library Balas uses.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use balas_vm::prelude::*;

use crate::boot::identity::{LIBRARY_VERSION, PLATFORM};

fn has_standard_library(prefix: &Path) -> bool {
    prefix.join(format!("lib/ruby/{LIBRARY_VERSION}/{PLATFORM}/rbconfig.rb")).is_file()
}

/// The file that this code was loaded from: the library, or an executable that contains it.
pub fn own_file() -> Option<PathBuf> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: on success `info` is filled in, and its name lasts while this code is loaded.
    let name = unsafe {
        let is_found = libc::dladdr(own_file as *const libc::c_void, info.as_mut_ptr()) != 0;
        is_found.then(|| CStr::from_ptr(info.assume_init().dli_fname))
    };
    Path::new(OsStr::from_bytes(name?.to_bytes())).canonicalize().ok()
}

/// The prefix of a file in `bin/` or `lib/`.
fn prefix_of(file: PathBuf) -> Option<PathBuf> {
    Some(file.canonicalize().ok()?.parent()?.parent()?.to_path_buf())
}

/// The first of these that has a standard library: `BALAS_RUBY_PREFIX`, this library's prefix, the executable's, and
/// that of each `ruby` on `PATH`.
pub fn find() -> Option<&'static Path> {
    static PREFIX: OnceLock<Option<PathBuf>> = OnceLock::new();
    let search = || {
        let chosen = std::env::var_os("BALAS_RUBY_PREFIX").and_then(|prefix| Path::new(&prefix).canonicalize().ok());
        let path = std::env::var_os("PATH").unwrap_or_default();
        let own = [own_file, || std::env::current_exe().ok()].into_iter().filter_map(|file| file());
        let files = own.chain(std::env::split_paths(&path).map(|folder| folder.join("ruby")));
        chosen.into_iter().chain(files.filter_map(prefix_of)).find(|prefix| has_standard_library(prefix))
    };
    PREFIX.get_or_init(search).as_deref()
}

/// The folders of the standard library, in search order.
pub fn library_folders() -> Vec<PathBuf> {
    let Some(root) = find().map(|prefix| prefix.join("lib/ruby")) else { return Vec::new() };
    let versioned = |base: &Path| [base.join(LIBRARY_VERSION), base.join(LIBRARY_VERSION).join(PLATFORM)];
    let added = ["site_ruby", "vendor_ruby"].map(|name| root.join(name));
    added.iter().flat_map(|base| versioned(base).into_iter().chain([base.clone()])).chain(versioned(&root)).collect()
}

/// The name of a file within the standard library's folder of extensions.
pub fn name_among_extensions(real_path: &[u8]) -> Option<&[u8]> {
    let within = real_path.strip_prefix(find()?.as_os_str().as_bytes())?;
    within.strip_prefix(format!("/lib/ruby/{LIBRARY_VERSION}/{PLATFORM}/").as_bytes())
}

/// A program that runs Ruby's command line on Balas: this one, or in an embedding program the `balas` by the library.
fn interpreter() -> Option<PathBuf> {
    let (running, library) =
        (std::env::current_exe().ok()?, own_file().filter(|file| file.to_string_lossy().contains(".so")));
    let Some(library) =
        library.filter(|_| !running.file_name().is_some_and(|name| name.as_bytes().starts_with(b"ruby")))
    else {
        return Some(running);
    };
    ["balas", "../bin/balas"].iter().find_map(|name| library.with_file_name(name).canonicalize().ok())
}

/// Our library, where the prefix has another's, and if a Makefile can name it without quoting.
fn library_to_link() -> Option<String> {
    let own = own_file().filter(|_| find().is_some_and(|prefix| !prefix.join("lib/libbalas.so").exists()))?;
    let library =
        ["libbalas.so", "../lib/libbalas.so"].iter().find_map(|name| own.with_file_name(name).canonicalize().ok())?;
    let is_plain = |path: &String| path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._+-@".contains(&byte));
    library.into_os_string().into_string().ok().filter(is_plain)
}

/// Makes `RbConfig.ruby`, and the tools that put the same path together themselves, start Balas. Has mkmf link against
/// our library, so that `have_func` finds what we export.
pub fn point_configuration_at_balas(vm: &mut Vm) -> Result<()> {
    let module: RClass = classes::Object.get().constant(vm, id!("RbConfig"))?.to(vm)?;
    let (program, library) = (interpreter(), library_to_link());
    for table in [id!("CONFIG"), id!("MAKEFILE_CONFIG")] {
        let table: RHash = module.constant(vm, table)?.to(vm)?;
        if let Some(program) = &program {
            let (folder, name) = (program.parent().map(Path::as_os_str), program.file_name());
            for (key, value) in [("bindir", folder), ("ruby_install_name", name), ("RUBY_INSTALL_NAME", name)] {
                table.insert(
                    vm,
                    key.into(),
                    crate::file::system_string(value.unwrap_or_default().as_bytes()).value(),
                )?;
            }
        }
        let Some(library) = &library else { continue };
        // The prefix's compiler may have an older libc than the one that the library was built with.
        let ours = format!("-Wl,--allow-shlib-undefined {library}");
        for key in ["LIBRUBYARG", "LIBRUBYARG_SHARED"] {
            let Some(flags) = table.get(vm, key.into())?.and_then(Value::cast::<RString>) else { continue };
            let flags = flags.to_string();
            let words =
                flags.split(' ').map(|word| if ["-lruby", "-l$(RUBY_SO_NAME)"].contains(&word) { &ours } else { word });
            table.insert(vm, key.into(), RString::utf8(words.collect::<Vec<_>>().join(" ")).value())?;
        }
    }
    Ok(())
}
