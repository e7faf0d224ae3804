//! Deep merges, which change neither side.

use pipesmith_core::limits::MAX_VALUE_DEPTH;
use pipesmith_core::{Arena, Entry, Error, Result, Value, error};

use crate::arrays::{extended, spread};

/// What becomes of two values under one key, unless both are objects.
#[derive(Clone, Copy)]
enum Collision {
    Gather,
    Replace,
}

pub fn assign<'a>(arena: &'a Arena, target: Value<'a>, with: Value<'a>) -> Result<Value<'a>> {
    combined(arena, target, with, Collision::Replace)
}

pub fn merge<'a>(arena: &'a Arena, target: Value<'a>, with: Value<'a>) -> Result<Value<'a>> {
    combined(arena, target, with, Collision::Gather)
}

pub fn squash<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    squashed(arena, &mut target.as_array()?.iter().copied(), MAX_VALUE_DEPTH)
}

/// Sorts all the objects' entries together, since merging one at a time would copy the result for each.
fn squashed<'a>(
    arena: &'a Arena,
    items: &mut dyn Iterator<Item = Value<'a>>,
    depth: usize,
) -> Result<Value<'a>> {
    let mut entries = arena.vec(0);
    for item in items {
        let Value::Object(object) = item else { continue };
        arena.reserve(size_of_val(object))?;
        entries.extend_from_slice_copy(object);
    }
    entries.sort_by_key(|entry| entry.key);
    let mut result = arena.vec(entries.len());
    for namesakes in entries.chunk_by(|left, right| left.key == right.key) {
        // Only the leading objects merge: any other collision makes an array, which gathers the rest.
        let objects = namesakes.iter().take_while(|entry| matches!(entry.value, Value::Object(_))).count();
        let (leading, rest) = namesakes.split_at(objects.max(1));
        let first = match leading {
            [only] => only.value,
            _ => squashed(arena, &mut leading.iter().map(|entry| entry.value), deeper(depth)?)?,
        };
        let gather = |value, next: &Entry<'a>| collided(arena, value, next.value, Collision::Gather, depth);
        result.push(Entry::new(leading[0].key, rest.iter().try_fold(first, gather)?));
    }
    Ok(Value::Object(result.into_bump_slice()))
}

/// How many more levels may be entered, after this one.
fn deeper(depth: usize) -> Result<usize> {
    depth
        .checked_sub(1)
        .ok_or_else(|| error!("the objects are nested more than {MAX_VALUE_DEPTH} levels deep"))
}

fn combined<'a>(arena: &'a Arena, target: Value<'a>, with: Value<'a>, rule: Collision) -> Result<Value<'a>> {
    match (target, with) {
        (Value::Array(items), _) => extended(arena, items, spread(&with)).map(Value::Array),
        (Value::Object(_), Value::Object(_)) => collided(arena, target, with, rule, MAX_VALUE_DEPTH),
        (Value::Object(_), _) => Ok(target),
        _ => Err(Error::wrong_type("object or array", target)),
    }
}

fn collided<'a>(
    arena: &'a Arena,
    old: Value<'a>,
    new: Value<'a>,
    rule: Collision,
    depth: usize,
) -> Result<Value<'a>> {
    match (old, new, rule) {
        (Value::Object(old), Value::Object(new), _) => {
            merged(arena, old, new, rule, deeper(depth)?).map(Value::Object)
        }
        (_, _, Collision::Replace) => Ok(new),
        (Value::Array(items), ..) => extended(arena, items, spread(&new)).map(Value::Array),
        _ => extended(arena, arena.alloc([old]), spread(&new)).map(Value::Array),
    }
}

fn merged<'a>(
    arena: &'a Arena,
    mut old: &'a [Entry<'a>],
    new: &[Entry<'a>],
    rule: Collision,
    depth: usize,
) -> Result<&'a [Entry<'a>]> {
    if old.last().zip(new.first()).is_none_or(|(last, first)| last.key < first.key) {
        return extended(arena, old, new);
    }
    arena.reserve(size_of_val(old) + size_of_val(new))?;
    let mut result = arena.vec(old.len() + new.len());
    for &entry in new {
        let (before, rest) = old.split_at(old.partition_point(|other| other.key < entry.key));
        result.extend_from_slice_copy(before);
        old = rest;
        result.push(match rest {
            [namesake, after @ ..] if namesake.key == entry.key => {
                old = after;
                Entry::new(entry.key, collided(arena, namesake.value, entry.value, rule, depth)?)
            }
            _ => entry,
        });
    }
    result.extend_from_slice_copy(old);
    Ok(result.into_bump_slice())
}

#[cfg(test)]
mod tests {
    use pipesmith_core::json;

    use super::*;
    use crate::testing::on;

    const OLD: &str = r#"{"a":{"x":1,"z":null},"c":[1],"d":{"k":1}}"#;
    const NEW: &[u8] = br#"{"a":{"y":2,"z":[3]},"b":0,"c":[2],"d":5}"#;

    #[test]
    fn merging_gathers_and_assigning_replaces() {
        let merged = on(OLD, |arena, old| merge(arena, old, json::parse(NEW, arena)?));
        assert_eq!(merged, r#"{"a":{"x":1,"y":2,"z":[null,3]},"b":0,"c":[1,2],"d":[{"k":1},5]}"#);
        let assigned = on(OLD, |arena, old| assign(arena, old, json::parse(NEW, arena)?));
        assert_eq!(assigned, r#"{"a":{"x":1,"y":2,"z":[3]},"b":0,"c":[2],"d":5}"#);
    }

    #[test]
    fn the_target_is_left_as_it_was() {
        let after = on(OLD, |arena, old| {
            let new = json::parse(NEW, arena)?;
            merge(arena, old, new)
                .and(assign(arena, old, new))
                .and(squash(arena, arena.array([old, new])))?;
            Ok(old)
        });
        assert_eq!(after, OLD);
    }

    #[test]
    fn squashing_keeps_the_order_of_colliding_values_and_skips_other_items() {
        assert_eq!(
            on(r#"[{"b":1},7,{"a":{"x":1},"b":2},{"a":{"x":2},"b":[3]}]"#, squash),
            r#"{"a":{"x":[1,2]},"b":[1,2,3]}"#
        );
    }

    #[test]
    fn squashing_is_merging_one_after_another() {
        let objects = format!(r#"[{OLD},{OLD},{{"a":{{"x":{{}}}}}},{},{OLD}]"#, str::from_utf8(NEW).unwrap());
        let merged = on(&objects, |arena, objects| {
            objects.as_array()?.iter().try_fold(Value::Object(&[]), |all, &next| merge(arena, all, next))
        });
        assert_eq!(on(&objects, squash), merged);
    }

    #[test]
    fn many_nested_objects_squash_within_the_memory_limit() {
        let objects =
            Vec::from_iter((0..20_000).rev().map(|key| format!(r#"{{"a":{{"b":{{"{key}":1}}}}}}"#)));
        let length = on(&format!("[{}]", objects.join(",")), |arena, objects| {
            let inner = squash(arena, objects)?.get(b"a").and_then(|outer| outer.get(b"b"));
            crate::arrays::length(arena, inner.unwrap())
        });
        assert_eq!(length, "20000");
    }
}
