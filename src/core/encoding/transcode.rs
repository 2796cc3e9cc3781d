//! `String#encode`, and the options and errors that it shares with `Encoding::Converter` and IO.

use balas_encoding::transcode::{self, ConvertError, Converter, Decorator, ErrorKind, Flags, OnUndefined, Options};
use balas_vm::prelude::*;

use super::{default_internal, object, try_find};
use crate::string::{self, is_broken, relabelled, scrub::scrubbed};

#[init]
fn define_errors(_: &mut Vm) -> Result<()> {
    for name in ["UndefinedConversionError", "InvalidByteSequenceError", "ConverterNotFoundError"] {
        classes::Encoding.get().define_class(name, classes::EncodingError.get());
    }
    Ok(())
}

pub(super) fn error_named(class: Id, message: String) -> Error {
    let class = classes::Encoding.get().own_constant(class).and_then(|constant| constant.value.cast());
    Error::new(class.unwrap_or_else(|| classes::EncodingError.get()), message)
}

/// The keywords of `encode`, such as `invalid: :replace`.
#[derive(Clone, Default)]
pub struct ConversionOptions {
    pub options: Options,
    pub replacement: Option<RString>,
    pub fallback: Option<Value>,
}

fn unexpected(option: &str, value: Value) -> Error {
    match value.cast::<Symbol>() {
        Some(symbol) => err!(ArgumentError, "unexpected value for {option} option: {symbol}"),
        None => err!(ArgumentError, "unexpected value for {option} option"),
    }
}

impl ConversionOptions {
    /// Ignores the keys that it does not know.
    pub fn parse(vm: &mut Vm, keywords: Option<RHash>) -> Result<Self> {
        let mut parsed = Self::default();
        if keywords.is_none() {
            return Ok(parsed);
        }
        let get = |name| Keywords(keywords).get(name).and_then(Value::non_nil);
        let replaces = |name, problem| match get(name) {
            Some(action) if action != sym!("replace") => {
                Err(err!(ArgumentError, "unknown value for {problem} character option"))
            }
            action => Ok(action.is_some()),
        };
        let options = &mut parsed.options;
        options.replace_invalid = replaces(id!("invalid"), "invalid")?;
        if replaces(id!("undef"), "undefined")? || get(id!("replace")).is_some() && !options.replace_invalid {
            options.undefined = OnUndefined::Replace;
        }
        if let Some(xml) = get(id!("xml")) {
            options.undefined = OnUndefined::HexCharRef;
            options.decorators = match xml.cast::<Symbol>().map(Symbol::bytes) {
                Some(b"text") => vec![Decorator::XmlText],
                Some(b"attr") => vec![Decorator::XmlAttrContent, Decorator::XmlAttrQuote],
                _ => return Err(unexpected("xml", xml)),
            };
        }
        let newlines = [
            (sym!("universal"), id!("universal_newline"), Decorator::UniversalNewline),
            (sym!("crlf"), id!("crlf_newline"), Decorator::CrlfNewline),
            (sym!("cr"), id!("cr_newline"), Decorator::CrNewline),
            (sym!("lf"), id!("lf_newline"), Decorator::LfNewline),
        ];
        if let Some(newline) = get(id!("newline")) {
            let chosen = newlines.iter().find(|(name, ..)| *name == newline);
            options.decorators.push(chosen.ok_or_else(|| unexpected("newline", newline))?.2);
            if newlines.iter().any(|(_, flag, _)| get(*flag).is_some()) {
                vm.warn_verbose(":newline option precedes others")?;
            }
        } else {
            let chosen = newlines.iter().filter(|(_, flag, _)| get(*flag).is_some_and(Value::is_truthy));
            options.decorators.extend(chosen.map(|(.., decorator)| *decorator));
        }
        if let Some(replacement) = get(id!("replace")) {
            let replacement = replacement.to(vm)?;
            if is_broken(replacement) {
                let (text, encoding) = (string::dump(replacement), replacement.encoding().name());
                raise!(ArgumentError, "replacement string is broken: {text} as {encoding}");
            }
            parsed.replacement = Some(replacement.frozen_copy());
        }
        if let Some(fallback) = get(id!("fallback")) {
            parsed.fallback = match fallback.try_hash(vm)? {
                Some(hash) => Some(hash.value()),
                None => vm.responds_to(fallback, id!("[]"), false)?.then_some(fallback),
            };
        }
        Ok(parsed)
    }

    /// A converter between two encodings, or with `None` one that only decorates.
    pub fn open(&self, encodings: Option<(Encoding, Encoding)>) -> Result<Converter> {
        let configured = Converter::open(encodings, &self.options).and_then(|mut converter| {
            let is_set = self.replacement.is_none_or(|text| converter.set_replacement(text.bytes(), text.encoding()));
            is_set.then_some(converter)
        });
        configured.ok_or_else(|| {
            let (from, to) = encodings.map_or(("", ""), |(from, to)| (from.name(), to.name()));
            self.not_found(from, to)
        })
    }

    /// Encoding::ConverterNotFoundError.
    pub fn not_found(&self, from: &str, to: &str) -> Error {
        let description = describe(from, to, &self.options.decorators);
        error_named(id!("ConverterNotFoundError"), format!("code converter not found ({description})"))
    }
}

/// A conversion in words, such as "UTF-8 to EUC-JP with crlf_newline".
pub(super) fn describe(from: &str, to: &str, decorators: &[Decorator]) -> String {
    use Decorator::*;
    let mut parts = Vec::new();
    if !from.is_empty() || !to.is_empty() {
        parts.push([from, to].into_iter().filter(|name| !name.is_empty()).collect::<Vec<_>>().join(" to "));
    }
    let order = [UniversalNewline, CrlfNewline, CrNewline, LfNewline, XmlText, XmlAttrContent, XmlAttrQuote];
    let used = order.iter().filter(|decorator| decorators.contains(decorator));
    let names: Vec<_> = used.map(|decorator| decorator.name().trim_end_matches("_escape")).collect();
    parts.extend((!names.is_empty()).then(|| names.join(",")));
    if parts.is_empty() { "no-conversion".into() } else { parts.join(" with ") }
}

/// The exception for the error that `converter` stopped at.
pub fn conversion_error(converter: &Converter, error: &ConvertError) -> Error {
    let [source, destination] = error.step_names();
    let dumped = |bytes: &[u8]| string::dump(RString::binary(bytes));
    let culprit = dumped(&error.bytes);
    let exception = if error.kind == ErrorKind::UndefinedConversion {
        let code = error.source.decode(&error.bytes).filter(|_| error.source == Encoding::UTF_8);
        let culprit = code.map_or(culprit.to_string(), |(code, _)| format!("U+{code:04X}"));
        let is_whole_path = converter.source().map(Encoding::name) == Some(&source)
            && converter.destination().map(Encoding::name) == Some(&destination);
        let message = if is_whole_path {
            format!("{culprit} from {source} to {destination}")
        } else {
            let steps = converter.path().filter_map(|step| match step {
                transcode::Step::Convert(source, destination) => {
                    Some(ConvertError { source, destination, ..error.clone() }.step_names()[1].clone())
                }
                transcode::Step::Decorate(_) => None,
            });
            let path: Vec<_> =
                converter.source().map(|first| first.name().to_owned()).into_iter().chain(steps).collect();
            format!("{culprit} to {destination} in conversion from {}", path.join(" to "))
        };
        error_named(id!("UndefinedConversionError"), message)
            .with(id!("%error_char"), RString::new(&error.bytes, error.source))
    } else {
        let read_again = Some(&error.read_again).filter(|bytes| !bytes.is_empty());
        let is_incomplete = error.kind == ErrorKind::IncompleteInput;
        let message = match read_again {
            _ if is_incomplete => format!("incomplete {culprit} on {source}"),
            Some(bytes) => format!("{culprit} followed by {} on {source}", dumped(bytes)),
            None => format!("{culprit} on {source}"),
        };
        error_named(id!("InvalidByteSequenceError"), message)
            .with(id!("%error_bytes"), RString::binary(&error.bytes))
            .with(id!("%readagain_bytes"), read_again.map(RString::binary))
            .with(id!("%incomplete_input"), is_incomplete)
    };
    exception
        .with(id!("%source_encoding_name"), RString::ascii(source))
        .with(id!("%destination_encoding_name"), RString::ascii(destination))
        .with(id!("%source_encoding"), object(error.source))
        .with(id!("%destination_encoding"), object(error.destination))
}

/// Converts the bytes of `string`, taken to be in `from`, into a new String.
pub fn convert(vm: &mut Vm, string: RString, from: Encoding, to: Encoding, how: &ConversionOptions) -> Result<RString> {
    let is_unaffected = from.is_ascii_compatible() && to.is_ascii_compatible() && string.is_ascii_only();
    if how.options.decorators.is_empty() && (from == to || is_unaffected) {
        let copy = relabelled(string, to)?;
        if from == to && how.options.replace_invalid {
            return Ok(scrubbed(vm, copy, how.replacement.into(), Block::NONE)?.unwrap_or(copy));
        }
        return Ok(copy);
    }
    if !how.options.decorators.is_empty() && !from.is_ascii_compatible() && !to.is_ascii_compatible() {
        let options = Options { decorators: Vec::new(), ..how.options };
        let plain = convert(vm, string, from, Encoding::UTF_8, &ConversionOptions { options, ..*how })?;
        return convert(vm, plain, Encoding::UTF_8, to, how);
    }
    let mut converter = how.open((from != to).then_some((from, to)))?;
    let text = if how.fallback.is_some() { string.dup() } else { string };
    let (mut input, mut out) = (text.bytes(), Vec::with_capacity(string.len()));
    loop {
        converter.convert(&mut input, &mut out, None, Flags::default());
        let Some(error) = converter.last_error() else { return Ok(RString::new(&out, to)) };
        let substitute = match how.fallback.filter(|_| error.kind == ErrorKind::UndefinedConversion) {
            Some(fallback) => vm.call(fallback, id!("[]"), &[RString::new(&error.bytes, error.source).value()])?,
            None => Value::NIL,
        };
        let substitute: RString = substitute.non_nil().ok_or_else(|| conversion_error(&converter, error))?.to(vm)?;
        if !converter.insert_output(substitute.bytes(), substitute.encoding()) {
            raise!(ArgumentError, "too big fallback string");
        }
    }
}

/// `string.encode(to)`.
pub fn encode(vm: &mut Vm, string: RString, to: Encoding) -> Result<RString> {
    convert(vm, string, string.encoding(), to, &ConversionOptions::default())
}

/// The string in that encoding if it converts, and otherwise the string itself.
pub fn export(string: RString, to: Encoding) -> RString {
    match string.encoding() {
        from if from == to => None,
        _ if to == Encoding::BINARY || string.is_ascii_only() && to.is_ascii_compatible() => {
            relabelled(string, to).ok()
        }
        from => transcode::convert(string.bytes(), from, to, &Options::default())
            .and_then(Result::ok)
            .map(|bytes| RString::new(&bytes, to)),
    }
    .unwrap_or(string)
}

/// How a message names what [`try_find`] gave.
pub(super) fn name_of(found: Result<Encoding, RString>) -> String {
    found.map_or_else(|name| name.to_string(), |encoding| encoding.name().into())
}

#[method(String, "encode", copies)]
pub fn encode_with(
    vm: &mut Vm,
    string: RString,
    to: Option<Value>,
    from: Option<Value>,
    keywords: Keywords,
) -> Result<RString> {
    let mut how = ConversionOptions::parse(vm, keywords.0)?;
    let to = match (to, default_internal()) {
        (Some(to), _) => try_find(vm, to)?,
        (None, None) => Ok(string.encoding()),
        (None, Some(internal)) => {
            how.options.replace_invalid |= internal != string.encoding();
            if how.options.undefined == OnUndefined::Stop {
                how.options.undefined = OnUndefined::Replace;
            }
            Ok(internal)
        }
    };
    let from = from.and_then(Value::non_nil);
    let encoded = match (from.map_or(Ok(Ok(string.encoding())), |from| try_find(vm, from))?, to) {
        (Ok(from), Ok(to)) => convert(vm, string, from, to, &how)?,
        (Err(from), Err(to)) if from.bytes().eq_ignore_ascii_case(to.bytes()) => {
            convert(vm, string, string.encoding(), string.encoding(), &how)?
        }
        (from, to) => return Err(how.not_found(&name_of(from), &name_of(to))),
    };
    Ok(encoded.with_class(string.class()))
}

#[method(String, "encode!", copies)]
fn encode_in_place(
    vm: &mut Vm,
    string: RString,
    to: Option<Value>,
    from: Option<Value>,
    keywords: Keywords,
) -> Result<RString> {
    string.check_modifiable(vm)?;
    let encoded = encode_with(vm, string, to, from, keywords)?;
    string.replace(vm, encoded).map(|()| string)
}
