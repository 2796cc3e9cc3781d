//! `rb_sprintf` and its kin: C formats that make a String.

use balas_vm::object::string::StringMut;

use crate::prelude::*;
use crate::printf::{Printer, Spec};

/// What `PRIsVALUE` prints.
fn show(vm: &mut Vm, spec: Spec, value: Value) -> Result<RString> {
    if spec.plus {
        return vm.inspect(value);
    }
    let text = vm.to_s(value)?;
    let is_unprintable = || text.code_range() == CodeRange::Broken || text.bytes().iter().any(u8::is_ascii_control);
    if !(spec.space && is_unprintable()) {
        return Ok(text);
    }
    let quoted = vm.inspect(text)?;
    quoted.byte_slice(quoted.len().min(1), quoted.len().saturating_sub(2))
}

fn append(vm: &mut Vm, out: StringMut, format: Text, arguments: &mut VaList) -> Result<()> {
    let (mut printer, mut bytes) = (Printer::new(format.bytes(), arguments), Vec::with_capacity(64));
    while let Some((spec, value)) = printer.print_to_value(&mut bytes) {
        out.append(&bytes)?;
        bytes.clear();
        let mut text = show(vm, spec, value)?;
        match out.string().compatible_encoding(text) {
            Some(encoding) => out.set_encoding(encoding)?,
            None => text = crate::string_encoding::convert_lossily(text, out.string().encoding()),
        }
        spec.write_text(text.bytes(), &mut bytes);
    }
    out.append(&bytes)
}

pub(crate) fn format_in(vm: &mut Vm, encoding: Encoding, format: Text, arguments: &mut VaList) -> Result<RString> {
    if encoding.min_len() > 1 {
        raise!(ArgumentError, "cannot construct wchar_t based encoding string: {}", encoding.name());
    }
    let string = RString::with_capacity(format.bytes().len(), encoding)?;
    append(vm, string.builder(), format, arguments).map(|()| string)
}

pub(crate) fn format(vm: &mut Vm, format: Text, arguments: &mut VaList) -> Result<RString> {
    format_in(vm, Encoding::BINARY, format, arguments)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_vsprintf(encoding: OptionalEncoding, format: Text, arguments: &mut VaList) -> RString {
    from_c(|vm| format_in(vm, encoding.or_binary(), format, arguments))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_vsprintf(format: Text, arguments: &mut VaList) -> RString {
    from_c(|vm| self::format(vm, format, arguments))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_vcatf(string: Value, format: Text, arguments: &mut VaList) -> RString {
    from_c(|vm| {
        let writer = string.to::<RString>(vm)?.modify(vm)?;
        append(vm, writer, format, arguments).map(|()| writer.string())
    })
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_sprintf(format: Text, rest: Ellipsis) -> RString {
    variadic!(1, rb_vsprintf)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_sprintf(encoding: OptionalEncoding, format: Text, rest: Ellipsis) -> RString {
    variadic!(2, rb_enc_vsprintf)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_str_catf(string: Value, format: Text, rest: Ellipsis) -> RString {
    variadic!(2, rb_str_vcatf)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_sprintf(argc: c_int, argv: Items<Value>) -> Value {
    value_from_c(|vm| balas_core::format::sprintf(vm, Value::NIL, argv.first(argc)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_format(argc: c_int, argv: Items<Value>, format: Value) -> Value {
    value_from_c(|vm| format.to(vm).and_then(|format| balas_core::format::format(vm, format, argv.first(argc))))
}
