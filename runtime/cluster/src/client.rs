//! How to reach the cluster, and what its errors mean.

use std::fmt::Display;
use std::sync::Mutex;
use std::time::Duration;

use pipesmith_connector::{Fault, Reconnect, redacted};
use pipesmith_core::{Result, bail, error};
use pipesmith_host::stop::Stop;
use pipesmith_host::{env, lock, text};
use pipesmith_kafka::client::{Cluster, Config};
use pipesmith_kafka::rdkafka::ClientContext;
use pipesmith_kafka::rdkafka::config::{FromClientConfigAndContext, RDKafkaLogLevel};
use pipesmith_kafka::rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};
use pipesmith_kafka::rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use pipesmith_kafka::rdkafka::producer::{DeliveryResult, ProducerContext};

use crate::Attempt;

/// How long one request may take. It is also how long a stop may have to wait for one.
pub const TIMEOUT: Duration = Duration::from_secs(10);

const PREFIX: &str = "PIPESMITH_KAFKA_";

pub struct Kafka {
    config: Config,
    /// Asks for metadata and offsets, those of open transactions included.
    pub probe: BaseConsumer<Watch>,
}

impl Kafka {
    pub fn connect(address: &str) -> Result<Self> {
        let Some(brokers) = address.strip_prefix("kafka://") else {
            bail!("`{}` is not a supported broker: write kafka://HOST:PORT", redacted(address));
        };
        let mut config =
            Config::new(&[brokers.trim_end_matches('/').to_owned()], "pipesmith", &Default::default(), &[])?;
        for (property, value) in users_properties()? {
            config.set(&property, value);
        }
        let mut probing = config.clone();
        let probe = probing.set("isolation.level", "read_uncommitted").create(Watch::of(&config))?;
        Ok(Self { config, probe })
    }

    /// A client with these further properties.
    pub fn client<T: FromClientConfigAndContext<Watch>>(&self, set: impl FnOnce(&mut Config)) -> Attempt<T> {
        let mut config = self.config.clone();
        set(&mut config);
        config.create(Watch::of(&config)).map_err(Fault::Fatal)
    }

    /// Tries for as long as the cluster is down. `None` means that a stop was requested first.
    pub fn until<T>(&self, stop: &Stop, attempt: impl FnMut() -> Attempt<T>) -> Result<Option<T>> {
        Reconnect::new(self.config.cluster.to_string()).until(stop, attempt)
    }

    /// Tells a refusal from an outage.
    pub fn fault(&self, doing: impl Display, cause: &KafkaError) -> Fault {
        // A refused login only makes requests time out; its reason comes as an event.
        while self.probe.poll(Duration::ZERO).is_some() {}
        if let Some(reason) = lock(&self.probe.context().refusal).take() {
            return Fault::Fatal(error!("cannot {doing}: {reason}"));
        }
        let error = error!("cannot {doing}: {cause}");
        if cause.rdkafka_error_code().is_some_and(is_refusal) {
            Fault::Fatal(error)
        } else {
            Fault::Down(error)
        }
    }
}

pub fn is_refusal(code: Code) -> bool {
    matches!(
        code,
        Code::Authentication
            | Code::SaslAuthenticationFailed
            | Code::TopicAuthorizationFailed
            | Code::GroupAuthorizationFailed
            | Code::ClusterAuthorizationFailed
            | Code::TransactionalIdAuthorizationFailed
            | Code::PolicyViolation
            | Code::InvalidTopic
            | Code::InvalidPartitions
            | Code::InvalidConfig
            | Code::InvalidRecord
            | Code::InvalidTimestamp
            | Code::InvalidTransactionTimeout
            | Code::MessageSizeTooLarge
            | Code::UnsupportedFeature
    )
}

/// librdkafka's properties: from the file that `PIPESMITH_KAFKA_CONFIG` names, then from variables
/// such as `PIPESMITH_KAFKA_SASL_PASSWORD`.
fn users_properties() -> Result<Vec<(String, String)>> {
    let mut properties = Vec::new();
    if let Some(path) = env::var("PIPESMITH_KAFKA_CONFIG").filter(|path| !path.is_empty()) {
        let read =
            || env::parse_file(&std::io::read_to_string(text::Reader::new(std::fs::File::open(&path)?))?);
        properties = read().map_err(|cause| cause.context(format_args!("cannot read {path}")))?;
    }
    let inherited = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    for (name, value) in inherited.chain(env::overrides().iter().cloned()) {
        if let Some(property) = name.strip_prefix(PREFIX).filter(|&rest| rest != "CONFIG") {
            properties.push((property.to_ascii_lowercase().replace('_', "."), value));
        }
    }
    Ok(properties)
}

/// Logs what a client reports, and keeps what must end an attempt.
pub struct Watch {
    cluster: Cluster,
    refusal: Mutex<Option<String>>,
    pub undelivered: Mutex<Option<KafkaError>>,
}

impl Watch {
    fn of(config: &Config) -> Self {
        Self { cluster: config.cluster.clone(), refusal: Mutex::default(), undelivered: Mutex::default() }
    }
}

impl ClientContext for Watch {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, line: &str) {
        self.cluster.log(level, facility, line);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        match error.rdkafka_error_code() {
            Some(Code::PartitionEOF) => {}
            // A connection that breaks during a login is reported under the same code.
            Some(Code::Authentication)
                if !reason.contains("transport") && !reason.contains("Disconnected") =>
            {
                *lock(&self.refusal) = Some(reason.to_owned());
            }
            _ => self.cluster.error(error, reason),
        }
    }
}

impl ConsumerContext for Watch {}

impl ProducerContext for Watch {
    type DeliveryOpaque = ();

    fn delivery(&self, outcome: &DeliveryResult, (): ()) {
        if let Err((cause, _)) = outcome {
            lock(&self.undelivered).get_or_insert_with(|| cause.clone());
        }
    }
}
