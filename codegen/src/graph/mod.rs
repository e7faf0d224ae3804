//! The checked form of a config. Both formats lower to it; passes and emitters see nothing else.

pub mod chain;
mod node;

pub use node::{Node, Setting, Value};

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub stream: Option<Stream>,
}

/// An input, processors and an output, which pass untyped messages.
#[derive(Clone, Debug)]
pub struct Stream {
    /// Each comes after those that it uses.
    pub resources: Vec<Node>,
    /// An object of [`crate::components::root::FIELDS`].
    pub root: Setting,
}
