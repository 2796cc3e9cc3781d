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
    let header = finish(&String::from_utf8(generated)?);

    let path = root.join(HEADER);
    match std::env::args().nth(1).as_deref() {
        None => fs::write(path, header)?,
        Some("--check") => ensure!(fs::read_to_string(path)? == header, "{HEADER} is stale: run `cargo xtask headers`"),
        Some(option) => bail!("unknown option {option}"),
    }
    Ok(())
}

/// Spells in C what cbindgen cannot: the generic pointer types of capi/pointers.rs, and the parameter that marks a
/// variadic export.
fn finish(generated: &str) -> String {
    let mut header = generated.replace("Ellipsis rest", "...").replace("... *", "va_list ").replace("\n\n", "\n");
    for (generic, qualifier) in [("Chars<", "const "), ("Items<", "const "), ("Out<", "")] {
        while let Some(start) = header.find(generic) {
            let end = start + header[start..].find('>').expect("cbindgen closes what it opens");
            let pointer = format!("{qualifier}{} *", &header[start + generic.len()..end]);
            header.replace_range(start..=end, &pointer);
        }
    }
    // `extern` marks what capi/ itself imports from libc.
    let lines = header.split_inclusive('\n').filter(|line| !line.starts_with("extern "));
    lines.map(|line| if line.contains("/*") { line.to_owned() } else { line.replace("* ", "*") }).collect()
}
