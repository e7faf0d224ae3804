//! A dataflow's run, which starts each group of services again after an outage.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use pipesmith_core::Result;
use pipesmith_dataflow::engine::{Coordinator, Worker, lock_dataflow, plan};
use pipesmith_dataflow::{Dataflow, Service};
use pipesmith_host::flags::RunFlags;
use pipesmith_host::stop::Stop;
use pipesmith_topics::{Consumer, Position, Start, Store};

use crate::Attempt;
use crate::client::{Address, Client};
use crate::link::{self, FluvioLink};

pub fn run(dataflow: Dataflow, address: &str, flags: &RunFlags, stop: &Stop) -> Result<()> {
    let address = &Address::parse(address)?;
    // State that was counted from embedded topics means nothing here, so it has a store of its own.
    let directory = &flags.data_dir().join("fluvio");
    let store = Store::open(directory)?;
    let _lock = lock_dataflow(directory, &dataflow.name)?;
    let fix_starts = || starting_positions(&address.connect()?, &store, &dataflow, flags.from_beginning);
    let Some(positions) = address.reconnect().until(stop, fix_starts)? else { return Ok(()) };
    store.subscribe(&dataflow.name, &positions)?;

    let Dataflow { name, services, .. } = dataflow;
    let to_close = plan::closing_order(&services, flags);
    let groups = plan::groups(services, flags.threads);
    let coordinator = &Coordinator::new(groups.len(), flags.drain, to_close, stop.child());
    pipesmith_host::announce_ready();
    let workers = groups.iter().map(|group| || run_group(address, directory, &name, group, coordinator));
    coordinator.run_all(workers, Duration::from_secs(60), || Ok(()))
}

/// Creates the missing topics, and fixes where every source starts, before any service writes.
fn starting_positions(
    client: &Client,
    store: &Store,
    dataflow: &Dataflow,
    from_beginning: bool,
) -> Attempt<Vec<Position>> {
    let written = dataflow.services.iter().flat_map(Service::written_topics);
    for topic in dataflow.topics.iter().map(String::as_str).chain(written) {
        client.ensure(topic, 1)?;
    }
    let mut positions = Vec::new();
    for service in &dataflow.services {
        for (topic, start) in service.source_topics() {
            let start = if from_beginning { Start::Beginning(0) } else { start };
            for partition in client.ensure(topic, 1)?.partitions {
                positions.push(link::position(
                    store,
                    Consumer::new(&dataflow.name, service.name),
                    &partition,
                    start,
                )?);
            }
        }
    }
    Ok(positions)
}

/// After a failed write the state in memory is ahead of what is saved, so it is loaded afresh.
fn run_group(
    address: &Address,
    directory: &Path,
    dataflow: &str,
    group: &[Service],
    coordinator: &Coordinator,
) -> Result<()> {
    let (store, mut reconnect) = (Store::open(directory)?, address.reconnect());
    let may_retry = Cell::new(false);
    let open = || FluvioLink::open(&address.connect()?, &store, dataflow, group, &may_retry);
    while let Some(link) = reconnect.until(coordinator.stop(), open)? {
        match Worker::new(link, dataflow, group.to_vec()).and_then(|worker| worker.run(coordinator)) {
            Err(cause) if may_retry.take() => reconnect.pause(&cause, coordinator.stop()),
            outcome => return outcome,
        }
    }
    Ok(())
}
