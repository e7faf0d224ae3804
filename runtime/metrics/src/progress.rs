//! A progress bar on a terminal, for work whose size is known: files, and a dataflow's `--drain`.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use pipesmith_host::log::{self, Level};
use pipesmith_host::stop::Stop;

use crate::Detail;
use crate::run::{self, Totals};

/// Work that ends sooner is better off without a bar.
const DELAY: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(100);
const CELLS: usize = 24;

static EXPECTED_BYTES: AtomicU64 = AtomicU64::new(0);
static READ_BYTES: AtomicU64 = AtomicU64::new(0);
static IS_SCREEN_TAKEN: AtomicBool = AtomicBool::new(false);

/// So many more bytes are to be read.
pub fn expect(bytes: u64) {
    EXPECTED_BYTES.fetch_add(bytes, Relaxed);
}

#[inline]
pub fn advance(bytes: usize) {
    READ_BYTES.fetch_add(bytes as u64, Relaxed);
}

/// Messages will be written to stdout, and the bar must not mix with them.
pub fn yield_to_stdout() {
    IS_SCREEN_TAKEN.store(std::io::stdout().is_terminal(), Relaxed);
}

/// Dropping it clears the line.
pub(crate) struct Bar {
    stop: Stop,
    thread: Option<JoinHandle<()>>,
}

impl Bar {
    pub(crate) fn start() -> Option<Self> {
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        if !std::io::stderr().is_terminal()
            || is_dumb
            || !log::enabled(Level::Info)
            || IS_SCREEN_TAKEN.load(Relaxed)
        {
            return None;
        }
        let drains = pipesmith_host::flags::current().drain;
        if drains {
            Detail::Lag.ask_for();
        }
        let (stop, started) = (Stop::default(), Instant::now());
        let own = stop.clone();
        let thread = pipesmith_host::spawn("progress", move || {
            own.sleep(DELAY);
            while own.sleep(INTERVAL) {
                let totals = run::totals();
                let line = fraction(totals, drains).map(|fraction| line(fraction, totals, started.elapsed()));
                log::show_status(line.as_deref());
            }
            log::show_status(None);
        });
        Some(Self { stop, thread: thread.ok() })
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.stop.request();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn fraction(totals: Totals, drains: bool) -> Option<f64> {
    let (read, expected) = (READ_BYTES.load(Relaxed), EXPECTED_BYTES.load(Relaxed));
    if expected > 0 {
        // More than was expected comes from a pipe, or a file that grows.
        return (read <= expected).then(|| read as f64 / expected as f64);
    }
    (drains && totals.lag > 0).then(|| totals.read as f64 / (totals.read + totals.lag) as f64)
}

fn line(fraction: f64, Totals { read, failed, .. }: Totals, elapsed: Duration) -> String {
    let (filled, seconds) = ((fraction * CELLS as f64) as usize, elapsed.as_secs_f64());
    let mut line = format!(
        "{}{} {:3}%  {} read  {}/s",
        "█".repeat(filled),
        "░".repeat(CELLS - filled),
        (fraction * 100.0) as u32,
        brief(read as f64),
        brief(read as f64 / seconds),
    );
    if failed > 0 {
        line += &format!("  {} failed", brief(failed as f64));
    }
    if fraction > 0.0 {
        let left = (seconds / fraction - seconds).ceil() as u64;
        line += &format!("  {}:{:02} left", left / 60, left % 60);
    }
    line
}

fn brief(count: f64) -> String {
    match [(1e9, 'G'), (1e6, 'M'), (1e3, 'k')].into_iter().find(|(unit, _)| count >= *unit) {
        Some((unit, letter)) => format!("{:.1}{letter}", count / unit),
        None => format!("{count:.0}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gives_the_share_the_rate_and_the_time_left() {
        let totals = Totals { read: 1_500_000, failed: 3, lag: 4_500_000, ..Totals::default() };
        assert_eq!(
            line(fraction(totals, true).unwrap(), totals, Duration::from_secs(30)),
            "██████░░░░░░░░░░░░░░░░░░  25%  1.5M read  50.0k/s  3 failed  1:30 left"
        );
        assert_eq!(fraction(totals, false), None);
    }
}
