//! The top level of a pipeline file.

use super::{Field, Kind, Type};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::Setting;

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
    Field::new("http", Type::Object("Http", HTTP), "The service endpoints. Checked, but not served.")
        .compile_time(),
    Field::new("metrics", Type::Object("Metrics", METRICS), "Where metrics go.").compile_time(),
    Field::new("tracer", Type::Object("Tracer", TRACER), "Where traces go.").compile_time(),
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

const HTTP: &[Field] = &[
    Field::new("enabled", Type::Bool, "Whether the endpoints are served.").or("true"),
    Field::new("address", Type::String, "Where to listen.").or("0.0.0.0:4195"),
    Field::new("root_path", Type::String, "A prefix under which the endpoints also appear.").or("/benthos"),
    Field::new("debug_endpoints", Type::Bool, "Whether profiling endpoints are added.").or("false"),
    Field::new("cert_file", Type::String, "The certificate, for TLS.").or("''"),
    Field::new("key_file", Type::String, "The certificate's key.").or("''"),
    Field::new("cors", Type::Object("Cors", CORS), "Which other origins may call the endpoints."),
    Field::new("basic_auth", Type::Object("BasicAuth", BASIC_AUTH), "A password on the endpoints."),
];

const CORS: &[Field] = &[
    Field::new("enabled", Type::Bool, "Whether CORS headers are sent.").or("false"),
    Field::new("allowed_origins", Type::List(&Type::String), "The origins, or `*`.").or("[]"),
];

const BASIC_AUTH: &[Field] = &[
    Field::new("enabled", Type::Bool, "Whether a password is asked for.").or("false"),
    Field::new("realm", Type::String, "The realm that a browser shows.").or("restricted"),
    Field::new("username", Type::String, "The one user.").or("''"),
    Field::new("password_hash", Type::String, "The password's hash, in base64.").or("''"),
    Field::new("algorithm", Type::String, "How the hash was made.").or("sha256"),
    Field::new("salt", Type::String, "The salt of an scrypt hash, in base64.").or("''"),
];

const NONE: Field = Field::new("none", Type::Object("", &[]), "Sends them nowhere.").optional();

/// Read as any YAML, so that `check` can refuse it by name even when it is empty.
const fn exporter(name: &'static str) -> Field {
    Field::new(name, Type::Json, "Not supported.").optional()
}

const METRICS: &[Field] = &[
    NONE,
    Field::new("prometheus", Type::Object("", &[]), "Keeps them for the `http` endpoints.").optional(),
    Field::new("type", Type::Choice(&["none", "prometheus"]), "The older way to choose.").optional(),
    Field::new("mapping", Type::Refused("rename metrics where they are collected"), "Not supported.")
        .or("''"),
    exporter("aws_cloudwatch"),
    exporter("influxdb"),
    exporter("json_api"),
    exporter("logger"),
    exporter("statsd"),
];

const TRACER: &[Field] = &[
    NONE,
    Field::new("type", Type::Choice(&["none"]), "The older way to choose.").optional(),
    exporter("gcp_cloudtrace"),
    exporter("jaeger"),
    exporter("open_telemetry_collector"),
    exporter("redpanda"),
];

/// Reports what the top level asks for and no executable does.
pub fn check(root: &Setting, cx: &mut Compilation) {
    let http = root.field("http");
    let (enabled, address) = (http.field("enabled"), http.field("address"));
    if let Some(asked) = [enabled, address].into_iter().find(|field| field.written)
        && enabled.bool() != Some(false)
    {
        let warning = Diagnostic::warning(asked.span, "the `http` endpoints are not served");
        cx.report(warning.help("the executable opens no port; set `enabled: false` or remove the section"));
    }
    for (section, fields) in [("metrics", METRICS), ("tracer", TRACER)] {
        for Field { name, .. } in fields.iter().filter(|field| matches!(field.ty, Type::Json)) {
            let exporter = root.field(section).field(name);
            if !exporter.is_absent() {
                let error = Diagnostic::error(
                    exporter.span,
                    format!("Pipesmith doesn't have `{name}` for `{section}`"),
                );
                cx.report(error.help("use `none: {}`"));
            }
        }
    }
}
