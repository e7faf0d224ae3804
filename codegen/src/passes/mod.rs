//! Optimisations. None of them changes a byte that is written, or an error.
//!
//! [`run`] rewrites the graph. The public modules are analyses that the emitter asks for as it goes.

pub mod effects;
mod fuse;
pub mod selection;
pub mod shape;
#[cfg(test)]
mod tests;
mod unread;

use crate::graph::Graph;

pub fn run(graph: &mut Graph, optimize: bool) {
    if optimize && let Some(stream) = &mut graph.stream {
        stream.resources.iter_mut().for_each(fuse::in_node);
        fuse::in_setting(&mut stream.root);
        unread::run(stream);
    }
}
