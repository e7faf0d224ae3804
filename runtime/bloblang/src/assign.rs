//! Assignments to `root`, its fields and variables.

use pipesmith_core::{Arena, Entry, Error, Result, Value, bail, error, path};

use crate::literals::{is_present, sorted_object};

pub(crate) const FAILED_ASSIGNMENT: &str = "failed assignment (line ";

#[cold]
pub(crate) fn failed_at(line: u32, error: &Error) -> Error {
    error!("{FAILED_ASSIGNMENT}{line}): {error}")
}

/// What a place holds after `value` is assigned to it: assigning nothing is skipped.
#[inline]
pub fn assign<'a>(before: Value<'a>, value: Value<'a>) -> Value<'a> {
    if matches!(value, Value::Nothing) { before } else { value }
}

/// `root.a.b = value`
pub fn assign_field<'a>(
    arena: &'a Arena,
    root: Value<'a>,
    segments: &[&'a [u8]],
    value: Value<'a>,
) -> Result<Value<'a>> {
    let base = if matches!(root, Value::Nothing | Value::Null) { Value::Object(&[]) } else { root };
    match (base, value) {
        (_, Value::Nothing) => Ok(root),
        // As in Benthos, an item can be deleted from any array but `root` itself.
        (Value::Array(_), Value::Deleted) if segments.len() == 1 => Ok(root),
        (_, Value::Deleted) => Ok(path::delete(base, segments, arena)),
        (Value::Deleted, _) => bail!("unable to set a field of `root` after it was deleted"),
        _ => path::set(base, segments, value, arena),
    }
}

/// `$name`
#[inline]
pub fn variable<'a>(value: Value<'a>, name: &str) -> Result<Value<'a>> {
    if is_present(&value) { Ok(value) } else { Err(undefined(name.as_bytes())) }
}

/// `var(name)`, with a name that is known only now.
pub fn variable_named<'a>(variables: &[(&str, Value<'a>)], name: &[u8]) -> Result<Value<'a>> {
    match variables.iter().find(|(known, _)| known.as_bytes() == name) {
        Some(&(name, value)) => variable(value, name),
        None => Err(undefined(name)),
    }
}

#[cold]
fn undefined(name: &[u8]) -> Error {
    error!("variable `{}` is undefined", String::from_utf8_lossy(name))
}

/// The object that assignments to these fields would have made below `root`. Deleting a field
/// makes no parent for it, so that gives `Deleted` if it is all that happened.
pub fn assigned_object<'a>(arena: &'a Arena, fields: &[Entry<'a>]) -> Value<'a> {
    match sorted_object(arena, fields) {
        Value::Object([]) if fields.iter().all(|field| matches!(field.value, Value::Nothing)) => {
            Value::Nothing
        }
        Value::Object([]) => Value::Deleted,
        object => object,
    }
}

/// As [`assigned_object`], for `root` itself, which any assignment makes an object.
pub fn assigned_root<'a>(arena: &'a Arena, fields: &[Entry<'a>]) -> Value<'a> {
    match assigned_object(arena, fields) {
        Value::Deleted => Value::Object(&[]),
        root => root,
    }
}
