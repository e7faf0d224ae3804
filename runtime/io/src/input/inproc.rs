//! Reads what an `inproc` output of the same name writes.

use std::sync::Arc;

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::{Context, Input, Sink};

use super::branch::Branch;
use crate::pipe::{self, Pipe};

pub fn build(name: String, _: Site) -> Result<Box<dyn Input>> {
    let pipe = pipe::named(name);
    pipe.open();
    Ok(Box::new(Inproc(pipe)))
}

struct Inproc(Arc<Pipe>);

impl Input for Inproc {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        Branch::of_this_thread().never_hold_back();
        self.0.open();
        let pipe = Arc::clone(&self.0);
        context.stop().on_request(move || pipe.close());
        for (messages, mut ack) in self.0.read() {
            // Here it starts a new way through the stream.
            (ack.trail.replayed, ack.trail.refuses_flagged) = (false, false);
            to.write(messages, ack);
        }
        Ok(())
    }
}
