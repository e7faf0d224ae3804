//! A dataflow as the compiler describes it to the engine.

use std::time::Duration;

use pipesmith_core::Result;
use pipesmith_topics::{Record, Start};

use crate::outputs::Outputs;
use crate::route::Spread;
use crate::schedule::Schedule;
use crate::state::{Column, Row, Schema, Shape};

/// Takes one record of a source through every step of its service.
pub type Handler = fn(&Record, &mut Outputs) -> Result<()>;

pub struct Dataflow {
    /// `namespace/name`: what its positions and state are stored under.
    pub name: String,
    pub topics: Vec<String>,
    pub services: Vec<Service>,
}

#[derive(Clone, Default)]
pub struct Service {
    pub name: &'static str,
    pub sources: Vec<Source>,
    /// Topics, which [`Outputs::send`] refers to by index.
    pub sinks: Vec<String>,
    pub dead_letter: Option<String>,
    pub states: Vec<State>,
    pub borrowed: Vec<Borrowed>,
    pub window: Option<Window>,
    pub spread: Spread,
    pub tuning: Tuning,
}

/// The file's `consumer` and `producer` settings, for a cluster's clients.
#[derive(Clone, Copy, Default)]
pub struct Tuning {
    pub max_bytes: Option<u64>,
    pub batch_size: Option<u64>,
    pub linger_ms: Option<u64>,
    pub timeout_ms: Option<u64>,
    pub compression: Option<&'static str>,
}

#[derive(Clone)]
pub struct Source {
    pub(crate) origin: Origin,
    pub(crate) handler: Handler,
}

#[derive(Clone)]
pub(crate) enum Origin {
    Topic { name: String, start: Start },
    Schedule(Schedule),
}

#[derive(Clone)]
pub struct State {
    pub(crate) schema: Schema,
    pub(crate) ttl: Option<Duration>,
}

/// Another service's state, read through `from:`.
#[derive(Clone)]
pub struct Borrowed {
    pub service: &'static str,
    pub state: &'static str,
}

#[derive(Clone, Copy)]
pub struct Window {
    pub duration: Duration,
    /// Equal to `duration` for a tumbling window.
    pub slide: Duration,
    pub offset: Duration,
    pub grace: Duration,
    pub idleness: Option<Duration>,
    pub flush: Option<fn(&mut Outputs) -> Result<()>>,
}

impl Service {
    pub fn source_topics(&self) -> impl Iterator<Item = (&str, Start)> {
        self.sources.iter().filter_map(|source| match &source.origin {
            Origin::Topic { name, start } => Some((name.as_str(), *start)),
            Origin::Schedule(_) => None,
        })
    }

    pub fn written_topics(&self) -> impl Iterator<Item = &str> {
        self.sinks.iter().chain(&self.dead_letter).map(String::as_str)
    }

    /// Whether what `other` does reaches it, through a topic or through state.
    pub fn is_fed_by(&self, other: &Self) -> bool {
        let writes = |(source, _)| other.written_topics().any(|written| written == source);
        self.borrows_from(other) || self.source_topics().any(writes)
    }

    pub(crate) fn borrows_from(&self, other: &Self) -> bool {
        self.borrowed.iter().any(|borrowed| borrowed.service == other.name)
    }
}

impl Source {
    pub fn topic(name: impl Into<String>, start: Start, handler: Handler) -> Self {
        Self { origin: Origin::Topic { name: name.into(), start }, handler }
    }

    /// A source of one record for each tick of `cron`, with the tick as its timestamp.
    pub fn schedule(name: &str, cron: &str, handler: Handler) -> Result<Self> {
        Ok(Self { origin: Origin::Schedule(Schedule::parse(name, cron)?), handler })
    }
}

impl State {
    pub fn counter(name: &'static str) -> Self {
        Self { schema: Schema { name: name.to_owned(), shape: Shape::Counter }, ttl: None }
    }

    /// As in SDF, `ttl` is cut to whole seconds, and is at least one.
    pub fn row<R: Row>(name: &'static str, ttl: Option<Duration>) -> Self {
        let columns = R::COLUMNS.iter().map(|&(name, ty)| Column { name: name.to_owned(), ty }).collect();
        let ttl = ttl.map(|ttl| Duration::from_secs(ttl.as_secs().max(1)));
        Self { schema: Schema { name: name.to_owned(), shape: Shape::Row(columns) }, ttl }
    }
}

/// A duration in the engine's unit of time.
pub(crate) fn millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}
