//! Turns records into messages, many to a buffer.

use pipesmith_core::{Arena, Bytes, Entry, Message, Metadata, Value, packed};
use pipesmith_pipeline::chunk::MAX_MESSAGES;
use rdkafka::Message as _;
use rdkafka::message::BorrowedMessage;

use crate::{TOMBSTONE, native};

const MAX_RUN_BYTES: usize = 512 << 10;

/// How headers become metadata.
#[derive(Clone, Copy)]
pub struct Headers {
    /// Whether each is an array of all the values under its name, and not the last.
    pub as_arrays: bool,
    /// Whether one named `kafka_key`, say, replaces ours.
    pub overwrite: bool,
}

/// Consecutive records of one partition.
#[derive(Default)]
pub struct Run {
    pub topic: String,
    pub partition: i32,
    end_offset: i64,
    /// Each record's value, then its packed metadata.
    buffer: Vec<u8>,
    records: Vec<Placed>,
}

struct Placed {
    offset: i64,
    value_end: usize,
    end: usize,
}

impl Run {
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.records.len() >= MAX_MESSAGES || self.buffer.len() >= MAX_RUN_BYTES
    }

    pub fn is_continued_by(&self, record: &BorrowedMessage) -> bool {
        !self.is_empty() && record.partition() == self.partition && record.topic() == self.topic
    }

    /// Makes an empty run that of the record's partition.
    pub fn begin(&mut self, record: &BorrowedMessage, end_offset: i64) {
        record.topic().clone_into(&mut self.topic);
        (self.partition, self.end_offset) = (record.partition(), end_offset);
    }

    pub fn push(&mut self, record: &BorrowedMessage, headers: Headers) {
        let (value, offset) = (record.payload(), record.offset());
        self.buffer.extend_from_slice(value.unwrap_or_default());
        let value_end = self.buffer.len();
        let millis = record.timestamp().to_millis().unwrap_or(0);
        // Sorted by key.
        let own = [
            Entry::new(b"kafka_key", Value::String(record.key().unwrap_or_default())),
            Entry::new(b"kafka_lag", Value::Int(self.end_offset.saturating_sub(offset + 1).max(0))),
            Entry::new(b"kafka_offset", Value::Int(offset)),
            Entry::new(b"kafka_partition", Value::Int(self.partition.into())),
            Entry::new(b"kafka_timestamp_ms", Value::Int(millis)),
            Entry::new(b"kafka_timestamp_unix", Value::Int(millis.div_euclid(1000))),
            Entry::new(TOMBSTONE, Value::Bool(value.is_none())),
            Entry::new(b"kafka_topic", Value::str(&self.topic)),
        ];
        let mut theirs = native::headers(record).peekable();
        match theirs.peek() {
            None => packed::write(Value::Object(&own), &mut self.buffer),
            Some(_) => {
                Arena::with(|arena| packed::write(headers.merge(&own, theirs, arena), &mut self.buffer))
            }
        }
        self.records.push(Placed { offset, value_end, end: self.buffer.len() });
    }

    /// Empties the run into messages, each with its offset.
    pub fn take(&mut self) -> Vec<(i64, Message)> {
        let (bytes, mut start) = (Bytes::copy_from_slice(&self.buffer), 0);
        self.buffer.clear();
        self.buffer.shrink_to(2 * MAX_RUN_BYTES);
        let message = |Placed { offset, value_end, end }| {
            let mut message = Message::new(bytes.slice(start..value_end));
            message.metadata = Metadata::from_packed(bytes.slice(value_end..end));
            start = end;
            (offset, message)
        };
        self.records.drain(..).map(message).collect()
    }
}

impl Headers {
    fn merge<'a, 'record: 'a>(
        self,
        own: &[Entry<'a>],
        headers: impl Iterator<Item = (&'record [u8], &'record [u8])>,
        arena: &'a Arena,
    ) -> Value<'a> {
        let mut theirs: Vec<Entry<'a>> =
            headers.map(|(name, value)| Entry::new(name, Value::String(value))).collect();
        if self.as_arrays {
            theirs.sort_by_key(|entry| entry.key);
            let gather =
                |same: &[Entry<'a>]| Entry::new(same[0].key, arena.array(same.iter().map(|one| one.value)));
            theirs = theirs.chunk_by(|a, b| a.key == b.key).map(gather).collect();
        }
        let (losing, winning) = if self.overwrite { (own, &theirs[..]) } else { (&theirs[..], own) };
        arena.object(losing.iter().chain(winning).copied())
    }
}

#[cfg(test)]
mod tests {
    use pipesmith_core::json;

    use super::*;

    #[test]
    fn headers_win_or_lose_and_may_be_arrays() {
        let merged = |as_arrays, overwrite| {
            let headers = [("b", "1"), ("kafka_key", "theirs"), ("b", "2")];
            let headers = headers.into_iter().map(|(name, value)| (name.as_bytes(), value.as_bytes()));
            let (arena, mut text) = (Arena::new(), Vec::new());
            let own = [Entry::new(b"kafka_key", Value::str("ours"))];
            json::write(Headers { as_arrays, overwrite }.merge(&own, headers, &arena), &mut text).unwrap();
            String::from_utf8(text).unwrap()
        };
        assert_eq!(merged(false, false), r#"{"b":"2","kafka_key":"ours"}"#);
        assert_eq!(merged(true, true), r#"{"b":["1","2"],"kafka_key":["theirs"]}"#);
    }
}
