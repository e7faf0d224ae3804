//! Refuses flagged messages, and gives the rest to another output.

use pipesmith_core::{Message, Result, Site};
use pipesmith_pipeline::output::forward;
use pipesmith_pipeline::{Ack, Output};

pub fn build(output: Box<dyn Output>, _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(RejectErrored(output)))
}

struct RejectErrored(Box<dyn Output>);

impl Output for RejectErrored {
    fn write(&self, mut messages: Vec<Message>, ack: Ack) {
        ack.refuse_flagged(&mut messages);
        forward(&*self.0, messages, ack);
    }

    fn drain(&self) {
        self.0.drain();
    }

    fn close(&self) -> Result<()> {
        self.0.close()
    }
}
