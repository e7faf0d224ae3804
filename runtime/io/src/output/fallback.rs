//! Gives what one output refuses to the next.

use std::sync::Arc;

use pipesmith_core::{Message, Result, Site, Value, error};
use pipesmith_pipeline::output::close_all;
use pipesmith_pipeline::{Ack, Output, Sink};

pub fn build(outputs: Vec<Box<dyn Output>>, _: Site) -> Result<Box<dyn Output>> {
    let tiers =
        outputs.into_iter().rev().reduce(|next, first| Box::new(Fallback { first, next: next.into() }));
    tiers.ok_or_else(|| error!("a fallback needs at least one output"))
}

struct Fallback {
    first: Box<dyn Output>,
    next: Sink,
}

impl Output for Fallback {
    fn write(&self, mut messages: Vec<Message>, ack: Ack) {
        let next = Arc::clone(&self.next);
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
            if fallen.is_empty() { ack.done() } else { next.write(fallen, ack) }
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
