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
#[inline(always)]
fn days_since_epoch(year: i64, month: i32, day: i32) -> i64 {
    let (year, month) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + i64::from((153 * month + 2) / 5 + day - 1) - EPOCH_DAY
}

/// Sunday is 0.
#[inline(always)]
pub fn weekday_of(days_since_epoch: i64) -> i32 {
    (days_since_epoch + 4).rem_euclid(7) as i32
}

impl Civil {
    pub fn from_seconds(seconds: Int) -> Self {
        let (cycles, rest) = seconds.div_mod_floor(CYCLE_SECONDS.into());
        let within = Self::from_small_seconds(small(rest));
        Self { year: cycles * Int::small(400) + within.year, ..within }
    }

    /// `seconds` is within a million years of 1970.
    #[inline(always)]
    pub fn from_small_seconds(seconds: i64) -> Self {
        // Counting from a far earlier cycle keeps every number positive, and so every division simple.
        const EARLIER_CYCLES: i64 = 3000;
        let seconds = (seconds + EPOCH_DAY * i64::from(DAY) + EARLIER_CYCLES * CYCLE_SECONDS) as u64;
        let (days, clock) = ((seconds / DAY as u64) as u32, (seconds % DAY as u64) as u32);
        let (cycles, days) = (days / CYCLE_DAYS as u32, days % CYCLE_DAYS as u32);
        let years = (days - days / 1460 + days / 36_524 - days / 146_096) / 365;
        let since_march = days - (365 * years + years / 4 - years / 100);
        let months = (5 * since_march + 2) / 153;
        Self {
            year: Int::small((cycles * 400 + years + months / 10) as i32 - EARLIER_CYCLES as i32 * 400),
            month: ((months + 2) % 12 + 1) as i32,
            day: (since_march - (153 * months + 2) / 5 + 1) as i32,
            hour: (clock / 3600) as i32,
            minute: (clock / 60 % 60) as i32,
            second: (clock % 60) as i32,
        }
    }

    #[inline(always)]
    fn year_in_cycle(self) -> i64 {
        self.year.fixnum().map_or_else(|| small(self.year.mod_floor(Int::small(400))), |year| year.rem_euclid(400))
    }

    #[inline(always)]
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
    #[inline(always)]
    pub fn weekday(self) -> i32 {
        weekday_of(self.day_in_cycle())
    }

    /// 1 January is 1.
    #[inline(always)]
    pub fn day_of_year(self) -> i32 {
        let (year, since_march) = (self.year_in_cycle(), (153 * (self.month - 3) + 2) / 5);
        let is_leap = year % 4 == 0 && !matches!(year, 100 | 200 | 300);
        self.day + if self.month <= 2 { 31 * (self.month - 1) } else { 59 + i32::from(is_leap) + since_march }
    }

    /// The year and week of ISO 8601, which are those of the week's Thursday.
    pub fn iso_week(self) -> (Int, i32) {
        let thursday = Self::from_seconds(Self { day: self.day + 3 - (self.weekday() + 6) % 7, ..self }.to_seconds());
        (thursday.year, (thursday.day_of_year() + 6) / 7)
    }
}
