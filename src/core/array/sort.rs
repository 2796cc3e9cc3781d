//! Sorting, and finding the least and greatest elements.
//!
//! Ruby leaves the order of ties open, but programs print it, so each algorithm here leaves ties as CRuby on Linux
//! does. None trusts its comparison to be consistent.

use std::cmp::Ordering;

use balas_vm::prelude::*;
use balas_vm::shortage::before_using;

use super::{array_replace, known_array_order};
use crate::comparable::{builtin_order, compare, is_order_builtin, known_order, ordering, plain_string};

/// The most that a sort takes for each element, in keys and positions.
const SCRATCH: usize = 40;

/// A stable merge sort. `spare` is at least half as long as `items`.
fn merge_sort<T: Copy>(
    items: &mut [T],
    spare: &mut [T],
    order: &mut impl FnMut(T, T) -> Result<Ordering>,
) -> Result<()> {
    let middle = items.len() / 2;
    if middle == 0 {
        return Ok(());
    }
    merge_sort(&mut items[..middle], spare, order)?;
    merge_sort(&mut items[middle..], spare, order)?;
    spare[..middle].copy_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let takes_right = right < items.len() && order(spare[left], items[right])?.is_gt();
        items[left + right - middle] = if takes_right { items[right] } else { spare[left] };
        *(if takes_right { &mut right } else { &mut left }) += 1;
    }
    Ok(())
}

/// Orders by `block` if there is one, and otherwise by `<=>`.
fn comparison(vm: &mut Vm, block: Option<RProc>) -> impl FnMut(Value, Value) -> Result<Ordering> {
    let mut knows_arrays = None;
    move |a, b| match block {
        Some(block) => block.call(vm, &[a, b]).and_then(|result| ordering(vm, result, a, b)),
        None if a.is::<RArray>()
            && *knows_arrays.get_or_insert_with(|| classes::Array.get().has_builtin(id!("<=>")))
            && let Some(order) = known_array_order(a, b) =>
        {
            Ok(order)
        }
        None => compare(vm, a, b),
    }
}

/// A key that orders as the number does.
fn float_key(value: Value) -> Option<i64> {
    let bits = (value.as_float().filter(|float| !float.is_nan())? + 0.0).to_bits() as i64;
    Some(if bits < 0 { bits ^ i64::MAX } else { bits })
}

/// Whether the values are Strings that their bytes alone put in order.
fn are_plain_strings(values: &[Value]) -> bool {
    let first = values.first().and_then(|first| plain_string(*first)).map(RString::encoding);
    values.iter().all(|value| plain_string(*value).is_some_and(|text| Some(text.encoding()) == first))
}

/// A key that orders as the String's bytes do. Its first part settles most comparisons without reading them.
fn text_key<'a>(value: Value) -> (u64, &'a [u8]) {
    let (bytes, mut head) = (value.cast().map_or(&[][..], RString::bytes), [0; 8]);
    head.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = *byte);
    (u64::from_be_bytes(head), bytes)
}

/// A sorted copy, by `<=>`.
#[primitive]
pub fn array_sort(vm: &mut Vm, array: RArray) -> Result<RArray> {
    let mut items = array.to_values()?;
    let is_builtin = is_order_builtin();
    if is_builtin && items.iter().all(|item| item.is_fixnum()) {
        items.permutable().sort_unstable_by_key(|item| item.bits() as i64);
        return Ok(items.into_array());
    }
    before_using(items.len() * SCRATCH)?;
    if is_builtin && items.iter().all(|item| float_key(*item).is_some()) {
        items.permutable().sort_by_cached_key(|item| float_key(*item));
    } else if is_builtin && are_plain_strings(&items) {
        items.permutable().sort_by_cached_key(|item| text_key(*item));
    } else {
        return arranged(&items, &sorted_positions(vm, &items)?);
    }
    Ok(items.into_array())
}

/// Sorting positions leaves the values in their list, where the collector sees them while comparisons run.
fn sorted_positions(vm: &mut Vm, keys: &[Value]) -> Result<Vec<usize>> {
    let mut positions: Vec<_> = (0..keys.len()).collect();
    let mut order = comparison(vm, None);
    merge_sort(&mut positions, &mut vec![0; keys.len() / 2], &mut |a, b| order(keys[a], keys[b]))?;
    Ok(positions)
}

fn arranged(items: &[Value], positions: &[usize]) -> Result<RArray> {
    RArray::gather_all(positions.iter().map(|at| items.get(*at).copied().unwrap_or_default()))
}

/// Quicksort around a median of three, of pairs of a key and a position.
fn quicksort(pairs: &mut [(i64, usize)], budget: u32) {
    if pairs.len() <= 16 || budget == 0 {
        return pairs.sort_by_key(|pair| pair.0);
    }
    let mut samples = [0, pairs.len() / 2, pairs.len() - 1].map(|at| pairs[at].0);
    samples.sort_unstable();
    let (pivot, mut low, mut high) = (samples[1], 0, pairs.len());
    while low < high {
        while pairs[low].0 < pivot {
            low += 1;
        }
        while pivot < pairs[high - 1].0 {
            high -= 1;
        }
        if low < high {
            pairs.swap(low, high - 1);
            (low, high) = (low + 1, high - 1);
        }
    }
    quicksort(&mut pairs[high..], budget - 1);
    quicksort(&mut pairs[..low], budget - 1);
}

/// `items` in the order of their `keys`. Both lists are the caller's own.
#[primitive]
pub fn array_sort_by_keys(vm: &mut Vm, items: RArray, keys: RArray) -> Result<RArray> {
    let keys = keys.to_values()?;
    before_using(keys.len() * SCRATCH)?;
    let numbered = |key: fn(Value) -> Option<i64>| -> Option<Vec<_>> {
        is_order_builtin().then(|| keys.iter().zip(0..).map(|(value, at)| Some((key(*value)?, at))).collect())?
    };
    let positions = if let Some(mut pairs) = numbered(Value::as_fixnum).or_else(|| numbered(float_key)) {
        if !pairs.is_sorted_by_key(|pair| pair.0) {
            quicksort(&mut pairs, 2 * keys.len().ilog2());
        }
        pairs.into_iter().map(|pair| pair.1).collect()
    } else if is_order_builtin() && are_plain_strings(&keys) {
        let mut positions: Vec<_> = (0..keys.len()).collect();
        positions.sort_by_cached_key(|at| text_key(keys[*at]));
        positions
    } else {
        sorted_positions(vm, &keys)?
    };
    arranged(items.as_slice(vm), &positions)
}

/// The greatest of these if all are Fixnums, or with `flip` all ones the least.
fn extreme_fixnum(values: &[Value], flip: u64) -> Option<Value> {
    // Keys have 63 bits, so the sign of a difference compares them, and a block needs no branch for each element.
    let key = |value: &Value| (value.bits() ^ flip ^ 1 << 63) >> 1;
    let (mut tags, mut best) = (1, 0u64);
    let (blocks, rest) = values.as_chunks::<16>();
    for block in blocks {
        tags = block.iter().fold(tags, |tags, value| tags & value.bits());
        if block.iter().fold(0, |signs, value| signs | best.wrapping_sub(key(value))) >> 63 != 0 {
            best = block.iter().map(key).fold(best, u64::max);
        }
    }
    rest.iter().for_each(|value| (tags, best) = (tags & value.bits(), best.max(key(value))));
    (tags == 1).then(|| Value::fixnum((best << 1 ^ 1 << 63 ^ flip) as i64 >> 1))
}

/// The least element if `sign` is -1, and the greatest if it is 1.
#[primitive]
pub fn array_extreme(vm: &mut Vm, array: RArray, sign: i64) -> Result<Value> {
    let (mut best, mut done) = (array.at(0), 1);
    if is_order_builtin() {
        if best.is_fixnum()
            && let Some(found) = extreme_fixnum(array.as_slice(vm), (sign >> 63) as u64)
        {
            return Ok(found);
        }
        for item in array.as_slice(vm).iter().skip(1) {
            let Some(order) = builtin_order(best, *item) else { break };
            if order as i64 == -sign {
                best = *item;
            }
            done += 1;
        }
    }
    let mut rest = (done..).map_while(|index| array.get(index));
    rest.try_fold(best, |best, item| Ok(if compare(vm, best, item)? as i64 == -sign { item } else { best }))
}

/// The `count` least or greatest items seen so far, among at most four times as many candidates.
#[derive(Trace)]
struct Leaders {
    /// Keys and items in turn.
    candidates: RArray,
    /// The key that a newcomer must beat.
    limit: Field<Option<Value>>,
    block: Option<RProc>,
    count: usize,
    is_greatest: bool,
}

data_type!(Leaders, "leaders");

type Positions = smallvec::SmallVec<[usize; 32]>;

impl Leaders {
    fn key(&self, index: usize) -> Value {
        self.candidates.at(2 * index as i64)
    }

    #[inline(always)]
    fn rank(&self, vm: &mut Vm, a: Value, b: Value) -> Result<Ordering> {
        let known = self.block.is_none().then(|| known_order(a, b)).flatten();
        let order = known.map_or_else(|| comparison(vm, self.block)(a, b), Ok)?;
        Ok(if self.is_greatest { order.reverse() } else { order })
    }

    /// Keeps the best `count` candidates, by a quickselect that gathers the pivot's equals.
    fn prune(&self, vm: &mut Vm) -> Result<()> {
        before_using(self.candidates.len() / 2 * SCRATCH)?;
        let mut order: Positions = (0..self.candidates.len() / 2).collect();
        if order.len() <= self.count {
            return Ok(());
        }
        let (mut start, mut end) = (0, order.len());
        let limit = loop {
            order.swap(start + (end - 1 - start) / 2, end - 1);
            let (pivot, mut better, mut next, mut equal) = (self.key(order[end - 1]), start, start, end - 1);
            while next < equal {
                match self.rank(vm, self.key(order[next]), pivot)? {
                    Ordering::Equal => {
                        equal -= 1;
                        order.swap(next, equal);
                    }
                    Ordering::Less => {
                        order.swap(next, better);
                        (better, next) = (better + 1, next + 1);
                    }
                    Ordering::Greater => next += 1,
                }
            }
            (better..).zip((equal..end).rev()).take_while(|(a, b)| a < b).for_each(|(a, b)| order.swap(a, b));
            match better + end - equal {
                _ if self.count < better => end = better,
                worse if self.count > worse => start = worse,
                _ => break pivot,
            }
        };
        self.limit.set(Some(limit));
        let kept = order[..self.count].iter().flat_map(|at| [self.key(*at), self.candidates.at(2 * *at as i64 + 1)]);
        let kept = RArray::gather(2 * self.count, kept)?;
        array_replace(vm, self.candidates, kept).map(drop)
    }
}

/// Starts `min(count)` if `sign` is -1, or `max(count)`. Nil if `count` is 0.
#[primitive]
fn leaders_new(count: i64, sign: i64, block: Value) -> Result<Option<Data<Leaders>>> {
    let count = usize::try_from(count).map_err(|_| err!(ArgumentError, "negative size ({count})"))?;
    if count > i64::MAX as usize / 8 {
        raise!(ArgumentError, "too big size");
    }
    let (candidates, limit) = (RArray::with_capacity((8 * count).min(24))?, Field::new(None));
    let leaders = Leaders { candidates, limit, block: block.cast(), count, is_greatest: sign > 0 };
    Ok((count > 0).then(|| Data::new(classes::Object.get(), leaders)))
}

#[primitive]
#[inline]
fn leaders_add(vm: &mut Vm, leaders: Data<Leaders>, key: Value, item: Value) -> Result<()> {
    if let Some(limit) = leaders.limit.get()
        && leaders.rank(vm, key, limit)?.is_ge()
    {
        return Ok(());
    }
    leaders.candidates.builder().push(key)?;
    leaders.candidates.builder().push(item)?;
    if leaders.candidates.len() >= 8 * leaders.count { leaders.prune(vm) } else { Ok(()) }
}

#[primitive]
fn leaders_finish(vm: &mut Vm, leaders: Data<Leaders>) -> Result<RArray> {
    leaders.prune(vm)?;
    let mut order: Positions = (0..leaders.candidates.len() / 2).collect();
    let (mut spare, mut by_key) = (order.clone(), comparison(vm, leaders.block));
    merge_sort(&mut order, &mut spare, &mut |a, b| by_key(leaders.key(a), leaders.key(b)))?;
    if leaders.is_greatest {
        order.reverse();
    }
    Ok(order.into_iter().map(|at| leaders.candidates.at(2 * at as i64 + 1)).collect())
}

/// `min(count)` if `sign` is -1, or `max(count)`.
#[primitive]
fn array_extremes(vm: &mut Vm, array: RArray, count: i64, sign: i64, block: Value) -> Result<RArray> {
    let Some(leaders) = leaders_new(count, sign, block)? else { return Ok(RArray::new()) };
    let mut items = array.to_values()?;
    if block.is_nil() && is_order_builtin() && items.iter().fold(true, |all, item| all & item.is_fixnum()) {
        // Equal Fixnums are identical, so any way of picking them gives the same result.
        let (key, mut best) = (|item: &Value| item.bits() as i64 ^ -sign >> 63, items.permutable());
        if leaders.count < best.len() {
            best = best.select_nth_unstable_by_key(leaders.count, key).0;
        }
        best.sort_unstable_by_key(key);
        return RArray::try_from_slice(best);
    }
    items.iter().try_for_each(|item| leaders_add(vm, leaders, *item, *item))?;
    leaders_finish(vm, leaders)
}
