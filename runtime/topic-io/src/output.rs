//! Writes to an embedded topic. Chunks that arrive during one commit share the next.

use std::sync::mpsc::{self, Receiver, SendError, SyncSender};

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Arena, Message, Result, Site, error};
use pipesmith_pipeline::{Ack, Cause, Output, chunk, handover};
use pipesmith_topics::{Appends, Headers, Record, Store, TopicId, Transaction, now_millis};

const QUEUED_CHUNKS: usize = 16;
/// The input's metadata describes the record that was read, and not the one being written.
const INPUT_METADATA: [&[u8]; 4] = [b"topic_key", b"topic_name", b"topic_offset", b"topic_timestamp_ms"];

pub struct Settings {
    pub name: String,
    pub key: Option<Interpolation>,
}

pub fn build(Settings { name, key }: Settings, _: Site) -> Result<Box<dyn Output>> {
    let store = crate::open_store()?;
    store.create_topics([name.as_str()])?;
    let mut appends = Appends::default();
    let mut writer = Writer { topic: appends.topic(&name), store, appends, key, headers: Vec::new() };
    let (queue, chunks) = mpsc::sync_channel(QUEUED_CHUNKS);
    pipesmith_host::spawn("topic", move || writer.run(&chunks))?;
    Ok(Box::new(Topic { queue }))
}

struct Topic {
    queue: SyncSender<(Vec<Message>, Ack)>,
}

impl Output for Topic {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        if let Err(SendError((messages, ack))) = self.queue.send((messages, ack)) {
            ack.refuse_all(&messages, &Cause::Permanent(error!("the topic's writer has stopped")));
        }
    }

    fn may_ask_again(&self) -> bool {
        false
    }
}

struct Writer {
    store: Store,
    appends: Appends,
    topic: TopicId,
    key: Option<Interpolation>,
    headers: Vec<u8>,
}

impl Writer {
    fn run(&mut self, chunks: &Receiver<(Vec<Message>, Ack)>) {
        handover::this_thread_makes_room();
        while let Ok(first) = chunks.recv() {
            let mut group = Vec::new();
            for (messages, ack) in [first].into_iter().chain(chunks.try_iter().take(QUEUED_CHUNKS)) {
                self.append_chunk(&messages, &ack);
                group.push((messages, ack));
            }
            let outcome =
                self.store.commit(Transaction { appends: Some(&mut self.appends), ..Transaction::default() });
            for (messages, ack) in group {
                match &outcome {
                    Ok(()) => ack.done(),
                    Err(cause) => ack.refuse_all(&messages, &Cause::Permanent(cause.clone())),
                }
            }
        }
    }

    fn append_chunk(&mut self, messages: &[Message], ack: &Ack) {
        let now = now_millis();
        for (batch, index) in chunk::positions(messages) {
            match self.append(batch, index, now) {
                Ok(()) => self.appends.keep(),
                Err(cause) => {
                    self.appends.discard();
                    ack.refuse(
                        batch[index].origin,
                        Cause::Permanent(cause.context("cannot write to a topic")),
                    );
                }
            }
        }
    }

    fn append(&mut self, batch: &[Message], index: usize, timestamp: i64) -> Result<()> {
        let message = &batch[index];
        let key = self.key.as_ref().map(|key| key.bytes(batch, index)).transpose()?;
        self.headers.clear();
        Arena::with(|arena| {
            let mut entries =
                message.metadata.entries(arena).iter().filter(|it| !INPUT_METADATA.contains(&it.key));
            entries.try_for_each(|entry| {
                entry.value.to_text(arena).map(|value| Headers::append(&mut self.headers, entry.key, value))
            })
        })?;
        let record = Record {
            key: key.as_deref(),
            value: message.content(),
            timestamp,
            headers: Headers(&self.headers),
        };
        self.appends.push(self.topic, &record)
    }
}
