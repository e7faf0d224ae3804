//! Running a dataflow.
//!
//! Services that share state form a group, and each group runs on a thread of its own. A thread
//! works in rounds: it reads and computes with no lock held, then commits the round's outputs,
//! positions and state changes as one transaction. Groups meet only in the store.

mod coordinator;
mod plan;
mod service;
#[cfg(test)]
mod tests;
mod worker;

use std::path::Path;
use std::thread;
use std::time::Duration;

use coordinator::Coordinator;
use pipesmith_core::{Result, error};
use pipesmith_host::flags::RunFlags;
use pipesmith_host::stop::Stop;
use pipesmith_host::{log_info, log_warn};
use pipesmith_topics::{Consumer, RunLock, Start, Store, now_millis};
use worker::Worker;

use crate::describe::{Dataflow, Service};

/// What a dataflow's lock is called.
pub(crate) const LOCK_KIND: &str = "dataflow";
/// Commits enforce retention, but records age without them too.
const TRIM_INTERVAL: Duration = Duration::from_secs(5);

/// Runs until `stop` is requested, a fault ends it, or `--drain` finds nothing left.
pub(crate) fn run(dataflow: Dataflow, flags: &RunFlags, stop: &Stop) -> Result<()> {
    let directory = flags.data_dir();
    let store = Store::open(&directory)?;
    let _lock = RunLock::acquire(&directory, LOCK_KIND, &dataflow.name)?;

    let to_close =
        if flags.close_windows { plan::windowed_upstream_first(&dataflow.services) } else { Vec::new() };
    let workers = prepare(dataflow, &store, &directory, flags)?;
    let coordinator = Coordinator::new(workers.len(), flags.drain, to_close, stop.child());
    log_info!("ready");

    thread::scope(|scope| {
        let _stop_on_return = coordinator.stop_on_drop();
        let mut threads = Vec::new();
        for worker in workers {
            threads.push(
                pipesmith_host::thread_builder("service").spawn_scoped(scope, || worker.run(&coordinator))?,
            );
        }
        while !threads.is_empty() && coordinator.stop().sleep(TRIM_INTERVAL) {
            store.trim(now_millis())?;
        }
        let outcomes = threads.into_iter().map(|thread| thread.join());
        outcomes
            .map(|outcome| outcome.unwrap_or_else(|_| Err(error!("the engine panicked"))))
            .fold(Ok(()), Result::and)
    })
}

/// Loads every service's state and fixes where every source starts, before any service writes.
fn prepare(dataflow: Dataflow, store: &Store, directory: &Path, flags: &RunFlags) -> Result<Vec<Worker>> {
    let Dataflow { name, topics, services } = dataflow;
    let read = services.iter().flat_map(|service| service.source_topics().map(|(topic, _)| topic));
    let written = services.iter().flat_map(Service::written_topics);
    store.create_topics(topics.iter().map(String::as_str).chain(read).chain(written))?;
    warn_of_orphans(store, &name, &services)?;

    let mut positions = Vec::new();
    for service in &services {
        for (topic, start) in service.source_topics() {
            let start = if flags.from_beginning { Start::Beginning(0) } else { start };
            positions.push(store.starting_position(Consumer::new(&name, service.name), topic, start)?);
        }
    }
    let groups = plan::groups(services, flags.threads).into_iter();
    let workers = groups.map(|group| Worker::new(Store::open(directory)?, &name, group, &positions));
    let workers = workers.collect::<Result<_>>()?;
    store.subscribe(&name, &positions)?;
    Ok(workers)
}

fn warn_of_orphans(store: &Store, dataflow: &str, services: &[Service]) -> Result<()> {
    for Consumer { group, name } in store.stateful_consumers()? {
        if group == dataflow && !services.iter().any(|service| service.name == name) {
            log_warn!(
                "the service {name} is no longer declared; its state is kept until `state delete {name}`"
            );
        }
    }
    Ok(())
}
