//! `infer_schema`.

use pipesmith_core::{Arena, Entry, Result, Value, bail};

pub fn infer_schema<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    target.check_extent()?;
    describe(arena, b"", target)
}

fn describe<'a>(arena: &'a Arena, name: &'a [u8], value: Value<'a>) -> Result<Value<'a>> {
    arena.check()?;
    let mut children = Vec::new();
    match value {
        Value::Array([first, others @ ..]) => {
            children.push(describe(arena, b"", *first)?);
            for &other in others {
                if type_of(other) != type_of(*first) {
                    bail!("an array mixes {} with {}", type_of(*first), type_of(other));
                }
                describe(arena, b"", other)?;
            }
        }
        Value::Object(entries) => {
            for &Entry { key, value } in entries {
                children.push(
                    describe(arena, key, value)
                        .map_err(|cause| cause.context(String::from_utf8_lossy(key)))?,
                );
            }
        }
        _ => {}
    }
    let fields = [
        (!children.is_empty()).then(|| Entry::new(b"children", arena.array(children))),
        (!name.is_empty()).then_some(Entry::new(b"name", Value::String(name))),
        Some(Entry::new(b"type", Value::str(type_of(value)))),
    ];
    Ok(arena.object(fields.into_iter().flatten()))
}

fn type_of(value: Value) -> &'static str {
    match value.numeric() {
        Value::Null | Value::Deleted | Value::Nothing => "NULL",
        Value::Bool(_) => "BOOLEAN",
        Value::Int(_) | Value::Uint(_) => "INT64",
        Value::Float(_) | Value::Number(_) => "FLOAT64",
        Value::String(_) => "STRING",
        Value::Bytes(_) => "BYTE_ARRAY",
        Value::Timestamp(_) => "TIMESTAMP",
        Value::Array(_) => "ARRAY",
        Value::Object(_) => "OBJECT",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{read, shown};

    #[test]
    fn arrays_have_one_type() {
        let arena = Arena::new();
        let infer = |text| shown(infer_schema(&arena, read(text, &arena)));
        assert_eq!(infer("[1,2]"), r#"{"children":[{"type":"INT64"}],"type":"ARRAY"}"#);
        assert_eq!(infer(r#"{"a":[1.5,null]}"#), "a: an array mixes FLOAT64 with NULL");
    }
}
