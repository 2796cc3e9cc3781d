//! Embeds `builtins/` in a release build. A debug build reads the folder at boot, so that editing it rebuilds nothing.

use std::path::Path;

fn main() -> std::io::Result<()> {
    let is_embedded = std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../builtins").canonicalize()?;
    let mut entries = String::new();
    if is_embedded {
        println!("cargo::rerun-if-changed={}", folder.display());
        for path in sources::list(&folder)? {
            let name = path.strip_prefix(&folder).unwrap_or(&path);
            entries += &format!("({name:?}, include_bytes!({path:?})),\n");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
    std::fs::write(
        Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join("builtins.rs"),
        format!("&[{entries}]"),
    )
}

#[path = "boot/sources.rs"]
mod sources;
