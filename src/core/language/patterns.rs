//! Support for pattern matching.

use balas_vm::prelude::*;

#[primitive]
fn pattern_check_array(value: Value) -> Result<()> {
    if value.is::<RArray>() { Ok(()) } else { raise!(TypeError, "deconstruct must return Array") }
}

#[primitive]
fn pattern_check_hash(value: Value) -> Result<()> {
    if value.is::<RHash>() { Ok(()) } else { raise!(TypeError, "deconstruct_keys must return Hash") }
}

/// A pattern may have shortened the Array since its length was checked.
#[primitive]
fn pattern_slice(array: RArray, start: i64, after: i64) -> RArray {
    let start = (start as usize).min(array.len());
    array.subsequence(start, (array.len() - start).saturating_sub(after as usize))
}

#[primitive]
fn pattern_mismatch(vm: &mut Vm, subject: Value, reason: Value) -> Result<()> {
    let mut message = vm.inspect(subject)?.to_string();
    let Some(reason) = reason.cast::<RArray>() else { raise!(NoMatchingPatternError, "{message}") };
    let Some(format) = reason.at(0).cast::<RString>() else {
        let (hash, key) = (reason.at(1), reason.at(2));
        let error = err!(NoMatchingPatternKeyError, "{message}: key not found: {}", vm.inspect(key)?);
        return Err(error.with(id!("%key"), key).with(id!("%matchee"), hash));
    };
    message += ": ";
    for (index, text) in format.to_string().split("%p").enumerate() {
        if index > 0 {
            message += &vm.inspect(reason.at(index as i64))?.to_string();
        }
        message += text;
    }
    raise!(NoMatchingPatternError, "{message}")
}
