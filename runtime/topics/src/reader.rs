//! Following one topic.

use std::ops::Range;

use pipesmith_core::Result;
use pipesmith_host::log_warn;

use crate::batch::Batch;
use crate::record::Record;
use crate::store::Store;

/// Where to read from when no position is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// This many records after the oldest that is kept.
    Beginning(u64),
    /// This many records before the end.
    End(u64),
    Offset(u64),
}

impl Start {
    /// The offset that this means in a topic that holds `kept`. It may lie past the end.
    pub fn resolve(self, kept: Range<u64>) -> u64 {
        let offset = match self {
            Self::Beginning(skipped) => kept.start.saturating_add(skipped),
            Self::End(back) => kept.end.saturating_sub(back),
            Self::Offset(offset) => offset,
        };
        offset.clamp(kept.start, i64::MAX as u64)
    }

    /// As [`Self::resolve`], but no later than the end, since a cluster refuses to read from there.
    pub fn resolve_within(self, kept: Range<u64>) -> u64 {
        self.resolve(kept.clone()).min(kept.end)
    }
}

/// A position in a topic, and the batch around it.
#[derive(Debug)]
pub struct Reader {
    topic: String,
    offset: u64,
    batch: Batch,
    /// Where `offset` is in `batch`.
    index: usize,
}

impl Reader {
    pub fn new(topic: &str, offset: u64) -> Self {
        Self { topic: topic.to_owned(), offset, batch: Batch::default(), index: 0 }
    }

    pub fn topic(&self) -> &str {
        &self.topic
    }

    /// The offset of the next record.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Loads the next record if it isn't at hand, and says whether there is one.
    #[inline]
    pub fn fill(&mut self, store: &Store) -> Result<bool> {
        if self.index < self.batch.len() { Ok(true) } else { self.fetch(store) }
    }

    fn fetch(&mut self, store: &Store) -> Result<bool> {
        let Some(first) = store.read(&self.topic, self.offset, &mut self.batch)? else { return Ok(false) };
        if first > self.offset {
            let (topic, from, to) = (&self.topic, self.offset, first - 1);
            log_warn!("retention dropped offsets {from} to {to} of topic {topic} before they were read");
            self.offset = first;
        }
        self.index = (self.offset - first) as usize;
        Ok(true)
    }

    /// The next record, once `fill` has loaded it.
    #[inline]
    pub fn peek(&self) -> Option<Record<'_>> {
        self.batch.get(self.index)
    }

    /// The next record's place in the order of all writes, to any topic.
    #[inline]
    pub fn sequence(&self) -> Option<u64> {
        self.batch.sequence(self.index)
    }

    #[inline]
    pub fn advance(&mut self) {
        self.index += 1;
        self.offset += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::Start::*;

    #[test]
    fn a_start_never_lies_before_what_is_kept() {
        let starts = [Beginning(0), Beginning(3), End(0), End(4), End(99), Offset(2), Offset(15), Offset(30)];
        assert_eq!(starts.map(|start| start.resolve(10..20)), [10, 13, 20, 16, 10, 10, 15, 30]);
        assert_eq!(starts.map(|start| start.resolve_within(10..20)), [10, 13, 20, 16, 10, 10, 15, 20]);
    }
}
