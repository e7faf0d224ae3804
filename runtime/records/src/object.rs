//! What the generated code of a declared object calls.

use pipesmith_core::json::{self, Selection};
use pipesmith_core::{Arena, Entry, Result, Value};

use crate::{Fit, Record, Unfit, is_absent, read_whole};

/// Checks that `value` is an object, on behalf of the type called `name`.
pub fn expect(value: Value<'_>, name: &str) -> Fit<()> {
    match value {
        Value::Object(_) => Ok(()),
        _ => Err(Unfit::expected(&format!("an object of type `{name}`"), value)),
    }
}

/// Reads the field that goes by any of `names`.
pub fn field<T: Record>(object: Value<'_>, names: &[&str]) -> Fit<T> {
    T::from_value(lookup(object, names)).map_err(|unfit| unfit.within(&names[0]))
}

fn lookup<'a>(object: Value<'a>, names: &[&str]) -> Value<'a> {
    let mut values = names.iter().filter_map(|name| object.get(name.as_bytes()));
    values.find(|value| !is_absent(*value)).unwrap_or(Value::Null)
}

/// An object of these fields.
pub fn to_value<'a>(arena: &'a Arena, fields: &[(&'static str, Value<'a>)]) -> Value<'a> {
    arena.object(fields.iter().map(|(name, value)| Entry::new(name.as_bytes(), *value)))
}

/// Appends `prefix`, which is the JSON up to a field's value, and then the value.
pub fn write_field(out: &mut Vec<u8>, prefix: &str, value: &impl Record) {
    out.extend_from_slice(prefix.as_bytes());
    value.write_json(out);
}

/// Reads JSON by decoding only the paths of `selection`, and handing their values to `assemble`.
///
/// Slots have no names, so a record that doesn't fit is read again, whole, to say what is wrong.
pub fn read_selected<T: Record, const SLOTS: usize>(
    text: &[u8],
    arena: &Arena,
    selection: &Selection,
    assemble: impl FnOnce(&[Value<'_>; SLOTS]) -> Fit<T>,
) -> Result<T> {
    let mut slots = [Value::Null; SLOTS];
    json::select(text, selection, &mut slots, arena)?;
    assemble(&slots).or_else(|_| read_whole(text, arena))
}

/// Reads a field from its slots, of which it has one for each of its names.
#[inline]
pub fn slot<T: Record>(slots: &[Value<'_>]) -> Fit<T> {
    T::from_value(slots.iter().copied().find(|value| !is_absent(*value)).unwrap_or(Value::Null))
}
