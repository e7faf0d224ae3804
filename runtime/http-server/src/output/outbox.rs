//! The batches that wait for a client.

use std::collections::VecDeque;
use std::sync::Arc;

use pipesmith_core::{Bytes, Message, Result};
use pipesmith_pipeline::{Ack, Monitor, chunk};
use pipesmith_serve::runtime;
use pipesmith_serve::tokio::runtime::Runtime;
use pipesmith_serve::tokio::sync::Notify;

pub struct Outbox {
    state: Monitor<State>,
    /// Wakes the clients, as the monitor wakes the writers.
    filled: Notify,
    runtime: &'static Runtime,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<(Vec<Bytes>, Ack)>,
    is_closed: bool,
}

/// Batches on their way to a client. If it is dropped unsent, they go to the next client.
pub struct Taken {
    batches: Vec<(Vec<Bytes>, Ack)>,
    outbox: Arc<Outbox>,
}

impl Outbox {
    pub fn new() -> Result<Self> {
        Ok(Self { state: Monitor::default(), filled: Notify::new(), runtime: runtime()? })
    }

    /// Waits until the chunk before has been taken.
    pub fn put(&self, messages: &[Message], ack: Ack) {
        let contents = |batch: &[Message]| Vec::from_iter(batch.iter().map(Message::content).cloned());
        let batches = chunk::batches(messages).map(|batch| (contents(batch), ack.share()));
        self.state.wait_until(|state| state.waiting.is_empty()).waiting.extend(batches);
        self.filled.notify_waiters();
        ack.done();
    }

    /// Waits for a batch, and takes up to `most`. `None` means that it has closed.
    pub async fn take(self: &Arc<Self>, most: usize) -> Option<Taken> {
        loop {
            let filled = self.filled.notified();
            {
                let mut state = self.state.lock();
                let count = most.min(state.waiting.len());
                if count > 0 {
                    self.state.notify();
                    return Some(Taken {
                        batches: state.waiting.drain(..count).collect(),
                        outbox: Arc::clone(self),
                    });
                }
                if state.is_closed {
                    return None;
                }
            }
            filled.await;
        }
    }

    pub fn close(&self) {
        self.state.lock().is_closed = true;
        self.filled.notify_waiters();
    }
}

impl Taken {
    pub fn batches(&self) -> impl Iterator<Item = &[Bytes]> {
        self.batches.iter().map(|(contents, _)| contents.as_slice())
    }

    pub fn sent(mut self) {
        let batches = std::mem::take(&mut self.batches);
        // An acknowledgement may run other outputs.
        self.outbox.runtime.spawn_blocking(move || batches.into_iter().for_each(|(_, ack)| ack.done()));
    }
}

impl Drop for Taken {
    fn drop(&mut self) {
        if !self.batches.is_empty() {
            let mut state = self.outbox.state.lock();
            self.batches.drain(..).rev().for_each(|batch| state.waiting.push_front(batch));
            self.outbox.filled.notify_waiters();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use pipesmith_pipeline::Trail;

    use super::*;

    #[test]
    fn what_one_client_drops_goes_to_the_next_in_order() {
        let (outbox, mut messages) = (Arc::new(Outbox::new().unwrap()), Vec::new());
        ["a", "b", "c"].into_iter().for_each(|text| chunk::push_batch(&mut messages, [Message::new(text)]));
        let (settle, settled) = mpsc::channel();
        outbox.put(&messages, Ack::new(Trail::default(), move |refusals| settle.send(refusals).unwrap()));
        let take = |most| outbox.runtime.block_on(outbox.take(most));
        drop(take(2));
        let taken = take(9).unwrap();
        assert_eq!(Vec::from_iter(taken.batches().flatten().cloned()), ["a", "b", "c"]);
        assert!(settled.try_recv().is_err());
        taken.sent();
        assert!(settled.recv().unwrap().is_empty());
        outbox.close();
        assert!(take(1).is_none());
    }
}
