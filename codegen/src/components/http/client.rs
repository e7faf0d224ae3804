//! `http_client` and the `http` processor.

use super::{PROXY_URL, auth, check_proxy, check_scheme, rate_limit};
use crate::Compilation;
use crate::components::batching::BATCHING;
use crate::components::codec::{self, CODEC, MAX_BUFFER, SCANNER};
use crate::components::inputs::AUTO_REPLAY_NACKS;
use crate::components::network::{INCLUDE, TLS};
use crate::components::{Component, Field, Kind, Type};
use crate::graph::Node;

const SCHEMES: &[&str] = &["http://", "https://"];
const STATUSES: Type = Type::List(&Type::Int);

const BATCH_AS_MULTIPART: Field =
    Field::new("batch_as_multipart", Type::Bool, "Whether a batch is one multipart request.").or("false");

const STREAM: &[Field] = &[
    Field::new("enabled", Type::Bool, "Whether the answer is scanned as it arrives, with no timeout.")
        .or("false"),
    Field::new("reconnect", Type::Bool, "Whether the request is made again when its answer ends.").or("true"),
    SCANNER,
    CODEC,
    MAX_BUFFER,
];

const FORM_PART: &[Field] = &[
    Field::new("content_type", Type::Interpolated, "Its `Content-Type`.").or("''"),
    Field::new("content_disposition", Type::Interpolated, "Its `Content-Disposition`.").or("''"),
    Field::new("body", Type::Interpolated, "Its content.").or("''"),
];

/// The fields of every request, with this default verb, and then the given ones.
macro_rules! fields {
    ($verb:literal; $($own:expr),* $(,)?) => {
        &[
            Field::new("url", Type::Interpolated, "Where the request goes."),
            Field::new("verb", Type::String, "Its method.").or($verb),
            Field::new("headers", Type::Map(&Type::Interpolated), "Its headers.").or("{}"),
            Field::new("metadata", INCLUDE, "Which metadata is sent as headers."),
            Field::new("extract_headers", INCLUDE, "Which of the answer's headers, in lower case, become metadata."),
            Field::new("timeout", Type::Duration, "How long an attempt may take.").or("5s"),
            Field::new("retries", Type::Int, "How often a failed request is made again.").or("3"),
            Field::new("retry_period", Type::Duration, "The pause before a retry.").or("1s"),
            Field::new("max_retry_backoff", Type::Duration, "The longest that the pause grows to.").or("300s"),
            Field::new("backoff_on", STATUSES, "Statuses that double the pause.").or("[429]"),
            Field::new("drop_on", STATUSES, "Statuses that fail the request with no retry.").or("[]"),
            Field::new("successful_on", STATUSES, "Statuses that are a success, beside 2xx.").or("[]"),
            Field::new("follow_redirects", Type::Bool, "If false, a 3xx is itself the answer.").or("true"),
            rate_limit("A rate limit that each attempt waits for."),
            auth::BASIC,
            auth::OAUTH2,
            auth::OAUTH1,
            auth::JWT,
            TLS,
            PROXY_URL,
            Field::new("disable_http2", Type::Bool, "Keeps to HTTP/1.1 over TLS too.").or("false"),
            Field::new(
                "dump_request_log_level",
                Type::Choice(&["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"]),
                "Logs the verb, host, status and time of each request at this level.",
            )
            .optional(),
            $($own),*
        ]
    };
}

pub const ALL: &[Component] = &[
    Component::new(Kind::Input, "http_client", "http_client::input", "Polls a URL, or reads a stream from it.")
        .fields(fields![
            "GET";
            Field::new("payload", Type::Interpolated, "The request's body.").optional(),
            Field::new("drop_empty_bodies", Type::Bool, "Whether an empty message is left out.").or("true"),
            Field::new("stream", Type::Object("Stream", STREAM), "For an answer that holds many messages."),
            AUTO_REPLAY_NACKS,
        ])
        .example("{url: 'http://localhost:8080/events', stream: {enabled: true}}")
        .finish(|node, cx| {
            check(node, cx);
            codec::lower_in(node.settings.field_mut("stream"), &format!("{}.stream", node.path), cx);
        }),
    Component::new(Kind::Output, "http_client", "http_client::output", "Sends each message as an HTTP request.")
        .fields(fields![
            "POST";
            BATCH_AS_MULTIPART,
            Field::new("propagate_response", Type::Bool, "Whether the answer is the reply to the input's request.")
                .or("false"),
            Field::new("max_in_flight", Type::Count, "How many batches are sent at once; 1 keeps their order.")
                .or("64"),
            BATCHING,
            Field::new(
                "multipart",
                Type::List(&Type::Object("FormPart", FORM_PART)),
                "The parts of a form, which is sent in the message's place.",
            )
            .or("[]"),
        ])
        .example("{url: 'http://localhost:8080/orders', headers: {Content-Type: application/json}}")
        .finish(check),
    Component::new(Kind::Processor, "http", "http_client::processor", "Replaces each message with the answer to it.")
        .fields(fields![
            "POST";
            BATCH_AS_MULTIPART,
            Field::new("parallel", Type::Bool, "Whether the requests of a batch overlap.").or("false"),
        ])
        .example("{url: 'http://localhost:8080/users/${! this.id }', verb: GET}")
        .finish(check),
];

fn check(node: &mut Node, cx: &mut Compilation) {
    let (settings, oauth2) = (&node.settings, node.settings.field("oauth2"));
    check_scheme(settings.field("url"), SCHEMES, cx);
    check_proxy(settings, cx);
    auth::check_jwt(settings, cx);
    if oauth2.field("enabled").bool() == Some(true) {
        check_scheme(oauth2.field("token_url"), SCHEMES, cx);
    }
}
