//! The replies that `sync_response` sends back to the input that a message came from.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use pipesmith_core::Message;
use pipesmith_host::lock;

use crate::Batch;

thread_local! {
    static CURRENT: RefCell<Option<Replies>> = const { RefCell::new(None) };
}

/// The replies to one chunk. An input that can answer puts one in its acknowledgement's trail.
#[derive(Clone, Default)]
pub struct Replies(Arc<Mutex<Vec<Batch>>>);

impl Replies {
    pub fn push(&self, batch: &[Message]) {
        lock(&self.0).push(batch.to_vec());
    }

    pub fn take(&self) -> Vec<Batch> {
        std::mem::take(&mut lock(&self.0))
    }
}

/// Stores a reply to the chunk that this thread is processing, if its input can answer.
pub fn store(batch: &[Message]) {
    CURRENT.with_borrow(|replies| replies.iter().for_each(|replies| replies.push(batch)));
}

/// Where [`store`] puts replies on this thread.
pub fn current() -> Option<Replies> {
    CURRENT.with_borrow(Clone::clone)
}

/// Runs `work` with [`store`] writing to `replies`.
pub fn within<T>(replies: Option<Replies>, work: impl FnOnce() -> T) -> T {
    let outer = CURRENT.replace(replies);
    let result = work();
    CURRENT.set(outer);
    result
}
