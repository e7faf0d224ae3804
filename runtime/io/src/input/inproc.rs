//! Reads what an `inproc` output of the same name writes.

use std::sync::Arc;

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::{Context, Input, Sink};

use crate::pipe::{self, Pipe};

pub fn build(name: String, _: Site) -> Result<Box<dyn Input>> {
    let pipe = pipe::named(&name);
    pipe.reopen();
    Ok(Box::new(Inproc(pipe)))
}

struct Inproc(Pipe);

impl Input for Inproc {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        self.0.reopen();
        let pipe = Arc::clone(&self.0);
        context.stop().on_request(move || pipe.close());
        while let Some((messages, mut ack)) = self.0.pop() {
            // Here it starts a new way through the stream.
            (ack.trail.replayed, ack.trail.refuses_flagged) = (false, false);
            to.write(messages, ack);
        }
        Ok(())
    }
}
