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
    match kafka.brokers() {
        Ok(brokers) => abort_if_safe(brokers, || abort_everywhere(kafka, plan, task, sender)),
        Err(fault) => fault,
    }
}

/// The partitions of a lone broker lose their leader together, so no part of the transaction was
/// committed. With more brokers some part may have been, and doing the work again would repeat it.
fn abort_if_safe(brokers: usize, abort: impl FnOnce() -> Attempt<()>) -> Fault {
    const PROBLEM: &str = "the cluster left its last transaction hanging";
    if brokers != 1 {
        return Fault::Down(error!(
            "{PROBLEM}, perhaps half committed: see `kafka-transactions find-hanging`"
        ));
    }
    match abort() {
        Ok(()) => Fault::Down(error!("{PROBLEM}, so that has been aborted")),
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

#[cfg(test)]
mod tests {
    use super::*;

    fn says_and_retries(fault: &Fault, words: &str) -> bool {
        matches!(fault, Fault::Down(cause) if cause.as_str().contains(words))
    }

    #[test]
    fn only_a_lone_brokers_transaction_is_aborted() {
        assert!(says_and_retries(&abort_if_safe(1, || Ok(())), "has been aborted"));
        for brokers in [0, 2, 3] {
            let fault = abort_if_safe(brokers, || panic!("aborted on {brokers} brokers"));
            assert!(says_and_retries(&fault, "perhaps half committed"), "{fault:?}");
        }
    }

    #[test]
    fn a_failed_abort_is_not_reported_as_done() {
        assert!(says_and_retries(&abort_if_safe(1, || Err(Fault::Down(error!("timed out")))), "timed out"));
        assert!(matches!(abort_if_safe(1, || Err(Fault::Fatal(error!("refused")))), Fault::Fatal(_)));
    }
}
