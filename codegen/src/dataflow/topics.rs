//! Reads `topics`, and their defaults in `config`.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::env::Template;
use crate::graph::service::{Converter, Start, Topic, Tuning, Typed};
use crate::source::Text;
use crate::types::{Reader, Types};
use crate::yaml::{Section, Yaml};

const TOPIC_KEYS: &[&str] =
    &["schema", "name", "consumer", "producer", "remote-cluster-profile|remote_cluster_profile"];
const CONVERTERS: &[(&str, Converter)] = &[("json", Converter::Json), ("raw", Converter::Raw)];
const ISOLATIONS: &[(&str, ())] = &[("ReadCommitted", ()), ("ReadUncommitted", ())];

#[derive(Default)]
struct Defaults {
    converter: Option<Converter>,
    start: Option<Start>,
    tuning: Tuning,
}

pub(super) fn read(root: &Section, types: &mut Types, cx: &mut Compilation) -> BTreeMap<String, Arc<Topic>> {
    let config = root.section("config", "`config`", &["converter", "consumer", "producer"], cx);
    let defaults = config.map_or_else(Defaults::default, |config| {
        let mut tuning = Tuning::default();
        producer(&config, &mut tuning, cx);
        Defaults { converter: converter(&config, cx), start: consumer(&config, &mut tuning, cx), tuning }
    });
    let topics = root.map("topics", cx).iter();
    topics.map(|(id, yaml)| (id.to_string(), Arc::new(topic(id, yaml, &defaults, types, cx)))).collect()
}

/// A topic that agrees with everything, to stand where an error has been reported.
pub(super) fn unknown(id: &Text) -> Topic {
    Topic {
        id: id.to_string(),
        name: Template::constant(id.as_str()),
        key: Some(Typed::unknown(id.span())),
        value: Typed::unknown(id.span()),
        converter: Converter::Json,
        start: Start::End(0),
        tuning: Tuning::default(),
    }
}

fn topic(id: &Text, yaml: &Yaml, defaults: &Defaults, types: &mut Types, cx: &mut Compilation) -> Topic {
    check_name(id.as_str(), id, cx);
    let mut topic = unknown(id);
    let Some(section) = Section::open(yaml, id.span(), "a topic", TOPIC_KEYS, cx) else { return topic };
    if let Some(text) = section.text("name", cx) {
        topic.name = name(text, cx);
    }
    topic.tuning = defaults.tuning;
    topic.start = consumer(&section, &mut topic.tuning, cx).or(defaults.start).unwrap_or(topic.start);
    producer(&section, &mut topic.tuning, cx);
    if let Some((key, _)) = section.entry("remote-cluster-profile") {
        let error = Diagnostic::error(key.span(), format!("`{key}` is not supported"));
        cx.report(
            error.help(
                "a dataflow's topics live in one place: remove it, and name the cluster with `--broker`",
            ),
        );
    }
    let schema = section.require("schema", "{value: {type: string}}", cx);
    let Some(schema) = schema.and_then(|_| section.section("schema", "a schema", &["value", "key"], cx))
    else {
        return topic;
    };
    topic.key = schema_part(&schema, "key", types, cx).map(|(key, _)| checked_key(key, cx));
    let value =
        schema.require("value", "{type: string}", cx).and_then(|_| schema_part(&schema, "value", types, cx));
    if let Some((value, section)) = value {
        topic.converter = value_converter(id, &value, &section, defaults, cx);
        topic.value = value;
    }
    topic
}

fn schema_part<'a>(
    schema: &Section<'a>,
    key: &str,
    types: &mut Types,
    cx: &mut Compilation,
) -> Option<(Typed, Section<'a>)> {
    const KEYS: &[&str] = &[
        "type",
        "converter",
        "type-name|type_name",
        "properties",
        "items|item",
        "value",
        "oneOf",
        "tagging",
    ];
    let section = schema.section(key, "a topic's key or value", KEYS, cx)?;
    converter(&section, cx);
    let Some(name) = section.required_text("type", "string", cx) else {
        return Some((Typed::unknown(section.span), section));
    };
    let ty = Reader::new(types, cx).embedded(&section);
    Some((Typed { ty, span: name.span() }, section))
}

fn checked_key(key: Typed, cx: &mut Compilation) -> Typed {
    if key.ty.is_raw() {
        return key;
    }
    let error = Diagnostic::error(key.span, format!("a key can't be of type `{}`", key.ty));
    cx.report(error.help("keys are stored raw: use a number, `bool`, `string` or `bytes`"));
    Typed::unknown(key.span)
}

fn value_converter(
    id: &Text,
    value: &Typed,
    section: &Section,
    defaults: &Defaults,
    cx: &mut Compilation,
) -> Converter {
    let Some(converter) = converter(section, cx).or(defaults.converter) else {
        let error = Diagnostic::error(value.span, format!("the topic `{id}` has no converter"));
        cx.report(error.help("add `converter: json` beside this `type`, or under `config` for every topic"));
        return Converter::Json;
    };
    if converter == Converter::Raw && !value.ty.is_raw() {
        let at = section.get("converter").map_or(value.span, |own| own.span);
        let message = format!("the `raw` converter can't carry `{}`, the type of the topic `{id}`", value.ty);
        let help = "`raw` takes numbers, `bool`, `string` and `bytes`; give this topic `converter: json`";
        cx.report(Diagnostic::error(at, message).help(help));
    }
    converter
}

fn converter(section: &Section, cx: &mut Compilation) -> Option<Converter> {
    section.get("converter").map(|_| section.choice("converter", CONVERTERS, cx).unwrap_or(Converter::Json))
}

/// The name that a topic is stored under, which may hold variables.
pub(super) fn name(text: &Text, cx: &mut Compilation) -> Template {
    let template = Template::parse(text, 0..text.as_str().len(), cx);
    if let Some(name) = template.as_constant() {
        check_name(name, text, cx);
    }
    template
}

fn check_name(name: &str, at: &Text, cx: &mut Compilation) {
    let is_allowed = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '-');
    if (1..=63).contains(&name.len()) && name.chars().all(is_allowed) && name.trim_matches('-') == name {
        return;
    }
    let mended: String =
        name.to_lowercase().replace(|letter| !is_allowed(letter), "-").chars().take(63).collect();
    let mut error = Diagnostic::error(at.span(), format!("`{name}` is not a valid topic name"))
        .label("it must be 1 to 63 of `a-z`, `0-9` and `-`, with no `-` at either end");
    if !mended.trim_matches('-').is_empty() {
        error = error.help(format!("call it `{}`", mended.trim_matches('-')));
    }
    cx.report(error);
}

/// Adds the `consumer` settings to `tuning`, and gives where to start.
fn consumer(parent: &Section, tuning: &mut Tuning, cx: &mut Compilation) -> Option<Start> {
    const KEYS: &[&str] = &["default_starting_offset", "max_bytes", "isolation"];
    type Position = fn(u64) -> Start;
    let consumer = parent.section("consumer", "`consumer`", KEYS, cx)?;
    tuning.max_bytes = consumer.count("max_bytes", cx).or(tuning.max_bytes);
    consumer.choice("isolation", ISOLATIONS, cx);
    let offset =
        consumer.section("default_starting_offset", "a starting offset", &["position", "value"], cx)?;
    let positions: [(_, Position); 3] =
        [("Beginning", Start::Beginning), ("End", Start::End), ("Offset", Start::Offset)];
    let position =
        offset.require("position", "Beginning", cx).and_then(|_| offset.choice("position", &positions, cx));
    let value = offset.require("value", "0", cx)?.count("value", cx)?;
    Some(position?(value))
}

/// Adds the `producer` settings to `tuning`. A dataflow only ever sees what is committed, so
/// `isolation` is only checked.
fn producer(parent: &Section, tuning: &mut Tuning, cx: &mut Compilation) {
    const KEYS: &[&str] = &["batch_size", "linger_ms", "timeout_ms", "compression", "isolation"];
    let Some(producer) = parent.section("producer", "`producer`", KEYS, cx) else { return };
    tuning.batch_size = producer.count("batch_size", cx).or(tuning.batch_size);
    tuning.linger_ms = producer.count("linger_ms", cx).or(tuning.linger_ms);
    tuning.timeout_ms = producer.count("timeout_ms", cx).or(tuning.timeout_ms);
    let codecs = ["gzip", "snappy", "lz4", "zstd"].map(|name| (name, name));
    tuning.compression = producer.choice("compression", &codecs, cx).or(tuning.compression);
    producer.choice("isolation", ISOLATIONS, cx);
}
