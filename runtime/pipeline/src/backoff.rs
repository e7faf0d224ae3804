//! Growing pauses between attempts.

use std::time::{Duration, Instant};

const GROWTH: f64 = 1.5;

#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    pub initial_interval: Duration,
    pub max_interval: Duration,
    /// Zero means no limit.
    pub max_elapsed_time: Duration,
}

/// The pause before each further attempt. It ends once one would pass `max_elapsed_time`.
#[derive(Clone, Debug)]
pub struct Delays {
    backoff: Backoff,
    next: Duration,
    started: Instant,
}

impl Backoff {
    pub fn delays(&self) -> Delays {
        Delays { backoff: *self, next: self.initial_interval, started: Instant::now() }
    }
}

impl Iterator for Delays {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        let Backoff { max_interval, max_elapsed_time, .. } = self.backoff;
        let delay = self.next;
        self.next = delay.mul_f64(GROWTH).min(max_interval);
        (max_elapsed_time.is_zero() || self.started.elapsed() + delay <= max_elapsed_time).then_some(delay)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grows_to_its_cap_and_ends_at_its_limit() {
        let hours = |count: u64| Duration::from_secs(count * 3600);
        let backoff =
            Backoff { initial_interval: hours(4), max_interval: hours(10), max_elapsed_time: hours(0) };
        assert_eq!(backoff.delays().take(5).collect::<Vec<_>>(), [4, 6, 9, 10, 10].map(hours));
        assert_eq!(Backoff { max_elapsed_time: hours(7), ..backoff }.delays().count(), 2);
    }
}
