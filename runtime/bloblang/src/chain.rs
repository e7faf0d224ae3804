//! Runs fused steps over a chunk of messages.

use std::ops::Range;

use pipesmith_core::{Arena, Bytes, Concurrency, Failure, Message, Metadata, Result, Value, json, packed};

use crate::frame::{Frame, Payload};
use crate::program::Reads;
use crate::steps::Flow;

/// One or more processors, compiled to a single function of a message.
#[derive(Clone, Copy)]
pub struct Chain {
    pub steps: fn(&Frame<'_>) -> Flow,
    pub reads: Option<Reads>,
    pub concurrency: Concurrency,
    /// Whether anything later may read a result as a document, rather than as bytes.
    pub keeps_structure: bool,
    /// Whether anything later may read metadata.
    pub keeps_metadata: bool,
    /// Whether a message must see what became of those before it: a `mutation` that uses `from`.
    pub sees_earlier_results: bool,
}

/// What became of a message. Ranges are in the buffer that a chunk's results share; `None` leaves
/// that part as it was.
#[derive(Default)]
struct Outcome {
    is_kept: bool,
    content: Option<Range<usize>>,
    structure: Option<Range<usize>>,
    metadata: Option<Range<usize>>,
    failure: Option<Box<Failure>>,
}

impl Chain {
    pub fn concurrency(&self) -> Concurrency {
        self.concurrency
    }

    pub fn run(&self, messages: &mut Vec<Message>) {
        let mut outcomes = Vec::new();
        outcomes.resize_with(messages.len(), Outcome::default);
        let buffer = Bytes::from(Arena::with_mut(|arena| self.compute(messages, &mut outcomes, arena)));
        let mut outcomes = outcomes.iter_mut();
        messages.retain_mut(|message| outcomes.next().is_some_and(|outcome| outcome.apply(message, &buffer)));
    }

    /// Fills in the outcome of each message, and gives the buffer that they refer to.
    fn compute(&self, messages: &mut [Message], mut outcomes: &mut [Outcome], arena: &mut Arena) -> Vec<u8> {
        let mut buffer = Vec::new();
        let chunk_bytes = messages.iter().map(|message| message.content().len()).sum();
        for batch in messages.chunk_by_mut(|left, right| left.batch == right.batch) {
            let own;
            (own, outcomes) = outcomes.split_at_mut(batch.len());
            for (index, outcome) in own.iter_mut().enumerate() {
                arena.reset();
                let frame = Frame::new(batch, index, self.reads, arena);
                if (self.steps)(&frame).is_break() {
                    continue;
                }
                // Results tend to be no larger than their inputs, so this is usually the only allocation.
                if buffer.capacity() == 0 && !matches!(frame.payload.get(), Payload::Original) {
                    buffer.reserve(chunk_bytes);
                }
                self.write(&frame, &mut buffer, outcome);
                if self.sees_earlier_results {
                    outcome.apply_early(&mut batch[index], &mut buffer);
                }
            }
        }
        buffer
    }

    #[inline(always)]
    fn write(&self, frame: &Frame<'_>, buffer: &mut Vec<u8>, outcome: &mut Outcome) {
        outcome.is_kept = true;
        while let Err(error) = self.write_payload(frame, buffer, outcome) {
            frame.take_back(error);
        }
        if self.keeps_metadata {
            outcome.metadata = frame.metadata.get().map(|entries| match entries {
                [] => 0..0,
                _ => append(buffer, |buffer| packed::write(Value::Object(entries), buffer)),
            });
        }
        if frame.failure.borrow().is_some() {
            outcome.failure = frame.failure.take().map(Box::new);
        }
    }

    #[inline(always)]
    fn write_payload(&self, frame: &Frame<'_>, buffer: &mut Vec<u8>, outcome: &mut Outcome) -> Result<()> {
        match frame.payload.get() {
            Payload::Original => {}
            Payload::Raw(bytes) => {
                outcome.content = Some(append(buffer, |buffer| buffer.extend_from_slice(bytes)));
            }
            Payload::Document(document) => {
                let start = buffer.len();
                let is_faithful = json::write_faithfully(document, buffer)?;
                outcome.content = Some(start..buffer.len());
                if self.keeps_structure && !is_faithful {
                    outcome.structure = Some(append(buffer, |buffer| packed::write(document, buffer)));
                }
            }
        }
        Ok(())
    }
}

fn append(buffer: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) -> Range<usize> {
    let start = buffer.len();
    write(buffer);
    start..buffer.len()
}

impl Outcome {
    /// Gives whether the message is kept.
    #[inline]
    fn apply(&mut self, message: &mut Message, buffer: &Bytes) -> bool {
        if let Some(content) = self.content.take() {
            message
                .set_encoded(buffer.slice(content), self.structure.take().map(|range| buffer.slice(range)));
        }
        if let Some(range) = self.metadata.take() {
            message.metadata = Metadata::from_packed(buffer.slice(range));
        }
        match self.failure.as_deref() {
            Some(Failure { error, site: Some(site) }) => message.fail_at(error.clone(), *site),
            Some(Failure { error, site: None }) => message.fail(error.clone()),
            None => message.clear_failure(),
        }
        self.is_kept
    }

    /// Applies what is in `buffer`, which holds this outcome alone. Applying it again changes nothing.
    fn apply_early(&mut self, message: &mut Message, buffer: &mut Vec<u8>) {
        self.apply(message, &Bytes::copy_from_slice(buffer));
        buffer.clear();
    }
}
