//! The report that a panic, a fault of the processor or `rb_bug` prints before the process aborts.
//!
//! Nothing here runs Ruby code. The first line goes out before any frame is read, since a damaged stack may fault again.

use std::ffi::c_int;
use std::io::Write;
use std::{mem, panic, process, ptr};

use balas_vm::backtrace::Backtrace;
use balas_vm::heap::without_collection;

use super::identity;

const FAULTS: [(c_int, &str); 3] =
    [(libc::SIGSEGV, "Segmentation fault"), (libc::SIGBUS, "Bus Error"), (libc::SIGILL, "Illegal instruction")];
const MAX_FRAMES: usize = 50;

/// A host that embeds Balas keeps the signal handlers that it has.
pub fn install() {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        report(format_args!("panicked{place}: {}", panic.payload_as_str().unwrap_or_default()))
    }));
    if crate::signal::hosted::are_withheld() {
        return;
    }
    for (signal, _) in FAULTS {
        // SAFETY: all zeros is a `sigaction`, and the handler has the signature that SA_SIGINFO asks for.
        unsafe {
            let mut action = mem::zeroed::<libc::sigaction>();
            libc::sigaction(signal, ptr::null(), &mut action);
            if action.sa_sigaction == libc::SIG_DFL {
                action.sa_sigaction = on_fault as *const () as usize;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
    }
}

extern "C" fn on_fault(signal: c_int, info: &libc::siginfo_t) {
    let name = FAULTS.iter().find(|fault| fault.0 == signal).map_or("Fault", |fault| fault.1);
    // SAFETY: these signals have an address.
    report(format_args!("{name} at {:p}", unsafe { info.si_addr() }))
}

pub fn report(what: std::fmt::Arguments) -> ! {
    let mut out = std::io::stderr();
    // There is nobody left to tell of a failed write.
    let _ = writeln!(out, "[BUG] {what}\n{}", identity::description());
    if crate::thread::has_lock() && balas_gc::running().is_none() {
        without_collection(|| {
            for location in &Backtrace::capture(0, MAX_FRAMES).0 {
                let _ = out.write_all(&[b"\tfrom ", location.to_s().bytes(), b"\n"].concat());
            }
        });
    }
    process::abort()
}
