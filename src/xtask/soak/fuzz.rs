//! Coverage-guided fuzzing. The inputs that it finds are kept for the next run, and replayed on both Rubies.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::Soak;
use crate::{process, project};

const TARGETS: [&str; 7] = ["regexp", "marshal", "pack", "sprintf", "numbers", "transcoders", "bytecode"];
const SECONDS: u64 = 600;
/// Naming the platform keeps the flags away from build scripts, and the products away from the ordinary ones.
const PLATFORM: &str = "x86_64-unknown-linux-gnu";
const COVERAGE_FLAGS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

pub fn run(soak: &Soak, only: Option<&str>) -> Result<String> {
    ensure!(only.is_none_or(|name| TARGETS.contains(&name)), "the targets are {}", TARGETS.join(", "));
    let fuzzer = soak.fuzzer.clone().map_or_else(build, Ok)?;
    let mut failed = Vec::new();
    for target in TARGETS.into_iter().filter(|target| only.is_none_or(|name| name == *target)) {
        match fuzz(soak, &fuzzer, target) {
            Ok(summary) => println!("{target}: {summary}"),
            Err(error) => {
                println!("{target}: {error:#}");
                failed.push(target);
            }
        }
    }
    ensure!(failed.is_empty(), "faults in {}", failed.join(", "));
    Ok(format!("no fault in {} s a target", soak.scaled(SECONDS)))
}

/// The dev profile also checks for overflow, and runs the debug assertions.
fn build() -> Result<PathBuf> {
    let mut cargo = project::cargo();
    cargo.args(["build", "--package", "balas-fuzz", "--features", "libfuzzer-sys", "--target", PLATFORM]);
    process::check(cargo.env("RUSTFLAGS", COVERAGE_FLAGS))?;
    Ok(project::target().join(PLATFORM).join("debug/balas-fuzz"))
}

fn fuzz(soak: &Soak, fuzzer: &Path, target: &str) -> Result<String> {
    let folder = project::target().join("fuzz").join(target);
    let (corpus, log) = (folder.join("corpus"), folder.join("log"));
    fs::create_dir_all(&corpus)?;
    let on_corpus = |ruby: &Path, action: &str| {
        process::output(soak.script(ruby, &[], "fuzz/fixtures/corpus.rb").args([action, target]).arg(&corpus))
    };
    on_corpus(&soak.balas, "seed")?;

    let mut command = Command::new(fuzzer);
    command.current_dir(&folder).env("FUZZ_TARGET", target).env("FUZZ_SECONDS", soak.scaled(SECONDS).to_string());
    command.args(["-max_len=256", "-timeout=0", "-reload=0", &format!("-seed={}", soak.seed + 1), "corpus"]);
    let outcome = command.env("TZ", "UTC").stderr(File::create(&log)?).output()?;
    ensure!(outcome.status.success(), "a fault; {} names its input", log.display());
    let runs = String::from_utf8_lossy(&outcome.stdout).trim_end().to_owned();

    let actual = on_corpus(&soak.balas, "replay")?;
    ensure!(!actual.contains(" died\n"), "an input in {} ends Balas", corpus.display());
    // Each Ruby has a binary format of its own.
    if target == "bytecode" {
        return Ok(runs);
    }
    let expected = on_corpus(&soak.reference.executable, "replay")?;
    let is_settled = |line: &str| !line.ends_with(" died") && !line.contains("Target::Unsettled");
    let pairs = expected.lines().zip(actual.lines());
    let compared: Vec<_> = pairs.filter(|(wanted, got)| is_settled(wanted) && is_settled(got)).collect();
    let differences = compared.iter().filter(|(wanted, got)| wanted != got);
    let differences: Vec<_> = differences.map(|(wanted, got)| format!("- {wanted}\n+ {got}\n")).collect();
    let report = folder.join("differences");
    fs::write(&report, differences.concat())?;
    ensure!(differences.is_empty(), "{runs}; {} differ, as {} shows", differences.len(), report.display());
    Ok(format!("{runs}; {} kept, of which {} compared and equal", actual.lines().count(), compared.len()))
}
