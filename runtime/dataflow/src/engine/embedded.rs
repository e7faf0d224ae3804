//! Running a dataflow on embedded topics.

use std::path::Path;
use std::time::Duration;

use pipesmith_core::Result;
use pipesmith_host::flags::RunFlags;
use pipesmith_host::log_warn;
use pipesmith_host::stop::Stop;
use pipesmith_topics::{
    Appends, Changes, Consumer, Position, Reader, RunLock, Start, Store, Transaction, now_millis,
};

use super::link::{self, Apply, Arrival, Link, Taken};
use super::{Coordinator, Worker, plan};
use crate::describe::{Dataflow, Service};

/// Commits enforce retention, but records age without them too.
const TRIM_INTERVAL: Duration = Duration::from_secs(5);

/// Keeps other runs of this dataflow, and `state delete`, away from what it stores in `directory`.
pub fn lock_dataflow(directory: &Path, name: &str) -> Result<RunLock> {
    RunLock::acquire(directory, "dataflow", name)
}

/// Runs until `stop` is requested, a fault ends it, or `--drain` finds nothing left.
pub(crate) fn run(dataflow: Dataflow, flags: &RunFlags, stop: &Stop) -> Result<()> {
    let directory = flags.data_dir();
    let store = Store::open(&directory)?;
    let _lock = lock_dataflow(&directory, &dataflow.name)?;

    let to_close = plan::closing_order(&dataflow.services, flags);
    let workers = prepare(dataflow, &store, &directory, flags)?;
    let coordinator = Coordinator::new(workers.len(), flags.drain, to_close, stop.child());
    pipesmith_host::announce_ready();

    let workers = workers.into_iter().map(|worker| || worker.run(&coordinator));
    coordinator.run_all(workers, TRIM_INTERVAL, || store.trim(now_millis()))
}

/// Loads every service's state and fixes where every source starts, before any service writes.
pub(super) fn prepare(
    dataflow: Dataflow,
    store: &Store,
    directory: &Path,
    flags: &RunFlags,
) -> Result<Vec<Worker<StoreLink>>> {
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
    let workers = groups.map(|group| {
        let link = StoreLink::new(Store::open(directory)?, &name, &group, &positions);
        Worker::new(link, &name, group)
    });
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

pub(super) struct StoreLink {
    store: Store,
    /// For each input. A position's `next` is as last committed.
    readers: Vec<(Reader, Position)>,
    /// Every record below this sequence number has been read.
    read_up_to: u64,
}

impl StoreLink {
    /// `positions` says where every topic source starts.
    fn new(store: Store, dataflow: &str, group: &[Service], positions: &[Position]) -> Self {
        let readers = link::inputs(group).into_iter().filter_map(|input| {
            let consumer = Consumer::new(dataflow, group[input.service].name);
            let position = positions.iter().find(|at| at.consumer == consumer && at.topic == input.topic)?;
            Some((Reader::new(&input.topic, position.next), position.clone()))
        });
        Self { store, readers: readers.collect(), read_up_to: 0 }
    }

    /// The sequence number of an input's next record, if it is below `horizon`.
    #[inline]
    fn next_before(&mut self, input: usize, horizon: u64) -> Result<Option<u64>> {
        let (reader, _) = &mut self.readers[input];
        reader.fill(&self.store)?;
        Ok(reader.sequence().filter(|&sequence| sequence < horizon))
    }
}

impl Link for StoreLink {
    fn replay(&mut self, consumer: &Consumer, apply: Apply) -> Result<()> {
        self.store.replay(consumer, apply)
    }

    /// In the order they were written.
    #[inline]
    fn read(&mut self, mut take: impl FnMut(Arrival) -> Taken) -> Result<bool> {
        // Past the horizon, one topic might show a record before another shows an earlier one.
        let horizon = self.store.horizon()?;
        if horizon == self.read_up_to {
            return Ok(false);
        }
        let mut waiting = Vec::new();
        for input in 0..self.readers.len() {
            waiting.extend(self.next_before(input, horizon)?.map(|sequence| (sequence, input)));
        }
        let any = !waiting.is_empty();
        while let Some((at, &(_, input))) = waiting.iter().enumerate().min_by_key(|(_, next)| **next) {
            let (reader, position) = &mut self.readers[input];
            let Some(record) = reader.peek() else { break };
            let taken = take(Arrival { input, partition: None, offset: reader.offset(), record });
            position.failed += taken.failures;
            reader.advance();
            match self.next_before(input, horizon)? {
                Some(sequence) => waiting[at].0 = sequence,
                None => _ = waiting.swap_remove(at),
            }
            if taken.pause {
                return Ok(true);
            }
        }
        self.read_up_to = horizon;
        Ok(any)
    }

    fn is_busy(&self, input: usize) -> bool {
        self.readers[input].0.sequence().is_some()
    }

    fn lag(&self, input: usize) -> Option<u64> {
        let (reader, _) = &self.readers[input];
        Some(self.store.offsets(reader.topic()).ok()??.end.saturating_sub(reader.offset()))
    }

    fn commit(&mut self, appends: &mut Appends, changes: &[Changes]) -> Result<()> {
        let mut positions = Vec::new();
        for (reader, position) in self.readers.iter_mut().filter(|(reader, at)| reader.offset() != at.next) {
            position.next = reader.offset();
            positions.push(position.clone());
        }
        if positions.is_empty() && changes.is_empty() && appends.size() == 0 {
            return Ok(());
        }
        self.store.commit(Transaction { appends: Some(appends), positions: &positions, changes })
    }
}
