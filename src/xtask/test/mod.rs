//! `cargo xtask test`: the Rust tests, then every program in tests/ruby and ext-tests against its recorded output.

mod case;
mod runs;

use std::env;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result, bail, ensure};

use self::case::Case;
use self::runs::Runner;
use crate::project::{self, Product};
use crate::reference::{self, Reference};

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: Vec<String>,
}

pub fn run(arguments: &[String]) -> Result<()> {
    let (mut record, mut rebuild, mut product, mut filters) = (false, true, Product::DEV, Vec::new());
    for argument in arguments {
        match argument.as_str() {
            "--record" => record = true,
            "--release" => product = Product::RELEASE,
            "--no-build" => rebuild = false,
            option if option.starts_with('-') => bail!("unknown option {option}"),
            filter => filters.push(filter.to_owned()),
        }
    }
    let cases = Case::all(&filters)?;
    ensure!(filters.is_empty() || !cases.is_empty(), "no test matches {}", filters.join(" or "));
    let reference = Reference::find()?;
    if record {
        let reference = reference.context(reference::HOW_TO_GET_ONE)?;
        return cases.iter().try_for_each(|case| runs::record(case, &reference));
    }

    let mut tally = Tally::default();
    if rebuild {
        product.build()?;
        if filters.is_empty() {
            run_rust_tests(reference.as_ref(), &mut tally)?;
        }
    }
    run_cases(&cases, &Runner { product, reference }, &mut tally);
    report(tally)
}

fn run_rust_tests(reference: Option<&Reference>, tally: &mut Tally) -> Result<()> {
    let mut cargo = project::cargo();
    cargo.args(["test", "--workspace", "--no-fail-fast", "--quiet"]).stdout(Stdio::piped());
    match reference {
        Some(reference) => drop(cargo.env(reference::VARIABLE, &reference.executable)),
        None => tally.skipped.push("the Rust tests that ask the reference".to_owned()),
    }
    let mut child = cargo.spawn()?;
    for line in BufReader::new(child.stdout.take().context("no pipe from cargo")?).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        println!("{line}");
        if let Some((passed, failed)) = counts_in_summary(&line) {
            tally.passed += passed;
            tally.failed += failed;
        }
    }
    // A test binary that does not compile, or dies, prints no summary.
    if !child.wait()?.success() {
        tally.failed = tally.failed.max(1);
    }
    Ok(())
}

/// Reads libtest's `test result: ok. 3 passed; 0 failed; ...`.
fn counts_in_summary(line: &str) -> Option<(usize, usize)> {
    let mut numbers = line.strip_prefix("test result: ")?.split(' ').filter_map(|word| word.parse().ok());
    Some((numbers.next()?, numbers.next()?))
}

fn run_cases(cases: &[Case], runner: &Runner, tally: &mut Tally) {
    let (queue, tally) = (Mutex::new(cases.iter()), Mutex::new(tally));
    let next = || queue.lock().expect("no worker panics").next();
    let work = || {
        while let Some(case) = next() {
            for (run, verdict) in runner.run(case) {
                let name = format!("{} ({run})", case.source.display());
                let mut tally = tally.lock().expect("no worker panics");
                match verdict {
                    Some(Ok(())) => tally.passed += 1,
                    Some(Err(error)) => {
                        println!("FAILED {name}: {error:#}");
                        tally.failed += 1;
                    }
                    None => tally.skipped.push(name),
                }
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
}

fn report(mut tally: Tally) -> Result<()> {
    for name in &tally.skipped {
        println!("skipped {name}");
    }
    if !tally.skipped.is_empty() {
        println!("{} skipped: {}", tally.skipped.len(), reference::HOW_TO_GET_ONE);
        if env::var("CI").is_ok_and(|value| value == "true") {
            tally.failed += tally.skipped.len();
        }
    }
    let summary = format!("{} passed, {} failed", tally.passed, tally.failed);
    ensure!(tally.failed == 0, summary);
    println!("{summary}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::counts_in_summary;

    #[test]
    fn reads_libtest_summaries() {
        assert_eq!(counts_in_summary("test result: FAILED. 12 passed; 3 failed; 1 ignored"), Some((12, 3)));
        assert_eq!(counts_in_summary("running 15 tests"), None);
    }
}
