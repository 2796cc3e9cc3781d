//! The names of modules, and which names constants and variables may have.

use balas_encoding::CType;
use balas_vm::prelude::*;

use crate::language::refinements;

fn is_word(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|first| !first.is_ascii_digit())
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii())
}

pub fn is_constant_name(name: RString) -> bool {
    let (bytes, encoding) = (name.bytes(), name.encoding());
    let starts_upper = match bytes.first() {
        Some(first) if first.is_ascii() => first.is_ascii_uppercase(),
        _ => encoding.decode(bytes).is_some_and(|(code, _)| {
            encoding.is_ctype(code, CType::Upper) || encoding.property(b"Lt").is_some_and(|set| set.contains(code))
        }),
    };
    starts_upper && is_identifier(name)
}

/// The name of a local variable or of a constant.
pub fn is_identifier(name: RString) -> bool {
    let encoding = name.encoding();
    if name.is_ascii_only() {
        return is_word(name.bytes());
    }
    // A trailing byte of some encodings looks like ASCII punctuation.
    let mut rest = name.bytes();
    while let Some((code, len)) = encoding.decode(rest) {
        if len == 1 && !(code >= 0x80 || is_word(&[b'_', code as u8])) {
            return false;
        }
        rest = &rest[len..];
    }
    encoding.is_ascii_compatible() && rest.is_empty() && !name.bytes()[0].is_ascii_digit()
}

/// Whether `name` is `sigil` and then an identifier.
pub fn is_variable_name(name: RString, sigil: &str) -> bool {
    match name.bytes().strip_prefix(sigil.as_bytes()) {
        Some(rest) if rest.is_ascii() => is_word(rest),
        Some(rest) => is_identifier(RString::new(rest, name.encoding())),
        None => false,
    }
}

/// The parts of `A::B::C`.
pub fn path_segments(path: RString) -> impl Iterator<Item = RString> {
    let mut rest = Some(path.bytes());
    std::iter::from_fn(move || {
        let text = rest?;
        let end = memchr::memmem::find(text, b"::");
        rest = end.map(|end| &text[end + 2..]);
        Some(RString::new(&text[..end.unwrap_or(text.len())], path.encoding()))
    })
}

#[method(Module)]
fn name(module: RClass) -> Option<RString> {
    module.name()
}

#[method(Module, "to_s", "inspect")]
pub fn to_s(vm: &mut Vm, module: RClass) -> Result<RString> {
    if let Some((target, holder)) = refinements::target(module).zip(refinements::holder(module)) {
        return Ok(RString::utf8(format!("#<refinement:{}@{}>", vm.inspect(target)?, vm.inspect(holder)?)));
    } else if let Some(attached) = module.attached() {
        let shown = if attached.is::<RClass>() { vm.inspect(attached)? } else { attached.default_string() };
        return Ok(RString::new(&[b"#<Class:", shown.bytes(), b">"].concat(), shown.encoding()));
    }
    Ok(module.name().map_or_else(|| RString::ascii(module.to_string()), RString::dup))
}

#[method(Module)]
fn set_temporary_name(vm: &mut Vm, module: RClass, name: Value) -> Result<RClass> {
    if module.has_permanent_name() {
        raise!(RuntimeError, "can't change permanent name");
    }
    let name = name.non_nil().map(|name| name.to::<RString>(vm)).transpose()?;
    if let Some(name) = name {
        if name.is_empty() {
            raise!(ArgumentError, "empty class/module name");
        }
        let relative = if name.bytes().starts_with(b"::") { name.byte_slice(2, name.len() - 2) } else { name };
        if path_segments(relative).all(is_constant_name) {
            raise!(ArgumentError, "the temporary name must not be a constant path to avoid confusion");
        }
    }
    rename_temporarily(module, name, &mut Vec::new());
    Ok(module)
}

/// Also renames the modules nested in it. `seen` are kept alive by the outermost one.
fn rename_temporarily(module: RClass, name: Option<RString>, seen: &mut Vec<RClass>) {
    module.set_name(name, false);
    seen.push(module);
    for inner_name in module.own_constant_names() {
        let inner = module.own_constant(inner_name).and_then(|constant| constant.value.cast::<RClass>());
        if let Some(inner) = inner.filter(|inner| !inner.has_permanent_name() && !seen.contains(inner)) {
            let path =
                name.map(|name| RString::new(&[name.bytes(), b"::", inner_name.bytes()].concat(), name.encoding()));
            rename_temporarily(inner, path, seen);
        }
    }
}
