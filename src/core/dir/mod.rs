//! Dir: listing folders, and the current one.

pub mod glob;

use std::cell::Cell;
use std::ffi::CStr;
use std::ptr::NonNull;

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use crate::file::expand::{current_directory, home_directory};
use crate::file::{FilePath, Unsigned, check_no_nul, external_string, os_path};
use crate::io::open::ensuring;
use crate::io::sys::{self, OrRaise};

#[derive(Trace)]
pub struct Directory {
    /// Open while it is here.
    #[untraced]
    handle: Cell<Option<NonNull<libc::DIR>>>,
    path: Field<Option<RString>>,
    encoding: Cell<Encoding>,
}

data_type!(Directory, "dir");

type RDir = Data<Directory>;

impl Drop for Directory {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

fn allocate(class: RClass) -> RDir {
    let encoding = Cell::new(crate::encoding::default_external());
    Data::new(class, Directory { handle: Cell::new(None), path: Field::default(), encoding })
}

#[init]
fn define(_: &mut Vm) -> Result<()> {
    classes::Dir.get().set_allocator(Allocator::Native(|_, class| Ok(allocate(class).value())));
    Ok(())
}

fn opened(handle: *mut libc::DIR) -> std::io::Result<NonNull<libc::DIR>> {
    NonNull::new(handle).ok_or_else(std::io::Error::last_os_error)
}

impl Directory {
    fn handle(&self) -> Result<*mut libc::DIR> {
        self.handle.get().map(NonNull::as_ptr).ok_or_else(|| err!(IOError, "closed directory"))
    }

    fn close(&self) -> std::io::Result<i32> {
        // SAFETY: it was open, and is forgotten.
        self.handle.take().map_or(Ok(0), |handle| sys::check(unsafe { libc::closedir(handle.as_ptr()) }))
    }

    fn next(&self, includes_dots: bool) -> Result<Option<RString>> {
        loop {
            // SAFETY: an open handle; the entry lasts until the next call.
            let name = unsafe {
                libc::readdir(self.handle()?).as_ref().map(|entry| CStr::from_ptr(entry.d_name.as_ptr()).to_bytes())
            };
            if includes_dots || !matches!(name, Some(b"." | b"..")) {
                return Ok(name.map(|name| external_string(name, self.encoding.get())));
            }
        }
    }
}

#[method(Dir, private, counts_required)]
fn initialize(vm: &mut Vm, directory: RDir, path: FilePath, keywords: Keywords) -> Result<RDir> {
    if let [Some(name)] = keywords.only(vm, [id!("encoding")])?.map(|name| name.and_then(Value::non_nil)) {
        directory.encoding.set(crate::encoding::find(vm, name)?);
    }
    // SAFETY: a C string.
    let handle = sys::with_room(|| opened(unsafe { libc::opendir(path.c().as_ptr()) })).or_raise_in(
        vm,
        "dir_initialize",
        path,
    )?;
    directory.close().or_raise(vm)?;
    directory.handle.set(Some(handle));
    directory.path.set(Some(path.string()));
    Ok(directory)
}

#[method(Dir, singleton)]
fn for_fd(vm: &mut Vm, class: RClass, fd: i32) -> Result<RDir> {
    let directory = allocate(class);
    // SAFETY: it checks the number, and the program gives the descriptor away.
    directory.handle.set(Some(opened(unsafe { libc::fdopendir(fd) }).or_raise_about(vm, "fdopendir")?));
    Ok(directory)
}

fn using<R>(
    vm: &mut Vm,
    class: RClass,
    path: FilePath,
    keywords: Keywords,
    body: impl FnOnce(&mut Vm, RDir) -> Result<R>,
) -> Result<R> {
    let directory = initialize(vm, allocate(class), path, keywords)?;
    let outcome = body(vm, directory);
    ensuring(vm, outcome, |vm| close(vm, directory))
}

#[method(Dir, singleton, counts_required)]
fn open(vm: &mut Vm, class: RClass, path: FilePath, keywords: Keywords, block: Block) -> Result<Value> {
    match block.proc() {
        Some(block) => using(vm, class, path, keywords, |vm, directory| block.call(vm, &[directory.value()])),
        None => initialize(vm, allocate(class), path, keywords).map(Value::from),
    }
}

#[method(Dir)]
fn close(vm: &mut Vm, directory: RDir) -> Result<()> {
    directory.close().or_raise_about(vm, "closedir").map(drop)
}

#[method(Dir)]
fn read(directory: RDir) -> Result<Option<RString>> {
    directory.next(true)
}

#[method(Dir, "path", "to_path")]
fn path(directory: RDir) -> Option<RString> {
    directory.path.get().map(RString::dup)
}

#[method(Dir)]
fn inspect(directory: RDir) -> RString {
    let Some(path) = path(directory) else { return directory.value().default_string() };
    let shown = [format!("#<{}:", directory.value().class()).as_bytes(), path.bytes(), b">"].concat();
    RString::new(&shown, if shown.is_ascii() { Encoding::BINARY } else { path.encoding() })
}

#[method(Dir)]
fn fileno(directory: RDir) -> Result<i32> {
    // SAFETY: an open handle.
    Ok(unsafe { libc::dirfd(directory.handle()?) })
}

#[method(Dir, "tell", "pos")]
fn tell(directory: RDir) -> Result<i64> {
    // SAFETY: an open handle.
    Ok(unsafe { libc::telldir(directory.handle()?) })
}

#[method(Dir)]
fn seek(directory: RDir, position: i64) -> Result<RDir> {
    // SAFETY: an open handle; a wrong position only gives wrong entries.
    unsafe { libc::seekdir(directory.handle()?, position) };
    Ok(directory)
}

#[method(Dir, "pos=")]
fn set_position(directory: RDir, position: i64) -> Result<i64> {
    seek(directory, position).map(|_| position)
}

#[method(Dir)]
fn rewind(directory: RDir) -> Result<RDir> {
    // SAFETY: an open handle.
    unsafe { libc::rewinddir(directory.handle()?) };
    Ok(directory)
}

fn names(directory: RDir, includes_dots: bool) -> Result<RArray> {
    rewind(directory)?;
    std::iter::from_fn(|| directory.next(includes_dots).transpose()).collect()
}

fn yield_names(vm: &mut Vm, directory: RDir, includes_dots: bool, block: Block) -> Result<Value> {
    if !block.is_given() {
        return Ok(crate::io::enumerator(vm, directory.value(), Args::new(&[])));
    }
    rewind(directory)?;
    while let Some(name) = directory.next(includes_dots)? {
        block.call(vm, &[name.value()])?;
    }
    Ok(directory.value())
}

#[method(Dir)]
fn children(directory: RDir) -> Result<RArray> {
    names(directory, false)
}

#[method(Dir)]
fn each(vm: &mut Vm, directory: RDir, block: Block) -> Result<Value> {
    yield_names(vm, directory, true, block)
}

#[method(Dir)]
fn each_child(vm: &mut Vm, directory: RDir, block: Block) -> Result<Value> {
    yield_names(vm, directory, false, block)
}

#[method(Dir, singleton)]
fn entries(vm: &mut Vm, class: RClass, path: FilePath, keywords: Keywords) -> Result<RArray> {
    using(vm, class, path, keywords, |_, directory| names(directory, true))
}

#[method(Dir, "children", singleton)]
fn children_of(vm: &mut Vm, class: RClass, path: FilePath, keywords: Keywords) -> Result<RArray> {
    using(vm, class, path, keywords, |_, directory| names(directory, false))
}

fn each_in(vm: &mut Vm, class: RClass, args: Args, includes_dots: bool) -> Result<Value> {
    match args.split_keywords() {
        _ if !args.block.is_given() => Ok(crate::io::enumerator(vm, class.value(), args)),
        ([path], keywords) => {
            let path = path.to(vm)?;
            using(vm, class, path, keywords, |vm, directory| yield_names(vm, directory, includes_dots, args.block))
                .map(|_| Value::NIL)
        }
        (values, _) => Err(balas_vm::error::arity_error(values.len(), 1, 1)),
    }
}

#[method(Dir, singleton)]
fn foreach(vm: &mut Vm, class: RClass, args: Args) -> Result<Value> {
    each_in(vm, class, args, true)
}

#[method(Dir, "each_child", singleton)]
fn each_child_of(vm: &mut Vm, class: RClass, args: Args) -> Result<Value> {
    each_in(vm, class, args, false)
}

#[method(Dir, "empty?", singleton)]
fn is_empty(vm: &mut Vm, _: Value, path: FilePath) -> Result<bool> {
    match os_path(path.bytes()).read_dir() {
        Err(error) if sys::errno_of(&error) == libc::ENOTDIR => Ok(false),
        listing => Ok(listing.or_raise_in(vm, "rb_dir_s_empty_p", path)?.next().is_none()),
    }
}

#[method(Dir, singleton)]
fn mkdir(vm: &mut Vm, _: Value, path: FilePath, mode: Option<Unsigned>) -> Result<i32> {
    sys::mkdir(path.c(), mode.map_or(0o777, |mode| mode.0)).or_raise_in(vm, "dir_s_mkdir", path)
}

#[method(Dir, "rmdir", "delete", "unlink", singleton)]
fn rmdir(vm: &mut Vm, _: Value, path: FilePath) -> Result<i32> {
    sys::rmdir(path.c()).or_raise_in(vm, "dir_s_rmdir", path)
}

#[method(Dir, singleton)]
fn chroot(vm: &mut Vm, _: Value, path: FilePath) -> Result<i32> {
    sys::chroot(path.c()).or_raise_in(vm, "dir_s_chroot", path)
}

#[method(Dir, "pwd", "getwd", singleton)]
fn pwd(vm: &mut Vm, _: Value) -> Result<RString> {
    current_directory(vm)
}

#[method(Dir, singleton)]
fn home(_: Value, user: Option<Nilable<RString>>) -> Result<RString> {
    let user = user.and_then(|user| user.0).map(check_no_nul).transpose()?;
    home_directory(user.map_or(&[], RString::bytes))
}

/// The thread that is inside a `chdir` block.
static VISITOR: Root<Option<Value>> = Root::new(None);

/// Changes the directory with `enter`, and runs any block with `values`. The caller then goes back.
fn change(vm: &mut Vm, block: Block, values: &[Value], enter: impl FnOnce(&mut Vm) -> Result<i32>) -> Result<Value> {
    let (outer, thread) = (VISITOR.get(), crate::thread::current().value());
    match outer {
        Some(visitor) if visitor != thread => raise!(RuntimeError, "conflicting chdir during another chdir block"),
        Some(_) if !block.is_given() => vm.warn("conflicting chdir during another chdir block")?,
        _ => {}
    }
    let entered = enter(vm)?;
    let Some(block) = block.proc() else { return Ok(entered.into()) };
    VISITOR.set(Some(thread));
    let outcome = block.call(vm, values);
    VISITOR.set(outer);
    outcome
}

#[method(Dir, singleton)]
fn chdir(vm: &mut Vm, _: Value, path: Option<FilePath>, block: Block) -> Result<Value> {
    let default = || match std::env::var_os("HOME").or_else(|| std::env::var_os("LOGDIR")) {
        Some(home) => FilePath::new(crate::file::system_string(home.as_encoded_bytes())),
        None => raise!(ArgumentError, "HOME/LOGDIR not set"),
    };
    let go = |vm: &mut Vm, path: FilePath| sys::chdir(path.c()).or_raise_in(vm, "chdir_path", path);
    let (path, mut origin) = (path.map_or_else(default, Ok)?, None);
    let outcome = change(vm, block, &[path.into()], |vm| {
        origin = block.is_given().then(|| FilePath::new(current_directory(vm)?)).transpose()?;
        go(vm, path)
    });
    ensuring(vm, outcome, |vm| origin.map_or(Ok(0), |origin| go(vm, origin)).map(drop))
}

#[method(Dir, singleton)]
fn fchdir(vm: &mut Vm, class: RClass, fd: i32, block: Block) -> Result<Value> {
    let go = |vm: &mut Vm, fd| sys::fchdir(fd).or_raise_about(vm, "fchdir");
    let mut origin = None;
    let outcome = change(vm, block, &[], |vm| {
        let here = FilePath::new(RString::ascii("."))?;
        origin = block.is_given().then(|| initialize(vm, allocate(class), here, Keywords(None))).transpose()?;
        go(vm, fd)
    });
    ensuring(vm, outcome, |vm| origin.map_or(Ok(()), |origin| go(vm, fileno(origin)?).and(close(vm, origin))))
}

#[method(Dir, "chdir")]
fn enter(vm: &mut Vm, directory: RDir, block: Block) -> Result<Value> {
    fchdir(vm, classes::Dir.get(), fileno(directory)?, block)
}
