//! An object's state as CRuby's instance variables, for the classes that keep it elsewhere here.

use balas_vm::ivar;
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use crate::exception::{backtrace::backtrace, is_exception};

/// An exception's hidden variables, and their names in a dump.
const OF_EXCEPTIONS: [(&str, &str); 17] = [
    ("%message", "mesg"),
    ("%backtrace", "bt"),
    ("%cause", "cause"),
    ("%name", "name"),
    ("%args", "args"),
    ("%private_call", "private_call?"),
    ("%key", "key"),
    ("%receiver", "receiver"),
    ("%matchee", "matchee"),
    ("%result", "result"),
    ("%errno", "errno"),
    ("%status", "status"),
    ("%signo", "signo"),
    ("%tag", "tag"),
    ("%value", "value"),
    ("%reason", "@reason"),
    ("%exit_value", "@exit_value"),
];

/// Whether the class's instances are dumped as plain objects although they are not.
pub fn is_disguised(object: Value) -> bool {
    object.is::<RRange>() || object.has_type(Type::Data) && object.is_a(classes::Set.get())
}

/// Calls Set's own method, whatever a subclass has made of it.
fn call_on_set(vm: &mut Vm, set: Value, name: Id, values: &[Value]) -> Result<Value> {
    match classes::Set.get().lookup(name) {
        Some(method) => vm.invoke(method, set, &Args::new(values)),
        None => vm.call(set, name, values),
    }
}

fn exception_field(exception: Value, hidden: Id) -> Option<(Value, Value)> {
    let value = exception.ivar(hidden);
    let is_dumped = match hidden.bytes() {
        b"%backtrace" => return Some((sym!("bt"), backtrace(exception))),
        b"%path" => return Some((sym!("@path"), value)),
        b"%cause" => !value.is_nil(),
        // Any other receiver may well be undumpable.
        b"%receiver" => exception.is_a(classes::KeyError.get()),
        _ => true,
    };
    let (_, name) = OF_EXCEPTIONS.iter().find(|(known, _)| is_dumped && known.as_bytes() == hidden.bytes())?;
    Some((intern(name).value(), value))
}

/// Names and values in turn.
pub fn of(vm: &mut Vm, object: Value) -> Result<Values> {
    let mut fields = Values::new();
    if let Some(range) = object.cast::<RRange>() {
        fields.extend_from_slice(&[sym!("excl"), range.is_exclusive().into()]);
        fields.extend_from_slice(&[sym!("begin"), range.first(), sym!("end"), range.last()]);
    } else if is_disguised(object) {
        let members = RHash::new();
        members.set_default(Value::FALSE, false);
        let by_identity = call_on_set(vm, object, id!("compare_by_identity?"), &[])?.is_truthy();
        members.set_flag(balas_vm::object::hash::BY_IDENTITY, by_identity);
        for member in call_on_set(vm, object, id!("to_a"), &[])?.to::<RArray>(vm)?.iter() {
            members.insert(vm, member, Value::TRUE)?;
        }
        fields.extend_from_slice(&[sym!("@hash"), members.value()]);
    }
    for name in ivar::names(object) {
        let field = match name.bytes() {
            [b'%', ..] => is_exception(object).then(|| exception_field(object, name)).flatten(),
            _ => Some((name.value(), object.ivar(name))),
        };
        field.into_iter().for_each(|(name, value)| fields.extend_from_slice(&[name, value]));
    }
    Ok(fields)
}

/// The inverse of [`variable_for`]. `None` for a hidden variable that CRuby does not have.
pub fn name_in_cruby(object: Value, variable: Id) -> Option<Id> {
    if !variable.bytes().starts_with(b"%") {
        return Some(variable);
    }
    let row = OF_EXCEPTIONS.iter().find(|(known, _)| known.as_bytes() == variable.bytes());
    row.filter(|_| is_exception(object)).map(|row| intern(row.1))
}

/// The variable that holds what CRuby keeps in `name`, such as an exception's `mesg`.
pub fn variable_for(object: Value, name: Id) -> Id {
    if name.bytes().starts_with(b"@") || !is_exception(object) {
        return name;
    }
    OF_EXCEPTIONS.iter().find(|(_, known)| known.as_bytes() == name.bytes()).map_or(name, |row| intern(row.0))
}

/// Sets one variable of an object that is being loaded.
pub fn restore(vm: &mut Vm, object: Value, name: Symbol, value: Value) -> Result<()> {
    let name = match name.bytes() {
        // Builtins rely on what their hidden variables hold.
        [b'%', ..] => return object.check_frozen(vm),
        [b'@', ..] if !matches!(name.bytes(), b"@reason" | b"@exit_value") => name.id(),
        _ if !is_exception(object) => name.id(),
        b"bt_locations" => return Ok(()),
        [b'@', ..] if !object.is_a(classes::LocalJumpError.get()) => name.id(),
        dumped => {
            OF_EXCEPTIONS.iter().find(|(_, known)| known.as_bytes() == dumped).map_or(name.id(), |row| intern(row.0))
        }
    };
    object.set_ivar(vm, name, value)
}

/// Moves the variables that were loaded into a disguised object to where its state really is.
pub fn settle(vm: &mut Vm, object: Value) -> Result<()> {
    let take = |name| ivar::remove(object, name).unwrap_or_default();
    if let Some(range) = object.cast::<RRange>() {
        let (first, last) = (take(id!("begin")), take(id!("end")));
        let is_exclusive = take(id!("excl")).non_nil();
        return is_exclusive.map_or(Ok(()), |flag| range.initialize(vm, first, last, flag.is_truthy()));
    }
    let members = take(id!("@hash"));
    let members: RHash = members.cast().ok_or_else(|| balas_vm::error::wrong_type(members, "Hash"))?;
    if members.is_by_identity() {
        call_on_set(vm, object, id!("compare_by_identity"), &[])?;
    }
    members.each(vm, |vm, member, value| {
        if value != Value::TRUE {
            raise!(RuntimeError, "expect true as Set value: {}", value.class());
        }
        call_on_set(vm, object, id!("add"), &[member]).map(drop)
    })
}
