//! System calls behind safe signatures, and the exceptions for their failures.

use std::ffi::{CStr, c_char, c_int};
use std::io;

use balas_vm::prelude::*;
use libc::{gid_t, mode_t, off_t, pid_t, uid_t};

/// A Rust value that is valid as the C argument `C` for as long as a call lasts.
trait Argument<C> {
    fn to_c(self) -> C;
}

macro_rules! plain_arguments {
    ($($name:ty),*) => { $(impl Argument<$name> for $name { fn to_c(self) -> Self { self } })* };
}

plain_arguments!(i32, u32, i64);

impl Argument<*const c_char> for &CStr {
    fn to_c(self) -> *const c_char {
        self.as_ptr()
    }
}

impl<T> Argument<*mut T> for &mut T {
    fn to_c(self) -> *mut T {
        self
    }
}

impl Argument<*const libc::rlimit> for &libc::rlimit {
    fn to_c(self) -> *const libc::rlimit {
        self
    }
}

impl Argument<*const libc::timespec> for &[libc::timespec; 2] {
    fn to_c(self) -> *const libc::timespec {
        self.as_ptr()
    }
}

/// Turns libc's -1 into the error in `errno`.
pub fn check<T: PartialEq + From<i8>>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

macro_rules! system_calls {
    ($(fn $name:ident($($parameter:ident: $kind:ty),*) -> $result:ty;)*) => {$(
        pub fn $name($($parameter: $kind),*) -> io::Result<$result> {
            // SAFETY: each argument is a number or a reference to the whole of what the call reads or writes.
            check(unsafe { libc::$name($($parameter.to_c()),*) })
        }
    )*};
}

system_calls! {
    fn chdir(path: &CStr) -> c_int;
    fn chmod(path: &CStr, mode: mode_t) -> c_int;
    fn chroot(path: &CStr) -> c_int;
    fn clock_getres(clock: c_int, time: &mut libc::timespec) -> c_int;
    fn clock_gettime(clock: c_int, time: &mut libc::timespec) -> c_int;
    fn close(fd: c_int) -> c_int;
    fn dup2(from: c_int, to: c_int) -> c_int;
    fn faccessat(folder: c_int, path: &CStr, mode: c_int, flags: c_int) -> c_int;
    fn fchdir(fd: c_int) -> c_int;
    fn fchmod(fd: c_int, mode: mode_t) -> c_int;
    fn fchmodat(folder: c_int, path: &CStr, mode: mode_t, flags: c_int) -> c_int;
    fn fchown(fd: c_int, owner: uid_t, group: gid_t) -> c_int;
    fn fchownat(folder: c_int, path: &CStr, owner: uid_t, group: gid_t, flags: c_int) -> c_int;
    fn fdatasync(fd: c_int) -> c_int;
    fn flock(fd: c_int, operation: c_int) -> c_int;
    fn fsync(fd: c_int) -> c_int;
    fn ftruncate(fd: c_int, length: off_t) -> c_int;
    fn getpgid(pid: pid_t) -> pid_t;
    fn getppid() -> pid_t;
    fn getresgid(real: &mut gid_t, effective: &mut gid_t, saved: &mut gid_t) -> c_int;
    fn getresuid(real: &mut uid_t, effective: &mut uid_t, saved: &mut uid_t) -> c_int;
    fn getrlimit(resource: u32, limit: &mut libc::rlimit) -> c_int;
    fn getrusage(who: c_int, usage: &mut libc::rusage) -> c_int;
    fn getsid(pid: pid_t) -> pid_t;
    fn initgroups(user: &CStr, group: gid_t) -> c_int;
    fn kill(pid: pid_t, signal: c_int) -> c_int;
    fn link(from: &CStr, to: &CStr) -> c_int;
    fn lseek(fd: c_int, offset: off_t, whence: c_int) -> off_t;
    fn mkdir(path: &CStr, mode: mode_t) -> c_int;
    fn mkfifo(path: &CStr, mode: mode_t) -> c_int;
    fn posix_fadvise(fd: c_int, offset: off_t, length: off_t, advice: c_int) -> c_int;
    fn rename(from: &CStr, to: &CStr) -> c_int;
    fn rmdir(path: &CStr) -> c_int;
    fn setegid(group: gid_t) -> c_int;
    fn seteuid(user: uid_t) -> c_int;
    fn setgid(group: gid_t) -> c_int;
    fn setpgid(pid: pid_t, group: pid_t) -> c_int;
    fn setpriority(which: u32, who: u32, priority: c_int) -> c_int;
    fn setregid(real: gid_t, effective: gid_t) -> c_int;
    fn setresgid(real: gid_t, effective: gid_t, saved: gid_t) -> c_int;
    fn setresuid(real: uid_t, effective: uid_t, saved: uid_t) -> c_int;
    fn setreuid(real: uid_t, effective: uid_t) -> c_int;
    fn setrlimit(resource: u32, limit: &libc::rlimit) -> c_int;
    fn setsid() -> pid_t;
    fn setuid(user: uid_t) -> c_int;
    fn statx(folder: c_int, path: &CStr, flags: c_int, mask: u32, status: &mut libc::statx) -> c_int;
    fn symlink(target: &CStr, path: &CStr) -> c_int;
    fn truncate(path: &CStr, length: off_t) -> c_int;
    fn unlink(path: &CStr) -> c_int;
    fn utimensat(folder: c_int, path: &CStr, times: &[libc::timespec; 2], flags: c_int) -> c_int;
    fn waitpid(pid: pid_t, status: &mut c_int, flags: c_int) -> pid_t;
}

/// A C struct that a system call fills in.
///
/// # Safety
/// All zeros is a value of the type.
pub unsafe trait Record: Sized {
    fn zeroed() -> Self {
        // SAFETY: the trait's promise.
        unsafe { std::mem::zeroed() }
    }
}

macro_rules! records {
    ($($name:ty),*) => {$(
        // SAFETY: a struct of numbers, raw pointers and optional function pointers.
        unsafe impl Record for $name {}
    )*};
}

records!(libc::statx, libc::timespec, libc::rlimit, libc::rusage, libc::sigaction, libc::sigset_t, libc::sigevent);

pub fn open(path: &CStr, flags: c_int, mode: mode_t) -> io::Result<c_int> {
    // SAFETY: a C string and numbers.
    check(unsafe { libc::open(path.as_ptr(), flags | libc::O_CLOEXEC, mode) })
}

/// For the commands whose argument is a number.
pub fn fcntl(fd: c_int, command: c_int, argument: c_int) -> io::Result<c_int> {
    // SAFETY: no pointer is passed.
    check(unsafe { libc::fcntl(fd, command, argument) })
}

/// A copy of `fd` that is not a standard descriptor and that children do not inherit.
pub fn duplicate(fd: c_int) -> io::Result<c_int> {
    fcntl(fd, libc::F_DUPFD_CLOEXEC, 3)
}

pub fn set_nonblocking(fd: c_int, wanted: bool) -> io::Result<()> {
    let flags = fcntl(fd, libc::F_GETFL, 0)?;
    let changed = if wanted { flags | libc::O_NONBLOCK } else { flags & !libc::O_NONBLOCK };
    if changed == flags { Ok(()) } else { fcntl(fd, libc::F_SETFL, changed).map(drop) }
}

/// The reading end, then the writing end.
pub fn pipe(flags: c_int) -> io::Result<[c_int; 2]> {
    let mut ends = [0; 2];
    // SAFETY: room for two descriptors.
    check(unsafe { libc::pipe2(ends.as_mut_ptr(), flags | libc::O_CLOEXEC) }).map(|_| ends)
}

/// How long a read waits for its first byte, if `fd` is a terminal that does not wait for ever.
pub fn read_time_limit(fd: c_int) -> Option<std::time::Duration> {
    // SAFETY: all zeros is a `termios`, and the call fills it in.
    let (result, mode) = unsafe {
        let mut mode: libc::termios = std::mem::zeroed();
        (libc::tcgetattr(fd, &mut mode), mode)
    };
    let is_limited = result == 0 && mode.c_lflag & libc::ICANON == 0 && mode.c_cc[libc::VMIN] == 0;
    is_limited.then(|| std::time::Duration::from_millis(100 * u64::from(mode.c_cc[libc::VTIME])))
}

pub fn is_terminal(fd: c_int) -> bool {
    // SAFETY: any number may be asked about.
    unsafe { libc::isatty(fd) == 1 }
}

/// Reads at `offset`, or else at the descriptor's position.
pub fn read(fd: c_int, room: &mut [std::mem::MaybeUninit<u8>], offset: Option<off_t>) -> io::Result<usize> {
    let (start, len) = (room.as_mut_ptr().cast(), room.len());
    // SAFETY: the slice is writable.
    let count = unsafe {
        match offset {
            Some(offset) => libc::pread(fd, start, len, offset),
            None => libc::read(fd, start, len),
        }
    };
    check(count).map(|count| count as usize)
}

pub fn write(fd: c_int, bytes: &[u8], offset: Option<off_t>) -> io::Result<usize> {
    // SAFETY: the slice is readable.
    let count = unsafe {
        match offset {
            Some(offset) => libc::pwrite(fd, bytes.as_ptr().cast(), bytes.len(), offset),
            None => libc::write(fd, bytes.as_ptr().cast(), bytes.len()),
        }
    };
    check(count).map(|count| count as usize)
}

pub fn timespec_of(span: std::time::Duration) -> libc::timespec {
    libc::timespec { tv_sec: span.as_secs().min(i64::MAX as u64) as i64, tv_nsec: span.subsec_nanos().into() }
}

/// Runs `body` in the midst of code that may be about to read the `errno` of its own call. Safe in a signal handler.
pub fn keeping_errno(body: impl FnOnce()) {
    // SAFETY: the calling thread's own variable, which no reference points to.
    let saved = unsafe { libc::__errno_location().read() };
    body();
    // SAFETY: as above.
    unsafe { libc::__errno_location().write(saved) };
}

/// Waits without end when there is no timeout.
pub fn poll(watched: &mut [libc::pollfd], timeout: Option<std::time::Duration>) -> io::Result<c_int> {
    let timeout = timeout.map(timespec_of);
    let timeout = timeout.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
    // SAFETY: a slice with its length, and a time or null.
    check(unsafe { libc::ppoll(watched.as_mut_ptr(), watched.len() as _, timeout, std::ptr::null()) })
}

pub fn status_at(folder: c_int, path: &CStr, flags: c_int) -> io::Result<libc::statx> {
    let mut status = libc::statx::zeroed();
    statx(folder, path, flags, libc::STATX_BASIC_STATS | libc::STATX_BTIME, &mut status).map(|_| status)
}

pub fn stat(path: &CStr) -> io::Result<libc::statx> {
    status_at(libc::AT_FDCWD, path, 0)
}

pub fn lstat(path: &CStr) -> io::Result<libc::statx> {
    status_at(libc::AT_FDCWD, path, libc::AT_SYMLINK_NOFOLLOW)
}

pub fn fstat(fd: c_int) -> io::Result<libc::statx> {
    status_at(fd, c"", libc::AT_EMPTY_PATH)
}

/// One of the `S_IF` constants.
pub fn file_type(status: &libc::statx) -> mode_t {
    mode_t::from(status.stx_mode) & libc::S_IFMT
}

pub fn errno_of(error: &io::Error) -> c_int {
    error.raw_os_error().unwrap_or(libc::EINVAL)
}

/// "No such file or directory @ function - detail". An empty function and a nil detail are left out.
#[cold]
pub fn error(vm: &mut Vm, errno: c_int, function: &str, detail: impl Into<Value>) -> Error {
    if errno == NO_ROOM_FOR_RESULT {
        return balas_vm::error::no_memory();
    }
    let detail = detail.into();
    let function = (!function.is_empty() && !detail.is_nil()).then_some(function);
    let values = [detail, errno.into(), function.into()];
    vm.call(classes::SystemCallError.get(), id!("new"), &values).map_or_else(|error| error, Error::raised)
}

/// In place of an `errno`: the String for a call's result could not grow.
pub const NO_ROOM_FOR_RESULT: c_int = c_int::MAX;

/// Raises a system call's failure as its `Errno` exception.
pub trait OrRaise<T>: Sized {
    /// `function` is the name by which the reference's message tells this place from others.
    fn or_raise_in(self, vm: &mut Vm, function: &str, detail: impl Into<Value>) -> Result<T>;

    fn or_raise_about(self, vm: &mut Vm, detail: impl Into<Value>) -> Result<T> {
        self.or_raise_in(vm, "", detail)
    }

    fn or_raise(self, vm: &mut Vm) -> Result<T> {
        self.or_raise_in(vm, "", Value::NIL)
    }
}

impl<T> OrRaise<T> for io::Result<T> {
    #[inline]
    fn or_raise_in(self, vm: &mut Vm, function: &str, detail: impl Into<Value>) -> Result<T> {
        self.map_err(|failure| error(vm, errno_of(&failure), function, detail))
    }
}

/// Makes descriptors. When there are too many, it closes those of unreachable IOs and tries once more.
pub fn with_room<T>(mut make: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    make().or_else(|error| if made_room(&error) { make() } else { Err(error) })
}

/// Collects garbage if that might cure `error`.
pub fn made_room(error: &io::Error) -> bool {
    let is_shortage = matches!(errno_of(error), libc::EMFILE | libc::ENFILE | libc::ENOMEM);
    if is_shortage {
        balas_gc::collect(balas_gc::Collection::Major);
    }
    is_shortage
}
