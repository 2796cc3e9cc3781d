//! `cargo xtask headers`: writes the prototypes of capi/ to include/, or with `--check` fails if they are stale.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use cbindgen::{Builder, Config};

const HEADER: &str = "include/ruby/balas/prototypes.h";

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let config = Config::from_file(root.join("capi/cbindgen.toml")).map_err(|message| anyhow!(message))?;
    let mut generated = Vec::new();
    let builder = Builder::new().with_config(config).with_src(root.join("capi/lib.rs"));
    builder.with_src(onig_as_exports(&root)?).generate()?.write(&mut generated);
    let header = finish(&String::from_utf8(generated)?);

    let path = root.join(HEADER);
    match std::env::args().nth(1).as_deref() {
        None => fs::write(path, header)?,
        Some("--check") => ensure!(fs::read_to_string(path)? == header, "{HEADER} is stale: run `cargo xtask headers`"),
        Some(option) => bail!("unknown option {option}"),
    }
    Ok(())
}

/// capi/onig exports its functions through aliases, which cbindgen does not see. This is a copy that it does.
fn onig_as_exports(root: &Path) -> Result<PathBuf> {
    let mut files = fs::read_dir(root.join("capi/onig"))?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| !file.ends_with("mod.rs") && !file.ends_with("symbols.rs"));
    files.sort();
    let mut text = String::new();
    for (index, file) in files.iter().enumerate() {
        let marked = fs::read_to_string(file)?.replace("\npub extern", "\n#[unsafe(no_mangle)]\npub extern");
        text += &format!("mod part{index} {{\n{marked}}}\n");
    }
    let copy = std::env::current_exe()?.with_file_name("onig_exports.rs");
    fs::write(&copy, text)?;
    Ok(copy)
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
