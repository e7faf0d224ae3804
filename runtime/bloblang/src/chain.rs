//! Runs fused steps over a chunk of messages.

use std::ops::Range;

use pipesmith_core::{Arena, Bytes, Concurrency, Failure, Message, Metadata, Value, json, packed};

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

/// What became of a message that was kept. Ranges are in the buffer that a chunk's results share;
/// `None` leaves that part as it was.
struct Outcome {
    content: Option<Range<usize>>,
    structure: Option<Range<usize>>,
    metadata: Option<Range<usize>>,
    failure: Option<Failure>,
}

impl Chain {
    pub fn concurrency(&self) -> Concurrency {
        self.concurrency
    }

    pub fn run(&self, messages: &mut Vec<Message>) {
        let mut arena = Arena::new();
        let mut buffer = Vec::new();
        let mut outcomes = Vec::with_capacity(messages.len());
        let chunk_bytes = messages.iter().map(|message| message.content().len()).sum();

        for batch in messages.chunk_by_mut(|left, right| left.batch == right.batch) {
            for index in 0..batch.len() {
                arena.reset();
                let frame = Frame::new(batch, index, self.reads, &arena);
                let is_kept = (self.steps)(&frame).is_continue();
                let mut outcome = is_kept.then(|| self.write(frame, &mut buffer, chunk_bytes));
                if self.sees_earlier_results
                    && let Some(outcome) = &mut outcome
                {
                    outcome.apply_early(&mut batch[index], &mut buffer);
                }
                outcomes.push(outcome);
            }
        }

        let buffer = Bytes::from(buffer);
        let mut outcomes = outcomes.into_iter();
        messages.retain_mut(|message| {
            outcomes.next().flatten().map(|outcome| outcome.apply(message, &buffer)).is_some()
        });
    }

    fn write(&self, frame: Frame<'_>, buffer: &mut Vec<u8>, chunk_bytes: usize) -> Outcome {
        let (content, structure) = self.write_payload(&frame, buffer, chunk_bytes);
        let metadata = frame.metadata.get().filter(|_| self.keeps_metadata).map(|entries| match entries {
            [] => 0..0,
            _ => append(buffer, |buffer| packed::write(Value::Object(entries), buffer)),
        });
        Outcome { content, structure, metadata, failure: frame.failure.into_inner() }
    }

    fn write_payload(
        &self,
        frame: &Frame<'_>,
        buffer: &mut Vec<u8>,
        chunk_bytes: usize,
    ) -> (Option<Range<usize>>, Option<Range<usize>>) {
        let payload = frame.payload.get();
        // Results tend to be no larger than their inputs, so this is usually the only allocation.
        if buffer.capacity() == 0 && !matches!(payload, Payload::Original) {
            buffer.reserve(chunk_bytes);
        }
        match payload {
            Payload::Original => (None, None),
            Payload::Raw(bytes) => (Some(append(buffer, |buffer| buffer.extend_from_slice(bytes))), None),
            Payload::Document(document) => {
                let start = buffer.len();
                let needs_structure = match json::write_faithfully(document, buffer) {
                    Ok(is_faithful) => self.keeps_structure && !is_faithful,
                    Err(error) => {
                        frame.take_back(error);
                        return self.write_payload(frame, buffer, chunk_bytes);
                    }
                };
                let content = start..buffer.len();
                let structure =
                    needs_structure.then(|| append(buffer, |buffer| packed::write(document, buffer)));
                (Some(content), structure)
            }
        }
    }
}

fn append(buffer: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) -> Range<usize> {
    let start = buffer.len();
    write(buffer);
    start..buffer.len()
}

impl Outcome {
    fn apply(self, message: &mut Message, buffer: &Bytes) {
        if let Some(content) = self.content {
            message.set_encoded(buffer.slice(content), self.structure.map(|range| buffer.slice(range)));
        }
        if let Some(range) = self.metadata {
            message.metadata = Metadata::from_packed(buffer.slice(range));
        }
        match self.failure {
            Some(Failure { error, site: Some(site) }) => message.fail_at(error, site),
            Some(Failure { error, site: None }) => message.fail(error),
            None => message.clear_failure(),
        }
    }

    /// Applies what is in `buffer`, which holds this outcome alone, and leaves nothing more to do.
    fn apply_early(&mut self, message: &mut Message, buffer: &mut Vec<u8>) {
        let rest = Self { content: None, structure: None, metadata: None, failure: self.failure.clone() };
        std::mem::replace(self, rest).apply(message, &Bytes::copy_from_slice(buffer));
        buffer.clear();
    }
}
