//! `ttlru`: keeps the entries that were used last, each for one fixed time.

use std::time::Duration;

use hashlink::LruCache;
use pipesmith_core::{Bytes, Result, Site, bail};
use pipesmith_pipeline::Cache;

use crate::local::{Expiring, Key, Store};

pub struct Settings {
    pub cap: usize,
    pub default_ttl: Duration,
    pub ttl: Option<Duration>,
    pub init_values: Vec<(String, String)>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Cache>> {
    let ttl = settings.ttl.unwrap_or(settings.default_ttl);
    if settings.cap == 0 || ttl.is_zero() {
        bail!("`cap` and `default_ttl` must be more than zero");
    }
    Ok(TimedLru::new(settings.cap, ttl).into_cache(settings.init_values))
}

pub(crate) struct TimedLru {
    entries: LruCache<Key, Expiring>,
    ttl: Duration,
}

impl TimedLru {
    pub fn new(capacity: usize, ttl: Duration) -> Self {
        Self { entries: LruCache::new(capacity), ttl }
    }
}

impl Store for TimedLru {
    fn get(&mut self, key: &[u8], now: Duration) -> Option<Bytes> {
        if !self.contains(key, now) {
            self.entries.remove(key);
        }
        self.entries.get(key).map(|entry| entry.value.clone())
    }

    fn contains(&self, key: &[u8], now: Duration) -> bool {
        self.entries.peek(key).is_some_and(|entry| entry.is_alive(now))
    }

    fn set(&mut self, key: &[u8], value: Bytes, _: Option<Duration>, now: Duration) {
        self.entries.insert(key.into(), Expiring { value, expires: now.saturating_add(self.ttl) });
    }

    fn delete(&mut self, key: &[u8]) {
        self.entries.remove(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_go_by_disuse_or_by_age() {
        let (start, late) = (Duration::ZERO, Duration::from_secs(11));
        let mut cache = TimedLru::new(2, Duration::from_secs(10));
        cache.set(b"a", "1".into(), None, start);
        cache.set(b"b", "2".into(), None, start);
        assert_eq!(cache.get(b"a", start).unwrap(), "1");
        cache.set(b"c", "3".into(), None, start);
        assert_eq!([b"a", b"b", b"c"].map(|key| cache.contains(key, start)), [true, false, true]);
        assert_eq!(cache.get(b"a", late), None);
    }
}
