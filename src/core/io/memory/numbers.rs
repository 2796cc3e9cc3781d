//! The integers and floats in an IO::Buffer.

use std::cell::Cell;

use balas_vm::convert::Integer;
use balas_vm::prelude::*;
use dashu_int::IBig;

use super::access::{optional, within};
use super::{RBuffer, quantity, writable_bytes};
use crate::file::Unsigned;

/// A type such as `:U16`: its letter, which is a capital for big-endian, and its size in bytes.
#[derive(Clone, Copy)]
struct Number(u8, usize);

impl FromValue for Number {
    #[inline]
    fn from_value(_: &mut Vm, value: Value) -> Result<Self> {
        let name = value.cast::<Symbol>().ok_or_else(|| balas_vm::error::wrong_type(value, "symbol"))?;
        Ok(match name.bytes() {
            [letter @ (b'U' | b'S'), b'8'] => Self(*letter, 1),
            [letter @ (b'u' | b'U' | b's' | b'S'), b'1', b'6'] => Self(*letter, 2),
            [letter @ (b'u' | b'U' | b's' | b'S' | b'f' | b'F'), b'3', b'2'] => Self(*letter, 4),
            [letter @ (b'u' | b'U' | b's' | b'S' | b'f' | b'F'), b'6', b'4'] => Self(*letter, 8),
            [letter @ (b'u' | b'U' | b's' | b'S'), b'1', b'2', b'8'] => Self(*letter, 16),
            _ => raise!(ArgumentError, "Invalid type name!"),
        })
    }
}

impl Number {
    /// Its bytes at `offset`, least significant first.
    fn place(self, bytes: &[Cell<u8>], offset: usize) -> Result<impl DoubleEndedIterator<Item = &Cell<u8>>> {
        let Some(bytes) = bytes.get(offset..offset + self.1) else {
            raise!(ArgumentError, "Type extends beyond end of buffer! (offset={offset} > size={})", bytes.len());
        };
        Ok((0..self.1).map(move |index| &bytes[if self.0.is_ascii_uppercase() { self.1 - 1 - index } else { index }]))
    }

    fn read(self, buffer: RBuffer, offset: usize) -> Result<Value> {
        let bits =
            self.place(buffer.bytes()?, offset)?.rev().fold(0u128, |bits, byte| bits << 8 | u128::from(byte.get()));
        let unused = 128 - 8 * self.1;
        Ok(match (self.0.to_ascii_lowercase(), self.1) {
            (b'f', 4) => f64::from(f32::from_bits(bits as u32)).into(),
            (b'f', _) => f64::from_bits(bits as u64).into(),
            (b's', _) => ((bits << unused) as i128 >> unused).into(),
            (_, ..=8) => (bits as u64).into(),
            _ => IBig::from(bits).into(),
        })
    }

    /// The two's complement of `number`, for an integer type of 8 or 16 bytes.
    fn wide_bits(self, number: IBig) -> Result<u128> {
        let (signed, unsigned) = (i128::try_from(&number).ok(), u128::try_from(&number).ok());
        let fitting = |last: i128| signed.filter(|it| (i64::MIN.into()..=last).contains(it)).map(|it| it as u128);
        let (bits, name) = match (self.0.to_ascii_lowercase(), self.1) {
            (b's', 8) => (fitting(i64::MAX.into()), "long long"),
            (_, 8) => (fitting(u64::MAX.into()), "unsigned long long"),
            (b's', _) => (signed.map(|it| it as u128), "signed 128-bit integer"),
            _ => (unsigned, "unsigned 128-bit integer"),
        };
        bits.ok_or_else(|| err!(RangeError, "bignum too big to convert into '{name}'"))
    }

    fn write(self, vm: &mut Vm, buffer: RBuffer, offset: usize, value: Value) -> Result<usize> {
        let bits = match (self.0.to_ascii_lowercase(), self.1) {
            (b'f', 4) => (value.to::<f64>(vm)? as f32).to_bits().into(),
            (b'f', _) => value.to::<f64>(vm)?.to_bits().into(),
            (b's', ..=4) => value.to::<Integer>(vm)?.0.to::<i32>(vm)? as u128,
            (_, ..=4) => value.to::<Integer>(vm)?.0.to::<Unsigned>(vm)?.0.into(),
            _ => self.wide_bits(value.to::<Integer>(vm)?.0.as_integer().unwrap_or_default())?,
        };
        self.place(writable_bytes(buffer)?, offset)?.zip(bits.to_le_bytes()).for_each(|(cell, byte)| cell.set(byte));
        Ok(offset + self.1)
    }
}

#[method(IO::Buffer, singleton)]
fn size_of(vm: &mut Vm, _: Value, types: Value) -> Result<usize> {
    types.cast().unwrap_or_else(|| RArray::from_slice(&[types])).iter().map(|name| Ok(name.to::<Number>(vm)?.1)).sum()
}

#[method(IO::Buffer)]
fn get_value(vm: &mut Vm, buffer: RBuffer, field: Number, offset: Value) -> Result<Value> {
    field.read(buffer, quantity(vm, offset, "Offset")?)
}

#[method(IO::Buffer)]
fn set_value(vm: &mut Vm, buffer: RBuffer, field: Number, offset: Value, value: Value) -> Result<usize> {
    let offset = quantity(vm, offset, "Offset")?;
    field.write(vm, buffer, offset, value)
}

fn list(value: Value, role: &str) -> Result<RArray> {
    value.cast().ok_or_else(|| err!(ArgumentError, "Argument {role} should be an array!"))
}

#[method(IO::Buffer)]
fn get_values(vm: &mut Vm, buffer: RBuffer, types: Value, offset: Value) -> Result<RArray> {
    let mut offset = quantity(vm, offset, "Offset")?;
    list(types, "buffer_types")?
        .iter()
        .map(|name| {
            let field = name.to::<Number>(vm)?;
            field.read(buffer, offset).inspect(|_| offset += field.1)
        })
        .collect()
}

#[method(IO::Buffer)]
fn set_values(vm: &mut Vm, buffer: RBuffer, types: Value, offset: Value, values: Value) -> Result<usize> {
    let (types, values) = (list(types, "buffer_types")?, list(values, "values")?);
    if types.len() != values.len() {
        raise!(ArgumentError, "Argument buffer_types and values should have equal length!");
    }
    types.iter().zip(values.iter()).try_fold(quantity(vm, offset, "Offset")?, |offset, (name, value)| {
        name.to::<Number>(vm)?.write(vm, buffer, offset, value)
    })
}

/// The start and the count of fields in a row, which by default is all that fit.
fn extent(
    vm: &mut Vm,
    buffer: RBuffer,
    field: Number,
    start: Option<Value>,
    count: Option<Value>,
) -> Result<(usize, usize)> {
    let start = optional(vm, start, "Offset")?.unwrap_or(0);
    match optional(vm, count, "Count")? {
        Some(count) => Ok((start, count)),
        None => Ok((start, within(buffer.size.get(), start, None)?.len() / field.1)),
    }
}

#[method(IO::Buffer)]
fn values(vm: &mut Vm, buffer: RBuffer, field: Number, start: Option<Value>, count: Option<Value>) -> Result<RArray> {
    let (start, count) = extent(vm, buffer, field, start, count)?;
    (start..).step_by(field.1).take(count).map(|offset| field.read(buffer, offset)).collect()
}

/// The first offset, the step and the count of what `each` visits.
#[primitive]
fn buffer_walk(vm: &mut Vm, buffer: RBuffer, field: Number, start: Value, count: Value) -> Result<RArray> {
    let (start, count) = extent(vm, buffer, field, start.defined(), count.defined())?;
    Ok([start, field.1, count].into_iter().collect())
}

#[primitive]
fn buffer_value(buffer: RBuffer, field: Number, offset: i64) -> Result<Value> {
    field.read(buffer, offset as usize)
}
