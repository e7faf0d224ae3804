//! Makes an output of a client whose writes block, with several of them in flight.

use std::collections::VecDeque;
use std::sync::Arc;

use pipesmith_core::{Error, Message, Result};
use pipesmith_pipeline::reply::Replies;
use pipesmith_pipeline::{Ack, Cause, Monitor, Output, chunk, handover};

/// How much may wait for a free writer, beyond one chunk.
const MAX_QUEUED_BYTES: usize = 8 << 20;

pub trait Writer: Send + Sync + 'static {
    /// Writes whole logical batches, and returns once the service has accepted or refused each
    /// message. While the service is down it may wait, or refuse them as transient.
    fn write(&self, messages: &[Message], refused: &Refused);

    /// Whether each logical batch is a write of its own, such as a request, that should overlap
    /// with others. If not, it is given whole chunks, which it can send in one round trip.
    fn writes_by_batch(&self) -> bool {
        false
    }

    fn close(&self) -> Result<()> {
        Ok(())
    }
}

/// Takes note of the messages that were not written.
pub struct Refused<'a>(&'a Ack);

impl Refused<'_> {
    /// Another attempt may succeed.
    pub fn for_now(&self, messages: &[Message], cause: &Error) {
        messages.iter().for_each(|message| self.0.refuse(message.origin, Cause::Transient(cause.clone())));
    }

    /// No attempt can succeed: a `fallback` takes them, or the run ends.
    pub fn for_good(&self, messages: &[Message], cause: &Error) {
        messages.iter().for_each(|message| self.0.refuse(message.origin, Cause::Permanent(cause.clone())));
    }

    /// Where the service's answers go, if the input can pass them on.
    pub fn replies(&self) -> Option<&Replies> {
        self.0.trail.replies.as_ref()
    }
}

/// With a `max_in_flight` of 1, writes keep their order.
pub fn output(writer: impl Writer, max_in_flight: usize) -> Box<dyn Output> {
    let shared = Shared { writer: Box::new(writer), queue: Monitor::default() };
    Box::new(InFlight { shared: Arc::new(shared), max_threads: max_in_flight.max(1) })
}

struct InFlight {
    shared: Arc<Shared>,
    max_threads: usize,
}

struct Shared {
    writer: Box<dyn Writer>,
    queue: Monitor<Queue>,
}

#[derive(Default)]
struct Queue {
    writes: VecDeque<(Vec<Message>, Ack)>,
    /// Of the writes that wait, and of those in flight.
    bytes: usize,
    in_flight: usize,
    threads: usize,
    closed: bool,
}

impl Output for InFlight {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        // A stop waits for the queue, so it holds no more than keeps the writers busy.
        let has_room =
            |queue: &Queue| queue.bytes <= MAX_QUEUED_BYTES && queue.writes.len() <= self.max_threads;
        let mut queue = self.shared.queue.wait_until(has_room);
        queue.bytes += chunk::weight(&messages);
        if self.shared.writer.writes_by_batch() {
            queue.writes.extend(chunk::batches(&messages).map(|batch| (batch.to_vec(), ack.share())));
        } else {
            queue.writes.push_back((messages, ack.share()));
        }
        while queue.threads < self.max_threads.min(queue.in_flight + queue.writes.len()) {
            let shared = Arc::clone(&self.shared);
            match pipesmith_host::spawn("writer", move || shared.work()) {
                Ok(_) => queue.threads += 1,
                Err(_) if queue.threads > 0 => break,
                Err(cause) => {
                    ack.refuse(Message::MANY, Cause::Permanent(cause));
                    queue.writes.clear();
                    queue.bytes = 0;
                }
            }
        }
        self.shared.queue.notify();
        drop(queue);
        ack.done();
    }

    fn close(&self) -> Result<()> {
        self.shared.queue.lock().closed = true;
        self.shared.queue.notify();
        self.shared.writer.close()
    }
}

impl Shared {
    fn work(&self) {
        handover::this_thread_makes_room();
        loop {
            let mut queue = self.queue.wait_until(|queue| queue.closed || !queue.writes.is_empty());
            let Some((messages, ack)) = queue.writes.pop_front() else { return };
            queue.in_flight += 1;
            drop(queue);
            self.writer.write(&messages, &Refused(&ack));
            let mut queue = self.queue.lock();
            queue.bytes -= chunk::weight(&messages);
            queue.in_flight -= 1;
            self.queue.notify();
            drop(queue);
            ack.done();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, mpsc};

    use pipesmith_pipeline::Trail;
    use pipesmith_pipeline::ack::number_origins;

    use super::*;

    /// Finishes no write until three are in flight.
    struct Overlapping(Barrier);

    impl Writer for Overlapping {
        fn write(&self, messages: &[Message], refused: &Refused) {
            self.0.wait();
            if messages[0].content() == "bad" {
                refused.for_now(messages, &Error::new("refused"));
            }
        }

        fn writes_by_batch(&self) -> bool {
            true
        }
    }

    #[test]
    fn batches_overlap_and_fail_alone() {
        let mut messages = Vec::new();
        ["good", "bad", "good"]
            .into_iter()
            .for_each(|text| chunk::push_batch(&mut messages, [Message::new(text)]));
        number_origins(&mut messages);
        let (settle, settled) = mpsc::channel();
        let output = output(Overlapping(Barrier::new(3)), 3);
        output.write(messages, Ack::new(Trail::default(), move |refusals| settle.send(refusals).unwrap()));
        assert_eq!(settled.recv().unwrap().iter().map(|refusal| refusal.origin).collect::<Vec<_>>(), [1]);
        output.close().unwrap();
    }
}
