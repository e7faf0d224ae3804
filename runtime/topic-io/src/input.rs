//! Reads an embedded topic, and saves its position behind what has been acknowledged.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use pipesmith_connector::Acknowledged;
use pipesmith_core::{Arena, Bytes, Entry, Message, Metadata, Result, Site, Value};
use pipesmith_host::{flags, lock};
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Context, Input, Sink, chunk};
use pipesmith_topics::{Consumer, Position, Reader, Record, RunLock, Start, Store, Transaction};

/// The group of the positions that pipelines save.
const GROUP: &str = "pipeline";
const CHUNK_BYTES: usize = 256 << 10;
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const SAVE_INTERVAL: Duration = Duration::from_millis(200);

pub struct Settings {
    pub name: String,
    pub consumer: String,
    pub start_from_oldest: bool,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let Settings { name: topic, consumer, start_from_oldest } = settings;
    let flags = flags::current();
    let store = crate::open_store()?;
    store.create_topics([topic.as_str()])?;
    let lock = RunLock::acquire(&flags.data_dir(), "consumer", &format!("{consumer} of topic {topic}"))?;

    let start = if start_from_oldest || flags.from_beginning { Start::Beginning(0) } else { Start::End(0) };
    let position = store.starting_position(Consumer::new(GROUP, &consumer), &topic, start)?;
    store.commit(Transaction { positions: std::slice::from_ref(&position), ..Transaction::default() })?;
    Ok(Box::new(Topic {
        reader: Reader::new(&topic, position.next),
        acknowledged: Arc::new(Mutex::new(Acknowledged::up_to(position.next))),
        store,
        position,
        drain: flags.drain,
        _lock: lock,
    }))
}

struct Topic {
    store: Store,
    reader: Reader,
    acknowledged: Arc<Mutex<Acknowledged>>,
    /// As last saved.
    position: Position,
    drain: bool,
    _lock: RunLock,
}

impl Input for Topic {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let to = replaying(to, true);
        let mut saved = Instant::now();
        while !context.stop().requested() {
            let start = self.reader.offset();
            let messages = self.next_chunk()?;
            if !messages.is_empty() {
                let (acknowledged, end) = (Arc::clone(&self.acknowledged), self.reader.offset());
                context.send_then(&*to, messages, move |written| {
                    if written {
                        lock(&acknowledged).add(start..end);
                    }
                });
            } else if self.drain {
                break;
            } else {
                context.stop().sleep(POLL_INTERVAL);
            }
            if saved.elapsed() >= SAVE_INTERVAL {
                self.save()?;
                saved = Instant::now();
            }
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        self.save()
    }
}

impl Topic {
    fn next_chunk(&mut self) -> Result<Vec<Message>> {
        let (mut messages, mut bytes) = (Vec::new(), 0);
        while messages.len() < chunk::MAX_MESSAGES
            && bytes < CHUNK_BYTES
            && self.reader.fill(&self.store)?
            && let Some(record) = self.reader.peek()
        {
            bytes += record.value.len();
            chunk::push_batch(&mut messages, [message(&record, self.reader.topic(), self.reader.offset())]);
            self.reader.advance();
        }
        Ok(messages)
    }

    fn save(&mut self) -> Result<()> {
        let next = lock(&self.acknowledged).position();
        if std::mem::replace(&mut self.position.next, next) == next {
            return Ok(());
        }
        self.store
            .commit(Transaction { positions: std::slice::from_ref(&self.position), ..Transaction::default() })
    }
}

fn message(record: &Record, topic: &str, offset: u64) -> Message {
    let mut message = Message::new(Bytes::copy_from_slice(record.value));
    Arena::with(|arena| {
        let headers = record.headers.iter().map(|(name, value)| Entry::new(name, arena.string(value)));
        let key = record.key.map(|key| Entry::new(b"topic_key", arena.string(key)));
        let place = [
            Entry::new(b"topic_name", Value::str(topic)),
            Entry::new(b"topic_offset", Value::Int(offset.cast_signed())),
            Entry::new(b"topic_timestamp_ms", Value::Int(record.timestamp)),
        ];
        let entries = arena.object(headers.chain(key).chain(place)).as_object().unwrap_or_default();
        message.metadata = Metadata::from_entries(entries);
    });
    message
}
