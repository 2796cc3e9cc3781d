//! Where a Time is: UTC, a fixed offset, the process's zone, or a zone object of the program's.

use balas_vm::prelude::*;

use super::calendar::{Civil, DAY};
use super::{Exact, Moment, NANOS, RTime, system};
use crate::integer::Int;

#[derive(Clone, Copy, PartialEq, Trace)]
pub enum Zone {
    Utc,
    Fixed(Exact),
    System,
    Object(Value),
}

/// What a zone says about one instant.
#[derive(Clone, Copy, Trace)]
pub struct Reading {
    /// In seconds.
    pub offset: Exact,
    pub is_dst: bool,
    /// A String or nil.
    pub name: Value,
}

impl Reading {
    pub fn plain(offset: Exact) -> Self {
        Self { offset, is_dst: false, name: Value::NIL }
    }
}

pub fn check_offset(offset: Exact) -> Result<Exact> {
    let is_within_day = Exact::whole(-DAY) < offset && offset < Exact::whole(DAY);
    if is_within_day { Ok(offset) } else { Err(err!(ArgumentError, "utc_offset out of range")) }
}

/// Reads `UTC`, a military letter, or an offset such as `+09:00`. `None` for any other text.
fn parse(text: &[u8]) -> Result<Option<Zone>> {
    let hours = |count: i32| Ok(Some(Zone::Fixed(Exact::whole(count * 3600))));
    let (sign, digits) = match *text {
        _ if text == b"Z" || text.eq_ignore_ascii_case(b"UTC") => return Ok(Some(Zone::Utc)),
        [letter @ b'A'..=b'I'] => return hours(i32::from(letter - b'A') + 1),
        [letter @ b'K'..=b'M'] => return hours(i32::from(letter - b'A')),
        [letter @ b'N'..=b'Y'] => return hours(-i32::from(letter - b'M')),
        [sign, a, b] => (sign, [a, b, b'0', b'0', b'0', b'0']),
        [sign, a, b, c, d] | [sign, a, b, b':', c, d] => (sign, [a, b, c, d, b'0', b'0']),
        [sign, a, b, c, d, e, f] | [sign, a, b, b':', c, d, b':', e, f] => (sign, [a, b, c, d, e, f]),
        _ => return Ok(None),
    };
    if !matches!(sign, b'+' | b'-') || !digits.iter().all(u8::is_ascii_digit) {
        return Ok(None);
    }
    let [hour, minute, second] = [0, 2, 4].map(|at| i32::from((digits[at] - b'0') * 10 + (digits[at + 1] - b'0')));
    if minute > 59 || second > 59 {
        return Ok(None);
    }
    Ok(Some(match (sign, hour * 3600 + minute * 60 + second) {
        (b'-', 0) => Zone::Utc,
        (_, seconds) => Zone::Fixed(check_offset(Exact::whole(if sign == b'-' { -seconds } else { seconds }))?),
    }))
}

/// The class of what a zone object is asked about: it reads like a Time in UTC, but is not one.
fn query_class() -> RClass {
    const METHODS: &str = "year mon month mday day hour min sec yday wday tv_sec tv_usec usec tv_nsec nsec subsec \
                           to_i to_f to_r + - <=> to_a to_s inspect zone gmtoff gmt_offset utc_offset utc? gmt? \
                           isdst dst?";
    static CLASS: Root<Option<RClass>> = Root::new(None);
    CLASS.get_or_init(|| {
        let class = RClass::new_class(Some(classes::Object.get()));
        class.set_name(Some(RString::ascii("Time::tm")), true);
        class.set_allocator(Allocator::None);
        class.add_to_ancestry(classes::Comparable.get(), false);
        let shared = METHODS.split_whitespace().map(balas_vm::symbol::intern).map(|name| (name, name));
        for (name, original) in shared.chain([(id!("to_time"), id!("getutc"))]) {
            if let Some(method) = classes::Time.get().own_method(original) {
                class.insert_method(Method::create(class, name, method.body, Visibility::Public, true));
            }
        }
        class
    })
}

/// Asks a zone object about the time that is `seconds` after 1970 in UTC.
pub fn ask(vm: &mut Vm, zone: Value, question: Id, seconds: Int) -> Result<Option<Value>> {
    let query = Moment::new(Exact::whole(seconds).times(NANOS), Zone::Utc).wrap(query_class());
    vm.try_call(zone, question, &[query.value()])
}

/// The seconds since 1970 that a clock shows, given a Time, an Integer or anything with the fields of a date.
fn wall_seconds(vm: &mut Vm, shown: Value) -> Result<Int> {
    if let Some(seconds) = shown.cast() {
        return Ok(seconds);
    }
    if shown.is::<RTime>() {
        return Ok(shown.to::<Moment>(vm)?.civil().to_seconds());
    }
    let mut fields = [Value::NIL; 6];
    for (field, name) in
        fields.iter_mut().zip([id!("year"), id!("mon"), id!("mday"), id!("hour"), id!("min"), id!("sec")])
    {
        *field = if shown.has_type(Type::Struct) {
            vm.call(shown, id!("[]"), &[name.value()])?
        } else {
            vm.call(shown, name, &[])?
        };
    }
    Ok(super::construct::civil_from(vm, &fields)?.0.to_seconds())
}

impl Zone {
    /// The zone that an argument names. `class` may supply `find_timezone`.
    pub fn from_argument(vm: &mut Vm, class: RClass, argument: Value) -> Result<Self> {
        if argument.is_nil() {
            return Ok(Self::System);
        }
        if !argument.is::<Int>()
            && (vm.responds_to(argument, id!("utc_to_local"), false)?
                || vm.responds_to(argument, id!("local_to_utc"), false)?)
        {
            return Ok(Self::Object(argument));
        }
        let Some(text) = argument.try_string(vm)? else { return check_offset(argument.to(vm)?).map(Self::Fixed) };
        if let Some(zone) = parse(text.bytes())?.filter(|_| text.encoding().is_ascii_compatible()) {
            return Ok(zone);
        }
        let expected = r#""+HH:MM", "-HH:MM", "UTC" or "A".."I","K".."Z" expected for utc_offset"#;
        let found = vm.try_call(class.value(), id!("find_timezone"), &[argument])?.and_then(Value::non_nil);
        found.map(Self::Object).ok_or_else(|| err!(ArgumentError, "{expected}: {text}"))
    }
}

fn convert_with(vm: &mut Vm, zone: Value, question: Id, seconds: Int) -> Result<Value> {
    ask(vm, zone, question, seconds)?
        .ok_or_else(|| err!(TypeError, "can't convert {} into an exact number", zone.class()))
}

fn object_reading(vm: &mut Vm, zone: Value, wall: Int, utc: Int) -> Result<Reading> {
    let offset = check_offset(Exact::whole(wall - utc))?;
    Ok(Reading { is_dst: ask(vm, zone, id!("dst?"), utc)?.is_some_and(Value::is_truthy), ..Reading::plain(offset) })
}

impl Moment {
    /// The instant as seen in a zone.
    pub fn in_zone(vm: &mut Vm, nanos: Exact, zone: Zone) -> Result<Self> {
        let moment = Self::new(nanos, zone);
        let Zone::Object(object) = zone else { return Ok(moment) };
        let shown = convert_with(vm, object, id!("utc_to_local"), moment.seconds())?;
        let wall = wall_seconds(vm, shown)?;
        Ok(Self { reading: Some(object_reading(vm, object, wall, moment.seconds())?), ..moment })
    }

    /// The instant at which a zone's clocks show this. `fraction` is in nanoseconds.
    pub fn showing(vm: &mut Vm, (civil, fraction): (Civil, Exact), zone: Zone, prefers_later: bool) -> Result<Self> {
        let wall = civil.to_seconds();
        let at = |seconds: Exact| Self::new(seconds.times(NANOS) + fraction, zone);
        Ok(match zone {
            Zone::Utc => at(Exact::whole(wall)),
            Zone::Fixed(offset) => at(Exact::whole(wall) - offset),
            Zone::System => at(Exact::whole(system::instant_showing(wall, prefers_later))).settled(),
            Zone::Object(object) => {
                let answer = convert_with(vm, object, id!("local_to_utc"), wall)?;
                let utc = crate::integer::convert::to_integer(vm, answer)?;
                Self { reading: Some(object_reading(vm, object, wall, utc)?), ..at(Exact::whole(utc)) }
            }
        })
    }

    pub fn reading(self) -> Reading {
        self.reading.unwrap_or_else(|| match self.zone {
            Zone::Fixed(offset) => Reading::plain(offset),
            Zone::System => {
                let period = system::Period::at(self.seconds());
                Reading { offset: Exact::whole(period.offset), is_dst: period.is_dst, name: period.name().value() }
            }
            Zone::Utc | Zone::Object(_) => Reading::plain(Exact::ZERO),
        })
    }

    /// The same moment, no longer affected by a change of the process's zone.
    pub fn settled(self) -> Self {
        Self { reading: Some(self.reading()), ..self }
    }
}
