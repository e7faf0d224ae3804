//! Records on their way into topics.

use pipesmith_core::{Result, bail, limits};

use crate::batch::{BatchBuilder, Mark, Packed};
use crate::record::Record;

/// A commit is due at this many bytes, which spreads its sync thinly and bounds its memory.
const COMMIT_BYTES: usize = 8 << 20;
/// SQLite holds no larger row, whatever `--max-message-bytes` allows.
const MAX_VALUE_BYTES: usize = 900_000_000;
/// What is kept or discarded together goes into one batch. That must fit a row even if LZ4 makes it
/// a little larger, and is read back by 32-bit offsets.
const MAX_BATCH_BYTES: usize = 990_000_000;

/// A topic that an [`Appends`] writes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TopicId(usize);

/// The records of one transaction, in the order they were written, across topics.
///
/// What was pushed since the last [`keep`](Self::keep) can still be [discarded](Self::discard).
#[derive(Debug, Default)]
pub struct Appends {
    topics: Vec<Topic>,
    packed: Vec<(TopicId, Packed)>,
    undo: Vec<(TopicId, Mark)>,
    ordinals: u64,
    bytes: usize,
}

#[derive(Debug)]
struct Topic {
    name: String,
    builder: BatchBuilder,
    /// The largest record that it takes, if that is known.
    limit: Option<usize>,
    max_batch_bytes: usize,
}

impl Appends {
    pub fn topic(&mut self, name: &str) -> TopicId {
        TopicId(self.topics.iter().position(|topic| topic.name == name).unwrap_or_else(|| {
            self.topics.push(Topic {
                name: name.to_owned(),
                builder: BatchBuilder::default(),
                limit: None,
                max_batch_bytes: MAX_BATCH_BYTES,
            });
            self.topics.len() - 1
        }))
    }

    /// Makes a record fail if it is larger than its topic, on a cluster, would take.
    pub fn limit_records(&mut self, limit: impl Fn(&str) -> Option<usize>) {
        self.topics.iter_mut().for_each(|topic| topic.limit = limit(&topic.name));
    }

    pub fn push(&mut self, topic: TopicId, record: &Record) -> Result<()> {
        self.push_with(topic, record, |_| Ok(()))
    }

    /// Adds `record`, with whatever `write` appends to its value. After an error, call `discard`.
    #[inline]
    pub fn push_with(
        &mut self,
        topic: TopicId,
        record: &Record,
        write: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let Topic { name, builder, limit, max_batch_bytes } = &mut self.topics[topic.0];
        self.undo.push((topic, builder.mark()));
        let before = builder.size();
        let value_size = builder.push_with(record, self.ordinals, write)?;
        let size = builder.size() - before;
        self.ordinals += 1;
        self.bytes += size;
        if let Some(limit) = *limit
            && size > limit
        {
            bail!("a record of {size} bytes is too large for the topic {name}, which takes {limit}");
        }
        check_size(value_size)?;
        if builder.size() > *max_batch_bytes {
            bail!("one record may send at most {max_batch_bytes} bytes to the topic {name}");
        }
        Ok(())
    }

    /// The topic of each record that was pushed since the last [`keep`](Self::keep).
    #[inline]
    pub fn unkept(&self) -> impl Iterator<Item = TopicId> {
        self.undo.iter().map(|(topic, _)| *topic)
    }

    #[inline]
    pub fn keep(&mut self) {
        while let Some((topic, _)) = self.undo.pop() {
            let builder = &mut self.topics[topic.0].builder;
            if builder.is_full() {
                self.packed.push((topic, builder.pack()));
            }
        }
    }

    pub fn discard(&mut self) {
        while let Some((topic, mark)) = self.undo.pop() {
            self.topics[topic.0].builder.rewind(mark);
        }
    }

    /// How many bytes were pushed since the last commit.
    pub fn size(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        self.bytes >= COMMIT_BYTES
    }

    /// How many sequence numbers the records span. Those that were discarded leave gaps.
    pub(crate) fn span(&self) -> u64 {
        self.ordinals
    }

    /// Takes out every batch, with its topic.
    pub fn take(&mut self) -> Vec<(&str, Packed)> {
        self.undo.clear();
        (self.bytes, self.ordinals) = (0, 0);
        for (index, Topic { builder, .. }) in self.topics.iter_mut().enumerate() {
            if !builder.is_empty() {
                self.packed.push((TopicId(index), builder.pack()));
            }
        }
        self.packed.sort_by_key(|(_, packed)| packed.first_ordinal);
        self.packed.drain(..).map(|(topic, packed)| (self.topics[topic.0].name.as_str(), packed)).collect()
    }
}

#[inline]
fn check_size(size: usize) -> Result<()> {
    let limit = limits::max_message_bytes().min(MAX_VALUE_BYTES);
    if size > limit {
        bail!("a record of {size} bytes is over the limit of {limit} (--max-message-bytes)");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Batch;

    #[test]
    fn a_record_that_sends_more_than_a_batch_holds_fails_alone() {
        let mut appends = Appends::default();
        let topic = appends.topic("scans");
        appends.topics[topic.0].max_batch_bytes = 1000;
        let small = Record { value: b"kept", ..Record::default() };
        appends.push(topic, &small).unwrap();
        appends.keep();

        let half = vec![0; 500];
        appends.push(topic, &Record { value: &half, ..Record::default() }).unwrap();
        let refusal = appends.push(topic, &Record { key: Some(&half), ..Record::default() }).unwrap_err();
        assert_eq!(refusal.to_string(), "one record may send at most 1000 bytes to the topic scans");
        appends.discard();

        let (mut batch, taken) = (Batch::default(), appends.take());
        taken[0].1.unpack_into(&mut batch).unwrap();
        assert_eq!((taken.len(), batch.records().collect::<Vec<_>>()), (1, vec![small]));
    }
}
