//! A stream's encodings: converting what is read and written, and the methods that set them.

use balas_encoding::transcode::{self, Converter, Decorator, Flags, Outcome};
use balas_vm::prelude::*;

use super::buffer::Buffer;
use super::{Encodings, RIo, Stream, mode};
use crate::encoding::transcode::{ConversionOptions, conversion_error, convert};
use crate::encoding::{default_external, object};

/// How much to convert at once. Text converted too early would be out of reach of reads by the byte.
#[derive(Clone, Copy)]
pub enum Amount {
    Character,
    Through(u8),
    Everything,
}

const MARKS: [(&[u8], Encoding); 5] = [
    (b"\xEF\xBB\xBF", Encoding::UTF_8),
    (b"\xFF\xFE\0\0", Encoding::UTF_32LE),
    (b"\xFF\xFE", Encoding::UTF_16LE),
    (b"\xFE\xFF", Encoding::UTF_16BE),
    (b"\0\0\xFE\xFF", Encoding::UTF_32BE),
];

impl Stream {
    /// The encoding of the strings that reading returns.
    #[inline]
    pub fn read_encoding(&self) -> Encoding {
        self.encodings().strings.unwrap_or_else(default_external)
    }

    #[inline]
    pub fn converts_reads(&self) -> bool {
        self.encodings().converted_from.is_some() || self.is(mode::TEXT)
    }

    /// Where the characters that have not been read yet wait.
    #[inline]
    pub fn text(&self) -> &Buffer {
        if self.converts_reads() { &self.converted } else { &self.read_buffer }
    }

    fn conversion_options(&self, vm: &mut Vm, is_reading: bool) -> Result<ConversionOptions> {
        let Encodings { options, newline, .. } = self.encodings();
        let mut how = ConversionOptions::parse(vm, options)?;
        how.options.decorators.retain(|decorator| !is_reading && !decorator.is_newline());
        how.options
            .decorators
            .extend(newline.filter(|newline| (*newline == Decorator::UniversalNewline) == is_reading));
        Ok(how)
    }

    /// Adds to [`text`](Self::text). False at the end of the file.
    pub fn fill_text(&self, vm: &mut Vm, amount: Amount) -> Result<bool> {
        if !self.converts_reads() {
            return self.fill(vm);
        }
        loop {
            let has_more = !self.read_buffer.is_empty() || self.fill(vm)?;
            let mut converter = match self.read_converter.take() {
                Some(converter) => converter,
                None if !has_more => return Ok(false),
                None => {
                    let pair = self.encodings().converted_from.map(|from| (from, self.read_encoding()));
                    Box::new(self.conversion_options(vm, true)?.open(pair.filter(|(from, to)| from != to))?)
                }
            };
            let (outcome, output) = self.convert_buffered(&mut converter, amount, has_more)?;
            self.converted.append(&output)?;
            let failure = converter.last_error().map(|error| conversion_error(&converter, error));
            self.read_converter.replace(Some(converter).filter(|_| has_more && outcome != Outcome::Finished));
            match failure {
                Some(error) => return Err(error),
                None if !has_more || !output.is_empty() => return Ok(!output.is_empty()),
                None => {}
            }
        }
    }

    fn convert_buffered(
        &self,
        converter: &mut Converter,
        amount: Amount,
        has_more: bool,
    ) -> Result<(Outcome, Vec<u8>)> {
        let is_narrow =
            converter.source().is_none_or(Encoding::is_ascii_compatible) && self.read_encoding().is_ascii_compatible();
        let mut output = Vec::new();
        let (outcome, used) = self.read_buffer.with(|bytes| {
            let (end, after_output) = match amount {
                Amount::Through(last) if is_narrow && last.is_ascii() => {
                    (memchr::memchr(last, bytes).map(|at| at + 1), false)
                }
                Amount::Everything => (None, false),
                _ => (None, has_more),
            };
            let offered = &bytes[..end.unwrap_or(bytes.len())];
            let mut input = offered;
            let outcome =
                converter.convert(&mut input, &mut output, None, Flags { partial_input: has_more, after_output });
            (outcome, offered.len() - input.len())
        });
        self.read_buffer.consume(used);
        if matches!(outcome, Outcome::Error(_)) {
            self.read_buffer.prepend(&converter.putback(usize::MAX))?;
        }
        Ok((outcome, output))
    }

    /// `text` as it should reach the file.
    #[inline]
    pub fn encode_for_writing(&self, vm: &mut Vm, text: RString) -> Result<RString> {
        let Encodings { strings, converted_from, newline, options } = self.encodings();
        let target = converted_from.or(strings).filter(|target| *target != Encoding::BINARY);
        if newline.is_none() && options.is_none() && target.is_none_or(|target| target == text.encoding()) {
            return Ok(text);
        }
        self.convert_for_writing(vm, text, target)
    }

    fn convert_for_writing(&self, vm: &mut Vm, text: RString, target: Option<Encoding>) -> Result<RString> {
        let how = self.conversion_options(vm, false)?;
        if target.is_none() && !how.options.decorators.is_empty() && !text.encoding().is_ascii_compatible() {
            let name = text.encoding().name();
            raise!(
                ArgumentError,
                "ASCII incompatible string written for text mode IO without encoding conversion: {name}"
            );
        }
        let target = target.unwrap_or(text.encoding());
        let stateless =
            transcode::ascii_compatible_counterpart(target).filter(|_| target.is_dummy() && target != text.encoding());
        if stateless.is_none() && !how.options.decorators.contains(&Decorator::XmlAttrQuote) {
            return convert(vm, text, text.encoding(), target, &how);
        }
        // What spans several writes, such as shift states and an attribute's quotes, is left to a lasting converter.
        let (mut first_step, mut last_step) = (how.clone(), how);
        first_step.options.decorators.retain(|decorator| *decorator != Decorator::XmlAttrQuote);
        last_step.options.decorators.retain(|decorator| *decorator == Decorator::XmlAttrQuote);
        let text = convert(vm, text, text.encoding(), stateless.unwrap_or(target), &first_step)?;
        let open = || last_step.open(stateless.map(|stateless| (stateless, target))).map(Box::new);
        let mut converter = self.write_converter.take().map_or_else(open, Ok)?;
        let mut output = Vec::new();
        converter.convert(&mut text.bytes(), &mut output, None, Flags { partial_input: true, after_output: false });
        let failure = converter.last_error().map(|error| conversion_error(&converter, error));
        self.write_converter.replace(Some(converter));
        // It owes its last bytes at exit, even if this text is too long for the buffer.
        self.buffer(b"")?;
        failure.map_or_else(|| Ok(RString::binary(output)), Err)
    }

    /// Buffers whatever returns a stateful encoding to its initial state.
    pub fn finish_write_conversion(&self) {
        if let Some(mut converter) = self.write_converter.take() {
            let mut output = Vec::new();
            converter.convert(&mut &[][..], &mut output, None, Flags::default());
            // A few bytes, for which only a process that is out of memory has no room.
            let _ = self.buffer(&output);
        }
    }

    /// Skips a byte order mark and takes the encoding that it stands for.
    pub fn obey_mark(&self, vm: &mut Vm) -> Result<Option<Encoding>> {
        let may_grow = |bytes: &[u8]| MARKS.iter().any(|(mark, _)| mark.len() > bytes.len() && mark.starts_with(bytes));
        while self.is(mode::READABLE) && self.read_buffer.with(may_grow) && self.fill(vm)? {}
        let found = self.read_buffer.with(|bytes| MARKS.into_iter().find(|(mark, _)| bytes.starts_with(mark)));
        let mut encodings = self.encodings();
        let internal = encodings.converted_from.and(encodings.strings);
        if let Some((mark, encoding)) = found {
            self.read_buffer.consume(mark.len());
            encodings.choose(Some(encoding), internal.map(Some), 0);
        } else if encodings.converted_from == encodings.strings {
            encodings.converted_from = None;
        }
        self.set_encodings(encodings);
        Ok(found.map(|(_, encoding)| encoding))
    }

    pub fn make_binary(&self) {
        self.stop_converting_newlines();
        self.set_encodings(Encodings { strings: Some(Encoding::BINARY), ..Encodings::default() });
    }

    /// Binary mode, with the encodings left as they are.
    pub fn stop_converting_newlines(&self) {
        self.set_mode(mode::BINARY, true);
        self.set_mode(mode::TEXT, false);
        self.set_encodings(Encodings { newline: None, ..self.encodings() });
    }
}

#[method(IO)]
pub fn binmode(vm: &mut Vm, io: RIo) -> Result<RIo> {
    io.open(vm)?.make_binary();
    io.for_writing().state().make_binary();
    Ok(io)
}

#[method(IO, "binmode?")]
fn is_binary(vm: &mut Vm, io: RIo) -> Result<bool> {
    Ok(io.open(vm)?.is(mode::BINARY))
}

#[method(IO)]
pub fn external_encoding(io: RIo) -> Result<Option<Value>> {
    let stream = io.initialized()?;
    let named = stream.encodings().converted_from.or(stream.encodings().strings);
    Ok(named.or_else(|| (!stream.is(mode::WRITABLE)).then(default_external)).map(object))
}

#[method(IO)]
pub fn internal_encoding(io: RIo) -> Result<Option<Value>> {
    let stream = io.initialized()?;
    Ok(stream.encodings().converted_from.map(|_| object(stream.read_encoding())))
}

#[method(IO)]
pub fn set_encoding(vm: &mut Vm, io: RIo, external: Value, internal: Option<Value>, keywords: Keywords) -> Result<RIo> {
    let stream = io.open(vm)?;
    let (mut encodings, mut bits) = (stream.encodings(), stream.mode.get());
    encodings.assign(vm, external, internal.unwrap_or_default(), keywords, &mut bits)?;
    stream.set_mode(mode::TEXT, bits & mode::TEXT != 0);
    stream.set_encodings(encodings);
    Ok(io)
}

#[method(IO)]
fn set_encoding_by_bom(vm: &mut Vm, io: RIo) -> Result<Option<Value>> {
    let stream = io.open(vm)?;
    match stream.encodings() {
        _ if !stream.is(mode::BINARY) => raise!(ArgumentError, "ASCII incompatible encoding needs binmode"),
        Encodings { converted_from: Some(_), .. } => raise!(ArgumentError, "encoding conversion is set"),
        Encodings { strings: Some(set), .. } if set != Encoding::BINARY => {
            raise!(ArgumentError, "encoding is set to {} already", set.name())
        }
        _ => Ok(stream.obey_mark(vm)?.map(object)),
    }
}
