//! Chunks: the runs of messages that the engine moves at once. No config can observe their edges.

use pipesmith_core::{Bytes, Message, Metadata};

/// Sources end a chunk at this many messages, which keeps it within a core's cache.
pub const MAX_MESSAGES: usize = 1024;

/// The logical batches of a chunk.
pub fn batches(messages: &[Message]) -> impl Iterator<Item = &[Message]> {
    messages.chunk_by(|a, b| a.batch == b.batch)
}

/// Each message of a chunk, as its batch and its index there: what mappings and interpolations take.
pub fn positions(messages: &[Message]) -> impl Iterator<Item = (&[Message], usize)> {
    batches(messages).flat_map(|batch| (0..batch.len()).map(move |index| (batch, index)))
}

/// Appends messages to a chunk as one new logical batch.
pub fn push_batch(chunk: &mut Vec<Message>, batch: impl IntoIterator<Item = Message>) {
    let (start, number) = (chunk.len(), chunk.last().map_or(0, |last| last.batch + 1));
    chunk.extend(batch);
    chunk[start..].iter_mut().for_each(|message| message.batch = number);
}

/// Roughly the memory that messages take, by which queues are bounded.
pub fn weight(messages: &[Message]) -> usize {
    let own = |message: &Message| message.content().len() + message.metadata.as_packed().len();
    size_of_val(messages) + messages.iter().map(own).sum::<usize>()
}

/// Copies a message that will be kept for long, so that it doesn't pin the buffers of its whole chunk.
pub fn detach(message: &mut Message) {
    let copy = |bytes: &Bytes| Bytes::copy_from_slice(bytes);
    message.set_encoded(copy(message.content()), message.structure().map(copy));
    message.metadata = Metadata::from_packed(copy(message.metadata.as_packed()));
}
