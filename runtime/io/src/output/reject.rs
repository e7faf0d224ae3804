//! Refuses every message.

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Error, Message, Result, Site};
use pipesmith_pipeline::{Ack, Cause, Output, chunk};

pub fn build(reason: Interpolation, _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(Reject(reason)))
}

struct Reject(Interpolation);

impl Output for Reject {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        for batch in chunk::batches(&messages) {
            let error = self.0.string(batch, 0).map_or_else(|error| error.context("reject"), Error::new);
            ack.share().refuse_all(batch, &Cause::Transient(error));
        }
        ack.done();
    }
}
