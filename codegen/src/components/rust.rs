//! The `rust` processor, whose function the pipeline front end reads.

use super::{Component, Field, Kind, Type};

pub const ALL: &[Component] = &[Component::new(
    Kind::Processor,
    "rust",
    "operator",
    "Runs a Rust function on each message. `None` drops it; an `Err` or a panic flags it and keeps its content.",
)
.fields(&[
    Field::new("run", Type::Raw, "One `fn` from a declared type, `String` or `Vec<u8>` to `Result<T>` or `Result<Option<T>>`.").optional(),
    Field::new("uses", Type::Raw, "The name of a `#[pipesmith::operator]` in your own crate, in place of `run`.").optional(),
    Field::new("dependencies", Type::Raw, "The crates that it uses, each with a `name` and a `version`, `path` or `git`.").optional(),
])
.example("run: |\n  fn shout(line: String) -> Result<String> {\n    Ok(line.to_uppercase())\n  }")];
