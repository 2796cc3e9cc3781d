//! Finding, or installing, the CRuby 4.0 that tests and benchmarks compare with.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::{process, project};

pub const VARIABLE: &str = "BALAS_REFERENCE_RUBY";
pub const HOW_TO_GET_ONE: &str =
    "no Ruby 4.0: set BALAS_REFERENCE_RUBY, put one on PATH, or install micromamba, mamba or conda";
const PACKAGE: &str = "ruby=4.0.6";

/// Prints nothing on another Ruby, or on Balas under the name `ruby`.
const PROBE: &str = r#"
  if RUBY_ENGINE == "ruby" && RUBY_VERSION.start_with?("4.0.") && !defined?(Balas)
    puts RbConfig.ruby, RbConfig::CONFIG.values_at("prefix", "rubyhdrdir", "rubyarchhdrdir")
  end"#;

pub struct Reference {
    pub executable: PathBuf,
    pub prefix: PathBuf,
    pub header_folders: [PathBuf; 2],
}

impl Reference {
    /// The Ruby that the environment names, else the one on PATH, else one installed under the target directory.
    pub fn find() -> Result<Option<Reference>> {
        if let Some(named) = env::var_os(VARIABLE) {
            let found = Self::probe(Path::new(&named));
            return found.map(Some).with_context(|| format!("{VARIABLE} is not a CRuby 4.0: {}", named.display()));
        }
        let prefix = project::target().join("reference");
        let installed = prefix.join("bin/ruby");
        if let Some(found) = Self::probe(Path::new("ruby")).or_else(|| Self::probe(&installed)) {
            return Ok(Some(found));
        }
        if !install(PACKAGE, &prefix)? {
            return Ok(None);
        }
        Self::probe(&installed).map(Some).context("the installed Ruby does not run")
    }

    fn probe(ruby: &Path) -> Option<Reference> {
        let answer = process::output(Command::new(ruby).args(["--disable-gems", "-rrbconfig", "-e", PROBE])).ok()?;
        let mut paths = answer.lines().map(PathBuf::from);
        Some(Reference {
            executable: paths.next()?,
            prefix: paths.next()?,
            header_folders: [paths.next()?, paths.next()?],
        })
    }

    pub fn library(&self) -> PathBuf {
        self.prefix.join("lib").join(project::SONAME)
    }

    /// The compiler flags that select its headers.
    pub fn headers(&self) -> Vec<OsString> {
        self.header_folders.iter().flat_map(|folder| ["-I".into(), folder.into()]).collect()
    }
}

/// Installs a package of conda-forge in `prefix`. False when there is no program to do it with.
pub fn install(package: &str, prefix: &Path) -> Result<bool> {
    let is_present = |tool: &&str| process::output(Command::new(tool).arg("--version")).is_ok();
    let Some(installer) = ["micromamba", "mamba", "conda"].into_iter().find(is_present) else { return Ok(false) };
    eprintln!("installing {package} in {}", prefix.display());
    let mut install = Command::new(installer);
    install.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    process::output(install.arg(prefix).arg(package)).map(|_| true)
}

/// Writes a stand-in for a header that the reference's config.h promises, and that compilers before GCC 14 lack.
pub fn write_stdckdint(folder: &Path) -> Result<()> {
    let define = |name| format!("#define ckd_{name}(result, a, b) __builtin_{name}_overflow(a, b, result)\n");
    Ok(fs::write(folder.join("stdckdint.h"), ["add", "sub", "mul"].map(define).concat())?)
}
