//! Arrays of arrays: flattening, transposing, zipping and products.

use balas_vm::prelude::*;

use super::array_replace;

/// Nesting this deep is checked for cycles.
const SUSPICIOUS_DEPTH: usize = 32;

/// `item.try_array`, which also notes a class whose instances need not be asked, until Ruby code next runs.
fn as_array(vm: &mut Vm, item: Value, inert: &mut Option<RClass>) -> Result<Option<RArray>> {
    if item.is::<RArray>() {
        return Ok(item.cast());
    }
    let class = item.dispatch_class();
    let hooks = [id!("respond_to?"), id!("respond_to_missing?"), id!("method_missing")];
    let is_inert = class.lookup(id!("to_ary")).is_none() && hooks.into_iter().all(|hook| class.has_builtin(hook));
    *inert = is_inert.then_some(class);
    if is_inert { Ok(None) } else { item.try_array(vm) }
}

/// The flattened elements, or `None` if there was nothing to flatten. It loops, so depth costs no stack.
fn flattened(vm: &mut Vm, array: RArray, depth: Option<Value>) -> Result<Option<RArray>> {
    let depth = depth.and_then(Value::non_nil).map_or(Ok(-1), |depth| depth.to::<i64>(vm))?;
    let limit = usize::try_from(depth).ok();
    let (result, mut is_changed) = (RArray::with_capacity(array.len())?, false);
    let (mut outer, mut resume_at, mut open) = (Values::new(), Vec::new(), None);
    let (mut current, mut index, mut inert) = (array, 0, None);
    loop {
        let Some(item) = current.get(index) else {
            let Some((parent, next)) = outer.pop().and_then(Value::cast).zip(resume_at.pop()) else {
                return Ok(is_changed.then_some(result));
            };
            open.and_then(|open: RHash| open.remove_immediate(current.value()));
            (current, index) = (parent, next);
            continue;
        };
        index += 1;
        let is_leaf = limit == Some(outer.len()) || inert == Some(item.dispatch_class());
        let inner = if is_leaf { None } else { as_array(vm, item, &mut inert)? };
        let Some(inner) = inner else {
            result.builder().push(item)?;
            continue;
        };
        if limit.is_none() && (outer.len() >= SUSPICIOUS_DEPTH || inner == array) {
            let is_new = open.get_or_insert_with(RHash::hidden_identity).add_key(vm, inner.value(), Value::TRUE)?;
            if !is_new || inner == array {
                raise!(ArgumentError, "tried to flatten recursive array");
            }
        }
        vm.poll()?;
        outer.push(current);
        resume_at.push(index);
        (current, index, is_changed) = (inner, 0, true);
    }
}

#[method(Array)]
pub fn flatten(vm: &mut Vm, array: RArray, depth: Option<Value>) -> Result<RArray> {
    Ok(flattened(vm, array, depth)?.unwrap_or_else(|| array.dup()))
}

#[method(Array, "flatten!")]
pub fn flatten_in_place(vm: &mut Vm, array: RArray, depth: Option<Value>) -> Result<Option<RArray>> {
    array.check_frozen(vm)?;
    flattened(vm, array, depth)?.map(|flat| array_replace(vm, array, flat)).transpose()
}

#[method(Array)]
pub fn transpose(vm: &mut Vm, array: RArray) -> Result<RArray> {
    let (rows, mut width) = (RArray::with_capacity(array.len())?, None);
    for item in array.iter() {
        let row: RArray = item.to(vm)?;
        let expected = *width.get_or_insert(row.len());
        if row.len() != expected {
            raise!(IndexError, "element size differs ({} should be {expected})", row.len());
        }
        rows.builder().push(row)?;
    }
    (0..width.unwrap_or(0)).map(|index| array_column(rows, index as i64)).collect()
}

/// The element at `index` of each of `rows`, which are Arrays.
#[primitive]
fn array_column(rows: RArray, index: i64) -> Result<RArray> {
    let column = RArray::with_capacity(rows.len())?;
    rows.iter().try_for_each(|row| column.builder().push(row.cast::<RArray>().map(|row| row.at(index))))?;
    Ok(column)
}

/// The array and then each of `others`, converted.
#[primitive]
fn array_factors(vm: &mut Vm, array: RArray, others: RArray) -> Result<RArray> {
    std::iter::once(array.value()).chain(others.iter()).map(|factor| Ok(factor.to::<RArray>(vm)?.dup())).collect()
}

/// An empty Array with room for the product of `factors`.
#[primitive]
fn array_for_product(factors: RArray) -> Result<RArray> {
    let mut lengths = factors.iter().filter_map(Value::cast).map(|factor: RArray| factor.len() as i64);
    if factors.iter().filter_map(Value::cast).any(RArray::is_empty) {
        return Ok(RArray::new());
    }
    let count = lengths.try_fold(1i64, i64::checked_mul).ok_or_else(|| err!(RangeError, "too big to product"))?;
    RArray::with_capacity(count as usize)
}

/// The elements at `positions`.
#[primitive]
fn array_pick(vm: &mut Vm, array: RArray, positions: RArray) -> Result<RArray> {
    RArray::gather_all(positions.as_slice(vm).iter().map(|at| at.as_fixnum().map(|at| array.at(at)).into()))
}

/// One element from each of `factors`, at the matching one of `positions`.
#[primitive]
fn array_pick_across(vm: &mut Vm, factors: RArray, positions: RArray) -> Result<RArray> {
    let pairs = factors.as_slice(vm).iter().zip(positions.as_slice(vm));
    let pick = |(factor, at): (&Value, &Value)| Some(factor.cast::<RArray>()?.at(at.as_fixnum()?));
    RArray::gather_all(pairs.map(|pair| pick(pair).into()))
}
