//! Writing a time in a layout.

use pipesmith_core::{Arena, ArenaVec, Timestamp};

use super::{Layout, Pad, Token};
use crate::civil::{Civil, write_padded};

impl Layout {
    pub(crate) fn format<'a>(&self, time: &Timestamp, arena: &'a Arena) -> &'a [u8] {
        let civil = Civil::of(time);
        let mut text = arena.vec(self.source.len() + 8);
        let out = &mut text;
        for &token in &self.tokens {
            match token {
                Token::Literal(byte) => out.push(byte),
                Token::Year => number(out, civil.year, 4, Pad::Zeros),
                Token::ShortYear => number(out, civil.year.max(0) % 100, 2, Pad::Zeros),
                Token::MonthName { abbreviated } => name(out, civil.month_name(), abbreviated),
                Token::WeekdayName { abbreviated } => name(out, civil.weekday_name(), abbreviated),
                Token::Month(pad) => number(out, civil.month, 2, pad),
                Token::Day(pad) => number(out, civil.day, 2, pad),
                Token::DayOfYear(pad) => number(out, civil.day_of_year(), 3, pad),
                Token::Hour => number(out, civil.hour, 2, Pad::Zeros),
                Token::Hour12(pad) => number(out, civil.hour12(), 2, pad),
                Token::Minute(pad) => number(out, civil.minute, 2, pad),
                Token::Second(pad) => number(out, civil.second, 2, pad),
                Token::Fraction { separator, digits, trimmed } => {
                    fraction(out, time.nanos, separator, digits, trimmed)
                }
                Token::Meridiem(words) => name(out, words[usize::from(civil.hour >= 12)], false),
                Token::Abbreviation if time.abbreviation.is_empty() => offset(out, time.offset, 2, false),
                Token::Abbreviation => name(out, time.abbreviation, false),
                Token::Offset { z_for_utc: true, .. } if time.offset == 0 => out.push(b'Z'),
                Token::Offset { fields, colons, .. } => offset(out, time.offset, fields, colons),
            }
        }
        text.into_bump_slice()
    }
}

fn number(out: &mut ArenaVec<u8>, number: i64, width: usize, pad: Pad) {
    match pad {
        Pad::None => write_padded(out, number, 0, b'0'),
        Pad::Zeros => write_padded(out, number, width, b'0'),
        Pad::Spaces => write_padded(out, number, width, b' '),
    }
}

fn name(out: &mut ArenaVec<u8>, name: &str, abbreviated: bool) {
    out.extend_from_slice_copy(if abbreviated { &name.as_bytes()[..3] } else { name.as_bytes() });
}

fn fraction(out: &mut ArenaVec<u8>, nanos: u32, separator: u8, digits: usize, trimmed: bool) {
    let start = out.len();
    out.push(separator);
    write_padded(out, nanos.into(), 9, b'0');
    out.truncate(start + 1 + digits);
    if trimmed {
        let significant = out[start + 1..].iter().rposition(|&digit| digit != b'0');
        out.truncate(significant.map_or(start, |last| start + 2 + last));
    }
}

fn offset(out: &mut ArenaVec<u8>, offset: i32, fields: usize, colons: bool) {
    out.push(if offset < 0 { b'-' } else { b'+' });
    let seconds = i64::from(offset).abs();
    for (index, field) in
        [seconds / 3600, seconds / 60 % 60, seconds % 60].into_iter().take(fields).enumerate()
    {
        if colons && index > 0 {
            out.push(b':');
        }
        write_padded(out, field, 2, b'0');
    }
}
