//! The common kind of processor: one that turns a batch into at most one batch.

use std::any::Any;
use std::mem;

use pipesmith_core::{Concurrency, Message, Result};
use pipesmith_pipeline::ack::WHOLE_BATCH;
use pipesmith_pipeline::{Batch, Processor, Processors};

/// Rewrites a batch where it lies, which lets a whole chunk share one buffer.
pub trait InPlace: Send + Sync + Sized + 'static {
    /// The batch is never empty on entry. Emptying it drops it.
    fn apply(&self, batch: &mut Batch);

    fn concurrency(&self) -> Concurrency {
        Concurrency::Parallel
    }

    fn close(&self) {}

    fn boxed(self) -> Box<dyn Processor> {
        Box::new(Adapter(self))
    }
}

struct Adapter<T>(T);

impl<T: InPlace> Processor for Adapter<T> {
    fn process(&self, mut batch: Batch, out: &mut Vec<Batch>) {
        if !batch.is_empty() {
            self.0.apply(&mut batch);
        }
        if !batch.is_empty() {
            out.push(batch);
        }
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        apply_to_chunk(messages, &|batch| self.0.apply(batch));
    }

    fn concurrency(&self) -> Concurrency {
        self.0.concurrency()
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(&self.0)
    }

    fn close(&self) {
        self.0.close();
    }
}

fn apply_to_chunk(messages: &mut Vec<Message>, apply: &dyn Fn(&mut Batch)) {
    let (Some(first), Some(last)) = (messages.first(), messages.last()) else { return };
    let number = first.batch;
    if last.batch == number && messages.iter().all(|message| message.batch == number) {
        apply(messages);
        return number_together(messages, number);
    }
    let capacity = messages.len();
    let mut rest = mem::replace(messages, Vec::with_capacity(capacity)).into_iter();
    let mut batch = Batch::new();
    for number in 0.. {
        let Some(head) = rest.as_slice().first().map(|message| message.batch) else { break };
        let length = rest.as_slice().iter().take_while(|message| message.batch == head).count();
        batch.extend(rest.by_ref().take(length));
        apply(&mut batch);
        number_together(&mut batch, number);
        messages.append(&mut batch);
    }
}

fn number_together(messages: &mut [Message], number: u32) {
    messages.iter_mut().for_each(|message| message.batch = number);
}

/// Runs one batch through `children` and leaves all that comes out, in order, in its place.
pub(crate) fn run_merged(children: &Processors, batch: &mut Batch) {
    if !batch.is_empty() {
        number_together(batch, 0);
        children.run_chunk(batch);
    }
}

/// A processor that edits each message by itself. An error flags the message.
pub fn per_message(edit: impl Fn(&mut Message) -> Result<()> + Send + Sync + 'static) -> Box<dyn Processor> {
    Box::new(PerMessage(edit))
}

struct PerMessage<F>(F);

impl<F: Fn(&mut Message) -> Result<()> + Send + Sync> Processor for PerMessage<F> {
    fn process(&self, mut batch: Batch, out: &mut Vec<Batch>) {
        self.process_chunk(&mut batch);
        out.push(batch);
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        edit_each(messages, &self.0);
    }
}

/// Edits each message, and flags those whose edit fails.
pub(crate) fn edit_each(messages: &mut [Message], edit: impl Fn(&mut Message) -> Result<()>) {
    for message in messages {
        if let Err(error) = edit(message) {
            message.fail(error);
        }
    }
}

/// The origin of a message that is made from all of `messages`, which are of one batch.
pub(crate) fn merged_origin(messages: &[Message]) -> u32 {
    let first = messages.first().map_or(Message::MANY, |first| first.origin);
    if messages.iter().all(|message| message.origin == first) { first } else { first | WHOLE_BATCH }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{chunk, run, shown};

    struct ReverseOrDrop;

    impl InPlace for ReverseOrDrop {
        fn apply(&self, batch: &mut Batch) {
            batch.retain(|message| message.content() != "drop");
            batch.reverse();
        }
    }

    #[test]
    fn a_chunk_keeps_its_batches_apart() {
        assert_eq!(run(&*ReverseOrDrop.boxed(), "a b|drop|c|d e"), "b a|c|e d");
    }

    #[test]
    fn a_failed_edit_flags_only_its_message() {
        let mut messages = chunk("a b");
        crate::testing::failing_on("a").process_chunk(&mut messages);
        assert_eq!(shown(&messages), "a! b");
    }

    #[test]
    fn a_merge_keeps_only_a_shared_origin() {
        let messages = chunk("a b");
        assert_eq!(merged_origin(&messages), WHOLE_BATCH);
        assert_eq!(merged_origin(&[messages[1].clone(), messages[1].clone()]), 1);
    }
}
