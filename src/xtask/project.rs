//! The repository and its builds: where things are, building Balas, and compiling C against it.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use walkdir::WalkDir;

use crate::process;

pub const SONAME: &str = "libruby.so.4.0";

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is two folders down")
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// An empty folder under the target directory.
pub fn scratch(name: impl AsRef<Path>) -> Result<PathBuf> {
    let folder = target().join("scratch").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// The files under `folder` with the given extension, in order, as paths from the top of the repository.
pub fn sources(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(root().join(folder)).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.path().extension().is_some_and(|found| found == extension));
    files.filter_map(|entry| Some(entry.path().strip_prefix(root()).ok()?.to_owned())).collect()
}

/// Whether a filter on the command line picks `path`. No filter picks everything.
pub fn is_selected(path: &Path, filters: &[String]) -> bool {
    filters.is_empty() || filters.iter().any(|filter| path.to_string_lossy().contains(filter))
}

pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// The executable and the library of one Cargo profile.
pub struct Product {
    release: bool,
}

impl Product {
    pub const DEV: Product = Product { release: false };
    pub const RELEASE: Product = Product { release: true };

    pub fn build(&self) -> Result<()> {
        let mut cargo = cargo();
        cargo.args(["build", "--package", "balas", "--package", "libbalas"]).args(self.release.then_some("--release"));
        process::check(&mut cargo)
    }

    fn folder(&self) -> PathBuf {
        target().join(if self.release { "release" } else { "debug" })
    }

    pub fn executable(&self) -> PathBuf {
        self.folder().join("balas")
    }

    pub fn library(&self) -> PathBuf {
        self.folder().join("libbalas.so")
    }
}

/// The flags that select our headers.
pub fn own_headers() -> Vec<OsString> {
    let mut flags: Vec<OsString> =
        ["-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror", "-I"].map(Into::into).into();
    flags.push(root().join("include").into());
    flags
}

pub fn compiler(source: &Path, headers: &[OsString]) -> Command {
    let is_cpp = source.extension().is_some_and(|extension| extension == "cpp");
    let (variable, default) = if is_cpp { ("CXX", "c++") } else { ("CC", "cc") };
    let mut compiler = Command::new(env::var_os(variable).unwrap_or_else(|| default.into()));
    compiler.arg("-O2").args(headers).arg(source);
    compiler
}

/// Compiles an extension into `folder`. It binds its imports on load, as those built by mkmf do.
pub fn extension(source: &Path, headers: &[OsString], folder: &Path) -> Result<()> {
    let binary = folder.join(source.with_extension("so").file_name().unwrap_or_default());
    process::output(compiler(source, headers).args(["-shared", "-fPIC", "-Wl,-z,now", "-o"]).arg(binary)).map(drop)
}

/// Compiles a program that is not linked to Ruby into `folder`, and returns its path.
pub fn program(source: &Path, folder: &Path) -> Result<PathBuf> {
    let program = folder.join("program");
    process::output(compiler(source, &own_headers()).arg("-o").arg(&program))?;
    Ok(program)
}

/// Compiles a program into `folder`, linked to `library` as to libruby, and returns its path.
pub fn embedder(source: &Path, headers: &[OsString], library: &Path, folder: &Path) -> Result<PathBuf> {
    let (program, link) = (folder.join("embedder"), folder.join(SONAME));
    if link.is_symlink() {
        fs::remove_file(&link)?;
    }
    symlink(library, &link)?;
    let mut compiler = compiler(source, headers);
    // The reference's library finds its own dependencies beside its real file.
    compiler.arg(library).args(["-Wl,--allow-shlib-undefined", "-Xlinker", "-rpath", "-Xlinker"]);
    compiler.arg(if library.ends_with(SONAME) { library.parent().unwrap_or(folder) } else { folder });
    process::output(compiler.arg("-o").arg(&program))?;
    Ok(program)
}
