//! The thread that owns the consumer. It never waits long for the pipeline, since a member that
//! stops polling is expelled from its group, and could then commit nothing.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pipesmith_core::{Result, bail, error, limits};
use pipesmith_host::{log_debug, log_warn};
use pipesmith_pipeline::Monitor;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::{Message, Offset, TopicPartitionList};

use super::lanes::Lanes;
use super::member::Member;
use super::records::Run;
use super::source::Source;
use super::topics::Found;
use crate::client::POLL_INTERVAL;
use crate::native;

/// How long a backlog may last before its partitions are paused, which discards what is prefetched.
const BACKLOG_PATIENCE: Duration = Duration::from_secs(1);
/// How often a missing topic is looked for.
const SEARCH_INTERVAL: Duration = Duration::from_secs(1);
/// How long the last commit may take.
const CLOSE_PATIENCE: Duration = Duration::from_secs(10);

pub struct Fetcher {
    source: Arc<Source>,
    consumer: BaseConsumer<Member>,
    known: Found,
}

impl Fetcher {
    pub fn new(source: Arc<Source>, lanes: Arc<Monitor<Lanes>>) -> Result<Self> {
        let consumer = source.config.create(Member { cluster: source.config.cluster.clone(), lanes })?;
        Ok(Self { source, consumer, known: Found::default() })
    }

    /// Runs until the lanes are closing.
    pub fn run(mut self) {
        let member = Arc::clone(self.consumer.context());
        if let Err(cause) = self.fetch(&member) {
            member.lanes.lock().failure = Some(cause.context(&member.cluster));
            member.lanes.notify();
            drop(member.lanes.wait_until(|lanes| lanes.closing));
        }
        self.store_positions();
        self.close();
    }

    fn fetch(&mut self, member: &Member) -> Result<()> {
        let mut run = Run::default();
        let mut next_search = Instant::now();
        let mut next_store = Instant::now();
        while wait_for_room(&member.lanes) {
            if Instant::now() >= next_search {
                let pause = self.search().map_err(|cause| error!("{cause}"))?;
                next_search = Instant::now() + pause;
            }
            if Instant::now() >= next_store {
                self.store_positions();
                next_store = Instant::now() + POLL_INTERVAL;
            }
            member.regulate(&self.consumer).map_err(|cause| error!("{cause}"))?;
            let outcome = self.gather(&mut run);
            self.pass_on(&mut run);
            outcome?;
        }
        Ok(())
    }

    /// Reads the records that are at hand. A rebalance ends the run too, so a run never spans one.
    fn gather(&self, run: &mut Run) -> Result<()> {
        let mut patience = POLL_INTERVAL;
        while let Some(polled) = self.consumer.poll(std::mem::take(&mut patience)) {
            let record = match polled {
                Ok(record) => record,
                Err(cause) => return survive(&cause),
            };
            if record.payload_len() > limits::max_message_bytes() {
                let place = format!("{}:{}:{}", record.topic(), record.partition(), record.offset());
                bail!(
                    "the record {place} is larger than --max-message-bytes ({})",
                    limits::max_message_bytes()
                );
            }
            let mut has_passed_on = false;
            if !run.is_continued_by(&record) {
                has_passed_on = !run.is_empty();
                self.pass_on(run);
                run.begin(&record, native::end_offset(&self.consumer, &record).unwrap_or(0));
            }
            run.push(&record, self.source.headers);
            if run.is_full() || (has_passed_on && self.consumer.context().lanes.lock().is_backlogged()) {
                break;
            }
        }
        Ok(())
    }

    fn pass_on(&self, run: &mut Run) {
        if !run.is_empty() {
            let (records, lanes) = (run.take(), &self.consumer.context().lanes);
            lanes.lock().lane(&run.topic, run.partition).receive(records);
            lanes.notify();
        }
    }

    /// Starts reading whatever has appeared, and says when to look again.
    fn search(&mut self) -> KafkaResult<Duration> {
        let Source { topics, config, search_interval, .. } = &*self.source;
        let Ok(Found { mut partitions, missing }) = topics.find(&self.consumer) else {
            // librdkafka reports why.
            return Ok(SEARCH_INTERVAL);
        };
        for missing in missing.iter().filter(|missing| !self.known.missing.contains(missing)) {
            log_warn!("{}: waiting for {missing}", config.cluster);
        }
        let pause = if missing.is_empty() { *search_interval } else { SEARCH_INTERVAL };
        partitions.retain(|partition, _| !self.known.partitions.contains_key(partition));
        let mut fresh = TopicPartitionList::new();
        for ((topic, partition), offset) in &partitions {
            fresh.add_partition_offset(
                topic,
                *partition,
                offset.map_or(self.source.start, Offset::Offset),
            )?;
        }
        self.known.partitions.append(&mut partitions);
        self.known.missing = missing;
        if fresh.count() > 0 {
            self.follow(&fresh)?;
        }
        Ok(pause)
    }

    fn follow(&self, fresh: &TopicPartitionList) -> KafkaResult<()> {
        if self.source.is_balanced {
            let topics: BTreeSet<_> = self.known.partitions.keys().map(|(topic, _)| topic.as_str()).collect();
            return self.consumer.subscribe(&Vec::from_iter(topics));
        }
        self.consumer.context().assigned(fresh);
        self.consumer.incremental_assign(fresh)
    }

    fn store_positions(&self) {
        let member = self.consumer.context();
        // It fails for a partition that is being taken away.
        if let Err(cause) = member.store_positions(&self.consumer) {
            log_debug!("{}: {cause}", member.cluster);
        }
    }

    /// Commits and leaves the group.
    fn close(self) {
        let (consumer, started) = (self.consumer, Instant::now());
        if consumer.close_queue().is_err() {
            return;
        }
        while !consumer.closed() {
            if started.elapsed() > CLOSE_PATIENCE {
                log_warn!(
                    "{} took no last commit, so some records may be read again",
                    consumer.context().cluster
                );
                // Dropping it would wait for the cluster.
                return std::mem::forget(consumer);
            }
            consumer.poll(Duration::from_millis(10));
        }
    }
}

/// Returns false once the lanes are closing.
fn wait_for_room(monitor: &Monitor<Lanes>) -> bool {
    let (mut lanes, started) = (monitor.lock(), Instant::now());
    while lanes.is_backlogged() && !lanes.closing {
        let Some(patience) = BACKLOG_PATIENCE.checked_sub(started.elapsed()) else { break };
        lanes = monitor.wait(lanes, patience);
    }
    !lanes.closing
}

/// Most errors are librdkafka's to retry, and are logged already.
fn survive(cause: &KafkaError) -> Result<()> {
    use RDKafkaErrorCode::{AutoOffsetReset, BadCompression, NotImplemented};
    match cause {
        KafkaError::MessageConsumption(AutoOffsetReset) => {
            bail!("a partition has no valid committed offset; set `start_offset` to earliest or latest")
        }
        // librdkafka would go on past records that it can't decode.
        KafkaError::MessageConsumption(code @ (BadCompression | NotImplemented))
        | KafkaError::MessageConsumptionFatal(code) => bail!("{code}"),
        _ => Ok(()),
    }
}
