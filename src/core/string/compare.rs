//! Equality, order and hashing of strings.

use std::cmp::Ordering;

use balas_encoding::{Case, CaseOptions};
use balas_vm::object::hash::{hash_bytes, hash_code};
use balas_vm::prelude::*;

use super::position::is_bytewise;

#[method(String, "==", "===")]
pub fn equal(vm: &mut Vm, string: RString, other: Value) -> Result<bool> {
    match other.cast() {
        Some(other) => Ok(string.equals(other)),
        None => Ok(vm.responds_to(other, id!("to_str"), false)? && vm.equal(other, string.value())?),
    }
}

#[method(String, "eql?")]
pub fn eql(string: RString, other: Value) -> bool {
    other.cast().is_some_and(|other| string.equals(other))
}

#[method(String)]
pub fn hash(string: RString) -> i64 {
    let encoding = if string.is_ascii_only() || string.is_empty() { Encoding::UTF_8 } else { string.encoding() };
    hash_code(hash_bytes(string.bytes()) ^ u64::from(encoding.index() ^ Encoding::UTF_8.index())).bits() as i64 >> 1
}

pub fn compare(first: RString, second: RString) -> Ordering {
    first.bytes().cmp(second.bytes()).then_with(|| match first.is_comparable_with(second) {
        true => Ordering::Equal,
        false => first.encoding().index().cmp(&second.encoding().index()),
    })
}

#[method(String, "<=>")]
pub fn compare_with(vm: &mut Vm, string: RString, other: Value) -> Result<Option<Ordering>> {
    if let Some(other) = other.try_string(vm)? {
        return Ok(Some(compare(string, other)));
    }
    let ask = |vm: &mut Vm| vm.try_call(other, id!("<=>"), &[string.value()]);
    let answer = vm.guard_recursion(id!("%inverse_compare"), string.value(), other, ask)?;
    let Some(answer) = answer.flatten().and_then(Value::non_nil) else { return Ok(None) };
    Ok(Some(match answer.as_fixnum() {
        Some(sign) => 0.cmp(&sign),
        None if vm.call(answer, id!(">"), &[0.into()])?.is_truthy() => Ordering::Less,
        None if vm.call(answer, id!("<"), &[0.into()])?.is_truthy() => Ordering::Greater,
        None => Ordering::Equal,
    }))
}

/// Order with ASCII letters folded. `None` when the encodings are incompatible.
pub fn compare_ignoring_case(first: RString, second: RString) -> Option<Ordering> {
    let encoding = first.compatible_encoding(second)?;
    if is_bytewise(first) && is_bytewise(second) {
        let blocks = first.bytes().as_chunks::<16>().0.iter().zip(second.bytes().as_chunks::<16>().0);
        let fold = |block: &[u8; 16]| block.map(|byte| byte.to_ascii_lowercase());
        let same = 16 * blocks.take_while(|(mine, theirs)| fold(mine) == fold(theirs)).count();
        let rest = |string: RString| string.bytes()[same..].iter().map(u8::to_ascii_lowercase);
        return Some(rest(first).cmp(rest(second)));
    }
    let ascii =
        |character| encoding.decode(character).and_then(|(code, _)| u8::try_from(code).ok()).filter(u8::is_ascii);
    let mut pairs = encoding.chars(first.bytes()).zip(encoding.chars(second.bytes()));
    let difference = pairs.find_map(|(mine, theirs)| {
        let order = match (ascii(mine), ascii(theirs)) {
            (Some(mine), Some(theirs)) => mine.to_ascii_lowercase().cmp(&theirs.to_ascii_lowercase()),
            _ => mine.cmp(theirs),
        };
        order.is_ne().then_some(order)
    });
    Some(difference.unwrap_or(first.len().cmp(&second.len())))
}

/// Equality after Unicode case folding. `None` when the encodings are incompatible.
pub fn equal_ignoring_case(first: RString, second: RString) -> Result<Option<bool>> {
    if first.is_ascii_only() && second.is_ascii_only() {
        return Ok(Some(first.bytes().eq_ignore_ascii_case(second.bytes())));
    }
    let fold = |string| super::case::mapped(string, Case::Fold, CaseOptions::default());
    first.compatible_encoding(second).map(|_| Ok(fold(first)?.equals(fold(second)?))).transpose()
}

#[method(String)]
fn casecmp(vm: &mut Vm, string: RString, other: Value) -> Result<Option<Ordering>> {
    Ok(other.try_string(vm)?.and_then(|other| compare_ignoring_case(string, other)))
}

#[method(String, "casecmp?", copies)]
fn is_same_ignoring_case(vm: &mut Vm, string: RString, other: Value) -> Result<Option<bool>> {
    other.try_string(vm)?.map_or(Ok(None), |other| equal_ignoring_case(string, other))
}
