//! Comparable, and ordering two values by `<=>`.

use std::cell::Cell;
use std::cmp::Ordering;

use balas_vm::object::string::order_of_bytes;
use balas_vm::prelude::*;

/// Whether Integer, Float and String all still have their own `<=>`.
#[inline(always)]
pub fn is_order_builtin() -> bool {
    static KNOWN: Locked<Cell<Option<(u32, bool)>>> = Locked::new(Cell::new(None));
    #[cold]
    fn check(epoch: u32) -> bool {
        let ordered = [&classes::Integer, &classes::Float, &classes::String];
        let answer = ordered.iter().all(|class| class.get().has_builtin(id!("<=>")));
        KNOWN.set(Some((epoch, answer)));
        answer
    }
    let epoch = balas_vm::symbol::entry(id!("<=>")).method_epoch.get();
    KNOWN.get().filter(|known| known.0 == epoch).map_or_else(|| check(epoch), |known| known.1)
}

/// A String with no methods but those of String.
#[inline]
pub fn plain_string(value: Value) -> Option<RString> {
    value.cast::<RString>().filter(|_| value.dispatch_class() == classes::String.get())
}

/// The order that the core library gives two Fixnums, Floats or plain Strings.
#[inline(always)]
pub fn builtin_order(a: Value, b: Value) -> Option<Ordering> {
    if let (Some(a), Some(b)) = (a.as_fixnum(), b.as_fixnum()) {
        Some(a.cmp(&b))
    } else if let (Some(a), Some(b)) = (a.as_float(), b.as_float()) {
        a.partial_cmp(&b)
    } else {
        let (a, b) = (plain_string(a)?, b.cast::<RString>()?);
        Some(order_of_bytes(a.bytes(), b.bytes())).filter(|order| order.is_ne() || a.is_comparable_with(b))
    }
}

/// `a <=> b`, if no call is needed.
#[inline(always)]
pub fn known_order(a: Value, b: Value) -> Option<Ordering> {
    builtin_order(a, b).filter(|_| is_order_builtin())
}

/// `a <=> b`, whatever it returns.
#[inline]
pub fn spaceship(vm: &mut Vm, a: Value, b: Value) -> Result<Value> {
    known_order(a, b).map_or_else(|| vm.call(a, id!("<=>"), &[b]), |order| Ok(order.into()))
}

/// The order of two values; an ArgumentError if they have none.
#[primitive]
#[inline]
pub fn compare(vm: &mut Vm, a: Value, b: Value) -> Result<Ordering> {
    known_order(a, b).map_or_else(|| vm.call(a, id!("<=>"), &[b]).and_then(|result| ordering(vm, result, a, b)), Ok)
}

/// The order of two values, if they have one.
pub fn try_compare(vm: &mut Vm, a: Value, b: Value) -> Result<Option<Ordering>> {
    spaceship(vm, a, b)?.non_nil().map(|result| ordering(vm, result, a, b)).transpose()
}

/// Reads the `result` of comparing `a` with `b`.
#[primitive]
#[inline]
pub fn ordering(vm: &mut Vm, result: Value, a: Value, b: Value) -> Result<Ordering> {
    let zero = [Value::fixnum(0)];
    Ok(match result.as_fixnum() {
        Some(sign) => sign.cmp(&0),
        None if result.is_nil() => return Err(failure(vm, a, b)),
        None if vm.call(result, id!(">"), &zero)?.is_truthy() => Ordering::Greater,
        None if vm.call(result, id!("<"), &zero)?.is_truthy() => Ordering::Less,
        None => Ordering::Equal,
    })
}

/// "comparison of String with 1 failed".
#[cold]
pub fn failure(vm: &mut Vm, a: Value, b: Value) -> Error {
    let shown = if b.is_immediate() || b.is::<f64>() {
        vm.inspect(b).map(|text| text.to_string())
    } else {
        Ok(b.class().to_string())
    };
    shown.map_or_else(|error| error, |shown| err!(ArgumentError, "comparison of {} with {shown} failed", a.class()))
}

#[method(Comparable, "==")]
pub fn equal(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
    Ok(a == b
        || vm.guard_recursion(id!("%comparable"), a, b, |vm| try_compare(vm, a, b))? == Some(Some(Ordering::Equal)))
}

#[method(Comparable, "<")]
pub fn less(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
    compare(vm, a, b).map(Ordering::is_lt)
}

#[method(Comparable, "<=")]
fn less_or_equal(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
    compare(vm, a, b).map(Ordering::is_le)
}

#[method(Comparable, ">")]
fn greater(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
    compare(vm, a, b).map(Ordering::is_gt)
}

#[method(Comparable, ">=")]
fn greater_or_equal(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
    compare(vm, a, b).map(Ordering::is_ge)
}

#[method(Comparable, "between?")]
fn is_between(vm: &mut Vm, value: Value, min: Value, max: Value) -> Result<bool> {
    Ok(compare(vm, value, min)?.is_ge() && compare(vm, value, max)?.is_le())
}

#[method(Comparable)]
pub fn clamp(vm: &mut Vm, value: Value, min: Value, max: Option<Value>) -> Result<Value> {
    let (min, max) = match max {
        Some(max) => (min, max),
        None => {
            let range = min.cast::<RRange>();
            let range = range.ok_or_else(|| err!(TypeError, "wrong argument type {} (expected Range)", min.class()))?;
            if range.is_exclusive() && !range.last().is_nil() {
                raise!(ArgumentError, "cannot clamp with an exclusive range");
            }
            (range.first(), range.last())
        }
    };
    if !min.is_nil() && !max.is_nil() && compare(vm, min, max)?.is_gt() {
        raise!(ArgumentError, "min argument must be less than or equal to max argument");
    }
    match min.non_nil().map(|min| compare(vm, value, min)).transpose()? {
        Some(Ordering::Less) => Ok(min),
        Some(Ordering::Equal) => Ok(value),
        _ => Ok(if !max.is_nil() && compare(vm, value, max)?.is_gt() { max } else { value }),
    }
}
