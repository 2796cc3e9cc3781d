//! File::Stat, FileTest, and the methods of File that report a file's status.

use std::cell::Cell;

use balas_vm::prelude::*;
use libc::statx;

use super::FilePath;
use crate::io::RIo;
use crate::io::sys::{self, OrRaise, file_type};
use crate::process::users;

#[derive(Trace)]
pub struct Status(#[untraced] pub Cell<Option<statx>>);

data_type!(Status, "stat");

#[init]
fn define(_: &mut Vm) -> Result<()> {
    classes::FileStat
        .get()
        .set_allocator(Allocator::Native(|_, class| Ok(Data::new(class, Status(Cell::new(None))).value())));
    Ok(())
}

/// A File::Stat.
pub fn new(status: statx) -> Value {
    Data::new(classes::FileStat.get(), Status(Cell::new(Some(status)))).value()
}

/// What an initialized File::Stat holds.
#[derive(Clone, Copy)]
pub struct Stat(pub statx);

impl FromValue for Stat {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        value.to::<Data<Status>>(vm)?.0.get().map(Self).ok_or_else(|| err!(TypeError, "uninitialized File::Stat"))
    }
}

/// The status of an IO or a path, or why there is none.
pub struct Probe(pub std::io::Result<statx>);

impl FromValue for Probe {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let io = if value.is::<RString>() { None } else { value.try_convert::<RIo>(vm, "IO", id!("to_io"))? };
        Ok(Self(match io {
            Some(io) => sys::fstat(io.state().descriptor()?),
            None => sys::stat(value.to::<FilePath>(vm)?.c()),
        }))
    }
}

#[method(File::Stat, private)]
fn initialize(vm: &mut Vm, stat: Data<Status>, path: FilePath) -> Result<()> {
    stat.0.set(Some(sys::stat(path.c()).or_raise_in(vm, "rb_stat_init", path)?));
    Ok(())
}

#[method(File::Stat, private)]
fn initialize_copy(vm: &mut Vm, stat: Data<Status>, original: Data<Status>) -> Result<Data<Status>> {
    stat.value().check_frozen(vm)?;
    stat.0.set(original.0.get());
    Ok(stat)
}

#[method(File, "stat", singleton)]
fn stat_of_path(vm: &mut Vm, _: Value, path: FilePath) -> Result<Value> {
    sys::stat(path.c()).or_raise_in(vm, "rb_file_s_stat", path).map(new)
}

#[method(File, "lstat", singleton)]
fn lstat_of_path(vm: &mut Vm, _: Value, path: FilePath) -> Result<Value> {
    sys::lstat(path.c()).or_raise_in(vm, "rb_file_s_lstat", path).map(new)
}

fn of_io(vm: &mut Vm, io: RIo) -> Result<statx> {
    let stream = io.open(vm)?;
    stream.checked(vm, sys::fstat(stream.fd.get()), "rb_io_stat")
}

#[method(IO)]
fn stat(vm: &mut Vm, io: RIo) -> Result<Value> {
    of_io(vm, io).map(new)
}

#[method(File)]
fn lstat(vm: &mut Vm, io: RIo) -> Result<Option<Value>> {
    io.open(vm)?
        .path
        .get()
        .non_nil()
        .map(|path| path.to(vm).and_then(|path| lstat_of_path(vm, Value::NIL, path)))
        .transpose()
}

#[method(File, "size")]
pub fn size_of_io(vm: &mut Vm, io: RIo) -> Result<u64> {
    io.open(vm)?.flush(vm)?;
    Ok(of_io(vm, io)?.stx_size)
}

fn required(vm: &mut Vm, file: Value, function: &str) -> Result<statx> {
    let file = if file.is::<RString>() || vm.responds_to(file, id!("to_io"), true)? {
        file
    } else {
        file.to::<FilePath>(vm)?.into()
    };
    file.to::<Probe>(vm)?.0.or_raise_in(vm, function, file.cast::<RString>())
}

#[method(File, "size", singleton)]
#[method(FileTest, "size", module_function)]
fn size_of_path(vm: &mut Vm, _: Value, file: Value) -> Result<u64> {
    Ok(required(vm, file, "rb_file_s_size")?.stx_size)
}

fn time(stamp: libc::statx_timestamp) -> Value {
    crate::time::from_timespec(stamp.tv_sec, stamp.tv_nsec.into())
}

/// Defines one time as a method of File::Stat, of a File, and of the class File.
macro_rules! times {
    ($($module:ident $name:literal $field:ident $mask:ident;)*) => {$(
        mod $module {
            use super::*;

            #[method(File::Stat, $name)]
            pub fn of_stat(stat: Stat) -> Result<Value> {
                if stat.0.stx_mask & libc::$mask == 0 {
                    raise!(NotImplementedError, "{}() is unimplemented on this filesystem", $name);
                }
                Ok(time(stat.0.$field))
            }

            #[method(File, $name)]
            fn of_file(vm: &mut Vm, io: RIo) -> Result<Value> {
                of_stat(Stat(of_io(vm, io)?))
            }

            #[method(File, $name, singleton)]
            fn of_path(vm: &mut Vm, _: Value, file: Value) -> Result<Value> {
                of_stat(Stat(required(vm, file, concat!("rb_file_s_", $name))?))
            }
        }
    )*};
}

times! {
    accessed "atime" stx_atime STATX_BASIC_STATS;
    modified "mtime" stx_mtime STATX_BASIC_STATS;
    changed "ctime" stx_ctime STATX_BASIC_STATS;
    born "birthtime" stx_btime STATX_BTIME;
}

macro_rules! fields {
    ($status:ident; $($function:ident => $value:expr;)*) => {$(
        #[method(File::Stat)]
        fn $function(stat: Stat) -> u64 {
            let $status = stat.0;
            u64::from($value)
        }
    )*};
}

fields! { status;
    dev => libc::makedev(status.stx_dev_major, status.stx_dev_minor);
    dev_major => status.stx_dev_major;
    dev_minor => status.stx_dev_minor;
    rdev => libc::makedev(status.stx_rdev_major, status.stx_rdev_minor);
    rdev_major => status.stx_rdev_major;
    rdev_minor => status.stx_rdev_minor;
    ino => status.stx_ino;
    mode => status.stx_mode;
    nlink => status.stx_nlink;
    uid => status.stx_uid;
    gid => status.stx_gid;
    size => status.stx_size;
    blksize => status.stx_blksize;
    blocks => status.stx_blocks;
}

/// Defines one question as a method of File::Stat, of FileTest and of the class File. A missing file gets the default.
macro_rules! questions {
    ($status:ident; $($module:ident $name:literal -> $kind:ty = $answer:expr;)*) => {$(
        mod $module {
            use super::*;

            #[method(File::Stat, $name)]
            fn of_stat(stat: Stat) -> $kind {
                let $status = &stat.0;
                $answer
            }

            #[method(File, $name, singleton)]
            #[method(FileTest, $name, module_function)]
            pub fn of_path(_: Value, file: Probe) -> $kind {
                file.0.map(|status| of_stat(Stat(status))).unwrap_or_default()
            }
        }
    )*};
}

fn permissions_if(status: &statx, bit: u16) -> Option<u32> {
    (status.stx_mode & bit != 0).then_some(u32::from(status.stx_mode) & 0o777)
}

questions! { status;
    regular "file?" -> bool = file_type(status) == libc::S_IFREG;
    directory "directory?" -> bool = file_type(status) == libc::S_IFDIR;
    pipe "pipe?" -> bool = file_type(status) == libc::S_IFIFO;
    socket "socket?" -> bool = file_type(status) == libc::S_IFSOCK;
    block_device "blockdev?" -> bool = file_type(status) == libc::S_IFBLK;
    character_device "chardev?" -> bool = file_type(status) == libc::S_IFCHR;
    set_user "setuid?" -> bool = status.stx_mode & 0o4000 != 0;
    set_group "setgid?" -> bool = status.stx_mode & 0o2000 != 0;
    sticky "sticky?" -> bool = status.stx_mode & 0o1000 != 0;
    filled "size?" -> Option<u64> = Some(status.stx_size).filter(|size| *size > 0);
    owned "owned?" -> bool = status.stx_uid == users::user_ids()[1];
    group_owned "grpowned?" -> bool = users::is_member(status.stx_gid, true);
    world_readable "world_readable?" -> Option<u32> = permissions_if(status, 4);
    world_writable "world_writable?" -> Option<u32> = permissions_if(status, 2);
}

#[method(File::Stat, "zero?")]
fn is_zero(stat: Stat) -> bool {
    stat.0.stx_size == 0
}

#[method(File, "zero?", "empty?", singleton)]
#[method(FileTest, "zero?", "empty?", module_function)]
fn is_empty(_: Value, file: Probe) -> bool {
    file.0.is_ok_and(|status| is_zero(Stat(status)))
}

#[method(File, "exist?", singleton)]
#[method(FileTest, "exist?", module_function)]
fn exists(_: Value, file: Probe) -> bool {
    file.0.is_ok()
}

#[method(Dir, "exist?", singleton)]
pub fn is_directory(receiver: Value, file: Probe) -> bool {
    directory::of_path(receiver, file)
}

#[method(File::Stat, "symlink?")]
fn is_link(stat: Stat) -> bool {
    file_type(&stat.0) == libc::S_IFLNK
}

#[method(File, "symlink?", singleton)]
#[method(FileTest, "symlink?", module_function)]
fn names_link(_: Value, path: FilePath) -> bool {
    sys::lstat(path.c()).is_ok_and(|status| is_link(Stat(status)))
}

#[method(File, "identical?", singleton)]
#[method(FileTest, "identical?", module_function)]
fn are_identical(_: Value, first: Probe, second: Probe) -> bool {
    let identity = |file: Probe| file.0.ok().map(|status| (dev(Stat(status)), status.stx_ino));
    identity(first).is_some_and(|first| Some(first) == identity(second))
}

/// Whether the mode bits give this process `access`, as its effective user or as its real one.
fn permits(status: &statx, access: i32, is_effective: bool) -> bool {
    let (user, bits) = (users::user_ids()[usize::from(is_effective)], i32::from(status.stx_mode));
    match user {
        0 => access != libc::X_OK || bits & 0o111 != 0,
        _ if user == status.stx_uid => bits >> 6 & access != 0,
        _ if users::is_member(status.stx_gid, is_effective) => bits >> 3 & access != 0,
        _ => bits & access != 0,
    }
}

macro_rules! accesses {
    ($($module:ident $name:literal $access:ident $is_effective:literal;)*) => {$(
        mod $module {
            use super::*;

            #[method(File::Stat, $name)]
            fn of_stat(stat: Stat) -> bool {
                permits(&stat.0, libc::$access, $is_effective)
            }

            #[method(File, $name, singleton)]
            #[method(FileTest, $name, module_function)]
            fn of_path(_: Value, path: FilePath) -> bool {
                let flags = if $is_effective { libc::AT_EACCESS } else { 0 };
                sys::faccessat(libc::AT_FDCWD, path.c(), libc::$access, flags).is_ok()
            }
        }
    )*};
}

accesses! {
    readable "readable?" R_OK true;
    writable "writable?" W_OK true;
    executable "executable?" X_OK true;
    really_readable "readable_real?" R_OK false;
    really_writable "writable_real?" W_OK false;
    really_executable "executable_real?" X_OK false;
}

#[method(File::Stat)]
fn ftype(stat: Stat) -> RString {
    RString::ascii(match file_type(&stat.0) {
        libc::S_IFREG => "file",
        libc::S_IFDIR => "directory",
        libc::S_IFCHR => "characterSpecial",
        libc::S_IFBLK => "blockSpecial",
        libc::S_IFIFO => "fifo",
        libc::S_IFLNK => "link",
        libc::S_IFSOCK => "socket",
        _ => "unknown",
    })
}

#[method(File, "ftype", singleton)]
fn type_of_path(vm: &mut Vm, _: Value, path: FilePath) -> Result<RString> {
    Ok(ftype(Stat(sys::lstat(path.c()).or_raise_in(vm, "rb_file_s_ftype", path)?)))
}

#[method(File::Stat, "<=>")]
fn compare(stat: Stat, other: Value) -> Option<std::cmp::Ordering> {
    let modified = |status: statx| (status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec);
    Some(modified(stat.0).cmp(&modified(other.cast::<Data<Status>>()?.0.get()?)))
}

#[method(File::Stat)]
fn inspect(vm: &mut Vm, object: Data<Status>) -> Result<String> {
    let class = object.value().class();
    let Some(stat) = object.0.get().map(Stat) else { return Ok(format!("#<{class}: uninitialized>")) };
    let status = stat.0;
    let mut shown = format!("#<{class} dev={:#x}, ino={}, mode=0{:o}, ", dev(stat), status.stx_ino, status.stx_mode);
    shown += &format!(
        "nlink={}, uid={}, gid={}, rdev={:#x}, ",
        status.stx_nlink,
        status.stx_uid,
        status.stx_gid,
        rdev(stat)
    );
    shown += &format!("size={}, blksize={}, blocks={}", status.stx_size, status.stx_blksize, status.stx_blocks);
    for (name, stamp) in [("atime", status.stx_atime), ("mtime", status.stx_mtime), ("ctime", status.stx_ctime)] {
        shown += &format!(", {name}={}", vm.inspect(time(stamp))?);
    }
    Ok(shown + ">")
}
