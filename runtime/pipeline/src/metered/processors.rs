//! Processors.

use std::any::Any;
use std::time::Instant;

use pipesmith_core::{Concurrency, Error, Message, Site};
use pipesmith_metrics::tally::{Local, Steps};
use pipesmith_metrics::{Detail, Measure, Meter, Role};

use super::count_batches;
use crate::{Batch, Processor};

pub fn processor(inner: Box<dyn Processor>, site: Site) -> Box<dyn Processor> {
    metered(inner, || Counts::Own { meter: Meter::at(Role::Processor, site), with_errors: true })
}

/// A processor whose errors are its children's, who count them.
pub fn group(inner: Box<dyn Processor>, site: Site) -> Box<dyn Processor> {
    metered(inner, || Counts::Own { meter: Meter::at(Role::Processor, site), with_errors: false })
}

/// Compiled steps, which keep their own tallies.
pub fn chain(inner: Box<dyn Processor>, steps: &[(Site, Local)]) -> Box<dyn Processor> {
    metered(inner, || Counts::OfSteps(Steps::new(steps)))
}

fn metered(inner: Box<dyn Processor>, counts: impl FnOnce() -> Counts) -> Box<dyn Processor> {
    if Detail::Metrics.is_wanted() { Box::new(Metered { inner, counts: counts() }) } else { inner }
}

struct Metered {
    inner: Box<dyn Processor>,
    counts: Counts,
}

enum Counts {
    Own { meter: &'static Meter, with_errors: bool },
    OfSteps(Steps),
}

/// What went in.
struct Entry {
    time: Instant,
    messages: usize,
    batches: usize,
    /// Sorted by address, and held so that no new error can take an old one's.
    errors: Vec<Error>,
}

impl Metered {
    fn enter(&self, messages: &[Message], batches: usize) -> Entry {
        let mut errors = Vec::new();
        if let Counts::Own { with_errors: true, .. } = self.counts {
            errors.extend(errors_of(messages).cloned());
            errors.sort_unstable_by_key(address);
        }
        Entry { time: Instant::now(), messages: messages.len(), batches, errors }
    }

    fn leave(&self, entry: &Entry, results: &[Vec<Message>], batches: impl FnOnce() -> usize) {
        let elapsed = entry.time.elapsed();
        let (meter, with_errors) = match &self.counts {
            Counts::OfSteps(steps) => return steps.flush(entry.batches, Some(elapsed)),
            Counts::Own { meter, with_errors } => (meter, *with_errors),
        };
        meter.took(elapsed.div_f64(entry.batches.max(1) as f64), entry.batches);
        meter.add(Measure::Received, entry.messages);
        meter.add(Measure::BatchesReceived, entry.batches);
        meter.add(Measure::Sent, results.iter().map(Vec::len).sum());
        meter.add(Measure::BatchesSent, batches());
        if with_errors {
            let is_new =
                |error: &&Error| entry.errors.binary_search_by_key(&address(error), address).is_err();
            let new = results.iter().flat_map(|batch| errors_of(batch)).filter(is_new);
            if let Some((index, last)) = new.enumerate().last() {
                meter.add(Measure::Errors, index + 1);
                meter.note(last);
            }
        }
    }
}

fn errors_of(messages: &[Message]) -> impl Iterator<Item = &Error> {
    messages.iter().filter_map(|message| Some(&message.failure()?.error))
}

/// Clones of an error share their text.
fn address(error: &Error) -> *const u8 {
    error.as_str().as_ptr()
}

impl Processor for Metered {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        let (entry, start) = (self.enter(&batch, 1), out.len());
        self.inner.process(batch, out);
        self.leave(&entry, &out[start..], || out[start..].iter().filter(|batch| !batch.is_empty()).count());
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        let entry = self.enter(messages, count_batches(messages));
        self.inner.process_chunk(messages);
        self.leave(&entry, std::slice::from_ref(messages), || count_batches(messages));
    }

    fn concurrency(&self) -> Concurrency {
        self.inner.concurrency()
    }

    fn as_any(&self) -> Option<&dyn Any> {
        self.inner.as_any()
    }

    fn close(&self) {
        self.inner.close();
    }
}
