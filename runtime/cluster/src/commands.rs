//! `produce`, `consume` and `topics`, on Kafka.

use std::io::Write;
use std::rc::Rc;
use std::time::{Duration, Instant};

use pipesmith_connector::Fault;
use pipesmith_core::{Result, bail, error};
use pipesmith_dataflow::Tuning;
use pipesmith_kafka::rdkafka::consumer::{CommitMode, Consumer};
use pipesmith_topics::commands::{Exit, Reading, Topics, Viewer, Writer, Writing, write_table};
use pipesmith_topics::{Appends, Retention};

use crate::Attempt;
use crate::admin::BROKERS_DEFAULT;
use crate::client::Kafka;
use crate::fetcher::{self, Fetcher};
use crate::lanes::{self, Lane};
use crate::sender::Sender;

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Someone may be waiting at the terminal, so a cluster that is down for this long is an error.
const PATIENCE: Duration = Duration::from_secs(30);

pub fn connect(address: &str) -> Result<Box<dyn Topics>> {
    Ok(Box::new(Commands(Rc::new(Kafka::connect(address)?))))
}

struct Commands(Rc<Kafka>);

fn patiently<T>(mut attempt: impl FnMut() -> Attempt<T>) -> Result<T> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(Fault::Down(_)) if started.elapsed() < PATIENCE => std::thread::sleep(10 * POLL_INTERVAL),
            outcome => return once(outcome),
        }
    }
}

/// Takes an outage as final, where a failed attempt can't be repeated.
fn once<T>(attempt: Attempt<T>) -> Result<T> {
    Ok(attempt?)
}

impl Topics for Commands {
    fn writer(&self, writing: &Writing, appends: &mut Appends) -> Result<Writer> {
        let kafka = Rc::clone(&self.0);
        let shape = patiently(|| kafka.shape(writing.topic, BROKERS_DEFAULT, &[]))?;
        let partition = choose(writing.partition, writing.topic, shape.partitions)?;
        appends.limit_records(|_| Some(shape.max_record_bytes));
        let tuning = Tuning { compression: writing.compression, ..Tuning::default() };
        let sender = Sender::new(&kafka, None, tuning, shape.max_record_bytes)?;
        Ok(Box::new(move |appends| {
            sender.send_all(&kafka, appends, |_| partition, partition)?;
            Ok(sender.flush(&kafka, Duration::MAX)?)
        }))
    }

    fn read(&self, reading: &Reading, viewer: &mut dyn Viewer) -> Result<(), Exit> {
        let (mut lanes, ends) = self.open(reading)?;
        loop {
            once(lanes::look_around(&mut lanes))?;
            if lanes.iter().any(Lane::has_news) {
                patiently(|| lanes::survey(&self.0, &mut lanes))?;
            }
            let mut any = false;
            while let Some(lane) = once(lanes::oldest(&mut lanes))?
                && let Some(record) = lane.peek()
                && lane.next < ends[lane.tag]
            {
                viewer.show(&record, lane.partition, lane.next)?;
                once(lane.advance())?;
                any = true;
            }
            viewer.flush()?;
            if let Some(lane) = lanes.first().filter(|_| any && reading.consumer.is_some()) {
                let positions = fetcher::positions(lanes.iter().map(Lane::position));
                let save = || lane.fetcher.consumer.commit(&positions, CommitMode::Sync);
                patiently(|| save().map_err(|cause| self.0.fault("save the position", &cause)))?;
            }
            lanes.retain(|lane| lane.next < ends[lane.tag]);
            if lanes.is_empty() {
                return Ok(());
            }
            if !lanes.iter().any(Lane::is_busy) {
                self.0.expect_welcome()?;
                std::thread::sleep(POLL_INTERVAL);
            }
        }
    }

    fn list(&self, out: &mut dyn Write) -> Result<(), Exit> {
        let mut topics = patiently(|| self.0.topics(None))?;
        topics.retain(|(name, _)| !name.starts_with("__"));
        topics.sort();
        let mut rows = Vec::new();
        for (name, partitions) in topics {
            if let Some(held) = patiently(|| self.count_offsets(&name, partitions))? {
                rows.push(vec![name, partitions.to_string(), held.to_string()]);
            }
        }
        Ok(write_table(out, &["TOPIC", "PARTITIONS", "OFFSETS"], &rows)?)
    }

    fn create(&self, topic: &str, partitions: Option<u32>) -> Result<()> {
        let wanted = partitions.map(|count| count.min(i32::MAX as u32) as i32);
        let found = patiently(|| self.0.ensure(topic, wanted.unwrap_or(BROKERS_DEFAULT), &[]))?;
        if wanted.is_some_and(|wanted| wanted != found) {
            bail!("the topic {topic} exists already, with {found} partitions");
        }
        Ok(())
    }

    fn delete(&self, topic: &str) -> Result<(), Exit> {
        self.partitions_of_existing(topic)?;
        Ok(patiently(|| self.0.delete(topic))?)
    }

    fn retain(&self, _: &str, _: Retention) -> Result<(), Exit> {
        Err(Exit::usage("on Kafka, set a topic's retention.ms and retention.bytes with kafka-configs"))
    }
}

impl Commands {
    /// The lanes to read, each tagged with its place in the list of offsets to stop at.
    fn open(&self, reading: &Reading) -> Result<(Vec<Lane>, Vec<u64>)> {
        let (kafka, topic) = (&*self.0, &reading.topic);
        let count = self.partitions_of_existing(topic)?;
        let partitions = choose(reading.partition, topic, count)?.map_or(0..count, |only| only..only + 1);
        let fetcher = once(Fetcher::new(kafka, reading.consumer.as_deref().unwrap_or("pipesmith"), None))?;
        let fetcher = Fetcher { reads_headers: true, ..fetcher };
        let saved = match reading.consumer {
            Some(_) => patiently(|| fetcher.saved(kafka, topic, partitions.clone()))?,
            None => partitions.map(|partition| (partition, None)).collect(),
        };
        let (mut lanes, mut ends) = (Vec::new(), Vec::new());
        for (partition, saved) in saved {
            let held = patiently(|| kafka.offsets(topic, partition))?;
            let first = saved.unwrap_or_else(|| reading.start.resolve_within(held.clone()));
            lanes.push(patiently(|| Lane::open(kafka, &fetcher, topic, partition, first, ends.len()))?);
            ends.push(reading.stop_at(held.end));
        }
        Ok((lanes, ends))
    }

    /// Absent if the topic has just been deleted.
    fn count_offsets(&self, topic: &str, partitions: i32) -> Attempt<Option<u64>> {
        let held = (0..partitions).map(|partition| self.0.offsets(topic, partition));
        match held.map(|held| held.map(|held| held.end - held.start)).sum::<Attempt<u64>>() {
            Err(Fault::Down(_)) if self.0.partitions(topic)?.is_none() => Ok(None),
            count => count.map(Some),
        }
    }

    fn partitions_of_existing(&self, topic: &str) -> Result<i32> {
        patiently(|| self.0.partitions(topic))?
            .ok_or_else(|| error!("there is no topic {topic} on the cluster"))
    }
}

fn choose(partition: Option<u32>, topic: &str, count: i32) -> Result<Option<i32>> {
    match partition {
        Some(partition) if partition >= count as u32 => {
            bail!("there is no partition {partition}: {topic} has {count}")
        }
        _ => Ok(partition.map(|partition| partition as i32)),
    }
}
