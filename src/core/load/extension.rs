//! Loading a compiled extension.

use std::cell::RefCell;
use std::ffi::{OsStr, c_void};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use balas_vm::prelude::*;
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

/// Never closed: methods and data types point into them.
static LOADED: Locked<RefCell<Vec<(PathBuf, Library)>>> = Locked::new(RefCell::new(Vec::new()));

/// Maps the extension at `path` and runs its `Init_` function.
pub fn load(vm: &mut Vm, path: &[u8]) -> Result<()> {
    let file = Path::new(OsStr::from_bytes(path));
    let fail = |problem: String| err!(LoadError, "{problem} - {}", file.display());
    inspect(file).map_err(|problem| fail(format!("{}: {problem}", file.display())))?;
    // SAFETY: requiring an extension is trusting its code.
    let library =
        unsafe { Library::open(Some(file), RTLD_LAZY | RTLD_GLOBAL) }.map_err(|error| fail(cause_of(&error)))?;
    let initializer = [b"Init_", file.file_prefix().unwrap_or_default().as_bytes()].concat();
    let function = address_in(&library, &initializer).map_err(|error| fail(cause_of(&error)))?;
    balas_vm::c::HAS_EXTENSIONS.set(true);
    LOADED.borrow_mut().push((file.to_owned(), library));
    // SAFETY: an `Init_` function takes nothing.
    unsafe { balas_vm::c::call(vm, function.cast(), []) }.map(drop)
}

/// The address of `symbol` in the loaded extension that `feature` names, or null.
pub fn resolve_symbol(feature: &[u8], symbol: &[u8]) -> *mut c_void {
    let feature = Path::new(OsStr::from_bytes(feature)).with_extension("so");
    let loaded = LOADED.borrow();
    let mut candidates = loaded.iter().filter(|(path, _)| path.ends_with(&feature));
    candidates.find_map(|(_, library)| address_in(library, symbol).ok()).unwrap_or(std::ptr::null_mut())
}

fn address_in(library: &Library, symbol: &[u8]) -> Result<*mut c_void, libloading::Error> {
    // SAFETY: only the address is taken.
    unsafe { library.get::<*mut c_void>(symbol) }.map(|symbol| symbol.into_raw())
}

/// What `dlerror` said.
fn cause_of(error: &libloading::Error) -> String {
    std::error::Error::source(error).unwrap_or(error).to_string()
}

const PT_LOAD: u32 = 1;
const PT_DYNAMIC: u32 = 2;
const DT_NEEDED: u64 = 1;
const DT_STRTAB: u64 = 5;

/// An entry of an ELF file's program header table.
struct Segment {
    kind: u32,
    offset: u64,
    address: u64,
    size: u64,
}

/// Refuses what the loader would not: a truncated file, which it dies of, and one that needs another libruby, which it
/// would map beside us. Whatever else is wrong, the loader says so itself.
fn inspect(path: &Path) -> Result<(), String> {
    let Ok(file) = File::open(path) else { return Ok(()) };
    let word = |offset: u64| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes, offset)
            .map(|()| u64::from_le_bytes(bytes))
            .map_err(|_| "file too short".to_owned())
    };
    if !word(0)?.to_le_bytes().starts_with(b"\x7fELF\x02\x01") {
        return Ok(());
    }
    let (table, count) = (word(32)?.min(1 << 60), word(56)? & 0xffff);
    let segment = |at: u64| {
        Ok(Segment { kind: word(at)? as u32, offset: word(at + 8)?, address: word(at + 16)?, size: word(at + 32)? })
    };
    let segments = (0..count).map(|index| segment(table + 56 * index)).collect::<Result<Vec<_>, String>>()?;
    let length = file.metadata().map_err(|error| error.to_string())?.len();
    if segments.iter().any(|segment| segment.offset.saturating_add(segment.size) > length) {
        return Err("file too short".to_owned());
    }

    let Some(dynamic) = segments.iter().find(|segment| segment.kind == PT_DYNAMIC) else { return Ok(()) };
    let entry = |index: u64| Ok((word(dynamic.offset + 16 * index)?, word(dynamic.offset + 16 * index + 8)?));
    let entries = (0..dynamic.size / 16).map(entry).collect::<Result<Vec<_>, String>>()?;
    let tagged = |tag| entries.iter().filter(move |entry| entry.0 == tag).map(|entry| entry.1);
    let file_offset = |address: u64| {
        let holds =
            |segment: &&Segment| segment.kind == PT_LOAD && address.wrapping_sub(segment.address) < segment.size;
        segments.iter().find(holds).map(|segment| segment.offset + address.wrapping_sub(segment.address))
    };
    let names = tagged(DT_STRTAB).next().unwrap_or(0);
    for offset in tagged(DT_NEEDED).filter_map(|name| file_offset(names.wrapping_add(name))) {
        let mut text = [0; 64];
        let read = file.read_at(&mut text, offset).unwrap_or(0);
        let name = text[..read].split(|&byte| byte == 0).next().unwrap_or_default();
        if (name.starts_with(b"libruby.") || name.starts_with(b"libruby-")) && name != b"libruby.so.4.0" {
            return Err(format!("linked to incompatible {}", String::from_utf8_lossy(name)));
        }
    }
    Ok(())
}
