//! The scanner accepts what serde_json does, its three readers agree, and what is written reads back.

#![no_main]

use pipesmith_core::json::{self, Selected, Selection};
use pipesmith_core::{Arena, Value, packed, path};

static SELECTION: Selection = Selection::new(&[
    Selected::slot(b"b", 0),
    Selected::within(b"a", &Selection::new(&[Selected::slot(b"0", 1), Selected::slot(b"a", 2)])),
]);
const PATHS: [&[u8]; 3] = [b"b", b"a.0", b"a.a"];

fn written(value: Value) -> Vec<u8> {
    let mut out = Vec::new();
    json::write(value, &mut out).unwrap();
    out
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let arena = Arena::new();
    let parsed = json::parse(input, &arena);
    let mut slots = [Value::Null; 3];
    assert_eq!(json::select(input, &SELECTION, &mut slots, &arena).err(), parsed.clone().err());
    assert_eq!(json::validate(input).err(), parsed.clone().err());
    let prefix = json::parse_prefix(input, &arena);
    let is_valid = serde_json::from_slice::<serde::de::IgnoredAny>(input).is_ok();
    let root = match parsed {
        Ok(root) => root,
        Err(error) => return assert!(!is_valid || error.as_str().contains("levels deep")),
    };
    assert!(is_valid);

    let text = written(root);
    assert_eq!(written(json::parse(&text, &arena).unwrap()), text);
    assert_eq!(written(prefix.unwrap().0), text);
    for (slot, dotted) in slots.into_iter().zip(PATHS) {
        assert_eq!(written(slot), written(path::get(root, path::split(dotted, &arena), &arena)));
    }
    let mut bytes = Vec::new();
    packed::write(root, &mut bytes);
    assert_eq!(written(packed::read(&bytes, &arena)), text);
});
