//! The `compress` and `decompress` methods.

use pipesmith_core::{Arena, Result, Value};

use crate::Algorithm;

pub fn compress<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    algorithm: &Algorithm,
    level: i64,
) -> Result<Value<'a>> {
    Ok(Value::Bytes(arena.bytes(&crate::compress(*algorithm, level, target.as_text()?)?)))
}

pub fn decompress<'a>(arena: &'a Arena, target: Value<'a>, algorithm: &Algorithm) -> Result<Value<'a>> {
    let data = crate::decompress(*algorithm, target.as_text()?)?;
    arena.reserve(data.len())?;
    Ok(Value::Bytes(arena.bytes(&data)))
}
