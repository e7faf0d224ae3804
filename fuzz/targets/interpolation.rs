//! Text with queries and variables is refused with a reason, or becomes Rust that parses.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    pipesmith_fuzz::check_and_emit(&json!({"output": {"file": {"path": text}}}));
});
