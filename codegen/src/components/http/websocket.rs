//! `websocket`.

use super::{PROXY_URL, auth, check_proxy, check_scheme};
use crate::Compilation;
use crate::components::inputs::AUTO_REPLAY_NACKS;
use crate::components::network::TLS;
use crate::components::{Component, Field, Kind, Type};
use crate::graph::Node;

const URL: Field = Field::new("url", Type::String, "The server, as `ws://` or `wss://`.");

const CONNECTION: &[Field] =
    &[Field::new("max_retries", Type::Int, "Ends the input once this many retries in a row have failed.")
        .optional()];

pub const ALL: &[Component] = &[
    Component::new(
        Kind::Input,
        "websocket",
        "http_client::websocket::input",
        "Reads from a WebSocket server.",
    )
    .fields(&[
        URL,
        Field::new("open_message", Type::String, "Sent on each new connection.").or("''"),
        Field::new("open_message_type", Type::Choice(&["binary", "text"]), "Its kind of frame.").or("binary"),
        Field::new("connection", Type::Object("Connection", CONNECTION), "When to give up connecting."),
        auth::BASIC,
        auth::OAUTH1,
        auth::JWT,
        TLS,
        PROXY_URL,
        AUTO_REPLAY_NACKS,
    ])
    .example("{url: 'ws://localhost:8080/ticks', open_message: subscribe, open_message_type: text}")
    .finish(check),
    Component::new(
        Kind::Output,
        "websocket",
        "http_client::websocket::output",
        "Writes to a WebSocket server.",
    )
    .fields(&[URL, auth::BASIC, auth::OAUTH1, auth::JWT, TLS, PROXY_URL])
    .example("url: ws://localhost:8080/ticks")
    .finish(check),
];

fn check(node: &mut Node, cx: &mut Compilation) {
    check_scheme(node.settings.field("url"), &["ws://", "wss://"], cx);
    check_proxy(&node.settings, cx);
    auth::check_jwt(&node.settings, cx);
}
