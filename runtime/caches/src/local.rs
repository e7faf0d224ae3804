//! What the caches in this process's memory share: a lock, a clock and the rule for `add`.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use pipesmith_core::{Bytes, Result};
use pipesmith_host::lock;
use pipesmith_pipeline::Cache;

pub(crate) type Key = Box<[u8]>;

/// Entries under some rule for forgetting them. `now` is the time since the cache was made.
pub(crate) trait Store: Send + Sized + 'static {
    /// Counts as a use of the entry.
    fn get(&mut self, key: &[u8], now: Duration) -> Option<Bytes>;
    /// Doesn't count as a use.
    fn contains(&self, key: &[u8], now: Duration) -> bool;
    fn set(&mut self, key: &[u8], value: Bytes, ttl: Option<Duration>, now: Duration);
    fn delete(&mut self, key: &[u8]);

    fn into_cache(mut self, init_values: Vec<(String, String)>) -> Box<dyn Cache> {
        for (key, value) in init_values {
            self.set(key.as_bytes(), value.into(), Some(Duration::MAX), Duration::ZERO);
        }
        Box::new(Local { store: Mutex::new(self), made: Instant::now() })
    }
}

struct Local<S> {
    store: Mutex<S>,
    made: Instant,
}

impl<S: Store> Cache for Local<S> {
    fn get(&self, key: &[u8]) -> Result<Option<Bytes>> {
        Ok(lock(&self.store).get(key, self.made.elapsed()))
    }

    fn set(&self, key: &[u8], value: Bytes, ttl: Option<Duration>) -> Result<()> {
        lock(&self.store).set(key, value, ttl, self.made.elapsed());
        Ok(())
    }

    fn add(&self, key: &[u8], value: Bytes, ttl: Option<Duration>) -> Result<bool> {
        let (mut store, now) = (lock(&self.store), self.made.elapsed());
        let is_new = !store.contains(key, now);
        if is_new {
            store.set(key, value, ttl, now);
        }
        Ok(is_new)
    }

    fn delete(&self, key: &[u8]) -> Result<()> {
        lock(&self.store).delete(key);
        Ok(())
    }
}

pub(crate) struct Expiring {
    pub value: Bytes,
    pub expires: Duration,
}

impl Expiring {
    pub fn is_alive(&self, now: Duration) -> bool {
        now <= self.expires
    }
}
