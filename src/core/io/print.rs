//! `puts`, `print`, `p` and their kin, which work on any object that has `write`.

use balas_vm::env::Special;
use balas_vm::prelude::*;

use super::{RIo, globals, stdout};
use crate::proc::signature::Signature;

/// `target` as an IO, if its `write` is the built-in one.
#[inline]
fn plain_io(target: Value) -> Option<RIo> {
    target.cast::<RIo>().filter(|_| target.dispatch_class().has_builtin(id!("write")))
}

/// `target.write(text)`.
#[inline]
pub fn write_to(vm: &mut Vm, target: Value, text: impl Into<Value>) -> Result<Value> {
    match plain_io(target) {
        Some(io) => super::write::write(vm, io, &[text.into()]).map(Value::from),
        None => vm.call(target, id!("write"), &[text.into()]),
    }
}

/// Writes to `$stderr`. If that fails, the text goes straight to the descriptor.
pub fn write_error(vm: &mut Vm, text: RString) {
    if write_to(vm, super::stderr(), text).is_err() {
        let _ = super::sys::write(2, text.bytes(), None);
    }
}

fn newline() -> Value {
    globals::default_record_separator().value()
}

/// Writes the text and a newline in one call, if `write` takes that.
fn write_line(vm: &mut Vm, target: Value, line: RString) -> Result<()> {
    let parts = [line.value(), newline()];
    if let Some(io) = plain_io(target) {
        return super::write::write(vm, io, &parts).map(drop);
    }
    if !takes_one_argument(target) {
        return vm.call(target, id!("write"), &parts).map(drop);
    }
    if target != super::stderr() && balas_vm::call::VERBOSE.get().is_truthy() {
        let class = target.dispatch_class();
        let owner = if class.is_singleton() { format!("{}.", vm.inspect(target)?) } else { format!("{class}#") };
        vm.warn_deprecated(&format!("{owner}write is outdated interface"))?;
    }
    parts.iter().try_for_each(|part| vm.call(target, id!("write"), &[*part]).map(drop))
}

fn takes_one_argument(target: Value) -> bool {
    target
        .dispatch_class()
        .lookup(id!("write"))
        .is_some_and(|found| Signature::of_method(found.method()).arity(true) == 1)
}

fn ends_with_newline(line: RString) -> bool {
    let encoding = line.encoding();
    let last = line.bytes().get(line.len().wrapping_sub(encoding.min_len())..).unwrap_or_default();
    if last.len() == 1 { last == b"\n" } else { encoding.decode(last).is_some_and(|(code, _)| code == 10) }
}

#[method(IO)]
pub fn puts(vm: &mut Vm, target: Value, values: &[Value]) -> Result<()> {
    if values.is_empty() {
        return write_to(vm, target, newline()).map(drop);
    }
    for &value in values {
        if !value.is::<RString>()
            && let Some(array) = value.try_array(vm)?
        {
            vm.check_stack(0)?;
            let each = |vm: &mut Vm| array.iter().try_for_each(|element| puts(vm, target, &[element]));
            if vm.guard_recursion(id!("puts"), value, Value::NIL, each)?.is_none() {
                puts(vm, target, &["[...]".into()])?;
            }
            continue;
        }
        match vm.to_s(value)? {
            line if line.is_empty() => drop(write_to(vm, target, newline())?),
            line if ends_with_newline(line) => drop(write_to(vm, target, line)?),
            line => write_line(vm, target, line)?,
        }
    }
    Ok(())
}

#[method(IO)]
pub fn print(vm: &mut Vm, target: Value, values: &[Value]) -> Result<()> {
    if values.is_empty() {
        return print(vm, target, &[vm.special(Special::LastLine)]);
    }
    if values.len() > 1 && !globals::field_separator().is_nil() {
        vm.warn_deprecated("$, is set to non-nil value")?;
    }
    for (index, &value) in values.iter().enumerate() {
        if let Some(separator) = globals::field_separator().non_nil().filter(|_| index > 0) {
            write_to(vm, target, separator)?;
        }
        write_to(vm, target, value)?;
    }
    globals::output_record_separator().non_nil().map_or(Ok(()), |separator| write_to(vm, target, separator).map(drop))
}

#[method(IO)]
pub fn printf(vm: &mut Vm, target: Value, values: &[Value]) -> Result<()> {
    let text = vm.call(classes::Kernel.get(), id!("sprintf"), values)?;
    write_to(vm, target, text).map(drop)
}

#[method(IO)]
pub fn putc(vm: &mut Vm, target: Value, character: Value) -> Result<Value> {
    let text = match character.cast::<RString>() {
        Some(text) if text.is_empty() => text,
        Some(text) => text.byte_slice(0, text.encoding().char_len(text.bytes()))?,
        None => RString::binary([character.to::<i32>(vm)? as u8]),
    };
    write_to(vm, target, text).map(|_| character)
}

#[method(IO, "<<")]
pub fn append(vm: &mut Vm, target: Value, value: Value) -> Result<Value> {
    write_to(vm, target, value).map(|_| target)
}

#[method(Kernel, "puts", module_function)]
fn kernel_puts(vm: &mut Vm, receiver: Value, values: &[Value]) -> Result<Value> {
    if receiver == stdout() {
        puts(vm, receiver, values).map(Value::from)
    } else {
        vm.call(stdout(), id!("puts"), values)
    }
}

#[method(Kernel, "putc", module_function)]
fn kernel_putc(vm: &mut Vm, receiver: Value, character: Value) -> Result<Value> {
    if receiver == stdout() { putc(vm, receiver, character) } else { vm.call(stdout(), id!("putc"), &[character]) }
}

#[method(Kernel, "print", module_function)]
fn kernel_print(vm: &mut Vm, _: Value, values: &[Value]) -> Result<()> {
    print(vm, stdout(), values)
}

#[method(Kernel, "printf", module_function)]
fn kernel_printf(vm: &mut Vm, _: Value, values: &[Value]) -> Result<()> {
    match values {
        [] => Ok(()),
        [target, rest @ ..] if !target.is::<RString>() => printf(vm, *target, rest),
        _ => printf(vm, stdout(), values),
    }
}

#[method(Kernel, module_function)]
pub fn p(vm: &mut Vm, _: Value, values: &[Value]) -> Result<Value> {
    for &value in values {
        let shown = vm.inspect(value)?;
        write_line(vm, stdout(), shown)?;
    }
    if let Some(io) = stdout().cast::<RIo>().filter(|_| !values.is_empty()) {
        super::write::flush(vm, io)?;
    }
    Ok(if values.len() > 1 { RArray::from_slice(values).value() } else { values.first().copied().into() })
}

#[method(Kernel)]
fn display(vm: &mut Vm, receiver: Value, target: Option<Value>) -> Result<()> {
    write_to(vm, target.unwrap_or_else(stdout), receiver).map(drop)
}
