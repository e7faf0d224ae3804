//! Scanners.

use super::{Component, Field, Kind, Type};

const fn scanner(name: &'static str, runtime: &'static str, summary: &'static str) -> Component {
    Component::new(Kind::Scanner, name, runtime, summary)
}

const MAX_BUFFER_SIZE: Field =
    Field::new("max_buffer_size", Type::Count, "The longest message, in place of `--max-message-bytes`.").optional();

pub const ALL: &[Component] = &[
    scanner("lines", "io::scanner::lines", "A message for each line.")
        .fields(&[
            Field::new("custom_delimiter", Type::String, "What ends a line, in place of LF or CRLF.").optional(),
            MAX_BUFFER_SIZE,
            Field::new("omit_empty", Type::Bool, "Whether empty lines are skipped.").or("false"),
        ])
        .example("omit_empty: true"),
];
