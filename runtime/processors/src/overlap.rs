//! Overlapping work that may wait.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use pipesmith_host::spawn_scoped;
use pipesmith_pipeline::reply;

/// The most threads that one batch takes, however large it is.
pub(crate) const MAX_THREADS: usize = 256;

/// Maps `items` on up to `threads` threads, this one included, and keeps their order.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let threads = threads.min(items.len()).min(MAX_THREADS);
    if threads <= 1 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return results };
            results.push((index, work(item)));
        }
    };
    let mut results = thread::scope(|scope| {
        // A thread that can't be had leaves more turns to the others.
        let spawn = |_| {
            let replies = reply::current();
            spawn_scoped(scope, "overlap", move || reply::within(replies, take_turns)).ok()
        };
        let helpers: Vec<_> = (1..threads).map_while(spawn).collect();
        let mut results = take_turns();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    #[test]
    fn items_overlap_and_keep_their_order() {
        let all_started = Barrier::new(3);
        let doubled = super::map(&[1, 2, 3], 8, |item| {
            all_started.wait();
            item * 2
        });
        assert_eq!(doubled, [2, 4, 6]);
    }
}
