//! NilClass, TrueClass and FalseClass.

use balas_vm::prelude::*;

#[init]
fn forbid_instances(_: &mut Vm) -> Result<()> {
    [&classes::NilClass, &classes::TrueClass, &classes::FalseClass]
        .iter()
        .try_for_each(|class| super::forbid_new(class.get()))
}

fn shared_text(place: &'static Root<Option<RString>>, text: &str) -> RString {
    place.get_or_init(|| RString::interned(text.as_bytes(), Encoding::US_ASCII))
}

#[method(NilClass, "to_s")]
fn nil_to_s(_: Value) -> RString {
    static TEXT: Root<Option<RString>> = Root::new(None);
    shared_text(&TEXT, "")
}

#[method(NilClass, "inspect")]
fn nil_inspect(_: Value) -> RString {
    RString::ascii("nil")
}

#[method(NilClass)]
fn to_a(_: Value) -> RArray {
    RArray::new()
}

#[method(NilClass)]
fn to_h(_: Value) -> RHash {
    RHash::new()
}

#[method(NilClass)]
fn to_i(_: Value) -> i64 {
    0
}

#[method(NilClass)]
fn to_f(_: Value) -> f64 {
    0.0
}

#[method(NilClass, "nil?")]
fn is_nil(_: Value) -> bool {
    true
}

#[method(NilClass, "=~")]
fn nil_match(_: Value, _: Value) {}

#[method(TrueClass, "to_s", "inspect")]
fn true_to_s(_: Value) -> RString {
    static TEXT: Root<Option<RString>> = Root::new(None);
    shared_text(&TEXT, "true")
}

#[method(FalseClass, "to_s", "inspect")]
fn false_to_s(_: Value) -> RString {
    static TEXT: Root<Option<RString>> = Root::new(None);
    shared_text(&TEXT, "false")
}

#[method(NilClass, "&")]
#[method(TrueClass, "&")]
#[method(FalseClass, "&")]
fn and(this: bool, other: bool) -> bool {
    this && other
}

#[method(NilClass, "|", "^")]
#[method(FalseClass, "|", "^")]
#[method(TrueClass, "^")]
fn differs(this: bool, other: bool) -> bool {
    this != other
}

#[method(TrueClass, "|")]
fn true_or(_: Value, _: Value) -> bool {
    true
}

#[method(NilClass, "===")]
#[method(TrueClass, "===")]
#[method(FalseClass, "===")]
fn case_equal(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    vm.equal(this, other)
}
