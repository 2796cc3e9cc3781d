//! What the interpreter computes without a call: operators on built-in types, and building strings.

use balas_bytecode::Operator;

use crate::caches::operands;
use crate::class::method::{REDEFINED_OPERATORS, SET_INDEX};
use crate::object::array::NOT_WRITABLE;
use crate::object::string::CHILLED_LITERAL;
use crate::{CodeRange, Encoding, Id, Named, RArray, RClass, RString, Result, Symbol, Value, Vm, classes};

fn answered_classes() -> [RClass; 5] {
    [&classes::Integer, &classes::Float, &classes::Array, &classes::Symbol, &classes::String].map(|class| class.get())
}

/// Gives each class a cached look-up, so that from now on a change to its methods is reported.
pub(crate) fn start_watching() {
    answered_classes().iter().for_each(|class| _ = class.lookup(crate::id!("==")));
}

/// The bit of `REDEFINED_OPERATORS` for a method name; 0 if it is not such an operator.
pub fn operator_bit(name: Id) -> u32 {
    let operator = Operator::ALL.iter().find(|(_, text)| text.as_bytes() == name.bytes());
    operator.map_or(if name.bytes() == b"[]=" { SET_INDEX } else { 0 }, |(operator, _)| 1 << *operator as u32)
}

pub(crate) fn note_change(name: Id) {
    // SAFETY: only the lock's holder changes methods.
    if !name.bytes().first().is_some_and(u8::is_ascii_punctuation) || unsafe { Vm::assume_locked() }.is_booting() {
        return;
    }
    let is_replaced = |class: &RClass| match class.lookup(name) {
        Some(found) => !found.method().is_stock() || found.method().visibility != crate::Visibility::Public,
        None => class.own_method(name).is_some(),
    };
    if operator_bit(name) != 0 && answered_classes().iter().any(is_replaced) {
        stop_answering(name);
    }
}

/// Makes every use of this operator a real call.
pub(crate) fn stop_answering(name: Id) {
    // The answer to `!=` comes from `==`.
    let dependent = if name == crate::id!("==") { 1 << Operator::Ne as u32 } else { 0 };
    REDEFINED_OPERATORS.update(|redefined| redefined | operator_bit(name) | dependent);
}

/// Whether the interpreter answers `name` itself for instances of `class`.
pub(crate) fn is_answered(class: RClass, name: Id) -> bool {
    operator_bit(name) != 0 && answered_classes().contains(&class)
}

/// Ruby's `/`, which rounds down. The operands are Fixnums and `b` is not zero.
#[inline(always)]
pub fn floor_div(a: i64, b: i64) -> i64 {
    a / b - i64::from(a % b != 0 && (a ^ b) < 0)
}

/// Ruby's `%`, which takes the sign of `b`. The operands are Fixnums and `b` is not zero.
#[inline(always)]
pub fn floor_mod(a: i64, b: i64) -> i64 {
    if a % b != 0 && (a ^ b) < 0 { a % b + b } else { a % b }
}

#[inline(always)]
fn compare<T: PartialOrd>(operator: Operator, a: T, b: T) -> Option<Value> {
    Some(Value::from(match operator {
        Operator::Lt => a < b,
        Operator::Le => a <= b,
        Operator::Gt => a > b,
        Operator::Ge => a >= b,
        Operator::Eq | Operator::CaseEq => a == b,
        Operator::Ne => a != b,
        _ => return None,
    }))
}

#[inline(always)]
fn on_fixnums(operator: Operator, a: i64, b: i64) -> Option<Value> {
    Value::checked_fixnum(match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mul => a.checked_mul(b)?,
        Operator::Div if b != 0 => floor_div(a, b),
        Operator::Mod if b != 0 => floor_mod(a, b),
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        Operator::Shl if (0..63).contains(&b) => a.checked_mul(1 << b)?,
        Operator::Shr if (0..64).contains(&b) => a >> b,
        _ => return compare(operator, a, b),
    })
}

#[inline(always)]
fn on_floats(operator: Operator, a: f64, b: f64) -> Option<Value> {
    Some(Value::from(match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mul => a * b,
        Operator::Div => a / b,
        _ => return compare(operator, a, b),
    }))
}

/// The result of `lhs operator rhs` and the kind of its operands, if no call is needed.
#[inline(always)]
pub fn apply(operator: Operator, lhs: Value, rhs: Value) -> Option<(Value, u8)> {
    match (lhs.as_fixnum(), rhs.as_fixnum()) {
        (Some(a), Some(b)) => Some((on_fixnums(operator, a, b)?, operands::FIXNUMS)),
        (_, Some(index)) if operator == Operator::Index => Some((plain_array(lhs)?.at(index), operands::ARRAY_FIXNUM)),
        _ if lhs.is_flonum() && rhs.is_flonum() => {
            Some((on_floats(operator, lhs.as_float()?, rhs.as_float()?)?, operands::FLOATS))
        }
        _ => apply_to_others(operator, lhs, rhs),
    }
}

#[inline(never)]
fn apply_to_others(operator: Operator, lhs: Value, rhs: Value) -> Option<(Value, u8)> {
    // Beyond 2^53 an integer has no exact float, and comparisons must be exact.
    let exact = |value: Value| value.as_fixnum().filter(|n| n.unsigned_abs() <= 1 << 53).map(|n| n as f64);
    let (a, b, kind) = match (lhs.as_float(), rhs.as_float()) {
        (Some(a), Some(b)) => (a, b, operands::FLOATS),
        (Some(a), None) => (a, exact(rhs)?, operands::FLOAT_FIXNUM),
        (None, Some(b)) if lhs.is_fixnum() => (exact(lhs)?, b, operands::FIXNUM_FLOAT),
        _ if lhs.is::<Symbol>() && matches!(operator, Operator::Eq | Operator::Ne | Operator::CaseEq) => {
            return Some((compare(operator, lhs.bits(), rhs.bits())?, operands::SYMBOL));
        }
        _ => return None,
    };
    Some((on_floats(operator, a, b)?, kind))
}

/// `a == b` for distinct values, if no call is needed.
#[inline]
pub fn known_equality(a: Value, b: Value) -> Option<bool> {
    if REDEFINED_OPERATORS.get() & 1 << Operator::Eq as u32 != 0 {
        return None;
    }
    match (a.cast::<RString>(), b.cast::<RString>()) {
        (Some(a), Some(b)) if a.dispatch_class() == classes::String.get() => Some(a.equals(b)),
        _ => (a.is::<Symbol>() || (a.is_fixnum() && b.is_fixnum())).then_some(false),
    }
}

#[inline(always)]
fn plain_array(value: Value) -> Option<RArray> {
    value.cast::<RArray>().filter(|_| value.header().is_some_and(|it| it.class.get() == Some(classes::Array.get())))
}

/// Does `receiver[index] = value` if it only overwrites an element of a plain Array.
#[inline(always)]
pub fn store_element(receiver: Value, index: Value, value: Value) -> bool {
    match (plain_array(receiver), index.as_fixnum()) {
        (Some(array), Some(index)) if (index as usize) < array.len() && !array.has_flag(NOT_WRITABLE) => {
            // SAFETY: in range, and writable.
            unsafe { array.as_ptr().add(index as usize).write(value) };
            array.wrote_element(value, array.len());
            true
        }
        _ => false,
    }
}

/// The Array that a multiple assignment spreads.
pub fn to_destructure(vm: &mut Vm, value: Value) -> Result<RArray> {
    Ok(value.try_array(vm)?.unwrap_or_else(|| RArray::from_slice(&[value])))
}

/// The values for the targets of a multiple assignment: `before` elements, an Array of the middle if `rest`, then `after`.
pub fn spread(array: RArray, before: usize, rest: bool, after: usize) -> impl Iterator<Item = Value> {
    let tail = if rest { array.len().saturating_sub(after).max(before) } else { before };
    let middle = rest.then(|| array.subsequence(before.min(array.len()), tail - before).value());
    let element = move |index| array.get(index).unwrap_or_default();
    (0..before).map(element).chain(middle).chain((tail..tail + after).map(element))
}

/// Evaluates a mutable String literal.
#[inline]
pub fn new_string(literal: Value, chilled: bool) -> Value {
    let copy = literal.cast().map_or(literal, |text| RString::dup(text).value());
    copy.set_flag(CHILLED_LITERAL, chilled);
    copy
}

/// Joins Strings and Fixnums. US-ASCII gives way to any other encoding, even that of an ASCII-only part.
pub fn interpolate(parts: &[Value]) -> Result<RString> {
    let size = |part: &Value| match (part.cast::<RString>(), part.as_fixnum()) {
        (Some(text), _) => text.len(),
        (_, n) => n.and_then(|n| n.unsigned_abs().checked_ilog10()).unwrap_or(0) as usize + 2,
    };
    let mut encodings = parts.iter().filter_map(|part| part.cast()).map(RString::encoding);
    let encoding = encodings.find(|encoding| *encoding != Encoding::US_ASCII).unwrap_or(Encoding::US_ASCII);
    let mut total = 0;
    for part in parts {
        total += size(part);
    }
    let result = RString::with_capacity(total, encoding)?;
    if encoding == Encoding::UTF_8 {
        result.set_code_range(CodeRange::SevenBit);
    }
    for part in parts {
        if let Some(text) = part.cast::<RString>() {
            result.builder().concat(text)?;
        } else if let Some(n) = part.as_fixnum() {
            let mut buffer = itoa::Buffer::new();
            match buffer.format(n) {
                digits if result.encoding().is_ascii_compatible() => {
                    result.builder().append_known(digits.as_bytes(), CodeRange::SevenBit)?;
                }
                digits => result.builder().concat(RString::ascii(digits))?,
            }
        }
    }
    Ok(result)
}

/// The clause of a `case` table that matches, -1 for none, or nil if the tests must be made one by one.
#[crate::primitive]
pub fn when_index(vm: &mut Vm, subject: Value, table: crate::RHash) -> Result<Value> {
    // The clause's number is then found with `<`.
    let is_intact = REDEFINED_OPERATORS.get() & (1 << Operator::CaseEq as u32 | 1 << Operator::Lt as u32) == 0;
    let is_key = subject.is_fixnum() || subject.is::<Symbol>() || subject.dispatch_class() == classes::String.get();
    Ok(if is_intact && is_key { table.get(vm, subject)?.unwrap_or(Value::fixnum(-1)) } else { Value::NIL })
}
