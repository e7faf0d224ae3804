//! Go's layouts, which show how to write 15:04:05 on Monday 2 January 2006, at -07:00.

mod format;
mod parse;

use pipesmith_core::Result;

pub struct Layout {
    source: Vec<u8>,
    tokens: Vec<Token>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Literal(u8),
    Year,
    ShortYear,
    MonthName {
        abbreviated: bool,
    },
    WeekdayName {
        abbreviated: bool,
    },
    Month(Pad),
    Day(Pad),
    DayOfYear(Pad),
    Hour,
    Hour12(Pad),
    Minute(Pad),
    Second(Pad),
    Fraction {
        separator: u8,
        digits: usize,
        trimmed: bool,
    },
    /// The words for before and after noon.
    Meridiem([&'static str; 2]),
    Abbreviation,
    /// One to three of hours, minutes and seconds.
    Offset {
        fields: usize,
        colons: bool,
        z_for_utc: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pad {
    None,
    Zeros,
    Spaces,
}

/// Where one spelling starts another, the longer is first.
const SPELLINGS: &[(&str, Token)] = &[
    ("January", Token::MonthName { abbreviated: false }),
    ("Jan", Token::MonthName { abbreviated: true }),
    ("Monday", Token::WeekdayName { abbreviated: false }),
    ("Mon", Token::WeekdayName { abbreviated: true }),
    ("MST", Token::Abbreviation),
    ("01", Token::Month(Pad::Zeros)),
    ("02", Token::Day(Pad::Zeros)),
    ("03", Token::Hour12(Pad::Zeros)),
    ("04", Token::Minute(Pad::Zeros)),
    ("05", Token::Second(Pad::Zeros)),
    ("06", Token::ShortYear),
    ("002", Token::DayOfYear(Pad::Zeros)),
    ("15", Token::Hour),
    ("1", Token::Month(Pad::None)),
    ("2006", Token::Year),
    ("2", Token::Day(Pad::None)),
    ("_2", Token::Day(Pad::Spaces)),
    ("__2", Token::DayOfYear(Pad::Spaces)),
    ("3", Token::Hour12(Pad::None)),
    ("4", Token::Minute(Pad::None)),
    ("5", Token::Second(Pad::None)),
    ("PM", Token::Meridiem(["AM", "PM"])),
    ("pm", Token::Meridiem(["am", "pm"])),
];

impl Layout {
    pub fn prepare(layout: &[u8]) -> Result<Self> {
        let (mut rest, mut tokens) = (layout, Vec::new());
        while let Some(&first) = rest.first() {
            let token = word(rest).or_else(|| offset(rest)).or_else(|| fraction(rest));
            let (length, token) = token.unwrap_or((1, Token::Literal(first)));
            tokens.push(token);
            rest = &rest[length..];
        }
        Ok(Self { source: layout.to_vec(), tokens })
    }
}

fn word(text: &[u8]) -> Option<(usize, Token)> {
    let &(spelling, token) = SPELLINGS.iter().find(|(spelling, _)| text.starts_with(spelling.as_bytes()))?;
    let in_longer_word = matches!(spelling, "Jan" | "Mon") && text.get(3).is_some_and(u8::is_ascii_lowercase);
    (!in_longer_word && !text.starts_with(b"_2006")).then_some((spelling.len(), token))
}

fn offset(text: &[u8]) -> Option<(usize, Token)> {
    let [lead @ (b'-' | b'Z'), rest @ ..] = text else { return None };
    let forms = [("070000", 3), ("07:00:00", 3), ("0700", 2), ("07:00", 2), ("07", 1)];
    let (form, fields) = forms.into_iter().find(|(form, _)| rest.starts_with(form.as_bytes()))?;
    Some((1 + form.len(), Token::Offset { fields, colons: form.contains(':'), z_for_utc: *lead == b'Z' }))
}

fn fraction(text: &[u8]) -> Option<(usize, Token)> {
    let &[separator @ (b'.' | b','), digit @ (b'0' | b'9'), ..] = text else { return None };
    let digits = text[1..].iter().take_while(|&&byte| byte == digit).count();
    let token = Token::Fraction { separator, digits, trimmed: digit == b'9' };
    (!text.get(1 + digits).is_some_and(u8::is_ascii_digit)).then_some((1 + digits, token))
}

#[cfg(test)]
mod tests {
    use pipesmith_core::Arena;

    use super::*;

    fn convert(text: &str, from: &str, to: &str) -> Result<String> {
        let time = Layout::prepare(from.as_bytes())?.parse(text.as_bytes())?;
        Ok(String::from_utf8_lossy(Layout::prepare(to.as_bytes())?.format(&time, &Arena::new())).into_owned())
    }

    #[test]
    fn converts_between_layouts() {
        for (text, from, to, expected) in [
            (
                "09/aug/2031:21:05:00 -0330",
                "02/Jan/2006:15:04:05 -0700",
                "Monday _2 3:04pm Z07:00",
                "Saturday  9 9:05pm -03:30",
            ),
            ("1999   60", "2006 __2", "January 2, '06 (002)", "March 1, '99 (060)"),
            ("12:00:07,250 AM", "03:04:05 PM", "15h 5.999s .00000", "00h 7.25s .25000"),
            ("2020 XYZT", "2006 MST", "Money_2006 MST Z07", "Money_2020 XYZT Z"),
        ] {
            assert_eq!(convert(text, from, to).unwrap(), expected);
        }
    }

    #[test]
    fn says_what_does_not_fit() {
        for (text, cause) in [
            ("2031-13-01", "\"13-01\" does not fit"),
            ("2031-04-31", "April 2031 has no day 31"),
            ("2031-04", "too soon"),
        ] {
            let message = convert(text, "2006-01-02", "").unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
