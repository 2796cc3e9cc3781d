//! Making and raising exceptions.

use std::cell::Cell;
use std::io::Write;

use balas_core::exception::raise::{self, make_exception};
use balas_vm::class::builtin::{Exception, SystemCallError};
use balas_vm::error::Jump;

use crate::format::{format, format_in};
use crate::prelude::*;
use crate::util::rb_errno;

fn new_exception(vm: &mut Vm, class: Value, message: RString) -> Result<Value> {
    crate::module::to_class(class)?.new_instance(vm, &Args::new(&[message.value()]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_exc_new(class: Value, message: Chars<c_char>, length: c_long) -> Value {
    rb_exc_new_str(class, crate::string::rb_str_new(message, length).value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_exc_new_cstr(class: Value, message: Text) -> Value {
    rb_exc_new_str(class, message.string().value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_exc_new_str(class: Value, message: Value) -> Value {
    from_c(|vm| message.to(vm).and_then(|message| new_exception(vm, class, message)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_make_exception(argc: c_int, argv: Items<Value>) -> Value {
    from_c(|vm| make_exception(vm, Args::new(argv.first(argc))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_exc_raise(exception: Value) -> ! {
    fail(|vm| start_raising(vm, exception))
}

/// What raising `source` raises. Unlike `Kernel#raise`, C takes no String for a message.
fn to_exception(vm: &mut Vm, source: Value) -> Result<Value> {
    if source.is_a(Exception.get()) && source.dispatch_class().has_builtin(id!("exception")) {
        return Ok(source);
    } else if source.is_nil() {
        return Ok(vm.errinfo().non_nil().unwrap_or_else(|| err!(RuntimeError, "").value()));
    }
    match vm.try_call(source, id!("exception"), &[])? {
        Some(exception) if exception.is_a(Exception.get()) => Ok(exception),
        Some(_) => raise!(TypeError, "exception object expected"),
        None => raise!(TypeError, "exception class/object expected"),
    }
}

fn start_raising(vm: &mut Vm, source: Value) -> Result<Error> {
    to_exception(vm, source).map(|exception| raise::start(vm, exception, 0))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_exc_fatal(exception: Value) -> ! {
    fail(|vm| Ok(Error::jump(Jump::Fatal(start_raising(vm, exception)?.value()))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_interrupt() -> ! {
    fail(|vm| new_exception(vm, classes::Interrupt.get().value(), RString::ascii("")).map(Error::raised))
}

fn formatted(vm: &mut Vm, encoding: Encoding, class: Value, message: Text, rest: &mut VaList) -> Result<Error> {
    let message = format_in(vm, encoding, message, rest)?;
    match class.cast::<RClass>() {
        Some(class) if is_plain(class) => Ok(Error::new(class, message)),
        _ => new_exception(vm, class, message).and_then(|exception| start_raising(vm, exception)),
    }
}

/// Whether making and raising an instance runs no code of the program's.
fn is_plain(class: RClass) -> bool {
    let initialize = class.lookup(id!("initialize")).map(Context::method);
    initialize.is_some_and(|method| method.is_builtin && method.owner == Exception.get())
        && class.has_builtin(id!("exception"))
        && !matches!(class.allocator(), Allocator::C(_))
}

fn fail_as(class: &classes::Builtin, message: Text, rest: &mut VaList, detail: &[(Id, Value)]) -> ! {
    let with_detail = |error| detail.iter().fold(error, |error: Error, (name, value)| error.with(*name, *value));
    fail(|vm| Ok(with_detail(Error::new(class.get(), format(vm, message, rest)?))))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_raise(class: Value, format: Text, rest: Ellipsis) -> ! {
    variadic!(2, raise_formatted)
}

extern "C" fn raise_formatted(class: Value, message: Text, rest: &mut VaList) -> ! {
    fail(|vm| formatted(vm, Encoding::BINARY, class, message, rest))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_raise(encoding: OptionalEncoding, class: Value, format: Text, rest: Ellipsis) -> ! {
    variadic!(3, raise_encoded)
}

extern "C" fn raise_encoded(encoding: OptionalEncoding, class: Value, message: Text, rest: &mut VaList) -> ! {
    fail(|vm| formatted(vm, encoding.or_binary(), class, message, rest))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_fatal(format: Text, rest: Ellipsis) -> ! {
    variadic!(1, raise_fatal)
}

extern "C" fn raise_fatal(message: Text, rest: &mut VaList) -> ! {
    rb_exc_fatal(from_c(|vm| Ok(Error::new(classes::Fatal.get(), format(vm, message, rest)?).value())))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_loaderror(format: Text, rest: Ellipsis) -> ! {
    variadic!(1, raise_load_error)
}

extern "C" fn raise_load_error(message: Text, rest: &mut VaList) -> ! {
    raise_load_error_with_path(Value::NIL, message, rest)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_loaderror_with_path(path: Value, format: Text, rest: Ellipsis) -> ! {
    variadic!(2, raise_load_error_with_path)
}

extern "C" fn raise_load_error_with_path(path: Value, message: Text, rest: &mut VaList) -> ! {
    let (class, encoding) = (classes::LoadError.get(), balas_core::encoding::locale());
    fail(|vm| Ok(Error::new(class, format_in(vm, encoding, message, rest)?).with(id!("@path"), path)))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_name_error(name: CId, format: Text, rest: Ellipsis) -> ! {
    variadic!(2, raise_name_error)
}

extern "C" fn raise_name_error(name: CId, message: Text, rest: &mut VaList) -> ! {
    raise_name_error_about(name.value(), message, rest)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_name_error_str(name: Value, format: Text, rest: Ellipsis) -> ! {
    variadic!(2, raise_name_error_about)
}

extern "C" fn raise_name_error_about(name: Value, message: Text, rest: &mut VaList) -> ! {
    fail_as(&classes::NameError, message, rest, &[(id!("%name"), name)])
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_frozen_error_raise(object: Value, format: Text, rest: Ellipsis) -> ! {
    variadic!(2, raise_frozen_error)
}

extern "C" fn raise_frozen_error(object: Value, message: Text, rest: &mut VaList) -> ! {
    fail_as(&classes::FrozenError, message, rest, &[(id!("%receiver"), object)])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_invalid_str(text: Text, kind: Text) -> ! {
    fail(|vm| Ok(err!(ArgumentError, "invalid value for {}: {}", kind.lossy(), vm.inspect(text.string())?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_eof_error() -> ! {
    fail(|_| Ok(err!(EOFError, "end of file reached")))
}

fn optional_string(text: Text) -> Value {
    text.optional().map(RString::binary).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_syserr_new(number: c_int, message: Text) -> Value {
    rb_syserr_new_str(number, optional_string(message))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_syserr_new_str(number: c_int, message: Value) -> Value {
    let exception = send(SystemCallError.get(), id!("new"), &[message, number.into()]);
    if exception.class() != SystemCallError.get() {
        return exception;
    }
    // A number without a name gets a class when C first uses it.
    let name = balas_vm::symbol::intern(&format!("E{number:03}"));
    let class =
        crate::module::rb_define_class_id_under(classes::Errno.get(), name.into(), SystemCallError.get().value());
    if class.own_constant(id!("Errno")).is_none() {
        from_c(|vm| class.set_constant(vm, id!("Errno"), number.into()));
    }
    send(class, id!("new"), &[message])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_syserr_fail(number: c_int, message: Text) -> ! {
    rb_exc_raise(rb_syserr_new(number, message))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_syserr_fail_str(number: c_int, message: Value) -> ! {
    rb_exc_raise(rb_syserr_new_str(number, message))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_syserr_fail_path_in(function: Text, number: c_int, path: Value) -> ! {
    rb_exc_raise(send(SystemCallError.get(), id!("new"), &[path, number.into(), optional_string(function)]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_sys_fail(message: Text) -> ! {
    rb_syserr_fail(rb_errno(), message)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_sys_fail_str(message: Value) -> ! {
    rb_syserr_fail_str(rb_errno(), message)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_sys_fail(module: Value, message: Text) -> ! {
    rb_mod_syserr_fail(module, rb_errno(), message)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_sys_fail_str(module: Value, message: Value) -> ! {
    rb_mod_syserr_fail_str(module, rb_errno(), message)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_syserr_fail(module: Value, number: c_int, message: Text) -> ! {
    rb_mod_syserr_fail_str(module, number, optional_string(message))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_syserr_fail_str(module: Value, number: c_int, message: Value) -> ! {
    let exception = rb_syserr_new_str(number, message);
    crate::object::rb_extend_object(exception, module);
    rb_exc_raise(exception)
}

/// `enum rb_io_wait_readwrite`.
pub type WaitDirection = c_int;

#[unsafe(no_mangle)]
pub extern "C" fn rb_readwrite_sys_fail(direction: WaitDirection, message: Text) -> ! {
    rb_readwrite_syserr_fail(direction, rb_errno(), message)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_readwrite_syserr_fail(direction: WaitDirection, number: c_int, message: Text) -> ! {
    let class = match (number, direction) {
        (libc::EAGAIN, 0) => id!("EAGAINWaitReadable"),
        (libc::EAGAIN, _) => id!("EAGAINWaitWritable"),
        (libc::EINPROGRESS, 0) => id!("EINPROGRESSWaitReadable"),
        (libc::EINPROGRESS, _) => id!("EINPROGRESSWaitWritable"),
        (_, 0) => rb_mod_syserr_fail(classes::WaitReadable.get().value(), number, message),
        _ => rb_mod_syserr_fail(classes::WaitWritable.get().value(), number, message),
    };
    let class = from_c(|vm| classes::IO.get().constant(vm, class));
    rb_exc_raise(send(class, id!("new"), &[optional_string(message)]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_make_backtrace() -> Value {
    from_c(|vm| call_kernel(vm, id!("caller"), &[Value::fixnum(0)]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_backtrace() {
    let lines = rb_make_backtrace().cast::<RArray>().unwrap_or_default();
    for line in (0..lines.len()).rev().filter_map(|at| lines.get(at)?.cast::<RString>()) {
        let _ = writeln!(std::io::stderr(), "\tfrom {line}");
    }
}

/// The class of the messages that CRuby formats late. Ours are Strings from the start.
#[unsafe(export_name = "rb_cNameErrorMesg")]
static NAME_ERROR_MESSAGE: Locked<Cell<Option<RClass>>> = Locked::new(Cell::new(None));

#[init]
fn define_message_class(_: &mut Vm) -> Result<()> {
    let class = RClass::new_class(Some(classes::Object.get()));
    class.set_name(Some(RString::ascii("NameError::message")), true);
    crate::gc::rb_gc_register_mark_object(class.value());
    NAME_ERROR_MESSAGE.set(Some(class));
    Ok(())
}
