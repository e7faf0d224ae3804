//! Drops every message.

use pipesmith_core::{Message, Result, Site};
use pipesmith_pipeline::{Ack, Output};

pub fn build((): (), _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(Discard))
}

struct Discard;

impl Output for Discard {
    fn write(&self, _: Vec<Message>, ack: Ack) {
        ack.done();
    }

    fn may_ask_again(&self) -> bool {
        false
    }
}
