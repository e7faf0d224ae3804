//! The `kafka_franz` and `redpanda` outputs.

use std::time::Duration;

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::headers::Include;
use pipesmith_core::{Result, Site};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::Output;

use super::{Compression, Partitioner, Producing, Template, writer};
use crate::client::Config;
use crate::security::Login;
use crate::size;

pub struct Settings {
    pub seed_brokers: Vec<String>,
    pub client_id: String,
    pub tls: pipesmith_tls::Settings,
    pub sasl: Vec<Login>,
    pub metadata_max_age: Duration,
    pub request_timeout_overhead: Duration,
    pub topic: Interpolation,
    pub key: Option<Interpolation>,
    pub partition: Option<Interpolation>,
    pub metadata: Include,
    pub timestamp_ms: Option<Interpolation>,
    pub max_in_flight: usize,
    pub batching: Policy,
    pub partitioner: Option<Partitioner>,
    pub idempotent_write: bool,
    pub compression: Option<Compression>,
    pub allow_auto_topic_creation: bool,
    pub timeout: Duration,
    pub max_message_bytes: String,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    let mut config = Config::new(&settings.seed_brokers, &settings.client_id, &settings.tls, &settings.sasl)?;
    config
        .set("allow.auto.create.topics", settings.allow_auto_topic_creation)
        .set_millis("topic.metadata.refresh.interval.ms", settings.metadata_max_age)
        .set_millis("socket.timeout.ms", settings.timeout + settings.request_timeout_overhead)
        // A record waits for as long as the cluster is down.
        .set("message.timeout.ms", 0);
    let template = Template {
        topic: settings.topic,
        key: settings.key,
        sends_empty_key: true,
        partition: settings.partition.filter(|partition| partition.as_constant() != Some(b"")),
        timestamp_ms: settings.timestamp_ms,
        metadata: settings.metadata.try_into()?,
        static_headers: Vec::new(),
    };
    let producing = Producing {
        partitioner: settings.partitioner.unwrap_or(Partitioner::Murmur2Hash),
        compression: settings.compression.unwrap_or(Compression::Snappy),
        idempotent: settings.idempotent_write,
        waits_for_replicas: true,
        max_in_flight: settings.max_in_flight,
        max_message_bytes: size::parse(&settings.max_message_bytes, "max_message_bytes")?,
        timeout: settings.timeout,
        creator: None,
        retry_as_batch: true,
        batching: settings.batching,
    };
    writer(config, template, producing)
}
