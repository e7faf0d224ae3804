//! Runs a mapping from one record to another.

use pipesmith_core::{Arena, Result, Value, bail};

use crate::{Record, Unfit};

/// The record that a mapping makes, or `None` if it gives `deleted()`.
pub fn filter_map<T: Record, U: Record>(
    input: &T,
    mapping: impl for<'a> FnOnce(Value<'a>, &'a Arena) -> Result<Value<'a>>,
) -> Result<Option<U>> {
    Arena::with(|arena| {
        let this = input.to_value(arena);
        let root = match mapping(this, arena)? {
            Value::Deleted => return Ok(None),
            // As in a pipeline, a mapping that never sets `root` changes nothing.
            Value::Nothing => this,
            root => root,
        };
        U::from_value(root).map(Some).map_err(does_not_fit)
    })
}

/// The record that a mapping makes.
pub fn map<T: Record, U: Record>(
    input: &T,
    mapping: impl for<'a> FnOnce(Value<'a>, &'a Arena) -> Result<Value<'a>>,
) -> Result<U> {
    match filter_map(input, mapping)? {
        Some(output) => Ok(output),
        None => bail!("the result is `deleted()`, which only a `filter-map` may give"),
    }
}

/// The text of the string, number or bool that a mapping gives, as states hold their keys.
pub fn key<T: Record>(
    input: &T,
    mapping: impl for<'a> FnOnce(Value<'a>, &'a Arena) -> Result<Value<'a>>,
) -> Result<String> {
    map(input, |this, arena| match mapping(this, arena)? {
        text @ (Value::String(_) | Value::Timestamp(_)) => Ok(text),
        scalar @ (Value::Bool(_) | Value::Int(_) | Value::Uint(_) | Value::Float(_) | Value::Number(_)) => {
            Ok(Value::String(scalar.to_text(arena)?))
        }
        other => Err(does_not_fit(Unfit::expected("a string, number or bool", other))),
    })
}

fn does_not_fit(unfit: Unfit) -> pipesmith_core::Error {
    pipesmith_core::Error::from(unfit).context("the result doesn't fit its type")
}
