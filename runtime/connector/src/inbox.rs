//! What a connection's own thread has received, until another thread takes it.

use std::collections::VecDeque;
use std::time::Duration;

use pipesmith_core::{Error, Result};
use pipesmith_pipeline::{Monitor, chunk};

const MAX_BYTES: usize = 8 << 20;

pub struct Inbox<T>(Monitor<State<T>>);

struct State<T> {
    /// Each with its size in bytes.
    items: VecDeque<(T, usize)>,
    bytes: usize,
    end: Option<Error>,
}

impl<T> Default for State<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), bytes: 0, end: None }
    }
}

impl<T> Default for Inbox<T> {
    fn default() -> Self {
        Self(Monitor::default())
    }
}

impl<T> Inbox<T> {
    /// Waits for room for an item that owns this many bytes. An inbox that has ended drops it.
    pub fn push(&self, item: T, bytes: usize) {
        let mut state = self.0.wait_until(|state| state.end.is_some() || state.bytes < MAX_BYTES);
        if state.end.is_none() {
            let bytes = bytes + size_of::<T>();
            state.bytes += bytes;
            state.items.push_back((item, bytes));
            // Only an empty inbox is waited on.
            if state.items.len() == 1 {
                self.0.notify();
            }
        }
    }

    /// Takes up to a chunk of items, or none if `patience` passes. After the last, it says why it ended.
    pub fn take(&self, patience: Duration) -> Result<Vec<T>> {
        let mut state = self.0.lock();
        if state.items.is_empty() && state.end.is_none() {
            state = self.0.wait(state, patience);
        }
        if let Some(cause) = state.end.as_ref().filter(|_| state.items.is_empty()) {
            return Err(cause.clone());
        }
        let count = state.items.len().min(chunk::MAX_MESSAGES);
        let (items, sizes): (_, Vec<usize>) = state.items.drain(..count).unzip();
        state.bytes -= sizes.iter().sum::<usize>();
        self.0.notify();
        Ok(items)
    }

    /// Either side may end it. The first cause is kept.
    pub fn end(&self, cause: Error) {
        self.0.lock().end.get_or_insert(cause);
        self.0.notify();
    }

    pub fn close(&self) {
        self.end(Error::new("the connection was closed"));
    }

    pub fn has_ended(&self) -> bool {
        self.0.lock().end.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_what_it_holds_before_its_end_and_frees_a_waiting_thread() {
        let inbox = Inbox::default();
        assert_eq!(inbox.take(Duration::ZERO).unwrap(), [0; 0]);
        inbox.push(1, MAX_BYTES);
        std::thread::scope(|scope| {
            scope.spawn(|| inbox.push(2, 1));
            inbox.end(Error::new("reset"));
        });
        assert_eq!(inbox.take(Duration::ZERO).unwrap(), [1]);
        assert_eq!(inbox.take(Duration::ZERO).unwrap_err().to_string(), "reset");
    }
}
