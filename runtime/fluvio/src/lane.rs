//! Reads several partitions as one stream, oldest record first.

use std::collections::VecDeque;

use fluvio::consumer::ConsumerRecord;
use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_topics::Record;

use crate::Attempt;
use crate::partition::Partition;

const FETCH_BYTES: u64 = 1 << 20;
/// Twice the largest batch that a server takes by default.
const MAX_FETCH_BYTES: i32 = 64 << 20;

/// One partition, with its next records at hand.
pub struct Lane {
    pub partition: Partition,
    /// The offset after the last record that was taken.
    pub next: u64,
    /// The offset after the partition's last record, when it was last asked.
    pub end: u64,
    fetched: VecDeque<ConsumerRecord>,
    fetch_bytes: i32,
    /// What to tell a user whose records have gone.
    way_out: String,
}

impl Lane {
    pub fn new(partition: Partition, next: u64, fetch_bytes: Option<u64>, way_out: String) -> Self {
        let fetch_bytes = fetch_bytes.unwrap_or(FETCH_BYTES).clamp(1 << 10, MAX_FETCH_BYTES as u64) as i32;
        Self { partition, next, end: next, fetched: VecDeque::new(), fetch_bytes, way_out }
    }

    /// The record at [`Self::next`], if it has been fetched.
    pub fn peek(&self) -> Option<Record<'_>> {
        let record = self.fetched.front()?;
        Some(Record {
            key: record.key(),
            value: record.value(),
            timestamp: record.timestamp(),
            ..Record::default()
        })
    }

    pub fn advance(&mut self) -> Option<ConsumerRecord> {
        let record = self.fetched.pop_front()?;
        self.next = record.offset as u64 + 1;
        Some(record)
    }

    pub fn is_behind(&self) -> bool {
        self.next < self.end
    }

    /// Asks whether more has been written, once all that was known of has been taken.
    pub fn look_ahead(&mut self) -> Attempt<()> {
        if self.is_behind() { Ok(()) } else { self.check_offsets() }
    }

    fn check_offsets(&mut self) -> Attempt<()> {
        let (held, Self { partition, next, way_out, .. }) = (self.partition.offsets()?, &*self);
        if !(held.start..=held.end).contains(next) {
            return Err(Fault::Fatal(error!(
                "{partition} has the offsets {held:?} and no longer {next}, so records may have been lost. {way_out}"
            )));
        }
        self.end = held.end;
        Ok(())
    }

    /// Fetches, if there are records to take and none is at hand.
    pub fn fill(&mut self) -> Attempt<()> {
        let mut max_bytes = self.fetch_bytes;
        while self.fetched.is_empty() && self.is_behind() {
            let batches = match self.partition.fetch(self.next, max_bytes) {
                Ok(batches) => batches,
                Err(fault) => return self.check_offsets().and(Err(fault)),
            };
            let index = self.partition.replica.partition;
            let records = batches.into_iter().flat_map(|batch| batch.into_consumer_records_iter(index));
            self.fetched.extend(records.filter(|record| record.offset >= self.next as i64));
            match self.fetched.back() {
                Some(last) => self.end = self.end.max(last.offset as u64 + 1),
                // The next batch is larger than what was asked for.
                None if max_bytes < MAX_FETCH_BYTES => max_bytes = (max_bytes * 4).min(MAX_FETCH_BYTES),
                None => {
                    return Err(Fault::Fatal(error!(
                        "offset {} of {} is unreadable",
                        self.next, self.partition
                    )));
                }
            }
        }
        Ok(())
    }
}

/// The index of the lane whose next record is the oldest, so that a replay makes no partition's
/// records late.
pub fn oldest(lanes: &mut [Lane]) -> Attempt<Option<usize>> {
    lanes.iter_mut().try_for_each(Lane::fill)?;
    let heads =
        lanes.iter().enumerate().filter_map(|(index, lane)| Some((lane.fetched.front()?.timestamp(), index)));
    Ok(heads.min().map(|(_, index)| index))
}
