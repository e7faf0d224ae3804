//! The `local` rate limit: so many turns in each interval, shared within the process.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use pipesmith_core::{Result, Site, bail};
use pipesmith_host::lock;
use pipesmith_pipeline::RateLimit;

pub struct Settings {
    pub count: usize,
    pub interval: Duration,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn RateLimit>> {
    if settings.count == 0 {
        bail!("a rate limit's `count` must be at least 1");
    }
    Ok(Box::new(Local::new(settings, Instant::now())))
}

struct Local {
    settings: Settings,
    window: Mutex<Window>,
}

struct Window {
    start: Instant,
    taken: usize,
}

impl Local {
    fn new(settings: Settings, start: Instant) -> Self {
        Self { settings, window: Mutex::new(Window { start, taken: 0 }) }
    }

    /// Takes a turn, or tells how long it is until there are more.
    fn take_turn(&self, now: Instant) -> Option<Duration> {
        let mut window = lock(&self.window);
        if window.taken == self.settings.count {
            let left = self.settings.interval.saturating_sub(now - window.start);
            if !left.is_zero() {
                return Some(left);
            }
            *window = Window { start: now, taken: 0 };
        }
        window.taken += 1;
        None
    }
}

impl RateLimit for Local {
    fn try_turn(&self) -> Option<Duration> {
        self.take_turn(Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_return_when_the_interval_is_over() {
        let start = Instant::now();
        let limit = Local::new(Settings { count: 2, interval: Duration::from_secs(10) }, start);
        let pauses = [0, 1, 3, 10, 11, 12].map(|at| limit.take_turn(start + Duration::from_secs(at)));
        assert_eq!(
            pauses.map(|pause| pause.map(|pause| pause.as_secs())),
            [None, None, Some(7), None, None, Some(8)]
        );
    }
}
