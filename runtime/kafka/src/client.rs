//! What consumers and producers share: how to reach the cluster, and what to log about it.

use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use pipesmith_connector::{loopback_for_localhost, redacted, split_commas};
use pipesmith_core::{Result, bail, error};
use pipesmith_host::{log_debug, log_warn};
use rdkafka::config::{FromClientConfigAndContext, RDKafkaLogLevel};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::{ClientConfig, ClientContext};

use crate::security::{self, Login};

/// How long a thread waits for an event before it looks up to see whether it should end.
pub const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The properties of a client.
#[derive(Clone)]
pub struct Config {
    properties: ClientConfig,
    pub cluster: Cluster,
}

impl Config {
    pub fn new(
        brokers: &[String],
        client_id: &str,
        tls: &pipesmith_tls::Settings,
        logins: &[Login],
    ) -> Result<Self> {
        let brokers: Vec<_> = split_commas(brokers).iter().map(|broker| address(broker)).collect();
        if brokers.is_empty() {
            bail!("no Kafka broker is named; give at least one host:port");
        }
        let brokers = brokers.join(",");
        let mut properties = ClientConfig::new();
        security::configure(&mut properties, tls, logins)?;
        properties.set_log_level(RDKafkaLogLevel::Warning);
        let mut config = Self { properties, cluster: Cluster(format!("Kafka at {brokers}")) };
        config.set("bootstrap.servers", brokers).set("client.id", client_id);
        config.set("reconnect.backoff.max.ms", 3000).set("socket.keepalive.enable", true);
        config.set("enable.metrics.push", false);
        Ok(config)
    }

    pub fn set(&mut self, property: &str, value: impl ToString) -> &mut Self {
        self.properties.set(property, value.to_string());
        self
    }

    /// Leaves a property as it is if it has been set.
    pub fn prefer(&mut self, property: &str, value: impl ToString) -> &mut Self {
        if self.properties.get(property).is_some() { self } else { self.set(property, value) }
    }

    /// An empty value leaves the property unset.
    pub fn set_given(&mut self, property: &str, value: &str) -> &mut Self {
        if value.is_empty() { self } else { self.set(property, value) }
    }

    pub fn set_millis(&mut self, property: &str, value: Duration) -> &mut Self {
        self.set(property, value.as_millis().min(i32::MAX as u128))
    }

    pub fn create<C: ClientContext, T: FromClientConfigAndContext<C>>(&self, context: C) -> Result<T> {
        self.properties.create_with_context(context).map_err(|cause| match cause {
            // In full, this error shows the value, which may be a secret.
            KafkaError::ClientConfig(_, problem, ..) => error!("{}: {}", self.cluster, problem.trim_end()),
            cause => error!("{}: {cause}", self.cluster),
        })
    }
}

/// Kafka takes no login in an address, so one that is there by mistake is dropped before a log shows it.
fn address(broker: &str) -> String {
    let broker = redacted(broker);
    match broker.rsplit_once(':') {
        Some((host, port)) => format!("{}:{port}", loopback_for_localhost(host)),
        None => loopback_for_localhost(&broker).to_owned(),
    }
}

/// The admin client's own thread completes its futures, which are too rare to need an executor.
pub fn wait_for<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}

/// Names a cluster, and logs what librdkafka reports as it reconnects and retries by itself.
#[derive(Clone)]
pub struct Cluster(String);

impl std::fmt::Display for Cluster {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ClientContext for Cluster {
    fn log(&self, _: RDKafkaLogLevel, facility: &str, line: &str) {
        // A failed connection is also reported as an error.
        if facility == "FAIL" { log_debug!("{self}: {line}") } else { log_warn!("{self}: {line}") }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        use RDKafkaErrorCode::{AllBrokersDown, Authentication, BrokerTransportFailure, Resolve, SSL};
        match error.rdkafka_error_code() {
            // It only sums up the errors before it.
            Some(AllBrokersDown) => log_debug!("{self}: {reason}"),
            Some(Authentication | BrokerTransportFailure | Resolve | SSL) => {
                log_warn!("{self} is unavailable, and is tried again: {reason}");
            }
            _ => log_warn!("{self}: {reason}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use rdkafka::producer::{BaseProducer, DefaultProducerContext};

    use super::*;
    use crate::security::Mechanism;

    #[test]
    fn an_error_shows_no_password() {
        let login =
            Login { mechanism: Mechanism::Plain, username: "ann".into(), password: "secret\0".into() };
        let config = Config::new(&["ann:secret@127.0.0.1:1".into()], "test", &Default::default(), &[login]);
        let created: Result<BaseProducer> = config.unwrap().create(DefaultProducerContext);
        let error = created.unwrap_err().to_string();
        assert!(error.starts_with("Kafka at 127.0.0.1:1: ") && !error.contains("secret"), "{error}");
    }
}
