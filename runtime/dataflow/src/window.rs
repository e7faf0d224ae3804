//! Which windows a time falls in, and when they close.

use std::fmt;
use std::time::Duration;

use pipesmith_core::{Error, Result, bail};

use crate::describe::{Window, millis};

/// Times and durations within this never overflow when a few are added. It is 36 million years.
const LIMIT: i64 = 1 << 60;

const LATE: &str = "the record is late";

/// Where a service's windows lie, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    pub duration: i64,
    pub slide: i64,
    pub offset: i64,
}

/// How far a service's event time has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub watermark: Option<i64>,
    /// The start of the last window to be flushed. It and all before it are closed for good.
    pub flushed: Option<i64>,
}

impl Grid {
    pub fn of(window: &Window) -> Self {
        let slide = bounded(window.slide).max(1);
        Self { duration: bounded(window.duration).max(1), slide, offset: bounded(window.offset) % slide }
    }

    pub fn end(self, start: i64) -> i64 {
        start.saturating_add(self.duration)
    }

    /// The starts of the first and last open windows that cover `time`. The first lies after the
    /// last if `time` falls in a gap between windows.
    pub fn covering(self, time: i64, progress: Progress, grace: i64) -> Result<(i64, i64)> {
        if !(-LIMIT..LIMIT).contains(&time) {
            bail!("the timestamp {time} is out of range: assign-timestamp gives milliseconds since 1970");
        }
        let last = time - (time - self.offset).rem_euclid(self.slide);
        if self.end(last) <= time {
            return Ok((last + self.slide, last));
        }
        let closed = self.closed_up_to(progress, grace);
        if last <= closed {
            let end = self.end(last);
            bail!("{LATE}: its timestamp is {time}, and the window from {last} to {end} has closed");
        }
        let earliest = closed.max(time - self.duration) + 1;
        Ok((last - (last - earliest) / self.slide * self.slide, last))
    }

    /// Windows that start at or before this are closed.
    pub fn closed_up_to(self, progress: Progress, grace: i64) -> i64 {
        let passed = progress.watermark.map(|watermark| watermark.saturating_sub(self.duration + grace));
        passed.max(progress.flushed).unwrap_or(i64::MIN)
    }
}

/// A step's own error starts with the step's name, so it can't be taken for this one.
pub(crate) fn is_late(cause: &Error) -> bool {
    cause.as_str().starts_with(LATE)
}

pub(crate) fn bounded(duration: Duration) -> i64 {
    millis(duration).min(LIMIT)
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "windows of {} ms that start every {} ms from {}", self.duration, self.slide, self.offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn covering_agrees_with_trying_every_window() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let slide = random.i64(1..8);
            let grid = Grid { duration: random.i64(1..12), slide, offset: random.i64(0..slide) };
            let (time, watermark, grace) = (random.i64(-20..20), random.i64(-30..30), random.i64(0..4));
            let starts = (-40..40).map(|index| index * slide + grid.offset);
            let covering: Vec<i64> =
                starts.filter(|&start| (start..grid.end(start)).contains(&time)).collect();
            let open: Vec<i64> =
                covering.iter().copied().filter(|&start| watermark < grid.end(start) + grace).collect();

            match grid.covering(time, Progress { watermark: Some(watermark), flushed: None }, grace) {
                Ok((first, last)) => {
                    assert_eq!((first..=last).step_by(slide as usize).collect::<Vec<_>>(), open);
                    assert_eq!(open.is_empty(), covering.is_empty());
                }
                Err(_) => assert!(open.is_empty() && !covering.is_empty()),
            }
        }
    }

    #[test]
    fn extreme_timestamps_fail_without_overflow() {
        let grid = Grid { duration: 10, slide: 10, offset: 3 };
        for time in [i64::MIN, i64::MAX] {
            assert!(
                grid.covering(time, Progress::default(), 0).unwrap_err().to_string().contains("out of range")
            );
        }
    }
}
