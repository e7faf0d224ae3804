//! Creates topics with chosen settings, for `custom_topic_creation`.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use pipesmith_connector::{Fault, Reconnect};
use pipesmith_core::{Result, error};
use pipesmith_host::lock;
use pipesmith_host::stop::Stop;
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::error::RDKafkaErrorCode as Code;

use crate::client::{Cluster, Config, wait_for};

const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Creator {
    config: Config,
    partitions: i32,
    replication_factor: i32,
    existing: Mutex<HashSet<String>>,
}

impl Creator {
    /// A count of -1 is the broker's default.
    pub fn new(config: Config, partitions: i32, replication_factor: i32) -> Self {
        Self { config, partitions, replication_factor, existing: Mutex::default() }
    }

    /// Waits for as long as the cluster is down, as a write does. `shutdown_timeout` ends the wait.
    pub fn ensure(&self, topic: &str) -> Result<()> {
        let mut existing = lock(&self.existing);
        if !existing.contains(topic) {
            Reconnect::new(self.config.cluster.to_string()).until(&Stop::default(), || self.create(topic))?;
            existing.insert(topic.to_owned());
        }
        Ok(())
    }

    fn create(&self, topic: &str) -> Result<(), Fault> {
        let admin: AdminClient<Cluster> =
            self.config.create(self.config.cluster.clone()).map_err(Fault::Fatal)?;
        let new = NewTopic::new(topic, self.partitions, TopicReplication::Fixed(self.replication_factor));
        let options = AdminOptions::new().request_timeout(Some(TIMEOUT));
        let failed = |cause: &dyn std::fmt::Display| error!("cannot create the topic `{topic}`: {cause}");
        match wait_for(admin.create_topics([&new], &options))
            .map_err(|cause| Fault::Down(failed(&cause)))?
            .pop()
        {
            Some(Ok(_) | Err((_, Code::TopicAlreadyExists))) => Ok(()),
            Some(Err((_, code @ (Code::InvalidPartitions | Code::InvalidTopic | Code::PolicyViolation)))) => {
                Err(Fault::Fatal(failed(&code)))
            }
            Some(Err((_, code))) => Err(Fault::Down(failed(&code))),
            None => Err(Fault::Down(failed(&"the reply is empty"))),
        }
    }
}
