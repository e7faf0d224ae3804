//! Writes to the `inproc` input of the same name.

use pipesmith_core::{Message, Result, Site, error};
use pipesmith_pipeline::{Ack, Cause, Output, chunk};

use crate::pipe::{self, Pipe};

pub fn build(name: String, _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(Inproc { pipe: pipe::named(&name), name }))
}

struct Inproc {
    name: String,
    pipe: Pipe,
}

impl Output for Inproc {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        let bytes = chunk::weight(&messages);
        if let Err((messages, ack)) = self.pipe.push((messages, ack), bytes) {
            ack.refuse_all(
                &messages,
                &Cause::Permanent(error!("no input is reading inproc `{}`", self.name)),
            );
        }
    }
}
