//! `cargo xtask installs`: installs the last commit with `cargo install --git` and from the archive, deletes the
//! checkout, and then uses each as a user would. It takes two release builds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::reference::{self, Reference};
use crate::{dist, process, project};

/// Cargo names its own copies of a repository after the folder.
const CLONE: &str = "balas-being-installed";

/// Loads a stock extension and one built against our headers.
const SCRIPT: &str = "puts JSON.generate(balas: !!defined?(Balas), native: JSON::Parser.name); p defined?(Stats)";
const EXPECTED: &str = "{\"balas\":true,\"native\":\"JSON::Ext::Parser\"}\n\"constant\"\n";

pub fn run(arguments: &[String]) -> Result<()> {
    ensure!(arguments.is_empty(), "usage: cargo xtask installs");
    let reference = Reference::find()?.context(reference::HOW_TO_GET_ONE)?;
    let scratch = project::scratch("installs")?;
    let clone = scratch.join(CLONE);
    process::check(Command::new("git").args(["clone", "--quiet"]).arg(project::root()).arg(&clone))?;
    let installed = install_with_cargo(&clone, &scratch)?;
    let unpacked = install_from_archive(&clone, &scratch)?;
    fs::remove_dir_all(&clone)?;

    let examples = project::root().join("examples");
    let own_headers = ["-I".into(), unpacked.join("include").into()];
    project::extension(&examples.join("extension/stats.c"), &own_headers, &scratch)?;
    let user = User { scratch: &scratch, reference: &reference };
    for (name, top) in [("cargo", &installed), ("archive", &unpacked)] {
        let (balas, prefix) = (top.join("bin/balas"), scratch.join(format!("prefix from {name}")));
        user.runs_extensions(&balas)?;
        process::output(user.command(&balas).arg("--make-prefix").arg(&prefix))?;
        user.runs_extensions(&prefix.join("bin/ruby"))?;
        println!("{name}: runs Ruby, loads extensions and makes a prefix");
    }
    user.builds_host(&unpacked, &examples.join("host/pricing.c"))?;
    println!("archive: builds and runs a host");
    Ok(())
}

/// The two builds share their dependencies here, and leave the binaries of the project's own release build alone.
fn build_folder() -> PathBuf {
    project::target().join("installs")
}

fn install_with_cargo(clone: &Path, scratch: &Path) -> Result<PathBuf> {
    let (top, mut cargo) = (scratch.join("installed"), project::cargo());
    let url = url_of(clone);
    cargo.args(["install", "--quiet", "--locked", "--git", &url, "balas", "--root"]).arg(&top);
    process::check(cargo.env("CARGO_TARGET_DIR", build_folder()))?;

    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let home = home.context("Cargo has no home")?;
    for cache in ["git/db", "git/checkouts"] {
        for entry in fs::read_dir(home.join(cache))?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(CLONE) {
                fs::remove_dir_all(entry.path())?;
            }
        }
    }
    Ok(top)
}

fn url_of(folder: &Path) -> String {
    let escape = |&byte: &u8| match byte {
        b'/' | b'-' | b'.' | b'_' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file://{}", folder.as_os_str().as_encoded_bytes().iter().map(escape).collect::<String>())
}

fn install_from_archive(clone: &Path, scratch: &Path) -> Result<PathBuf> {
    let mut cargo = project::cargo();
    process::check(cargo.args(["xtask", "dist"]).current_dir(clone).env("CARGO_TARGET_DIR", build_folder()))?;
    let archive = build_folder().join(format!("{}.tar.gz", dist::NAME));
    process::check(Command::new("tar").arg("-xzf").arg(archive).current_dir(scratch))?;
    let top = scratch.join("moved");
    fs::rename(scratch.join(dist::NAME), &top)?;
    Ok(top)
}

/// Someone with a Ruby on `PATH`, and none of our variables.
struct User<'a> {
    scratch: &'a Path,
    reference: &'a Reference,
}

impl User<'_> {
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = [self.reference.prefix.join("bin")].into_iter().chain(env::split_paths(&path));
        command.env_clear().env("PATH", env::join_paths(folders).unwrap_or_default());
        command.env("HOME", self.scratch).current_dir(self.scratch);
        command
    }

    fn runs_extensions(&self, ruby: &Path) -> Result<()> {
        let printed = process::output(self.command(ruby).args(["-I.", "-rjson", "-rstats", "-e", SCRIPT]))?;
        ensure!(printed == EXPECTED, "{} printed\n{printed}", ruby.display());
        Ok(())
    }

    fn builds_host(&self, top: &Path, source: &Path) -> Result<()> {
        let mut shell = self.command(Path::new("sh"));
        shell.args(["-c", r#"eval "cc \"\$0\" $(pkg-config --cflags --libs balas) -o host" && ./host"#]).arg(source);
        let printed = process::output(shell.env("PKG_CONFIG_PATH", top.join("lib/pkgconfig")))?;
        crate::examples::check_prices(&printed)
    }
}
