//! Reading a time in a layout.

use std::ops::RangeInclusive;

use pipesmith_core::{Result, Timestamp, bail};

use super::{Layout, Pad, Token};
use crate::civil::{Civil, MONTHS, WEEKDAYS, full_year};
use crate::cursor::{Abbreviation, Cursor, unreadable};
use crate::zone;

/// What the text has stated so far.
#[derive(Default)]
struct Fields<'t> {
    civil: Civil,
    month: Option<i64>,
    day: Option<i64>,
    day_of_year: Option<i64>,
    afternoon: Option<bool>,
    nanos: u32,
    utc: bool,
    offset: Option<i64>,
    abbreviation: Option<Abbreviation<'t>>,
}

impl Layout {
    pub(crate) fn parse<'t>(&self, text: &'t [u8]) -> Result<Timestamp<'t>> {
        self.read(text).map_err(|cause| unreadable(text, &self.source, cause))
    }

    fn read<'t>(&self, text: &'t [u8]) -> Result<Timestamp<'t>> {
        let (mut cursor, mut fields) = (Cursor { rest: text }, Fields::default());
        for (index, &token) in self.tokens.iter().enumerate() {
            let later = &self.tokens[index + 1..];
            cursor.attempt(|cursor| fields.take(token, later, cursor)).ok_or_else(|| cursor.mismatch())?;
        }
        if cursor.rest.is_empty() { fields.finish() } else { Err(cursor.mismatch()) }
    }
}

impl<'t> Fields<'t> {
    fn take(&mut self, token: Token, later: &[Token], cursor: &mut Cursor<'t>) -> Option<()> {
        match token {
            // A run of spaces stands for any run of spaces, or for the end of the text.
            Token::Literal(b' ') if later.first() == Some(&token) => {}
            Token::Literal(b' ') => {
                let spaces = cursor.take_while(usize::MAX, |&byte| byte == b' ');
                return (!spaces.is_empty() || cursor.rest.is_empty()).then_some(());
            }
            Token::Literal(byte) => cursor.expect(byte)?,
            Token::Year => self.civil.year = cursor.number(4..=4, 0..=9999)?,
            Token::ShortYear => self.civil.year = full_year(cursor.number(2..=2, 0..=99)?),
            Token::MonthName { abbreviated } => self.month = Some(cursor.name(&MONTHS, abbreviated)? + 1),
            Token::WeekdayName { abbreviated } => _ = cursor.name(&WEEKDAYS, abbreviated)?,
            Token::Month(pad) => self.month = Some(number(cursor, 2, pad, 1..=12)?),
            Token::Day(pad) => self.day = Some(number(cursor, 2, pad, 1..=31)?),
            Token::DayOfYear(pad) => self.day_of_year = Some(number(cursor, 3, pad, 1..=366)?),
            Token::Hour => self.civil.hour = number(cursor, 2, Pad::None, 0..=23)?,
            Token::Hour12(pad) => self.civil.hour = number(cursor, 2, pad, 0..=12)?,
            Token::Minute(pad) => self.civil.minute = number(cursor, 2, pad, 0..=59)?,
            Token::Second(pad) => {
                self.civil.second = number(cursor, 2, pad, 0..=59)?;
                let next = later.iter().find(|token| !matches!(token, Token::Literal(_)));
                if !matches!(next, Some(Token::Fraction { .. })) {
                    self.take_any_fraction(cursor);
                }
            }
            Token::Fraction { trimmed: true, .. } => self.take_any_fraction(cursor),
            Token::Fraction { digits, .. } => self.nanos = fraction(cursor, digits..=digits)?,
            Token::Meridiem(words) => {
                self.afternoon = Some(words.iter().position(|word| cursor.eat(word.as_bytes()))? == 1);
            }
            Token::Abbreviation if cursor.eat(b"UTC") => self.utc = true,
            Token::Abbreviation => self.abbreviation = Some(cursor.abbreviation()?),
            Token::Offset { z_for_utc: true, .. } if cursor.eat(b"Z") => self.utc = true,
            Token::Offset { fields, colons, .. } => self.offset = Some(offset(cursor, fields, colons)?),
        }
        Some(())
    }

    fn take_any_fraction(&mut self, cursor: &mut Cursor) {
        self.nanos = cursor.attempt(|cursor| fraction(cursor, 1..=usize::MAX)).unwrap_or(self.nanos);
    }

    fn finish(self) -> Result<Timestamp<'t>> {
        let mut civil = Civil { month: self.month.unwrap_or(1), day: self.day.unwrap_or(1), ..self.civil };
        match self.afternoon {
            Some(true) if civil.hour < 12 => civil.hour += 12,
            Some(false) if civil.hour == 12 => civil.hour = 0,
            _ => {}
        }
        if let Some(day) = self.day_of_year {
            civil.set_day_of_year(day)?;
            if self.month.is_some_and(|month| month != civil.month)
                || self.day.is_some_and(|day| day != civil.day)
            {
                bail!("the day of the year is not that date");
            }
        }
        civil.check_date()?;
        let wall = civil.wall_seconds();
        Ok(match (self.utc, self.offset, self.abbreviation) {
            (true, ..) | (_, None, None) => Timestamp::utc(wall, self.nanos),
            (_, Some(offset), stated) => {
                zone::adopt_local(zone::fixed(wall, self.nanos, offset, stated.unwrap_or_default().name))
            }
            (_, None, Some(stated)) => zone::abbreviated(wall, self.nanos, stated),
        })
    }
}

fn number(cursor: &mut Cursor, width: usize, pad: Pad, range: RangeInclusive<i64>) -> Option<i64> {
    if pad == Pad::Spaces {
        cursor.take_while(width - 1, |&byte| byte == b' ');
    }
    cursor.number(if pad == Pad::Zeros { width } else { 1 }..=width, range)
}

fn fraction(cursor: &mut Cursor, digits: RangeInclusive<usize>) -> Option<u32> {
    cursor.expect(b'.').or_else(|| cursor.expect(b','))?;
    cursor.fraction(digits)
}

fn offset(cursor: &mut Cursor, fields: usize, colons: bool) -> Option<i64> {
    let sign = cursor.sign()?;
    let mut seconds = cursor.number(2..=2, 0..=24)? * 3600;
    for unit in [60, 1].into_iter().take(fields - 1) {
        if colons {
            cursor.expect(b':')?;
        }
        seconds += cursor.number(2..=2, 0..=60)? * unit;
    }
    Some(sign * seconds)
}
