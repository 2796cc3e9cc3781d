//! Signals: their names, `trap`, and running handlers on the main thread.
//!
//! Invariant: the C handler only counts the signal and wakes the main thread, which runs Ruby code at its next poll.

pub mod hosted;

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use balas_vm::prelude::*;
use libc::{SIG_DFL, SIG_IGN, sighandler_t};

use crate::io::sys::{self, OrRaise, Record};
use crate::process::name_in;

const COUNT: usize = 65;

/// Where two names have one number, the first is the usual one.
const NAMES: [(&str, i32); 34] = {
    use libc::*;
    [
        ("EXIT", 0),
        ("HUP", SIGHUP),
        ("INT", SIGINT),
        ("QUIT", SIGQUIT),
        ("ILL", SIGILL),
        ("TRAP", SIGTRAP),
        ("ABRT", SIGABRT),
        ("IOT", SIGIOT),
        ("FPE", SIGFPE),
        ("KILL", SIGKILL),
        ("BUS", SIGBUS),
        ("SEGV", SIGSEGV),
        ("SYS", SIGSYS),
        ("PIPE", SIGPIPE),
        ("ALRM", SIGALRM),
        ("TERM", SIGTERM),
        ("URG", SIGURG),
        ("STOP", SIGSTOP),
        ("TSTP", SIGTSTP),
        ("CONT", SIGCONT),
        ("CHLD", SIGCHLD),
        ("CLD", SIGCHLD),
        ("TTIN", SIGTTIN),
        ("TTOU", SIGTTOU),
        ("IO", SIGIO),
        ("XCPU", SIGXCPU),
        ("XFSZ", SIGXFSZ),
        ("VTALRM", SIGVTALRM),
        ("PROF", SIGPROF),
        ("WINCH", SIGWINCH),
        ("USR1", SIGUSR1),
        ("USR2", SIGUSR2),
        ("PWR", SIGPWR),
        ("POLL", SIGPOLL),
    ]
};

/// The signals that raise an exception unless they are trapped.
const RAISING: [i32; 7] =
    [libc::SIGINT, libc::SIGHUP, libc::SIGQUIT, libc::SIGTERM, libc::SIGALRM, libc::SIGUSR1, libc::SIGUSR2];
const RESERVED: [i32; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGVTALRM];

#[derive(Clone, Copy, Trace)]
enum Trap {
    /// Whatever the system's disposition says.
    None,
    Default,
    Exit,
    /// Something to call or to evaluate; nil is ignored.
    Command(Value),
}

static TRAPS: Root<[Trap; COUNT]> = Root::new([Trap::None; COUNT]);
static PENDING: [AtomicU32; COUNT] = [const { AtomicU32::new(0) }; COUNT];

extern "C" fn record(signal: i32) {
    PENDING[signal as usize].fetch_add(1, SeqCst);
    sys::keeping_errno(crate::thread::signal_arrived);
}

/// Unlike ignoring a signal, this is not passed on to other programs.
extern "C" fn do_nothing(_: i32) {}

fn handler(function: extern "C" fn(i32)) -> sighandler_t {
    function as sighandler_t
}

/// Sets a signal's disposition if one is given, and returns the old one.
fn exchange(signal: i32, new: Option<sighandler_t>) -> std::io::Result<sighandler_t> {
    let (action, mut old) =
        (new.map(|new| libc::sigaction { sa_sigaction: new, ..Record::zeroed() }), libc::sigaction::zeroed());
    // SAFETY: a disposition of ours or none, and room for the old one.
    sys::check(unsafe { libc::sigaction(signal, action.as_ref().map_or(std::ptr::null(), |it| it), &mut old) })
        .map(|_| old.sa_sigaction)
}

fn default_disposition(signal: i32) -> sighandler_t {
    match signal {
        libc::SIGPIPE => handler(do_nothing),
        _ if RAISING.contains(&signal) => handler(record),
        _ => SIG_DFL,
    }
}

#[init]
fn install(vm: &mut Vm) -> Result<()> {
    for signal in RAISING.into_iter().chain([libc::SIGPIPE]).filter(|_| !hosted::are_withheld()) {
        // A parent or an embedding program that chose otherwise has its way.
        if exchange(signal, None).or_raise(vm)? == SIG_DFL {
            exchange(signal, Some(default_disposition(signal))).or_raise(vm)?;
        }
    }
    Ok(())
}

/// Drops this process's handlers and unblocks every signal, in a child that is about to run another program.
pub fn reset_for_child() {
    for signal in 1..COUNT as i32 {
        if exchange(signal, None).is_ok_and(|old| old != SIG_DFL && (old != SIG_IGN || signal == libc::SIGPIPE)) {
            let _ = exchange(signal, Some(SIG_DFL));
        }
    }
    // SAFETY: an empty set.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &libc::sigset_t::zeroed(), std::ptr::null_mut()) };
}

/// Restores the system's default, unless the signal is ignored or has another's handler.
pub fn give_up(signal: i32) {
    if exchange(signal, None).is_ok_and(|old| old == handler(record)) {
        let _ = exchange(signal, Some(SIG_DFL));
    }
}

pub fn forget_pending() {
    PENDING.iter().for_each(|count| count.store(0, SeqCst));
}

/// Ends the process as this signal does by default.
pub fn die_by(signal: i32) {
    let _ = exchange(signal, Some(SIG_DFL));
    // SAFETY: any number may be passed.
    unsafe { libc::raise(signal) };
}

pub fn name_of(number: i32) -> Option<&'static str> {
    NAMES.iter().find(|(_, known)| *known == number).map(|(name, _)| *name)
}

#[primitive]
fn signal_name(number: i32) -> Option<RString> {
    name_of(number).map(RString::ascii)
}

#[primitive]
pub fn signal_number(name: RString) -> Option<i32> {
    NAMES.iter().find(|(known, _)| known.as_bytes() == name.bytes()).map(|(_, number)| *number)
}

#[method(Signal, module_function)]
fn signame(_: Value, number: balas_vm::convert::Integer) -> Option<RString> {
    signal_name(number.0.as_fixnum()?.try_into().ok()?)
}

#[method(Signal, module_function)]
fn list(vm: &mut Vm, _: Value) -> Result<RHash> {
    let pairs: Values =
        NAMES.iter().flat_map(|(name, number)| [RString::ascii(name).value(), (*number).into()]).collect();
    RHash::from_flat_pairs(vm, &pairs)
}

/// A number, or a name with or without `SIG`. A minus sign before it negates the number.
fn parse(vm: &mut Vm, signal: Value) -> Result<i32> {
    if signal.is_fixnum() {
        return signal.to(vm);
    }
    let Some(text) = name_in(vm, signal)? else { raise!(ArgumentError, "bad signal type {}", signal.class()) };
    if text.bytes().contains(&0) {
        raise!(ArgumentError, "signal name with null byte");
    }
    let (sign, name) = text.bytes().strip_prefix(b"-").map_or((1, text.bytes()), |name| (-1, name));
    let name = RString::binary(name.strip_prefix(b"SIG").unwrap_or(name));
    signal_number(name).map(|number| sign * number).ok_or_else(|| err!(ArgumentError, "unsupported signal 'SIG{name}'"))
}

#[method(Signal, module_function)]
#[method(Kernel, module_function)]
fn trap(vm: &mut Vm, _: Value, signal: Value, command: Option<Value>, block: Block) -> Result<Value> {
    let number = match parse(vm, signal)? {
        ..0 if !signal.is_fixnum() => raise!(ArgumentError, "negative signal name: {}", vm.to_s(signal)?),
        number if !(0..COUNT as i32).contains(&number) => raise!(ArgumentError, "invalid signal number ({number})"),
        number => number,
    };
    let shown = format!("SIG{}", name_of(number).map_or_else(|| number.to_string(), String::from));
    if number != 0 && hosted::are_withheld() {
        raise!(ArgumentError, "can't trap {shown}: the host program has not passed BALAS_HANDLE_SIGNALS");
    } else if RESERVED.contains(&number) || number == crate::thread::wake_signal() {
        raise!(ArgumentError, "can't trap reserved signal: {shown}");
    }
    let command = command
        .or(block.proc().map(Value::from))
        .ok_or_else(|| err!(ArgumentError, "tried to create Proc object without a block"))?;
    let text = name_in(vm, command)?;
    let (trap, disposition) = match text.map(RString::bytes) {
        Some(b"" | b"SIG_IGN" | b"IGNORE") => (Trap::Command("IGNORE".into()), SIG_IGN),
        Some(b"SIG_DFL" | b"DEFAULT") => (Trap::Default, default_disposition(number)),
        Some(b"SYSTEM_DEFAULT") => (Trap::None, SIG_DFL),
        Some(b"EXIT") => (Trap::Exit, handler(record)),
        _ => {
            (Trap::Command(text.map_or(command, Value::from)), if command.is_nil() { SIG_IGN } else { handler(record) })
        }
    };
    if disposition == handler(record) && number != 0 {
        // A handler may require a library, which is too late to load RubyGems.
        crate::load::gems::load(vm)?;
    }
    let old =
        if number == 0 { handler(record) } else { exchange(number, Some(disposition)).or_raise_about(vm, shown)? };
    let trap = if number == 0 && disposition != handler(record) { Trap::Default } else { trap };
    Ok(match TRAPS.with(|traps| std::mem::replace(&mut traps[number as usize], trap)) {
        Trap::Command(command) => command,
        Trap::Exit => "EXIT".into(),
        _ if number == 0 => Value::NIL,
        Trap::None if old == SIG_IGN => "IGNORE".into(),
        _ if old == handler(record) || (old == SIG_DFL && number == libc::SIGCHLD) => "DEFAULT".into(),
        _ if old == SIG_DFL => "SYSTEM_DEFAULT".into(),
        _ => Value::NIL,
    })
}

fn run_command(vm: &mut Vm, command: Value, signal: i32) -> Result<()> {
    match command.cast::<RString>() {
        _ if command.is_nil() => Ok(()),
        Some(source) if source.bytes() == b"IGNORE" => Ok(()),
        Some(_) => {
            let binding = classes::Object.get().constant(vm, id!("TOPLEVEL_BINDING"))?;
            vm.call(binding, id!("eval"), &[command]).map(drop)
        }
        None => vm.call(command, id!("call"), &[signal.into()]).map(drop),
    }
}

fn respond(vm: &mut Vm, signal: i32) -> Result<()> {
    match TRAPS.with(|traps| traps[signal as usize]) {
        Trap::Command(command) => run_command(vm, command, signal),
        Trap::Exit => Err(crate::kernel::exit::system_exit(0, "exit")),
        _ if signal == libc::SIGINT => {
            Err(Error::raised(vm.call(classes::Interrupt.get(), id!("new"), &["".into()])?))
        }
        _ if RAISING.contains(&signal) => {
            Err(Error::raised(vm.call(classes::SignalException.get(), id!("new"), &[signal.into()])?))
        }
        _ => Ok(()),
    }
}

#[primitive]
fn run_signal_handlers(vm: &mut Vm) -> Result<()> {
    let take = |count: &AtomicU32| count.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1)).is_ok();
    while let Some(signal) = PENDING.iter().position(take) {
        // The others must not be forgotten if this one raises.
        respond(vm, signal as i32).inspect_err(|_| crate::thread::signal_arrived())?;
    }
    Ok(())
}

#[primitive]
fn run_exit_trap(vm: &mut Vm) -> Result<()> {
    match TRAPS.with(|traps| std::mem::replace(&mut traps[0], Trap::None)) {
        Trap::Command(command) => run_command(vm, command, 0),
        _ => Ok(()),
    }
}

#[method(Process, module_function)]
pub fn kill(vm: &mut Vm, _: Value, signal: Value, first: Value, others: &[Value]) -> Result<usize> {
    let signal = match parse(vm, signal)? {
        0 if !signal.is_fixnum() => raise!(ArgumentError, "unsupported signal 'SIGEXIT'"),
        number => number,
    };
    for pid in [first].iter().chain(others) {
        let pid: i32 = pid.to(vm)?;
        let is_own = pid as u32 == std::process::id() && signal > 0;
        if is_own && exchange(signal, None).is_ok_and(|current| current == handler(record)) {
            // The system might choose another thread, which would deliver it only later.
            record(signal);
        } else {
            sys::kill(if signal < 0 { pid.wrapping_neg() } else { pid }, signal.wrapping_abs()).or_raise(vm)?;
        }
    }
    crate::thread::check_interrupts(vm, true).map(|()| others.len() + 1)
}
