//! Writing. Records are handed to librdkafka without waiting, and their delivery reports settle
//! their chunks.

mod creation;
mod delivery;
mod flight;
pub mod franz;
pub mod kafka;
mod partitioner;
mod record;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use pipesmith_core::{Message, Result, bail};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::{Ack, Cause, Monitor, Output, chunk};
use rdkafka::producer::{BaseRecord, Producer as _};

use self::creation::Creator;
use self::delivery::{Producer, Receipt};
use self::flight::Flight;
pub use self::partitioner::Partitioner;
use self::partitioner::Rotation;
use self::record::Template;
use crate::client::Config;

/// Long enough for a chunk to become one request.
const LINGER: Duration = Duration::from_millis(2);
/// Brokers remember no more requests than this of an idempotent producer.
const MAX_IDEMPOTENT_REQUESTS: usize = 5;
/// The most that librdkafka takes for `max.in.flight`.
const MAX_REQUESTS: usize = 1_000_000;

pipesmith_core::choices! {
    pub enum Compression { None = "none", Gzip = "gzip", Lz4 = "lz4", Snappy = "snappy", Zstd = "zstd" }
}

/// What every Kafka output says about how to produce.
struct Producing {
    partitioner: Partitioner,
    compression: Compression,
    idempotent: bool,
    waits_for_replicas: bool,
    max_in_flight: usize,
    max_message_bytes: usize,
    timeout: Duration,
    creator: Option<Creator>,
    retry_as_batch: bool,
    batching: Policy,
}

struct Writer {
    producer: Arc<Producer>,
    template: Template,
    creator: Option<Creator>,
    retry_as_batch: bool,
    undelivered_bytes: Arc<Monitor<usize>>,
}

fn writer(mut config: Config, template: Template, producing: Producing) -> Result<Box<dyn Output>> {
    let Producing { partitioner, idempotent, creator, retry_as_batch, .. } = producing;
    if template.partition.is_some() != (partitioner == Partitioner::Manual) {
        bail!("`partition` and `partitioner: manual` go together; give both or neither");
    }
    crate::reach::follow(&config)?;
    let max_requests = if idempotent { MAX_IDEMPOTENT_REQUESTS } else { MAX_REQUESTS };
    config
        .set_given("partitioner", partitioner.built_in().unwrap_or_default())
        .set("sticky.partitioning.linger.ms", if partitioner.is_sticky() { 10 } else { 0 })
        .set("compression.codec", producing.compression.as_str())
        .set("enable.idempotence", idempotent)
        .set("acks", if idempotent || producing.waits_for_replicas { "all" } else { "1" })
        .set("max.in.flight", producing.max_in_flight.clamp(1, max_requests))
        .set("message.max.bytes", producing.max_message_bytes)
        .set_millis("request.timeout.ms", producing.timeout)
        .set_millis("linger.ms", LINGER)
        .set("socket.nagle.disable", true)
        // Flights bound the queue, and wait for room where librdkafka would refuse.
        .set("queue.buffering.max.messages", 0)
        .set("queue.buffering.max.kbytes", i32::MAX);
    let producer = Arc::new(delivery::producer(&config, Rotation::new(partitioner))?);
    let served = Arc::clone(&producer);
    pipesmith_host::spawn("kafka reports", move || delivery::serve(&served, &config))?;
    let writer = Writer { producer, template, creator, retry_as_batch, undelivered_bytes: Arc::default() };
    Ok(Box::new(producing.batching.before(Arc::new(writer))?))
}

impl Writer {
    fn produce(&self, batch: &[Message], index: usize, receipt: Receipt) -> Result<()> {
        let record = self.template.fill(batch, index)?;
        if let Some(creator) = &self.creator {
            creator.ensure(&record.topic)?;
        }
        let record = BaseRecord {
            topic: &record.topic,
            partition: record.partition,
            payload: record.value,
            key: record.key.as_deref(),
            timestamp: record.timestamp_ms,
            headers: record.headers,
            delivery_opaque: Box::new(receipt),
        };
        delivery::send(&self.producer, record);
        Ok(())
    }
}

impl Output for Writer {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        let flight = Arc::new(Flight::start(&messages, ack, self.retry_as_batch, &self.undelivered_bytes));
        for (index, (batch, place)) in (0..).zip(chunk::positions(&messages)) {
            if let Err(cause) = self.produce(batch, place, Receipt { flight: Arc::clone(&flight), index }) {
                flight.refuse(index, Cause::Permanent(cause));
            }
        }
    }

    fn close(&self) -> Result<()> {
        self.producer.context().closed.store(true, Ordering::Relaxed);
        Ok(())
    }
}
