//! A mapping is refused with a reason, or becomes Rust that parses.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|mapping: &str| {
    // These would read whichever file the fuzzer names.
    if mapping.contains("import") || mapping.contains("from") {
        return;
    }
    pipesmith_fuzz::check_and_emit(&json!({"pipeline": {"processors": [{"mapping": mapping}]}}));
});
