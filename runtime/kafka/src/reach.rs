//! Tells `/ready` whether the cluster can be reached.
//!
//! librdkafka reconnects by itself, and says when it fails but not when it succeeds. Its statistics
//! do, and a client that does nothing else keeps one connection open and sends no requests.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use pipesmith_core::{Result, error};
use pipesmith_metrics::{Connection, Detail};
use rdkafka::ClientContext;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::KafkaError;
use rdkafka::producer::{BaseProducer, DeliveryResult, ProducerContext};

use crate::client::{Cluster, Config};

const INTERVAL: Duration = Duration::from_millis(500);
/// A broker closes idle connections, and opening the next one may take a second.
const MISSES_OF_AN_OUTAGE: u32 = 4;

/// Reports for the thread's owner from now on, if the run keeps metrics.
pub fn follow(config: &Config) -> Result<()> {
    if !Detail::Metrics.is_wanted() {
        return Ok(());
    }
    let (connection, mut config) = (Connection::of_owner(), config.clone());
    connection.expect();
    config.set_millis("statistics.interval.ms", INTERVAL).set("enable.idempotence", false);
    let client: BaseProducer<Reach> =
        config.create(Reach { connection, cluster: config.cluster.clone(), misses: AtomicU32::new(0) })?;
    let follow = move || {
        while !pipesmith_host::stop::requested() {
            client.poll(INTERVAL);
        }
    };
    pipesmith_host::spawn("kafka reach", follow).map(drop)
}

struct Reach {
    connection: Connection,
    cluster: Cluster,
    misses: AtomicU32,
}

impl ClientContext for Reach {
    fn stats_raw(&self, statistics: &[u8]) {
        if String::from_utf8_lossy(statistics).contains(r#""state":"UP""#) {
            self.misses.store(0, Relaxed);
            self.connection.up();
        } else if (self.misses.fetch_add(1, Relaxed) + 1).is_multiple_of(MISSES_OF_AN_OUTAGE) {
            self.connection.down(&error!("{} is unavailable", self.cluster));
        }
    }

    // The clients that do the work log the same.
    fn log(&self, _: RDKafkaLogLevel, _: &str, _: &str) {}

    fn error(&self, _: KafkaError, _: &str) {}
}

impl ProducerContext for Reach {
    type DeliveryOpaque = ();

    fn delivery(&self, _: &DeliveryResult, (): ()) {}
}
