//! Methods that run a query on each item of an array or entry of an object.

use pipesmith_core::{Arena, Entry, Error, Result, Value, object};

use crate::objects::key_value;
use crate::{Query, Within, position};

/// Runs a query for one turn of a loop, which must end once the arena is full.
#[inline(always)]
pub(crate) fn ask<'a>(arena: &'a Arena, query: Query<'_, 'a>, context: Value<'a>) -> Result<Value<'a>> {
    arena.check()?;
    query(context)
}

pub(crate) fn holds<'a>(arena: &'a Arena, test: Query<'_, 'a>, context: Value<'a>) -> Result<bool> {
    match ask(arena, test, context)? {
        Value::Bool(answer) => Ok(answer),
        other => Err(Error::wrong_type("bool", other)),
    }
}

/// The first item for which the test gives `wanted`.
fn first<'a>(
    arena: &'a Arena,
    items: &[Value<'a>],
    test: Query<'_, 'a>,
    wanted: bool,
) -> Result<Option<usize>> {
    for (index, &item) in items.iter().enumerate() {
        if holds(arena, test, item).in_item(index)? == wanted {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

pub fn all<'a>(arena: &'a Arena, target: Value<'a>, test: Query<'_, 'a>) -> Result<Value<'a>> {
    let items = target.as_array()?;
    Ok(Value::Bool(!items.is_empty() && first(arena, items, test, false)?.is_none()))
}

pub fn any<'a>(arena: &'a Arena, target: Value<'a>, test: Query<'_, 'a>) -> Result<Value<'a>> {
    Ok(Value::Bool(first(arena, target.as_array()?, test, true)?.is_some()))
}

pub fn find_by<'a>(arena: &'a Arena, target: Value<'a>, query: Query<'_, 'a>) -> Result<Value<'a>> {
    first(arena, target.as_array()?, query, true).map(position)
}

pub fn find_all_by<'a>(arena: &'a Arena, target: Value<'a>, query: Query<'_, 'a>) -> Result<Value<'a>> {
    let mut found = arena.vec(0);
    for (index, &item) in target.as_array()?.iter().enumerate() {
        if holds(arena, query, item).in_item(index)? {
            found.push(position(Some(index)));
        }
    }
    Ok(Value::Array(found.into_bump_slice()))
}

pub fn filter<'a>(arena: &'a Arena, target: Value<'a>, test: Query<'_, 'a>) -> Result<Value<'a>> {
    rebuilt(arena, target, test, |answer, old| matches!(answer, Value::Bool(true)).then_some(old))
}

pub fn map_each<'a>(arena: &'a Arena, target: Value<'a>, query: Query<'_, 'a>) -> Result<Value<'a>> {
    rebuilt(arena, target, query, |new, old| match new {
        Value::Deleted => None,
        Value::Nothing => Some(old),
        _ => Some(new),
    })
}

/// An array or object in which each value is what `choose` makes of the query's answer and the old one.
#[inline]
fn rebuilt<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    query: Query<'_, 'a>,
    choose: impl Fn(Value<'a>, Value<'a>) -> Option<Value<'a>>,
) -> Result<Value<'a>> {
    match target {
        Value::Array(items) => {
            let mut kept = arena.vec(items.len());
            for (index, &item) in items.iter().enumerate() {
                if let Some(value) = choose(ask(arena, query, item).in_item(index)?, item) {
                    kept.push(value);
                }
            }
            Ok(Value::Array(kept.into_bump_slice()))
        }
        Value::Object(entries) => {
            let mut kept = arena.vec(entries.len());
            for &entry in entries {
                let answer = ask(arena, query, key_value(arena, entry)).in_entry(entry.key)?;
                if let Some(value) = choose(answer, entry.value) {
                    kept.push(Entry::new(entry.key, value));
                }
            }
            Ok(Value::Object(kept.into_bump_slice()))
        }
        _ => Err(Error::wrong_type("array or object", target)),
    }
}

pub fn map_each_key<'a>(arena: &'a Arena, target: Value<'a>, query: Query<'_, 'a>) -> Result<Value<'a>> {
    let entries = arena.slice(target.as_object()?);
    for Entry { key, .. } in &mut *entries {
        match ask(arena, query, Value::String(key)).in_entry(key)? {
            Value::String(new) => *key = new,
            Value::Nothing => {}
            other => return Err(Error::wrong_type("string", other)).in_entry(key),
        }
    }
    Ok(Value::Object(object::normalize(entries)))
}

pub fn fold<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    initial: Value<'a>,
    query: Query<'_, 'a>,
) -> Result<Value<'a>> {
    target.as_array()?.iter().enumerate().try_fold(initial, |tally, (index, &item)| {
        let step = arena.alloc([Entry::new(b"tally", tally), Entry::new(b"value", item)]);
        ask(arena, query, Value::Object(step)).in_item(index)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;
    use crate::{arrays, general};

    #[test]
    fn mapping_removes_the_deleted_and_keeps_what_gave_nothing() {
        let mapped = on("[1,2,3]", |arena, items| {
            let mut answers = [Value::Deleted, Value::Nothing, Value::Null].into_iter();
            map_each(arena, items, &mut |_| Ok(answers.next().unwrap()))
        });
        assert_eq!(mapped, "[2,null]");
    }

    #[test]
    fn only_filter_forgives_an_answer_that_is_not_a_bool() {
        assert_eq!(on("[1,true]", |arena, items| filter(arena, items, &mut Ok)), "[true]");
        assert_eq!(
            on("[1,true]", |arena, items| any(arena, items, &mut Ok)),
            "item 0: expected bool value, got number"
        );
    }

    #[test]
    fn a_fold_of_appends_takes_memory_in_proportion() {
        let arena = Arena::new();
        let items = general::range(&arena, 0, 100_000, 1).unwrap();
        let folded = fold(&arena, items, Value::Array(&[]), &mut |step| {
            arrays::append(&arena, step.get(b"tally").unwrap(), &[step.get(b"value").unwrap()])
        });
        assert!(folded.unwrap().equals(items));
        assert_eq!(arena.reserve(pipesmith_core::limits::max_working_bytes() - (64 << 20)), Ok(()));
    }
}
