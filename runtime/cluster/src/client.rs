//! How to reach the cluster, and what its errors mean.

use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pipesmith_connector::{Fault, Reconnect, redacted};
use pipesmith_core::{Error, Result, bail, error};
use pipesmith_host::{env, env_file, lock};
use pipesmith_kafka::client::{Cluster, Config};
use pipesmith_kafka::rdkafka::ClientContext;
use pipesmith_kafka::rdkafka::admin::AdminClient;
use pipesmith_kafka::rdkafka::config::{FromClientConfigAndContext, RDKafkaLogLevel};
use pipesmith_kafka::rdkafka::consumer::{BaseConsumer, ConsumerContext};
use pipesmith_kafka::rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use pipesmith_kafka::rdkafka::producer::{DeliveryResult, ProducerContext};

use crate::Attempt;

/// How long one request may take. It is also how long a stop may have to wait for one.
pub const TIMEOUT: Duration = Duration::from_secs(10);

const PREFIX: &str = "PIPESMITH_KAFKA_";

/// Why the cluster refused any of this process's clients.
type Refusal = Arc<Mutex<Option<String>>>;

pub struct Kafka {
    config: Config,
    /// Asks for metadata and offsets, those of open transactions included.
    pub probe: BaseConsumer<Watch>,
    pub admin: AdminClient<Watch>,
    refusal: Refusal,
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
        let refusal = Refusal::default();
        let mut probing = config.clone();
        let probe = probing.set("isolation.level", "read_uncommitted").create(Watch::of(&config, &refusal));
        let probe = probe.map_err(advise)?;
        Ok(Self { admin: config.create(Watch::of(&config, &refusal))?, config, probe, refusal })
    }

    /// A client with these further properties.
    pub fn client<T: FromClientConfigAndContext<Watch>>(&self, set: impl FnOnce(&mut Config)) -> Attempt<T> {
        let mut config = self.config.clone();
        set(&mut config);
        config.create(Watch::of(&config, &self.refusal)).map_err(Fault::Fatal)
    }

    pub fn reconnect(&self) -> Reconnect {
        Reconnect::new(self.config.cluster.to_string())
    }

    /// A refused login or certificate only makes requests time out; its reason comes as an event.
    pub fn expect_welcome(&self) -> Result<()> {
        while self.probe.poll(Duration::from_millis(1)).is_some() {}
        lock(&self.refusal).as_ref().map_or(Ok(()), |reason| Err(error!("cannot connect: {reason}")))
    }

    /// Tells a refusal from an outage.
    pub fn fault(&self, doing: impl Display, cause: &KafkaError) -> Fault {
        let error = error!("cannot {doing}: {cause}");
        match self.expect_welcome() {
            Err(refusal) => Fault::Fatal(refusal),
            Ok(()) if cause.rdkafka_error_code().is_some_and(is_refusal) => Fault::Fatal(error),
            Ok(()) => Fault::Down(error),
        }
    }
}

fn advise(cause: Error) -> Error {
    let text = cause.to_string();
    if text.contains("OpenSSL not available") || text.contains("No provider for SASL mechanism SCRAM") {
        return error!("TLS and SCRAM need an executable that was built with `--with kafka-tls`");
    }
    cause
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
            | Code::InvalidReplicationFactor
            | Code::MessageBatchTooLarge
            | Code::MessageSizeTooLarge
            | Code::UnsupportedFeature
    )
}

/// librdkafka's properties: from the file that `PIPESMITH_KAFKA_CONFIG` names, then from variables
/// such as `PIPESMITH_KAFKA_SASL_PASSWORD`.
fn users_properties() -> Result<Vec<(String, String)>> {
    let mut properties = Vec::new();
    if let Some(path) = env::var("PIPESMITH_KAFKA_CONFIG").filter(|path| !path.is_empty()) {
        properties =
            env_file::read(&path).map_err(|cause| cause.context(format_args!("cannot read {path}")))?;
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
    refusal: Refusal,
    pub undelivered: Mutex<Option<KafkaError>>,
}

impl Watch {
    fn of(config: &Config, refusal: &Refusal) -> Self {
        Self { cluster: config.cluster.clone(), refusal: Arc::clone(refusal), undelivered: Mutex::default() }
    }
}

impl ClientContext for Watch {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, line: &str) {
        // The user's properties go to every client, so some are always for another kind.
        if facility != "CONFWARN" {
            self.cluster.log(level, facility, line);
        }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        match error.rdkafka_error_code() {
            Some(code) if is_unwelcome(code, reason) => *lock(&self.refusal) = Some(reason.to_owned()),
            // The call that fails says so.
            Some(Code::Fatal) => {}
            _ => self.cluster.error(error, reason),
        }
    }
}

/// A connection that breaks during a login or a handshake is reported under the same codes.
fn is_unwelcome(code: Code, reason: &str) -> bool {
    match code {
        Code::Authentication => !reason.contains("Local: ") && !reason.contains("Disconnected"),
        Code::SSL | Code::BrokerTransportFailure => {
            ["certificate verify failed", "verify broker certificate", "SSL alert number"]
                .iter()
                .any(|sign| reason.contains(sign))
        }
        _ => false,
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
