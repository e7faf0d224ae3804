//! JSON, read and written as Benthos does it.
//!
//! Reading has two steps. `scan` validates a document and lists its tokens on a tape; then [`parse()`] decodes all
//! of the tape, [`select()`] some of it and [`validate`] none.

mod order;
mod parse;
mod quote;
mod scan;
mod select;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod view;
mod write;

pub use parse::{parse, parse_prefix, validate};
pub(crate) use scan::Tape;
pub use select::{Selected, Selection, select};
pub use view::{View, inspect};
pub use write::{Style, write, write_faithfully, write_string, write_styled};
