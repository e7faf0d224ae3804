//! The checked form of a config. Both formats lower to it; passes and emitters see nothing else.

pub mod chain;
mod node;
pub mod service;

pub use node::{Node, Setting, Value};
pub use service::Dataflow;

use crate::types::Types;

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
}
