//! The arrays, objects and text that literals and interpolations build.

use pipesmith_core::{Arena, Entry, Result, Value};

/// False for `deleted()` and nothing, which leave no trace in an array or object.
#[inline]
pub(crate) fn is_present(value: &Value) -> bool {
    !matches!(value, Value::Deleted | Value::Nothing)
}

pub fn array<'a>(arena: &'a Arena, items: &[Value<'a>]) -> Value<'a> {
    Value::Array(keep(arena, items, is_present))
}

/// An object literal whose keys may repeat and come in any order.
pub fn object<'a>(arena: &'a Arena, entries: &[Entry<'a>]) -> Value<'a> {
    arena.object(entries.iter().copied().filter(|entry| is_present(&entry.value)))
}

/// An object literal whose keys were sorted, and found distinct, at build time.
pub fn sorted_object<'a>(arena: &'a Arena, entries: &[Entry<'a>]) -> Value<'a> {
    Value::Object(keep(arena, entries, |entry| is_present(&entry.value)))
}

#[inline]
fn keep<'a, T: Copy>(arena: &'a Arena, items: &[T], wanted: impl Fn(&T) -> bool) -> &'a [T] {
    if items.iter().all(&wanted) {
        return arena.slice(items);
    }
    let mut kept = arena.vec(items.len());
    kept.extend(items.iter().copied().filter(wanted));
    kept.into_bump_slice()
}

/// The computed key of an object literal.
pub fn object_key(key: Value<'_>) -> Result<&[u8]> {
    key.as_text().map_err(|error| error.context("the key of an object"))
}

/// The pieces of an interpolation, each as `string()` gives it.
pub fn concatenate<'a>(arena: &'a Arena, pieces: &[Value<'a>]) -> Result<Value<'a>> {
    let mut text: &[u8] = &[];
    for piece in pieces {
        text = arena.extend(text, piece.to_text(arena)?);
    }
    Ok(Value::String(text))
}
