//! Outputs.

pub mod broker;
pub mod cache;
mod codec;
pub mod drop;
pub mod drop_on;
pub mod fallback;
pub mod file;
pub mod inproc;
pub mod reject;
pub mod reject_errored;
pub mod resource;
pub mod retry;
pub mod stdout;
pub mod subprocess;
pub mod switch;
pub mod sync_response;

pub use codec::Codec;
use pipesmith_core::Message;
use pipesmith_pipeline::{Ack, Sink};

/// Gives each output its part of a chunk.
fn write_to_each<'a>(parts: impl Iterator<Item = (&'a Sink, Vec<Message>)>, ack: Ack) {
    parts.filter(|(_, part)| !part.is_empty()).for_each(|(output, part)| output.write(part, ack.share()));
    ack.done();
}
