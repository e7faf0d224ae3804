//! Passes a batcher's chunks on in order, with no lock held.
//!
//! A `fallback` or a sequence that hears of a chunk may write to the same batcher again, on this
//! thread or on one that this thread comes to wait for.

use std::collections::VecDeque;
use std::thread::{self, ThreadId};

use pipesmith_pipeline::{Monitor, back_pressure};

#[derive(Default)]
pub(super) struct Outbox<T>(Monitor<State<T>>);

#[derive(Default)]
struct State<T> {
    items: VecDeque<T>,
    /// The one thread that is passing them on.
    carrier: Option<ThreadId>,
    times_emptied: u64,
}

impl<T> Outbox<T> {
    /// Fixes the item's place in the order. A call of [`Self::empty`] must follow.
    pub fn put(&self, item: T) {
        self.0.lock().items.push_back(item);
    }

    /// Passes every item on. If another call is at it, that one does, and this one waits for it if it can.
    pub fn empty(&self, mut pass_on: impl FnMut(T)) {
        let mut state = self.0.lock();
        if let Some(carrier) = state.carrier {
            let before = state.times_emptied;
            drop(state);
            let wait = || drop(self.0.wait_until(|state| state.times_emptied != before));
            return back_pressure::wait_for(carrier, wait);
        }
        if state.items.is_empty() {
            return;
        }
        state.carrier = Some(thread::current().id());
        while let Some(item) = state.items.pop_front() {
            drop(state);
            pass_on(item);
            state = self.0.lock();
        }
        state.carrier = None;
        state.times_emptied += 1;
        self.0.notify();
    }

    /// For a thread that the carrier can't be waiting for.
    pub fn wait_until_idle(&self) {
        drop(self.0.wait_until(|state| state.carrier.is_none()));
    }
}
