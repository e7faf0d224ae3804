//! Redis.

use super::{MAX_IN_FLIGHT, check_schemes};
use crate::Compilation;
use crate::components::batching::BATCHING;
use crate::components::checks::require_items;
use crate::components::inputs::AUTO_REPLAY_NACKS;
use crate::components::network::{EXCLUDE, STRINGS, TLS};
use crate::components::{Component, Field, Kind, Type};
use crate::graph::Node;

/// The fields that say how to reach the server, and then the given ones.
macro_rules! fields {
    ($($own:expr),* $(,)?) => {
        &[
            Field::new(
                "url",
                Type::String,
                "As `redis://user:password@host:port/database`. Nodes or sentinels stand between commas.",
            ),
            Field::new(
                "kind",
                Type::Choice(&["simple", "cluster", "failover"]),
                "Whether `url` names a server, nodes of a cluster, or sentinels.",
            )
            .or("simple"),
            Field::new("master", Type::String, "The master's name, with `kind: failover`.").or("''"),
            TLS,
            $($own),*
        ]
    };
}

const BODY_KEY: Field =
    Field::new("body_key", Type::String, "The key of an entry that holds the content.").or("body");
const TIMEOUT: Field =
    Field::new("timeout", Type::Duration, "How long one read waits; cut to 1s, so that a stop is prompt.");

const RETRIES: &[Field] = &[
    Field::new("initial_interval", Type::Duration, "The first pause.").or("500ms"),
    Field::new("max_interval", Type::Duration, "The longest pause.").or("1s"),
    Field::new("max_elapsed_time", Type::Duration, "When the operation fails; 0s is never.").or("5s"),
];

const fn component(
    kind: Kind,
    name: &'static str,
    runtime: &'static str,
    summary: &'static str,
) -> Component {
    Component::new(kind, name, runtime, summary).finish(check_server)
}

pub const ALL: &[Component] = &[
    component(Kind::Input, "redis_list", "redis::input::list", "Pops the elements of a Redis list.")
        .fields(fields![
            Field::new("key", Type::String, "The list."),
            AUTO_REPLAY_NACKS,
            Field::new("max_in_flight", Type::Count, "How many may be popped and unwritten; 0 is no limit.")
                .or("0"),
            TIMEOUT.or("5s"),
            Field::new("command", Type::Choice(&["blpop", "brpop"]), "Which end it pops.").or("blpop"),
        ])
        .example("{url: 'redis://localhost:6379', key: jobs}"),
    component(Kind::Input, "redis_pubsub", "redis::input::pubsub", "Subscribes to Redis channels.")
        .fields(fields![
            Field::new("channels", STRINGS, "What to subscribe to."),
            Field::new("use_patterns", Type::Bool, "Whether they are glob patterns.").or("false"),
            AUTO_REPLAY_NACKS,
        ])
        .example("{url: 'redis://localhost:6379', channels: [news.*], use_patterns: true}")
        .finish(|node, cx| {
            check_server(node, cx);
            require_items(node, node.settings.field("channels"), 1, "one channel", cx);
        }),
    component(Kind::Input, "redis_streams", "redis::input::streams", "Reads Redis streams, in a group.")
        .fields(fields![
            BODY_KEY,
            Field::new("streams", STRINGS, "What to read."),
            AUTO_REPLAY_NACKS,
            Field::new("limit", Type::Count, "How many entries of a stream one read takes.").or("10"),
            Field::new(
                "client_id",
                Type::String,
                "Its name in the group: its own, and the same after a restart."
            )
            .or("''"),
            Field::new("consumer_group", Type::String, "The group, which is created if it is missing.")
                .or("''"),
            Field::new(
                "create_streams",
                Type::Bool,
                "Whether to create a missing stream, or to wait for it."
            )
            .or("true"),
            Field::new("start_from_oldest", Type::Bool, "If false, a new group starts at the end.")
                .or("true"),
            Field::new("commit_period", Type::Duration, "How often acknowledgements are sent.").or("1s"),
            TIMEOUT.or("1s"),
        ])
        .example(
            "{url: 'redis://localhost:6379', streams: [orders], consumer_group: billing, client_id: one}",
        )
        .finish(|node, cx| {
            check_server(node, cx);
            require_items(node, node.settings.field("streams"), 1, "one stream", cx);
        }),
    component(Kind::Output, "redis_list", "redis::output::list", "Pushes to a Redis list.")
        .fields(fields![
            Field::new("key", Type::Interpolated, "The list."),
            MAX_IN_FLIGHT,
            BATCHING,
            Field::new("command", Type::Choice(&["rpush", "lpush"]), "Which end it pushes to.").or("rpush"),
        ])
        .example("{url: 'redis://localhost:6379', key: jobs}"),
    component(Kind::Output, "redis_pubsub", "redis::output::pubsub", "Publishes to a Redis channel.")
        .fields(fields![Field::new("channel", Type::Interpolated, "The channel."), MAX_IN_FLIGHT, BATCHING])
        .example("{url: 'redis://localhost:6379', channel: 'news.${! this.section }'}"),
    component(Kind::Output, "redis_streams", "redis::output::streams", "Adds entries to a Redis stream.")
        .fields(fields![
            Field::new("stream", Type::Interpolated, "The stream."),
            BODY_KEY,
            Field::new("max_length", Type::Count, "Roughly how many entries it keeps; 0 is all.").or("0"),
            MAX_IN_FLIGHT,
            Field::new("metadata", EXCLUDE, "Which metadata is not written as keys of the entry."),
            BATCHING,
        ])
        .example("{url: 'redis://localhost:6379', stream: invoices, max_length: 100000}"),
    component(Kind::Cache, "redis", "redis::cache", "Keeps entries in Redis.")
        .fields(fields![
            Field::new("prefix", Type::String, "Put before each key.").or("''"),
            Field::new("default_ttl", Type::Duration, "How long an entry lives, unless it is given a `ttl`.")
                .optional(),
            Field::new("retries", Type::Object("pipeline::Backoff", RETRIES), "The pauses between attempts."),
        ])
        .example("{url: 'redis://localhost:6379', prefix: 'seen:', default_ttl: 1h}"),
];

fn check_server(node: &mut Node, cx: &mut Compilation) {
    let (kind, url) = (node.settings.field("kind"), node.settings.field("url"));
    check_schemes(std::slice::from_ref(url), &["redis", "rediss", "tcp"], cx);
    if kind.text() == Some("failover") && node.settings.field("master").text() == Some("") {
        cx.error(kind.span, "`failover` needs `master`, the name that the sentinels know it by");
    }
}
