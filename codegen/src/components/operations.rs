//! The top-level sections through which a pipeline is watched: `http`, `metrics` and `tracer`.

use super::{Field, Type};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::{Setting, Stream, Value};

// The first two are emitted on their own, and only for an executable that needs them.
pub const HTTP: Field = Field::new(
    "http",
    Type::Object("Settings", HTTP_FIELDS),
    "Serves `/ping`, `/ready`, `/version` and `/metrics`. Without this section, no port is opened.",
)
.compile_time();
pub const METRICS: Field =
    Field::new("metrics", Type::Object("Settings", METRICS_FIELDS), "The form of the metrics.")
        .compile_time();
pub const TRACER: Field =
    Field::new("tracer", Type::Object("", TRACER_FIELDS), "Where traces go.").compile_time();

const HTTP_FIELDS: &[Field] = &[
    Field::new("enabled", Type::Bool, "Whether the endpoints are served.").or("true"),
    Field::new("address", Type::String, "Where to listen.").or("0.0.0.0:4195"),
    Field::new("root_path", Type::String, "A prefix under which the endpoints also appear.").or("/benthos"),
    Field::new("debug_endpoints", Type::Refused("they profile Go; to look inside a run, use `--ui`"), "")
        .or("false"),
    Field::new("cert_file", Type::String, "The certificate, for TLS.").or("''"),
    Field::new("key_file", Type::String, "The certificate's key.").or("''"),
    Field::new("cors", Type::Object("Cors", CORS), "Which other origins may call the endpoints."),
    Field::new("basic_auth", Type::Object("BasicAuth", BASIC_AUTH), "A password on the endpoints."),
];

pub const CORS: &[Field] = &[
    Field::new("enabled", Type::Bool, "Whether CORS headers are sent.").or("false"),
    Field::new("allowed_origins", Type::List(&Type::String), "The origins, or `*`.").or("[]"),
];

const BASIC_AUTH: &[Field] = &[
    Field::new("enabled", Type::Bool, "Whether a password is asked for.").or("false"),
    Field::new("realm", Type::String, "The realm that a browser shows.").or("restricted"),
    Field::new("username", Type::String, "The one user.").or("''"),
    Field::new("password_hash", Type::String, "The password's hash, in base64.").or("''"),
    Field::new(
        "algorithm",
        Type::Choice(&["md5", "sha256", "bcrypt", "scrypt"]),
        "The hash; `sha256` if left out.",
    )
    .optional(),
    Field::new("salt", Type::String, "The salt of an scrypt hash, in base64.").or("''"),
];

const NONE: Field = Field::new("none", Type::Object("", &[]), "Sends them nowhere.").optional();

/// Read as any YAML, so that `check` can refuse it by name even when it is empty.
const fn lacking(name: &'static str) -> Field {
    Field::new(name, Type::Json, "Not supported.").optional().compile_time()
}

const METRICS_FIELDS: &[Field] = &[
    NONE,
    Field::new(
        "prometheus",
        Type::Object("Prometheus", PROMETHEUS),
        "Prometheus's text format; the default.",
    )
    .optional(),
    Field::new("json_api", Type::Object("", &[]), "One JSON object.").optional(),
    Field::new("type", Type::Choice(&["none", "prometheus", "json_api"]), "The older way to choose.")
        .optional(),
    Field::new(
        "mapping",
        Type::Mapping,
        "Renames or deletes a series, given its name and its labels as metadata.",
    )
    .optional(),
    lacking("aws_cloudwatch"),
    lacking("influxdb"),
    lacking("logger"),
    lacking("statsd"),
];

const NO_PUSH: Type = Type::Refused("scrape `/metrics`, or set `file_output_path`");

const PROMETHEUS: &[Field] = &[
    Field::new("use_histogram_timing", Type::Bool, "Gives timings as histograms, in seconds.").or("false"),
    Field::new("histogram_timing_seconds_suffix", Type::Bool, "Names those `_seconds`, not `_ns`.")
        .or("false"),
    Field::new("histogram_buckets", Type::List(&Type::Float), "Their upper bounds.").or("[]"),
    Field::new(
        "summary_quantiles_objectives",
        Type::List(&Type::Object("Objective", OBJECTIVE)),
        "The quantiles of a summary; 0.5, 0.9 and 0.99 if there are none.",
    )
    .or("[]"),
    Field::new("add_process_metrics", Type::Bool, "Adds the process's CPU time, memory and files.")
        .or("false"),
    Field::new("file_output_path", Type::String, "A file to write the metrics to when the run ends.")
        .or("''"),
    Field::new("add_go_metrics", Type::Refused("there is no Go; use `add_process_metrics`"), "").or("false"),
    Field::new("push_url", NO_PUSH, "").or("''"),
    Field::new("push_interval", NO_PUSH, "").or("''"),
    Field::new("push_job_name", NO_PUSH, "").or("benthos_push"),
    Field::new("push_basic_auth", NO_PUSH, "").or("{username: '', password: ''}"),
];

const OBJECTIVE: &[Field] = &[
    Field::new("quantile", Type::Float, "From 0 to 1.").or("0"),
    Field::new("error", Type::Float, "Has no effect: the rank is exact, and the time within 1%.")
        .or("0")
        .compile_time(),
];

const TRACER_FIELDS: &[Field] = &[
    NONE,
    Field::new("type", Type::Choice(&["none"]), "The older way to choose.").optional(),
    lacking("gcp_cloudtrace"),
    lacking("jaeger"),
    lacking("open_telemetry_collector"),
    lacking("redpanda"),
];

/// Reports what these sections ask for and no executable does.
pub fn check(stream: &Stream, cx: &mut Compilation) {
    let sections = [("metrics", METRICS_FIELDS, "prometheus"), ("tracer", TRACER_FIELDS, "none")];
    for (section, fields, instead) in sections {
        for Field { name, .. } in fields.iter().filter(|field| matches!(field.ty, Type::Json)) {
            let exporter = stream.root.field(section).field(name);
            if !exporter.is_absent() {
                let message = format!("Pipesmith doesn't have `{name}` for `{section}`");
                cx.report(Diagnostic::error(exporter.span, message).help(format!("use `{instead}: {{}}`")));
            }
        }
    }
    let enabled = stream.root.field("http").field("enabled");
    if enabled.bool() == Some(false)
        && server_addresses(stream).iter().any(|address| address.text() == Some(""))
    {
        let warning =
            Diagnostic::warning(enabled.span, "an `http_server` with no `address` needs this section");
        cx.report(warning.help("give it an address, or run with `--http ADDRESS`"));
    }
}

/// Whether the config may ask for the address of its `http` section, which is open to no other.
pub fn may_listen(stream: &Stream) -> bool {
    let http = stream.root.field("http");
    let is_needed = server_addresses(stream).iter().any(|address| address.text().is_none_or(str::is_empty));
    is_needed || (http.written && http.field("enabled").bool() != Some(false))
}

pub fn may_write_metrics(stream: &Stream) -> bool {
    let prometheus = stream.root.field("metrics").field("prometheus");
    !prometheus.is_absent() && prometheus.field("file_output_path").text() != Some("")
}

/// The `address` of each `http_server`. One that is empty stands for the `http` section's.
pub fn server_addresses(stream: &Stream) -> Vec<&Setting> {
    let mut nodes: Vec<_> = stream.resources.iter().collect();
    stream.visit(&mut |setting| {
        if let Value::Component(node) = &setting.value {
            nodes.push(node);
        }
    });
    let servers = nodes.into_iter().filter(|node| node.component.name == "http_server");
    servers.map(|node| node.settings.field("address")).collect()
}
