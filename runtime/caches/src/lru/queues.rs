//! Entries used once, and entries used again, each from the oldest to the newest.

use hashlink::{LinkedHashMap, LinkedHashSet};
use pipesmith_core::Bytes;

use crate::local::Key;

#[derive(Default)]
pub(super) struct Queues {
    pub recent: LinkedHashMap<Key, Bytes>,
    pub frequent: LinkedHashMap<Key, Bytes>,
}

/// The keys of evicted entries, from the oldest to the newest.
pub(super) type Ghosts = LinkedHashSet<Key>;

impl Queues {
    pub fn is_full(&self, capacity: usize) -> bool {
        self.recent.len() + self.frequent.len() >= capacity
    }

    pub fn contains(&self, key: &[u8]) -> bool {
        self.recent.contains_key(key) || self.frequent.contains_key(key)
    }

    /// Makes an entry the newest of the frequent ones.
    pub fn reuse(&mut self, key: &[u8]) -> Option<&mut Bytes> {
        if let Some((key, value)) = self.recent.remove_entry(key) {
            self.frequent.insert(key, value);
        }
        self.frequent.to_back(key)
    }

    pub fn remove(&mut self, key: &[u8]) {
        self.recent.remove(key);
        self.frequent.remove(key);
    }
}
