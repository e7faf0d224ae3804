//! A task's state, in one partition of a compacted topic.
//!
//! The batches are those of the embedded store, cut into pieces that a broker takes. A piece's key
//! is its number, and its value a byte that says whether the batch goes on, then the bytes. A
//! snapshot deletes the pieces before it, which compaction then removes.

use std::ops::Range;

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_dataflow::engine::link::Apply;
use pipesmith_host::stop::Stop;
use pipesmith_kafka::rdkafka::producer::BaseRecord;
use pipesmith_topics::{Batch, Changes};

use crate::admin::Shape;
use crate::client::Kafka;
use crate::sender::Sender;
use crate::{Attempt, compacted};

const MAX_PIECE_BYTES: usize = 256 << 10;
const ENDS: u8 = 0;
const GOES_ON: u8 = 1;

pub struct Changelog {
    topic: String,
    partition: i32,
    piece_bytes: usize,
    /// The numbers of the pieces that make up the state.
    live: Range<u64>,
}

impl Changelog {
    /// Reads all that is committed. The task's last owner must have been fenced.
    pub fn restore(
        kafka: &Kafka,
        topic: String,
        shape: Shape,
        partition: i32,
        stop: &Stop,
        apply: Apply,
    ) -> Attempt<Self> {
        let live = assemble(compacted::read_table(kafka, &topic, partition, stop)?, apply);
        let live = live.ok_or_else(|| {
            Fault::Fatal(error!("the state in partition {partition} of {topic} is unreadable"))
        })?;
        Ok(Self { topic, partition, piece_bytes: shape.max_record_bytes.clamp(1, MAX_PIECE_BYTES), live })
    }

    /// Must be called inside a transaction.
    pub fn append(&mut self, kafka: &Kafka, sender: &Sender, changes: &Changes) -> Attempt<()> {
        let send = |number: u64, value: Option<&[u8]>| {
            let key = number.to_be_bytes();
            let record = BaseRecord::to(&self.topic).partition(self.partition).key(&key[..]);
            sender.send(kafka, BaseRecord { payload: value, ..record })
        };
        if changes.is_snapshot {
            self.live.by_ref().try_for_each(|number| send(number, None))?;
        }
        for batch in &changes.batches {
            let mut pieces = batch.bytes.chunks(self.piece_bytes).peekable();
            while let Some(piece) = pieces.next() {
                let mark = if pieces.peek().is_some() { GOES_ON } else { ENDS };
                send(self.live.end, Some(&[&[mark], piece].concat()))?;
                self.live.end += 1;
            }
        }
        Ok(())
    }
}

/// Applies the batches that these pieces make up, and gives their numbers. `None` means damage.
fn assemble(pieces: impl IntoIterator<Item = (Vec<u8>, Vec<u8>)>, apply: Apply) -> Option<Range<u64>> {
    let (mut live, mut packed, mut batch) = (None, Vec::new(), Batch::default());
    for (key, piece) in pieces {
        let number = u64::from_be_bytes(key.try_into().ok()?);
        let live = live.get_or_insert(number..number);
        let (&mark, bytes) = piece.split_first().filter(|_| number == live.end)?;
        live.end = number.checked_add(1)?;
        packed.extend_from_slice(bytes);
        match mark {
            GOES_ON => {}
            ENDS => batch.unpack(&std::mem::take(&mut packed), 0).and_then(|()| apply(&batch))?,
            _ => return None,
        }
    }
    packed.is_empty().then(|| live.unwrap_or(0..0))
}

#[cfg(test)]
mod tests {
    use pipesmith_topics::{BatchBuilder, Record};

    use super::*;

    #[test]
    fn pieces_must_follow_one_another_to_the_end_of_a_batch() {
        let mut builder = BatchBuilder::default();
        builder.push(&Record { value: b"state", ..Record::default() });
        let packed = builder.pack().bytes;
        let (front, back) = packed.split_at(3);
        let read = |pieces: &[(u64, u8, &[u8])]| {
            let mut values = Vec::new();
            let pieces = pieces
                .iter()
                .map(|&(number, mark, bytes)| (number.to_be_bytes().to_vec(), [&[mark], bytes].concat()));
            let live = assemble(pieces, &mut |batch| {
                values.extend(batch.records().map(|record| record.value.to_vec()));
                Some(())
            });
            live.map(|live| (live, values.concat()))
        };
        assert_eq!(read(&[(7, GOES_ON, front), (8, ENDS, back)]), Some((7..9, b"state".to_vec())));
        assert_eq!(read(&[(7, GOES_ON, front), (9, ENDS, back)]), None);
        assert_eq!(read(&[(7, GOES_ON, front)]), None);
    }
}
