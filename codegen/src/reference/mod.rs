//! What is derived from the descriptions for people and editors: lists, reference pages, a schema.

mod bloblang;
mod components;
mod schema;

pub use schema::json_schema;

use crate::bloblang::library::{self, Form, Status};
use crate::components::{self as described, Kind};

/// One kind of thing that a config can name.
pub struct Listing {
    pub title: String,
    /// Each name with its summary, in order.
    pub entries: Vec<(&'static str, &'static str)>,
}

pub fn listings() -> Vec<Listing> {
    let components = Kind::ALL.map(|kind| Listing {
        title: format!("{}s", kind.name().replace('_', "-")),
        entries: described::of_kind(kind).map(|component| (component.name, component.summary)).collect(),
    });
    let builtins = [Form::Function, Form::Method].map(|form| {
        let shown =
            library::all().filter(|builtin| Form::of(builtin) == form && builtin.status != Status::Hidden);
        let entries = shown.map(|builtin| (builtin.name, builtin.summary)).collect();
        Listing { title: format!("bloblang-{}s", form.noun()), entries }
    });
    let mut listings: Vec<_> = components.into_iter().chain(builtins).collect();
    listings.iter_mut().for_each(|listing| listing.entries.sort_unstable());
    listings
}

/// The generated pages of the manual, each with its file name.
pub fn pages() -> [(&'static str, String); 2] {
    [("bloblang-reference.md", bloblang::page()), ("component-reference.md", components::page())]
}

const GENERATED: &str =
    "<!-- Generated from the descriptions: UPDATE_DOCS=1 cargo test --test e2e reference -->";
