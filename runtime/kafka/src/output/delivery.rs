//! What becomes of each record that was produced.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use pipesmith_core::{Result, error};
use pipesmith_host::lock;
use pipesmith_pipeline::{Cause, handover};
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::message::{DeliveryResult, OwnedMessage};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer as _, ProducerContext};
use rdkafka::{ClientContext, Message};

use super::flight::Flight;
use super::partitioner::Rotation;
use crate::client::{Cluster, Config, POLL_INTERVAL};

pub type Producer = BaseProducer<Deliveries, Rotation>;

/// Travels with a record, and names its message.
pub struct Receipt {
    pub flight: Arc<Flight>,
    /// In the chunk.
    pub index: u32,
}

pub struct Deliveries {
    cluster: Cluster,
    rotation: Option<Rotation>,
    /// Records that the broker rejected together, perhaps for the fault of one. A producer that
    /// sends each record alone has none.
    suspects: Option<Mutex<Vec<(OwnedMessage, Receipt)>>>,
    pub closed: AtomicBool,
}

pub fn producer(config: &Config, rotation: Option<Rotation>) -> Result<Producer> {
    let (cluster, suspects) = (config.cluster.clone(), Some(Mutex::default()));
    config.create(Deliveries { cluster, rotation, suspects, closed: AtomicBool::new(false) })
}

pub fn send(producer: &Producer, record: BaseRecord<[u8], [u8], Box<Receipt>>) {
    if let Err((cause, record)) = producer.send(record) {
        record.delivery_opaque.refuse(&producer.context().cluster, record.topic, &cause);
    }
}

/// Serves delivery reports until the producer is closed.
pub fn serve(producer: &Producer, config: &Config) {
    handover::this_thread_makes_room();
    let (deliveries, mut alone) = (producer.context(), None);
    while !deliveries.closed.load(Ordering::Relaxed) {
        producer.poll(POLL_INTERVAL);
        let suspects = deliveries.suspects.as_ref().map(|suspects| std::mem::take(&mut *lock(suspects)));
        for (record, receipt) in suspects.unwrap_or_default() {
            match alone.get_or_insert_with(|| lone_producer(config)) {
                Ok(alone) => send(alone, again(&record, receipt)),
                Err(cause) => receipt.flight.refuse(receipt.index, Cause::Permanent(cause.clone())),
            }
        }
        while let Some(Ok(alone)) = &alone
            && alone.in_flight_count() > 0
        {
            alone.poll(POLL_INTERVAL);
        }
    }
}

/// Idempotence is off, since each rejection would make it drain its requests and take a new epoch.
fn lone_producer(config: &Config) -> Result<Producer> {
    let (cluster, closed) = (config.cluster.clone(), AtomicBool::new(false));
    let deliveries = Deliveries { cluster, rotation: None, suspects: None, closed };
    config.clone().set("batch.num.messages", 1).set("enable.idempotence", false).create(deliveries)
}

fn again(record: &OwnedMessage, receipt: Receipt) -> BaseRecord<'_, [u8], [u8], Box<Receipt>> {
    BaseRecord {
        topic: record.topic(),
        partition: Some(record.partition()),
        payload: record.payload(),
        key: record.key(),
        timestamp: record.timestamp().to_millis(),
        headers: record.headers().cloned(),
        delivery_opaque: Box::new(receipt),
    }
}

/// Whether a record's own content is at fault, or that of one that it was sent with.
fn is_rejection(cause: &KafkaError) -> bool {
    matches!(
        cause.rdkafka_error_code(),
        Some(
            Code::InvalidDifferentRecord
                | Code::InvalidRecord
                | Code::InvalidTimestamp
                | Code::MessageBatchTooLarge
                | Code::MessageSizeTooLarge
        )
    )
}

impl Receipt {
    fn refuse(&self, cluster: &Cluster, topic: &str, cause: &KafkaError) {
        let code = cause.rdkafka_error_code().unwrap_or(Code::Unknown);
        let error = error!("{cluster} did not take a record for `{topic}`: {code}");
        let is_final = is_rejection(cause) || matches!(code, Code::Fatal | Code::InvalidTopic);
        self.flight
            .refuse(self.index, if is_final { Cause::Permanent(error) } else { Cause::Transient(error) });
    }
}

impl ClientContext for Deliveries {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, line: &str) {
        self.cluster.log(level, facility, line);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        self.cluster.error(error, reason);
    }
}

impl ProducerContext<Rotation> for Deliveries {
    type DeliveryOpaque = Box<Receipt>;

    fn delivery(&self, outcome: &DeliveryResult, receipt: Box<Receipt>) {
        let (Ok(record) | Err((_, record))) = outcome;
        if let Some(rotation) = &self.rotation {
            rotation.delivered(record.topic(), record.partition());
        }
        let Err((cause, _)) = outcome else { return };
        match &self.suspects {
            Some(suspects) if is_rejection(cause) => lock(suspects).push((record.detach(), *receipt)),
            _ => receipt.refuse(&self.cluster, record.topic(), cause),
        }
    }

    fn get_custom_partitioner(&self) -> Option<&Rotation> {
        self.rotation.as_ref()
    }
}
