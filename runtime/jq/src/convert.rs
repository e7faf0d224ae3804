//! Between our values and jaq's.

use jaq_json::{Num, Val};
use pipesmith_core::limits::MAX_JSON_DEPTH;
use pipesmith_core::{Arena, Entry, Result, Value, bail, number};

pub fn to_jaq(value: Value) -> Val {
    let string = |text: &[u8]| Val::utf8_str(text.to_vec());
    match value {
        Value::Null | Value::Deleted | Value::Nothing => Val::Null,
        Value::Bool(bool) => Val::Bool(bool),
        Value::Int(int) => Val::Num(Num::from_integral(int)),
        Value::Uint(uint) => Val::Num(Num::from_integral(uint)),
        Value::Float(float) => Val::Num(Num::Float(float)),
        Value::Number(text) => {
            let text = String::from_utf8_lossy(text);
            Val::Num(Num::from_str_radix(&text, 10).unwrap_or_else(|| Num::from_dec_str(&text)))
        }
        Value::String(text) | Value::Bytes(text) => string(text),
        Value::Timestamp(time) => {
            let mut text = Vec::new();
            time.write_rfc3339(&mut text);
            Val::utf8_str(text)
        }
        Value::Array(items) => items.iter().copied().map(to_jaq).collect(),
        Value::Object(entries) => {
            Val::obj(entries.iter().map(|entry| (string(entry.key), to_jaq(entry.value))).collect())
        }
    }
}

pub fn from_jaq<'a>(val: &Val, arena: &'a Arena) -> Result<Value<'a>> {
    convert(val, 0, arena)
}

fn convert<'a>(val: &Val, depth: usize, arena: &'a Arena) -> Result<Value<'a>> {
    // A query can nest deeper than JSON may, and nothing could read that back.
    if depth > MAX_JSON_DEPTH {
        bail!("the query's result is nested deeper than the limit of {MAX_JSON_DEPTH}");
    }
    arena.check()?;
    Ok(match val {
        Val::Null => Value::Null,
        Val::Bool(bool) => Value::Bool(*bool),
        Val::Num(Num::Int(int)) => Value::Int(*int as i64),
        Val::Num(Num::BigInt(int)) => Value::Number(arena.bytes(int.to_string().as_bytes())),
        Val::Num(Num::Float(float)) => Value::Float(*float),
        Val::Num(Num::Dec(text)) => Value::Float(number::parse_float(text.as_bytes()).unwrap_or(f64::NAN)),
        Val::TStr(text) | Val::BStr(text) => arena.string(text),
        Val::Arr(items) => {
            arena.array(items.iter().map(|item| convert(item, depth + 1, arena)).collect::<Result<Vec<_>>>()?)
        }
        Val::Obj(map) => {
            let entries = map.iter().map(|(key, item)| {
                let Val::TStr(key) = key else { bail!("an object's key must be a string, not {key}") };
                Ok(Entry::new(arena.bytes(key), convert(item, depth + 1, arena)?))
            });
            arena.object(entries.collect::<Result<Vec<_>>>()?)
        }
    })
}
