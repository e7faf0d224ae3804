//! Decodes a value as it is checked. A declared object needs no sorting, since each field's place is known.

use pipesmith_core::json::View;
use pipesmith_core::{Entry, Value, object};

use crate::properties::{Properties, Seen};
use crate::{Shape, glance};

/// As [`glance::fits`], and where that says yes, `into` has the value. The caller has reserved for it.
#[inline(always)]
pub(crate) fn read<'a>(shape: &Shape, value: View<'_, 'a>, into: &mut Value<'a>) -> bool {
    *into = match (value.kind(), shape) {
        (b'"', Shape::String) => Value::String(value.string()),
        (b'0'..=b'9', Shape::Integer { max, .. }) if glance::is_small_natural(value, *max as u64) => {
            Value::Number(&value.rest()[..value.width()])
        }
        // Room is made for every property, which would be too much for an object that has few of them.
        (b'{', Shape::Object(properties)) if value.tokens() >= properties.members.len() => {
            let Some(entries) = read_object(properties, value) else { return false };
            Value::Object(entries)
        }
        _ => return read_other(shape, value, into),
    };
    true
}

#[inline(never)]
fn read_other<'a>(shape: &Shape, value: View<'_, 'a>, into: &mut Value<'a>) -> bool {
    match (shape, value.kind()) {
        (Shape::Option(inner), kind) if kind != b'n' => read(inner, value, into),
        (Shape::List(shape), b'[') => {
            let items = value.arena().filled(value.items().count(), Value::Null);
            let is_fit = items.iter_mut().zip(value.items()).all(|(into, item)| read(shape, item, into));
            *into = Value::Array(items);
            is_fit
        }
        _ => {
            *into = value.value();
            glance::fits(shape, value, &mut [])
        }
    }
}

#[inline(never)]
fn read_object<'a>(properties: &Properties, object: View<'_, 'a>) -> Option<&'a [Entry<'a>]> {
    let (arena, members) = (object.arena(), properties.members);
    let entries =
        arena.generate(members.len(), |index| Entry::new(members[index].name.as_bytes(), Value::Nothing));
    let (mut seen, mut undeclared) = (Seen::default(), arena.vec(0));
    for (key, value) in object.entries() {
        match properties.find(key) {
            Some((index, member)) => {
                (read(member.shape, value, &mut entries[index].value) && seen.insert(index)).then_some(())?;
            }
            None => undeclared.push(Entry::new(key.string(), value.value())),
        }
    }
    if seen.has_all(properties) && undeclared.is_empty() {
        return Some(entries);
    }
    let mut all = undeclared;
    all.extend(entries.iter().filter(|entry| !matches!(entry.value, Value::Nothing)).copied());
    seen.has_required(properties).then(|| object::normalize(all.into_bump_slice_mut()))
}
