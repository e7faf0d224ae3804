//! Compacted topics, which hold the last value of each key.

use std::collections::BTreeMap;

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_host::stop::Stop;

use crate::Attempt;
use crate::client::Kafka;
use crate::fetcher::Fetcher;
use crate::lanes::{self, Lane};

/// Small segments, since the one that is being written is never compacted.
pub const SETTINGS: &[(&str, &str)] = &[("cleanup.policy", "compact"), ("segment.bytes", "67108864")];

/// The last committed value of each key in a partition, whose last writer the caller has fenced.
pub fn read_table(
    kafka: &Kafka,
    topic: &str,
    partition: i32,
    stop: &Stop,
) -> Attempt<BTreeMap<Vec<u8>, Vec<u8>>> {
    let (held, mut table) = (kafka.offsets(topic, partition)?, BTreeMap::new());
    if held.is_empty() {
        return Ok(table);
    }
    let lanes =
        &mut [Lane::open(kafka, &Fetcher::new(kafka, topic, None)?, topic, partition, held.start, 0)?];
    lanes::survey(kafka, lanes)?;
    while lanes[0].next < lanes[0].end {
        if stop.requested() {
            return Err(Fault::Down(error!("stopped while reading {topic}")));
        }
        lanes::look_around(lanes)?;
        while let Some(lane) = lanes::oldest(lanes)?
            && let Some(record) = lane.peek()
        {
            let key = record.key.unwrap_or_default();
            _ = if record.value.is_empty() {
                table.remove(key)
            } else {
                table.insert(key.to_vec(), record.value.to_vec())
            };
            lane.advance()?;
        }
    }
    // The caller was fenced in its turn, and may have read half of a transaction.
    if kafka.offsets(topic, partition)?.end != held.end {
        return Err(Fault::Down(error!("another copy wrote to {topic} while it was read")));
    }
    Ok(table)
}
