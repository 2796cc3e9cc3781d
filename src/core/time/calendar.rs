//! The proleptic Gregorian calendar, for any year. It knows nothing of zones.

use crate::integer::Int;

pub const DAY: i32 = 86_400;
/// Dates and weekdays repeat after 400 years.
const CYCLE_DAYS: i64 = 146_097;
pub const CYCLE_SECONDS: i64 = CYCLE_DAYS * DAY as i64;
/// From 1 March of the year 0 to 1 January 1970.
const EPOCH_DAY: i64 = 719_468;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// What a calendar and a clock show.
#[derive(Clone, Copy)]
pub struct Civil {
    pub year: Int,
    pub month: i32,
    pub day: i32,
    pub hour: i32,
    pub minute: i32,
    pub second: i32,
}

fn small(integer: Int) -> i64 {
    integer.fixnum().unwrap_or_default()
}

/// Counts years from March, which puts each leap day at the end of one.
fn days_since_epoch(year: i64, month: i32, day: i32) -> i64 {
    let (year, month) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + i64::from((153 * month + 2) / 5 + day - 1) - EPOCH_DAY
}

impl Civil {
    pub fn from_seconds(seconds: Int) -> Self {
        let (cycles, rest) = (seconds + Int::from(EPOCH_DAY * i64::from(DAY))).div_mod_floor(CYCLE_SECONDS.into());
        let (days, clock) = ((small(rest) / i64::from(DAY)) as i32, (small(rest) % i64::from(DAY)) as i32);
        let years = (days - days / 1460 + days / 36_524 - days / 146_096) / 365;
        let since_march = days - (365 * years + years / 4 - years / 100);
        let months = (5 * since_march + 2) / 153;
        Self {
            year: cycles * Int::small(400) + Int::small(years + months / 10),
            month: (months + 2) % 12 + 1,
            day: since_march - (153 * months + 2) / 5 + 1,
            hour: clock / 3600,
            minute: clock / 60 % 60,
            second: clock % 60,
        }
    }

    fn year_in_cycle(self) -> i64 {
        small(self.year.mod_floor(Int::small(400)))
    }

    fn day_in_cycle(self) -> i64 {
        days_since_epoch(self.year_in_cycle(), self.month, self.day)
    }

    /// Seconds since 1970. A day, hour, minute or second past its range carries over.
    pub fn to_seconds(self) -> Int {
        let clock = i64::from(self.hour * 3600 + self.minute * 60 + self.second);
        self.year.div_floor(Int::small(400)) * CYCLE_SECONDS.into()
            + (self.day_in_cycle() * i64::from(DAY) + clock).into()
    }

    /// Sunday is 0.
    pub fn weekday(self) -> i32 {
        (self.day_in_cycle() + 4).rem_euclid(7) as i32
    }

    /// 1 January is 1.
    pub fn day_of_year(self) -> i32 {
        (self.day_in_cycle() - days_since_epoch(self.year_in_cycle(), 1, 0)) as i32
    }

    /// The year and week of ISO 8601, which are those of the week's Thursday.
    pub fn iso_week(self) -> (Int, i32) {
        let thursday = Self::from_seconds(Self { day: self.day + 3 - (self.weekday() + 6) % 7, ..self }.to_seconds());
        (thursday.year, (thursday.day_of_year() + 6) / 7)
    }
}
