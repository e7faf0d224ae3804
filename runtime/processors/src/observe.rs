//! Processors that look at each message and leave it as it is.

use pipesmith_core::{Concurrency, Message, Result, Site};
use pipesmith_host::log_error;
use pipesmith_pipeline::{Batch, Processor, chunk};

/// Calls `look` with each message's batch and index. A failure is only logged.
pub(crate) fn observer(
    site: Site,
    concurrency: Concurrency,
    look: impl Fn(&[Message], usize) -> Result<()> + Send + Sync + 'static,
) -> Box<dyn Processor> {
    Box::new(Observer { site, concurrency, look })
}

struct Observer<F> {
    site: Site,
    concurrency: Concurrency,
    look: F,
}

impl<F: Fn(&[Message], usize) -> Result<()>> Observer<F> {
    fn observe(&self, batch: &[Message]) {
        for error in (0..batch.len()).filter_map(|index| (self.look)(batch, index).err()) {
            log_error!("{}: {} failed: {error}", self.site.path, self.site.name);
        }
    }
}

impl<F: Fn(&[Message], usize) -> Result<()> + Send + Sync> Processor for Observer<F> {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        self.observe(&batch);
        out.push(batch);
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        chunk::batches(messages).for_each(|batch| self.observe(batch));
    }

    fn concurrency(&self) -> Concurrency {
        self.concurrency
    }
}
