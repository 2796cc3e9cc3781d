//! `cargo xtask headers`: writes the prototypes of capi/ to include/, or with `--check` fails if they are stale.

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use cbindgen::{Builder, Config};

const HEADER: &str = "include/ruby/balas/prototypes.h";

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let config = Config::from_file(root.join("capi/cbindgen.toml")).map_err(|message| anyhow!(message))?;
    let mut generated = Vec::new();
    Builder::new().with_config(config).with_src(root.join("capi/lib.rs")).generate()?.write(&mut generated);
    // Stable Rust cannot define a variadic function, so those exports end in a marker parameter.
    let header = String::from_utf8(generated)?.replace("Ellipsis rest", "...").replace("* ", "*").replace("\n\n", "\n");

    let path = root.join(HEADER);
    match std::env::args().nth(1).as_deref() {
        None => fs::write(path, header)?,
        Some("--check") => ensure!(fs::read_to_string(path)? == header, "{HEADER} is stale: run `cargo xtask headers`"),
        Some(option) => bail!("unknown option {option}"),
    }
    Ok(())
}
