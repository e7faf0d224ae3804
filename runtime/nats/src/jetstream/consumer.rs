//! Finds or makes the consumer that an input reads through.

use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_host::log_warn;
use serde_json::{Value, json};

use super::api::{self, CONSUMER_NOT_FOUND, Refusal};
use super::input::{Deliver, Settings};
use crate::session::Session;

#[derive(Clone)]
pub struct Consumer {
    pub stream: String,
    pub name: String,
    pub config: Value,
}

impl Consumer {
    /// The consumer that `durable` or `queue` names. One that exists is taken as it is.
    pub fn durable(session: &Session, settings: &Settings, name: &str) -> Result<Self, Fault> {
        let stream = find_stream(session, settings)?;
        let found = match api::request(session, &format!("CONSUMER.INFO.{stream}.{name}"), Value::Null) {
            Err(Refusal { number: Some(CONSUMER_NOT_FOUND), .. }) if !settings.bind => {
                let mut config = config(settings);
                config["durable_name"] = name.into();
                if !settings.queue.is_empty() {
                    // The same for all members, who may create it at once.
                    config["deliver_subject"] = format!("_INBOX.pipesmith.{stream}.{name}").into();
                    config["deliver_group"] = name.into();
                }
                create(session, &format!("CONSUMER.DURABLE.CREATE.{stream}.{name}"), &stream, config)
            }
            found => found,
        };
        let info =
            found.map_err(|refusal| refusal.about(format_args!("consumer {name} of stream {stream}")))?;
        let consumer = Self::new(stream, &info);
        let (filter, subject) = (consumer.text("filter_subject"), &settings.subject);
        if !filter.is_empty() && !subject.is_empty() && filter != subject {
            return Err(Fault::Fatal(error!("consumer {name} reads {filter}, and `subject` is {subject}")));
        }
        if consumer.text("ack_policy") != "explicit" {
            log_warn!("consumer {name} may lose messages in a crash, since its ack_policy is not explicit");
        }
        Ok(consumer)
    }

    pub fn new(stream: String, info: &Value) -> Self {
        Self {
            stream,
            name: info["name"].as_str().unwrap_or_default().into(),
            config: info["config"].clone(),
        }
    }

    /// A field of its config; empty if it is not set.
    pub fn text(&self, field: &str) -> &str {
        self.config[field].as_str().unwrap_or_default()
    }

    /// Lowers `wanted` to the limit in a field of its config, if that is set.
    pub fn within(&self, field: &str, wanted: u64) -> u64 {
        self.config[field].as_u64().filter(|&limit| limit > 0).map_or(wanted, |limit| wanted.min(limit))
    }

    /// `operation` is `INFO` or `DELETE`.
    pub fn ask(&self, session: &Session, operation: &str) -> Result<(), Fault> {
        let Self { stream, name, .. } = self;
        let answer = api::request(session, &format!("CONSUMER.{operation}.{stream}.{name}"), Value::Null);
        answer.map(drop).map_err(|refusal| refusal.about(format_args!("consumer {name} of stream {stream}")))
    }
}

pub fn nanos(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}

pub fn find_stream(session: &Session, Settings { stream, subject, .. }: &Settings) -> Result<String, Fault> {
    if !stream.is_empty() {
        return Ok(stream.clone());
    }
    let names = api::request(session, "STREAM.NAMES", json!({"subject": subject}));
    match names.map_err(|refusal| refusal.about(subject))?["streams"].as_array().map(Vec::as_slice) {
        Some([Value::String(name)]) => Ok(name.clone()),
        Some([_, _, ..]) => Err(Fault::Fatal(error!("several streams hold {subject}; name one in `stream`"))),
        _ => Err(Fault::Down(error!("no stream holds {subject}"))),
    }
}

pub fn config(settings: &Settings) -> Value {
    let needs_filter = settings.subject.is_empty() && settings.deliver == Deliver::LastPerSubject;
    json!({
        "ack_policy": "explicit",
        "ack_wait": nanos(settings.ack_wait),
        "deliver_policy": settings.deliver.as_str(),
        "filter_subject": if needs_filter { ">" } else { &settings.subject },
        "max_ack_pending": settings.max_ack_pending,
    })
}

pub fn create(session: &Session, operation: &str, stream: &str, config: Value) -> Result<Value, Refusal> {
    api::request(session, operation, json!({"stream_name": stream, "config": config}))
}
