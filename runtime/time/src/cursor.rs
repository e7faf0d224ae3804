//! Takes the fields of a date from the front of some text. Each gives `None` if the text doesn't fit.

use std::ops::RangeInclusive;

use pipesmith_core::{Error, error};

pub struct Cursor<'t> {
    pub rest: &'t [u8],
}

/// A zone as text names it, such as `CEST`, `-03` or `GMT+2`.
#[derive(Clone, Copy, Default)]
pub struct Abbreviation<'t> {
    pub name: &'t str,
    /// The hours that follow `GMT`, and otherwise 0.
    pub hours_east: i64,
}

impl<'t> Cursor<'t> {
    pub fn eat(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, byte: u8) -> Option<()> {
        self.eat(&[byte]).then_some(())
    }

    pub fn take_while(&mut self, most: usize, wanted: impl Fn(&u8) -> bool) -> &'t [u8] {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.iter().take(most).take_while(|byte| wanted(byte)).count());
        taken
    }

    pub fn number(&mut self, digits: RangeInclusive<usize>, range: RangeInclusive<i64>) -> Option<i64> {
        let taken = self.take_while(*digits.end(), u8::is_ascii_digit);
        let number = taken.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0'));
        (digits.contains(&taken.len()) && range.contains(&number)).then_some(number)
    }

    /// The digits after a decimal point, as nanoseconds.
    pub fn fraction(&mut self, digits: RangeInclusive<usize>) -> Option<u32> {
        let taken = self.take_while(*digits.end(), u8::is_ascii_digit);
        let nanos = taken
            .iter()
            .chain(&[b'0'; 9])
            .take(9)
            .fold(0, |nanos, digit| nanos * 10 + u32::from(digit - b'0'));
        digits.contains(&taken.len()).then_some(nanos)
    }

    /// The index of the name that comes next, in any case. Abbreviated names have three letters.
    pub fn name(&mut self, names: &[&str], abbreviated: bool) -> Option<i64> {
        names.iter().zip(0..).find_map(|(name, index)| {
            let name = if abbreviated { &name[..3] } else { name };
            let (word, rest) = self.rest.split_at_checked(name.len())?;
            word.eq_ignore_ascii_case(name.as_bytes()).then(|| {
                self.rest = rest;
                index
            })
        })
    }

    pub fn sign(&mut self) -> Option<i64> {
        if self.eat(b"-") { Some(-1) } else { self.expect(b'+').map(|()| 1) }
    }

    pub fn abbreviation(&mut self) -> Option<Abbreviation<'t>> {
        let start = self.rest;
        let hours = |cursor: &mut Self| Some(cursor.sign()? * cursor.number(1..=9, 0..=23)?);
        let mut hours_east = 0;
        if self.eat(b"GMT") {
            hours_east = self.attempt(hours).unwrap_or(0);
        } else if ![&b"UTC"[..], b"ChST", b"MeST"].iter().any(|name| self.eat(name)) {
            match self.take_while(6, u8::is_ascii_uppercase) {
                [] if start.len() >= 3 => drop(hours(self)?),
                [_, _, _] | [_, _, _, b'T'] | [_, _, _, _, b'T'] | b"WITA" => {}
                _ => return None,
            }
        }
        let name = str::from_utf8(&start[..start.len() - self.rest.len()]).ok()?;
        Some(Abbreviation { name, hours_east })
    }

    /// Runs `take`, and puts the text back if it fails.
    pub fn attempt<T>(&mut self, take: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.rest;
        let taken = take(self);
        if taken.is_none() {
            self.rest = start;
        }
        taken
    }

    pub fn mismatch(&self) -> Error {
        match self.rest {
            [] => error!("it ends too soon"),
            rest => error!("{} does not fit", excerpt(rest)),
        }
    }
}

/// Says which text `cause` came from, and the layout or format that it was read by.
pub fn unreadable(text: &[u8], format: &[u8], cause: Error) -> Error {
    cause.context(format_args!("can't read {} as the time {}", excerpt(text), excerpt(format)))
}

/// The start of some text, quoted for an error message.
pub fn excerpt(text: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(80)]))
}
