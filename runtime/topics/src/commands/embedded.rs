//! The commands' work on a data directory.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pipesmith_core::{Result, bail, error};

use super::{Exit, Reading, Size, Topics, Viewer, Writer, Writing, write_table};
use crate::{
    Appends, Consumer, Position, Reader, Retention, RunLock, Store, TopicSummary, Transaction, now_millis,
};

const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// The group of the positions that `--consumer` saves.
const GROUP: &str = "consumer";

pub(super) struct Embedded(pub PathBuf);

impl Topics for Embedded {
    fn writer(&self, writing: &Writing, _: &mut Appends) -> Result<Writer> {
        check_partition(writing.partition)?;
        let store = Store::open(&self.0)?;
        store.create_topics([writing.topic])?;
        Ok(Box::new(move |appends| {
            store.commit(Transaction { appends: Some(appends), ..Transaction::default() })
        }))
    }

    fn read(&self, reading: &Reading, viewer: &mut dyn Viewer) -> Result<(), Exit> {
        let Reading { topic, start, follow, .. } = reading;
        check_partition(reading.partition)?;
        let store = open_topic(&self.0, topic)?;
        let kept = store.offsets(topic)?.unwrap_or_default();
        let consumer = reading.consumer.as_ref().map(|name| Consumer::new(GROUP, name));
        let first = match consumer.clone() {
            Some(consumer) => store.starting_position(consumer, topic, *start)?.next,
            None => start.resolve(kept.clone()),
        };
        let end = reading.stop_at(kept.end);
        let (mut reader, mut saved) = (Reader::new(topic, first), None);
        loop {
            // Filling skips what retention has dropped, which may pass the end.
            while reader.offset() < end
                && reader.fill(&store)?
                && reader.offset() < end
                && let Some(record) = reader.peek()
            {
                viewer.show(&record, 0, reader.offset())?;
                reader.advance();
            }
            viewer.flush()?;
            let next = reader.offset();
            if let Some(consumer) = consumer.clone().filter(|_| saved.replace(next) != Some(next)) {
                let positions = &[Position { consumer, topic: topic.clone(), next, failed: 0, holds: false }];
                store.commit(Transaction { positions, ..Transaction::default() })?;
            }
            if !follow || next >= end {
                return Ok(());
            }
            std::thread::sleep(POLL_INTERVAL);
            if store.offsets(topic)?.is_none() {
                return Err(error!("the topic {topic} was deleted").into());
            }
        }
    }

    fn list(&self, out: &mut dyn Write) -> Result<(), Exit> {
        let (positions, topics) = match Store::open_existing(&self.0)? {
            Some(store) => (store.positions()?, store.topics()?),
            None => Default::default(),
        };
        let rows: Vec<_> = topics.iter().map(topic_row).collect();
        write_table(out, &["TOPIC", "RECORDS", "SIZE", "FIRST", "NEXT", "RETENTION"], &rows)?;

        let rows: Vec<_> = positions.iter().filter_map(|position| reader_row(position, &topics)).collect();
        if !rows.is_empty() {
            writeln!(out)?;
            write_table(out, &["READER", "TOPIC", "NEXT", "LAG", "FAILED"], &rows)?;
        }
        Ok(())
    }

    fn create(&self, topic: &str, partitions: Option<u32>) -> Result<()> {
        if partitions.is_some_and(|count| count != 1) {
            bail!("an embedded topic has one partition");
        }
        Store::open(&self.0)?.create_topics([topic])
    }

    fn delete(&self, topic: &str) -> Result<(), Exit> {
        let store = open_topic(&self.0, topic)?;
        // A run would keep its offset in the old topic, and skip the start of a new one.
        let _alone = RunLock::exclude_all(&self.0)?;
        Ok(store.delete_topic(topic)?)
    }

    fn retain(&self, topic: &str, retention: Retention) -> Result<(), Exit> {
        let store = open_topic(&self.0, topic)?;
        store.set_retention(topic, retention)?;
        Ok(store.trim(now_millis())?)
    }
}

/// Opens the store that holds `topic`, without creating either.
fn open_topic(directory: &Path, topic: &str) -> Result<Store, Exit> {
    let store = Store::open_existing(directory)?;
    let topics = store.as_ref().map(Store::topics).transpose()?.unwrap_or_default();
    let names: Vec<&str> = topics.iter().map(|topic| topic.name.as_str()).collect();
    store.filter(|_| names.contains(&topic)).ok_or_else(|| {
        let hint = match names[..] {
            [] => "it has none yet; is --data-dir right?".to_owned(),
            _ => format!("it has {}", names.join(", ")),
        };
        error!("there is no topic {topic} in {}: {hint}", directory.display()).into()
    })
}

fn check_partition(partition: Option<u32>) -> Result<()> {
    match partition {
        None | Some(0) => Ok(()),
        Some(other) => bail!("there is no partition {other}: an embedded topic has only partition 0"),
    }
}

fn topic_row(TopicSummary { name, offsets, bytes, retention }: &TopicSummary) -> Vec<String> {
    let age = retention.age.map(|age| humantime::format_duration(age).to_string());
    let limits: Vec<String> =
        age.into_iter().chain(retention.bytes.map(|bytes| Size(bytes).to_string())).collect();
    vec![
        name.clone(),
        offsets.end.saturating_sub(offsets.start).to_string(),
        Size(*bytes).to_string(),
        offsets.start.to_string(),
        offsets.end.to_string(),
        if limits.is_empty() { "forever".to_owned() } else { limits.join(", ") },
    ]
}

fn reader_row(position: &Position, topics: &[TopicSummary]) -> Option<Vec<String>> {
    let Position { consumer, topic, next, failed, .. } = position;
    let lag = topics.iter().find(|summary| summary.name == *topic)?.offsets.end.saturating_sub(*next);
    Some(vec![consumer.to_string(), topic.clone(), next.to_string(), lag.to_string(), failed.to_string()])
}
