//! A consumer that is told its partitions, and the positions that are saved under its group's name.

use std::sync::Arc;

use pipesmith_kafka::rdkafka::consumer::{BaseConsumer, Consumer};
use pipesmith_kafka::rdkafka::{Offset, TopicPartitionList};

use crate::Attempt;
use crate::client::{Kafka, TIMEOUT};
use crate::watch::Watch;

const DEFAULT_FETCH_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Fetcher {
    pub group: String,
    pub consumer: Arc<BaseConsumer<Watch>>,
    /// Headers take longer to decode than the rest of a record, so they are left out unless this is set.
    pub reads_headers: bool,
}

impl Fetcher {
    /// `max_bytes` is how much to fetch from a partition at once.
    pub fn new(kafka: &Kafka, group: &str, max_bytes: Option<u64>) -> Attempt<Self> {
        let consumer = kafka.client(|config| {
            config.set("group.id", group).set("isolation.level", "read_committed");
            config.set("enable.auto.commit", false).set("enable.auto.offset.store", false);
            config.set("auto.offset.reset", "error").set("enable.partition.eof", true);
            config.prefer(
                "max.partition.fetch.bytes",
                max_bytes.unwrap_or(DEFAULT_FETCH_BYTES).clamp(1, 50 << 20),
            );
            // These two bound each partition's queue.
            config.prefer("queued.max.messages.kbytes", 2048).prefer("queued.min.messages", 10_000);
            config.prefer("fetch.max.bytes", max_bytes.unwrap_or(0).clamp(4 << 20, 50 << 20));
            // A partition whose queue has room again waits for both.
            config.prefer("fetch.queue.backoff.ms", 5).prefer("fetch.wait.max.ms", 50);
        })?;
        Ok(Self { group: group.to_owned(), consumer: Arc::new(consumer), reads_headers: false })
    }

    /// One that only looks at saved positions, and doesn't wait for a transaction that may move them.
    pub fn glancing(kafka: &Kafka, group: &str) -> Attempt<Self> {
        let consumer = kafka.client(|config| {
            config.set("group.id", group).set("enable.auto.commit", false);
            config.set("isolation.level", "read_uncommitted");
        })?;
        Ok(Self { group: group.to_owned(), consumer: Arc::new(consumer), reads_headers: false })
    }

    /// The saved position in each of these partitions.
    pub fn saved(
        &self,
        kafka: &Kafka,
        topic: &str,
        partitions: impl Iterator<Item = i32>,
    ) -> Attempt<Vec<(i32, Option<u64>)>> {
        let mut asked = TopicPartitionList::new();
        partitions.for_each(|partition| _ = asked.add_partition(topic, partition));
        if asked.count() == 0 {
            return Ok(Vec::new());
        }
        let failed =
            |cause| kafka.fault(format_args!("read the positions of {} in {topic}", self.group), &cause);
        let saved = self.consumer.committed_offsets(asked, TIMEOUT).map_err(failed)?;
        let positions = saved.elements().into_iter().map(|element| {
            element.error().map_err(failed)?;
            Ok((element.partition(), known(element.offset())))
        });
        positions.collect()
    }
}

pub fn positions<'a>(places: impl IntoIterator<Item = (&'a str, i32, u64)>) -> TopicPartitionList {
    let mut list = TopicPartitionList::new();
    for (topic, partition, next) in places {
        let offset = Offset::Offset(next.min(i64::MAX as u64) as i64);
        list.add_partition(topic, partition).set_offset(offset).expect("it is not negative");
    }
    list
}

pub fn known(offset: Offset) -> Option<u64> {
    if let Offset::Offset(offset) = offset { offset.try_into().ok() } else { None }
}
