//! What `topics` asks for, and which of it the cluster has.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use pipesmith_connector::split_commas;
use pipesmith_core::{Result, bail, error};
use pipesmith_regex::Pattern;
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};
use rdkafka::error::{KafkaResult, RDKafkaErrorCode};

const METADATA_TIMEOUT: Duration = Duration::from_secs(5);
const INTERNAL: [&str; 3] = ["__consumer_offsets", "__share_group_state", "__transaction_state"];

pub enum Topics {
    Named(Vec<Named>),
    Matching(Vec<Pattern>),
}

/// `topic`, `topic:0`, `topic:0-3` or `topic:0:offset`.
#[derive(Debug, PartialEq)]
pub struct Named {
    topic: String,
    partitions: Option<RangeInclusive<i32>>,
    offset: Option<i64>,
}

#[derive(Default)]
pub struct Found {
    /// Each with the offset to start at, if the config gives one.
    pub partitions: BTreeMap<(String, i32), Option<i64>>,
    /// What is asked for and can't be read yet, each with the reason.
    pub missing: Vec<String>,
}

impl Topics {
    pub fn parse(items: &[String], are_patterns: bool) -> Result<Self> {
        let items = split_commas(items);
        if items.is_empty() {
            bail!("`topics` must name at least one topic");
        }
        if are_patterns {
            let patterns = items.iter().map(|item| Pattern::prepare(item.as_bytes()));
            return patterns
                .collect::<Result<_>>()
                .map(Self::Matching)
                .map_err(|cause| cause.context("topics"));
        }
        let named = |item: &String| {
            Named::parse(item)
                .ok_or_else(|| error!("topics: `{item}` is none of name, name:0, name:0-3 and name:0:100"))
        };
        items.iter().map(named).collect::<Result<_>>().map(Self::Named)
    }

    pub fn has_explicit_partitions(&self) -> bool {
        matches!(self, Self::Named(all) if all.iter().any(|named| named.partitions.is_some()))
    }

    pub fn has_whole_topics(&self) -> bool {
        !matches!(self, Self::Named(all) if all.iter().all(|named| named.partitions.is_some()))
    }

    /// Patterns are matched here and not by librdkafka, whose syntax is not Go's.
    pub fn find(&self, consumer: &BaseConsumer<impl ConsumerContext>) -> KafkaResult<Found> {
        let mut found = Found::default();
        match self {
            Self::Named(all) => {
                for named in all {
                    for topic in consumer.fetch_metadata(Some(&named.topic), METADATA_TIMEOUT)?.topics() {
                        match topic.error().map(RDKafkaErrorCode::from) {
                            Some(code) => found.missing.push(format!("{}: {code}", named.topic)),
                            None => named.select(topic.partitions().len() as i32, &mut found),
                        }
                    }
                }
            }
            Self::Matching(patterns) => {
                let matches = |name: &str| patterns.iter().any(|pattern| pattern.is_match(name.as_bytes()));
                let metadata = consumer.fetch_metadata(None, METADATA_TIMEOUT)?;
                let topics = metadata.topics().iter().filter(|topic| !INTERNAL.contains(&topic.name()));
                for topic in topics.filter(|topic| matches(topic.name())) {
                    let partitions = topic.partitions().iter().map(|partition| partition.id());
                    found.partitions.extend(partitions.map(|id| ((topic.name().to_owned(), id), None)));
                }
                if found.partitions.is_empty() {
                    found.missing.push("a topic that matches `topics`".to_owned());
                }
            }
        }
        Ok(found)
    }
}

impl Named {
    fn parse(item: &str) -> Option<Self> {
        let mut parts = item.split(':').map(str::trim);
        let topic = parts.next().filter(|topic| crate::is_topic_name(topic))?.to_owned();
        let partitions = match parts.next() {
            Some(range) => {
                let (first, last) = range.split_once('-').unwrap_or((range, range));
                Some(Some(first.parse().ok()?..=last.parse().ok()?).filter(|range| !range.is_empty())?)
            }
            None => None,
        };
        let offset = match parts.next() {
            Some(offset) => Some(offset.parse().ok().filter(|&offset| offset >= 0)?),
            None => None,
        };
        parts.next().is_none().then_some(Self { topic, partitions, offset })
    }

    /// Adds what it asks for of a topic with `count` partitions.
    fn select(&self, count: i32, found: &mut Found) {
        let wanted = self.partitions.clone().unwrap_or(0..=(count - 1).max(0));
        if *wanted.end() >= count {
            found.missing.push(format!("{}:{}: the topic has {count} partitions", self.topic, wanted.end()));
        }
        for partition in wanted.take_while(|&partition| partition < count) {
            let offset = found.partitions.entry((self.topic.clone(), partition)).or_default();
            *offset = self.offset.or(*offset);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_select_the_partitions_that_exist() {
        let mut found = Found::default();
        for item in ["a", "b:1-2000000000", "c:0:70", "c:0-1"] {
            Named::parse(item).unwrap().select(2, &mut found);
        }
        let shown = found.partitions.iter().map(|((topic, id), offset)| format!("{topic}{id} {offset:?}"));
        assert_eq!(shown.collect::<Vec<_>>(), ["a0 None", "a1 None", "b1 None", "c0 Some(70)", "c1 None"]);
        assert_eq!(found.missing, ["b:2000000000: the topic has 2 partitions"]);
    }

    #[test]
    fn a_malformed_item_is_refused() {
        for item in [":0", "^a", "a:", "a:x", "a:3-1", "a:-1", "a:0--1", "a:0:-5", "a:0:1:2"] {
            assert_eq!(Named::parse(item), None, "{item}");
        }
    }
}
