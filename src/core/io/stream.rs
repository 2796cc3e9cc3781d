//! An IO object and its state, which is C's `struct rb_io`.
//!
//! Invariant: a stream's buffers change only under the global lock. A thread gives the lock up to wait for a
//! descriptor, never to move bytes, so it must look at the stream again after anything that may have waited.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::mem::offset_of;

use balas_encoding::transcode::{Converter, Decorator};
use balas_vm::heap::{self, Layout, OrderedMap};
use balas_vm::prelude::*;
use balas_vm::value::Header;

use super::buffer::Buffer;
use super::sys;

/// The bits of [`Stream::mode`].
pub mod mode {
    pub const READABLE: i32 = 0x1;
    pub const WRITABLE: i32 = 0x2;
    pub const READ_WRITE: i32 = READABLE | WRITABLE;
    pub const BINARY: i32 = 0x4;
    pub const SYNC: i32 = 0x8;
    pub const TTY: i32 = 0x10;
    pub const DUPLEX: i32 = 0x20;
    pub const APPEND: i32 = 0x40;
    pub const CREATE: i32 = 0x80;
    pub const EXCLUSIVE: i32 = 0x400;
    pub const TRUNCATE: i32 = 0x800;
    pub const TEXT: i32 = 0x1000;
    /// Someone else closes the descriptor.
    pub const EXTERNAL: i32 = 0x10000;
    /// A broken pipe ends the program quietly, as SIGPIPE would.
    pub const SIGNAL_ON_EPIPE: i32 = 0x20000;
    pub const ENCODING_BY_BOM: i32 = 0x100000;
}

/// How a stream's text is encoded.
#[derive(Clone, Copy, Default, Trace)]
pub struct Encodings {
    /// The encoding of the strings that the program reads, if it named one.
    pub strings: Option<Encoding>,
    /// The encoding of the file, when reading converts from it.
    pub converted_from: Option<Encoding>,
    #[untraced]
    pub newline: Option<Decorator>,
    /// Keywords for `String#encode`, other than those about newlines.
    pub options: Option<RHash>,
}

#[derive(Default)]
#[repr(C)]
pub struct Stream {
    pub object: Cell<Value>,
    pub stdio_file: Cell<*mut libc::FILE>,
    /// Negative once closed.
    pub fd: Cell<i32>,
    pub mode: Cell<i32>,
    /// The child at the other end, or zero.
    pub pid: Cell<i32>,
    pub lineno: Cell<i32>,
    pub path: Cell<Value>,
    finalize: Cell<usize>,
    pub write_buffer: Buffer,
    pub read_buffer: Buffer,
    /// Where writes go, if not to this descriptor.
    pub tied_for_writing: Cell<Option<RIo>>,
    /// The `rb_encoding` pointers for [`Encodings::strings`] and [`Encodings::converted_from`].
    c_encodings: Cell<[*const c_void; 2]>,
    c_conversion: [Cell<usize>; 3],
    /// Text that has been converted and not yet read.
    pub converted: Buffer,
    c_write_conversion: [Cell<usize>; 5],
    pub timeout: Cell<Value>,

    /// An identity Hash from each fiber that is in a scheduler's hook for this stream to that scheduler.
    pub parked: Cell<Option<RHash>>,
    /// Where `close` waits for those fibers to leave.
    pub departures: Cell<Option<crate::thread::mutex::RCondition>>,
    /// Its place among all streams, by when it was made.
    serial: Cell<u64>,
    encodings: Cell<Encodings>,
    pub read_converter: RefCell<Option<Box<Converter>>>,
    /// Only for an encoding that has shift states.
    pub write_converter: RefCell<Option<Box<Converter>>>,
    /// Whether the descriptor is a regular file, once that has been asked.
    pub is_regular: Cell<Option<bool>>,
    /// Held for a write that may wait halfway, so that no other comes between its parts.
    pub write_lock: Cell<Option<crate::thread::mutex::RMutex>>,
}

const _: () = assert!(offset_of!(Stream, read_buffer) == 68 && offset_of!(Stream, tied_for_writing) == 88);
const _: () = assert!(offset_of!(Stream, converted) == 136 && offset_of!(Stream, timeout) == 200);

#[repr(C)]
pub struct FileCell {
    header: Header,
    /// Null until the object is initialized, and then the address of `stream`.
    pointer: Cell<*const Stream>,
    stream: Stream,
}

balas_vm::object_handle!(RIo(FileCell) if |value| value.has_type(Type::File));

/// Converts with `to_io`.
impl FromValue for RIo {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        value.convert(vm, "IO", id!("to_io"))
    }
}

pub type EncodingPointer = fn(Encoding) -> *const c_void;

/// Gives the C API's pointer for an encoding.
pub static C_ENCODING: Locked<Cell<EncodingPointer>> = Locked::new(Cell::new(|_| std::ptr::null()));

/// The streams that hold unwritten bytes at exit are among these. It keeps none of them alive.
static BUFFERED: Locked<RefCell<Option<OrderedMap<RIo, ()>>>> = Locked::new(RefCell::new(None));

static MADE: Locked<Cell<u64>> = Locked::new(Cell::new(0));

pub(super) fn register_layout() {
    heap::register_layout(Type::File, Layout { trace, finalize });
    classes::IO.get().set_allocator(Allocator::Native(|_, class| Ok(RIo::allocate(class).value())));
}

fn trace(object: Value) {
    if let Some(stream) = object.cast::<RIo>().map(RIo::state) {
        stream.write_lock.trace();
        (stream.parked.get(), stream.departures.get()).trace();
        (stream.path.get(), stream.timeout.get()).trace();
        (stream.tied_for_writing.get(), stream.encodings.get()).trace();
    }
}

fn finalize(object: Value) {
    let Some(stream) = object.cast::<RIo>().map(RIo::state) else { return };
    stream.flush_quietly();
    if stream.fd.get() > 2 && !stream.is(mode::EXTERNAL) {
        let _ = stream.close_descriptor();
    }
    if stream.pid.get() > 0 {
        let _ = sys::waitpid(stream.pid.get(), &mut 0, libc::WNOHANG);
    }
    stream.release_buffers();
}

/// Writes what every stream still holds, when the program ends. The oldest goes first, as in the reference until it
/// reuses the memory of dead objects.
pub fn flush_all() {
    let mut streams: Vec<RIo> = BUFFERED.borrow().iter().flat_map(|all| all.keys()).copied().collect();
    streams.sort_unstable_by_key(|io| io.state().serial.get());
    streams.iter().for_each(|io| io.state().flush_quietly());
}

impl RIo {
    pub fn allocate(class: RClass) -> Self {
        let header = Header::new(Type::File, 0, class);
        let io = Self(heap::allocate(FileCell { header, pointer: Cell::default(), stream: Stream::default() }));
        io.state().object.set(io.value());
        io.state().fd.set(-1);
        io.state().serial.set(MADE.replace(MADE.get() + 1));
        // Extensions store into the struct with no barrier.
        io.unprotect();
        heap::request_finalizer(io.value());
        io
    }

    /// An IO of this class over a descriptor, made without calling `initialize`.
    pub fn over(class: RClass, fd: i32, mode: i32) -> Self {
        let io = Self::allocate(class);
        io.attach(fd, mode);
        io
    }

    /// Initializes the object, forgetting whatever it held.
    pub fn attach(self, fd: i32, mode: i32) -> &'static Stream {
        let stream = self.state();
        stream.release_buffers();
        stream.fd.set(fd);
        stream.mode.set(mode);
        stream.is_regular.set(None);
        self.cell().pointer.set(stream);
        stream
    }

    /// The state, whether or not it is initialized. The reference keeps the object alive.
    #[inline]
    pub fn state<'a>(self) -> &'a Stream {
        &self.cell().stream
    }

    pub fn is_initialized(self) -> bool {
        !self.cell().pointer.get().is_null()
    }

    pub fn initialized<'a>(self) -> Result<&'a Stream> {
        if self.is_initialized() { Ok(self.state()) } else { Err(err!(IOError, "uninitialized stream")) }
    }

    /// The state of an IO that is open and not frozen.
    #[inline]
    pub fn open<'a>(self, vm: &mut Vm) -> Result<&'a Stream> {
        self.check_frozen(vm)?;
        self.state().descriptor().map(|_| self.state())
    }

    /// The IO that takes this one's writes.
    #[inline]
    pub fn for_writing(self) -> Self {
        self.state().tied_for_writing.get().unwrap_or(self)
    }
}

impl Stream {
    #[inline]
    pub fn io(&self) -> RIo {
        self.object.get().cast().expect("a stream lies in its IO")
    }

    /// Whether any of these mode bits is set.
    #[inline]
    pub fn is(&self, bits: i32) -> bool {
        self.mode.get() & bits != 0
    }

    pub fn set_mode(&self, bits: i32, on: bool) {
        self.mode.set(if on { self.mode.get() | bits } else { self.mode.get() & !bits });
    }

    #[inline]
    pub fn is_closed(&self) -> bool {
        self.fd.get() < 0
    }

    /// Raises IOError if there is none.
    #[inline]
    pub fn descriptor(&self) -> Result<i32> {
        if self.is_closed() {
            self.io().initialized()?;
            raise!(IOError, "closed stream");
        }
        Ok(self.fd.get())
    }

    pub fn has_buffered_input(&self) -> bool {
        !self.read_buffer.is_empty() || !self.converted.is_empty()
    }

    pub fn note_if_terminal(&self) {
        if sys::is_terminal(self.fd.get()) {
            self.set_mode(mode::TTY | mode::DUPLEX, true);
        }
    }

    #[inline]
    pub fn encodings(&self) -> Encodings {
        self.encodings.get()
    }

    pub fn set_encodings(&self, encodings: Encodings) {
        let pointer = |encoding: Option<Encoding>| encoding.map_or(std::ptr::null(), C_ENCODING.get());
        self.c_encodings.set([pointer(encodings.strings), pointer(encodings.converted_from)]);
        self.encodings.set(encodings);
        self.read_converter.take();
        self.write_converter.take();
        self.converted.clear();
    }

    /// Adds to the bytes that wait to be written.
    #[inline]
    pub fn buffer(&self, bytes: &[u8]) -> Result<()> {
        if self.write_buffer.capacity() == 0 {
            BUFFERED.borrow_mut().get_or_insert_default().insert(self.io(), ());
        }
        self.write_buffer.append(bytes)
    }

    /// Ends the output, as far as that can be done without running Ruby code.
    fn flush_quietly(&self) {
        self.finish_write_conversion();
        while !self.write_buffer.is_empty() && !self.is_closed() {
            match self.write_buffer.with(|bytes| sys::write(self.fd.get(), bytes, None)) {
                Ok(count) => self.write_buffer.consume(count),
                Err(error) if sys::errno_of(&error) == libc::EINTR => {}
                // Whoever reads a standard stream is another process, and will come to it.
                Err(error) if sys::errno_of(&error) == libc::EAGAIN && self.fd.get() <= 2 => {
                    let _ =
                        sys::poll(&mut [libc::pollfd { fd: self.fd.get(), events: libc::POLLOUT, revents: 0 }], None);
                }
                Err(_) => return,
            }
        }
    }

    /// Marks the stream closed, and closes the descriptor unless it is a standard one.
    pub fn close_descriptor(&self) -> std::io::Result<()> {
        let (fd, file) = (self.fd.replace(-1), self.stdio_file.take());
        self.set_mode(mode::READ_WRITE, false);
        match fd {
            ..=2 => Ok(()),
            _ if self.is(mode::EXTERNAL) => Ok(()),
            _ if file.is_null() => sys::close(fd).map(drop),
            // SAFETY: the stream owned this FILE, and has just forgotten it.
            _ => sys::check(unsafe { libc::fclose(file) }).map(drop),
        }
    }

    pub fn release_buffers(&self) {
        if let Some(all) = BUFFERED.borrow_mut().as_mut() {
            all.swap_remove(&self.io());
        }
        [&self.write_buffer, &self.read_buffer, &self.converted].into_iter().for_each(Buffer::release);
        self.read_converter.take();
        self.write_converter.take();
    }
}
