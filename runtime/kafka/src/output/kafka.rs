//! The `kafka` output.

use std::time::Duration;

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::headers::Exclude;
use pipesmith_core::{Result, Site, error};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::{Backoff, Output};

use super::{Compression, Creator, Partitioner, Producing, Template, writer};
use crate::client::Config;
use crate::security::Sasl;

pub struct Settings {
    pub addresses: Vec<String>,
    pub tls: pipesmith_tls::Settings,
    pub sasl: Sasl,
    pub topic: Interpolation,
    pub client_id: String,
    pub rack_id: String,
    pub key: Interpolation,
    pub partitioner: Partitioner,
    pub partition: Interpolation,
    pub custom_topic_creation: TopicCreation,
    pub compression: Compression,
    pub static_headers: Vec<(String, String)>,
    pub metadata: Exclude,
    pub max_in_flight: usize,
    pub idempotent_write: bool,
    pub ack_replicas: bool,
    pub max_msg_bytes: usize,
    pub timeout: Duration,
    pub retry_as_batch: bool,
    pub batching: Policy,
    pub max_retries: usize,
    pub backoff: Backoff,
    pub timestamp_ms: Option<Interpolation>,
}

pub struct TopicCreation {
    pub enabled: bool,
    pub partitions: i64,
    pub replication_factor: i64,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    let mut config =
        Config::new(&settings.addresses, &settings.client_id, &settings.tls, &[settings.sasl.into()])?;
    let creator = settings.custom_topic_creation.creator(&config)?;
    let pause = |pause: Duration| pause.clamp(Duration::from_millis(1), Duration::from_secs(300));
    config
        .set_given("client.rack", &settings.rack_id)
        .set("allow.auto.create.topics", creator.is_none())
        .set("retries", i32::try_from(settings.max_retries).ok().filter(|&max| max > 0).unwrap_or(i32::MAX))
        .set_millis("retry.backoff.ms", pause(settings.backoff.initial_interval))
        .set_millis("retry.backoff.max.ms", pause(settings.backoff.max_interval))
        .set_millis("message.timeout.ms", settings.backoff.max_elapsed_time)
        // Otherwise the search for a new leader would be as slow as the retries.
        .set("topic.metadata.refresh.fast.interval.ms", 100);
    let given = |text: Interpolation| (text.as_constant() != Some(b"")).then_some(text);
    let template = Template {
        topic: settings.topic,
        key: given(settings.key),
        sends_empty_key: false,
        partition: given(settings.partition),
        timestamp_ms: settings.timestamp_ms,
        metadata: settings.metadata.into(),
        static_headers: settings.static_headers,
    };
    let producing = Producing {
        partitioner: settings.partitioner,
        compression: settings.compression,
        idempotent: settings.idempotent_write,
        waits_for_replicas: settings.ack_replicas,
        max_in_flight: settings.max_in_flight,
        max_message_bytes: settings.max_msg_bytes,
        timeout: settings.timeout,
        creator,
        retry_as_batch: settings.retry_as_batch,
        batching: settings.batching,
    };
    writer(config, template, producing)
}

impl TopicCreation {
    fn creator(&self, config: &Config) -> Result<Option<Creator>> {
        if !self.enabled {
            return Ok(None);
        }
        let count = |count: i64, field: &str, max: i32| {
            let valid = i32::try_from(count).ok().filter(|&count| count == -1 || (1..=max).contains(&count));
            valid.ok_or_else(|| error!("custom_topic_creation.{field} must be from 1 to {max}, or -1"))
        };
        let partitions = count(self.partitions, "partitions", 100_000)?;
        let replication_factor = count(self.replication_factor, "replication_factor", 10_000)?;
        Ok(Some(Creator::new(config.clone(), partitions, replication_factor)))
    }
}
