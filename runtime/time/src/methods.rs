//! The time functions and methods.

use std::time::{SystemTime, UNIX_EPOCH};

use pipesmith_core::{Arena, Error, Result, Timestamp, Value, duration, error};

use crate::civil::{Civil, DAY};
use crate::cursor::{Cursor, excerpt};
use crate::{Layout, Period, Strftime, Strptime, Zone, zone};

const SECOND: i128 = 1_000_000_000;
const MILLISECOND: i128 = 1_000_000;
const MICROSECOND: i128 = 1_000;
/// Go rounds from the start of year 1, which is this long before 1970.
const YEAR_ONE: i128 = 719_162 * DAY as i128 * SECOND;
/// Keeps calendar arithmetic far from overflow.
const MAX_YEAR: i128 = 1_000_000_000;

/// Reads a timestamp, RFC 3339 text, or Unix seconds, which are shown in the local zone.
fn to_timestamp(value: Value) -> Result<Timestamp> {
    match value.numeric() {
        Value::Timestamp(time) => Ok(*time),
        Value::Int(seconds) => Ok(Zone::local().at(seconds, 0)),
        Value::Uint(seconds) => at_nanos(Zone::local(), i128::from(seconds) * SECOND),
        Value::Float(seconds) => at_nanos(Zone::local(), float_nanos(seconds).ok_or_else(out_of_range)?),
        Value::String(text) | Value::Bytes(text) => Timestamp::parse_rfc3339(text)
            .map(|time| if time.zone.is_empty() { zone::adopt_local(time) } else { time })
            .ok_or_else(|| {
                error!("{} is not an RFC 3339 time; read other layouts with ts_parse", excerpt(text))
            }),
        _ => Err(Error::wrong_type("number or string", value)),
    }
}

/// Goes by the shortest decimal form, since binary arithmetic would turn `.123` into `.122999906`.
fn float_nanos(seconds: f64) -> Option<i128> {
    let text = seconds.abs().to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let nanos = Cursor { rest: fraction.as_bytes() }.fraction(0..=9)?;
    let magnitude = i128::from(whole.parse::<i64>().ok()?) * SECOND + i128::from(nanos);
    Some(if seconds < 0.0 { -magnitude } else { magnitude })
}

fn out_of_range() -> Error {
    error!("the time is out of range")
}

fn nanos_of(time: &Timestamp) -> i128 {
    i128::from(time.seconds) * SECOND + i128::from(time.nanos)
}

fn split(nanos: i128) -> Result<(i64, u32)> {
    Ok((nanos.div_euclid(SECOND).try_into().map_err(|_| out_of_range())?, nanos.rem_euclid(SECOND) as u32))
}

fn at_nanos(zone: Zone, nanos: i128) -> Result<Timestamp<'static>> {
    split(nanos).map(|(seconds, nanos)| zone.at(seconds, nanos))
}

/// `None` if the time has only a fixed offset.
fn zone_of(time: &Timestamp) -> Result<Option<Zone>> {
    (!time.zone.is_empty()).then(|| Zone::prepare(time.zone.as_bytes())).transpose()
}

/// Another instant, shown in the zone of `time`.
fn moved(time: Timestamp, to_nanos: i128) -> Result<Timestamp> {
    let (seconds, nanos) = split(to_nanos)?;
    Ok(zone_of(&time)?.map_or(Timestamp { seconds, nanos, ..time }, |zone| zone.at(seconds, nanos)))
}

fn shown_in<'a>(target: Value<'a>, zone: Option<&Zone>) -> Result<Timestamp<'a>> {
    let time = to_timestamp(target)?;
    Ok(zone.map_or(time, |zone| zone.at(time.seconds, time.nanos)))
}

fn value<'a>(arena: &'a Arena, time: Timestamp<'a>) -> Value<'a> {
    Value::Timestamp(arena.alloc(time))
}

fn text<'a>(arena: &'a Arena, time: Timestamp<'a>) -> Result<Value<'a>> {
    value(arena, time).to_text(arena).map(Value::String)
}

/// Nanoseconds since 1970, by the system's clock.
pub fn clock() -> i128 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i128
}

pub fn now(arena: &Arena) -> Result<Value<'_>> {
    text(arena, at_nanos(Zone::local(), clock())?)
}

/// Counts whole units, wrapping as Go does.
fn count(nanos: i128, unit: i128) -> Value<'static> {
    Value::Int(nanos.div_euclid(unit) as i64)
}

macro_rules! unix_times {
    ($($function:ident, $method:ident in $unit:expr;)+) => {$(
        pub fn $function(_: &Arena) -> Result<Value<'_>> {
            Ok(count(clock(), $unit))
        }

        pub fn $method<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
            Ok(count(nanos_of(&to_timestamp(target)?), $unit))
        }
    )+};
}

unix_times! {
    now_unix, unix in SECOND;
    now_unix_milli, unix_milli in MILLISECOND;
    now_unix_micro, unix_micro in MICROSECOND;
    now_unix_nano, unix_nano in 1;
}

pub fn timestamp<'a>(arena: &'a Arena, target: Value<'a>, default: Option<Value<'a>>) -> Result<Value<'a>> {
    let default = default.map(to_timestamp).transpose()?;
    Ok(value(arena, to_timestamp(target).or_else(|failure| default.ok_or(failure))?))
}

pub fn in_zone<'a>(arena: &'a Arena, target: Value<'a>, zone: &Zone) -> Result<Value<'a>> {
    Ok(value(arena, shown_in(target, Some(zone))?))
}

pub fn format<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    layout: &Layout,
    zone: Option<&Zone>,
) -> Result<Value<'a>> {
    Ok(Value::String(layout.format(&shown_in(target, zone)?, arena)))
}

pub fn strftime<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    format: &Strftime,
    zone: Option<&Zone>,
) -> Result<Value<'a>> {
    format.format(&shown_in(target, zone)?, arena).map(Value::String)
}

pub fn parse<'a>(arena: &'a Arena, target: Value<'a>, layout: &Layout) -> Result<Value<'a>> {
    Ok(value(arena, layout.parse(target.as_text()?)?))
}

pub fn parse_to_text<'a>(arena: &'a Arena, target: Value<'a>, layout: &Layout) -> Result<Value<'a>> {
    text(arena, layout.parse(target.as_text()?)?)
}

pub fn strptime<'a>(arena: &'a Arena, target: Value<'a>, format: &Strptime) -> Result<Value<'a>> {
    Ok(value(arena, format.parse(target.as_text()?)?))
}

pub fn strptime_to_text<'a>(arena: &'a Arena, target: Value<'a>, format: &Strptime) -> Result<Value<'a>> {
    text(arena, format.parse(target.as_text()?)?)
}

pub fn round<'a>(arena: &'a Arena, target: Value<'a>, duration: i64) -> Result<Value<'a>> {
    let (time, step) = (to_timestamp(target)?, i128::from(duration.max(1)));
    let steps = (nanos_of(&time) + YEAR_ONE + step / 2).div_euclid(step);
    Ok(value(arena, moved(time, steps * step - YEAR_ONE)?))
}

pub fn since<'a>(_: &'a Arena, target: Value<'a>, earlier: Value<'a>) -> Result<Value<'a>> {
    let nanos = nanos_of(&to_timestamp(target)?) - nanos_of(&to_timestamp(earlier)?);
    Ok(Value::Int(nanos.clamp(i64::MIN.into(), i64::MAX.into()) as i64))
}

pub fn add_period<'a>(arena: &'a Arena, target: Value<'a>, period: &Period) -> Result<Value<'a>> {
    let mut time = to_timestamp(target)?;
    if period.months != 0 || period.days != 0 {
        let civil = Civil::of(&time);
        let months = i128::from(civil.year * 12 + civil.month - 1) + period.months;
        if months.abs() / 12 + period.days.abs() / 365 > MAX_YEAR {
            return Err(out_of_range());
        }
        let (year, month) = (months.div_euclid(12) as i64, months.rem_euclid(12) as i64 + 1);
        let wall = Civil { year, month, ..civil }.wall_seconds() + period.days as i64 * DAY;
        time = match zone_of(&time)? {
            Some(zone) => zone.at_wall_clock(wall, time.nanos),
            None => zone::fixed(wall, time.nanos, time.offset.into(), time.abbreviation),
        };
    }
    Ok(value(arena, moved(time, nanos_of(&time) + period.nanos)?))
}

pub fn subtract_period<'a>(arena: &'a Arena, target: Value<'a>, period: &Period) -> Result<Value<'a>> {
    add_period(arena, target, &period.negated())
}

pub fn parse_duration<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    duration::parse(&String::from_utf8_lossy(target.as_text()?)).map(Value::Int)
}

pub fn parse_period<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let nanos = Period::prepare(target.as_text()?)?.approximate_nanos();
    nanos.try_into().map(Value::Int).map_err(|_| error!("a duration can't be longer than 292 years"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(time: Result<Value>) -> String {
        String::from_utf8_lossy(time.unwrap().to_text(&Arena::new()).unwrap()).into_owned()
    }

    #[test]
    fn fractional_seconds_keep_their_decimal_digits() {
        for seconds in [Value::Float(1_800_000_000.123), Value::Number(b"1800000000.123")] {
            assert_eq!(to_timestamp(seconds).unwrap().nanos, 123_000_000);
        }
        assert!(to_timestamp(Value::Float(f64::NAN)).is_err());
    }

    #[test]
    fn days_follow_the_calendar_and_hours_the_clock() {
        let arena = Arena::new();
        let lisbon = Zone::prepare(b"Europe/Lisbon").unwrap();
        let eve = in_zone(&arena, Value::str("2025-10-25T08:00:00Z"), &lisbon).unwrap();
        let after =
            |period: &str| shown(add_period(&arena, eve, &Period::prepare(period.as_bytes()).unwrap()));
        assert_eq!(after("P1D"), "2025-10-26T09:00:00Z");
        assert_eq!(after("PT24H"), "2025-10-26T08:00:00Z");
        assert_eq!(after("-P1Y8M"), "2024-02-25T09:00:00Z");
    }

    #[test]
    fn extreme_times_never_overflow() {
        let arena = Arena::new();
        let (layout, codes) =
            (Layout::prepare(b"Mon 002 2006").unwrap(), Strftime::prepare(b"%c %G %U %s").unwrap());
        let kiritimati = Zone::prepare(b"Pacific/Kiritimati").unwrap();
        for seconds in [i64::MIN, i64::MAX].map(Value::Int) {
            assert!(format(&arena, seconds, &layout, Some(&kiritimati)).is_ok());
            assert!(strftime(&arena, seconds, &codes, Some(&kiritimati)).is_ok());
            assert!(add_period(&arena, seconds, &Period::prepare(b"P1M").unwrap()).is_err());
        }
    }
}
