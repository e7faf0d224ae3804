//! Times, in the text that databases use.

use pipesmith_core::{Arena, Timestamp, Value};

#[derive(Clone, Debug)]
pub struct Time {
    pub seconds: i64,
    pub nanos: u32,
    /// Seconds east of UTC.
    pub offset: i32,
    /// Empty where only the offset is known.
    pub abbreviation: String,
}

impl From<&Timestamp<'_>> for Time {
    fn from(&Timestamp { seconds, nanos, offset, abbreviation, .. }: &Timestamp) -> Self {
        Self { seconds, nanos, offset, abbreviation: abbreviation.to_owned() }
    }
}

impl Time {
    /// Such as `2024-02-29 13:05:00.25`, in its own zone.
    pub fn wall_clock(&self) -> String {
        let mut text = Vec::new();
        Timestamp::utc(self.seconds.saturating_add(self.offset.into()), self.nanos).write_rfc3339(&mut text);
        String::from_utf8_lossy(&text).trim_end_matches('Z').replace('T', " ")
    }

    /// Such as `+01:00`.
    pub fn offset(&self, separator: &str) -> String {
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs() / 60);
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }
}

/// Reads a date, then perhaps a time, an offset and a zone's name. Without an offset it is in UTC.
pub fn parse(text: &[u8]) -> Option<Timestamp<'static>> {
    let (date, rest) = str::from_utf8(text).ok()?.split_at_checked("2024-02-29".len())?;
    let rest = if rest.is_empty() { "00:00" } else { rest.strip_prefix([' ', 'T'])? };
    let (clock, zone) = rest.split_at(rest.find([' ', '+', '-', 'Z']).unwrap_or(rest.len()));
    let seconds = if clock.len() == "00:00".len() { ":00" } else { "" };
    let wall = Timestamp::parse_rfc3339(format!("{date}T{clock}{seconds}Z").as_bytes())?;
    if zone.ends_with(" BC") {
        return None;
    }
    match offset(zone.split_whitespace().next().unwrap_or("Z"))? {
        0 => Some(wall),
        offset => Some(Timestamp {
            seconds: wall.seconds - i64::from(offset),
            offset,
            abbreviation: "",
            zone: "",
            ..wall
        }),
    }
}

/// A timestamp, or else the text as it is.
pub fn value<'a>(text: &'a [u8], arena: &'a Arena) -> Value<'a> {
    parse(text).map_or(Value::String(text), |timestamp| Value::Timestamp(arena.alloc(timestamp)))
}

fn offset(text: &str) -> Option<i32> {
    if text == "Z" {
        return Some(0);
    }
    let digits = text.strip_prefix(['+', '-'])?.replace(':', "");
    if ![2, 4, 6].contains(&digits.len()) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let fields = digits.as_bytes().chunks(2).map(|pair| i32::from((pair[0] - b'0') * 10 + pair[1] - b'0'));
    let seconds: i32 = fields.zip([3600, 60, 1]).map(|(field, unit)| field * unit).sum();
    Some(if text.starts_with('-') { -seconds } else { seconds })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_each_database_writes() {
        let again = |text: &str| {
            let time = Time::from(&parse(text.as_bytes())?);
            Some(time.wall_clock() + &time.offset(":"))
        };
        for (text, expected) in [
            ("2024-02-29", "2024-02-29 00:00:00+00:00"),
            ("2024-02-29T13:05", "2024-02-29 13:05:00+00:00"),
            ("2024-02-29 13:05:06.250-03", "2024-02-29 13:05:06.25-03:00"),
            ("2024-02-29 13:05:06 +0530 IST", "2024-02-29 13:05:06+05:30"),
            ("0000-01-01 13:05:06Z", "0000-01-01 13:05:06+00:00"),
        ] {
            assert_eq!(again(text).unwrap(), expected);
        }
        for text in
            ["infinity", "0044-03-15 BC", "0044-03-15 00:00:00+00 BC", "0000-00-00", "2024-02-29 13:05+9é"]
        {
            assert_eq!(again(text), None, "{text}");
        }
    }
}
