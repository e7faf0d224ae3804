//! The inputs.

use quote::quote;

use super::checks;
use super::connection::{
    ADDRESSES, CLIENT_ID, CONN_IDLE_TIMEOUT, LOGINS, METADATA_MAX_AGE, RACK_ID, REQUEST_TIMEOUT_OVERHEAD,
    SASL, SEED_BROKERS, TARGET_VERSION, inert,
};
use crate::Compilation;
use crate::components::batching::BATCHING;
use crate::components::inputs::AUTO_REPLAY_NACKS;
use crate::components::network::{NO_TRACING, STRINGS, TLS};
use crate::components::{Component, Field, Kind, Type};
use crate::graph::{Node, Value};

const TOPICS: Field = Field::new(
    "topics",
    STRINGS,
    "Each is a name, or gives partitions as `name:0` or `name:0-3`, or an offset too as `name:0:100`.",
);
const CONSUMER_GROUP: Field =
    Field::new("consumer_group", Type::String, "The group that shares out partitions and keeps offsets.")
        .or("''");
const INSTANCE_ID: Field =
    Field::new("instance_id", Type::String, "Makes it a static member, which restarts without a rebalance.")
        .or("''");
const START_FROM_OLDEST: Field = Field::new(
    "start_from_oldest",
    Type::Bool,
    "If false, a partition with no committed offset starts at its end.",
)
.or("true");
const CHECKPOINT_LIMIT: Field =
    Field::new("checkpoint_limit", Type::Count, "How many messages of a partition may be unacknowledged.")
        .or("1024");
const COMMIT_PERIOD: Field = Field::new("commit_period", Type::Duration, "How often offsets are committed.");
const SESSION_TIMEOUT: Field =
    Field::new("session_timeout", Type::Duration, "How long the group waits for a silent member.");
const HEARTBEAT_INTERVAL: Field =
    Field::new("heartbeat_interval", Type::Duration, "How often it tells the group that it lives.").or("3s");
const REBALANCE_TIMEOUT: Field =
    Field::new("rebalance_timeout", Type::Duration, "How long a rebalance waits for the members.");
const MULTI_HEADER: Field =
    Field::new("multi_header", Type::Bool, "Whether a header is the array of all its values.").or("false");
const TIMELY_NACKS: Field =
    Field::new("timely_nacks_maximum_wait", Type::Refused("a message waits until it is written"), "")
        .or("''");

const GROUP: &[Field] = &[SESSION_TIMEOUT.or("10s"), HEARTBEAT_INTERVAL, REBALANCE_TIMEOUT.or("60s")];

pub const KAFKA: Component = Component::new(
    Kind::Input,
    "kafka",
    "kafka::input::kafka",
    "Reads Kafka topics, in a group or by partition.",
)
.fields(&[
    ADDRESSES,
    TOPICS,
    TARGET_VERSION,
    TLS,
    SASL,
    CONSUMER_GROUP,
    CLIENT_ID,
    INSTANCE_ID,
    RACK_ID,
    START_FROM_OLDEST,
    CHECKPOINT_LIMIT,
    AUTO_REPLAY_NACKS,
    TIMELY_NACKS,
    COMMIT_PERIOD.or("1s"),
    inert("max_processing_period", Type::Duration),
    Field::new("extract_tracing_map", NO_TRACING, "").or("''"),
    Field::new("group", Type::Object("Group", GROUP), "The group's timing."),
    inert("fetch_buffer_cap", Type::Count),
    MULTI_HEADER,
    BATCHING,
])
.example("{addresses: ['localhost:9092'], topics: [orders], consumer_group: billing}")
.finish(finish_kafka);

/// The fields that `kafka_franz` and `redpanda` share, and then the given ones.
macro_rules! franz_fields {
    ($($own:expr),* $(,)?) => {
        &[
            SEED_BROKERS,
            CLIENT_ID,
            TLS,
            LOGINS,
            METADATA_MAX_AGE,
            REQUEST_TIMEOUT_OVERHEAD,
            CONN_IDLE_TIMEOUT,
            TOPICS,
            Field::new("regexp_topics", Type::Bool, "Whether `topics` are regular expressions.").or("false"),
            RACK_ID,
            INSTANCE_ID,
            REBALANCE_TIMEOUT.or("45s"),
            SESSION_TIMEOUT.or("1m"),
            HEARTBEAT_INTERVAL,
            Field::new(
                "start_offset",
                Type::Choice(&["earliest", "latest", "committed"]),
                "Where a partition with no committed offset starts; `committed` ends the run instead.",
            )
            .or("earliest"),
            START_FROM_OLDEST,
            Field::new("fetch_max_bytes", Type::String, "The most that a fetch asks for, up to 4MiB.").or("50MiB"),
            Field::new("fetch_max_wait", Type::Duration, "How long a fetch waits for `fetch_min_bytes`.").or("5s"),
            Field::new("fetch_min_bytes", Type::String, "How much a fetch waits for.").or("1B"),
            Field::new("fetch_max_partition_bytes", Type::String, "The most that it asks of one partition.")
                .or("1MiB"),
            Field::new(
                "transaction_isolation_level",
                Type::Choice(&["read_uncommitted", "read_committed"]),
                "Whether records of open and aborted transactions are read.",
            )
            .or("read_uncommitted"),
            CONSUMER_GROUP,
            COMMIT_PERIOD.or("5s"),
            inert("topic_lag_refresh_period", Type::Duration),
            AUTO_REPLAY_NACKS,
            TIMELY_NACKS,
            $($own),*
        ]
    };
}

pub const FRANZ: Component = Component::new(
    Kind::Input,
    "kafka_franz",
    "kafka::input::franz",
    "Reads Kafka topics, in a group or alone, by name or by pattern.",
)
.fields(franz_fields![
    CHECKPOINT_LIMIT,
    MULTI_HEADER,
    BATCHING,
    Field::new("max_yield_batch_bytes", Type::Derived, "Empty, since each record is a batch."),
])
.example(
    "{seed_brokers: ['localhost:9092'], topics: ['^orders-'], regexp_topics: true, consumer_group: billing}",
)
.finish(finish_franz);

pub const REDPANDA: Component = Component::new(
    Kind::Input,
    "redpanda",
    "kafka::input::franz",
    "Reads Kafka topics in batches, one at a time for each partition.",
)
.fields(franz_fields![
    inert("partition_buffer_bytes", Type::String),
    Field::new("max_yield_batch_bytes", Type::String, "The most that a batch of several records holds.")
        .or("32KB"),
    Field::new("checkpoint_limit", Type::Derived, "One batch."),
    Field::new("multi_header", Type::Derived, "Off."),
    Field::new("batching", Type::Derived, "None."),
])
.example("{seed_brokers: ['localhost:9092'], topics: [orders], consumer_group: billing}")
.finish(finish_redpanda);

fn finish_kafka(node: &mut Node, cx: &mut Compilation) {
    checks::connection(node, cx);
    checks::group_for_whole_topics(node, cx);
}

fn finish_franz(node: &mut Node, cx: &mut Compilation) {
    checks::connection(node, cx);
    checks::franz_topics(node, cx);
    node.settings.field_mut("max_yield_batch_bytes").value = Value::Code(quote!(String::new()));
}

fn finish_redpanda(node: &mut Node, cx: &mut Compilation) {
    checks::connection(node, cx);
    checks::franz_topics(node, cx);
    node.settings.field_mut("checkpoint_limit").value = Value::Code(quote!(1));
    node.settings.field_mut("multi_header").value = Value::Code(quote!(false));
    node.settings.field_mut("batching").value = Value::Code(quote!(Default::default()));
}
