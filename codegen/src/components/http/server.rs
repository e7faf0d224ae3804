//! `http_server`.

use super::rate_limit;
use crate::Compilation;
use crate::components::checks::require_items;
use crate::components::network::{INCLUDE, STRINGS};
use crate::components::operations::CORS;
use crate::components::{Component, Field, Kind, Type};
use crate::diagnostic::Diagnostic;
use crate::graph::Node;

const ADDRESS: Field =
    Field::new("address", Type::String, "Where to listen. If empty, it shares the `http` section's address.")
        .or("''");
const VERBS: Field = Field::new("allowed_verbs", STRINGS, "The methods that are taken.");
const CERT_FILE: Field =
    Field::new("cert_file", Type::String, "The certificate, for TLS on `address`.").or("''");
const KEY_FILE: Field = Field::new("key_file", Type::String, "The certificate's key.").or("''");
const ORIGINS: Field =
    Field::new("cors", Type::Object("serve::Cors", CORS), "Which other origins may call it.");

const SYNC_RESPONSE: &[Field] = &[
    Field::new("status", Type::Interpolated, "Its status.").or("'200'"),
    Field::new("headers", Type::Map(&Type::Interpolated), "Its headers.")
        .or("{Content-Type: application/octet-stream}"),
    Field::new("metadata_headers", INCLUDE, "Which metadata is sent as headers."),
];

pub const ALL: &[Component] = &[
    Component::new(
        Kind::Input,
        "http_server",
        "http_server::input",
        "Takes messages from requests and WebSockets.",
    )
    .fields(&[
        ADDRESS,
        Field::new("path", Type::String, "Takes requests. A `{name}` in it becomes metadata.").or("/post"),
        Field::new("ws_path", Type::String, "Takes WebSockets.").or("/post/ws"),
        Field::new("ws_welcome_message", Type::String, "Sent on each new WebSocket.").or("''"),
        Field::new("ws_rate_limit_message", Type::String, "Sent on a WebSocket that is held back.").or("''"),
        VERBS.or("[POST]"),
        Field::new("timeout", Type::Duration, "How long a request waits for its messages to be written.")
            .or("5s"),
        rate_limit("A rate limit, past which requests get 429."),
        CERT_FILE,
        KEY_FILE,
        ORIGINS,
        Field::new(
            "sync_response",
            Type::Object("SyncResponse", SYNC_RESPONSE),
            "The response that carries what `sync_response` stored.",
        ),
    ])
    .example("{address: '127.0.0.1:8080', path: '/orders/{shop}'}")
    .finish(|node, cx| check(node, &["path", "ws_path"], cx)),
    Component::new(
        Kind::Output,
        "http_server",
        "http_server::output",
        "Hands each batch to one client that asks.",
    )
    .fields(&[
        ADDRESS,
        Field::new("path", Type::String, "Gives one batch.").or("/get"),
        Field::new("stream_path", Type::String, "Gives messages as lines, without end.").or("/get/stream"),
        Field::new("ws_path", Type::String, "Gives messages on a WebSocket.").or("/get/ws"),
        VERBS.or("[GET]"),
        Field::new("timeout", Type::Duration, "How long a request to `path` waits for a batch.").or("5s"),
        CERT_FILE,
        KEY_FILE,
        ORIGINS,
    ])
    .example("address: 127.0.0.1:8080")
    .finish(|node, cx| check(node, &["path", "stream_path", "ws_path"], cx)),
];

fn check(node: &Node, paths: &[&str], cx: &mut Compilation) {
    let field = |name| node.settings.field(name);
    require_items(node, field("allowed_verbs"), 1, "one of `allowed_verbs`", cx);
    for &name in paths {
        if field(name).text().is_some_and(|path| !path.is_empty() && !path.starts_with('/')) {
            cx.error(field(name).span, format!("`{name}` must start with `/`"));
        }
    }
    let certificate = field("cert_file");
    if field("address").text() == Some("") && certificate.text().is_some_and(|file| !file.is_empty()) {
        let error = Diagnostic::error(certificate.span, "`cert_file` needs an `address`");
        cx.report(error.help("for the shared address, give the certificate in the `http` section"));
    }
}
