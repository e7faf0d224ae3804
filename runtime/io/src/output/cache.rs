//! Stores each message in a cache.

use std::sync::Arc;

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Bytes, Message, Result, Site, duration};
use pipesmith_pipeline::{Ack, Cache, Cause, Output, chunk};

pub struct Settings {
    pub target: Arc<dyn Cache>,
    pub key: Interpolation,
    pub ttl: Option<Interpolation>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(settings))
}

impl Settings {
    fn store(&self, batch: &[Message], index: usize) -> Result<()> {
        let key = self.key.bytes(batch, index).map_err(|error| error.context("key"))?;
        let ttl = self.ttl(batch, index).map_err(|error| error.context("ttl"))?;
        // A copy, so that the cache doesn't pin the buffer of the whole chunk.
        self.target.set(&key, Bytes::copy_from_slice(batch[index].content()), ttl)
    }

    fn ttl(&self, batch: &[Message], index: usize) -> Result<Option<std::time::Duration>> {
        let text = self.ttl.as_ref().map(|ttl| ttl.string(batch, index)).transpose()?;
        text.filter(|text| !text.is_empty()).map(|text| duration::parse_clamped(&text)).transpose()
    }
}

impl Output for Settings {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        for (batch, index) in chunk::positions(&messages) {
            if let Err(error) = self.store(batch, index) {
                ack.refuse(batch[index].origin, Cause::Transient(error));
            }
        }
        ack.done();
    }
}
