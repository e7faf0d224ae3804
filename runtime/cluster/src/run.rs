//! A copy's run: it makes the plan, and starts each of its tasks again after an outage.

use std::cell::Cell;
use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_core::Result;
use pipesmith_dataflow::Dataflow;
use pipesmith_dataflow::engine::{Coordinator, Worker, plan};
use pipesmith_host::flags::RunFlags;
use pipesmith_host::log_warn;
use pipesmith_host::stop::Stop;

use crate::client::Kafka;
use crate::link::{KafkaLink, Setting};
use crate::plan::{Plan, Task};
use crate::{share, starts};

/// A task that was fenced would fence its new owner by starting again. In this time its copy hears
/// from the group that it has lost the task.
const RESTART_PAUSE: Duration = Duration::from_secs(2);

pub fn run(dataflow: Dataflow, address: &str, flags: &RunFlags, stop: &Stop) -> Result<()> {
    let kafka = &Kafka::connect(address)?;
    kafka.follow_reach()?;
    let prepare = || {
        let plan = Plan::new(kafka, &dataflow)?;
        starts::fix(kafka, &plan, flags.from_beginning, stop).map(|()| plan)
    };
    let mut is_ready = false;
    while let Some(plan) = &kafka.reconnect().until(stop, prepare)? {
        if !std::mem::replace(&mut is_ready, true) {
            pipesmith_host::announce_ready();
        }
        let setting = Setting { kafka, plan, drain: flags.drain };
        if flags.drain {
            return drain(setting, &dataflow, flags, stop);
        }
        share::run(setting, stop)?;
    }
    Ok(())
}

/// Only a copy that runs every task can tell that all of them have caught up.
fn drain(setting: Setting, dataflow: &Dataflow, flags: &RunFlags, stop: &Stop) -> Result<()> {
    let to_close = plan::closing_order(&dataflow.services, flags);
    let coordinator = &Coordinator::new(setting.plan.tasks.len(), true, to_close, stop.child());
    let tasks = setting.plan.tasks.iter().map(|task| move || run_task(setting, task, coordinator));
    coordinator.run_all(tasks, Duration::from_secs(1), || setting.kafka.expect_welcome())
}

/// After a commit fails, the state in memory may be ahead of what is committed. So the task starts
/// afresh, as it would on another copy.
pub fn run_task(setting: Setting, task: &Task, coordinator: &Coordinator) -> Result<()> {
    let (stop, may_retry) = (coordinator.stop(), Cell::new(false));
    while !stop.requested() {
        may_retry.set(false);
        let outcome = KafkaLink::open(setting, task, stop, &may_retry).and_then(|link| {
            let worker = Worker::new(link, &setting.plan.dataflow, task.services.clone());
            let ran = worker.and_then(|worker| worker.run(coordinator));
            ran.map_err(|cause| if may_retry.get() { Fault::Down(cause) } else { Fault::Fatal(cause) })
        });
        match outcome {
            Ok(()) => break,
            Err(Fault::Down(_)) if stop.requested() => break,
            Err(Fault::Down(cause)) => {
                log_warn!("the task {} goes back to its last commit: {cause}", task.id);
                stop.sleep(RESTART_PAUSE);
            }
            Err(Fault::Fatal(cause)) => return Err(cause.context(format_args!("the task {}", task.id))),
        }
    }
    Ok(())
}
