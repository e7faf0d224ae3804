//! Spares a stream's last chain from packing what its output never reads.

use crate::components::Kind;
use crate::graph::{Node, Setting, Stream, Value};

/// Outputs that look at nothing but a message's bytes, or only pass it to others. Any output that
/// is not named here is taken to read everything.
const BYTES_ONLY: &[&str] =
    &["broker", "drop", "fallback", "file", "reject_errored", "retry", "schema", "stdout"];

pub fn run(stream: &mut Stream) {
    if !reads_only_bytes(stream.root.field("output")) {
        return;
    }
    let processors = stream.root.field_mut("pipeline").field_mut("processors");
    if let Value::Processors(nodes) = &mut processors.value
        && let Some(Node { settings: Setting { value: Value::Chain(chain), .. }, .. }) = nodes.last_mut()
    {
        chain.keeps_structure = false;
        chain.keeps_metadata = false;
    }
}

fn reads_only_bytes(output: &Setting) -> bool {
    let mut only_bytes = true;
    output.visit(&mut |setting| match &setting.value {
        Value::Component(node) => {
            only_bytes &= node.component.kind == Kind::Output
                && BYTES_ONLY.contains(&node.component.name)
                && node.processors.is_empty();
        }
        Value::Interpolation(interpolation) => interpolation.walk(&mut |_| only_bytes = false),
        Value::Processors(nodes) => only_bytes &= nodes.is_empty(),
        Value::Mapping(_) | Value::Chain(_) => only_bytes = false,
        _ => {}
    });
    only_bytes
}
