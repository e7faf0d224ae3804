//! A task's state, in one partition of a compacted topic.
//!
//! The batches are those of the embedded store, cut into pieces that a broker takes. A piece's key
//! is its number, and its value a byte that says whether the batch goes on, then the bytes. A
//! snapshot deletes the pieces before it, which compaction then removes.

use std::collections::BTreeMap;
use std::ops::Range;

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_dataflow::engine::link::Apply;
use pipesmith_host::stop::Stop;
use pipesmith_kafka::rdkafka::producer::BaseRecord;
use pipesmith_topics::{Batch, Changes};

use crate::Attempt;
use crate::client::Kafka;
use crate::lanes::{self, Fetcher, Lane};
use crate::sender::Sender;

/// Small segments, since the one that is being written is never compacted.
pub const SETTINGS: &[(&str, &str)] = &[("cleanup.policy", "compact"), ("segment.bytes", "67108864")];

const PIECE_BYTES: usize = 256 << 10;
const ENDS: u8 = 0;
const GOES_ON: u8 = 1;

pub struct Changelog {
    topic: String,
    partition: i32,
    /// The numbers of the pieces that make up the state.
    live: Range<u64>,
}

impl Changelog {
    /// Reads all that is committed. The task's last owner must have been fenced.
    pub fn restore(kafka: &Kafka, topic: String, partition: i32, stop: &Stop, apply: Apply) -> Attempt<Self> {
        let damaged = || Fault::Fatal(error!("the state in partition {partition} of {topic} is unreadable"));
        let (held, mut pieces) = (kafka.offsets(&topic, partition)?, BTreeMap::new());
        if !held.is_empty() {
            let lane = &mut [Lane::open(
                kafka,
                &Fetcher::new(kafka, &topic, None)?,
                &topic,
                partition,
                held.start,
                0,
            )?];
            while !lane[0].has_reached(held.end) {
                lanes::look_around(lane)?;
                while let Some(lane) = lanes::oldest(lane)?
                    && let Some((record, _)) = lane.peek()
                {
                    let number = u64::from_be_bytes(
                        record.key.and_then(|key| key.try_into().ok()).ok_or_else(damaged)?,
                    );
                    _ = if record.value.is_empty() {
                        pieces.remove(&number)
                    } else {
                        pieces.insert(number, record.value.to_vec())
                    };
                    lane.advance();
                }
                if !stop.sleep(std::time::Duration::from_millis(5)) {
                    return Err(Fault::Down(error!("the task was stopped while it read its state")));
                }
            }
        }
        let first = pieces.keys().next().copied().unwrap_or(0);
        let live = first..first + pieces.len() as u64;
        let (mut packed, mut batch) = (Vec::new(), Batch::default());
        for (expected, (number, piece)) in live.clone().zip(pieces) {
            packed.extend_from_slice(&piece[1..]);
            match piece[0] {
                GOES_ON if number == expected => {}
                ENDS if number == expected => {
                    batch
                        .unpack(&std::mem::take(&mut packed), 0)
                        .and_then(|()| apply(&batch))
                        .ok_or_else(damaged)?;
                }
                _ => return Err(damaged()),
            }
        }
        if packed.is_empty() { Ok(Self { topic, partition, live }) } else { Err(damaged()) }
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
            let mut pieces = batch.bytes.chunks(PIECE_BYTES).peekable();
            while let Some(piece) = pieces.next() {
                let mark = if pieces.peek().is_some() { GOES_ON } else { ENDS };
                send(self.live.end, Some(&[&[mark], piece].concat()))?;
                self.live.end += 1;
            }
        }
        Ok(())
    }
}
