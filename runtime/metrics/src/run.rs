//! The run as a whole: its totals, whether it is ready, and the summary that closes it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use pipesmith_core::Result;
use pipesmith_host::log::{self, Level};
use pipesmith_host::{lock, stop};

use crate::progress::Bar;
use crate::{Measure, Meter, Role};

type Action = Box<dyn FnOnce() -> Result<()> + Send>;

static HAS_ENDED: AtomicBool = AtomicBool::new(false);
static AT_START: Mutex<Vec<Action>> = Mutex::new(Vec::new());
static AT_END: Mutex<Vec<Action>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub read: i64,
    pub written: i64,
    pub failed: i64,
    /// Records in a dataflow's sources that are still to be read.
    pub lag: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Starting,
    Ready,
    /// An input, an output or the broker can't be reached.
    Disconnected,
    Stopping,
}

pub fn totals() -> Totals {
    let mut totals = Totals::default();
    for meter in Meter::all() {
        match meter.role {
            Role::Input | Role::Service(_) => totals.read += meter.get(Measure::Received),
            Role::Output | Role::Sink(_) => totals.written += meter.get(Measure::Sent),
            _ => {}
        }
        totals.failed += meter.get(Measure::Failed).max(0);
        totals.lag += meter.get(Measure::Lag);
    }
    totals
}

pub fn status() -> Status {
    if HAS_ENDED.load(Relaxed) || stop::requested() {
        Status::Stopping
    } else if !Meter::all().iter().all(|meter| meter.is_connected()) {
        Status::Disconnected
    } else if pipesmith_host::is_ready() && !pipesmith_host::is_ready_delayed() {
        Status::Ready
    } else {
        Status::Starting
    }
}

/// Adds to what is done once every component is built, before any of them runs.
pub fn at_start(action: impl FnOnce() -> Result<()> + Send + 'static) {
    lock(&AT_START).push(Box::new(action));
}

/// Adds to what is done once the counts are final.
pub fn at_end(action: impl FnOnce() -> Result<()> + Send + 'static) {
    lock(&AT_END).push(Box::new(action));
}

/// Does the work of a run under a progress bar, and then logs its totals, unless it failed to start.
pub fn summarised(work: impl FnOnce() -> Result<()>) -> Result<()> {
    std::mem::take(&mut *lock(&AT_START)).into_iter().try_for_each(|action| action())?;
    let (started, bar) = (Instant::now(), Bar::start());
    let outcome = work();
    drop(bar);
    HAS_ENDED.store(true, Relaxed);
    let Totals { read, written, failed, .. } = totals();
    if pipesmith_host::is_ready() || read > 0 {
        let [read, written, failed] = [read, written, failed].map(|count| count.to_string());
        let seconds = format!("{:.2}", started.elapsed().as_secs_f64());
        let fields = [("read", &*read), ("written", &*written), ("failed", &*failed), ("seconds", &*seconds)];
        log::write(Level::Info, format_args!("finished"), &fields);
    }
    std::mem::take(&mut *lock(&AT_END)).into_iter().map(|action| action()).fold(outcome, Result::and)
}
