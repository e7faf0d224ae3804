//! Outputs that need no network.

use super::{Component, Field, Kind, Type};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::Node;

const fn output(name: &'static str, runtime: &'static str, summary: &'static str) -> Component {
    Component::new(Kind::Output, name, runtime, summary)
}

const CODEC: Field = Field::new(
    "codec",
    Type::String,
    "`lines` or `delim:TEXT` ends each message, `append` adds nothing, and `all-bytes` replaces a file.",
)
.or("lines");

pub const ALL: &[Component] = &[
    output("file", "io::output::file", "Appends to files, and creates their folders.")
        .fields(&[
            Field::new("path", Type::Interpolated, "The file. It can't leave the folder that its literal start names."),
            CODEC,
        ])
        .example("path: out/${! @region }.jsonl")
        .finish(check_codec),
    output("stdout", "io::output::stdout", "Writes to standard output.").fields(&[CODEC]).finish(check_codec),
];

fn check_codec(node: &mut Node, cx: &mut Compilation) {
    const NAMES: [&str; 3] = ["lines", "append", "all-bytes"];
    let setting = node.settings.field("codec");
    let Some(codec) = setting.text() else { return };
    if !NAMES.contains(&codec) && codec.strip_prefix("delim:").is_none_or(str::is_empty) {
        let error = Diagnostic::error(setting.span, format!("`codec` can't be `{codec}`"));
        cx.report(error.suggest(codec, NAMES.into_iter().chain(["delim:TEXT"])));
    }
}
