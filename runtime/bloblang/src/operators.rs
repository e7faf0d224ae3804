//! Bloblang's operators and conditions.

use std::cmp::Ordering;

use pipesmith_core::{Arena, Error, Result, Timestamp, Value, bail, error};

/// Two numbers in their common type: float if either is, else signed if either is.
enum Operands {
    Ints(i64, i64),
    Uints(u64, u64),
    Floats(f64, f64),
}

#[inline(always)]
fn operands(left: Value, right: Value) -> Option<Operands> {
    use Value::{Float, Int, Uint};
    Some(match (left.numeric(), right.numeric()) {
        (Int(left), Int(right)) => Operands::Ints(left, right),
        (Int(left), Uint(right)) => Operands::Ints(left, right.cast_signed()),
        (Uint(left), Int(right)) => Operands::Ints(left.cast_signed(), right),
        (Uint(left), Uint(right)) => Operands::Uints(left, right),
        (left @ Float(_), right) | (left, right @ Float(_)) => {
            Operands::Floats(left.as_float().ok()?, right.as_float().ok()?)
        }
        _ => return None,
    })
}

#[cold]
fn mismatch(verb: &str, left: Value, right: Value) -> Error {
    error!("cannot {verb} types {} and {}", left.type_name(), right.type_name())
}

pub fn add<'a>(arena: &'a Arena, left: Value<'a>, right: Value<'a>) -> Result<Value<'a>> {
    if let Value::String(head) | Value::Bytes(head) = left {
        let tail = text(arena, right).ok_or_else(|| mismatch("add", left, right))?;
        arena.reserve(tail.len())?;
        return Ok(Value::String(arena.extend(head, tail)));
    }
    match operands(left, right) {
        Some(Operands::Ints(left, right)) => Ok(Value::Int(left.wrapping_add(right))),
        Some(Operands::Uints(left, right)) => Ok(Value::Uint(left.wrapping_add(right))),
        Some(Operands::Floats(left, right)) => Ok(Value::Float(left + right)),
        None => Err(mismatch("add", left, right)),
    }
}

pub fn subtract<'a>(left: Value, right: Value) -> Result<Value<'a>> {
    match operands(left, right) {
        Some(Operands::Ints(left, right)) => Ok(Value::Int(left.wrapping_sub(right))),
        Some(Operands::Uints(left, right)) => Ok(Value::Uint(left.wrapping_sub(right))),
        Some(Operands::Floats(left, right)) => Ok(Value::Float(left - right)),
        None => Err(mismatch("subtract", left, right)),
    }
}

pub fn multiply<'a>(left: Value, right: Value) -> Result<Value<'a>> {
    match operands(left, right) {
        Some(Operands::Ints(left, right)) => Ok(Value::Int(left.wrapping_mul(right))),
        Some(Operands::Uints(left, right)) => Ok(Value::Uint(left.wrapping_mul(right))),
        Some(Operands::Floats(left, right)) => Ok(Value::Float(left * right)),
        None => Err(mismatch("multiply", left, right)),
    }
}

pub fn divide<'a>(left: Value, right: Value) -> Result<Value<'a>> {
    match (left.as_float(), right.as_float()) {
        (Ok(_), Ok(0.0)) => bail!("attempted to divide by zero"),
        (Ok(left), Ok(right)) => Ok(Value::Float(left / right)),
        _ => Err(mismatch("divide", left, right)),
    }
}

pub fn remainder<'a>(left: Value, right: Value) -> Result<Value<'a>> {
    match (left.as_int(), right.as_int()) {
        (Ok(_), Ok(0)) => bail!("attempted to divide by zero"),
        (Ok(left), Ok(right)) => Ok(Value::Int(left.wrapping_rem(right))),
        _ => Err(mismatch("take the remainder of", left, right)),
    }
}

#[inline]
pub fn less(arena: &Arena, left: Value, right: Value) -> Result<bool> {
    Ok(compare(arena, left, right)?.is_some_and(Ordering::is_lt))
}

#[inline]
pub fn less_or_equal(arena: &Arena, left: Value, right: Value) -> Result<bool> {
    Ok(compare(arena, left, right)?.is_some_and(Ordering::is_le))
}

#[inline]
pub fn greater(arena: &Arena, left: Value, right: Value) -> Result<bool> {
    Ok(compare(arena, left, right)?.is_some_and(Ordering::is_gt))
}

#[inline]
pub fn greater_or_equal(arena: &Arena, left: Value, right: Value) -> Result<bool> {
    Ok(compare(arena, left, right)?.is_some_and(Ordering::is_ge))
}

/// `None` where a NaN is involved.
fn compare(arena: &Arena, left: Value, right: Value) -> Result<Option<Ordering>> {
    match (left.numeric(), right.numeric()) {
        (Value::Int(left), Value::Int(right)) => Ok(Some(left.cmp(&right))),
        (Value::Float(left), Value::Int(right)) => Ok(left.partial_cmp(&(right as f64))),
        (Value::Float(left), Value::Float(right)) => Ok(left.partial_cmp(&right)),
        (left, right) => compare_others(arena, left, right),
    }
}

#[inline(never)]
fn compare_others(arena: &Arena, left: Value, right: Value) -> Result<Option<Ordering>> {
    let order = match (left, right) {
        (Value::Uint(left), Value::Uint(right)) => left.cmp(&right),
        (Value::Int(left), Value::Uint(right)) => i128::from(left).cmp(&right.into()),
        (Value::Uint(left), Value::Int(right)) => i128::from(left).cmp(&right.into()),
        (left @ Value::Float(_), right) | (left, right @ Value::Float(_)) => {
            return match (left.as_float(), right.as_float()) {
                (Ok(left), Ok(right)) => Ok(left.partial_cmp(&right)),
                _ => Err(mismatch("compare", left, right)),
            };
        }
        _ => compare_instants(left, right)
            .or_else(|| Some(text(arena, left)?.cmp(text(arena, right)?)))
            .ok_or_else(|| mismatch("compare", left, right))?,
    };
    Ok(Some(order))
}

/// Orders a timestamp against another, or against RFC 3339 text, whatever their zones.
fn compare_instants(left: Value, right: Value) -> Option<Ordering> {
    fn instant(value: Value) -> Option<(i64, u32)> {
        let timestamp = match value {
            Value::Timestamp(timestamp) => *timestamp,
            Value::String(text) | Value::Bytes(text) => Timestamp::parse_rfc3339(text)?,
            _ => return None,
        };
        Some((timestamp.seconds, timestamp.nanos))
    }

    if !matches!(left, Value::Timestamp(_)) && !matches!(right, Value::Timestamp(_)) {
        return None;
    }
    Some(instant(left)?.cmp(&instant(right)?))
}

fn text<'a>(arena: &'a Arena, value: Value<'a>) -> Option<&'a [u8]> {
    match value {
        Value::String(text) | Value::Bytes(text) => Some(text),
        Value::Timestamp(_) => value.to_text(arena).ok(),
        _ => None,
    }
}

/// The operand of `!` and the condition of an `if` statement, which take nothing but a bool.
#[inline]
pub fn strict_bool(value: Value) -> Result<bool> {
    match value {
        Value::Bool(truth) => Ok(truth),
        _ => Err(Error::wrong_type("bool", value)),
    }
}

/// The condition of an `if` expression, where null is false.
#[inline]
pub fn condition(value: Value) -> Result<bool> {
    if matches!(value, Value::Null) { Ok(false) } else { strict_bool(value) }
}

/// A case of a `match`, which is skipped unless it gives `true`.
#[inline]
pub fn is_true(value: Value) -> bool {
    matches!(value, Value::Bool(true))
}

/// The left of `|` or `or`, unless the right is to replace it.
#[inline]
pub fn usable(left: Result<Value<'_>>) -> Option<Value<'_>> {
    left.ok().filter(|value| !matches!(value, Value::Null | Value::Deleted | Value::Nothing))
}

/// `throw(why)`
#[cold]
pub fn throw<'a>(why: &[u8]) -> Result<Value<'a>> {
    Err(Error::new(String::from_utf8_lossy(why)))
}

/// Says which part of the mapping an error came from.
#[inline]
pub fn at<T>(result: Result<T>, part: &'static str) -> Result<T> {
    match result {
        Ok(value) => Ok(value),
        Err(error) => Err(blame(error, part)),
    }
}

#[cold]
fn blame(error: Error, part: &str) -> Error {
    error.context(format_args!("`{part}`"))
}
