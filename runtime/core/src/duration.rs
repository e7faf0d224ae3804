//! Durations in Go's notation, such as `1h30m` or `1.5s`, as nanoseconds.

use std::time::Duration;

use crate::{Result, error};

const SECOND: u64 = 1_000_000_000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;

pub fn parse(text: &str) -> Result<i64> {
    nanoseconds(text).ok_or_else(|| {
        error!("expected a duration such as 300ms or 1h30m (in ns, us, ms, s, m or h, and under 292 years)")
    })
}

/// For a wait or a time to live, where a negative duration counts as zero.
pub fn parse_clamped(text: &str) -> Result<Duration> {
    parse(text).map(|nanos| Duration::from_nanos(nanos.try_into().unwrap_or(0)))
}

fn nanoseconds(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut total = 0u64;
    loop {
        let (amount, after) = rest.split_at(rest.find(|character| !is_numeric(character))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        total = total.checked_add(term(amount, unit)?)?;
        rest = after;
        if rest.is_empty() {
            return if text.starts_with('-') {
                0i64.checked_sub_unsigned(total)
            } else {
                total.try_into().ok()
            };
        }
    }
}

fn term(amount: &str, unit: &str) -> Option<u64> {
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    };
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
        return None;
    }
    let digits = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u64>().ok() };
    let fraction = &fraction[..fraction.len().min(18)];
    let part = digits(fraction)? as f64 * (unit as f64 / 10u64.pow(fraction.len() as u32) as f64);
    digits(whole)?.checked_mul(unit)?.checked_add(part as u64)
}

pub fn format(nanos: i64) -> String {
    let sign = if nanos < 0 { "-" } else { "" };
    let nanos = nanos.unsigned_abs();
    let seconds = || decimal(nanos % MINUTE, 9);
    match nanos {
        0 => "0s".to_owned(),
        1..1_000 => format!("{sign}{nanos}ns"),
        1_000..1_000_000 => format!("{sign}{}\u{b5}s", decimal(nanos, 3)),
        1_000_000..SECOND => format!("{sign}{}ms", decimal(nanos, 6)),
        SECOND..MINUTE => format!("{sign}{}s", seconds()),
        MINUTE..HOUR => format!("{sign}{}m{}s", nanos / MINUTE, seconds()),
        HOUR.. => format!("{sign}{}h{}m{}s", nanos / HOUR, nanos % HOUR / MINUTE, seconds()),
    }
}

/// `value` with the point moved left by `places`, and no trailing zeros.
fn decimal(value: u64, places: usize) -> String {
    let scale = 10u64.pow(places as u32);
    let text = format!("{}.{:0places$}", value / scale, value % scale);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_it_writes() {
        for (text, nanos) in [
            ("0s", 0),
            ("999ns", 999),
            ("1.5\u{b5}s", 1_500),
            ("-20ms", -20_000_000),
            ("1m0.25s", 60_250_000_000),
            ("10h0m0s", 36_000_000_000_000),
            ("-2562047h47m16.854775808s", i64::MIN),
        ] {
            assert_eq!((parse(text), format(nanos).as_str()), (Ok(nanos), text));
        }
        assert_eq!(parse("+.5h1us"), Ok(1_800_000_001_000));
    }

    #[test]
    fn clamping_makes_a_negative_duration_zero() {
        assert_eq!(parse_clamped("1.5s"), Ok(Duration::from_millis(1_500)));
        assert_eq!(parse_clamped("-1s"), Ok(Duration::ZERO));
    }

    #[test]
    fn refuses_the_rest() {
        for text in ["", "5", "s", "1d", ".s", "1.2.3s", "1s 2s", "1s-2s", "2562048h"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
