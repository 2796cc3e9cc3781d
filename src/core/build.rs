//! Compiles `builtins/` for a release build. A debug build does so at boot, so that editing the folder rebuilds nothing.

use std::path::Path;

fn main() -> std::io::Result<()> {
    let mut bundle = Vec::new();
    if std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../builtins").canonicalize()?;
        println!("cargo::rerun-if-changed={}", folder.display());
        bundle = balas_bytecode::Bundle::compile(&folder)?;
    }
    println!("cargo::rerun-if-changed=build.rs");
    std::fs::write(Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join("builtins.bundle"), bundle)
}
