//! The standard library's extensions that Balas stands in for, because their binaries read CRuby's private layouts.

use balas_vm::prelude::*;

type Loader = fn(&mut Vm) -> Result<()>;

/// Each by its name within the standard library's folder of extensions.
const SUPPLIED: [(&str, Loader); 3] = [
    ("coverage.so", crate::supplied::load_coverage),
    ("objspace.so", crate::objspace::load),
    ("ripper.so", crate::supplied::load_ripper),
];

pub fn find(name: &[u8]) -> Option<Loader> {
    SUPPLIED.iter().find(|(supplied, _)| supplied.as_bytes() == name).map(|(_, load)| *load)
}

/// Loads an extension that has no file, because CRuby links it in. `None` for any other name.
pub fn require_linked(vm: &mut Vm, name: &[u8]) -> Option<Result<bool>> {
    matches!(name, b"prism/prism" | b"prism/prism.so").then(|| {
        crate::supplied::load_prism(vm)?;
        super::features::provide(vm, RString::ascii("prism/prism.so").frozen_copy(), None).map(|()| true)
    })
}
