//! NATS and JetStream.

use super::{MAX_IN_FLIGHT, check_schemes};
use crate::Compilation;
use crate::components::checks::require_items;
use crate::components::inputs::AUTO_REPLAY_NACKS;
use crate::components::network::{INCLUDE, NO_TRACING, STRINGS, TLS};
use crate::components::{Component, Field, Kind, Type};
use crate::diagnostic::Diagnostic;
use crate::graph::Node;

const AUTH: &[Field] = &[
    Field::new("nkey_file", Type::String, "A file with the seed of a user's NKey.").or("''"),
    Field::new("nkey", Type::String, "The seed of a user's NKey.").or("''"),
    Field::new("user_credentials_file", Type::String, "A file with a user's JWT and seed.").or("''"),
    Field::new("user_jwt", Type::String, "A user's JWT.").or("''"),
    Field::new("user_nkey_seed", Type::String, "The seed that goes with `user_jwt`.").or("''"),
];

/// The fields that say how to reach the servers, and then the given ones.
macro_rules! fields {
    ($($own:expr),* $(,)?) => {
        &[
            Field::new("urls", STRINGS, "Servers, as `nats://host:port`, with `user:password@` or `token@` if needed."),
            Field::new(
                "max_reconnects",
                Type::Int,
                "How often the servers that a cluster has announced are tried. Those in `urls` are never given up.",
            )
            .optional(),
            TLS,
            Field::new("tls_handshake_first", Type::Bool, "Whether TLS starts before the server's greeting.")
                .or("false"),
            Field::new("auth", Type::Object("nats::Auth", AUTH), "A login by key."),
            $($own),*
        ]
    };
}

const SUBJECT: Field =
    Field::new("subject", Type::String, "What to read. It may hold the wildcards `*` and `>`.");
const QUEUE: Field =
    Field::new("queue", Type::String, "A group, in which each message goes to one member.").or("''");
const EXTRACT_TRACING_MAP: Field = Field::new("extract_tracing_map", NO_TRACING, "").or("''");

const fn output_fields(max_in_flight: &'static str) -> [Field; 10] {
    *fields![
        Field::new("subject", Type::Interpolated, "The message's subject."),
        Field::new("headers", Type::Map(&Type::Interpolated), "Headers for every message.").or("{}"),
        Field::new("metadata", INCLUDE, "Which metadata is sent as headers."),
        MAX_IN_FLIGHT.or(max_in_flight),
        Field::new("inject_tracing_map", NO_TRACING, "").or("''"),
    ]
}

pub const ALL: &[Component] = &[
    Component::new(Kind::Input, "nats", "nats::input", "Subscribes to a NATS subject.")
        .fields(fields![
            SUBJECT,
            QUEUE,
            AUTO_REPLAY_NACKS,
            Field::new("send_ack", Type::Bool, "Whether a request gets the reply `+ACK` once it is written.")
                .or("true"),
            Field::new("nak_delay", Type::Duration, "The delay that a refused message's `-NAK` asks for.")
                .optional(),
            Field::new(
                "prefetch_count",
                Type::Count,
                "How many messages may wait. More are dropped and logged."
            )
            .or("500000"),
            EXTRACT_TRACING_MAP,
        ])
        .example("{urls: ['nats://localhost:4222'], subject: orders.>}")
        .finish(check_urls),
    Component::new(Kind::Input, "nats_jetstream", "nats::jetstream::input", "Reads a JetStream stream.")
        .fields(fields![
            QUEUE,
            SUBJECT.or("''"),
            Field::new("durable", Type::String, "The name under which the server keeps its place.").or("''"),
            Field::new("stream", Type::String, "The stream, if not the one that holds `subject`.").or("''"),
            Field::new("bind", Type::Bool, "Whether to wait for the consumer, and not to create it.")
                .or("false"),
            Field::new(
                "deliver",
                Type::Choice(&["all", "last", "last_per_subject", "new"]),
                "Where a new consumer starts.",
            )
            .or("all"),
            Field::new(
                "ack_wait",
                Type::Duration,
                "When a new consumer sends an unacknowledged message again."
            )
            .or("30s"),
            Field::new(
                "max_ack_pending",
                Type::Int,
                "How many messages a new consumer may have unacknowledged."
            )
            .or("1024"),
            EXTRACT_TRACING_MAP,
        ])
        .example("{urls: ['nats://localhost:4222'], subject: orders.>, durable: billing}")
        .finish(check_consumer),
    Component::new(Kind::Output, "nats", "nats::output", "Publishes to NATS, for whoever is subscribed.")
        .fields(&output_fields("64"))
        .example("{urls: ['nats://localhost:4222'], subject: 'invoices.${! this.country }'}")
        .finish(check_urls),
    Component::new(
        Kind::Output,
        "nats_jetstream",
        "nats::jetstream::output",
        "Publishes to JetStream, and waits until a stream has each message.",
    )
    .fields(&output_fields("1024"))
    .example("{urls: ['nats://localhost:4222'], subject: invoices, headers: {Nats-Msg-Id: '${! this.id }'}}")
    .finish(check_urls),
];

fn check_urls(node: &mut Node, cx: &mut Compilation) {
    require_items(node, node.settings.field("urls"), 1, "one URL", cx);
    check_schemes(node.settings.field("urls").items(), &["nats", "tcp", "tls"], cx);
}

fn check_consumer(node: &mut Node, cx: &mut Compilation) {
    check_urls(node, cx);
    let text = |field| node.settings.field(field).text();
    if text("subject") == Some("") && text("stream") == Some("") {
        cx.error(node.span, "`nats_jetstream` needs a `subject` or a `stream`");
    }
    if ["queue", "durable"].into_iter().all(|field| text(field).is_some_and(|name| !name.is_empty())) {
        let error =
            Diagnostic::error(node.settings.field("queue").span, "`queue` can't be given with `durable`");
        cx.report(error.help("copies that share a `durable` share its messages too; remove `queue`"));
    }
}
