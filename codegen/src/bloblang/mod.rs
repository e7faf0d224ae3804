//! Bloblang: its syntax tree, its parser and the descriptions of its functions and methods.

pub mod ast;
pub mod library;
mod parser;
mod walk;

pub use ast::{Interpolation, Mapping};
pub use parser::{parse_interpolation, parse_mapping};
pub(crate) use walk::MAX_SEGMENTS;
