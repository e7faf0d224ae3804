//! Every component, described as data.

mod batches;
mod batching;
mod brokers;
mod buffers;
mod caches;
mod checks;
mod codec;
mod copies;
mod description;
mod effects;
mod flow;
mod fluvio;
mod formats;
mod grok;
mod http;
mod inputs;
mod kafka;
pub mod lacking;
pub mod mapping;
pub mod network;
pub mod operations;
mod outputs;
pub mod root;
mod rust;
mod scanners;
mod socket;
pub mod sql;
mod topic;
pub mod workflow;

pub use description::{Component, Field, Kind, Presence, Type};

const FAMILIES: &[&[Component]] = &[
    inputs::ALL,
    buffers::ALL,
    outputs::ALL,
    scanners::ALL,
    batches::ALL,
    caches::ALL,
    effects::ALL,
    flow::ALL,
    fluvio::ALL,
    formats::ALL,
    grok::ALL,
    http::client::ALL,
    http::server::ALL,
    http::websocket::ALL,
    socket::ALL,
    kafka::ALL,
    brokers::mqtt::ALL,
    brokers::nats::ALL,
    brokers::redis::ALL,
    sql::ALL,
    topic::ALL,
    workflow::ALL,
    mapping::ALL,
    rust::ALL,
];

const fn processor(name: &'static str, runtime: &'static str, summary: &'static str) -> Component {
    Component::new(Kind::Processor, name, runtime, summary)
}

pub fn all() -> impl Iterator<Item = &'static Component> {
    FAMILIES.iter().copied().flatten()
}

pub fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Component> {
    all().filter(move |component| component.kind == kind)
}

pub fn find(kind: Kind, name: &str) -> Option<&'static Component> {
    of_kind(kind).find(|component| component.name == name)
}
