//! Keeps librdkafka and the lanes in step: assignments, pauses and the offsets to commit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pipesmith_host::{log_debug, log_info, log_warn};
use pipesmith_pipeline::Monitor;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext, Rebalance};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::{ClientContext, Offset, TopicPartitionList};

use super::lanes::Lanes;
use crate::client::Cluster;

/// How long a rebalance waits for what is in flight. Whatever takes longer is read again.
const HANDOVER_PATIENCE: Duration = Duration::from_secs(5);

pub struct Member {
    pub cluster: Cluster,
    pub lanes: Arc<Monitor<Lanes>>,
}

impl Member {
    pub fn assigned(&self, partitions: &TopicPartitionList) {
        let mut lanes = self.lanes.lock();
        for one in partitions.elements() {
            lanes.lane(one.topic(), one.partition()).assigned = true;
        }
        if partitions.count() > 0 {
            log_info!("{}: reading {}", self.cluster, listed(partitions));
        }
    }

    /// Gives librdkafka the positions that it commits: every `commit_period`, and as a partition goes.
    pub fn store_positions(&self, consumer: &BaseConsumer<Self>) -> KafkaResult<()> {
        let mut positions = TopicPartitionList::new();
        for lane in &self.lanes.lock().all {
            if let Some(position) = lane.checkpoint.position() {
                positions.add_partition_offset(&lane.topic, lane.partition, Offset::Offset(position))?;
            }
        }
        if positions.count() == 0 { Ok(()) } else { consumer.store_offsets(&positions) }
    }

    pub fn regulate(&self, consumer: &BaseConsumer<Self>) -> KafkaResult<()> {
        let (mut paused, mut resumed) = (TopicPartitionList::new(), TopicPartitionList::new());
        for lane in self.lanes.lock().regulate() {
            (if lane.paused { &mut paused } else { &mut resumed }).add_partition(&lane.topic, lane.partition);
        }
        if paused.count() > 0 {
            consumer.pause(&paused)?;
            log_debug!("{}: paused {} until the output catches up", self.cluster, listed(&paused));
        }
        if resumed.count() > 0 { consumer.resume(&resumed) } else { Ok(()) }
    }

    fn hand_over(&self, consumer: &BaseConsumer<Self>, partitions: &TopicPartitionList) {
        let (partitions, mut lanes) = (partitions.elements(), self.lanes.lock());
        partitions.iter().for_each(|one| lanes.lane(one.topic(), one.partition()).revoke());
        let started = Instant::now();
        while lanes.all.iter().any(|lane| !lane.assigned && lane.flying > 0) {
            let Some(patience) = HANDOVER_PATIENCE.checked_sub(started.elapsed()) else { break };
            lanes = self.lanes.wait(lanes, patience);
        }
        drop(lanes);
        // A pause would outlast the assignment.
        for cause in
            [self.store_positions(consumer), self.regulate(consumer)].into_iter().filter_map(Result::err)
        {
            log_debug!("{}: while giving up partitions: {cause}", self.cluster);
        }
        let mut lanes = self.lanes.lock();
        partitions.iter().for_each(|one| lanes.lane(one.topic(), one.partition()).checkpoint.forget());
    }
}

fn listed(partitions: &TopicPartitionList) -> String {
    let names = partitions.elements().into_iter().map(|one| format!("{}:{}", one.topic(), one.partition()));
    names.collect::<Vec<_>>().join(", ")
}

impl ClientContext for Member {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, line: &str) {
        self.cluster.log(level, facility, line);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        self.cluster.error(error, reason);
    }
}

impl ConsumerContext for Member {
    fn pre_rebalance(&self, consumer: &BaseConsumer<Self>, rebalance: &Rebalance) {
        match rebalance {
            Rebalance::Assign(partitions) => self.assigned(partitions),
            Rebalance::Revoke(partitions) => self.hand_over(consumer, partitions),
            Rebalance::Error(cause) => log_warn!("{}: {cause}", self.cluster),
        }
    }

    fn commit_callback(&self, outcome: KafkaResult<()>, _: &TopicPartitionList) {
        if let Err(cause) = outcome
            && cause.rdkafka_error_code() != Some(RDKafkaErrorCode::NoOffset)
        {
            log_warn!(
                "{}: offsets were not committed, so some records may be read again: {cause}",
                self.cluster
            );
        }
    }
}
