//! Reads the mode, encoding and option arguments of the methods that open a stream.

use balas_encoding::transcode::Decorator;
use balas_vm::convert::Integer;
use balas_vm::prelude::*;

use super::{Encodings, mode};
use crate::encoding::transcode::ConversionOptions;
use crate::encoding::{self, default_external, default_internal};

/// How a stream is to be opened.
#[derive(Clone, Copy)]
pub struct Access {
    /// For `open(2)`.
    pub flags: i32,
    /// For [`Stream::mode`](super::Stream::mode).
    pub mode: i32,
    pub encodings: Encodings,
    /// Nil unless given.
    pub permissions: Value,
    /// Whether the program named a mode at all.
    pub is_explicit: bool,
}

const FLAG_BITS: [(i32, i32); 4] = [
    (libc::O_APPEND, mode::APPEND),
    (libc::O_TRUNC, mode::TRUNCATE),
    (libc::O_CREAT, mode::CREATE),
    (libc::O_EXCL, mode::EXCLUSIVE),
];

pub fn mode_of_flags(flags: i32) -> i32 {
    let access = [mode::READABLE, mode::WRITABLE, mode::READ_WRITE, 0][(flags & libc::O_ACCMODE & 3) as usize];
    FLAG_BITS.iter().filter(|(flag, _)| flags & flag != 0).fold(access, |bits, (_, bit)| bits | bit)
}

pub fn flags_of_mode(bits: i32) -> i32 {
    let access = [libc::O_RDONLY, libc::O_RDONLY, libc::O_WRONLY, libc::O_RDWR][(bits & mode::READ_WRITE) as usize];
    FLAG_BITS.iter().filter(|(_, bit)| bits & bit != 0).fold(access, |flags, (flag, _)| flags | flag)
}

/// The mode bits of a string such as `"rb+"`. Anything from a colon on is ignored.
pub fn mode_of_string(text: &[u8]) -> Result<i32> {
    let invalid = || err!(ArgumentError, "invalid access mode {}", String::from_utf8_lossy(text));
    let mut bits = match text.first() {
        Some(b'r') => mode::READABLE,
        Some(b'w') => mode::WRITABLE | mode::TRUNCATE | mode::CREATE,
        Some(b'a') => mode::WRITABLE | mode::APPEND | mode::CREATE,
        _ => return Err(invalid()),
    };
    for letter in text[1..].iter().take_while(|letter| **letter != b':') {
        bits |= match letter {
            b'b' if bits & mode::TEXT == 0 => mode::BINARY,
            b't' if bits & mode::BINARY == 0 => mode::TEXT,
            b'+' => mode::READ_WRITE,
            b'x' if text[0] == b'w' => mode::EXCLUSIVE,
            _ => return Err(invalid()),
        };
    }
    Ok(bits)
}

/// The encoding of this name, with a warning if there is none.
fn supported(vm: &mut Vm, name: &[u8]) -> Result<Option<Encoding>> {
    let found = encoding::named(name);
    if found.is_none() {
        vm.warn(&format!("Unsupported encoding {} ignored", String::from_utf8_lossy(name)))?;
    }
    Ok(found)
}

fn supported_value(vm: &mut Vm, value: Value) -> Result<Option<Encoding>> {
    encoding::try_find(vm, value)?.map_or_else(|name| supported(vm, name.bytes()), |found| Ok(Some(found)))
}

/// An internal encoding argument: `None` inside for nil or `"-"`, which ask for no conversion.
fn internal_argument(vm: &mut Vm, value: Value) -> Result<Option<Value>> {
    let value = value.try_string(vm)?.map_or(value, RString::value);
    Ok(value.non_nil().filter(|value| value.cast::<RString>().is_none_or(|name| name.bytes() != b"-")))
}

impl Encodings {
    /// Those of a stream that names none.
    pub fn by_default() -> Self {
        let mut encodings = Self::default();
        encodings.choose(None, None, 0);
        encodings
    }

    /// Takes the encodings named, with the defaults for those omitted. `Some(None)` is no internal encoding.
    pub fn choose(&mut self, external: Option<Encoding>, internal: Option<Option<Encoding>>, bits: i32) {
        let actual = external.unwrap_or_else(default_external);
        let internal = internal.unwrap_or_else(default_internal).filter(|_| actual != Encoding::BINARY);
        (self.strings, self.converted_from) = match internal {
            Some(internal) if internal != actual || bits & mode::ENCODING_BY_BOM != 0 => (Some(internal), Some(actual)),
            _ => (external.or(internal), None),
        };
    }

    /// Takes a string such as `"bom|utf-8:euc-jp"`.
    fn parse(&mut self, vm: &mut Vm, text: &[u8], bits: &mut i32) -> Result<()> {
        let (mut external, internal) =
            memchr::memrchr(b':', text).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])));
        if external.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"bom|")) {
            external = &external[4..];
            if external.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"utf")) {
                *bits |= mode::ENCODING_BY_BOM;
            } else {
                vm.warn(&format!("BOM with non-UTF encoding {} is nonsense", String::from_utf8_lossy(external)))?;
            }
        }
        let external = supported(vm, external)?;
        let internal = match internal {
            Some(b"-") => Some(None),
            Some(name) => supported(vm, name)?.map(Some),
            None => None,
        };
        self.choose(external, internal, *bits);
        Ok(())
    }

    /// Takes `encoding:`, `external_encoding:` and `internal_encoding:`, and says whether there were any.
    pub fn take_keywords(&mut self, vm: &mut Vm, keywords: Keywords, bits: &mut i32) -> Result<bool> {
        let both = keywords.get(id!("encoding")).and_then(Value::non_nil);
        let external = keywords.get(id!("external_encoding")).and_then(Value::non_nil);
        let internal = keywords.get(id!("internal_encoding"));
        if external.is_some() || internal.is_some() {
            if let Some(both) = both {
                let (name, which) = (vm.to_s(both)?, if external.is_some() { "external" } else { "internal" });
                vm.warn(&format!("Ignoring encoding parameter '{name}': {which}_encoding is used"))?;
            }
            let external = external.map(|external| encoding::find(vm, external)).transpose()?;
            let internal = internal
                .map(|it| internal_argument(vm, it)?.map(|it| encoding::find(vm, it)).transpose())
                .transpose()?;
            self.choose(external, internal.map(|internal| internal.filter(|it| Some(*it) != external)), 0);
        } else if let Some(both) = both {
            match both.try_string(vm)? {
                Some(text) => self.parse(vm, text.frozen_copy().bytes(), bits)?,
                None => self.choose(Some(encoding::find(vm, both)?), None, 0),
            }
        }
        Ok(both.or(external).or(internal).is_some())
    }

    /// Takes the keywords of `String#encode`.
    fn take_conversion(&mut self, vm: &mut Vm, keywords: Keywords) -> Result<()> {
        let parsed = ConversionOptions::parse(vm, keywords.0)?;
        self.newline = parsed.options.decorators.iter().copied().find(|it| it.is_newline()).or(self.newline);
        let has_more = parsed.options.decorators.iter().any(|it| !it.is_newline())
            || parsed.options.replace_invalid
            || parsed.options.undefined != Default::default()
            || parsed.fallback.is_some();
        self.options = keywords.0.filter(|_| has_more).map(RHash::dup);
        Ok(())
    }

    /// Takes the arguments of `set_encoding`.
    pub fn assign(
        &mut self,
        vm: &mut Vm,
        external: Value,
        internal: Value,
        keywords: Keywords,
        bits: &mut i32,
    ) -> Result<()> {
        if !internal.is_nil() {
            let external = supported_value(vm, external)?;
            let internal = internal_argument(vm, internal)?.map(|it| supported_value(vm, it)).transpose()?.flatten();
            let internal = internal.filter(|it| Some(*it) != external && external != Some(Encoding::BINARY));
            (self.strings, self.converted_from) = (internal.or(external), internal.and(external));
            self.take_conversion(vm, keywords)?;
        } else if let Some(text) = external.try_string(vm)?.filter(|text| text.encoding().is_ascii_compatible()) {
            self.parse(vm, text.frozen_copy().bytes(), &mut 0)?;
            self.take_conversion(vm, keywords)?;
        } else {
            let external = external.non_nil().map(|external| supported_value(vm, external)).transpose()?;
            self.choose(external.flatten(), None, 0);
            self.options = None;
        }
        self.validate(bits)
    }

    pub fn validate(&self, bits: &mut i32) -> Result<()> {
        let is_wide =
            self.converted_from.is_none() && !self.strings.unwrap_or_else(default_external).is_ascii_compatible();
        if is_wide && *bits & (mode::READABLE | mode::BINARY) == mode::READABLE {
            raise!(ArgumentError, "ASCII incompatible encoding needs binmode");
        }
        if *bits & mode::BINARY != 0 && self.newline.is_some() {
            raise!(ArgumentError, "newline decorator with binary mode");
        }
        *bits = if self.newline.is_some() { *bits | mode::TEXT } else { *bits & !mode::TEXT };
        Ok(())
    }
}

/// Takes `textmode:` and `binmode:`.
pub fn take_text_or_binary(keywords: Keywords, bits: &mut i32) -> Result<()> {
    for (name, bit) in [(id!("textmode"), mode::TEXT), (id!("binmode"), mode::BINARY)] {
        match keywords.get(name).and_then(Value::non_nil) {
            Some(_) if *bits & bit != 0 => raise!(ArgumentError, "{} specified twice", name.symbol()),
            Some(_) if *bits & (mode::TEXT | mode::BINARY) != 0 => {
                raise!(ArgumentError, "both textmode and binmode specified")
            }
            Some(wanted) if wanted.is_truthy() => *bits |= bit,
            _ => {}
        }
    }
    Ok(())
}

fn given_once(positional: Value, keywords: Keywords, name: Id) -> Result<Value> {
    match (positional.non_nil(), keywords.get(name).and_then(Value::non_nil)) {
        (Some(_), Some(_)) => raise!(ArgumentError, "{} specified twice", name.symbol()),
        (first, second) => Ok(first.or(second).into()),
    }
}

impl Access {
    /// Plain access with these `open(2)` flags.
    pub fn of_flags(flags: i32) -> Self {
        let encodings = Encodings::by_default();
        Self { flags, mode: mode_of_flags(flags), encodings, permissions: Value::NIL, is_explicit: false }
    }

    /// `given` is nil, a number or a mode string.
    pub fn parse(vm: &mut Vm, given: Value, permissions: Value, keywords: Keywords) -> Result<Self> {
        let given = given_once(given, keywords, id!("mode"))?;
        let (mut access, mut names_encoding) = (Self::of_flags(libc::O_RDONLY), false);
        let number =
            if given.is::<RString>() { None } else { given.try_convert::<Integer>(vm, "Integer", id!("to_int"))? };
        if let Some(Integer(flags)) = number {
            access = Self::of_flags(flags.to(vm)?);
        } else if !given.is_nil() {
            let text = crate::file::check_no_nul(given.to(vm)?)?.frozen_copy();
            access.mode = mode_of_string(text.bytes())?;
            access.flags = flags_of_mode(access.mode);
            if let Some(colon) = memchr::memchr(b':', text.bytes()) {
                names_encoding = true;
                access.encodings.parse(vm, &text.bytes()[colon + 1..], &mut access.mode)?;
            }
        }
        if let Some(flags) = keywords.get(id!("flags")).and_then(Value::non_nil) {
            access.flags |= flags.to::<i32>(vm)?;
            access.mode = access.mode & !mode::READ_WRITE | mode_of_flags(access.flags);
        }
        take_text_or_binary(keywords, &mut access.mode)?;
        if access.mode & mode::BINARY != 0 && !names_encoding {
            access.encodings.choose(Some(Encoding::BINARY), None, 0);
        }
        access.permissions = given_once(permissions, keywords, id!("perm"))?;
        let keeps_newlines = keywords.get(id!("universal_newline")) == Some(Value::FALSE);
        if access.mode & (mode::READABLE | mode::TEXT) == mode::READABLE | mode::TEXT && !keeps_newlines {
            access.encodings.newline = Some(Decorator::UniversalNewline);
        }
        if access.encodings.take_keywords(vm, keywords, &mut access.mode)? && names_encoding {
            raise!(ArgumentError, "encoding specified twice");
        }
        access.encodings.take_conversion(vm, keywords)?;
        access.encodings.validate(&mut access.mode)?;
        Ok(Self { is_explicit: !given.is_nil(), ..access })
    }
}
