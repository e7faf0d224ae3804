//! One task's positions, outputs and state, committed in one transaction.

use std::cell::Cell;
use std::collections::HashMap;

use pipesmith_connector::Fault;
use pipesmith_core::{Result, error};
use pipesmith_dataflow::engine::link::{self, Apply, Arrival, Link, Taken};
use pipesmith_host::stop::Stop;
use pipesmith_topics::{Appends, Changes, Consumer};

use crate::Attempt;
use crate::changelog::Changelog;
use crate::client::Kafka;
use crate::lanes::{self, Fetcher, Lane};
use crate::plan::{Plan, Task};
use crate::sender::Sender;

/// What a task runs within.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub kafka: &'a Kafka,
    pub plan: &'a Plan,
    /// Whether the run ends once it has caught up, which the cluster must then confirm.
    pub drain: bool,
}

pub struct KafkaLink<'a> {
    setting: Setting<'a>,
    task: &'a Task,
    stop: &'a Stop,
    /// Set with an error that starting the task again may mend.
    may_retry: &'a Cell<bool>,
    sender: Sender,
    /// Each is tagged with its input.
    lanes: Vec<Lane>,
    /// For each lane.
    committed: Vec<u64>,
    /// By the name of their service.
    changelogs: HashMap<String, Changelog>,
    /// Under `--drain`, whether the cluster has more than was fetched.
    is_behind: bool,
}

impl<'a> KafkaLink<'a> {
    pub fn open(
        setting: Setting<'a>,
        task: &'a Task,
        stop: &'a Stop,
        may_retry: &'a Cell<bool>,
    ) -> Attempt<Self> {
        let Setting { kafka, plan, .. } = setting;
        // From here on the last owner can commit nothing, so what is read below is final.
        let sender = Sender::new(kafka, Some(&task.id), task.services[0].tuning)?;
        let fetchers = task
            .services
            .iter()
            .map(|service| Fetcher::new(kafka, &plan.name(&[service.name]), service.tuning.max_bytes));
        let fetchers = fetchers.collect::<Attempt<Vec<_>>>()?;
        let mut lanes = Vec::new();
        for (index, input) in link::inputs(&task.services).iter().enumerate() {
            let (fetcher, topic) = (&fetchers[input.service], &input.topic);
            for (partition, saved) in fetcher.saved(kafka, topic, plan.partitions_of(task, topic))? {
                let lost =
                    || Fault::Fatal(error!("the group {} has lost its position in {topic}", fetcher.group));
                lanes.push(Lane::open(kafka, fetcher, topic, partition, saved.ok_or_else(lost)?, index)?);
            }
        }
        let committed = lanes.iter().map(|lane| lane.next).collect();
        Ok(Self {
            setting,
            task,
            stop,
            may_retry,
            sender,
            lanes,
            committed,
            changelogs: HashMap::new(),
            is_behind: false,
        })
    }

    fn settle<T>(&self, attempt: Attempt<T>) -> Result<T> {
        self.may_retry.set(matches!(attempt, Err(Fault::Down(_))));
        attempt.map_err(|(Fault::Down(cause) | Fault::Fatal(cause))| cause)
    }

    fn take_waiting(&mut self, mut take: impl FnMut(Arrival) -> Taken) -> Attempt<bool> {
        lanes::look_around(&mut self.lanes)?;
        let mut any = false;
        while let Some(lane) = lanes::oldest(&mut self.lanes)?
            && let Some((record, offset)) = lane.peek()
        {
            let taken = take(Arrival { input: lane.tag, partition: Some(lane.partition), offset, record });
            lane.advance();
            any = true;
            if taken.pause {
                break;
            }
        }
        self.is_behind = self.setting.drain && (any || !self.has_caught_up()?);
        if self.is_behind && !any {
            self.stop.sleep(std::time::Duration::from_millis(5));
        }
        Ok(any)
    }

    fn has_caught_up(&self) -> Attempt<bool> {
        self.lanes.iter().try_fold(true, |so_far, lane| {
            Ok(so_far && lane.has_reached(self.setting.kafka.offsets(&lane.topic, lane.partition)?.end))
        })
    }

    fn transact(&mut self, appends: &mut Appends, changes: &[Changes]) -> Attempt<()> {
        let Setting { kafka, plan, .. } = self.setting;
        let moved: Vec<_> = self
            .lanes
            .iter()
            .zip(&self.committed)
            .filter(|(lane, at)| lane.next != **at)
            .map(|(lane, _)| lane)
            .collect();
        let positions = moved.chunk_by(|one, other| one.fetcher.group == other.fetcher.group).map(|lanes| {
            (
                &lanes[0].fetcher,
                lanes::positions(lanes.iter().map(|lane| (lane.topic.as_str(), lane.partition, lane.next))),
            )
        });
        let is_logged = |changes: &Changes| self.changelogs.contains_key(&changes.consumer.name);
        if moved.is_empty() && appends.size() == 0 && !changes.iter().any(is_logged) {
            return Ok(());
        }
        let own = self.task.partition.unwrap_or(0);
        self.sender.transact(kafka, &positions.collect::<Vec<_>>(), || {
            // Records without a key stay in one partition, and so in order.
            self.sender.send_all(kafka, appends, |topic, record| {
                record.key.is_none().then(|| own % plan.shapes[topic].partitions)
            })?;
            changes.iter().try_for_each(|changes| match self.changelogs.get_mut(&changes.consumer.name) {
                Some(changelog) => changelog.append(kafka, &self.sender, changes),
                None => Ok(()),
            })
        })?;
        self.committed = self.lanes.iter().map(|lane| lane.next).collect();
        Ok(())
    }
}

impl Link for KafkaLink<'_> {
    fn replay(&mut self, consumer: &Consumer, apply: Apply) -> Result<()> {
        let service = self.task.services.iter().find(|service| service.name == consumer.name);
        if let Some(topic) = service.and_then(|service| self.setting.plan.changelog_of(service)) {
            let restored = Changelog::restore(
                self.setting.kafka,
                topic,
                self.task.partition.unwrap_or(0),
                self.stop,
                apply,
            );
            self.changelogs.insert(consumer.name.clone(), self.settle(restored)?);
        }
        Ok(())
    }

    /// In the order of their timestamps.
    fn read(&mut self, take: impl FnMut(Arrival) -> Taken) -> Result<bool> {
        let outcome = self.take_waiting(take);
        self.settle(outcome)
    }

    fn is_busy(&self, input: usize) -> bool {
        self.is_behind || self.lanes.iter().any(|lane| lane.tag == input && lane.is_busy())
    }

    fn max_record_bytes(&self, topic: &str) -> Option<usize> {
        self.setting.plan.shapes.get(topic).map(|shape| shape.max_record_bytes)
    }

    fn commit(&mut self, appends: &mut Appends, changes: &[Changes]) -> Result<()> {
        let outcome = self.transact(appends, changes);
        self.settle(outcome)
    }
}
