//! The services of one thread, and the rounds in which they read, compute and commit.

use std::time::{Duration, Instant};

use pipesmith_core::{Result, error};
use pipesmith_host::stop::Stop;
use pipesmith_metrics::Detail;
use pipesmith_topics::{Appends, Consumer, Record, now_millis};

use super::coordinator::Coordinator;
use super::link::{self, Arrival, Input, Link, Taken};
use super::meters::{self, SourceMeter};
use super::service::{Place, RunningService};
use crate::context;
use crate::describe::{Handler, Origin, Service};
use crate::route::RecordOrigin;
use crate::schedule::Schedule;
use crate::state::{Address, Layout, ServiceState};
use crate::window::{self, Grid};

/// A round that has more to read commits after this long, so that results keep flowing.
const ROUND_TIME: Duration = Duration::from_millis(200);
/// How often lag and the size of state are looked up, if anyone wants them.
const SURVEY_INTERVAL_MILLIS: i64 = 500;
const RECORDS_PER_CLOCK_CHECK: u32 = 16;

pub struct Worker<L> {
    link: L,
    services: Vec<RunningService>,
    /// The services' states, until [`install`](Self::install) gives them to the thread.
    states: Vec<ServiceState>,
    inputs: Vec<Input>,
    /// For each input.
    sources: Vec<SourceMeter>,
    last_survey: i64,
    timers: Vec<Timer>,
    appends: Appends,
}

struct Timer {
    service: usize,
    schedule: Schedule,
    handler: Handler,
    /// `None` before the first round, and `i64::MAX` if it never comes.
    next_tick: Option<i64>,
}

impl<L: Link> Worker<L> {
    /// Loads the group's state.
    pub fn new(mut link: L, dataflow: &str, group: Vec<Service>) -> Result<Self> {
        let consumer = |service: &Service| Consumer::new(dataflow, service.name);
        let load = |index: usize| load_state(&mut link, &consumer(&group[index]), &group, index);
        let states = (0..group.len()).map(load).collect::<Result<_>>()?;

        let (inputs, mut services, mut timers) = (link::inputs(&group), Vec::new(), Vec::new());
        let sources =
            inputs.iter().map(|input| SourceMeter::new(group[input.service].name, &input.topic)).collect();
        let mut appends = Appends::default();
        for (index, service) in group.into_iter().enumerate() {
            services.push(RunningService::new(&service, consumer(&service), index, &mut appends));
            for source in service.sources {
                if let Origin::Schedule(schedule) = source.origin {
                    timers.push(Timer { service: index, schedule, handler: source.handler, next_tick: None });
                }
            }
        }
        appends.limit_records(|topic| link.max_record_bytes(topic));
        Ok(Self { link, services, states, inputs, sources, last_survey: 0, timers, appends })
    }

    pub fn run(mut self, coordinator: &Coordinator) -> Result<()> {
        self.install();
        coordinator.drive(|turn| self.round(now_millis(), turn.closing, coordinator.stop()))
    }

    /// Must be called once, on the thread that runs the rounds.
    pub(super) fn install(&mut self) {
        context::install(std::mem::take(&mut self.states));
    }

    /// Does what there is to do at the time `now`, or a commit's worth of it. Returns whether it
    /// read, flushed or wrote anything.
    pub(super) fn round(&mut self, now: i64, closing: Option<&str>, stop: &Stop) -> Result<bool> {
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
            let is_busy = |(at, input): (usize, &Input)| input.service == index && self.link.is_busy(at);
            if self.inputs.iter().enumerate().any(is_busy) {
                worked = true;
            } else {
                worked |= service.pass_idle_time(now, &mut self.appends);
                worked |= closing == Some(service.name) && service.flush_open_windows(&mut self.appends);
            }
        }
        // What a tick wrote is still to be read downstream.
        worked |= self.appends.size() > 0;
        self.commit()?;
        self.report(now);
        Ok(worked)
    }

    fn report(&mut self, now: i64) {
        self.sources.iter_mut().for_each(SourceMeter::flush);
        self.services.iter_mut().for_each(|service| service.meters.flush());
        meters::flush_steps();
        if Detail::Lag.is_wanted() && (now - self.last_survey).abs() >= SURVEY_INTERVAL_MILLIS {
            self.last_survey = now;
            self.services.iter_mut().for_each(RunningService::survey);
            for (input, source) in self.sources.iter_mut().enumerate() {
                self.link.lag(input).inspect(|&lag| source.lag.set(lag));
            }
        }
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

    /// Returns whether there were any records.
    fn read(&mut self, stop: &Stop) -> Result<bool> {
        let (started, mut count) = (Instant::now(), 0u32);
        self.link.read(|Arrival { input, partition, offset, record }| {
            let Input { service, topic, handlers, .. } = &self.inputs[input];
            let service = &mut self.services[*service];
            let place = Place::Topic(RecordOrigin { topic, partition, offset });
            let mut failures = 0;
            for &handler in handlers {
                failures += u64::from(!service.process(handler, &record, place, &mut self.appends));
            }
            self.sources[input].read += 1;
            count += 1;
            let is_overdue =
                || count.is_multiple_of(RECORDS_PER_CLOCK_CHECK) && started.elapsed() > ROUND_TIME;
            Taken { failures, pause: self.appends.is_due() || stop.requested() || is_overdue() }
        })
    }

    fn commit(&mut self) -> Result<()> {
        let take_changes =
            |service: &RunningService| service.state(|state| state.take_changes(&service.consumer));
        let changes: Vec<_> = self.services.iter().filter_map(take_changes).collect();
        self.link.commit(&mut self.appends, &changes)
    }
}

/// The stored state of `group[index]`, in the layout that the service declares.
fn load_state(
    link: &mut impl Link,
    consumer: &Consumer,
    group: &[Service],
    index: usize,
) -> Result<ServiceState> {
    let Service { name, states, borrowed, window, .. } = &group[index];
    let mut state = ServiceState::replayed(|apply| link.replay(consumer, apply))?;
    let schemas = states.iter().map(|state| state.schema.clone()).collect();
    state.adopt(Layout { states: schemas, grid: window.as_ref().map(Grid::of) }).map_err(|difference| {
        error!(
            "the service {name} no longer fits its stored state: {difference}. \
             Declare it as it was, or discard the state with `{}`",
            link.discarding_command(consumer)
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
