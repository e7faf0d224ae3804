//! `mapping`, `mutation` and `bloblang`, alone or fused with their neighbours.

use pipesmith_bloblang::Chain;
use pipesmith_core::{Concurrency, Message, Result, Site};
use pipesmith_pipeline::{Batch, Processor};

struct Compiled(Chain);

/// Each step of a chain carries its own site.
pub fn build(chain: Chain, _site: Site) -> Result<Box<dyn Processor>> {
    Ok(Box::new(Compiled(chain)))
}

impl Processor for Compiled {
    fn process(&self, mut batch: Batch, out: &mut Vec<Batch>) {
        // The chain finds a batch's bounds by this number, which a regrouping may have left mixed.
        if let Some(number) = batch.first().map(|first| first.batch) {
            batch.iter_mut().for_each(|message| message.batch = number);
        }
        self.0.run(&mut batch);
        if !batch.is_empty() {
            out.push(batch);
        }
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        self.0.run(messages);
    }

    fn concurrency(&self) -> Concurrency {
        self.0.concurrency()
    }
}
