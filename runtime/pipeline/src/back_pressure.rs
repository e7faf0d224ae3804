//! Waits that only bound memory, and so can be left out where they would never end.
//!
//! Outputs that name the same resources in different orders can each be waiting for the other.

use std::sync::Mutex;
use std::thread::{self, ThreadId};

use pipesmith_host::lock;

use crate::Monitor;

/// Each waiting thread, and the one that it waits for.
static WAITS: Mutex<Vec<(ThreadId, ThreadId)>> = Mutex::new(Vec::new());

/// Calls `wait`, which lasts until `other` gets on, unless `other` is this thread or is waiting for it.
pub fn wait_for(other: ThreadId, wait: impl FnOnce()) {
    let (this_thread, mut waits) = (thread::current().id(), lock(&WAITS));
    let awaited_by = |thread: &ThreadId| waits.iter().find(|wait| wait.0 == *thread).map(|wait| wait.1);
    if std::iter::successors(Some(other), awaited_by).any(|thread| thread == this_thread) {
        return;
    }
    waits.push((this_thread, other));
    drop(waits);
    wait();
    lock(&WAITS).retain(|wait| wait.0 != this_thread);
}

/// Waits, as [`wait_for`] does, until a queue has room or the thread that was emptying it has left.
pub(crate) fn wait_for_room<T>(
    queue: &Monitor<T>,
    emptied_by: impl Fn(&T) -> Option<ThreadId>,
    has_room: impl Fn(&T) -> bool,
) {
    let awaited = |state: &T| emptied_by(state).filter(|_| !has_room(state));
    let Some(other) = awaited(&queue.lock()) else { return };
    wait_for(other, || drop(queue.wait_until(|state| awaited(state) != Some(other))));
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    fn waits_for(other: ThreadId) -> bool {
        let mut waited = false;
        wait_for(other, || waited = true);
        waited
    }

    #[test]
    fn only_a_wait_that_would_close_a_circle_is_left_out() {
        let this_thread = thread::current().id();
        assert!(!waits_for(this_thread));

        let ((begin, begun), (release, released)) = (mpsc::channel(), mpsc::channel());
        let direct = thread::spawn(move || {
            wait_for(this_thread, || {
                begin.send(()).unwrap();
                released.recv().unwrap()
            })
        });
        let direct_id = direct.thread().id();
        begun.recv().unwrap();
        assert!(!waits_for(direct_id));
        assert!(thread::spawn(move || waits_for(direct_id)).join().unwrap());

        release.send(()).unwrap();
        direct.join().unwrap();
        assert!(waits_for(direct_id));
    }
}
