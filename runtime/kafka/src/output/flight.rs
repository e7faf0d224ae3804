//! Chunks whose records are on their way.

use std::sync::{Arc, Mutex};

use pipesmith_core::Message;
use pipesmith_host::lock;
use pipesmith_pipeline::ack::{WHOLE_BATCH, causes};
use pipesmith_pipeline::{Ack, Cause, Monitor, Refusal, chunk};

/// No chunk is let in while this much is undelivered.
const MAX_UNDELIVERED_BYTES: usize = 8 << 20;
/// About what librdkafka keeps beside a record.
const RECORD_OVERHEAD: usize = 256;

/// Each of its records holds it, and it settles its chunk once the last lets go.
pub struct Flight {
    ack: Option<Ack>,
    batches: Vec<u32>,
    origins: Vec<u32>,
    /// By index in the chunk.
    refusals: Mutex<Vec<Refusal>>,
    retry_as_batch: bool,
    bytes: usize,
    undelivered_bytes: Arc<Monitor<usize>>,
}

impl Flight {
    /// Waits for room.
    pub fn start(
        messages: &[Message],
        ack: Ack,
        retry_as_batch: bool,
        undelivered_bytes: &Arc<Monitor<usize>>,
    ) -> Self {
        let bytes = chunk::weight(messages) + messages.len() * RECORD_OVERHEAD;
        *undelivered_bytes.wait_until(|&bytes| bytes <= MAX_UNDELIVERED_BYTES) += bytes;
        let (batches, origins) = messages.iter().map(|message| (message.batch, message.origin)).unzip();
        let (refusals, undelivered_bytes) = (Mutex::default(), Arc::clone(undelivered_bytes));
        Self { ack: Some(ack), batches, origins, refusals, retry_as_batch, bytes, undelivered_bytes }
    }

    pub fn refuse(&self, index: u32, cause: Cause) {
        let widens = self.retry_as_batch && matches!(cause, Cause::Transient(_));
        lock(&self.refusals)
            .push(Refusal { origin: if widens { index | WHOLE_BATCH } else { index }, cause });
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        *self.undelivered_bytes.lock() -= self.bytes;
        self.undelivered_bytes.notify();
        let (Some(ack), refusals) = (self.ack.take(), lock(&self.refusals)) else { return };
        if !refusals.is_empty() {
            for (&origin, cause) in self.origins.iter().zip(causes(&self.batches, &refusals)) {
                cause.into_iter().for_each(|cause| ack.refuse(origin, cause.clone()));
            }
        }
        ack.done();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use pipesmith_core::Error;
    use pipesmith_pipeline::Trail;

    use super::*;

    #[test]
    fn a_failure_covers_its_message_or_with_retry_as_batch_its_batch() {
        let refused = |retry_as_batch| {
            let messages = [(0, 7), (1, 8), (1, 9)].map(|(batch, origin)| {
                let mut message = Message::new("x");
                (message.batch, message.origin) = (batch, origin);
                message
            });
            let ((settle, settled), undelivered) = (mpsc::channel(), Arc::default());
            let ack = Ack::new(Trail::default(), move |refusals| settle.send(refusals).unwrap());
            Flight::start(&messages, ack, retry_as_batch, &undelivered)
                .refuse(2, Cause::Transient(Error::new("no")));
            assert_eq!(*undelivered.lock(), 0);
            settled.recv().unwrap().iter().map(|refusal| refusal.origin).collect::<Vec<_>>()
        };
        assert_eq!([refused(false), refused(true)], [vec![9], vec![8, 9]]);
    }
}
