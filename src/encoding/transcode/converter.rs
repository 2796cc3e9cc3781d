//! Drives a chain of codecs over a stream that may stop anywhere: mid-character, at an error, or for lack of room.
//!
//! Invariant: a character goes all the way down the chain before the next one is read. So at an error, everything
//! before the culprit has been written and nothing after it has been taken, except the read-again bytes.

use smallvec::SmallVec;

use super::codec::{Codec, Read};
use super::unicode::unit_len;
use super::{Decorator, Step, ascii_compatible_counterpart, search_path};
use crate::Encoding;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum OnUndefined {
    #[default]
    Stop,
    Replace,
    /// Write an XML character reference, such as `&#x3042;`.
    HexCharRef,
}

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Options {
    pub replace_invalid: bool,
    pub undefined: OnUndefined,
    pub decorators: Vec<Decorator>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Flags {
    /// More input may follow this call's.
    pub partial_input: bool,
    /// Return as soon as something has been written.
    pub after_output: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ErrorKind {
    InvalidByteSequence,
    UndefinedConversion,
    IncompleteInput,
}

/// Why `Converter::convert` returned. After any of them but `Finished`, calling it again carries on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Outcome {
    /// `Converter::last_error` has the details.
    Error(ErrorKind),
    DestinationBufferFull,
    SourceBufferEmpty,
    Finished,
    AfterOutput,
}

impl Outcome {
    /// The Symbol that `primitive_convert` returns.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error(ErrorKind::InvalidByteSequence) => "invalid_byte_sequence",
            Self::Error(ErrorKind::UndefinedConversion) => "undefined_conversion",
            Self::Error(ErrorKind::IncompleteInput) => "incomplete_input",
            Self::DestinationBufferFull => "destination_buffer_full",
            Self::SourceBufferEmpty => "source_buffer_empty",
            Self::Finished => "finished",
            Self::AfterOutput => "after_output",
        }
    }
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ConvertError {
    pub kind: ErrorKind,
    /// The encodings of the step that failed, which need not be those of the whole conversion.
    pub source: Encoding,
    pub destination: Encoding,
    /// The bytes that were discarded.
    pub bytes: Vec<u8>,
    /// The bytes read after them, which the next call converts unless they are put back.
    pub read_again: Vec<u8>,
}

impl ConvertError {
    /// The source and destination as messages and `primitive_errinfo` spell them, which is not always as their names.
    pub fn step_names(&self) -> [String; 2] {
        let step = [self.source, self.destination];
        let docomo = step.iter().any(|encoding| encoding.name() == "SJIS-DoCoMo");
        step.map(|encoding| match encoding.name() {
            name @ "CP51932" if self.source.is_dummy() => name.to_ascii_lowercase(),
            name if docomo || encoding.is_single_byte() => name.to_ascii_uppercase(),
            name => name.to_owned(),
        })
    }
}

struct Stage {
    step: Step,
    codec: Codec,
    /// Input that has been taken and not converted, from `start` on.
    queue: Vec<u8>,
    start: usize,
    /// Whether the queue holds only the start of a character.
    starved: bool,
}

impl Stage {
    fn queued(&self) -> &[u8] {
        &self.queue[self.start..]
    }

    fn discard(&mut self, len: usize) {
        self.start += len;
        if self.start == self.queue.len() {
            self.queue.clear();
            self.start = 0;
        }
    }

    /// Converts one queued character, or notes that more input is needed unless this is the `end` of it.
    fn advance(&mut self, end: bool, out: &mut Vec<u8>) -> Result<(), ConvertError> {
        let read = self.codec.convert(&self.queue[self.start..], out);
        if let Read::Converted(len) = read {
            self.discard(len);
            return Ok(());
        }
        let Step::Convert(source, destination) = self.step else { unreachable!("a decorator accepts any byte") };
        let (unit, queued) = (unit_len(source), self.queued());
        let (kind, discarded, seen) = match read {
            Read::Undefined(len) => (ErrorKind::UndefinedConversion, len, len),
            Read::Invalid(len) if len > unit => (ErrorKind::InvalidByteSequence, (len - 1) / unit * unit, len),
            Read::Invalid(_) if end || queued.len() >= unit => {
                let len = unit.min(queued.len());
                (ErrorKind::InvalidByteSequence, len, len)
            }
            _ if end => (ErrorKind::IncompleteInput, queued.len(), queued.len()),
            _ => {
                self.starved = true;
                return Ok(());
            }
        };
        let (bytes, read_again) = (queued[..discarded].to_vec(), queued[discarded..seen].to_vec());
        self.discard(discarded);
        Err(ConvertError { kind, source, destination, bytes, read_again })
    }
}

/// A conversion in progress.
pub struct Converter {
    stages: Vec<Stage>,
    /// How many stages, from the first, have seen the end of their input.
    ended: usize,
    /// Output that has not been delivered, from `delivered` on.
    output: Vec<u8>,
    delivered: usize,
    /// How many bytes `insert_output` has put at the front of the last stage's queue since it last ran.
    inserted: usize,
    replace_invalid: bool,
    undefined: OnUndefined,
    replacement: Option<(Vec<u8>, Encoding)>,
    last_outcome: Outcome,
    last_error: Option<ConvertError>,
    putbackable: usize,
    has_started: bool,
}

impl Converter {
    /// `None` when there is no such conversion; see `search_path`.
    pub fn new(from: Encoding, to: Encoding, options: &Options) -> Option<Self> {
        Self::open(Some((from, to)), options)
    }

    /// Like `new`, but with no `encodings` it only decorates.
    pub fn open(encodings: Option<(Encoding, Encoding)>, options: &Options) -> Option<Self> {
        let converter = Self::with_path(&search_path(encodings, &options.decorators)?)?;
        Some(Self { replace_invalid: options.replace_invalid, undefined: options.undefined, ..converter })
    }

    /// `None` when one of the steps is not a direct conversion.
    pub fn with_path(path: &[Step]) -> Option<Self> {
        let stage = |&step| Some(Stage { step, codec: Codec::new(step)?, queue: Vec::new(), start: 0, starved: false });
        Some(Self {
            stages: path.iter().map(stage).collect::<Option<_>>()?,
            ended: 0,
            output: Vec::new(),
            delivered: 0,
            inserted: 0,
            replace_invalid: false,
            undefined: OnUndefined::Stop,
            replacement: None,
            last_outcome: Outcome::SourceBufferEmpty,
            last_error: None,
            putbackable: 0,
            has_started: false,
        })
    }

    /// Adds a decorator as near to the start or to the end as the text is ASCII-compatible. False once converting has begun.
    pub fn decorate(&mut self, decorator: Decorator, at_end: bool) -> bool {
        let enters_ascii =
            |step| matches!(step, Step::Convert(from, to) if ascii_compatible_counterpart(from) == Some(to));
        let at = match at_end {
            true => self.stages.len() - usize::from(self.path().next_back().is_some_and(Step::leaves_ascii)),
            false => usize::from(self.path().next().is_some_and(enters_ascii)),
        };
        let added = Self::with_path(&[Step::Decorate(decorator)]).filter(|_| !self.has_started);
        added.map(|added| drop(self.stages.splice(at..at, added.stages))).is_some()
    }

    pub fn path(&self) -> impl DoubleEndedIterator<Item = Step> {
        self.stages.iter().map(|stage| stage.step)
    }

    fn conversions(&self) -> impl DoubleEndedIterator<Item = (Encoding, Encoding)> {
        self.path().filter_map(|step| if let Step::Convert(from, to) = step { Some((from, to)) } else { None })
    }

    pub fn source(&self) -> Option<Encoding> {
        self.conversions().next().map(|(from, _)| from)
    }

    pub fn destination(&self) -> Option<Encoding> {
        self.conversions().next_back().map(|(_, to)| to)
    }

    pub fn last_outcome(&self) -> Outcome {
        self.last_outcome
    }

    /// The error that the last `convert` stopped at, if it did.
    pub fn last_error(&self) -> Option<&ConvertError> {
        self.last_error.as_ref()
    }

    /// Converts from the front of `input`, which it advances, and appends at most `limit` bytes to `out`.
    pub fn convert(&mut self, input: &mut &[u8], out: &mut Vec<u8>, limit: Option<usize>, flags: Flags) -> Outcome {
        let start = out.len();
        let full = limit.map_or(usize::MAX, |limit| start.saturating_add(limit));
        self.has_started = true;
        self.last_error = None;
        self.putbackable = 0;
        self.last_outcome = loop {
            self.inserted = 0;
            if !self.deliver(out, full) {
                break Outcome::DestinationBufferFull;
            }
            if flags.after_output && out.len() > start {
                break Outcome::AfterOutput;
            }
            let ready = self.stages.iter().rposition(|stage| !stage.starved && !stage.queue.is_empty());
            let (index, end) = match ready {
                Some(index) => (index, false),
                None if !input.is_empty() && (self.ended == 0 || self.stages.is_empty()) => {
                    if !flags.after_output {
                        self.stream(input, out, full);
                    }
                    if self.stages.iter().all(|stage| stage.starved || stage.queue.is_empty()) {
                        self.take_byte(input);
                    }
                    continue;
                }
                None if flags.partial_input && self.ended == 0 => break Outcome::SourceBufferEmpty,
                None if self.ended == self.stages.len() => break Outcome::Finished,
                None => (self.ended, true),
            };
            let result = self.advance(index, end);
            let stage = &self.stages[index];
            match result {
                // Ruby asks for room before it runs a stateful codec, even if that then writes nothing.
                Ok(())
                    if out.len() == full
                        && index + 1 == self.stages.len()
                        && !stage.starved
                        && stage.codec.is_stateful(end) =>
                {
                    break Outcome::DestinationBufferFull;
                }
                Err(mut error) if !self.recover(&error) => {
                    if index == 0 {
                        error.read_again = self.stages[0].queued().to_vec();
                    }
                    self.putbackable = if index == 0 { error.read_again.len() } else { 0 };
                    break Outcome::Error(self.last_error.insert(error).kind);
                }
                _ => {}
            }
        };
        self.last_outcome
    }

    /// Moves waiting output to `out`, up to the length `full`. Returns whether all of it fitted.
    fn deliver(&mut self, out: &mut Vec<u8>, full: usize) -> bool {
        let waiting = &self.output[self.delivered..];
        let len = waiting.len().min(full - out.len());
        out.extend_from_slice(&waiting[..len]);
        self.delivered += len;
        let done = self.delivered == self.output.len();
        if done {
            self.output.clear();
            self.delivered = 0;
        }
        done
    }

    fn is_idle(&self) -> bool {
        self.stages.iter().all(|stage| stage.queue.is_empty())
    }

    /// The slow way in, which reads no further than the codec must.
    fn take_byte(&mut self, input: &mut &[u8]) {
        let byte = input.split_off_first().copied();
        match self.stages.first_mut() {
            Some(first) => {
                first.queue.extend(byte);
                first.starved = false;
            }
            None => self.output.extend(byte),
        }
    }

    /// The fast way in: converts whole characters straight from `input` for as long as nothing goes wrong and there is
    /// plenty of room. A character that a later stage refuses stays in that stage's queue.
    fn stream(&mut self, input: &mut &[u8], out: &mut Vec<u8>, full: usize) {
        /// Bounds both the look ahead for unchanged bytes and what one turn of the loop writes.
        const WINDOW: usize = 256;
        // A path given by hand may be long enough for a character to grow past the window.
        if !self.is_idle() || self.stages.len() > 8 {
            return;
        }
        let Some((first, later)) = self.stages.split_first_mut() else {
            return out.extend_from_slice(input.split_off(..input.len().min(full - out.len())).unwrap_or_default());
        };
        let mut rest = *input;
        while !rest.is_empty() && full - out.len() >= WINDOW {
            let mut unchanged = first.codec.unchanged_prefix_len(&rest[..rest.len().min(WINDOW)]);
            if unchanged > 0 {
                unchanged = later.iter().fold(unchanged, |len, stage| stage.codec.unchanged_prefix_len(&rest[..len]));
            }
            if unchanged > 0 {
                out.extend_from_slice(&rest[..unchanged]);
                rest = &rest[unchanged..];
                continue;
            }
            if let (Codec::Unicode(recoder), []) = (&first.codec, &*later)
                && let len @ 1.. = recoder.convert_run(&rest[..rest.len().min(WINDOW / 2)], out)
            {
                rest = &rest[len..];
                continue;
            }
            let next = later.first_mut().map_or(&mut *out, |stage| &mut stage.queue);
            let Read::Converted(len) = first.codec.convert(rest, next) else { break };
            rest = &rest[len..];
            if !later.is_empty() && !drain(later, out) {
                break;
            }
        }
        *input = rest;
        if out.len() > full {
            self.output = out.split_off(full);
        }
    }

    fn advance(&mut self, index: usize, end: bool) -> Result<(), ConvertError> {
        let (earlier, later) = self.stages.split_at_mut(index + 1);
        let stage = &mut earlier[index];
        let out = later.first_mut().map_or(&mut self.output, |next| {
            next.starved = false;
            &mut next.queue
        });
        stage.starved = false;
        if stage.queue.is_empty() {
            stage.codec.finish(out);
            self.ended += 1;
            return Ok(());
        }
        stage.advance(end, out)
    }

    /// Writes a substitute for what `error` discarded, if the options ask for one.
    fn recover(&mut self, error: &ConvertError) -> bool {
        let undefined = error.kind == ErrorKind::UndefinedConversion;
        match self.undefined {
            OnUndefined::HexCharRef if undefined => {
                recode(&error.bytes, error.source, Encoding::UTF_32BE).is_some_and(|units| {
                    let reference = |unit: &[u8; 4]| format!("&#x{:X};", u32::from_be_bytes(*unit));
                    let text: String = units.as_chunks().0.iter().map(reference).collect();
                    self.insert_output(text.as_bytes(), Encoding::US_ASCII)
                })
            }
            OnUndefined::Stop if undefined => false,
            _ if undefined || self.replace_invalid => {
                let bytes = SmallVec::<[u8; 8]>::from_slice(self.replacement().0);
                self.insert(&bytes);
                true
            }
            _ => false,
        }
    }

    /// The encoding that inserted text is converted to. `None` when the converter only decorates.
    pub fn insertion_encoding(&self) -> Option<Encoding> {
        let (from, to) = self.conversions().next_back()?;
        Some(if Step::Convert(from, to).leaves_ascii() { from } else { to })
    }

    pub fn replacement(&self) -> (&[u8], Encoding) {
        match &self.replacement {
            Some((bytes, encoding)) => (bytes, *encoding),
            None if self.insertion_encoding() == Some(Encoding::UTF_8) => ("\u{FFFD}".as_bytes(), Encoding::UTF_8),
            None => (b"?", Encoding::US_ASCII),
        }
    }

    /// Returns false, and changes nothing, when the destination cannot hold the text.
    #[must_use]
    pub fn set_replacement(&mut self, bytes: &[u8], encoding: Encoding) -> bool {
        let target = self.insertion_encoding().unwrap_or(encoding);
        recode(bytes, encoding, target).map(|bytes| self.replacement = Some((bytes, target))).is_some()
    }

    /// Makes the text the next output. Returns false when the destination cannot hold it.
    #[must_use]
    pub fn insert_output(&mut self, bytes: &[u8], encoding: Encoding) -> bool {
        let target = self.insertion_encoding().unwrap_or(encoding);
        recode(bytes, encoding, target).map(|bytes| self.insert(&bytes)).is_some()
    }

    fn insert(&mut self, bytes: &[u8]) {
        match self.stages.last_mut() {
            Some(last) if last.step.leaves_ascii() || last.step == Step::Decorate(Decorator::XmlAttrQuote) => {
                let at = (last.start + self.inserted).min(last.queue.len());
                last.queue.splice(at..at, bytes.iter().copied());
                last.starved = false;
                self.inserted += bytes.len();
            }
            _ => self.output.extend_from_slice(bytes),
        }
    }

    /// How many read-again bytes `putback` can return.
    pub fn putbackable(&self) -> usize {
        self.putbackable
    }

    /// Takes back the last `max` read-again bytes at most, for the caller to convert again or not.
    pub fn putback(&mut self, max: usize) -> Vec<u8> {
        let len = max.min(self.putbackable);
        self.putbackable -= len;
        let Some(first) = self.stages.first_mut() else { return Vec::new() };
        let bytes = first.queue.split_off(first.queue.len() - len);
        first.discard(0);
        bytes
    }

    /// Stops converting newlines, as `IO#binmode` does. Text that a removed stage had queued moves on unchanged.
    pub fn remove_newline_decorators(&mut self) {
        let is_newline = |stage: &Stage| matches!(stage.step, Step::Decorate(decorator) if decorator.is_newline());
        while let Some(index) = self.stages.iter().position(is_newline) {
            let mut removed = self.stages.remove(index);
            self.ended -= usize::from(index < self.ended);
            let out = self.stages.get_mut(index).map_or(&mut self.output, |next| &mut next.queue);
            removed.codec.finish(out);
            out.extend_from_slice(removed.queued());
        }
    }
}

/// Runs what is queued in `stages` through to `out`. Returns false at the first character that does not convert.
fn drain(mut stages: &mut [Stage], out: &mut Vec<u8>) -> bool {
    while let Some((stage, later)) = stages.split_first_mut() {
        let next = later.first_mut().map_or(&mut *out, |next| &mut next.queue);
        while !stage.queue.is_empty() {
            let Read::Converted(len) = stage.codec.convert(&stage.queue[stage.start..], next) else { return false };
            stage.discard(len);
        }
        stages = later;
    }
    true
}

fn recode(bytes: &[u8], from: Encoding, to: Encoding) -> Option<Vec<u8>> {
    if from == to || bytes.is_empty() {
        return Some(bytes.to_vec());
    }
    convert(bytes, from, to, &Options::default())?.ok()
}

/// Converts a whole text. `None` when there is no such conversion.
pub fn convert(
    mut bytes: &[u8],
    from: Encoding,
    to: Encoding,
    options: &Options,
) -> Option<Result<Vec<u8>, ConvertError>> {
    let mut converter = Converter::new(from, to, options)?;
    let mut out = Vec::with_capacity(bytes.len());
    converter.convert(&mut bytes, &mut out, None, Flags::default());
    Some(converter.last_error.map_or(Ok(out), Err))
}
