//! Gives what one output refuses to the next.

use std::sync::Arc;

use pipesmith_core::{Message, Result, Site, Value, error};
use pipesmith_pipeline::handover::Handover;
use pipesmith_pipeline::output::close_all;
use pipesmith_pipeline::{Ack, Output, Sink};

pub fn build(outputs: Vec<Box<dyn Output>>, _: Site) -> Result<Box<dyn Output>> {
    let handover = Handover::default();
    let tiers = outputs
        .into_iter()
        .rev()
        .reduce(|next, first| Box::new(Fallback { first, next: next.into(), handover: handover.clone() }));
    tiers.ok_or_else(|| error!("a fallback needs at least one output"))
}

struct Fallback {
    first: Box<dyn Output>,
    next: Sink,
    /// One for all the tiers, which keeps the order between the later ones.
    handover: Handover,
}

impl Output for Fallback {
    fn write(&self, mut messages: Vec<Message>, ack: Ack) {
        self.handover.wait_for_room();
        let (next, handover) = (Arc::clone(&self.next), self.handover.clone());
        let ack = ack.intercept(&mut messages, move |refused, ack| {
            let mut fallen = Vec::new();
            for (mut message, cause) in refused {
                let Some(error) = cause.error() else {
                    ack.refuse(message.origin, cause);
                    continue;
                };
                message.metadata.set(b"fallback_error", Value::str(&error.to_string()));
                fallen.push(message);
            }
            if fallen.is_empty() { ack.done() } else { handover.write(&next, fallen, ack) }
        });
        self.first.write(messages, ack);
    }

    fn may_ask_again(&self) -> bool {
        self.next.may_ask_again()
    }

    fn drain(&self) {
        self.first.drain();
        self.next.drain();
    }

    fn close(&self) -> Result<()> {
        close_all([&*self.first, &*self.next])
    }
}
