//! What several targets share.

use pipesmith_codegen::{Compilation, check_text, compile};

/// Takes a config as far as Rust source, which panics if the emitted code does not parse, and renders
/// every complaint.
pub fn check_and_emit(config: &serde_json::Value) {
    for no_optimize in [false, true] {
        let (mut cx, text) = Compilation::for_text("config.yaml", &config.to_string());
        cx.options.no_optimize = no_optimize;
        let Some(graph) = check_text(&text, &mut cx) else {
            assert!(!cx.render(false).is_empty(), "refused without a reason");
            return;
        };
        compile(graph, &mut cx).source();
    }
}

/// The first line, and the rest.
pub fn split_line(data: &[u8]) -> (&[u8], &[u8]) {
    data.iter().position(|&byte| byte == b'\n').map_or((data, &[]), |at| (&data[..at], &data[at + 1..]))
}
