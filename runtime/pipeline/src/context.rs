//! What the inputs of one run share.

use std::sync::{Arc, OnceLock};

use pipesmith_core::{Error, Message, Result};
use pipesmith_host::log_error;
use pipesmith_host::stop::Stop;

use crate::ack::number_origins;
use crate::{Ack, Cause, Monitor, Output, Refusal, Trail, Turn};

/// An input's view of the run: when to stop reading, and where its chunks are accounted for.
#[derive(Clone)]
pub struct Context {
    stop: Stop,
    run: Arc<Run>,
}

struct Run {
    stop: Stop,
    threads: usize,
    room_in_buffer: OnceLock<Box<dyn Fn() -> usize + Send + Sync>>,
    state: Monitor<State>,
}

#[derive(Default)]
struct State {
    unsettled_chunks: usize,
    failure: Option<Error>,
}

impl Context {
    pub fn new(threads: usize) -> Self {
        let stop = Stop::default();
        let run =
            Run { stop: stop.clone(), threads, room_in_buffer: OnceLock::new(), state: Monitor::default() };
        Self { stop, run: Arc::new(run) }
    }

    /// Requested when the input should stop reading.
    pub fn stop(&self) -> &Stop {
        &self.stop
    }

    /// The context of a child input that can be stopped alone.
    pub fn child(&self) -> Self {
        Self { stop: self.stop.child(), run: Arc::clone(&self.run) }
    }

    /// How many threads processors may keep busy.
    pub fn threads(&self) -> usize {
        self.run.threads
    }

    /// How many more bytes the run's buffer would take.
    pub fn room_in_buffer(&self) -> usize {
        self.run.room_in_buffer.get().map_or(0, |room| room())
    }

    /// Called by the run's one buffer. `room` must not wait for an output.
    pub fn measure_buffer_with(&self, room: impl Fn() -> usize + Send + Sync + 'static) {
        self.run.room_in_buffer.get_or_init(|| Box::new(room));
    }

    /// Ends the run with this cause, once what was read is finished. The first cause is kept.
    pub fn fail(&self, cause: Error) {
        self.run.state.lock().failure.get_or_insert(cause);
        self.run.stop.request();
    }

    /// Sends a chunk from a source that has nothing to acknowledge. What is refused is logged and lost.
    pub fn send(&self, to: &dyn Output, messages: Vec<Message>) {
        self.send_then(to, messages, |_| {});
    }

    /// As [`Self::send`], and later tells `then` whether every message was written.
    pub fn send_then(
        &self,
        to: &dyn Output,
        messages: Vec<Message>,
        then: impl FnOnce(bool) + Send + 'static,
    ) {
        self.send_in_turn(to, messages, Turn::default(), then);
    }

    /// As [`Self::send_then`], from a source that [is read in turns](crate::turn).
    pub fn send_in_turn(
        &self,
        to: &dyn Output,
        mut messages: Vec<Message>,
        turn: Turn,
        then: impl FnOnce(bool) + Send + 'static,
    ) {
        number_origins(&mut messages);
        let ack = self.ack(Trail::default(), |refusals| {
            then(refusals.is_empty());
            for Refusal { cause, .. } in refusals {
                if let Cause::Transient(error) = cause {
                    log_error!("a message was refused, and is not sent again: {error}");
                }
            }
        });
        to.write_in_turn(messages, ack, turn);
    }

    /// The acknowledgement of a new chunk, whose messages' origins count from 0. The run does not
    /// end before `settle` has returned, and a permanent refusal fails it.
    pub fn ack(&self, trail: Trail, settle: impl FnOnce(&[Refusal]) + Send + 'static) -> Ack {
        self.run.state.lock().unsettled_chunks += 1;
        let context = self.clone();
        Ack::new(trail, move |refusals| {
            settle(&refusals);
            let permanent = refusals.into_iter().find(|refusal| matches!(refusal.cause, Cause::Permanent(_)));
            if let Some(Refusal { cause: Cause::Permanent(error), .. }) = permanent {
                context.fail(error);
            }
            let mut state = context.run.state.lock();
            state.unsettled_chunks -= 1;
            if state.unsettled_chunks == 0 {
                context.run.state.notify();
            }
        })
    }

    /// Waits until every chunk is settled.
    pub fn wait_until_settled(&self) {
        drop(self.run.state.wait_until(|state| state.unsettled_chunks == 0));
    }

    /// The cause that the run failed with, if it has.
    pub fn outcome(&self) -> Result<()> {
        self.run.state.lock().failure.clone().map_or(Ok(()), Err)
    }
}
