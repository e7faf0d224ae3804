//! Methods of objects, and those that take a dotted path.

use pipesmith_core::{Arena, ArenaVec, Entry, Error, Result, Value, path};

use crate::gather;

pub fn exists<'a>(arena: &'a Arena, target: Value<'a>, dotted: &[u8]) -> Result<Value<'a>> {
    Ok(Value::Bool(find(arena, target, dotted).is_some()))
}

pub fn get<'a>(arena: &'a Arena, target: Value<'a>, dotted: &[u8]) -> Result<Value<'a>> {
    Ok(find(arena, target, dotted).unwrap_or(Value::Null))
}

fn find<'a>(arena: &'a Arena, target: Value<'a>, dotted: &[u8]) -> Option<Value<'a>> {
    if dotted.iter().any(|byte| matches!(byte, b'.' | b'~')) {
        path::find(target, path::split(dotted, arena), arena)
    } else {
        path::find(target, &[dotted], arena)
    }
}

pub fn keys<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    gather(arena, target.as_object()?.iter().map(|entry| Value::String(entry.key)))
}

pub fn values<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    gather(arena, target.as_object()?.iter().map(|entry| entry.value))
}

pub fn key_values<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    gather(arena, target.as_object()?.iter().map(|&entry| key_value(arena, entry)))
}

pub(crate) fn key_value<'a>(arena: &'a Arena, entry: Entry<'a>) -> Value<'a> {
    Value::Object(
        arena.alloc([Entry::new(b"key", Value::String(entry.key)), Entry::new(b"value", entry.value)]),
    )
}

pub fn explode<'a>(arena: &'a Arena, target: Value<'a>, dotted: &[u8]) -> Result<Value<'a>> {
    target.as_object()?;
    let segments = path::split(arena.bytes(dotted), arena);
    // Nothing can be written back through a `*`, so then each copy is the original.
    let copy_with = |value| path::set(target, segments, value, arena).unwrap_or(target);
    match path::get(target, segments, arena) {
        Value::Array(items) => gather(arena, items.iter().map(|&item| copy_with(item))),
        Value::Object(entries) => {
            let copies = arena.slice(entries);
            for entry in &mut *copies {
                arena.check()?;
                entry.value = copy_with(entry.value);
            }
            Ok(Value::Object(copies))
        }
        found => Err(Error::wrong_type("array or object", found).context(String::from_utf8_lossy(dotted))),
    }
}

pub fn collapse<'a>(arena: &'a Arena, target: Value<'a>, include_empty: bool) -> Result<Value<'a>> {
    if !matches!(target, Value::Array(_) | Value::Object(_)) {
        return Err(Error::wrong_type("array or object", target));
    }
    target.check_extent()?;
    let mut collapser = Collapser { arena, include_empty, path: arena.vec(64), leaves: arena.vec(16) };
    collapser.visit(target)?;
    Ok(Value::Object(pipesmith_core::object::normalize(collapser.leaves.into_bump_slice_mut())))
}

struct Collapser<'a> {
    arena: &'a Arena,
    include_empty: bool,
    path: ArenaVec<'a, u8>,
    leaves: ArenaVec<'a, Entry<'a>>,
}

impl<'a> Collapser<'a> {
    fn visit(&mut self, value: Value<'a>) -> Result<()> {
        match value {
            Value::Array([]) | Value::Object([]) if self.include_empty => self.keep(value),
            Value::Array(items) => items.iter().enumerate().try_for_each(|(index, &item)| {
                self.descend(itoa::Buffer::new().format(index).as_bytes(), item)
            }),
            Value::Object(entries) => {
                entries.iter().try_for_each(|entry| self.descend(entry.key, entry.value))
            }
            _ => self.keep(value),
        }
    }

    fn descend(&mut self, segment: &[u8], value: Value<'a>) -> Result<()> {
        let parent = self.path.len();
        if parent > 0 {
            self.path.push(b'.');
        }
        self.path.extend_from_slice_copy(segment);
        self.visit(value)?;
        self.path.truncate(parent);
        Ok(())
    }

    fn keep(&mut self, value: Value<'a>) -> Result<()> {
        self.arena.reserve(self.path.len())?;
        self.leaves.push(Entry::new(self.arena.bytes(&self.path), value));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn collapsing_drops_empty_containers_unless_asked() {
        let nested = r#"{"a":[{"b":null},[]],"c":{}}"#;
        assert_eq!(on(nested, |arena, target| collapse(arena, target, false)), r#"{"a.0.b":null}"#);
        assert_eq!(
            on(nested, |arena, target| collapse(arena, target, true)),
            r#"{"a.0.b":null,"a.1":[],"c":{}}"#
        );
    }

    #[test]
    fn exploding_an_object_keeps_its_keys() {
        let exploded = on(r#"{"a":{"b":{"x":1,"y":2}}}"#, |arena, target| explode(arena, target, b"a.b"));
        assert_eq!(exploded, r#"{"x":{"a":{"b":1}},"y":{"a":{"b":2}}}"#);
    }
}
