//! Reads several partitions as one stream, oldest record first.

use std::sync::Arc;
use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_kafka::rdkafka::consumer::base_consumer::PartitionQueue;
use pipesmith_kafka::rdkafka::consumer::{BaseConsumer, Consumer};
use pipesmith_kafka::rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use pipesmith_kafka::rdkafka::message::{BorrowedMessage, Message};
use pipesmith_kafka::rdkafka::{Offset, TopicPartitionList};
use pipesmith_topics::{Headers, Record};

use crate::Attempt;
use crate::client::{Kafka, TIMEOUT, Watch, is_refusal};

/// How long to wait for a fetch before the caller gets a turn.
const PATIENCE: Duration = Duration::from_millis(20);

/// A consumer that is told its partitions, and saves its positions under a group's name.
#[derive(Clone)]
pub struct Fetcher {
    pub group: String,
    pub consumer: Arc<BaseConsumer<Watch>>,
}

impl Fetcher {
    pub fn new(kafka: &Kafka, group: &str, max_bytes: Option<u64>) -> Attempt<Self> {
        let consumer = kafka.client(|config| {
            config.set("group.id", group).set("isolation.level", "read_committed");
            config.set("enable.auto.commit", false).set("enable.auto.offset.store", false);
            config.set("auto.offset.reset", "error").set("enable.partition.eof", true);
            config.set("max.partition.fetch.bytes", max_bytes.unwrap_or(1 << 20).clamp(1, 50 << 20));
            // These two bound each partition's queue.
            config.set("queued.max.messages.kbytes", 4096).set("queued.min.messages", 10_000);
            config
                .set("fetch.max.bytes", 4 << 20)
                .set("fetch.queue.backoff.ms", 2)
                .set("fetch.wait.max.ms", 50);
        })?;
        Ok(Self { group: group.to_owned(), consumer: Arc::new(consumer) })
    }

    /// The saved position in each of these partitions. It waits for a transaction that may move them.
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

/// One partition, with its next record at hand.
pub struct Lane {
    /// The caller's own number for it.
    pub tag: usize,
    pub fetcher: Fetcher,
    pub topic: String,
    pub partition: i32,
    /// The offset after the last record that was taken.
    pub next: u64,
    queue: PartitionQueue<Watch>,
    head: Option<Head>,
    bytes: Vec<u8>,
    /// Whether the last fetch found no more.
    at_end: bool,
}

/// Where a record's parts are in [`Lane::bytes`].
#[derive(Clone, Copy)]
struct Head {
    offset: u64,
    timestamp: i64,
    key_end: Option<usize>,
    headers_end: usize,
}

impl Lane {
    /// Starts to fetch at `next`.
    pub fn open(
        kafka: &Kafka,
        fetcher: &Fetcher,
        topic: &str,
        partition: i32,
        next: u64,
        tag: usize,
    ) -> Attempt<Self> {
        // Split off first, so that no record can reach the consumer's common queue.
        let queue = fetcher.consumer.split_partition_queue(topic, partition);
        let queue = queue.ok_or_else(|| Fault::Fatal(error!("`{topic}` can't be read")))?;
        let assigned = fetcher.consumer.incremental_assign(&positions([(topic, partition, next)]));
        assigned.map_err(|cause| kafka.fault(format_args!("read {topic}"), &cause))?;
        let (fetcher, topic) = (fetcher.clone(), topic.to_owned());
        Ok(Self { tag, fetcher, topic, partition, next, queue, head: None, bytes: Vec::new(), at_end: false })
    }

    /// The next record and its offset.
    #[inline]
    pub fn peek(&self) -> Option<(Record<'_>, u64)> {
        let Head { offset, timestamp, key_end, headers_end } = self.head?;
        let key = key_end.map(|end| &self.bytes[..end]);
        let headers = Headers(&self.bytes[key_end.unwrap_or(0)..headers_end]);
        Some((Record { key, value: &self.bytes[headers_end..], timestamp, headers }, offset))
    }

    #[inline]
    pub fn advance(&mut self) {
        self.next = self.head.take().map_or(self.next, |head| head.offset + 1);
    }

    pub fn is_busy(&self) -> bool {
        self.head.is_some() || !self.at_end
    }

    /// Whether all before `end` has been taken. Transactions leave offsets that hold no record.
    pub fn has_reached(&self, end: u64) -> bool {
        let fetched = || {
            known(
                self.fetcher.consumer.position().ok()?.find_partition(&self.topic, self.partition)?.offset(),
            )
        };
        match self.head {
            Some(head) => head.offset >= end,
            None => self.next >= end || fetched().is_some_and(|fetched| fetched >= end),
        }
    }

    #[inline]
    fn fill(&mut self, patience: Duration) -> Attempt<()> {
        while self.head.is_none() {
            match self.queue.poll(if self.at_end { Duration::ZERO } else { patience }) {
                None => break,
                Some(Ok(message)) => {
                    (self.head, self.at_end) = (Some(copy(&message, &mut self.bytes)), false)
                }
                Some(Err(KafkaError::PartitionEOF(_))) => self.at_end = true,
                Some(Err(cause)) => return Err(self.fault(&cause)),
            }
        }
        Ok(())
    }

    #[cold]
    fn fault(&self, cause: &KafkaError) -> Fault {
        let Self { topic, partition, next, fetcher: Fetcher { group, .. }, .. } = self;
        let error = error!("cannot read partition {partition} of {topic}: {cause}");
        match cause.rdkafka_error_code() {
            Some(Code::AutoOffsetReset | Code::OffsetOutOfRange) => Fault::Fatal(error!(
                "partition {partition} of {topic} no longer has offset {next}, so records may have been lost. \
                 To go on without them, reset the offsets of the group {group} with kafka-consumer-groups"
            )),
            Some(code) if is_refusal(code) => Fault::Fatal(error),
            _ => Fault::Down(error),
        }
    }
}

/// The lane whose record is the oldest. There is none while a lane that may hold an older one is
/// still fetching, which is what keeps a replay from making one partition's records late.
#[inline]
pub fn oldest(lanes: &mut [Lane]) -> Attempt<Option<&mut Lane>> {
    // Asking an idle lane costs as much as reading a record, so that waits for `look_around`.
    for lane in lanes.iter_mut().filter(|lane| lane.head.is_none() && !lane.at_end) {
        lane.fill(PATIENCE)?;
        if lane.head.is_none() && !lane.at_end {
            return Ok(None);
        }
    }
    Ok(lanes
        .iter_mut()
        .filter(|lane| lane.head.is_some())
        .min_by_key(|lane| lane.head.map(|head| head.timestamp)))
}

/// Looks for new records in the lanes that had none, and lets their clients log.
pub fn look_around(lanes: &mut [Lane]) -> Attempt<()> {
    lanes.iter_mut().try_for_each(|lane| {
        while let Some(event) = lane.fetcher.consumer.poll(Duration::ZERO) {
            if event.is_ok() {
                return Err(Fault::Down(error!("a record of {} arrived out of turn", lane.topic)));
            }
        }
        lane.fill(Duration::ZERO)
    })
}

pub fn positions<'a>(places: impl IntoIterator<Item = (&'a str, i32, u64)>) -> TopicPartitionList {
    let mut list = TopicPartitionList::new();
    for (topic, partition, next) in places {
        let offset = Offset::Offset(next.min(i64::MAX as u64) as i64);
        list.add_partition(topic, partition).set_offset(offset).expect("it is not negative");
    }
    list
}

fn known(offset: Offset) -> Option<u64> {
    if let Offset::Offset(offset) = offset { offset.try_into().ok() } else { None }
}

#[inline]
fn copy(message: &BorrowedMessage, bytes: &mut Vec<u8>) -> Head {
    bytes.clear();
    bytes.extend_from_slice(message.key().unwrap_or_default());
    let key_end = message.key().map(<[u8]>::len);
    pipesmith_kafka::headers(message).for_each(|(name, value)| Headers::append(bytes, name, value));
    let headers_end = bytes.len();
    bytes.extend_from_slice(message.payload().unwrap_or_default());
    Head {
        offset: message.offset() as u64,
        timestamp: message.timestamp().to_millis().unwrap_or(0),
        key_end,
        headers_end,
    }
}
