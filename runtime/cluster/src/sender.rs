//! Writes records to the cluster, in a transaction or not.

use std::time::{Duration, Instant};

use pipesmith_connector::Fault;
use pipesmith_dataflow::Tuning;
use pipesmith_host::lock;
use pipesmith_kafka::rdkafka::TopicPartitionList;
use pipesmith_kafka::rdkafka::consumer::Consumer;
use pipesmith_kafka::rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode as Code};
use pipesmith_kafka::rdkafka::message::{Header, OwnedHeaders};
use pipesmith_kafka::rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use pipesmith_topics::{Appends, Batch, Record, now_millis};

use crate::Attempt;
use crate::client::{Kafka, TIMEOUT};
use crate::fetcher::Fetcher;
use crate::watch::Watch;

/// Kafka refuses a timestamp that is an hour ahead of its clock.
const FURTHEST_AHEAD_MILLIS: i64 = 30 * 60 * 1000;
/// How long a transaction may stay open, and so hold back its topics' readers if no copy is left to end it.
const TIMEOUT_MILLIS: u64 = 30_000;
const DEFAULT_BATCH_BYTES: u64 = 512 << 10;
const MOMENT: Duration = Duration::from_millis(1);

pub struct Sender {
    producer: BaseProducer<Watch>,
}

impl Sender {
    /// With an `id`, it is transactional: it fences every earlier sender of that id, and settles
    /// the transaction that one left open.
    pub fn new(kafka: &Kafka, id: Option<&str>, tuning: Tuning, max_batch_bytes: usize) -> Attempt<Self> {
        let producer: BaseProducer<Watch> = kafka.client(|config| {
            config.set("enable.idempotence", true).set("delivery.report.only.error", true);
            // A changelog that the broker made anew would not be compacted.
            config.set("allow.auto.create.topics", false);
            // The same partition for a key as Java's clients choose.
            config.set("partitioner", "murmur2_random");
            config.prefer("compression.type", tuning.compression.unwrap_or("none"));
            config.prefer(
                "batch.size",
                tuning
                    .batch_size
                    .unwrap_or(DEFAULT_BATCH_BYTES)
                    .min(max_batch_bytes as u64)
                    .clamp(1, 1 << 30),
            );
            // Each record is held to its own topic's limit before it gets here, and a commit's are all at hand.
            config.set("message.max.bytes", 1_000_000_000).set("queue.buffering.max.kbytes", 1 << 20);
            config.prefer("linger.ms", 1).prefer("retry.backoff.ms", 20);
            let request = tuning.timeout_ms.unwrap_or(TIMEOUT_MILLIS).clamp(1, 900_000);
            config.prefer("request.timeout.ms", request);
            match id {
                Some(id) => config
                    .set("transactional.id", id)
                    .prefer("transaction.timeout.ms", request.max(TIMEOUT_MILLIS)),
                None => config.prefer("message.timeout.ms", request.max(TIMEOUT_MILLIS)),
            };
        })?;
        if id.is_some()
            && let Err(cause) = producer.init_transactions(TIMEOUT)
        {
            // If its login was refused, an event says so.
            producer.poll(MOMENT);
            return Err(kafka.fault("start transactions", &cause));
        }
        Ok(Self { producer })
    }

    /// Commits what `write` sends, with these positions, or else nothing.
    pub fn transact(
        &self,
        kafka: &Kafka,
        positions: &[(&Fetcher, TopicPartitionList)],
        write: impl FnOnce() -> Attempt<()>,
    ) -> Attempt<()> {
        self.prepare(kafka, positions, write)?;
        self.producer.commit_transaction(TIMEOUT).map_err(|cause| kafka.fault("commit", &cause))
    }

    /// As [`Self::transact`], but it aborts.
    pub fn rehearse(
        &self,
        kafka: &Kafka,
        positions: &[(&Fetcher, TopicPartitionList)],
        write: impl FnOnce() -> Attempt<()>,
    ) -> Attempt<()> {
        self.prepare(kafka, positions, write)?;
        self.producer.abort_transaction(TIMEOUT).map_err(|cause| kafka.fault("abort", &cause))
    }

    /// The positions come last, so that a transaction that is cut short leaves on them the sign that
    /// [`crate::hanging`] looks for.
    fn prepare(
        &self,
        kafka: &Kafka,
        positions: &[(&Fetcher, TopicPartitionList)],
        write: impl FnOnce() -> Attempt<()>,
    ) -> Attempt<()> {
        let failed = |cause| kafka.fault("commit", &cause);
        self.producer.begin_transaction().map_err(failed)?;
        write()?;
        self.flush(kafka, TIMEOUT)?;
        positions.iter().try_for_each(|(fetcher, positions)| {
            let group = fetcher.consumer.group_metadata().expect("a fetcher has a group");
            self.producer.send_offsets_to_transaction(positions, &group, TIMEOUT).map_err(failed)
        })
    }

    /// Sends all that was appended. A record goes to the partition that `keyless` gives its topic, or
    /// to `keyed`, or else where the partitioner puts it.
    pub fn send_all(
        &self,
        kafka: &Kafka,
        appends: &mut Appends,
        keyless: impl Fn(&str) -> Option<i32>,
        keyed: Option<i32>,
    ) -> Attempt<()> {
        let (mut batch, latest) = (Batch::default(), now_millis() + FURTHEST_AHEAD_MILLIS);
        for (topic, packed) in appends.take() {
            packed.unpack_into(&mut batch).map_err(Fault::Fatal)?;
            let keyless = keyless(topic);
            for record in batch.records() {
                let mut sent = BaseRecord::to(topic).payload(record.value);
                (sent.key, sent.partition) = (record.key, if record.key.is_some() { keyed } else { keyless });
                sent.timestamp = Some(record.timestamp.min(latest)).filter(|&time| time > 0);
                sent.headers = (!record.headers.0.is_empty()).then(|| headers(&record));
                self.send(kafka, sent)?;
            }
        }
        Ok(())
    }

    pub fn send(&self, kafka: &Kafka, mut record: BaseRecord<[u8], [u8]>) -> Attempt<()> {
        loop {
            match self.producer.send(record) {
                Ok(()) => return Ok(()),
                Err((KafkaError::MessageProduction(Code::QueueFull), unsent)) => record = unsent,
                Err((cause, unsent)) => {
                    // An earlier record's failure is what stops later ones.
                    let cause = self.delivered().err().unwrap_or(cause);
                    return Err(kafka.fault(format_args!("write to {}", unsent.topic), &cause));
                }
            }
            self.producer.poll(MOMENT);
        }
    }

    /// Waits until every record is acknowledged or has timed out, unless none does for `patience`.
    pub fn flush(&self, kafka: &Kafka, patience: Duration) -> Attempt<()> {
        let (mut fewest, mut since) = (i32::MAX, Instant::now());
        while let count @ 1.. = self.producer.in_flight_count() {
            if count < fewest {
                (fewest, since) = (count, Instant::now());
            } else if since.elapsed() > patience {
                return Err(kafka.fault("write", &KafkaError::Flush(Code::OperationTimedOut)));
            }
            self.producer.poll(MOMENT);
        }
        self.delivered().map_err(|cause| kafka.fault("write", &cause))
    }

    fn delivered(&self) -> KafkaResult<()> {
        self.producer.poll(Duration::ZERO);
        lock(&self.producer.context().undelivered).take().map_or(Ok(()), Err)
    }
}

fn headers(record: &Record) -> OwnedHeaders {
    record.headers.iter().fold(OwnedHeaders::new(), |all, (name, value)| {
        all.insert(Header { key: &String::from_utf8_lossy(name), value: Some(value) })
    })
}
