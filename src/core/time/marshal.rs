//! Marshal's form of a Time: two words of fields in UTC, with the rest in the String's instance variables.

use balas_vm::ivar;
use balas_vm::prelude::*;
use dashu_int::UBig;

use super::calendar::Civil;
use super::zone::{Reading, Zone, check_offset};
use super::{Exact, Moment, NANOS, RTime};
use crate::integer::Int;
use crate::rational;

/// The years that the fields can hold. The distance to any other follows them.
const FIRST_YEAR: Int = Int::small(1900);
const LAST_YEAR: Int = Int::small(1900 + 0xffff);

/// Marshal's encoding of a positive length.
fn encode_length(length: usize) -> Vec<u8> {
    let bytes = UBig::from(length).to_le_bytes();
    if length < 123 { vec![length as u8 + 5] } else { [&[bytes.len() as u8], &*bytes].concat() }
}

/// The number that follows such a length, if it is all there.
fn decode_excess(bytes: &[u8]) -> Result<Option<Int>> {
    let (length, digits) = crate::marshal::source::split_long(bytes)?;
    let digits = usize::try_from(length).ok().and_then(|length| digits.get(..length));
    Ok(digits.map(|digits| UBig::from_le_bytes(digits).into()))
}

#[method(Time, private)]
fn _dump(vm: &mut Vm, time: Value, _: Option<Value>) -> Result<RString> {
    let moment: Moment = time.to(vm)?;
    let civil = Civil::from_seconds(moment.seconds());
    let small = |integer: Int| integer.fixnum().unwrap_or_default() as i32;
    let (year, (micros, nanos)) = (civil.year.clamp(FIRST_YEAR, LAST_YEAR), moment.fraction().split(1000));
    let marks = 1 << 31 | i32::from(moment.zone == Zone::Utc) << 30;
    let date = marks | small(year - FIRST_YEAR) << 14 | (civil.month - 1) << 10 | civil.day << 5 | civil.hour;
    let mut bytes = [date, civil.minute << 26 | civil.second << 20 | small(micros)].map(i32::to_le_bytes).concat();
    if year != civil.year {
        let excess = (civil.year - year).magnitude().to_le_bytes();
        bytes.extend(encode_length(excess.len()).iter().chain(&excess));
    }
    let dump = RString::binary(bytes);
    ivar::copy_all(time, dump.value());
    let set = |name, value: Value| ivar::store(dump.value(), name, value);
    if nanos != Exact::ZERO {
        set(id!("nano_num"), nanos.0.0.value());
        set(id!("nano_den"), nanos.0.1.value());
    }
    // Ruby 1.9.1 reads the nanoseconds from here, a decimal digit to a nibble.
    if let whole @ 1.. = small(nanos.split(1).0) {
        let packed = [((whole / 100) << 4 | (whole / 10 % 10)) as u8, ((whole % 10) << 4) as u8];
        set(id!("submicro"), RString::binary(&packed[..if packed[1] == 0 { 1 } else { 2 }]).value());
    }
    if moment.zone != Zone::Utc {
        set(id!("offset"), moment.reading().offset.into());
    }
    let name = match moment.zone {
        Zone::Object(object) => vm.call(object, id!("name"), &[])?,
        _ => super::zone_of(moment),
    };
    set(id!("zone"), name);
    Ok(dump)
}

/// The nanoseconds beyond the last whole microsecond.
fn finer_part(vm: &mut Vm, dump: RString) -> Result<Exact> {
    if let Some(numerator) = dump.ivar(id!("nano_num")).non_nil() {
        let (denominator, numerator): (Exact, Exact) = (dump.ivar(id!("nano_den")).to(vm)?, numerator.to(vm)?);
        return Ok(Exact(rational::product(numerator.0, rational::reciprocal(denominator.0)?)));
    }
    let packed = dump.ivar(id!("submicro")).non_nil().map_or(Ok(&[][..]), |text| text.to(vm).map(RString::bytes))?;
    let [first, second] = [0, 1].map(|at| packed.get(at).map_or(0, |byte| i32::from(*byte)));
    let digits = [first >> 4, first & 15, second >> 4];
    Ok(Exact::whole(if digits.iter().all(|digit| *digit < 10) {
        digits[0] * 100 + digits[1] * 10 + digits[2]
    } else {
        0
    }))
}

/// Damaged details of the zone do not make the instant unreadable.
fn in_stored_zone(vm: &mut Vm, class: RClass, nanos: Exact, dump: RString) -> Result<Moment> {
    let Ok(offset) = dump.ivar(id!("offset")).to(vm).and_then(check_offset) else {
        return Ok(Moment::new(nanos, Zone::System));
    };
    let name = dump.ivar(id!("zone")).cast::<RString>().filter(|name| !name.bytes().contains(&0));
    let found = name.and_then(|name| vm.try_call(class.value(), id!("find_timezone"), &[name.value()]).ok()?);
    match found.and_then(Value::non_nil).filter(|zone| !zone.is::<RString>()) {
        Some(object) => Moment::in_zone(vm, nanos, Zone::Object(object)),
        None => Ok(Moment {
            nanos,
            zone: Zone::Fixed(offset),
            reading: Some(Reading { name: name.into(), ..Reading::plain(offset) }),
        }),
    }
}

#[method(Time, singleton, private)]
fn _load(vm: &mut Vm, class: RClass, dump: RString) -> Result<RTime> {
    let malformed = || err!(TypeError, "marshaled time format differ");
    let (words, excess) = dump.bytes().split_first_chunk().ok_or_else(malformed)?;
    let (date, clock) = (i64::from_le_bytes(*words) as i32, (i64::from_le_bytes(*words) >> 32) as i32);
    if date >= 0 {
        // The oldest form is just seconds and microseconds.
        return Ok(
            Moment::new(Exact::whole(date).times(NANOS) + Exact::whole(clock).times(1000), Zone::System).wrap(class)
        );
    }
    // Some versions stored a year that the field could not hold in a variable.
    let stored_year = dump.ivar(id!("year")).non_nil();
    let mut year = stored_year.map_or(Ok(FIRST_YEAR + Int::small(date >> 14 & 0xffff)), |year| year.to(vm))?;
    if !excess.is_empty() {
        let excess = decode_excess(excess)?.ok_or_else(malformed)?;
        year = if year == FIRST_YEAR { year - excess } else { year + excess };
    }
    let (months, day, hour) = (date >> 10 & 15, date >> 5 & 31, date & 31);
    let (year, month) = (year + Int::small(months / 12), months % 12 + 1);
    let seconds = Civil { year, month, day, hour, minute: clock >> 26 & 63, second: clock >> 20 & 63 }.to_seconds();
    let nanos = Exact::whole(seconds).times(NANOS) + Exact::whole((clock & 0xf_ffff) * 1000) + finer_part(vm, dump)?;
    let moment =
        if date & 1 << 30 != 0 { Moment::new(nanos, Zone::Utc) } else { in_stored_zone(vm, class, nanos, dump)? };
    let time = moment.wrap(class);
    for name in ivar::names(dump.value()).into_iter().filter(|name| name.bytes().starts_with(b"@")) {
        ivar::store(time.value(), name, dump.ivar(name));
    }
    Ok(time)
}
