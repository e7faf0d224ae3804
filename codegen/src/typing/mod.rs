//! Checks Bloblang against declared types, and leaves to run time only what can't be known here.

mod advice;
mod bloblang;
mod dataflow;
mod fit;
mod stream;
#[cfg(test)]
mod tests;
mod ty;

pub use dataflow::check_dataflow;
pub use stream::check_stream;
pub use ty::integer_range;
