//! Conversions to the sized number types.

use pipesmith_core::{Arena, Error, Result, Value, bail, error, json, number};

/// Up to here, a float tells exactly which integer was written.
const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

#[inline]
pub(crate) fn to_float(value: Value) -> Result<f64> {
    match value {
        Value::String(text) | Value::Bytes(text) => {
            number::parse_float(text).ok_or_else(|| Error::new("the text is not a number"))
        }
        _ => value.as_float(),
    }
}

/// The integer that a number is, or that text spells.
pub(crate) fn to_whole(value: Value) -> Result<i128> {
    match value {
        Value::Int(int) => Ok(int.into()),
        Value::Uint(uint) => Ok(uint.into()),
        Value::String(text) | Value::Bytes(text) => number::parse_int(text)
            .map(i128::from)
            .or_else(|| number::parse_uint(text).map(i128::from))
            .ok_or_else(|| Error::new("the text is not an integer of up to 64 bits")),
        Value::Number(text) => match str::from_utf8(text).ok().and_then(|text| text.parse().ok()) {
            Some(whole) => Ok(whole),
            None if value.as_float()?.abs() > EXACT_INTEGERS => bail!("the number is too large to be exact"),
            None => without_fraction(value.as_float()?),
        },
        _ => without_fraction(value.as_float()?),
    }
}

fn without_fraction(float: f64) -> Result<i128> {
    if float.fract() != 0.0 {
        bail!("the number is not whole: use `round`, `floor` or `ceil` first");
    }
    Ok(float as i128)
}

fn fitted<T: TryFrom<i128>>(value: Value) -> Result<T> {
    T::try_from(to_whole(value)?)
        .map_err(|_| error!("the number is out of the range of {}", std::any::type_name::<T>()))
}

macro_rules! sized_integers {
    ($($name:ident: $type:ty => $variant:ident,)*) => {$(
        pub fn $name<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
            fitted::<$type>(target).map(|fitted| Value::$variant(fitted.into()))
        }
    )*};
}

sized_integers! {
    int8: i8 => Int,
    int16: i16 => Int,
    int32: i32 => Int,
    int64: i64 => Int,
    uint8: u8 => Uint,
    uint16: u16 => Uint,
    uint32: u32 => Uint,
    uint64: u64 => Uint,
}

pub fn float64<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    to_float(target).map(Value::Float)
}

/// Gives the float that is written with the digits of the 32-bit one.
pub fn float32<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let narrow = narrowed(target)?;
    Ok(Value::Float(narrow.to_string().parse().unwrap_or(narrow.into())))
}

/// Gives the exact value of the 32-bit float, for a calculation to go on with.
pub fn float32_widened<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    Ok(Value::Float(narrowed(target)?.into()))
}

/// Gives the text of the 32-bit float, which Benthos writes as it does in JSON.
pub fn float32_spelled<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let mut text = Vec::new();
    json::write(float32(arena, target)?, &mut text)?;
    Ok(arena.string(&text))
}

fn narrowed(value: Value) -> Result<f32> {
    let wide = to_float(value)?;
    let narrow = wide as f32;
    if narrow.is_infinite() && wide.is_finite() {
        bail!("the number is out of the range of f32");
    }
    Ok(narrow)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn payload_numbers_convert_whenever_they_are_whole_and_fit() {
        assert_eq!(on("5.0", int64), "5");
        assert_eq!(on("1e3", int16), "1000");
        assert_eq!(on("18446744073709551615", uint64), "18446744073709551615");
        assert_eq!(on("-9223372036854775809", int64), "the number is out of the range of i64");
        assert_eq!(on("9007199254740995.0", int64), "the number is too large to be exact");
        assert_eq!(on("-1", uint8), "the number is out of the range of u8");
        assert!(on("5.5", int64).starts_with("the number is not whole"));
    }

    #[test]
    fn a_float32_shows_its_own_digits_until_it_is_widened() {
        assert_eq!([on("0.1", float32), on("0.1", float32_widened)], ["0.1", "0.10000000149011612"]);
    }

    #[test]
    fn text_is_read_as_a_go_literal() {
        assert_eq!(on(r#""010""#, int64), "8");
        assert_eq!(on(r#""0xff""#, uint8), "255");
        assert_eq!(on(r#""5.0""#, int64), "the text is not an integer of up to 64 bits");
    }
}
