//! Outputs.

use std::sync::{Arc, Mutex};

use pipesmith_core::{Message, Result};
use pipesmith_host::lock;

use crate::{Ack, Processors, Turn, reply};

/// Where an input, or a step on the way, sends its chunks.
pub type Sink = Arc<dyn Output>;

pub trait Output: Send + Sync {
    /// Takes a chunk, blocking while it has no room. It gives up `ack` once the chunk is written,
    /// which may be after it returns.
    fn write(&self, messages: Vec<Message>, ack: Ack);

    /// As [`Self::write`], for a source that [is read in turns](crate::turn). Only an output that hands
    /// each chunk straight on, whole, may hand the turn on with it. Any other keeps it until the chunk is taken.
    fn write_in_turn(&self, messages: Vec<Message>, ack: Ack, turn: Turn) {
        self.write(messages, ack);
        drop(turn);
    }

    /// Whether it can refuse a message with [`crate::Cause::Transient`]. If not, nobody keeps copies to send again.
    fn may_ask_again(&self) -> bool {
        true
    }

    /// The input has ended: write what is held back, and hold nothing back from now on.
    fn drain(&self) {}

    /// Called once every chunk is settled.
    fn close(&self) -> Result<()> {
        Ok(())
    }
}

/// An output with the `processors` that stand beside it.
pub fn processed(output: Box<dyn Output>, processors: Processors) -> Box<dyn Output> {
    if processors.is_empty() {
        output
    } else {
        Box::new(Processed { processors, ordered: Mutex::new(()), output })
    }
}

struct Processed {
    processors: Processors,
    /// Held while steps that share state run.
    ordered: Mutex<()>,
    output: Box<dyn Output>,
}

impl Output for Processed {
    fn write(&self, mut messages: Vec<Message>, ack: Ack) {
        let ordered = self.processors.has_ordered_steps().then(|| lock(&self.ordered));
        reply::within(ack.trail.replies.clone(), || self.processors.run_chunk(&mut messages));
        drop(ordered);
        forward(&*self.output, messages, ack);
    }

    fn may_ask_again(&self) -> bool {
        self.output.may_ask_again()
    }

    fn drain(&self) {
        self.output.drain();
    }

    fn close(&self) -> Result<()> {
        self.processors.close();
        self.output.close()
    }
}

/// Writes what processors or a filter have left of a chunk, if anything.
pub fn forward(to: &dyn Output, mut messages: Vec<Message>, ack: Ack) {
    if ack.trail.refuses_flagged {
        ack.refuse_flagged(&mut messages);
    }
    if messages.is_empty() { ack.done() } else { to.write(messages, ack) }
}

/// Closes every output, and gives the first error.
pub fn close_all<'a>(outputs: impl IntoIterator<Item = &'a dyn Output>) -> Result<()> {
    outputs.into_iter().map(Output::close).fold(Ok(()), Result::and)
}

impl Output for Sink {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        (**self).write(messages, ack);
    }

    fn write_in_turn(&self, messages: Vec<Message>, ack: Ack, turn: Turn) {
        (**self).write_in_turn(messages, ack, turn);
    }

    fn may_ask_again(&self) -> bool {
        (**self).may_ask_again()
    }

    fn drain(&self) {
        (**self).drain();
    }

    fn close(&self) -> Result<()> {
        (**self).close()
    }
}
