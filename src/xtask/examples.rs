//! `cargo xtask examples`: runs the examples that need another language's tools. `cargo xtask test` runs the others.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::process;
use crate::project::{self, Product};
use crate::reference::{self, Reference};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const FFI_SOURCE: &str = "BALAS_FFI_SOURCE";

type Example = fn(&Setting) -> Result<()>;

const EXAMPLES: [(&str, Example); 4] = [("python", python), ("node", node), ("magnus", magnus), ("ffi", ffi)];

pub fn run(arguments: &[String]) -> Result<()> {
    let (options, filters): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(|word| word.starts_with('-'));
    ensure!(options.iter().all(|option| option == "--no-build"), "usage: cargo xtask examples [--no-build] [NAME]...");
    let chosen: Vec<_> = EXAMPLES.iter().filter(|(name, _)| project::is_selected(Path::new(name), &filters)).collect();
    ensure!(!chosen.is_empty(), "no example matches {}", filters.join(" or "));
    if options.is_empty() {
        Product::DEV.build()?;
    }
    let setting = Setting::new()?;
    for (name, example) in chosen {
        example(&setting).with_context(|| format!("examples/{name} failed"))?;
        println!("examples/{name} passed");
    }
    Ok(())
}

/// Every host prints the same.
pub fn check_prices(printed: &str) -> Result<()> {
    check(printed, "ext-tests/embedding/balas_h_example.out")
}

fn check(printed: &str, expected: &str) -> Result<()> {
    ensure!(printed == fs::read_to_string(project::root().join(expected))?, "it printed\n{printed}");
    Ok(())
}

fn folder(example: &str) -> PathBuf {
    project::root().join("examples").join(example)
}

/// A scratch folder, and in it a prefix made from the reference.
struct Setting {
    scratch: PathBuf,
    prefix: PathBuf,
    reference: Reference,
}

impl Setting {
    fn new() -> Result<Self> {
        let reference = Reference::find()?.context(reference::HOW_TO_GET_ONE)?;
        let scratch = project::scratch("examples")?;
        let prefix = scratch.join("prefix");
        process::output(
            Command::new(Product::DEV.executable()).arg("--make-prefix").args([&prefix, &reference.prefix]),
        )?;
        Ok(Self { scratch, prefix, reference })
    }

    fn ruby(&self) -> Command {
        let mut ruby = Command::new(self.prefix.join("bin/ruby"));
        ruby.env_remove("BALAS_RUBY_PREFIX").env("LC_ALL", "C.UTF-8");
        ruby
    }

    fn output(&self, command: &mut Command) -> Result<String> {
        let outcome = process::capture(command, &self.scratch, TIME_LIMIT)?;
        ensure!(outcome.status.success(), "{}\n{}", outcome.status, String::from_utf8_lossy(&outcome.stderr));
        Ok(String::from_utf8(outcome.stdout)?)
    }

    fn host(&self, interpreter: &str, script: PathBuf) -> Result<()> {
        check_prices(&self.output(Command::new(interpreter).arg(script).arg(self.prefix.join("lib/libbalas.so")))?)
    }
}

fn python(setting: &Setting) -> Result<()> {
    setting.host("python3", folder("python").join("pricing.py"))
}

fn node(setting: &Setting) -> Result<()> {
    process::output(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(folder("node")))?;
    setting.host("node", folder("node").join("pricing.js"))
}

/// It is built for the reference, and the same binary then runs on both.
fn magnus(setting: &Setting) -> Result<()> {
    let build = project::target().join("magnus");
    fs::create_dir_all(&build)?;
    reference::write_stdckdint(&build)?;
    for subcommand in [&["clippy", "--locked", "--", "--deny", "warnings"][..], &["build", "--locked"]] {
        let mut cargo = project::cargo();
        cargo.args(subcommand).current_dir(folder("magnus")).env("CARGO_TARGET_DIR", &build);
        process::output(cargo.env("RUBY", &setting.reference.executable).env("C_INCLUDE_PATH", &build))?;
    }
    for prefix in [&setting.reference.prefix, &setting.prefix] {
        let mut host = Command::new(build.join("debug/pricing"));
        host.env("LD_PRELOAD", prefix.join("lib").join(project::SONAME));
        check_prices(&setting.output(&mut host)?)?;
    }
    Ok(())
}

/// Balas builds the gem's extension with mkmf.
fn ffi(setting: &Setting) -> Result<()> {
    let source = env::var_os(FFI_SOURCE).with_context(|| format!("set {FFI_SOURCE} to the source of the ffi gem"))?;
    let (source, build) = (Path::new(&source).canonicalize()?, setting.scratch.join("ffi"));
    fs::create_dir(&build)?;
    // A packaged Ruby may name a cross compiler that is not installed.
    let compiler =
        process::output(setting.ruby().args(["-e", "print File.basename(RbConfig::CONFIG['CC'].split[0])"]))?;
    symlink(process::output(Command::new("sh").args(["-c", "command -v cc"]))?.trim_end(), build.join(compiler))?;
    let path = env::join_paths(env::split_paths(&env::var_os("PATH").unwrap_or_default()).chain([build.clone()]))?;

    let mut configure = setting.ruby();
    configure.arg(source.join("ext/ffi_c/extconf.rb")).arg("--enable-system-libffi");
    for step in [&mut configure, Command::new("make").arg("-j2")] {
        process::output(step.current_dir(&build).env("PATH", &path))?;
    }
    let mut ruby = setting.ruby();
    ruby.arg("-I").arg(&build).arg("-I").arg(source.join("lib")).arg(folder("ffi").join("main.rb"));
    check(&setting.output(&mut ruby)?, "examples/ffi/main.out")
}
