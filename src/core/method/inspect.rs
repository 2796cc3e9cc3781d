//! How a Method or an UnboundMethod describes itself.

use balas_vm::prelude::*;

use super::{MethodObject, source_location};
use crate::proc::signature::Parameter;

/// `Class(Owner)#` or `object.`.
fn qualifier(vm: &mut Vm, object: MethodObject) -> Result<String> {
    let home = object.context.method().original_owner;
    Ok(match (object.receiver.defined(), object.owner.attached()) {
        (None, _) => format!("{}#", vm.inspect(home)?),
        (Some(receiver), Some(attached)) if receiver == attached => format!("{}.", vm.inspect(receiver)?),
        (Some(receiver), Some(attached)) => format!("{}({}).", vm.inspect(receiver)?, vm.inspect(attached)?),
        (Some(receiver), None) => match if receiver.is::<RClass>() { object.class } else { object.class.real() } {
            class if class == home => format!("{}#", vm.inspect(class)?),
            class => format!("{}({})#", vm.inspect(class)?, vm.to_s(home)?),
        },
    })
}

fn spelling((kind, name): Parameter) -> String {
    let name = name.map(|name| name.symbol().to_string());
    let (or_blank, bare) = (name.as_deref().unwrap_or("_"), name.as_deref().unwrap_or("").trim_matches(['*', '&']));
    match kind.bytes() {
        b"req" => or_blank.into(),
        b"opt" => format!("{or_blank}=..."),
        b"keyreq" => format!("{bare}:"),
        b"key" => format!("{bare}: ..."),
        b"rest" => format!("*{bare}"),
        b"keyrest" => format!("**{bare}"),
        b"nokey" => "**nil".into(),
        _ => format!("&{bare}"),
    }
}

#[method(Method, "inspect", "to_s")]
fn inspect(vm: &mut Vm, object: MethodObject) -> Result<String> {
    let method = object.context.method();
    let mut text = format!("#<{}: {}{}", object.value().class(), qualifier(vm, object)?, method.name.symbol());
    if method.original_name != method.name {
        text += &format!("({})", method.original_name.symbol());
    }
    let mut parameters: Vec<_> = super::parameters::of(method).into_iter().map(spelling).collect();
    if parameters.ends_with(&["*", "**", "&"].map(String::from)) {
        parameters.splice(parameters.len() - 3.., ["...".into()]);
    }
    text += &format!("({})", parameters.join(", "));
    if let Some((path, line)) = source_location(object) {
        text += &format!(" {path}:{line}");
    }
    Ok(text + ">")
}
