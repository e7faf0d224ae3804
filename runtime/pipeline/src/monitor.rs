//! State that threads wait on.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A mutex with its condition variable.
#[derive(Default)]
pub struct Monitor<T> {
    state: Mutex<T>,
    changed: Condvar,
}

impl<T> Monitor<T> {
    pub fn lock(&self) -> MutexGuard<'_, T> {
        pipesmith_host::lock(&self.state)
    }

    /// Wakes those who wait, after a change.
    pub fn notify(&self) {
        self.changed.notify_all();
    }

    pub fn wait_until(&self, mut ready: impl FnMut(&T) -> bool) -> MutexGuard<'_, T> {
        self.changed.wait_while(self.lock(), |state| !ready(state)).unwrap_or_else(PoisonError::into_inner)
    }

    /// Releases the state until it changes, or at most for `timeout`.
    pub fn wait<'a>(&'a self, state: MutexGuard<'a, T>, timeout: Duration) -> MutexGuard<'a, T> {
        self.changed.wait_timeout(state, timeout).unwrap_or_else(PoisonError::into_inner).0
    }
}
