//! Asking work to stop: the whole process by a signal, or a part of it through a [`Stop`].

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use pipesmith_core::Result;
use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use crate::{lock, log_error};

/// Supervisors often signal a process and then its group. Only a later signal means "now".
const REPEATED_SIGNAL: Duration = Duration::from_secs(1);

static PROCESS: LazyLock<Stop> = LazyLock::new(Stop::default);

/// What SIGINT and SIGTERM request.
pub fn process() -> &'static Stop {
    &PROCESS
}

pub fn requested() -> bool {
    PROCESS.requested()
}

pub fn request() {
    PROCESS.request();
}

/// Sleeps, and returns false if a stop cut the sleep short.
pub fn sleep(duration: Duration) -> bool {
    PROCESS.sleep(duration)
}

/// Makes a write past `ulimit -f` an error to report, where SIGXFSZ would kill the process.
pub fn survive_file_size_limit() -> Result<()> {
    Ok(signal_hook::flag::register(SIGXFSZ, Arc::default()).map(drop)?)
}

pub(crate) fn listen_for_signals() -> Result<()> {
    survive_file_size_limit()?;
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().name("signals".to_owned()).spawn(move || {
        let mut first = None;
        for _ in signals.forever() {
            if first.get_or_insert_with(Instant::now).elapsed() > REPEATED_SIGNAL {
                log_error!("stopped by a second signal, before all that was read was written");
                std::process::exit(1);
            }
            request();
        }
    })?;
    Ok(())
}

/// A request to stop, shared by its clones. Once made, it stands.
#[derive(Clone, Default)]
pub struct Stop(Arc<Shared>);

#[derive(Default)]
struct Shared {
    requested: AtomicBool,
    listeners: Mutex<Listeners>,
    changed: Condvar,
}

#[derive(Default)]
struct Listeners {
    children: Vec<Weak<Shared>>,
    actions: Vec<Box<dyn FnOnce() + Send>>,
    /// Closing it wakes whoever polls the reader.
    pipe: Option<(Arc<PipeReader>, PipeWriter)>,
}

impl Stop {
    pub fn requested(&self) -> bool {
        self.0.requested.load(Ordering::Acquire)
    }

    pub fn request(&self) {
        self.0.requested.store(true, Ordering::Release);
        let listeners = std::mem::take(&mut *lock(&self.0.listeners));
        self.0.changed.notify_all();
        listeners.children.iter().filter_map(Weak::upgrade).for_each(|child| Self(child).request());
        listeners.actions.into_iter().for_each(|action| action());
    }

    /// A stop that follows this one, and can also be requested alone.
    pub fn child(&self) -> Self {
        let child = Self::default();
        let mut listeners = lock(&self.0.listeners);
        child.0.requested.store(self.requested(), Ordering::Release);
        listeners.children.retain(|child| child.strong_count() > 0);
        listeners.children.push(Arc::downgrade(&child.0));
        child
    }

    /// Runs a brief action when the stop is requested, or now if it has been.
    pub fn on_request(&self, action: impl FnOnce() + Send + 'static) {
        let mut listeners = lock(&self.0.listeners);
        if self.requested() {
            drop(listeners);
            action();
        } else {
            listeners.actions.push(Box::new(action));
        }
    }

    /// Sleeps, and returns false if a stop cut the sleep short.
    pub fn sleep(&self, duration: Duration) -> bool {
        let waited =
            self.0.changed.wait_timeout_while(lock(&self.0.listeners), duration, |_| !self.requested());
        drop(waited.unwrap_or_else(PoisonError::into_inner));
        !self.requested()
    }

    /// Waits until reading `source` would not block. Returns false if a stop came first.
    pub fn wait_readable(&self, source: impl AsFd) -> io::Result<bool> {
        let stopped = {
            let mut listeners = lock(&self.0.listeners);
            if self.requested() {
                return Ok(false);
            }
            let pipe = match listeners.pipe.take() {
                Some(pipe) => pipe,
                None => io::pipe().map(|(reader, writer)| (Arc::new(reader), writer))?,
            };
            Arc::clone(&listeners.pipe.insert(pipe).0)
        };
        let mut watched = [PollFd::new(&source, PollFlags::IN), PollFd::new(&stopped, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut watched, None))?;
        Ok(!self.requested())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reaches_children_but_not_parents() {
        let parent = Stop::default();
        let (first, second) = (parent.child(), parent.child());
        first.request();
        assert!(!parent.requested() && !second.requested());
        parent.request();
        assert!(second.requested() && parent.child().requested());
    }

    #[test]
    fn wakes_sleepers_and_readers() {
        let stop = Stop::default();
        let (silent, _open) = io::pipe().unwrap();
        std::thread::scope(|scope| {
            let sleeper = scope.spawn(|| stop.sleep(Duration::MAX));
            let reader = scope.spawn(|| stop.wait_readable(&silent).unwrap());
            stop.request();
            assert!(!sleeper.join().unwrap() && !reader.join().unwrap());
        });
    }
}
