//! Methods that change or test a value's type.

use pipesmith_core::{Arena, Error, Result, Value, bail};

use crate::conversions::to_float;

pub fn array<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    Ok(match target {
        Value::Array(_) => target,
        _ => Value::Array(arena.slice(&[target])),
    })
}

pub fn bool<'a>(_: &'a Arena, target: Value<'a>, default: Option<bool>) -> Result<Value<'a>> {
    let read = match target {
        Value::String(text) | Value::Bytes(text) => match text {
            b"true" | b"True" | b"TRUE" | b"t" | b"T" | b"1" => Ok(true),
            b"false" | b"False" | b"FALSE" | b"f" | b"F" | b"0" => Ok(false),
            _ => Err(Error::new("the text is not a bool: expected true, t, 1, false, f or 0")),
        },
        _ => target.as_bool(),
    };
    read.or_else(|error| default.ok_or(error)).map(Value::Bool)
}

pub fn bytes<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    target.to_text(arena).map(Value::Bytes)
}

pub fn not_empty<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    match target {
        Value::String([]) | Value::Array([]) | Value::Object([]) => {
            bail!("{} value is empty", target.type_name())
        }
        Value::String(_) | Value::Array(_) | Value::Object(_) => Ok(target),
        _ => Err(Error::wrong_type("string, array or object", target)),
    }
}

#[inline]
pub fn not_null<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    match target {
        Value::Null => bail!("value is null"),
        _ => Ok(target),
    }
}

#[inline]
pub fn number<'a>(_: &'a Arena, target: Value<'a>, default: Option<f64>) -> Result<Value<'a>> {
    to_float(target).or_else(|error| default.ok_or(error)).map(Value::Float)
}

#[inline]
pub fn string<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    target.to_text(arena).map(Value::String)
}

pub fn type_name<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    Ok(Value::str(target.type_name()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn a_payload_zero_is_false_however_it_is_spelled() {
        for zero in ["0", "0.0", "-0", "0e3"] {
            assert_eq!(on(zero, |arena, target| bool(arena, target, None)), "false");
        }
    }

    #[test]
    fn a_default_covers_what_cannot_be_read() {
        assert_eq!(on(r#""yes""#, |arena, target| bool(arena, target, Some(true))), "true");
        assert_eq!(on("null", |arena, target| number(arena, target, Some(1.5))), "1.5");
        assert_eq!(
            on("null", |arena, target| number(arena, target, None)),
            "expected number value, got null"
        );
    }
}
