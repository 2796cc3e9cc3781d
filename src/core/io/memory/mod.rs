//! IO::Buffer: bytes that are allocated, mapped from a file, or borrowed from a String or another buffer.
//!
//! Invariant: a buffer that borrows holds an offset, never an address, and each use finds the bytes afresh. So freeing
//! or resizing the owner can make a borrower invalid, but never unsafe.

mod access;
mod numbers;
mod transfer;

use std::cell::Cell;

use balas_vm::convert::{Integer, Nilable};
use balas_vm::object::string::LOCKED as STRING_LOCKED;
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use super::RIo;
use super::sys::{self, OrRaise};

pub const EXTERNAL: i32 = 1;
pub const INTERNAL: i32 = 2;
pub const MAPPED: i32 = 4;
pub const SHARED: i32 = 8;
const FILE: i32 = 16;
pub const LOCKED: i32 = 32;
pub const PRIVATE: i32 = 64;
pub const READONLY: i32 = 128;
pub const PAGE_SIZE: usize = 4096;
pub const DEFAULT_SIZE: usize = 16 * PAGE_SIZE;

#[derive(Clone, Copy, Default, Trace)]
enum Place {
    #[default]
    Nowhere,
    /// The flags say how to release it.
    At(usize),
    InString(RString, usize),
    InBuffer(RBuffer, usize),
}

#[derive(Default, Trace)]
pub struct Memory {
    place: Field<Place>,
    size: Cell<usize>,
    flags: Cell<i32>,
}

data_type!(Memory, "IO::Buffer");

pub type RBuffer = Data<Memory>;

#[init]
fn define(_: &mut Vm) -> Result<()> {
    let class = classes::IOBuffer.get();
    class.set_allocator(Allocator::Native(|_, class| Ok(Data::new(class, Memory::default()).value())));
    for name in ["LockedError", "AllocationError", "AccessError", "InvalidatedError"] {
        class.define_class(name, classes::RuntimeError.get());
    }
    class.define_class("MaskError", classes::ArgumentError.get());
    let numbers = [
        ("PAGE_SIZE", PAGE_SIZE as i32),
        ("DEFAULT_SIZE", DEFAULT_SIZE as i32),
        ("EXTERNAL", EXTERNAL),
        ("INTERNAL", INTERNAL),
        ("MAPPED", MAPPED),
        ("SHARED", SHARED),
        ("LOCKED", LOCKED),
        ("PRIVATE", PRIVATE),
        ("READONLY", READONLY),
        ("LITTLE_ENDIAN", 4),
        ("BIG_ENDIAN", 8),
        ("HOST_ENDIAN", 4),
        ("NETWORK_ENDIAN", 8),
    ];
    numbers.into_iter().for_each(|(name, number)| class.insert_constant(intern(name), number));
    Ok(())
}

fn failure(class: Id, message: &str) -> Error {
    let class = classes::IOBuffer.get().own_constant(class).and_then(|constant| constant.value.cast());
    Error::new(class.unwrap_or_else(|| classes::RuntimeError.get()), message)
}

/// A size, an offset or a length, which `role` names in errors.
fn quantity(vm: &mut Vm, value: Value, role: &str) -> Result<usize> {
    value.cast::<Integer>().ok_or_else(|| err!(TypeError, "not an Integer"))?;
    usize::try_from(value.to::<i64>(vm)?).map_err(|_| err!(ArgumentError, "{role} can't be negative!"))
}

fn map(size: usize, protection: i32, flags: i32, fd: i32, offset: i64) -> std::io::Result<usize> {
    // SAFETY: the kernel chooses the address.
    sys::check(unsafe { libc::mmap(std::ptr::null_mut(), size, protection, flags, fd, offset) } as isize)
        .map(|start| start as usize)
}

fn flags_for(size: usize) -> i32 {
    if size >= PAGE_SIZE { MAPPED } else { INTERNAL }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.release();
    }
}

impl Memory {
    fn is(&self, flags: i32) -> bool {
        self.flags.get() & flags != 0
    }

    fn release(&self) {
        let Place::At(start) = self.place.get() else { return };
        // SAFETY: the memory is this buffer's own, was obtained as the flags say, and is then forgotten.
        unsafe {
            if self.is(INTERNAL) {
                libc::free(start as _);
            } else if self.is(MAPPED) {
                libc::munmap(start as _, self.size.get());
            }
        }
    }

    fn assign(&self, place: Place, size: usize, flags: i32) {
        self.release();
        self.place.set(place);
        self.size.set(size);
        self.flags.set(flags);
    }

    /// Takes memory that C code owns, or with `INTERNAL` or `MAPPED` gives up.
    ///
    /// # Safety
    /// It stays valid for as long as the buffer has it.
    pub unsafe fn adopt(&self, start: *mut u8, size: usize, flags: i32) {
        self.assign(Place::At(start as usize), size, flags);
    }

    /// Takes `size` new zero bytes.
    pub fn allocate(&self, vm: &mut Vm, size: usize, flags: i32) -> Result<()> {
        let start = match size {
            0 => {
                self.assign(Place::Nowhere, 0, 0);
                return Ok(());
            }
            // SAFETY: any size may be asked for.
            _ if flags & INTERNAL != 0 => unsafe { libc::calloc(size, 1) as usize },
            _ if flags & MAPPED != 0 => {
                let sharing = if flags & SHARED != 0 { libc::MAP_SHARED } else { libc::MAP_PRIVATE };
                map(size, libc::PROT_READ | libc::PROT_WRITE, sharing | libc::MAP_ANONYMOUS, -1, 0)
                    .or_raise_about(vm, "io_buffer_map_memory:mmap")?
            }
            _ => 0,
        };
        if start == 0 {
            return Err(failure(id!("AllocationError"), "Could not allocate buffer!"));
        }
        balas_gc::note_external(size);
        self.assign(Place::At(start), size, flags);
        Ok(())
    }

    /// `None` if what it borrows from no longer covers it.
    fn start(&self) -> Option<*mut u8> {
        let within = |start: *mut u8, len: usize, offset: usize| {
            (offset + self.size.get() <= len).then(|| start.wrapping_add(offset))
        };
        match self.place.get() {
            Place::Nowhere => Some(std::ptr::dangling_mut()),
            Place::At(start) => Some(start as *mut u8),
            Place::InString(string, offset) => within(string.as_ptr(), string.len(), offset),
            Place::InBuffer(owner, offset) if matches!(owner.place.get(), Place::At(_)) => {
                within(owner.start()?, owner.size.get(), offset)
            }
            Place::InBuffer(..) => None,
        }
    }

    /// The bytes, until Ruby code next runs. They are cells because buffers may overlap.
    pub fn bytes(&self) -> Result<&[Cell<u8>]> {
        let start = self.start().ok_or_else(|| failure(id!("InvalidatedError"), "Buffer has been invalidated!"))?;
        // SAFETY: the module's invariant.
        Ok(unsafe { std::slice::from_raw_parts(start.cast(), self.size.get()) })
    }

    pub fn flags(&self) -> i32 {
        self.flags.get()
    }

    pub fn lock(&self) -> Result<()> {
        let was_locked = self.flags.replace(self.flags.get() | LOCKED) & LOCKED != 0;
        if was_locked { Err(failure(id!("LockedError"), "Buffer already locked!")) } else { Ok(()) }
    }

    pub fn unlock(&self) -> Result<()> {
        let was_locked = self.flags.replace(self.flags.get() & !LOCKED) & LOCKED != 0;
        if was_locked { Ok(()) } else { Err(failure(id!("LockedError"), "Buffer not locked!")) }
    }

    fn check_unlocked(&self) -> Result<()> {
        if self.is(LOCKED) { Err(failure(id!("LockedError"), "Buffer is locked!")) } else { Ok(()) }
    }
}

pub fn writable_bytes<'a>(buffer: RBuffer) -> Result<&'a [Cell<u8>]> {
    let is_frozen_string = matches!(buffer.place.get(), Place::InString(string, _) if string.is_frozen());
    if buffer.is(READONLY) || is_frozen_string {
        return Err(failure(id!("AccessError"), "Buffer is not writable!"));
    }
    if let Place::InString(string, _) = buffer.place.get() {
        // This unshares the string, and has it forget what it knew of its characters.
        string.builder().bytes_mut();
    }
    buffer.payload().bytes()
}

fn new(class: RClass) -> RBuffer {
    Data::new(class, Memory::default())
}

fn warn_experimental(vm: &mut Vm) -> Result<()> {
    static HAS_WARNED: Locked<Cell<bool>> = Locked::new(Cell::new(false));
    if !HAS_WARNED.replace(true) && crate::exception::warning::is_enabled(Value::NIL, sym!("experimental"))? {
        let message = "IO::Buffer is experimental and both the Ruby and C interface may change in the future!";
        vm.warn_in(vm.source_position(), message, sym!("experimental"))?;
    }
    Ok(())
}

#[method(IO::Buffer, private)]
fn initialize(vm: &mut Vm, buffer: RBuffer, size: Option<Value>, flags: Option<Value>) -> Result<()> {
    warn_experimental(vm)?;
    let size = size.map_or(Ok(DEFAULT_SIZE), |size| quantity(vm, size, "Size"))?;
    let flags = flags.map(|flags| quantity(vm, flags, "Flags")).transpose()?.map(|flags| flags as i32);
    buffer.check_unlocked().and_then(|()| buffer.allocate(vm, size, flags.unwrap_or_else(|| flags_for(size))))
}

#[method(IO::Buffer, private)]
fn initialize_copy(vm: &mut Vm, copy: RBuffer, original: RBuffer) -> Result<()> {
    copy.check_unlocked()?;
    if copy != original {
        copy.allocate(vm, original.size.get(), flags_for(original.size.get()))?;
        access::copy_bytes(original.bytes()?, copy.bytes()?);
    }
    Ok(())
}

fn lend_string(vm: &mut Vm, class: RClass, string: RString, block: Block) -> Result<Value> {
    let (buffer, locks) = (new(class), !string.is_frozen());
    if locks {
        string.modify(vm)?;
        string.set_flag(STRING_LOCKED, true);
    }
    buffer.assign(Place::InString(string, 0), string.len(), EXTERNAL | if locks { 0 } else { READONLY });
    let outcome = block.call(vm, &[buffer.value()]);
    string.set_flag(STRING_LOCKED, false);
    buffer.assign(Place::Nowhere, 0, 0);
    outcome
}

#[method(IO::Buffer, "for", singleton)]
fn over_string(vm: &mut Vm, class: RClass, string: RString, block: Block) -> Result<Value> {
    if block.is_given() {
        return lend_string(vm, class, string, block);
    }
    let buffer = new(class);
    buffer.assign(Place::InString(string.frozen_copy(), 0), string.len(), EXTERNAL | READONLY);
    Ok(buffer.value())
}

#[method(IO::Buffer, singleton)]
fn string(vm: &mut Vm, class: RClass, length: Value, block: Block) -> Result<RString> {
    length.cast::<Integer>().ok_or_else(|| err!(TypeError, "not an Integer"))?;
    let length = usize::try_from(length.to::<i64>(vm)?)
        .map_err(|_| err!(ArgumentError, "negative string size (or size too big)"))?;
    block.proc().ok_or_else(|| balas_vm::error::local_jump_error("no block given", id!("noreason"), Value::NIL))?;
    let string = RString::binary("");
    string.builder().resize(length)?;
    lend_string(vm, class, string, block).map(|_| string)
}

#[method(IO::Buffer, "map", singleton)]
fn map_file(
    vm: &mut Vm,
    class: RClass,
    io: RIo,
    size: Option<Nilable<Value>>,
    offset: Option<i64>,
    flags: Option<i32>,
) -> Result<RBuffer> {
    warn_experimental(vm)?;
    let (available, flags) = (crate::file::status::size_of_io(vm, io)? as usize, flags.unwrap_or(0));
    let size = size.and_then(|size| size.0).map(|size| quantity(vm, size, "Size")).transpose()?;
    let offset = usize::try_from(offset.unwrap_or(0)).map_err(|_| err!(ArgumentError, "Offset can't be negative!"))?;
    let size = match size {
        _ if available == 0 => raise!(ArgumentError, "Invalid negative or zero file size!"),
        Some(0) => raise!(ArgumentError, "Size can't be zero!"),
        Some(size) if size > available => raise!(ArgumentError, "Size can't be larger than file size!"),
        _ if offset.saturating_add(size.unwrap_or(0)) > available => raise!(ArgumentError, "Offset too large!"),
        size => size.unwrap_or(available - offset),
    };
    let protection = libc::PROT_READ | if flags & READONLY == 0 { libc::PROT_WRITE } else { 0 };
    let (sharing, kind) =
        if flags & PRIVATE == 0 { (libc::MAP_SHARED, EXTERNAL | SHARED) } else { (libc::MAP_PRIVATE, PRIVATE) };
    let buffer = new(class);
    let start = map(size, protection, sharing, io.state().descriptor()?, offset as i64)
        .or_raise_about(vm, "io_buffer_map_file:mmap")?;
    buffer.assign(Place::At(start), size, MAPPED | FILE | kind | flags & READONLY);
    Ok(buffer)
}

#[method(IO::Buffer)]
fn size(buffer: RBuffer) -> usize {
    buffer.size.get()
}

macro_rules! questions {
    ($buffer:ident; $($function:ident $name:literal = $answer:expr;)*) => {$(
        #[method(IO::Buffer, $name)]
        fn $function($buffer: RBuffer) -> bool {
            $answer
        }
    )*};
}

questions! { buffer;
    is_valid "valid?" = buffer.start().is_some();
    is_null "null?" = matches!(buffer.place.get(), Place::Nowhere);
    is_empty "empty?" = buffer.size.get() == 0;
    is_external "external?" = buffer.is(EXTERNAL);
    is_internal "internal?" = buffer.is(INTERNAL);
    is_mapped "mapped?" = buffer.is(MAPPED);
    is_shared "shared?" = buffer.is(SHARED);
    is_locked "locked?" = buffer.is(LOCKED);
    is_private "private?" = buffer.is(PRIVATE);
    is_readonly "readonly?" = buffer.is(READONLY);
}

#[method(IO::Buffer)]
fn to_s(buffer: RBuffer) -> String {
    let place = buffer.place.get();
    let marks = [
        (is_null(buffer), "NULL"),
        (buffer.is(EXTERNAL), "EXTERNAL"),
        (buffer.is(INTERNAL), "INTERNAL"),
        (buffer.is(MAPPED), "MAPPED"),
        (buffer.is(FILE), "FILE"),
        (buffer.is(SHARED), "SHARED"),
        (buffer.is(LOCKED), "LOCKED"),
        (buffer.is(READONLY), "READONLY"),
        (buffer.is(PRIVATE), "PRIVATE"),
        (matches!(place, Place::InString(..)), "STRING"),
        (matches!(place, Place::InString(..) | Place::InBuffer(..)), "SLICE"),
        (!is_valid(buffer), "INVALID"),
    ];
    let marks: String = marks.iter().filter(|(holds, _)| *holds).map(|(_, name)| format!(" {name}")).collect();
    let address = buffer.start().filter(|_| !is_null(buffer)).map_or(0, |start| start as usize);
    format!("#<{} {address:#018x}+{}{marks}>", buffer.value().class(), buffer.size.get())
}

#[method(IO::Buffer)]
fn locked(vm: &mut Vm, buffer: RBuffer, block: Block) -> Result<Value> {
    buffer.lock()?;
    let outcome = block.call(vm, &[buffer.value()]);
    buffer.flags.update(|flags| flags & !LOCKED);
    outcome
}

#[method(IO::Buffer)]
pub fn free(buffer: RBuffer) -> Result<RBuffer> {
    buffer.check_unlocked().map(|()| buffer.assign(Place::Nowhere, 0, 0)).map(|()| buffer)
}

fn move_contents(from: RBuffer, to: RBuffer) {
    to.assign(from.place.get(), from.size.get(), from.flags.take());
    from.assign(Place::Nowhere, 0, 0);
}

#[method(IO::Buffer)]
pub fn transfer(buffer: RBuffer) -> Result<RBuffer> {
    buffer.check_unlocked().map_err(|_| failure(id!("LockedError"), "Cannot transfer ownership of locked buffer!"))?;
    let heir = new(buffer.value().class());
    move_contents(buffer, heir);
    Ok(heir)
}

#[method(IO::Buffer)]
pub fn resize(vm: &mut Vm, buffer: RBuffer, size: Value) -> Result<RBuffer> {
    let size = quantity(vm, size, "Size")?;
    buffer.check_unlocked().map_err(|_| failure(id!("LockedError"), "Cannot resize locked buffer!"))?;
    if buffer.is(EXTERNAL) {
        return Err(failure(id!("AccessError"), "Cannot resize external buffer!"));
    }
    if size == 0 && buffer.is(MAPPED) {
        return Err(sys::error(vm, libc::EINVAL, "", "rb_io_buffer_resize:mremap"));
    }
    let resized = new(classes::IOBuffer.get());
    resized.allocate(vm, size, if buffer.is(INTERNAL | MAPPED) { buffer.flags.get() } else { flags_for(size) })?;
    access::copy_bytes(buffer.bytes()?, resized.bytes()?);
    move_contents(resized, buffer);
    Ok(buffer)
}

#[method(IO::Buffer)]
fn slice(vm: &mut Vm, buffer: RBuffer, offset: Option<Value>, length: Option<Value>) -> Result<RBuffer> {
    let range = access::span(vm, buffer, offset, length)?;
    let place = match buffer.place.get() {
        Place::Nowhere => Place::Nowhere,
        Place::At(_) => Place::InBuffer(buffer, range.start),
        Place::InString(string, offset) => Place::InString(string, offset + range.start),
        Place::InBuffer(owner, offset) => Place::InBuffer(owner, offset + range.start),
    };
    let slice = new(buffer.value().class());
    slice.assign(place, range.len(), buffer.flags.get() & READONLY);
    Ok(slice)
}
