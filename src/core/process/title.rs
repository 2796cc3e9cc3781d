//! The command line that `ps` shows, which the kernel reads from the memory that the arguments first had.

use std::ops::Range;

use balas_vm::prelude::*;

/// Where the arguments lay at the start, and where the environment that follows them ended.
fn original_memory() -> Option<(Range<usize>, usize)> {
    let status = std::fs::read("/proc/self/stat").ok()?;
    // The name in the second field may hold anything. `arg_start` is the 48th field.
    let after_name = str::from_utf8(&status[memchr::memrchr(b')', &status)? + 1..]).ok()?;
    let mut fields = after_name.split_whitespace().skip(45).map(|field| field.parse::<usize>().ok());
    let [start, end, environment_start, environment_end] =
        [fields.next()??, fields.next()??, fields.next()??, fields.next()??];
    (start < end).then_some((start..end, if environment_start == end { environment_end } else { end }))
}

#[method(Process, module_function)]
pub fn setproctitle(vm: &mut Vm, _: Value, title: Value) -> Result<Value> {
    let text = super::command::c_string(vm, title)?;
    if let Some((arguments, limit)) = original_memory() {
        let len = text.count_bytes().min(limit - arguments.start - 1);
        if len >= arguments.len() {
            // The title will cover the environment, so have libc copy that.
            std::env::vars_os().for_each(|(name, value)| {
                drop(crate::env::assign(name.as_encoded_bytes(), Some(value.as_encoded_bytes())))
            });
        }
        // SAFETY: the kernel says that this memory is the process's own, and its contents have been copied.
        let room = unsafe { std::slice::from_raw_parts_mut(arguments.start as *mut u8, arguments.len().max(len + 1)) };
        room.fill(0);
        room[..len].copy_from_slice(&text.to_bytes()[..len]);
    }
    Ok(title)
}
