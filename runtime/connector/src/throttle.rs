//! Spacing out a log line, where many things fail at once and one line tells as much as all.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use pipesmith_host::lock;

pub struct Throttle {
    interval: Duration,
    last_turn: Mutex<Option<Instant>>,
}

impl Throttle {
    pub const fn once_in(interval: Duration) -> Self {
        Self { interval, last_turn: Mutex::new(None) }
    }

    /// True the first time, and then at most once in each interval.
    pub fn take_turn(&self) -> bool {
        let mut last_turn = lock(&self.last_turn);
        let is_due = last_turn.is_none_or(|time| time.elapsed() >= self.interval);
        if is_due {
            *last_turn = Some(Instant::now());
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_turn_is_free_and_the_next_waits_for_the_interval() {
        let turns = |throttle: Throttle| [throttle.take_turn(), throttle.take_turn()];
        assert_eq!(turns(Throttle::once_in(Duration::MAX)), [true, false]);
        assert_eq!(turns(Throttle::once_in(Duration::ZERO)), [true, true]);
    }
}
