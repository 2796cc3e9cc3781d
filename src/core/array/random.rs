//! `shuffle` and `sample`. They draw the same numbers as CRuby, so a seeded program gives the same result.

use balas_vm::heap::new_map;
use balas_vm::{prelude::*, shortage};
use smallvec::SmallVec;

use super::count_of;
use crate::random::Source;

/// Up to this many positions are drawn by skipping those already taken.
const FEW: usize = 10;

fn source(vm: &mut Vm, keywords: Keywords) -> Result<Source> {
    let [random] = keywords.only(vm, [id!("random")])?;
    Source::new(random)
}

#[method(Array, "shuffle!")]
pub fn shuffle_in_place(vm: &mut Vm, array: RArray, keywords: Keywords) -> Result<RArray> {
    let (source, len) = (source(vm, keywords)?, array.len());
    array.check_frozen(vm)?;
    if let Source::Generator(generator) = source {
        let items = array.modify(vm)?.as_mut_slice(vm)?;
        (1..len).rev().for_each(|last| items.swap(last, generator.up_to(last as u64) as usize));
        return Ok(array);
    }
    for last in (1..len).rev() {
        let other = source.below(vm, last + 1)?;
        if array.len() != len {
            raise!(RuntimeError, "modified during shuffle");
        }
        array.modify(vm)?.as_mut_slice(vm)?.swap(last, other);
    }
    Ok(array)
}

#[method(Array, copies)]
pub fn shuffle(vm: &mut Vm, array: RArray, keywords: Keywords) -> Result<RArray> {
    let copy = RArray::from_slice(array.as_slice(vm));
    shuffle_in_place(vm, copy, keywords)
}

#[method(Array)]
pub fn sample(vm: &mut Vm, array: RArray, count: Option<i64>, keywords: Keywords) -> Result<Value> {
    let (source, len) = (source(vm, keywords)?, array.len());
    let Some(count) = count else { return Ok(array.get(if len < 2 { 0 } else { source.below(vm, len)? }).into()) };
    let count = count_of(count, "negative sample number")?.min(len);
    let picked = RArray::with_capacity(count)?;
    shortage::before_using(count * 4 * size_of::<(usize, usize)>())?;
    let (mut taken, mut moved) = (SmallVec::<[usize; FEW]>::new(), new_map());
    for done in 0..count {
        let mut position = source.below(vm, len - done)?;
        if count <= FEW {
            position = taken.iter().fold(position, |position, earlier| position + usize::from(*earlier <= position));
            taken.insert(taken.partition_point(|earlier| *earlier < position), position);
        } else {
            // A partial shuffle that records only the positions that it moved.
            let displaced = moved.remove(&done).unwrap_or(done);
            position = if position == 0 {
                displaced
            } else {
                moved.insert(done + position, displaced).unwrap_or(done + position)
            };
        }
        picked.builder().extend(array.get(position).as_slice())?;
    }
    Ok(picked.value())
}
