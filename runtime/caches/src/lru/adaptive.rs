//! ARC (Megiddo and Modha, 2003): a miss on an evicted key grows the queue that it was evicted from.

use std::time::Duration;

use pipesmith_core::Bytes;

use super::queues::{Ghosts, Queues};
use crate::local::Store;

#[derive(Default)]
pub(super) struct Adaptive {
    queues: Queues,
    recent_ghosts: Ghosts,
    frequent_ghosts: Ghosts,
    capacity: usize,
    recent_target: usize,
}

impl Adaptive {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    fn make_room(&mut self, for_frequent_ghost: bool) {
        if !self.queues.is_full(self.capacity) {
            return;
        }
        let Queues { recent, frequent } = &mut self.queues;
        let is_over_target = recent.len() + usize::from(for_frequent_ghost) > self.recent_target;
        let (queue, ghosts) = if frequent.is_empty() || is_over_target && !recent.is_empty() {
            (recent, &mut self.recent_ghosts)
        } else {
            (frequent, &mut self.frequent_ghosts)
        };
        ghosts.extend(queue.pop_front().map(|(key, _)| key));
        if ghosts.len() > self.capacity {
            ghosts.pop_front();
        }
    }

    fn trim_ghosts(&mut self) {
        if self.recent_ghosts.len() > self.capacity - self.recent_target {
            self.recent_ghosts.pop_front();
        }
        if self.frequent_ghosts.len() > self.recent_target {
            self.frequent_ghosts.pop_front();
        }
    }
}

impl Store for Adaptive {
    fn get(&mut self, key: &[u8], _: Duration) -> Option<Bytes> {
        self.queues.reuse(key).cloned()
    }

    fn contains(&self, key: &[u8], _: Duration) -> bool {
        self.queues.contains(key)
    }

    fn set(&mut self, key: &[u8], value: Bytes, _: Option<Duration>, _: Duration) {
        if let Some(entry) = self.queues.reuse(key) {
            *entry = value;
            return;
        }
        let (recent, frequent) = (self.recent_ghosts.len(), self.frequent_ghosts.len());
        let queue = if self.recent_ghosts.remove(key) {
            self.recent_target = (self.recent_target + (frequent / recent).max(1)).min(self.capacity);
            self.make_room(false);
            &mut self.queues.frequent
        } else if self.frequent_ghosts.remove(key) {
            self.recent_target = self.recent_target.saturating_sub((recent / frequent).max(1));
            self.make_room(true);
            &mut self.queues.frequent
        } else {
            self.make_room(false);
            self.trim_ghosts();
            &mut self.queues.recent
        };
        queue.insert(key.into(), value);
    }

    fn delete(&mut self, key: &[u8]) {
        self.queues.remove(key);
        self.recent_ghosts.remove(key);
        self.frequent_ghosts.remove(key);
    }
}
