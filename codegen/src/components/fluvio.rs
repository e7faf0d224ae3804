//! Fluvio's topics.

use super::topic::{START_FROM_OLDEST, name_consumer};
use super::{Component, Field, Kind, Type};

const ADDRESS: Field = Field::new(
    "address",
    Type::String,
    "The cluster's `HOST:PORT`. Empty means the current Fluvio profile's.",
)
.or("''");
const TOPIC: Field = Field::new("topic", Type::String, "The topic, which is created if it is missing.");

pub const ALL: &[Component] = &[
    Component::new(
        Kind::Input,
        "fluvio",
        "fluvio::input",
        "Reads a Fluvio topic, and resumes where it left off.",
    )
    .fields(&[
        ADDRESS,
        TOPIC,
        Field::new("partitions", Type::List(&Type::Count), "The partitions to read. Empty means all.")
            .or("[]"),
        Field::new(
            "consumer",
            Type::String,
            "What the cluster saves its position under. Empty means the config file's name.",
        )
        .or("''"),
        START_FROM_OLDEST,
    ])
    .example("{topic: people, consumer: loader}")
    .finish(name_consumer),
    Component::new(Kind::Output, "fluvio", "fluvio::output", "Writes each message to a Fluvio topic.")
        .fields(&[
            ADDRESS,
            TOPIC,
            Field::new("key", Type::Interpolated, "The record's key, which chooses its partition.")
                .optional(),
            Field::new(
                "compression",
                Type::Choice(&["none", "gzip", "lz4", "snappy", "zstd"]),
                "How batches are compressed, unless the topic demands its own way.",
            )
            .or("none"),
        ])
        .example("{topic: people, key: '${! this.id }'}"),
];
