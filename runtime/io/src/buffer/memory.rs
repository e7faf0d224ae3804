//! Holds messages in memory, and acknowledges them as they enter.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Message, Result, Site};
use pipesmith_host::{lock, owner};
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Ack, Buffer, Cause, Context, Output, Processors, Sink, chunk};

use crate::batching::Policy;
use crate::queue::Queue;

pub struct Settings {
    pub limit: usize,
    pub batch_policy: BatchPolicy,
}

pub struct BatchPolicy {
    pub enabled: bool,
    pub count: usize,
    pub byte_size: usize,
    pub period: Option<Duration>,
    pub check: Option<Mapping>,
    pub processors: Processors,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Buffer>> {
    Ok(Box::new(Unconnected { settings, site }))
}

struct Unconnected {
    settings: Settings,
    site: Site,
}

impl Buffer for Unconnected {
    fn connect(self: Box<Self>, to: Sink, context: &Context) -> Result<Sink> {
        let Self { settings: Settings { limit, batch_policy }, site } = *self;
        let BatchPolicy { enabled, count, byte_size, period, check, processors } = batch_policy;
        let policy =
            if enabled { Policy { count, byte_size, period, check, processors } } else { Policy::default() };
        let to = owner::within(Some(site), || policy.before(to))?;
        let (to, queue) = (replaying(&to, true), Arc::new(Queue::new(limit)));
        let measured = Arc::clone(&queue);
        context.measure_buffer_with(move || limit.saturating_sub(measured.bytes()));
        let (sink, source, context) = (Arc::clone(&to), Arc::clone(&queue), context.clone());
        let reader = pipesmith_host::spawn("buffer", move || {
            while let Some(messages) = source.pop() {
                context.send(&*sink, messages);
            }
        })?;
        Ok(Arc::new(Memory { queue, reader: Mutex::new(Some(reader)), to }))
    }
}

struct Memory {
    queue: Arc<Queue<Vec<Message>>>,
    reader: Mutex<Option<JoinHandle<()>>>,
    to: Sink,
}

impl Output for Memory {
    fn write(&self, mut messages: Vec<Message>, ack: Ack) {
        messages.iter_mut().for_each(chunk::detach);
        let bytes = chunk::weight(&messages);
        match self.queue.push(messages, bytes) {
            Ok(()) => ack.done(),
            Err(messages) => ack.refuse_all(&messages, &Cause::Unwanted),
        }
    }

    fn may_ask_again(&self) -> bool {
        false
    }

    fn drain(&self) {
        self.queue.close();
        if let Some(Err(panic)) = lock(&self.reader).take().map(JoinHandle::join) {
            std::panic::resume_unwind(panic);
        }
        self.to.drain();
    }

    fn close(&self) -> Result<()> {
        self.to.close()
    }
}
