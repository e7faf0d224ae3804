//! Between NATS's messages and a pipeline's.

use std::time::Duration;

use async_nats::{Client, HeaderMap, HeaderName, HeaderValue, PublishErrorKind, Subject};
use pipesmith_bloblang::Interpolation;
use pipesmith_connector::headers::{self, Filter, Include, check_line};
use pipesmith_core::{Arena, Bytes, Entry, Message, Result, Value, bail, error};

use crate::session::described;

/// A server closes the connection on a line of more than 4096 bytes, which also holds the reply subject.
const MAX_SUBJECT_BYTES: usize = 3900;

pub const ACK: Bytes = Bytes::from_static(b"+ACK");

/// Asks for a message to be sent again.
pub fn nak(delay: Duration) -> Bytes {
    if delay.is_zero() { "-NAK".into() } else { format!(r#"-NAK {{"delay":{}}}"#, delay.as_nanos()).into() }
}

/// Its metadata is `nats_subject`, then `own`, then the first value of each header.
pub fn incoming(received: &async_nats::Message, own: &[(&str, &str)]) -> Message {
    let theirs = received.headers.iter().flat_map(HeaderMap::iter);
    let theirs =
        theirs.filter_map(|(name, values)| Some((AsRef::<str>::as_ref(name), values.first()?.as_str())));
    let pairs = [("nats_subject", received.subject.as_str())].into_iter().chain(own.iter().copied());
    let mut message = Message::new(received.payload.clone());
    message.metadata = Arena::with(|arena| {
        let entries = pairs.chain(theirs).map(|(key, value)| Entry::new(key.as_bytes(), Value::str(value)));
        headers::metadata(entries, arena)
    });
    message
}

/// Also fit for a subscription, since wildcards are tokens like any other.
pub fn check_subject(subject: &str) -> Result<()> {
    let is_token = |token: &str| !token.is_empty() && !token.contains(|c: char| c == ' ' || c.is_control());
    if subject.len() > MAX_SUBJECT_BYTES || !subject.split('.').all(is_token) {
        bail!(
            "`{:.100}` can't be a subject: use up to {MAX_SUBJECT_BYTES} bytes of words between dots, without spaces",
            subject.escape_debug().to_string()
        );
    }
    Ok(())
}

pub struct Template {
    subject: Interpolation,
    headers: Vec<(String, Interpolation)>,
    metadata: Filter,
}

pub struct Outgoing {
    subject: Subject,
    headers: HeaderMap,
    payload: Bytes,
}

impl Template {
    pub fn new(
        subject: Interpolation,
        headers: Vec<(String, Interpolation)>,
        metadata: Include,
    ) -> Result<Self> {
        Ok(Self { subject, headers, metadata: metadata.try_into()? })
    }

    pub fn fill(&self, batch: &[Message], index: usize) -> Result<Outgoing> {
        let subject = self.subject.string(batch, index).map_err(|cause| cause.context("subject"))?;
        check_subject(&subject)?;
        let mut headers = HeaderMap::new();
        let mut add = |name: &[u8], value: &[u8]| {
            check_line(name, value)?;
            let name = String::from_utf8_lossy(name);
            let value = str::from_utf8(value).map_err(|_| error!("the header `{name}` is not UTF-8"))?;
            let value: HeaderValue = value.parse().map_err(described)?;
            headers.append(name.parse::<HeaderName>().map_err(described)?, value);
            Ok(())
        };
        for (name, value) in &self.headers {
            add(name.as_bytes(), &value.bytes(batch, index).map_err(|cause| cause.context(name))?)?;
        }
        self.metadata.each(&batch[index], add)?;
        Ok(Outgoing { subject: subject.into(), headers, payload: batch[index].content().clone() })
    }
}

impl Outgoing {
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// The inner error is about this message alone: it is past the server's `max_payload`.
    pub async fn publish(&self, client: &Client, reply: Option<String>) -> Result<Result<()>> {
        let subject = self.subject.clone();
        let headers = self.headers.clone();
        let payload = self.payload.clone();
        let published = match reply {
            Some(reply) => client.publish_with_reply_and_headers(subject, reply, headers, payload).await,
            None => client.publish_with_headers(subject, headers, payload).await,
        };
        match published {
            Err(cause) if cause.kind() == PublishErrorKind::Send => Err(described(cause)),
            published => Ok(published.map_err(described)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_subject_nor_metadata_can_split_a_line() {
        let fill = |subject: &str, value: &'static [u8]| {
            let all = Include { include_prefixes: vec![String::new()], ..Include::default() };
            let mut message = Message::new("");
            message.metadata.set(b"note", Value::String(value));
            let template =
                Template::new(Interpolation::constant(subject.to_owned()), Vec::new(), all).unwrap();
            template.fill(&[message], 0).map(|filled| filled.headers.len()).map_err(|cause| cause.to_string())
        };
        assert_eq!(fill("a.b", b"fine"), Ok(1));
        for subject in ["", "a..b", "a b", "a\r\nPUB", &"x".repeat(4000)] {
            assert!(fill(subject, b"").unwrap_err().contains("can't be a subject"), "{subject:?}");
        }
        assert!(fill("a", b"x\r\nother: y").unwrap_err().contains("line break"));
        assert!(fill("a", b"\xff").unwrap_err().contains("not UTF-8"));
    }
}
