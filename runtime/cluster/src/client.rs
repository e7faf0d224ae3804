//! How to reach the cluster, and what its errors mean.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use pipesmith_connector::{Fault, Reconnect, redacted};
use pipesmith_core::{Error, Result, bail, error};
use pipesmith_host::{env, env_file};
use pipesmith_kafka::client::Config;
use pipesmith_kafka::rdkafka::admin::AdminClient;
use pipesmith_kafka::rdkafka::config::FromClientConfigAndContext;
use pipesmith_kafka::rdkafka::consumer::BaseConsumer;
use pipesmith_kafka::rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use pipesmith_kafka::reach;

use crate::Attempt;
use crate::watch::{Reports, Watch};

/// How long one request may take. It is also how long a stop may have to wait for one.
pub const TIMEOUT: Duration = Duration::from_secs(10);

const PREFIX: &str = "PIPESMITH_KAFKA_";

/// For the clients that outlive an outage. Once every broker is down librdkafka starts afresh at each
/// attempt, so its backoff never grows past the first.
pub const RECONNECT_BACKOFF_MILLIS: u32 = 500;

pub struct Kafka {
    config: Config,
    /// Asks for metadata and offsets, those of open transactions included.
    pub probe: BaseConsumer<Watch>,
    committed_probe: BaseConsumer<Watch>,
    pub admin: AdminClient<Watch>,
    reports: Arc<Reports>,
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
        let reports = Arc::default();
        let probe_at = |isolation: &str| {
            let mut probing = config.clone();
            probing
                .set("isolation.level", isolation)
                .prefer("reconnect.backoff.ms", RECONNECT_BACKOFF_MILLIS);
            probing.create(Watch::of(&config, &reports)).map_err(advise)
        };
        let (probe, committed_probe) = (probe_at("read_uncommitted")?, probe_at("read_committed")?);
        let admin = config.create(Watch::of(&config, &reports))?;
        Ok(Self { config, probe, committed_probe, admin, reports })
    }

    /// As [`Self::probe`], but it sees no further than the first open transaction.
    pub fn committed_probe(&self) -> &BaseConsumer<Watch> {
        // Its events would pile up.
        while self.committed_probe.poll(Duration::ZERO).is_some() {}
        &self.committed_probe
    }

    /// Tells `/ready` of outages, also while no task has anything to ask.
    pub fn follow_reach(&self) -> Result<()> {
        reach::follow(&self.config)
    }

    /// A client with these further properties.
    pub fn client<T: FromClientConfigAndContext<Watch>>(&self, set: impl FnOnce(&mut Config)) -> Attempt<T> {
        let mut config = self.config.clone();
        set(&mut config);
        config.create(Watch::of(&config, &self.reports)).map_err(Fault::Fatal)
    }

    pub fn reconnect(&self) -> Reconnect {
        Reconnect::new(self.config.cluster.to_string())
    }

    /// A refused login or certificate only makes requests time out; its reason comes as an event.
    pub fn expect_welcome(&self) -> Result<()> {
        while self.probe.poll(Duration::from_millis(1)).is_some() {}
        self.reports.refusal().map_or(Ok(()), |reason| Err(error!("cannot connect: {reason}")))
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
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    for (name, value) in variables {
        if let Some(property) = name.strip_prefix(PREFIX).filter(|&rest| rest != "CONFIG") {
            properties.push((property.to_ascii_lowercase().replace('_', "."), value));
        }
    }
    Ok(properties)
}
