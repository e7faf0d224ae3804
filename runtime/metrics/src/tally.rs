//! Counts the steps that are compiled into one function.
//!
//! Emitted code adds to a thread-local [`Tally`], which is one instruction and no lock, and the
//! engine moves the counts to the steps' meters after each chunk or commit.

use std::cell::Cell;
use std::thread::LocalKey;
use std::time::Duration;

use pipesmith_core::{Error, Site};

use crate::{Measure, Meter, Role};

pub struct Tally {
    entered: Cell<usize>,
    passed: Cell<usize>,
    /// Still set after a step that left by an error or a panic.
    is_running: Cell<bool>,
}

pub type Local = &'static LocalKey<Tally>;

impl Tally {
    pub const fn zero() -> Self {
        Self { entered: Cell::new(0), passed: Cell::new(0), is_running: Cell::new(false) }
    }
}

#[inline]
pub fn enter(tally: Local) -> Local {
    tally.with(|tally| {
        tally.entered.update(|count| count + 1);
        tally.is_running.set(true);
    });
    tally
}

/// The step has returned, and passes on so many messages.
#[inline]
pub fn leave(tally: Local, passed: usize) {
    tally.with(|tally| {
        tally.passed.update(|count| count + passed);
        tally.is_running.set(false);
    });
}

/// As [`leave`], for `leave_with(enter(tally), step(), ..)`.
#[inline]
pub fn leave_with<T>(tally: Local, made: T, passed: impl FnOnce(&T) -> usize) -> T {
    leave(tally, passed(&made));
    made
}

pub struct Steps(Vec<(&'static Meter, Local)>);

impl Steps {
    pub fn new(steps: &[(Site, Local)]) -> Self {
        Self(steps.iter().map(|&(site, tally)| (Meter::at(Role::Processor, site), tally)).collect())
    }

    /// Moves this thread's counts to the meters. They are of at most so many `batches`, and where
    /// the time that they took is known, each step gets an equal part of it.
    pub fn flush(&self, batches: usize, elapsed: Option<Duration>) {
        for (meter, tally) in &self.0 {
            let (entered, passed) = tally.with(|tally| (tally.entered.take(), tally.passed.take()));
            meter.add(Measure::Received, entered);
            meter.add(Measure::Sent, passed);
            meter.add(Measure::BatchesReceived, entered.min(batches));
            meter.add(Measure::BatchesSent, passed.min(batches));
            if let Some(elapsed) = elapsed {
                meter.took(elapsed.div_f64((batches * self.0.len()).max(1) as f64), entered.min(batches));
            }
        }
    }

    /// Counts an error against the step on this thread that never returned, if there is one.
    #[cold]
    pub fn blame(&self, error: &Error) {
        for (meter, _) in self.0.iter().filter(|(_, tally)| tally.with(|tally| tally.is_running.take())) {
            meter.add(Measure::Errors, 1);
            meter.note(error);
        }
    }
}
