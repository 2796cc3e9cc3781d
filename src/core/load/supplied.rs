//! The standard library's extensions that Balas stands in for, because their binaries read CRuby's private layouts.

use balas_vm::prelude::*;

type Loader = fn(&mut Vm) -> Result<()>;

/// Each by its name within the standard library's folder of extensions.
const SUPPLIED: [(&str, Loader); 1] = [("objspace.so", crate::objspace::load)];

pub fn find(name: &[u8]) -> Option<Loader> {
    SUPPLIED.iter().find(|(supplied, _)| supplied.as_bytes() == name).map(|(_, load)| *load)
}
