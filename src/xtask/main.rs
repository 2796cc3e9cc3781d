//! The project's commands, run as `cargo xtask COMMAND`.

mod abi;
mod bench;
mod chart;
mod demo;
mod dist;
mod examples;
mod installs;
mod lint;
mod process;
mod project;
mod reference;
mod soak;
mod test;

use std::process::{Command, ExitCode};

use anyhow::{Result, bail};

const USAGE: &str = "\
usage: cargo xtask COMMAND

  demo [--no-build]             build and run the example extension and the example embedder
  test [OPTION]... [FILTER]...  run every test, or those whose path contains a FILTER
      --record                  write the expected outputs from the reference Ruby
      --release                 test the release build
      --no-build                use the binaries already built
  examples [--no-build] [NAME]  run the examples in Python, Node and Rust, and that of the ffi gem
  dist [--no-build]             pack the release build as an archive
  installs                      test `cargo install --git` and the archive, on the last commit
  bench [OPTION]... [FILTER]... time bench/ on Balas and on `ruby --yjit`
      --ruby-bench DIR          take the benchmarks named by FILTER from a ruby-bench checkout
      --rounds N                alternate N times (default 3)
      --no-build                use the binaries already built
  chart [--check]               draw docs/performance.svg from the figures beside it, or fail if it is stale
  lint                          run RuboCop, after .ci/packages
  headers [--check]             regenerate the prototypes in include/, or fail if they are stale
  abi [OPTION]...               compare include/ and the exports with the reference, and count the exports under test
      --untested                also list the exports that no test calls
      --no-build                use the library already built
  soak [OPTION]... [PART]...    run the long checks: programs, sweep, fuzz[=TARGET], memory, server
      --balas PATH              check this executable, and build none
      --fuzzer PATH             likewise for the instrumented one
      --percent N               do N% of the usual amount of work
      --seed N                  start from other random inputs
      --server COMMAND          a shell command that serves HTTP on 127.0.0.1:$PORT
      --path PATH               a path to request from it (default /); may be repeated";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Result<()> {
    let Some((command, rest)) = arguments.split_first() else { bail!(USAGE) };
    match command.as_str() {
        "demo" => demo::run(rest),
        "test" => test::run(rest),
        "examples" => examples::run(rest),
        "dist" => dist::run(rest),
        "installs" => installs::run(rest),
        "bench" => bench::run(rest),
        "soak" => soak::run(rest),
        "chart" => chart::run(rest),
        "lint" => lint::run(rest),
        "headers" => process::check(header_generator().args(rest)),
        "abi" => abi::run(rest),
        _ => bail!(USAGE),
    }
}

/// cbindgen takes long to compile, so it lives in a binary that only this command builds.
fn header_generator() -> Command {
    let mut cargo = project::cargo();
    cargo.args(["run", "--quiet", "--package", "xtask", "--features", "cbindgen", "--bin", "generate-header", "--"]);
    cargo
}
