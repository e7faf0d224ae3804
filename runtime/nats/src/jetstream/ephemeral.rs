//! The consumer of an input with no `durable` or `queue`. It may not outlive its connection, so its
//! place in the stream is kept here.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_host::lock;
use serde_json::Value;

use super::api::{self, Refusal};
use super::consumer::{Consumer, config, create, find_stream, nanos};
use super::input::{Deliver, Settings};
use crate::session::Session;

/// How long a server keeps an ephemeral consumer that nobody asks.
const INACTIVE_THRESHOLD: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Ephemeral {
    consumer: Option<Consumer>,
    /// A stream that is made anew counts from 1 again.
    stream_created: Value,
    pub progress: Arc<Mutex<Progress>>,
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

/// In the stream's sequence numbers.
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
