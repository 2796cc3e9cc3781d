//! `$~`, and the variables that are views of it.

use balas_vm::env::Special;
use balas_vm::global;
use balas_vm::prelude::*;

use super::{Captures, RMatch, RRegexp, match_position};

/// The calling scope's `$~`.
#[inline]
pub fn last_match(vm: &Vm) -> Option<RMatch> {
    vm.special(Special::LastMatch).cast()
}

#[inline]
pub fn set_last_match(vm: &mut Vm, found: Option<RMatch>) {
    vm.set_special(Special::LastMatch, found.into());
}

/// The part of the last match's subject that `pick` selects.
#[inline]
fn part(vm: &Vm, pick: impl FnOnce(Captures) -> Option<(usize, usize)>) -> Result<Option<RString>> {
    let captures = last_match(vm).and_then(|found| found.captures().ok());
    captures.map_or(Ok(None), |captures| captures.slice(pick(captures)))
}

#[primitive]
fn backref_nth(vm: &mut Vm, group: i64) -> Result<Option<RString>> {
    part(vm, |captures| captures.span(group as usize))
}

#[primitive]
fn backref_pre(vm: &mut Vm) -> Result<Option<RString>> {
    part(vm, |captures| captures.before())
}

#[primitive]
fn backref_post(vm: &mut Vm) -> Result<Option<RString>> {
    part(vm, |captures| captures.after())
}

#[primitive]
fn backref_last(vm: &mut Vm) -> Result<Option<RString>> {
    part(vm, |captures| captures.last())
}

#[primitive]
fn backref_named(vm: &mut Vm, name: Symbol) -> Result<Option<RString>> {
    part(vm, |captures| captures.span(captures.find_named(name.bytes())?))
}

#[method(Regexp, "last_match", singleton)]
fn last_match_group(vm: &mut Vm, _class: Value, key: Option<Value>) -> Result<Value> {
    match (last_match(vm), key) {
        (Some(found), Some(key)) => found.captures()?.text_of(vm, key).map(Value::from),
        (found, _) => Ok(found.into()),
    }
}

/// Matches against `$_`.
#[method(Regexp, "~")]
pub fn match_last_line(vm: &mut Vm, regexp: RRegexp) -> Result<Option<usize>> {
    let line = vm.special(Special::LastLine).cast::<RString>();
    match_position(vm, regexp, line.into())
}

#[init]
fn define_match_variables(_: &mut Vm) -> Result<()> {
    let assign: global::Setter = |vm, _, _, value| {
        let found = value.non_nil().map(|value| value.to(vm)).transpose()?;
        set_last_match(vm, found);
        Ok(())
    };
    global::define("$~", |vm, _| Ok(last_match(vm).into()), Some(assign));
    global::define("$&", |vm, _| Ok(backref_nth(vm, 0)?.into()), None);
    global::define("$`", |vm, _| Ok(backref_pre(vm)?.into()), None);
    global::define("$'", |vm, _| Ok(backref_post(vm)?.into()), None);
    global::define("$+", |vm, _| Ok(backref_last(vm)?.into()), None);
    global::define(
        "$=",
        |vm, _| vm.warn_deprecated("variable $= is no longer effective").map(|()| Value::FALSE),
        Some(|vm, _, _, _| vm.warn_deprecated("variable $= is no longer effective; ignored")),
    );
    Ok(())
}
