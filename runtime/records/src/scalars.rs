//! Numbers, booleans, strings and null as records.

use std::cell::Cell;
use std::fmt::Display;
use std::str;

use pipesmith_core::{Arena, Value};

use crate::{Fit, Record, Unfit, containers, is_absent};

/// The most of a number's text that an error repeats.
const SHOWN_DIGITS: usize = 40;

#[cold]
fn out_of_range(number: &dyn Display, name: &str) -> Unfit {
    Unfit::new(format!("{number:.SHOWN_DIGITS$} is out of range for {name}", number = number.to_string()))
}

#[cold]
fn not_whole(number: &dyn Display, name: &str) -> Unfit {
    Unfit::new(format!("expected {name}, found the fraction {:.SHOWN_DIGITS$}", number.to_string()))
}

/// Any integer of 64 bits, signed or not. Arithmetic gives floats, so a whole one counts; JSON text
/// with a point or an exponent doesn't.
#[inline]
fn integer(value: Value<'_>, name: &str) -> Fit<i128> {
    match value {
        Value::Int(number) => Ok(number.into()),
        Value::Uint(number) => Ok(number.into()),
        Value::Float(number) if number.fract() == 0.0 => Ok(number as i128),
        Value::Float(number) => Err(not_whole(&number, name)),
        Value::Number(text) => match value.numeric() {
            Value::Int(number) => Ok(number.into()),
            _ => integer_text(text, name),
        },
        other => Err(Unfit::expected(name, other)),
    }
}

fn integer_text(text: &[u8], name: &str) -> Fit<i128> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let magnitude = digits.iter().try_fold(0u64, |sum, digit| {
        let digit = digit.is_ascii_digit().then(|| u64::from(digit - b'0'))?;
        sum.checked_mul(10)?.checked_add(digit)
    });
    match magnitude.map(i128::from) {
        Some(magnitude) if digits.len() < text.len() => Ok(-magnitude),
        Some(magnitude) => Ok(magnitude),
        None if digits.iter().all(u8::is_ascii_digit) => Err(out_of_range(&text.escape_ascii(), name)),
        None => Err(not_whole(&text.escape_ascii(), name)),
    }
}

macro_rules! integers {
    ($($integer:ident $({ $($more:tt)* })?),*) => {$(
        impl Record for $integer {
            #[inline]
            fn from_value(value: Value<'_>) -> Fit<Self> {
                let name = stringify!($integer);
                let number = integer(value, name)?;
                Self::try_from(number).map_err(|_| out_of_range(&number, name))
            }

            fn to_value<'a>(&'a self, _: &'a Arena) -> Value<'a> {
                let number = i128::from(*self);
                i64::try_from(number).map_or(Value::Uint(number as u64), Value::Int)
            }

            fn write_json(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(itoa::Buffer::new().format(*self).as_bytes());
            }

            $($($more)*)?
        }
    )*};
}

integers!(i8, i16, i32, i64, u16, u32, u64, u8 {
    fn list_from_value(value: Value<'_>) -> Fit<Vec<Self>> {
        match value {
            Value::Bytes(bytes) => Ok(bytes.to_vec()),
            other => containers::list(other),
        }
    }
});

thread_local!(static TAKES_ANY_FLOAT: Cell<bool> = const { Cell::new(false) });

/// Lets NaN and the infinities fit a float while `read` runs. An argument would have to pass through
/// every generated `from_value`, whereas this is looked at only for a number that is out of range.
pub(crate) fn taking_any_float<T>(read: impl FnOnce() -> T) -> T {
    let outer = TAKES_ANY_FLOAT.replace(true);
    let record = read();
    TAKES_ANY_FLOAT.set(outer);
    record
}

fn float(value: Value<'_>, name: &str, largest: f64) -> Fit<f64> {
    let number = match value {
        Value::Int(number) => number as f64,
        Value::Uint(number) => number as f64,
        Value::Float(number) => number,
        Value::Number(text) => {
            str::from_utf8(text).ok().and_then(|text| text.parse().ok()).unwrap_or(f64::NAN)
        }
        other => return Err(Unfit::expected(name, other)),
    };
    if number.abs() <= largest || (!number.is_finite() && TAKES_ANY_FLOAT.get()) {
        Ok(number)
    } else {
        Err(out_of_range(&format_args!("{number:e}"), name))
    }
}

fn write_with_serde(value: &(impl serde::Serialize + ?Sized), out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("a scalar can always be written to memory");
}

impl Record for f64 {
    fn from_value(value: Value<'_>) -> Fit<Self> {
        float(value, "f64", f64::MAX)
    }

    fn to_value<'a>(&'a self, _: &'a Arena) -> Value<'a> {
        Value::Float(*self)
    }

    fn write_json(&self, out: &mut Vec<u8>) {
        write_with_serde(self, out);
    }
}

impl Record for f32 {
    fn from_value(value: Value<'_>) -> Fit<Self> {
        // `f32::MAX` as it is written, which is a little more than its exact value.
        const LARGEST: f64 = 3.402_823_5e38;
        float(value, "f32", LARGEST).map(|number| number as f32)
    }

    /// Goes through the shortest decimal form, so that 0.1 doesn't become 0.10000000149.
    fn to_value<'a>(&'a self, _: &'a Arena) -> Value<'a> {
        let shortest = self.to_string().parse().ok().filter(|_| self.is_finite());
        Value::Float(shortest.unwrap_or(f64::from(*self)))
    }

    fn write_json(&self, out: &mut Vec<u8>) {
        write_with_serde(self, out);
    }
}

impl Record for bool {
    fn from_value(value: Value<'_>) -> Fit<Self> {
        match value {
            Value::Bool(truth) => Ok(truth),
            other => Err(Unfit::expected("bool", other)),
        }
    }

    fn to_value<'a>(&'a self, _: &'a Arena) -> Value<'a> {
        Value::Bool(*self)
    }

    fn write_json(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(if *self { b"true" } else { b"false" });
    }
}

impl Record for String {
    fn from_value(value: Value<'_>) -> Fit<Self> {
        let bytes = match value {
            Value::String(text) => text.to_vec(),
            Value::Timestamp(instant) => {
                let mut text = Vec::new();
                instant.write_rfc3339(&mut text);
                text
            }
            other => return Err(Unfit::expected("string", other)),
        };
        String::from_utf8(bytes).map_err(|_| Unfit::new("the string is not valid UTF-8".into()))
    }

    fn to_value<'a>(&'a self, _: &'a Arena) -> Value<'a> {
        Value::String(self.as_bytes())
    }

    fn write_json(&self, out: &mut Vec<u8>) {
        write_with_serde(self.as_str(), out);
    }
}

impl Record for () {
    fn from_value(value: Value<'_>) -> Fit<Self> {
        if is_absent(value) { Ok(()) } else { Err(Unfit::expected("null", value)) }
    }

    fn to_value<'a>(&'a self, _: &'a Arena) -> Value<'a> {
        Value::Null
    }

    fn write_json(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"null");
    }
}
