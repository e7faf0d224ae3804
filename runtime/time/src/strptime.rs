//! Reading a time by `%` codes.

use pipesmith_core::{Result, Timestamp, bail};
use pipesmith_dialects::strftime::{Field, Item, parsing_items};

use crate::civil::{Civil, DAY, MONTHS, WEEKDAYS, full_year};
use crate::cursor::{Abbreviation, Cursor, unreadable};
use crate::zone;

const SUNDAY: i64 = 0;
const MONDAY: i64 = 1;

pub struct Strptime {
    source: Vec<u8>,
    items: Vec<Item>,
}

/// What the text has stated so far. A `civil.day` of 0 is not yet known.
#[derive(Default)]
struct Fields<'t> {
    civil: Civil,
    century: Option<i64>,
    iso_year: bool,
    /// The code that gave the week, and its number.
    week: Option<(u8, i64)>,
    weekday: Option<i64>,
    day_of_year: Option<i64>,
    afternoon: bool,
    nanos: u32,
    offset: Option<i64>,
    abbreviation: Option<Abbreviation<'t>>,
}

impl Strptime {
    pub fn prepare(format: &[u8]) -> Result<Self> {
        Ok(Self { source: format.to_vec(), items: parsing_items(format)? })
    }

    pub(crate) fn parse<'t>(&self, text: &'t [u8]) -> Result<Timestamp<'t>> {
        self.read(text).map_err(|cause| unreadable(text, &self.source, cause))
    }

    fn read<'t>(&self, text: &'t [u8]) -> Result<Timestamp<'t>> {
        let mut cursor = Cursor { rest: text };
        let mut fields =
            Fields { civil: Civil { year: 1900, month: 1, ..Civil::default() }, ..Fields::default() };
        for item in &self.items {
            let taken = cursor.attempt(|cursor| match *item {
                Item::Literal(byte) => cursor.expect(byte),
                Item::Field(field) => fields.take(field, cursor),
                Item::Unknown(_) => None,
            });
            taken.ok_or_else(|| cursor.mismatch())?;
        }
        if cursor.rest.is_empty() { fields.finish() } else { Err(cursor.mismatch()) }
    }
}

impl<'t> Fields<'t> {
    fn take(&mut self, Field { code, colons, .. }: Field, cursor: &mut Cursor<'t>) -> Option<()> {
        if b"ekl".contains(&code) {
            cursor.eat(b" ");
        }
        self.iso_year |= b"Gg".contains(&code);
        match code {
            b'Y' | b'G' => self.civil.year = cursor.number(1..=4, 0..=9999)?,
            b'y' => self.civil.year = full_year(cursor.number(1..=2, 0..=99)?),
            b'g' => self.civil.year = 2000 + cursor.number(1..=2, 0..=99)?,
            b'C' => self.century = Some(cursor.number(1..=2, 0..=99)?),
            b'm' => self.civil.month = cursor.number(1..=2, 1..=12)?,
            b'B' | b'b' | b'h' => self.civil.month = cursor.name(&MONTHS, code != b'B')? + 1,
            b'A' | b'a' => self.weekday = Some(cursor.name(&WEEKDAYS, code == b'a')?),
            b'w' => self.weekday = Some(cursor.number(1..=1, 0..=6)?),
            b'u' => self.weekday = Some(cursor.number(1..=1, 1..=7)? % 7),
            b'V' => self.week = Some((code, cursor.number(1..=2, 1..=53)?)),
            b'U' | b'W' => self.week = Some((code, cursor.number(1..=2, 0..=53)?)),
            b'd' | b'e' => self.civil.day = cursor.number(1..=2, 1..=31)?,
            b'j' => self.day_of_year = Some(cursor.number(1..=3, 1..=366)?),
            b'H' | b'k' => self.civil.hour = cursor.number(1..=2, 0..=23)?,
            b'I' | b'l' => self.civil.hour = cursor.number(1..=2, 1..=12)? % 12,
            b'p' | b'P' => self.afternoon = cursor.name(&["AM", "PM"], false)? == 1,
            b'M' => self.civil.minute = cursor.number(1..=2, 0..=59)?,
            b'S' => self.civil.second = cursor.number(1..=2, 0..=60)?,
            b's' => self.civil = Civil::of(&Timestamp::utc(cursor.number(1..=10, 0..=i64::MAX)?, 0)),
            b'f' => self.nanos = cursor.fraction(1..=6)?,
            b'Z' => {
                let mut word = Cursor { rest: cursor.take_while(usize::MAX, u8::is_ascii_uppercase) };
                self.abbreviation = Some(word.abbreviation().filter(|_| word.rest.is_empty())?);
            }
            b'z' if cursor.eat(b"Z") => (self.offset, self.abbreviation) = (None, None),
            b'z' => self.offset = Some(offset(cursor, colons)?),
            b't' | b'n' => {
                _ = cursor.take_while(usize::MAX, |byte| b" \t\n\x0b\x0c\r".contains(byte)).first()?
            }
            _ => cursor.expect(b'%')?,
        }
        Some(())
    }

    fn finish(self) -> Result<Timestamp<'t>> {
        let mut civil = self.civil;
        civil.hour += if self.afternoon { 12 } else { 0 };
        civil.year = self.century.map_or(civil.year, |century| century * 100 + civil.year % 100);
        let wall = match (civil.day, self.day_of_year, self.week) {
            (0, Some(_), _) if self.iso_year => bail!("%j needs the year from %Y, not %G"),
            (0, Some(day), _) => civil.set_day_of_year(day).map(|()| civil.wall_seconds())?,
            (0, None, Some((code, _))) if self.iso_year != (code == b'V') => {
                bail!("%V needs the year from %G, and %U or %W the year from %Y")
            }
            (0, None, Some((code, week))) => in_week(civil, code, week, self.weekday),
            _ => {
                civil.day = civil.day.max(1);
                civil.check_date().map(|()| civil.wall_seconds())?
            }
        };
        Ok(match (self.offset, self.abbreviation) {
            (Some(offset), stated) => zone::fixed(wall, self.nanos, offset, stated.unwrap_or_default().name),
            (None, Some(stated)) => zone::abbreviated(wall, self.nanos, stated),
            (None, None) => Timestamp::utc(wall, self.nanos),
        })
    }
}

/// The wall-clock seconds of a day given by its week.
fn in_week(civil: Civil, code: u8, week: i64, weekday: Option<i64>) -> i64 {
    let first_weekday = if code == b'U' { SUNDAY } else { MONDAY };
    let days_into_week = |weekday: i64| (weekday - first_weekday).rem_euclid(7);
    // An ISO year's first week holds 4 January; the other kinds hold 7 January.
    let anchor = Civil { month: 1, day: if code == b'V' { 4 } else { 7 }, ..civil };
    let days = (week - 1) * 7 + weekday.map_or(0, days_into_week) - days_into_week(anchor.weekday());
    anchor.wall_seconds() + days * DAY
}

/// `%z` takes `+01`, `+0100` or `+01:00`; `%:z` only the last; `%::z` needs seconds too.
fn offset(cursor: &mut Cursor, colons: usize) -> Option<i64> {
    let sixtieths = |cursor: &mut Cursor, colon: bool| {
        cursor.attempt(|cursor| (!colon || cursor.eat(b":")).then(|| cursor.number(2..=2, 0..=59))?)
    };
    let (sign, hours) = (cursor.sign()?, cursor.number(2..=2, 0..=23)?);
    let (minutes, seconds) = match (colons, sixtieths(cursor, true)) {
        (0, None) => (sixtieths(cursor, false).unwrap_or(0), 0),
        (1, minutes) => (minutes?, 0),
        (2, minutes) => (minutes?, sixtieths(cursor, true)?),
        (_, minutes) => (minutes?, sixtieths(cursor, true).unwrap_or(0)),
    };
    Some(sign * (hours * 3600 + minutes * 60 + seconds))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str, format: &str) -> Result<String> {
        let mut written = Vec::new();
        Strptime::prepare(format.as_bytes())?.parse(text.as_bytes())?.write_rfc3339(&mut written);
        Ok(String::from_utf8(written).unwrap())
    }

    #[test]
    fn reads_dates_in_each_form() {
        for (text, format, expected) in [
            (" 7-oct-2029 12:10:05.04 am +05:45", "%v %I:%M:%S.%f %p %z", "2029-10-07T00:10:05.04+05:45"),
            ("2026-W53-5", "%G-W%V-%u", "2027-01-01T00:00:00Z"),
            ("2027 01 Sun", "%Y %U %a", "2027-01-03T00:00:00Z"),
            ("2027 01 Sun", "%Y %W %a", "2027-01-10T00:00:00Z"),
            ("28/366", "%y/%j", "2028-12-31T00:00:00Z"),
        ] {
            assert_eq!(parse(text, format).unwrap(), expected);
        }
    }

    #[test]
    fn refuses_days_that_do_not_exist() {
        assert!(parse("2030-02-31", "%F").unwrap_err().to_string().contains("February 2030 has no day 31"));
        assert!(parse("2030 366", "%Y %j").is_err());
    }
}
