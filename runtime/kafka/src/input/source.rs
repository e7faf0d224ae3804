//! What an input reads and as which member of a group, whichever family of settings says so.

use std::time::Duration;

use pipesmith_core::{Result, bail};
use rdkafka::Offset;

use super::NEVER;
use super::records::Headers;
use super::topics::Topics;
use crate::client::Config;

/// The most that one fetch asks for, and that librdkafka holds before it fetches more.
pub const MAX_FETCH_BYTES: usize = 4 << 20;
/// A fetch that waits for records holds up all else on its connection, such as a resumed partition.
pub const FETCH_WAIT: Duration = Duration::from_millis(250);

pub struct Source {
    pub config: Config,
    pub topics: Topics,
    /// Whether the group shares out the partitions.
    pub is_balanced: bool,
    /// Where to start in a partition that it doesn't share out.
    pub start: Offset,
    /// How often to look for new topics and partitions.
    pub search_interval: Duration,
    pub headers: Headers,
}

pipesmith_core::choices! {
    /// Where to start in a partition that has no committed offset.
    pub enum Start { Committed = "committed", Earliest = "earliest", Latest = "latest" }
}

pub struct Membership {
    /// Empty for none.
    pub group: String,
    pub instance_id: String,
    pub start: Start,
    pub commit_period: Duration,
    pub session_timeout: Duration,
    pub heartbeat_interval: Duration,
    pub rebalance_timeout: Duration,
}

impl Source {
    pub fn new(mut config: Config, topics: Topics, membership: Membership, headers: Headers) -> Result<Self> {
        let has_group = !membership.group.is_empty();
        let (start, reset) = match (membership.start, has_group) {
            (Start::Committed, true) => (Offset::Stored, "error"),
            (Start::Committed, false) => bail!("`start_offset: committed` needs a `consumer_group`"),
            (Start::Earliest, _) => (if has_group { Offset::Stored } else { Offset::Beginning }, "earliest"),
            (Start::Latest, _) => (if has_group { Offset::Stored } else { Offset::End }, "latest"),
        };
        config
            // librdkafka reads nothing without a group's name, even if it neither joins nor commits.
            .set("group.id", if has_group { &membership.group } else { "pipesmith" })
            .set_given("group.instance.id", &membership.instance_id)
            .set("auto.offset.reset", reset)
            .set("enable.auto.commit", has_group)
            .set("enable.auto.offset.store", false)
            .set_millis("auto.commit.interval.ms", membership.commit_period.max(Duration::from_millis(1)))
            .set_millis("session.timeout.ms", membership.session_timeout)
            .set_millis("heartbeat.interval.ms", membership.heartbeat_interval)
            .set_millis("max.poll.interval.ms", membership.rebalance_timeout.max(membership.session_timeout))
            .set("queued.max.messages.kbytes", MAX_FETCH_BYTES >> 10)
            .set("queued.min.messages", 20_000)
            .set("fetch.queue.backoff.ms", 5);
        let is_balanced = has_group && !topics.has_explicit_partitions();
        Ok(Self { config, topics, is_balanced, start, search_interval: NEVER, headers })
    }
}
