//! Takes back a transaction that the broker left hanging.
//!
//! Kafka 4.4 writes no commit marker to a partition that has no leader, and still calls the transaction
//! committed. That can befall the last one before a broker's orderly shutdown. The task's positions can
//! then never be read, and readers of its outputs wait for ever.

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_dataflow::engine::link;
use pipesmith_kafka::rdkafka::producer::BaseRecord;

use crate::Attempt;
use crate::admin::End;
use crate::client::Kafka;
use crate::fetcher::{self, Fetcher};
use crate::plan::{Plan, Task};
use crate::sender::Sender;

/// Whether the group answers, but withholds a position of a task whose last owner has been fenced.
pub fn is_withheld(kafka: &Kafka, fetcher: &Fetcher, topic: &str, partitions: &[i32]) -> bool {
    let can_read = |fetcher: &Fetcher| fetcher.saved(kafka, topic, partitions.iter().copied()).is_ok();
    Fetcher::glancing(kafka, &fetcher.group).is_ok_and(|glancing| can_read(&glancing)) && !can_read(fetcher)
}

/// The error that the attempt ends with, which says whether it could be done.
pub fn take_back(kafka: &Kafka, plan: &Plan, task: &Task, sender: &Sender) -> Fault {
    const PROBLEM: &str = "the cluster left its last transaction hanging";
    match kafka.brokers() {
        // The partitions of one broker lose their leader together, so no part of it was committed.
        Ok(1) => match abort_everywhere(kafka, plan, task, sender) {
            Ok(()) => Fault::Down(error!("{PROBLEM}, so that has been aborted")),
            Err(fault) => fault,
        },
        Ok(_) => {
            Fault::Down(error!("{PROBLEM}, perhaps half committed: see `kafka-transactions find-hanging`"))
        }
        Err(fault) => fault,
    }
}

/// An abort marker ends all that its producer has open in a partition, however old.
fn abort_everywhere(kafka: &Kafka, plan: &Plan, task: &Task, sender: &Sender) -> Attempt<()> {
    let fetchers = plan.glancing_fetchers(kafka, task)?;
    let mut positions = Vec::new();
    for link::Input { service, topic, .. } in link::inputs(&task.services) {
        let saved = fetchers[service].saved(kafka, &topic, plan.partitions_of(task, &topic))?;
        let saved =
            saved.into_iter().filter_map(|(partition, next)| Some((topic.as_str(), partition, next?)));
        let saved = fetcher::positions(saved);
        positions.extend((saved.count() > 0).then_some((&fetchers[service], saved)));
    }

    let topics = plan.written_by(task);
    let partitions = topics.iter().flat_map(|topic| {
        (0..plan.shapes[topic].partitions).map(move |partition| (topic.as_str(), partition))
    });
    let partitions = Vec::from_iter(partitions);
    let (committed, written) =
        (kafka.ends(&partitions, End::Committed)?, kafka.ends(&partitions, End::Written)?);
    sender.rehearse(kafka, &positions, || {
        let mut open = partitions.iter().enumerate().filter(|&(index, _)| committed[index] < written[index]);
        // A compacted topic takes no record without a key.
        open.try_for_each(|(_, &(topic, partition))| {
            sender.send(kafka, BaseRecord::to(topic).partition(partition).key(&b"aborted"[..]))
        })
    })
}
