//! Acknowledgements: how the fate of a chunk gets back to where it came from.

use std::sync::{Arc, Mutex};

use pipesmith_core::{Error, Message};
use pipesmith_host::lock;

use crate::reply::Replies;

/// Set in an origin, it widens it to the whole logical batch of that message.
/// [`Message::MANY`] stands for the whole chunk.
pub const WHOLE_BATCH: u32 = 1 << 31;

/// Why a message was not written, from the least to the most severe.
#[derive(Clone, Debug)]
pub enum Cause {
    /// The stream no longer wants it. It stays unacknowledged, and that is no fault.
    Unwanted,
    /// Another attempt may succeed.
    Transient(Error),
    /// No attempt can succeed: a `fallback` takes the message, or the run ends.
    Permanent(Error),
}

#[derive(Clone, Debug)]
pub struct Refusal {
    /// The [`Message::origin`] of what was refused.
    pub origin: u32,
    pub cause: Cause,
}

/// A share in the duty to write a chunk. When the last share is gone, the maker of the first hears
/// what was refused. A share that is dropped without [`Ack::done`] refuses the whole chunk.
///
/// Giving up a share may run other outputs, so do it on a thread that may block.
#[must_use = "dropping an acknowledgement refuses its chunk"]
pub struct Ack {
    pub trail: Trail,
    shared: Arc<Mutex<Shared>>,
    done: bool,
}

struct Shared {
    refusals: Vec<Refusal>,
    settle: Option<Box<dyn FnOnce(Vec<Refusal>) + Send>>,
}

/// What follows a chunk through the acknowledgements derived from its own.
#[derive(Clone, Default)]
pub struct Trail {
    /// Where `sync_response` puts replies, if the input can send them.
    pub replies: Option<Replies>,
    /// Whether the chunk was refused before.
    pub replayed: bool,
    /// Whether `error_handling` forbids writing a flagged message.
    pub refuses_flagged: bool,
}

impl Ack {
    pub fn new(trail: Trail, settle: impl FnOnce(Vec<Refusal>) + Send + 'static) -> Self {
        let shared = Shared { refusals: Vec::new(), settle: Some(Box::new(settle)) };
        Self { trail, shared: Arc::new(Mutex::new(shared)), done: false }
    }

    /// Stands between this acknowledgement and an output: `settle` gets the messages back as they
    /// are now, those that were refused with their causes, and this share to finish.
    pub fn intercept(
        self,
        messages: &mut [Message],
        settle: impl FnOnce(Vec<(Message, Cause)>, Ack) + Send + 'static,
    ) -> Self {
        let originals = messages.to_vec();
        number_origins(messages);
        Self::new(self.trail.clone(), move |refusals| settle(refused(originals, &refusals), self))
    }

    /// Stands between this acknowledgement and an output, and shows `look` the refusals on their way back.
    pub fn inspect(self, look: impl FnOnce(&[Refusal]) + Send + 'static) -> Self {
        Self::new(self.trail.clone(), move |refusals| {
            look(&refusals);
            lock(&self.shared).refusals.extend(refusals);
            self.done();
        })
    }

    pub fn share(&self) -> Self {
        Self { trail: self.trail.clone(), shared: Arc::clone(&self.shared), done: false }
    }

    /// Notes that the message with this origin was not written.
    pub fn refuse(&self, origin: u32, cause: Cause) {
        lock(&self.shared).refusals.push(Refusal { origin, cause });
    }

    /// Refuses each of the messages, and gives up the share.
    pub fn refuse_all(self, messages: &[Message], cause: &Cause) {
        messages.iter().for_each(|message| self.refuse(message.origin, cause.clone()));
        self.done();
    }

    /// Refuses the flagged messages, and takes them out.
    pub fn refuse_flagged(&self, messages: &mut Vec<Message>) {
        messages.retain(|message| {
            let Some(failure) = message.failure() else { return true };
            let error = failure.error.clone().context("rejected due to failed processing");
            self.refuse(message.origin, Cause::Transient(error));
            false
        });
    }

    /// Gives up the share: all that it covers and has not refused is written or deliberately dropped.
    pub fn done(mut self) {
        self.done = true;
    }
}

impl Drop for Ack {
    fn drop(&mut self) {
        if !self.done {
            self.refuse(
                Message::MANY,
                Cause::Transient(Error::new("an output let go of messages unwritten")),
            );
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if let Some(settle) = self.settle.take() {
            settle(std::mem::take(&mut self.refusals));
        }
    }
}

impl Cause {
    pub fn error(&self) -> Option<&Error> {
        match self {
            Self::Unwanted => None,
            Self::Transient(error) | Self::Permanent(error) => Some(error),
        }
    }

    fn severity(&self) -> u8 {
        match self {
            Self::Unwanted => 0,
            Self::Transient(_) => 1,
            Self::Permanent(_) => 2,
        }
    }
}

/// Makes each message its own origin, as a chunk with a new acknowledgement needs.
pub fn number_origins(messages: &mut [Message]) {
    (0..).zip(messages).for_each(|(index, message)| message.origin = index);
}

fn refused(originals: Vec<Message>, refusals: &[Refusal]) -> Vec<(Message, Cause)> {
    if refusals.is_empty() {
        return Vec::new();
    }
    let batches: Vec<u32> = originals.iter().map(|message| message.batch).collect();
    let causes = causes(&batches, refusals);
    originals.into_iter().zip(causes).filter_map(|(message, cause)| Some((message, cause?.clone()))).collect()
}

/// The most severe cause for each message of a chunk, given the messages' batch numbers.
pub fn causes<'a>(batches: &[u32], refusals: &'a [Refusal]) -> Vec<Option<&'a Cause>> {
    fn worsen<'a>(slot: &mut Option<&'a Cause>, cause: Option<&'a Cause>) {
        if cause.map(Cause::severity) > slot.map(Cause::severity) {
            *slot = cause;
        }
    }
    let (mut own, mut of_batch, mut of_chunk) = (vec![None; batches.len()], vec![None; batches.len()], None);
    for Refusal { origin, cause } in refusals {
        let slots = if origin & WHOLE_BATCH == 0 { &mut own } else { &mut of_batch };
        worsen(slots.get_mut((origin & !WHOLE_BATCH) as usize).unwrap_or(&mut of_chunk), Some(cause));
    }
    let mut start = 0;
    for batch in batches.chunk_by(|a, b| a == b) {
        let members = start..start + batch.len();
        start = members.end;
        let mut shared = of_chunk;
        of_batch[members.clone()].iter().for_each(|cause| worsen(&mut shared, *cause));
        own[members].iter_mut().for_each(|slot| worsen(slot, shared));
    }
    own
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn settles_after_the_last_share_and_a_dropped_share_refuses() {
        let (sender, settled) = mpsc::channel();
        let ack = Ack::new(Trail::default(), move |refusals| sender.send(refusals).unwrap());
        let share = ack.share();
        ack.done();
        assert!(settled.try_recv().is_err());
        drop(share);
        assert!(matches!(settled.try_recv().unwrap()[..], [Refusal { origin: Message::MANY, .. }]));
    }

    #[test]
    fn a_refusal_covers_a_message_its_batch_or_the_chunk() {
        let covered = |origin| {
            let refusals = [Refusal { origin, cause: Cause::Unwanted }];
            causes(&[0, 1, 1, 2], &refusals).iter().map(Option::is_some).collect::<Vec<_>>()
        };
        assert_eq!(covered(2), [false, false, true, false]);
        assert_eq!(covered(2 | WHOLE_BATCH), [false, true, true, false]);
        assert_eq!(covered(Message::MANY), [true; 4]);
    }
}
