//! The input or output that a thread works for, so that a connector needn't be told whose it is.

use std::cell::Cell;

use pipesmith_core::Site;

thread_local!(static OWNER: Cell<Option<Site>> = const { Cell::new(None) });

pub fn current() -> Option<Site> {
    OWNER.get()
}

/// Threads that `work` starts with [`crate::spawn`] or [`crate::spawn_scoped`] have the same owner.
pub fn within<T>(owner: Option<Site>, work: impl FnOnce() -> T) -> T {
    let outer = OWNER.replace(owner);
    let result = work();
    OWNER.set(outer);
    result
}

/// `work`, which has this thread's owner wherever it runs.
pub(crate) fn inherited_by<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let owner = current();
    move || within(owner, work)
}
