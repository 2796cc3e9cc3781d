//! `cargo xtask bench`: Balas beside `ruby --yjit`, in alternating runs.
//!
//! A benchmark prints its results on standard output, which must be the same on both, and a line `time LABEL SECONDS`
//! on standard error for each thing that it timed. A C file of the same name is compiled once, for both. A C file
//! on its own is a host program, compiled for each with its own headers; for Balas, `ON_BALAS` is defined.
//! Lines `scale LABEL SIZE SECONDS` are for [`growth`], and a line `peak KIB` gives the peak of resident memory.

mod growth;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use self::growth::Scales;
use crate::process;
use crate::project::{self, Product};
use crate::reference::{self, Reference};

const TIME_LIMIT: Duration = Duration::from_secs(600);

struct Benchmark {
    /// Ratios are averaged by group.
    group: String,
    name: String,
    script: PathBuf,
}

/// The best time seen for each label, in the order printed, and those at several sizes.
#[derive(Default)]
struct Times {
    best: Vec<(String, f64)>,
    scales: Scales,
    /// The highest of any round.
    peak_mib: Option<f64>,
}

impl Times {
    fn absorb(&mut self, stderr: &str) {
        self.scales.absorb(stderr);
        let peaks = stderr.lines().filter_map(|line| line.strip_prefix("peak ")?.parse::<f64>().ok());
        self.peak_mib = peaks.map(|kib| kib / 1024.0).chain(self.peak_mib).reduce(f64::max);
        let timed = stderr.lines().filter_map(|line| line.strip_prefix("time ")?.rsplit_once(' '));
        for (label, seconds) in timed.filter_map(|(label, seconds)| Some((label, seconds.parse::<f64>().ok()?))) {
            match self.best.iter_mut().find(|(known, _)| known == label) {
                Some((_, best)) => *best = best.min(seconds),
                None => self.best.push((label.to_owned(), seconds)),
            }
        }
    }
}

pub fn run(arguments: &[String]) -> Result<()> {
    let (mut checkout, mut rounds, mut rebuild, mut filters) = (None, None, true, Vec::new());
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--ruby-bench" => checkout = Some(arguments.next().context("--ruby-bench needs a folder")?),
            "--rounds" => {
                rounds = Some(arguments.next().and_then(|n| n.parse().ok()).context("--rounds needs a number")?)
            }
            "--no-build" => rebuild = false,
            option if option.starts_with('-') => bail!("unknown option {option}"),
            filter => filters.push(filter.to_owned()),
        }
    }
    let benchmarks = match checkout {
        Some(checkout) => {
            filters.iter().map(|name| from_ruby_bench(Path::new(checkout), name)).collect::<Result<_>>()?
        }
        None => own_benchmarks(&filters),
    };
    ensure!(!benchmarks.is_empty(), "no benchmark selected");
    let reference = Reference::find()?.context(reference::HOW_TO_GET_ONE)?;
    if rebuild {
        Product::RELEASE.build()?;
    }
    compare_all(&benchmarks, &reference, rounds)
}

fn own_benchmarks(filters: &[String]) -> Vec<Benchmark> {
    // Files at the top of bench/ are shared code.
    let is_host = |source: &PathBuf| !project::root().join(source).with_extension("rb").exists();
    let hosts = project::sources("bench", "c").into_iter().filter(is_host);
    let scripts = project::sources("bench", "rb").into_iter().chain(hosts);
    let scripts = scripts.filter(|script| script.components().count() > 2);
    let describe = |script: PathBuf| Benchmark {
        group: script.parent().unwrap_or(&script).display().to_string(),
        name: script.file_stem().unwrap_or_default().display().to_string(),
        script: project::root().join(script),
    };
    scripts.filter(|script| project::is_selected(script, filters)).map(describe).collect()
}

fn from_ruby_bench(checkout: &Path, name: &str) -> Result<Benchmark> {
    let folder = checkout.join("benchmarks");
    let candidates = [folder.join(format!("{name}.rb")), folder.join(name).join("benchmark.rb")];
    let script = candidates.into_iter().find_map(|script| script.canonicalize().ok());
    let script = script.with_context(|| format!("no benchmark {name} in {}", folder.display()))?;
    Ok(Benchmark { group: "ruby-bench".to_owned(), name: name.to_owned(), script })
}

fn compare_all(benchmarks: &[Benchmark], reference: &Reference, rounds: Option<u32>) -> Result<()> {
    println!("{:<44} {:>10} {:>10} {:>8}", "", "YJIT", "Balas", "ratio");
    let (mut ratios, mut failures) = (BTreeMap::<&str, Vec<f64>>::new(), 0);
    let (mut growths, mut slow, mut memory) = (Vec::new(), Vec::new(), Vec::new());
    for benchmark in benchmarks {
        // The sweep is long, and takes the best of several samples itself.
        let rounds = rounds.unwrap_or(if benchmark.group.ends_with("sweep") { 1 } else { 3 });
        match measure(benchmark, reference, rounds) {
            Ok([yjit, balas]) => {
                for ((label, theirs), (_, ours)) in yjit.best.iter().zip(&balas.best) {
                    let title = format!("{} {label}", benchmark.name);
                    let line =
                        format!("{title:<44} {:>10} {:>10} {:>7.2}x", shown(*theirs), shown(*ours), theirs / ours);
                    println!("{line}");
                    ratios.entry(&benchmark.group).or_default().push(theirs / ours);
                    slow.extend((theirs < ours).then_some((theirs / ours, line)));
                }
                if let (Some(theirs), Some(ours)) = (yjit.peak_mib, balas.peak_mib) {
                    println!("{:<44} {theirs:>6.0} MiB {ours:>6.0} MiB", format!("{} peak memory", benchmark.name));
                    memory.push(ours / theirs);
                }
                growths.extend(yjit.scales.compare(&balas.scales));
            }
            Err(error) => {
                println!("{} FAILED: {error:#}", benchmark.name);
                failures += 1;
            }
        }
    }
    if !slow.is_empty() {
        println!("\nslower than YJIT ({}):", slow.len());
        slow.sort_by(|a, b| a.0.total_cmp(&b.0));
        slow.iter().for_each(|(_, line)| println!("{line}"));
    }
    growth::report(&growths);
    for (group, ratios) in ratios {
        println!("{:<66} {:>7.2}x", format!("geometric mean of {group} ({})", ratios.len()), geometric_mean(&ratios));
    }
    if !memory.is_empty() {
        println!("{:<66} {:>7.2}x", "geometric mean of Balas's peak memory over YJIT's", geometric_mean(&memory));
    }
    ensure!(failures == 0, "{failures} failed");
    Ok(())
}

/// The commands that run a script on YJIT and on Balas.
fn interpreters(script: &Path, reference: &Reference, scratch: &Path) -> Result<[Command; 2]> {
    let extension = script.with_extension("c");
    if extension.exists() {
        project::extension(&extension, &reference.headers(), scratch)?;
    }
    let rubies = [(reference.executable.clone(), Some("--yjit")), (Product::RELEASE.executable(), None)];
    Ok(rubies.map(|(executable, option)| {
        let mut ruby = Command::new(executable);
        ruby.args(option).arg("-I").arg(scratch).arg("-I").arg(project::root().join("src/xtask/bench")).arg(script);
        ruby
    }))
}

/// A host program, built for CRuby and for Balas.
fn hosts(source: &Path, reference: &Reference) -> Result<[Command; 2]> {
    let build = |name, headers: &[_], library: PathBuf| {
        project::embedder(source, headers, &library, &project::scratch(name)?).map(Command::new)
    };
    let own_headers = [project::own_headers(), vec!["-DON_BALAS".into()]].concat();
    Ok([
        build("bench/cruby", &reference.headers(), reference.library())?,
        build("bench/balas", &own_headers, Product::RELEASE.library())?,
    ])
}

/// The times of YJIT and of Balas.
fn measure(benchmark: &Benchmark, reference: &Reference, rounds: u32) -> Result<[Times; 2]> {
    let scratch = project::scratch("bench")?;
    let mut commands = match benchmark.script.extension() {
        Some(extension) if extension == "c" => hosts(&benchmark.script, reference)?,
        _ => interpreters(&benchmark.script, reference, &scratch)?,
    };
    let (mut times, mut first_results) = ([Times::default(), Times::default()], None);
    for _ in 0..rounds {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            command.env("LC_ALL", "C.UTF-8").env("BALAS_RUBY_PREFIX", &reference.prefix);
            let outcome = process::capture(command, &scratch, TIME_LIMIT)?;
            let executable = command.get_program();
            let stderr = String::from_utf8_lossy(&outcome.stderr);
            ensure!(outcome.status.success(), "{} ({})\n{stderr:.2000}", executable.display(), outcome.status);
            times.absorb(&stderr);
            let expected = first_results.get_or_insert_with(|| outcome.stdout.clone());
            ensure!(*expected == outcome.stdout, "{} printed other results than the first run", executable.display());
        }
    }
    ensure!(
        !times[0].best.is_empty() && times[0].best.len() == times[1].best.len(),
        "the `time` lines are missing or differ"
    );
    // A moment in which the heap grows can pass for a higher order, so each suspect gets a second, longer look.
    let doubted = growth::higher_labels(&times[0].scales.compare(&times[1].scales));
    for (command, times) in commands.iter_mut().zip(&mut times).filter(|_| !doubted.is_empty()) {
        let outcome = process::capture(command.env("BENCH_DOUBTED", doubted.join("\n")), &scratch, TIME_LIMIT)?;
        times.absorb(&String::from_utf8_lossy(&outcome.stderr));
    }
    Ok(times)
}

fn shown(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "us")];
    let (unit, name) = units.into_iter().find(|(unit, _)| seconds >= *unit).unwrap_or((1e-9, "ns"));
    format!("{:.2} {name}", seconds / unit)
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

#[cfg(test)]
mod tests {
    use super::{Times, geometric_mean};

    #[test]
    fn keeps_the_best_time_of_each_label() {
        let mut times = Times::default();
        times.absorb("time while loop 2.0\nwarning: noise\ntime each 1.5\n");
        times.absorb("time while loop 1.0\ntime each 3.0\n");
        assert_eq!(times.best, [("while loop".to_owned(), 1.0), ("each".to_owned(), 1.5)]);
    }

    #[test]
    fn averages_ratios_geometrically() {
        assert!((geometric_mean(&[2.0, 8.0]) - 4.0).abs() < 1e-12);
    }
}
