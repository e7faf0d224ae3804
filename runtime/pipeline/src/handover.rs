//! Passes what one output has settled to the next, as a `fallback` or a sequence does.
//!
//! The next may be the same resource, or one that is handing over to this one. A thread that makes room
//! in an output must therefore never wait for room, so another thread writes in its place.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::time::Duration;

use pipesmith_core::Message;

use crate::{Ack, Cause, Monitor, Sink, back_pressure};

/// New chunks are held back while more than this many wait for the next output.
const MAX_WAITING: usize = 2;
/// How long the thread outlives its last write.
const LINGER: Duration = Duration::from_secs(1);

thread_local!(static MAKES_ROOM: Cell<bool> = const { Cell::new(false) });

/// Called by an output's own thread, if writes to that output may wait for it.
pub fn this_thread_makes_room() {
    MAKES_ROOM.set(true);
}

#[derive(Clone, Default)]
pub struct Handover(Arc<Monitor<Waiting>>);

#[derive(Default)]
struct Waiting {
    writes: VecDeque<(Sink, Vec<Message>, Ack)>,
    writer: Option<ThreadId>,
    is_writing: bool,
}

impl Waiting {
    /// Whether this thread may wait for `to`, and would overtake nothing.
    fn allows_writing_now(&self, to: &Sink) -> bool {
        if self.writer.is_some_and(|writer| writer == thread::current().id()) {
            self.writes.iter().all(|(other, ..)| !Arc::ptr_eq(other, to))
        } else {
            !MAKES_ROOM.get() && self.writes.is_empty() && !self.is_writing
        }
    }
}

impl Handover {
    /// Bounds what waits. It comes before each write whose outcome may be handed over.
    pub fn wait_for_room(&self) {
        let has_room = |waiting: &Waiting| waiting.writes.len() <= MAX_WAITING;
        back_pressure::wait_for_room(&self.0, |waiting| waiting.writer, has_room);
    }

    /// Writes now or soon. Each output is written in the order of the calls.
    pub fn write(&self, to: &Sink, messages: Vec<Message>, ack: Ack) {
        let mut waiting = self.0.lock();
        if waiting.allows_writing_now(to) {
            drop(waiting);
            return to.write(messages, ack);
        }
        if waiting.writer.is_none() {
            let handover = self.clone();
            match pipesmith_host::spawn("handover", move || handover.write_waiting()) {
                Ok(writer) => waiting.writer = Some(writer.thread().id()),
                Err(cause) => {
                    drop(waiting);
                    return ack.refuse_all(&messages, &Cause::Permanent(cause));
                }
            }
        }
        waiting.writes.push_back((Arc::clone(to), messages, ack));
        self.0.notify();
    }

    fn write_waiting(&self) {
        // Whoever waits for room here may hold an output that contains this one.
        this_thread_makes_room();
        loop {
            let mut waiting = self.0.lock();
            waiting.is_writing = false;
            if waiting.writes.is_empty() {
                waiting = self.0.wait(waiting, LINGER);
            }
            let Some((to, messages, ack)) = waiting.writes.pop_front() else {
                waiting.writer = None;
                return;
            };
            waiting.is_writing = true;
            drop(waiting);
            self.0.notify();
            to.write(messages, ack);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::sync::mpsc::{self, SyncSender};

    use pipesmith_core::Bytes;

    use super::*;
    use crate::{Output, Trail};

    /// Each write waits until its message is taken.
    struct Full(Mutex<SyncSender<Bytes>>);

    impl Output for Full {
        fn write(&self, messages: Vec<Message>, ack: Ack) {
            self.0.lock().unwrap().send(messages[0].content().clone()).unwrap();
            ack.done();
        }
    }

    #[test]
    fn a_thread_that_makes_room_never_waits_and_no_other_overtakes_it() {
        let (send, taken) = mpsc::sync_channel(0);
        let (handover, full): (_, Sink) = (Handover::default(), Arc::new(Full(Mutex::new(send))));
        let write =
            |content| handover.write(&full, vec![Message::new(content)], Ack::new(Trail::default(), drop));
        let making_room = || {
            this_thread_makes_room();
            ["a", "b", "c", "d"].into_iter().for_each(write);
        };
        thread::scope(|scope| _ = scope.spawn(making_room));
        write("e");
        assert_eq!(Vec::from_iter(taken.iter().take(5)), ["a", "b", "c", "d", "e"]);
    }
}
