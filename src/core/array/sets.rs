//! Arrays as sets. Short ones are searched with `eql?` alone, and long ones through a table, as programs can observe.

use balas_vm::prelude::*;

const MAX_SCANNED: usize = 16;

/// Values, looked up by `eql?`.
#[derive(Clone, Copy)]
enum Members {
    Scanned(RArray),
    Hashed(RHash),
}

impl Members {
    fn empty(is_small: bool) -> Self {
        if is_small { Self::Scanned(RArray::new()) } else { Self::Hashed(RHash::new()) }
    }

    fn of(vm: &mut Vm, items: RArray, is_small: bool) -> Result<Self> {
        if is_small {
            return Ok(Self::Scanned(items));
        }
        let members = Self::empty(false);
        items.iter().try_for_each(|item| members.add(vm, item).map(drop))?;
        Ok(members)
    }

    fn contains(self, vm: &mut Vm, wanted: Value) -> Result<bool> {
        match self {
            Self::Scanned(items) => {
                items.iter().map(|item| vm.eql(wanted, item)).find(|same| *same != Ok(false)).unwrap_or(Ok(false))
            }
            Self::Hashed(table) => Ok(table.get(vm, wanted)?.is_some()),
        }
    }

    /// Says whether the value is new.
    fn add(self, vm: &mut Vm, value: Value) -> Result<bool> {
        match self {
            Self::Scanned(_) if self.contains(vm, value)? => Ok(false),
            Self::Scanned(items) => items.builder().push(value).map(|()| true),
            Self::Hashed(table) => table.add_key(vm, value, Value::TRUE),
        }
    }
}

fn filtered(items: impl Iterator<Item = Value>, mut keep: impl FnMut(Value) -> Result<bool>) -> Result<RArray> {
    let kept = RArray::new();
    for item in items {
        if keep(item)? {
            kept.builder().push(item)?;
        }
    }
    Ok(kept)
}

#[method(Array, "-")]
pub fn minus(vm: &mut Vm, array: RArray, other: RArray) -> Result<RArray> {
    let unwanted = Members::of(vm, other, array.len().min(other.len()) <= MAX_SCANNED)?;
    filtered(array.iter(), |item| Ok(!unwanted.contains(vm, item)?))
}

#[method(Array)]
pub fn difference(vm: &mut Vm, array: RArray, others: &[Value]) -> Result<RArray> {
    others.iter().try_fold(array.dup(), |rest, other| other.to(vm).and_then(|other| minus(vm, rest, other)))
}

#[method(Array, "&")]
pub fn and(vm: &mut Vm, array: RArray, other: RArray) -> Result<RArray> {
    match Members::of(vm, other, array.len().max(other.len()) <= MAX_SCANNED)? {
        Members::Hashed(wanted) => filtered(array.iter(), |item| Ok(wanted.remove(vm, item)?.is_some())),
        wanted => {
            let seen = Members::empty(true);
            filtered(array.iter(), |item| Ok(wanted.contains(vm, item)? && seen.add(vm, item)?))
        }
    }
}

#[method(Array)]
pub fn intersection(vm: &mut Vm, array: RArray, others: &[Value]) -> Result<RArray> {
    others.iter().try_fold(array.dup(), |rest, other| other.to(vm).and_then(|other| and(vm, rest, other)))
}

#[method(Array, "intersect?")]
pub fn intersects(vm: &mut Vm, array: RArray, other: RArray) -> Result<bool> {
    let is_small = array.len().max(other.len()) <= MAX_SCANNED;
    let (tested, held) = if is_small || array.len() > other.len() { (array, other) } else { (other, array) };
    let held = Members::of(vm, held, is_small)?;
    tested.iter().map(|item| held.contains(vm, item)).find(|found| *found != Ok(false)).unwrap_or(Ok(false))
}

#[method(Array, "|")]
pub fn or(vm: &mut Vm, array: RArray, other: Value) -> Result<RArray> {
    union(vm, array, &[other])
}

#[method(Array)]
pub fn union(vm: &mut Vm, array: RArray, others: &[Value]) -> Result<RArray> {
    let all = array.dup();
    super::concat(vm, all, others)?;
    let seen = Members::empty(all.len() <= MAX_SCANNED);
    filtered(all.iter(), |item| seen.add(vm, item))
}

/// `uniq` without a block.
#[primitive]
pub fn array_uniq(vm: &mut Vm, array: RArray) -> Result<RArray> {
    let seen = Members::empty(array.len() <= 1);
    filtered(array.iter(), |item| seen.add(vm, item))
}
