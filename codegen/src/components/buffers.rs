//! Buffers.

use super::batching::{BYTE_SIZE, CHECK, COUNT, PERIOD, PROCESSORS};
use super::{Component, Field, Kind, Type};

const fn buffer(name: &'static str, runtime: &'static str, summary: &'static str) -> Component {
    Component::new(Kind::Buffer, name, runtime, summary)
}

const BATCH_POLICY: &[Field] = &[
    Field::new("enabled", Type::Bool, "Whether the policy applies.").or("false"),
    COUNT,
    BYTE_SIZE,
    PERIOD,
    CHECK,
    PROCESSORS,
];

pub const ALL: &[Component] = &[
    buffer(
        "memory",
        "io::buffer::memory",
        "Holds messages in memory. It acknowledges on entry, so a crash loses them.",
    )
    .fields(&[
        Field::new("limit", Type::Count, "The bytes at which the input waits.").or("524288000"),
        Field::new("batch_policy", Type::Object("BatchPolicy", BATCH_POLICY), "Batches what leaves."),
    ])
    .example("limit: 10000000"),
    buffer("none", "io::buffer::none", "No buffer: the input waits for the output."),
    buffer(
        "system_window",
        "io::buffer::system_window",
        "A batch for each window of time, with `@window_end_timestamp`.",
    )
    .fields(&[
        Field::new("timestamp_mapping", Type::Mapping, "Gives a message's time; without it, now.").optional(),
        Field::new("size", Type::Duration, "How long a window is."),
        Field::new("slide", Type::Duration, "How far apart overlapping windows start.").optional(),
        Field::new("offset", Type::String, "A duration that shifts the windows, such as `-8h`.").or("''"),
        Field::new("allowed_lateness", Type::Duration, "How long a window stays open after its end.")
            .optional(),
    ])
    .example("{size: 1m, timestamp_mapping: root = this.at}"),
];
