//! Processors, and lists of them.

use std::any::Any;
use std::ops::Range;

use pipesmith_core::{Concurrency, Message};

use crate::ack::WHOLE_BATCH;
use crate::chunk::batches;

/// What Benthos calls a batch. A chunk holds many, told apart by [`Message::batch`].
pub type Batch = Vec<Message>;

pub trait Processor: Send + Sync {
    /// Appends the batches that `batch` becomes. A failure is a flag on a message.
    fn process(&self, batch: Batch, out: &mut Vec<Batch>);

    /// Processes every batch of a chunk.
    fn process_chunk(&self, messages: &mut Vec<Message>) {
        batch_by_batch(messages, &mut |batch, out| self.process(batch, out));
    }

    fn concurrency(&self) -> Concurrency {
        Concurrency::Parallel
    }

    /// Lets a parent recognise a processor behind a resource's label.
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }

    /// Called once no more batches will come.
    fn close(&self) {}
}

/// Processors that run one after another.
#[derive(Default)]
pub struct Processors {
    steps: Vec<Box<dyn Processor>>,
    /// From the first to the last step that touches shared state.
    ordered: Range<usize>,
}

impl Processors {
    pub fn new(steps: Vec<Box<dyn Processor>>) -> Self {
        let is_ordered = |index: &usize| steps[*index].concurrency() == Concurrency::Ordered;
        let start = (0..steps.len()).find(is_ordered).unwrap_or(0);
        let end = (0..steps.len()).rfind(is_ordered).map_or(0, |last| last + 1);
        Self { steps, ordered: start..end }
    }

    /// Gives no empty batch.
    pub fn run(&self, batch: Batch) -> Vec<Batch> {
        run_steps(&self.steps, batch)
    }

    pub fn run_chunk(&self, messages: &mut Vec<Message>) {
        self.run_before_ordered(messages);
        self.run_ordered(messages);
        self.run_after_ordered(messages);
    }

    pub(crate) fn has_ordered_steps(&self) -> bool {
        !self.ordered.is_empty()
    }

    pub(crate) fn run_before_ordered(&self, messages: &mut Vec<Message>) {
        self.steps[..self.ordered.start].iter().for_each(|step| step.process_chunk(messages));
    }

    /// Each batch leaves the last of these steps before the next enters the first.
    pub(crate) fn run_ordered(&self, messages: &mut Vec<Message>) {
        match &self.steps[self.ordered.clone()] {
            [] => {}
            [step] => step.process_chunk(messages),
            steps => batch_by_batch(messages, &mut |batch, out| out.extend(run_steps(steps, batch))),
        }
    }

    pub(crate) fn run_after_ordered(&self, messages: &mut Vec<Message>) {
        self.steps[self.ordered.end..].iter().for_each(|step| step.process_chunk(messages));
    }

    pub fn concurrency(&self) -> Concurrency {
        self.iter().map(Processor::concurrency).max().unwrap_or(Concurrency::Parallel)
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn Processor> {
        self.steps.iter().map(Box::as_ref)
    }

    pub fn close(&self) {
        self.iter().for_each(Processor::close);
    }
}

fn run_steps(steps: &[Box<dyn Processor>], batch: Batch) -> Vec<Batch> {
    let (mut batches, mut next) = (vec![batch], Vec::new());
    for step in steps {
        batches.drain(..).filter(|batch| !batch.is_empty()).for_each(|batch| step.process(batch, &mut next));
        std::mem::swap(&mut batches, &mut next);
    }
    batches.retain(|batch| !batch.is_empty());
    batches
}

fn batch_by_batch(messages: &mut Vec<Message>, process: &mut dyn FnMut(Batch, &mut Vec<Batch>)) {
    let mut rest = std::mem::replace(messages, Vec::with_capacity(messages.len())).into_iter();
    let (mut results, mut number) = (Vec::new(), 0);
    let head = |rest: &[Message]| batches(rest).next().map(|batch| (batch.len(), batch[0].origin));
    while let Some((length, first)) = head(rest.as_slice()) {
        process(rest.by_ref().take(length).collect(), &mut results);
        for result in results.drain(..) {
            messages.extend(result.into_iter().map(|mut message| {
                message.batch = number;
                // Refusing what was merged from one batch must not refuse the rest of the chunk.
                if length == 1 {
                    message.origin = first;
                } else if message.origin == Message::MANY {
                    message.origin = first | WHOLE_BATCH;
                }
                message
            }));
            number += 1;
        }
    }
}
