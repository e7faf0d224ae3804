//! Sharing the tasks with the other copies, through a group on an empty topic that has a partition
//! for each task.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use pipesmith_connector::Fault;
use pipesmith_core::Result;
use pipesmith_dataflow::engine::{Coordinator, join_all};
use pipesmith_host::log_info;
use pipesmith_host::stop::Stop;
use pipesmith_kafka::rdkafka::consumer::{BaseConsumer, Consumer};

use crate::Attempt;
use crate::client::RECONNECT_BACKOFF_MILLIS;
use crate::link::Setting;
use crate::run::run_task;
use crate::watch::Watch;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How often to look for partitions that were added.
const REVIEW_INTERVAL: Duration = Duration::from_secs(10);
/// How long a copy has had no task when it says that it stands by.
const STANDBY_AFTER: Duration = Duration::from_secs(10);

/// Runs whichever tasks the group gives this copy, until a stop, a fault that no retry can mend, or
/// the plan is out of date.
pub fn run(setting: Setting, stop: &Stop) -> Result<()> {
    let Some(membership) = setting.kafka.reconnect().until(stop, || join(setting))? else { return Ok(()) };
    thread::scope(|scope| {
        let mut share = Share { setting, scope, running: BTreeMap::new() };
        let outcome = share.follow(&membership, stop);
        outcome.and(share.give_up(|_, _| true))
    })
}

fn join(Setting { kafka, plan, .. }: Setting) -> Attempt<BaseConsumer<Watch>> {
    let (name, tasks) = (plan.name(&["tasks"]), plan.tasks.len().max(1) as i32);
    if kafka.ensure(&name, tasks, &[])? < tasks {
        kafka.grow(&name, tasks)?;
    }
    let membership: BaseConsumer<Watch> = kafka.client(|config| {
        config.set("group.id", &name).set("enable.auto.commit", false);
        config.set("partition.assignment.strategy", "cooperative-sticky");
        // The shortest session that a broker allows by default.
        config.prefer("session.timeout.ms", 6000).prefer("heartbeat.interval.ms", 1000);
        config.prefer("reconnect.backoff.ms", RECONNECT_BACKOFF_MILLIS);
        // The group's leader must see a new task's partition before it deals it out.
        config.set_millis("topic.metadata.refresh.interval.ms", REVIEW_INTERVAL);
    })?;
    membership.subscribe(&[&name]).map_err(|cause| kafka.fault("join the other copies", &cause))?;
    Ok(membership)
}

struct Share<'scope, 'env> {
    setting: Setting<'scope>,
    scope: &'scope Scope<'scope, 'env>,
    /// By index in the plan.
    running: BTreeMap<usize, Running<'scope>>,
}

struct Running<'scope> {
    coordinator: Arc<Coordinator>,
    thread: ScopedJoinHandle<'scope, Result<()>>,
}

impl Share<'_, '_> {
    fn follow(&mut self, membership: &BaseConsumer<Watch>, stop: &Stop) -> Result<()> {
        let Setting { kafka, plan, .. } = self.setting;
        let (mut reviewed, mut last_worked) = (Instant::now(), Some(Instant::now()));
        while !stop.requested() {
            if let Some(Err(cause)) = membership.poll(POLL_INTERVAL)
                && let Fault::Fatal(refusal) = kafka.fault("join the other copies", &cause)
            {
                return Err(refusal);
            }
            kafka.expect_welcome()?;
            if let Ok(assignment) = membership.assignment() {
                self.take(&Vec::from_iter(assignment.elements().iter().map(|it| it.partition() as usize)))?;
            }
            if !self.running.is_empty() {
                last_worked = Some(Instant::now());
            } else if last_worked.take_if(|time| time.elapsed() > STANDBY_AFTER).is_some() {
                log_info!("standing by, with no task");
            }
            if reviewed.elapsed() > REVIEW_INTERVAL {
                if let Ok(Some(topic)) = plan.changed_topic(kafka) {
                    log_info!("the partitions of {topic} have changed, so the work is divided again");
                    break;
                }
                reviewed = Instant::now();
            }
        }
        Ok(())
    }

    /// Runs these tasks, and no others.
    fn take(&mut self, given: &[usize]) -> Result<()> {
        self.give_up(|index, task| !given.contains(&index) || task.thread.is_finished())?;
        let setting = self.setting;
        for (index, task) in setting.plan.tasks.iter().enumerate() {
            if given.contains(&index) && !self.running.contains_key(&index) {
                log_info!("taking the task {}", task.id);
                let coordinator = Arc::new(Coordinator::new(1, false, Vec::new(), Stop::default()));
                let own = Arc::clone(&coordinator);
                let work = move || run_task(setting, task, &own);
                let thread = pipesmith_host::spawn_scoped(self.scope, "task", work)?;
                self.running.insert(index, Running { coordinator, thread });
            }
        }
        Ok(())
    }

    /// Lets each of the chosen tasks commit what it has read.
    fn give_up(&mut self, is_chosen: impl Fn(usize, &Running) -> bool) -> Result<()> {
        let leaving: Vec<_> = self.running.extract_if(.., |&index, task| is_chosen(index, task)).collect();
        for (index, task) in &leaving {
            log_info!("giving up the task {}", self.setting.plan.tasks[*index].id);
            task.coordinator.stop().request();
        }
        join_all(leaving.into_iter().map(|(_, task)| task.thread))
    }
}
