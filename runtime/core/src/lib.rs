//! Pipesmith's value type, JSON scanner and messages.

mod arena;
mod choices;
mod component;
pub mod duration;
mod equality;
mod error;
pub mod json;
pub mod limits;
mod message;
mod metadata;
pub mod number;
pub mod object;
pub mod packed;
pub mod path;
pub mod quoting;
#[cfg(test)]
mod testing;
pub mod timestamp;
mod value;

pub use arena::{Arena, ArenaVec};
pub use bytes::Bytes;
pub use component::{Concurrency, Site};
pub use error::{Error, Result};
pub use message::{Failure, Message};
pub use metadata::Metadata;
pub use value::{Entry, Timestamp, Value};
