//! Shorthand for this crate's tests.

use crate::{Arena, Value, json};

pub(crate) fn json<'a>(text: &str, arena: &'a Arena) -> Value<'a> {
    json::parse(arena.bytes(text.as_bytes()), arena).unwrap()
}

pub(crate) fn shown(value: Value) -> String {
    let mut out = Vec::new();
    json::write(value, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}
