//! `memory`: keeps entries until they expire.

use std::collections::HashMap;
use std::time::Duration;

use pipesmith_core::{Bytes, Result, Site};
use pipesmith_host::setting;
use pipesmith_pipeline::Cache;

use crate::local::{Expiring, Key, Store};

pub struct Settings {
    pub default_ttl: Duration,
    pub compaction_interval: String,
    pub init_values: Vec<(String, String)>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Cache>> {
    let interval = match settings.compaction_interval.as_str() {
        "" => Duration::ZERO,
        text => setting::duration(text, "compaction_interval")?,
    };
    Ok(Memory::new(settings.default_ttl, interval).into_cache(settings.init_values))
}

struct Memory {
    entries: HashMap<Key, Expiring>,
    default_ttl: Duration,
    /// Zero means that nothing expires.
    compaction_interval: Duration,
    compacted: Duration,
}

impl Memory {
    fn new(default_ttl: Duration, compaction_interval: Duration) -> Self {
        Self { entries: HashMap::new(), default_ttl, compaction_interval, compacted: Duration::ZERO }
    }
}

impl Store for Memory {
    fn get(&mut self, key: &[u8], now: Duration) -> Option<Bytes> {
        self.entries.get(key).filter(|entry| entry.is_alive(now)).map(|entry| entry.value.clone())
    }

    /// As in Benthos, an expired key refuses an `add` until it is compacted.
    fn contains(&self, key: &[u8], _: Duration) -> bool {
        self.entries.contains_key(key)
    }

    fn set(&mut self, key: &[u8], value: Bytes, ttl: Option<Duration>, now: Duration) {
        if self.compaction_interval.is_zero() {
            self.entries.insert(key.into(), Expiring { value, expires: Duration::MAX });
            return;
        }
        if now.saturating_sub(self.compacted) >= self.compaction_interval {
            self.entries.retain(|_, entry| entry.is_alive(now));
            self.compacted = now;
        }
        let expires = now.saturating_add(ttl.unwrap_or(self.default_ttl));
        self.entries.insert(key.into(), Expiring { value, expires });
    }

    fn delete(&mut self, key: &[u8]) {
        self.entries.remove(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    #[test]
    fn entries_expire_and_are_freed_by_a_later_write() {
        let mut memory = Memory::new(seconds(10), seconds(60));
        memory.set(b"short", "1".into(), None, seconds(0));
        memory.set(b"long", "2".into(), Some(seconds(100)), seconds(0));
        assert_eq!(memory.get(b"short", seconds(10)).unwrap(), "1");
        assert!(memory.get(b"short", seconds(11)).is_none() && memory.contains(b"short", seconds(11)));
        memory.set(b"late", "3".into(), None, seconds(60));
        assert_eq!(memory.entries.len(), 2);
        assert_eq!(memory.get(b"long", seconds(60)).unwrap(), "2");
    }

    #[test]
    fn without_compaction_nothing_expires() {
        let mut memory = Memory::new(seconds(1), Duration::ZERO);
        memory.set(b"key", "1".into(), Some(seconds(1)), seconds(0));
        assert_eq!(memory.get(b"key", seconds(1000)).unwrap(), "1");
    }
}
