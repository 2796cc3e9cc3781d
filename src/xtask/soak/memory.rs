//! Making a million of each thing that a program can discard must leave memory flat.

use anyhow::{Result, ensure};

use super::Soak;
use crate::process;

const ROUNDS: u64 = 1_000_000;

pub fn run(soak: &Soak) -> Result<String> {
    let rounds = soak.scaled(ROUNDS);
    let report = process::output(soak.script(&soak.balas, &[], "limits/leaks.rb").arg(rounds.to_string()))?;
    print!("{report}");
    ensure!(report.lines().all(|line| line.contains(": flat")), "memory grows");
    Ok(format!("flat over {rounds} rounds"))
}
