//! SystemCallError and the classes of Errno.

use std::ffi::CStr;

use balas_vm::prelude::*;
use balas_vm::symbol::intern;

macro_rules! numbered {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name)),*] };
}

/// A name whose number has come before is another name of that class.
const ERRORS: &[(&str, i32)] = numbered! {
    EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN EWOULDBLOCK ENOMEM EACCES EFAULT ENOTBLK EBUSY
    EEXIST EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM
    ERANGE EDEADLK EDEADLOCK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP ENOMSG EIDRM ECHRNG EL2NSYNC EL3HLT EL3RST
    ELNRNG EUNATCH ENOCSI EL2HLT EBADE EBADR EXFULL ENOANO EBADRQC EBADSLT EBFONT ENOSTR ENODATA ETIME ENOSR ENONET
    ENOPKG EREMOTE ENOLINK EADV ESRMNT ECOMM EPROTO EMULTIHOP EDOTDOT EBADMSG EOVERFLOW ENOTUNIQ EBADFD EREMCHG ELIBACC
    ELIBBAD ELIBSCN ELIBMAX ELIBEXEC EILSEQ ERESTART ESTRPIPE EUSERS ENOTSOCK EDESTADDRREQ EMSGSIZE EPROTOTYPE
    ENOPROTOOPT EPROTONOSUPPORT ESOCKTNOSUPPORT ENOTSUP EOPNOTSUPP EPFNOSUPPORT EAFNOSUPPORT EADDRINUSE EADDRNOTAVAIL
    ENETDOWN ENETUNREACH ENETRESET ECONNABORTED ECONNRESET ENOBUFS EISCONN ENOTCONN ESHUTDOWN ETOOMANYREFS ETIMEDOUT
    ECONNREFUSED EHOSTDOWN EHOSTUNREACH EALREADY EINPROGRESS ESTALE EUCLEAN ENOTNAM ENAVAIL EISNAM EREMOTEIO EDQUOT
    ENOMEDIUM EMEDIUMTYPE ECANCELED ENOKEY EKEYEXPIRED EKEYREVOKED EKEYREJECTED EOWNERDEAD ENOTRECOVERABLE ERFKILL
    EHWPOISON
};

/// The errors of other systems are all names of `NOERROR`.
const ABSENT: &str = "NOERROR EAUTH EBADARCH EBADEXEC EBADMACHO EBADRPC ECAPMODE EDEVERR EDOOFUS EFTYPE EIPSEC ELAST \
    ENEEDAUTH ENOATTR ENOPOLICY ENOTCAPABLE EPROCLIM EPROCUNAVAIL EPROGMISMATCH EPROGUNAVAIL EPWROFF EQFULL \
    ERPCMISMATCH ESHLIBVERS";

static CLASSES: Root<Option<RHash>> = Root::new(None);

/// The class for an error number, if there is one.
fn class_for(number: i32) -> Option<RClass> {
    CLASSES.get()?.get_immediate(number.into())?.cast()
}

#[init]
fn define_classes(_: &mut Vm) -> Result<()> {
    let (module, by_number) = (classes::Errno.get(), CLASSES.get_or_init(RHash::hidden_identity));
    for (name, number) in ABSENT.split_whitespace().map(|name| (name, 0)).chain(ERRORS.iter().copied()) {
        if let Some(class) = class_for(number) {
            module.insert_constant(intern(name), class);
        } else {
            let class = module.define_class(name, classes::SystemCallError.get());
            class.insert_constant(id!("Errno"), number);
            by_number.insert_immediate(number.into(), class.value())?;
        }
    }
    Ok(())
}

/// The name of an error number, such as `EBADF`. It needs no VM.
pub fn name_of(number: i32) -> Option<&'static str> {
    ERRORS.iter().find(|(_, known)| *known == number).map(|(name, _)| *name)
}

fn description(number: i32) -> RString {
    // SAFETY: any number has a text, which lasts until this thread's next call.
    RString::new(unsafe { CStr::from_ptr(libc::strerror(number)) }.to_bytes(), crate::encoding::locale())
}

#[method(SystemCallError, private)]
fn initialize(vm: &mut Vm, exception: Value, values: &[Value]) -> Result<()> {
    let (class, at) = (exception.class(), |index| values.get(index).copied().unwrap_or_default());
    let is_generic = class == classes::SystemCallError.get();
    let (min, max) = if is_generic { (1, 3) } else { (0, 2) };
    if !(min..=max).contains(&values.len()) {
        return Err(balas_vm::error::arity_error(values.len(), min, max));
    }
    let (detail, errno, function) = match values {
        _ if !is_generic => (at(0), class.constant(vm, id!("Errno"))?, at(1)),
        [number] if number.is_fixnum() => (Value::NIL, *number, Value::NIL),
        _ => (at(0), at(1), at(2)),
    };
    let number = errno.non_nil().map(|errno| errno.to::<i32>(vm)).transpose()?;
    if let Some(specific) = number.and_then(class_for).filter(|_| is_generic) {
        exception.change_class(specific);
    }
    let message = number.map_or_else(|| RString::ascii("unknown error"), description).builder();
    if let Some(detail) = detail.non_nil() {
        let detail = detail.to(vm)?;
        if let Some(function) = function.non_nil() {
            message.append(b" @ ")?;
            message.concat(vm.to_s(function)?)?;
        }
        message.append(b" - ")?;
        message.concat(detail)?;
    }
    super::subclasses::initialize_base(vm, exception, &[message.string().value()])?;
    exception.set_ivar(vm, id!("%errno"), errno)
}

#[method(SystemCallError, "===", singleton)]
fn case_equal(vm: &mut Vm, class: RClass, object: Value) -> Result<bool> {
    let generic = classes::SystemCallError.get();
    if class == generic || object.is_a(class) {
        return Ok(object.is_a(class));
    } else if !object.is_a(generic) && !vm.responds_to(object, id!("errno"), false)? {
        return Ok(false);
    }
    let errno = object.ivar(id!("%errno")).non_nil().map_or_else(|| vm.call(object, id!("errno"), &[]), Ok)?;
    let own = class.constant(vm, id!("Errno"))?;
    vm.equal(errno, own)
}
