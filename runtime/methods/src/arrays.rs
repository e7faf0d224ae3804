//! Methods of arrays, some of which strings and objects share.

use std::ops::Range;

use pipesmith_core::{Arena, Entry, Error, Result, Value, bail, error};

use crate::{gather, like, position, strings};

pub fn append<'a>(arena: &'a Arena, target: Value<'a>, values: &[Value<'a>]) -> Result<Value<'a>> {
    extended(arena, target.as_array()?, values).map(Value::Array)
}

pub fn concat<'a>(arena: &'a Arena, target: Value<'a>, arrays: &[Value<'a>]) -> Result<Value<'a>> {
    arrays
        .iter()
        .try_fold(target.as_array()?, |items, more| extended(arena, items, more.as_array()?))
        .map(Value::Array)
}

pub(crate) fn extended<'a, T: Copy>(arena: &'a Arena, items: &'a [T], more: &[T]) -> Result<&'a [T]> {
    arena.reserve(size_of_val(items) + size_of_val(more))?;
    Ok(arena.extend(items, more))
}

pub fn contains<'a>(arena: &'a Arena, target: Value<'a>, value: Value<'a>) -> Result<Value<'a>> {
    Ok(Value::Bool(match target {
        Value::String(text) | Value::Bytes(text) => strings::find(text, value.to_text(arena)?).is_some(),
        Value::Array(items) => items.iter().any(|&item| value.equals(item)),
        Value::Object(entries) => entries.iter().any(|entry| value.equals(entry.value)),
        _ => return Err(Error::wrong_type("string, array or object", target)),
    }))
}

pub fn enumerated<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let numbered = |(index, &item)| {
        Value::Object(arena.alloc([Entry::new(b"index", Value::Int(index)), Entry::new(b"value", item)]))
    };
    gather(arena, (0..).zip(target.as_array()?).map(numbered))
}

pub fn find<'a>(_: &'a Arena, target: Value<'a>, value: Value<'a>) -> Result<Value<'a>> {
    Ok(position(target.as_array()?.iter().position(|&item| value.equals(item))))
}

pub fn find_all<'a>(arena: &'a Arena, target: Value<'a>, value: Value<'a>) -> Result<Value<'a>> {
    let found = (0..).zip(target.as_array()?).filter(|(_, item)| value.equals(**item));
    gather(arena, found.map(|(index, _)| Value::Int(index)))
}

pub fn flatten<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    gather(arena, target.as_array()?.iter().flat_map(spread).copied())
}

/// An array's items, or any other value alone.
pub(crate) fn spread<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    match value {
        Value::Array(items) => items,
        _ => std::slice::from_ref(value),
    }
}

#[inline]
pub fn index<'a>(_: &'a Arena, target: Value<'a>, index: i64) -> Result<Value<'a>> {
    let within = |length: usize| {
        let place = usize::try_from(from_start(index, length)).ok().filter(|&place| place < length);
        place.ok_or_else(|| error!("index {index} is out of bounds for a length of {length}"))
    };
    match target {
        Value::Array(items) => Ok(items[within(items.len())?]),
        Value::Bytes(bytes) => Ok(Value::Int(bytes[within(bytes.len())?].into())),
        _ => Err(Error::wrong_type("array", target)),
    }
}

/// A negative index counts from the end.
fn from_start(index: i64, length: usize) -> i64 {
    if index < 0 { index + length as i64 } else { index }
}

#[inline]
pub fn length<'a>(_: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let length = match target {
        Value::String(text) | Value::Bytes(text) => text.len(),
        Value::Array(items) => items.len(),
        Value::Object(entries) => entries.len(),
        _ => return Err(Error::wrong_type("string, array or object", target)),
    };
    Ok(Value::Int(length as i64))
}

pub fn slice<'a>(_: &'a Arena, target: Value<'a>, low: i64, high: Option<i64>) -> Result<Value<'a>> {
    match target {
        Value::String(text) | Value::Bytes(text) => Ok(like(target, &text[bounds(low, high, text.len())?])),
        Value::Array(items) => Ok(Value::Array(&items[bounds(low, high, items.len())?])),
        _ => Err(Error::wrong_type("array or string", target)),
    }
}

fn bounds(low: i64, high: Option<i64>, length: usize) -> Result<Range<usize>> {
    if let Some(high) = high.filter(|&high| high > 0 && low >= high) {
        bail!("the lower bound {low} is not less than the upper bound {high}");
    }
    let place = |bound| usize::try_from(from_start(bound, length)).unwrap_or(0);
    let (start, end) = (place(low), high.map_or(length, place).min(length));
    if start > end {
        bail!("the lower bound {start} is past the upper bound {end}, for a length of {length}");
    }
    Ok(start..end)
}

pub fn zip<'a>(arena: &'a Arena, target: Value<'a>, arrays: &[Value<'a>]) -> Result<Value<'a>> {
    if arrays.is_empty() {
        bail!("there is nothing to zip with: give at least one array");
    }
    let mut columns = arena.vec(1 + arrays.len());
    for array in [target].iter().chain(arrays) {
        columns.push(array.as_array()?);
    }
    let length = columns[0].len();
    if let Some(other) = columns.iter().find(|column| column.len() != length) {
        bail!("the arrays have different lengths: {length} and {}", other.len());
    }
    gather(arena, (0..length).map(|row| arena.array(columns.iter().map(|column| column[row]))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn slices_clamp_their_ends_but_not_a_start_past_the_end() {
        let cut = |low, high| on("[0,1,2]", |arena, items| slice(arena, items, low, high));
        assert_eq!(cut(i64::MIN, Some(i64::MAX)), "[0,1,2]");
        assert_eq!(cut(1, Some(-1)), "[1]");
        assert_eq!(cut(3, None), "[]");
        assert_eq!(cut(4, None), "the lower bound 4 is past the upper bound 3, for a length of 3");
        assert_eq!(cut(1, Some(1)), "the lower bound 1 is not less than the upper bound 1");
    }

    #[test]
    fn large_integers_are_told_apart() {
        let neighbour = Value::Int(9_007_199_254_740_993);
        assert_eq!(on("[9007199254740992]", |arena, items| contains(arena, items, neighbour)), "false");
    }
}
