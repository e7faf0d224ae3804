//! The first line is a template for `format`, and the rest is a JSON array of more arguments.

#![no_main]

use pipesmith_core::{Arena, Timestamp, Value, json, limits};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    limits::set_max_message_bytes(1 << 20);
    let (template, more) = pipesmith_fuzz::split_line(data);
    let (arena, moment) = (Arena::new(), Timestamp::utc(1_700_000_000, 5));
    let mut arguments = Vec::new();
    if let Ok(Value::Array(given)) = json::parse(more, &arena) {
        arguments.extend(given.iter().flat_map(|value| [*value, value.numeric()]));
    }
    arguments.extend([
        Value::Int(i64::MIN),
        Value::Uint(u64::MAX),
        Value::Float(f64::NAN),
        Value::Float(5e-324),
        Value::Bytes(b"\xff\0"),
        Value::Timestamp(&moment),
    ]);
    let _ = pipesmith_text::format(&arena, Value::String(template), &arguments);
});
