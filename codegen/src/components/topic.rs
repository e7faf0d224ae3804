//! Embedded topics, by which a pipeline feeds or drains a dataflow.

use super::{Component, Field, Kind, Type};
use crate::Compilation;
use crate::graph::{Node, Value};
use crate::source::Text;

const NAME: Field = Field::new("name", Type::String, "The topic, which is created if it is missing.");
pub(super) const START_FROM_OLDEST: Field = Field::new(
    "start_from_oldest",
    Type::Bool,
    "With no saved position, start at the beginning and not the end.",
)
.or("true");

pub const ALL: &[Component] = &[
    Component::new(
        Kind::Input,
        "topic",
        "topic_io::input",
        "Reads an embedded topic, and resumes where it left off.",
    )
    .fields(&[
        NAME,
        Field::new(
            "consumer",
            Type::String,
            "What its position is saved under. Empty means the config file's name.",
        )
        .or("''"),
        START_FROM_OLDEST,
    ])
    .example("{name: people}")
    .finish(name_consumer),
    Component::new(
        Kind::Output,
        "topic",
        "topic_io::output",
        "Writes each message, with its metadata, to an embedded topic.",
    )
    .fields(&[NAME, Field::new("key", Type::Interpolated, "The record's key.").optional()])
    .example("{name: people, key: '${! this.id }'}"),
];

/// Two pipelines that read one topic should each get all of it, unless they ask to share a position.
pub(super) fn name_consumer(node: &mut Node, cx: &mut Compilation) {
    let file = cx.sources.file(node.span.file).path.file_stem().unwrap_or_default().to_string_lossy();
    let name = node.label.as_ref().map_or_else(|| file.to_string(), |label| format!("{file}.{label}"));
    let consumer = node.settings.field_mut("consumer");
    if consumer.text() == Some("") {
        consumer.value = Value::Text(Text::at(&name, consumer.span));
    }
}
