//! Reads several partitions as one stream, oldest record first.
//!
//! A partition that shows no record may be empty, or may only be slower to fetch. So the cluster is
//! [asked](survey) how far each one is committed, and then how far each one is written. Records are
//! taken up to the first, and every partition is waited for up to the second. In that order, no record
//! is taken before those that its writer sent to other partitions in the same transaction are known of.

use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_kafka::PartitionQueue;
use pipesmith_kafka::rdkafka::consumer::Consumer;
use pipesmith_kafka::rdkafka::error::RDKafkaErrorCode as Code;
use pipesmith_topics::{Headers, Record};

use crate::Attempt;
use crate::admin::End;
use crate::client::{Kafka, is_refusal};
use crate::fetcher::{self, Fetcher};
use crate::watch::Watch;

/// How long to wait for a fetch before the caller gets a turn.
const PATIENCE: Duration = Duration::from_millis(20);

/// One partition, with its next record at hand.
pub struct Lane {
    /// The caller's own number for it.
    pub tag: usize,
    pub fetcher: Fetcher,
    pub topic: String,
    pub partition: i32,
    /// All before this offset has been taken. It passes the offsets that hold no record, such as
    /// the marker that ends a transaction, so that retention can't remove a saved position's.
    pub next: u64,
    /// Where the partition ended when the cluster was last asked.
    pub end: u64,
    /// Where its committed records ended just before that.
    horizon: u64,
    queue: PartitionQueue<Watch>,
    /// The timestamp of the record at `next`, if it has been fetched.
    head: Option<i64>,
    /// That record's.
    headers: Vec<u8>,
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
        let held = kafka.offsets(topic, partition)?;
        let queue = PartitionQueue::split_off(&fetcher.consumer, topic, partition);
        let queue = queue.ok_or_else(|| Fault::Fatal(error!("`{topic}` can't be read")))?;
        let (fetcher, topic, end) = (fetcher.clone(), topic.to_owned(), held.end);
        let (horizon, headers) = (next, Vec::new());
        let lane = Self { tag, fetcher, topic, partition, next, end, horizon, queue, head: None, headers };
        if !(held.start..=held.end).contains(&next) {
            return Err(lane.out_of_range());
        }
        let assigned = lane.fetcher.consumer.incremental_assign(&fetcher::positions([lane.position()]));
        assigned.map_err(|cause| kafka.fault(format_args!("read {}", lane.topic), &cause))?;
        Ok(lane)
    }

    pub fn position(&self) -> (&str, i32, u64) {
        (&self.topic, self.partition, self.next)
    }

    /// The record at `next`.
    #[inline]
    pub fn peek(&self) -> Option<Record<'_>> {
        let (timestamp, fetched) = (self.head?, self.queue.current()?);
        let (key, value) = (fetched.key(), fetched.value().unwrap_or_default());
        Some(Record { key, value, timestamp, headers: Headers(&self.headers) })
    }

    #[inline]
    pub fn advance(&mut self) -> Attempt<()> {
        self.next += u64::from(self.head.take().is_some());
        self.fill(Duration::ZERO)
    }

    /// Whether it is known to have more.
    pub fn is_busy(&self) -> bool {
        self.head.is_some() || self.next < self.end
    }

    /// Whether it has a record that must wait for a [`survey`].
    pub fn has_news(&self) -> bool {
        self.head.is_some() && self.next >= self.horizon
    }

    #[inline]
    fn is_awaited(&self) -> bool {
        self.head.is_none() && self.next < self.end
    }

    #[inline]
    fn fill(&mut self, mut patience: Duration) -> Attempt<()> {
        while self.head.is_none() {
            self.queue.advance(std::mem::take(&mut patience));
            let Some(fetched) = self.queue.current() else {
                self.next = self.next.max(self.queue.position().unwrap_or(0) as u64);
                break;
            };
            match fetched.problem() {
                None => self.head = Some(self.queue.timestamp().max(0)),
                Some(Code::PartitionEOF) => {}
                Some(code) => return Err(self.fault(code, fetched.value().unwrap_or_default())),
            }
            self.next = self.next.max(fetched.offset() as u64);
            if self.fetcher.reads_headers {
                self.headers.clear();
                self.queue
                    .headers()
                    .for_each(|(name, value)| Headers::append(&mut self.headers, name, value));
            }
        }
        Ok(())
    }

    #[cold]
    fn fault(&self, code: Code, reason: &[u8]) -> Fault {
        let reason = String::from_utf8_lossy(reason);
        let error = error!("cannot read partition {} of {}: {reason}", self.partition, self.topic);
        match code {
            Code::AutoOffsetReset | Code::OffsetOutOfRange => self.out_of_range(),
            // librdkafka would go on past records that it can't decode.
            Code::BadCompression | Code::NotImplemented => Fault::Fatal(error),
            _ if is_refusal(code) => Fault::Fatal(error),
            _ => Fault::Down(error),
        }
    }

    fn out_of_range(&self) -> Fault {
        let Self { topic, partition, next, fetcher: Fetcher { group, .. }, .. } = self;
        Fault::Fatal(error!(
            "partition {partition} of {topic} no longer has offset {next}, so records may have been lost. \
             To go on without them, reset the offsets of the group {group} with kafka-consumer-groups"
        ))
    }
}

/// The lane whose record is the oldest. There is none while another may hold an older one, which is
/// what keeps a replay from making one partition's records late.
#[inline]
pub fn oldest(lanes: &mut [Lane]) -> Attempt<Option<&mut Lane>> {
    for lane in lanes.iter_mut().filter(|lane| lane.is_awaited()) {
        lane.fill(PATIENCE)?;
        if lane.is_awaited() {
            return Ok(None);
        }
    }
    let ready = lanes.iter_mut().filter(|lane| lane.head.is_some());
    Ok(ready.min_by_key(|lane| lane.head).filter(|lane| !lane.has_news()))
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

/// Asks the cluster where each lane ends now.
pub fn survey(kafka: &Kafka, lanes: &mut [Lane]) -> Attempt<()> {
    let partitions = Vec::from_iter(lanes.iter().map(|lane| (lane.topic.as_str(), lane.partition)));
    // One lane is in order whatever the horizon.
    let horizons = (lanes.len() > 1).then(|| kafka.ends(&partitions, End::Committed)).transpose()?;
    let ends = kafka.ends(&partitions, End::Written)?;
    for (index, lane) in lanes.iter_mut().enumerate() {
        (lane.horizon, lane.end) = (horizons.as_ref().unwrap_or(&ends)[index], ends[index]);
    }
    Ok(())
}
