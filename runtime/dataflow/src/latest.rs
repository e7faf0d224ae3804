//! The latest records of a topic, wherever it lives, for the page of `--ui`.

use std::time::{Duration, UNIX_EPOCH};

use pipesmith_core::{Error, Result, error};
use pipesmith_metrics::{Excerpt, LATEST_RECORDS, Sample};
use pipesmith_topics::commands::{self, Exit, Reading, Viewer};
use pipesmith_topics::{Record, Start};

/// The newest first. It saves no position.
pub fn latest_records(topic: &str) -> Result<Vec<Sample>> {
    let start = Start::End(LATEST_RECORDS as u64);
    let reading = Reading {
        topic: topic.to_owned(),
        partition: None,
        start,
        last: None,
        follow: false,
        consumer: None,
    };
    let mut latest = Latest(Vec::new());
    match commands::open(pipesmith_host::flags::current())?.read(&reading, &mut latest) {
        Ok(()) => Ok(latest.0.into_iter().rev().take(LATEST_RECORDS).collect()),
        Err(Exit::Failed(cause)) => Err(cause),
        Err(Exit::Help | Exit::Usage(_)) => Err(error!("cannot read the topic {topic}")),
    }
}

struct Latest(Vec<Sample>);

impl Viewer for Latest {
    fn show(&mut self, record: &Record, partition: i32, offset: u64) -> Result<(), Exit> {
        self.0.push(Sample {
            time: UNIX_EPOCH + Duration::from_millis(record.timestamp.try_into().unwrap_or(0)),
            position: Some((partition, offset)),
            key: record.key.map(Excerpt::of),
            value: Excerpt::of(record.value),
            error: record.headers.get(b"error").map(|error| Error::new(String::from_utf8_lossy(error))),
        });
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Exit> {
        Ok(())
    }
}
