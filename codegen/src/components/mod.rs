//! Every component, described as data.

mod batches;
mod caches;
mod description;
mod effects;
mod flow;
mod formats;
mod grok;
pub mod lacking;
pub mod mapping;
pub mod network;
pub mod root;
pub mod workflow;

pub use description::{Component, Field, Kind, Presence, Type};

const FAMILIES: &[&[Component]] = &[
    batches::ALL,
    caches::ALL,
    effects::ALL,
    flow::ALL,
    formats::ALL,
    grok::ALL,
    workflow::ALL,
    mapping::ALL,
];

pub fn all() -> impl Iterator<Item = &'static Component> {
    FAMILIES.iter().copied().flatten()
}

pub fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Component> {
    all().filter(move |component| component.kind == kind)
}

pub fn find(kind: Kind, name: &str) -> Option<&'static Component> {
    of_kind(kind).find(|component| component.name == name)
}
