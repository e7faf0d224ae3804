//! TCP, UDP and Unix sockets.

use super::codec::{self, CODEC, MAX_BUFFER, SCANNER};
use super::inputs::AUTO_REPLAY_NACKS;
use super::network::TLS;
use super::outputs::check_codec;
use super::{Component, Field, Kind, Type};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::Node;

const ADDRESS: Field = Field::new("address", Type::String, "`HOST:PORT`, or the path of a Unix socket.");

const fn network(names: &'static [&'static str]) -> Field {
    Field::new("network", Type::Choice(names), "The kind of socket.")
}

const SERVER_TLS: &[Field] = &[
    Field::new("cert_file", Type::String, "The certificate.").or("''"),
    Field::new("key_file", Type::String, "The certificate's key.").or("''"),
    Field::new("self_signed", Type::Bool, "Makes up a certificate, if no file is given.").or("false"),
    Field::new(
        "client_auth",
        Type::Choice(&["no", "request", "require_any", "require_valid", "verify_if_given"]),
        "What is asked of clients' certificates. A valid one is from the system's authorities.",
    )
    .or("'no'"),
];

pub const ALL: &[Component] = &[
    Component::new(Kind::Input, "socket", "socket::input", "Connects to a socket, and reads from it.")
        .fields(&[
            network(&["unix", "tcp"]),
            ADDRESS,
            Field::new("open_message_mapping", Type::Mapping, "Gives the text to send on each new connection.").optional(),
            TLS,
            SCANNER,
            CODEC,
            MAX_BUFFER,
            AUTO_REPLAY_NACKS,
        ])
        .example("{network: tcp, address: 'localhost:6000'}")
        .finish(codec::lower),
    Component::new(Kind::Input, "socket_server", "socket::server", "Listens on a socket, and reads from its clients.")
        .fields(&[
            network(&["unix", "tcp", "udp", "tls"]),
            ADDRESS,
            Field::new(
                "address_cache",
                Type::Resource(Kind::Cache),
                "Gets the bound address, under `LABEL_address` or `socket_server_address`.",
            )
            .optional(),
            Field::new("tls", Type::Object("Tls", SERVER_TLS), "For the network `tls`."),
            SCANNER,
            CODEC,
            MAX_BUFFER,
            AUTO_REPLAY_NACKS,
        ])
        .example("{network: udp, address: '127.0.0.1:5140'}")
        .finish(check_server),
    Component::new(Kind::Output, "socket", "socket::output", "Connects to a socket, and writes to it.")
        .fields(&[
            network(&["unix", "tcp", "udp"]),
            ADDRESS,
            Field::new(
                "codec",
                Type::String,
                "`lines` or `delim:TEXT` ends each message, `append` adds nothing, and `all-bytes` closes after each.",
            )
            .or("lines"),
            TLS,
        ])
        .example("{network: unix, address: /run/events.sock}")
        .finish(check_codec),
];

fn check_server(node: &mut Node, cx: &mut Compilation) {
    let (network, tls) = (node.settings.field("network"), node.settings.field("tls"));
    let has_certificate =
        tls.field("cert_file").text() != Some("") || tls.field("self_signed").bool() != Some(false);
    match network.text() {
        Some("tls") if !has_certificate => {
            cx.error(
                network.span,
                "the network `tls` needs tls.cert_file and tls.key_file, or tls.self_signed",
            );
        }
        Some(plain) if plain != "tls" && has_certificate => {
            let warning =
                Diagnostic::warning(network.span, format!("the network `{plain}` is not encrypted"));
            cx.report(warning.help("the `tls` field applies only with `network: tls`"));
        }
        _ => {}
    }
    codec::lower(node, cx);
}
