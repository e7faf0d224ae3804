//! Writes records to a topic's partitions, in batches.

use std::hash::{Hash, Hasher};
use std::time::Duration;

use fluvio::Compression;
use fluvio::dataplane::record::{Batch, Record as FluvioRecord, RecordData, RecordKey};
use fluvio::metadata::topic::CompressionAlgorithm;
use pipesmith_connector::Fault;
use pipesmith_core::{Result, error};
use pipesmith_dataflow::Tuning;
use pipesmith_topics::{Packed, Record};
use siphasher::sip::SipHasher;

use crate::Attempt;
use crate::client::{TIMEOUT, Topic};
use crate::partition::Partition;

/// Fluvio's own consumers, at their defaults, never get past a larger batch.
const MAX_BATCH_BYTES: usize = 1 << 20;
/// More than a batch's header takes, and a record's.
const BATCH_OVERHEAD: usize = 128;
const RECORD_OVERHEAD: usize = 32;

pub struct Sender {
    /// Each with the batch that is being gathered for it.
    partitions: Vec<(Partition, Pending)>,
    /// Where records without a key go until the next flush.
    turn: usize,
    compression: Compression,
    batch_bytes: usize,
    pub max_record_bytes: usize,
    timeout: Duration,
}

#[derive(Default)]
struct Pending {
    records: Vec<FluvioRecord>,
    bytes: usize,
    first_timestamp: i64,
    max_timestamp: i64,
}

impl Sender {
    pub fn new(Topic { spec, partitions }: Topic, tuning: Tuning) -> Result<Self> {
        let segment_bytes = spec.get_storage().and_then(|storage| storage.segment_size);
        let limit = segment_bytes.map_or(MAX_BATCH_BYTES, |bytes| MAX_BATCH_BYTES.min(bytes as usize));
        let limit = limit.saturating_sub(BATCH_OVERHEAD);
        // A topic that names a compression refuses any other.
        let compression = match spec.get_compression_type() {
            CompressionAlgorithm::Any => tuning.compression.unwrap_or("none").to_owned(),
            required => required.to_string(),
        };
        Ok(Self {
            partitions: partitions.into_iter().map(|partition| (partition, Pending::default())).collect(),
            turn: 0,
            compression: compression
                .parse()
                .map_err(|_| error!("Fluvio has no compression {compression}"))?,
            batch_bytes: tuning.batch_size.map_or(limit / 4, |bytes| limit.min(bytes as usize)),
            max_record_bytes: limit.saturating_sub(RECORD_OVERHEAD),
            timeout: tuning.timeout_ms.map_or(TIMEOUT, Duration::from_millis),
        })
    }

    /// Fluvio's records have no headers, so those are left behind.
    pub fn send(&mut self, record: &Record) -> Attempt<()> {
        let index = record.key.map_or(self.turn, |key| partition_of(key, self.partitions.len()));
        let bytes = RECORD_OVERHEAD + record.key.map_or(0, <[u8]>::len) + record.value.len();
        if self.partitions[index].1.bytes + bytes > self.batch_bytes {
            self.flush_partition(index)?;
        }
        let pending = &mut self.partitions[index].1;
        // Readers take a batch's timestamps as missing unless its first is positive.
        if pending.records.is_empty() {
            pending.first_timestamp = record.timestamp.max(1);
        }
        let key = RecordKey::from_option(record.key.map(RecordData::from));
        let mut sent = FluvioRecord::new_key_value(key, record.value);
        sent.get_mut_header().set_timestamp_delta(record.timestamp.saturating_sub(pending.first_timestamp));
        pending.records.push(sent);
        pending.bytes += bytes;
        pending.max_timestamp = pending.max_timestamp.max(record.timestamp);
        Ok(())
    }

    pub fn send_packed(&mut self, packed: &Packed) -> Attempt<()> {
        let mut batch = pipesmith_topics::Batch::default();
        packed.unpack_into(&mut batch).map_err(Fault::Fatal)?;
        batch.records().try_for_each(|record| self.send(&record))
    }

    /// Returns once all that was sent is acknowledged.
    pub fn flush(&mut self) -> Attempt<()> {
        if !self.partitions[self.turn].1.records.is_empty() {
            self.turn = (self.turn + 1) % self.partitions.len();
        }
        (0..self.partitions.len()).try_for_each(|index| self.flush_partition(index))
    }

    fn flush_partition(&mut self, index: usize) -> Attempt<()> {
        let (partition, pending) = &mut self.partitions[index];
        let Pending { records, first_timestamp, max_timestamp, .. } = std::mem::take(pending);
        if records.is_empty() {
            return Ok(());
        }
        let mut batch = Batch::from(records);
        (batch.header.first_timestamp, batch.header.max_time_stamp) = (first_timestamp, max_timestamp);
        batch.header.set_compression(self.compression);
        partition.append(batch, self.timeout)
    }
}

/// The partition that Fluvio's own producers choose for a key.
fn partition_of(key: &[u8], count: usize) -> usize {
    let mut hasher = SipHasher::new();
    key.hash(&mut hasher);
    (hasher.finish() % count as u64) as usize
}
