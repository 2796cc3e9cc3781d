//! The ways in which each test is run.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::case::{self, Case};
use crate::process;
use crate::project::{self, Product};
use crate::reference::Reference;

const TIME_LIMIT: Duration = Duration::from_secs(60);
const JIT_MODES: [&str; 4] =
    ["--disable-jit", "--jit-threshold=1", "--jit-threshold=3", "--jit-threshold=2 --jit-stress"];

/// `None` is a run skipped for want of the reference.
pub type Verdict = Option<Result<()>>;

pub struct Runner {
    pub product: Product,
    pub reference: Option<Reference>,
}

/// Verifying costs as much as a major collection, so only some of the many collections do it.
fn stress_collector<'a>(command: &'a mut Command, case: &Case) -> &'a mut Command {
    command.env("BALAS_GC_STRESS", case.gc_stress.to_string()).env("BALAS_GC_VERIFY", "41")
}

impl Runner {
    /// Runs `case` in every way that applies to it, and returns each way's name and verdict.
    pub fn run(&self, case: &Case) -> Vec<(&'static str, Verdict)> {
        if case.needs_standard_library && self.reference.is_none() {
            return vec![("needs the standard library", None)];
        }
        match Workplace::new(case) {
            Ok(place) if case.is_embedder() => self.run_embedder(&place),
            Ok(place) => self.run_program(&place),
            Err(error) => vec![("set-up", Some(Err(error)))],
        }
    }

    fn run_embedder(&self, place: &Workplace) -> Vec<(&'static str, Verdict)> {
        let mut host = match place.embedder(&self.product.library()) {
            Ok(host) => host,
            Err(error) => return vec![("set-up", Some(Err(error)))],
        };
        let plain = self.check(place, &mut host);
        let stressed = self.check(place, stress_collector(&mut host, place.case));
        vec![("embedded", Some(plain)), ("embedded, GC stress", Some(stressed))]
    }

    fn run_program(&self, place: &Workplace) -> Vec<(&'static str, Verdict)> {
        let (case, balas) = (place.case, self.product.executable());
        if case.runs_once {
            return vec![("once", Some(self.check(place, &mut place.ruby(&balas, None))))];
        }
        let mut verdicts = Vec::new();
        for mode in JIT_MODES {
            verdicts.push((mode, Some(self.check(place, &mut place.ruby(&balas, Some(mode))))));
        }
        verdicts.push(("GC stress", Some(self.check(place, stress_collector(&mut place.ruby(&balas, None), case)))));

        let reference = self.reference.as_ref();
        if case.crosses_c_boundary() {
            let preloaded = |reference: &Reference| {
                self.check(place, place.ruby(&reference.executable, None).env("LD_PRELOAD", self.product.library()))
            };
            verdicts.push(("preloaded into the reference's executable", reference.map(preloaded)));
        }
        if case.extension.is_some() && !case.balas_only {
            let on_cruby = |reference: &Reference| self.check(place, &mut place.ruby(&reference.executable, None));
            verdicts.push(("our headers, on the reference", reference.map(on_cruby)));
            let their_headers = |reference: &Reference| {
                place.compile_extension(&reference.headers())?;
                self.check(place, &mut place.ruby(&balas, None))
            };
            verdicts.push(("the reference's headers", reference.map(their_headers)));
        }
        verdicts
    }

    fn check(&self, place: &Workplace, command: &mut Command) -> Result<()> {
        let expected = fs::read(place.case.transcript_path()).context("no .out file; write it with --record")?;
        if let Some(reference) = &self.reference {
            command.env("BALAS_RUBY_PREFIX", &reference.prefix);
        }
        let outcome = place.capture(command)?;
        // A process that the program forked may have failed, which the transcript leaves out.
        let complaint = String::from_utf8_lossy(&outcome.stderr).into_owned();
        let compared = case::compare(&case::transcript(outcome, &place.scratch), &expected);
        compared.map_err(|error| anyhow!("{error}\n  standard error:\n{complaint:.2000}"))
    }
}

pub fn record(case: &Case, reference: &Reference) -> Result<()> {
    if case.balas_only {
        return Ok(());
    }
    let place = Workplace::new(case)?;
    let mut command = if case.is_embedder() {
        place.embedder(&reference.library())?
    } else {
        place.ruby(&reference.executable, None)
    };
    let outcome = place.capture(&mut command).with_context(|| case.source.display().to_string())?;
    // Both Rubies would agree on a mistake in the test, and the rest of it would never run.
    let may_raise = case.source.parent().is_some_and(|folder| folder.ends_with("failures"));
    let (has_raised, stderr) = (outcome.status.code() == Some(1), String::from_utf8_lossy(&outcome.stderr));
    ensure!(may_raise || !has_raised, "{} fails on the reference:\n{stderr}", case.source.display());
    let transcript = case::transcript(outcome, &place.scratch);
    let has_crashed = String::from_utf8_lossy(&transcript).contains("[BUG]");
    ensure!(!has_crashed, "the reference crashes on {}", case.source.display());
    let path = case.transcript_path();
    if fs::read(&path).ok().as_ref() != Some(&transcript) {
        println!("recorded {}", path.display());
        fs::write(path, transcript)?;
    }
    Ok(())
}

/// A test with its scratch folder, which holds its compiled extension.
struct Workplace<'a> {
    case: &'a Case,
    scratch: PathBuf,
}

impl<'a> Workplace<'a> {
    fn new(case: &'a Case) -> Result<Self> {
        let place = Workplace { case, scratch: project::scratch(&case.source)? };
        place.compile_extension(&project::own_headers())?;
        Ok(place)
    }

    fn compile_extension(&self, headers: &[OsString]) -> Result<()> {
        self.case.extension.as_ref().map_or(Ok(()), |source| project::extension(source, headers, &self.scratch))
    }

    fn ruby(&self, executable: &Path, mode: Option<&str>) -> Command {
        let mut ruby = Command::new(executable);
        ruby.arg("--disable-gems").args(mode.unwrap_or_default().split_whitespace());
        ruby.args(&self.case.options).arg("-I").arg(&self.scratch);
        ruby.args(self.case.source.file_name());
        ruby
    }

    fn embedder(&self, library: &Path) -> Result<Command> {
        if self.case.opens_library {
            let mut host = Command::new(project::program(&self.case.path(), &self.scratch)?);
            host.arg(library);
            return Ok(host);
        }
        Ok(Command::new(project::embedder(&self.case.path(), &project::own_headers(), library, &self.scratch)?))
    }

    fn capture(&self, command: &mut Command) -> Result<process::Outcome> {
        command.current_dir(self.case.path().parent().context("a test is in a folder")?);
        command.env("LC_ALL", "C.UTF-8").env("TZ", "UTC").env("SCRATCH", &self.scratch);
        command.env_remove("RUBYOPT").env_remove("RUBYLIB");
        process::capture(command, &self.scratch, TIME_LIMIT)
    }
}
