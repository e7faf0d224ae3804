//! What librdkafka's clients report by themselves.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use pipesmith_connector::Throttle;
use pipesmith_host::{lock, log_debug};
use pipesmith_kafka::client::{Cluster, Config};
use pipesmith_kafka::rdkafka::ClientContext;
use pipesmith_kafka::rdkafka::config::RDKafkaLogLevel;
use pipesmith_kafka::rdkafka::consumer::ConsumerContext;
use pipesmith_kafka::rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use pipesmith_kafka::rdkafka::producer::{DeliveryResult, ProducerContext};

/// Each of a copy's many clients reports each failed connection, so only one is logged in this time.
const OUTAGE_LOG_INTERVAL: Duration = Duration::from_secs(3);

/// What any of this process's clients has reported.
pub struct Reports {
    refusal: Mutex<Option<String>>,
    outage_log: Throttle,
}

impl Default for Reports {
    fn default() -> Self {
        Self { refusal: Mutex::default(), outage_log: Throttle::once_in(OUTAGE_LOG_INTERVAL) }
    }
}

impl Reports {
    /// Why the cluster refused a client.
    pub fn refusal(&self) -> Option<String> {
        lock(&self.refusal).clone()
    }
}

/// Logs what a client reports, and keeps what must end an attempt.
pub struct Watch {
    cluster: Cluster,
    reports: Arc<Reports>,
    pub undelivered: Mutex<Option<KafkaError>>,
}

impl Watch {
    pub fn of(config: &Config, reports: &Arc<Reports>) -> Self {
        Self { cluster: config.cluster.clone(), reports: Arc::clone(reports), undelivered: Mutex::default() }
    }
}

impl ClientContext for Watch {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, line: &str) {
        match facility {
            // The user's properties go to every client, so some are always for another kind.
            "CONFWARN" => {}
            // Taking a task over waits for its last transaction to end, which is no fault.
            "GETPID" => log_debug!("{}: {line}", self.cluster),
            _ => self.cluster.log(level, facility, line),
        }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        match error.rdkafka_error_code() {
            Some(code) if is_unwelcome(code, reason) => {
                *lock(&self.reports.refusal) = Some(reason.to_owned());
            }
            // The call that fails says so.
            Some(Code::Fatal) => {}
            Some(Code::BrokerTransportFailure | Code::Resolve) if !self.reports.outage_log.take_turn() => {}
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
