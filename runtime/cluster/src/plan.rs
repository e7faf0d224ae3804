//! Cuts a dataflow into tasks, and creates its topics.

use std::collections::{BTreeSet, HashMap};

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_dataflow::engine::plan;
use pipesmith_dataflow::{Dataflow, Service, Spread};

use crate::admin::{BROKERS_DEFAULT, Shape};
use crate::client::Kafka;
use crate::fetcher::Fetcher;
use crate::{Attempt, compacted};

/// A routed record holds its value twice where a dead letter may need the original.
const BY_KEY_SETTINGS: &[(&str, &str)] = &[("max.message.bytes", "4194304")];

/// Work that one copy does at a time.
pub struct Task {
    /// Its transactional id.
    pub id: String,
    pub services: Vec<Service>,
    /// The partition of each topic that it reads; absent for all of them.
    pub partition: Option<i32>,
}

pub struct Plan {
    pub dataflow: String,
    pub tasks: Vec<Task>,
    /// Every topic that a task reads or writes.
    pub shapes: HashMap<String, Shape>,
}

impl Plan {
    /// Every copy of one executable makes the same plan.
    pub fn new(kafka: &Kafka, dataflow: &Dataflow) -> Attempt<Self> {
        let mut plan = Self { dataflow: dataflow.name.clone(), tasks: Vec::new(), shapes: HashMap::new() };
        for topic in &dataflow.topics {
            kafka.ensure(topic, BROKERS_DEFAULT, &[])?;
        }
        for service in &dataflow.services {
            for topic in service.source_topics().map(|(topic, _)| topic).chain(service.written_topics()) {
                plan.learn(kafka, topic, BROKERS_DEFAULT, &[])?;
            }
        }
        let mut services = dataflow.services.clone();
        // Tasks catch up at different speeds, so a window would find the slower ones' records late.
        for index in feeding_windows(&services) {
            services[index].spread = Spread::Never;
        }
        for group in plan::groups(services, None) {
            plan.add(kafka, group)?;
        }
        Ok(plan)
    }

    /// The name of a group, id or topic of this dataflow's own.
    pub fn name(&self, parts: &[&str]) -> String {
        let name = format!("{}.{}", self.dataflow.replace('/', "."), parts.join("."));
        name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "-")
    }

    /// What a service's positions are saved under.
    pub fn group_of(&self, service: &Service) -> String {
        self.name(&[service.name])
    }

    /// Absent for a service that remembers nothing.
    pub fn changelog_of(&self, service: &Service) -> Option<String> {
        (!service.states.is_empty() || service.window.is_some())
            .then(|| self.name(&[service.name, "changelog"]))
    }

    /// The partitions of a topic that a task reads.
    pub fn partitions_of(&self, task: &Task, topic: &str) -> impl Iterator<Item = i32> + use<> {
        let only = task.partition;
        (0..self.shapes[topic].partitions).filter(move |&partition| only.is_none_or(|only| only == partition))
    }

    /// One for each of a task's services.
    pub fn glancing_fetchers(&self, kafka: &Kafka, task: &Task) -> Attempt<Vec<Fetcher>> {
        task.services.iter().map(|service| Fetcher::glancing(kafka, &self.group_of(service))).collect()
    }

    /// Every topic that a task may write.
    pub fn written_by(&self, task: &Task) -> BTreeSet<String> {
        let mut topics = BTreeSet::new();
        for service in &task.services {
            topics.extend(service.written_topics().map(str::to_owned).chain(self.changelog_of(service)));
            if let Spread::Routing(topic) = &service.spread {
                topics.insert(topic.clone());
            }
        }
        topics
    }

    /// The largest batch that every topic takes.
    pub fn max_batch_bytes(&self) -> usize {
        self.shapes.values().map(|shape| shape.max_record_bytes).min().unwrap_or(usize::MAX)
    }

    /// A topic that has gained partitions, or been deleted, since the plan was made.
    pub fn changed_topic(&self, kafka: &Kafka) -> Attempt<Option<&str>> {
        for (topic, shape) in &self.shapes {
            if kafka.partitions(topic)? != Some(shape.partitions) {
                return Ok(Some(topic));
            }
        }
        Ok(None)
    }

    /// Creates a topic if it is missing, and gives its number of partitions, which may be another.
    fn learn(
        &mut self,
        kafka: &Kafka,
        topic: &str,
        partitions: i32,
        settings: &[(&str, &str)],
    ) -> Attempt<i32> {
        if !self.shapes.contains_key(topic) {
            self.shapes.insert(topic.to_owned(), kafka.shape(topic, partitions, settings)?);
        }
        Ok(self.shapes[topic].partitions)
    }

    fn add(&mut self, kafka: &Kafka, group: Vec<Service>) -> Attempt<()> {
        let service = &group[0];
        let widest =
            service.source_topics().map(|(topic, _)| self.shapes[topic].partitions).max().unwrap_or(1);
        if let Spread::ByPartition = service.spread {
            self.add_for_each_partition(service, "source", widest);
            return Ok(());
        }
        let by_key = self.name(&[service.name, "by-key"]);
        if let Some(((routing, routed), changelog)) = service.halves(&by_key).zip(self.changelog_of(service))
        {
            // The changelog fixes for good which partition holds a key.
            let shards = self.learn(kafka, &changelog, widest, compacted::SETTINGS)?;
            if shards > 1 {
                expect_partitions(&by_key, self.learn(kafka, &by_key, shards, BY_KEY_SETTINGS)?, shards)?;
                self.add_for_each_partition(&routing, "source", widest);
                self.add_for_each_partition(&routed, "state", shards);
                return Ok(());
            }
        }
        for member in &group {
            if let Some(changelog) = self.changelog_of(member) {
                expect_partitions(&changelog, self.learn(kafka, &changelog, 1, compacted::SETTINGS)?, 1)?;
            }
        }
        let id = self.name(&[service.name, "state", "0"]);
        self.tasks.push(Task { id, services: group, partition: None });
        Ok(())
    }

    fn add_for_each_partition(&mut self, service: &Service, role: &str, partitions: i32) {
        for partition in 0..partitions {
            let id = self.name(&[service.name, role, &partition.to_string()]);
            self.tasks.push(Task { id, services: vec![service.clone()], partition: Some(partition) });
        }
    }
}

/// The indexes of the services that have windows, and of those whose results reach one.
fn feeding_windows(services: &[Service]) -> Vec<usize> {
    let mut found: Vec<_> = (0..services.len()).filter(|&index| services[index].window.is_some()).collect();
    while let Some(feeder) = (0..services.len()).find(|other| {
        !found.contains(other) && found.iter().any(|&fed| services[fed].is_fed_by(&services[*other]))
    }) {
        found.push(feeder);
    }
    found
}

fn expect_partitions(topic: &str, found: i32, wanted: i32) -> Attempt<()> {
    if found == wanted {
        return Ok(());
    }
    Err(Fault::Fatal(error!(
        "the topic {topic} has {found} partitions, but its service now needs {wanted}, so its state would be misread. \
         Declare the service as it was, or delete the topic to discard what it holds"
    )))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use pipesmith_dataflow::{Source, Start, Window};

    use super::*;

    #[test]
    fn a_window_is_fed_through_any_number_of_topics() {
        let service = |source: &str, sink: &str| Service {
            sources: vec![Source::topic(source, Start::End(0), |_, _| Ok(()))],
            sinks: vec![sink.to_owned()],
            ..Service::default()
        };
        let mut services =
            [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e"), ("a", "f")].map(|(from, to)| service(from, to));
        let (duration, none) = (Duration::from_secs(1), Duration::ZERO);
        services[2].window = Some(Window {
            duration,
            slide: duration,
            offset: none,
            grace: none,
            idleness: None,
            flush: None,
        });
        assert_eq!(feeding_windows(&services), [2, 1, 0]);
    }
}
