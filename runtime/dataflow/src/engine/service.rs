//! One service at work: a record as the unit of failure, and the passing of time.

use std::fmt::Display;

use pipesmith_core::{Error, Result};
use pipesmith_host::log_error;
use pipesmith_topics::{Appends, Consumer, Headers, Record, TopicId};

use super::meters::ServiceMeters;
use crate::context;
use crate::describe::{Handler, Service, Window, millis};
use crate::outputs::Outputs;
use crate::route::{RecordOrigin, Resume, Route, Routed, Spread};
use crate::state::ServiceState;
use crate::window::Grid;

const SWEEP_INTERVAL_MILLIS: i64 = 1000;

pub(super) struct RunningService {
    pub name: &'static str,
    pub consumer: Consumer,
    pub meters: ServiceMeters,
    /// Where its state is in the thread's context.
    index: usize,
    sinks: Vec<TopicId>,
    dead_letter: Option<TopicId>,
    window: Option<Window>,
    /// Set in the first half of a service that spreads by key.
    routes_to: Option<TopicId>,
    /// Set in the second half.
    resume: Option<Resume>,
    /// The tables that have a `ttl`, with it in milliseconds.
    lifetimes: Vec<(usize, i64)>,
    next_sweep: i64,
    quiet: Option<Quiet>,
}

/// The time since the last record.
#[derive(Clone, Copy)]
struct Quiet {
    since: i64,
    /// How much of it the watermark has already moved by.
    counted: i64,
}

/// Where a record came from.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Topic(RecordOrigin<'a>),
    Schedule { name: &'a str },
    Window { start: i64, end: i64 },
}

impl RunningService {
    pub fn new(service: &Service, consumer: Consumer, index: usize, appends: &mut Appends) -> Self {
        let lifetimes =
            service.states.iter().enumerate().filter_map(|(at, state)| Some((at, millis(state.ttl?))));
        Self {
            name: service.name,
            consumer,
            meters: ServiceMeters::new(service, appends),
            index,
            sinks: service.sinks.iter().map(|topic| appends.topic(topic)).collect(),
            dead_letter: service.dead_letter.as_deref().map(|topic| appends.topic(topic)),
            window: service.window,
            routes_to: if let Spread::Routing(topic) = &service.spread {
                Some(appends.topic(topic))
            } else {
                None
            },
            resume: if let Spread::Routed(resume) = service.spread { Some(resume) } else { None },
            lifetimes: lifetimes.collect(),
            next_sweep: i64::MIN,
            quiet: None,
        }
    }

    pub fn state<T>(&self, change: impl FnOnce(&mut ServiceState) -> T) -> T {
        context::write(|context| change(&mut context.services[self.index]))
    }

    /// Brings the gauges of its state up to date.
    pub fn survey(&mut self) {
        context::read(|context| self.meters.survey(&context.services[self.index]));
    }

    /// Takes a record through the service and flushes the windows that it closes. Returns false if it failed.
    #[inline]
    pub fn process(
        &mut self,
        handler: Handler,
        record: &Record,
        place: Place,
        appends: &mut Appends,
    ) -> bool {
        self.quiet = None;
        self.meters.received += 1;
        if let Some(resume) = self.resume
            && let Some(routed) = Routed::read(record)
        {
            let outcome = self
                .attempt(routed.original.timestamp, None, appends, |outputs| routed.resume(resume, outputs));
            return self.conclude(outcome, &routed.original, Place::Topic(routed.origin), appends);
        }
        let route = self.routes_to.and_then(|topic| self.route(topic, record, place));
        let outcome =
            self.attempt(record.timestamp, route.as_ref(), appends, |outputs| handler(record, outputs));
        self.conclude(outcome, record, place, appends)
    }

    fn route<'a>(&self, topic: TopicId, record: &Record<'a>, place: Place<'a>) -> Option<Route<'a>> {
        let Place::Topic(origin) = place else { return None };
        let bare = Record { timestamp: record.timestamp, ..Record::default() };
        Some(Route { topic, origin, original: if self.dead_letter.is_some() { *record } else { bare } })
    }

    #[inline]
    fn conclude(
        &mut self,
        outcome: Result<bool>,
        record: &Record,
        place: Place,
        appends: &mut Appends,
    ) -> bool {
        match outcome {
            Ok(moved_watermark) => {
                if moved_watermark {
                    self.flush_due_windows(appends);
                }
                true
            }
            Err(cause) => {
                self.reject(record, place, &cause, appends);
                false
            }
        }
    }

    /// Runs `work`, and keeps either all of its outputs and writes or none. Says whether the watermark moved.
    #[inline]
    fn attempt(
        &mut self,
        timestamp: i64,
        route: Option<&Route>,
        appends: &mut Appends,
        work: impl FnOnce(&mut Outputs) -> Result<()>,
    ) -> Result<bool> {
        context::write(|context| context.running = self.index);
        let mut outputs = Outputs { appends, sinks: &self.sinks, timestamp, route };
        if let Err(cause) = pipesmith_guard::catch_panic(self.name, || work(&mut outputs)) {
            appends.discard();
            context::write(context::Context::discard);
            return Err(cause);
        }
        self.meters.keeping(appends);
        appends.keep();
        Ok(context::write(context::Context::keep))
    }

    #[cold]
    fn reject(&mut self, record: &Record, place: Place, cause: &Error, appends: &mut Appends) {
        log_error!("service {} failed on {place}: {cause}", self.name);
        self.meters.failed(cause);
        let Some(topic) = self.dead_letter else { return };

        let mut headers = record.headers.0.to_vec();
        let mut note = |name: &str, value: &dyn Display| {
            Headers::append(&mut headers, name.as_bytes(), value.to_string().as_bytes());
        };
        note("error", cause);
        note("service", &self.name);
        if let Place::Topic(RecordOrigin { topic, partition, offset }) = place {
            note("source_topic", &topic);
            if let Some(partition) = partition {
                note("source_partition", &partition);
            }
            note("source_offset", &offset);
        }
        match appends.push(topic, &Record { headers: Headers(&headers), ..*record }) {
            Ok(()) => {
                self.meters.keeping_dead_letter(appends);
                appends.keep();
            }
            Err(cause) => {
                appends.discard();
                log_error!("service {} wrote no dead letter for {place}: {cause}", self.name);
            }
        }
    }

    /// Returns whether there were any.
    pub fn flush_due_windows(&mut self, appends: &mut Appends) -> bool {
        self.flush_while(appends, ServiceState::due_window)
    }

    /// Returns whether there were any.
    pub fn flush_open_windows(&mut self, appends: &mut Appends) -> bool {
        self.flush_while(appends, |state| state.open_windows().next())
    }

    fn flush_while(&mut self, appends: &mut Appends, next: impl Fn(&ServiceState) -> Option<i64>) -> bool {
        let mut flushed = false;
        while let Some(window) = self.window
            && let Some(start) = self.state(|state| next(state))
        {
            self.flush(&window, start, appends);
            flushed = true;
        }
        flushed
    }

    fn flush(&mut self, window: &Window, start: i64, appends: &mut Appends) {
        if let Some(flush) = window.flush {
            let end = Grid::of(window).end(start);
            context::set_window(Some(start));
            if let Err(cause) = self.attempt(end, None, appends, flush) {
                let value = &self.state(|state| state.window_json(start, end));
                let record = Record { value, timestamp: end, ..Record::default() };
                self.reject(&record, Place::Window { start, end }, &cause, appends);
            }
            context::set_window(None);
        }
        self.state(|state| state.close_window(start));
    }

    /// Once the service has had no input for `idleness`, moves its watermark on by the time that
    /// has passed, whenever that closes a window. Returns whether it did.
    pub fn pass_idle_time(&mut self, now: i64, appends: &mut Appends) -> bool {
        let Some(idleness) = self.window.and_then(|window| window.idleness) else { return false };
        let Quiet { since, counted } = *self.quiet.get_or_insert(Quiet { since: now, counted: 0 });
        let elapsed = now.saturating_sub(since);
        if elapsed < millis(idleness) {
            return false;
        }
        let moved = self.state(|state| state.skip_to_due_window(elapsed - counted));
        if moved {
            self.quiet = Some(Quiet { since, counted: elapsed });
        }
        moved && self.flush_due_windows(appends)
    }

    /// Removes the rows that have outlived their `ttl`.
    pub fn sweep(&mut self, now: i64) {
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP_INTERVAL_MILLIS;
            for &(table, ttl) in &self.lifetimes {
                self.state(|state| state.expire(table, now.saturating_sub(ttl)));
            }
        }
    }
}

impl Display for Place<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Topic(RecordOrigin { topic, partition: None, offset }) => {
                write!(f, "topic {topic} offset {offset}")
            }
            Self::Topic(RecordOrigin { topic, partition: Some(partition), offset }) => {
                write!(f, "topic {topic} partition {partition} offset {offset}")
            }
            Self::Schedule { name } => write!(f, "a tick of schedule {name}"),
            Self::Window { start, end } => write!(f, "the window from {start} to {end}"),
        }
    }
}
