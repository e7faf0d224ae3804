//! The top level of a pipeline file.

use super::{Field, Kind, Type, operations};

pub const FIELDS: &[Field] = &[
    Field::new("input", Type::Component(Kind::Input), "Where messages come from.").or("stdin: {}"),
    Field::new(
        "buffer",
        Type::Component(Kind::Buffer),
        "Holds messages between the input and the processors.",
    )
    .or("none: {}"),
    Field::new("pipeline", Type::Object("Pipeline", PIPELINE), "What is done to each batch."),
    Field::new("output", Type::Component(Kind::Output), "Where messages go.").or("stdout: {}"),
    Field::new(
        "error_handling",
        Type::Object("ErrorHandling", ERROR_HANDLING),
        "What becomes of flagged messages.",
    ),
    Field::new("logger", Type::Object("Logger", LOGGER), "How logs are written."),
    operations::HTTP,
    operations::METRICS,
    operations::TRACER,
    Field::new(
        "shutdown_delay",
        Type::Duration,
        "How long the run goes on after a signal or the end of input.",
    )
    .or("0s"),
    Field::new("shutdown_timeout", Type::Duration, "How long a stopped run may take to finish what it read.")
        .or("20s"),
];

const PIPELINE: &[Field] = &[
    Field::new("threads", Type::Int, "How many threads process batches; -1 is one for each CPU.").or("-1"),
    Field::new("processors", Type::Processors, "The steps, in order.").or("[]"),
];

const ERROR_HANDLING: &[Field] = &[
    Field::new(
        "strategy",
        Type::Choice(&["none", "reject", "retry"]),
        "`none` writes a flagged message, `reject` refuses it to its input, and `retry` processes it again.",
    )
    .or("none"),
    Field::new(
        "log",
        Type::Refused("log failures with a `catch` that holds a `log` processor"),
        "Not supported.",
    )
    .optional(),
];

const LOG_LEVELS: &[&str] = &["OFF", "FATAL", "ERROR", "WARN", "INFO", "DEBUG", "TRACE", "ALL", "NONE"];

const LOGGER: &[Field] = &[
    Field::new("level", Type::Choice(LOG_LEVELS), "The least severe level that is written.").or("INFO"),
    Field::new("format", Type::Choice(&["logfmt", "json"]), "The form of a line.").or("logfmt"),
    Field::new("add_timestamp", Type::Bool, "Whether lines have the time.").or("true"),
    Field::new("level_name", Type::String, "The key of the level.").or("level"),
    Field::new("timestamp_name", Type::String, "The key of the time.").or("time"),
    Field::new("message_name", Type::String, "The key of the message.").or("msg"),
    Field::new("static_fields", Type::Map(&Type::String), "Added to every line.").or("{}"),
    Field::new("file", Type::Object("LogFile", LOG_FILE), "Logs to a file in place of stderr."),
];

const NO_ROTATION: Type = Type::Refused("rotate the file from outside, as with logrotate's `copytruncate`");

const LOG_FILE: &[Field] = &[
    Field::new("path", Type::String, "The file to append to.").or("''"),
    Field::new("rotate", NO_ROTATION, "Not supported.").or("false"),
    Field::new("rotate_max_age_days", NO_ROTATION, "Not supported.").or("0"),
];
