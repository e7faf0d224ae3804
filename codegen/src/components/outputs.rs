//! Outputs that need no network.

use quote::quote;

use super::batching::BATCHING;
use super::checks::{check_regex, require_items};
use super::{Component, Field, Kind, Type, copies};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::{Node, Value};

const fn output(name: &'static str, runtime: &'static str, summary: &'static str) -> Component {
    Component::new(Kind::Output, name, runtime, summary)
}

const CODEC: Field = Field::new(
    "codec",
    Type::String,
    "`lines` or `delim:TEXT` ends each message, `append` adds nothing, and `all-bytes` replaces a file.",
)
.or("lines");

const OUTPUT: Type = Type::Component(Kind::Output);

const INTERLEAVED: Field = Field::new("interleaved", Type::Derived, "Whether two children write to stdout.");

const PATTERNS: &[&str] = &[
    "fan_out",
    "fan_out_fail_fast",
    "fan_out_sequential",
    "fan_out_sequential_fail_fast",
    "round_robin",
    "greedy",
];

const BACKOFF: &[Field] = &[
    Field::new("initial_interval", Type::Duration, "The first pause.").or("500ms"),
    Field::new("max_interval", Type::Duration, "The longest pause.").or("3s"),
    Field::new("max_elapsed_time", Type::Duration, "When to give up; 0s is never.").or("0s"),
];

const CASE: &[Field] = &[
    Field::new("check", Type::Mapping, "Which messages the case takes; without it, all.").optional(),
    Field::new("output", OUTPUT, "Where they go."),
    Field::new("continue", Type::Bool, "Whether later cases are tested too.").or("false"),
];

pub const ALL: &[Component] = &[
    output("file", "io::output::file", "Appends to files, and creates their folders.")
        .fields(&[
            Field::new(
                "path",
                Type::Interpolated,
                "The file. It can't leave the folder that its literal start names.",
            ),
            CODEC,
        ])
        .example("path: out/${! @region }.jsonl")
        .finish(check_codec),
    output("stdout", "io::output::stdout", "Writes to standard output.").fields(&[CODEC]).finish(check_codec),
    output("broker", "io::output::broker", "Writes to several outputs.")
        .fields(&[
            Field::new("copies", Type::Count, "How many of each output there are.").or("1").compile_time(),
            Field::new("pattern", Type::Choice(PATTERNS), "Which outputs get a batch, and when.")
                .or("fan_out"),
            Field::new("outputs", Type::List(&OUTPUT), "The outputs."),
            BATCHING,
            INTERLEAVED,
        ])
        .example("outputs: [{stdout: {}}, {file: {path: copy.txt}}]")
        .finish(|node, cx| {
            require_items(node, node.settings.field("outputs"), 1, "one output", cx);
            copies::make(node, "outputs", cx);
            derive_interleaved(node);
        }),
    output("cache", "io::output::cache", "Stores each message in a cache.")
        .fields(&[
            Field::new("target", Type::Resource(Kind::Cache), "The cache's label."),
            Field::new("key", Type::Interpolated, "The key.")
                .or(r#"'${!count("items")}-${!timestamp_unix_nano()}'"#),
            Field::new("ttl", Type::Interpolated, "How long the entry lives.").optional(),
            Field::new("max_in_flight", Type::Count, "Has no effect: writes keep their order.")
                .or("64")
                .compile_time(),
        ])
        .example("{target: shared, key: '${! this.id }'}"),
    output("drop", "io::output::drop", "Drops every message."),
    output("drop_on", "io::output::drop_on", "Drops what another output refuses, or is too slow to take.")
        .fields(&[
            Field::new("error", Type::Bool, "Whether every refused message is dropped.").or("false"),
            Field::new("error_patterns", Type::List(&Type::String), "Drops those whose error matches.")
                .or("[]"),
            Field::new("back_pressure", Type::Duration, "Drops a batch that takes longer than this.")
                .optional(),
            Field::new("output", OUTPUT, "The output."),
            Field::new("regex", Type::Derived, "Compiles the patterns."),
        ])
        .example("{error: true, output: {file: {path: copy.txt}}}")
        .finish(finish_drop_on),
    output(
        "fallback",
        "io::output::fallback",
        "Gives what one output refuses to the next, with `@fallback_error`.",
    )
    .settings(Type::List(&OUTPUT))
    .example("[{reject_errored: {stdout: {}}}, {file: {path: dead.jsonl}}]")
    .finish(|node, cx| require_items(node, &node.settings, 1, "one output", cx)),
    output("inproc", "io::output::inproc", "Writes to the `inproc` input of this name.")
        .settings(Type::String)
        .example("again"),
    output("reject", "io::output::reject", "Refuses every message, with this reason.")
        .settings(Type::Interpolated)
        .example("'not wanted: ${! error() }'"),
    output(
        "reject_errored",
        "io::output::reject_errored",
        "Refuses flagged messages, and writes the rest to this output.",
    )
    .settings(OUTPUT)
    .example("stdout: {}"),
    output("resource", "io::output::resource", "Writes to the output resource with this label.")
        .settings(Type::Resource(Kind::Output))
        .example("shared"),
    output(
        "retry",
        "io::output::retry",
        "Writes again what another output refuses, without processing it again.",
    )
    .fields(&[
        Field::new("max_retries", Type::Count, "How often; 0 is no limit.").or("0"),
        Field::new("backoff", Type::Object("pipeline::Backoff", BACKOFF), "The pauses between attempts."),
        Field::new("output", OUTPUT, "The output."),
    ])
    .example("{max_retries: 3, output: {subprocess: {name: logger}}}"),
    output(
        "subprocess",
        "io::output::subprocess",
        "Writes lines to a program. What it prints goes to stderr.",
    )
    .fields(&[
        Field::new("name", Type::String, "The program."),
        Field::new("args", Type::List(&Type::String), "Its arguments.").or("[]"),
        Field::new("codec", Type::Choice(&["lines"]), "How messages are ended.").or("lines").compile_time(),
    ])
    .example("{name: logger, args: [-t, orders]}"),
    output("switch", "io::output::switch", "Routes each message to the first case whose check passes.")
        .fields(&[
            Field::new("retry_until_success", Type::Bool, "Whether a case's refusals are retried there.")
                .or("false"),
            Field::new("strict_mode", Type::Bool, "Whether a message that no case takes is refused.")
                .or("false"),
            Field::new("cases", Type::List(&Type::Object("Case", CASE)), "The cases, in order."),
            INTERLEAVED,
        ])
        .example("cases: [{check: errored(), output: {drop: {}}}, {output: {stdout: {}}}]")
        .finish(|node, cx| {
            require_items(node, node.settings.field("cases"), 2, "two cases", cx);
            derive_interleaved(node);
        }),
    output(
        "sync_response",
        "io::output::sync_response",
        "Replies to the input, if it is one that can answer.",
    ),
];

pub fn check_codec(node: &mut Node, cx: &mut Compilation) {
    const NAMES: [&str; 3] = ["lines", "append", "all-bytes"];
    let setting = node.settings.field("codec");
    let Some(codec) = setting.text() else { return };
    if !NAMES.contains(&codec) && codec.strip_prefix("delim:").is_none_or(str::is_empty) {
        let error = Diagnostic::error(setting.span, format!("`codec` can't be `{codec}`"));
        cx.report(error.suggest(codec, NAMES.into_iter().chain(["delim:TEXT"])));
    }
}

fn derive_interleaved(node: &mut Node) {
    let mut stdouts = 0;
    node.settings.visit(&mut |setting| {
        stdouts += usize::from(
            matches!(&setting.value, Value::Component(child) if child.component.name == "stdout"),
        );
    });
    let interleaved = stdouts > 1;
    node.settings.field_mut("interleaved").value = Value::Code(quote!(#interleaved));
}

fn finish_drop_on(node: &mut Node, cx: &mut Compilation) {
    let patterns = node.settings.field("error_patterns").items();
    patterns.iter().for_each(|pattern| check_regex(pattern, cx));
    let regex = if patterns.is_empty() {
        quote!(None)
    } else {
        node.features.push("io-regex");
        quote!(Some(pipesmith::io_regex::matcher))
    };
    node.settings.field_mut("regex").value = Value::Code(regex);
}
