//! A queue between threads, bounded in bytes.

use std::collections::VecDeque;

use pipesmith_pipeline::Monitor;

pub(crate) struct Queue<T> {
    max_bytes: usize,
    state: Monitor<State<T>>,
}

struct State<T> {
    items: VecDeque<(T, usize)>,
    bytes: usize,
    closed: bool,
}

impl<T> Default for State<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), bytes: 0, closed: false }
    }
}

impl<T> Queue<T> {
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, state: Monitor::default() }
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.fits(bytes, &self.state.lock())
    }

    fn fits(&self, bytes: usize, state: &State<T>) -> bool {
        state.items.is_empty() || state.bytes + bytes <= self.max_bytes
    }

    pub fn bytes(&self) -> usize {
        self.state.lock().bytes
    }

    /// `most` is asked again whenever the queue changes.
    pub fn wait_until_at_most(&self, most: impl Fn() -> usize) {
        drop(self.state.wait_until(|state| state.bytes <= most()));
    }

    /// Waits for room, which an empty queue has for anything. A closed queue gives the item back.
    pub fn push(&self, item: T, bytes: usize) -> Result<(), T> {
        let mut state = self.state.wait_until(|state| state.closed || self.fits(bytes, state));
        if state.closed {
            return Err(item);
        }
        state.bytes += bytes;
        state.items.push_back((item, bytes));
        self.state.notify();
        Ok(())
    }

    /// Waits for an item. Gives `None` once the queue is closed and empty.
    pub fn pop(&self) -> Option<T> {
        let mut state = self.state.wait_until(|state| state.closed || !state.items.is_empty());
        let (item, bytes) = state.items.pop_front()?;
        state.bytes -= bytes;
        self.state.notify();
        Some(item)
    }

    pub fn close(&self) {
        self.state.lock().closed = true;
        self.state.notify();
    }

    pub fn reopen(&self) {
        self.state.lock().closed = false;
    }
}
