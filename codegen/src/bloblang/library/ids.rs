//! Unique identifiers.

use pipesmith_dialects::names::{RandomSource, UlidEncoding};

use super::checks::{self, refuse, refuse_if};
use super::{Builtin, Effect, Kinds, Objection, Parameter, Passed, Preset};
use crate::bloblang::ast::Literal;

const fn generator(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::function(name, runtime, summary).gives(Kinds::STRING).effect(Effect::Varies)
}

fn node_id(literal: &Literal) -> Result<(), Objection> {
    refuse_if(matches!(literal, Literal::Int(..0 | 1024..)), "a node ID is from 0 to 1023")
}

pub const ALL: &[Builtin] = &[
    generator("ksuid", "ids::ksuid", "A random ID that sorts by the second it was made in.").example(
        "root = ksuid().length()",
        "{}",
        "27",
    ),
    generator("nanoid", "ids::nanoid", "A random ID, by default of 21 characters that are safe in a URL.")
        .takes(&[
            Parameter::new("length", Passed::Int).optional(),
            Parameter::new("alphabet", Passed::String).optional(),
        ])
        .checked(|given| {
            refuse_if(given[0].is_none() && given[1].is_some(), "an `alphabet` needs a `length`")
        })
        .example(r#"root = nanoid(6, "xyz").re_match("^[xyz]{6}$")"#, "{}", "true"),
    generator(
        "snowflake_id",
        "ids::snowflake",
        "An increasing decimal ID, made of the time, the node and a count.",
    )
    .takes(&[Parameter::new("node_id", Passed::Int).or(Preset::Int(1)).checked(node_id)])
    .example("root = snowflake_id(7).int64().bitwise_and(4190208) / 4096", "{}", "7"),
    generator(
        "ulid",
        "ids::ulid",
        "A random ID that sorts by its millisecond, as `crockford` or `hex` text.",
    )
    .takes(&[
        Parameter::new("encoding", Passed::Prepared("ids::UlidEncoding"))
            .or(Preset::String("crockford"))
            .checked(|name| refuse(name, UlidEncoding::prepare)),
        Parameter::new("random_source", Passed::Prepared("ids::RandomSource"))
            .or(Preset::String("secure_random"))
            .checked(|name| refuse(name, RandomSource::prepare)),
    ])
    .example("root = ulid().length()", "{}", "26"),
    generator("uuid_v4", "ids::uuid_v4", "A random UUID.").example(
        "root = uuid_v4().slice(14, 15)",
        "{}",
        "4",
    ),
    Builtin::method(
        "uuid_v5",
        Kinds::TEXT,
        "ids::uuid_v5",
        "The UUID of a name, in the namespace `dns`, `url`, `oid`, `x500` or a UUID.",
    )
    .takes(&[Parameter::new("ns", Passed::String).optional()])
    .gives(Kinds::STRING)
    .example(
        r#"root = content().uuid_v5("dns")"#,
        "tide.example",
        "880b6a9a-cd16-5831-988f-7b48a8827d2d",
    ),
    generator("uuid_v7", "ids::uuid_v7", "A random UUID that sorts by the current time, or by `time`.")
        .takes(&[Parameter::new("time", Passed::Any).optional().checked(checks::timestamp)])
        .example(r#"root = uuid_v7("1970-01-01T00:00:01Z").slice(0, 15)"#, "{}", "00000000-03e8-7"),
];
