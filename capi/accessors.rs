//! What CRuby's headers define only inline, as functions of the same names for languages that cannot read C.
//!
//! The headers keep their inline forms, so these have no prototypes. Such a caller has no compiler to check it either:
//! an accessor that is given the wrong kind of object raises TypeError.

#![allow(non_snake_case)]

use balas_vm::error::wrong_type;
use balas_vm::object::data::{Descriptor, RData};

use crate::prelude::*;

fn expect<T: Cast>(value: Value, expected: &str) -> T {
    from_c(|_| value.cast().ok_or_else(|| wrong_type(value, expected)))
}

/// Each line is an export: its signature, and the expression that it returns.
macro_rules! accessors {
    ($($name:ident($($parameter:ident: $kind:ty),*) -> $result:ty = $body:expr;)*) => {
        $(
            #[unsafe(no_mangle)]
            pub extern "C" fn $name($($parameter: $kind),*) -> $result {
                $body
            }
        )*
    };
}

accessors! {
    rb_type(value: Value) -> c_int = value.value_type() as c_int;
    rb_class_of(value: Value) -> RClass = value.dispatch_class();
    RB_TYPE_P(value: Value, kind: c_int) -> bool = rb_type(value) == kind;
    RB_TEST(value: Value) -> bool = value.is_truthy();
    RB_NIL_P(value: Value) -> bool = value.is_nil();
    RB_FIXNUM_P(value: Value) -> bool = value.value_type() == Type::Fixnum;
    RB_INTEGER_TYPE_P(value: Value) -> bool = value.is::<balas_vm::convert::Integer>();
    RB_FLOAT_TYPE_P(value: Value) -> bool = value.value_type() == Type::Float;
    RB_SYMBOL_P(value: Value) -> bool = value.is::<Symbol>();
    RB_SPECIAL_CONST_P(value: Value) -> bool = value.header().is_none();
    RB_OBJ_FROZEN(value: Value) -> bool = value.is_frozen();
    RB_LONG2NUM(number: c_long) -> Value = number.into();
    RB_NUM2LONG(number: Value) -> c_long = crate::numeric::rb_num2long(number);

    RSTRING_PTR(string: Value) -> *const u8 = expect::<RString>(string, "String").as_ptr();
    RSTRING_LEN(string: Value) -> usize = expect::<RString>(string, "String").len();
    RSTRING_END(string: Value) -> *const u8 = RSTRING_PTR(string).wrapping_add(RSTRING_LEN(string));

    RARRAY_LEN(array: Value) -> usize = expect::<RArray>(array, "Array").len();
    rb_array_len(array: Value) -> usize = RARRAY_LEN(array);
    RARRAY_CONST_PTR(array: Value) -> *const Value = expect::<RArray>(array, "Array").as_ptr();
    rb_array_const_ptr(array: Value) -> *const Value = RARRAY_CONST_PTR(array);
    RARRAY_AREF(array: Value, index: c_long) -> Value = expect::<RArray>(array, "Array").at(index);
    RARRAY_ASET(array: Value, index: c_long, item: Value) -> () =
        crate::array::rb_ary_store(expect(array, "Array"), index, item);

    RHASH_SIZE(hash: Value) -> usize = expect::<RHash>(hash, "Hash").len();
    RREGEXP_SRC(regexp: Value) -> Value = forward(&classes::Regexp, id!("source"), regexp_only(regexp), &[]);

    DATA_PTR(object: Value) -> *mut c_void = expect::<RData>(object, "Data").pointer();
    RTYPEDDATA_GET_DATA(object: Value) -> *mut c_void = DATA_PTR(object);
    RTYPEDDATA_P(object: Value) -> bool = RTYPEDDATA_TYPE(object).is_some();
    RTYPEDDATA_TYPE(object: Value) -> Option<&'static Descriptor> = expect::<RData>(object, "Data").descriptor();

    RB_ENCODING_GET(object: Value) -> c_int = crate::string_encoding::rb_enc_get_index(object);
    rb_enc_name(encoding: CEncoding) -> *const c_char = encoding.get().c_name().as_ptr();
    rb_enc_mbminlen(encoding: CEncoding) -> c_int = encoding.get().min_len() as c_int;
    rb_enc_mbmaxlen(encoding: CEncoding) -> c_int = encoding.get().max_len() as c_int;
    rb_enc_asciicompat(encoding: CEncoding) -> bool = encoding.get().is_ascii_compatible();
}

fn regexp_only(value: Value) -> Value {
    from_c(|_| if value.has_type(Type::Regexp) { Ok(value) } else { Err(wrong_type(value, "Regexp")) })
}
