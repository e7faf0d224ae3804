//! Writes to an output resource.

use pipesmith_core::{Message, Result, Site};
use pipesmith_pipeline::{Ack, Output, Sink};

pub fn build(output: Sink, _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(Resource(output)))
}

/// Leaves closing to the resource's owner.
struct Resource(Sink);

impl Output for Resource {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        self.0.write(messages, ack);
    }

    fn may_ask_again(&self) -> bool {
        self.0.may_ask_again()
    }

    fn drain(&self) {
        self.0.drain();
    }
}
