//! What the built-in subclasses of Exception add to it.

use balas_vm::error::arity_error;
use balas_vm::ivar;
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use crate::kernel::exit::status_code;

#[init]
fn define_readers(_: &mut Vm) -> Result<()> {
    let readers: [(_, &[&str]); 9] = [
        (&classes::NameError, &["name"]),
        (&classes::NoMethodError, &["args"]),
        (&classes::StopIteration, &["result"]),
        (&classes::LocalJumpError, &["exit_value", "reason"]),
        (&classes::UncaughtThrowError, &["tag", "value"]),
        (&classes::SyntaxError, &["path"]),
        (&classes::SignalException, &["signo"]),
        (&classes::SystemCallError, &["errno"]),
        (&classes::SystemExit, &["status"]),
    ];
    for (class, names) in readers {
        for name in names {
            let body = Body::IvarReader(intern(&format!("%{name}")));
            class.get().insert_method(Method::create(class.get(), intern(name), body, Visibility::Public, true));
        }
    }
    Ok(())
}

/// Calls the next `initialize`, from one written here.
pub(super) fn initialize_base(vm: &mut Vm, exception: Value, values: &[Value]) -> Result<Value> {
    match vm.frame() {
        Some(frame) => vm.call_super(frame.context(), exception, &Args::new(values)),
        None => super::initialize(vm, exception, values),
    }
}

/// Stores each of these keywords that was given in the hidden variable of the same name.
fn store_keywords<const N: usize>(
    vm: &mut Vm,
    exception: Value,
    keywords: Keywords,
    names: [[Id; 2]; N],
) -> Result<()> {
    for (value, [_, variable]) in keywords.only(vm, names.map(|[name, _]| name))?.into_iter().zip(names) {
        value.into_iter().for_each(|value| ivar::store(exception, variable, value));
    }
    Ok(())
}

fn available(exception: Value, variable: Id) -> Result<Value> {
    let name = String::from_utf8_lossy(&variable.bytes()[1..]);
    ivar::find(exception, variable).ok_or_else(|| err!(ArgumentError, "no {name} is available"))
}

#[method(NameError)]
#[method(KeyError)]
#[method(FrozenError)]
fn receiver(exception: Value) -> Result<Value> {
    available(exception, id!("%receiver"))
}

#[method(KeyError)]
#[method(NoMatchingPatternKeyError)]
fn key(exception: Value) -> Result<Value> {
    available(exception, id!("%key"))
}

#[method(NoMatchingPatternKeyError)]
fn matchee(exception: Value) -> Result<Value> {
    available(exception, id!("%matchee"))
}

#[method(FrozenError, "initialize", private)]
fn initialize_frozen(vm: &mut Vm, exception: Value, values: &[Value], keywords: Keywords) -> Result<()> {
    initialize_base(vm, exception, values)?;
    store_keywords(vm, exception, keywords, [[id!("receiver"), id!("%receiver")]])
}

#[method(KeyError, "initialize", private)]
fn initialize_key(vm: &mut Vm, exception: Value, values: &[Value], keywords: Keywords) -> Result<()> {
    initialize_base(vm, exception, values)?;
    store_keywords(vm, exception, keywords, [[id!("receiver"), id!("%receiver")], [id!("key"), id!("%key")]])
}

#[method(NoMatchingPatternKeyError, "initialize", private)]
fn initialize_pattern(vm: &mut Vm, exception: Value, values: &[Value], keywords: Keywords) -> Result<()> {
    initialize_base(vm, exception, values)?;
    store_keywords(vm, exception, keywords, [[id!("matchee"), id!("%matchee")], [id!("key"), id!("%key")]])
}

/// The last value, if there are more than `count`, and the others.
fn split_extra(values: &[Value], count: usize) -> (&[Value], Value) {
    values.split_last().filter(|_| values.len() > count).map_or((values, Value::NIL), |(last, rest)| (rest, *last))
}

#[method(NameError, "initialize", private)]
fn initialize_name(vm: &mut Vm, exception: Value, values: &[Value], keywords: Keywords) -> Result<()> {
    let (values, name) = split_extra(values, 1);
    initialize_frozen(vm, exception, values, keywords)?;
    exception.set_ivar(vm, id!("%name"), name)
}

#[method(NoMethodError, "initialize", private)]
fn initialize_method(vm: &mut Vm, exception: Value, values: &[Value], keywords: Keywords) -> Result<()> {
    let (values, is_private) = split_extra(values, 3);
    let (values, args) = split_extra(values, 2);
    let all = Values::joined(&[values, keywords.0.map(RHash::value).as_slice()])?;
    if let Some(frame) = vm.frame() {
        vm.call_super(frame.context(), exception, &Args::new(&all).with_keywords(keywords.0.is_some()))?;
    }
    exception.set_ivar(vm, id!("%args"), args)?;
    exception.set_ivar(vm, id!("%private_call"), is_private)
}

#[method(NoMethodError, "private_call?")]
fn is_private_call(exception: Value) -> bool {
    exception.ivar(id!("%private_call")).is_truthy()
}

/// The locals of the code that raised it.
#[method(NameError)]
fn local_variables(exception: Value) -> RArray {
    let mut captures = [id!("%backtrace"), id!("%locations")].into_iter().map(|name| exception.ivar(name));
    let captured = captures.find_map(Value::cast::<Gc<balas_vm::backtrace::Backtrace>>);
    let innermost = captured.and_then(|captured| captured.0.first()?.code);
    let scopes = std::iter::successors(innermost, |code| code.parent.get().filter(|_| code.is_nested()));
    let names = scopes.flat_map(|code| code.bytecode.locals.clone()).flatten();
    names.filter(|name| crate::module::spelling::is_identifier(name.name())).collect()
}

#[method(LoadError)]
fn path(exception: Value) -> Value {
    ivar::find(exception, id!("@path")).unwrap_or_else(|| exception.ivar(id!("%path")))
}

#[method(SyntaxError, "initialize", private)]
fn initialize_syntax(vm: &mut Vm, exception: Value, values: &[Value]) -> Result<Value> {
    let default = [RString::ascii("compile error").value()];
    initialize_base(vm, exception, if values.is_empty() { &default } else { values })
}

#[method(UncaughtThrowError, "initialize", private)]
fn initialize_throw(vm: &mut Vm, exception: Value, tag: Value, value: Value, values: &[Value]) -> Result<()> {
    initialize_base(vm, exception, values)?;
    exception.set_ivar(vm, id!("%tag"), tag)?;
    exception.set_ivar(vm, id!("%value"), value)
}

#[method(UncaughtThrowError)]
fn to_s(vm: &mut Vm, exception: Value) -> Result<Value> {
    vm.call(classes::Kernel.get(), id!("format"), &[exception.ivar(id!("%message")), exception.ivar(id!("%tag"))])
}

#[method(SystemExit, "initialize", private)]
fn initialize_exit(vm: &mut Vm, exception: Value, values: &[Value]) -> Result<()> {
    let status = match values.first() {
        Some(&status @ (Value::TRUE | Value::FALSE)) => Some(status_code(vm, status)?.into()),
        Some(other) => vm.try_call(*other, id!("to_int"), &[])?.filter(|status| status.as_integer().is_some()),
        None => None,
    };
    initialize_base(vm, exception, &values[usize::from(status.is_some())..])?;
    exception.set_ivar(vm, id!("%status"), status.unwrap_or(Value::fixnum(0)))
}

pub fn status(exit: Value) -> i32 {
    exit.ivar(id!("%status")).as_fixnum().unwrap_or(0) as i32
}

#[method(SystemExit, "success?")]
fn is_success(exit: Value) -> bool {
    status(exit) == 0
}

#[method(SignalException, "initialize", private)]
fn initialize_signal(vm: &mut Vm, exception: Value, values: &[Value]) -> Result<()> {
    let Some(first) = values.first() else { return Err(arity_error(0, 1, 1)) };
    let number = vm.try_call(*first, id!("to_int"), &[])?.filter(|number| number.as_integer().is_some());
    let most = 1 + usize::from(number.is_some());
    if values.len() > most {
        return Err(arity_error(values.len(), 1, most));
    }
    let (number, message) = match number {
        Some(number) => {
            let signal: i32 = number.to(vm)?;
            if !(0..=libc::SIGRTMAX() + 1).contains(&signal) {
                raise!(ArgumentError, "invalid signal number ({signal})");
            }
            let name = vm.primitive(id!("signal_name"), &[number])?.non_nil().unwrap_or(number);
            (number, values.get(1).copied().unwrap_or(format!("SIG{}", vm.to_s(name)?).into()))
        }
        None => {
            let name = first.cast::<Symbol>().map_or_else(|| first.try_string(vm), |name| Ok(Some(name.name())))?;
            let name = name.ok_or_else(|| err!(ArgumentError, "bad signal type {}", first.class()))?.to_string();
            let bare = name.strip_prefix("SIG").unwrap_or(&name);
            let number = vm.primitive(id!("signal_number"), &[bare.into()])?.non_nil().filter(|_| bare != "EXIT");
            (number.ok_or_else(|| err!(ArgumentError, "unsupported signal 'SIG{bare}'"))?, format!("SIG{bare}").into())
        }
    };
    initialize_base(vm, exception, &[message])?;
    exception.set_ivar(vm, id!("%signo"), number)
}

#[method(SignalException)]
fn signm(vm: &mut Vm, exception: Value) -> Result<Value> {
    vm.call(exception, id!("message"), &[])
}

#[method(Interrupt, "initialize", private)]
fn initialize_interrupt(vm: &mut Vm, exception: Value, message: Option<Value>) -> Result<Value> {
    initialize_base(vm, exception, &[libc::SIGINT.into(), message.unwrap_or_else(|| "Interrupt".into())])
}
