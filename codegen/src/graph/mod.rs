//! The checked form of a config. Both formats lower to it; passes and emitters see nothing else.

pub mod chain;
mod node;
mod rust;
pub mod service;

use std::collections::BTreeMap;

pub use node::{Node, Setting, Value};
pub use rust::RustFunction;
pub use service::Dataflow;

use crate::source::Span;
use crate::types::Types;

/// A pipeline file gives a `stream`, and a dataflow file a `dataflow`; none gives both.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub types: Types,
    pub stream: Option<Stream>,
    pub dataflow: Option<Dataflow>,
}

/// An input, processors and an output, which pass untyped messages.
#[derive(Clone, Debug)]
pub struct Stream {
    /// Each comes after those that it uses.
    pub resources: Vec<Node>,
    /// An object of [`crate::components::root::FIELDS`].
    pub root: Setting,
    /// The crates that its `rust` processors ask for, each with its value in `Cargo.toml`.
    pub dependencies: BTreeMap<String, String>,
    /// Whether any of them asks for `sdf-http`.
    pub uses_http: bool,
    /// The type that each `schema` names, by its component's place.
    pub schemas: BTreeMap<Span, String>,
}

impl Stream {
    pub fn new(resources: Vec<Node>, root: Setting) -> Self {
        Self { resources, root, dependencies: BTreeMap::new(), uses_http: false, schemas: BTreeMap::new() }
    }

    /// Visits every setting, those of the resources first.
    pub fn visit<'a>(&'a self, each: &mut dyn FnMut(&'a Setting)) {
        self.resources.iter().for_each(|node| node.visit(each));
        self.root.visit(each);
    }

    /// Visits every list of processors, and the resources as one more list.
    pub fn visit_processors(&mut self, each: &mut dyn FnMut(&mut Vec<Node>)) {
        node::visit_list(&mut self.resources, each);
        self.root.visit_processors(each);
    }
}
