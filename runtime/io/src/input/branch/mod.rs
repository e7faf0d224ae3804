//! Holds a broker's inputs back while an `inproc` loop is busy, except those that the loop runs through.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use pipesmith_core::Message;
use pipesmith_pipeline::{Ack, Context, Output, Sink, Turn};

use crate::pipe::{self, Pipe};

/// For each broker's input from the outermost to this one, whether it reads a pipe.
#[derive(Clone, Default)]
pub(super) struct Branch(Vec<Arc<AtomicBool>>);

thread_local!(static CURRENT: RefCell<Branch> = RefCell::default());

/// Counts the waits of chunks that are not yet passed on.
static HELD_BACK: AtomicUsize = AtomicUsize::new(0);

/// While one is, a quiet broker is not idle.
pub(super) fn is_any_held_back() -> bool {
    HELD_BACK.load(SeqCst) > 0
}

impl Branch {
    pub fn of_this_thread() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    /// Makes this thread a new branch of this one, and gives what its input writes to.
    pub fn fork(&self, to: &Sink, context: &Context) -> Sink {
        let pipes = pipe::all();
        if pipes.is_empty() {
            return Arc::clone(to);
        }
        let reads_a_pipe = Arc::default();
        CURRENT.set(Self(self.0.iter().chain([&reads_a_pipe]).cloned().collect()));
        Arc::new(Yielding { to: Arc::clone(to), pipes, reads_a_pipe, context: context.clone() })
    }

    pub fn never_hold_back(&self) {
        self.0.iter().for_each(|reads_a_pipe| reads_a_pipe.store(true, SeqCst));
    }
}

struct Yielding {
    to: Sink,
    pipes: Vec<Arc<Pipe>>,
    reads_a_pipe: Arc<AtomicBool>,
    context: Context,
}

impl Output for Yielding {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        self.write_in_turn(messages, ack, Turn::default());
    }

    fn write_in_turn(&self, messages: Vec<Message>, ack: Ack, turn: Turn) {
        // In this order, since a reader marks its branches first.
        let holds_back = |pipe: &&Arc<Pipe>| {
            pipe.has_reader() && !self.reads_a_pipe.load(SeqCst) && pipe.is_busy(&self.context)
        };
        let mut waits = 0;
        for pipe in self.pipes.iter().filter(holds_back) {
            waits += 1;
            HELD_BACK.fetch_add(1, SeqCst);
            pipe.wait_while_busy(&self.context);
        }
        self.to.write_in_turn(messages, ack, turn);
        HELD_BACK.fetch_sub(waits, SeqCst);
    }

    fn may_ask_again(&self) -> bool {
        self.to.may_ask_again()
    }

    fn drain(&self) {
        self.to.drain();
    }
}

#[cfg(test)]
mod tests;
