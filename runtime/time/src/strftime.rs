//! Writing a time by `%` codes.

use pipesmith_core::{Arena, ArenaVec, Result, Timestamp};
use pipesmith_dialects::strftime::{Field, Item, Padding, items};

use crate::civil::{Civil, write_padded};

pub struct Strftime(Vec<Item>);

impl Strftime {
    pub fn prepare(format: &[u8]) -> Result<Self> {
        Ok(Self(items(format)))
    }

    pub(crate) fn format<'a>(&self, time: &Timestamp, arena: &'a Arena) -> Result<&'a [u8]> {
        let civil = Civil::of(time);
        let mut out = arena.vec(self.0.len() * 2);
        for item in &self.0 {
            match item {
                Item::Literal(byte) => out.push(*byte),
                Item::Unknown(text) => out.extend_from_slice_copy(text),
                Item::Field(field) => {
                    arena.reserve(field.width)?;
                    write_field(&mut out, *field, time, &civil);
                }
            }
        }
        Ok(out.into_bump_slice())
    }
}

fn write_field(out: &mut ArenaVec<u8>, field: Field, time: &Timestamp, civil: &Civil) {
    let meridiem = if civil.hour < 12 { "AM" } else { "PM" };
    let (number, digits) = match field.code {
        b'Y' => (civil.year, 4),
        b'y' => (civil.year % 100, 2),
        b'C' => (civil.year / 100, 2),
        b'G' => (civil.iso_week().0, 4),
        b'g' => (civil.iso_week().0 % 100, 2),
        b'm' => (civil.month, 2),
        b'V' => (civil.iso_week().1, 2),
        b'U' => ((civil.day_of_year() + 6 - civil.weekday()) / 7, 2),
        b'W' => ((civil.day_of_year() + 6 - (civil.weekday() + 6) % 7) / 7, 2),
        b'w' => (civil.weekday(), 1),
        b'u' => ((civil.weekday() + 6) % 7 + 1, 1),
        b'd' | b'e' => (civil.day, 2),
        b'j' => (civil.day_of_year(), 3),
        b'H' | b'k' => (civil.hour, 2),
        b'I' | b'l' => (civil.hour12(), 2),
        b'M' => (civil.minute, 2),
        b'S' => (civil.second, 2),
        b's' => (time.seconds, 1),
        b'f' => (i64::from(time.nanos / 1000), 6),
        b'B' => return write_word(out, field, civil.month_name()),
        b'b' | b'h' => return write_word(out, field, &civil.month_name()[..3]),
        b'A' => return write_word(out, field, civil.weekday_name()),
        b'a' => return write_word(out, field, &civil.weekday_name()[..3]),
        b'p' => return write_word(out, field, meridiem),
        b'P' => {
            return write_word(
                out,
                Field { swap_case: !(field.upper_case || field.swap_case), ..field },
                meridiem,
            );
        }
        b'Z' if !time.abbreviation.is_empty() => return write_word(out, field, time.abbreviation),
        b'Z' | b'z' => return write_offset(out, field, time.offset),
        b't' => return write_word(out, field, "\t"),
        b'n' => return write_word(out, field, "\n"),
        _ => return write_word(out, field, "%"),
    };
    // Only years and fractions can be narrowed.
    let width = if field.width > 0 && digits > 3 { field.width } else { field.width.max(digits) };
    match field.padding {
        Padding::None => write_padded(out, number, 0, b'0'),
        Padding::With(padding) => write_padded(out, number, width, padding),
        Padding::Natural if b"ekls".contains(&field.code) => write_padded(out, number, width, b' '),
        Padding::Natural => write_padded(out, number, width, b'0'),
    }
}

fn write_word(out: &mut ArenaVec<u8>, field: Field, word: &str) {
    let padding = if field.padding == Padding::With(b'0') { b'0' } else { b' ' };
    out.resize(out.len() + field.width.saturating_sub(word.len()), padding);
    let start = out.len();
    out.extend_from_slice_copy(word.as_bytes());
    if field.swap_case && !word.as_bytes().get(1).is_some_and(u8::is_ascii_lowercase) {
        out[start..].make_ascii_lowercase();
    } else if field.swap_case || field.upper_case {
        out[start..].make_ascii_uppercase();
    }
}

fn write_offset(out: &mut ArenaVec<u8>, field: Field, offset: i32) {
    let sign = if offset < 0 { '-' } else { '+' };
    let (hours, minutes, seconds) = (offset.abs() / 3600, offset.abs() / 60 % 60, offset.abs() % 60);
    let tail = match (field.colons, minutes, seconds) {
        (0, ..) => format!("{minutes:02}"),
        (3, 0, 0) => String::new(),
        (1, ..) | (3, _, 0) => format!(":{minutes:02}"),
        _ => format!(":{minutes:02}:{seconds:02}"),
    };
    let width = field.width.saturating_sub(tail.len()).max(3);
    let head = match field.padding {
        Padding::None => format!("{sign}{hours}"),
        Padding::With(b' ') => format!("{:>width$}", format!("{sign}{hours}")),
        _ => format!("{sign}{hours:0digits$}", digits = width - 1),
    };
    out.extend(head.bytes().chain(tail.bytes()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_codes_with_their_flags() {
        let time = Timestamp::parse_rfc3339(b"2027-01-01T09:03:00.5-02:30").unwrap();
        for (format, expected) in [
            ("%v %r", " 1-Jan-2027 09:03:00 AM"),
            ("%G-W%V-%u %U %W %j", "2026-W53-5 00 00 001"),
            ("%-m|%_H|%06d|%^a|%#p|%10B", "1| 9|000001|FRI|am|   January"),
            ("%z %::z %-:z %Z %f", "-0230 -02:30:00 -2:30 -0230 500000"),
            ("%q %:y 100%", "%q %:y 100%"),
        ] {
            let arena = Arena::new();
            let written = Strftime::prepare(format.as_bytes()).unwrap().format(&time, &arena).unwrap();
            assert_eq!(String::from_utf8_lossy(written), expected);
        }
    }
}
