//! What compiled Bloblang runs on.
//!
//! Components hold a [`Mapping`], an [`Interpolation`] or a [`Chain`]. Each wraps functions that
//! the compiler wrote, which do little but call what [`glue`] exports.

mod assign;
mod chain;
mod frame;
mod functions;
mod interpolation;
mod literals;
mod mapping;
mod maps;
mod operators;
mod program;
mod require;
mod statics;
mod steps;
#[cfg(test)]
mod tests;

pub use chain::Chain;
pub use interpolation::Interpolation;
pub use mapping::Mapping;
pub use require::Requirement;

/// Everything that compiled code names.
pub mod glue {
    pub use std::sync::LazyLock;

    pub use pipesmith_core::json::{Selected, Selection};
    pub use pipesmith_core::{Concurrency, Entry, Result, Site, Value, path};

    pub use crate::assign::*;
    pub use crate::frame::Frame;
    pub use crate::literals::*;
    pub use crate::maps::Map;
    pub use crate::operators::*;
    pub use crate::program::{Body, Reads};
    pub use crate::require::Decoding;
    pub use crate::statics::{Fixed, Prepared};
    pub use crate::steps::Flow;
    pub use crate::{Chain, Mapping};
}
