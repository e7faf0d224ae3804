//! What an unquoted scalar means.

use pipesmith_core::{Arena, Timestamp, Value, number};

/// `None` if it is a string.
pub fn resolve<'a>(text: &str, arena: &'a Arena) -> Option<Value<'a>> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Value::Float(f64::NEG_INFINITY),
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => return None,
        _ => number(&text.replace('_', ""))
            .or_else(|| timestamp(text).map(|time| Value::Timestamp(arena.alloc(time))))?,
    })
}

fn number(text: &str) -> Option<Value<'static>> {
    let int = number::parse_int(text.as_bytes()).map(Value::Int);
    let float = || text.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float);
    int.or_else(|| number::parse_uint(text.as_bytes()).map(Value::Uint)).or_else(float)
}

/// A date, alone, before `T` and a time with its offset, or before a space and a time in UTC.
fn timestamp(text: &str) -> Option<Timestamp<'static>> {
    let (date, time) = match text.split_once(['T', 't']) {
        Some((date, time)) => (date, time.to_owned()),
        None => {
            text.split_once(' ').map_or((text, "0:0:0Z".into()), |(date, time)| (date, format!("{time}Z")))
        }
    };
    let (clock, rest) = time.split_at(time.find(['.', 'Z', '+', '-'])?);
    let padded = |fields: &str, separator| {
        let fields = fields
            .split(separator)
            .map(|field| if field.len() == 1 { format!("0{field}") } else { field.into() });
        fields.collect::<Vec<_>>().join(separator)
    };
    Timestamp::parse_rfc3339(format!("{}T{}{rest}", padded(date, "-"), padded(clock, ":")).as_bytes())
}
