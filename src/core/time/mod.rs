//! `Time`: an exact instant and the zone that it is seen in.

mod calendar;
pub mod construct;
mod exact;
mod marshal;
mod parse;
pub mod strftime;
pub mod system;
pub mod zone;

use std::time::Duration;

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;
pub use calendar::Civil;
pub use exact::Exact;
use zone::{Reading, Zone};

use crate::integer::Int;
use crate::numeric::rounding::Rounding;
use crate::{numeric, rational};

pub const NANOS: i32 = 1_000_000_000;

/// What a Time holds. As a parameter it has its reading, which the Time keeps from then on.
#[derive(Clone, Copy, Trace)]
pub struct Moment {
    /// Since 1970 in UTC.
    pub nanos: Exact,
    pub zone: Zone,
    /// Looked up on first use, except for a zone object, which is asked at once.
    reading: Option<Reading>,
}

/// Empty between `allocate` and `initialize`.
#[derive(Trace)]
pub struct Time(Field<Option<Moment>>);

data_type!(Time, "time");

pub type RTime = Data<Time>;

/// What the Time holds, without consulting its zone.
pub fn moment(time: RTime) -> Result<Moment> {
    time.payload().0.get().ok_or_else(|| err!(TypeError, "uninitialized {}", time.value().class()))
}

impl FromValue for Moment {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let time = value.to(vm)?;
        let held = moment(time)?;
        if held.reading.is_none() {
            time.payload().0.set(Some(held.settled()));
        }
        moment(time)
    }
}

impl Moment {
    /// The zone is not an object; see [`Moment::in_zone`].
    pub fn new(nanos: Exact, zone: Zone) -> Self {
        Self { nanos, zone, reading: None }
    }

    pub fn wrap(self, class: RClass) -> RTime {
        Data::new(class, Time(Field::new(Some(self))))
    }

    pub fn seconds(self) -> Int {
        self.nanos.split(NANOS).0
    }

    /// The nanoseconds since the last whole second.
    fn fraction(self) -> Exact {
        self.nanos.split(NANOS).1
    }

    /// The seconds since 1970 that its clock shows, if plain arithmetic gives them.
    #[inline(always)]
    fn small_wall_seconds(&self) -> Option<i64> {
        let offset = if matches!(self.zone, Zone::Utc) { Exact::ZERO } else { self.reading.as_ref()?.offset };
        Some(self.nanos.small()?.div_euclid(NANOS.into()) + offset.small()?)
    }

    pub fn civil(self) -> Civil {
        if let Some(seconds) = self.small_wall_seconds() {
            return Civil::from_small_seconds(seconds);
        }
        Civil::from_seconds((self.nanos + self.reading().offset.times(NANOS)).split(NANOS).0)
    }
}

#[init]
fn define_allocator(_: &mut Vm) -> Result<()> {
    classes::Time
        .get()
        .set_allocator(Allocator::Native(|_, class| Ok(Data::new(class, Time(Field::new(None))).value())));
    Ok(())
}

/// A Time in the process's zone.
pub fn from_timespec(seconds: i64, nanos: i64) -> Value {
    Moment::new(Exact::whole(seconds).times(NANOS) + Exact::whole(nanos), Zone::System)
        .wrap(classes::Time.get())
        .value()
}

fn timespec_of(vm: &mut Vm, value: Value, meaning: &str) -> Result<libc::timespec> {
    let nanos = match (value.cast(), value.as_float(), rational::exact_parts(value)) {
        (Some(time), ..) => moment(time)?.nanos,
        (_, Some(float), _) if float.abs() >= i64::MAX as f64 || float.is_nan() => {
            raise!(RangeError, "{} out of Time range", crate::format::format(vm, RString::ascii("%f"), &[value])?);
        }
        (_, Some(float), _) => {
            Exact::whole(float as i64).times(NANOS) + Exact::whole((float.fract() * 1e9).round() as i64)
        }
        (.., Some(parts)) => Exact(parts).times(NANOS),
        _ => match vm.try_call(value, id!("divmod"), &[numeric::ONE])?.and_then(Value::cast::<RArray>) {
            Some(pair) => {
                let fraction = numeric::ops::mul(vm, pair.at(1), NANOS.into())?.to::<Int>(vm)?;
                Exact::whole(pair.at(0).to::<Int>(vm)?).times(NANOS) + Exact::whole(fraction)
            }
            None => raise!(TypeError, "can't convert {} into {meaning}", value.class()),
        },
    };
    let (seconds, fraction) = nanos.split(NANOS);
    Ok(libc::timespec { tv_sec: seconds.value().to(vm)?, tv_nsec: fraction.round(Rounding::Floor).value().to(vm)? })
}

/// A Time, or a number of seconds since 1970.
pub fn to_timespec(vm: &mut Vm, value: Value) -> Result<libc::timespec> {
    timespec_of(vm, value, "time")
}

/// A number of seconds to wait.
pub fn to_interval(vm: &mut Vm, value: Value) -> Result<Duration> {
    if value.is::<RTime>() {
        raise!(TypeError, "can't convert {} into time interval", value.class());
    }
    match timespec_of(vm, value, "time interval")? {
        span if span.tv_sec < 0 || value.as_float().is_some_and(|seconds| seconds < 0.0) => {
            raise!(ArgumentError, "time interval must not be negative")
        }
        span => Ok(Duration::new(span.tv_sec as u64, span.tv_nsec as u32)),
    }
}

#[method(Time, "to_i", "tv_sec")]
fn to_i(time: RTime) -> Result<Int> {
    moment(time).map(Moment::seconds)
}

#[method(Time)]
fn to_f(time: RTime) -> Result<f64> {
    Ok(moment(time)?.nanos.to_f64_in(NANOS))
}

#[method(Time)]
fn to_r(time: RTime) -> Result<RRational> {
    Ok(rational::from_parts(moment(time)?.nanos.over(NANOS).0))
}

#[method(Time, "nsec", "tv_nsec")]
fn nsec(time: RTime) -> Result<Int> {
    Ok(moment(time)?.fraction().split(1).0)
}

#[method(Time, "usec", "tv_usec")]
fn usec(time: RTime) -> Result<Int> {
    Ok(moment(time)?.fraction().split(1000).0)
}

#[method(Time)]
fn subsec(time: RTime) -> Result<Exact> {
    Ok(moment(time)?.fraction().over(NANOS))
}

macro_rules! fields {
    ($($name:ident $(, $alias:literal)* => |$civil:ident| $field:expr;)*) => {$(
        #[method(Time $(, $alias)*)]
        fn $name(vm: &mut Vm, time: RTime) -> Result<Value> {
            let $civil = match time.payload().0.get().and_then(|moment| moment.small_wall_seconds()) {
                Some(seconds) => Civil::from_small_seconds(seconds),
                None => time.value().to::<Moment>(vm)?.civil(),
            };
            Ok(Value::from($field))
        }
    )*};
}

fields! {
    year => |civil| civil.year;
    month, "month", "mon" => |civil| civil.month;
    day, "day", "mday" => |civil| civil.day;
    hour => |civil| civil.hour;
    min => |civil| civil.minute;
    sec => |civil| civil.second;
    yday => |civil| civil.day_of_year();
}

#[method(Time)]
#[inline]
fn wday(vm: &mut Vm, time: RTime) -> Result<i32> {
    match time.payload().0.get().and_then(|moment| moment.small_wall_seconds()) {
        Some(seconds) => Ok(calendar::weekday_of(seconds.div_euclid(calendar::DAY.into()))),
        None => Ok(time.value().to::<Moment>(vm)?.civil().weekday()),
    }
}

macro_rules! weekdays {
    ($($name:ident $ruby:literal $number:literal;)*) => {$(
        #[method(Time, $ruby)]
        fn $name(vm: &mut Vm, time: RTime) -> Result<bool> {
            Ok(wday(vm, time)? == $number)
        }
    )*};
}

weekdays! {
    is_sunday "sunday?" 0;
    is_monday "monday?" 1;
    is_tuesday "tuesday?" 2;
    is_wednesday "wednesday?" 3;
    is_thursday "thursday?" 4;
    is_friday "friday?" 5;
    is_saturday "saturday?" 6;
}

#[method(Time, "dst?", "isdst")]
fn is_dst(moment: Moment) -> bool {
    moment.reading().is_dst
}

#[method(Time, "utc?", "gmt?")]
fn is_utc(time: RTime) -> Result<bool> {
    Ok(moment(time)?.zone == Zone::Utc)
}

#[method(Time, "utc_offset", "gmt_offset", "gmtoff")]
pub fn utc_offset(moment: Moment) -> Exact {
    moment.reading().offset
}

#[method(Time, "zone")]
fn zone_of(moment: Moment) -> Value {
    match moment.zone {
        Zone::Utc => RString::ascii("UTC").value(),
        Zone::Object(object) => object,
        Zone::Fixed(_) | Zone::System => moment.reading().name.cast().map(RString::dup).into(),
    }
}

#[method(Time)]
fn to_a(moment: Moment) -> RArray {
    let civil = moment.civil();
    let Civil { year, month, day, hour, minute, second } = civil;
    RArray::from_slice(&[
        second.into(),
        minute.into(),
        hour.into(),
        day.into(),
        month.into(),
        year.into(),
        civil.weekday().into(),
        civil.day_of_year().into(),
        is_dst(moment).into(),
        zone_of(moment),
    ])
}

#[method(Time)]
fn deconstruct_keys(moment: Moment, keys: Value) -> Result<RHash> {
    type Reader = fn(Moment, Civil) -> Value;
    let fields: [(Value, Reader); 11] = [
        (sym!("year"), |_, civil| civil.year.into()),
        (sym!("month"), |_, civil| civil.month.into()),
        (sym!("day"), |_, civil| civil.day.into()),
        (sym!("yday"), |_, civil| civil.day_of_year().into()),
        (sym!("wday"), |_, civil| civil.weekday().into()),
        (sym!("hour"), |_, civil| civil.hour.into()),
        (sym!("min"), |_, civil| civil.minute.into()),
        (sym!("sec"), |_, civil| civil.second.into()),
        (sym!("subsec"), |moment, _| moment.fraction().over(NANOS).into()),
        (sym!("dst"), |moment, _| is_dst(moment).into()),
        (sym!("zone"), |moment, _| zone_of(moment)),
    ];
    let wanted = match keys.cast::<RArray>() {
        Some(keys) => keys,
        None if keys.is_nil() => fields.iter().map(|(key, _)| *key).collect(),
        None => raise!(TypeError, "wrong argument type {} (expected Array or nil)", keys.class()),
    };
    let (found, civil) = (RHash::new(), moment.civil());
    for (key, field) in wanted.iter().filter_map(|key| fields.iter().find(|(known, _)| *known == key)) {
        found.insert_immediate(*key, field(moment, civil))?;
    }
    Ok(found)
}

/// Another instant, in the zone of this Time.
fn moved(vm: &mut Vm, time: RTime, to: impl FnOnce(Exact) -> Exact) -> Result<RTime> {
    let held = moment(time)?;
    let moved = match held.zone {
        // One that Marshal loaded keeps the name of its zone.
        Zone::Fixed(_) => Moment { nanos: to(held.nanos), ..held },
        zone => Moment::in_zone(vm, to(held.nanos), zone)?,
    };
    Ok(moved.wrap(classes::Time.get()))
}

#[method(Time, "+")]
pub fn add(vm: &mut Vm, time: RTime, seconds: Value) -> Result<RTime> {
    if seconds.is::<RTime>() {
        raise!(TypeError, "time + time?");
    }
    let distance = seconds.to::<Exact>(vm)?.times(NANOS);
    moved(vm, time, |nanos| nanos + distance)
}

#[method(Time, "-")]
fn sub(vm: &mut Vm, time: RTime, other: Value) -> Result<Value> {
    if let Some(other) = other.cast() {
        return Ok((moment(time)?.nanos - moment(other)?.nanos).to_f64_in(NANOS).into());
    }
    let distance = other.to::<Exact>(vm)?.times(NANOS);
    moved(vm, time, |nanos| nanos - distance).map(RTime::value)
}

fn round_to(vm: &mut Vm, time: RTime, places: Option<Nilable<Int>>, mode: Rounding) -> Result<RTime> {
    let places = places.and_then(|it| it.0).unwrap_or(Int::ZERO);
    if places.is_negative() {
        raise!(ArgumentError, "negative ndigits given");
    }
    let (scale, fraction) = (Int::power_of_ten(places)?, moment(time)?.fraction());
    let rounded = Exact::whole(fraction.times(scale).over(NANOS).round(mode)).times(NANOS).over(scale);
    moved(vm, time, |nanos| nanos - fraction + rounded)
}

#[method(Time)]
fn round(vm: &mut Vm, time: RTime, places: Option<Nilable<Int>>) -> Result<RTime> {
    round_to(vm, time, places, Rounding::HalfUp)
}

#[method(Time)]
fn floor(vm: &mut Vm, time: RTime, places: Option<Nilable<Int>>) -> Result<RTime> {
    round_to(vm, time, places, Rounding::Floor)
}

#[method(Time)]
fn ceil(vm: &mut Vm, time: RTime, places: Option<Nilable<Int>>) -> Result<RTime> {
    round_to(vm, time, places, Rounding::Ceil)
}

#[method(Time, "<=>")]
fn compare(vm: &mut Vm, time: RTime, other: Value) -> Result<Value> {
    if let Some(other) = other.cast() {
        return Ok(moment(time)?.nanos.cmp(&moment(other)?.nanos).into());
    }
    let time = time.value();
    let reversed = vm.guard_recursion(id!("<=>"), time, other, |vm| vm.try_call(other, id!("<=>"), &[time]))?;
    match reversed.flatten().and_then(Value::non_nil) {
        Some(order) => Ok(crate::comparable::ordering(vm, order, time, other)?.reverse().into()),
        None => Ok(Value::NIL),
    }
}

#[method(Time, "eql?")]
fn is_eql(time: RTime, other: Value) -> Result<bool> {
    Ok(other.cast().map(moment).transpose()?.map(|other| other.nanos) == Some(moment(time)?.nanos))
}

#[method(Time)]
fn hash(vm: &mut Vm, time: RTime) -> Result<Value> {
    let Exact((numerator, denominator)) = moment(time)?.nanos;
    numeric::hash_pair(vm, numerator.value(), denominator.value())
}

fn change_zone(vm: &mut Vm, time: RTime, zone: Zone) -> Result<RTime> {
    time.value().check_frozen(vm)?;
    let changed = Moment::in_zone(vm, moment(time)?.nanos, zone)?.settled();
    time.payload().0.set(Some(changed));
    Ok(time)
}

#[method(Time, "utc", "gmtime")]
fn utc(vm: &mut Vm, time: RTime) -> Result<RTime> {
    if is_utc(time)? { Ok(time) } else { change_zone(vm, time, Zone::Utc) }
}

#[method(Time)]
fn localtime(vm: &mut Vm, time: RTime, zone: Option<Value>) -> Result<RTime> {
    match (Zone::from_argument(vm, time.value().class(), zone.into())?, moment(time)?.zone) {
        (Zone::System, Zone::System | Zone::Object(_)) => time.value().to::<Moment>(vm).map(|_| time),
        (zone, _) => change_zone(vm, time, zone),
    }
}

#[method(Time, "getutc", "getgm")]
fn getutc(time: RTime) -> Result<RTime> {
    let class = if time.value().is_a(classes::Time.get()) { time.value().class() } else { classes::Time.get() };
    Ok(Moment::new(moment(time)?.nanos, Zone::Utc).wrap(class))
}

#[method(Time)]
fn getlocal(vm: &mut Vm, time: RTime, zone: Option<Value>) -> Result<RTime> {
    localtime(vm, getutc(time)?, zone)
}

#[method(Time, private)]
fn initialize_copy(vm: &mut Vm, time: RTime, original: RTime) -> Result<RTime> {
    time.value().check_frozen(vm)?;
    time.payload().0.set(Some(moment(original)?));
    Ok(time)
}
