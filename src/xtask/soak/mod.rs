//! `cargo xtask soak`: the long hunts for faults. docs/testing.md describes the parts.

mod fuzz;
mod memory;
mod programs;
mod server;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, path};

use anyhow::{Context, Result, bail, ensure};

use crate::project::{self, Product};
use crate::reference::{self, Reference};
use crate::{process, soak::server::Application};

const PARTS: [&str; 5] = ["programs", "sweep", "answers", "fuzz", "memory"];
const SWEEP_CALLS: u64 = 1000;

struct Soak {
    balas: PathBuf,
    fuzzer: Option<PathBuf>,
    reference: Reference,
    percent: u64,
    seed: u64,
}

pub fn run(arguments: &[String]) -> Result<()> {
    let (mut balas, mut fuzzer, mut percent, mut seed) = (None, None, 100, 0);
    let (mut parts, mut application, mut arguments) = (Vec::new(), Application::default(), arguments.iter());
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().with_context(|| format!("{argument} needs a value"));
        match argument.as_str() {
            "--balas" => balas = Some(path::absolute(value()?)?),
            "--fuzzer" => fuzzer = Some(path::absolute(value()?)?),
            "--percent" => percent = value()?.parse().context("--percent")?,
            "--seed" => seed = value()?.parse().context("--seed")?,
            "--server" => application.command = Some(value()?.clone()),
            "--path" => application.paths.push(value()?.clone()),
            part if PARTS.contains(&part) || part == "server" || part.starts_with("fuzz=") => parts.push(part),
            unknown => bail!("unknown option or part {unknown}"),
        }
    }
    if parts.is_empty() {
        parts.extend(PARTS.into_iter().chain(application.command.is_some().then_some("server")));
    }
    let reference = Reference::find()?.context(reference::HOW_TO_GET_ONE)?;
    let balas = balas.map_or_else(|| Product::RELEASE.build().map(|()| Product::RELEASE.executable()), Ok)?;
    let soak = Soak { balas, fuzzer, reference, percent, seed };

    let mut failed = Vec::new();
    for part in parts {
        let started = time_of_children()?;
        let verdict = match part {
            "programs" => programs::run(&soak),
            "sweep" => sweep(&soak),
            "answers" => answers(&soak),
            "memory" => memory::run(&soak),
            "server" => server::run(&soak, &application),
            _ => fuzz::run(&soak, part.strip_prefix("fuzz=")),
        };
        let spent = (time_of_children()? - started).as_secs();
        match verdict {
            Ok(summary) => println!("{part}: {summary} ({spent} s of CPU)"),
            Err(error) => {
                println!("FAILED {part}: {error:#} ({spent} s of CPU)");
                failed.push(part);
            }
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

impl Soak {
    /// The share of the usual amount that was asked for.
    fn scaled(&self, usual: u64) -> u64 {
        (usual * self.percent).div_ceil(100)
    }

    /// A command that runs a script under `tests/ruby`.
    fn script(&self, ruby: &Path, options: &[&str], script: &str) -> Command {
        let mut command = Command::new(ruby);
        command.arg("--disable-gems").args(options).arg(project::root().join("tests/ruby").join(script));
        command.env("LC_ALL", "C.UTF-8").env("TZ", "UTC").env("BALAS_RUBY_PREFIX", &self.reference.prefix);
        command
    }
}

fn sweep(soak: &Soak) -> Result<String> {
    let calls = soak.scaled(SWEEP_CALLS);
    let mut sweep = soak.script(&soak.balas, &[], "sweep/arguments.rb");
    sweep.args([calls, soak.seed].map(|number| number.to_string())).env("SCRATCH", project::scratch("soak/sweep")?);
    let report = process::output(&mut sweep)?;
    ensure!(report == "0 faults\n", "{}", report.trim_end());
    Ok(format!("no fault in {calls} calls of each method"))
}

fn answers(soak: &Soak) -> Result<String> {
    let numbers = [soak.scaled(SWEEP_CALLS), soak.seed].map(|number| number.to_string());
    let answers = |ruby| process::output(soak.script(ruby, &[], "sweep/answers.rb").args(&numbers).env("SHOW", "1"));
    let (expected, actual) = (answers(&soak.reference.executable)?, answers(&soak.balas)?);
    if let Some((wanted, got)) = expected.lines().zip(actual.lines()).find(|(wanted, got)| wanted != got) {
        bail!("the first difference is\n- {wanted}\n+ {got}");
    }
    ensure!(expected == actual, "the two make different numbers of calls");
    Ok(format!("{} calls agree", actual.lines().count()))
}

/// The processor time of the processes that we have waited for.
fn time_of_children() -> Result<Duration> {
    let status = fs::read_to_string("/proc/self/stat")?;
    let fields = status.rsplit(") ").next().unwrap_or_default().split(' ');
    let ticks: u64 = fields.skip(13).take(2).map(str::parse::<u64>).sum::<Result<_, _>>()?;
    Ok(Duration::from_millis(10 * ticks))
}
