//! Waking workers for each other's commits, and telling when all of them have caught up.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::ScopedJoinHandle;
use std::time::Duration;

use pipesmith_core::{Result, error};
use pipesmith_host::lock;
use pipesmith_host::stop::Stop;

/// How often an idle worker looks for other processes' commits, and at the clock.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Coordinator {
    workers: usize,
    drain: bool,
    stop: Stop,
    shared: Mutex<Shared>,
    changed: Condvar,
}

struct Shared {
    turn: Turn,
    /// How many workers found nothing to do in this turn.
    idle: usize,
    to_close: VecDeque<&'static str>,
}

/// A stretch of time in which no worker committed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Turn {
    number: u64,
    /// The service that should flush its open windows.
    pub closing: Option<&'static str>,
}

impl Coordinator {
    /// Under `drain`, the services of `to_close` flush in turn, with all caught up in between.
    pub fn new(workers: usize, drain: bool, to_close: Vec<&'static str>, stop: Stop) -> Self {
        let shared = Shared { turn: Turn { number: 0, closing: None }, idle: 0, to_close: to_close.into() };
        Self { workers, drain, stop, shared: Mutex::new(shared), changed: Condvar::new() }
    }

    pub fn stop(&self) -> &Stop {
        &self.stop
    }

    /// Runs each worker on a thread, and `meanwhile` every `interval`, until all have ended.
    pub fn run_all(
        &self,
        workers: impl Iterator<Item = impl FnOnce() -> Result<()> + Send>,
        interval: Duration,
        mut meanwhile: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        std::thread::scope(|scope| {
            let _stop_on_return = self.stop_on_drop();
            let mut threads = Vec::new();
            for worker in workers {
                threads.push(pipesmith_host::spawn_scoped(scope, "service", || {
                    let _stop_on_return = self.stop_on_drop();
                    worker()
                })?);
            }
            while !threads.is_empty() && self.stop.sleep(interval) {
                meanwhile()?;
            }
            join_all(threads)
        })
    }

    /// However its holder ends, the other threads end too.
    fn stop_on_drop(&self) -> impl Drop {
        struct Guard<'a>(&'a Coordinator);
        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                self.0.stop.request();
                self.0.changed.notify_all();
            }
        }
        Guard(self)
    }

    /// Calls `round` until the run is over. It returns whether it did any work.
    pub(super) fn drive(&self, mut round: impl FnMut(Turn) -> Result<bool>) -> Result<()> {
        // A worker that starts again after a fault must not be counted as idle twice.
        self.next_turn(&mut lock(&self.shared), None);
        let mut idle_in = None;
        while !self.stop.requested() {
            let turn = lock(&self.shared).turn;
            if round(turn)? {
                self.next_turn(&mut lock(&self.shared), None);
            } else {
                self.rest(turn, idle_in.replace(turn) != Some(turn));
            }
        }
        Ok(())
    }

    fn rest(&self, turn: Turn, newly_idle: bool) {
        let mut shared = lock(&self.shared);
        if shared.turn != turn {
            return;
        }
        shared.idle += usize::from(newly_idle);
        if self.drain && shared.idle == self.workers {
            match shared.to_close.pop_front() {
                Some(service) => self.next_turn(&mut shared, Some(service)),
                None => self.stop.request(),
            }
        } else {
            drop(self.changed.wait_timeout(shared, POLL_INTERVAL).unwrap_or_else(PoisonError::into_inner));
        }
    }

    fn next_turn(&self, shared: &mut Shared, closing: Option<&'static str>) {
        shared.turn = Turn { number: shared.turn.number + 1, closing: closing.or(shared.turn.closing) };
        shared.idle = 0;
        self.changed.notify_all();
    }
}

/// Waits for every worker's thread, and gives the first error.
pub fn join_all<'scope>(
    threads: impl IntoIterator<Item = ScopedJoinHandle<'scope, Result<()>>>,
) -> Result<()> {
    let outcomes = threads.into_iter().map(ScopedJoinHandle::join);
    outcomes
        .map(|outcome| outcome.unwrap_or_else(|_| Err(error!("the engine panicked"))))
        .fold(Ok(()), Result::and)
}

#[cfg(test)]
mod tests {
    use pipesmith_core::{Error, Site};
    use pipesmith_host::owner;
    use pipesmith_metrics::{Connection, Meter, Role};

    use super::*;

    #[test]
    fn an_outage_that_a_worker_meets_is_the_brokers() {
        let broker = Site { name: "broker", label: "", path: "met by a worker" };
        let meter = Meter::at(Role::Broker, broker);
        let worker = || {
            Connection::of_owner().down(&Error::new("refused"));
            Ok(())
        };
        let coordinator = Coordinator::new(1, false, Vec::new(), Stop::default());
        let run = || coordinator.run_all([worker].into_iter(), Duration::from_secs(60), || Ok(()));
        owner::within(Some(broker), run).unwrap();
        assert!(!meter.is_connected());
    }
}
