//! Hands libFuzzer's inputs to one of the targets in `tests/ruby/fuzz/fixtures/targets.rb`.
//!
//! `FUZZ_TARGET` names the target, and `FUZZ_SECONDS` is the processor time after which the run has passed. A panic, a
//! crash, a hang or an exception that the target lets through aborts, and libFuzzer saves the input.
#![no_main]

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, process};

use balas_bytecode::{Options, SourceKind};
use balas_core::cli::hosted;
use balas_core::{boot, language};
use balas_vm::prelude::*;

const TARGETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/ruby/fuzz/fixtures/targets.rb");
/// In processor time, unlike libFuzzer's own limit, so that a busy machine makes no difference.
const HANG_SECONDS: libc::time_t = 20;

static TARGET: Root<Value> = Root::new(Value::NIL);
static RUNS: AtomicU64 = AtomicU64::new(0);
static BUDGET: LazyLock<libc::time_t> =
    LazyLock::new(|| env::var("FUZZ_SECONDS").ok().and_then(|seconds| seconds.parse().ok()).unwrap_or(600));

fn start() -> Result<()> {
    let vm = boot::start()?;
    hosted::configure(vm, &hosted::parse(&[b"--disable=gems,jit,rubyopt".into()]).expect("valid switches"))?;
    let source = b"require ENV.fetch('FUZZ_TARGETS'); Target::ALL.fetch(ENV.fetch('FUZZ_TARGET'))";
    TARGET.set(language::run_file(vm, source, &Options::new("fuzz", SourceKind::Script), None, None)?);
    Ok(())
}

fn fail(error: Error) {
    eprintln!("{}", boot::describe(error));
    process::abort()
}

extern "C" fn on_hang(_: libc::c_int) {
    process::abort()
}

/// Starts the clock for one input, or ends the run if its time is spent.
fn keep_time() {
    let mut spent = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    let seconds = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: seconds(0), it_value: seconds(HANG_SECONDS) };
    // SAFETY: these calls only read and write the structs given.
    unsafe {
        libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut spent);
        libc::syscall(libc::SYS_setitimer, libc::ITIMER_PROF, &timer, std::ptr::null::<libc::itimerval>());
    }
    let runs = RUNS.fetch_add(1, Ordering::Relaxed);
    if spent.tv_sec >= *BUDGET {
        println!("{runs} inputs");
        // SAFETY: nothing is left to do, and libFuzzer would take a plain `exit` for a fault.
        unsafe { libc::_exit(0) }
    }
}

libfuzzer_sys::fuzz_target!(
    init: {
        // SAFETY: there is one thread so far, and the handler only aborts.
        unsafe {
            env::set_var("FUZZ_TARGETS", TARGETS);
            libc::signal(libc::SIGPROF, on_hang as *const () as usize);
        }
        start().unwrap_or_else(fail)
    },
    |input: &[u8]| {
        keep_time();
        // SAFETY: libFuzzer calls this on the thread that started the VM.
        let vm = unsafe { Vm::assume_locked() };
        vm.call(TARGET.get(), id!("call"), &[RString::binary(input).value()]).map(drop).unwrap_or_else(fail);
    }
);
