//! Methods of numbers.

use std::f64::consts::LOG10_E;

use pipesmith_core::{Arena, Error, Result, Value, bail};

use crate::{Within, math};

pub fn abs<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    match target.numeric() {
        Value::Int(int) => Ok(Value::Int(int.saturating_abs())),
        Value::Uint(_) => Ok(target),
        _ => Ok(Value::Float(target.as_float()?.abs())),
    }
}

pub fn bitwise_and<'a>(_: &'a Arena, target: Value<'a>, value: i64) -> Result<Value<'a>> {
    Ok(Value::Int(target.as_int()? & value))
}

pub fn bitwise_or<'a>(_: &'a Arena, target: Value<'a>, value: i64) -> Result<Value<'a>> {
    Ok(Value::Int(target.as_int()? | value))
}

pub fn bitwise_xor<'a>(_: &'a Arena, target: Value<'a>, value: i64) -> Result<Value<'a>> {
    Ok(Value::Int(target.as_int()? ^ value))
}

#[inline]
pub fn ceil<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    rounded(target, f64::ceil)
}

#[inline]
pub fn floor<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    rounded(target, f64::floor)
}

#[inline]
pub fn round<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    rounded(target, f64::round)
}

/// An integer, if the result fits one.
#[inline]
fn rounded(target: Value<'_>, round: fn(f64) -> f64) -> Result<Value<'_>> {
    const LIMIT: f64 = -(i64::MIN as f64);
    let whole = match target.numeric() {
        integer @ (Value::Int(_) | Value::Uint(_)) => return Ok(integer),
        other => round(other.as_float()?),
    };
    Ok(if (-LIMIT..LIMIT).contains(&whole) { Value::Int(whole as i64) } else { Value::Float(whole) })
}

pub fn cos<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    Ok(Value::Float(math::cos(target.as_float()?)))
}

pub fn sin<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    Ok(Value::Float(math::sin(target.as_float()?)))
}

pub fn tan<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    Ok(Value::Float(math::tan(target.as_float()?)))
}

pub fn log<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    Ok(Value::Float(math::log(target.as_float()?)))
}

pub fn log10<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    Ok(Value::Float(math::log(target.as_float()?) * LOG10_E))
}

pub fn pow<'a>(_: &'a Arena, target: Value<'a>, exponent: f64) -> Result<Value<'a>> {
    Ok(Value::Float(math::pow(target.as_float()?, exponent)))
}

pub fn max<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    extreme(target.as_array()?, f64::gt)
}

pub fn min<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    extreme(target.as_array()?, f64::lt)
}

fn extreme<'a>(items: &[Value], beats: impl Fn(&f64, &f64) -> bool) -> Result<Value<'a>> {
    let mut floats = floats(items);
    let Some(first) = floats.next() else { bail!("the array is empty") };
    let best =
        floats.try_fold(first?, |best, next| next.map(|next| if beats(&next, &best) { next } else { best }));
    best.map(Value::Float)
}

pub fn sum<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    match target {
        Value::Array(items) => floats(items).try_fold(0.0, |total, next| Ok(total + next?)).map(Value::Float),
        _ if target.as_float().is_ok() => Ok(target),
        _ => Err(Error::wrong_type("array", target)),
    }
}

fn floats(items: &[Value]) -> impl Iterator<Item = Result<f64>> {
    items.iter().enumerate().map(|(index, item)| item.as_float().in_item(index))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn rounding_gives_an_integer_only_where_one_fits() {
        assert_eq!(on("-0.4", round), "0");
        assert_eq!(on("9007199254740993", floor), "9007199254740993");
        assert_eq!(on("1e21", ceil), "1e+21");
    }

    #[test]
    fn the_item_that_is_not_a_number_is_named() {
        assert_eq!(on(r#"[1,"2"]"#, sum), "item 1: expected number value, got string");
        assert_eq!(on("[]", max), "the array is empty");
    }
}
