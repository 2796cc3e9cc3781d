//! `sprintf`: reading a template, and fetching the argument of each directive.

pub mod number;

use balas_vm::call::VERBOSE;
use balas_vm::prelude::*;

/// What stands between a `%` and its conversion letter.
#[derive(Clone, Copy, Default)]
struct Spec {
    is_left: bool,
    has_plus: bool,
    has_space: bool,
    has_zero: bool,
    is_alternate: bool,
    width: Option<usize>,
    precision: Option<usize>,
    has_dot: bool,
}

impl Spec {
    fn has_flags(&self) -> bool {
        self.is_left || self.has_plus || self.has_space || self.has_zero || self.is_alternate
    }

    fn padding(&self, used: usize) -> usize {
        self.width.unwrap_or(0).saturating_sub(used)
    }
}

/// How a template refers to its arguments. It must keep to one way.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// In order, with this many taken.
    Sequential(usize),
    Numbered,
    Named,
}

struct Formatter<'a> {
    /// Frozen, because converting an argument may run any code.
    template: RString,
    at: usize,
    arguments: &'a [Value],
    style: Style,
    named: Option<RHash>,
    out: RString,
}

/// Appends ASCII text.
fn put(out: RString, text: &str) -> Result<()> {
    out.builder().append_known(text.as_bytes(), CodeRange::SevenBit)
}

/// Appends `count` of an ASCII character.
fn repeat(out: RString, byte: u8, count: usize) -> Result<()> {
    if count > 0 {
        let start = out.len();
        out.builder().resize(start + count)?;
        out.builder().bytes_mut()[start..].fill(byte);
    }
    Ok(())
}

/// Surrounds what `write` appends, which is `len` characters, with the spaces that the width asks for.
fn justified(out: RString, spec: &Spec, len: usize, write: impl FnOnce() -> Result<()>) -> Result<()> {
    let (before, after) = if spec.is_left { (0, spec.padding(len)) } else { (spec.padding(len), 0) };
    repeat(out, b' ', before)?;
    write()?;
    repeat(out, b' ', after)
}

impl Formatter<'_> {
    fn peek(&self) -> Option<u8> {
        self.template.bytes().get(self.at).copied()
    }

    fn argument_at(&self, position: usize) -> Result<Value> {
        self.arguments.get(position - 1).copied().ok_or_else(|| err!(ArgumentError, "too few arguments"))
    }

    fn next_argument(&mut self) -> Result<Value> {
        match self.style {
            Style::Sequential(taken) => {
                self.style = Style::Sequential(taken + 1);
                self.argument_at(taken + 1)
            }
            Style::Numbered => raise!(ArgumentError, "unnumbered(1) mixed with numbered"),
            Style::Named => raise!(ArgumentError, "unnumbered(1) mixed with named"),
        }
    }

    fn numbered_argument(&mut self, position: usize) -> Result<Value> {
        match self.style {
            Style::Sequential(taken @ 1..) => raise!(ArgumentError, "numbered({position}) after unnumbered({taken})"),
            Style::Named => raise!(ArgumentError, "numbered({position}) after named"),
            _ if position == 0 => raise!(ArgumentError, "invalid index - {position}$"),
            _ => self.style = Style::Numbered,
        }
        self.argument_at(position)
    }

    /// `reference` is the name with its brackets.
    fn named_argument(&mut self, vm: &mut Vm, reference: RString) -> Result<Value> {
        match self.style {
            Style::Sequential(taken @ 1..) => raise!(ArgumentError, "named{reference} after unnumbered({taken})"),
            Style::Numbered => raise!(ArgumentError, "named{reference} after numbered"),
            _ => self.style = Style::Named,
        }
        if let (None, [only]) = (self.named, self.arguments) {
            self.named = only.try_hash(vm)?;
        }
        let Some(hash) = self.named else { raise!(ArgumentError, "one hash required") };
        let key = reference.byte_slice(1, reference.len() - 2)?.to::<Symbol>(vm)?.value();
        if let Some(value) = hash.get(vm, key)? {
            return Ok(value);
        }
        hash.default_for(vm, key)?.non_nil().ok_or_else(|| {
            let message = RString::new(&[b"key", reference.bytes(), b" not found"].concat(), reference.encoding());
            Error::new(classes::KeyError.get(), message).with(id!("%receiver"), hash).with(id!("%key"), key)
        })
    }

    /// Reads digits, which something must follow.
    fn number(&mut self, meaning: &str) -> Result<usize> {
        let mut number = 0;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            number = number * 10 + usize::from(digit - b'0');
            if number > i32::MAX as usize {
                raise!(ArgumentError, "{meaning} too big");
            }
            self.at += 1;
        }
        self.peek().map(|_| number).ok_or_else(|| err!(ArgumentError, "malformed format string - %*[0-9]"))
    }

    /// The argument of a `*` or `*1$`, whose star has been read.
    fn star(&mut self, vm: &mut Vm, meaning: &str) -> Result<i32> {
        let start = self.at;
        let position = self.number(meaning)?;
        if self.peek() == Some(b'$') {
            self.at += 1;
            return self.numbered_argument(position)?.to(vm);
        }
        self.at = start;
        self.next_argument()?.to(vm)
    }

    /// Reads `<name>` or `{name}`.
    fn reference(&mut self, closer: u8) -> Result<RString> {
        let (rest, encoding) = (&self.template.bytes()[self.at..], self.template.encoding());
        let mut len = 0;
        while *rest.get(len).ok_or_else(|| err!(ArgumentError, "malformed name - unmatched parenthesis"))? != closer {
            len += encoding.char_len(&rest[len..]);
        }
        self.at += len + 1;
        Ok(RString::new(&rest[..=len], encoding))
    }

    fn flag(&mut self, spec: &mut Spec, flag: u8) -> Result<()> {
        match (spec.has_dot, spec.width) {
            (true, _) => raise!(ArgumentError, "flag after precision"),
            (_, Some(_)) => raise!(ArgumentError, "flag after width"),
            _ => self.at += 1,
        }
        *match flag {
            b'-' => &mut spec.is_left,
            b'+' => &mut spec.has_plus,
            b' ' => &mut spec.has_space,
            b'0' => &mut spec.has_zero,
            _ => &mut spec.is_alternate,
        } = true;
        Ok(())
    }

    fn precision(&mut self, vm: &mut Vm, spec: &mut Spec) -> Result<()> {
        if std::mem::replace(&mut spec.has_dot, true) {
            raise!(ArgumentError, "precision given twice");
        }
        self.at += 1;
        spec.precision = if self.peek() == Some(b'*') {
            self.at += 1;
            self.star(vm, "precision")?.try_into().ok()
        } else {
            Some(self.number("precision")?)
        };
        Ok(())
    }

    /// Formats the directive whose `%` has been read.
    fn directive(&mut self, vm: &mut Vm) -> Result<()> {
        if self.peek().is_none() {
            raise!(ArgumentError, "incomplete format specifier; use %% (double %) instead");
        }
        let (mut spec, mut argument, mut name) = (Spec::default(), None, None::<RString>);
        let check_width = |spec: &Spec| match (spec.width, spec.has_dot) {
            (Some(_), _) => raise!(ArgumentError, "width given twice"),
            (_, true) => raise!(ArgumentError, "width after precision"),
            _ => Ok(()),
        };
        let conversion = loop {
            match self.peek() {
                Some(flag @ (b'-' | b'+' | b' ' | b'0' | b'#')) => self.flag(&mut spec, flag)?,
                Some(b'.') => self.precision(vm, &mut spec)?,
                Some(b'1'..=b'9') => match self.number("width")? {
                    position if self.peek() == Some(b'$') => {
                        if argument.is_some() {
                            raise!(ArgumentError, "value given twice - {position}$");
                        }
                        self.at += 1;
                        argument = Some(self.numbered_argument(position)?);
                    }
                    width => spec.width = check_width(&spec).map(|()| Some(width))?,
                },
                Some(b'*') => {
                    check_width(&spec)?;
                    self.at += 1;
                    let width = self.star(vm, "width")?;
                    spec.is_left |= width < 0;
                    spec.width =
                        Some(width.checked_abs().ok_or_else(|| err!(ArgumentError, "width too big"))? as usize);
                }
                Some(opener @ (b'<' | b'{')) => {
                    let reference = self.reference(if opener == b'<' { b'>' } else { b'}' })?;
                    if let Some(earlier) = name.replace(reference) {
                        raise!(ArgumentError, "named{reference} after {earlier}");
                    }
                    argument = Some(self.named_argument(vm, reference)?);
                    if opener == b'{' {
                        break b's';
                    }
                }
                Some(conversion) => {
                    self.at += 1;
                    break conversion;
                }
                None => raise!(ArgumentError, "malformed format string"),
            }
        };
        self.convert(vm, &spec, conversion, argument)
    }

    fn convert(&mut self, vm: &mut Vm, spec: &Spec, conversion: u8, argument: Option<Value>) -> Result<()> {
        let out = self.out;
        let mut argument = || argument.map_or_else(|| self.next_argument(), Ok);
        match conversion {
            b'%' if spec.has_flags() || spec.has_dot || spec.width.is_some() => {
                raise!(ArgumentError, "invalid format character - %")
            }
            b'%' => put(out, "%"),
            b's' => write_text(out, spec, vm.to_s(argument()?)?),
            b'p' => write_text(out, spec, vm.inspect(argument()?)?),
            b'c' => write_character(vm, out, spec, argument()?),
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B' => {
                number::write_integer(vm, out, spec, conversion, argument()?)
            }
            b'f' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                number::write_float(vm, out, spec, conversion, argument()?)
            }
            b' '..=b'~' => raise!(ArgumentError, "malformed format string - %{}", char::from(conversion)),
            _ => raise!(ArgumentError, "malformed format string"),
        }
    }
}

fn write_text(out: RString, spec: &Spec, mut text: RString) -> Result<()> {
    let (encoding, range) = (text.encoding(), text.code_range());
    if let Some(end) = spec.precision.and_then(|count| encoding.char_offset(text.bytes(), range, count)) {
        text = text.byte_slice(0, end)?;
    }
    let len = spec.width.map_or(0, |_| encoding.count_chars(text.bytes(), text.code_range()));
    justified(out, spec, len, || out.builder().concat(text))
}

fn write_character(vm: &mut Vm, out: RString, spec: &Spec, argument: Value) -> Result<()> {
    let text = match argument.try_string(vm)? {
        Some(text) => text,
        None => match (argument.to::<i32>(vm)?, out.encoding()) {
            (..0, _) => raise!(ArgumentError, "invalid character"),
            (code @ 0x80.., Encoding::US_ASCII) => crate::integer::convert::character(code as u32, Encoding::BINARY)?,
            (code, encoding) => crate::integer::convert::character(code as u32, encoding).map_err(|error| {
                if encoding.is_single_byte() { error } else { err!(ArgumentError, "invalid character") }
            })?,
        },
    };
    write_text(out, &Spec { precision: Some(1), ..*spec }, text)
}

/// `sprintf(template, *arguments)`.
pub fn format(vm: &mut Vm, template: RString, arguments: &[Value]) -> Result<RString> {
    let (bytes, encoding) = (crate::numeric::ascii_compatible_bytes(template)?, template.encoding());
    let out = RString::with_capacity(bytes.len() + 12 * arguments.len(), encoding)?;
    let range = if template.is_ascii_only() { CodeRange::SevenBit } else { CodeRange::Unknown };
    let template = template.frozen_copy();
    let mut formatter = Formatter { template, at: 0, arguments, style: Style::Sequential(0), named: None, out };
    loop {
        let rest = &formatter.template.bytes()[formatter.at..];
        let percent = memchr::memchr(b'%', rest);
        match &rest[..percent.unwrap_or(rest.len())] {
            literal if out.encoding() == encoding => out.builder().append_known(literal, range)?,
            literal => out.builder().concat(RString::new(literal, encoding))?,
        }
        let Some(percent) = percent else { break };
        formatter.at += percent + 1;
        formatter.directive(vm)?;
    }
    if matches!(formatter.style, Style::Sequential(taken) if taken < arguments.len())
        && !matches!(arguments, [only] if only.is::<RHash>())
    {
        if balas_vm::global::get(vm, id!("$DEBUG"))?.is_truthy() {
            raise!(ArgumentError, "too many arguments for format string");
        }
        if VERBOSE.get().is_truthy() {
            vm.warn("too many arguments for format string")?;
        }
    }
    Ok(out)
}

#[method(Kernel, "sprintf", "format", module_function)]
pub fn sprintf(vm: &mut Vm, _: Value, values: &[Value]) -> Result<RString> {
    let Some((template, arguments)) = values.split_first() else { raise!(ArgumentError, "too few arguments") };
    let template = template.to(vm)?;
    format(vm, template, arguments)
}

#[method(String, "%")]
fn percent(vm: &mut Vm, template: RString, argument: Value) -> Result<RString> {
    match argument.try_array(vm)? {
        Some(arguments) => format(vm, template, &arguments.to_values()?),
        None => format(vm, template, &[argument]),
    }
}
