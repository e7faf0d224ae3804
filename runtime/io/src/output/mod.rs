//! Outputs.

mod codec;
pub mod file;
pub mod stdout;

pub use codec::Codec;
