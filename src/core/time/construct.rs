//! The ways of making a Time.

use balas_vm::convert::Nilable;
use balas_vm::error::arity_error;
use balas_vm::prelude::*;

use super::calendar::{Civil, MONTHS};
use super::zone::Zone;
use super::{Exact, Moment, NANOS, RTime, moment};
use crate::integer::Int;
use crate::integer::parse::parse_strictly;

fn current_nanos() -> Exact {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a local.
    unsafe { libc::clock_gettime(libc::CLOCK_REALTIME, &mut now) };
    Exact::whole(now.tv_sec).times(NANOS) + Exact::whole(now.tv_nsec)
}

/// A field may be given as a String of decimal digits.
fn numeric(vm: &mut Vm, field: Value) -> Result<Value> {
    field.cast().map_or(Ok(field), |text| parse_strictly(vm, text, 10).map(Int::value))
}

/// A field that must fit in as many bits as the reference keeps it in, before its own range is checked.
fn packed(vm: &mut Vm, field: Value, bits: u32, default: i32) -> Result<i32> {
    match field.non_nil().map_or(Ok(default), |field| numeric(vm, field)?.to::<i32>(vm))? {
        number if number >> bits == 0 => Ok(number),
        _ => raise!(ArgumentError, "argument out of range"),
    }
}

fn month_number(vm: &mut Vm, month: Value) -> Result<Value> {
    let Some(text) = (if month.is_immediate() { None } else { month.try_string(vm)? }) else { return Ok(month) };
    let named = MONTHS.iter().position(|name| name.as_bytes()[..3].eq_ignore_ascii_case(text.bytes()));
    Ok(named.map_or(text.value(), |index| (index + 1).into()))
}

/// Reads the year and whichever of month, day, hour, minute and second follow. Also gives the nanoseconds.
pub fn civil_from(vm: &mut Vm, fields: &[Value]) -> Result<(Civil, Exact)> {
    let field = |index: usize| fields.get(index).copied().unwrap_or_default();
    let year = numeric(vm, field(0))?.to(vm)?;
    let month = month_number(vm, field(1))?;
    let (month, day) = (packed(vm, month, 4, 1)?, packed(vm, field(2), 5, 1)?);
    let (hour, minute) = (packed(vm, field(3), 5, 0)?, packed(vm, field(4), 6, 0)?);
    let seconds = field(5).non_nil().map_or(Ok(Exact::ZERO), |seconds| numeric(vm, seconds)?.to::<Exact>(vm))?;
    let (second, fraction) = seconds.split(1);
    let second = packed(vm, second.value(), 6, 0)?;
    let checks = [
        ("mon", (1..=12).contains(&month)),
        ("mday", day >= 1),
        ("hour", hour <= 24),
        ("min", minute <= if hour == 24 { 0 } else { 59 }),
        ("sec", second <= if hour == 24 { 0 } else { 60 }),
    ];
    if let Some((name, _)) = checks.iter().find(|(_, holds)| !holds) {
        raise!(ArgumentError, "{name} out of range");
    }
    Ok((Civil { year, month, day, hour, minute, second }, fraction.times(NANOS)))
}

/// Takes up to seven fields, of which the last is microseconds, or the ten that `to_a` gives.
fn from_fields(vm: &mut Vm, class: RClass, fields: &[Value], zone: Zone) -> Result<RTime> {
    let (shown, prefers_later) = match *fields {
        [second, minute, hour, day, month, year, _, _, is_dst, _] => {
            (civil_from(vm, &[year, month, day, hour, minute, second])?, !is_dst.is_truthy())
        }
        [_, _, _, _, _, _, micros] if !micros.is_nil() => {
            let (civil, fraction) = (civil_from(vm, fields)?.0, numeric(vm, micros)?.to::<Exact>(vm)?.times(1000));
            if !fraction.split(NANOS).0.is_zero() {
                raise!(ArgumentError, "subsecx out of range");
            }
            ((civil, fraction), true)
        }
        _ if (1..=8).contains(&fields.len()) => (civil_from(vm, fields)?, true),
        _ => return Err(arity_error(fields.len(), 1, 8)),
    };
    Ok(Moment::showing(vm, shown, zone, prefers_later)?.wrap(class))
}

#[method(Time, "utc", "gm", singleton)]
fn utc(vm: &mut Vm, class: RClass, fields: &[Value]) -> Result<RTime> {
    from_fields(vm, class, fields, Zone::Utc)
}

#[method(Time, "local", "mktime", singleton)]
fn local(vm: &mut Vm, class: RClass, fields: &[Value]) -> Result<RTime> {
    from_fields(vm, class, fields, Zone::System)
}

fn zone_keyword(vm: &mut Vm, class: RClass, keywords: Keywords) -> Result<Zone> {
    let [zone] = keywords.only(vm, [id!("in")])?;
    Zone::from_argument(vm, class, zone.into())
}

#[method(Time, singleton)]
fn now(vm: &mut Vm, class: RClass, keywords: Keywords) -> Result<RTime> {
    let zone = zone_keyword(vm, class, keywords)?;
    Ok(Moment::in_zone(vm, current_nanos(), zone)?.wrap(class))
}

#[method(Time, singleton, counts_required)]
pub fn at(
    vm: &mut Vm,
    class: RClass,
    time: Value,
    fraction: Option<Value>,
    unit: Option<Value>,
    keywords: Keywords,
) -> Result<RTime> {
    let nanos_per_unit = match unit {
        None => 1000,
        Some(unit) if unit == sym!("millisecond") => 1_000_000,
        Some(unit) if unit == sym!("usec") || unit == sym!("microsecond") => 1000,
        Some(unit) if unit == sym!("nsec") || unit == sym!("nanosecond") => 1,
        Some(unit) => raise!(ArgumentError, "unexpected unit: {}", vm.to_s(unit)?),
    };
    let given = match (time.cast(), fraction) {
        (Some(time), None) => moment(time)?,
        _ => {
            let whole = time.to::<Exact>(vm)?.times(NANOS);
            Moment::new(whole + fraction.map_or(Ok(Exact::ZERO), |it| it.to(vm))?.times(nanos_per_unit), Zone::System)
        }
    };
    let zone = match zone_keyword(vm, class, keywords)? {
        Zone::System => given.zone,
        chosen => chosen,
    };
    Ok(Moment::in_zone(vm, given.nanos, zone)?.wrap(class))
}

#[method(Time, private)]
fn initialize(vm: &mut Vm, time: RTime, fields: &[Value], keywords: Keywords) -> Result<()> {
    if fields.len() > 7 {
        return Err(arity_error(fields.len(), 0, 7));
    }
    let [keyword_zone, precision] = keywords.only(vm, [id!("in"), id!("precision")])?;
    let (keyword_zone, mut zone) = (keyword_zone.and_then(Value::non_nil), fields.get(6).and_then(|it| it.non_nil()));
    if zone.is_some() && keyword_zone.is_some() {
        raise!(ArgumentError, "timezone argument given as positional and keyword arguments");
    }
    time.value().check_frozen(vm)?;
    if time.payload().0.get().is_some() {
        raise!(TypeError, "already initialized {}", time.value().class());
    }
    let shown = match fields {
        [] => None,
        [text] if text.is::<RString>() => {
            let Nilable(places) = precision.unwrap_or(Value::fixnum(9)).to::<Nilable<i64>>(vm)?;
            let text = text.to(vm)?;
            let parsed = super::parse::parse(vm, text, places.map_or(usize::MAX, |places| places as usize))?;
            zone = parsed[6].non_nil();
            Some(civil_from(vm, &parsed)?)
        }
        _ => Some(civil_from(vm, fields)?),
    };
    let prefers_later = zone != Some(sym!("dst"));
    let zone = zone.or(keyword_zone).filter(|zone| prefers_later && *zone != sym!("std"));
    let zone = Zone::from_argument(vm, time.value().class(), zone.into())?;
    let made = match shown {
        Some(shown) => Moment::showing(vm, shown, zone, prefers_later)?,
        None => Moment::in_zone(vm, current_nanos(), zone)?,
    };
    time.payload().0.set(Some(made));
    Ok(())
}
