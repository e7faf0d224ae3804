//! Reading and writing JSON within a mapping.

use pipesmith_core::json::{self, Style};
use pipesmith_core::{Arena, Entry, Result, Value, error, number};

/// Reads the first document, and ignores what follows it.
pub fn parse_json<'a>(arena: &'a Arena, target: Value<'a>, use_number: bool) -> Result<Value<'a>> {
    let (document, _) = json::parse_prefix(target.as_text()?, arena)?;
    if use_number { Ok(document) } else { with_floats(arena, document) }
}

fn with_floats<'a>(arena: &'a Arena, value: Value<'a>) -> Result<Value<'a>> {
    Ok(match value {
        Value::Number(text) => {
            let float = number::parse_float(text).filter(|float| float.is_finite());
            Value::Float(
                float.ok_or_else(|| error!("a number is too large for a float; pass use_number: true"))?,
            )
        }
        Value::Array(items) => {
            let items = arena.slice(items);
            for item in &mut *items {
                *item = with_floats(arena, *item)?;
            }
            Value::Array(items)
        }
        Value::Object(entries) => {
            let entries = arena.slice(entries);
            for Entry { value, .. } in &mut *entries {
                *value = with_floats(arena, *value)?;
            }
            Value::Object(entries)
        }
        other => other,
    })
}

pub fn format_json<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    indent: &[u8],
    no_indent: bool,
    escape_html: bool,
) -> Result<Value<'a>> {
    let indent = (!no_indent && !indent.is_empty()).then_some(indent);
    let mut out = Vec::new();
    json::write_styled(target, Style { escape_html, indent }, &mut out)?;
    arena.reserve(out.len())?;
    Ok(Value::Bytes(arena.bytes(&out)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str, use_number: bool) -> Result<String> {
        let arena = Arena::new();
        let written =
            format_json(&arena, parse_json(&arena, Value::str(text), use_number)?, b"", false, true)?;
        Ok(String::from_utf8_lossy(written.as_text()?).into_owned())
    }

    #[test]
    fn numbers_become_floats_unless_kept() {
        assert_eq!(rewritten(r#"{"a":[2.50]} and more"#, false).unwrap(), r#"{"a":[2.5]}"#);
        assert_eq!(rewritten(r#"{"a":[2.50]}"#, true).unwrap(), r#"{"a":[2.50]}"#);
        assert!(rewritten("1e999", false).is_err());
    }

    #[test]
    fn an_empty_array_stays_one() {
        assert_eq!(rewritten("[]", false).unwrap(), "[]");
    }
}
