//! Conversions between Rust's types and values, and Ruby's implicit conversion protocol.

use crate::{Cast, CodeRange, Error, Id, Named, RArray, RBignum, RClass, RHash, RString, Result, Symbol, Value, Vm};
use crate::{classes, err, id, raise};

/// A type that a method parameter may have. The conversion is Ruby's implicit one: `to_str`, `to_int` and so on.
pub trait FromValue: Sized {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self>;
}

/// A type that a method may return: anything that converts to a value, or a `Result` of it.
pub trait IntoResult {
    fn into_result(self) -> Result<Value>;
}

impl<T: Into<Value>> IntoResult for T {
    #[inline(always)]
    fn into_result(self) -> Result<Value> {
        Ok(self.into())
    }
}

impl<T: Into<Value>> IntoResult for Result<T> {
    #[inline(always)]
    fn into_result(self) -> Result<Value> {
        self.map(Into::into)
    }
}

macro_rules! into_values {
    ($(|$item:tt: $source:ty| $value:expr;)*) => {$(
        impl From<$source> for Value {
            #[inline(always)]
            fn from($item: $source) -> Self {
                $value
            }
        }
    )*};
}

into_values! {
    |_: ()| Value::NIL;
    |never: std::convert::Infallible| match never {};
    |truth: bool| if truth { Value::TRUE } else { Value::FALSE };
    |order: std::cmp::Ordering| Value::fixnum(order as i64);
    |text: &str| RString::utf8(text).value();
    |text: String| RString::utf8(text).value();
    |integer: Integer| integer.0;
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::NIL, Into::into)
    }
}

/// A new Array.
impl<A: Into<Value>, B: Into<Value>> From<(A, B)> for Value {
    fn from((first, second): (A, B)) -> Self {
        RArray::from_slice(&[first.into(), second.into()]).value()
    }
}

impl Value {
    /// The implicit conversion to `T`, or its TypeError.
    #[inline(always)]
    pub fn to<T: FromValue>(self, vm: &mut Vm) -> Result<T> {
        T::from_value(vm, self)
    }

    /// The value as a `T`, through `method` if it is not one and has that method. `target` names `T` in errors.
    #[inline]
    pub fn try_convert<T: Cast>(self, vm: &mut Vm, target: &str, method: Id) -> Result<Option<T>> {
        if let Some(already) = self.cast() {
            return Ok(Some(already));
        }
        match vm.try_call(self, method, &[])?.and_then(Value::non_nil) {
            Some(result) => result.cast().map(Some).ok_or_else(|| wrong_result(self, result, target, method)),
            None => Ok(None),
        }
    }

    /// As [`try_convert`](Self::try_convert), but a value without the method is a TypeError.
    pub fn convert<T: Cast>(self, vm: &mut Vm, target: &str, method: Id) -> Result<T> {
        if let Some(already) = self.cast() {
            return Ok(already);
        }
        let result = vm.try_call(self, method, &[])?.ok_or_else(|| no_conversion(self, target, method))?;
        result.cast().ok_or_else(|| wrong_result(self, result, target, method))
    }

    pub fn try_string(self, vm: &mut Vm) -> Result<Option<RString>> {
        self.try_convert(vm, "String", id!("to_str"))
    }

    pub fn try_array(self, vm: &mut Vm) -> Result<Option<RArray>> {
        self.try_convert(vm, "Array", id!("to_ary"))
    }

    pub fn try_hash(self, vm: &mut Vm) -> Result<Option<RHash>> {
        self.try_convert(vm, "Hash", id!("to_hash"))
    }
}

/// How error messages name a value's type: `nil`, `true`, `false`, or its class.
pub fn type_name(value: Value) -> String {
    match value {
        Value::NIL => "nil".into(),
        Value::TRUE => "true".into(),
        Value::FALSE => "false".into(),
        _ => value.class().to_string(),
    }
}

#[cold]
pub fn no_conversion(value: Value, target: &str, method: Id) -> Error {
    const IMPLICIT: [&[u8]; 7] = [b"to_int", b"to_ary", b"to_str", b"to_sym", b"to_hash", b"to_proc", b"to_io"];
    let verb = if IMPLICIT.contains(&method.bytes()) { "no implicit conversion of" } else { "can't convert" };
    err!(TypeError, "{verb} {} into {target}", type_name(value))
}

#[cold]
pub fn wrong_result(value: Value, result: Value, target: &str, method: Id) -> Error {
    let class = value.class();
    err!(TypeError, "can't convert {class} to {target} ({class}#{} gives {})", method.symbol(), result.class())
}

/// A Fixnum or a Bignum. As a parameter it converts with `to_int`.
#[derive(Clone, Copy)]
pub struct Integer(pub Value);

impl Cast for Integer {
    #[inline(always)]
    fn cast_from(value: Value) -> Option<Self> {
        (value.is_fixnum() || value.is::<RBignum>()).then_some(Self(value))
    }
}

macro_rules! converts_with {
    ($($name:ident => $target:literal, $method:literal;)*) => {$(
        impl FromValue for $name {
            #[inline(always)]
            fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
                match value.cast() {
                    Some(already) => Ok(already),
                    None => value.convert(vm, $target, id!($method)),
                }
            }
        }
    )*};
}

converts_with! {
    RString => "String", "to_str";
    RArray => "Array", "to_ary";
    RHash => "Hash", "to_hash";
    Integer => "Integer", "to_int";
}

/// Lets a [`Cast`] type be a parameter that accepts only itself: `exact_parameter!(RRange, "Range")`.
#[macro_export]
macro_rules! exact_parameter {
    ($name:ty, $expected:literal) => {
        impl $crate::FromValue for $name {
            #[inline(always)]
            fn from_value(_: &mut $crate::Vm, value: $crate::Value) -> $crate::Result<Self> {
                value.cast().ok_or_else(|| $crate::error::wrong_type(value, $expected))
            }
        }
    };
}

exact_parameter!(RClass, "Module");

impl FromValue for Value {
    #[inline(always)]
    fn from_value(_: &mut Vm, value: Value) -> Result<Self> {
        Ok(value)
    }
}

/// Truthiness.
impl FromValue for bool {
    #[inline(always)]
    fn from_value(_: &mut Vm, value: Value) -> Result<Self> {
        Ok(value.is_truthy())
    }
}

/// Lets a parameter be nil: `Nilable(None)`.
pub struct Nilable<T>(pub Option<T>);

impl<T: FromValue> FromValue for Nilable<T> {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        value.non_nil().map(|value| value.to(vm)).transpose().map(Self)
    }
}

/// C's `NUM2LONG`.
impl FromValue for i64 {
    #[inline(always)]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        match value.as_fixnum() {
            Some(fixnum) => Ok(fixnum),
            None => to_long(vm, value),
        }
    }
}

#[cold]
fn to_long(vm: &mut Vm, value: Value) -> Result<i64> {
    if value.is_nil() {
        raise!(TypeError, "no implicit conversion from nil to integer");
    }
    if let Some(float) = value.as_float() {
        if float >= i64::MIN as f64 && float < i64::MAX as f64 {
            return Ok(float as i64);
        }
        let shown = vm.call(classes::Kernel.get(), id!("format"), &["%-.10g".into(), value])?;
        raise!(RangeError, "float {} out of range of integer", shown.to::<RString>(vm)?);
    }
    let Integer(integer) = value.to(vm)?;
    let fitting = integer.as_fixnum().or_else(|| i64::try_from(integer.cast::<RBignum>()?.get()).ok());
    fitting.ok_or_else(|| err!(RangeError, "bignum too big to convert into 'long'"))
}

/// C's `NUM2INT`.
impl FromValue for i32 {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let long: i64 = value.to(vm)?;
        let direction = if long < 0 { "small" } else { "big" };
        Self::try_from(long).map_err(|_| err!(RangeError, "integer {long} too {direction} to convert to 'int'"))
    }
}

impl Cast for f64 {
    #[inline(always)]
    fn cast_from(value: Value) -> Option<Self> {
        value.as_float()
    }
}

/// C's `NUM2DBL`.
impl FromValue for f64 {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        match (value.as_float(), value.as_fixnum()) {
            (Some(float), _) => Ok(float),
            (_, Some(fixnum)) => Ok(fixnum as f64),
            _ if value.is::<RString>() => raise!(TypeError, "no implicit conversion to float from string"),
            _ if matches!(value, Value::NIL | Value::TRUE | Value::FALSE) => {
                raise!(TypeError, "no implicit conversion to float from {}", type_name(value))
            }
            _ => value.convert(vm, "Float", id!("to_f")),
        }
    }
}

/// A Symbol, or a String that names one.
impl FromValue for Symbol {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        if let Some(symbol) = value.cast() {
            return Ok(symbol);
        }
        let Some(string) = value.try_string(vm)? else {
            raise!(TypeError, "{} is not a symbol nor a string", vm.inspect(value)?);
        };
        if string.code_range() == CodeRange::Broken {
            raise!(EncodingError, "invalid symbol in encoding {} :{}", string.encoding().name(), vm.inspect(string)?);
        }
        crate::shortage::before_using(string.len())?;
        Ok(Self::new(string.bytes(), string.encoding()))
    }
}

impl FromValue for Id {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        value.to::<Symbol>(vm).map(Symbol::id)
    }
}
