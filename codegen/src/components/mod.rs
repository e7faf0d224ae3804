//! Every component, described as data.

mod description;
pub mod lacking;
pub mod root;

pub use description::{Component, Field, Kind, Presence, Type};

const FAMILIES: &[&[Component]] = &[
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
