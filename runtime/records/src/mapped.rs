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

/// The string, number or bool that a mapping gives, as a partition's key.
pub fn key<T: Record, K: From<String> + From<bool> + From<i64> + From<u64> + From<f64>>(
    input: &T,
    mapping: impl for<'a> FnOnce(Value<'a>, &'a Arena) -> Result<Value<'a>>,
) -> Result<K> {
    Arena::with(|arena| {
        let key = match mapping(input.to_value(arena), arena)?.numeric() {
            Value::Bool(truth) => Ok(truth.into()),
            Value::Int(number) => Ok(number.into()),
            Value::Uint(number) => Ok(number.into()),
            Value::Float(number) => Ok(number.into()),
            text @ (Value::String(_) | Value::Timestamp(_)) => String::from_value(text).map(K::from),
            other => Err(Unfit::expected("a string, number or bool", other)),
        };
        key.map_err(does_not_fit)
    })
}

fn does_not_fit(unfit: Unfit) -> pipesmith_core::Error {
    pipesmith_core::Error::from(unfit).context("the result doesn't fit its type")
}
