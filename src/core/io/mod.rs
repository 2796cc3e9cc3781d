//! IO: streams over file descriptors, buffered as the reference buffers them.

pub mod access;
pub mod argf;
mod buffer;
pub mod control;
mod copy;
pub mod direct;
pub mod globals;
pub mod lines;
pub mod memory;
pub mod open;
mod popen;
pub mod print;
pub mod read;
mod reopen;
mod scheduled;
pub mod select;
pub mod stream;
pub mod sys;
pub mod text;
pub mod wait;
mod whole;
pub mod write;

use balas_vm::prelude::*;
use balas_vm::symbol::intern;
pub use globals::{default_record_separator, field_separator, record_separator, stderr, stdin, stdout};
pub use print::{write_error, write_to};
pub use stream::{Encodings, RIo, Stream, mode};

/// Defines constants of `module` with the names and values of libc's.
macro_rules! libc_constants {
    ($module:expr; $($name:ident)*) => {
        $($module.insert_constant(balas_vm::symbol::intern(stringify!($name)), libc::$name);)*
    };
}
pub(crate) use libc_constants;

#[init]
fn define(_: &mut Vm) -> Result<()> {
    let class = classes::IO.get();
    stream::register_layout();
    globals::define();
    libc_constants!(class; SEEK_SET SEEK_CUR SEEK_END SEEK_DATA SEEK_HOLE);
    for (name, event) in [("READABLE", wait::READABLE), ("PRIORITY", wait::PRIORITY), ("WRITABLE", wait::WRITABLE)] {
        class.insert_constant(intern(name), i32::from(event));
    }
    Ok(())
}

/// An Enumerator over the running method.
pub fn enumerator(vm: &Vm, receiver: Value, args: Args) -> Value {
    let name = vm.frame().and_then(|frame| frame.method()).map_or(id!("each"), |method| method.original_name);
    crate::enumerator::new(receiver, name, &args, Value::NIL)
}

// These apply a parameter's implicit conversion for the methods written in Ruby.

#[primitive]
fn io_to_int(number: i64) -> i64 {
    number
}

#[primitive]
fn io_to_str(text: RString) -> RString {
    text
}
