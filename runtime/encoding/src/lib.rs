//! Bloblang's encodings and hashes.

mod base85;
mod hashes;
mod schemes;

pub use hashes::hash;
pub use pipesmith_dialects::names::{Hash, Scheme};
pub use schemes::{decode, encode};
