//! ISO 8601 durations, such as `P1Y2M` and `-PT1.5H`.

use pipesmith_core::{Result, error};

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;
/// A twelfth of the mean Gregorian year.
const MONTH: i128 = 2_629_746 * SECOND;

/// Each designator, with its length in nanoseconds.
const CALENDAR_UNITS: &[(char, i128)] = &[('Y', 12 * MONTH), ('M', MONTH), ('W', 7 * DAY), ('D', DAY)];
const CLOCK_UNITS: &[(char, i128)] = &[('H', 3600 * SECOND), ('M', 60 * SECOND), ('S', SECOND)];

/// Months and days move the calendar; `nanos` then moves the clock. A duration with a fraction of a
/// calendar unit is all `nanos`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period {
    pub months: i128,
    pub days: i128,
    pub nanos: i128,
}

impl Period {
    pub fn prepare(text: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(text);
        parse(&text).ok_or_else(|| error!("`{text}` is not an ISO 8601 duration, such as P1DT12H or PT0.5S"))
    }

    pub fn negated(self) -> Self {
        Self { months: -self.months, days: -self.days, nanos: -self.nanos }
    }

    /// The length, taking months and days at their average.
    pub fn approximate_nanos(self) -> i128 {
        self.months * MONTH + self.days * DAY + self.nanos
    }
}

fn parse(text: &str) -> Option<Period> {
    let fields = text.strip_prefix(['+', '-']).unwrap_or(text).strip_prefix('P')?;
    let (calendar, clock) = fields.split_once('T').unwrap_or((fields, ""));
    if calendar.is_empty() && clock.is_empty() {
        return None;
    }
    let mut period = Period::default();
    let (mut after_fraction, mut approximate) = (false, false);
    for (mut rest, units) in [(calendar, CALENDAR_UNITS), (clock, CLOCK_UNITS)] {
        let mut seen = [false; CALENDAR_UNITS.len()];
        while !rest.is_empty() {
            let (number, after) = rest.split_at(rest.find(char::is_alphabetic)?);
            let index = units.iter().position(|(designator, _)| after.starts_with(*designator))?;
            let unit = units[index].1;
            let (digits, scale) = decimal(number)?;
            if std::mem::replace(&mut seen[index], true) || (after_fraction && digits != 0) {
                return None;
            }
            match unit {
                MONTH.. if scale == 1 => period.months += digits * (unit / MONTH),
                DAY.. if scale == 1 => period.days += digits * (unit / DAY),
                _ => period.nanos += digits * unit / scale,
            }
            after_fraction |= scale > 1;
            approximate |= scale > 1 && unit >= DAY;
            rest = &after[1..];
        }
    }
    if approximate {
        period = Period { months: 0, days: 0, nanos: period.approximate_nanos() };
    }
    Some(if text.starts_with('-') { period.negated() } else { period })
}

/// A number as its digits and the power of ten that divides them.
fn decimal(number: &str) -> Option<(i128, i128)> {
    let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, ""));
    let digits: i64 = [whole, fraction].concat().parse().ok().filter(|_| !number.contains('+'))?;
    Some((digits.into(), 10_i128.checked_pow(fraction.len().try_into().ok()?)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separates_the_calendar_from_the_clock() {
        assert_eq!(parse("P1Y2M1W1DT1M0,5S"), Some(Period { months: 14, days: 8, nanos: 60_500_000_000 }));
        assert_eq!(parse("-P1M-2D"), Some(Period { months: -1, days: 2, nanos: 0 }));
        assert_eq!(parse("P1.5D"), Some(Period { months: 0, days: 0, nanos: DAY * 3 / 2 }));
    }

    #[test]
    fn refuses_malformed_durations() {
        for text in
            ["", "P", "PT", "1D", "P1", "P1H", "PT1D", "P1D1D", "P1.5DT1H", "P1é", "P99999999999999999999Y"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
