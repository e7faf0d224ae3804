//! The `kafka` input.

use std::time::Duration;

use pipesmith_core::{Result, Site, bail};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::Input;

use super::lanes::Window;
use super::reader::reader;
use super::records::Headers;
use super::source::{FETCH_WAIT, MAX_FETCH_BYTES, Membership, Source, Start};
use super::topics::Topics;
use crate::client::Config;
use crate::security::Sasl;

pub struct Settings {
    pub addresses: Vec<String>,
    pub topics: Vec<String>,
    pub tls: pipesmith_tls::Settings,
    pub sasl: Sasl,
    pub consumer_group: String,
    pub client_id: String,
    pub instance_id: String,
    pub rack_id: String,
    pub start_from_oldest: bool,
    pub checkpoint_limit: usize,
    pub auto_replay_nacks: bool,
    pub commit_period: Duration,
    pub group: Group,
    pub multi_header: bool,
    pub batching: Policy,
}

pub struct Group {
    pub session_timeout: Duration,
    pub heartbeat_interval: Duration,
    pub rebalance_timeout: Duration,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let topics = Topics::parse(&settings.topics, false)?;
    if topics.has_whole_topics() && topics.has_explicit_partitions() {
        bail!("topics: give partitions for every topic or for none");
    }
    if topics.has_whole_topics() && settings.consumer_group.is_empty() {
        bail!("`consumer_group` is needed, unless `topics` gives partitions, as in name:0-3");
    }
    let mut config =
        Config::new(&settings.addresses, &settings.client_id, &settings.tls, &[settings.sasl.into()])?;
    config
        .set_given("client.rack", &settings.rack_id)
        .set("allow.auto.create.topics", true)
        .set("isolation.level", "read_uncommitted")
        .set("partition.assignment.strategy", "range")
        .set("fetch.max.bytes", MAX_FETCH_BYTES)
        .set_millis("fetch.wait.max.ms", FETCH_WAIT);
    let membership = Membership {
        group: settings.consumer_group,
        instance_id: settings.instance_id,
        start: if settings.start_from_oldest { Start::Earliest } else { Start::Latest },
        commit_period: settings.commit_period,
        session_timeout: settings.group.session_timeout,
        heartbeat_interval: settings.group.heartbeat_interval,
        rebalance_timeout: settings.group.rebalance_timeout,
    };
    let headers = Headers { as_arrays: settings.multi_header, overwrite: false };
    let source = Source::new(config, topics, membership, headers)?;
    reader(source, Window::Messages(settings.checkpoint_limit), settings.batching, settings.auto_replay_nacks)
}
