//! RFC 3164: `<PRI>Mmm dd hh:mm:ss HOST TAG[PID]: MESSAGE`.

use pipesmith_core::timestamp::days_of;
use pipesmith_core::{Result, Timestamp, Value};
use pipesmith_time::{Zone, in_zone};

use crate::current_year;
use crate::line::Line;

const MONTHS: [&[u8]; 12] =
    [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];
const LONGEST_MONTHS: [i64; 12] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const STAMP_BYTES: usize = "Mmm dd hh:mm:ss".len();
const MAX_TAG_BYTES: usize = 32;

/// How to read a time that has no year and no zone.
pub struct Dates {
    pub allow_rfc3339: bool,
    /// `None` is the current one.
    pub year: Option<i16>,
    /// The time is read as UTC, and shown in this zone.
    pub zone: Zone,
}

pub fn parse(line: &mut Line, dates: &Dates) -> Result<()> {
    line.priority()?;
    if dates.allow_rfc3339 && line.rest.first().is_some_and(u8::is_ascii_digit) {
        line.rfc3339(0)?;
    } else {
        let year = dates.year.map_or_else(current_year, i64::from);
        let seconds = line.rest.get(..STAMP_BYTES).and_then(|stamp| seconds_of(stamp, year));
        let time = Timestamp::utc(seconds.ok_or_else(|| line.expected("a timestamp"))?, 0);
        line.rest = &line.rest[STAMP_BYTES..];
        if let Value::Timestamp(time) =
            in_zone(line.arena, Value::Timestamp(line.arena.alloc(time)), &dates.zone)?
        {
            line.set_timestamp(time);
        }
    }
    line.expect(b' ')?;
    let hostname = line.token("a hostname", 255, u8::is_ascii_graphic)?;
    line.set_text("hostname", hostname);
    line.expect(b' ')?;
    if line.rest.is_empty() {
        return Err(line.expected("a message"));
    }
    let [tag, process, message] = tagged(line.rest).unwrap_or([b"", b"", line.rest]);
    line.set_text("appname", tag);
    line.set_text("procid", process);
    line.set("message", Value::String(message));
    Ok(())
}

/// 29 February of a year that lacks it is 1 March.
fn seconds_of(stamp: &[u8], year: i64) -> Option<i64> {
    let month = MONTHS.iter().position(|name| stamp.starts_with(name))?;
    let &[b' ', d1, d2, b' ', h1, h2, b':', m1, m2, b':', s1, s2] = &stamp[3..] else { return None };
    let pair = |tens: u8, units: u8, max: i64| {
        let number = i64::from(char::from(tens).to_digit(10)? * 10 + char::from(units).to_digit(10)?);
        (number <= max).then_some(number)
    };
    let day = pair(if d1 == b' ' { b'0' } else { d1 }, d2, LONGEST_MONTHS[month])
        .filter(|&day| day > 0 && d1 != b'0')?;
    let days = days_of(year, month as i64 + 1, 1) + day - 1;
    Some(((days * 24 + pair(h1, h2, 23)?) * 60 + pair(m1, m2, 59)?) * 60 + pair(s1, s2, 59)?)
}

/// The tag, process and message of `TAG[PID]: MESSAGE`. Without the `: `, all of it is the message too.
fn tagged(text: &[u8]) -> Option<[&[u8]; 3]> {
    let length = text.iter().position(|byte| b":[".contains(byte) || !byte.is_ascii_graphic())?;
    let (tag, rest) = text.split_at(length);
    let (process, rest) = match rest {
        [b'[', rest @ ..] => {
            rest.iter().position(|&byte| byte == b']').map(|end| (&rest[..end], &rest[end + 1..]))?
        }
        [b':', ..] => (&b""[..], rest),
        _ => return None,
    };
    let message = rest.strip_prefix(b": ").filter(|message| !message.is_empty()).unwrap_or(text);
    (1..=MAX_TAG_BYTES).contains(&length).then_some([tag, process, message])
}
