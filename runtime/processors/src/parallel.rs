//! `parallel`: as `for_each`, with the messages of a batch under way together.

use pipesmith_core::{Concurrency, Result, Site};
use pipesmith_pipeline::{Batch, Processor, Processors};

use crate::{InPlace, for_each, overlap};

pub struct Settings {
    pub cap: usize,
    pub processors: Processors,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    // Children that never wait gain nothing from more threads: chunks already use every core.
    if settings.processors.concurrency() == Concurrency::Parallel {
        return for_each::build(settings.processors, site);
    }
    Ok(settings.boxed())
}

impl InPlace for Settings {
    fn apply(&self, batch: &mut Batch) {
        let threads = if self.cap == 0 { overlap::MAX_THREADS } else { self.cap };
        let results = overlap::map(batch, threads, |message| self.processors.run(vec![message.clone()]));
        *batch = results.into_iter().flatten().flatten().collect();
    }

    fn concurrency(&self) -> Concurrency {
        self.processors.concurrency()
    }

    fn close(&self) {
        self.processors.close();
    }
}
