//! Marshal, format 4.8, byte for byte as CRuby has it.
//!
//! Invariant: the writer and the reader number objects in the same order, so that a link means the same to both.
//! Where Balas keeps an object's state differently from CRuby, `fields` translates.

pub mod compat;
pub mod dump;
pub mod fields;
mod float;
pub mod load;
pub mod source;

use balas_vm::class::constant::Reach;
use balas_vm::prelude::*;

const MAJOR_VERSION: u8 = 4;
const MINOR_VERSION: u8 = 8;

/// The byte that each item starts with.
mod tag {
    pub const NIL: u8 = b'0';
    pub const TRUE: u8 = b'T';
    pub const FALSE: u8 = b'F';
    pub const FIXNUM: u8 = b'i';
    pub const BIGNUM: u8 = b'l';
    pub const FLOAT: u8 = b'f';
    pub const SYMBOL: u8 = b':';
    pub const SYMBOL_LINK: u8 = b';';
    pub const STRING: u8 = b'"';
    pub const REGEXP: u8 = b'/';
    pub const ARRAY: u8 = b'[';
    pub const HASH: u8 = b'{';
    pub const HASH_WITH_DEFAULT: u8 = b'}';
    pub const STRUCT: u8 = b'S';
    pub const OBJECT: u8 = b'o';
    pub const CLASS: u8 = b'c';
    pub const MODULE: u8 = b'm';
    pub const CLASS_OR_MODULE: u8 = b'M';
    /// What `_dump_data` returned.
    pub const DATA: u8 = b'd';
    /// What `_dump` returned.
    pub const USER_BYTES: u8 = b'u';
    /// What `marshal_dump` returned.
    pub const USER_OBJECT: u8 = b'U';
    pub const LINK: u8 = b'@';
    /// Instance variables follow the next item.
    pub const VARIABLES: u8 = b'I';
    /// A module extends the next item.
    pub const EXTENDED: u8 = b'e';
    /// The next item is of a subclass.
    pub const SUBCLASS: u8 = b'C';
}

#[init]
fn define_versions(_: &mut Vm) -> Result<()> {
    classes::Marshal.get().insert_constant(id!("MAJOR_VERSION"), MAJOR_VERSION);
    classes::Marshal.get().insert_constant(id!("MINOR_VERSION"), MINOR_VERSION);
    Ok(())
}

/// The class or module that a path such as `File::Stat` names.
pub fn module_at(vm: &mut Vm, path: RString) -> Result<RClass> {
    let (bytes, mut module, mut start) = (path.bytes(), classes::Object.get(), 0);
    if !path.encoding().is_ascii_compatible() {
        raise!(ArgumentError, "invalid class path encoding (non ASCII)");
    }
    if matches!(bytes, [] | [b'#', ..]) {
        raise!(ArgumentError, "can't retrieve anonymous class {path}");
    }
    while start < bytes.len() {
        let end = memchr::memchr(b':', &bytes[start..]).map_or(bytes.len(), |len| start + len);
        if crate::string::is_broken(path) {
            // It fails if this is the broken name.
            path.byte_slice(start, end - start)?.value().to::<Symbol>(vm)?;
        }
        let name = Symbol::find(&bytes[start..end], path.encoding()).and_then(Symbol::existing_id);
        if end < bytes.len() && !bytes[end..].starts_with(b"::") {
            raise!(ArgumentError, "undefined class/module {}", path.byte_slice(0, end)?);
        }
        start = bytes.len().min(end + 2);
        let Some((_, constant)) = name.map_or(Ok(None), |name| module.find_constant(vm, name, Reach::Own, true))?
        else {
            raise!(ArgumentError, "undefined class/module {}", path.byte_slice(0, start)?);
        };
        module = constant.value.cast().ok_or_else(|| err!(TypeError, "{path} does not refer to class/module"))?;
    }
    Ok(module)
}

fn io_needed() -> Error {
    err!(TypeError, "instance of IO needed")
}
