//! Topics on the cluster: their partitions, offsets and settings.

use std::ops::Range;
use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_kafka::client::wait_for;
use pipesmith_kafka::rdkafka::admin::{
    AdminOptions, NewPartitions, NewTopic, ResourceSpecifier, TopicReplication, TopicResult,
};
use pipesmith_kafka::rdkafka::consumer::Consumer;
use pipesmith_kafka::rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode as Code};
use pipesmith_kafka::rdkafka::{Offset, TopicPartitionList};

use crate::client::{Kafka, TIMEOUT};
use crate::{Attempt, fetcher};

/// Leaves a count to the broker.
pub const BROKERS_DEFAULT: i32 = -1;

/// What a batch of one record takes beyond its key, value and headers.
const BATCH_OVERHEAD: usize = 512;

/// What a writer must know of a topic.
#[derive(Clone, Copy)]
pub struct Shape {
    pub partitions: i32,
    pub max_record_bytes: usize,
}

/// Where a partition ends, which differs while a transaction is open.
#[derive(Clone, Copy)]
pub enum End {
    Committed,
    Written,
}

impl Kafka {
    /// Each topic with its number of partitions: all of them, or else the one that is named, if it exists.
    pub fn topics(&self, only: Option<&str>) -> Attempt<Vec<(String, i32)>> {
        let failed =
            |cause: &KafkaError| self.fault(format_args!("look up {}", only.unwrap_or("the topics")), cause);
        // Short waits come first, since a refusal or an outage is only noticed in between.
        let mut patience = TIMEOUT / 32;
        let metadata = loop {
            match self.probe.fetch_metadata(only, patience).map_err(|cause| failed(&cause)) {
                Err(Fault::Down(_)) if patience < TIMEOUT / 2 => patience *= 2,
                outcome => break outcome?,
            }
        };
        let topics = metadata.topics().iter().filter_map(|topic| match topic.error().map(Code::from) {
            None => Some(Ok((topic.name().to_owned(), topic.partitions().len() as i32))),
            Some(Code::UnknownTopicOrPartition) => None,
            Some(code) => Some(Err(failed(&KafkaError::MetadataFetch(code)))),
        });
        topics.collect()
    }

    /// How many are running.
    pub fn brokers(&self) -> Attempt<usize> {
        let metadata = self.probe.fetch_metadata(None, TIMEOUT);
        Ok(metadata.map_err(|cause| self.fault("look up the brokers", &cause))?.brokers().len())
    }

    pub fn partitions(&self, topic: &str) -> Attempt<Option<i32>> {
        Ok(self.topics(Some(topic))?.pop().map(|(_, partitions)| partitions))
    }

    /// The offsets that a partition holds, up to its last write, committed or not.
    pub fn offsets(&self, topic: &str, partition: i32) -> Attempt<Range<u64>> {
        let failed = |cause| self.fault(format_args!("find the offsets of {topic}"), &cause);
        let (first, end) = self.probe.fetch_watermarks(topic, partition, TIMEOUT).map_err(failed)?;
        Ok(first as u64..end as u64)
    }

    /// The end of each of these partitions, at one request to each broker.
    pub fn ends(&self, partitions: &[(&str, i32)], end: End) -> Attempt<Vec<u64>> {
        let Some((first, _)) = partitions.first() else { return Ok(Vec::new()) };
        let failed = |cause| self.fault(format_args!("find the end of {first}"), &cause);
        let mut asked = TopicPartitionList::new();
        for &(topic, partition) in partitions {
            // Two services may read one partition, and a broker refuses to be asked twice.
            if asked.find_partition(topic, partition).is_none() {
                asked.add_partition_offset(topic, partition, Offset::End).map_err(failed)?;
            }
        }
        let probe = match end {
            End::Committed => self.committed_probe(),
            End::Written => &self.probe,
        };
        let answers = probe.offsets_for_times(asked, TIMEOUT).map_err(failed)?;
        let ends = partitions.iter().map(|&(topic, partition)| {
            let end =
                answers.find_partition(topic, partition).and_then(|answer| fetcher::known(answer.offset()));
            end.ok_or_else(|| Fault::Down(error!("partition {partition} of {topic} has no leader")))
        });
        ends.collect()
    }

    /// Creates a topic if it is missing, and gives its number of partitions, which may be another.
    pub fn ensure(&self, topic: &str, partitions: i32, settings: &[(&str, &str)]) -> Attempt<i32> {
        if let Some(existing) = self.partitions(topic)? {
            return Ok(existing);
        }
        let new = NewTopic::new(topic, partitions, TopicReplication::Fixed(BROKERS_DEFAULT));
        let new = settings.iter().fold(new, |new, (name, value)| new.set(name, value));
        let outcome = wait_for(self.admin.create_topics([&new], &options()));
        self.conclude("create", topic, outcome, Code::TopicAlreadyExists)?;
        self.await_partitions(topic, 1)
    }

    pub fn grow(&self, topic: &str, partitions: i32) -> Attempt<()> {
        let new = NewPartitions::new(topic, partitions as usize);
        let outcome = wait_for(self.admin.create_partitions([&new], &options()));
        // Another copy may have been first.
        self.conclude("add partitions to", topic, outcome, Code::InvalidPartitions)?;
        self.await_partitions(topic, partitions).map(drop)
    }

    pub fn delete(&self, topic: &str) -> Attempt<()> {
        let outcome = wait_for(self.admin.delete_topics(&[topic], &options()));
        self.conclude("delete", topic, outcome, Code::UnknownTopicOrPartition)
    }

    /// Creates the topic if it is missing.
    pub fn shape(&self, topic: &str, partitions: i32, settings: &[(&str, &str)]) -> Attempt<Shape> {
        let partitions = self.ensure(topic, partitions, settings)?;
        let described = wait_for(self.admin.describe_configs([&ResourceSpecifier::Topic(topic)], &options()));
        let described =
            described.map_err(|cause| self.fault(format_args!("read the settings of {topic}"), &cause))?;
        let setting =
            || described.first()?.as_ref().ok()?.get("max.message.bytes")?.value.as_ref()?.parse().ok();
        // Where we may not read it, Kafka's default is the best guess.
        let max_record_bytes = setting().unwrap_or(1usize << 20).saturating_sub(BATCH_OVERHEAD);
        Ok(Shape { partitions, max_record_bytes })
    }

    /// Brokers hear of a change a moment after it is made.
    fn await_partitions(&self, topic: &str, least: i32) -> Attempt<i32> {
        for _ in 0..40 {
            match self.partitions(topic)? {
                Some(partitions) if partitions >= least => return Ok(partitions),
                _ => std::thread::sleep(Duration::from_millis(50)),
            }
        }
        Err(Fault::Down(error!("the topic {topic} is not ready")))
    }

    fn conclude(
        &self,
        verb: &str,
        topic: &str,
        outcome: KafkaResult<Vec<TopicResult>>,
        done_already: Code,
    ) -> Attempt<()> {
        let cause = match outcome.map(|mut results| results.pop()) {
            Ok(Some(Err((_, code)))) if code != done_already => KafkaError::Global(code),
            Ok(_) => return Ok(()),
            Err(cause) => cause,
        };
        Err(self.fault(format_args!("{verb} the topic {topic}"), &cause))
    }
}

fn options() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(TIMEOUT))
}
