//! `cargo xtask dist`: an archive of the release build, which runs from wherever it is unpacked.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};

use crate::process;
use crate::project::{self, Product};

pub const NAME: &str = concat!("balas-", env!("CARGO_PKG_VERSION"), "-x86_64-linux");

const PKG_CONFIG: &str = concat!(
    "prefix=${pcfiledir}/../..\n",
    "libdir=${prefix}/lib\n\n",
    "Name: Balas\n",
    "Description: Ruby 4.0, with the binary interface of libruby\n",
    concat!("Version: ", env!("CARGO_PKG_VERSION"), "\n"),
    "Cflags: -I${prefix}/include\n",
    "Libs: -L${libdir} -Wl,-rpath,${libdir} -lruby\n",
);

pub fn run(arguments: &[String]) -> Result<()> {
    match arguments {
        [] => Product::RELEASE.build()?,
        [option] if option == "--no-build" => {}
        _ => bail!("usage: cargo xtask dist [--no-build]"),
    }
    let staging = project::scratch("dist")?;
    lay_out(&staging.join(NAME))?;
    let archive = project::target().join(format!("{NAME}.tar.gz"));
    let mut tar = Command::new("tar");
    tar.args(["--owner=0", "--group=0", "--sort=name", "-czf"]).arg(&archive);
    process::check(tar.arg(NAME).current_dir(&staging))?;
    println!("{}", archive.display());
    Ok(())
}

fn lay_out(top: &Path) -> Result<()> {
    fs::create_dir_all(top.join("bin"))?;
    fs::create_dir_all(top.join("lib/pkgconfig"))?;
    fs::copy(Product::RELEASE.executable(), top.join("bin/balas"))?;
    fs::copy(Product::RELEASE.library(), top.join("lib/libbalas.so"))?;
    for name in ["libruby.so", project::SONAME] {
        symlink("libbalas.so", top.join("lib").join(name))?;
    }
    fs::write(top.join("lib/pkgconfig/balas.pc"), PKG_CONFIG)?;
    let mut copy = Command::new("cp");
    process::check(copy.args(["-R", "include", "docs", "README.md", "LICENSE"]).arg(top).current_dir(project::root()))?;
    Ok(fs::write(top.join("CRATES"), linked_crates()?)?)
}

/// The crates of others that the binaries hold, each with its licence and its home.
fn linked_crates() -> Result<String> {
    let mut tree = project::cargo();
    tree.args(["tree", "--package", "balas", "--edges", "normal,no-proc-macro", "--prefix", "none"]);
    let listing = process::output(tree.args(["--format", "{p}: {l}; {r}"]))?;
    let mut lines: Vec<_> = listing.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    lines.retain(|line| !line.starts_with("balas"));
    lines.sort_unstable();
    lines.dedup();
    Ok(lines.join("\n") + "\n")
}
