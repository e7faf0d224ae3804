//! Replies to the input that a message came from, if it can answer.

use pipesmith_core::{Message, Result, Site};
use pipesmith_pipeline::{Ack, Output, chunk};

pub fn build((): (), _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(SyncResponse))
}

struct SyncResponse;

impl Output for SyncResponse {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        if let Some(replies) = &ack.trail.replies {
            chunk::batches(&messages).for_each(|batch| replies.push(batch));
        }
        ack.done();
    }

    fn may_ask_again(&self) -> bool {
        false
    }
}
