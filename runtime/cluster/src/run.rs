//! A copy's run: it takes its share of the tasks, and starts each again after an outage.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_core::{Result, error};
use pipesmith_dataflow::Dataflow;
use pipesmith_dataflow::engine::{Coordinator, Worker, plan};
use pipesmith_host::flags::RunFlags;
use pipesmith_host::log_info;
use pipesmith_host::stop::Stop;
use pipesmith_kafka::rdkafka::consumer::{BaseConsumer, Consumer};

use crate::Attempt;
use crate::client::{Kafka, Watch};
use crate::link::{KafkaLink, Setting};
use crate::plan::{Plan, Task};

const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub fn run(dataflow: Dataflow, address: &str, flags: &RunFlags, stop: &Stop) -> Result<()> {
    let kafka = &Kafka::connect(address)?;
    let Some(plan) = &kafka.until(stop, || Plan::new(kafka, &dataflow, flags.from_beginning))? else {
        return Ok(());
    };
    let setting = Setting { kafka, plan, drain: flags.drain };
    if !flags.drain {
        let Some(membership) = kafka.until(stop, || join(kafka, plan))? else { return Ok(()) };
        log_info!("ready");
        return thread::scope(|scope| share(setting, &membership, stop, scope));
    }
    // Only a copy that runs every task can tell that all of them have caught up.
    let to_close =
        if flags.close_windows { plan::windowed_upstream_first(&dataflow.services) } else { Vec::new() };
    let coordinator = &Coordinator::new(plan.tasks.len(), true, to_close, stop.child());
    log_info!("ready");
    let tasks = plan.tasks.iter().map(|task| move || run_task(setting, task, coordinator));
    coordinator.run_all(tasks, Duration::from_secs(60), || Ok(()))
}

/// Joins a group on an empty topic that has a partition for each task.
fn join(kafka: &Kafka, plan: &Plan) -> Attempt<BaseConsumer<Watch>> {
    let (name, tasks) = (plan.name(&["tasks"]), plan.tasks.len().max(1) as i32);
    if kafka.ensure(&name, tasks, &[])? < tasks {
        kafka.grow(&name, tasks)?;
    }
    let membership: BaseConsumer<Watch> = kafka.client(|config| {
        config.set("group.id", &name).set("enable.auto.commit", false);
        config.set("partition.assignment.strategy", "cooperative-sticky");
        // The shortest session that a broker allows by default.
        config.set("session.timeout.ms", 6000).set("heartbeat.interval.ms", 1000);
    })?;
    membership.subscribe(&[&name]).map_err(|cause| kafka.fault("join the other copies", &cause))?;
    Ok(membership)
}

struct Running<'scope> {
    coordinator: Arc<Coordinator>,
    thread: ScopedJoinHandle<'scope, Result<()>>,
}

/// Runs whichever tasks the group gives this copy, until a stop or a fault that no retry can mend.
fn share<'scope>(
    setting: Setting<'scope>,
    membership: &BaseConsumer<Watch>,
    stop: &Stop,
    scope: &'scope Scope<'scope, '_>,
) -> Result<()> {
    let tasks = &setting.plan.tasks;
    let (mut running, mut outcome) = (BTreeMap::<usize, Running>::new(), Ok(()));
    while outcome.is_ok() && !stop.requested() {
        if let Some(Err(cause)) = membership.poll(POLL_INTERVAL)
            && let Fault::Fatal(refusal) = setting.kafka.fault("join the other copies", &cause)
        {
            outcome = Err(refusal);
        }
        let Ok(assignment) = membership.assignment() else { continue };
        let given: Vec<_> =
            assignment.elements().iter().map(|element| element.partition() as usize).collect();
        let gone = running.extract_if(.., |index, task| !given.contains(index) || task.thread.is_finished());
        let gone: Vec<_> =
            gone.inspect(|(index, _)| log_info!("giving up the task {}", tasks[*index].id)).collect();
        outcome = outcome.and(finish(gone.into_iter().map(|(_, task)| task).collect()));
        for (index, task) in tasks.iter().enumerate().filter(|(index, _)| given.contains(index)) {
            if outcome.is_ok() && !running.contains_key(&index) {
                log_info!("taking the task {}", task.id);
                outcome = start(setting, task, scope).map(|started| _ = running.insert(index, started));
            }
        }
    }
    outcome.and(finish(running.into_values().collect()))
}

fn start<'scope>(
    setting: Setting<'scope>,
    task: &'scope Task,
    scope: &'scope Scope<'scope, '_>,
) -> Result<Running<'scope>> {
    let coordinator = Arc::new(Coordinator::new(1, false, Vec::new(), Stop::default()));
    let own = Arc::clone(&coordinator);
    let thread =
        pipesmith_host::thread_builder("task").spawn_scoped(scope, move || run_task(setting, task, &own))?;
    Ok(Running { coordinator, thread })
}

/// Lets each task commit what it has read.
fn finish(tasks: Vec<Running>) -> Result<()> {
    tasks.iter().for_each(|task| task.coordinator.stop().request());
    let outcomes = tasks
        .into_iter()
        .map(|task| task.thread.join().unwrap_or_else(|_| Err(error!("the engine panicked"))));
    outcomes.fold(Ok(()), Result::and)
}

/// After any failure of the cluster, the state in memory may be ahead of what is committed. So the
/// task starts afresh, as it would on another copy.
fn run_task(setting: Setting, task: &Task, coordinator: &Coordinator) -> Result<()> {
    let (stop, may_retry) = (coordinator.stop(), Cell::new(false));
    let attempt = || {
        may_retry.set(false);
        let link = KafkaLink::open(setting, task, stop, &may_retry)?;
        let ran = Worker::new(link, &setting.plan.dataflow, task.services.clone())
            .and_then(|worker| worker.run(coordinator));
        ran.map_err(|cause| if may_retry.get() { Fault::Down(cause) } else { Fault::Fatal(cause) })
    };
    setting
        .kafka
        .until(stop, attempt)
        .map(drop)
        .map_err(|cause| cause.context(format_args!("the task {}", task.id)))
}
