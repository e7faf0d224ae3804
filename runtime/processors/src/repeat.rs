//! `while`: runs a batch through its children for as long as its first message passes a check.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Concurrency, Result, Site};
use pipesmith_host::log_error;
use pipesmith_pipeline::{Batch, Processor, Processors};

pub struct Settings {
    pub at_least_once: bool,
    pub max_loops: i64,
    pub check: Mapping,
    pub processors: Processors,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(Box::new(While { settings, site }))
}

struct While {
    settings: Settings,
    site: Site,
}

impl While {
    fn passes(&self, batches: &[Batch]) -> bool {
        let Some(first) = batches.first() else { return false };
        self.settings.check.check(first, 0).unwrap_or_else(|error| {
            log_error!("{}: the check failed, which ends the loop: {error}", self.site.path);
            false
        })
    }
}

impl Processor for While {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        let Settings { at_least_once, max_loops, ref processors, .. } = self.settings;
        let mut batches = vec![batch];
        let mut loops = 0;
        while (at_least_once && loops == 0 || self.passes(&batches)) && (max_loops <= 0 || loops < max_loops)
        {
            for child in processors.iter() {
                let mut results = Vec::new();
                batches.into_iter().for_each(|batch| child.process(batch, &mut results));
                batches = results;
            }
            loops += 1;
        }
        out.append(&mut batches);
    }

    fn concurrency(&self) -> Concurrency {
        self.settings.check.concurrency().max(self.settings.processors.concurrency())
    }

    fn close(&self) {
        self.settings.processors.close();
    }
}
