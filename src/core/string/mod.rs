//! String: creation, copying, freezing and the encoding label. The child modules hold the other methods.
//!
//! Invariant: methods work on raw bytes in the string's own encoding, and return plain Strings for a subclass too.
//! Arguments are converted before the receiver's bytes are read, since a conversion may change the receiver.

pub mod case;
pub mod compare;
pub mod concat;
mod crypt;
pub mod escape;
pub mod iterate;
pub mod literal;
pub mod position;
pub mod scrub;
pub mod search;
mod selector;
pub mod slice;
pub mod succ;
pub mod translate;
pub mod trim;

use balas_vm::object::string::{CHILLED, INTERNED};
use balas_vm::prelude::*;
pub use compare::compare;
pub use escape::{dump, inspect};
pub use position::{byte_offset, char_index, char_len, slice_chars};
pub use search::{find_bytes, rfind_bytes};
pub use slice::substring;
pub use succ::succ;
pub use trim::chomped_len;

use crate::encoding::{self, Chosen};

#[init]
fn set_allocator(_: &mut Vm) -> Result<()> {
    classes::String
        .get()
        .set_allocator(Allocator::Native(|_, class| Ok(RString::binary("").with_class(class).value())));
    Ok(())
}

#[cold]
pub fn invalid_bytes(encoding: Encoding) -> Error {
    err!(ArgumentError, "invalid byte sequence in {}", encoding.name())
}

pub fn is_broken(string: RString) -> bool {
    string.code_range() == CodeRange::Broken
}

/// Refuses a dummy encoding, whose characters are unknown.
pub(crate) fn check_not_dummy(encoding: Encoding) -> Result<Encoding> {
    if encoding.is_dummy() {
        raise!(EncodingCompatibilityError, "incompatible encoding with this operation: {}", encoding.name());
    }
    Ok(encoding)
}

/// Appends the character with this code, if the encoding has one.
pub(crate) fn push_code(out: &mut Vec<u8>, encoding: Encoding, code: u32) {
    let mut buffer = [0; 8];
    let len = encoding.encode(code, &mut buffer).unwrap_or(0);
    out.extend_from_slice(&buffer[..len]);
}

/// The end of a bang method: takes the changed text if there is one, and otherwise answers nil.
pub(crate) fn update(vm: &mut Vm, string: RString, changed: Option<RString>) -> Result<Option<RString>> {
    changed.map(|changed| string.replace(vm, changed).map(|()| string)).transpose()
}

#[method(String, singleton)]
pub fn try_convert(vm: &mut Vm, _: Value, value: Value) -> Result<Option<RString>> {
    value.try_string(vm)
}

#[method(String, private)]
fn initialize(vm: &mut Vm, string: RString, source: Option<RString>, keywords: Keywords) -> Result<RString> {
    if let Some(source) = source {
        string.replace(vm, source)?;
    }
    if keywords.0.is_none() {
        return Ok(string);
    }
    let [encoding, capacity] = keywords.only(vm, [id!("encoding"), id!("capacity")])?;
    if let Some(capacity) = capacity.and_then(Value::non_nil) {
        let capacity = capacity.to::<i64>(vm)?.max(0) as usize;
        string.modify(vm)?.reserve(capacity.saturating_sub(string.len()))?;
    }
    if let Some(encoding) = encoding.and_then(Value::non_nil) {
        let encoding = encoding::find(vm, encoding)?;
        force_encoding(vm, string, Chosen(encoding))?;
    }
    Ok(string)
}

#[method(String)]
#[method(String, "initialize_copy", private)]
pub fn replace(vm: &mut Vm, string: RString, source: Value) -> Result<RString> {
    string.check_modifiable(vm)?;
    let source = source.to(vm)?;
    string.replace(vm, source).map(|()| string)
}

#[method(String)]
pub fn clear(vm: &mut Vm, string: RString) -> Result<RString> {
    string.replace(vm, RString::new(b"", string.encoding())).map(|()| string)
}

fn is_bare(string: RString) -> bool {
    string.dispatch_class() == classes::String.get() && !string.has_flag(balas_vm::value::flags::SIDE_IVARS)
}

#[method(String)]
pub fn dup(vm: &mut Vm, string: RString) -> Result<Value> {
    if is_bare(string) { Ok(string.dup().value()) } else { crate::kernel::copy::dup(vm, string.value()) }
}

#[method(String)]
fn freeze(vm: &mut Vm, string: RString) -> Result<Value> {
    if string.has_flag(balas_vm::object::string::LOCKED) {
        string.check_modifiable(vm)?;
    }
    Ok(string.freeze())
}

#[method(String, "+@")]
pub fn unfrozen(string: RString) -> RString {
    if string.is_frozen() || string.has_flag(CHILLED) { string.dup().with_class(string.class()) } else { string }
}

#[method(String, "-@", "dedup", copies)]
pub fn deduplicated(string: RString) -> RString {
    match () {
        _ if string.has_flag(INTERNED) => string,
        _ if is_bare(string) => string.intern(),
        _ => string.frozen_copy(),
    }
}

#[method(String, "to_s", "to_str")]
pub fn to_s(string: RString) -> RString {
    if string.class() == classes::String.get() { string } else { string.dup() }
}

#[method(String, "to_sym", "intern", copies)]
pub fn to_sym(vm: &mut Vm, string: RString) -> Result<Symbol> {
    if is_broken(string) {
        raise!(EncodingError, "invalid symbol in encoding {} :{}", string.encoding().name(), inspect(string));
    }
    string.value().to(vm)
}

#[method(String)]
pub fn bytesize(string: RString) -> usize {
    string.len()
}

#[method(String, "empty?")]
pub fn is_empty(string: RString) -> bool {
    string.is_empty()
}

#[method(String, "encoding")]
fn encoding_of(string: RString) -> Value {
    encoding::object(string.encoding())
}

#[method(String)]
pub fn force_encoding(vm: &mut Vm, string: RString, Chosen(encoding): Chosen) -> Result<RString> {
    string.check_modifiable(vm)?;
    if encoding != string.encoding() {
        string.builder().set_encoding(encoding)?;
    }
    Ok(string)
}

/// A copy with another label.
pub fn relabelled(string: RString, encoding: Encoding) -> Result<RString> {
    let copy = string.dup();
    if encoding != copy.encoding() {
        copy.builder().set_encoding(encoding)?;
    }
    Ok(copy)
}

#[method(String, "b")]
pub fn to_binary(string: RString) -> Result<RString> {
    relabelled(string, Encoding::BINARY)
}

#[method(String, "valid_encoding?")]
pub fn is_valid(string: RString) -> bool {
    !is_broken(string)
}

#[method(String, "ascii_only?")]
pub fn is_ascii_only(string: RString) -> bool {
    string.is_ascii_only()
}

#[method(String)]
pub fn ord(string: RString) -> Result<u32> {
    if string.is_empty() {
        raise!(ArgumentError, "empty string");
    }
    let encoding = string.encoding();
    encoding.decode(string.bytes()).map(|(code, _)| code).ok_or_else(|| invalid_bytes(encoding))
}

#[method(String)]
pub fn chr(string: RString) -> Result<RString> {
    string.byte_slice(0, string.encoding().char_len(string.bytes()))
}

#[method(String)]
pub fn sum(string: RString, bits: Option<i32>) -> u64 {
    let total: u64 = string.bytes().iter().map(|byte| u64::from(*byte)).sum();
    match bits.unwrap_or(16) {
        bits @ 1..64 => total & ((1 << bits) - 1),
        _ => total,
    }
}

#[method(String, copies)]
pub fn reverse(string: RString) -> RString {
    let (encoding, is_bytewise) = (string.encoding(), position::is_bytewise(string));
    let reversed = RString::new(string.bytes(), encoding);
    let mut room = reversed.builder().bytes_mut();
    if is_bytewise {
        room.reverse();
    } else if encoding.is_utf8_like() && !is_broken(string) {
        // Reversing the bytes leaves each character's continuation bytes in front of its first.
        room.reverse();
        let mut at = 0;
        while at < room.len() {
            let len = 1 + room[at..].iter().take_while(|byte| (0x80..0xC0).contains(*byte)).count();
            if let Some([last, middle @ .., first]) = room.get_mut(at..at + len) {
                std::mem::swap(last, first);
                if let [second, third] = middle {
                    std::mem::swap(second, third);
                }
            }
            at += len;
        }
    } else {
        for character in encoding.chars(string.bytes()) {
            let place;
            (room, place) = room.split_at_mut(room.len() - character.len());
            place.copy_from_slice(character);
        }
    }
    if string.is_ascii_only() {
        reversed.set_code_range(CodeRange::SevenBit);
    }
    reversed
}

#[method(String, "reverse!", copies)]
pub fn reverse_in_place(vm: &mut Vm, string: RString) -> Result<RString> {
    string.replace(vm, reverse(string)).map(|()| string)
}

#[primitive]
fn unicode_normalizer(vm: &mut Vm) -> Result<Value> {
    let module = classes::Object.get().constant(vm, id!("UnicodeNormalize"))?;
    if !vm.responds_to(module, id!("normalized?"), false)? {
        vm.call(balas_vm::call::main_object(), id!("require"), &["unicode_normalize/normalize.rb".into()])?;
    }
    Ok(module)
}
