//! Reading and writing by path. A segment is an object's key or an array's index.

use crate::limits::MAX_VALUE_DEPTH;
use crate::{Arena, Result, Value, bail, object};

/// One segment of [`get`].
#[inline(always)]
pub fn step<'a>(value: Value<'a>, segment: &[u8], arena: &'a Arena) -> Value<'a> {
    *reach(value, segment, arena)
}

/// As [`step`], by reference.
#[inline(always)]
pub fn reach<'a>(value: Value<'a>, segment: &[u8], arena: &'a Arena) -> &'a Value<'a> {
    match value {
        Value::Object(entries) => object::find(entries, segment).unwrap_or(&Value::Null),
        Value::Array(items) => step_into_array(items, segment, arena),
        _ => &Value::Null,
    }
}

#[inline(never)]
fn step_into_array<'a>(items: &'a [Value<'a>], segment: &[u8], arena: &'a Arena) -> &'a Value<'a> {
    match index_in(items, segment) {
        Some(index) => &items[index],
        None if segment == b"*" && !items.is_empty() => arena.alloc(Value::Array(items)),
        None => &Value::Null,
    }
}

/// What [`find`] finds, or else null.
#[inline]
pub fn get<'a>(value: Value<'a>, path: &[&[u8]], arena: &'a Arena) -> Value<'a> {
    find(value, path, arena).unwrap_or(Value::Null)
}

/// The value at `path`. On an array, `*` gathers the rest of the path from the items that have it, if any do.
pub fn find<'a>(value: Value<'a>, path: &[&[u8]], arena: &'a Arena) -> Option<Value<'a>> {
    find_within(value, path, arena, MAX_VALUE_DEPTH)
}

fn find_within<'a>(
    mut value: Value<'a>,
    path: &[&[u8]],
    arena: &'a Arena,
    depth: usize,
) -> Option<Value<'a>> {
    for (position, &segment) in path.iter().enumerate() {
        value = match value {
            Value::Object(entries) => object::get(entries, segment)?,
            Value::Array(items) if segment == b"*" => {
                let (rest, depth) = (&path[position + 1..], depth.checked_sub(1)?);
                let gathered =
                    arena.array(items.iter().filter_map(|item| find_within(*item, rest, arena, depth)));
                return Some(gathered).filter(|gathered| !matches!(gathered, Value::Array([])));
            }
            Value::Array(items) => items[index_in(items, segment)?],
            _ => return None,
        };
    }
    Some(value)
}

fn index_in(items: &[Value], segment: &[u8]) -> Option<usize> {
    let index: i64 = str::from_utf8(segment).ok()?.parse().ok()?;
    usize::try_from(index).ok().filter(|&index| index < items.len())
}

/// The segments of `a.b.c`, in which `~1` stands for a dot and `~0` for a tilde.
pub fn split<'a>(dotted: &'a [u8], arena: &'a Arena) -> &'a [&'a [u8]] {
    let mut segments = arena.vec(4);
    segments.extend(dotted.split(|&byte| byte == b'.').map(|segment| unescape(segment, arena)));
    segments.into_bump_slice()
}

fn unescape<'a>(mut segment: &'a [u8], arena: &'a Arena) -> &'a [u8] {
    if !segment.contains(&b'~') {
        return segment;
    }
    let mut plain = arena.vec(segment.len());
    loop {
        let (byte, rest) = match segment {
            [b'~', b'0', rest @ ..] => (b'~', rest),
            [b'~', b'1', rest @ ..] => (b'.', rest),
            [byte, rest @ ..] => (*byte, rest),
            [] => return plain.into_bump_slice(),
        };
        plain.push(byte);
        segment = rest;
    }
}

/// A copy of `root` with `value` at `path`. Missing and null parents become objects; `-` appends to an array.
pub fn set<'a>(root: Value<'a>, path: &[&'a [u8]], value: Value<'a>, arena: &'a Arena) -> Result<Value<'a>> {
    let Some((&segment, rest)) = path.split_first() else { return Ok(value) };
    if path.len() > MAX_VALUE_DEPTH {
        bail!("the path has more than {MAX_VALUE_DEPTH} segments");
    }
    let shown = || String::from_utf8_lossy(segment);
    let entries = match root {
        Value::Object(entries) => entries,
        Value::Null | Value::Nothing => &[],
        Value::Array(items) if segment == b"-" => {
            return Ok(Value::Array(arena.extend(items, &[set(Value::Null, rest, value, arena)?])));
        }
        Value::Array(items) => {
            let Some(index) = index_in(items, segment) else {
                bail!(
                    "cannot set `{}` in an array of {} items: use an index, or `-` to append",
                    shown(),
                    items.len()
                );
            };
            if !rest.is_empty() && matches!(items[index], Value::Null) {
                bail!("cannot set a field below array item {index}, which is null");
            }
            let copy = arena.slice(items);
            copy[index] = set(items[index], rest, value, arena)?;
            return Ok(Value::Array(copy));
        }
        _ => bail!("cannot set `{}` in a {} value: it is not an object", shown(), root.type_name()),
    };
    let child = match rest {
        [] => value,
        _ => set(object::get(entries, segment).unwrap_or(Value::Null), rest, value, arena)?,
    };
    Ok(Value::Object(object::insert(arena, entries, segment, child)))
}

/// A copy of `root` without what is at `path`, if anything is.
pub fn delete<'a>(root: Value<'a>, path: &[&[u8]], arena: &'a Arena) -> Value<'a> {
    without(root, path, arena).unwrap_or(root)
}

fn without<'a>(root: Value<'a>, path: &[&[u8]], arena: &'a Arena) -> Option<Value<'a>> {
    let (&segment, rest) = path.split_first().filter(|_| path.len() <= MAX_VALUE_DEPTH)?;
    match root {
        Value::Object(entries) => {
            let index = object::position(entries, segment).ok()?;
            if rest.is_empty() {
                return Some(Value::Object(object::without(arena, entries, index)));
            }
            let child = without(entries[index].value, rest, arena)?;
            let copy = arena.slice(entries);
            copy[index].value = child;
            Some(Value::Object(copy))
        }
        Value::Array(items) => {
            let index = index_in(items, segment)?;
            if rest.is_empty() {
                return Some(Value::Array(object::without(arena, items, index)));
            }
            let child = without(items[index], rest, arena)?;
            let copy = arena.slice(items);
            copy[index] = child;
            Some(Value::Array(copy))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{json, shown};

    const DOCUMENT: &str = r#"{"a.b":1,"xs":[{"k":2},{},{"k":null}]}"#;

    #[test]
    fn reads_keys_indexes_and_wildcards() {
        let arena = &Arena::new();
        let read =
            |path: &'static str| shown(get(json(DOCUMENT, arena), split(path.as_bytes(), arena), arena));
        assert_eq!(["a~1b", "xs.0.k", "xs.*.k"].map(read), ["1", "2", "[2,null]"]);
        assert_eq!(["a~1b.c", "xs.3", "xs.-1", "xs.*.none", "*"].map(read), ["null"; 5]);
    }

    #[test]
    fn writes_to_a_copy() {
        let arena = &Arena::new();
        let root = json(DOCUMENT, arena);
        let write =
            |path: &'static str| set(root, split(path.as_bytes(), arena), Value::Int(9), arena).map(shown);
        assert_eq!(write("n.0").unwrap(), r#"{"a.b":1,"n":{"0":9},"xs":[{"k":2},{},{"k":null}]}"#);
        assert_eq!(write("xs.2.k.j").unwrap(), r#"{"a.b":1,"xs":[{"k":2},{},{"k":{"j":9}}]}"#);
        assert_eq!(write("xs.-").unwrap(), r#"{"a.b":1,"xs":[{"k":2},{},{"k":null},9]}"#);
        assert!(write("a~1b.c").is_err() && write("xs.3").is_err());

        let remove = |path: &'static str| shown(delete(root, split(path.as_bytes(), arena), arena));
        assert_eq!(remove("xs.0.k"), r#"{"a.b":1,"xs":[{},{},{"k":null}]}"#);
        assert_eq!(remove("xs.1"), r#"{"a.b":1,"xs":[{"k":2},{"k":null}]}"#);
        assert_eq!(remove("xs.7.k"), DOCUMENT);
    }
}
