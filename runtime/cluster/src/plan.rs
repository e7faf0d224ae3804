//! Cuts a dataflow into tasks, creates its topics and fixes where its sources start.

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_dataflow::engine::{link, plan};
use pipesmith_dataflow::{Dataflow, Service, Spread, Start, Tuning};

use crate::admin::BROKERS_DEFAULT;
use crate::client::Kafka;
use crate::lanes::{self, Fetcher};
use crate::sender::{Sender, Shapes};
use crate::{Attempt, changelog};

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
    /// Every topic that a service reads or writes.
    pub shapes: Shapes,
}

impl Plan {
    /// Every copy of one executable makes the same plan.
    pub fn new(kafka: &Kafka, dataflow: &Dataflow, from_beginning: bool) -> Attempt<Self> {
        let mut plan = Self { dataflow: dataflow.name.clone(), tasks: Vec::new(), shapes: Shapes::new() };
        for topic in &dataflow.topics {
            kafka.ensure(topic, BROKERS_DEFAULT, &[])?;
        }
        for service in &dataflow.services {
            for topic in service.source_topics().map(|(topic, _)| topic).chain(service.written_topics()) {
                plan.learn(kafka, topic)?;
            }
        }
        for group in plan::groups(dataflow.services.clone(), None) {
            plan.add(kafka, group)?;
        }
        plan.fix_starts(kafka, from_beginning)?;
        Ok(plan)
    }

    /// The name of a group, id or topic of this dataflow's own.
    pub fn name(&self, parts: &[&str]) -> String {
        let name = format!("{}.{}", self.dataflow.replace('/', "."), parts.join("."));
        name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "-")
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

    fn learn(&mut self, kafka: &Kafka, topic: &str) -> Attempt<()> {
        if !self.shapes.contains_key(topic) {
            self.shapes.insert(topic.to_owned(), kafka.shape(topic)?);
        }
        Ok(())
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
        let halves = service.halves(&by_key).zip(self.changelog_of(service));
        if let Some(((routing, routed), changelog)) = halves {
            // The changelog fixes for good which partition holds a key.
            let shards = kafka.ensure(&changelog, widest, changelog::SETTINGS)?;
            if shards > 1 || widest > 1 {
                expect_partitions(&by_key, kafka.ensure(&by_key, shards, &[])?, shards)?;
                self.learn(kafka, &by_key)?;
                self.add_for_each_partition(&routing, "source", widest);
                self.add_for_each_partition(&routed, "state", shards);
                return Ok(());
            }
        }
        for changelog in group.iter().filter_map(|service| self.changelog_of(service)) {
            expect_partitions(&changelog, kafka.ensure(&changelog, 1, changelog::SETTINGS)?, 1)?;
        }
        self.tasks.push(Task {
            id: self.name(&[service.name, "state", "0"]),
            services: group,
            partition: None,
        });
        Ok(())
    }

    fn add_for_each_partition(&mut self, service: &Service, role: &str, partitions: i32) {
        for partition in 0..partitions {
            let id = self.name(&[service.name, role, &partition.to_string()]);
            self.tasks.push(Task { id, services: vec![service.clone()], partition: Some(partition) });
        }
    }

    /// Saves a position wherever there is none, before any service writes. Copies that start
    /// together fence one another here, so none can overwrite a position that has since moved.
    fn fix_starts(&self, kafka: &Kafka, from_beginning: bool) -> Attempt<()> {
        if self.missing_starts(kafka, from_beginning)?.is_empty() {
            return Ok(());
        }
        let sender = Sender::new(kafka, Some(&self.name(&["start"])), Tuning::default())?;
        let missing = self.missing_starts(kafka, from_beginning)?;
        let positions = missing.iter().map(|(fetcher, topic, starts)| {
            (
                fetcher,
                lanes::positions(starts.iter().map(|&(partition, start)| (topic.as_str(), partition, start))),
            )
        });
        sender.transact(kafka, &positions.collect::<Vec<_>>(), || Ok(()))
    }

    fn missing_starts(&self, kafka: &Kafka, from_beginning: bool) -> Attempt<Vec<MissingStarts>> {
        let mut missing = Vec::new();
        for task in self.tasks.iter().filter(|task| task.partition.unwrap_or(0) == 0) {
            for input in link::inputs(&task.services) {
                let fetcher = Fetcher::new(kafka, &self.name(&[task.services[input.service].name]), None)?;
                let saved = fetcher.saved(kafka, &input.topic, 0..self.shapes[&input.topic].partitions)?;
                // A partition that was added to a topic holds only records that are new.
                let is_known = saved.iter().any(|(_, position)| position.is_some());
                let start = if from_beginning || is_known { Start::Beginning(0) } else { input.start };
                let starts =
                    saved.iter().filter(|(_, position)| position.is_none()).map(|&(partition, _)| {
                        let held = kafka.offsets(&input.topic, partition)?;
                        Ok((partition, start.resolve(held.clone()).min(held.end)))
                    });
                let starts = starts.collect::<Attempt<Vec<_>>>()?;
                missing.extend((!starts.is_empty()).then_some((fetcher, input.topic, starts)));
            }
        }
        Ok(missing)
    }
}

/// A service's fetcher, a topic, and where each partition that has no position should start.
type MissingStarts = (Fetcher, String, Vec<(i32, u64)>);

fn expect_partitions(topic: &str, found: i32, wanted: i32) -> Attempt<()> {
    if found == wanted {
        return Ok(());
    }
    Err(Fault::Fatal(error!(
        "the topic {topic} has {found} partitions, but its service now needs {wanted}, so its state would be misread. \
         Declare the service as it was, or delete the topic to discard what it holds"
    )))
}
