//! IO: streams over file descriptors, buffered as the reference buffers them.

mod buffer;
pub mod globals;
pub mod print;
pub mod stream;
pub mod sys;
pub mod wait;
pub mod write;

use balas_vm::prelude::*;
use balas_vm::symbol::intern;
pub use globals::{default_record_separator, field_separator, record_separator, stderr, stdin, stdout};
pub use print::{write_error, write_to};
pub use stream::{Encodings, RIo, Stream, mode};

/// Defines constants of `module` from libc's, or from the values given.
macro_rules! libc_constants {
    ($module:expr; $($name:ident)*) => {
        $($module.insert_constant(balas_vm::symbol::intern(stringify!($name)), libc::$name);)*
    };
}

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
