//! Fixes where each source starts, and notices a position that the cluster has forgotten.
//!
//! Kafka forgets a position that has not been saved for a week, and it then looks like that of a
//! new source. So a compacted topic notes how many partitions of each source have been started.

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_dataflow::engine::link::{self, Input};
use pipesmith_dataflow::{Start, Tuning};
use pipesmith_host::log_warn;
use pipesmith_host::stop::Stop;
use pipesmith_kafka::rdkafka::producer::BaseRecord;

use crate::client::Kafka;
use crate::fetcher::{self, Fetcher};
use crate::plan::Plan;
use crate::sender::Sender;
use crate::{Attempt, compacted};

/// A topic that a service reads.
struct Source {
    fetcher: Fetcher,
    input: Input,
    partitions: i32,
}

/// Saves a position wherever there is none, before any service writes. Copies that start together
/// fence one another here, so none can overwrite a position that has since moved.
pub fn fix(kafka: &Kafka, plan: &Plan, from_beginning: bool, stop: &Stop) -> Attempt<()> {
    let sources = unstarted(kafka, plan)?;
    if sources.is_empty() {
        return Ok(());
    }
    let register = plan.name(&["starts"]);
    kafka.ensure(&register, 1, compacted::SETTINGS)?;
    let sender = Sender::new(kafka, Some(&register), Tuning::default(), usize::MAX)?;
    let noted = compacted::read_table(kafka, &register, 0, stop)?;

    let mut positions = Vec::new();
    for source in &sources {
        let started =
            noted.get(source.key().as_bytes()).and_then(|count| str::from_utf8(count).ok()?.parse().ok());
        let starts = source.missing(kafka)?.into_iter().map(|partition| {
            Ok((
                source.input.topic.as_str(),
                partition,
                source.start(kafka, partition, started, from_beginning)?,
            ))
        });
        let starts = starts.collect::<Attempt<Vec<_>>>()?;
        positions.extend((!starts.is_empty()).then(|| (&source.fetcher, fetcher::positions(starts))));
    }
    sender.transact(kafka, &positions, || {
        sources.iter().try_for_each(|source| {
            let (key, count) = (source.key(), source.partitions.to_string());
            sender.send(
                kafka,
                BaseRecord::to(&register).partition(0).key(key.as_bytes()).payload(count.as_bytes()),
            )
        })
    })
}

/// The sources that lack a position in some partition.
fn unstarted(kafka: &Kafka, plan: &Plan) -> Attempt<Vec<Source>> {
    let mut sources = Vec::new();
    for task in plan.tasks.iter().filter(|task| task.partition.unwrap_or(0) == 0) {
        // A copy that was killed may have left a transaction open, which nobody has fenced yet.
        let fetchers = plan.glancing_fetchers(kafka, task)?;
        for input in link::inputs(&task.services) {
            let partitions = plan.shapes[&input.topic].partitions;
            let source = Source { fetcher: fetchers[input.service].clone(), input, partitions };
            if !source.missing(kafka)?.is_empty() {
                sources.push(source);
            }
        }
    }
    Ok(sources)
}

impl Source {
    fn key(&self) -> String {
        format!("{} {}", self.fetcher.group, self.input.topic)
    }

    fn missing(&self, kafka: &Kafka) -> Attempt<Vec<i32>> {
        let saved = self.fetcher.saved(kafka, &self.input.topic, 0..self.partitions)?;
        Ok(saved
            .into_iter()
            .filter(|(_, position)| position.is_none())
            .map(|(partition, _)| partition)
            .collect())
    }

    /// `started` is how many of its partitions have had a position before.
    fn start(
        &self,
        kafka: &Kafka,
        partition: i32,
        started: Option<i32>,
        from_beginning: bool,
    ) -> Attempt<u64> {
        let Self { fetcher: Fetcher { group, .. }, input: Input { topic, start, .. }, .. } = self;
        let held = kafka.offsets(topic, partition)?;
        if started.is_some_and(|started| partition < started) && held.end > 0 {
            let loss =
                format!("the group {group} no longer has its position in partition {partition} of {topic}");
            if !from_beginning {
                return Err(Fault::Fatal(error!(
                    "{loss}. Set it with kafka-consumer-groups, or read all that is there with --from-beginning"
                )));
            }
            log_warn!("{loss}, so it starts at the beginning");
        }
        // A partition that was added to a topic holds only records that are new.
        let start = if from_beginning || started.is_some() { Start::Beginning(0) } else { *start };
        Ok(start.resolve_within(held))
    }
}
