//! Shorthand for tests. In `a b!|c`, bars part batches, spaces part messages and `!` is a flag.

use std::sync::Arc;
use std::time::Duration;

use pipesmith_bloblang::Interpolation;
use pipesmith_caches::memory;
use pipesmith_core::{Error, Message, Site, bail};
use pipesmith_pipeline::{Cache, Processor, Processors};

use crate::per_message;

pub const SITE: Site = Site { name: "test", label: "", path: "pipeline.processors.0" };

pub fn chunk(text: &str) -> Vec<Message> {
    let mut messages = Vec::new();
    for (number, batch) in (0..).zip(text.split('|')) {
        for word in batch.split(' ') {
            let mut message = Message::new(word.trim_end_matches('!').to_owned());
            (message.batch, message.origin) = (number, messages.len() as u32);
            if word.ends_with('!') {
                message.fail(Error::new("flagged before"));
            }
            messages.push(message);
        }
    }
    messages
}

pub fn shown(messages: &[Message]) -> String {
    let word = |message: &Message| {
        let flag = if message.failure().is_some() { "!" } else { "" };
        format!("{}{flag}", String::from_utf8_lossy(message.content()))
    };
    let batches = messages.chunk_by(|a, b| a.batch == b.batch);
    batches.map(|batch| batch.iter().map(word).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("|")
}

pub fn run(processor: &dyn Processor, text: &str) -> String {
    let mut messages = chunk(text);
    processor.process_chunk(&mut messages);
    shown(&messages)
}

pub fn list<const N: usize>(processors: [Box<dyn Processor>; N]) -> Processors {
    Processors::new(processors.into())
}

pub fn appending(suffix: &'static str) -> Box<dyn Processor> {
    per_message(move |message| {
        message.set_content([message.content(), suffix.as_bytes()].concat());
        Ok(())
    })
}

pub fn failing_on(content: &'static str) -> Box<dyn Processor> {
    per_message(move |message| {
        if message.content() == content {
            bail!("refused");
        }
        Ok(())
    })
}

pub fn constant(text: &str) -> Interpolation {
    Interpolation::constant(text.to_owned())
}

/// An empty cache in which nothing expires.
pub fn lasting_cache() -> Arc<dyn Cache> {
    let settings = memory::Settings {
        default_ttl: Duration::ZERO,
        compaction_interval: String::new(),
        init_values: Vec::new(),
    };
    memory::build(settings, SITE).unwrap().into()
}
