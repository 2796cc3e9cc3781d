//! Making values from the host's data, and reading them back.

use balas_core::encoding::transcode::encode;
use balas_vm::error::{no_memory, wrong_type};

use super::failure::Status;
use super::handles::{Handle, with_values};
use super::{answer, attempt, check_extent, produce, symbol, utf8};
use crate::prelude::*;

/// `balas_type`.
#[derive(Default)]
#[repr(C)]
pub enum Kind {
    #[default]
    Other,
    Nil,
    Bool,
    Integer,
    Float,
    String,
    Symbol,
    Array,
    Hash,
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_type_of(value: Handle, result: Out<Kind>) -> Status {
    answer(result, |_| {
        Ok(match value.get()?.value_type() {
            Type::Nil => Kind::Nil,
            Type::True | Type::False => Kind::Bool,
            Type::Fixnum | Type::Bignum => Kind::Integer,
            Type::Float => Kind::Float,
            Type::String => Kind::String,
            Type::Symbol => Kind::Symbol,
            Type::Array => Kind::Array,
            Type::Hash => Kind::Hash,
            _ => Kind::Other,
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_nil(result: Out<Handle>) -> Status {
    produce(result, |_| Ok(Value::NIL))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_bool(truth: c_int, result: Out<Handle>) -> Status {
    produce(result, |_| Ok(truth != 0))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_int(number: i64, result: Out<Handle>) -> Status {
    produce(result, |_| Ok(number))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_float(number: f64, result: Out<Handle>) -> Status {
    produce(result, |_| Ok(number))
}

fn new_string(start: Chars<c_char>, length: usize, encoding: Encoding) -> Result<RString> {
    check_extent::<u8>(start.is_null(), length)?;
    let string = RString::with_capacity(length, encoding)?;
    string.builder().append(start.first(length)).map(|()| string)
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_string(text: Chars<c_char>, length: usize, result: Out<Handle>) -> Status {
    produce(result, |_| {
        let string = new_string(text, length, Encoding::UTF_8)?;
        utf8(string.bytes()).map(|_| string)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_bytes(bytes: Chars<c_char>, length: usize, result: Out<Handle>) -> Status {
    produce(result, |_| new_string(bytes, length, Encoding::BINARY))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_symbol(name: Text, result: Out<Handle>) -> Status {
    produce(result, |_| symbol(name))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_array(items: Items<Handle>, count: usize, result: Out<Handle>) -> Status {
    produce(result, |_| with_values(items, count, |values| Ok(RArray::from_slice(values))))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_hash(result: Out<Handle>) -> Status {
    produce(result, |_| Ok(RHash::new()))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_to_bool(value: Handle, result: Out<c_int>) -> Status {
    answer(result, |_| Ok(value.get()?.is_truthy().into()))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_to_int(value: Handle, result: Out<i64>) -> Status {
    answer(result, |vm| match value.get()? {
        integer if integer.is::<balas_vm::convert::Integer>() => integer.to(vm),
        other => Err(wrong_type(other, "Integer")),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_to_float(value: Handle, result: Out<f64>) -> Status {
    answer(result, |vm| value.get()?.to(vm))
}

/// Gives the host a copy of the String that `find` returns, with a NUL after it.
fn copy_out(result: Out<*mut u8>, length: Out<usize>, find: impl FnOnce(&mut Vm) -> Result<RString>) -> Status {
    result.set(std::ptr::null_mut());
    answer(length, |vm| {
        let bytes = find(vm)?.bytes();
        if !result.is_null() {
            // SAFETY: the copy fits in the block, whose last byte stays zero.
            let copy = unsafe {
                let copy =
                    std::ptr::NonNull::new(libc::calloc(bytes.len() + 1, 1).cast::<u8>()).ok_or_else(no_memory)?;
                copy.as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                copy
            };
            result.set(copy.as_ptr());
        }
        Ok(bytes.len())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_to_string(value: Handle, text: Out<*mut u8>, length: Out<usize>) -> Status {
    copy_out(text, length, |vm| {
        let value = value.get()?;
        let mut string = value.cast::<Symbol>().map_or_else(|| value.to(vm), |symbol| Ok(symbol.name()))?;
        if string.encoding() != Encoding::UTF_8 && !string.is_ascii_only() {
            string = encode(vm, string, Encoding::UTF_8)?;
        }
        utf8(string.bytes()).map(|_| string)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_to_bytes(value: Handle, bytes: Out<*mut u8>, length: Out<usize>) -> Status {
    copy_out(bytes, length, |vm| value.get()?.to(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_free(memory: Out<c_void>) {
    // SAFETY: null, or a copy that the host was given.
    unsafe { libc::free(memory.as_ptr()) }
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_length(collection: Handle, result: Out<usize>) -> Status {
    answer(result, |_| {
        let value = collection.get()?;
        let length = value.cast().map(RArray::len).or_else(|| value.cast().map(RHash::len));
        length.ok_or_else(|| wrong_type(value, "Array or Hash"))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_array_get(array: Handle, index: i64, result: Out<Handle>) -> Status {
    produce(result, |vm| Ok(array.get()?.to::<RArray>(vm)?.at(index)))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_array_push(array: Handle, item: Handle) -> Status {
    attempt(|vm| array.get()?.to::<RArray>(vm)?.modify(vm)?.push(item.get()?))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_hash_get(hash: Handle, key: Handle, result: Out<Handle>) -> Status {
    produce(result, |vm| hash.get()?.to::<RHash>(vm)?.fetch_or_default(vm, key.get()?))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_hash_set(hash: Handle, key: Handle, value: Handle) -> Status {
    attempt(|vm| {
        let hash: RHash = hash.get()?.to(vm)?;
        call_builtin(vm, &classes::Hash, id!("store"), hash, &[key.get()?, value.get()?]).map(drop)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_hash_keys(hash: Handle, result: Out<Handle>) -> Status {
    produce(result, |vm| Ok(hash.get()?.to::<RHash>(vm)?.iter().map(|(key, _)| key).collect::<RArray>()))
}
