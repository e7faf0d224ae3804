//! The values that are bound to placeholders.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Arena, Message, Result, Value, bail, error, json};

use crate::time::Time;

/// The most that a protocol spends on an argument's type and length, or on a number or a time.
const OVERHEAD_BYTES: usize = 16;

#[derive(Clone, Debug)]
pub enum Argument {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
    /// As a payload wrote it, so that no digit is lost.
    Number(Vec<u8>),
    Text(Vec<u8>),
    Bytes(Vec<u8>),
    Time(Time),
}

impl Argument {
    pub fn size(&self) -> usize {
        match self {
            Self::Number(bytes) | Self::Text(bytes) | Self::Bytes(bytes) => OVERHEAD_BYTES + bytes.len(),
            _ => OVERHEAD_BYTES,
        }
    }

    fn new(index: usize, value: Value) -> Result<Self> {
        Ok(match value {
            Value::Null => Self::Null,
            Value::Bool(bool) => Self::Bool(bool),
            Value::Int(int) => Self::Int(int),
            Value::Uint(uint) => Self::Uint(uint),
            Value::Float(float) => Self::Float(float),
            Value::Number(text) => Self::Number(text.to_vec()),
            Value::String(text) => Self::Text(text.to_vec()),
            Value::Bytes(bytes) => Self::Bytes(bytes.to_vec()),
            Value::Timestamp(timestamp) => Self::Time(timestamp.into()),
            _ => bail!("item {index} is of type {}; bind it as JSON, with `.string()`", value.type_name()),
        })
    }
}

/// What an `args_mapping` gives for a message.
pub fn of_message(mapping: Option<&Mapping>, batch: &[Message], index: usize) -> Result<Vec<Argument>> {
    evaluate(mapping, |mapping, arena| match mapping.query(batch, index, arena)? {
        Value::Nothing => list(batch[index].document(arena)?),
        text @ (Value::String(json) | Value::Bytes(json)) => list(json::parse(json, arena).unwrap_or(text)),
        value => list(value),
    })
}

/// What an input's `args_mapping` gives.
pub fn of_nothing(mapping: Option<&Mapping>) -> Result<Vec<Argument>> {
    evaluate(mapping, |mapping, arena| list(mapping.map_value(Value::Null, arena)?))
}

fn evaluate(
    mapping: Option<&Mapping>,
    run: impl FnOnce(&Mapping, &Arena) -> Result<Vec<Argument>>,
) -> Result<Vec<Argument>> {
    let Some(mapping) = mapping else { return Ok(Vec::new()) };
    Arena::with(|arena| run(mapping, arena)).map_err(|cause| cause.context("args_mapping"))
}

fn list(value: Value) -> Result<Vec<Argument>> {
    let items =
        value.as_array().map_err(|_| error!("it must give an array, and gave {}", value.type_name()))?;
    items.iter().enumerate().map(|(index, item)| Argument::new(index, *item)).collect()
}
