//! `processors`: a list of processors that stands as one.

use pipesmith_core::{Concurrency, Message, Result, Site};
use pipesmith_pipeline::{Batch, Processor, Processors};

pub fn build(children: Processors, _: Site) -> Result<Box<dyn Processor>> {
    Ok(Box::new(Sequence(children)))
}

struct Sequence(Processors);

impl Processor for Sequence {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        out.extend(self.0.run(batch));
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        self.0.run_chunk(messages);
    }

    fn concurrency(&self) -> Concurrency {
        self.0.concurrency()
    }

    fn close(&self) {
        self.0.close();
    }
}
