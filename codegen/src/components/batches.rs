//! Processors that cut, join and filter batches.

use super::{Component, Field, Type, processor};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::Node;

pub const ALL: &[Component] = &[
    ARCHIVE.finish(link_archive),
    UNARCHIVE.finish(link_unarchive),
    processor("bounds_check", "processors::bounds_check", "Drops whole batches that are out of bounds.")
        .fields(&[
            Field::new("max_part_size", Type::Count, "The most bytes in a message.").or("1073741824"),
            Field::new("min_part_size", Type::Count, "The fewest bytes in a message.").or("1"),
            Field::new("max_parts", Type::Count, "The most messages in a batch.").or("100"),
            Field::new("min_parts", Type::Count, "The fewest messages in a batch.").or("1"),
        ])
        .example("max_part_size: 65536"),
    processor(
        "group_by",
        "processors::group_by",
        "Cuts a batch into groups by checks; unmatched messages come last.",
    )
    .settings(Type::List(&Type::Object("Group", GROUP)))
    .example("[{check: this.urgent, processors: [{mapping: meta lane = \"fast\"}]}]"),
    processor("group_by_value", "processors::group_by_value", "Cuts a batch into groups that share a value.")
        .fields(&[Field::new("value", Type::Interpolated, "What the messages of a group have in common.")])
        .example("value: ${! this.customer }"),
    processor(
        "insert_part",
        "processors::insert_part",
        "Adds a message, with the first one's metadata, to each batch.",
    )
    .fields(&[
        Field::new("index", Type::Int, "Where it goes; negative counts from the end.").or("-1"),
        Field::new("content", Type::Interpolated, "Its content, read from the first message.").or("''"),
    ])
    .example("{index: 0, content: 'id,name'}"),
    processor(
        "select_parts",
        "processors::select_parts",
        "Keeps the messages at some indexes of each batch.",
    )
    .fields(&[
        Field::new("parts", Type::List(&Type::Int), "The indexes; negative counts from the end.").or("[]")
    ])
    .example("parts: [0, -1]"),
    processor("split", "processors::split", "Cuts batches into smaller ones.")
        .fields(&[
            Field::new("size", Type::Count, "The most messages in a batch; 0 means no limit.").or("1"),
            Field::new("byte_size", Type::Count, "The most bytes in a batch; 0 means no limit.").or("0"),
        ])
        .example("size: 100"),
];

const GROUP: &[Field] = &[
    Field::new("check", Type::Mapping, "Gives true for the messages of this group."),
    Field::new("processors", Type::Processors, "What the group runs through.").or("[]"),
];

const ARCHIVE: Component = processor("archive", "processors::archive", "Joins a batch into one message.")
    .fields(&[
        Field::new(
            "format",
            Type::Choice(&["binary", "concatenate", "json_array", "lines", "tar", "zip"]),
            "How the messages are joined.",
        ),
        Field::new("path", Type::Interpolated, "Each message's file name in a tar or zip.").or("''"),
    ])
    .example("format: json_array");

const UNARCHIVE: Component = processor("unarchive", "processors::unarchive", "Makes a message of each part of a message.")
    .fields(&[Field::new(
        "format",
        Type::String,
        "`binary`, `csv`, `csv:X` (with X as the delimiter), `json_array`, `json_documents`, `json_map`, `lines`, `tar` or `zip`.",
    )])
    .example("format: json_array");

/// The same components, built by the crate that has the formats which need libraries.
const FULL_ARCHIVE: Component = Component { runtime: "archive::pack", ..ARCHIVE };
const FULL_UNARCHIVE: Component = Component { runtime: "archive::unpack", ..UNARCHIVE };

fn link_archive(node: &mut Node, _: &mut Compilation) {
    if matches!(node.settings.field("format").text(), None | Some("tar" | "zip")) {
        node.component = &FULL_ARCHIVE;
    }
}

fn link_unarchive(node: &mut Node, cx: &mut Compilation) {
    const LIGHT: [&str; 5] = ["binary", "json_array", "json_documents", "json_map", "lines"];
    const FULL: [&str; 3] = ["csv", "tar", "zip"];
    let setting = node.settings.field("format");
    match setting.text().map(|format| (format, format.strip_prefix("csv:"))) {
        Some((format, _)) if LIGHT.contains(&format) => {}
        Some((_, Some(delimiter))) if delimiter.chars().count() != 1 => {
            cx.error(setting.span, "the delimiter after `csv:` must be one character");
        }
        Some((format, None)) if !FULL.contains(&format) => {
            let error = Diagnostic::error(setting.span, format!("`format` can't be `{format}`"));
            cx.report(error.suggest(format, LIGHT.iter().chain(&FULL)));
        }
        _ => node.component = &FULL_UNARCHIVE,
    }
}
