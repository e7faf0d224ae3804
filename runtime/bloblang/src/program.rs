//! What the compiler hands over for each mapping, interpolation and chain.

use pipesmith_core::json::Selection;
use pipesmith_core::{Result, Value};

use crate::frame::Frame;

/// Compiled statements: from the root that they start with to the root that they leave.
pub type Body = for<'a> fn(&Frame<'a>, Value<'a>) -> Result<Value<'a>>;

/// The paths that compiled code reads from the payload, so that nothing else is decoded.
#[derive(Clone, Copy)]
pub struct Reads {
    pub selection: &'static Selection<'static>,
    pub slots: usize,
}
