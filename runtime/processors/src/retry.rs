//! `retry`: runs a message through its children again for as long as they flag it.

use std::thread;
use std::time::Duration;

use pipesmith_core::{Concurrency, Message, Result, Site, Value};
use pipesmith_host::log_warn;
use pipesmith_pipeline::{Backoff, Batch, Processor, Processors};

use crate::in_place::run_merged;
use crate::{InPlace, overlap};

pub struct Settings {
    pub backoff: Backoff,
    pub processors: Processors,
    pub parallel: bool,
    pub max_retries: usize,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(Retry { settings, site }.boxed())
}

struct Retry {
    settings: Settings,
    site: Site,
}

impl Retry {
    fn attempt_until_done(&self, original: &Message) -> Batch {
        let mut pauses = self.settings.backoff.delays();
        let (mut failures, mut waited) = (0, Duration::ZERO);
        let mut results = loop {
            let mut results = vec![original.clone()];
            results[0].clear_failure();
            run_merged(&self.settings.processors, &mut results);
            let Some(failure) = results.iter().find_map(Message::failure) else { break results };
            failures += 1;
            let pause = if failures == self.settings.max_retries { None } else { pauses.next() };
            let Some(pause) = pause else { break results };
            if failures.is_power_of_two() {
                log_warn!("{}: attempt {failures} failed, trying again: {}", self.site.path, failure.error);
            }
            // Not cut short by a signal: giving up would write and acknowledge a message that may yet succeed.
            thread::sleep(pause);
            waited += pause;
        };
        for message in &mut results {
            message.metadata.set(b"retry_count", Value::Int(failures as i64));
            message
                .metadata
                .set(b"backoff_duration", Value::Int(waited.as_nanos().try_into().unwrap_or(i64::MAX)));
        }
        results
    }
}

impl InPlace for Retry {
    fn apply(&self, batch: &mut Batch) {
        let threads = if self.settings.parallel { overlap::MAX_THREADS } else { 1 };
        let results = overlap::map(batch, threads, |message| self.attempt_until_done(message));
        *batch = results.into_iter().flatten().collect();
    }

    fn concurrency(&self) -> Concurrency {
        self.settings.processors.concurrency().max(Concurrency::Waits)
    }

    fn close(&self) {
        self.settings.processors.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SITE, appending, chunk, failing_on, list, shown};

    #[test]
    fn each_attempt_starts_from_the_original_and_all_count() {
        let backoff = Backoff {
            initial_interval: Duration::ZERO,
            max_interval: Duration::ZERO,
            max_elapsed_time: Duration::ZERO,
        };
        let processors = list([appending("1"), failing_on("b1")]);
        let mut messages = chunk("a! b");
        build(Settings { backoff, processors, parallel: true, max_retries: 3 }, SITE)
            .unwrap()
            .process_chunk(&mut messages);
        assert_eq!(shown(&messages), "a1 b1!");
        let arena = pipesmith_core::Arena::new();
        let failures =
            |message: &Message| message.metadata.get(b"retry_count", &arena).unwrap().as_int().unwrap();
        assert_eq!(messages.iter().map(failures).collect::<Vec<_>>(), [0, 3]);
    }
}
