//! Timestamps as RFC 3339 text. Zones and other layouts belong to the time methods.

use crate::{Timestamp, number};

const DAY: i64 = 86_400;
/// The calendar repeats every 400 years, an era. Years are counted from March, which puts leap days last.
const DAYS_PER_ERA: i64 = 146_097;
const DAYS_FROM_MARCH_0000_TO_1970: i64 = 719_468;

impl Timestamp<'_> {
    pub const fn utc(seconds: i64, nanos: u32) -> Self {
        Self { seconds, nanos, offset: 0, abbreviation: "UTC", zone: "UTC" }
    }

    /// Writes the fraction without its trailing zeros, and `Z` for an offset of zero.
    pub fn write_rfc3339(&self, out: &mut Vec<u8>) {
        let local = self.seconds.saturating_add(self.offset.into());
        let (year, month, day) = date_of(local.div_euclid(DAY));
        let time = local.rem_euclid(DAY);
        if year < 0 {
            out.push(b'-');
        }
        write_padded(year.abs(), 4, out);
        for (separator, field) in b"--T::".iter().zip([month, day, time / 3600, time / 60 % 60, time % 60]) {
            out.push(*separator);
            write_padded(field, 2, out);
        }
        if self.nanos != 0 {
            out.push(b'.');
            write_padded(self.nanos.into(), 9, out);
            while out.pop_if(|digit| *digit == b'0').is_some() {}
        }
        if self.offset == 0 {
            return out.push(b'Z');
        }
        let minutes = i64::from(self.offset) / 60;
        out.push(if minutes < 0 { b'-' } else { b'+' });
        write_padded(minutes.abs() / 60, 2, out);
        out.push(b':');
        write_padded(minutes.abs() % 60, 2, out);
    }

    /// As in Go, the hour may have one digit and the fraction may follow a comma.
    pub fn parse_rfc3339(text: &[u8]) -> Option<Self> {
        let mut rest = text;
        let year = field(&mut rest, 4, b"-", 9999)?;
        let month = field(&mut rest, 2, b"-", 12)?;
        let day = field(&mut rest, 2, b"T", 31)?;
        let hour_digits = if rest.get(1) == Some(&b':') { 1 } else { 2 };
        let hour = field(&mut rest, hour_digits, b":", 23)?;
        let minute = field(&mut rest, 2, b":", 59)?;
        let second = field(&mut rest, 2, b"", 59)?;
        let mut nanos = 0;
        if let [b'.' | b',', fraction @ ..] = rest {
            let digits =
                fraction.iter().position(|byte| !byte.is_ascii_digit()).filter(|&count| count > 0)?;
            let padded = fraction[..digits].iter().chain(&[b'0'; 9]).take(9);
            nanos = padded.fold(0, |nanos, digit| nanos * 10 + u32::from(digit - b'0'));
            rest = &fraction[digits..];
        }
        let days = days_of(year, month, day);
        if date_of(days) != (year, month, day) {
            return None;
        }
        let local = days * DAY + hour * 3600 + minute * 60 + second;
        match *rest {
            [b'Z'] => Some(Self::utc(local, nanos)),
            [sign @ (b'+' | b'-'), _, _, _, _, _] => {
                rest = &rest[1..];
                let magnitude = field(&mut rest, 2, b":", 24)? * 3600 + field(&mut rest, 2, b"", 60)? * 60;
                let offset = if sign == b'-' { -magnitude } else { magnitude };
                Some(Self {
                    seconds: local - offset,
                    nanos,
                    offset: offset as i32,
                    abbreviation: "",
                    zone: "",
                })
            }
            _ => None,
        }
    }
}

/// Takes a number of `width` digits, up to `max`, and the `separator` after it.
fn field(rest: &mut &[u8], width: usize, separator: &[u8], max: i64) -> Option<i64> {
    let (digits, after) = rest.split_at_checked(width)?;
    *rest = after.strip_prefix(separator)?;
    let append =
        |number: i64, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0'));
    digits.iter().try_fold(0, append).filter(|&number| number <= max)
}

fn write_padded(number: i64, width: usize, out: &mut Vec<u8>) {
    let digits = number.max(1).ilog10() as usize + 1;
    out.resize(out.len() + width.saturating_sub(digits), b'0');
    number::write_int(number, out);
}

/// The year, month and day that lie `days` after 1 January 1970.
pub fn date_of(days: i64) -> (i64, i64, i64) {
    let days = days + DAYS_FROM_MARCH_0000_TO_1970;
    let (era, day_of_era) = (days.div_euclid(DAYS_PER_ERA), days.rem_euclid(DAYS_PER_ERA));
    let year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    let months_after_march = (5 * day_of_year + 2) / 153;
    let day = day_of_year - (153 * months_after_march + 2) / 5 + 1;
    let month = (months_after_march + 2) % 12 + 1;
    (era * 400 + year_of_era + i64::from(month <= 2), month, day)
}

/// The inverse of [`date_of`].
pub fn days_of(year: i64, month: i64, day: i64) -> i64 {
    let year = year - i64::from(month <= 2);
    let (era, year_of_era) = (year.div_euclid(400), year.rem_euclid(400));
    let day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
    let day_of_era = year_of_era * 365 + year_of_era / 4 - year_of_era / 100 + day_of_year;
    era * DAYS_PER_ERA + day_of_era - DAYS_FROM_MARCH_0000_TO_1970
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_it_writes() {
        for (text, seconds) in [
            ("1969-12-31T23:59:59.05Z", -1),
            ("2000-02-29T05:30:00+05:30", 951_782_400),
            ("1970-01-01T00:00:00.000000001-00:45", 2_700),
            ("0001-01-01T00:00:00Z", -62_135_596_800),
        ] {
            let (timestamp, mut out) = (Timestamp::parse_rfc3339(text.as_bytes()).unwrap(), Vec::new());
            timestamp.write_rfc3339(&mut out);
            assert_eq!((timestamp.seconds, str::from_utf8(&out).unwrap()), (seconds, text));
        }
    }

    #[test]
    fn refuses_what_is_not_a_time() {
        for text in
            ["1900-02-29T00:00:00Z", "2020-00-01T00:00:00Z", "2020-01-01T24:00:00Z", "2020-01-01T00:00:00"]
        {
            assert!(Timestamp::parse_rfc3339(text.as_bytes()).is_none(), "{text}");
        }
    }
}
