//! A date and time as a calendar and a wall clock show them.

use pipesmith_core::timestamp::{date_of, days_of};
use pipesmith_core::{ArenaVec, Result, Timestamp, bail};

pub const DAY: i64 = 86_400;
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
pub const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

#[derive(Clone, Copy, Debug, Default)]
pub struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
}

impl Civil {
    pub fn of(time: &Timestamp) -> Self {
        let wall = time.seconds.saturating_add(time.offset.into());
        let (year, month, day) = date_of(wall.div_euclid(DAY));
        let clock = wall.rem_euclid(DAY);
        Self { year, month, day, hour: clock / 3600, minute: clock / 60 % 60, second: clock % 60 }
    }

    /// Days since 1970. A day past the month's end runs on into the next.
    pub fn days(&self) -> i64 {
        days_of(self.year, self.month, self.day)
    }

    /// The Unix time at which a clock in UTC shows this.
    pub fn wall_seconds(&self) -> i64 {
        self.days() * DAY + self.hour * 3600 + self.minute * 60 + self.second
    }

    pub fn check_date(&self) -> Result<()> {
        if date_of(self.days()) != (self.year, self.month, self.day) {
            bail!("{} {} has no day {}", self.month_name(), self.year, self.day);
        }
        Ok(())
    }

    pub fn set_day_of_year(&mut self, day: i64) -> Result<()> {
        let (year, month, day_of_month) = date_of(days_of(self.year, 1, day));
        if year != self.year {
            bail!("{} has no day {day}", self.year);
        }
        (self.month, self.day) = (month, day_of_month);
        Ok(())
    }

    /// From 0 for Sunday.
    pub fn weekday(&self) -> i64 {
        (self.days() + 4).rem_euclid(7)
    }

    pub fn day_of_year(&self) -> i64 {
        self.days() - days_of(self.year, 1, 0)
    }

    /// The ISO year and week, which are those of this week's Thursday.
    pub fn iso_week(&self) -> (i64, i64) {
        let thursday = self.days() - (self.weekday() + 6) % 7 + 3;
        let (year, ..) = date_of(thursday);
        (year, (thursday - days_of(year, 1, 1)) / 7 + 1)
    }

    pub fn hour12(&self) -> i64 {
        (self.hour + 11) % 12 + 1
    }

    pub fn month_name(&self) -> &'static str {
        MONTHS[self.month as usize - 1]
    }

    pub fn weekday_name(&self) -> &'static str {
        WEEKDAYS[self.weekday() as usize]
    }
}

/// The year that two digits stand for.
pub fn full_year(digits: i64) -> i64 {
    digits + if digits < 69 { 2000 } else { 1900 }
}

/// Writes `number` with at least `width` digits or copies of `padding`.
pub fn write_padded(out: &mut ArenaVec<u8>, number: i64, width: usize, padding: u8) {
    if number < 0 {
        out.push(b'-');
    }
    let mut rest = number.unsigned_abs();
    let digits = rest.max(1).ilog10() as usize + 1;
    out.resize(out.len() + width.max(digits), padding);
    for digit in out.iter_mut().rev().take(digits) {
        *digit = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
}
