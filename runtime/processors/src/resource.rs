//! `resource`: stands for a shared processor, which its owner closes.

use std::sync::Arc;

use pipesmith_core::{Concurrency, Message, Result, Site};
use pipesmith_pipeline::{Batch, Processor};

pub fn build(shared: Arc<dyn Processor>, _: Site) -> Result<Box<dyn Processor>> {
    Ok(Box::new(Resource(shared)))
}

struct Resource(Arc<dyn Processor>);

impl Processor for Resource {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        self.0.process(batch, out);
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        self.0.process_chunk(messages);
    }

    fn concurrency(&self) -> Concurrency {
        self.0.concurrency()
    }
}
