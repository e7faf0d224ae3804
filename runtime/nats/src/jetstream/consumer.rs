//! Finds or makes the consumer that an input reads through.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_core::error;
use pipesmith_host::{lock, log_warn};
use serde_json::{Value, json};

use super::api::{self, CONSUMER_NOT_FOUND, Refusal};
use super::input::{Deliver, Settings};
use crate::session::Session;

/// How long a server keeps an ephemeral consumer that nobody asks.
const INACTIVE_THRESHOLD: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Consumer {
    pub stream: String,
    pub name: String,
    pub config: Value,
}

/// An ephemeral consumer may not outlive its connection, so its place in the stream is kept here.
#[derive(Default)]
pub struct Ephemeral {
    consumer: Option<Consumer>,
    /// A stream that is made anew counts from 1 again.
    stream_created: Value,
    pub progress: Arc<Mutex<Progress>>,
}

#[derive(Default)]
pub struct Progress {
    next: Option<u64>,
    unwritten: BTreeSet<u64>,
}

impl Progress {
    pub fn received(&mut self, sequence: u64) {
        self.next = self.next.max(Some(sequence + 1));
        self.unwritten.insert(sequence);
    }

    pub fn written(&mut self, sequence: u64) {
        self.unwritten.remove(&sequence);
    }

    fn resume_at(&self) -> Option<u64> {
        self.unwritten.first().copied().or(self.next)
    }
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

    fn new(stream: String, info: &Value) -> Self {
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

impl Ephemeral {
    /// Makes a consumer that goes on where the last one left off.
    pub fn renew(&mut self, session: &Session, settings: &Settings) -> Result<Consumer, Fault> {
        self.delete(session);
        let stream = find_stream(session, settings)?;
        let fault = |refusal: Refusal| refusal.about(format_args!("stream {stream}"));
        let mut info = api::request(session, &format!("STREAM.INFO.{stream}"), Value::Null).map_err(fault)?;
        if !self.stream_created.is_null() && self.stream_created != info["created"] {
            self.progress = Arc::new(Mutex::new(Progress { next: Some(1), ..Progress::default() }));
        }
        self.stream_created = info["created"].take();
        let mut config = config(settings);
        config["inactive_threshold"] = nanos(INACTIVE_THRESHOLD).into();
        if let Some(sequence) = lock(&self.progress).resume_at() {
            config["deliver_policy"] = "by_start_sequence".into();
            config["opt_start_seq"] = sequence.into();
        }
        let info = create(session, &format!("CONSUMER.CREATE.{stream}"), &stream, config).map_err(fault)?;
        if settings.deliver == Deliver::New {
            lock(&self.progress)
                .next
                .get_or_insert(info["delivered"]["stream_seq"].as_u64().unwrap_or(0) + 1);
        }
        Ok(self.consumer.insert(Consumer::new(stream, &info)).clone())
    }

    pub fn delete(&mut self, session: &Session) {
        if let Some(consumer) = self.consumer.take() {
            // It may be gone already, and otherwise the server removes it in time.
            _ = consumer.ask(session, "DELETE");
        }
    }
}

pub fn nanos(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}

fn find_stream(session: &Session, Settings { stream, subject, .. }: &Settings) -> Result<String, Fault> {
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

fn config(settings: &Settings) -> Value {
    let needs_filter = settings.subject.is_empty() && settings.deliver == Deliver::LastPerSubject;
    json!({
        "ack_policy": "explicit",
        "ack_wait": nanos(settings.ack_wait),
        "deliver_policy": settings.deliver.as_str(),
        "filter_subject": if needs_filter { ">" } else { &settings.subject },
        "max_ack_pending": settings.max_ack_pending,
    })
}

fn create(session: &Session, operation: &str, stream: &str, config: Value) -> Result<Value, Refusal> {
    api::request(session, operation, json!({"stream_name": stream, "config": config}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resumes_at_the_first_unwritten_message() {
        let mut progress = Progress::default();
        assert_eq!(progress.resume_at(), None);
        [4, 7, 9].into_iter().for_each(|sequence| progress.received(sequence));
        [4, 9].into_iter().for_each(|sequence| progress.written(sequence));
        assert_eq!(progress.resume_at(), Some(7));
        progress.written(7);
        assert_eq!(progress.resume_at(), Some(10));
    }
}
