//! JSON, read and written as Benthos does it.

mod parse;
mod select;
mod text;
mod write;

pub use parse::{parse, parse_prefix, validate};
pub use select::{Selected, Selection, select};
pub use write::{Style, write, write_faithfully, write_string, write_styled};
