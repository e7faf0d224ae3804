//! 2Q (Johnson and Shasha, 1994): entries used once can take only so much from those used again.

use std::time::Duration;

use pipesmith_core::Bytes;

use super::queues::{Ghosts, Queues};
use crate::local::Store;

pub(super) struct TwoQueues {
    queues: Queues,
    ghosts: Ghosts,
    capacity: usize,
    recent_target: usize,
    ghost_capacity: usize,
}

impl TwoQueues {
    pub fn new(capacity: usize, recent_target: usize, ghost_capacity: usize) -> Self {
        Self { queues: Queues::default(), ghosts: Ghosts::default(), capacity, recent_target, ghost_capacity }
    }

    fn evict(&mut self, for_ghost: bool) {
        let Queues { recent, frequent } = &mut self.queues;
        let is_over_target = recent.len() >= self.recent_target + usize::from(for_ghost);
        if (is_over_target || frequent.is_empty())
            && let Some((key, _)) = recent.pop_front()
        {
            self.ghosts.insert(key);
            if self.ghosts.len() > self.ghost_capacity {
                self.ghosts.pop_front();
            }
        } else {
            frequent.pop_front();
        }
    }
}

impl Store for TwoQueues {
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
        let is_ghost = self.ghosts.remove(key);
        if self.queues.is_full(self.capacity) {
            self.evict(is_ghost);
        }
        let queue = if is_ghost { &mut self.queues.frequent } else { &mut self.queues.recent };
        queue.insert(key.into(), value);
    }

    fn delete(&mut self, key: &[u8]) {
        self.queues.remove(key);
        self.ghosts.remove(key);
    }
}
