//! How a stream is opened: mode strings, flags and encodings, in C's terms.

use balas_core::io::access::{Access, flags_of_mode, mode_of_flags, mode_of_string};
use balas_core::io::{Encodings, RIo};
use balas_encoding::transcode::Options;

use crate::prelude::*;

/// `enum rb_io_mode`.
type ModeBits = c_int;

/// `struct rb_io_encoding`.
#[repr(C)]
pub struct CEncodings {
    strings: OptionalEncoding,
    converted_from: OptionalEncoding,
    flags: c_int,
    options: Value,
}

/// `enum rb_io_mode *`, which C also passes as `int *`.
pub type ModePointer = Out<c_int>;

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_modestr_fmode(access: Text) -> ModeBits {
    let encodings = access.bytes().splitn(2, |&byte| byte == b':').nth(1);
    let has_bom =
        encodings.and_then(|names| names.get(..7)).is_some_and(|start| start.eq_ignore_ascii_case(b"bom|utf"));
    from_c(|_| mode_of_string(access.bytes())) | if has_bom { balas_core::io::mode::ENCODING_BY_BOM } else { 0 }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_modestr_oflags(access: Text) -> c_int {
    flags_of_mode(rb_io_modestr_fmode(access))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_oflags_fmode(flags: c_int) -> c_int {
    mode_of_flags(flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_extract_modeenc(
    given: &mut Value,
    permissions: Out<Value>,
    options: Value,
    flags: Out<c_int>,
    mode: ModePointer,
    encodings: Out<CEncodings>,
) {
    let keywords = Keywords(options.cast());
    let access = from_c(|vm| Access::parse(vm, *given, permissions.get().unwrap_or_default(), keywords));
    let Encodings { strings, converted_from, newline, options } = access.encodings;
    let decorators =
        crate::transcode::flags_of(&Options { decorators: newline.into_iter().collect(), ..Options::default() });
    let mut prepared =
        CEncodings { strings: strings.into(), converted_from: converted_from.into(), flags: 0, options: Value::NIL };
    (prepared.flags, prepared.options) = crate::transcode::prepare_options(options.into(), decorators);
    *given = given.non_nil().or(keywords.get(id!("mode"))).unwrap_or_default();
    permissions.set(access.permissions);
    flags.set(access.flags);
    mode.set(access.mode);
    encodings.set(prepared);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_extract_encoding_option(
    options: Value,
    strings: Out<OptionalEncoding>,
    converted_from: Out<OptionalEncoding>,
    mode: ModePointer,
) -> c_int {
    let (mut encodings, mut bits) = (Encodings::default(), mode.get().unwrap_or(0));
    let is_given = from_c(|vm| encodings.take_keywords(vm, Keywords(options.cast()), &mut bits));
    if is_given {
        strings.set(encodings.strings.into());
        converted_from.set(encodings.converted_from.into());
        mode.set(bits);
    }
    is_given.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_open_descriptor(
    class: RClass,
    fd: c_int,
    mode: c_int,
    path: Value,
    timeout: Value,
    encodings: Option<&mut CEncodings>,
) -> RIo {
    let path = path.non_nil().map(|path| crate::string::rb_str_to_str(path).frozen_copy());
    let io = RIo::over(class, fd, mode);
    io.state().path.set(path.into());
    io.state().timeout.set(timeout);
    if let Some(given) = encodings {
        let decorators = balas_core::encoding::converter::options_from_flags(given.flags).decorators;
        let newline = decorators.into_iter().find(|decorator| decorator.is_newline());
        io.state().set_encodings(Encodings {
            strings: given.strings.get(),
            converted_from: given.converted_from.get(),
            newline,
            options: given.options.cast(),
        });
    }
    io
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_fdopen(fd: c_int, flags: c_int, path: Text) -> RIo {
    let class = if matches!(path.optional(), None | Some(b"-")) { &classes::IO } else { &classes::File };
    rb_io_open_descriptor(
        class.get(),
        fd,
        mode_of_flags(flags),
        path.optional().map(RString::binary).into(),
        Value::NIL,
        None,
    )
}
