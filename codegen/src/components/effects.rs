//! Processors that reach outside the message: the clock, the log, metrics and other programs.

use super::checks::require_positive;
use super::{Component, Field, Kind, Type, processor};

const LEVEL: Type = Type::Choice(&["ERROR", "WARN", "INFO", "DEBUG", "TRACE"]);
const CODEC: Type = Type::Choice(&["lines", "length_prefixed_uint32_be", "netstring"]);

pub const ALL: &[Component] = &[
    processor("benchmark", "processors::benchmark", "Logs the rate of the messages that pass it.")
        .fields(&[
            Field::new("interval", Type::Duration, "How often; 0s logs only the total, at the end.").or("5s"),
            Field::new("count_bytes", Type::Bool, "Whether bytes are counted too.").or("true"),
        ])
        .example("interval: 1m"),
    processor("command", "processors::command", "Runs a program for each message, from stdin to stdout.")
        .fields(&[
            Field::new("name", Type::Interpolated, "The program."),
            Field::new("args_mapping", Type::Mapping, "Gives the array of arguments.").optional(),
        ])
        .example("{name: tr, args_mapping: 'root = [\"a-z\", \"A-Z\"]'}"),
    processor("crash", "processors::crash", "Logs this text and exits with 1.")
        .settings(Type::Interpolated)
        .example("'unexpected failure: ${! error() }'"),
    processor("log", "processors::log", "Logs a line for each message.")
        .fields(&[
            Field::new("level", LEVEL, "The line's level.").or("INFO"),
            Field::new("fields_mapping", Type::Mapping, "Gives an object of fields for the line.").optional(),
            Field::new("message", Type::Interpolated, "The line's text.").or("''"),
            Field::new("fields", Type::Map(&Type::Interpolated), "The older form of `fields_mapping`.")
                .optional(),
        ])
        .example("{level: WARN, message: 'skipped: ${! error() }'}"),
    processor("metric", "processors::metric", "Records a value for each message.")
        .fields(&[
            Field::new(
                "type",
                Type::Choice(&["counter", "counter_by", "gauge", "timing"]),
                "What is recorded.",
            ),
            Field::new("name", Type::String, "The metric's name."),
            Field::new("labels", Type::Map(&Type::Interpolated), "The labels of the series.").optional(),
            Field::new("value", Type::Interpolated, "The amount, for all but `counter`.").or("''"),
        ])
        .example("{type: counter, name: orders_total, labels: {shop: '${! this.shop }'}}")
        .finish(|node, cx| {
            let name = node.settings.field("name");
            if name.text() == Some("") {
                cx.error(name.span, "a metric's `name` can't be empty");
            }
        }),
    processor(
        "rate_limit",
        "processors::rate_limit",
        "Holds each message until a rate limit lets it through.",
    )
    .fields(&[Field::new("resource", Type::Resource(Kind::RateLimit), "The rate limit's label.")])
    .example("resource: shared"),
    processor("sleep", "processors::sleep", "Waits for each message.")
        .fields(&[Field::new("duration", Type::Interpolated, "How long, such as `50ms`.")])
        .example("duration: 50ms"),
    processor("subprocess", "processors::subprocess", "Passes each message through one long-lived program.")
        .fields(&[
            Field::new(
                "name",
                Type::String,
                "The program. It answers on stdout, or fails a message on stderr.",
            ),
            Field::new("args", Type::List(&Type::String), "Its arguments.").or("[]"),
            Field::new("max_buffer", Type::Count, "The most bytes in a reply.").or("65536"),
            Field::new("codec_send", CODEC, "How messages are framed.").or("lines"),
            Field::new("codec_recv", CODEC, "How replies are framed.").or("lines"),
        ])
        .example("{name: sed, args: [-u, s/colour/color/g]}"),
    processor(
        "sync_response",
        "processors::sync_response",
        "Stores the batch as the reply to its input's request.",
    ),
    Component::new(
        Kind::RateLimit,
        "local",
        "processors::local_rate_limit",
        "A limit shared within the process.",
    )
    .fields(&[
        Field::new("count", Type::Count, "The turns in each interval.").or("1000"),
        Field::new("interval", Type::Duration, "How soon the turns return.").or("1s"),
    ])
    .example("{count: 20, interval: 1m}")
    .finish(|node, cx| require_positive(node, "count", cx)),
];
