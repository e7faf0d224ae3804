//! Writes to the `inproc` input of the same name.

use std::sync::Arc;

use pipesmith_core::{Message, Result, Site, error};
use pipesmith_pipeline::{Ack, Cause, Output};

use crate::pipe::{self, Pipe};

pub fn build(name: String, _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(Inproc(pipe::named(name))))
}

struct Inproc(Arc<Pipe>);

impl Output for Inproc {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        if let Err((messages, ack)) = self.0.write(messages, ack) {
            let error = error!("no input is reading inproc `{}`", self.0.name);
            ack.refuse_all(&messages, &Cause::Permanent(error));
        }
    }
}
