//! Hash. The methods that yield are in `builtins/hash.rb`.

mod compare;
mod iteration;

use balas_vm::convert::Nilable;
use balas_vm::object::hash::{BY_IDENTITY, DEFAULT_IS_PROC, RUBY2_KEYWORDS};
use balas_vm::prelude::*;

pub use self::compare::*;
use crate::array::Listing;

#[init]
fn init(_: &mut Vm) -> Result<()> {
    classes::Hash.get().set_allocator(Allocator::Native(|_, class| Ok(RHash::of_class(class).value())));
    Ok(())
}

#[method(Hash, "[]", singleton)]
pub fn of(vm: &mut Vm, class: RClass, values: &[Value]) -> Result<RHash> {
    let hash = RHash::of_class(class);
    if let [only] = values {
        if let Some(source) = only.try_hash(vm)? {
            return merge_into(vm, hash, source);
        }
        if let Some(pairs) = only.try_array(vm)? {
            for (index, item) in pairs.iter().enumerate() {
                let pair = item.try_array(vm)?;
                let pair = pair.ok_or_else(|| {
                    err!(
                        ArgumentError,
                        "wrong element type {} at {index} (expected array)",
                        balas_vm::convert::type_name(item)
                    )
                })?;
                if !(1..=2).contains(&pair.len()) {
                    raise!(ArgumentError, "invalid number of elements ({} for 1..2)", pair.len());
                }
                hash.insert(vm, pair.at(0), pair.at(1))?;
            }
            return Ok(hash);
        }
    }
    if values.len() % 2 == 1 {
        raise!(ArgumentError, "odd number of arguments for Hash");
    }
    values.chunks_exact(2).try_for_each(|pair| hash.insert(vm, pair[0], pair[1])).map(|()| hash)
}

#[method(Hash, singleton)]
pub fn try_convert(vm: &mut Vm, _class: Value, value: Value) -> Result<Option<RHash>> {
    value.try_hash(vm)
}

#[primitive]
fn hash_convert(hash: RHash) -> RHash {
    hash
}

/// `Hash(value)`.
pub fn wrap(vm: &mut Vm, value: Value) -> Result<RHash> {
    match value.non_nil().map_or(Ok(None), |value| value.try_hash(vm))? {
        Some(hash) => Ok(hash),
        None if value.is_nil() || value.cast().is_some_and(RArray::is_empty) => Ok(RHash::new()),
        None => raise!(TypeError, "can't convert {} into Hash", value.class()),
    }
}

#[method(Kernel, "Hash", module_function)]
fn kernel_hash(vm: &mut Vm, _receiver: Value, value: Value) -> Result<RHash> {
    wrap(vm, value)
}

fn exact_hash(value: Value) -> Result<RHash> {
    value.cast().ok_or_else(|| balas_vm::error::wrong_type(value, "Hash"))
}

#[method(Hash, "ruby2_keywords_hash?", singleton)]
fn is_ruby2_keywords_hash(_class: Value, value: Value) -> Result<bool> {
    Ok(exact_hash(value)?.has_flag(RUBY2_KEYWORDS))
}

#[method(Hash, singleton)]
fn ruby2_keywords_hash(_class: Value, value: Value) -> Result<RHash> {
    let copy = hash_duplicate(exact_hash(value)?);
    balas_vm::ivar::copy_all(value, copy.value());
    copy.set_flag(RUBY2_KEYWORDS, true);
    Ok(copy)
}

#[method(Hash, private)]
fn initialize(vm: &mut Vm, hash: RHash, default: Option<Value>, keywords: Keywords, block: Block) -> Result<RHash> {
    let [capacity] = keywords.only(vm, [id!("capacity")])?;
    hash.check_frozen(vm)?;
    if let Some(capacity) = capacity {
        hash.reserve(capacity.to::<i64>(vm)?.max(0) as usize)?;
    }
    match (default, block.proc()) {
        (Some(_), Some(_)) => return Err(balas_vm::error::arity_error(1, 0, 0)),
        (None, Some(proc)) => set_default_proc(vm, hash, proc.value()).map(drop)?,
        (default, None) => hash.set_default(default.unwrap_or_default(), false),
    }
    Ok(hash)
}

fn copy_default(hash: RHash, source: RHash) {
    hash.set_default(source.default_slot(), source.has_flag(DEFAULT_IS_PROC));
}

#[method(Hash, "initialize_copy", private)]
#[method(Hash)]
pub fn replace(vm: &mut Vm, hash: RHash, source: Value) -> Result<RHash> {
    hash.check_frozen(vm)?;
    let source: RHash = source.to(vm)?;
    if hash != source && hash.is_being_iterated() {
        raise!(RuntimeError, "can't replace hash during iteration");
    }
    copy_default(hash, source);
    hash.copy_pairs_from(source);
    Ok(hash)
}

/// A copy with the same class and default, but no instance variables.
#[primitive]
pub fn hash_duplicate(hash: RHash) -> RHash {
    let copy = RHash::of_class(hash.class());
    copy.copy_pairs_from(hash);
    copy_default(copy, hash);
    copy
}

#[primitive]
fn hash_copy(hash: RHash) -> RHash {
    hash.dup()
}

/// A new Hash that compares keys as this one does.
#[primitive]
pub fn hash_empty_like(hash: RHash) -> RHash {
    let empty = RHash::new();
    empty.set_flag(BY_IDENTITY, hash.is_by_identity());
    empty
}

/// `to_h` without a block.
#[primitive]
fn hash_plain(hash: RHash) -> RHash {
    if hash.class() == classes::Hash.get() {
        return hash;
    }
    let copy = hash.dup();
    copy_default(copy, hash);
    copy
}

#[method(Hash)]
fn to_hash(hash: RHash) -> RHash {
    hash
}

#[method(Hash)]
fn deconstruct_keys(hash: RHash, _keys: Value) -> RHash {
    hash
}

#[method(Hash)]
pub fn freeze(hash: RHash) -> Value {
    hash.freeze()
}

#[primitive]
#[method(Hash, "[]")]
pub fn hash_read(vm: &mut Vm, hash: RHash, key: Value) -> Result<Value> {
    hash.fetch_or_default(vm, key)
}

/// The value under `key`; undefined if there is none.
#[primitive]
fn hash_lookup(vm: &mut Vm, hash: RHash, key: Value) -> Result<Value> {
    Ok(hash.get(vm, key)?.unwrap_or(Value::UNDEF))
}

#[primitive]
#[method(Hash, "[]=", "store")]
pub fn hash_store(vm: &mut Vm, hash: RHash, key: Value, value: Value) -> Result<Value> {
    hash.insert(vm, key, value).map(|()| value)
}

/// Adds a key that is not present, and says whether it did.
#[primitive]
fn hash_add_key(vm: &mut Vm, hash: RHash, key: Value, value: Value) -> Result<bool> {
    hash.add_key(vm, key, value)
}

/// One step of `to_h`. `index` is the pair's place in an Array, or nil.
#[primitive]
fn hash_add_pair(vm: &mut Vm, hash: RHash, item: Value, index: Nilable<i64>) -> Result<()> {
    match (item.try_array(vm)?, index.0) {
        (Some(pair), _) if pair.len() == 2 => hash.insert(vm, pair.at(0), pair.at(1)),
        (Some(pair), Some(at)) => raise!(ArgumentError, "wrong array length at {at} (expected 2, was {})", pair.len()),
        (Some(pair), None) => raise!(ArgumentError, "element has wrong array length (expected 2, was {})", pair.len()),
        (None, Some(at)) => raise!(TypeError, "wrong element type {} at {at} (expected array)", item.class()),
        (None, None) => raise!(TypeError, "wrong element type {} (expected array)", item.class()),
    }
}

/// Removes `key` and returns its value; undefined if there is none.
#[primitive]
fn hash_delete(vm: &mut Vm, hash: RHash, key: Value) -> Result<Value> {
    Ok(hash.remove(vm, key)?.inspect(|_| hash.shrink()).unwrap_or(Value::UNDEF))
}

/// The KeyError of `fetch`.
#[cold]
pub fn missing_key(vm: &mut Vm, hash: RHash, key: Value) -> Error {
    const MAX_SHOWN: usize = 65;
    let mut shown = vm.inspect(key).map_or_else(
        |_| key.default_description(),
        |text| String::from_utf8_lossy(&text.bytes()[..text.len().min(4 * (MAX_SHOWN + 1))]).into_owned(),
    );
    if shown.chars().nth(MAX_SHOWN).is_some() {
        shown = shown.chars().take(MAX_SHOWN - 3).chain("...".chars()).collect();
    }
    err!(KeyError, "key not found: {shown}").with(id!("%receiver"), hash).with(id!("%key"), key)
}

#[primitive]
fn hash_raise_missing(vm: &mut Vm, hash: RHash, key: Value) -> Result<()> {
    Err(missing_key(vm, hash, key))
}

#[method(Hash)]
fn dig(vm: &mut Vm, hash: RHash, key: Value, path: &[Value]) -> Result<Value> {
    let value = hash.fetch_or_default(vm, key)?;
    crate::array::dig(vm, value, path)
}

#[method(Hash)]
pub fn values_at(vm: &mut Vm, hash: RHash, keys: &[Value]) -> Result<RArray> {
    keys.iter().map(|key| hash.fetch_or_default(vm, *key)).collect()
}

#[method(Hash)]
pub fn default(vm: &mut Vm, hash: RHash, key: Option<Value>) -> Result<Value> {
    match key {
        Some(key) => hash.default_for(vm, key),
        None => Ok(if hash.has_flag(DEFAULT_IS_PROC) { Value::NIL } else { hash.default_slot() }),
    }
}

#[method(Hash, "default=")]
pub fn set_default(vm: &mut Vm, hash: RHash, default: Value) -> Result<Value> {
    hash.check_frozen(vm)?;
    hash.set_default(default, false);
    Ok(default)
}

#[method(Hash)]
pub fn default_proc(hash: RHash) -> Option<Value> {
    hash.has_flag(DEFAULT_IS_PROC).then(|| hash.default_slot())
}

#[method(Hash, "default_proc=")]
pub fn set_default_proc(vm: &mut Vm, hash: RHash, value: Value) -> Result<Value> {
    hash.check_frozen(vm)?;
    if value.is_nil() {
        return set_default(vm, hash, value);
    }
    let proc = value.try_convert::<RProc>(vm, "Proc", id!("to_proc"))?;
    let proc = proc.ok_or_else(|| err!(TypeError, "wrong default_proc type {} (expected Proc/nil)", value.class()))?;
    if proc.is_lambda() {
        let arity: i64 = vm.call(proc, id!("arity"), &[])?.to(vm)?;
        if arity != 2 && !(-3..0).contains(&arity) {
            raise!(TypeError, "default_proc takes two arguments (2 for {})", arity.max(-arity - 1));
        }
    }
    hash.set_default(proc.value(), true);
    Ok(proc.value())
}

#[primitive]
#[method(Hash, "length", "size")]
pub fn hash_length(hash: RHash) -> usize {
    hash.len()
}

#[method(Hash, "empty?")]
pub fn is_empty(hash: RHash) -> bool {
    hash.is_empty()
}

#[method(Hash, "key?", "has_key?", "include?", "member?")]
pub fn has_key(vm: &mut Vm, hash: RHash, key: Value) -> Result<bool> {
    Ok(hash.get(vm, key)?.is_some())
}

/// The first pair that passes `test`.
pub fn find_pair(
    vm: &mut Vm,
    hash: RHash,
    mut test: impl FnMut(&mut Vm, Value, Value) -> Result<bool>,
) -> Result<Option<(Value, Value)>> {
    let passing = |(key, value)| test(vm, key, value).map(|passes| passes.then_some((key, value))).transpose();
    hash.iterating(|| hash.iter().find_map(passing)).transpose()
}

#[method(Hash)]
pub fn assoc(vm: &mut Vm, hash: RHash, wanted: Value) -> Result<Option<(Value, Value)>> {
    match hash.get_pair(vm, wanted)? {
        None => find_pair(vm, hash, |vm, key, _| vm.equal(wanted, key)),
        found => Ok(found),
    }
}

#[method(Hash)]
pub fn rassoc(vm: &mut Vm, hash: RHash, wanted: Value) -> Result<Option<(Value, Value)>> {
    find_pair(vm, hash, |vm, _, value| vm.equal(wanted, value))
}

#[method(Hash)]
pub fn key(vm: &mut Vm, hash: RHash, wanted: Value) -> Result<Option<Value>> {
    Ok(find_pair(vm, hash, |vm, _, value| vm.equal(value, wanted))?.map(|pair| pair.0))
}

#[method(Hash, "value?", "has_value?")]
pub fn has_value(vm: &mut Vm, hash: RHash, wanted: Value) -> Result<bool> {
    Ok(key(vm, hash, wanted)?.is_some())
}

#[method(Hash)]
pub fn keys(hash: RHash) -> Result<RArray> {
    hash.column(|entry| entry.key)
}

#[primitive]
#[method(Hash, "values")]
pub fn hash_values(hash: RHash) -> Result<RArray> {
    hash.column(|entry| entry.value)
}

#[method(Hash)]
pub fn to_a(hash: RHash) -> Result<RArray> {
    let pairs = RArray::with_capacity(hash.len())?;
    hash.iter().try_for_each(|pair| pairs.builder().push(pair)).map(|()| pairs)
}

#[method(Hash)]
pub fn flatten(vm: &mut Vm, hash: RHash, depth: Option<i32>) -> Result<RArray> {
    match depth.unwrap_or(1) {
        1 => RArray::gather(2 * hash.len(), hash.iter().flat_map(<[Value; 2]>::from)),
        depth => crate::array::flatten(vm, to_a(hash)?, Some(depth.into())),
    }
}

#[method(Hash)]
pub fn invert(vm: &mut Vm, hash: RHash) -> Result<RHash> {
    let inverse = RHash::with_capacity(hash.len())?;
    hash.each(vm, |vm, key, value| inverse.insert(vm, value, key)).map(|()| inverse)
}

#[method(Hash)]
pub fn slice(vm: &mut Vm, hash: RHash, keys: &[Value]) -> Result<RHash> {
    let part = hash_empty_like(hash);
    for key in keys {
        if let Some(value) = hash.get(vm, *key)? {
            part.insert(vm, *key, value)?;
        }
    }
    Ok(part)
}

#[method(Hash)]
pub fn except(vm: &mut Vm, hash: RHash, keys: &[Value]) -> Result<RHash> {
    let rest = hash.dup();
    keys.iter().try_for_each(|key| rest.remove(vm, *key).map(drop)).map(|()| rest)
}

#[method(Hash)]
pub fn compact(vm: &mut Vm, hash: RHash) -> Result<RHash> {
    let copy = hash.dup();
    copy_default(copy, hash);
    compact_in_place(vm, copy).map(|_| copy)
}

#[method(Hash, "compact!")]
pub fn compact_in_place(vm: &mut Vm, hash: RHash) -> Result<Option<RHash>> {
    hash.check_frozen(vm)?;
    let (count, mut next) = (hash.len(), 0);
    while let Some((position, _, value)) = hash.pair_from(next) {
        if value.is_nil() {
            hash.remove_at(position)?;
        }
        next = position + 1;
    }
    Ok((hash.len() < count).then_some(hash))
}

#[method(Hash)]
pub fn shift(vm: &mut Vm, hash: RHash) -> Result<Option<(Value, Value)>> {
    hash.check_frozen(vm)?;
    hash.pair_from(0).map(|(position, key, value)| hash.remove_at(position).map(|_| (key, value))).transpose()
}

#[method(Hash)]
pub fn clear(vm: &mut Vm, hash: RHash) -> Result<RHash> {
    hash.check_frozen(vm)?;
    hash.clear();
    Ok(hash)
}

/// Stores the pairs of `source`.
pub fn merge_into(vm: &mut Vm, hash: RHash, source: RHash) -> Result<RHash> {
    if hash.is_empty() && hash.is_by_identity() == source.is_by_identity() && !hash.is_being_iterated() {
        hash.check_frozen(vm)?;
        hash.copy_pairs_from(source);
        return Ok(hash);
    }
    source.each(vm, |vm, key, value| hash.insert(vm, key, value)).map(|()| hash)
}

/// `update` without a block.
#[primitive]
fn hash_update(vm: &mut Vm, hash: RHash, others: RArray) -> Result<RHash> {
    others.iter().try_fold(hash, |hash, other| other.to(vm).and_then(|other| merge_into(vm, hash, other)))
}

#[method(Hash)]
pub fn rehash(vm: &mut Vm, hash: RHash) -> Result<RHash> {
    if hash.is_being_iterated() {
        raise!(RuntimeError, "rehash during iteration");
    }
    hash.check_frozen(vm)?;
    hash.rehash(vm, hash.is_by_identity()).map(|()| hash)
}

#[method(Hash)]
pub fn compare_by_identity(vm: &mut Vm, hash: RHash) -> Result<RHash> {
    if hash.is_by_identity() {
        return Ok(hash);
    }
    hash.check_frozen(vm)?;
    if hash.is_being_iterated() {
        raise!(RuntimeError, "compare_by_identity during iteration");
    }
    hash.rehash(vm, true).map(|()| hash)
}

#[method(Hash, "compare_by_identity?")]
pub fn is_by_identity(hash: RHash) -> bool {
    hash.is_by_identity()
}

#[method(Hash, "inspect", "to_s")]
pub fn inspect(vm: &mut Vm, hash: RHash) -> Result<RString> {
    let text = crate::kernel::object::guard_inspect(vm, hash.value(), |vm| {
        let (mut listing, mut separator) = (Listing::new("{")?, "");
        hash.each(vm, |vm, key, value| {
            listing.punctuate(std::mem::replace(&mut separator, ", "))?;
            match key.cast::<Symbol>() {
                Some(symbol) if crate::symbol::is_label(symbol) => listing.add(symbol.name())?,
                Some(symbol) => listing.inspect(vm, symbol.name().value())?,
                None => listing.inspect(vm, key)?,
            }
            listing.punctuate(if key.is::<Symbol>() { ": " } else { " => " })?;
            listing.inspect(vm, value)
        })?;
        listing.finish("}")
    })?;
    Ok(text.unwrap_or_else(|| RString::ascii("{...}")))
}
