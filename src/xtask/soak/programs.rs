//! Random programs, which must give the same results on the reference, in the interpreter and under the stressed JIT.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Soak;
use crate::{process, project};

const PROGRAMS: u64 = 100_000;
const BATCH: u64 = 250;
const TIME_LIMIT: Duration = Duration::from_secs(3600);
/// Each batch takes the next: compiled with no profile, with a short one, and with one of several inputs.
const THRESHOLDS: [&str; 4] = ["--jit-threshold=1", "--jit-threshold=3", "--jit-threshold=7", "--jit-threshold=12"];

pub fn run(soak: &Soak) -> Result<String> {
    let (scratch, count, mut faults) = (project::scratch("soak/programs")?, soak.scaled(PROGRAMS), 0);
    let seeds = soak.seed * PROGRAMS..soak.seed * PROGRAMS + count;
    for (first, threshold) in seeds.clone().step_by(BATCH as usize).zip(THRESHOLDS.iter().cycle()) {
        let size = BATCH.min(seeds.end - first);
        let results = |ruby: &Path, options: &[&str]| -> Result<String> {
            let mut command = soak.script(ruby, options, "jit/generated.rb");
            let outcome = process::capture(command.args([first, size].map(|n| n.to_string())), &scratch, TIME_LIMIT)?;
            Ok(String::from_utf8_lossy(&[outcome.stdout, outcome.stderr].concat()).into_owned())
        };
        let expected = results(&soak.reference.executable, &[])?;
        ensure!(expected.lines().count() as u64 == size, "the reference fails on a seed from {first}:\n{expected}");
        for options in [&["--disable-jit"][..], &[threshold, "--jit-stress"]] {
            let actual = results(&soak.balas, options)?;
            let lines = actual.lines().chain(std::iter::repeat("nothing"));
            if let Some((wanted, got)) = expected.lines().zip(lines).find(|(wanted, got)| wanted != got) {
                println!("{} generated.rb {first} {size}: expected {wanted}, got {got}", options.join(" "));
                faults += 1;
            }
        }
        let done = first + size - seeds.start;
        if done.is_multiple_of(5000) {
            println!("{done} programs, {faults} faults");
        }
    }
    ensure!(faults == 0, "{faults} batches differ");
    Ok(format!("{count} agree"))
}
