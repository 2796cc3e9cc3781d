//! Exceptions as text: `detailed_message`, `full_message` and the report of one that nothing rescued.

use std::io::{IsTerminal, Write};

use balas_vm::prelude::*;

use super::backtrace::LIMIT;
use super::{is_exception, stderr};

const BOLD: &[u8] = b"\x1b[1m";
const UNDERLINED: &[u8] = b"\x1b[1;4m";
const PLAIN: &[u8] = b"\x1b[m";

/// Sets `--backtrace-limit`.
pub fn set_backtrace_limit(limit: i64) {
    LIMIT.set(limit);
}

/// Writes to `$stderr`, or straight to the descriptor while there is none.
pub fn write_error(vm: &mut Vm, text: RString) -> Result<()> {
    match stderr(vm)?.non_nil() {
        Some(stream) => vm.call(stream, id!("write"), &[text.value()]).map(drop),
        None => Ok(_ = std::io::stderr().write_all(text.bytes())),
    }
}

/// Whether `$stderr` is the process's own, and a terminal.
#[method(Exception, "to_tty?", singleton)]
fn is_to_terminal(vm: &mut Vm, _: Value) -> Result<bool> {
    let original = classes::Object.get().own_constant(id!("STDERR")).map(|constant| constant.value);
    Ok(original == Some(stderr(vm)?) && std::io::stderr().is_terminal())
}

fn highlight_option(vm: &mut Vm, keywords: Keywords) -> Result<Option<bool>> {
    match keywords.get(id!("highlight")).and_then(Value::non_nil) {
        Some(other) if other != Value::TRUE && other != Value::FALSE => {
            raise!(ArgumentError, "expected true or false as highlight: {}", vm.inspect(other)?)
        }
        highlight => Ok(highlight.map(Value::is_truthy)),
    }
}

fn styled(highlight: bool, style: &[u8], text: &[u8]) -> Vec<u8> {
    if highlight { [style, text, PLAIN].concat() } else { text.to_vec() }
}

/// The message with the name of the class after its first line.
fn decorate(class: RClass, message: Option<RString>, highlight: bool) -> RString {
    let Some(message) = message.filter(|message| !message.is_empty() && message.encoding().is_ascii_compatible())
    else {
        let name = if class == classes::RuntimeError.get() { "unhandled exception".into() } else { class.to_string() };
        return RString::utf8(styled(highlight, UNDERLINED, name.as_bytes()));
    };
    let mut lines = message.bytes().split(|byte| *byte == b'\n');
    let mut first = lines.next().unwrap_or_default().to_vec();
    if let Some(name) = class.name().filter(|name| !name.bytes().starts_with(b"#")) {
        let resume = if highlight { BOLD } else { b"" };
        first.extend([b" (", &styled(highlight, UNDERLINED, name.bytes())[..], resume, b")"].concat());
    }
    let mut text = styled(highlight, BOLD, &first);
    if lines.clone().ne([b""]) {
        for line in lines {
            text.push(b'\n');
            text.extend(styled(highlight && !line.is_empty(), BOLD, line));
        }
    }
    RString::new(&text, message.encoding())
}

fn try_text(vm: &mut Vm, value: Option<Value>) -> Result<Option<RString>> {
    value.map_or(Ok(None), |value| value.try_string(vm))
}

#[method(Exception)]
fn detailed_message(vm: &mut Vm, exception: Value, keywords: Keywords) -> Result<RString> {
    let is_outermost = exception.dispatch_class().has_builtin(id!("detailed_message"));
    if is_outermost && crate::load::gems::prepare_to_report(vm, Error::from_value(exception)) {
        let options = [keywords.0.unwrap_or_default().value()];
        return vm.call_with(exception, id!("detailed_message"), &Args::new(&options).with_keywords(true))?.to(vm);
    }
    let highlight = highlight_option(vm, keywords)?.unwrap_or(false);
    let message = vm.try_call(exception, id!("message"), &[])?;
    Ok(decorate(exception.class(), try_text(vm, message)?, highlight))
}

struct Report {
    /// What `detailed_message` is called with.
    options: RHash,
    highlight: bool,
    is_reversed: bool,
    /// An exception's own methods may fail without ending the report.
    is_forgiving: bool,
}

impl Report {
    fn message(&self, vm: &mut Vm, exception: Value) -> Result<Option<RString>> {
        if !vm.responds_to(exception, id!("detailed_message"), true)? {
            return Ok(None);
        }
        let options = [self.options.dup().value()];
        let message = vm.call_with(exception, id!("detailed_message"), &Args::new(&options).with_keywords(true))?;
        try_text(vm, Some(message))
    }

    fn forgiven<T>(&self, result: Result<Option<T>>) -> Result<Option<T>> {
        if self.is_forgiving { Ok(result.unwrap_or_default()) } else { result }
    }

    /// The message of one exception, and its backtrace.
    fn section(&self, vm: &mut Vm, exception: Value) -> Result<(Vec<u8>, Encoding)> {
        let lines = self.forgiven(vm.try_call(exception, id!("backtrace"), &[]))?;
        let lines: Vec<Vec<u8>> = (lines.and_then(Value::cast::<RArray>).unwrap_or_default().iter())
            .filter_map(|line| Some(line.cast::<RString>()?.bytes().to_vec()))
            .collect();
        let message = self.forgiven(self.message(vm, exception))?.filter(|message| !message.is_empty());
        let class_name = || styled(self.highlight, UNDERLINED, exception.class().to_string().as_bytes());
        let mut head = lines.first().cloned().map_or_else(|| current_place(vm), Ok)?;
        head.extend(b": ".iter().copied().chain(message.map_or_else(class_name, |message| message.bytes().to_vec())));
        head.push(b'\n');
        let callers = self.callers(&lines, exception.class() == classes::SystemStackError.get());
        let text = if self.is_reversed { [callers, head] } else { [head, callers] }.concat();
        Ok((text, message.map_or(Encoding::UTF_8, RString::encoding)))
    }

    /// Every line but the first, less those that a limit leaves out.
    fn callers(&self, lines: &[Vec<u8>], is_overflow: bool) -> Vec<u8> {
        let count = lines.len();
        let skipped = match usize::try_from(LIMIT.get()) {
            Ok(limit) if count > limit + 2 => limit + 1..count,
            _ if is_overflow && count > 18 => 9..count - 4,
            _ => 0..0,
        };
        let mut text = Vec::new();
        for at in (1..count).filter(|at| *at == skipped.start || !skipped.contains(at)) {
            let (index, width) = (if self.is_reversed { count - at } else { at }, count.to_string().len());
            let number = if self.is_reversed { format!("{index:width$}: ") } else { String::new() };
            text.extend(match at == skipped.start {
                true => format!("\t ... {} levels...\n", skipped.len()).into_bytes(),
                false => [b"\t", number.as_bytes(), b"from ", &lines[index], b"\n"].concat(),
            });
        }
        text
    }

    fn render(&self, vm: &mut Vm, exception: Value) -> Result<RString> {
        let (first, encoding) = self.section(vm, exception)?;
        let (mut sections, mut latest, shown) = (vec![first], exception, RHash::hidden_identity());
        loop {
            shown.insert(vm, latest, Value::TRUE)?;
            latest = latest.ivar(id!("%cause"));
            if !is_exception(latest) || latest.is_a(classes::SystemExit.get()) || shown.get(vm, latest)?.is_some() {
                break;
            }
            sections.push(self.section(vm, latest)?.0);
        }
        if self.is_reversed {
            sections.push([&styled(self.highlight, BOLD, b"Traceback")[..], b" (most recent call last):\n"].concat());
            sections.reverse();
        }
        let text = sections.concat();
        Ok(RString::new(
            &text,
            if encoding == Encoding::US_ASCII && !text.is_ascii() { Encoding::UTF_8 } else { encoding },
        ))
    }
}

/// What stands in for the first line of a backtrace that is missing.
fn current_place(vm: &mut Vm) -> Result<Vec<u8>> {
    let method = vm.frame().and_then(|frame| frame.method()).map(|method| format!(":in '{}'", method.name.symbol()));
    Ok(match vm.source_position() {
        Some((path, line)) => [path.bytes(), format!(":{line}{}", method.unwrap_or_default()).as_bytes()].concat(),
        None => balas_vm::global::get(vm, id!("$0"))?.cast().map_or(&b"ruby"[..], RString::bytes).to_vec(),
    })
}

fn render(vm: &mut Vm, exception: Value, keywords: Keywords, is_forgiving: bool) -> Result<RString> {
    let highlight = highlight_option(vm, keywords)?.map_or_else(|| is_to_terminal(vm, exception), Ok)?;
    let is_reversed = match keywords.get(id!("order")).and_then(Value::non_nil) {
        Some(order) if order != sym!("top") && order != sym!("bottom") => {
            raise!(ArgumentError, "expected :top or :bottom as order: {}", vm.inspect(order)?)
        }
        order => order == Some(sym!("bottom")),
    };
    let options = keywords.0.map_or_else(RHash::new, RHash::dup);
    options.insert_immediate(sym!("highlight"), highlight.into())?;
    Report { options, highlight, is_reversed, is_forgiving }.render(vm, exception)
}

#[method(Exception)]
fn full_message(vm: &mut Vm, exception: Value, keywords: Keywords) -> Result<RString> {
    render(vm, exception, keywords, false)
}

/// Prints an error that nothing rescued. `exit`, a plain signal and a jump end quietly.
pub fn report_uncaught(vm: &mut Vm, error: Error) {
    let is_quiet = |it: &Value| it.is_a(classes::SystemExit.get()) || it.class() == classes::SignalException.get();
    let Some(exception) = error.exception().filter(|exception| !is_quiet(exception)) else { return };
    let text = render(vm, exception, Keywords::default(), true);
    let text = text.unwrap_or_else(|_| RString::utf8(format!("{}\n", exception.class())));
    if write_error(vm, text).is_err() {
        _ = std::io::stderr().write_all(text.bytes());
    }
}
