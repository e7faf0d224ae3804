//! The Rust that users write, in either format: its syntax, signatures, crates and operators.

pub(crate) mod dependencies;
pub mod operators;
pub(crate) mod signature;
mod syntax;

pub(crate) use syntax::{frame_call, function, parse, span_of};
