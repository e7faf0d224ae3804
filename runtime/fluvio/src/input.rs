//! The `fluvio` input, which saves its position behind what has been acknowledged.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fluvio::consumer::ConsumerRecord;
use pipesmith_connector::{Acknowledged, Fault};
use pipesmith_core::{Arena, Bytes, Entry, Message, Metadata, Result, Site, Value, error};
use pipesmith_host::{flags, lock};
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Context, Input, Sink, chunk};

use crate::Attempt;
use crate::bookmark::{self, Bookmark};
use crate::client::Address;
use crate::lane::Lane;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const SAVE_INTERVAL: Duration = Duration::from_millis(500);

pub struct Settings {
    pub address: String,
    pub topic: String,
    pub partitions: Vec<usize>,
    pub consumer: String,
    pub start_from_oldest: bool,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let address = Address::parse(&settings.address)?;
    Ok(Box::new(Fluvio { address, settings, progress: HashMap::new(), connection: Vec::new() }))
}

struct Fluvio {
    address: Address,
    settings: Settings,
    /// By partition. It outlasts connections.
    progress: HashMap<u32, Progress>,
    connection: Vec<(Lane, Bookmark)>,
}

struct Progress {
    read_up_to: u64,
    acknowledged: Arc<Mutex<Acknowledged>>,
}

impl Input for Fluvio {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let (to, mut reconnect) = (replaying(to, true), self.address.reconnect());
        while reconnect.until(context.stop(), || self.connect())?.is_some() {
            match self.read(&to, context) {
                Err(Fault::Down(cause)) => reconnect.pause(&cause, context.stop()),
                outcome => return Ok(outcome?),
            }
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        Ok(self.save()?)
    }
}

impl Fluvio {
    fn connect(&mut self) -> Attempt<()> {
        self.connection.clear();
        let Settings { topic, partitions: wanted, consumer, start_from_oldest, .. } = &self.settings;
        let client = self.address.connect()?;
        let mut partitions = client.ensure(topic, 1)?.partitions;
        if let Some(missing) = wanted.iter().find(|&&index| index >= partitions.len()) {
            return Err(Fault::Fatal(error!(
                "there is no partition {missing}: {topic} has {}",
                partitions.len()
            )));
        }
        partitions.retain(|each| wanted.is_empty() || wanted.contains(&(each.replica.partition as usize)));
        let saved = bookmark::saved(&client, topic, consumer)?;
        for partition in partitions {
            let (index, held) = (partition.replica.partition, partition.offsets()?);
            let saved = saved.get(&index).copied();
            let progress = self.progress.entry(index).or_insert_with(|| {
                let from_oldest = *start_from_oldest || flags::current().from_beginning;
                let first = saved.unwrap_or(if from_oldest { held.start } else { held.end });
                Progress { read_up_to: first, acknowledged: Arc::new(Mutex::new(Acknowledged::up_to(first))) }
            });
            let lane = Lane::new(partition.clone(), progress.read_up_to, None, bookmark::way_out(consumer));
            self.connection.push((lane, Bookmark::new(partition, consumer, saved)));
        }
        self.save()
    }

    fn read(&mut self, to: &Sink, context: &Context) -> Attempt<()> {
        let mut saved = Instant::now();
        while !context.stop().requested() {
            let mut any = false;
            for (lane, _) in &mut self.connection {
                let (start, messages) = (lane.next, next_chunk(lane)?);
                if let Some(progress) = self.progress.get_mut(&lane.partition.replica.partition)
                    && !messages.is_empty()
                {
                    (any, progress.read_up_to) = (true, lane.next);
                    let (acknowledged, end) = (Arc::clone(&progress.acknowledged), lane.next);
                    context.send_then(&**to, messages, move |written| {
                        if written {
                            lock(&acknowledged).add(start..end);
                        }
                    });
                }
            }
            if saved.elapsed() >= SAVE_INTERVAL {
                self.save()?;
                saved = Instant::now();
            }
            if !any && flags::current().drain {
                break;
            } else if !any {
                context.stop().sleep(POLL_INTERVAL);
            }
        }
        Ok(())
    }

    fn save(&mut self) -> Attempt<()> {
        self.connection.iter_mut().try_for_each(|(lane, bookmark)| {
            let next = lock(&self.progress[&lane.partition.replica.partition].acknowledged).position();
            bookmark.save(next)
        })
    }
}

fn next_chunk(lane: &mut Lane) -> Attempt<Vec<Message>> {
    lane.look_ahead()?;
    lane.fill()?;
    let mut messages = Vec::new();
    while messages.len() < chunk::MAX_MESSAGES
        && let Some(record) = lane.advance()
    {
        chunk::push_batch(&mut messages, [message(&record, &lane.partition.replica.topic)]);
    }
    Ok(messages)
}

fn message(record: &ConsumerRecord, topic: &str) -> Message {
    let mut message = Message::new(Bytes::copy_from_slice(record.value()));
    Arena::with(|arena| {
        let key = record.key().map(|key| Entry::new(b"fluvio_key", arena.string(key)));
        let place = [
            Entry::new(b"fluvio_offset", Value::Int(record.offset)),
            Entry::new(b"fluvio_partition", Value::Int(record.partition.into())),
            Entry::new(b"fluvio_timestamp_ms", Value::Int(record.timestamp())),
            Entry::new(b"fluvio_topic", Value::str(topic)),
        ];
        let entries = arena.object(key.into_iter().chain(place)).as_object().unwrap_or_default();
        message.metadata = Metadata::from_entries(entries);
    });
    message
}
