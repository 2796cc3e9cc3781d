//! `Encoding::Converter`: a conversion that a program feeds piece by piece.

use std::cell::{RefCell, RefMut};

use balas_encoding::transcode::{self, Converter, Decorator, Flags, OnUndefined, Outcome, Step};
use balas_vm::convert::Nilable;
use balas_vm::error::arity_error;
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use super::transcode::{ConversionOptions, conversion_error, describe, error_named, name_of};
use super::{object, try_find};
use crate::string::{dump, is_broken};

/// Empty until `initialize` has run. It is never borrowed while Ruby code runs.
#[derive(Default)]
pub struct State(RefCell<Option<(Converter, transcode::Options)>>);

impl Trace for State {
    fn trace(&self) {}
}

data_type!(State, "econv");

type Object = Data<State>;

fn opened<'a>(object: Object) -> Result<RefMut<'a, Converter>> {
    RefMut::filter_map(object.payload().0.borrow_mut(), |state| state.as_mut().map(|(converter, _)| converter))
        .map_err(|_| err!(TypeError, "uninitialized encoding converter"))
}

const INVALID_MASK: i32 = 0xf;
const INVALID_REPLACE: i32 = 0x2;
const UNDEF_MASK: i32 = 0xf0;
const UNDEF_REPLACE: i32 = 0x20;
const UNDEF_HEX_CHARREF: i32 = 0x30;
const PARTIAL_INPUT: i32 = 0x2_0000;
const AFTER_OUTPUT: i32 = 0x4_0000;

const DECORATORS: [(&str, i32, Decorator); 7] = [
    ("UNIVERSAL_NEWLINE_DECORATOR", 0x100, Decorator::UniversalNewline),
    ("CRLF_NEWLINE_DECORATOR", 0x1000, Decorator::CrlfNewline),
    ("CR_NEWLINE_DECORATOR", 0x2000, Decorator::CrNewline),
    ("LF_NEWLINE_DECORATOR", 0x4000, Decorator::LfNewline),
    ("XML_TEXT_DECORATOR", 0x8000, Decorator::XmlText),
    ("XML_ATTR_CONTENT_DECORATOR", 0x1_0000, Decorator::XmlAttrContent),
    ("XML_ATTR_QUOTE_DECORATOR", 0x10_0000, Decorator::XmlAttrQuote),
];

#[init]
fn define_converter(_: &mut Vm) -> Result<()> {
    let class = classes::Encoding.get().define_class("Converter", classes::Object.get());
    class.set_allocator(Allocator::Native(|_, class| Ok(Data::new(class, State::default()).value())));
    let flags = [
        ("INVALID_MASK", INVALID_MASK),
        ("INVALID_REPLACE", INVALID_REPLACE),
        ("UNDEF_MASK", UNDEF_MASK),
        ("UNDEF_REPLACE", UNDEF_REPLACE),
        ("UNDEF_HEX_CHARREF", UNDEF_HEX_CHARREF),
        ("PARTIAL_INPUT", PARTIAL_INPUT),
        ("AFTER_OUTPUT", AFTER_OUTPUT),
    ];
    for (name, bits) in flags.into_iter().chain(DECORATORS.map(|(name, bits, _)| (name, bits))) {
        class.insert_constant(intern(name), bits);
    }
    Ok(())
}

/// The options that these `Encoding::Converter` flags stand for.
pub fn options_from_flags(bits: i32) -> transcode::Options {
    transcode::Options {
        replace_invalid: bits & INVALID_MASK == INVALID_REPLACE,
        undefined: match bits & UNDEF_MASK {
            UNDEF_REPLACE => OnUndefined::Replace,
            UNDEF_HEX_CHARREF => OnUndefined::HexCharRef,
            _ => OnUndefined::Stop,
        },
        decorators: DECORATORS.iter().filter(|(_, bit, _)| bits & bit != 0).map(|(.., decorator)| *decorator).collect(),
    }
}

/// The arguments of `new` and `search_convpath`. Two empty names ask only for decorators.
fn parse_request(
    vm: &mut Vm,
    arguments: &[Value],
    keywords: Keywords,
) -> Result<(Option<(Encoding, Encoding)>, ConversionOptions)> {
    let (from, to, how) = match (arguments, keywords.0) {
        (&[from, to] | &[from, to, Value::NIL], keywords) => (from, to, ConversionOptions::parse(vm, keywords)?),
        (&[from, to, flags], None) => {
            (from, to, ConversionOptions { options: options_from_flags(flags.to(vm)?), ..Default::default() })
        }
        (_, keywords) => return Err(arity_error(arguments.len() + usize::from(keywords.is_some()), 2, 3)),
    };
    match (try_find(vm, from)?, try_find(vm, to)?) {
        (Ok(from), Ok(to)) => Ok((Some((from, to)), how)),
        (Err(from), Err(to)) if from.is_empty() && to.is_empty() => Ok((None, how)),
        (from, to) => Err(how.not_found(&name_of(from), &name_of(to))),
    }
}

fn parse_step(vm: &mut Vm, element: Value) -> Result<Step> {
    let Some(pair) = element.try_array(vm)? else {
        let name: RString = element.to(vm)?;
        let decorator = Decorator::find(name.bytes()).ok_or_else(|| err!(ArgumentError, "decoration failed: {name}"));
        return decorator.map(Step::Decorate);
    };
    if pair.len() != 2 {
        raise!(ArgumentError, "not a 2-element array");
    }
    match (try_find(vm, pair.at(0))?, try_find(vm, pair.at(1))?) {
        (Ok(from), Ok(to)) if transcode::search_path(Some((from, to)), &[]).is_some() => Ok(Step::Convert(from, to)),
        (from, to) => raise!(ArgumentError, "adding conversion from {} to {} failed", name_of(from), name_of(to)),
    }
}

#[method(Encoding::Converter, private, copies)]
fn initialize(vm: &mut Vm, object: Object, arguments: &[Value], keywords: Keywords) -> Result<()> {
    if opened(object).is_ok() {
        raise!(TypeError, "already initialized");
    }
    let state = if let ([path], None) = (arguments, keywords.0)
        && let Some(path) = path.try_array(vm)?
    {
        let mut steps = Vec::new();
        for element in path.iter() {
            match parse_step(vm, element)? {
                Step::Convert(from, to) => {
                    steps.extend(transcode::search_path(Some((from, to)), &[]).unwrap_or_default())
                }
                decorator => steps.push(decorator),
            }
        }
        let converter = Converter::with_path(&steps).ok_or_else(|| err!(ArgumentError, "invalid conversion path"))?;
        (converter, transcode::Options::default())
    } else {
        let (encodings, how) = parse_request(vm, arguments, keywords)?;
        (how.open(encodings)?, how.options)
    };
    object.0.replace(Some(state));
    Ok(())
}

fn path_array(converter: &Converter) -> RArray {
    let describe = |step| match step {
        Step::Convert(from, to) => Value::from((object(from), object(to))),
        Step::Decorate(decorator) => RString::binary(decorator.name()).value(),
    };
    converter.path().map(describe).collect()
}

#[method(Encoding::Converter, singleton, copies)]
fn search_convpath(vm: &mut Vm, _: Value, arguments: &[Value], keywords: Keywords) -> Result<RArray> {
    let (encodings, how) = parse_request(vm, arguments, keywords)?;
    Ok(path_array(&how.open(encodings)?))
}

#[method(Encoding::Converter, singleton, copies)]
fn asciicompat_encoding(vm: &mut Vm, _: Value, encoding: Value) -> Result<Option<Value>> {
    Ok(try_find(vm, encoding)?.ok().and_then(transcode::ascii_compatible_counterpart).map(object))
}

#[method(Encoding::Converter)]
fn convpath(converter: Object) -> Result<RArray> {
    Ok(path_array(&*opened(converter)?))
}

#[method(Encoding::Converter)]
fn source_encoding(converter: Object) -> Result<Option<Value>> {
    Ok(opened(converter)?.source().map(object))
}

#[method(Encoding::Converter)]
fn destination_encoding(converter: Object) -> Result<Option<Value>> {
    Ok(opened(converter)?.destination().map(object))
}

#[method(Encoding::Converter)]
fn inspect(converter: Object) -> String {
    let name = |encoding: Option<Encoding>| encoding.map_or("", Encoding::name);
    let state = converter.0.borrow();
    let shown =
        state.as_ref().map(|(open, how)| describe(name(open.source()), name(open.destination()), &how.decorators));
    format!("#<{}: {}>", converter.value().class(), shown.as_deref().unwrap_or("uninitialized"))
}

#[method(Encoding::Converter, "==")]
fn equal(converter: Object, other: Value) -> Result<Option<bool>> {
    drop(opened(converter)?);
    let Some(other) = other.cast::<Object>() else { return Ok(None) };
    Ok(Some(match (&*converter.0.borrow(), &*other.0.borrow()) {
        (Some((mine, my_options)), Some((theirs, their_options))) => {
            mine.path().eq(theirs.path())
                && mine.replacement() == theirs.replacement()
                && (my_options.replace_invalid, my_options.undefined)
                    == (their_options.replace_invalid, their_options.undefined)
        }
        _ => false,
    }))
}

/// What [`primitive_convert`] takes after the size: flags, or keywords.
fn parse_flags(vm: &mut Vm, bits: Option<Value>, keywords: Keywords) -> Result<Flags> {
    let Some(bits) = bits.and_then(Value::non_nil) else {
        let is_set = |name| keywords.get(name).is_some_and(Value::is_truthy);
        return Ok(Flags { partial_input: is_set(id!("partial_input")), after_output: is_set(id!("after_output")) });
    };
    let bits: i32 = bits.to(vm)?;
    Ok(Flags { partial_input: bits & PARTIAL_INPUT != 0, after_output: bits & AFTER_OUTPUT != 0 })
}

#[method(Encoding::Converter, copies)]
#[expect(clippy::too_many_arguments, reason = "Ruby's signature")]
fn primitive_convert(
    vm: &mut Vm,
    converter: Object,
    input: Nilable<RString>,
    output: RString,
    offset: Option<Nilable<i64>>,
    size: Option<Nilable<i64>>,
    flags: Option<Value>,
    keywords: Keywords,
) -> Result<Id> {
    let flags = parse_flags(vm, flags, keywords)?;
    let target = output.modify(vm)?;
    let offset = offset.and_then(|offset| offset.0).unwrap_or(output.len() as i64);
    let size = size.and_then(|size| size.0);
    match (offset, size.unwrap_or(0)) {
        (..0, _) => raise!(ArgumentError, "negative output_byteoffset"),
        _ if offset as usize > output.len() => raise!(ArgumentError, "output_byteoffset too big"),
        (_, ..0) => raise!(ArgumentError, "negative output_bytesize"),
        (_, size) if offset.checked_add(size).is_none() => {
            raise!(ArgumentError, "output_byteoffset+output_bytesize too big")
        }
        _ => {}
    }
    let given = input.0.map_or(&[][..], RString::bytes);
    let (mut rest, mut out) = (given, Vec::new());
    let outcome = opened(converter)?.convert(&mut rest, &mut out, size.map(|size| size as usize), flags);
    target.resize(offset as usize)?;
    target.append(&out)?;
    opened(converter)?.destination().map_or(Ok(()), |encoding| target.set_encoding(encoding))?;
    if let Some(input) = input.0.filter(|_| rest.len() < given.len()) {
        input.remove_prefix(vm, (given.len() - rest.len()).min(input.len()))?;
    }
    Ok(intern(outcome.name()))
}

/// Converts all of `input`, and raises what it stops at.
fn run(converter: Object, mut input: &[u8], partial_input: bool) -> Result<RString> {
    let (mut converter, mut out) = (opened(converter)?, Vec::with_capacity(input.len()));
    let outcome = converter.convert(&mut input, &mut out, None, Flags { partial_input, after_output: false });
    match converter.last_error() {
        Some(error) => Err(conversion_error(&converter, error)),
        None if partial_input && outcome == Outcome::Finished => raise!(ArgumentError, "converter already finished"),
        None => Ok(RString::new(&out, converter.destination().unwrap_or(Encoding::BINARY))),
    }
}

#[method(Encoding::Converter, copies)]
fn convert(converter: Object, input: RString) -> Result<RString> {
    run(converter, input.bytes(), true)
}

#[method(Encoding::Converter)]
fn finish(converter: Object) -> Result<RString> {
    run(converter, b"", false)
}

#[method(Encoding::Converter)]
fn primitive_errinfo(converter: Object) -> Result<RArray> {
    let converter = opened(converter)?;
    let details = converter.last_error().map_or([Value::NIL; 4], |error| {
        let [source, destination] = error.step_names().map(String::into_bytes);
        [&source, &destination, &error.bytes, &error.read_again].map(|bytes| RString::binary(bytes).value())
    });
    Ok([intern(converter.last_outcome().name()).value()].into_iter().chain(details).collect())
}

#[method(Encoding::Converter)]
fn last_error(converter: Object) -> Result<Option<Value>> {
    let converter = opened(converter)?;
    let exception = converter.last_error().map(|error| conversion_error(&converter, error).value());
    // It has not been raised.
    Ok(exception.inspect(|exception| balas_vm::ivar::store(*exception, id!("%backtrace"), Value::NIL)))
}

#[method(Encoding::Converter, copies)]
fn insert_output(vm: &mut Vm, converter: Object, text: RString) -> Result<()> {
    let encoding = opened(converter)?.insertion_encoding().unwrap_or(text.encoding());
    let text = super::transcode::encode(vm, text, encoding)?;
    if !opened(converter)?.insert_output(text.bytes(), encoding) {
        raise!(ArgumentError, "too big string");
    }
    Ok(())
}

#[method(Encoding::Converter)]
fn putback(converter: Object, most: Option<Nilable<i32>>) -> Result<RString> {
    let mut converter = opened(converter)?;
    let Ok(most) = usize::try_from(most.and_then(|most| most.0).unwrap_or(i32::MAX)) else {
        raise!(ArgumentError, "negative string size (or size too big)");
    };
    Ok(RString::new(&converter.putback(most), converter.source().unwrap_or(Encoding::BINARY)))
}

#[method(Encoding::Converter)]
fn replacement(converter: Object) -> Result<RString> {
    let converter = opened(converter)?;
    let (bytes, encoding) = converter.replacement();
    Ok(RString::new(bytes, encoding))
}

#[method(Encoding::Converter, "replacement=", copies)]
fn set_replacement(converter: Object, text: RString) -> Result<RString> {
    if is_broken(text) {
        raise!(ArgumentError, "replacement string is broken: {} as {}", dump(text), text.encoding().name());
    }
    if !opened(converter)?.set_replacement(text.bytes(), text.encoding()) {
        return Err(error_named(id!("UndefinedConversionError"), "replacement character setup failed".into()));
    }
    Ok(text)
}
