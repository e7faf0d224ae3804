//! The outputs.

use super::checks;
use super::connection::{
    ADDRESSES, CLIENT_ID, CONN_IDLE_TIMEOUT, LOGINS, METADATA_MAX_AGE, RACK_ID, REQUEST_TIMEOUT_OVERHEAD,
    SASL, SEED_BROKERS, TARGET_VERSION, inert,
};
use crate::Compilation;
use crate::components::batching::BATCHING;
use crate::components::network::{EXCLUDE, INCLUDE, NO_TRACING, TLS};
use crate::components::{Component, Field, Kind, Type};
use crate::graph::Node;

const TOPIC: Field = Field::new("topic", Type::Interpolated, "The record's topic.");
const PARTITION: Field =
    Field::new("partition", Type::Interpolated, "Its partition, with `partitioner: manual`.");
const TIMESTAMP_MS: Field =
    Field::new("timestamp_ms", Type::Interpolated, "Its time in Unix milliseconds, if not the present.")
        .optional();
const TIMESTAMP: Field = Field::new("timestamp", Type::Refused("use `timestamp_ms`"), "").optional();
const COMPRESSIONS: Type = Type::Choice(&["none", "snappy", "lz4", "gzip", "zstd"]);
const MAX_IN_FLIGHT: Field = Field::new(
    "max_in_flight",
    Type::Count,
    "How many requests a broker may have unanswered; at most 5 with `idempotent_write`.",
);
const IDEMPOTENT_WRITE: Field = Field::new(
    "idempotent_write",
    Type::Bool,
    "Whether retries are kept from repeating or reordering records.",
);
const TIMEOUT: Field = Field::new("timeout", Type::Duration, "How long a broker may wait for its replicas.");

const TOPIC_CREATION: &[Field] = &[
    Field::new("enabled", Type::Bool, "Whether to create missing topics with these settings.").or("false"),
    Field::new("partitions", Type::Int, "How many partitions; -1 is the broker's default.").or("-1"),
    Field::new("replication_factor", Type::Int, "How many replicas; -1 is the broker's default.").or("-1"),
];

const BACKOFF: &[Field] = &[
    Field::new("initial_interval", Type::Duration, "The first pause.").or("3s"),
    Field::new("max_interval", Type::Duration, "The longest pause.").or("10s"),
    Field::new("max_elapsed_time", Type::Duration, "When to refuse the message; 0s is never.").or("30s"),
];

pub const KAFKA: Component = Component::new(
    Kind::Output,
    "kafka",
    "kafka::output::kafka",
    "Writes to Kafka, with all metadata as headers.",
)
.fields(&[
    ADDRESSES,
    TLS,
    SASL,
    TOPIC,
    CLIENT_ID,
    TARGET_VERSION,
    RACK_ID,
    Field::new("key", Type::Interpolated, "Its key; empty is null.").or("''"),
    Field::new(
        "partitioner",
        Type::Choice(&["fnv1a_hash", "murmur2_hash", "random", "round_robin", "manual"]),
        "How its partition is chosen.",
    )
    .or("fnv1a_hash"),
    PARTITION.or("''"),
    Field::new("custom_topic_creation", Type::Object("TopicCreation", TOPIC_CREATION), "New topics."),
    Field::new("compression", COMPRESSIONS, "How records are compressed.").or("none"),
    Field::new("static_headers", Type::Map(&Type::String), "Headers for every record.").or("{}"),
    Field::new("metadata", EXCLUDE, "Which metadata is not sent as headers."),
    Field::new("inject_tracing_map", NO_TRACING, "").or("''"),
    MAX_IN_FLIGHT.or("64"),
    IDEMPOTENT_WRITE.or("false"),
    Field::new("ack_replicas", Type::Bool, "Whether a write waits for the replicas too.").or("false"),
    Field::new("max_msg_bytes", Type::Count, "The largest record.").or("1000000"),
    TIMEOUT.or("5s"),
    Field::new("retry_as_batch", Type::Bool, "Whether a failed record fails its whole batch.").or("false"),
    BATCHING,
    Field::new("max_retries", Type::Count, "How often a record is tried again; 0 is no limit.").or("0"),
    Field::new("backoff", Type::Object("pipeline::Backoff", BACKOFF), "The pauses between attempts."),
    TIMESTAMP_MS,
    TIMESTAMP,
])
.example("{addresses: ['localhost:9092'], topic: invoices, key: '${! this.id }'}")
.finish(finish);

const fn franz_fields(max_in_flight: &'static str) -> [Field; 22] {
    [
        SEED_BROKERS,
        CLIENT_ID,
        TLS,
        LOGINS,
        METADATA_MAX_AGE,
        REQUEST_TIMEOUT_OVERHEAD,
        CONN_IDLE_TIMEOUT,
        TOPIC,
        Field::new("key", Type::Interpolated, "Its key; without this field, null.").optional(),
        PARTITION.optional(),
        Field::new("metadata", INCLUDE, "Which metadata is sent as headers."),
        TIMESTAMP_MS,
        TIMESTAMP,
        Field::new(
            "partitioner",
            Type::Choice(&["murmur2_hash", "round_robin", "least_backup", "manual"]),
            "How its partition is chosen, if not by `murmur2_hash`.",
        )
        .optional(),
        IDEMPOTENT_WRITE.or("true"),
        Field::new("compression", COMPRESSIONS, "How records are compressed, if not by `snappy`.").optional(),
        Field::new("allow_auto_topic_creation", Type::Bool, "Whether a broker may create a missing topic.")
            .or("true"),
        TIMEOUT.or("10s"),
        Field::new("max_message_bytes", Type::String, "The largest record.").or("1MiB"),
        inert("broker_write_max_bytes", Type::String),
        MAX_IN_FLIGHT.or(max_in_flight),
        BATCHING,
    ]
}

pub const FRANZ: Component = Component::new(
    Kind::Output,
    "kafka_franz",
    "kafka::output::franz",
    "Writes to Kafka idempotently, with chosen metadata as headers.",
)
.fields(&franz_fields("10"))
.example("{seed_brokers: ['localhost:9092'], topic: invoices, metadata: {include_prefixes: [trace_]}}")
.finish(finish);

pub const REDPANDA: Component = Component::new(
    Kind::Output,
    "redpanda",
    "kafka::output::franz",
    "Writes to Kafka, as `kafka_franz` does.",
)
.fields(&franz_fields("256"))
.example("{seed_brokers: ['localhost:9092'], topic: invoices, key: '${! @kafka_key }'}")
.finish(finish);

fn finish(node: &mut Node, cx: &mut Compilation) {
    checks::connection(node, cx);
    checks::manual_partition(node, cx);
}
