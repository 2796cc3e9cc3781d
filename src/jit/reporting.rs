//! What `--jit-stats`, `--jit-dump` and `--jit-perf` show.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::Write;
use std::time::{Duration, Instant};

use balas_bytecode::{Pc, Target};
use balas_vm::code::RCode;
use balas_vm::prelude::*;

use crate::Options;
use crate::build::Request;
use crate::ir::Graph;

#[derive(Clone, Copy, Default)]
pub struct Statistics {
    pub compiled_units: u64,
    pub retired_units: u64,
    /// Failed speculations.
    pub exits: u64,
    pub code_bytes: u64,
    pub compile_time: Duration,
}

pub static OPTIONS: Locked<Cell<Option<Options>>> = Locked::new(Cell::new(None));
static STATISTICS: Locked<Cell<Option<Statistics>>> = Locked::new(Cell::new(None));
/// With `--jit-stats`, how often each thing has happened at each place.
static EVENTS: Locked<RefCell<BTreeMap<String, u64>>> = Locked::new(RefCell::new(BTreeMap::new()));

#[inline(always)]
pub fn options() -> Options {
    OPTIONS.get().unwrap_or_default()
}

pub fn statistics() -> Statistics {
    STATISTICS.get().unwrap_or_default()
}

fn count(change: impl FnOnce(&mut Statistics)) {
    let mut statistics = statistics();
    change(&mut statistics);
    STATISTICS.set(Some(statistics));
}

fn describe(code: RCode, pc: Option<Pc>) -> String {
    let block = if code.is_nested() { "block in " } else { "" };
    format!("{}:{} in {block}{}", code.source.path, code.line_at(pc), code.bytecode.name.symbol())
}

#[inline(always)]
fn record(event: impl FnOnce() -> String) {
    if options().stats {
        *EVENTS.borrow_mut().entry(event()).or_default() += 1;
    }
}

pub fn timed<R>(compile: impl FnOnce() -> R) {
    let started = Instant::now();
    compile();
    count(|statistics| statistics.compile_time += started.elapsed());
}

pub fn compiled(request: Request, graph: &Graph, address: usize, bytes: &[u8]) {
    count(|statistics| {
        statistics.compiled_units += 1;
        statistics.code_bytes += bytes.len() as u64;
    });
    let name = || {
        format!(
            "{}{}",
            describe(request.code, request.loop_head),
            if request.loop_head.is_some() { " (loop)" } else { "" }
        )
    };
    if options().dump_ir {
        eprintln!("== {}\n{graph}", name());
    }
    if options().dump_asm {
        eprintln!("== {}\n{}", name(), crate::x86_64::disassemble(bytes, address));
    }
    if options().perf {
        let map =
            std::fs::File::options().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()));
        if let Err(error) = map.and_then(|mut map| writeln!(map, "{address:x} {:x} {}", bytes.len(), name())) {
            eprintln!("cannot write the map for perf: {error}");
        }
    }
}

pub fn exited(code: RCode, pc: Pc, reason: &str) {
    count(|statistics| statistics.exits += 1);
    record(|| format!("exit ({reason}) at {}", describe(code, Some(pc))));
}

/// A call that compiled code has left to the interpreter's general path.
#[inline(always)]
pub fn slow_call(code: RCode, site: u32) {
    #[cold]
    fn event(code: RCode, site: u32) -> String {
        let pc = code.bytecode.ops.iter().position(|op| op.call_site() == Some(site));
        let target = match code.bytecode.call_sites[site as usize].target {
            Target::Method(name) => name.symbol().to_string(),
            Target::Super { .. } => "super".into(),
            Target::Yield => "yield".into(),
        };
        format!("slow call ({target}) at {}", describe(code, pc.map(|pc| pc as Pc)))
    }
    record(|| event(code, site));
}

pub fn retired(code: RCode, reason: &str) {
    count(|statistics| statistics.retired_units += 1);
    record(|| format!("retired ({reason}) {}", describe(code, None)));
}

/// Prints the statistics, if they were asked for.
pub fn report() {
    if options().stats {
        let Statistics { compiled_units, retired_units, exits, code_bytes, compile_time } = statistics();
        eprintln!(
            "JIT: {compiled_units} units, {code_bytes} bytes, in {compile_time:.1?}; {retired_units} retired; {exits} exits"
        );
        let mut events: Vec<_> = EVENTS.take().into_iter().collect();
        events.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        events.iter().for_each(|(event, count)| eprintln!("{count:8} {event}"));
    }
}
