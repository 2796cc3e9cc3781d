//! Runs a [`Command`], in a child or in place of this process.
//!
//! Invariant: the child shares this process's memory until it executes, so that starting it costs the same whatever
//! the size of the heap. Everything it needs is worked out first; it only makes system calls.

use std::convert::Infallible;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;

use balas_vm::prelude::*;

use super::command::{Command, Source};
use super::status;
use crate::file::system_string;
use crate::io::sys::{self, OrRaise};

const CHILD_STACK: usize = 128 << 10;

/// A command, ready for a process that may not allocate.
pub struct Plan<'a> {
    command: &'a Command,
    program: CString,
    /// Starts with the shell and the program, for a script that has no `#!` line.
    shell_words: Vec<*const c_char>,
    words: Vec<*const c_char>,
    variables: Vec<*const c_char>,
    _variable_storage: Vec<CString>,
    /// Each source is above every target, so the order of copying does not matter.
    copies: Vec<(OwnedFd, c_int)>,
    /// Copies of the child's own descriptors, made afterwards.
    aliases: Vec<(c_int, c_int)>,
}

/// Why a child could not run, and whether its directory was at fault.
pub type Failure = (io::Error, bool);

fn pointers<'a>(strings: impl Iterator<Item = &'a CStr>) -> Vec<*const c_char> {
    strings.map(CStr::as_ptr).chain([std::ptr::null()]).collect()
}

impl Command {
    fn variables(&self) -> Vec<CString> {
        let inherited = std::env::vars_os()
            .filter(|_| !self.clears_environment)
            .map(|(name, value)| (name.into_vec(), value.into_vec()));
        let kept = inherited.filter(|(name, _)| self.environment.iter().all(|(changed, _)| changed.to_bytes() != name));
        let added = self
            .environment
            .iter()
            .filter_map(|(name, value)| Some((name.to_bytes().to_vec(), value.as_ref()?.to_bytes().to_vec())));
        kept.chain(added).filter_map(|(name, value)| CString::new([name, value].join(&b'=')).ok()).collect()
    }

    fn find_program(&self) -> Option<CString> {
        if self.program.to_bytes().contains(&b'/') {
            return Some(self.program.clone());
        }
        let own =
            self.environment.iter().find(|(name, _)| name.to_bytes() == b"PATH").and_then(|(_, path)| path.as_ref());
        let path =
            own.map(|path| path.to_bytes().to_vec()).or_else(|| std::env::var_os("PATH").map(OsStringExt::into_vec));
        let path = path.unwrap_or_else(|| b"/usr/local/bin:/usr/bin:/bin".to_vec());
        let within = |folder: &[u8]| {
            CString::new([if folder.is_empty() { b"." } else { folder }, self.program.to_bytes()].join(&b'/')).ok()
        };
        path.split(|byte| *byte == b':').filter_map(within).find(|file| {
            sys::stat(file).is_ok_and(|status| sys::file_type(&status) == libc::S_IFREG)
                && sys::faccessat(libc::AT_FDCWD, file, libc::X_OK, libc::AT_EACCESS).is_ok()
        })
    }

    /// A copy of `fd` above every descriptor that the command sets.
    fn copy_aside(&self, fd: c_int) -> io::Result<OwnedFd> {
        let first_free = self.descriptors.iter().map(|(fd, _)| fd.saturating_add(1)).fold(3, c_int::max);
        let copy = sys::with_room(|| sys::fcntl(fd, libc::F_DUPFD_CLOEXEC, first_free))?;
        // SAFETY: it has just been made.
        Ok(unsafe { OwnedFd::from_raw_fd(copy) })
    }

    /// Follows `[:child, fd]` to a descriptor that is not itself such a copy.
    fn origin(&self, start: c_int) -> Result<c_int> {
        let mut fd = start;
        for _ in 0..=self.descriptors.len() {
            match self.descriptors.iter().find(|(target, _)| *target == fd) {
                Some((_, Source::Child(next))) => fd = *next,
                Some((_, Source::Closed)) => raise!(ArgumentError, "child fd {fd} is not redirected"),
                None if fd > 2 => raise!(ArgumentError, "child fd {fd} is not redirected"),
                _ => return Ok(fd),
            }
        }
        raise!(ArgumentError, "cyclic child fd redirection from {start}")
    }

    /// Opens the files, and finds the program. If there is none, running the plan fails.
    pub fn plan(&self, vm: &mut Vm) -> Result<Plan<'_>> {
        let (mut copies, mut aliases) = (Vec::new(), Vec::new());
        let mut copy_of = |vm: &mut Vm, source: c_int, target| {
            self.copy_aside(source).or_raise_about(vm, "dup2").map(|copy| copies.push((copy, target)))
        };
        for (target, source) in &self.descriptors {
            match source {
                Source::Parent(fd) => copy_of(vm, *fd, *target)?,
                Source::Child(_) => aliases.push((self.origin(*target)?, *target)),
                Source::File { path, flags, permissions } => {
                    let opened = crate::io::open::try_open(vm, path, *flags, *permissions)?;
                    // SAFETY: it has just been opened.
                    let file =
                        unsafe { OwnedFd::from_raw_fd(opened.or_raise_about(vm, system_string(path.to_bytes()))?) };
                    copy_of(vm, file.as_raw_fd(), *target)?;
                }
                Source::Closed => {}
            }
        }
        let (program, storage) = (self.find_program().unwrap_or_default(), self.variables());
        let words = || self.words.iter().map(CString::as_c_str);
        Ok(Plan {
            command: self,
            shell_words: pointers([c"sh", &program].into_iter().chain(words().skip(1))),
            words: pointers(words()),
            variables: pointers(storage.iter().map(CString::as_c_str)),
            _variable_storage: storage,
            program,
            copies,
            aliases,
        })
    }

    fn error(&self, vm: &mut Vm, (error, is_directory): Failure) -> Error {
        let culprit = self.directory.as_ref().filter(|_| is_directory).map_or(&self.shown[..], |path| path.to_bytes());
        sys::error(vm, sys::errno_of(&error), "", system_string(culprit))
    }
}

impl Plan<'_> {
    fn arrange_descriptors(&self) -> io::Result<()> {
        if self.command.closes_others {
            // SAFETY: only numbers are passed.
            sys::check(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) })?;
        }
        let copies = self.copies.iter().map(|(source, target)| (source.as_raw_fd(), *target));
        copies
            .chain(self.aliases.iter().copied())
            .try_for_each(|(source, target)| sys::dup2(source, target).map(drop))?;
        // One that is closed already is as it should be.
        self.command
            .descriptors
            .iter()
            .filter(|(_, source)| matches!(source, Source::Closed))
            .for_each(|(fd, _)| drop(sys::close(*fd)));
        // Other programs do not expect their standard streams to be non-blocking.
        (0..3).for_each(|fd| drop(sys::set_nonblocking(fd, false)));
        Ok(())
    }

    fn set_attributes(&self) -> io::Result<()> {
        let command = self.command;
        command.group.map(|group| sys::setpgid(0, group)).transpose()?;
        command.limits.iter().try_for_each(|(resource, limit)| sys::setrlimit(*resource, limit).map(drop))?;
        // libc's `setuid` would signal the parent's threads, whose memory this process shares.
        for (call, number) in [
            (libc::SYS_umask, command.umask),
            (libc::SYS_setgid, command.group_id),
            (libc::SYS_setuid, command.user_id),
        ] {
            // SAFETY: each takes one number.
            number.map(|number| sys::check(unsafe { libc::syscall(call, number) })).transpose()?;
        }
        Ok(())
    }

    /// Becomes the program. It returns only on failure.
    pub fn execute(&self) -> Result<Infallible, Failure> {
        self.command.directory.as_deref().map(sys::chdir).transpose().map_err(|error| (error, true))?;
        self.set_attributes().and_then(|()| self.arrange_descriptors()).map_err(|error| (error, false))?;
        // SAFETY: C strings, and null-terminated lists of them that the plan keeps alive.
        unsafe {
            libc::execve(self.program.as_ptr(), self.words.as_ptr(), self.variables.as_ptr());
            if io::Error::last_os_error().raw_os_error() == Some(libc::ENOEXEC) {
                libc::execve(c"/bin/sh".as_ptr(), self.shell_words.as_ptr(), self.variables.as_ptr());
            }
        }
        Err((io::Error::last_os_error(), false))
    }

    /// The child's id, and why it could not run if it could not.
    fn start(&self) -> io::Result<(i32, Option<Failure>)> {
        type Shared<'a> = (&'a Plan<'a>, Option<Failure>);
        extern "C" fn child(shared: *mut c_void) -> c_int {
            // SAFETY: the parent passed this, and is suspended until the child executes or ends.
            let (plan, failure) = unsafe { &mut *shared.cast::<Shared>() };
            crate::signal::reset_for_child();
            *failure = plan.execute().err();
            127
        }
        let (mut shared, mut stack): (Shared, _) = ((self, None), Vec::<u128>::with_capacity(CHILD_STACK / 16));
        let top = stack.spare_capacity_mut().as_mut_ptr_range().end.cast();
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        let pid = super::with_signals_blocked(|| {
            // SAFETY: the child has a stack of its own, and no handler can run in it before it has reset them.
            sys::check(unsafe { libc::clone(child, top, flags, (&raw mut shared).cast()) })
        });
        Ok((pid?, shared.1))
    }
}

/// Starts a child, or returns the error that kept it from running, for which it has been reaped.
pub fn try_spawn(vm: &mut Vm, command: &Command) -> Result<Result<i32>> {
    Ok(start(vm, command)?.map_err(|failure| command.error(vm, failure)))
}

/// As [`try_spawn`], with no exception made of the failure.
pub fn start(vm: &mut Vm, command: &Command) -> Result<Result<i32, Failure>> {
    crate::io::write::flush_standard_streams(vm)?;
    let started = command.plan(vm)?.start();
    match started.or_raise_about(vm, system_string(&command.shown))? {
        (pid, None) => Ok(Ok(pid)),
        (pid, Some(failure)) => status::reap(vm, pid).map(|_| Err(failure)),
    }
}

pub fn spawn(vm: &mut Vm, command: &Command) -> Result<i32> {
    command.refuse_exception_option()?;
    try_spawn(vm, command)?
}

#[method(Kernel, "spawn", module_function)]
#[method(Process, "spawn", singleton)]
fn spawn_values(vm: &mut Vm, _: Value, values: &[Value]) -> Result<i32> {
    let command = Command::parse(vm, values, true)?;
    spawn(vm, &command)
}

#[method(Kernel, module_function)]
fn system(vm: &mut Vm, _: Value, values: &[Value]) -> Result<Option<bool>> {
    let command = Command::parse(vm, values, true)?;
    let raises = command.raises == Some(true);
    status::set_last(Value::NIL);
    let pid = match try_spawn(vm, &command)? {
        Err(_) if !raises => return Ok(None),
        started => started?,
    };
    match status::reap(vm, pid)? {
        Some(code @ 1..) if raises => {
            raise!(RuntimeError, "Command failed with{}: {}", status::describe(code), system_string(&command.shown))
        }
        code => Ok(code.map(|code| code == 0)),
    }
}

/// A descriptor as it was before `exec` changed it.
struct Saved {
    fd: c_int,
    /// A copy and the descriptor's flags, if it was open.
    original: Option<(OwnedFd, c_int)>,
}

impl Saved {
    fn restore(&self) -> io::Result<c_int> {
        let Some((copy, flags)) = &self.original else { return sys::close(self.fd) };
        sys::dup2(copy.as_raw_fd(), self.fd).and_then(|_| sys::fcntl(self.fd, libc::F_SETFD, *flags))
    }
}

/// As in the reference, whatever any stream has buffered is not written.
#[method(Kernel, module_function)]
#[method(Process, singleton)]
pub fn exec(vm: &mut Vm, _: Value, values: &[Value]) -> Result<Infallible> {
    let command = Command::parse(vm, values, true)?;
    command.refuse_exception_option()?;
    let plan = command.plan(vm)?;
    let save = |fd| Saved { fd, original: command.copy_aside(fd).ok().zip(sys::fcntl(fd, libc::F_GETFD, 0).ok()) };
    let is_changed = |(fd, source): &&(c_int, Source)| !matches!(source, Source::Parent(own) if own == fd);
    let saved: Vec<_> = command.descriptors.iter().filter(is_changed).map(|(fd, _)| save(*fd)).collect();
    let directory = command.directory.as_ref().and_then(|_| std::env::current_dir().ok());
    let Err(failure) = plan.execute();
    // The program goes on, so it gets its files and its directory back as far as that can be done.
    saved.iter().for_each(|saved| _ = saved.restore());
    _ = directory.map(std::env::set_current_dir);
    Err(command.error(vm, failure))
}
