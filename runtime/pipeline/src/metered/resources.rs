//! Caches and rate limits.

use std::time::{Duration, Instant};

use pipesmith_core::{Bytes, Result, Site};
use pipesmith_metrics::{Detail, Measure, Meter, Role};

use crate::{Cache, RateLimit};

pub fn cache(inner: Box<dyn Cache>, site: Site) -> Box<dyn Cache> {
    if !Detail::Metrics.is_wanted() {
        return inner;
    }
    let [get, set, add, delete] =
        ["get", "set", "add", "delete"].map(|name| Meter::at(Role::Cache(name), site));
    Box::new(MeteredCache { inner, get, set, add, delete })
}

pub fn rate_limit(inner: Box<dyn RateLimit>, site: Site) -> Box<dyn RateLimit> {
    if !Detail::Metrics.is_wanted() {
        return inner;
    }
    Box::new(MeteredLimit { inner, meter: Meter::at(Role::RateLimit, site) })
}

struct MeteredCache {
    inner: Box<dyn Cache>,
    get: &'static Meter,
    set: &'static Meter,
    add: &'static Meter,
    delete: &'static Meter,
}

fn measured<T>(meter: &Meter, is_miss: fn(&T) -> bool, operate: impl FnOnce() -> Result<T>) -> Result<T> {
    let (started, outcome) = (Instant::now(), operate());
    meter.took(started.elapsed(), 1);
    meter.add(Measure::Received, 1);
    match &outcome {
        Ok(result) => meter.add(if is_miss(result) { Measure::Misses } else { Measure::Sent }, 1),
        Err(error) => {
            meter.add(Measure::Errors, 1);
            meter.note(error);
        }
    }
    outcome
}

impl Cache for MeteredCache {
    fn get(&self, key: &[u8]) -> Result<Option<Bytes>> {
        measured(self.get, Option::is_none, || self.inner.get(key))
    }

    fn set(&self, key: &[u8], value: Bytes, ttl: Option<Duration>) -> Result<()> {
        measured(self.set, |()| false, || self.inner.set(key, value, ttl))
    }

    fn add(&self, key: &[u8], value: Bytes, ttl: Option<Duration>) -> Result<bool> {
        measured(self.add, |is_new| !is_new, || self.inner.add(key, value, ttl))
    }

    fn delete(&self, key: &[u8]) -> Result<()> {
        measured(self.delete, |()| false, || self.inner.delete(key))
    }
}

struct MeteredLimit {
    inner: Box<dyn RateLimit>,
    meter: &'static Meter,
}

impl RateLimit for MeteredLimit {
    fn try_turn(&self) -> Option<Duration> {
        let pause = self.inner.try_turn();
        self.meter.add(Measure::Received, 1);
        self.meter.add(Measure::Misses, usize::from(pause.is_some()));
        pause
    }
}
