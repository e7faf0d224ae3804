//! Sorting, and removing duplicates.

use std::cmp::Ordering;

use pipesmith_core::{Arena, Entry, Error, Result, Value};

use crate::queries::{ask, holds};
use crate::{Query, Within};

/// What an item is compared by. Whole numbers are held exactly, so that large neighbours stay apart.
#[derive(Clone, Copy)]
enum Key<'a> {
    Whole(i128),
    /// Never equal to a whole one.
    Float(f64),
    Text(&'a [u8]),
}

impl<'a> Key<'a> {
    fn of(value: Value<'a>) -> Result<Self> {
        /// Every integer of up to this many digits fits an `i64`. A longer one may be rounded by `numeric`.
        const SAFE_DIGITS: usize = i64::MAX.ilog10() as usize;
        if let Value::Number(text) = value
            && text.len() > SAFE_DIGITS
            && let Some(whole) = str::from_utf8(text).ok().and_then(|text| text.parse().ok())
        {
            return Ok(Self::Whole(whole));
        }
        match value.numeric() {
            Value::String(text) | Value::Bytes(text) => Ok(Self::Text(text)),
            Value::Int(int) => Ok(Self::Whole(int.into())),
            Value::Uint(uint) => Ok(Self::Whole(uint.into())),
            Value::Float(float) if float.fract() == 0.0 && float.abs() < i128::MAX as f64 => {
                Ok(Self::Whole(float as i128))
            }
            Value::Float(float) => Ok(Self::Float(float)),
            _ => Err(Error::wrong_type("number or string", value)),
        }
    }

    fn is_text(self) -> bool {
        matches!(self, Self::Text(_))
    }

    fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Text(left), Self::Text(right)) => left.cmp(right),
            (Self::Whole(left), Self::Whole(right)) => left.cmp(&right),
            (Self::Float(left), Self::Float(right)) => left.total_cmp(&right),
            (Self::Whole(left), Self::Float(right)) => {
                (left as f64).total_cmp(&right).then(0.0_f64.total_cmp(&right))
            }
            (Self::Float(_), Self::Whole(_)) => other.compare(self).reverse(),
            _ => self.is_text().cmp(&other.is_text()),
        }
    }
}

/// Each item's key with its index, in order of key and then of index.
fn ranked<'a>(arena: &'a Arena, items: &[Value<'a>], by: Query<'_, 'a>) -> Result<&'a [(Key<'a>, usize)]> {
    arena.reserve(items.len() * size_of::<(Key, usize)>())?;
    let mut keys = arena.vec(items.len());
    for (index, &item) in items.iter().enumerate() {
        keys.push((ask(arena, by, item).and_then(Key::of).in_item(index)?, index));
    }
    keys.sort_unstable_by(|left, right| left.0.compare(right.0).then(left.1.cmp(&right.1)));
    Ok(keys.into_bump_slice())
}

pub fn sort_by<'a>(arena: &'a Arena, target: Value<'a>, query: Query<'_, 'a>) -> Result<Value<'a>> {
    let items @ [_, _, ..] = target.as_array()? else { return Ok(target) };
    match ranked(arena, items, query)? {
        [(least, _), .., (greatest, _)] if least.is_text() != greatest.is_text() => {
            Err(Error::new("numbers and strings can't be sorted together"))
        }
        keys => Ok(arena.array(keys.iter().map(|&(_, index)| items[index]))),
    }
}

pub fn sort<'a>(arena: &'a Arena, target: Value<'a>, compare: Option<Query<'_, 'a>>) -> Result<Value<'a>> {
    let Some(compare) = compare else { return sort_by(arena, target, &mut Ok) };
    let items = arena.slice(target.as_array()?);
    merge_sort(items, arena.filled(items.len() / 2, Value::Null), &mut |left, right| {
        let pair = arena.alloc([Entry::new(b"left", left), Entry::new(b"right", right)]);
        holds(arena, compare, Value::Object(pair))
    })?;
    Ok(Value::Array(items))
}

/// A stable sort whose comparison may fail, or contradict itself, which the standard one can't allow.
fn merge_sort<T: Copy>(
    items: &mut [T],
    spare: &mut [T],
    before: &mut dyn FnMut(T, T) -> Result<bool>,
) -> Result<()> {
    /// Go sorts this many by insertion too, so that even a `<=` gives the same order.
    const SHORT: usize = 12;
    if items.len() <= SHORT {
        for next in 1..items.len() {
            let mut place = next;
            while place > 0 && before(items[place], items[place - 1])? {
                items.swap(place, place - 1);
                place -= 1;
            }
        }
        return Ok(());
    }
    let middle = items.len() / 2;
    merge_sort(&mut items[..middle], spare, before)?;
    merge_sort(&mut items[middle..], spare, before)?;
    spare[..middle].copy_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let place = left + right - middle;
        if right < items.len() && before(items[right], spare[left])? {
            items[place] = items[right];
            right += 1;
        } else {
            items[place] = spare[left];
            left += 1;
        }
    }
    Ok(())
}

pub fn unique<'a>(arena: &'a Arena, target: Value<'a>, mut emit: Option<Query<'_, 'a>>) -> Result<Value<'a>> {
    let items = target.as_array()?;
    let keys = ranked(arena, items, &mut |item| match emit.as_mut().map_or(Ok(item), |emit| emit(item))? {
        time @ Value::Timestamp(_) => time.to_text(arena).map(Value::String),
        other => Ok(other),
    })?;
    let is_first = arena.filled(items.len(), false);
    for equals in keys.chunk_by(|left, right| left.0.compare(right.0).is_eq()) {
        is_first[equals[0].1] = true;
    }
    Ok(arena.array(items.iter().zip(is_first).filter(|(_, is_first)| **is_first).map(|(&item, _)| item)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn large_integers_are_compared_exactly() {
        let ids = "[9007199254740993,9007199254740992,18446744073709551615,18446744073709551614]";
        let sorted = "[9007199254740992,9007199254740993,18446744073709551614,18446744073709551615]";
        assert_eq!(on(ids, |arena, items| sort(arena, items, None)), sorted);
        assert_eq!(on(ids, |arena, items| unique(arena, items, None)), ids);
    }

    #[test]
    fn equal_numbers_are_one_however_they_are_spelled() {
        assert_eq!(
            on(r#"[1.0,"1",1,0,-0.0,0.5,5e-1]"#, |arena, items| unique(arena, items, None)),
            r#"[1.0,"1",0,0.5]"#
        );
        assert_eq!(on("[1.0,-0.5,1,-1]", |arena, items| sort(arena, items, None)), "[-1,-0.5,1.0,1]");
    }

    #[test]
    fn mixed_kinds_fail_but_a_lone_item_is_never_compared() {
        assert_eq!(
            on(r#"[1,"a"]"#, |arena, items| sort(arena, items, None)),
            "numbers and strings can't be sorted together"
        );
        assert_eq!(on("[null]", |arena, items| sort(arena, items, None)), "[null]");
    }

    #[test]
    fn the_merge_sort_agrees_with_the_standard_stable_one() {
        for length in 0..100 {
            let mut items: Vec<_> = (0..length).map(|index| (index * 7919 % 13, index)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            merge_sort(&mut items, &mut vec![(0, 0); length / 2], &mut |left, right| Ok(left.0 < right.0))
                .unwrap();
            assert_eq!(items, expected);
        }
    }
}
