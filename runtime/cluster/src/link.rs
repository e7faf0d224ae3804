//! One task's positions, outputs and state, committed in one transaction.

use std::cell::Cell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use pipesmith_connector::{Fault, Reconnect};
use pipesmith_core::{Result, error};
use pipesmith_dataflow::Service;
use pipesmith_dataflow::engine::link::{self, Apply, Arrival, Link, Taken};
use pipesmith_host::stop::Stop;
use pipesmith_topics::{Appends, Changes, Consumer};

use crate::admin::End;
use crate::changelog::Changelog;
use crate::client::Kafka;
use crate::fetcher::{self, Fetcher};
use crate::lanes::{self, Lane};
use crate::plan::{Plan, Task};
use crate::sender::Sender;
use crate::{Attempt, hanging};

/// How often positions are saved though they haven't moved, so that the cluster doesn't forget them.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(3600);
/// How often the cluster must confirm that a service with `idleness` really has no input.
const IDLENESS_CHECK_INTERVAL: Duration = Duration::from_millis(250);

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
    /// For each lane, unless it is to be saved anew.
    committed: Vec<Option<u64>>,
    renewed: Instant,
    /// By the name of their service.
    changelogs: HashMap<String, Changelog>,
    /// How old a survey of the lanes may be, for the task to count as having no input.
    survey_lifetime: Duration,
    /// Absent while the cluster doesn't answer.
    surveyed: Option<Instant>,
    outage: Reconnect,
    /// How long to let records gather after a commit that left none waiting.
    linger: Duration,
    is_gathering: bool,
}

impl<'a> KafkaLink<'a> {
    pub fn open(
        setting: Setting<'a>,
        task: &'a Task,
        stop: &'a Stop,
        may_retry: &'a Cell<bool>,
    ) -> Attempt<Self> {
        let (Setting { kafka, plan, drain }, tuning) = (setting, task.services[0].tuning);
        // From here on the last owner can commit nothing, so what is read below is final.
        let sender = Sender::new(kafka, Some(&task.id), tuning, plan.max_batch_bytes())?;
        let lanes = open_lanes(setting, task, &sender, stop)?;
        let has_idleness = |service: &Service| service.window.is_some_and(|window| window.idleness.is_some());
        let survey_lifetime = match (drain, task.services.iter().any(has_idleness)) {
            (true, _) => Duration::ZERO,
            (false, true) => IDLENESS_CHECK_INTERVAL,
            (false, false) => Duration::MAX,
        };
        Ok(Self {
            setting,
            task,
            stop,
            may_retry,
            sender,
            committed: vec![None; lanes.len()],
            lanes,
            renewed: Instant::now(),
            changelogs: HashMap::new(),
            survey_lifetime,
            surveyed: None,
            outage: kafka.reconnect(),
            linger: Duration::from_millis(tuning.linger_ms.filter(|_| !drain).unwrap_or(0)),
            is_gathering: false,
        })
    }

    fn settle<T>(&self, attempt: Attempt<T>) -> Result<T> {
        self.may_retry.set(matches!(attempt, Err(Fault::Down(_))));
        Ok(attempt?)
    }

    fn take_waiting(&mut self, mut take: impl FnMut(Arrival) -> Taken) -> Attempt<bool> {
        if std::mem::take(&mut self.is_gathering) {
            self.stop.sleep(self.linger);
        }
        lanes::look_around(&mut self.lanes)?;
        self.survey_if_due()?;
        let mut any = false;
        while let Some(lane) = lanes::oldest(&mut self.lanes)?
            && let Some(record) = lane.peek()
        {
            let taken =
                take(Arrival { input: lane.tag, partition: Some(lane.partition), offset: lane.next, record });
            lane.advance()?;
            any = true;
            if taken.pause {
                break;
            }
        }
        self.is_gathering = any && self.lanes.iter().all(|lane| lane.next >= lane.end);
        Ok(any)
    }

    /// Nothing is in doubt if the cluster doesn't answer, so the task keeps its state and waits.
    fn survey_if_due(&mut self) -> Attempt<()> {
        let is_recent = self.surveyed.is_some_and(|time| time.elapsed() < self.survey_lifetime);
        if is_recent && !self.lanes.iter().any(Lane::has_news) {
            return Ok(());
        }
        let asked = Instant::now();
        self.surveyed = None;
        match lanes::survey(self.setting.kafka, &mut self.lanes) {
            Ok(()) => {
                self.surveyed = Some(asked);
                self.outage.succeeded();
            }
            Err(Fault::Down(cause)) => self.outage.pause(&cause, self.stop),
            Err(refusal) => return Err(refusal),
        }
        Ok(())
    }

    fn transact(&mut self, appends: &mut Appends, changes: &[Changes]) -> Attempt<()> {
        let Setting { kafka, plan, .. } = self.setting;
        if self.renewed.elapsed() > RENEWAL_INTERVAL {
            self.renewed = Instant::now();
            self.committed.fill(None);
        }
        let moved = self.lanes.iter().zip(&self.committed).filter(|(lane, at)| Some(lane.next) != **at);
        let moved: Vec<_> = moved.map(|(lane, _)| lane).collect();
        let is_logged = |changes: &Changes| self.changelogs.contains_key(&changes.consumer.name);
        if moved.is_empty() && appends.size() == 0 && !changes.iter().any(is_logged) {
            return Ok(());
        }
        let by_group = moved.chunk_by(|one, other| one.fetcher.group == other.fetcher.group);
        let positions = by_group
            .map(|lanes| (&lanes[0].fetcher, fetcher::positions(lanes.iter().map(|lane| lane.position()))));
        let own = self.task.partition.unwrap_or(0);
        self.sender.transact(kafka, &positions.collect::<Vec<_>>(), || {
            // Records without a key stay in one partition, and so in order.
            self.sender.send_all(kafka, appends, |topic| Some(own % plan.shapes[topic].partitions), None)?;
            changes.iter().try_for_each(|changes| match self.changelogs.get_mut(&changes.consumer.name) {
                Some(changelog) => changelog.append(kafka, &self.sender, changes),
                None => Ok(()),
            })
        })?;
        self.committed = self.lanes.iter().map(|lane| Some(lane.next)).collect();
        Ok(())
    }

    fn changelog_of(&self, consumer: &Consumer) -> Option<String> {
        let service = self.task.services.iter().find(|service| service.name == consumer.name)?;
        self.setting.plan.changelog_of(service)
    }
}

fn open_lanes(
    Setting { kafka, plan, .. }: Setting,
    task: &Task,
    sender: &Sender,
    stop: &Stop,
) -> Attempt<Vec<Lane>> {
    let fetchers = task.services.iter().map(|service| {
        let fetcher = Fetcher::new(kafka, &plan.group_of(service), service.tuning.max_bytes)?;
        // Only a dead letter shows them.
        Ok(Fetcher { reads_headers: service.dead_letter.is_some(), ..fetcher })
    });
    let (fetchers, mut lanes) = (fetchers.collect::<Attempt<Vec<_>>>()?, Vec::new());
    for (index, input) in link::inputs(&task.services).iter().enumerate() {
        let (fetcher, topic) = (&fetchers[input.service], &input.topic);
        let partitions = Vec::from_iter(plan.partitions_of(task, topic));
        let saved = match fetcher.saved(kafka, topic, partitions.iter().copied()) {
            Err(Fault::Down(_))
                if !stop.requested() && hanging::is_withheld(kafka, fetcher, topic, &partitions) =>
            {
                return Err(hanging::take_back(kafka, plan, task, sender));
            }
            saved => saved?,
        };
        for (partition, saved) in saved {
            let lost =
                || Fault::Fatal(error!("the group {} no longer has its position in {topic}", fetcher.group));
            lanes.push(Lane::open(kafka, fetcher, topic, partition, saved.ok_or_else(lost)?, index)?);
        }
    }
    Ok(lanes)
}

impl Link for KafkaLink<'_> {
    fn replay(&mut self, consumer: &Consumer, apply: Apply) -> Result<()> {
        if let Some(topic) = self.changelog_of(consumer) {
            let (kafka, partition) = (self.setting.kafka, self.task.partition.unwrap_or(0));
            let shape = self.setting.plan.shapes[&topic];
            let restored = Changelog::restore(kafka, topic, shape, partition, self.stop, apply);
            self.changelogs.insert(consumer.name.clone(), self.settle(restored)?);
        }
        Ok(())
    }

    fn discarding_command(&self, consumer: &Consumer) -> String {
        format!("topics delete {}", self.changelog_of(consumer).unwrap_or_default())
    }

    /// In the order of their timestamps.
    fn read(&mut self, take: impl FnMut(Arrival) -> Taken) -> Result<bool> {
        let outcome = self.take_waiting(take);
        self.settle(outcome)
    }

    fn is_busy(&self, input: usize) -> bool {
        self.surveyed.is_none() || self.lanes.iter().any(|lane| lane.tag == input && lane.is_busy())
    }

    fn lag(&self, input: usize) -> Option<u64> {
        self.surveyed?;
        let behind = Vec::from_iter(self.lanes.iter().filter(|lane| lane.tag == input && lane.is_busy()));
        let partitions = Vec::from_iter(behind.iter().map(|lane| (lane.topic.as_str(), lane.partition)));
        let ends = self.setting.kafka.ends(&partitions, End::Written).ok()?;
        Some(behind.iter().zip(ends).map(|(lane, end)| end.saturating_sub(lane.next)).sum())
    }

    fn max_record_bytes(&self, topic: &str) -> Option<usize> {
        self.setting.plan.shapes.get(topic).map(|shape| shape.max_record_bytes)
    }

    fn commit(&mut self, appends: &mut Appends, changes: &[Changes]) -> Result<()> {
        let outcome = self.transact(appends, changes);
        self.settle(outcome)
    }
}
