//! The counts of one component.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicI64, AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, Weak};
use std::time::{Duration, SystemTime};

use pipesmith_core::{Error, Site};
use pipesmith_host::lock;

use crate::{Detail, Distribution, Rows, Sample, Timing};

/// By path. Most paths have one.
static METERS: Mutex<BTreeMap<String, Vec<&'static Meter>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Buffer,
    /// A processor, or a dataflow's step.
    Processor,
    Output,
    /// One operation of a cache.
    Cache(&'static str),
    RateLimit,
    /// One of the mechanisms by which a batch policy ends a batch.
    Batching(&'static str),
    /// The cluster that a dataflow's topics are on.
    Broker,
    /// This and the rest belong to the service that they name.
    Service(&'static str),
    /// Its label is its topic, as is a sink's.
    Source(&'static str),
    Sink(&'static str),
    State(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Received,
    Sent,
    BatchesReceived,
    BatchesSent,
    Errors,
    /// Messages that the closing summary counts as failed.
    Failed,
    /// A key that a cache lacked, or already had; an access that a rate limit held up.
    Misses,
    Connections,
    FailedConnections,
    LostConnections,
    Lag,
    Keys,
    Late,
    DeadLetters,
    OpenWindows,
    /// In milliseconds. It stays last, as it gives the length of a meter's array.
    Watermark,
}

pub struct Meter {
    pub role: Role,
    /// Its place in the config, such as `pipeline.processors.2`.
    pub path: String,
    pub label: String,
    values: [AtomicI64; Measure::Watermark as usize + 1],
    latency: Mutex<Timing>,
    last_error: Mutex<Option<Incident>>,
    pub(crate) link: AtomicU8,
    pub(crate) samples: Mutex<VecDeque<Sample>>,
    pub(crate) rows: Mutex<Vec<Weak<Mutex<Rows>>>>,
}

#[derive(Clone)]
pub struct Incident {
    pub error: Error,
    pub time: SystemTime,
}

impl Meter {
    /// The one meter with these names, which lasts as long as the process.
    pub fn of(role: Role, path: &str, label: &str) -> &'static Self {
        let mut meters = lock(&METERS);
        let here = meters.entry(path.to_owned()).or_default();
        if let Some(known) = here.iter().find(|meter| meter.role == role && meter.label == label) {
            return known;
        }
        let meter = Box::leak(Box::new(Self {
            role,
            path: path.to_owned(),
            label: label.to_owned(),
            values: Default::default(),
            latency: Mutex::default(),
            last_error: Mutex::default(),
            link: AtomicU8::default(),
            samples: Mutex::default(),
            rows: Mutex::default(),
        }));
        here.push(meter);
        meter
    }

    pub fn at(role: Role, site: Site) -> &'static Self {
        Self::of(role, site.path, site.label)
    }

    /// Sorted by path.
    pub fn all() -> Vec<&'static Self> {
        lock(&METERS).values().flatten().copied().collect()
    }

    pub(crate) fn find(site: &Site) -> Option<&'static Self> {
        lock(&METERS).get(site.path)?.iter().copied().find(|meter| meter.label == site.label)
    }

    #[inline]
    pub fn add(&self, measure: Measure, amount: usize) {
        self.shift(measure, amount as i64);
    }

    #[inline]
    pub fn shift(&self, measure: Measure, by: i64) {
        if by != 0 {
            self.values[measure as usize].fetch_add(by, Relaxed);
        }
    }

    pub fn set(&self, measure: Measure, value: i64) {
        self.values[measure as usize].store(value, Relaxed);
    }

    pub fn get(&self, measure: Measure) -> i64 {
        self.values[measure as usize].load(Relaxed)
    }

    /// Notes that each of so many batches took this long.
    pub fn took(&self, each: Duration, batches: usize) {
        if batches > 0 {
            lock(&self.latency).record(each.as_nanos() as f64, batches as u64);
        }
    }

    pub fn latency(&self) -> Distribution {
        lock(&self.latency).distribution()
    }

    /// Keeps the error to be shown. It counts nothing.
    pub fn note(&self, error: &Error) {
        *lock(&self.last_error) = Some(Incident { error: error.clone(), time: SystemTime::now() });
    }

    pub fn last_error(&self) -> Option<Incident> {
        lock(&self.last_error).clone()
    }
}

/// Counts the failure of a step that was fused with others, and so has no meter at hand.
#[cold]
pub fn step_failed(site: &Site, error: &Error) {
    if Detail::Metrics.is_wanted()
        && let Some(meter) = Meter::find(site)
    {
        meter.add(Measure::Errors, 1);
        meter.note(error);
    }
}

/// One thread's part of a gauge that several add up to. It is taken out when the share is dropped.
pub struct Share {
    meter: &'static Meter,
    measure: Measure,
    amount: i64,
}

impl Share {
    pub fn new(meter: &'static Meter, measure: Measure) -> Self {
        Self { meter, measure, amount: 0 }
    }

    pub fn set(&mut self, amount: u64) {
        let amount = i64::try_from(amount).unwrap_or(i64::MAX);
        self.meter.shift(self.measure, amount - std::mem::replace(&mut self.amount, amount));
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_of_one_meter_add_up_while_they_last() {
        let meter = || Meter::of(Role::Source("shared"), "shared", "orders");
        let [mut one, mut other] = [(); 2].map(|()| Share::new(meter(), Measure::Lag));
        one.set(7);
        one.set(5);
        other.set(2);
        assert_eq!(meter().get(Measure::Lag), 7);
        drop(one);
        assert_eq!(meter().get(Measure::Lag), 2);
    }
}
