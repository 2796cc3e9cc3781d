//! `Kernel#syscall`: any system call, by its number.

use balas_vm::prelude::*;

use crate::io::sys::{self, OrRaise};

/// The number and seven arguments, as the reference takes, though the kernel reads only six.
const MOST_WORDS: usize = 8;

/// A String goes as the address of its bytes, which the call may change.
#[method(Kernel, module_function)]
fn syscall(vm: &mut Vm, _: Value, values: &[Value]) -> Result<i64> {
    let Some((number, arguments)) = values.split_first() else {
        raise!(ArgumentError, "too few arguments for syscall")
    };
    if values.len() > MOST_WORDS {
        raise!(ArgumentError, "too many arguments for syscall");
    }
    let number: i64 = number.to(vm)?;
    let (mut words, mut texts) = ([0; MOST_WORDS - 1], [None; MOST_WORDS - 1]);
    for (index, argument) in arguments.iter().enumerate() {
        match argument.try_string(vm)? {
            Some(text) => texts[index] = text.check_modifiable(vm).map(|()| Some(text))?,
            None => words[index] = argument.to::<i64>(vm)?,
        }
    }
    // Only now, since a conversion may have moved the bytes of an earlier String.
    for (word, text) in words.iter_mut().zip(texts) {
        if let Some(text) = text {
            *word = text.builder().bytes_mut().as_mut_ptr() as i64;
        }
    }
    let [first, second, third, fourth, fifth, sixth, _] = words;
    // SAFETY: each String is alive and unshared. The program answers for what the call does, as for an extension.
    let result = sys::check(unsafe { libc::syscall(number, first, second, third, fourth, fifth, sixth) });
    std::hint::black_box(texts);
    result.or_raise(vm)
}
