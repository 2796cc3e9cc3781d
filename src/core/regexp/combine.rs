//! Regexps built from parts, whose encodings must agree: interpolation and `Regexp.union`.

use balas_regexp::preprocess;
use balas_vm::prelude::*;

use super::RRegexp;
use super::methods::{regexp_literal, try_convert};
use super::pattern::{reading_encoding, syntax_options};
use super::source::{as_group, push_ascii, quote, quote_operand};

/// The Regexp of a literal with interpolation. `parts` holds Strings and Fixnums.
#[primitive]
fn dynamic_regexp(vm: &mut Vm, options: i32, parts: RArray) -> Result<Value> {
    let as_error = |class: RClass, error: balas_regexp::Error| Error::new(class, RString::utf8(error.message));
    let (mut source, mut fixed_encoding) = (None::<RString>, None::<Encoding>);
    for part in parts.iter() {
        let part = vm.to_s(part)?;
        let encoding =
            reading_encoding(part, options as u32).map_err(|error| as_error(classes::RegexpError.get(), error))?;
        if !part.is_ascii_only() || part.bytes().contains(&b'\\') {
            let ready = preprocess(part.bytes(), encoding, syntax_options(options as u32))
                .map_err(|error| as_error(classes::ArgumentError.get(), error))?;
            if let Some((known, new)) = fixed_encoding.zip(ready.fixed_encoding).filter(|(known, new)| known != new) {
                raise!(RegexpError, "encoding mismatch in dynamic regexp : {} and {}", known.name(), new.name());
            }
            fixed_encoding = fixed_encoding.or(ready.fixed_encoding);
        }
        match source {
            Some(source) => source.builder().append(part.bytes())?,
            None => source = Some(part.dup()),
        }
    }
    let source = source.unwrap_or_else(|| RString::ascii(""));
    if let Some(encoding) = fixed_encoding {
        source.builder().set_encoding(encoding)?;
    }
    regexp_literal(vm, source, options)
}

#[method(Regexp, singleton)]
fn union(vm: &mut Vm, class: Value, patterns: &[Value]) -> Result<RRegexp> {
    let listed = if let [only] = patterns { only.try_array(vm)? } else { None };
    let patterns = listed.map_or_else(|| Values::joined(&[patterns]), RArray::to_values)?;
    balas_vm::shortage::before_copying(class, &patterns)?;
    let source = match patterns[..] {
        [] => RString::ascii("(?!)"),
        [only] => match try_convert(vm, class, only)? {
            Some(regexp) => return Ok(regexp),
            None => quote_operand(vm, class, only)?,
        },
        _ => alternatives(vm, class, &patterns)?,
    };
    RRegexp::new(vm, source, 0)
}

fn alternatives(vm: &mut Vm, class: Value, patterns: &[Value]) -> Result<RString> {
    let mut out = Vec::new();
    let (mut fixed_encoding, mut has_ascii_part) = (None::<Encoding>, false);
    for (index, &pattern) in patterns.iter().enumerate() {
        let (text, is_fixed) = match try_convert(vm, class, pattern)? {
            Some(regexp) => (as_group(regexp, b"/")?, regexp.pattern()?.is_fixed()),
            None => {
                let text = quote(pattern.to(vm)?);
                (text, !text.is_ascii_only())
            }
        };
        let encoding = text.encoding();
        has_ascii_part |= !is_fixed;
        if is_fixed
            && let known = *fixed_encoding.get_or_insert(encoding)
            && known != encoding
        {
            let is_reversed = known.is_ascii_compatible() && !encoding.is_ascii_compatible();
            let (first, second) = if is_reversed { (encoding, known) } else { (known, encoding) };
            raise!(ArgumentError, "incompatible encodings: {} and {}", first.name(), second.name());
        }
        if let Some(fixed) = fixed_encoding.filter(|fixed| has_ascii_part && !fixed.is_ascii_compatible()) {
            raise!(ArgumentError, "ASCII incompatible encoding: {}", fixed.name());
        }
        if index > 0 {
            push_ascii(&mut out, b"|", encoding);
        }
        out.extend(text.bytes());
    }
    Ok(RString::new(&out, fixed_encoding.unwrap_or(Encoding::BINARY)))
}
