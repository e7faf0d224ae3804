//! Inputs.

pub mod batched;
mod branch;
pub mod broker;
pub mod csv;
pub mod file;
pub mod generate;
pub mod inproc;
mod join;
mod paths;
pub mod read_until;
pub mod resource;
mod scanning;
pub mod sequence;
pub mod stdin;
pub mod subprocess;

use pipesmith_core::{Arena, Message, Metadata, Result};
use pipesmith_pipeline::Input;

/// Where both have a key, `added` wins.
fn add_metadata(message: &mut Message, added: &Metadata) {
    if message.metadata.is_empty() {
        message.metadata = added.clone();
        return;
    }
    message.metadata = Arena::with(|arena| {
        let entries = message.metadata.entries(arena).iter().chain(added.entries(arena));
        Metadata::from_entries(arena.object(entries.copied()).as_object().unwrap_or_default())
    });
}

/// Closes every input, and gives the first error.
fn close_all(inputs: &mut [Box<dyn Input>]) -> Result<()> {
    inputs.iter_mut().map(|input| input.close()).fold(Ok(()), Result::and)
}
