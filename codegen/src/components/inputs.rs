//! Inputs that need no network.

use pipesmith_core::duration;
use quote::quote;

use super::batching::{BATCHING, POLICY};
use super::checks::{check_csv_delimiter, require_items, require_positive};
use super::codec::{self, CODEC, MAX_BUFFER, SCANNER};
use super::scanners::{ENCODING, LAZY_QUOTES, PARSE_HEADER_ROW, SKIP_ROWS};
use super::{Component, Field, Kind, Type, copies};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::{Node, Value};

const fn input(name: &'static str, runtime: &'static str, summary: &'static str) -> Component {
    Component::new(Kind::Input, name, runtime, summary)
}

pub const AUTO_REPLAY_NACKS: Field = Field::new(
    "auto_replay_nacks",
    Type::Bool,
    "Whether a refused message is sent again until it is written.",
)
.or("true");

const PATHS: Field =
    Field::new("paths", Type::List(&Type::String), "The files, in order. Globs may hold `**`.");

const DELETE_ON_FINISH: Field =
    Field::new("delete_on_finish", Type::Bool, "Whether a file is deleted once all of it is written.")
        .or("false");

const INPUT: Type = Type::Component(Kind::Input);

const SHARDED_JOIN: &[Field] = &[
    Field::new(
        "type",
        Type::Choice(&["none", "full-outer", "outer", "full-outter", "outter"]),
        "`full-outer` gives every id at the end; `outer` gives a message for each of the last input's.",
    )
    .or("none"),
    Field::new("id_path", Type::String, "The dotted path of the id, which is text.").or("''"),
    Field::new("iterations", Type::Count, "How often the inputs are read, each time for a share of the ids.")
        .or("1"),
    Field::new(
        "merge_strategy",
        Type::Choice(&["array", "replace", "keep"]),
        "What two values of a field become.",
    )
    .or("array"),
];

pub const ALL: &[Component] = &[
    input("file", "io::input::file", "Reads files, and sets `@path`, `@mod_time` and `@mod_time_unix`.")
        .fields(&[PATHS, SCANNER, CODEC, MAX_BUFFER, DELETE_ON_FINISH, AUTO_REPLAY_NACKS])
        .example("paths: [logs/*.log]")
        .finish(codec::lower),
    input("stdin", "io::input::stdin", "Reads standard input.")
        .fields(&[SCANNER, CODEC, MAX_BUFFER, AUTO_REPLAY_NACKS])
        .example("scanner: {lines: {omit_empty: true}}")
        .finish(codec::lower),
    input("batched", "io::input::batched", "Batches what another input reads.")
        .fields(&[
            Field::new("child", INPUT, "The input."),
            Field::new("policy", POLICY, "When a batch ends."),
        ])
        .example("{child: {stdin: {}}, policy: {count: 100, period: 1s}}"),
    input("broker", "io::input::broker", "Reads several inputs at once.")
        .fields(&[
            Field::new("copies", Type::Count, "How many of each input there are.").or("1").compile_time(),
            Field::new("inputs", Type::List(&INPUT), "The inputs."),
            BATCHING,
        ])
        .example("inputs: [{stdin: {}}, {file: {paths: [backlog.txt]}}]")
        .finish(|node, cx| {
            require_inputs(node, cx);
            copies::make(node, "inputs", cx);
        }),
    input("csv", "io::input::csv", "Reads CSV files, and sets `@header` beside what `file` sets.")
        .fields(&[
            PATHS,
            PARSE_HEADER_ROW,
            Field::new("delimiter", Type::String, "The character between fields, in place of a comma.")
                .optional(),
            LAZY_QUOTES,
            SKIP_ROWS,
            ENCODING,
            DELETE_ON_FINISH,
            Field::new("batch_count", Type::Count, "How many rows make a batch.").or("1"),
            AUTO_REPLAY_NACKS,
        ])
        .example("{paths: [stock.csv], delimiter: ';'}")
        .finish(|node, cx| check_csv_delimiter(node.settings.field("delimiter"), cx)),
    input("generate", "io::input::generate", "Makes messages with a mapping.")
        .fields(&[
            Field::new("mapping", Type::Mapping, "Builds a message from nothing."),
            Field::new(
                "interval",
                Type::String,
                "A duration or a cron expression; empty is as fast as possible.",
            )
            .or("1s"),
            Field::new("count", Type::Count, "How many messages there are; 0 is no end.").or("0"),
            Field::new("batch_size", Type::Count, "How many messages each tick makes.").or("1"),
            AUTO_REPLAY_NACKS,
            Field::new("cron", Type::Derived, "Reads cron expressions."),
        ])
        .example("{interval: 5s, mapping: 'root.beat = counter()'}")
        .finish(finish_generate),
    input("inproc", "io::input::inproc", "Reads what the `inproc` output of this name writes.")
        .settings(Type::String)
        .example("again"),
    input("read_until", "io::input::read_until", "Reads another input until a message passes a check.")
        .fields(&[
            Field::new("input", INPUT, "The input."),
            Field::new(
                "check",
                Type::Mapping,
                "Makes a message the last, with `@benthos_read_until` set to `final`.",
            )
            .optional(),
            Field::new("idle_timeout", Type::Duration, "Ends after this long without a message.").optional(),
            Field::new("restart_input", Type::Bool, "Whether the input starts again when it ends.")
                .or("false"),
        ])
        .example("{input: {stdin: {}}, check: 'content() == \"END\"'}")
        .finish(|node, cx| {
            if ["check", "idle_timeout"].iter().all(|name| node.settings.field(name).is_absent()) {
                cx.error(node.span, "`read_until` needs a `check` or an `idle_timeout`");
            }
        }),
    input("resource", "io::input::resource", "Reads the input resource with this label.")
        .settings(Type::Resource(Kind::Input))
        .example("shared"),
    input("sequence", "io::input::sequence", "Reads inputs one after another, and may join them.")
        .fields(&[
            Field::new("sharded_join", Type::Object("ShardedJoin", SHARDED_JOIN), "Merges objects by an id."),
            Field::new("inputs", Type::List(&INPUT), "The inputs, in order."),
        ])
        .example("inputs: [{file: {paths: [backlog.txt]}}, {stdin: {}}]")
        .finish(require_inputs),
    input("subprocess", "io::input::subprocess", "Reads the lines that a program prints.")
        .fields(&[
            Field::new("name", Type::String, "The program."),
            Field::new("args", Type::List(&Type::String), "Its arguments.").or("[]"),
            Field::new("codec", Type::Choice(&["lines"]), "How its output is cut.")
                .or("lines")
                .compile_time(),
            Field::new("restart_on_exit", Type::Bool, "Whether it is started again when it exits.")
                .or("false"),
            Field::new("max_buffer", Type::Count, "The longest line, in place of `--max-message-bytes`.")
                .optional(),
        ])
        .example("{name: tail, args: [-f, app.log]}"),
];

fn require_inputs(node: &mut Node, cx: &mut Compilation) {
    require_items(node, node.settings.field("inputs"), 1, "one input", cx);
}

fn finish_generate(node: &mut Node, cx: &mut Compilation) {
    require_positive(node, "batch_size", cx);
    let interval = node.settings.field("interval");
    let text = interval.text().map(str::trim);
    let is_duration = |text: &str| duration::parse(text.strip_prefix("@every ").unwrap_or(text)).is_ok();
    if text.is_some_and(|text| text.is_empty() || is_duration(text)) {
        node.settings.field_mut("cron").value = Value::Code(quote!(None));
        return;
    }
    if let Some(text) = text {
        let fields =
            text.strip_prefix("TZ=").and_then(|rest| rest.split_once(' ')).map_or(text, |(_, rest)| rest);
        if croner::Cron::new(&fields.replace("@midnight", "@daily")).with_seconds_optional().parse().is_err()
        {
            let error = Diagnostic::error(interval.span, format!("`interval` can't be `{text}`"));
            cx.report(
                error.help("write a duration such as `5s`, or a cron expression such as `*/10 * * * *`"),
            );
        }
    }
    node.features.push("io-cron");
    node.settings.field_mut("cron").value = Value::Code(quote!(Some(pipesmith::io_cron::schedule)));
}
