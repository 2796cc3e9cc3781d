//! Writing a Time as text.

use balas_vm::prelude::*;

use super::calendar::{Civil, MONTHS, WEEKDAYS};
use super::zone::{self, Zone};
use super::{Exact, Moment, NANOS};
use crate::integer::Int;
use crate::numeric::rounding::Rounding;

/// A field of this width may be more than memory holds.
const WIDE: usize = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Flags {
    is_unpadded: bool,
    padding: Option<u8>,
    is_upper: bool,
    swaps_case: bool,
    width: Option<usize>,
    colons: usize,
}

/// The flags after a `%`, its conversion letter, and how many bytes they take.
fn read_directive(text: &[u8]) -> Option<(Flags, u8, usize)> {
    let mut flags = Flags::default();
    let mut at = 0;
    loop {
        let byte = *text.get(at)?;
        at += 1;
        match byte {
            b'-' => (flags.is_unpadded, flags.padding) = (true, None),
            b'^' => flags.is_upper = true,
            b'#' => flags.swaps_case = true,
            b'_' => flags.padding = Some(b' '),
            b'0' if flags.width.is_none() => flags.padding = Some(b'0'),
            b'0'..=b'9' => {
                let width = flags.width.unwrap_or(0) * 10 + usize::from(byte - b'0');
                flags.width = Some(i32::try_from(width).ok()? as usize);
            }
            b':' if flags.colons < 3 && matches!(text.get(at)?, b':' | b'z') => flags.colons += 1,
            b'E' if b"cCxXyY".contains(text.get(at)?) => {}
            b'O' if b"deHkIlmMSuUVwWy".contains(text.get(at)?) => {}
            _ => return Some((flags, byte, at)),
        }
    }
}

struct Writer {
    moment: Moment,
    civil: Civil,
    out: Vec<u8>,
    /// No directive may pad the text beyond this.
    max_len: usize,
}

impl Writer {
    fn new(moment: Moment, template_len: usize) -> Self {
        let max_len = template_len.saturating_mul(1 << 20).min(i32::MAX as usize);
        Self { moment, civil: moment.civil(), out: Vec::with_capacity(template_len + 40), max_len }
    }

    /// `%F`, a separator and `%T`.
    fn date_and_clock(&mut self, separator: u8) {
        let Civil { year, month, day, hour, minute, second } = self.civil;
        self.year(Flags::default(), year);
        for (before, number) in [(b'-', month), (b'-', day), (separator, hour), (b':', minute), (b':', second)] {
            self.out.extend_from_slice(&[before, b'0' + (number / 10) as u8, b'0' + (number % 10) as u8]);
        }
    }

    fn pad(&mut self, byte: u8, count: usize) {
        self.out.resize(self.out.len() + count, byte);
    }

    /// `number` is below 100.
    #[inline(always)]
    fn two_digits(&mut self, number: i64) {
        self.out.extend_from_slice(&[b'0' + (number / 10) as u8, b'0' + (number % 10) as u8]);
    }

    #[inline(always)]
    fn number(&mut self, flags: Flags, number: impl Into<Int>, padding: u8, width: usize) {
        let number = number.into();
        let is_plain = padding == b'0' && !flags.is_unpadded && flags.padding.is_none() && flags.width.is_none();
        match (number.fixnum(), width) {
            (Some(n @ 0..100), 2) if is_plain => self.two_digits(n),
            (Some(n @ 0..10_000), 4) if is_plain => [n / 100, n % 100].into_iter().for_each(|n| self.two_digits(n)),
            _ => self.padded_number(flags, number, padding, width),
        }
    }

    fn padded_number(&mut self, flags: Flags, number: Int, padding: u8, width: usize) {
        let mut buffer = itoa::Buffer::new();
        let text = match number.fixnum() {
            Some(n) => buffer.format(n),
            None => &number.to_string(),
        };
        let padding = flags.padding.unwrap_or(padding);
        let (sign, digits) = text.as_bytes().split_at(usize::from(number.is_negative() && padding == b'0'));
        self.out.extend(sign);
        self.pad(padding, if flags.is_unpadded { 0 } else { flags.width.unwrap_or(width).saturating_sub(text.len()) });
        self.out.extend(digits);
    }

    /// Pads what was written from `start` on, and changes its case.
    fn finish_text(&mut self, flags: Flags, start: usize) {
        if flags.is_upper {
            self.out[start..].make_ascii_uppercase();
        }
        let missing =
            if flags.is_unpadded { 0 } else { flags.width.unwrap_or(0).saturating_sub(self.out.len() - start) };
        self.pad(flags.padding.unwrap_or(b' '), missing);
        self.out[start..].rotate_right(missing);
    }

    fn text(&mut self, flags: Flags, text: impl AsRef<[u8]>) {
        let start = self.out.len();
        self.out.extend(text.as_ref());
        self.finish_text(flags, start);
    }

    /// Text that `#` puts in upper case.
    fn name(&mut self, flags: Flags, name: &str) {
        self.text(Flags { is_upper: flags.is_upper || flags.swaps_case, ..flags }, name);
    }

    /// Text that `#` puts in lower case.
    fn capitals(&mut self, flags: Flags, text: &[u8]) {
        match flags.swaps_case {
            true => self.text(Flags { is_upper: false, ..flags }, text.to_ascii_lowercase()),
            false => self.text(flags, text),
        }
    }

    fn year(&mut self, flags: Flags, year: Int) {
        self.number(flags, year, b'0', 4 + usize::from(year.is_negative()));
    }

    fn fraction(&mut self, places: usize) -> Result<()> {
        let digits = self.moment.fraction().times(Int::power_of_ten(places)?).split(NANOS).0;
        self.number(Flags::default(), digits, b'0', places);
        Ok(())
    }

    fn offset(&mut self, flags: Flags) {
        let offset = self.moment.reading().offset.round(Rounding::HalfUp).fixnum().unwrap_or_default();
        let is_negative = offset < 0 || (flags.is_unpadded && self.moment.zone == Zone::Utc);
        let (hours, minutes, seconds) = (offset.abs() / 3600, offset.abs() / 60 % 60, offset.abs() % 60);
        let (parts, has_colons) = match (flags.colons, minutes, seconds) {
            (0, ..) => (1, false),
            (3, 0, 0) => (0, true),
            (1, ..) | (3, _, 0) => (1, true),
            _ => (2, true),
        };

        let width = flags.width.unwrap_or(0).saturating_sub(parts * (2 + usize::from(has_colons)) + 1).max(2);
        let mut buffer = itoa::Buffer::new();
        let (hours, sign) = (buffer.format(hours), if is_negative { b'-' } else { b'+' });
        let missing = width.saturating_sub(hours.len());
        let (spaces, zeros) = if flags.padding == Some(b' ') { (missing, 0) } else { (0, missing) };
        self.pad(b' ', spaces);
        self.out.push(sign);
        self.pad(b'0', zeros);
        self.out.extend(hours.bytes());
        for part in &[minutes, seconds][..parts] {
            self.out.extend(has_colons.then_some(b':'));
            self.two_digits(*part);
        }
    }

    fn zone_name(&self, vm: &mut Vm) -> Result<RString> {
        let Zone::Object(object) = self.moment.zone else { return vm.to_s(super::zone_of(self.moment)) };
        let name = match zone::ask(vm, object, id!("abbr"), self.moment.seconds())? {
            Some(abbreviation) => Some(abbreviation),
            None => vm.try_call(object, id!("name"), &[])?,
        };
        vm.to_s(name)
    }

    /// Returns false if there is no such conversion.
    fn convert(&mut self, vm: &mut Vm, flags: Flags, conversion: u8) -> Result<bool> {
        if let Some(width @ WIDE..) = flags.width {
            // The text doubles as it grows, and is then copied into a String.
            balas_vm::shortage::require_room(3 * (self.out.len() + width))?;
        }
        let civil = self.civil;
        let (hundred, clock_hour) = (Int::small(100), (civil.hour + 11) % 12 + 1);
        let week_from = |first: i32| (civil.day_of_year() + 6 - (civil.weekday() + 7 - first) % 7) / 7;
        match conversion {
            b'Y' => self.year(flags, civil.year),
            b'C' => self.number(flags, civil.year.div_floor(hundred), b'0', 2),
            b'y' => self.number(flags, civil.year.mod_floor(hundred), b'0', 2),
            b'm' => self.number(flags, civil.month, b'0', 2),
            b'B' => self.name(flags, MONTHS[civil.month as usize - 1]),
            b'b' | b'h' => self.name(flags, &MONTHS[civil.month as usize - 1][..3]),
            b'd' => self.number(flags, civil.day, b'0', 2),
            b'e' => self.number(flags, civil.day, b' ', 2),
            b'j' => self.number(flags, civil.day_of_year(), b'0', 3),
            b'H' => self.number(flags, civil.hour, b'0', 2),
            b'k' => self.number(flags, civil.hour, b' ', 2),
            b'I' => self.number(flags, clock_hour, b'0', 2),
            b'l' => self.number(flags, clock_hour, b' ', 2),
            b'P' => self.name(flags, if civil.hour < 12 { "am" } else { "pm" }),
            b'p' => self.capitals(flags, if civil.hour < 12 { b"AM" } else { b"PM" }),
            b'M' => self.number(flags, civil.minute, b'0', 2),
            b'S' => self.number(flags, civil.second, b'0', 2),
            b'L' => self.fraction(flags.width.unwrap_or(3))?,
            b'N' => self.fraction(flags.width.unwrap_or(9))?,
            b'z' => self.offset(flags),
            b'Z' => match self.zone_name(vm)?.bytes() {
                [] => {}
                name => self.capitals(flags, name),
            },
            b'A' => self.name(flags, WEEKDAYS[civil.weekday() as usize]),
            b'a' => self.name(flags, &WEEKDAYS[civil.weekday() as usize][..3]),
            b'u' => self.number(flags, (civil.weekday() + 6) % 7 + 1, b'0', 1),
            b'w' => self.number(flags, civil.weekday(), b'0', 1),
            b'G' => self.year(flags, civil.iso_week().0),
            b'g' => self.number(flags, civil.iso_week().0.mod_floor(hundred), b'0', 2),
            b'V' => self.number(flags, civil.iso_week().1, b'0', 2),
            b'U' => self.number(flags, week_from(0), b'0', 2),
            b'W' => self.number(flags, week_from(1), b'0', 2),
            b's' => self.number(flags, self.moment.seconds(), b'0', 1),
            b'n' => self.text(flags, "\n"),
            b't' => self.text(flags, "\t"),
            b'%' => self.text(flags, "%"),
            _ => {
                let Some(template) = shorthand(conversion) else { return Ok(false) };
                let start = self.out.len();
                self.write(vm, template.as_bytes())?;
                self.finish_text(Flags { is_unpadded: false, ..flags }, start);
            }
        }
        Ok(true)
    }

    fn write(&mut self, vm: &mut Vm, whole: &[u8]) -> Result<()> {
        let mut template = whole;
        while let Some(percent) = memchr::memchr(b'%', template) {
            self.out.extend(&template[..percent]);
            template = &template[percent + 1..];
            if template.iter().all(|byte| b"-^#_0123456789".contains(byte)) {
                raise!(ArgumentError, "invalid format: {}", String::from_utf8_lossy(whole));
            }
            match read_directive(template) {
                Some((flags, ..)) if flags.width.unwrap_or(0) + self.out.len() > self.max_len => {
                    return Err(balas_vm::error::errno_error(vm, libc::ERANGE, whole));
                }
                Some((flags, conversion, len)) if self.convert(vm, flags, conversion)? => template = &template[len..],
                _ => self.out.push(b'%'),
            }
        }
        self.out.extend(template);
        Ok(())
    }
}

fn shorthand(conversion: u8) -> Option<&'static str> {
    Some(match conversion {
        b'c' => "%a %b %e %H:%M:%S %Y",
        b'D' | b'x' => "%m/%d/%y",
        b'F' => "%Y-%m-%d",
        b'T' | b'X' => "%H:%M:%S",
        b'R' => "%H:%M",
        b'r' => "%I:%M:%S %p",
        b'v' => "%e-%^b-%4Y",
        _ => return None,
    })
}

fn render(vm: &mut Vm, moment: Moment, template: &[u8], encoding: Encoding) -> Result<RString> {
    let mut writer = Writer::new(moment, template.len());
    writer.write(vm, template)?;
    Ok(RString::new(&writer.out, encoding))
}

#[method(Time, copies)]
pub fn strftime(vm: &mut Vm, moment: Moment, template: RString) -> Result<RString> {
    if !template.encoding().is_ascii_compatible() {
        raise!(ArgumentError, "format should have ASCII compatible encoding");
    }
    render(vm, moment, template.frozen_copy().bytes(), template.encoding())
}

#[method(Time, "ctime", "asctime")]
fn ctime(vm: &mut Vm, moment: Moment) -> Result<RString> {
    render(vm, moment, b"%c", Encoding::US_ASCII)
}

#[method(Time)]
fn to_s(vm: &mut Vm, moment: Moment) -> Result<RString> {
    render(vm, moment, if moment.zone == Zone::Utc { b"%F %T UTC" } else { b"%F %T %z" }, Encoding::US_ASCII)
}

#[method(Time)]
fn inspect(vm: &mut Vm, moment: Moment) -> Result<RString> {
    let fraction = match moment.fraction() {
        none if none == Exact::ZERO => String::new(),
        nanos if nanos.is_whole() => format!(".{:09}", nanos.0.0).trim_end_matches('0').into(),
        finer => format!(" {}", vm.to_s(finer.over(NANOS))?),
    };
    let odd_seconds = moment.reading().offset.round(Rounding::HalfUp).abs().mod_floor(Int::small(60));
    let zone = match moment.zone {
        Zone::Utc => "UTC".into(),
        _ if odd_seconds.is_zero() => "%z".into(),
        _ => format!("%z{odd_seconds:02}"),
    };
    render(vm, moment, format!("%F %T{fraction} {zone}").as_bytes(), Encoding::US_ASCII)
}

#[method(Time, "xmlschema", "iso8601")]
fn xmlschema(moment: Moment, places: Option<i32>) -> Result<RString> {
    let mut writer = Writer::new(moment, 0);
    writer.date_and_clock(b'T');
    if let Some(places @ 1..) = places {
        let zeros = (places as usize).saturating_sub(9);
        writer.out.try_reserve(zeros).map_err(|_| balas_vm::error::no_memory())?;
        writer.out.push(b'.');
        if moment.nanos.is_whole() {
            writer.fraction(places as usize - zeros)?;
            writer.pad(b'0', zeros);
        } else {
            writer.fraction(places as usize)?;
        }
    }
    match moment.zone {
        Zone::Utc => writer.out.push(b'Z'),
        _ => writer.offset(Flags { colons: 1, ..Flags::default() }),
    }
    Ok(RString::ascii(writer.out))
}
