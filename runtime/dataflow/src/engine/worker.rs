//! The services of one thread, and the rounds in which they read, compute and commit.

use std::time::{Duration, Instant};

use pipesmith_core::{Result, error};
use pipesmith_host::stop::Stop;
use pipesmith_topics::{Appends, Consumer, Position, Reader, Record, Store, Transaction, now_millis};

use super::coordinator::Coordinator;
use super::service::{Place, RunningService};
use crate::context;
use crate::describe::{Handler, Origin, Service};
use crate::schedule::Schedule;
use crate::state::{Address, Layout, ServiceState};
use crate::window::{self, Grid};

/// A round that has more to read commits after this long, so that results keep flowing.
const ROUND_TIME: Duration = Duration::from_millis(200);
const RECORDS_PER_CLOCK_CHECK: u32 = 16;

pub(super) struct Worker {
    store: Store,
    services: Vec<RunningService>,
    /// The services' states, until [`install`](Self::install) gives them to the thread.
    states: Vec<ServiceState>,
    inputs: Vec<Input>,
    timers: Vec<Timer>,
    appends: Appends,
    /// Every record below this sequence number has been read.
    read_up_to: u64,
}

struct Input {
    service: usize,
    reader: Reader,
    /// More than one if the service names the topic as a source more than once.
    handlers: Vec<Handler>,
    /// `next` is as last committed.
    position: Position,
}

struct Timer {
    service: usize,
    schedule: Schedule,
    handler: Handler,
    /// `None` before the first round, and `i64::MAX` if it never comes.
    next_tick: Option<i64>,
}

impl Worker {
    /// `positions` says where every topic source starts.
    pub fn new(store: Store, dataflow: &str, group: Vec<Service>, positions: &[Position]) -> Result<Self> {
        let consumer = |service: &Service| Consumer::new(dataflow, service.name);
        let load = |index: usize| load_state(&store, &consumer(&group[index]), &group, index);
        let states = (0..group.len()).map(load).collect::<Result<_>>()?;

        let (mut services, mut inputs, mut timers) = (Vec::new(), Vec::<Input>::new(), Vec::new());
        let mut appends = Appends::default();
        for (index, service) in group.into_iter().enumerate() {
            let consumer = consumer(&service);
            services.push(RunningService::new(&service, consumer.clone(), index, &mut appends));
            for source in service.sources {
                let handler = source.handler;
                match source.origin {
                    Origin::Schedule(schedule) => {
                        timers.push(Timer { service: index, schedule, handler, next_tick: None });
                    }
                    Origin::Topic { name, .. } => {
                        let is_its =
                            |position: &Position| position.consumer == consumer && position.topic == name;
                        if let Some(input) = inputs.iter_mut().find(|input| is_its(&input.position)) {
                            input.handlers.push(handler);
                        } else if let Some(position) =
                            positions.iter().find(|position| is_its(position)).cloned()
                        {
                            let reader = Reader::new(&name, position.next);
                            inputs.push(Input { service: index, reader, handlers: vec![handler], position });
                        }
                    }
                }
            }
        }
        Ok(Self { store, services, states, inputs, timers, appends, read_up_to: 0 })
    }

    pub fn run(mut self, coordinator: &Coordinator) -> Result<()> {
        self.install();
        coordinator.drive(|turn| self.round(now_millis(), turn.closing, coordinator.stop()))
    }

    /// Must be called once, on the thread that runs the rounds.
    pub fn install(&mut self) {
        context::install(std::mem::take(&mut self.states));
    }

    /// Does what there is to do at the time `now`, or a commit's worth of it. Returns whether it
    /// read, flushed or wrote anything.
    pub fn round(&mut self, now: i64, closing: Option<&str>, stop: &Stop) -> Result<bool> {
        context::write(|context| context.now = now);
        let mut worked = false;
        for service in &mut self.services {
            service.sweep(now);
            // A shorter grace period than the last run's leaves windows overdue.
            worked |= service.flush_due_windows(&mut self.appends);
        }
        self.fire_timers(now);
        worked |= self.read(stop)?;

        for (index, service) in self.services.iter_mut().enumerate() {
            let is_busy = |input: &Input| input.service == index && input.is_busy();
            if self.inputs.iter().any(is_busy) {
                worked = true;
            } else {
                worked |= service.pass_idle_time(now, &mut self.appends);
                worked |= closing == Some(service.name) && service.flush_open_windows(&mut self.appends);
            }
        }
        // What a tick wrote is still to be read downstream.
        worked |= self.appends.size() > 0;
        self.commit()?;
        Ok(worked)
    }

    /// Ticks that were missed, while the process was busy or suspended, make one record in all.
    fn fire_timers(&mut self, now: i64) {
        for timer in &mut self.timers {
            if timer.next_tick.is_some_and(|tick| tick > now) {
                continue;
            }
            if let Some(tick) = timer.next_tick.replace(timer.schedule.next_after(now).unwrap_or(i64::MAX)) {
                let record = Record { value: &tick.to_be_bytes(), timestamp: tick, ..Record::default() };
                let place = Place::Schedule { name: &timer.schedule.name };
                self.services[timer.service].process(timer.handler, &record, place, &mut self.appends);
            }
        }
    }

    /// Takes waiting records in the order they were written. Returns whether there were any.
    fn read(&mut self, stop: &Stop) -> Result<bool> {
        // Past the horizon, one topic might show a record before another shows an earlier one.
        let horizon = self.store.horizon()?;
        if horizon == self.read_up_to {
            return Ok(false);
        }
        let mut waiting = Vec::new();
        for (index, input) in self.inputs.iter_mut().enumerate() {
            waiting.extend(input.next_before(horizon, &self.store)?.map(|sequence| (sequence, index)));
        }

        let started = Instant::now();
        let mut taken = 0u32;
        while let Some((at, &(_, index))) = waiting.iter().enumerate().min_by_key(|(_, next)| **next) {
            let input = &mut self.inputs[index];
            input.process_next(&mut self.services[input.service], &mut self.appends);
            match input.next_before(horizon, &self.store)? {
                Some(sequence) => waiting[at].0 = sequence,
                None => _ = waiting.swap_remove(at),
            }
            taken += 1;
            let is_overdue =
                || taken.is_multiple_of(RECORDS_PER_CLOCK_CHECK) && started.elapsed() > ROUND_TIME;
            if self.appends.is_due() || stop.requested() || is_overdue() {
                return Ok(true);
            }
        }
        self.read_up_to = horizon;
        Ok(taken > 0)
    }

    fn commit(&mut self) -> Result<()> {
        let mut positions = Vec::new();
        for input in self.inputs.iter_mut().filter(|input| input.reader.offset() != input.position.next) {
            input.position.next = input.reader.offset();
            positions.push(input.position.clone());
        }
        let take_changes =
            |service: &RunningService| service.state(|state| state.take_changes(&service.consumer));
        let changes: Vec<_> = self.services.iter().filter_map(take_changes).collect();
        if positions.is_empty() && changes.is_empty() && self.appends.size() == 0 {
            return Ok(());
        }
        self.store.commit(Transaction {
            appends: Some(&mut self.appends),
            positions: &positions,
            changes: &changes,
        })
    }
}

impl Input {
    /// The sequence number of the next record, if it is below `horizon`.
    #[inline]
    fn next_before(&mut self, horizon: u64, store: &Store) -> Result<Option<u64>> {
        self.reader.fill(store)?;
        Ok(self.reader.sequence().filter(|&sequence| sequence < horizon))
    }

    #[inline]
    fn process_next(&mut self, service: &mut RunningService, appends: &mut Appends) {
        if let Some(record) = self.reader.peek() {
            let place = Place::Topic { name: self.reader.topic(), offset: self.reader.offset() };
            for &handler in &self.handlers {
                self.position.failed += u64::from(!service.process(handler, &record, place, appends));
            }
            self.reader.advance();
        }
    }

    /// Whether it has a record waiting.
    fn is_busy(&self) -> bool {
        self.reader.sequence().is_some()
    }
}

/// The stored state of `group[index]`, in the layout that the service declares.
fn load_state(store: &Store, consumer: &Consumer, group: &[Service], index: usize) -> Result<ServiceState> {
    let Service { name, states, borrowed, window, .. } = &group[index];
    let mut state = ServiceState::load(store, consumer)?;
    let schemas = states.iter().map(|state| state.schema.clone()).collect();
    state.adopt(Layout { states: schemas, grid: window.as_ref().map(Grid::of) }).map_err(|difference| {
        error!(
            "the service {name} no longer fits its stored state: {difference}. \
             Declare it as it was, or discard the state with `state delete {name}`"
        )
    })?;
    state.grace = window.map_or(0, |window| window::bounded(window.grace));

    let own = states.iter().map(|state| (*name, state.schema.name.as_str()));
    for (owner, name) in borrowed.iter().map(|borrowed| (borrowed.service, borrowed.state)).chain(own) {
        let address = group.iter().position(|service| service.name == owner).and_then(|service| {
            let table = group[service].states.iter().position(|state| state.schema.name == name)?;
            Some(Address { service, table })
        });
        let address = address.ok_or_else(|| error!("the service {owner} has no state {name}"))?;
        state.visible.push((name.to_owned(), address));
    }
    Ok(state)
}
