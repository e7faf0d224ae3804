//! The `kafka_franz` and `redpanda` inputs.

use std::time::Duration;

use pipesmith_core::{Result, Site, bail, choices};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::Input;

use super::lanes::Window;
use super::reader::reader;
use super::records::Headers;
use super::source::{FETCH_WAIT, MAX_FETCH_BYTES, Membership, Source, Start};
use super::topics::Topics;
use crate::client::Config;
use crate::security::Login;
use crate::size;

/// The least that librdkafka takes for the size of a request.
const MIN_FETCH_BYTES: usize = 1000;

choices! {
    pub enum Isolation { Committed = "read_committed", Uncommitted = "read_uncommitted" }
}

pub struct Settings {
    pub seed_brokers: Vec<String>,
    pub client_id: String,
    pub tls: pipesmith_tls::Settings,
    pub sasl: Vec<Login>,
    pub metadata_max_age: Duration,
    pub request_timeout_overhead: Duration,
    pub topics: Vec<String>,
    pub regexp_topics: bool,
    pub rack_id: String,
    pub instance_id: String,
    pub rebalance_timeout: Duration,
    pub session_timeout: Duration,
    pub heartbeat_interval: Duration,
    pub start_offset: Start,
    pub start_from_oldest: bool,
    pub fetch_max_bytes: String,
    pub fetch_max_wait: Duration,
    pub fetch_min_bytes: String,
    pub fetch_max_partition_bytes: String,
    pub transaction_isolation_level: Isolation,
    pub consumer_group: String,
    pub commit_period: Duration,
    pub auto_replay_nacks: bool,
    pub checkpoint_limit: usize,
    pub multi_header: bool,
    pub batching: Policy,
    /// Only `redpanda` has it, in place of the three above. Otherwise it is empty.
    pub max_yield_batch_bytes: String,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let topics = Topics::parse(&settings.topics, settings.regexp_topics)?;
    if topics.has_explicit_partitions() && !settings.consumer_group.is_empty() {
        bail!(
            "a `consumer_group` shares out the partitions, so `topics` can't give them; remove one or the other"
        );
    }
    let config = config(&settings)?;
    let membership = Membership {
        group: settings.consumer_group,
        instance_id: settings.instance_id,
        start: if settings.start_from_oldest { settings.start_offset } else { Start::Latest },
        commit_period: settings.commit_period,
        session_timeout: settings.session_timeout,
        heartbeat_interval: settings.heartbeat_interval,
        rebalance_timeout: settings.rebalance_timeout,
    };
    let headers = Headers { as_arrays: settings.multi_header, overwrite: true };
    let source = Source::new(config, topics, membership, headers)?;
    let window = match settings.max_yield_batch_bytes.as_str() {
        "" => Window::Messages(settings.checkpoint_limit),
        bytes => Window::Batch(size::parse(bytes, "max_yield_batch_bytes")?),
    };
    let source = Source { search_interval: settings.metadata_max_age, ..source };
    reader(source, window, settings.batching, settings.auto_replay_nacks)
}

fn config(settings: &Settings) -> Result<Config> {
    let min_bytes = size::parse(&settings.fetch_min_bytes, "fetch_min_bytes")?.max(1);
    let max_bytes = size::parse(&settings.fetch_max_bytes, "fetch_max_bytes")?;
    let max_bytes = max_bytes.clamp(MIN_FETCH_BYTES, MAX_FETCH_BYTES);
    let partition_bytes = size::parse(&settings.fetch_max_partition_bytes, "fetch_max_partition_bytes")?;
    // A fetch that returns with its first byte gains nothing from a long wait.
    let wait = if min_bytes > 1 { settings.fetch_max_wait } else { settings.fetch_max_wait.min(FETCH_WAIT) };
    let mut config = Config::new(&settings.seed_brokers, &settings.client_id, &settings.tls, &settings.sasl)?;
    config
        .set_given("client.rack", &settings.rack_id)
        .set_millis("topic.metadata.refresh.interval.ms", settings.metadata_max_age)
        .set_millis("socket.timeout.ms", settings.request_timeout_overhead + wait)
        .set("isolation.level", settings.transaction_isolation_level.as_str())
        .set("partition.assignment.strategy", "cooperative-sticky")
        .set("fetch.min.bytes", min_bytes.min(max_bytes))
        .set("fetch.max.bytes", max_bytes)
        .set("message.max.bytes", max_bytes)
        .set("max.partition.fetch.bytes", partition_bytes.clamp(1, max_bytes))
        .set_millis("fetch.wait.max.ms", wait);
    Ok(config)
}
