//! Caches, and the processors that use them.

use super::checks::require_positive;
use super::{Component, Field, Kind, Type, processor};
use crate::graph::Value;

const CACHE: Type = Type::Resource(Kind::Cache);
const TTL: Field =
    Field::new("ttl", Type::Interpolated, "How long the entry lives, where the cache allows.").optional();
const INIT_VALUES: Field =
    Field::new("init_values", Type::Map(&Type::String), "The entries at the start.").or("{}");
const OPTIMISTIC: Field =
    Field::new("optimistic", Type::Bool, "Has no effect: `add` is always atomic.").or("false").compile_time();

const fn cache(name: &'static str, runtime: &'static str, summary: &'static str) -> Component {
    Component::new(Kind::Cache, name, runtime, summary)
}

pub const ALL: &[Component] = &[
    processor("cache", "processors::cache", "Does one cache operation for each message.")
        .fields(&[
            Field::new("resource", CACHE, "The cache's label."),
            Field::new(
                "operator",
                Type::Choice(&["set", "add", "get", "delete", "exists"]),
                "`get` and `exists` replace the content. A missing key flags `get`, and a present one `add`.",
            ),
            Field::new("key", Type::Interpolated, "The entry's key."),
            Field::new("value", Type::Interpolated, "What `set` and `add` store.").optional(),
            TTL,
        ])
        .example("{resource: shared, operator: get, key: '${! this.id }'}"),
    processor("cached", "processors::cached", "Remembers what its children make of each key.")
        .fields(&[
            Field::new("cache", CACHE, "The cache's label."),
            Field::new("skip_on", Type::Mapping, "Gives true for a result that isn't to be kept.").optional(),
            Field::new("key", Type::Interpolated, "What the result depends on."),
            TTL,
            Field::new("processors", Type::Processors, "What makes a result. Only its content is kept."),
        ])
        .example("{cache: shared, key: '${! content() }', processors: [{command: {name: ./lookup}}]}"),
    processor("dedupe", "processors::dedupe", "Drops messages whose key a cache already holds.")
        .fields(&[
            Field::new("cache", CACHE, "The cache's label."),
            Field::new("key", Type::Interpolated, "What duplicates have in common."),
            Field::new("drop_on_err", Type::Bool, "Whether a failing cache drops the message, or flags it.")
                .or("true"),
        ])
        .example("{cache: shared, key: '${! this.id }'}")
        .finish(|node, cx| {
            let key = node.settings.field("key");
            if matches!(&key.value, Value::Interpolation(key) if key.pieces.is_empty()) {
                cx.error(key.span, "the `key` of a `dedupe` can't be empty");
            }
        }),
    cache("file", "caches::file", "Keeps each entry in a file named by its key. Entries never expire.")
        .fields(&[Field::new("directory", Type::String, "The folder, which must exist.")])
        .example("directory: ./cache"),
    cache("lru", "caches::lru", "Keeps the entries that were used last, in memory.")
        .fields(&[
            Field::new("cap", Type::Count, "The most entries.").or("1000"),
            INIT_VALUES,
            Field::new(
                "algorithm",
                Type::Choice(&["arc", "standard", "two_queues"]),
                "What picks the entry to evict.",
            )
            .or("standard"),
            Field::new("two_queues_recent_ratio", Type::Float, "The share of `cap` for entries used once.")
                .or("0.25"),
            Field::new(
                "two_queues_ghost_ratio",
                Type::Float,
                "Evicted keys to remember, as a share of `cap`.",
            )
            .or("0.5"),
            OPTIMISTIC,
        ])
        .example("cap: 10000")
        .finish(|node, cx| require_positive(node, "cap", cx)),
    cache("memory", "caches::memory", "Keeps entries in memory until they expire.")
        .fields(&[
            Field::new("default_ttl", Type::Duration, "How long an entry lives, unless it says otherwise.")
                .or("5m"),
            Field::new(
                "compaction_interval",
                Type::String,
                "How often expired entries are freed. If empty, none expires.",
            )
            .or("60s"),
            INIT_VALUES,
            Field::new("shards", Type::Int, "Has no effect: steps that use a cache take turns.")
                .or("1")
                .compile_time(),
        ])
        .example("default_ttl: 1h")
        .finish(|node, cx| {
            let interval = node.settings.field("compaction_interval");
            if let Some(Err(cause)) =
                interval.text().filter(|text| !text.is_empty()).map(pipesmith_core::duration::parse)
            {
                cx.error(interval.span, cause.context("`compaction_interval` must be a duration or empty"));
            }
        }),
    cache("multilevel", "caches::multilevel", "Reads these caches in turn, and writes to them all.")
        .settings(Type::List(&CACHE))
        .example("[shared, shared]")
        .finish(|node, cx| {
            if node.settings.items().len() < 2 {
                cx.error(node.settings.span, "a `multilevel` cache needs at least two levels");
            }
        }),
    cache("noop", "caches::noop", "Keeps nothing."),
    cache("ttlru", "caches::ttlru", "As `lru`, with one time to live for every entry.")
        .fields(&[
            Field::new("cap", Type::Count, "The most entries.").or("1024"),
            Field::new("default_ttl", Type::Duration, "How long an entry lives.").or("5m0s"),
            Field::new("ttl", Type::Duration, "The older name of `default_ttl`.").optional(),
            INIT_VALUES,
            OPTIMISTIC,
        ])
        .example("{cap: 10000, default_ttl: 1h}")
        .finish(|node, cx| require_positive(node, "cap", cx)),
];
